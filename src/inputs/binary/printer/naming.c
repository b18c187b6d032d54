/* Names for addresses. None depends on where anything lies, so a function that only moved reads the
 * same, but for its `.L` labels. */
#include "inputs/binary/printer/printer.h"

#include "names/address_names.h"
#include "names/names.h"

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
    Str name = str_of(symbol);
    if (printer->image->file->has_plt) name = name_without_version(name);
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

void asm_printer_put_label(AsmPrinter *printer, const CodeItem *item) {
    buffer_puts(&printer->line, ".L");
    buffer_decimal(&printer->line, item->label);
}

void asm_printer_put_table_name(AsmPrinter *printer, const JumpTable *table) {
    const CodeItem *item = disassembly_item_at(&printer->disassembly, table->address);
    if (item) asm_printer_put_label(printer, item);
    else buffer_printf(&printer->line, ".LJT%td", table - printer->disassembly.tables.items);
}

void asm_printer_put_constant_name(AsmPrinter *printer, const Constant *constant) {
    if (constant->symbol) asm_printer_put_symbol(printer, constant->symbol);
    else buffer_printf(&printer->line, ".LC%" PRIu32, constant->number);
}

/* Queues a constant to be shown in the function's data section. NULL when memory runs out. */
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

/* Something to name, and how the operand gets at it. */
typedef struct {
    Reference reference;
    const Spelling *spellings; /* for each Form */
    bool is_stub;
    bool is_import_slot;
} Referent;

/* How code names the slots that lead to a thread-local variable of another module. */
static const struct {
    ObjectMachine machine;
    Spelling module[FORM_COUNT], descriptor[FORM_COUNT];
} thread_spellings[] = {
    {MACHINE_X86_64, {[FORM_WHOLE] = {"", "@TLSGD"}}, {[FORM_WHOLE] = {"", "@TLSDESC"}}},
    {MACHINE_I386, {[FORM_FROM_BASE] = {"", "@TLSGD"}}, {[FORM_FROM_BASE] = {"", "@TLSDESC"}}},
    {MACHINE_AARCH64,
     {[FORM_PC_HIGH] = {":tlsgd:", ""}, [FORM_PC_LOW] = {":tlsgd_lo12:", ""}},
     {[FORM_PC_HIGH] = {":tlsdesc:", ""}, [FORM_PC_LOW] = {":tlsdesc_lo12:", ""}}},
    {MACHINE_ARM, {[FORM_FROM_PC] = {"", "(TLSGD)-pc"}}, {[FORM_FROM_PC] = {"", "(TLSDESC)-pc"}}},
    {MACHINE_RISCV,
     {[FORM_PC_HIGH] = {"%tls_gd_pcrel_hi(", ")"}, [FORM_PC_LOW] = {"%pcrel_lo(", ")"}},
     {[FORM_PC_HIGH] = {"%tlsdesc_hi(", ")"}, [FORM_PC_LOW] = {"%pcrel_lo(", ")"}}},
};

/* The name of the thread-local variable that a GOT slot is for, or NULL. For the file's own
 * variables the relocation has no symbol, so they are found by their offset. */
static const char *find_thread_local(const Image *image, uint64_t slot,
                                     const Relocation *relocation) {
    if (*relocation->symbol.name) return relocation->symbol.name;
    RelocationKind kind = relocation->type->kind;
    size_t size = image_pointer_size(image);
    bool is_in_next_word =
        kind == RELOCATION_THREAD_MODULE ||
        (kind == RELOCATION_THREAD_DESCRIPTOR && image->file->machine == MACHINE_I386);
    uint64_t offset = (uint64_t)relocation->addend;
    if ((is_in_next_word || !relocation->has_addend) &&
        !image_read_raw(image, is_in_next_word ? slot + size : slot, size, &offset))
        return NULL;
    /* Code that wants the start of the block has no interest in the variable that is first there.
     */
    if (offset == 0 && kind == RELOCATION_THREAD_MODULE) return "_TLS_MODULE_BASE_";
    const MapValue *name = map_find(&image->thread_locals, offset);
    return name ? name->text : NULL;
}

