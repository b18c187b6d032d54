/* In a file that is not linked yet, relocations say what operands stand for. */
#include "inputs/binary/disassembly/disassembly.h"

/* Whether a relocation's type is one that we need and don't know. Processors with the generic
 * syntax need none: their operands are never named, and a relocation only puts its symbol in a
 * comment. */
static bool is_unknown(const Image *image, const Relocation *relocation) {
    return !relocation->type && image->architecture->syntax != STRATA_SYNTAX_GENERIC;
}

/* The reference for a relocation of unknown type: its symbol and addend, with no address worked
 * out. */
static Reference unknown_reference(const Relocation *relocation) {
    const ObjectSymbol *symbol = &relocation->symbol;
    return (Reference){.is_relocated = true,
                       .symbol =
                           *symbol->name || !symbol->section ? symbol->name : symbol->section->name,
                       .addend = relocation->addend,
                       .unknown_type = relocation->number};
}

static Reference reference_to(const Image *image, const Relocation *relocation, int64_t addend) {
    const ObjectSymbol *symbol = &relocation->symbol;
    const RelocationType *type = relocation->type;
    bool is_named = !symbol->section || object_symbol_names_something(image->file, symbol) ||
                    symbol->type == SYMBOL_THREAD_LOCAL;
    Reference reference = {.is_relocated = true, .spelling = type ? &type->spelling : NULL};
    if (type && type->kind == RELOCATION_BASE) {
        reference.address = image->base;
        reference.has_address = reference.is_base = image->base;
        reference.symbol = symbol->name;
        return reference;
    }
    bool is_indirect = relocation_is(relocation, RELOCATION_INDIRECT);
    if (is_indirect) addend = 0;
    reference.address = symbol->address + (uint64_t)addend;
    reference.has_address =
        symbol->section && !(is_named && is_indirect) && symbol->type != SYMBOL_THREAD_LOCAL;
    if (is_named && *symbol->name) {
        reference.symbol = symbol->name;
        reference.addend = addend;
        reference.is_weak = symbol->is_weak;
    }
    return reference;
}

static int64_t addend_in_word(const Image *image, uint64_t place, size_t size,
                              const Relocation *relocation) {
    uint64_t word;
    if (relocation->has_addend) return relocation->addend;
    return image_read_raw(image, place, size, &word) ? sign_extend(word, size) : 0;
}

bool reference_of_word(const Image *image, uint64_t address, size_t size, Reference *reference) {
    Relocation relocation;
    if (!image_relocation(image, address, 0, &relocation) ||
        relocation_is(&relocation, RELOCATION_COPY))
        return false;
    if (is_unknown(image, &relocation)) {
        *reference = unknown_reference(&relocation);
        return true;
    }
    int64_t addend = addend_in_word(image, address, size, &relocation);
    /* The addend of a distance depends on who measures it, which the tracer will find. */
    if (relocation.type && relocation.type->kind == RELOCATION_RELATIVE && !relocation.has_addend)
        addend = 0;
    if (image->file->is_relocatable) *reference = reference_to(image, &relocation, addend);
    else if (*relocation.symbol.name)
        *reference = (Reference){
            .symbol = relocation.symbol.name,
            relocation_is(&relocation, RELOCATION_ABSOLUTE) ? addend : relocation.addend};
    else if (relocation_is(&relocation, RELOCATION_REBASE))
        *reference =
            (Reference){.has_address = true, .address = image_wrap(image, (uint64_t)addend)};
    else return false;
    return true;
}

/* On x86 the field is a run of whole bytes, and a distance counts from the instruction's end. */
static void relocate_x86(const Image *image, CodeItem *item, size_t offset,
                         const Relocation *relocation) {
    size_t size = relocation->type->size;
    int64_t addend = size ? addend_in_word(image, item->address + offset, size, relocation) : 0;
    bool is_relative = relocation_is(relocation, RELOCATION_RELATIVE);
    if (is_relative) addend = (int64_t)((uint64_t)addend + item->size - offset);
    bool is_immediate =
        item->addressing.immediate_slot.lead &&
        (!item->addressing.slot.lead || (!is_relative && offset + size == item->size));
    *(is_immediate ? &item->immediate : &item->reference) = reference_to(image, relocation, addend);
}

