/* Operands and computations, as each compiler and LLVM's disassembler spell them. What the
 * instructions do is as the processors' manuals say. */
#include "isa/decode/computation.h"
#include "support/test.h"

#include <inttypes.h>

static const char *name_of(const Tokenizer *tokenizer, Register family) {
    if (family == REGISTER_PC || family == REGISTER_UNKNOWN)
        return family == REGISTER_PC ? "pc" : "?";
    return family ? strata_family_name(tokenizer, family) : "0";
}

static const char *describe_sum(const Tokenizer *tokenizer, const Computation *computation) {
    const char *sum = computation->base ? format("+%s", name_of(tokenizer, computation->base)) : "";
    if (computation->index)
        sum = format("%s+%s<<%d", sum, name_of(tokenizer, computation->index), computation->shift);
    if (computation->symbol.size) sum = format("%s+%.*s", sum, STR_ARG(computation->symbol));
    if (computation->offset || !*sum) sum = format("%s%+" PRId64, sum, computation->offset);
    return sum + (*sum == '+');
}

static const char *describe_action(const Tokenizer *tokenizer, const Computation *c) {
    const char *to = name_of(tokenizer, c->to), *base = name_of(tokenizer, c->base),
               *sum = describe_sum(tokenizer, c);
    const char *second = c->second ? format(",%s", name_of(tokenizer, c->second)) : "",
               *sign = c->is_signed ? "s" : "";
    switch (c->action) {
    case ACTION_COPY: return format("%s = %s:%s%d", to, base, sign, c->size);
    case ACTION_SUM:
    case ACTION_NUMBER: return format("%s = %s", to, sum);
    case ACTION_LOAD:
        return format("%s%s %s= [%s]:%s%d", to, second, c->plus ? "+" : "", sum, sign, c->size);
    case ACTION_STORE:
        return format("[%s]:%d = %s%s", sum, c->size, name_of(tokenizer, c->stored), second);
    case ACTION_ACCESS: return format("[%s]:%d", sum, c->size);
    case ACTION_PART:
    case ACTION_UPPER_HALF: return format("%s = part of %s", to, sum);
    case ACTION_SCALE:
        return format("%s = %s %s %d", to, base, c->shifts_right ? ">>" : "<<", c->shift);
    case ACTION_MASK: return format("%s = %s & %" PRId64, to, base, c->offset);
    case ACTION_COMPARE: return format("compare %s", sum);
    default: return "other";
    }
}

typedef struct {
    Syntax syntax;
    const char *line, *computation;
    const char *uses; /* each register with r, w, u or -, or "unknown" */
} DecodeCase;

static void check_case(const DecodeCase *expected) {
    Tokenizer *tokenizer = strata_tokenizer_create(expected->syntax, NULL);
    Tokens tokens = {0};
    DecodedInstruction decoded;
    Computation computation;
    assert_true(tokenize_line(tokenizer, str_of(expected->line), &tokens, NULL));
    instruction_decode(tokenizer, expected->syntax == STRATA_SYNTAX_ARM ? 4 : 8,
                       str_of(expected->line), tokens.items, tokens.count, &decoded);
    instruction_compute(&decoded, &computation);

    const char *text = describe_action(tokenizer, &computation), *uses = "";
    if (computation.base_change) text = format("%s, base %+d", text, computation.base_change);
    if (computation.stack_growth) text = format("%s, stack %+d", text, computation.stack_growth);
    for (size_t i = 0; i < decoded.use_count; i++)
        uses = format("%s %s:%c", uses, name_of(tokenizer, decoded.uses[i].family),
                      "-rwu"[decoded.uses[i].access]);
    if (strcmp(text, expected->computation) != 0) fail_msg("%s: computes %s", expected->line, text);
    if (!decoded.is_known) uses = " unknown";
    if (strcmp(uses + (*uses == ' '), expected->uses) != 0)
        fail_msg("%s: uses%s", expected->line, uses);
    array_deinit(&tokens);
    strata_tokenizer_destroy(tokenizer);
}

#define INTEL STRATA_SYNTAX_INTEL
#define ATT STRATA_SYNTAX_ATT
#define A64 STRATA_SYNTAX_AARCH64
#define ARM STRATA_SYNTAX_ARM
#define RISCV STRATA_SYNTAX_RISCV