static bool read_thread_slot(const Image *image, uint64_t slot, const Relocation *relocation,
                             Referent *referent) {
    const char *name = find_thread_local(image, slot, relocation);
    if (!name) return false;
    referent->reference = (Reference){.symbol = name};
    referent->spellings = image->architecture->through_thread_slot;
    for (size_t i = 0; i < COUNT_OF(thread_spellings); i++) {
        if (thread_spellings[i].machine != image->file->machine) continue;
        if (relocation_is(relocation, RELOCATION_THREAD_MODULE))
            referent->spellings = thread_spellings[i].module;
        if (relocation_is(relocation, RELOCATION_THREAD_DESCRIPTOR))
            referent->spellings = thread_spellings[i].descriptor;
    }
    return true;
}

/* Replaces a referent with what a slot of the GOT holds, if that can be told. */
static bool read_slot(const Image *image, uint64_t slot, Referent *referent) {
    size_t size = image_pointer_size(image);
    Relocation relocation = {0};
    uint64_t word;
    if (!slot || !image_read_raw(image, slot, size, &word)) return false;
    bool is_relocated = image_relocation(image, slot, 0, &relocation);
    if (relocation_is(&relocation, RELOCATION_THREAD_OFFSET) ||
        relocation_is(&relocation, RELOCATION_THREAD_MODULE) ||
        relocation_is(&relocation, RELOCATION_THREAD_DESCRIPTOR))
        return read_thread_slot(image, slot, &relocation, referent);
    if (relocation.has_addend) word = (uint64_t)relocation.addend;
    Reference content = {.has_address = true, .address = word};
    if (!reference_of_word(image, slot, size, &content)) {
        if (is_relocated && !relocation_is(&relocation, RELOCATION_RESOLVER)) return false;
        const MapValue *name =
            is_relocated ? map_find(&image->resolvers, image_code_address(image, word)) : NULL;
        const ObjectSection *section = word ? object_section_at(image->file, word) : NULL;
        if (name) content = (Reference){.symbol = name->text};
        else if (!section) return false;
    }
    if (content.unknown_type) {
        referent->reference.unknown_type = content.unknown_type;
        return false;
    }
    referent->reference = content;
    referent->spellings = image->architecture->through_slot;
    return true;
}

/* Windows' linkers put the slots of imports among other data, and their stubs among the code. */
static bool see_through_thunk(const Image *image, Referent *referent) {
    uint64_t address = referent->reference.address;
    const ImportStub *stub = import_stub_at(&image->stubs, address);
    Relocation relocation;
    if (stub && stub->address == address) {
        if (stub->target) referent->reference.address = stub->target;
        else referent->reference = (Reference){.symbol = stub->name};
    } else if (image_relocation(image, address, 0, &relocation) &&
               relocation_is(&relocation, RELOCATION_IMPORT)) {
        referent->reference = (Reference){.symbol = relocation.symbol.name};
        referent->is_import_slot = true;
    } else if (address == image->file->image_base) {
        referent->reference = (Reference){.symbol = "__ImageBase"};
    } else {
        return false;
    }
    return true;
}

static void put_import_slot(AsmPrinter *printer, const char *symbol) {
    const char *name = arena_printf(&printer->disassembly.arena, "__imp_%s", symbol);
    if (name) asm_printer_put_symbol(printer, name);
}

static Referent see_through_tables(AsmPrinter *printer, const Reference *reference,
                                   const CodeItem *item) {
    const Image *image = printer->image;
    Referent referent = {*reference, .spellings = image->architecture->direct};
    if (!reference->has_address || reference->symbol) return referent;
    if (image->file->image_base && see_through_thunk(image, &referent)) return referent;
    const ObjectSection *section = object_section_at(image->file, reference->address);
    if (reference->is_base) {
        referent.reference = (Reference){.symbol = "_GLOBAL_OFFSET_TABLE_"};
    } else if (image->file->machine == MACHINE_RISCV && image->base &&
               reference->address == image->base && item && reference->form != FORM_FROM_BASE &&
               item->computation.to == printer->disassembler.base_register) {
        referent.reference = (Reference){.symbol = "__global_pointer$"};
    } else if (section && section->role == SECTION_SLOTS) {
        read_slot(image, reference->address, &referent);
    } else if (section && section->role == SECTION_STUBS) {
        const ImportStub *stub = import_stub_at(&image->stubs, reference->address);
        /* An ARM stub has a second way in, after its four bytes for Thumb callers. */
        referent.is_stub = stub && reference->address - stub->address <= 4 &&
                           read_slot(image, stub->slot, &referent);
        referent.spellings = image->architecture->direct;
    }
    return referent;
}

