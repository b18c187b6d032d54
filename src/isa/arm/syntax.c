/* 32-bit ARM and Thumb-2, with VFP and Neon. A mnemonic may carry a condition and then a dotted
 * width or type: addseq.w, vmulge.f32. */
#include "isa/syntax/instruction.h"
#include "isa/syntax/scanner.h"

#define CONDITIONS "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al"

enum { R0 = 1, R7 = R0 + 7, R9 = R0 + 9, R11 = R0 + 11, R12, SP, LR, PC, Q0, STATUS = Q0 + 16 };

/* s0 to s3, d0 and d1 are the parts of q0. Thumb's frame pointer is r7, and ARM's is r11. */
static const RegisterRow registers[] = {
    {"r7", R7, ROLE_FRAME, 0, 1},
    {"r11 fp", R11, ROLE_FRAME, 0, 2},
    {"r{0..12}", R0, ROLE_GENERAL, 0, 1},
    {"sb sl", R9, ROLE_GENERAL, 0, 1},
    {"ip", R12, ROLE_GENERAL, 0, 1},
    {"sp r13", SP, ROLE_STACK, 0, 2},
    {"lr r14", LR, ROLE_LINK, 0, 2},
    {"pc r15", PC, ROLE_PC, 0, 2},
    {"q{0..15}", Q0, ROLE_VECTOR, 128, 1},
    {"d{0..31}", Q0, ROLE_VECTOR, 64, 2},
    {"s{0..31}", Q0, ROLE_ELEMENT, 0, 4},
    {"cpsr apsr{,_nzcv,_nzcvq,_g,_nzcvqg}", STATUS, ROLE_OTHER, 0, 6},
    {"spsr fpscr fpexc fpsid", STATUS + 1, ROLE_OTHER, 0, 1},
    {0},
};

#define MULTIPLE "{,ia,ib,da,db,fd,fa,ed,ea}"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "bl"},
    {OP_CALL, 0, "blx{,ns}"},
    {OP_JUMP, TAKES_SYMBOL, "b"},
    {OP_JUMP, INDIRECT, "bx{,j,ns} tb{b,h}"},
    {OP_BRANCH, TAKES_SYMBOL, "cb{z,nz}"},
    {OP_RETURN, 0, "eret rfe" MULTIPLE},
    {OP_TRAP, 0, "udf trap"},
    {OP_NOP, 0, "nop"},

    {OP_PLAIN, PUSHES, "push"},
    {OP_PLAIN, POPS, "pop"},
    {OP_PLAIN, LOADS, "ldr{,b,h,sb,sh}{,t} ldrd {ldr,lda}ex{,b,h,d} lda{,b,h} ldm" MULTIPLE},
    {OP_PLAIN, STORES, "str{,b,h}{,t} strd {str,stl}ex{,b,h,d} stl{,b,h} stm" MULTIPLE},
    {OP_PLAIN, LOADS | STORES, "swp{,b}"},
    {OP_PLAIN, MAKES_FRAME, "mov add"},
    {OP_PLAIN, 0,
     "{mov,mvn,add,adc,sub,sbc,rsb,rsc,neg,and,orr,orn,eor,bic,lsl,asl,lsr,asr,ror,rrx}{,s} "
     "mov{w,t} {add,sub}w adr{,l} cm{p,n} tst teq {mul,mla}{,s} mls {s,u}m{ul,la}l{,s} umaal "
     "{s,u}div sm{ul,la,lal}{b,t}{b,t} sm{ul,la}w{b,t} smm{ul,la,ls}{,r} "
     "sm{ua,us,la,ls,lal,lsl}d{,x} "
     "clz rbit rev{,16,sh} bf{c,i} {s,u}bfx {s,u}xt{,a}{b,h,b16} pkh{bt,tb} {s,u}sat{,16} "
     "q{,d}{add,sub} sel crc32{,c}{b,h,w} it{,t,e}{,t,e}{,t,e} cs{el,inc,inv,neg,et,etm} "
     "c{inc,inv,neg} pl{d,dw,i} dmb {d,i}sb sb csdb {,p}ssbb esb clrex svc swi hvc smc bkpt hlt "
     "dbg "
     "hint yield wf{e,i} sev{,l} mrs msr cps{,ie,id} setend setpan srs" MULTIPLE
     " m{cr,rc,crr,rrc}{,2} cdp{,2} {ld,st}c{,2}{,l} vm{rs,sr} bti pac{,bti} aut"},
    /* Bytes and halfwords side by side in a general register. */
    {OP_PACKED, 0, "{s,q,sh,u,uq,uh}{add8,add16,sub8,sub16,asx,sax} usad{,a}8"},

    {OP_INFRASTRUCTURE, PUSHES, "vpush"},
    {OP_INFRASTRUCTURE, POPS, "vpop"},
    {OP_INFRASTRUCTURE, LOADS, "vldr vldm{,ia,db} fldm{ia,db}x vld{1..4}"},
    {OP_INFRASTRUCTURE, STORES, "vstr vstm{,ia,db} fstm{ia,db}x vst{1..4}"},
    {OP_INFRASTRUCTURE, 0,
     "vmov{,l,n,x} vqmov{,u}n vins vdup vext vrev{16,32,64} vswp vtb{l,x} vtrn vuzp vzip "
     "vb{sl,it,if}"},
    {OP_COMPUTE, IDIOM, "veor vorr"},
    {OP_COMPUTE, 0,
     "v{add,sub}{,l,w,hn} vr{add,sub}hn vh{add,sub} vrhadd vq{add,sub,abs,neg} vp{add,addl,adal} "
     "v{mul,mla,mls}{,l} vnm{ul,la,ls} vf{,n}m{a,s} vfm{a,s}l vfma{b,t} vdiv vsqrt vabs vneg "
     "vab{a,d}{,l} v{,p}{max,min} v{max,min}nm vq{,r}dmulh vqrdml{a,s}h vqd{mul,mla,mls}l "
     "v{and,bic,orn,mvn,tst} vc{eq,ge,gt,le,lt} vac{ge,gt,le,lt} vcmp{,e} vsel{eq,ge,gt,vs} "
     "vcl{s,z} vcnt v{,r,q,qr}shl vshll vqshlu v{,r}{shr,sra} v{,r,q,qr}shrn vq{,r}shrun "
     "vs{l,r}i vcvt{,r,a,m,n,p,b,t} vjcvt vrint{a,m,n,p,r,x,z} v{recp,rsqrt}{e,s} vc{add,mla} "
     "v{,s,u,us,su}dot v{,s,u,us}mmla aes{d,e,imc,mc} sha1{c,h,m,p,su0,su1} sha256{h,h2,su0,su1}"},
    {0},
};

