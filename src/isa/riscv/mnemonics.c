/* RISC-V's mnemonics and their effects. What follows a dot names the operands' types, so the table
 * mostly lists what precedes it. */
#include "isa/riscv/riscv.h"

/* The compressed encodings, when they are spelled out, leave out a source that is the destination.
 * A thread's variable adds a fourth operand, which only marks a relocation. */
#define BINARY "ur|wrr|wrrr"

const MnemonicRow riscv_mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "r", .words = "call jal", .writes = "ra"},
    {OP_CALL, TAKES_SYMBOL, "wr", .words = "call jal"},
    {OP_CALL, INDIRECT | NO_ACCESS, "r", .words = "jalr cm.jalt", .writes = "ra"},
    {OP_CALL, INDIRECT | NO_ACCESS, "wr|wrr", .words = "jalr"},
    {OP_JUMP, TAKES_SYMBOL, "r", .words = "j"},
    {OP_JUMP, TAKES_SYMBOL, "r", .words = "tail", .writes = "t1"},
    {OP_JUMP, 0, "rw", .words = "jump"},
    {OP_JUMP, INDIRECT | NO_ACCESS, "r|rr", .words = "jr cm.jt"},
    {OP_BRANCH, TAKES_SYMBOL, "rr|rrr", .words = "b{eq,ne,lt,ge,gt,le}{,z} b{lt,ge,gt,le}u"},
    {OP_RETURN, 0, "", .words = "ret", .reads = "ra"},
    {OP_RETURN, 0, .words = "{m,s,u,d,mn}ret"},
    {OP_RETURN, POPS, .words = "cm.popret{,z}"},
    {OP_TRAP, 0, "", .words = "unimp"},
    {OP_NOP, 0, "*", .words = "nop"},

    /* Memory. Given a symbol, a store or a floating-point load needs a register for its address. */
    {OP_PLAIN, PUSHES, .words = "cm.push"},
    {OP_PLAIN, POPS, .words = "cm.pop"},
    {OP_PLAIN, LOADS, "wr", .words = "l{b,h,w,d} l{w,d}sp lr", .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, LOADS, "wr|wrw", .words = "l{b,h,w}u fl{h,w,d,q} fl{w,d}sp",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, STORES, "rw|rww", .words = "s{b,h,w,d} fs{h,w,d,q} {,f}s{w,d}sp",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, LOADS, "wr", .words = "hlv{,x}"},
    {OP_PLAIN, STORES, "rw", .words = "hsv"},
    {OP_PLAIN, STORES, "wrw", .words = "sc"},
    {OP_PLAIN, LOADS | STORES, "wru",
     .words = "amo{swap,add,and,or,xor,min,max,minu,maxu} ssamoswap"},
    {OP_PLAIN, LOADS | STORES, "uru", .words = "amocas"},

    /* Integers */
    {OP_PLAIN, MAKES_FRAME, BINARY, .words = "add addi", .computes = COMPUTES_ADD},
    {OP_PLAIN, MAKES_FRAME, "wr", .words = "mv", .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "wr", .words = "li zext fmv", .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "wr", .words = "sext", .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, TAKES_SYMBOL, "wr", .words = "la lla lga", .computes = COMPUTES_ADDRESS},
    {OP_PLAIN, TAKES_SYMBOL, "wr", .words = "la.tls.{ie,gd}"},
    {OP_PLAIN, 0, BINARY, .words = "add{w,iw,i4spn,i16sp}", .computes = COMPUTES_ADD},
    {OP_PLAIN, 0, BINARY, .words = "sub{,w}", .computes = COMPUTES_SUBTRACT},
    {OP_PLAIN, 0, BINARY, .words = "and{,i}", .computes = COMPUTES_AND},
    {OP_PLAIN, CANCELS, BINARY, .words = "xor", .computes = COMPUTES_XOR},
    {OP_PLAIN, 0, BINARY, .words = "sll{,i}{,w}", .computes = COMPUTES_SHIFT_LEFT},
    {OP_PLAIN, 0, BINARY, .words = "srl{,i}{,w}", .computes = COMPUTES_SHIFT_RIGHT},
    {OP_PLAIN, 0, BINARY, .words = "or{,i} xori sra{,i}{,w}"},
    {OP_PLAIN, 0, BINARY, .words = "mul{,w}", .computes = COMPUTES_PRODUCT},
    {OP_PLAIN, 0, "wr*",
     .words =
         "lui auipc neg{,w} not slt{,i}{,u} sgt{,u} s{eq,ne,lt,gt}z mul{h,hu,hsu} "
         "{div,rem}{,u}{,w} "
         "sh{1,2,3}add andn orn xnor {clz,ctz,cpop,rol,ror,rori}{,w} {min,max}{,u} orc {,b}rev8 "
         "clmul{,h,r} b{clr,ext,inv,set}{,i} pack{,h,w} {,un}zip xperm{4,8} czero "
         "aes{32,64}{ds,dsi,dsm,dsmi,es,esi,esm,esmi,im,ks1i,ks2} sha{256,512}{sig,sum}{0,1} "
         "sm3p{0,1} sm4{ed,ks} fmv{h,p} fli mop csrr csrr{w,s,c}{,i}"},
    {OP_PLAIN, 0, "rr", .words = "cm.mva01s", .writes = "a0 a1"},
    {OP_PLAIN, 0, "ww", .words = "cm.mvsa01", .reads = "a0 a1"},

    /* The system, and ordering */
    {OP_PLAIN, 0, "", .words = "ecall", .reads = "a{0..7}", .writes = "a0"},
    {OP_PLAIN, NO_ACCESS, "*",
     .words =
         "{,s,h}fence {s,h}inval pause ebreak wfi wrs prefetch ntl ss{push,popchk} csr{w,s,c}{,i}"},
    {OP_PLAIN, 0, "u", .words = "cbo"},
    {OP_PLAIN, 0, "r", .words = "lpad", .reads = "t2"},
    {OP_PLAIN, 0, "w", .words = "ssrdp rd{cycle,time,instret}{,h} fr{csr,rm,flags}"},
    {OP_PLAIN, 0, "r|wr", .words = "fs{csr,rm,flags} fs{rm,flags}i"},

    {OP_SCALAR, 0, "wr*",
     .words = "f{add,sub,mul,div,sqrt,abs,neg,class} f{min,max}{,m} f{,n}m{add,sub} fsgnj{,n,x} "
              "f{eq,lt,le,gt,ge,ltq,leq} fcvt{,mod} fround{,nx}"},

    /* Vectors. Whether a destination keeps its tail depends on an earlier vsetvli, so a write to a
     * vector register is always marked as partial. */
    {OP_INFRASTRUCTURE, LOADS, "wr*",
     .words = "vl{,s}e" WIDTHS " vle" WIDTHS "ff vl{u,o}xei" WIDTHS
              " vlm vl{1,2,4,8}r vl{1,2,4,8}re" WIDTHS " vl{,s}seg{2..8}e" WIDTHS
              " vlseg{2..8}e" WIDTHS "ff vl{u,o}xseg{2..8}ei" WIDTHS},
    {OP_INFRASTRUCTURE, STORES, "rw*",
     .words = "vs{,s}e" WIDTHS " vs{u,o}xei" WIDTHS " vsm vs{1,2,4,8}r vs{,s}seg{2..8}e" WIDTHS
              " vs{u,o}xseg{2..8}ei" WIDTHS},
    {OP_INFRASTRUCTURE, ONE_ELEMENT, "wr", .words = "vmv.x.s vmv.s.x vfmv.f.s vfmv.s.f"},
    {OP_INFRASTRUCTURE, 0, "w*",
     .words = "vset{vl,vli,ivli} v{,f}mv vmv{1,2,4,8}r v{,f}merge vslidedown v{,f}slide1{up,down} "
              "vrgather{,ei16} vcompress vid viota v{s,z}ext vncvt vwcvt{,u} vrev8 "
              "vm{and,nand,andn,or,nor,orn,xor,xnor,mv,clr,set,not,sbf,sif,sof} vcpop.m vfirst"},
    {OP_INFRASTRUCTURE, 0, "u*", .words = "vslideup"},
    {OP_PACKED, CANCELS, "w*", .words = "vxor vsub"},
    {OP_PACKED, 0, "w*",
     .words =
         "v{add,rsub,neg,and,andn,or,not,sll,srl,sra,nsrl,nsra,ssrl,ssra,wsll,rol,ror} "
         "v{,m}{adc,sbc} "
         "v{w,s,a}{add,sub}{,u} v{min,max,div,rem,nclip}{,u} vmul{,h,hu,hsu} vwmul{,u,su} vsmul "
         "vms{eq,ne} vms{lt,le,gt,ge}{,u} "
         "vred{sum,and,or,xor,min,minu,max,maxu} vwredsum{,u} v{brev,brev8,clz,ctz,cpop} "
         "vclmul{,h} "
         "vf{add,sub,rsub,mul,div,rdiv,sqrt,rsqrt7,rec7,min,max,abs,neg,class} vfsgnj{,n,x} "
         "vfw{add,sub,mul} vmf{eq,ne,lt,le,gt,ge} "
         "vf{,w,n}cvt vf{w,n}cvtbf16 vf{,w}red{o,u}sum vfred{min,max} vaeskf1 vsm3me vsm4k"},
    {OP_PACKED, 0, "u*",
     .words =
         "v{macc,nmsac,madd,nmsub} vwmacc{,u,su,us} vf{,n}m{acc,sac,add,sub} vfw{,n}m{acc,sac} "
         "vfwmaccbf16 vaes{df,dm,ef,em,kf2,z} vg{hsh,mul} vsha2{ch,cl,ms} vsm3c vsm4r"},
    {0},
};
