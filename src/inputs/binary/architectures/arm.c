/* 32-bit ARM and Thumb. */
#include "inputs/binary/architectures/architecture.h"

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)llvm_version, (void)features;
    static const char *const triples[2][2] = {{"armv8.2a", "thumbv8.2a"},
                                              {"armebv8.2a", "thumbebv8.2a"}};
    if (mode == MODE_THUMB && file->variant.is_arm_m_profile)
        return (Processor){"thumbv8.1m.main", .features = "+mve.fp,+fp-armv8d16,+dsp,+8msecext"};
    return (Processor){triples[file->variant.big_endian_code][mode == MODE_THUMB],
                       .features = "+neon,+crypto,+fullfp16,+dotprod,+i8mm,+bf16"};
}

static size_t measure(Str code, Mode mode) {
    if (mode != MODE_THUMB) return 4;
    return code.size > 1 && (uint8_t)code.data[1] >= 0xe8 ? 4 : 2;
}

/* The mnemonic less its width and its condition, which goes in `condition`. */
static Str stem_of(Str mnemonic, Str *condition) {
    Str stem = str_cut(&mnemonic, '.');
    *condition = str_skip(stem, stem.size > 2 ? stem.size - 2 : stem.size);
    if (word_matches(*condition, "eq ne hs lo mi pl vs vc hi ls ge lt gt le") &&
        !word_matches(stem, "movs teq lsls muls mls"))
        stem.size -= 2;
    else *condition = (Str){0};
    return stem;
}

static uint8_t access_size(const Parsed *parsed, Str stem) {
    if (word_matches(stem, "vldr vstr")) return str_starts_with(parsed->terms[0].name, "d") ? 8 : 4;
    if (word_matches(stem, "vld1")) {
        uint8_t size = 0;
        for (size_t i = 0; i < 4 && parsed->listed[i]; i++) size += 8;
        return size;
    }
    if (str_ends_with(stem, "b")) return 1;
    if (str_ends_with(stem, "h")) return 2;
    return str_ends_with(stem, "d") ? 8 : 4;
}

static void understand_memory(const Parsed *parsed, Str stem, const Term *memory, Effect *effect) {
    bool loads = word_matches(stem, "ldr ldrb ldrh ldrsb ldrsh");
    effect_take(effect, loads ? ACTION_LOAD : ACTION_ACCESS,
                loads ? parsed->terms[0].base : NO_REGISTER, memory);
    effect->size = access_size(parsed, stem);
    effect->slot = (Slot){0};
    if (str_is(stem, "str")) effect->stored = parsed->terms[0].base;
    if (word_matches(stem, "tbb tbh")) {
        effect->action = ACTION_LOAD;
        effect->to = effect->plus = REGISTER_PC;
        effect->plus_shift = 1;
    } else if (memory->base == REGISTER_PC && !memory->index) {
        size_t start = (size_t)(memory->text.data - parsed->text.data);
        effect->slot = (Slot){(uint8_t)start, (uint8_t)(start + memory->text.size), ""};
        effect->pc &= ~3ULL;
    }
    if (memory->writes_back || memory != parsed_last(parsed)) effect_write(effect, memory->base);
    if (word_matches(stem, "ldrd ldrexd")) effect_write(effect, parsed->terms[1].base);
}

/* `add r0, pc`, `add r0, r1, r2, lsl #2`, and `add r0, pc, #1, #12`, whose 1 is rotated. */
static void understand_add(const Parsed *parsed, bool subtracts, Effect *effect) {
    const Term *from = &parsed->terms[parsed->count > 2], *other = from + 1, *modifier = from + 2;
    uint32_t number = (uint32_t)other->number, rotation = modifier->number & 31;
    if (rotation) number = number >> rotation | number << (32 - rotation);
    if (subtracts && !other->has_number) return;
    Term sum = {.base = from->base,
                other->base,
                modifier->shift,
                .number = subtracts ? -(int64_t)number : number};
    effect_take(effect, ACTION_SUM, parsed->terms[0].base, &sum);
    if (from->base == REGISTER_PC && other->has_number) effect->pc &= ~3ULL;
}

