/* Names for addresses. None depends on where anything lies, so a function that only moved reads the
 * same, but for its `.L` labels. */
#include "inputs/binary/writer.h"

#include <inttypes.h>

static bool is_plain_symbol(const Writer *writer, Str name) {
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!is_letter(c) && c != '_' && c != '.' && (i == 0 || (!is_digit(c) && c != '$')))
            return false;
    }
    return !register_named(writer->disassembler.tokenizer, name);
}

void writer_put_symbol(Writer *writer, const char *symbol) {
    Buffer *out = &writer->line;
    /* A version after `@` would read as a relocation. */
    Str name = {symbol, *symbol ? 1 + strcspn(symbol + 1, "@") : 0};
    if (is_plain_symbol(writer, name)) {
        buffer_str(out, name);
        return;
    }
    buffer_char(out, '"');
    for (size_t i = 0; i < name.size; i++) {
        uint8_t c = (uint8_t)name.data[i];
        if (c < ' ' || c == '"' || c == '\\') buffer_printf(out, "\\%03o", c);
        else buffer_char(out, (char)c);
    }
    buffer_char(out, '"');
}

static void put_sum(Writer *writer, const char *symbol, uint64_t offset) {
    writer_put_symbol(writer, symbol);
    if (offset) buffer_printf(&writer->line, "%+" PRId64, (int64_t)offset);
}

void writer_put_label(Writer *writer, const Step *step) {
    buffer_puts(&writer->line, ".L");
    buffer_decimal(&writer->line, step->label);
}

void writer_put_table_name(Writer *writer, const JumpTable *table) {
    const Step *step = body_step_at(&writer->body, table->address);
    if (step) writer_put_label(writer, step);
    else buffer_printf(&writer->line, ".LJT%td", table - writer->body.tables.items);
}

void writer_put_datum_name(Writer *writer, const Datum *datum) {
    if (datum->symbol) writer_put_symbol(writer, datum->symbol);
    else buffer_printf(&writer->line, ".LC%" PRIu32, datum->number);
}

/* Has the data section show it. NULL when memory runs out. */
static const Datum *want_datum(Writer *writer, Datum wanted) {
    bool is_new = false;
    MapValue *index = array_reserve(&writer->data, 1)
                          ? map_insert(&writer->data_by_address, wanted.address, &is_new)
                          : NULL;
    writer->body.arena.failed |= !index;
    if (!index) return NULL;
    if (is_new) {
        wanted.is_pointed_to = writer->is_in_data;
        if (!wanted.symbol) wanted.number = writer->constant_count++;
        index->number = writer->data.count++;
        writer->data.items[index->number] = wanted;
    }
    Datum *datum = &writer->data.items[index->number];
    datum->size = MAX(datum->size, wanted.size);
    datum->reach = MAX(datum->reach, wanted.reach);
    datum->is_indexed |= wanted.is_indexed;
    return datum;
}

static bool is_plt(const ElfSection *section) {
    return word_matches(str_of(section->name), ".plt* .iplt");
}

static bool is_got(const ElfSection *section) {
    return word_matches(str_of(section->name), ".got .got.plt .igot*");
}

/* Stubs differ between linkers and processors, but each jumps through one slot of the GOT. */
static uint64_t slot_of_stub(Writer *writer, uint64_t address, const Step *caller) {
    bool is_new;
    MapValue *slot = map_insert(&writer->stub_slots, address, &is_new);
    writer->body.arena.failed |= !slot;
    if (!slot || !is_new) return slot ? slot->number : 0;
    bool is_thumb = caller && caller->effect.to == REGISTER_PC &&
                    (caller->mode == MODE_THUMB) != caller->effect.changes_mode;
    Body stub = {&writer->disassembler, .image = writer->image};
    body_decode_stub(&stub, address, is_thumb ? MODE_THUMB : MODE_USUAL);
    body_trace(&stub, true);
    writer->body.arena.failed |= stub.arena.failed;
    slot->number = stub.jump_slot;
    body_deinit(&stub);
    return slot->number;
}

/* Something to name, and how the operand gets at it. */
typedef struct {
    Reference reference;
    const Spelling *spellings; /* for each Form */
    bool is_stub;
} Referent;

/* Replaces a referent with what a slot of the GOT holds, if that can be told. */
static bool read_slot(const Image *image, uint64_t slot, Referent *referent) {
    const Architecture *architecture = image->architecture;
    size_t size = image_pointer_size(image);
    Relocation relocation = {0};
    uint64_t word;
    if (!slot || !image_read_raw(image, slot, size, &word)) return false;
    bool is_relocated = image_relocation(image, slot, 0, &relocation);
    bool is_thread_local = is_relocated && relocation.type == architecture->thread_types[size == 8];
    if (relocation.has_addend) word = (uint64_t)relocation.addend;
    Reference content = {.has_address = true, .address = word};
    if (!reference_of_word(image, slot, size, &content)) {
        const MapValue *name = NULL;
        if (is_thread_local) name = map_find(&image->thread_locals, word);
        else if (relocation.type == architecture->resolver_type)
            name = map_find(&image->resolvers, image_code_address(image, word));
        else if (is_relocated) return false;
        if (name) content = (Reference){.symbol = name->text};
        else if (is_thread_local || !word || !elf_section_at(image->file, word)) return false;
    }
    referent->reference = content;
    referent->spellings =
        is_thread_local ? architecture->through_thread_slot : architecture->through_slot;
    return true;
}