static const DecodeCase cases[] = {
    {INTEL, "mov r14d, dword ptr [rsi + 4*rcx - 68]", "r14 = [rsi+rcx<<2-68]:4",
     "r14:w rsi:r rcx:r"},
    {INTEL, "mov r14d, DWORD PTR -68[rsi+rcx*4]", "r14 = [rsi+rcx<<2-68]:4", "r14:w rsi:r rcx:r"},
    {ATT, "movl -68(%rsi,%rcx,4), %r14d", "r14 = [rsi+rcx<<2-68]:4", "r14:w rsi:r rcx:r"},
    {INTEL, "movsx eax, BYTE PTR table[0+rdi*8]", "rax = [rdi<<3+table]:s1", "rax:w rdi:r"},
    {ATT, "movsbl table(,%rdi,8), %eax", "rax = [rdi<<3+table]:s1", "rax:w rdi:r"},
    {INTEL, "movsd QWORD PTR total[rip+8], xmm1", "[pc+total+8]:8 = zmm1", "zmm1:r"},
    {ATT, "movsd %xmm1, 8+total(%rip)", "[pc+total+8]:8 = zmm1", "zmm1:r"},
    {INTEL, "mov edi, OFFSET FLAT:.LC0", "rdi = .LC0", "rdi:w"},
    {ATT, "movl $.LC0+4, %edi", "rdi = .LC0+4", "rdi:w"},
    {ATT, "movl count, %edi", "rdi = [count]:4", "rdi:w"},
    {INTEL, "lea rax, [rdi + 2*rdi]", "rax = rdi+rdi<<1", "rax:w rdi:r rdi:r"},
    {INTEL, "jmp [QWORD PTR .L4[0+rax*8]]", "pc = [rax<<3+.L4]:8", "rax:r"},
    {ATT, "callq *16(%rax)", "pc = [rax+16]:8", "rax:r"},
    {INTEL, "sub rsp, 40", "rsp = rsp-40, stack +40", "rsp:u"},
    {ATT, "pushq %rbx", "[rsp-8]:8 = rbx, base -8, stack +8", "rbx:r rsp:u"},
    {INTEL, "xor eax, eax", "rax = 0", "rax:w rax:-"},
    {INTEL, "movzx ecx, al", "rcx = rax:1", "rcx:w rax:r"},
    {INTEL, "movzx ecx, ah", "other", "rcx:w rax:r"},
    {INTEL, "movss xmm0, xmm1", "other", "zmm0:u zmm1:r"},
    {ATT, "rep;stosq %rax, %es:(%rdi)", "[rdi]:8", "rdi:r rax:r rax:r rdi:r rdi:w rcx:u"},
    {INTEL, "mul cl", "other", "rcx:r rax:r rax:w"},
    {INTEL, "vaddps zmm0{k1}, zmm1, zmm2, {rn-sae}", "other", "zmm0:u k1:r zmm1:r zmm2:r"},
    {ATT, "vaddps %zmm2, %zmm1, %zmm0 {%k1} {z}", "other", "zmm0:w k1:r zmm1:r zmm2:r"},
    {INTEL, "pfadd mm0, qword ptr [rax]", "[rax]:8", "unknown"},
    {INTEL, "xsave [rdi]", "[rdi]:0", "unknown"},
    {ATT, "movl %eax, %ecx; incl %edx", "other", "unknown"},

    {A64, "ldrsh w0, [x1, w2, sxtw 1]", "x0 = [x1+x2<<1]:s2", "x0:w x1:r x2:r"},
    {A64, "stp x29, x30, [sp, -32]!", "[sp-32]:16 = x29,x30, base -32, stack +32",
     "x29:r x30:r sp:u"},
    {A64, "ldr d0, [x0], #8", "v0 = [x0]:8, base +8", "v0:w x0:u"},
    {A64, "ldr x0, [x0, #:lo12:head+8]", "x0 = [x0+head+8]:8", "x0:w x0:r"},
    {A64, "str wzr, [x0]", "[x0]:4 = 0", "x0:r"},
    {A64, "adrp x0, head", "x0 = part of head", "x0:w"},
    {A64, "sub sp, sp, #1, lsl #12", "sp = sp-4096, stack +4096", "sp:w sp:r"},
    {A64, "add x0, x1, x2, lsr #3", "x0 = x1+?<<0", "x0:w x1:r x2:r"},
    {A64, "sxtw x0, w1", "x0 = x1:s4", "x0:w x1:r"},
    {A64, "ldadd w8, w0, [x1]", "[x1]:4", "x8:r x0:w x1:r"},
    {A64, "ld1 {v0.4s - v2.4s}, [x0]", "[x0]:48", "v0:w v1:w v2:w x0:r"},
    {A64, "mov v0.s[1], w2", "other", "v0:u x2:r"},
    {A64, "ld1w {z0.s}, p0/z, [x0, #1, mul vl]", "[x0+?<<0]:0", "v0:w p0:r x0:r"},

    {ARM, "ldrd r0, [r2, #8]", "r0,r1 = [r2+8]:8", "r0:w r1:w r2:r"},
    {ARM, "push {r4-r6, lr}", "[sp-16]:16, base -16, stack +16", "r4:r r5:r r6:r lr:r sp:u"},
    {ARM, "ldmia r0!, {r1, r2}", "[r0]:8, base +8", "r0:u r1:w r2:w"},
    {ARM, "ldr r3, .L5+4", "r3 = [.L5+4]:4", "r3:w"},
    {ARM, "adds r0, #4", "r0 = r0+4", "r0:u"},
    {ARM, "moveq r0, r1", "r0 = r1:4", "r0:u r1:r"},
    {ARM, "vmov r0, r1, d2", "other", "r0:w r1:w q1:r"},

    {RISCV, "lw a0, %lo(head+4)(a5)", "a0 = [a5+head+4]:s4", "a0:w a5:r"},
    {RISCV, "sd a0,head,a5", "[head]:8 = a0", "a0:r a5:w"},
    {RISCV, "addi sp, sp, -16", "sp = sp-16, stack +16", "sp:w sp:r"},
    {RISCV, "sh2add a0, a1, a2", "a0 = a2+a1<<2", "a0:w a1:r a2:r"},
    {RISCV, "slli a0, a1, 3", "a0 = a1 << 3", "a0:w a1:r"},
    {RISCV, "amoadd.w.aqrl a0, a1, (a2)", "[a2]:4", "a0:w a1:r a2:r"},
    {RISCV, "call puts@plt", "pc = puts", "ra:w"},
};

