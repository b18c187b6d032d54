/* x86's mnemonics, through AVX-512, without AT&T's size suffixes. */
#include "isa/x86/x86.h"

const MnemonicRow x86_mnemonics[] = {
    {OP_CALL, LOADS, "{,l}call"},
    {OP_JUMP, LOADS, "{,l}jmp jmpabs"},
    {OP_BRANCH, 0, "j" X86_CONDITIONS " j{,e,r}cxz loop{,e,ne,z,nz} xbegin"},
    {OP_RETURN, 0, "ret{,f,fq,n} lret iret{,d,q} uiret sysret sysexit eret{s,u}"},
    {OP_TRAP, 0, "ud{0,1,2,2a,2b,b}"},
    {OP_NOP, NO_ACCESS, "nop fnop"},
    {OP_PREFIX, 0,
     "lock rep{,e,z,ne,nz} notrack bnd xacquire xrelease data{16,32} addr{16,32} "
     "rex{,64,.w} {c,d,e,f,g,s}s"},

    /* Integers */
    {OP_PLAIN, STORES | MAKES_FRAME, "mov"},
    {OP_PLAIN, STORES, "mov{abs,be,nti,diri,dir64b,rs} set{,zu}" X86_CONDITIONS},
    {OP_PLAIN, LOADS | PUSHES, "push{,p,2,2p,f,fd,fq,a,ad} enter"},
    {OP_PLAIN, STORES | POPS, "pop{,p,2,2p,f,fd,fq,a,ad} leave"},
    {OP_PLAIN, LOADS,
     "cmp test bt {,i}mul imulzu {,i}div c{cmp,test}{t,f} c{cmp,test}" X86_CONDITIONS},
    {OP_PLAIN, LOADS | STORES,
     "xchg xadd cmpxchg{,8b,16b} cmp" X86_CONDITIONS "xadd a{add,and,or,xor}"},
    {OP_PLAIN, NO_ACCESS,
     "lea prefetch{,t0,t1,t2,nta,w,wt1,it0,it1,rst2} clflush{,opt} clwb cldemote"},
    {OP_PLAIN, 0,
     "add adc{,x} adox sub sbb inc dec neg not and{,n} or xor mulx s{a,h}{l,r}{,x} sh{l,r}d "
     "r{o,c}{l,r} rorx bt{c,r,s} bs{f,r} bswap {lz,tz,pop}cnt bextr bls{i,msk,r} bzhi pdep pext "
     "crc32 {,cf}cmov" X86_CONDITIONS " mov{s,z}x movsxd mov{s,z}{bw,bl,bq,ww,wl,wq} movslq "
     "cbw cwde cdqe cwd cdq cqo cbtw cwtl cltq cwtd cltd cqto "
     "{movs,cmps}{,b,w,l,q} {stos,lods,scas,ins,outs}{,b,w,d,q} xlat in out "
     "{cl,st}{c,d,i,ac,gi,ui} cmc {l,s}ahf aa{a,d,m,s} da{a,s} salc bound arpl l{d,e,f,g,s}s "
     "bl{c,s}fill blc{i,ic,msk,s} blsic t1mskc tzmsk"},

    /* The system, and ordering */
    {OP_PLAIN, LOADS, "{,v}ldmxcsr {f,}xrstor{,64} xrstors{,64} ldtilecfg"},
    {OP_PLAIN, STORES, "{,v}stmxcsr fxsave{,64} xsave{,c,opt,s}{,64} sttilecfg"},
    {OP_PLAIN, 0,
     "endbr{32,64} int{,1,3,o} hlt pause {l,m,s}fence serialize cpuid syscall sysenter "
     "rd{tsc,tscp,pmc,pid,pru,rand,seed} {rd,wr}{msr,msrlist,pkru,fsbase,gsbase} wrmsrns "
     "u{rd,wr}msr x{get,set}bv x{end,abort,test,susldtrk,resldtrk} {,u}{monitor,mwait} "
     "monitorx mwaitx tpause swapgs lkgs {l,s}{gdt,idt,ldt,tr,msw} lar lsl ver{r,w} clts rsm "
     "{,wb,wbno}invd inv{lpg,lpga,lpgb,pcid,ept,vpid} tlbsync clzero getsec encl{s,u,v} pconfig "
     "vm{call,mcall,func,launch,resume,xon,xoff,clear,ptrld,ptrst,read,write,run,load,save} "
     "skinit seam{call,ops,ret} tdcall pvalidate psmash rmp{adjust,update,query} ptwrite hreset "
     "{inc,rd}ssp{d,q} {saveprev,rstor}ssp wr{,u}ss{d,q} {set,clr}ssbsy senduipi testui "
     "enqcmd{,s} bnd{cl,cn,cu,ldx,stx,mk,mov} xstore{,rng} xcrypt{ecb,cbc,ctr,cfb,ofb} "
     "xsha{1,256} montmul loadiwkey encodekey{128,256}"},

    /* x87 */
    {OP_PLAIN, LOADS, "f{,i,b}ld fld{cw,env} frstor f{,i}{add,sub,subr,mul,div,divr,com,comp}"},
    {OP_PLAIN, STORES, "f{,i}st{,p} fisttp fbstp f{,n}{stcw,stsw,stenv,save}"},
    {OP_PLAIN, 0,
     "f{add,sub,subr,mul,div,divr}p fcompp fucom{,p,pp} f{,u}com{i,ip,pi} fcmov{,n}{b,e,be,u} "
     "fld{1,z,pi,l2e,l2t,lg2,ln2} f{abs,chs,sqrt,sin,cos,sincos,ptan,patan,prem,prem1,rndint} "
     "f{scale,xtract,2xm1,yl2x,yl2xp1,tst,xam,xch,free,freep,incstp,decstp} f{,n}{init,clex} "
     "{,f}wait"},

    /* One element */
    {OP_COMPUTE, 0, "cmpsd"},
    {OP_SCALAR, LOADS,
     "{,v}{add,sub,mul,div,min,max,sqrt,round,comi,ucomi}s{s,d} {,v}{rcp,rsqrt}ss "
     "v{add,sub,mul,div,min,max,sqrt,rcp,rsqrt,comi,ucomi}sh v{,u}comxs{s,d,h} vcomisbf16 "
     "v4f{,n}maddss "
     "cmp" X86_SSE_TESTS "s{s,d} vcmp" X86_AVX_TESTS "s{s,d,h} "
     "vf{,n}m{add,sub}{132,213,231}s{s,d,h} vf{,n}m{add,sub}s{s,d} vf{,c}m{add,ul}csh "
     "v{getexp,getmant,scalef,reduce,rndscale,fpclass,minmax}s{s,d,h} "
     "v{range,fixupimm,rcp14,rsqrt14,rcp28,rsqrt28,frcz}s{s,d} "
     "{,v}cvt{,t}s{s,d}2si {,v}cvtsi2s{s,d} {,v}cvt{ss2sd,sd2ss} vcvt{,t}s{s,d,h}2usi "
     "vcvt{,t}sh2si vcvtusi2s{s,d,h} vcvt{si,ss,sd}2sh vcvtsh2s{s,d} vcvtts{s,d}2{,u}sis"},

    /* Several */
    {OP_PACKED, IDIOM,
     "{,v}{xor,andn}p{s,d} {,v}p{xor,andn} vp{xor,andn}{d,q} {,v}psub{b,w,d,q} "
     "{,v}pcmp{eq,gt}{b,w,d,q}"},
    {OP_PACKED, LOADS,
     "{,v}{add,sub,mul,div,min,max,sqrt,round,and,or,hadd,hsub,addsub,dp}p{s,d} {,v}{rcp,rsqrt}ps "
     "v{add,sub,mul,div,min,max,sqrt,rcp,rsqrt}{ph,bf16} vtestp{s,d} "
     "cmp" X86_SSE_TESTS "p{s,d} vcmp" X86_AVX_TESTS "{ps,pd,ph,bf16} "
     "vf{,n}m{add,sub}{132,213,231}{ps,pd,ph,bf16} vfm{addsub,subadd}{132,213,231}p{s,d,h} "
     "vf{madd,msub,nmadd,nmsub,maddsub,msubadd}p{s,d} vf{,c}m{add,ul}cph vdp{bf16,ph}ps "
     "v{getexp,getmant,scalef,reduce,rndscale,fpclass,minmax}{ps,pd,ph,bf16} "
     "v{range,fixupimm,rcp14,rsqrt14,rcp28,rsqrt28,exp2,frcz}p{s,d}"},
    {OP_PACKED, 0,
     "{,v}cvt{,t}p{s,d}2dq {,v}cvtdq2p{s,d} {,v}cvt{ps2pd,pd2ps} cvt{,t}p{s,d}2pi cvtpi2p{s,d} "
     "vcvt{,t}p{s,d,h}2{udq,qq,uqq} vcvt{,t}ph2{dq,w,uw} vcvt{udq,qq,uqq}2p{s,d,h} "
     "vcvt{dq,w,uw,pd}2ph vcvt{ph2ps,ps2ph}{,x} vcvtph2pd vcvtne{,2}ps2bf16 "
     "vcvt{,2,bias}ph2{b,h}f8{,s} vcvthf82ph vcvt{,t}{bf16,ph,ps}2i{,u}bs "
     "vcvtne{e,o}{bf16,ph}2ps vcvt2ps2phx vcvttp{s,d}2{,u}{dq,qq}s"},
    {OP_PACKED, LOADS,
     "{,v}padd{b,w,d,q} {,v}p{add,sub}{s,us}{b,w} {,v}ph{add,sub}{w,d,sw} {,v}pavg{b,w} "
     "{,v}p{min,max}{s,u}{b,w,d} vp{min,max}{s,u}q {,v}p{abs,sign}{b,w,d} vpabsq "
     "{,v}pmul{lw,ld,hw,huw,hrsw,dq,udq} vpmullq {,v}pmadd{wd,ubsw} vpmadd52{l,h}uq "
     "{,v}{psadbw,mpsadbw,phminposuw,ptest} vdbpsadbw {,v}p{and,or} vp{and,or,ternlog}{d,q} "
     "{,v}ps{ll,rl}{w,d,q} {,v}psra{w,d} vpsraq vps{ll,rl,ra}v{w,d,q} vpro{l,r}{,v}{d,q} "
     "vpsh{l,r}d{,v}{w,d,q} vpcmp" X86_INTEGER_TESTS "{,u}{b,w,d,q} vptest{,n}m{b,w,d,q} "
     "{,v}pcmp{e,i}str{i,m} vp{lzcnt,conflict,2intersect}{d,q} vpopcnt{b,w,d,q} "
     "vpmultishiftqb vpshufbitqmb vpdp{b,w}{ss,su,us,uu}d{,s} "
     "{,v}pclmul{,lqlq,hqlq,lqhq,hqhq}{q,}dq {,v}aes{enc,enclast,dec,declast,imc,keygenassist} "
     "aes{enc,dec}{,wide}{128,256}kl sha1{rnds4,nexte,msg1,msg2} {sha256,vsha512}{rnds2,msg1,msg2} "
     "vsm3{msg1,msg2,rnds2} vsm4{key4,rnds4} {,v}gf2p8{mulb,affineqb,affineinvqb} "
     "vp4dpwssd{,s} v4f{,n}maddps "
     "tdp{bf16ps,fp16ps,bssd,bsud,busd,buud} tcmm{im,rl}fp16ps "
     "vprot{b,w,d,q} vpsh{a,l}{b,w,d,q} vpcom{,lt,le,gt,ge,eq,neq}{,u}{b,w,d,q} "
     "vphadd{,u}{bw,bd,bq,wd,wq,dq} vphsub{bw,wd,dq} vpmacs{,s}{ww,wd,dd,dql,dqh} vpmadcs{,s}wd"},

    /* Moves and shuffles */
    {OP_MOVE, STORES | ONE_ELEMENT | MAKES_FRAME, "movq"},
    {OP_MOVE, STORES | ONE_ELEMENT, "movd movsd"},
    {OP_INFRASTRUCTURE, ONE_ELEMENT,
     "movss vmov{ss,sd,sh,w,d,q} movnts{s,d} {,v}p{extr,insr}{b,w,d,q} {,v}{extract,insert}ps "
     "{extr,insert}q mov{dq2q,q2dq}"},
    {OP_INFRASTRUCTURE, 0,
     "{,v}mov{a,u,h,l,nt,msk}p{s,d} {,v}mov{hl,lh}ps {,v}mov{d,sh,sl}dup {,v}movdq{a,u} "
     "vmovdqa{32,64} vmovdqu{8,16,32,64} {,v}movntdq{,a} movntq {,v}lddqu {,v}maskmovdqu maskmovq "
     "vmaskmovp{s,d} vpmaskmov{d,q} {,v}pmovmskb {,v}pmov{s,z}x{bw,bd,bq,wd,wq,dq} "
     "vpmov{,s,us}{wb,db,dw,qb,qw,qd} vpmov{b,w,d,q}2m vpmovm2{b,w,d,q} "
     "{,v}shufp{s,d} {,v}pshuf{b,d,hw,lw} pshufw vshuf{f,i}{32x4,64x2} {,v}unpck{h,l}p{s,d} "
     "{,v}punpck{h,l}{bw,wd,dq,qdq} {,v}pack{ss,us}{wb,dw} {,v}palignr valign{d,q} "
     "{,v}ps{l,r}ldq {,v}blend{,v}p{s,d} {,v}pblend{w,vb} vpblendd vblendmp{s,d} "
     "vpblendm{b,w,d,q} vperm{,i2,t2}{b,w,d,q,ps,pd} vpermil{,2}p{s,d} vperm2{f,i}128 vpperm "
     "vpcmov "
     "v{insert,extract,broadcast}{f,i}{128,32x4,32x8,64x2,64x4} vbroadcast{ss,sd,f32x2,i32x2} "
     "vpbroadcast{b,w,d,q,mb2q,mw2d} vbcstne{bf16,sh}2ps v{gather,scatter}{,pf0,pf1}{d,q}p{s,d} "
     "vp{gather,scatter}{d,q}{d,q} v{compress,expand}p{s,d} vp{compress,expand}{b,w,d,q} "
     "vmovrs{b,w,d,q} vzero{upper,all} {,f}emms "
     "k{mov,and,andn,or,xor,xnor,not,add,test,ortest,shiftl,shiftr}{b,w,d,q} kunpck{bw,wd,dq} "
     "tile{loadd,loaddt1,stored,zero,release}"},
    {0},
};