/* ARM keeps the addend in the instruction, where LLVM has decoded it. */
static int64_t addend_in_instruction(const CodeItem *item, const Relocation *relocation) {
    const Computation *computation = &item->computation;
    if (relocation->has_addend) return relocation->addend;
    if (computation->base != REGISTER_PC) return sign_extend((uint64_t)computation->offset, 2);
    return computation->offset + (item->mode == MODE_THUMB ? 4 : 8);
}

static void relocate_instruction(Disassembly *disassembly, CodeItem *item,
                                 const Relocation *relocation) {
    const Image *image = disassembly->image;
    RelocationKind kind = relocation->type->kind;
    Relocation high;
    /* RISC-V's markers too may name the instruction that has the symbol. */
    bool is_paired =
        kind == RELOCATION_PAIRED || (kind == RELOCATION_MARKER && relocation->symbol.section &&
                                      relocation->symbol.section->is_code);
    if (is_paired && image_relocation(image, relocation->symbol.address, 0, &high)) {
        item->reference =
            high.type ? reference_to(image, &high, high.addend) : unknown_reference(&high);
        item->reference.spelling = &relocation->type->spelling;
        return;
    }
    item->reference = reference_to(image, relocation, addend_in_instruction(item, relocation));
    CodeItem *next = kind == RELOCATION_CALL_PAIR
                         ? disassembly_item_at(disassembly, item->address + item->size)
                         : NULL;
    if (!next) return;
    next->reference = item->reference;
    next->reference.spelling = &image->architecture->direct[FORM_PC_LOW];
}

/* s390x counts from the instruction's start, but its field begins two bytes on. */
static void relocate_other(const Image *image, CodeItem *item, size_t offset,
                           const Relocation *relocation) {
    uint64_t bias = item->computation.base == REGISTER_PC ? offset : 0;
    item->reference =
        reference_to(image, relocation, (int64_t)((uint64_t)relocation->addend - bias));
}

/* An operand that has no slot keeps its number, and gets the name in a comment. */
static void relocate_item(Disassembly *disassembly, CodeItem *item, size_t offset,
                          const Relocation *relocation) {
    const Image *image = disassembly->image;
    Syntax syntax = image->architecture->syntax;
    if (is_unknown(image, relocation)) item->reference = unknown_reference(relocation);
    else if (syntax == STRATA_SYNTAX_INTEL) relocate_x86(image, item, offset, relocation);
    else if (syntax == STRATA_SYNTAX_GENERIC) relocate_other(image, item, offset, relocation);
    else relocate_instruction(disassembly, item, relocation);
    if (!relocation->type || item->reference.unknown_type ||
        relocation->type->kind == RELOCATION_MARKER)
        item->addressing.slot = (Slot){0};
}

void disassembly_apply_relocations(Disassembly *disassembly) {
    const Image *image = disassembly->image;
    if (!image->file->is_relocatable) return;
    for (size_t i = 0; i < disassembly->items.count; i++) {
        CodeItem *item = &disassembly->items.items[i];
        if (item->kind == CODE_ITEM_DATA)
            reference_of_word(image, item->address, item->size, &item->reference);
        Relocation relocation;
        for (size_t offset = 0; item->kind != CODE_ITEM_DATA && offset < item->size; offset++) {
            if (!image_relocation(image, item->address + offset, 0, &relocation)) continue;
            if (item->kind == CODE_ITEM_INSTRUCTION)
                relocate_item(disassembly, item, offset, &relocation);
            else
                item->reference =
                    (Reference){.is_relocated = true, .symbol = relocation.symbol.name};
        }
    }
}
