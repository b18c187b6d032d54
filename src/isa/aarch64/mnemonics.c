/* AArch64's mnemonics and their effects, through SVE2 and SME2. A destination that has a lane, or a
 * merging predicate, is updated whatever its row says. */
#include "isa/aarch64/aarch64.h"

#define ORDERINGS "{,a,l,al}"
#define ATOMIC "{add,clr,eor,set,smax,smin,umax,umin}"

const MnemonicRow aarch64_mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "r", .words = "bl", .writes = "x30"},
    {OP_CALL, INDIRECT, "r|rr", .words = "blr blra{a,b}{,z}", .writes = "x30"},
    {OP_JUMP, TAKES_SYMBOL, "r", .words = "b b.al b.nv"},
    {OP_JUMP, INDIRECT, "r|rr", .words = "br bra{a,b}{,z}"},
    {OP_BRANCH, TAKES_SYMBOL, "r*",
     .words = "{b,b.,bc.}" AARCH64_CONDITIONS " b." SVE_CONDITIONS " {cb,tb}{z,nz} "
              "cb{,b,h}{eq,ne,gt,ge,lt,le,hi,hs,lo,ls}"},
    {OP_RETURN, 0, "r", .words = "ret"},
    {OP_RETURN, 0, "", .words = "ret", .reads = "x30"},
    {OP_RETURN, 0, "*", .words = "reta{a,b} reta{a,b}sppc{,r}", .reads = "x30 sp"},
    {OP_RETURN, 0, .words = "eret{,aa,ab} drps"},
    {OP_TRAP, 0, "r", .words = "brk udf"},
    {OP_NOP, 0, "", .words = "nop"},

    /* Integers only */
    {OP_PLAIN, TAKES_SYMBOL, "wr", .words = "adrp"},
    {OP_PLAIN, 0, "wrr", .words = "adds", .computes = COMPUTES_ADD},
    {OP_PLAIN, 0, "wrr", .words = "subs", .computes = COMPUTES_SUBTRACT},
    {OP_PLAIN, 0, "rr", .words = "cmp", .computes = COMPUTES_COMPARISON},
    {OP_PLAIN, 0, "wr", .words = "movz", .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "*",
     .words = "cmn tst ccm{n,p} cmpp cfinv rmif setf{8,16} {ax,xa}flag cterm{eq,ne}"},
    {OP_PLAIN, 0, "w*", .words = "madd {s,u}maddl", .computes = COMPUTES_PRODUCT},
    {OP_PLAIN, 0, "u*", .words = "movk bfm bf{c,i,xil}"},
    {OP_PLAIN, 0, "w*",
     .words = "adc{,s} sbc{,s} ngc{,s} negs cs{el,et,etm,inc,inv,neg} "
              "c{inc,inv,neg} movn m{sub,neg} {s,u}m{sub,neg}l eon ror {asr,lsl,lsr,ror}v "
              "{s,u}bfm {s,u}bf{iz,x} extr ctz crc32{,c}{b,h,w,x} "
              "{add,rd}{,s}vl add{,s}pl cnt{b,h,w,d} {add,sub,madd,msub}pt"},

    /* The system, ordering and protection */
    {OP_PLAIN, 0, "r", .words = "svc", .reads = "x{0..5} x8 x16",
     .writes = "x0"}, /* x16 is Darwin's x8 */
    {OP_PLAIN, 0, "*",
     .words =
         "msr msrr sys at dc ic tlbi{,p} {d,i}sb dmb sb {c,e,p,t}sb csdb {,p}ssbb dgh clrex clrbhb "
         "yield wf{e,i}{,t} sev{,l} bti t{commit,cancel} gcs{pushm,ss1,b}"},
    {OP_PLAIN, NO_ACCESS, "*", .words = "prf{m,um,b,h,w,d} rprfm"},
    {OP_PLAIN, 0, "w*", .words = "mrs sysl pacga {add,sub}g irg gmi subp{,s} t{start,test}"},
    {OP_PLAIN, 0, "wwr", .words = "mrrs"},
    {OP_PLAIN, 0, "u*", .words = "{pac,aut}{i,d}{a,b,za,zb} xpac{i,d} chkfeat gcs{popm,ss2}"},
    {OP_PLAIN, 0, "*", .words = "{pac,aut}i{a,b}{sp,sppc}", .reads = "x30 sp", .writes = "x30"},
    {OP_PLAIN, 0, "", .words = "{pac,aut}i{a,b}z xpaclri", .reads = "x30", .writes = "x30"},
    {OP_PLAIN, 0, "", .words = "{pac,aut}i{a,b}1716", .reads = "x16 x17", .writes = "x17"},
    {OP_PLAIN, 0, "wru", .words = "cpy{,f}{p,m,e}{,wt,rt,t}{,wn,rn,n}"},
    {OP_PLAIN, 0, "wur", .words = "set{,g}{p,m,e}{,t}{,n}"},
    /* Any of the instructions above that older processors ignore may be written as a hint. */
    {OP_PLAIN, 0, "r", .words = "hint", .reads = "x16 x17 x30", .writes = "x16 x17 x30"},
    {OP_PLAIN, 0, .words = "hvc smc hlt dcps{1,2,3} sysp sm{start,stop}"},

    /* Memory */
    {OP_MOVE, LOADS, "wr|wwr", .words = "ld{r,ur,p,np,apur}", .computes = COMPUTES_MOVE},
    {OP_MOVE, STORES, "rw|rrw", .words = "st{r,ur,p,np,lur}", .computes = COMPUTES_MOVE},
    {OP_PLAIN, LOADS, "wr|wwr",
     .words = "ld{r,ur,tr,apur}{b,h} ldtr ld{a,la,ap,x,ax}r{,b,h} ld{,a}xp ldiapp",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, LOADS, "wr|wwr", .words = "ld{r,ur,tr,apur}{sb,sh,sw} ldpsw",
     .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, STORES, "rw|rrw", .words = "st{r,ur,tr,lur}{b,h} sttr st{l,ll}r{,b,h} stilp stgp",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, LOADS, "wr", .words = "ldra{a,b} ldgm"},
    {OP_PLAIN, LOADS, "ur", .words = "ldg"},
    {OP_PLAIN, STORES, "rw", .words = "st{,z}{,2}g st{,z}gm"},
    {OP_PLAIN, STORES, "wrw|wrrw", .words = "st{x,lx}r{,b,h} st{,l}xp"},
    {OP_PLAIN, LOADS, .words = "ld64b"},
    {OP_PLAIN, STORES, .words = "st64b{,v,v0}"},
    {OP_PLAIN, LOADS | STORES, "uru|uurru", .words = "cas" ORDERINGS "{,b,h} casp" ORDERINGS},
    {OP_PLAIN, LOADS | STORES, "rwu",
     .words = "swp" ORDERINGS "{,b,h} ld" ATOMIC ORDERINGS "{,b,h}"},
    {OP_PLAIN, LOADS | STORES, "uuu", .words = "{swpp,ldclrp,ldsetp}" ORDERINGS},
    {OP_PLAIN, LOADS | STORES, "ru", .words = "st" ATOMIC "{,l}{,b,h}"},
    {OP_INFRASTRUCTURE, LOADS, "w*",
     .words = "ld{1,2,3,4}{,r,b,h,w,d,q} ld{1,1r,ff1,nf1,nt1}{b,h,w,d,sb,sh,sw} ld1r{q,o}{b,h,w,d} "
              "ldap1"},
    {OP_INFRASTRUCTURE, STORES, "r*", .words = "st{1,2,3,4}{,b,h,w,d,q} stnt1{b,h,w,d} stl1"},

    /* Moves and shuffles */
    {OP_MOVE, MAKES_FRAME, "w*", .words = "mov", .computes = COMPUTES_MOVE},
    {OP_MOVE, 0, "w*", .words = "uxt{b,h,w}", .computes = COMPUTES_MOVE},
    {OP_MOVE, 0, "w*", .words = "sxt{b,h,w}", .computes = COMPUTES_SIGNED_MOVE},
    {OP_MOVE, 0, "w*", .words = "movs rev{,16,32,64,b,h,w,d}"},
    {OP_INFRASTRUCTURE, 0, "w*", .words = "fmov", .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, 0, "w*",
     .words = "mov{i,a,az,t,prfx} mvni {s,u}mov dup{,m,q} fdup {,f}cpy index ext{,q} "
              "tbl{,q} luti{2,4} {zip,uzp}{,1,2,q1,q2} trn{1,2} {,sq,uq}xtn sqxtun "
              "{sq,uq}xtnb sqxtunb {s,u}xtl{,2} {s,u,p}unpk{lo,hi} {s,u}unpk {,p}sel "
              "splice compact expand {,c}last{a,b} "
              "p{true,trues,false,first,next,ext} while{lo,ls,lt,le,hi,hs,gt,ge,rw,wr} "
              "brk{a,b,n,pa,pb}{,s} rdffr{,s} cntp n{and,or}{,s} {eor,orn,orr,not}s"},
    {OP_INFRASTRUCTURE, 0, "u*",
     .words = "ins{,r} tbx{,q} {,sq,uq}xtn2 {sq,uq}xtnt sqxtun{2,t} bsl bi{t,f} zero pmov"},
    {OP_INFRASTRUCTURE, 0, "*", .words = "ptest {set,wr}ffr"},

    /* Arithmetic on whatever the operands are */
    {OP_COMPUTE, MAKES_FRAME, "w*", .words = "add", .computes = COMPUTES_ADD},
    {OP_COMPUTE, CANCELS, "w*", .words = "sub", .computes = COMPUTES_SUBTRACT},
    {OP_COMPUTE, CANCELS, "w*", .words = "eor", .computes = COMPUTES_XOR},
    {OP_COMPUTE, COPIES, "ur|wrr*", .words = "orr"},
    {OP_COMPUTE, 0, "ur|wrr*", .words = "bic{,s}"},
    {OP_COMPUTE, 0, "w*", .words = "and{,s}", .computes = COMPUTES_AND},
    {OP_COMPUTE, 0, "w*", .words = "mul {s,u}mull", .computes = COMPUTES_PRODUCT},
    {OP_COMPUTE, 0, "w*", .words = "lsl", .computes = COMPUTES_SHIFT_LEFT},
    {OP_COMPUTE, 0, "w*", .words = "lsr", .computes = COMPUTES_SHIFT_RIGHT},
    {OP_COMPUTE, NO_ACCESS | TAKES_SYMBOL, "wr", .words = "adr", .computes = COMPUTES_ADDRESS},
    {OP_COMPUTE, 0, "w*",
     .words = "{s,u}div{,r} {s,u}mulh neg abs orn mvn not cnot asr {asr,lsl,lsr}r "
              "asrd cl{s,z} cnt rbit {s,u}{max,min}"},
    {OP_COMPUTE, 0, "u*", .words = "{,sq,uq}{inc,dec}{b,h,w,d,p}"},

    /* Floating point */
    {OP_COMPUTE, 0, "w*",
     .words = "f{add,sub,mul,div,abs,neg,sqrt,abd,mulx,nmul,subr,divr,scale,logb,expa} "
              "f{,n}m{add,sub} f{max,min}{,nm}{,p,v,qv} fa{max,min} fadd{p,v,a,qv} "
              "fcsel fcm{eq,ne,ge,gt,le,lt,uo} fac{ge,gt,le,lt} "
              "frint{a,i,m,n,p,x,z,32x,32z,64x,64z} frec{pe,ps,px} frsqrt{e,s} "
              "fcvt{,l,l2,n,xn,x,lt} fcvt{a,m,n,p,z}{s,u} fjcvtzs {s,u}cvtf "
              "fcadd ft{mad,smul,ssel} bfcvt{,n} bf{add,sub,mul,max,min,maxnm,minnm}"},
    {OP_COMPUTE, 0, "u*",
     .words = "f{,n}m{la,ls,ad,sb} fcvt{n2,xn2,nt,xnt} fml{a,s}l{,2,b,t} fcmla "
              "{,b}f{dot,mmla,clamp,mopa,mops} bfcvt{n2,nt} bfml{a,s}l{b,t} bfml{a,s}"},
    {OP_COMPUTE, 0, "*", .words = "f{,c}cmp{,e}"},

    /* Integer vectors */
    {OP_COMPUTE, 0, "w*",
     .words =
         "add{p,v,qv} {and,or,eor}{v,qv} subr {s,u}{max,min}{p,v,qv} "
         "{s,u}add{v,lv,lp} {s,u}{add,sub}{l,w}{,2,b,t} s{add,sub}lbt ssubltb "
         "{s,u}abd{,l,l2,lb,lt} {s,u}{hadd,rhadd,hsub,hsubr} {,r}{add,sub}hn{,b} "
         "{s,u}q{add,sub,subr} sq{abs,neg} {s,u}mull{2,b,t} sq{,r}dmulh sqdmull{,2,b,t} "
         "pmul{,l,l2,lb,lt} {,sq}cadd "
         "cm{eq,ge,gt,hi,hs,le,lt,tst} cmp{eq,ne,ge,gt,hi,hs,le,lt,lo,ls} {,n}match hist{cnt,seg} "
         "shl{,l,l2} {s,u}shll{,2,b,t} {s,u}{,r}{shl,shr} {s,u}rshlr {s,u}q{,r}shl{,r} "
         "sqshlu {,sq,uq}{,r}shrn{,b} sq{,r}shrun{,b} u{recpe,rsqrte} "
         "eor3 bcax bsl{1n,2n} nbsl xar rax1 b{dep,ext,grp} aes{imc,mc} sha1h sm3ss1 sm4ekey"},
    {OP_COMPUTE, 0, "u*",
     .words = "ml{a,s} m{ad,sb} {s,u}clamp {s,u}adalp {s,u}aba{,l,l2,lb,lt} {,r}{add,sub}hn{2,t} "
              "{su,us}qadd {s,u}ml{a,s}l{,2,b,t} sqrdml{a,s}h sqdml{a,s}l{,2,b,t,bt} "
              "{s,u,us,su,c}dot {s,u,us}mmla {s,u,us,su}mop{a,s} cmla sqrdcmlah {adc,sbc}l{b,t} "
              "s{l,r}i {s,u}{,r}sra {,sq,uq}{,r}shrn{2,t} sq{,r}shrun{2,t} eor{bt,tb} "
              "aes{d,e} sha1{c,m,p,su0,su1} sha{256,512}{h,h2,su0,su1} "
              "sm3{tt1a,tt1b,tt2a,tt2b,partw1,partw2} sm4e"},

    /* SME, where it differs from SVE */
    {OP_INFRASTRUCTURE, 0, "w*", .words = "luti6 {s,u}qcvt{,n} sqcvtu{,n}"},
    {OP_COMPUTE, 0, "w*", .words = "bfscale {,b}f{1,2}cvt{,l,lt} {s,u}qrshr sqrshru"},
    {OP_COMPUTE, 0, "u*",
     .words = "add{h,v}a bmop{a,s} {f,bf,s,u,su,us}{mop4a,mop4s,tmopa,vdot} fvdot{b,t} bfml{a,s}l "
              "{f,s,u,su,us}mlall {s,u}mlsll fmlall{b,t}{b,t}"},
    {0},
};
