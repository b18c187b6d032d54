#include "reports/diff/machines.h"

#include "base/hash.h"

/* An instruction that no row knows updates its destination, which can only add differences. */
static const EffectRow x86_rows[] = {
    {"{cdqe,cwde,cbw,cltq,cwtl,cbtw}", 0, EFFECT_READS, "rax", "rax"},
    {"{cdq,cqo,cwd,cltd,cqto,cwtd}", 0, EFFECT_READS, "rax", "rdx"},
    {"{,i}mul*", 1, EFFECT_READS, "rax", "rax rdx"},
    {"{,i}div*", 1, EFFECT_READS, "rax rdx", "rax rdx"},
    {"mulx*", ANY_COUNT, EFFECT_WRITES_TWO, "rdx", NULL},
    {"cmpxchg{8,16}b", ANY_COUNT, EFFECT_READS, "r{a,b,c,d}x", "rax rdx"},
    {"cmpxchg*", ANY_COUNT, EFFECT_UPDATES, "rax", "rax"},
    {"{stos,scas}*", ANY_COUNT, EFFECT_READS, "rax rcx rdi", "rcx rdi"},
    {"{movs,cmps,lods}*", 0, EFFECT_READS, "rcx rsi rdi", "rcx rsi rdi"},
    {"{movs,cmps}{b,w,q}", 2, EFFECT_READS, "rcx", "rcx"},
    {"{,p}blendv*", 2, EFFECT_UPDATES, "zmm0", NULL},
    {"{,v}pcmpestr*", ANY_COUNT, EFFECT_READS, "rax rdx", "rcx zmm0"},
    {"{,v}pcmpistr*", ANY_COUNT, EFFECT_READS, NULL, "rcx zmm0"},
    {"cpuid xgetbv", 0, EFFECT_READS, "rax rcx", "r{a,b,c,d}x"},
    {"rdtsc{,p}", 0, EFFECT_READS, NULL, "r{a,c,d}x"},
    {"syscall", 0, EFFECT_READS, "rax rdi rsi rdx r10 r8 r9", "rax rcx r11"},
    {"leave*", 0, EFFECT_READS, "rbp", "rbp"},
    {"loop* j{,e,r}cxz", ANY_COUNT, EFFECT_READS, "rcx", NULL},
    {"{cmp,test,bt}{,b,w,l,q} push* call* jmp* {,v}{,u}comis* {,v}ptest vtestp* k{,or}test*",
     ANY_COUNT, EFFECT_READS, NULL, NULL},
    {"movs{s,d}", 2, EFFECT_MERGES, NULL, NULL},
    {"mov{h,l,hl,lh}p*", 2, EFFECT_UPDATES, NULL, NULL},
    {"vf{,n}m{add,sub}* vpternlog* vperm{i,t}2* vp{dp,madd52,shldv,shrdv,gather}* vdpbf* vgather*",
     ANY_COUNT, EFFECT_UPDATES, NULL, NULL},
    {"imul*", 3, EFFECT_WRITES, NULL, NULL},
    {"mov* lea* pop* set* cvt* v* k* bs{f,r}* {lz,tz}cnt* andn{,l,q} bls* bextr* bzhi* p{dep,ext}* "
     "{shl,shr,sar,ror}x* pshuf{d,hw,lw} pmov* pabs* extractps {,r}sqrt* rcp{p,s}s round* lddqu",
     ANY_COUNT, EFFECT_WRITES, NULL, NULL},
    {"*", ANY_COUNT, EFFECT_UPDATES, NULL, NULL},
};

static const EffectRow aarch64_rows[] = {
    {"svc", ANY_COUNT, EFFECT_READS, "x{0..5} x8", "x0"},
    {"st{,l}x{r,p}*", ANY_COUNT, EFFECT_WRITES, NULL, NULL},
    {"st* {,c}cm{p,n} tst f{,c}cmp{,e} {cb,tb}{,n}z br* blr* ret* prf* msr ptest", ANY_COUNT,
     EFFECT_READS, NULL, NULL},
    {"ld{,n,x,ax}p ldpsw", ANY_COUNT, EFFECT_WRITES_TWO, NULL, NULL},
    {"ld{add,clr,set,eor,smax,smin,umax,umin}* swp*", ANY_COUNT, EFFECT_WRITES_TWO, NULL, NULL},
    {"orr bic", 2, EFFECT_UPDATES, NULL, NULL},
    {"movk bf{i,xil,c,m} {,f,fc,bf,s,u,sqd,sqrd}ml{a,s}* {s,u,us,su,bf}{dot,mmla} {s,u}aba* "
     "{s,u}adalp b{sl,it,if} tbx ins s{l,r}i {s,u}{,r}sra cas* aes{e,d} sha{1,256,512}* "
     "{,sq,uq}xtn2 sqxtun2 {,r,sq,uq,sqr,uqr}shrn2 {,r}{add,sub}hn2 fcvt{,x}n2 {,sq,uq}{inc,dec}* "
     "pac* aut* xpac*",
     ANY_COUNT, EFFECT_UPDATES, NULL, NULL},
    {"*", ANY_COUNT, EFFECT_WRITES, NULL, NULL},
};

