/* The tables of effects against LLVM's Machine IR, which lists what each instruction defines, uses,
 * loads and stores. Each of its instructions is given two labels, and the assembly printed from it
 * then shows which text it became. */
#include "base/map.h"
#include "base/text/word_set.h"
#include "isa/abi/convention.h"
#include "isa/decode/computation.h"
#include "support/test.h"

#define KERNELS "-ffast-math $FIXTURES/isa/kernels.c"
#define LIBRARY "real.c"
#define LAST_PASS "stack-frame-layout"

typedef struct {
    const char *name, *triple, *flags;
    Syntax syntax;
    const char *source;  /* beside effects.c */
    const char *reached; /* mnemonics that must be among those checked */
} EffectsTarget;

static EffectsTarget targets[] = {
    {"x86-64", "x86_64-linux-gnu", "-mcx16", STRATA_SYNTAX_INTEL, LIBRARY,
     "xadd cmpxchg cmpxchg16b xchg movsq mul div shld pdep pcmpestri pblendvb sha256rnds2 "
     "vgatherdps "
     "vpscatterdd vpternlogd"},
    {"x86-64, AT&T", "x86_64-linux-gnu", "-march=x86-64-v4", STRATA_SYNTAX_ATT, KERNELS,
     "xaddl mulxq blsrq vfmadd213ps kmovd"},
    {"i386", "i686-linux-gnu", "-march=pentium4", STRATA_SYNTAX_INTEL, LIBRARY,
     "cmpxchg shld fstp"},
    {"AArch64", "aarch64-linux-gnu", "-march=armv8-a -mno-outline-atomics", STRATA_SYNTAX_AARCH64,
     LIBRARY, "ldar stlr ldp stp ld3 tbx sli bfi"},
    {"AArch64, LSE and SVE2", "aarch64-linux-gnu", "-march=armv9-a", STRATA_SYNTAX_AARCH64, KERNELS,
     "ldadd swpalb casl caspal ld1w sdot insr sqxtnt clastb"},
    {"ARM", "armv7a-linux-gnueabihf", "-mfpu=neon", STRATA_SYNTAX_ARM, KERNELS,
     "ldrexd strex umlal vmla.i32 vld3.8 movne"},
    {"Thumb", "thumbv7a-linux-gnueabihf", "-mthumb -mfpu=neon -mexecute-only", STRATA_SYNTAX_ARM,
     LIBRARY, "ldrd adds muls push"},
    {"Helium", "thumbv8.1m.main-none-eabihf", "-mcpu=cortex-m55", STRATA_SYNTAX_ARM, KERNELS,
     "vldrw.u32 vaddva.u32 letp"},
    {"RISC-V", "riscv64-linux-gnu", "-march=rv64gv_zba_zbb_zacas", STRATA_SYNTAX_RISCV, KERNELS,
     "amoadd.w amocas.w sh2add vmacc.vv vslideup.vi vsuxei32.v"},
};

/* What LLVM says of an instruction: an Access for each family, and for memory. */
typedef struct {
    uint8_t registers[UINT8_MAX + 1];
    bool is_undefined[UINT8_MAX + 1]; /* it is read, but its value does not matter */
    bool is_vague[UINT8_MAX + 1];
    bool has_results;
    unsigned memory, memory_count;
    uint64_t memory_bits;
    bool is_rough; /* it describes a whole spill slot or constant, and an update as only a store */
} MachineFacts;

/* LLVM's names are those of the assembly, with `x0_x1` for a tuple, `f8_d`, and `v8m2` for a group.
 */
static void note_register(const Convention *convention, Str name, Str flags, bool is_result,
                          MachineFacts *facts) {
    bool is_riscv = tokenizer_syntax(convention->tokenizer) == STRATA_SYNTAX_RISCV;
    /* An implicit tuple may only keep the rest of itself alive. */
    bool is_vague = str_contains(flags, "implicit") && str_contains(name, "_") && !is_riscv;
    bool is_definition = is_result || (str_contains(flags, "def") && !str_contains(flags, "undef"));
    if (is_riscv) name = str_take(name, MIN(str_find_char(name, '_'), str_find_char(name, 'm')));
    while (name.size) {
        Register family = register_named(convention->tokenizer, str_cut(&name, '_'));
        if (is_vague) facts->is_vague[family] = true;
        else if (is_definition) facts->registers[family] |= ACCESS_WRITE;
        /* An implicit use of a result only keeps a false dependency apart. */
        else if (str_contains(flags, "undef") ||
                 (str_contains(flags, "implicit") && facts->registers[family] == ACCESS_WRITE &&
                  facts->has_results))
            facts->is_undefined[family] = true;
        else facts->registers[family] |= ACCESS_READ;
    }
}

