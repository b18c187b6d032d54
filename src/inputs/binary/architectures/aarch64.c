/* AArch64, with every extension that LLVM knows. */
#include "inputs/binary/architectures/architecture.h"

#define PAGE_SIZE 4096

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)file, (void)mode, (void)features;
    return (Processor){
        "aarch64",
        .features = llvm_version >= 16 ? "+all" : "+v9a,+sve2,+fullfp16,+crypto,+i8mm,+bf16,+mte"};
}

static uint8_t register_size(Str name) {
    static const char letters[] = "bhswdxq";
    static const uint8_t sizes[] = {1, 2, 4, 4, 8, 8, 16};
    const char *letter = name.size ? strchr(letters, name.data[0]) : NULL;
    return letter && *letter ? sizes[letter - letters] : 0;
}

static uint8_t access_size(const Parsed *parsed) {
    Str mnemonic = parsed->mnemonic;
    if (str_ends_with(mnemonic, "b")) return 1;
    if (str_ends_with(mnemonic, "h")) return 2;
    if (str_is(mnemonic, "ldrsw")) return 4;
    uint8_t size = register_size(parsed->terms[0].name);
    return word_matches(mnemonic, "ldp stp") ? (uint8_t)(2 * size) : size;
}

static void understand_memory(const Parsed *parsed, const Term *memory, Effect *effect) {
    bool loads = word_matches(parsed->mnemonic, "ldr* ldur*");
    effect_take(effect, loads ? ACTION_LOAD : ACTION_ACCESS,
                loads ? parsed->terms[0].base : NO_REGISTER, memory);
    effect->size = access_size(parsed);
    effect->is_signed = word_matches(parsed->mnemonic, "ldrs*");
    if (str_is(parsed->mnemonic, "str")) effect->stored = parsed->terms[0].base;
    if (memory->index) effect->slot = (Slot){0};
    if (memory->writes_back || memory != parsed_last(parsed)) effect_write(effect, memory->base);
    if (word_matches(parsed->mnemonic, "ld* swp*") && term_is_register(&parsed->terms[1]))
        effect_write(effect, parsed->terms[1].base);
}

static void understand_add(const Parsed *parsed, Effect *effect) {
    const Term *terms = parsed->terms, *extension = &terms[3];
    Term sum = {.base = terms[1].base, terms[2].base, extension->shift};
    if (terms[2].has_number) {
        sum.number = (int64_t)((uint64_t)terms[2].number << extension->shift);
        sum.slot = terms[2].slot;
    }
    effect_take(effect, ACTION_SUM, terms[0].base, &sum);
    effect->is_signed = word_matches(extension->qualifier, "sxt*");
}

static void understand(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    (void)file;
    static const char *const conditions[] = {"b.hi", "b.hs", "b.ls", "b.lo"};
    const Term *terms = parsed->terms, *last = parsed_last(parsed), *memory = parsed_memory(parsed);
    Str mnemonic = parsed->mnemonic;
    Register to = terms[0].base;
    if (parsed_transfers(parsed)) {
        effect->condition = condition_named(mnemonic, conditions);
        if (term_is_number(last)) effect_take_relative(effect, ACTION_SUM, REGISTER_PC, last);
        else effect_take(effect, ACTION_SUM, REGISTER_PC, &terms[0]);
        return;
    }
    bool only_reads = word_matches(mnemonic, "st* cmp cmn tst ccmp ccmn") &&
                      !word_matches(mnemonic, "stx* stlx*");
    if (!only_reads && term_is_register(&terms[0])) effect_write(effect, to);

    if (memory) {
        understand_memory(parsed, memory, effect);
    } else if (word_matches(mnemonic, "ldr ldrsw")) {
        effect_take_relative(effect, ACTION_LOAD, to, last);
        effect->size = access_size(parsed);
    } else if (str_is(mnemonic, "adrp")) {
        effect_take_relative(effect, ACTION_PART, to, last);
        effect->pc &= ~(uint64_t)(PAGE_SIZE - 1);
        effect->form = FORM_PC_HIGH;
    } else if (str_is(mnemonic, "adr")) {
        effect_take_relative(effect, ACTION_SUM, to, last);
    } else if (str_is(mnemonic, "add")) {
        understand_add(parsed, effect);
    } else if (word_matches(mnemonic, "mov movk movz")) {
        effect_take(effect, terms[1].base ? ACTION_SUM : ACTION_NUMBER, to, &terms[1]);
    } else if (str_is(mnemonic, "cmp") && term_is_number(last)) {
        effect_take(effect, ACTION_COMPARE, NO_REGISTER,
                    &(Term){.base = to, .number = last->number});
    } else if (str_is(mnemonic, "and") && term_is_number(last)) {
        effect_take(effect, ACTION_MASK, to, &(Term){.number = last->number});
    }
}

const Architecture aarch64_architecture = {
    .backend = "AArch64",
    .syntax = STRATA_SYNTAX_AARCH64,
    .comment = "//",
    .processor = processor,
    .measure = measure_word,
    .understand = understand,
    .results = "x0 x1 x30",
    .has_mapping_symbols = true,
    .has_anchors = true,
    .direct = {[FORM_PC_LOW] = {":lo12:", ""}},
    .through_slot = {[FORM_WHOLE] = {":got:", ""},
                     [FORM_PC_HIGH] = {":got:", ""},
                     [FORM_PC_LOW] = {":got_lo12:", ""}},
    .through_thread_slot = {[FORM_PC_HIGH] = {":gottprel:", ""},
                            [FORM_PC_LOW] = {":gottprel_lo12:", ""}},
};
