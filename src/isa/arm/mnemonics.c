/* The mnemonics of ARM and Thumb-2 and their effects, without conditions, Helium's predicates and
 * dotted suffixes. */
#include "isa/arm/arm.h"

#define ANY_ORDER "{,ia,ib,da,db,fd,fa,ed,ea}"
/* Thumb leaves out a first source that is the destination. An immediate may have its rotation. */
#define BINARY "ur|wrr|wrrr"

const MnemonicRow arm_mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "r", .words = "bl", .writes = "lr"},
    {OP_CALL, 0, "r", .words = "blx{,ns}", .writes = "lr"},
    {OP_JUMP, TAKES_SYMBOL, "r", .words = "b"},
    {OP_JUMP, INDIRECT, "r", .words = "bx{,j,ns} tb{b,h}"},
    {OP_BRANCH, TAKES_SYMBOL, "rr", .words = "cb{z,nz}"},
    {OP_RETURN, 0, .words = "eret rfe" ANY_ORDER},
    {OP_TRAP, 0, "*", .words = "udf trap"},
    {OP_NOP, 0, "", .words = "nop"},

    /* Low-overhead loops, which count in lr, and hints of a branch to come */
    {OP_PLAIN, 0, "wr", .words = "dls{,tp}"},
    {OP_BRANCH, TAKES_SYMBOL, "wrr", .words = "wls{,tp}"},
    {OP_BRANCH, TAKES_SYMBOL, "r|ur", .words = "le{,tp}"},
    {OP_PLAIN, 0, "*", .words = "lctp bf{,l,x,lx,csel}"},

    /* Memory */
    {OP_PLAIN, PUSHES, "r", .words = "push"},
    {OP_PLAIN, POPS, "w", .words = "pop"},
    {OP_PLAIN, LOADS, "wr", .words = "ldr{,b,h}{,t} {ldr,lda}ex{,b,h} lda{,b,h}",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, LOADS, "wr", .words = "ldrs{b,h}{,t}", .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, LOADS | PAIR, "wr|wwr", .words = "ldrd {ldr,lda}exd", .computes = COMPUTES_MOVE},
    {OP_PLAIN, STORES, "rw", .words = "str{,b,h}{,t} stl{,b,h}", .computes = COMPUTES_MOVE},
    {OP_PLAIN, STORES | PAIR, "rw|rrw", .words = "strd", .computes = COMPUTES_MOVE},
    {OP_PLAIN, STORES, "wrw", .words = "{str,stl}ex{,b,h}"},
    {OP_PLAIN, STORES | PAIR, "wrw|wrrw", .words = "{str,stl}exd"},
    {OP_PLAIN, LOADS | MULTIPLE, "rw", .words = "ldm{,ia,ib,fd,ed}"},
    {OP_PLAIN, LOADS | MULTIPLE | DESCENDS, "rw", .words = "ldm{da,db,fa,ea}"},
    {OP_PLAIN, STORES | MULTIPLE, "rr", .words = "stm{,ia,ib,ea,fa}"},
    {OP_PLAIN, STORES | MULTIPLE | DESCENDS, "rr", .words = "stm{da,db,ed,fd}"},
    {OP_PLAIN, LOADS | STORES, "wru", .words = "swp{,b}"},

    /* Integers */
    {OP_PLAIN, MAKES_FRAME, "wr|wrr", .words = "mov", .computes = COMPUTES_MOVE},
    {OP_PLAIN, MAKES_FRAME, BINARY, .words = "add", .computes = COMPUTES_ADD},
    {OP_PLAIN, 0, "wr|wrr", .words = "mov{s,w} uxt{b,h}", .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "wr", .words = "sxt{b,h}", .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, TAKES_SYMBOL, "wr", .words = "adr{,l}", .computes = COMPUTES_ADDRESS},
    {OP_PLAIN, 0, BINARY, .words = "add{s,w}", .computes = COMPUTES_ADD},
    {OP_PLAIN, 0, BINARY, .words = "sub{,s,w}", .computes = COMPUTES_SUBTRACT},
    {OP_PLAIN, 0, BINARY, .words = "and{,s}", .computes = COMPUTES_AND},
    {OP_PLAIN, 0, BINARY, .words = "bic{,s}", .computes = COMPUTES_AND_NOT},
    {OP_PLAIN, CANCELS, BINARY, .words = "eor{,s}", .computes = COMPUTES_XOR},
    {OP_PLAIN, 0, BINARY, .words = "{l,a}sl{,s}", .computes = COMPUTES_SHIFT_LEFT},
    {OP_PLAIN, 0, BINARY, .words = "lsr{,s}", .computes = COMPUTES_SHIFT_RIGHT},
    {OP_PLAIN, 0, "rr|rrr", .words = "cmp", .computes = COMPUTES_COMPARISON},
    {OP_PLAIN, 0, "rr|rrr", .words = "cmn tst teq"},
    {OP_PLAIN, 0, BINARY, .words = "{adc,sbc,rsb,rsc,orr,orn,asr,ror}{,s} {s,u}div"},
    {OP_PLAIN, 0, BINARY, .words = "mul{,s}", .computes = COMPUTES_PRODUCT},
    {OP_PLAIN, 0, "w*", .words = "mla{,s}", .computes = COMPUTES_PRODUCT},
    {OP_PLAIN, 0, "u*", .words = "movt bf{c,i}"},
    {OP_PLAIN, 0, "wwrr", .words = "{s,u}mull{,s}"},
    {OP_PLAIN, 0, "uurr", .words = "{s,u}mlal{,s} umaal smlal{b,t}{b,t} sm{lal,lsl}d{,x}"},
    {OP_PLAIN, 0, "w*",
     .words = "{mvn,neg,rrx}{,s} mls sm{ul,la}{b,t}{b,t} sm{ul,la}w{b,t} smm{ul,la,ls}{,r} "
              "sm{ua,us,la,ls}d{,x} clz rbit rev{,16,sh} {s,u}bfx {s,u}xta{b,h,b16} {s,u}xtb16 "
              "pkh{bt,tb} "
              "{s,u}sat{,16} q{,d}{add,sub} sel crc32{,c}{b,h,w} cs{el,inc,inv,neg,et,etm} "
              "c{inc,inv,neg} "
              "{,v}mrs"},
    {OP_PLAIN, 0, "ur", .words = "{s,u}qshl {s,u}rshr sqrshr uqrshl"},
    {OP_PLAIN, 0, "uu*", .words = "{lsl,lsr,asr}l {s,u}qshll {s,u}rshrl sqrshrl uqrshll"},
    {OP_PLAIN, 0, "w", .words = "clrm vscclrm"},
    /* Bytes and halfwords side by side in a general register. */
    {OP_PACKED, 0, "w*", .words = "{s,q,sh,u,uq,uh}{add8,add16,sub8,sub16,asx,sax} usad{,a}8"},

    /* The system, and ordering */
    {OP_PLAIN, NO_ACCESS, "*",
     .words = "it{,t,e}{,t,e}{,t,e} pl{d,dw,i} dmb {d,i}sb sb csdb {,p}ssbb esb clrex bkpt dbg "
              "yield wf{e,i} sev{,l} {,v}msr cpsi{e,d} setend setpan m{cr,crr}{,2} cdp{,2} bti"},
    {OP_PLAIN, 0, "r", .words = "svc swi", .reads = "r{0..7}", .writes = "r0"},
    {OP_PLAIN, 0, "rrw*", .words = "mrc{,2}"},
    {OP_PLAIN, 0, "rrwwr", .words = "mrrc{,2}"},
    {OP_PLAIN, 0, "wrr", .words = "pac{,bti}"},
    {OP_PLAIN, 0, "rrr", .words = "aut"},
    {OP_PLAIN, 0, .words = "hvc smc hlt hint cps srs" ANY_ORDER " {ld,st}c{,2}{,l}"},

    /* VFP and Neon: moves */
    {OP_INFRASTRUCTURE, PUSHES, "r", .words = "vpush"},
    {OP_INFRASTRUCTURE, POPS, "w", .words = "vpop"},
    {OP_INFRASTRUCTURE, LOADS, "wr", .words = "vldr", .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, STORES, "rw", .words = "vstr", .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, LOADS | MULTIPLE, "rw", .words = "vldm{,ia} fldmiax"},
    {OP_INFRASTRUCTURE, LOADS | MULTIPLE | DESCENDS, "rw", .words = "vldmdb fldmdbx"},
    {OP_INFRASTRUCTURE, STORES | MULTIPLE, "rr", .words = "vstm{,ia} fstmiax"},
    {OP_INFRASTRUCTURE, STORES | MULTIPLE | DESCENDS, "rr", .words = "vstmdb fstmdbx"},
    {OP_INFRASTRUCTURE, LOADS, "wr", .words = "vld{1..4}"},
    {OP_INFRASTRUCTURE, STORES, "rw", .words = "vst{1..4}"},
    {OP_INFRASTRUCTURE, 0, "wr|wrr|wwrr", .words = "vmov", .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, 0, "w*", .words = "vmov{l,n,x} vqmov{,u}n vdup vext vrev{16,32,64} vtbl"},
    {OP_INFRASTRUCTURE, 0, "u*", .words = "vins vtbx vb{sl,it,if}"},
    {OP_INFRASTRUCTURE, 0, "uu", .words = "vswp vtrn vuzp vzip"},

    /* VFP and Neon: arithmetic */
    {OP_COMPUTE, CANCELS, "ur|wrr", .words = "veor"},
    {OP_COMPUTE, COPIES, "ur|wrr", .words = "vorr"},
    {OP_COMPUTE, 0, "ur|wrr|wrrr",
     .words = "v{add,sub}{,l,w,hn} vr{add,sub}hn vh{add,sub} vrhadd vq{add,sub} vpadd vmul{,l} "
              "vnmul vdiv "
              "vabd{,l} v{,p}{max,min} v{max,min}nm vq{,r}dmulh vqdmull v{and,bic,orn,tst} "
              "vc{eq,ge,gt,le,lt} vac{ge,gt,le,lt} vsel{eq,ge,gt,vs} v{,r,q,qr}shl vshll vqshlu "
              "v{,r}shr "
              "v{,r,q,qr}shrn vq{,r}shrun v{recp,rsqrt}s vcadd"},
    {OP_COMPUTE, 0, "w*",
     .words = "v{,q}{abs,neg} vpaddl vsqrt vmvn vcl{s,z} vcnt vcvt{,r,a,m,n,p} vjcvt "
              "vrint{a,m,n,p,r,x,z} "
              "v{recp,rsqrt}e aes{imc,mc} sha1h"},
    {OP_COMPUTE, 0, "u*",
     .words =
         "vpadal vml{a,s}{,l} vnml{a,s} vf{,n}m{a,s} vfm{a,s}l vfma{b,t} vaba{,l} vqrdml{a,s}h "
         "vqdml{a,s}l v{,r}sra vs{l,r}i vcvt{b,t} vcmla v{,s,u,us,su}dot v{,s,u,us}mmla aes{d,e} "
         "sha1{c,m,p,su0,su1} sha256{h,h2,su0,su1}"},
    {OP_COMPUTE, 0, "*", .words = "vcmp{,e}"},

    /* Helium, where it differs from Neon. A last b or t is for the bottom or top half of each
     * element. Only its type tells vmovlt.s8 from a vmov on the condition lt. */
    {OP_INFRASTRUCTURE, LOADS | TYPED_LANES, "wr", .words = "vldr{b,h,w,d}"},
    {OP_INFRASTRUCTURE, STORES | TYPED_LANES, "rw", .words = "vstr{b,h,w,d}"},
    {OP_INFRASTRUCTURE, LOADS | TYPED_LANES, "ur", .words = "vld2{0,1} vld4{0..3}"},
    {OP_INFRASTRUCTURE, STORES | TYPED_LANES, "rw", .words = "vst2{0,1} vst4{0..3}"},
    {OP_INFRASTRUCTURE, 0, "*", .words = "vctp vpnot vpst{,t,e}{,t,e}{,t,e}"},
    {OP_INFRASTRUCTURE, 0, "w*", .words = "vpsel vmovlb vmovlt.{s,u}{8,16}"},
    {OP_INFRASTRUCTURE, 0, "u*", .words = "vmovlt{t,e} v{,q}movn{b,t} vqmovun{b,t}"},
    {OP_INFRASTRUCTURE, 0, "wu*", .words = "v{i,d}{,w}dup"},
    {OP_COMPUTE, 0, "*", .words = "vpt{,t,e}{,t,e}{,t,e}"},
    {OP_COMPUTE, 0, "w*",
     .words = "v{mul,shl}lb v{mul,shl}lt.{s,u,p}{8,16,32} vqdmull{b,t} v{,r}mulh v{adc,sbc}{,i} "
              "vhcadd vcmul vbrsr vaddv vmlav vml{a,s}dav{,x}"},
    {OP_COMPUTE, 0, "u*",
     .words = "v{mul,shl}lt{t,e} v{,r,q,qr}shrn{b,t} vq{,r}shrun{b,t} v{fma,mla}s vqdmlah "
              "vq{,r}dmlash vq{,r}dml{a,s}dh{,x} v{max,min}{,nm}{a,v,av} vabav vaddva vmlava "
              "vml{a,s}dava{,x}"},
    {OP_COMPUTE, 0, "ww*", .words = "vaddlv vmlalv vrmlalvh vml{a,s}ldav{,x} vrml{a,s}ldavh{,x}"},
    {OP_COMPUTE, 0, "uu*",
     .words = "vshlc vaddlva vmlalva vrmlalvha vml{a,s}ldava{,x} vrml{a,s}ldavha{,x}"},
    {0},
};