static void note_registers(const Convention *convention, Str operands, bool are_results,
                           bool takes_implicit, MachineFacts *facts) {
    while (operands.size) {
        Str name = str_cut(&operands, ','), flags = str_cut(&name, '$');
        if (takes_implicit || !str_contains(flags, "implicit"))
            note_register(convention, str_cut(&name, ' '), flags, are_results, facts);
    }
}

/* line = [ results " = " ] opcode operands [ " :: (" ( "load" | "store" ) " (s" bits ")" ... ] */
static MachineFacts read_machine_ir(const Convention *convention, Str line, bool takes_implicit) {
    MachineFacts facts = {0};
    Str memory = str_skip(line, str_find(line, STR(" :: ")));
    line.size -= memory.size;
    size_t equals = str_find(line, STR(" = "));
    facts.has_results = equals != STR_NONE;
    if (equals != STR_NONE) note_registers(convention, str_take(line, equals), true, true, &facts);
    note_registers(convention, equals == STR_NONE ? line : str_skip(line, equals), false,
                   takes_implicit, &facts);

    facts.memory = (str_contains(memory, "load ") ? ACCESS_READ : 0) |
                   (str_contains(memory, "store ") ? ACCESS_WRITE : 0);
    facts.is_rough = str_contains(memory, "%stack") || str_contains(memory, "constant-pool");
    facts.memory_count =
        memory.size ? 1 + (unsigned)count_occurrences(format("%.*s", STR_ARG(memory)), "), (") : 0;
    Str bits = str_skip(str_skip(memory, str_find(memory, STR(" (s"))), strlen(" (s"));
    if (str_starts_with(bits, "tore"))
        bits = str_skip(str_skip(bits, str_find(bits, STR(" (s"))), strlen(" (s"));
    str_consume_decimal(&bits, &facts.memory_bits);
    return facts;
}

/* NULL, or how the decoder's account of a register differs from LLVM's. */
static const char *compare_register(const DecodedInstruction *decoded, const MachineFacts *facts,
                                    Register family) {
    unsigned ours = 0, theirs = facts->registers[family];
    bool is_partial = false, is_cancelled = false;
    for (const RegisterUse *use = decoded->uses; use < decoded->uses + decoded->use_count; use++) {
        if (use->family != family) continue;
        ours |= use->access;
        is_partial |= use->is_partial;
        is_cancelled |= !use->access;
    }
    if (theirs & ~ours & ACCESS_READ && !is_partial && !is_cancelled) return "a read is missed";
    if (theirs & ~ours & ACCESS_WRITE) return "a write is missed";
    if (ours & ~theirs & ACCESS_WRITE && !facts->is_vague[family]) return "a write is made up";
    /* LLVM knows when a merge or a condition does not matter; the text does not tell. */
    if (ours == ACCESS_READ && !theirs && !facts->is_undefined[family] && !facts->is_vague[family])
        return "a read is made up";
    return NULL;
}

static const char *compare_memory(const DecodedInstruction *decoded, const MachineFacts *facts) {
    const Operand *memory = decoded_memory(decoded);
    if (!memory || !memory->access || !facts->memory || word_matches(decoded->mnemonic, "push*"))
        return NULL;
    unsigned ours = 0;
    for (size_t i = 0; i < decoded->operand_count; i++)
        if (decoded->operands[i].kind == OPERAND_MEMORY) ours |= decoded->operands[i].access;
    if (facts->is_rough ? facts->memory & ~ours : facts->memory != ours)
        return "the access to memory differs";
    /* LLVM joins and splits ARM's lists and pairs of registers, and keeps the sizes that they had.
     */
    bool is_list = decoded->operands[0].kind == OPERAND_LIST ||
                   decoded->operands[decoded->operand_count - 1].kind == OPERAND_LIST ||
                   str_is(decoded->stem, "ldrd");
    bool has_size = memory->size && facts->memory_bits >= 8 && facts->memory_count == 1 &&
                    !facts->is_rough &&
                    !(is_list && tokenizer_syntax(decoded->tokenizer) == STRATA_SYNTAX_ARM);
    return has_size && 8 * memory->size != facts->memory_bits ? "the size of the memory differs"
                                                              : NULL;
}

typedef struct {
    Convention convention;
    Tokens tokens;
    StrMap mnemonics;
    size_t checked, failed;
} EffectsCheck;

