/* AArch64's mnemonics, through SVE2. */
#include "isa/aarch64/aarch64.h"

#define ORDERINGS "{,a,l,al}"

const MnemonicRow aarch64_mnemonics[] = {
    {OP_CALL, TAKES_SYMBOL, "bl"},
    {OP_CALL, INDIRECT, "blr blra{a,b}{,z}"},
    {OP_JUMP, TAKES_SYMBOL, "b b.al b.nv"},
    {OP_JUMP, INDIRECT, "br bra{a,b}{,z}"},
    {OP_BRANCH, TAKES_SYMBOL,
     "{b,b.,bc.}" AARCH64_CONDITIONS " b." SVE_CONDITIONS " {cb,tb}{z,nz} "
     "cb{,b,h}{eq,ne,gt,ge,lt,le,hi,hs,lo,ls}"},
    {OP_RETURN, 0, "{,e}ret{,aa,ab} reta{a,b}sppc{,r} drps"},
    {OP_TRAP, 0, "brk udf"},
    {OP_NOP, 0, "nop"},

    /* Integers only */
    {OP_PLAIN, TAKES_SYMBOL, "adrp"},
    {OP_PLAIN, 0,
     "adc{,s} adds subs sbc{,s} ngc{,s} negs cmn cmp tst ccm{n,p} cs{el,et,etm,inc,inv,neg} "
     "c{inc,inv,neg} mov{k,n,z} m{add,sub,neg} {s,u}m{add,sub,neg}l eon ror {asr,lsl,lsr,ror}v "
     "{,s,u}bfm bf{c,i,xil} {s,u}bf{iz,x} extr ctz crc32{,c}{b,h,w,x} cfinv rmif setf{8,16} "
     "{ax,xa}flag {add,rd}{,s}vl add{,s}pl cnt{b,h,w,d} cterm{eq,ne} {add,sub,madd,msub}pt"},

    /* The system, ordering and protection */
    {OP_PLAIN, 0,
     "svc hvc smc hlt dcps{1,2,3} mrs msr mrrs msrr sys{,l,p} at dc ic tlbi{,p} {d,i}sb dmb sb "
     "{c,e,p,t}sb csdb {,p}ssbb dgh clrex clrbhb hint yield wf{e,i}{,t} sev{,l} bti chkfeat "
     "{pac,aut}{i,d}{a,b,za,zb} {pac,aut}i{a,b}{sp,z,1716,sppc} pacga xpac{i,d,lri} "
     "{add,sub}g irg gmi subp{,s} cmpp t{start,commit,cancel,test} sm{start,stop} "
     "gcs{pushm,popm,ss1,ss2,b} prf{m,um,b,h,w,d} rprfm "
     "cpy{,f}{p,m,e}{,wt,rt,t}{,wn,rn,n} set{,g}{p,m,e}{,t}{,n}"},

    /* Memory */
    {OP_MOVE, LOADS, "ld{r,ur,p,np,apur}"},
    {OP_MOVE, STORES, "st{r,ur,p,np,lur}"},
    {OP_PLAIN, LOADS,
     "ld{r,ur,tr,apur}{b,h,sb,sh,sw} ldtr ldpsw ld{a,la,ap,x,ax}r{,b,h} ld{,a}xp ldra{a,b} ldiapp "
     "ldg{,m} ld64b"},
    {OP_PLAIN, STORES,
     "st{r,ur,tr,lur}{b,h} sttr st{l,ll,x,lx}r{,b,h} st{,l}xp stilp st{,z}{,2}g stgp st{,z}gm "
     "st64b{,v,v0}"},
    {OP_PLAIN, LOADS | STORES,
     "{cas,swp}" ORDERINGS "{,b,h} {casp,swpp,ldclrp,ldsetp}" ORDERINGS
     " ld{add,clr,eor,set,smax,smin,umax,umin}" ORDERINGS "{,b,h} "
     "st{add,clr,eor,set,smax,smin,umax,umin}{,l}{,b,h}"},
    {OP_INFRASTRUCTURE, LOADS,
     "ld{1,2,3,4}{,r,b,h,w,d,q} ld{1,1r,ff1,nf1,nt1}{b,h,w,d,sb,sh,sw} ld1r{q,o}{b,h,w,d} ldap1"},
    {OP_INFRASTRUCTURE, STORES, "st{1,2,3,4}{,b,h,w,d,q} stnt1{b,h,w,d} stl1"},

    /* Moves and shuffles */
    {OP_MOVE, MAKES_FRAME, "mov"},
    {OP_MOVE, 0, "movs rev{,16,32,64,b,h,w,d} {s,u}xt{b,h,w}"},
    {OP_INFRASTRUCTURE, 0,
     "fmov mov{i,a,az,t,prfx} mvni {s,u}mov ins{,r} dup{,m,q} fdup {,f}cpy index ext{,q} "
     "tb{l,x}{,q} luti{2,4} {zip,uzp}{,1,2,q1,q2} trn{1,2} {,sq,uq}xtn{,2} sqxtun{,2} "
     "{sq,uq}xtn{b,t} sqxtun{b,t} {s,u}xtl{,2} {s,u,p}unpk{lo,hi} {s,u}unpk bsl bi{t,f} {,p}sel "
     "splice compact expand {,c}last{a,b} zero pmov "
     "p{true,trues,false,first,next,test,ext} while{lo,ls,lt,le,hi,hs,gt,ge,rw,wr} "
     "brk{a,b,n,pa,pb}{,s} rdffr{,s} {set,wr}ffr cntp n{and,or}{,s} {eor,orn,orr,not}s"},

    /* Arithmetic on whatever the operands are */
    {OP_COMPUTE, MAKES_FRAME, "add"},
    {OP_COMPUTE, IDIOM, "sub eor orr"},
    {OP_COMPUTE, 0,
     "adr mul {s,u}div{,r} {s,u}mul{h,l} neg abs and{,s} bic{,s} orn mvn not cnot "
     "{asr,lsl,lsr}{,r} "
     "asrd cl{s,z} cnt rbit {s,u}{max,min} {,sq,uq}{inc,dec}{b,h,w,d,p}"},

    /* Floating point */
    {OP_COMPUTE, 0,
     "f{add,sub,mul,div,abs,neg,sqrt,abd,mulx,nmul,subr,divr,scale,logb,expa} "
     "f{,n}m{add,sub,la,ls,ad,sb} f{max,min}{,nm}{,p,v,qv} fa{max,min} fadd{p,v,a,qv} "
     "f{,c}cmp{,e} fcsel fcm{eq,ne,ge,gt,le,lt,uo} fac{ge,gt,le,lt} "
     "frint{a,i,m,n,p,x,z,32x,32z,64x,64z} frec{pe,ps,px} frsqrt{e,s} "
     "fcvt{,l,l2,n,n2,xn,xn2,x,lt,nt,xnt} fcvt{a,m,n,p,z}{s,u} fjcvtzs {s,u}cvtf "
     "fml{a,s}l{,2,b,t} fc{add,mla} ft{mad,smul,ssel} {,b}f{dot,mmla,clamp,mopa,mops} "
     "bfcvt{,n,n2,nt} bfml{a,s}l{b,t} bf{add,sub,mul,mla,mls,max,min,maxnm,minnm}"},

    /* Integer vectors */
    {OP_COMPUTE, 0,
     "add{p,v,qv} {and,or,eor}{v,qv} subr ml{a,s} m{ad,sb} {s,u}{max,min}{p,v,qv} {s,u}clamp "
     "{s,u}add{v,lv,lp} {s,u}adalp {s,u}{add,sub}{l,w}{,2,b,t} s{add,sub}lbt ssubltb "
     "{s,u}ab{a,d}{,l,l2,lb,lt} {s,u}{hadd,rhadd,hsub,hsubr} {,r}{add,sub}hn{,2,b,t} "
     "{s,u}q{add,sub,subr} {su,us}qadd sq{abs,neg} {s,u}mull{2,b,t} {s,u}ml{a,s}l{,2,b,t} "
     "sq{,r}dmulh sqrdml{a,s}h sqd{mul,mla,mls}l{,2,b,t} sqdml{a,s}lbt pmul{,l,l2,lb,lt} "
     "{s,u,us,su,c}dot {s,u,us}mmla {s,u,us,su}mop{a,s} {,sq}cadd cmla sqrdcmlah {adc,sbc}l{b,t} "
     "cm{eq,ge,gt,hi,hs,le,lt,tst} cmp{eq,ne,ge,gt,hi,hs,le,lt,lo,ls} {,n}match hist{cnt,seg} "
     "shl{,l,l2} s{l,r}i {s,u}shll{,2,b,t} {s,u}{,r}{shl,shr,sra} {s,u}rshlr {s,u}q{,r}shl{,r} "
     "sqshlu {,sq,uq}{,r}shrn{,2,b,t} sq{,r}shrun{,2,b,t} u{recpe,rsqrte} "
     "eor{3,bt,tb} bcax bsl{1n,2n} nbsl xar rax1 b{dep,ext,grp} "
     "aes{d,e,imc,mc} sha1{c,h,m,p,su0,su1} sha{256,512}{h,h2,su0,su1} "
     "sm3{ss1,tt1a,tt1b,tt2a,tt2b,partw1,partw2} sm4e{,key}"},
    {0},
};