Reference asm_printer_find_callee(AsmPrinter *printer, const CodeItem *call) {
    return see_through_tables(printer, &call->reference, call).reference;
}

const BinaryFunction *asm_printer_function_at(const AsmPrinter *printer, uint64_t address) {
    return printer->function->origin == ORIGIN_DECLARED
               ? function_table_at(&printer->binary->functions, address)
               : binary_function_at(printer->binary, address);
}

const Symbol *asm_printer_variable_at(const AsmPrinter *printer, uint64_t address) {
    const Symbol *symbol =
        symbol_map_find(module_symbols(printer->binary->module, SYMBOLS_OF_DATA), address);
    return symbol && (symbol->size || symbol->address == address) ? symbol : NULL;
}

/* Appends the name for an address in code, or returns false. A call's target is named as a
 * function, `sub_ADDRESS`, even if no table has one there. */
static bool put_code_name(AsmPrinter *printer, const Reference *reference,
                          const ObjectSection *section, const CodeItem *from) {
    uint64_t address = image_code_address(printer->image, reference->address);
    const BinaryFunction *function = asm_printer_function_at(printer, address);
    if (!function) {
        if (!from || from->facts.flow != FLOW_CALL || !section_has_functions(section) ||
            printer->image->file->is_relocatable)
            return false;
        buffer_printf(&printer->line, UNNAMED_FUNCTION_PREFIX "%" PRIx64, address);
        return true;
    }
    function = function == printer->function->first_alias
                   ? printer->function
                   : binary_function_best_alias(function, NULL);
    put_sum(printer, function->name, address - function->address);
    return true;
}

/* Queues a symbol's content to be shown, if it is constant. A class's typeinfo is left out when
 * only other data refers to it, as every table of virtual functions does. */
static void want_content(AsmPrinter *printer, const Symbol *symbol, const ObjectSection *section) {
    if (!symbol->size || !section->is_constant ||
        (printer->is_in_data && str_starts_with(str_of(symbol->name), "_ZT")))
        return;
    want_constant(printer, (Constant){symbol->address, symbol->name, .size = symbol->size});
}

/* Whether a section's content may be shown as constants. The unwind tables are read-only too, but
 * their content depends on where everything lies. */
static bool has_constants(const ObjectSection *section) {
    return section->is_constant && !str_starts_with(str_of(section->name), ".eh_frame");
}

static bool put_data_name(AsmPrinter *printer, const Reference *reference,
                          const ObjectSection *section) {
    uint64_t address = reference->address;
    const Symbol *symbol = asm_printer_variable_at(printer, address);
    if (symbol && (symbol->size || !has_constants(section))) {
        want_content(printer, symbol, section);
        put_sum(printer, symbol->name, address - symbol->address);
        return true;
    }
    if (!has_constants(section)) return false;
    const Constant *constant =
        want_constant(printer, (Constant){address, .size = reference->size, reference->reach,
                                          reference->is_indexed});
    if (constant) asm_printer_put_constant_name(printer, constant);
    return true;
}

static bool put_local_name(AsmPrinter *printer, const Reference *reference, const CodeItem *from) {
    const Disassembly *disassembly = &printer->disassembly;
    const CodeItem *item = disassembly_item_at(disassembly, reference->address);
    bool jumps = from && (from->facts.flow == FLOW_BRANCH || from->facts.flow == FLOW_JUMP);
    if (item && item->label && (jumps || item->address != printer->function->address)) {
        asm_printer_put_label(printer, item);
        return true;
    }
    const JumpTable *table = disassembly_table_at(disassembly, reference->address);
    if (table) asm_printer_put_table_name(printer, table);
    return table != NULL;
}

