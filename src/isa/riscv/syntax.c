/* RISC-V, with V. What follows a dot in a mnemonic names the operands' types, so the table mostly
 * lists what precedes it. */
#include "isa/syntax/instruction.h"
#include "isa/syntax/scanner.h"

enum { X0 = 1, F0 = X0 + 32, V0 = F0 + 32 };
enum { LEAST_VECTOR_BITS = 128 }; /* what the V extension promises */

static const RegisterRow registers[] = {
    {"zero x0", X0, ROLE_ZERO, 0, 2},
    {"ra x1", X0 + 1, ROLE_LINK, 0, 2},
    {"sp x2", X0 + 2, ROLE_STACK, 0, 2},
    {"s0 fp x8", X0 + 8, ROLE_FRAME, 0, 3},
    {"gp tp t{0..2} s{0..1} a{0..7} s{2..11} t{3..6}", X0 + 3, ROLE_GENERAL, 0, 1},
    {"x{3..31}", X0 + 3, ROLE_GENERAL, 0, 1},
    {"ft{0..7} fs{0..1} fa{0..7} fs{2..11} ft{8..11}", F0, ROLE_ELEMENT, 0, 1},
    {"f{0..31}", F0, ROLE_ELEMENT, 0, 1},
    {"v{0..31}", V0, ROLE_VECTOR | ROLE_SCALABLE, LEAST_VECTOR_BITS, 1},
    {0},
};

#define WIDTHS "{8,16,32,64}"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "call jal"},
    {OP_CALL, INDIRECT, "jalr cm.jalt"},
    {OP_JUMP, TAKES_SYMBOL, "j tail"},
    {OP_JUMP, 0, "jump"},
    {OP_JUMP, INDIRECT, "jr cm.jt"},
    {OP_BRANCH, TAKES_SYMBOL, "b{eq,ne,lt,ge,gt,le}{,z} b{lt,ge,gt,le}u"},
    {OP_RETURN, 0, "{,m,s,u,d,mn}ret"},
    {OP_RETURN, POPS, "cm.popret{,z}"},
    {OP_TRAP, 0, "unimp"},
    {OP_NOP, 0, "nop"},

    {OP_PLAIN, PUSHES, "cm.push"},
    {OP_PLAIN, POPS, "cm.pop"},
    {OP_PLAIN, LOADS, "l{b,h,w}{,u} ld fl{h,w,d,q} lr {,f}l{w,d}sp hlv{,x}"},
    {OP_PLAIN, STORES, "s{b,h,w,d} fs{h,w,d,q} sc {,f}s{w,d}sp hsv"},
    {OP_PLAIN, LOADS | STORES, "amo{swap,add,and,or,xor,min,max,minu,maxu,cas}"},
    {OP_PLAIN, MAKES_FRAME, "add addi mv"},
    {OP_PLAIN, TAKES_SYMBOL, "la lla lga"},
    {OP_PLAIN, 0,
     "li lui auipc add{w,iw,i4spn,i16sp} {sub,neg}{,w} not {and,or,xor}{,i} s{ll,rl,ra}{,i}{,w} "
     "slt{,i}{,u} sgt{,u} s{eq,ne,lt,gt}z {s,z}ext mul{,w,h,hu,hsu} {div,rem}{,u}{,w} "
     "sh{1,2,3}add andn orn xnor {clz,ctz,cpop,rol,ror,rori}{,w} {min,max}{,u} orc {,b}rev8 "
     "clmul{,h,r} b{clr,ext,inv,set}{,i} pack{,h,w} {,un}zip xperm{4,8} czero "
     "aes{32,64}{ds,dsi,dsm,dsmi,es,esi,esm,esmi,im,ks1i,ks2} sha{256,512}{sig,sum}{0,1} "
     "sm3p{0,1} sm4{ed,ks} cm.mv{a01s,sa01} fmv{,h,p} fli "
     "{,s,h}fence {s,h}inval pause ecall ebreak wfi wrs cbo prefetch ntl mop lpad "
     "ss{push,popchk,rdp,amoswap} csr{r,w,s,c,wi,si,ci} csrr{w,s,c}{,i} "
     "rd{cycle,time,instret}{,h} f{r,s}{csr,rm,flags} fs{rm,flags}i"},
    {OP_SCALAR, 0,
     "f{add,sub,mul,div,sqrt,abs,neg,class} f{min,max}{,m} f{,n}m{add,sub} fsgnj{,n,x} "
     "f{eq,lt,le,gt,ge,ltq,leq} fcvt{,mod} fround{,nx}"},

    {OP_INFRASTRUCTURE, LOADS,
     "vl{,s}e" WIDTHS " vle" WIDTHS "ff vl{u,o}xei" WIDTHS " vlm vl{1,2,4,8}r vl{1,2,4,8}re" WIDTHS
     " vl{,s}seg{2..8}e" WIDTHS " vlseg{2..8}e" WIDTHS "ff vl{u,o}xseg{2..8}ei" WIDTHS},
    {OP_INFRASTRUCTURE, STORES,
     "vs{,s}e" WIDTHS " vs{u,o}xei" WIDTHS " vsm vs{1,2,4,8}r vs{,s}seg{2..8}e" WIDTHS
     " vs{u,o}xseg{2..8}ei" WIDTHS},
    {OP_INFRASTRUCTURE, ONE_ELEMENT, "vmv.x.s vmv.s.x vfmv.f.s vfmv.s.f"},
    {OP_INFRASTRUCTURE, 0,
     "vset{vl,vli,ivli} v{,f}mv vmv{1,2,4,8}r v{,f}merge vslide{up,down} v{,f}slide1{up,down} "
     "vrgather{,ei16} vcompress vid viota v{s,z}ext vncvt vwcvt{,u} vrev8 "
     "vm{and,nand,andn,or,nor,orn,xor,xnor,mv,clr,set,not,sbf,sif,sof} vcpop.m vfirst"},
    {OP_PACKED, IDIOM, "vxor vsub"},
    {OP_PACKED, 0,
     "v{add,rsub,neg,and,andn,or,not,sll,srl,sra,nsrl,nsra,ssrl,ssra,wsll,rol,ror} v{,m}{adc,sbc} "
     "v{w,s,a}{add,sub}{,u} v{min,max,div,rem,nclip}{,u} vmul{,h,hu,hsu} vwmul{,u,su} vsmul "
     "v{macc,nmsac,madd,nmsub} vwmacc{,u,su,us} vms{eq,ne} vms{lt,le,gt,ge}{,u} "
     "vred{sum,and,or,xor,min,minu,max,maxu} vwredsum{,u} v{brev,brev8,clz,ctz,cpop} vclmul{,h} "
     "vf{add,sub,rsub,mul,div,rdiv,sqrt,rsqrt7,rec7,min,max,abs,neg,class} vfsgnj{,n,x} "
     "vfw{add,sub,mul} vf{,n}m{acc,sac,add,sub} vfw{,n}m{acc,sac} vmf{eq,ne,lt,le,gt,ge} "
     "vf{,w,n}cvt vf{w,n}cvtbf16 vfwmaccbf16 vf{,w}red{o,u}sum vfred{min,max} "
     "vaes{df,dm,ef,em,kf1,kf2,z} vg{hsh,mul} vsha2{ch,cl,ms} vsm3{c,me} vsm4{k,r}"},
    {0},
};