static void check_instruction(EffectsCheck *check, Str text, Str machine_ir) {
    const Convention *convention = &check->convention;
    Instruction instruction;
    DecodedInstruction decoded;
    check->tokens.count = 0;
    assert_true(tokenize_line(convention->tokenizer, text, &check->tokens, &instruction));
    instruction_decode(convention->tokenizer, convention->platform->word_size, text,
                       check->tokens.items, check->tokens.count, &decoded);
    /* LLVM says that cdq writes eax, and vzeroupper all that it leaves the low halves of. It gives
     * a return the results, a call the arguments, and a tail call nothing that it writes. */
    if (instruction.flow == FLOW_RETURN ||
        word_matches(decoded.mnemonic, "cdq cqo cwd cltd cqto cwtd vzeroupper tail"))
        return;
    MachineFacts facts = read_machine_ir(convention, machine_ir, instruction.flow == FLOW_NEXT);

    const char *fault = decoded.is_known ? compare_memory(&decoded, &facts) : "it is not known";
    for (Register family = 1; family < FAMILY_LIMIT && !fault; family++) {
        fault = convention->duties[family] ? compare_register(&decoded, &facts, family) : NULL;
        if (fault)
            fault = format("%s, of %s", fault, strata_family_name(convention->tokenizer, family));
    }
    if (fault && check->failed++ < 20)
        print_error("%s:%.*s\n%.*s\n", fault, STR_ARG(text), STR_ARG(machine_ir));
    assert_non_null(str_map_insert(&check->mnemonics, decoded.mnemonic, NULL));
    check->checked++;
}

/* Labels .Lbefore<N> and .Lafter<N> enclose what line N of the Machine IR became. */
static void check_source(EffectsCheck *check, const EffectsTarget *target, const char *source) {
    /* Machine IR as text can't hold compressed jump tables, nor ARM's pools of relocated words. */
    run("clang-22 --target=%s %s -O2 -w -ffreestanding -fno-unroll-loops -fno-jump-tables -fno-pic "
        "-D_Thread_local= -D__thread= -S -emit-llvm -o - %s | "
        "llc-22 -stop-after=" LAST_PASS " -o plain.mir",
        target->triple, target->flags, source);
    /* The lines that matter are in a function's body, and name a register. llc insists on implicit
     * operands that it has itself dropped, of registers that are not compared here. */
    run("awk '/^body:/ {body = 1} /^\\.\\.\\./ {body = 0} "
        "body && /COM_F/ {$0 = $0 \", implicit $st0\"} "
        "body && /= (t2)?(ADC|SBC|RSC)r/ {$0 = $0 \", implicit-def $cpsr\"} "
        "body && /[$]/ && !/liveins:|CFI_INSTRUCTION|BUNDLE| [A-Z][A-Za-z0-9_]*$/ {"
        "sub(/ ::|$/, \", pre-instr-symbol <mcsymbol .Lbefore\" NR \">, post-instr-symbol "
        "<mcsymbol .Lafter\" NR \">&\")} 1' "
        "plain.mir > labelled.mir");
    const char *assembly =
        run("llc-22 -start-after=" LAST_PASS " %s -o - labelled.mir",
            target->syntax == STRATA_SYNTAX_INTEL ? "--x86-asm-syntax=intel" : "");
    ARRAY(Str) machine_ir = {0};
    for (Str rest = read_file("plain.mir"), line; str_next_line(&rest, &line);)
        assert_true(array_push(&machine_ir, line));

    Str last = {0}, line;
    size_t count = 0;
    for (Str rest = str_of(assembly); str_next_line(&rest, &line);) {
        uint64_t number;
        if (str_starts_with(line, ".Lbefore")) count = 0;
        /* A pseudo-instruction may have become several, or none. */
        if (str_consume(&line, ".Lafter") && str_consume_decimal(&line, &number) && count == 1)
            check_instruction(check, last, machine_ir.items[number - 1]);
        if (!str_starts_with(line, "\t") ||
            line_start(check->convention.tokenizer, line).kind != STRATA_TOKEN_INSTRUCTION)
            continue;
        last = line;
        count++;
    }
    array_deinit(&machine_ir);
}

static void agrees_with_machine_ir(void **state) {
    const EffectsTarget *target = *state;
    EffectsCheck check = {0};
    assert_true(convention_init(&check.convention, target->syntax,
                                platform_of_triple(str_of(target->triple))));
    check_source(&check, target, "$FIXTURES/isa/effects.c");
    write_file("real.c",
               "#define STB_SPRINTF_IMPLEMENTATION\n#include \"/usr/include/stb/stb_sprintf.h\"\n");
    check_source(&check, target, target->source);
    print_message("%zu instructions, %zu mnemonics\n", check.checked, check.mnemonics.count);
    for (Str names = str_of(target->reached); names.size;) {
        Str name = str_cut(&names, ' ');
        if (!str_map_find(&check.mnemonics, name))
            print_error("%.*s was not reached\n", STR_ARG(name)), check.failed++;
    }
    assert_int_equal(check.failed, 0);
    assert_true(check.checked > 1500);
    convention_deinit(&check.convention);
    array_deinit(&check.tokens);
    str_map_deinit(&check.mnemonics);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(targets)];
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        tests[i] = (struct CMUnitTest){targets[i].name, agrees_with_machine_ir,
                                       .initial_state = &targets[i]};
    return RUN_TESTS(tests);
}
