/* The tables against what real compilers emit. */
#include "isa/sample.h"
#include "support/test.h"

#define KERNELS "$FIXTURES/isa/kernels.c"
#define INTEL " -mllvm --x86-asm-syntax=intel"

/* What one function, or the whole text, holds. */
typedef struct {
    size_t instructions, by_flow[FLOW_TRAP + 1], by_simd[STRATA_SIMD_INFRASTRUCTURE + 1];
    unsigned widest_packed;
} Counts;

static void count_instruction(Counts *counts, const Instruction *instruction) {
    counts->instructions++;
    counts->by_flow[instruction->flow]++;
    counts->by_simd[instruction->simd]++;
    if (instruction->simd == STRATA_SIMD_PACKED)
        counts->widest_packed = MAX(counts->widest_packed, instruction->vector_bits);
}

/* Fails if a mnemonic is not known. `function` is NULL for the whole text. */
static Counts count(const char *text, Syntax syntax, const char *function) {
    Tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
    Tokens tokens = {0};
    Counts counts = {0};
    Str rest = str_of(function ? strstr(text, format("\n%s:", function)) : text), line;
    while (str_next_line(&rest, &line)) {
        if (function && str_starts_with(line, "\t.type")) break; /* the next function */
        Instruction instruction;
        tokens.count = 0;
        assert_true(tokenize_line(tokenizer, line, &tokens, &instruction));
        if (instruction.mnemonic == NO_TOKEN) continue;
        if (!kind_is_mnemonic(tokens.items[instruction.mnemonic].kind))
            fail_msg("unknown: %.*s", STR_ARG(line));
        count_instruction(&counts, &instruction);
    }
    array_deinit(&tokens);
    strata_tokenizer_destroy(tokenizer);
    return counts;
}

static void check_recognized(const char *text, Syntax syntax) {
    assert_string_equal(strata_syntax_name(recognized(str_of(text))), strata_syntax_name(syntax));
}

/* Each different mnemonic in the text has a description. */
static void check_described(const char *text, Syntax syntax) {
    write_file("described.s", text);
    Str rest = str_of(run("grep -oP '^\\t\\K[a-z][\\w.]*' described.s | sort -u")), name;
    const char *missing = "";
    while (str_next_line(&rest, &name))
        if (!strata_describe_instruction(syntax, name.data, name.size))
            missing = format("%s %.*s", missing, STR_ARG(name));
    assert_string_equal(missing, "");
}

typedef struct {
    const char *name, *command;
    Syntax syntax;
    unsigned vector_bits; /* of a simple loop */
} Target;

static Target targets[] = {
    {"x86-sse2", "clang-22 --target=i686-linux-gnu -msse2", STRATA_SYNTAX_ATT, 128},
    {"x86-sse4", "clang-22 --target=i686-linux-gnu -msse4.2" INTEL, STRATA_SYNTAX_INTEL, 128},
    {"sse2", "clang-22 --target=x86_64-linux-gnu" INTEL, STRATA_SYNTAX_INTEL, 128},
    {"sse4", "clang-22 --target=x86_64-linux-gnu -march=x86-64-v2", STRATA_SYNTAX_ATT, 128},
    {"avx", "clang-22 --target=x86_64-linux-gnu -mavx" INTEL, STRATA_SYNTAX_INTEL, 256},
    {"avx2", "clang-22 --target=x86_64-linux-gnu -march=x86-64-v3", STRATA_SYNTAX_ATT, 256},
    {"avx512",
     "clang-22 --target=x86_64-linux-gnu -march=x86-64-v4 -mprefer-vector-width=512" INTEL,
     STRATA_SYNTAX_INTEL, 512},
    {"armv7a-neon", "clang-22 --target=armv7a-linux-gnueabihf -mfpu=neon -marm", STRATA_SYNTAX_ARM,
     128},
    {"thumb2-neon", "clang-22 --target=armv7a-linux-gnueabihf -mfpu=neon -mthumb",
     STRATA_SYNTAX_ARM, 128},
    {"helium", "clang-22 --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55", STRATA_SYNTAX_ARM,
     128},
    {"armv8a", "clang-22 --target=aarch64-linux-gnu", STRATA_SYNTAX_AARCH64, 128},
    {"armv8a-fp16", "clang-22 --target=aarch64-linux-gnu -march=armv8.2-a+fp16",
     STRATA_SYNTAX_AARCH64, 128},
    {"armv9a", "clang-22 --target=aarch64-linux-gnu -march=armv9-a", STRATA_SYNTAX_AARCH64, 128},
    {"riscv64", "clang-22 --target=riscv64-linux-gnu -march=rv64gcv", STRATA_SYNTAX_RISCV, 128},
    {"wasm32", "clang-22 --target=wasm32 -msimd128", STRATA_SYNTAX_WASM, 128},
    {"wasm64", "clang-22 --target=wasm64 -msimd128 -matomics", STRATA_SYNTAX_WASM, 128},
    {"gcc", "gcc -march=x86-64-v3", STRATA_SYNTAX_ATT, 256},
    {"gcc-intel", "gcc -masm=intel", STRATA_SYNTAX_INTEL, 128},
};