/* A conditional instruction, such as moveq, falls to the last row. */
static const EffectRow arm_rows[] = {
    {"svc", ANY_COUNT, EFFECT_READS, "r{0..7}", "r0"},
    {"str* stm* push* cmp* cmn* tst* teq* cb{,n}z bx* blx*", ANY_COUNT, EFFECT_READS, NULL, NULL},
    {"ldrd {s,u}mull", ANY_COUNT, EFFECT_WRITES_TWO, NULL, NULL},
    {"{mov,mvn}{,s}{,.w} movw adr ldr{,b,h,sb,sh}{,.w} {s,u}xt{b,h} {s,u}bfx clz rev pop{,.w} "
     "ml{a,s}",
     ANY_COUNT, EFFECT_WRITES, NULL, NULL},
    {"{add,adc,sub,sbc,rsb,and,orr,eor,bic,mul}{,s}{,.w} {lsl,lsr,asr,ror}{,s}{,.w}", 2,
     EFFECT_UPDATES, NULL, NULL},
    {"{add,adc,sub,sbc,rsb,and,orr,eor,bic,mul}{,s}{,.w} {lsl,lsr,asr,ror}{,s}{,.w} {s,u}div",
     ANY_COUNT, EFFECT_WRITES, NULL, NULL},
    {"*", ANY_COUNT, EFFECT_UPDATES, NULL, NULL},
};

static const EffectRow riscv_rows[] = {
    {"ecall", 0, EFFECT_READS, "a{0..7}", "a0"},
    {"s{b,h,w,d} fs{h,w,d,q} b{eq,ne,lt,ge,gt,le}* jr jalr", ANY_COUNT, EFFECT_READS, NULL, NULL},
    {"*", ANY_COUNT, EFFECT_WRITES, NULL, NULL},
};

/* The name less its number: xmm for xmm3, v.4s for v12.4s. */
static uint64_t width_by_letters(Str name) {
    size_t start = 0;
    while (start < name.size && !is_digit(name.data[start])) start++;
    Str rest = str_skip(name, start);
    uint64_t number;
    str_consume_decimal(&rest, &number);
    return hash_combine(hash_str(str_take(name, start)), hash_str(rest));
}

static uint64_t x86_width(Str name) {
    str_consume(&name, "%");
    char last = name.data[name.size - 1];
    if (is_digit(last) || is_digit(name.data[1])) return width_by_letters(name);
    if (last == 'h') return width_by_letters(STR("ah"));
    if (last == 'l') return width_by_letters(STR("r8b"));
    return width_by_letters(name.size == 2        ? STR("r8w")
                            : name.data[0] == 'e' ? STR("r8d")
                                                  : STR("r8"));
}

/* Where the mnemonic gives the width, a register has only its kind. */
static uint64_t width_by_kind(Str name) {
    return name.data[0] == 'f' && !str_is(name, "fp");
}

static const Machine x86 = {
    .scratch = "r{10,11} r{16..31} zmm{8..31} k{0..7} mm{0..7}",
    .preserved = "rbx rbp r{12..15}",
    .arguments = "rdi rsi rdx rcx r8 r9 rax zmm{0..7}",
    .early_arguments = "rdi rsi",
    .results = "rax rdx zmm{0,1}",
    .rows = x86_rows,
    .idioms = "{xor,sub,sbb}{,b,w,l,q} {,v}pxor* {,v}xorp* {,v}pcmp{eq,gt}* {,v}psub* kx{,n}or*",
    .width = x86_width,
};

static const Machine aarch64 = {
    .scratch = "x{9..18} v{16..31} p{0..15}",
    .preserved = "x{19..28} v{8..15}",
    .arguments = "x{0..8} v{0..7}",
    .early_arguments = "x{0,1}",
    .results = "x{0,1} v{0..3}",
    .rows = aarch64_rows,
    .idioms = "eor",
    .width = width_by_letters,
};

/* Its floating-point registers overlap in parts, so they are compared as written. */
static const Machine arm = {
    .scratch = "r12",
    .preserved = "r{4..11}",
    .arguments = "r{0..3}",
    .early_arguments = "r{0,1}",
    .results = "r{0,1}",
    .rows = arm_rows,
    .idioms = "eor",
    .width = width_by_kind,
};

/* Its vector registers come in groups that an instruction does not spell out; the same goes. */
static const Machine riscv = {
    .scratch = "t{0..6} ft{0..11}",
    .preserved = "s{0..11} fs{0..11}",
    .arguments = "a{0..7} fa{0..7}",
    .early_arguments = "a{0,1}",
    .results = "a{0,1} fa{0,1}",
    .rows = riscv_rows,
    .idioms = "xor",
    .width = width_by_kind,
};

const Machine *machine_for(Syntax syntax) {
    static const Machine *const machines[] = {
        [STRATA_SYNTAX_INTEL] = &x86,   [STRATA_SYNTAX_ATT] = &x86,
        [STRATA_SYNTAX_ARM] = &arm,     [STRATA_SYNTAX_AARCH64] = &aarch64,
        [STRATA_SYNTAX_RISCV] = &riscv,
    };
    return (size_t)syntax < COUNT_OF(machines) ? machines[syntax] : NULL;
}
