/* What instructions do, by the architectures' definitions of them. See sample.h for
 * the notation. */
#include "isa/sample.h"

typedef struct {
    const char *line, *facts;
} Case;

static void check(Syntax syntax, const Case *cases, size_t count) {
    size_t wrong = 0;
    for (const Case *c = cases; c < cases + count; c++) {
        const char *facts = sample_facts(syntax, c->line);
        if (strcmp(facts, c->facts) == 0) continue;
        print_error("%s: \"%s\", not \"%s\"\n", c->line, facts, c->facts);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

static void intel(void **state) {
    (void)state;
    static const Case cases[] = {
        {"call puts@PLT", "call >puts"},
        {"call \"größe\"", "call >\"größe\""},
        {"call offset", "call >offset"},
        {"call 0x401020 <puts@plt>", "call >0x401020"},
        {"call qword ptr [rip + puts@GOTPCREL]", "call indirect >puts"},
        {"call [QWORD PTR puts@GOTPCREL[rip]]", "call indirect >puts"},
        {"call qword ptr [rsp + 8]", "call indirect stack-load"},
        {"notrack jmp rax", "jump indirect"},
        {"jmp qword ptr [8*rax + .LJTI0_0]", "jump indirect"},
        {"jmp short .L3", "jump >.L3"},
        {"jnbe .LBB0_2", "branch >.LBB0_2"},
        {"1: dec ecx; jnz 1b", "branch >1b"},
        {"rep ret", "return"},
        {"ud2", "trap"},
        {"data16 cs nop word ptr [rax + rax]", "plain padding"},
        {"xchg ax, ax", "plain padding"},
        {"push rbx", "plain stack-store"},
        {"pop rbx", "plain stack-load"},
        {"mov rbp, rsp", "plain sets-frame"},
        {"mov rbp, qword ptr [rsp]", "plain stack-load"},
        {"mov DWORD PTR -4[rbp], edi", "plain frame-store"},
        {"add dword ptr [rsp + 4], 1", "plain stack-load stack-store"},
        {"cmp dword ptr [rsp + 4], 1", "plain stack-load"},
        {"lea rdi, [rsp + 16]", "plain"},
        {"sub rsp, 24", "plain"},
        {"vpaddd ymm0, ymm1, ymm2", "packed 256"},
        {"vpminsd xmm0, xmm1, xmm2", "packed 128"},
        {"pabsd xmm0, xmm1", "packed 128"},
        {"vpdpwssd zmm0, zmm1, zmm2", "packed 512"},
        {"vminsd xmm0, xmm1, xmm2", "scalar"},
        {"vaddps zmm0 {k1} {z}, zmm1, dword ptr [rsp]{1to16}", "packed 512 stack-load"},
        {"vcmpnlt_uqps k1, zmm0, zmm1", "packed 512"},
        {"vcvtdq2pd ymm0, xmm0", "packed 256"},
        {"cvttsd2si eax, qword ptr [rdi]", "scalar"},
        {"{vex} vpdpbusd ymm0, ymm1, ymm2", "packed 256"},
        {"xorps xmm0, xmm1", "packed 128"},
        {"xorps xmm0, xmm0", "infrastructure 128"},
        {"vpxor xmm0, xmm1, xmm1", "infrastructure 128"},
        {"tdpbssd tmm0, tmm1, tmm2", "packed 512"},
        {"tileloadd tmm1, [rdi + rsi]", "infrastructure 512"},
        {"vpxor xmm0, xmm0, xmm1", "packed 128"},
        {"vpcmpeqd ymm1, ymm1, ymm1", "infrastructure 256"},
        {"vpternlogd zmm0, zmm0, zmm0, 255", "infrastructure 512"},
        {"vpternlogd zmm0, zmm1, zmm2, 150", "packed 512"},
        {"vbroadcastss ymm0, xmm0", "infrastructure 256"},
        {"vpmovsxbd ymm0, xmm0", "infrastructure 256"},
        {"pslldq xmm0, 8", "infrastructure 128"},
        {"vmovups ymmword ptr [rsp], ymm0", "infrastructure 256 stack-store"},
        {"movsd xmm0, qword ptr [rdi]", "infrastructure"},
        {"kmovw k1, eax", "infrastructure"},
        {"vzeroupper", "infrastructure"},
        {"rep movsd dword ptr es:[rdi], dword ptr [rsi]", "plain"},
        {"cmpsd xmm0, xmm1, 1", "scalar"},
        {"cmpsd dword ptr [rsi], dword ptr es:[rdi]", "plain"},
        {"pdep eax, ebx, ecx", "plain"},
        {"xor eax, eax", "plain"},
        {"frobnicate eax", "unknown"},
        {".long 1", "none"},
        {"count = 3", "none"},
    };
    check(STRATA_SYNTAX_INTEL, cases, COUNT_OF(cases));
}

static void att(void **state) {
    (void)state;
    static const Case cases[] = {
        {"callq rax", "call >rax"},
        {"callq *%rax", "call indirect"},
        {"callq *hook", "call indirect >hook"},
        {"jmpq *abort@GOTPCREL(%rip)", "jump indirect >abort"},
        {"jmp *.L4(,%rdi,8)", "jump indirect"},
        {"jl 2f", "branch >2f"},
        {"retq", "return"},
        {"nopw 0(%rax,%rax,1)", "plain padding"},
        {"leal (%esi,%eiz), %esi", "plain padding"},
        {"movq %rsp, %rbp", "plain sets-frame"},
        {"movq %rbp, %rsp", "plain"},
        {"movq %rax, 8(%rsp)", "plain stack-store"},
        {"movq 8(%rsp), %rax", "plain stack-load"},
        {"movq %xmm0, 8(%rsp)", "infrastructure stack-store"},
        {"movzbl -1(%rbp), %eax", "plain frame-load"},
        {"cmpl $0, 4(%esp)", "plain stack-load"},
        {"lock; incl (%rsp)", "plain stack-load stack-store"},
        {"fildll 8(%esp)", "plain stack-load"},
        {"fstpt (%esp)", "plain stack-store"},
        {"cmovll %eax, %ebx", "plain"},
        {"cvtsi2sdl %edi, %xmm0", "scalar"},
        {"vcvtpd2psy (%rdi), %xmm0", "packed 128"},
        {"vpxor %xmm1, %xmm1, %xmm0", "infrastructure 128"},
        {"vpxor %xmm1, %xmm0, %xmm0", "packed 128"},
        {"vpternlogq $0xFF, %zmm0, %zmm0, %zmm0", "infrastructure 512"},
        {"vaddpd {rn-sae}, %zmm2, %zmm1, %zmm0 {%k1} {z}", "packed 512"},
    };
    check(STRATA_SYNTAX_ATT, cases, COUNT_OF(cases));
}

static void aarch64(void **state) {
    (void)state;
    static const Case cases[] = {
        {"bl memcpy", "call >memcpy"},
        {"fmopa za0.s, p0/m, p0/m, z0.s, z1.s", "packed 128 scalable"},
        {"smlall za.s[w8, 0:3], z0.b, z1.b[2]", "packed 128 scalable"},
        {"st1w {za0h.s[w12, 0]}, p0, [x2]", "infrastructure 128 scalable"},
        {"bl x1", "call >x1"},
        {"blr x1", "call indirect"},
        {"b .LBB0_1", "jump >.LBB0_1"},
        {"b.ne .LBB0_1", "branch >.LBB0_1"},
        {"bls .L2", "branch >.L2"},
        {"b.first .L2", "branch >.L2"},
        {"tbnz w0, #31, .L5", "branch >.L5"},
        {"br x16", "jump indirect"},
        {"ret", "return"},
        {"brk #0x1", "trap"},
        {"stp x29, x30, [sp, #-16]!", "plain stack-store"},
        {"ldur w0, [x29, #-4]", "plain frame-load"},
        {"add x29, sp, #16", "plain sets-frame"},
        {"add x0, sp, #16", "plain"},
        {"add x0, x1, x2", "plain"},
        {"eor w0, w1, w1", "plain"},
        {"adrp x0, s1", "plain"},
        {"add x0, x0, :lo12:v1", "plain"},
        {"fadd v0.4s, v0.4s, v1.4s", "packed 128"},
        {"fadd v0.2s, v0.2s, v1.2s", "packed 64"},
        {"fadd.2s v0, v0, v1", "packed 64"},
        {"fadd s0, s0, s1", "scalar"},
        {"add d0, d0, d1", "scalar"},
        {"fmul s0, s0, v1.s[1]", "scalar"},
        {"fmul v0.4s, v0.4s, v1.s[1]", "packed 128"},
        {"addv s0, v0.4s", "packed 128"},
        {"umull v0.8h, v0.8b, v1.8b", "packed 128"},
        {"umull x0, w0, w1", "plain"},
        {"fcvtzs w0, d0", "scalar"},
        {"eor v0.16b, v1.16b, v1.16b", "infrastructure 128"},
        {"movi v0.2d, #0000000000000000", "infrastructure 128"},
        {"mov w0, v0.s[1]", "infrastructure"},
        {"ldr q0, [sp, #16]", "infrastructure 128 stack-load"},
        {"ld1 { v0.s }[1], [sp]", "infrastructure stack-load"},
        {"fmla z0.s, p0/m, z1.s, z2.s", "packed 128 scalable"},
        {"ld1w { z0.s }, p0/z, [x0, x8, lsl #2]", "infrastructure 128 scalable"},
        {"whilelo p0.s, x8, x9", "infrastructure"},
        {"and p0.b, p1/z, p2.b, p3.b", "infrastructure"},
        {"incw x8", "plain"},
        {"incw z0.s", "packed 128 scalable"},
    };
    check(STRATA_SYNTAX_AARCH64, cases, COUNT_OF(cases));
}

static void arm(void **state) {
    (void)state;
    static const Case cases[] = {
        {"bl s1(PLT)", "call >s1"},
        {"blx r3", "call indirect"},
        {"bleq abort", "call conditional >abort"},
        {"le lr, .LBB0_2", "branch >.LBB0_2"},
        {"letp lr, q1", "branch >q1"},
        {"wlstp.16 lr, r2, .LBB0_4", "branch >.LBB0_4"},
        {"dls lr, r5", "plain"},
        {"vmlava.s16 r12, q1, q0", "packed 128"},
        {"vmule.i32 q0, q1, r2", "packed 128"},
        {"vmullt.u16 q0, q1, q2", "packed 128"},
        {"vmullt.f32 s0, s1, s2", "scalar"},
        {"vstrwt.32 q1, [sp, #16]", "infrastructure 128 stack-store"},
        {"vpstte", "infrastructure"},
        {"b.w .LBB0_1", "jump >.LBB0_1"},
        {"bls .LBB0_1", "branch >.LBB0_1"},
        {"ble.w .LBB0_1", "branch >.LBB0_1"},
        {"cbz r0, .LBB0_1", "branch >.LBB0_1"},
        {"bx lr", "return"},
        {"bxeq lr", "return conditional"},
        {"bx r3", "jump indirect"},
        {"mov pc, lr", "return"},
        {"mov pc, r0", "jump indirect"},
        {"pop.w {r4, r5, pc}", "return stack-load"},
        {"popne {r4, pc}", "return conditional stack-load"},
        {"pop {r4, lr}", "plain stack-load"},
        {"ldr pc, [sp], #4", "return stack-load"},
        {"ldmfd sp!, {r4-r11, pc}", "return stack-load"},
        {"ldrls pc, [pc, r0, lsl #2]", "branch indirect"},
        {"tbb [pc, r0]", "jump indirect"},
        {"add r0, pc, r0", "plain"},
        {"ldr r0, [pc, #8]", "plain"},
        {"push {r7, lr}", "plain stack-store"},
        {"stm sp, {r0, r1}", "plain stack-store"},
        {"add r7, sp, #12", "plain sets-frame"},
        {"bics r0, r1", "plain"},
        {"addseq.w r0, r0, #1", "plain"},
        {"itte eq", "plain"},
        {"vadd.f32 q0, q0, q1", "packed 128"},
        {"vadd.f32 d0, d0, d1", "packed 64"},
        {"vadd.f32 s0, s0, s1", "scalar"},
        {"vadd.f64 d0, d0, d1", "scalar"},
        {"vmulge.f64 d0, d0, d1", "scalar"},
        {"vcvt.f64.s32 d0, s0", "scalar"},
        {"vcge.s16 d0, d0, d1", "packed 64"},
        {"vorr q0, q1, q1", "infrastructure 128"},
        {"vldr d0, [sp]", "infrastructure stack-load"},
        {"vld1.32 {d16, d17}, [r0:128]!", "infrastructure 64"},
        {"vmrs APSR_nzcv, fpscr", "plain"},
    };
    check(STRATA_SYNTAX_ARM, cases, COUNT_OF(cases));
}

static void riscv(void **state) {
    (void)state;
    static const Case cases[] = {
        {"call f1", "call >f1"},
        {"call memcpy@plt", "call >memcpy"},
        {"tail abort", "jump >abort"},
        {"jal ra, 0x1234 <f>", "call >0x1234"},
        {"jal zero, .L2", "jump >.L2"},
        {"jalr a5", "call indirect"},
        {"jr a5", "jump indirect"},
        {"jr ra", "return"},
        {"jalr zero, 0(ra)", "return"},
        {"c.bnez a0, .L2", "branch >.L2"},
        {"bgeu a0, a1, .L2", "branch >.L2"},
        {"unimp", "trap"},
        {"sd ra, 8(sp)", "plain stack-store"},
        {"flw fa0, -20(s0)", "plain frame-load"},
        {"lw a0, %lo(sp)(a0)", "plain"},
        {"addi s0, sp, 16", "plain sets-frame"},
        {"amoadd.w.aqrl a0, a1, (a2)", "plain"},
        {"fadd.s fa0, fa0, fa1", "scalar"},
        {"vfadd.vv v8, v8, v9, v0.t", "packed 128 scalable"},
        {"vredsum.vs v8, v8, v9", "packed 128 scalable"},
        {"vsetvli a0, zero, e32, m2, ta, ma", "infrastructure"},
        {"vs2r.v v8, (sp)", "infrastructure 128 scalable stack-store"},
        {"vmv.x.s a0, v8", "infrastructure"},
    };
    check(STRATA_SYNTAX_RISCV, cases, COUNT_OF(cases));
}

static void wasm(void **state) {
    (void)state;
    static const Case cases[] = {
        {"call offset", "call >offset"},
        {"call_indirect (i32) -> (i32)", "call indirect"},
        {"br 1", "jump >1"},
        {"br_if 0 # 0: up to label1", "branch >0"},
        {"br_table {0, 1, 2}", "jump indirect"},
        {"return", "return"},
        {"unreachable", "trap"},
        {"i32.add", "plain"},
        {"f32.add", "scalar"},
        {"f32x4.add", "packed 128"},
        {"v128.load 0:p2align=2", "infrastructure 128"},
        {"i32x4.extract_lane 0", "infrastructure"},
    };
    check(STRATA_SYNTAX_WASM, cases, COUNT_OF(cases));
}

static void llvm(void **state) {
    (void)state;
    static const Case cases[] = {
        {"%5 = tail call i32 @add(i32 %0)", "call >@add"},
        {"call void %hook(ptr @f)", "call indirect"},
        {"br label %loop", "jump >%loop"},
        {"br i1 %c, label %then, label %else", "branch >%then"},
        {"ret void", "return"},
        {"unreachable", "trap"},
        {"%add = add nsw i32 %a, %b", "plain"},
        {"%r = fadd fast <8 x float> %a, %b", "packed 256"},
        {"%r = mul <vscale x 4 x i32> %a, %b", "packed 128 scalable"},
        {"%v = load <2 x double>, ptr %p", "infrastructure 128"},
        {"%a = alloca [4 x i32]", "plain"},
        {"%struct.ret = type { i32 }", "none"},
        {"@g = global i64 add (i64 1, i64 2)", "none"},
    };
    check(STRATA_SYNTAX_LLVM, cases, COUNT_OF(cases));
}

static void cil(void **state) {
    (void)state;
    static const Case cases[] = {
        {"IL_0001:  call void class [mscorlib]System.Console::WriteLine(string)",
         "call >WriteLine"},
        {"IL_0001:  newobj instance void Shapes::.ctor()", "call >.ctor"},
        {"IL_0002:  br.s IL_0010", "jump >IL_0010"},
        {"IL_0003:  bne.un.s IL_0010", "branch >IL_0010"},
        {"IL_0004:  ret", "return"},
        {"IL_0005:  throw", "trap"},
        {"IL_0006:  ldc.i4.m1", "plain"},
        {"instance default void Run ()  cil managed", "none"},
    };
    check(STRATA_SYNTAX_CIL, cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intel), cmocka_unit_test(att),   cmocka_unit_test(aarch64),
        cmocka_unit_test(arm),   cmocka_unit_test(riscv), cmocka_unit_test(wasm),
        cmocka_unit_test(llvm),  cmocka_unit_test(cil),
    };
    return RUN_TESTS(tests);
}