/* The expectations are what kernels.c's functions do, whatever the CPU. */
static void target_is_understood(void **state) {
    const Target *target = *state;
    Syntax syntax = target->syntax;
    const char *text =
        run("%s -O3 -g -w -ffast-math -fno-unroll-loops -S -o - " KERNELS, target->command);
    check_recognized(text, syntax);
    assert_true(count(text, syntax, NULL).instructions > 1000);
    if (syntax != STRATA_SYNTAX_ARM && syntax != STRATA_SYNTAX_RISCV) check_described(text, syntax);

    Counts loop = count(text, syntax, "scale_add_f32");
    assert_int_equal(loop.widest_packed, target->vector_bits);
    assert_true(loop.by_simd[STRATA_SIMD_INFRASTRUCTURE] && loop.by_flow[FLOW_BRANCH]);
    Counts integers = count(text, syntax, "divide_i32");
    assert_int_equal(integers.by_simd[STRATA_SIMD_NONE], integers.instructions);
    assert_int_equal(integers.by_flow[FLOW_RETURN], 1);
    Counts reals = count(text, syntax, "blend");
    assert_true(reals.by_simd[STRATA_SIMD_SCALAR] && !reals.by_simd[STRATA_SIMD_PACKED]);
    Counts interpreter = count(text, syntax, "interpret");
    assert_true(interpreter.by_flow[FLOW_CALL] >= 3 && interpreter.by_flow[FLOW_JUMP]);
}

static void disassembly_is_understood(void **state) {
    (void)state;
    /* Given a build ID, llvm-objdump reads the separate debug file instead, which has no code. */
    run("llvm-objcopy-22 -R .note.gnu.build-id \"$(gcc -print-file-name=libm.so.6)\" libm.so");
    for (Syntax syntax = STRATA_SYNTAX_INTEL; syntax <= STRATA_SYNTAX_ATT; syntax++) {
        const char *text = run("llvm-objdump-22 -d --no-addresses --no-show-raw-insn -M %s libm.so "
                               "| grep -P '^ +\\t[a-z]'",
                               strata_syntax_name(syntax));
        check_recognized(text, syntax);
        assert_true(count(text, syntax, NULL).instructions > 10000);
    }
}

static void llvm_ir_is_understood(void **state) {
    (void)state;
    const char *text =
        run("clang-22 -O2 -g -w -fno-unroll-loops -S -emit-llvm -o - " KERNELS " | tee k.ll");
    check_recognized(text, STRATA_SYNTAX_LLVM);
    Counts counts = count(text, STRATA_SYNTAX_LLVM, NULL);
    assert_string_equal(format("%zu\n", counts.instructions), run("grep -cE '^  [%%a-z]' k.ll"));
    assert_string_equal(format("%zu\n", counts.by_flow[FLOW_JUMP]),
                        run("grep -c '^  br label' k.ll"));
    assert_string_equal(format("%zu\n", counts.by_flow[FLOW_RETURN]),
                        run("grep -c '^  ret ' k.ll"));
}

static void dotnet_il_is_understood(void **state) {
    (void)state;
    const char *text = run("mcs -target:library -out:s.dll $FIXTURES/isa/Shapes.cs >&2 && "
                           "monodis s.dll | tee s.il");
    check_recognized(text, STRATA_SYNTAX_CIL);
    Counts counts = count(text, STRATA_SYNTAX_CIL, NULL);
    assert_string_equal(format("%zu\n", counts.instructions),
                        run("grep -cE 'IL_[0-9a-f]+: ' s.il"));
    assert_int_equal(counts.by_flow[FLOW_TRAP], 1);
}

static void other_output_is_generic(void **state) {
    (void)state;
    static const char *const commands[] = {
        "clang-22 --target=powerpc64le-linux-gnu -S -o -",
        "clang-22 --target=mips64-linux-gnu -S -o -",
        "clang-22 -fsyntax-only -Xclang -ast-dump",
        "gcc -fdump-tree-optimized=stdout -S -o /dev/null",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        check_recognized(run("%s -w " KERNELS, commands[i]), STRATA_SYNTAX_GENERIC);
}

int main(void) {
    enum { OTHERS = 4 };
    struct CMUnitTest tests[OTHERS + COUNT_OF(targets)] = {
        cmocka_unit_test(disassembly_is_understood),
        cmocka_unit_test(llvm_ir_is_understood),
        cmocka_unit_test(dotnet_il_is_understood),
        cmocka_unit_test(other_output_is_generic),
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        tests[OTHERS + i] = (struct CMUnitTest){.name = targets[i].name,
                                                .test_func = target_is_understood,
                                                .initial_state = &targets[i]};
    return RUN_TESTS(tests);
}
