/* A loop over an array runs until its pointer is the array's end. That address is also the start of
 * whatever the linker put next, which has nothing to do with the function. */
#include "inputs/binary/printer/printer.h"

#include "base/hash.h"

/* Anything smaller is more likely a variable whose neighbour really is meant. */
#define LEAST_ARRAY_SIZE 8
/* A pointer to a member of each element ends past the array, by less than an element. */
#define MAX_OVERSHOOT 64
/* The mark for the end of a section may be rounded up to this. */
#define MARK_ALIGNMENT 8
#define MAX_ITEMS_TO_COMPARISON 256

/* Whether an instruction is a comparison. Subtracting one address from another counts as one. */
static bool compares(const CodeItem *item) {
    Str text = str_trim_left(item->named_text.size ? item->named_text : item->text);
    return str_starts_with(text, "cmp") ||
           (str_starts_with(text, "sub") &&
            (item->computation.action != ACTION_SUM || item->immediate.has_address)) ||
           item->computation.compared[0];
}

static bool mentions(AsmPrinter *printer, const CodeItem *item, Register wanted) {
    if (!(item->family_bits & register_family_bit(wanted))) return false;
    Tokens *tokens = &printer->disassembler.tokens;
    tokens->count = 0;
    printer->disassembly.arena.failed |=
        !tokenize_line(printer->disassembler.tokenizer, item->named_text, tokens, NULL);
    for (size_t i = 0; i < tokens->count; i++)
        if (tokens->items[i].family == wanted) return true;
    return false;
}

/* Whether the next thing that is done with the address is to compare it. */
static bool is_only_compared(AsmPrinter *printer, const CodeItem *item,
                             const Reference *reference) {
    if (reference == &item->immediate && compares(item)) return true;
    Register holder = item->computation.to;
    if (reference->size || reference->reach || reference->is_indexed || !holder ||
        holder >= REGISTER_PUSHED)
        return false;
    const CodeItem *last = array_last(&printer->disassembly.items);
    for (int count = 0; item++ < last && count < MAX_ITEMS_TO_COMPARISON; count++)
        if (item->kind == CODE_ITEM_INSTRUCTION && mentions(printer, item, holder))
            return compares(item);
    return false;
}

/* The array that ends at an address, if the function takes the address of anything in it. */
static const Symbol *array_before(const AsmPrinter *printer, const Addresses *taken, uint64_t end) {
    const SymbolMap *symbols = module_symbols(printer->binary->module, SYMBOLS_OF_DATA);
    for (uint64_t address = end; address && end - address <= MAX_OVERSHOOT;) {
        size_t below = count_at_or_below(taken->items, taken->count, address - 1);
        if (below == 0) break;
        address = taken->items[below - 1];
        const Symbol *symbol = symbol_map_find(symbols, address);
        if (symbol && symbol->size >= LEAST_ARRAY_SIZE &&
            end - symbol->address < symbol->size + MIN(symbol->size / 2, MAX_OVERSHOOT))
            return symbol;
    }
    return NULL;
}

static void name_after(Reference *reference, const Symbol *array) {
    reference->symbol = array->name;
    reference->addend = (int64_t)(reference->address - array->address);
}

static uint64_t key_of(uint64_t address, Register holder) {
    return hash_combine(address, holder);
}

/* Where an array's end is put together in several instructions, names the high part after the array
 * too. */
static void name_high_parts(const Disassembly *disassembly, const Map *arrays) {
    for (size_t i = 0; arrays->count && i < disassembly->items.count; i++) {
        CodeItem *item = &disassembly->items.items[i];
        Reference *part = &item->reference;
        if (!part->has_address || (part->form != FORM_HIGH && part->form != FORM_PC_HIGH)) continue;
        const MapValue *array = map_find(arrays, key_of(part->address, item->computation.to));
        if (array) name_after(part, array->pointer);
    }
}

/* The data section that ends at an address, or NULL. If several do, an empty one wins, since it is
 * there only to be pointed at. */
static const ObjectSection *section_ending_at(const ObjectFile *file, uint64_t address) {
    const ObjectSection *found = NULL;
    for (const ObjectSection *section = file->sections;
         section < file->sections + file->section_count; section++)
        if (section->is_loaded && !section->is_code && !section->is_thread_local &&
            (section->address + section->size == address ||
             align_up(section->address + section->size, MARK_ALIGNMENT) == address) &&
            (!found || (!section->size && found->size)))
            found = section;
    return found;
}

/* The section that a reference marks the end of, or NULL. What starts at the same address is meant
 * instead, unless the code only compares with it. */
static const ObjectSection *section_before(AsmPrinter *printer, const CodeItem *item,
                                           const Reference *reference) {
    uint64_t end = reference->address;
    const ObjectSection *next = object_section_at(printer->image->file, end);
    if (next &&
        (end - next->address >= MARK_ALIGNMENT || next->role == SECTION_SLOTS || next->is_code))
        return NULL;
    const Symbol *mark = asm_printer_variable_at(printer, end);
    if (next &&
        ((mark && !mark->size && !next->is_omitted) || !is_only_compared(printer, item, reference)))
        return NULL;
    return section_ending_at(printer->image->file, end);
}

static bool may_be_end(const Reference *reference) {
    return reference->has_address && !reference->symbol && !reference->size && !reference->is_base;
}

/* Names the addresses that mark a section's end `SECTION.end`. The runtime walks tables that the
 * linker puts together, up to such a mark. */
static void name_section_ends(AsmPrinter *printer) {
    Disassembly *disassembly = &printer->disassembly;
    Map names = {0};
    for (size_t i = 0; i < 2 * disassembly->referring.count; i++) {
        const CodeItem *item = disassembly->referring.items[i / 2];
        const Reference *reference = disassembly_reference(disassembly, i);
        const ObjectSection *section = may_be_end(reference) && item->facts.flow == FLOW_NEXT
                                           ? section_before(printer, item, reference)
                                           : NULL;
        if (!section) continue;
        MapValue *name = map_insert(&names, reference->address, NULL);
        if (name) name->text = arena_printf(&disassembly->arena, "%s.end", section->name);
        else disassembly->arena.failed = true;
    }
    for (size_t i = 0; names.count && i < 2 * disassembly->referring.count; i++) {
        Reference *reference = disassembly_reference(disassembly, i);
        const MapValue *name = may_be_end(reference) ? map_find(&names, reference->address) : NULL;
        if (name) *reference = (Reference){.form = reference->form, .symbol = name->text};
    }
    map_deinit(&names);
}

void asm_printer_name_ends(AsmPrinter *printer) {
    Disassembly *disassembly = &printer->disassembly;
    Addresses taken = {0};
    Map arrays = {0};
    disassembly_gather_addresses(disassembly, true, &taken);
    for (size_t i = 0; i < 2 * disassembly->referring.count; i++) {
        const CodeItem *item = disassembly->referring.items[i / 2];
        Reference *reference = disassembly_reference(disassembly, i);
        if (!reference->has_address || reference->symbol || item->facts.flow != FLOW_NEXT) continue;
        const Symbol *array = array_before(printer, &taken, reference->address);
        if (!array || !is_only_compared(printer, item, reference)) continue;
        name_after(reference, array);
        MapValue *slot =
            map_insert(&arrays, key_of(reference->address, item->computation.base), NULL);
        if (slot) slot->pointer = (void *)array;
        else disassembly->arena.failed = true;
    }
    name_high_parts(disassembly, &arrays);
    if (!printer->image->file->is_relocatable) name_section_ends(printer);
    map_deinit(&arrays);
    array_deinit(&taken);
}
