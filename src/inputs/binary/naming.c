/* Names for addresses. None depends on where anything lies, so a function that only moved reads the
 * same, but for its `.L` labels. */
#include "inputs/binary/printer.h"

#include <inttypes.h>

static bool is_plain_symbol(const AsmPrinter *printer, Str name) {
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        if (!is_letter(c) && c != '_' && c != '.' && (i == 0 || (!is_digit(c) && c != '$')))
            return false;
    }
    return !register_named(printer->disassembler.tokenizer, name);
}

void asm_printer_put_symbol(AsmPrinter *printer, const char *symbol) {
    Buffer *out = &printer->line;
    /* A version after `@` would read as a relocation. */
    Str name = {symbol, *symbol ? 1 + strcspn(symbol + 1, "@") : 0};
    if (is_plain_symbol(printer, name)) {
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

static void put_sum(AsmPrinter *printer, const char *symbol, uint64_t offset) {
    asm_printer_put_symbol(printer, symbol);
    if (offset) buffer_printf(&printer->line, "%+" PRId64, (int64_t)offset);
}

void asm_printer_put_label(AsmPrinter *printer, const CodeUnit *unit) {
    buffer_puts(&printer->line, ".L");
    buffer_decimal(&printer->line, unit->label);
}

void asm_printer_put_table_name(AsmPrinter *printer, const JumpTable *table) {
    const CodeUnit *unit = disassembly_unit_at(&printer->disassembly, table->address);
    if (unit) asm_printer_put_label(printer, unit);
    else buffer_printf(&printer->line, ".LJT%td", table - printer->disassembly.tables.items);
}

void asm_printer_put_constant_name(AsmPrinter *printer, const Constant *constant) {
    if (constant->symbol) asm_printer_put_symbol(printer, constant->symbol);
    else buffer_printf(&printer->line, ".LC%" PRIu32, constant->number);
}

/* Has the data section show it. NULL when memory runs out. */
static const Constant *want_constant(AsmPrinter *printer, Constant wanted) {
    bool is_new = false;
    MapValue *index = array_reserve(&printer->data, 1)
                          ? map_insert(&printer->data_by_address, wanted.address, &is_new)
                          : NULL;
    printer->disassembly.arena.failed |= !index;
    if (!index) return NULL;
    if (is_new) {
        wanted.is_pointed_to = printer->is_in_data;
        if (!wanted.symbol) wanted.number = printer->constant_count++;
        index->number = printer->data.count++;
        printer->data.items[index->number] = wanted;
    }
    Constant *constant = &printer->data.items[index->number];
    constant->size = MAX(constant->size, wanted.size);
    constant->reach = MAX(constant->reach, wanted.reach);
    constant->is_indexed |= wanted.is_indexed;
    return constant;
}

/* Stubs differ between linkers and processors, but each jumps through one slot of the GOT. */
static uint64_t slot_of_stub(AsmPrinter *printer, uint64_t address, const CodeUnit *caller) {
    bool is_new;
    MapValue *slot = map_insert(&printer->stub_slots, address, &is_new);
    printer->disassembly.arena.failed |= !slot;
    if (!slot || !is_new) return slot ? slot->number : 0;
    bool is_thumb = caller && caller->effect.to == REGISTER_PC &&
                    (caller->mode == MODE_THUMB) != caller->effect.changes_mode;
    Disassembly stub = {&printer->disassembler, .image = printer->image};
    disassembly_decode_stub(&stub, address, is_thumb ? MODE_THUMB : MODE_USUAL);
    disassembly_trace(&stub, true);
    printer->disassembly.arena.failed |= stub.arena.failed;
    slot->number = stub.jump_slot;
    disassembly_deinit(&stub);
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
    bool is_thread_local = relocation_is(&relocation, RELOCATION_THREAD_OFFSET);
    if (relocation.has_addend) word = (uint64_t)relocation.addend;
    Reference content = {.has_address = true, .address = word};
    if (!reference_of_word(image, slot, size, &content)) {
        const MapValue *name = NULL;
        if (is_thread_local) name = map_find(&image->thread_locals, word);
        else if (relocation_is(&relocation, RELOCATION_RESOLVER))
            name = map_find(&image->resolvers, image_code_address(image, word));
        else if (is_relocated) return false;
        if (name) content = (Reference){.symbol = name->text};
        else if (is_thread_local || !word || !object_section_at(image->file, word)) return false;
    }
    referent->reference = content;
    referent->spellings =
        is_thread_local ? architecture->through_thread_slot : architecture->through_slot;
    return true;
}

static Referent see_through_tables(AsmPrinter *printer, const Reference *reference,
                                   const CodeUnit *unit) {
    const Image *image = printer->image;
    Referent referent = {*reference, .spellings = image->architecture->direct};
    if (!reference->has_address || reference->symbol) return referent;
    const ObjectSection *section = object_section_at(image->file, reference->address);
    if (reference->is_base) {
        referent.reference = (Reference){.symbol = "_GLOBAL_OFFSET_TABLE_"};
    } else if (section && section->role == SECTION_SLOTS) {
        read_slot(image, reference->address, &referent);
    } else if (section && section->role == SECTION_STUBS) {
        referent.is_stub =
            read_slot(image, slot_of_stub(printer, reference->address, unit), &referent);
        referent.spellings = image->architecture->direct;
    }
    return referent;
}

Reference asm_printer_find_callee(AsmPrinter *printer, const CodeUnit *call) {
    return see_through_tables(printer, &call->reference, call).reference;
}

static bool put_code_name(AsmPrinter *printer, const Reference *reference) {
    uint64_t address = image_code_address(printer->image, reference->address);
    const BinaryFunction *function = function_table_at(&printer->binary->functions, address);
    if (!function || (reference->is_guess && function->address != address)) return false;
    function = function == printer->function->first_alias
                   ? printer->function
                   : binary_function_best_alias(function, NULL);
    put_sum(printer, function->name, address - function->address);
    return true;
}

/* The symbol that holds an address. One with no size marks only its own. */
static const Symbol *data_symbol(const AsmPrinter *printer, uint64_t address) {
    const Symbol *symbol =
        symbol_map_find(module_symbols(printer->binary->module, SYMBOLS_OF_DATA), address);
    return symbol && (symbol->size || symbol->address == address) ? symbol : NULL;
}

/* A pointer in data is followed only to a string, or there would be no end to it. */
static void want_content(AsmPrinter *printer, const Symbol *symbol, const ObjectSection *section) {
    if (symbol->size && section->is_constant && !printer->is_in_data)
        want_constant(printer, (Constant){symbol->address, symbol->name, .size = symbol->size});
}

static bool put_data_name(AsmPrinter *printer, const Reference *reference,
                          const ObjectSection *section) {
    uint64_t address = reference->address;
    const Symbol *symbol = data_symbol(printer, address);
    /* A round number is more likely a size or a mask. */
    if (reference->is_guess && address % 0x1000 == 0 && !printer->is_in_data && !reference->size &&
        !reference->is_indexed && !(symbol && symbol->address == address))
        return false;
    if (symbol && (symbol->size || !section->is_constant)) {
        want_content(printer, symbol, section);
        put_sum(printer, symbol->name, address - symbol->address);
        return true;
    }
    if (!section->is_constant) return false;
    const Constant *constant =
        want_constant(printer, (Constant){address, .size = reference->size, reference->reach,
                                          reference->is_indexed});
    if (constant) asm_printer_put_constant_name(printer, constant);
    return true;
}

static bool put_local_name(AsmPrinter *printer, const Reference *reference, const CodeUnit *from) {
    const Disassembly *disassembly = &printer->disassembly;
    const CodeUnit *unit = disassembly_unit_at(disassembly, reference->address);
    bool jumps = from && (from->facts.flow == FLOW_BRANCH || from->facts.flow == FLOW_JUMP);
    if (unit && unit->label && (jumps || unit->address != printer->function->address)) {
        asm_printer_put_label(printer, unit);
        return true;
    }
    const JumpTable *table = disassembly_table_at(disassembly, reference->address);
    if (table) asm_printer_put_table_name(printer, table);
    return table != NULL;
}

static bool put_name(AsmPrinter *printer, const Reference *reference, const CodeUnit *unit) {
    const Image *image = printer->image;
    if (reference->has_address && put_local_name(printer, reference, unit)) return true;
    uint64_t start = reference->address - (uint64_t)reference->addend;
    const ObjectSection *section =
        reference->has_address ? object_section_at(image->file, start) : NULL;
    if (reference->symbol) {
        const Symbol *symbol = section ? data_symbol(printer, start) : NULL;
        if (symbol) want_content(printer, symbol, section);
        put_sum(printer, reference->symbol, (uint64_t)reference->addend);
        return true;
    }
    if (section && (section->is_code ? put_code_name(printer, reference)
                                     : put_data_name(printer, reference, section)))
        return true;
    /* A linker's mark for the end of a section, such as __TMC_END__, is just outside it. */
    if (!section && reference->is_guess) section = object_section_at(image->file, start - 1);
    if (reference->is_guess && (!section || section->is_code || reference->address % 0x1000 == 0))
        return false;
    if (section && image->file->is_relocatable)
        put_sum(printer, section->name, start - section->address);
    else buffer_printf(&printer->line, ".L0x%" PRIx64, reference->address);
    return true;
}

bool asm_printer_put_reference(AsmPrinter *printer, const Reference *reference,
                               const CodeUnit *unit) {
    const Architecture *architecture = printer->image->architecture;
    Referent referent = see_through_tables(printer, reference, unit);
    const Spelling *spelling = reference->spelling;
    if (referent.is_stub && unit && unit->effect.to == REGISTER_PC && reference->form == FORM_WHOLE)
        spelling = &architecture->stub;
    if (!spelling) spelling = &referent.spellings[reference->form];
    size_t start = printer->line.size;
    buffer_str(&printer->line, str_of(spelling->before));
    if (!put_name(printer, &referent.reference, unit)) {
        printer->line.size = start;
        return false;
    }
    buffer_str(&printer->line, str_of(spelling->after));
    return true;
}

void asm_printer_put_neighbour(AsmPrinter *printer, const CodeUnit *unit) {
    const Image *image = printer->image;
    Reference reference = {.has_address = true,
                           .address =
                               image_wrap(image, unit->anchor + (uint64_t)unit->effect.offset),
                           .size = unit->effect.size};
    const ObjectSection *section = object_section_at(image->file, reference.address);
    if (!image->architecture->has_anchors || !section ||
        section != object_section_at(image->file, unit->anchor) || section->is_code ||
        data_symbol(printer, unit->anchor) == data_symbol(printer, reference.address))
        return;
    size_t start = printer->line.size;
    buffer_printf(&printer->line, " %s ", image->architecture->comment);
    if (!put_data_name(printer, &reference, section)) printer->line.size = start;
}