static bool put_name(AsmPrinter *printer, const Reference *reference, const CodeItem *item) {
    const Image *image = printer->image;
    if (reference->has_address && put_local_name(printer, reference, item)) return true;
    uint64_t start = reference->address - (uint64_t)reference->addend;
    const ObjectSection *section =
        reference->has_address ? object_section_at(image->file, start) : NULL;
    if (reference->symbol) {
        const Symbol *symbol = section ? asm_printer_variable_at(printer, start) : NULL;
        if (symbol) want_content(printer, symbol, section);
        put_sum(printer, reference->symbol, (uint64_t)reference->addend);
        return true;
    }
    if (reference->is_guess && asm_printer_judge_number(printer, reference) == ADDRESS_UNLIKELY)
        return false;
    if (section && section->is_code && put_code_name(printer, reference, section, item))
        return true;
    /* A literal pool may lie after its function's end. */
    uint64_t until = UINT64_MAX;
    bool is_data = section && (!section->is_code || reference->size ||
                               image_mode(image, start, &until) == MODE_DATA);
    if (is_data && put_data_name(printer, reference, section)) return true;
    if (section && image->file->is_relocatable)
        put_sum(printer, section->name, start - section->address);
    else buffer_printf(&printer->line, UNNAMED_PLACE_PREFIX "%" PRIx64, reference->address);
    return true;
}

bool asm_printer_put_reference(AsmPrinter *printer, const Reference *reference,
                               const CodeItem *item) {
    const Architecture *architecture = printer->image->architecture;
    Referent referent = see_through_tables(printer, reference, item);
    const Spelling *spelling = reference->spelling;
    if (referent.is_stub && printer->image->file->has_plt && item &&
        item->computation.to == REGISTER_PC && reference->form == FORM_WHOLE)
        spelling = &architecture->stub;
    if (!spelling) spelling = &referent.spellings[reference->form];
    size_t start = printer->line.size;
    buffer_str(&printer->line, str_of(spelling->before));
    if (referent.is_import_slot) {
        put_import_slot(printer, referent.reference.symbol);
    } else if (!put_name(printer, &referent.reference, item)) {
        printer->line.size = start;
        return false;
    }
    buffer_str(&printer->line, str_of(spelling->after));
    uint32_t unknown_type = referent.reference.unknown_type;
    if (unknown_type) atomic_store(&printer->binary->unknown_relocation, unknown_type);
    if (reference->unknown_type)
        buffer_printf(&printer->line, "@RELOCATION_%" PRIu32, unknown_type);
    return true;
}

void asm_printer_put_neighbour(AsmPrinter *printer, const CodeItem *item) {
    const Image *image = printer->image;
    Reference reference = {.has_address = true,
                           .address =
                               image_wrap(image, item->anchor + (uint64_t)item->computation.offset),
                           .size = item->computation.size,
                           .reach = item->reference.reach,
                           .is_indexed = item->reference.is_indexed};
    const ObjectSection *section = object_section_at(image->file, reference.address);
    if (!section || section->is_code || section != object_section_at(image->file, item->anchor))
        return;
    const Symbol *reached = asm_printer_variable_at(printer, reference.address);
    bool has_anchors = image->architecture->has_anchors;
    /* What a load reaches counts as part of an unnamed constant. What lies before it, or has only
     * its address taken, would not be shown at all. */
    bool is_another = reached || asm_printer_variable_at(printer, item->anchor)
                          ? has_anchors && reached != asm_printer_variable_at(printer, item->anchor)
                          : item->computation.offset < 0 || (has_anchors && !reference.size);
    if (!is_another) return;
    size_t start = printer->line.size;
    buffer_printf(&printer->line, " %s ", image->architecture->comment);
    if (!put_data_name(printer, &reference, section)) printer->line.size = start;
}