/* `c.` marks the compressed encoding of an instruction. */
static size_t stems(Str name, Str found[MOST_STEMS]) {
    str_consume(&name, "c.");
    return stem_before_dot(name, found);
}

/* jal and jalr are jumps when they discard the link, and returns when they go to it. */
static void note_link(const Statement *statement, Instruction *instruction) {
    const Operand *first = &statement->operands[0];
    bool discards = statement->count > 1 && first->roles == ROLE_ZERO;
    if (instruction->flow == FLOW_CALL && discards) instruction->flow = FLOW_JUMP;
    /* The second half of a call, as a disassembler writes it: `jalr %pcrel_lo(f)(ra)`. */
    if (statement->flags & INDIRECT)
        instruction->target = statement->operands[statement->count - 1].symbol;
    if (instruction->flow != FLOW_JUMP) return;
    if (str_is(statement->stem, "jump")) instruction->target = first->symbol;
    if (statement->flags & INDIRECT && first[discards].roles == ROLE_LINK) {
        instruction->flow = FLOW_RETURN;
        instruction->traits &= (uint16_t)~TRAIT_INDIRECT;
    }
}

static void refine(const Statement *statement, Instruction *instruction) {
    if (statement->count == 0) return;
    if (instruction->flow) note_link(statement, instruction);
    instruction_note_width(instruction, statement, statement->widest);
    if (instruction->vector_bits) instruction->traits |= TRAIT_SCALABLE;
    for (size_t i = 0; i < statement->count; i++)
        if (statement->operands[i].memory)
            instruction_note_access(instruction, &statement->operands[i], statement->flags);
}

const Dialect riscv_dialect = {
    .scan_line = scan_assembly,
    .comment_marks = "#",
    .name_marks = ".$",
    .memory_mark = '(',
    .suffixed_registers = true,
    .mnemonics = mnemonics,
    .registers = registers,
    .qualifiers = "e" WIDTHS " m{1,2,4,8} mf{2,4,8} {t,m}{a,u} rne rtz rdn rup rmm dyn "
                  "r w rw ir ow iorw fflags frm fcsr vl vlenb vtype vxrm vxsat vstart",
    .stems = stems,
    .refine = refine,
};