static bool is_condition(Str two_letters) {
    static const char conditions[] = CONDITIONS;
    for (const char *at = conditions; at < conditions + sizeof conditions; at += 3)
        if (at[0] == to_lower(two_letters.data[0]) && at[1] == to_lower(two_letters.data[1]))
            return true;
    return false;
}

static size_t stems(Str name, Str found[MOST_STEMS]) {
    Str bare = found[0] = str_cut(&name, '.');
    if (bare.size < 3 || !is_condition(str_skip(bare, bare.size - 2))) return 1;
    found[1] = str_take(bare, bare.size - 2);
    return 2;
}

static bool is_conditional(const Statement *statement) {
    Str rest = str_skip(statement->name, statement->stem.size);
    return rest.size >= 2 && rest.data[0] != '.' && !str_starts_with(rest, "al");
}

/* ldm and stm give their base register without brackets, before a list. */
static bool is_multiple(const Statement *statement) {
    Str name = statement->stem;
    size_t letter = to_lower(name.data[0]) == 'v' || to_lower(name.data[0]) == 'f' ? 3 : 2;
    return statement->flags & (LOADS | STORES) && statement->count == 2 && name.size > letter &&
           to_lower(name.data[letter]) == 'm';
}

static void note_memory(const Statement *statement, Instruction *instruction) {
    for (size_t i = 0; i < statement->count; i++)
        if (statement->operands[i].memory || (i == 0 && is_multiple(statement)))
            instruction_note_access(instruction, &statement->operands[i], statement->flags);
}

/* Any instruction that writes pc is a jump; from the stack or from lr, it is a return. */
static void note_flow(const Statement *statement, Instruction *instruction) {
    const Operand *first = &statement->operands[0];
    const Operand *written = is_multiple(statement) ? first + 1 : first;
    const Operand *source =
        statement->operation == OP_JUMP || statement->count < 2 ? first : first + 1;
    bool writes_pc = statement->operation == OP_PLAIN && written->roles & ROLE_PC &&
                     !written->memory && !(statement->flags & (STORES | PUSHES));
    bool through_register = writes_pc || statement->flags & INDIRECT;
    bool from_link =
        source->roles == ROLE_LINK && !source->memory && !(statement->roles & ROLE_GENERAL);
    bool from_stack = instruction->traits & TRAIT_STACK_LOAD ||
                      (is_multiple(statement) && instruction->traits & TRAIT_FRAME_LOAD);
    if (through_register && (from_link || from_stack)) {
        instruction->flow = FLOW_RETURN;
        instruction->traits &= (uint16_t)~TRAIT_INDIRECT;
    } else if (writes_pc) {
        instruction_note_indirect(instruction, FLOW_JUMP);
    } else if (statement->operation == OP_CALL && first->roles) {
        instruction_note_indirect(instruction, FLOW_CALL);
    }
}

/* A d register is a vector unless it is taken as one 64-bit number. */
static unsigned vector_bits(const Statement *statement) {
    if (statement->widest != 64) return statement->widest;
    if (statement->roles & ROLE_ELEMENT) return 0;
    Str name = statement->name;
    if (statement->operation == OP_COMPUTE) return str_contains(name, "64") ? 0 : 64;
    bool lane = statement->operands[0].lane || statement->operands[statement->count - 1].lane;
    bool whole = statement->flags & (PUSHES | POPS) || is_multiple(statement) ||
                 str_is(statement->stem, "vldr") || str_is(statement->stem, "vstr") ||
                 str_ends_with(name, ".f64") ||
                 (str_is(statement->stem, "vmov") && (statement->count == 3 || lane));
    return whole ? 0 : 64;
}

static void refine(const Statement *statement, Instruction *instruction) {
    if (statement->roles & (ROLE_VECTOR | ROLE_ELEMENT))
        instruction_note_width(instruction, statement, vector_bits(statement));
    else if (instruction->simd == STRATA_SIMD_PACKED) instruction->vector_bits = 32;
    if (statement->count) {
        note_memory(statement, instruction);
        if (!instruction->simd) note_flow(statement, instruction);
    }
    if (instruction->flow == FLOW_NEXT || !is_conditional(statement)) return;
    if (instruction->flow == FLOW_JUMP) instruction->flow = FLOW_BRANCH;
    else instruction->traits |= TRAIT_CONDITIONAL;
}

const Dialect arm_dialect = {
    .scan_line = scan_assembly,
    .comment_marks = "@",
    .name_marks = ".$",
    .immediate_mark = '#',
    .memory_mark = '[',
    .mnemonics = mnemonics,
    .registers = registers,
    .qualifiers = CONDITIONS " lsl asl lsr asr ror rrx {ish,osh,nsh}{,ld,st} sy plt {p,c}{0..15}",
    .stems = stems,
    .refine = refine,
};