static Referent see_through_tables(Writer *writer, const Reference *reference, const Step *step) {
    const Image *image = writer->image;
    Referent referent = {*reference, .spellings = image->architecture->direct};
    if (!reference->has_address || reference->symbol) return referent;
    const ElfSection *section = elf_section_at(image->file, reference->address);
    if (reference->is_base) {
        referent.reference = (Reference){.symbol = "_GLOBAL_OFFSET_TABLE_"};
    } else if (section && is_got(section)) {
        read_slot(image, reference->address, &referent);
    } else if (section && is_plt(section)) {
        referent.is_stub =
            read_slot(image, slot_of_stub(writer, reference->address, step), &referent);
        referent.spellings = image->architecture->direct;
    }
    return referent;
}

static bool put_code_name(Writer *writer, const Reference *reference) {
    uint64_t address = image_code_address(writer->image, reference->address);
    const Routine *routine = routine_at(&writer->binary->routines, address);
    if (!routine || (reference->is_guess && routine->address != address)) return false;
    routine = routine == writer->routine->first_alias ? writer->routine
                                                      : routine_best_alias(routine, NULL);
    put_sum(writer, routine->name, address - routine->address);
    return true;
}

/* The symbol that holds an address. One with no size marks only its own. */
static const Symbol *data_symbol(const Writer *writer, uint64_t address) {
    const Symbol *symbol =
        symbol_map_find(module_symbols(writer->binary->module, SYMBOLS_OF_DATA), address);
    return symbol && (symbol->size || symbol->address == address) ? symbol : NULL;
}

/* A pointer in data is followed only to a string, or there would be no end to it. */
static void want_content(Writer *writer, const Symbol *symbol, const ElfSection *section) {
    if (symbol->size && section_is_constant(section) && !writer->is_in_data)
        want_datum(writer, (Datum){symbol->address, symbol->name, .size = symbol->size});
}

static bool put_data_name(Writer *writer, const Reference *reference, const ElfSection *section) {
    uint64_t address = reference->address;
    const Symbol *symbol = data_symbol(writer, address);
    /* A round number is more likely a size or a mask. */
    if (reference->is_guess && address % 0x1000 == 0 && !writer->is_in_data && !reference->size &&
        !reference->is_indexed && !(symbol && symbol->address == address))
        return false;
    if (symbol && (symbol->size || !section_is_constant(section))) {
        want_content(writer, symbol, section);
        put_sum(writer, symbol->name, address - symbol->address);
        return true;
    }
    if (!section_is_constant(section)) return false;
    const Datum *datum = want_datum(
        writer, (Datum){address, .size = reference->size, reference->reach, reference->is_indexed});
    if (datum) writer_put_datum_name(writer, datum);
    return true;
}

static bool put_local_name(Writer *writer, const Reference *reference, const Step *from) {
    const Body *body = &writer->body;
    const Step *step = body_step_at(body, reference->address);
    bool jumps = from && (from->facts.flow == FLOW_BRANCH || from->facts.flow == FLOW_JUMP);
    if (step && step->label && (jumps || step->address != writer->routine->address)) {
        writer_put_label(writer, step);
        return true;
    }
    const JumpTable *table = body_table_at(body, reference->address);
    if (table) writer_put_table_name(writer, table);
    return table != NULL;
}

static bool put_name(Writer *writer, const Reference *reference, const Step *step) {
    const Image *image = writer->image;
    if (reference->has_address && put_local_name(writer, reference, step)) return true;
    uint64_t start = reference->address - (uint64_t)reference->addend;
    const ElfSection *section = reference->has_address ? elf_section_at(image->file, start) : NULL;
    if (reference->symbol) {
        const Symbol *symbol = section ? data_symbol(writer, start) : NULL;
        if (symbol) want_content(writer, symbol, section);
        put_sum(writer, reference->symbol, (uint64_t)reference->addend);
        return true;
    }
    if (section && (elf_section_is_code(section) ? put_code_name(writer, reference)
                                                 : put_data_name(writer, reference, section)))
        return true;
    /* A linker's mark for the end of a section, such as __TMC_END__, is just outside it. */
    if (!section && reference->is_guess) section = elf_section_at(image->file, start - 1);
    if (reference->is_guess &&
        (!section || elf_section_is_code(section) || reference->address % 0x1000 == 0))
        return false;
    if (section && image->file->type == ET_REL)
        put_sum(writer, section->name, start - section->address);
    else buffer_printf(&writer->line, ".L0x%" PRIx64, reference->address);
    return true;
}

bool writer_put_reference(Writer *writer, const Reference *reference, const Step *step) {
    const Architecture *architecture = writer->image->architecture;
    Referent referent = see_through_tables(writer, reference, step);
    const Spelling *spelling = reference->spelling;
    if (referent.is_stub && step && step->effect.to == REGISTER_PC && reference->form == FORM_WHOLE)
        spelling = &architecture->stub;
    if (!spelling) spelling = &referent.spellings[reference->form];
    size_t start = writer->line.size;
    buffer_str(&writer->line, str_of(spelling->before));
    if (!put_name(writer, &referent.reference, step)) {
        writer->line.size = start;
        return false;
    }
    buffer_str(&writer->line, str_of(spelling->after));
    return true;
}

void writer_put_neighbour(Writer *writer, const Step *step) {
    const Image *image = writer->image;
    Reference reference = {.has_address = true,
                           .address =
                               image_wrap(image, step->anchor + (uint64_t)step->effect.offset),
                           .size = step->effect.size};
    const ElfSection *section = elf_section_at(image->file, reference.address);
    if (!image->architecture->has_anchors || !section ||
        section != elf_section_at(image->file, step->anchor) || elf_section_is_code(section) ||
        data_symbol(writer, step->anchor) == data_symbol(writer, reference.address))
        return;
    size_t start = writer->line.size;
    buffer_printf(&writer->line, " %s ", image->architecture->comment);
    if (!put_data_name(writer, &reference, section)) writer->line.size = start;
}
