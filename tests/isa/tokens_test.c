/* Token kinds, register families, recognition, descriptions, and `strata tokens`. */
#include "isa/sample.h"

#define assert_tokens(syntax, line, expected) \
    assert_string_equal(sample_tokens(STRATA_SYNTAX_##syntax, line), expected)

static void directives_and_labels_have_their_kinds(void **state) {
    (void)state;
    for (Syntax syntax = STRATA_SYNTAX_GENERIC; syntax <= STRATA_SYNTAX_WASM; syntax++) {
        static const char *const cases[][2] = {
            {"\t.file 1 \"a.c\"", "source_file:.file number:1 string:\"a.c\""},
            {".cv_file 1", "source_file:.cv_file number:1"},
            {"\t.loc 1 7", "source_location:.loc number:1 number:7"},
            {".cv_loc 0", "source_location:.cv_loc number:0"},
            {".asciz \"a\\\"#;\"", "data_directive:.asciz string:\"a\\\"#;\""},
            {".long -1", "data_directive:.long number:-1"},
            {".double 1.5e-3", "data_directive:.double number:1.5e-3"},
            {".quad .Ltmp1-.LFB2", "data_directive:.quad label:.Ltmp1 - function_begin:.LFB2"},
            {".globl sp", "directive:.globl identifier:sp"},
            {".Lfunc_begin12:", "function_begin:.Lfunc_begin12 :"},
            {".Lfunc_end0:", "function_end:.Lfunc_end0 :"},
            {".LFE3:", "function_end:.LFE3 :"},
            {".LFSB3:", "label:.LFSB3 :"},
            {"add: 1: .text", "label:add : label:1 : directive:.text"},
            {"\"a b\":", "label:\"a b\" :"},
            {"größe.cold :", "label:größe.cold :"},
            {"/* a */ .text // b", "comment:/* a */ directive:.text comment:// b"},
        };
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            assert_string_equal(sample_tokens(syntax, cases[i][0]), cases[i][1]);
    }
}

static void x86_operands_have_their_kinds(void **state) {
    (void)state;
    assert_tokens(INTEL, "mov dword ptr [rbp-4], -1 # x",
                  "instruction:mov qualifier:dword qualifier:ptr [ register:rbp - number:4 ] , "
                  "number:-1 comment:# x");
    assert_tokens(INTEL, "mov rax, QWORD PTR fs:40 ; the canary",
                  "instruction:mov register:rax , qualifier:QWORD qualifier:PTR register:fs : "
                  "number:40 comment:; the canary");
    assert_tokens(INTEL, "lea rax, [rip + si]",
                  "instruction:lea register:rax , [ register:rip + identifier:si ]");
    assert_tokens(INTEL, "vaddps zmm0 {k1} {z}, zmm1, [z]{1to16}",
                  "packed:vaddps register:zmm0 { register:k1 } { qualifier:z } , register:zmm1 , "
                  "[ identifier:z ] { qualifier:1to16 }");
    assert_tokens(ATT, "lock addl $-1, ax@GOTOFF(%ebx)",
                  "instruction:lock instruction:addl number:$-1 , identifier:ax qualifier:@GOTOFF "
                  "( register:%ebx )");
    assert_tokens(ATT, "pushl $.LC0; fxch %st(1)",
                  "instruction:pushl $ label:.LC0 ; instruction:fxch register:%st(1)");
    assert_tokens(ATT, "cmpb $'#', %al", "instruction:cmpb $ number:'#' , register:%al");
    assert_tokens(ATT, "callq _ZN1a$LT$T$GT$1fE", "call:callq identifier:_ZN1a$LT$T$GT$1fE");
}

static void other_operands_have_their_kinds(void **state) {
    (void)state;
    assert_tokens(AARCH64, "ldr q0, [x8, :lo12:.LCPI0_0] // c",
                  "infrastructure:ldr register:q0 , [ register:x8 , qualifier::lo12: "
                  "label:.LCPI0_0 ] comment:// c");
    assert_tokens(
        AARCH64, "lsl z0.s, p0/m, z0.s, #2",
        "packed:lsl register:z0.s , register:p0 / qualifier:m , register:z0.s , number:#2");
    assert_tokens(
        ARM, "add r0, r1, lsl #2 @ c",
        "instruction:add register:r0 , register:r1 , qualifier:lsl number:#2 comment:@ c");
    assert_tokens(RISCV, "lui a0, %hi(a1)",
                  "instruction:lui register:a0 , qualifier:%hi ( identifier:a1 )");
    assert_tokens(LLVM, "7: %x = add i8 %\"a b\", 1, !dbg !3 ; c",
                  "label:7 : identifier:%x = instruction:add qualifier:i8 identifier:%\"a b\" , "
                  "number:1 , qualifier:!dbg identifier:!3 comment:; c");
    assert_tokens(LLVM, "@s = constant c\"\\\", ;",
                  "identifier:@s = qualifier:constant string:c\"\\\" , comment:;");
    assert_tokens(CIL, "IL_0000: ldstr \"a\" // c",
                  "label:IL_0000 : instruction:ldstr string:\"a\" comment:// c");
    assert_tokens(GENERIC, "  goto <bb 3>;", "jump:goto label:<bb 3> ;");
    assert_tokens(GENERIC, "f() -> [return: bb1];",
                  "identifier:f ( ) - > [ qualifier:return : label:bb1 ] ;");
    assert_tokens(GENERIC, "`-IntegerLiteral 'int' 0",
                  "` - instruction:IntegerLiteral string:'int' number:0");
    assert_tokens(GENERIC, "%0 = arith.addi %a",
                  "identifier:%0 = instruction:arith.addi identifier:%a");
    assert_tokens(GENERIC, "\tlwz 3, 8", "instruction:lwz number:3 , number:8");
}

/* `groups` has the registers of each family, its name first, with a comma between families. */
static void check_families(Syntax syntax, const char *groups) {
    Tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
    Str line = str_of(format("add %s", groups)), name = {0};
    Tokens tokens = {0};
    assert_true(tokenize_line(tokenizer, line, &tokens, NULL));
    for (size_t i = 1; i < tokens.count; i++) {
        Str text = token_text(line, tokens.items[i]);
        if (str_is(text, ",")) name = (Str){0};
        if (tokens.items[i].kind == STRATA_TOKEN_MISC) continue;
        if (name.size == 0) name = text;
        assert_int_equal(tokens.items[i].kind, STRATA_TOKEN_REGISTER);
        assert_str(name, strata_family_name(tokenizer, tokens.items[i].family));
    }
    assert_null(strata_family_name(tokenizer, 0));
    array_deinit(&tokens);
    strata_tokenizer_destroy(tokenizer);
}

static void registers_that_overlap_share_a_family(void **state) {
    (void)state;
    check_families(
        STRATA_SYNTAX_INTEL,
        "rax eax ax al ah EAX %al, rbx bh, rdx dl, rsi sil, rdi di, rsp esp spl, rbp bpl, "
        "r8 r8b, r15 r15d r15w, zmm0 ymm0 xmm0, zmm31 xmm31, mm0, k7, st(0) st, st(7)");
    check_families(STRATA_SYNTAX_AARCH64,
                   "x0 w0, x28 w28, x29 fp, x30 lr w30, sp wsp, xzr wzr, "
                   "v0 v0.4s q0 d0 s0 h0 b0 z0.d, v31 s31, v1 s1, p0 p0.b, p8 pn8");
    check_families(STRATA_SYNTAX_ARM, "q0 d0 d1 s0 s3, q1 d2 s4, q7 s31, q15 d31, r0, r7, r8, "
                                      "r10 sl, r11 fp, r12 ip, sp r13, lr r14, pc");
    check_families(STRATA_SYNTAX_RISCV, "zero x0, ra x1, gp x3, t0 x5, s0 fp x8, s1 x9, a0 x10, "
                                        "s2 x18, t6 x31, fs0 f8, fa0 f10, ft11 f31, v0 v0.t");
}

static void a_line_is_classed_by_its_start(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {" \t", "newline", "", ""},
        {"\t.loc\t1 2", "source_location", ".loc", "\t1 2"},
        {"\t.byte 1", "data_directive", ".byte", " 1"},
        {"\xef\xbb\xbf.text", "directive", ".text", ""},
        {"\"a:b\": ret", "label", "\"a:b\"", " ret"},
        {".LFB0:", "function_begin", ".LFB0", ""},
        {".Lx = 3", "identifier", ".Lx", " = 3"},
        {"  # a: b", "comment", "# a: b", ""},
        {"\tjmp fs:8", "instruction", "jmp", " fs:8"},
        {"\t{vex} vpaddd", "instruction", "{vex}", " vpaddd"},
    };
    Tokenizer *tokenizer = strata_tokenizer_create(STRATA_SYNTAX_INTEL, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LineStart start = line_start(tokenizer, str_of(cases[i][0]));
        assert_string_equal(strata_token_kind_name(start.kind), cases[i][1]);
        assert_str(start.text, cases[i][2]);
        assert_str(start.rest, cases[i][3]);
    }
    strata_tokenizer_destroy(tokenizer);
}

static void a_few_lines_are_enough_to_recognize(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"intel", "mov eax, 1"},
        {"intel", "\xef\xbb\xbf"
                  "f:\r\n  vpaddd ymm0, ymm0, ymm1\r\n  ret\r\n"},
        {"att", "movl $1, %eax"},
        {"att", "#DEBUG_VALUE: f:a <- $edi\n#DEBUG_VALUE: f:b <- $esi\nincl %eax"},
        {"att", "pushq %rbx\n.intel_syntax noprefix\nnop\n.att_syntax\npopq %rbx"},
        {"arm", "add r0, r0, #1\nbx lr"},
        {"arm", "vadd.f32 s0, s0, s1"},
        {"aarch64", "fadd s0, s0, s1\nret"},
        {"aarch64", "sub sp, sp, #16\nadd x0, x1, x2"},
        {"aarch64", "b g"},
        {"riscv", "add a0, a0, a1\nret"},
        {"wasm", "local.get 0\ni32.add"},
        {"llvm", "  %3 = add i32 %0, %1\n  ret i32 %3"},
        {"cil", "ldarg.0\nldc.i4.1\nadd\nret"},
        {"generic", "Dear reader,\nadd salt and stir.\nThen wait."},
        {"generic", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Syntax syntax = recognized(str_of(cases[i][1]));
        if (strcmp(strata_syntax_name(syntax), cases[i][0]) != 0)
            fail_msg("taken for %s: %s", strata_syntax_name(syntax), cases[i][1]);
    }
}

