/* In a file that is not linked yet, relocations say what operands stand for. */
#include "inputs/binary/body.h"

static Reference reference_to(const Image *image, const Relocation *relocation, int64_t addend) {
    const ElfSymbol *symbol = &relocation->symbol;
    const FixRule *rule = relocation->rule;
    bool is_named = !symbol->section || elf_symbol_is_named_thing(image->file, symbol) ||
                    symbol->type == STT_TLS;
    Reference reference = {.is_relocated = true, .spelling = rule ? &rule->spelling : NULL};
    if (rule && rule->kind == FIX_BASE) {
        reference.address = image->base;
        reference.has_address = reference.is_base = image->base;
        reference.symbol = symbol->name;
        return reference;
    }
    if (rule && rule->kind == FIX_INDIRECT) addend = 0;
    reference.address = symbol->address + (uint64_t)addend;
    reference.has_address = symbol->section && !(is_named && rule && rule->kind == FIX_INDIRECT);
    if (is_named && *symbol->name) {
        reference.symbol = symbol->name;
        reference.addend = addend;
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
    if (!image_relocation(image, address, 0, &relocation)) return false;
    int64_t addend = addend_in_word(image, address, size, &relocation);
    /* The addend of a distance depends on who measures it, which the tracer will find. */
    if (relocation.rule && relocation.rule->kind == FIX_RELATIVE && !relocation.has_addend)
        addend = 0;
    if (image->file->type == ET_REL) *reference = reference_to(image, &relocation, addend);
    else if (*relocation.symbol.name)
        *reference = (Reference){.symbol = relocation.symbol.name, relocation.addend};
    else if (relocation.type == image->architecture->relative_type)
        *reference =
            (Reference){.has_address = true, .address = image_wrap(image, (uint64_t)addend)};
    else return false;
    return true;
}

/* On x86 the field is a run of whole bytes, and a distance counts from the instruction's end. */
static void fix_x86(const Image *image, Step *step, size_t offset, const Relocation *relocation) {
    const Effect *effect = &step->effect;
    int64_t addend = addend_in_word(image, step->address + offset, 4, relocation);
    bool is_relative = relocation->rule && relocation->rule->kind == FIX_RELATIVE;
    if (is_relative) addend += (int64_t)(step->size - offset);
    bool is_immediate = effect->immediate_slot.lead &&
                        (!effect->slot.lead || (!is_relative && offset + 4 == step->size));
    *(is_immediate ? &step->immediate : &step->reference) = reference_to(image, relocation, addend);
}

/* ARM keeps the addend in the instruction, where LLVM has decoded it. */
static int64_t addend_in_instruction(const Step *step, const Relocation *relocation) {
    const Effect *effect = &step->effect;
    if (relocation->has_addend) return relocation->addend;
    if (effect->base != REGISTER_PC) return sign_extend((uint64_t)effect->offset, 2);
    return effect->offset + (step->mode == MODE_THUMB ? 4 : 8);
}

static void fix_instruction(Body *body, Step *step, const Relocation *relocation) {
    const Image *image = body->image;
    FixKind kind = relocation->rule ? relocation->rule->kind : FIX_ABSOLUTE;
    Relocation high;
    if (kind == FIX_PAIRED && image_relocation(image, relocation->symbol.address, 0, &high)) {
        step->reference = reference_to(image, &high, high.addend);
        step->reference.spelling = &relocation->rule->spelling;
        return;
    }
    step->reference = reference_to(image, relocation, addend_in_instruction(step, relocation));
    Step *next = kind == FIX_CALL_PAIR ? body_step_at(body, step->address + step->size) : NULL;
    if (!next) return;
    next->reference = step->reference;
    next->reference.spelling = &image->architecture->direct[FORM_PC_LOW];
}

/* s390x counts from the instruction's start, but its field begins two bytes on. */
static void fix_other(const Image *image, Step *step, size_t offset, const Relocation *relocation) {
    int64_t bias = step->effect.base == REGISTER_PC ? (int64_t)offset : 0;
    step->reference = reference_to(image, relocation, relocation->addend - bias);
}

void body_apply_relocations(Body *body) {
    const Image *image = body->image;
    if (image->file->type != ET_REL) return;
    Syntax syntax = image->architecture->syntax;
    for (size_t i = 0; i < body->steps.count; i++) {
        Step *step = &body->steps.items[i];
        if (step->kind == STEP_DATA)
            reference_of_word(image, step->address, step->size, &step->reference);
        for (size_t offset = 0; step->kind == STEP_INSTRUCTION && offset < step->size; offset++) {
            Relocation relocation;
            if (!image_relocation(image, step->address + offset, 0, &relocation)) continue;
            if (syntax == STRATA_SYNTAX_INTEL) fix_x86(image, step, offset, &relocation);
            else if (syntax == STRATA_SYNTAX_GENERIC) fix_other(image, step, offset, &relocation);
            else fix_instruction(body, step, &relocation);
            /* With no rule, there is no telling how the operand holds the symbol. */
            if (!relocation.rule && step->effect.base != REGISTER_PC) step->effect.slot = (Slot){0};
        }
    }
}
