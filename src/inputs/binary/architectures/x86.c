/* x86-64 and i386. Effects are read from Intel's syntax, whichever is shown. */
#include "inputs/binary/architectures/architecture.h"

static const char immediate_lead[] = "offset ";

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)mode, (void)llvm_version, (void)features;
    return (Processor){file->machine == MACHINE_I386 ? "i686" : "x86_64", .is_intel = true};
}

static uint8_t access_size(Str qualifier) {
    static const struct {
        const char *name;
        uint8_t size;
    } sizes[] = {{"byte", 1},   {"word", 2},     {"dword", 4},    {"qword", 8},
                 {"tbyte", 10}, {"xmmword", 16}, {"ymmword", 32}, {"zmmword", 64}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (str_is(qualifier, sizes[i].name)) return sizes[i].size;
    return 0;
}

/* The register that a function such as __x86.get_pc_thunk.bx sets, or NULL. */
static const char *thunk_register(const ObjectFile *file, uint64_t address) {
    static const char *const names[] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"};
    const ObjectSection *section = object_section_at(file, address);
    Str code = section ? str_skip(section->bytes, address - section->address) : (Str){0};
    /* mov REGISTER, [esp]; ret */
    bool is_thunk = str_consume(&code, "\x8b") && str_starts_with(str_skip(code, 1), "\x24\xc3");
    return is_thunk ? names[code.data[0] >> 3 & 7] : NULL;
}

/* i386 has no way to read its program counter but to make a call. */
static void understand_pc_call(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    const char *name = thunk_register(file, (uint32_t)(effect->pc + (uint64_t)effect->offset));
    if (effect->offset == 0) effect->gets_pc = REGISTER_PUSHED;
    else if (name) effect->gets_pc = register_named(parsed->tokenizer, str_of(name));
}

static void understand_transfer(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    static const char *const conditions[] = {"ja", "jae", "jbe", "jb"};
    const Term *term = &parsed->terms[0];
    effect->condition = condition_named(parsed->mnemonic, conditions);
    if (parsed->count != 1) return;
    if (!term_is_number(term)) {
        effect_take(effect, term->is_memory ? ACTION_LOAD : ACTION_SUM, REGISTER_PC, term);
        return;
    }
    effect_take_relative(effect, ACTION_SUM, REGISTER_PC, term);
    if (file->machine == MACHINE_I386 && parsed->facts.flow == FLOW_CALL)
        understand_pc_call(file, parsed, effect);
}

static void understand_memory(const Parsed *parsed, const Term *memory, Effect *effect) {
    Register to = term_is_register(&parsed->terms[0]) ? parsed->terms[0].base : NO_REGISTER;
    if (word_matches(parsed->mnemonic, "nop*")) return;
    if (str_is(parsed->mnemonic, "lea")) {
        effect_take(effect, ACTION_SUM, to, memory);
    } else if (to && word_matches(parsed->mnemonic, "mov movsx movsxd movzx add")) {
        effect_take(effect, ACTION_LOAD, to, memory);
        effect->is_signed = word_matches(parsed->mnemonic, "movs*");
        if (str_is(parsed->mnemonic, "add")) effect->plus = to;
    } else {
        effect_take(effect, ACTION_ACCESS, NO_REGISTER, memory);
        if (str_is(parsed->mnemonic, "mov")) effect->stored = parsed->terms[1].base;
    }
}

static void understand_registers(const Parsed *parsed, Effect *effect) {
    Str mnemonic = parsed->mnemonic;
    const Term *from = &parsed->terms[1];
    Register to = parsed->terms[0].base;
    if (str_is(mnemonic, "pop")) {
        effect_take(effect, ACTION_SUM, to, &(Term){.base = REGISTER_PUSHED});
        effect_write(effect, REGISTER_PUSHED);
    } else if (parsed->count != 2) {
        return;
    } else if (str_is(mnemonic, "add")) {
        effect_take(effect, ACTION_SUM, to,
                    &(Term){.base = to, from->base, .number = from->number});
        effect->slot = effect->immediate_slot;
        effect->may_be_absolute = from->has_number;
        effect->immediate_slot = (Slot){0};
    } else if (from->base && word_matches(mnemonic, "mov movsxd movzx")) {
        effect_take(effect, ACTION_SUM, to, from);
    } else if (str_is(mnemonic, "shl")) {
        effect_take(effect, ACTION_SCALE, to, &(Term){.base = to});
    } else if (from->has_number && word_matches(mnemonic, "cmp and")) {
        bool compares = str_is(mnemonic, "cmp");
        effect_take(effect, compares ? ACTION_COMPARE : ACTION_MASK, compares ? NO_REGISTER : to,
                    &(Term){.base = to, .number = from->number});
    }
}

static void understand_writes(const Parsed *parsed, Effect *effect) {
    bool is_wide_product =
        parsed->count == 1 && word_matches(parsed->mnemonic, "mul imul div idiv");
    if (is_wide_product || word_matches(parsed->mnemonic, "cdq cqo"))
        effect_write(effect, register_named(parsed->tokenizer, STR("edx")));
    if (is_wide_product) effect_write(effect, register_named(parsed->tokenizer, STR("eax")));
    else if (term_is_register(&parsed->terms[0]) &&
             !word_matches(parsed->mnemonic, "cmp test push bt"))
        effect_write(effect, parsed->terms[0].base);
    if (word_matches(parsed->mnemonic, "xchg xadd") && term_is_register(&parsed->terms[1]))
        effect_write(effect, parsed->terms[1].base);
}

static int32_t stack_growth(const ObjectFile *file, const Parsed *parsed) {
    int32_t word = file->is_64_bit ? 8 : 4, number = (int32_t)(parsed->terms[1].number % INT32_MAX);
    if (word_matches(parsed->mnemonic, "push pop"))
        return str_is(parsed->mnemonic, "pop") ? -word : word;
    if (!term_is_register(&parsed->terms[0]) || !word_matches(parsed->terms[0].name, "esp rsp"))
        return 0;
    return str_is(parsed->mnemonic, "sub") ? number : str_is(parsed->mnemonic, "add") ? -number : 0;
}

static void understand(const ObjectFile *file, const Parsed *parsed, Effect *effect) {
    const Term *memory = parsed_memory(parsed), *last = parsed_last(parsed);
    effect->pc = parsed->address + parsed->size;
    if (memory) {
        effect->size = access_size(memory->qualifier);
        effect->may_be_absolute = !memory->has_segment;
    }
    if (parsed_transfers(parsed)) {
        understand_transfer(file, parsed, effect);
        return;
    }
    if (term_is_number(last)) {
        effect->immediate = last->number;
        effect->immediate_slot = (Slot){last->slot.start, last->slot.end, immediate_lead};
        effect->immediate_may_be_absolute =
            word_matches(parsed->mnemonic, "mov movabs push cmp add sub");
    }
    understand_writes(parsed, effect);
    effect->stack_growth = stack_growth(file, parsed);
    if (memory) understand_memory(parsed, memory, effect);
    else understand_registers(parsed, effect);
}

static Slot number_at(Str text, size_t start) {
    size_t end = start;
    while (end < text.size && (is_digit(text.data[end]) || text.data[end] == '-')) end++;
    return (Slot){(uint8_t)start, (uint8_t)end, ""};
}

/* A displacement or a destination is the one number that follows neither `$` nor a register. */
static Slot find_displacement(Str text) {
    for (size_t i = 1; i < text.size; i++) {
        char c = text.data[i];
        if (strchr("\t *:", text.data[i - 1]) && (is_digit(c) || c == '-' || c == '('))
            return number_at(text, i);
    }
    return (Slot){0};
}

void find_att_slots(Str text, Effect *effect) {
    size_t dollar = str_find_char(text, '$');
    Slot immediate = dollar == STR_NONE ? (Slot){0} : number_at(text, dollar + 1);
    if (effect->immediate_slot.lead) effect->immediate_slot = immediate;
    if (effect->slot.lead)
        effect->slot = effect->slot.lead == immediate_lead ? immediate : find_displacement(text);
}

const Architecture x86_64_architecture = {
    .backend = "X86",
    .syntax = STRATA_SYNTAX_INTEL,
    .comment = "#",
    .processor = processor,
    .measure = measure_x86_64,
    .understand = understand,
    .results = "rax rdx",
    .through_slot = {[FORM_WHOLE] = {"", "@GOTPCREL"}},
    .through_thread_slot = {[FORM_WHOLE] = {"", "@GOTTPOFF"}},
    .stub = {"", "@PLT"},
};

const Architecture i386_architecture = {
    .backend = "X86",
    .syntax = STRATA_SYNTAX_INTEL,
    .comment = "#",
    .processor = processor,
    .measure = measure_i386,
    .understand = understand,
    .results = "eax edx",
    .base_register = "ebx",
    .direct = {[FORM_FROM_BASE] = {"", "@GOTOFF"}},
    .through_slot = {[FORM_WHOLE] = {"", "@GOT"}, [FORM_FROM_BASE] = {"", "@GOT"}},
    .through_thread_slot = {[FORM_WHOLE] = {"", "@INDNTPOFF"},
                            [FORM_FROM_BASE] = {"", "@GOTNTPOFF"}},
    .stub = {"", "@PLT"},
};