static void instructions_are_decoded(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) check_case(&cases[i]);
}

/* Whatever becomes of a line, the decoder stays within it and within its own arrays. */
static void damaged_lines_are_survived(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Tokenizer *tokenizer = strata_tokenizer_create(cases[i].syntax, NULL);
        Tokens tokens = {0};
        for (int round = 0; round < 500; round++) {
            const char *other = cases[random_below(&seed, COUNT_OF(cases))].line;
            size_t kept = random_below(&seed, strlen(cases[i].line) + 1),
                   skipped = random_below(&seed, strlen(other) + 1);
            Str line = str_of(format("%.*s%s", (int)kept, cases[i].line, other + skipped));
            DecodedInstruction decoded;
            Computation computation;
            tokens.count = 0;
            assert_true(tokenize_line(tokenizer, line, &tokens, NULL));
            instruction_decode(tokenizer, 8, line, tokens.items, tokens.count, &decoded);
            instruction_compute(&decoded, &computation);
            assert_true(computation.operand == NO_OPERAND ||
                        computation.operand < decoded.operand_count);
            for (const Operand *operand = decoded.operands;
                 operand < decoded.operands + decoded.operand_count; operand++)
                assert_true(!operand->text.size ||
                            (operand->text.data >= line.data &&
                             operand->text.data + operand->text.size <= line.data + line.size));
        }
        array_deinit(&tokens);
        strata_tokenizer_destroy(tokenizer);
    }
}

static int diff_status(const char *before, const char *after) {
    const char *text =
        ".text\n.type f,%%function\nf:\nldr w8, [x1]\nldr w9, [x2]\n%s\nret\n.size f,.-f\n";
    write_file("a.s", format(text, before));
    write_file("b.s", format(text, after));
    return attempt("strata diff a.s b.s f --ignore-registers").status;
}

static void other_computations_are_differences(void **state) {
    (void)state;
    assert_int_equal(diff_status("ldadd w8, w0, [x0]", "ldadd w9, w0, [x0]"), 1);
    assert_int_equal(
        diff_status("ldadd w8, w10, [x0]\nmov w0, w10", "ldadd w8, w11, [x0]\nmov w0, w11"), 0);
    assert_int_equal(diff_status("mov x10, x8\nst64b x10, [x0]\nmov x0, x9",
                                 "mov x12, x8\nst64b x12, [x0]\nmov x0, x9"),
                     1);
}

static int x86_diff_status(const char *code, const char *before, const char *after) {
    const char *text =
        ".intel_syntax noprefix\n.type f,@function\nf:\nmov r10d, [rdi]\nmov r11d, [rsi]\ncmp "
        "r10d, r11d\n"
        "movups xmm8, [rdi]\nmovups xmm9, [rsi]\nptest xmm8, xmm9\n%s\nret\n.size f,.-f\n";
    write_file("a.s", format(text, format(code, before, before)));
    write_file("b.s", format(text, format(code, after, after)));
    return attempt("strata diff a.s b.s f --ignore-registers").status;
}

/* What a partial write leaves matters only if it is read. */
static void the_rest_of_a_register_counts(void **state) {
    (void)state;
    assert_int_equal(x86_diff_status("sete %sb\nmov [rdx], %sb", "r10", "r11"), 0);
    assert_int_equal(x86_diff_status("sete %sb\nmov [rdx], %sd", "r10", "r11"), 1);
    assert_int_equal(x86_diff_status("cvtsi2sd %s, ecx\nmovsd [rdx], %s", "xmm8", "xmm9"), 0);
    assert_int_equal(x86_diff_status("cvtsi2sd %s, ecx\nmovups [rdx], %s", "xmm8", "xmm9"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_are_decoded),
        cmocka_unit_test(damaged_lines_are_survived),
        cmocka_unit_test(other_computations_are_differences),
        cmocka_unit_test(the_rest_of_a_register_counts),
    };
    return RUN_TESTS(tests);
}