static const char *describe(Syntax syntax, const char *mnemonic) {
    return strata_describe_instruction(syntax, mnemonic, strlen(mnemonic));
}

static void instructions_are_described(void **state) {
    (void)state;
    assert_string_equal(describe(STRATA_SYNTAX_INTEL, "VPADDD"), "Adds packed 32-bit integers.");
    assert_contains(describe(STRATA_SYNTAX_INTEL, "vpminsd"), "signed minimum of packed 32-bit");
    assert_contains(describe(STRATA_SYNTAX_ATT, "subl"), "Subtracts");
    assert_contains(describe(STRATA_SYNTAX_ATT, "cmovll"), "less (signed)");
    assert_contains(describe(STRATA_SYNTAX_AARCH64, "b.hi"), "higher (unsigned)");
    assert_contains(describe(STRATA_SYNTAX_WASM, "f32x4.mul"), "Multiplies, lane by lane");
    assert_null(describe(STRATA_SYNTAX_INTEL, "frobnicate"));
    assert_null(describe(STRATA_SYNTAX_GENERIC, "add"));
}

static void the_command_prints_an_object_a_line(void **state) {
    (void)state;
    write_file("a.s", "addps xmm1,\xff\r\n");
    assert_string_equal(
        run("strata tokens a.s | jq -ac ."),
        "{\"kind\":\"simd\",\"text\":\"addps\",\"offset\":0,\"simd\":\"packed\"}\n"
        "{\"kind\":\"misc\",\"text\":\" \",\"offset\":5}\n"
        "{\"kind\":\"register\",\"text\":\"xmm1\",\"offset\":6,\"family\":\"zmm1\"}\n"
        "{\"kind\":\"misc\",\"text\":\",\",\"offset\":10}\n"
        "{\"kind\":\"identifier\",\"text\":\"\\ufffd\",\"offset\":11}\n"
        "{\"kind\":\"newline\",\"text\":\"\\r\\n\",\"offset\":12}\n");
    assert_lacks(run("strata tokens --syntax arm --json - <a.s"), "register");
    assert_string_equal(
        run("printf '/* a\\nret */ret' | strata tokens --syntax att - | jq -j '.kind + \" \"'"),
        "comment newline comment return ");
    assert_string_equal(run(": >empty.s; strata tokens empty.s"), "");
}

static void the_command_names_what_is_wrong(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"missing.s", "missing.s: No such file"},
        {".", "directory|folder"},
        {"- --syntax z80", "--syntax takes intel, .*'z80'"},
        {"- <<<ret >/dev/full", "standard output: No space"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata tokens %s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_matches(outcome.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directives_and_labels_have_their_kinds),
        cmocka_unit_test(x86_operands_have_their_kinds),
        cmocka_unit_test(other_operands_have_their_kinds),
        cmocka_unit_test(registers_that_overlap_share_a_family),
        cmocka_unit_test(a_line_is_classed_by_its_start),
        cmocka_unit_test(a_few_lines_are_enough_to_recognize),
        cmocka_unit_test(instructions_are_described),
        cmocka_unit_test(the_command_prints_an_object_a_line),
        cmocka_unit_test(the_command_names_what_is_wrong),
    };
    return RUN_TESTS(tests);
}