static void understand_writes(const Parsed *parsed, Str stem, Effect *effect) {
    if (parsed->facts.flow == FLOW_RETURN || word_matches(stem, "str* cmp cmn tst teq push"))
        return;
    if (term_is_register(&parsed->terms[0])) effect_write(effect, parsed->terms[0].base);
    if (word_matches(stem, "umull smull umlal smlal vmov") && parsed->count > 2)
        effect_write(effect, parsed->terms[1].base);
    for (size_t i = 0; word_matches(stem, "pop ldm*") && i < MAX_WRITTEN; i++)
        effect_write(effect, parsed->listed[i]);
}

static void understand(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    (void)file;
    static const char *const conditions[] = {"hi", "hs", "ls", "lo"};
    const Term *terms = parsed->terms, *last = parsed_last(parsed), *memory = parsed_memory(parsed);
    Str condition, stem = stem_of(parsed->mnemonic, &condition);
    Register to = terms[0].base;
    effect->pc = parsed->address + (parsed->is_thumb ? 4 : 8);
    effect->condition = condition_named(condition, conditions);
    if (word_matches(stem, "b bl blx bx cbz cbnz")) {
        effect->changes_mode = str_is(stem, "blx") && last->has_number;
        if (effect->changes_mode) effect->pc &= ~3ULL;
        if (last->has_number) effect_take_relative(effect, ACTION_SUM, REGISTER_PC, last);
        else effect_take(effect, ACTION_SUM, REGISTER_PC, last);
        return;
    }
    understand_writes(parsed, stem, effect);
    if (memory) {
        understand_memory(parsed, stem, memory, effect);
    } else if (word_matches(stem, "add adds addw sub subw")) {
        understand_add(parsed, word_matches(stem, "sub*"), effect);
    } else if (str_is(stem, "adr")) {
        effect_take_relative(effect, ACTION_SUM, to, last);
        effect->pc &= ~3ULL;
    } else if (word_matches(stem, "movw movt")) {
        effect_take(effect, str_is(stem, "movw") ? ACTION_PART : ACTION_UPPER_HALF, to, last);
        effect->form = FORM_LOW;
    } else if (str_is(stem, "mov") && parsed->count == 2 && last->base) {
        effect_take(effect, ACTION_SUM, to, last);
    } else if (str_is(stem, "cmp") && term_is_number(last)) {
        effect_take(effect, ACTION_COMPARE, NO_REGISTER,
                    &(Term){.base = to, .number = last->number});
    } else if (str_is(stem, "and") && term_is_number(last)) {
        effect_take(effect, ACTION_MASK, to, &(Term){.number = last->number});
    }
}

const Architecture arm_architecture = {
    .backend = "ARM",
    .syntax = STRATA_SYNTAX_ARM,
    .comment = "@",
    .processor = processor,
    .measure = measure,
    .understand = understand,
    .results = "r0 r1 lr",
    .has_mapping_symbols = true,
    .has_anchors = true,
    .direct = {[FORM_HIGH] = {":upper16:", ""},
               [FORM_LOW] = {":lower16:", ""},
               [FORM_PC_HIGH] = {":upper16:", "-pc"},
               [FORM_PC_LOW] = {":lower16:", "-pc"},
               [FORM_FROM_PC] = {"", "-pc"},
               [FORM_FROM_BASE] = {"", "(GOTOFF)"}},
    .through_slot = {[FORM_WHOLE] = {"", "(GOT)"},
                     [FORM_PC_HIGH] = {":upper16:", "(GOT)-pc"},
                     [FORM_PC_LOW] = {":lower16:", "(GOT)-pc"},
                     [FORM_FROM_PC] = {"", "(GOT)-pc"},
                     [FORM_FROM_BASE] = {"", "(GOT)"}},
    .through_thread_slot = {[FORM_FROM_PC] = {"", "(GOTTPOFF)-pc"}},
};
