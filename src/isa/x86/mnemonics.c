/* x86's mnemonics and their effects, through AVX-512 and APX, without AT&T's size suffixes.
 *
 * Forms have these letters besides those that isa/syntax/dialect.h lists:
 *
 *     d  SSE's destination, which is also its first source. AVX's, after a `v`, is only written.
 *     m  a register is updated, and memory is written
 *     z  written whole, even under a mask
 *
 * With a `v`, `p` and `m` are plain writes too. A third operand of `add` is APX's destination. */
#include "isa/x86/x86.h"

#define BINARY "ur|wrr"
#define UNARY "u|wr"
#define SHIFT "u|ur|wrr"

const MnemonicRow x86_mnemonics[] = {
    {OP_CALL, 0, "r", .words = "call"},
    {OP_JUMP, 0, "r", .words = "jmp jmpabs"},
    {OP_CALL, 0, .words = "lcall"},
    {OP_JUMP, 0, .words = "ljmp"},
    {OP_BRANCH, 0, "r", .words = "j" X86_CONDITIONS},
    {OP_BRANCH, 0, "r", .words = "j{,e,r}cxz", .reads = "rcx"},
    {OP_BRANCH, 0, "r", .words = "loop{,e,ne,z,nz}", .reads = "rcx", .writes = "rcx"},
    {OP_BRANCH, 0, "r", .words = "xbegin", .reads = "rax", .writes = "rax"},
    {OP_RETURN, 0, "|r", .words = "ret{,n}"},
    {OP_RETURN, 0, .words = "ret{f,fq} lret iret{,d,q} uiret sysret sysexit eret{s,u}"},
    {OP_TRAP, NO_ACCESS, "*", .words = "ud{0,1,2,2a,2b,b}"},
    {OP_NOP, NO_ACCESS, "|-|--", .words = "nop fnop"},
    {OP_PREFIX, 0, "", .words = "rep{,e,z,ne,nz}", .reads = "rcx", .writes = "rcx"},
    {OP_PREFIX, 0, "",
     .words = "lock notrack bnd xacquire xrelease data{16,32} addr{16,32} "
              "rex{,64,.w} {c,d,e,f,g,s}s"},

    /* Integer moves */
    {OP_PLAIN, MAKES_FRAME, "wr", .words = "mov", .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "wr", .words = "mov{abs,nti,diri,rs,zx} movz{bw,bl,bq,ww,wl,wq}",
     .computes = COMPUTES_MOVE},
    {OP_PLAIN, 0, "wr", .words = "movsx{,d} movs{bw,bl,bq,ww,wl,wq,lq}",
     .computes = COMPUTES_SIGNED_MOVE},
    {OP_PLAIN, NO_ACCESS, "wr", .words = "lea", .computes = COMPUTES_ADDRESS},
    {OP_PLAIN, 0, "w", .words = "set{,zu}" X86_CONDITIONS " rd{rand,seed,pid,fsbase,gsbase}"},
    {OP_PLAIN, PUSHES, "r|rr", .words = "push{,p,2,2p}", .computes = COMPUTES_MOVE},
    {OP_PLAIN, POPS, "w|ww", .words = "pop{,p,2,2p}", .computes = COMPUTES_MOVE},
    {OP_PLAIN, PUSHES, "", .words = "pushf{,d,q}"},
    {OP_PLAIN, POPS, "", .words = "popf{,d,q}"},
    {OP_PLAIN, POPS, "", .words = "leave", .reads = "rbp", .writes = "rbp"},
    {OP_PLAIN, PUSHES, .words = "pusha{,d} enter"},
    {OP_PLAIN, POPS, .words = "popa{,d}"},
    {OP_PLAIN, 0, "", .words = "cbw cwde cdqe cbtw cwtl cltq lahf", .reads = "rax",
     .writes = "rax"},
    {OP_PLAIN, 0, "", .words = "cdq cqo cltd cqto", .reads = "rax", .writes = "rdx"},
    {OP_PLAIN, 0, "", .words = "cwd cwtd", .reads = "rax rdx", .writes = "rdx"},
    {OP_PLAIN, 0, "", .words = "sahf", .reads = "rax"},

    /* Integer arithmetic */
    {OP_PLAIN, 0, BINARY, .words = "add", .computes = COMPUTES_ADD},
    {OP_PLAIN, CANCELS, BINARY, .words = "sub", .computes = COMPUTES_SUBTRACT},
    {OP_PLAIN, 0, UNARY, .words = "inc", .computes = COMPUTES_ADD},
    {OP_PLAIN, 0, UNARY, .words = "dec", .computes = COMPUTES_SUBTRACT},
    {OP_PLAIN, 0, BINARY, .words = "and", .computes = COMPUTES_AND},
    {OP_PLAIN, CANCELS, BINARY, .words = "xor", .computes = COMPUTES_XOR},
    {OP_PLAIN, 0, SHIFT, .words = "s{a,h}l{,x}", .computes = COMPUTES_SHIFT_LEFT},
    {OP_PLAIN, 0, SHIFT, .words = "shr{,x}", .computes = COMPUTES_SHIFT_RIGHT},
    {OP_PLAIN, 0, "rr", .words = "cmp", .computes = COMPUTES_COMPARISON},
    {OP_PLAIN, CANCELS, BINARY, .words = "sbb"},
    {OP_PLAIN, 0, BINARY, .words = "adc{,x} adox or bt{c,r,s} crc32 {,cf}cmov" X86_CONDITIONS},
    {OP_PLAIN, 0, UNARY, .words = "neg not bswap"},
    {OP_PLAIN, 0, SHIFT, .words = "sar{,x} r{o,c}{l,r}"},
    {OP_PLAIN, 0, "urr|wrrr", .words = "sh{l,r}d"},
    {OP_PLAIN, 0, "ur", .words = "sh{l,r}d", .reads = "rcx"},
    {OP_PLAIN, 0, "ur", .words = "bs{f,r}"}, /* these leave their destination if the source is 0 */
    {OP_PLAIN, 0, "rr", .words = "test bt c{cmp,test}{t,f} c{cmp,test}" X86_CONDITIONS},
    {OP_PLAIN, 0, "wr|wrr",
     .words = "movbe andn rorx {lz,tz,pop}cnt bextr bls{i,msk,r} bzhi pdep pext imulzu "
              "bl{c,s}fill blc{i,ic,msk,s} blsic t1mskc tzmsk"},
    {OP_PLAIN, 0, "r", .words = "{,i}mul", .reads = "rax", .writes = "rax rdx"},
    {OP_PLAIN, 0, BINARY, .words = "imul", .computes = COMPUTES_PRODUCT},
    {OP_PLAIN, 0, "r", .words = "{,i}div", .reads = "rax rdx", .writes = "rax rdx"},
    {OP_PLAIN, 0, "wwr", .words = "mulx", .reads = "rdx"},

    /* Atomics */
    {OP_PLAIN, 0, "uu", .words = "xchg xadd"},
    {OP_PLAIN, 0, "ur", .words = "cmpxchg", .reads = "rax", .writes = "rax"},
    {OP_PLAIN, 0, "u", .words = "cmpxchg{8,16}b", .reads = "r{a,b,c,d}x", .writes = "rax rdx"},
    {OP_PLAIN, 0, "uur", .words = "cmp" X86_CONDITIONS "xadd"},
    {OP_PLAIN, 0, "ur", .words = "a{add,and,or,xor}"},

    /* The mnemonics that are vector instructions as well */
    {OP_MOVE, ONE_ELEMENT | MAKES_FRAME, "wr", .words = "movq", .computes = COMPUTES_MOVE},
    {OP_MOVE, ONE_ELEMENT, "wr", .words = "movd", .computes = COMPUTES_MOVE},
    {OP_MOVE, ONE_ELEMENT | NEEDS_VECTOR, "mr", .words = "movsd", .computes = COMPUTES_MOVE},
    {OP_COMPUTE, NEEDS_VECTOR, "urr", .words = "cmpsd"},

    /* Strings */
    {OP_PLAIN, STRING, "|wr", .words = "movs{,b,w,l,d,q}", .reads = "rsi rdi", .writes = "rsi rdi"},
    {OP_PLAIN, STRING, "|rr", .words = "cmps{,b,w,l,d,q}", .reads = "rsi rdi", .writes = "rsi rdi"},
    {OP_PLAIN, STRING, "|w|wr", .words = "stos{,b,w,d,q}", .reads = "rax rdi", .writes = "rdi"},
    {OP_PLAIN, STRING, "*", .words = "scas{,b,w,d,q}", .reads = "rax rdi", .writes = "rdi"},
    {OP_PLAIN, STRING, "|r|ur", .words = "lods{,b,w,d,q}", .reads = "rax rsi", .writes = "rax rsi"},
    {OP_PLAIN, STRING, "|wr", .words = "ins{,b,w,d}", .reads = "rdx rdi", .writes = "rdi"},
    {OP_PLAIN, STRING, "*", .words = "outs{,b,w,d}", .reads = "rdx rsi", .writes = "rsi"},

    /* The system, and ordering */
    {OP_PLAIN, NO_ACCESS, "r",
     .words = "prefetch{,t0,t1,t2,nta,w,wt1,it0,it1,rst2} clflush{,opt} clwb cldemote invlpg"},
    {OP_PLAIN, 0, "",
     .words =
         "endbr{32,64} int3 hlt pause {l,m,s}fence serialize {cl,st}{c,d,i,ac,gi,ui} cmc swapgs "
         "x{end,test,susldtrk,resldtrk} clts {,wb,wbno}invd testui"},
    {OP_PLAIN, 0, "r",
     .words = "{,v}ldmxcsr ldtilecfg wr{fs,gs}base l{gdt,idt,ldt,tr,msw} ver{r,w} lkgs ptwrite "
              "incssp{d,q} senduipi umonitor"},
    {OP_PLAIN, 0, "w", .words = "{,v}stmxcsr sttilecfg s{gdt,idt,ldt,tr,msw}"},
    {OP_PLAIN, 0, "u", .words = "rdssp{d,q}"},
    {OP_PLAIN, 0, "ur", .words = "lar lsl"},
    {OP_PLAIN, 0, "wr", .words = "in"},
    {OP_PLAIN, 0, "rr", .words = "out"},
    {OP_PLAIN, 0, "", .words = "cpuid", .reads = "rax rcx", .writes = "r{a,b,c,d}x"},
    {OP_PLAIN, 0, "", .words = "rdtsc", .writes = "rax rdx"},
    {OP_PLAIN, 0, "", .words = "rdtscp", .writes = "rax rcx rdx"},
    {OP_PLAIN, 0, "", .words = "rd{pmc,pru,msr,pkru} xgetbv", .reads = "rcx", .writes = "rax rdx"},
    {OP_PLAIN, 0, "", .words = "wr{msr,msrns,pkru} xsetbv monitor{,x}", .reads = "rax rcx rdx"},
    {OP_PLAIN, 0, "r", .words = "tpause umwait", .reads = "rax rdx"},
    /* As Linux and the BSDs have it */
    {OP_PLAIN, 0, "", .words = "syscall", .reads = "rax rdi rsi rdx r10 r8 r9",
     .writes = "rax rcx r11"},
    /* These have no forms, so their effects are unknown: they use many registers, or those that a
     * leaf number or the kernel chooses. */
    {OP_PLAIN, LOADS, .words = "{f,}xrstor{,64} xrstors{,64}"},
    {OP_PLAIN, STORES, .words = "fxsave{,64} xsave{,c,opt,s}{,64}"},
    {OP_PLAIN, 0,
     .words =
         "int{,1,o} sysenter {rd,wr}msrlist u{rd,wr}msr xabort mwait{,x} rsm xlat movdir64b "
         "aa{a,d,m,s} da{a,s} salc bound arpl l{d,e,f,g,s}s "
         "inv{lpga,lpgb,pcid,ept,vpid} tlbsync clzero getsec encl{s,u,v} pconfig "
         "vm{call,mcall,func,launch,resume,xon,xoff,clear,ptrld,ptrst,read,write,run,load,save} "
         "skinit seam{call,ops,ret} tdcall pvalidate psmash rmp{adjust,update,query} hreset "
         "{saveprev,rstor}ssp wr{,u}ss{d,q} {set,clr}ssbsy "
         "enqcmd{,s} bnd{cl,cn,cu,ldx,stx,mk,mov} xstore{,rng} xcrypt{ecb,cbc,ctr,cfb,ofb} "
         "xsha{1,256} montmul loadiwkey encodekey{128,256}"},

    /* x87 */
    {OP_PLAIN, 0, "|r|ur",
     .words = "f{,i,b}ld fld{cw,env} frstor f{,i}{add,sub,subr,mul,div,divr}"},
    {OP_PLAIN, 0, "w", .words = "f{,i}st{,p} fisttp fbstp f{,n}{stcw,stsw,stenv,save}"},
    {OP_PLAIN, 0, "", .words = "f{,n}stsw", .reads = "rax", .writes = "rax"},
    {OP_PLAIN, 0, "|u*", .words = "f{add,sub,subr,mul,div,divr}p fcmov{,n}{b,e,be,u} fxch"},
    {OP_PLAIN, 0, "*",
     .words =
         "f{,i}com{,p} fcompp fucom{,p,pp} f{,u}com{i,ip,pi} "
         "fld{1,z,pi,l2e,l2t,lg2,ln2} f{abs,chs,sqrt,sin,cos,sincos,ptan,patan,prem,prem1,rndint} "
         "f{scale,xtract,2xm1,yl2x,yl2xp1,tst,xam,free,freep,incstp,decstp} f{,n}{init,clex} "
         "{,f}wait"},

    /* Arithmetic on one element */
    {OP_SCALAR, 0, "d*",
     .words = "{,v}{add,sub,mul,div,min,max}s{s,d} v{add,sub,mul,div,min,max,sqrt,rcp,rsqrt}sh "
              "cmp" X86_SSE_TESTS "s{s,d} vcmp" X86_AVX_TESTS
              "s{s,d,h} vf{,n}m{add,sub}s{s,d} vf{,c}mulcsh "
              "v{getexp,getmant,scalef,reduce,rndscale,fpclass,minmax}s{s,d,h} "
              "v{range,rcp14,rsqrt14,rcp28,rsqrt28,frcz}s{s,d}"},
    {OP_SCALAR, 0, "p*",
     .words = "{,v}{sqrt,round}s{s,d} {,v}{rcp,rsqrt}ss {,v}cvtsi2s{s,d} {,v}cvt{ss2sd,sd2ss} "
              "vcvtusi2s{s,d,h} vcvt{si,ss,sd}2sh vcvtsh2s{s,d}"},
    {OP_SCALAR, 0, "wr",
     .words = "{,v}cvt{,t}s{s,d}2si vcvt{,t}s{s,d,h}2usi vcvt{,t}sh2si vcvtts{s,d}2{,u}sis"},
    {OP_SCALAR, 0, "u*",
     .words = "vf{,n}m{add,sub}{132,213,231}s{s,d,h} vf{,c}maddcsh vfixupimms{s,d}"},
    {OP_SCALAR, 0, "rr", .words = "{,v}{,u}comis{s,d} v{,u}comish v{,u}comxs{s,d,h} vcomisbf16"},
    {OP_SCALAR, 0, .words = "v4f{,n}maddss"},

    /* Arithmetic on several */
    {OP_PACKED, CANCELS, "d*",
     .words = "{,v}{xor,andn}p{s,d} {,v}p{xor,andn} vp{xor,andn}{d,q} {,v}psub{b,w,d,q} "
              "{,v}pcmp{eq,gt}{b,w,d,q}"},
    {OP_PACKED, 0, "d*",
     .words = "{,v}{add,sub,mul,div,min,max,and,or,hadd,hsub,addsub,dp}p{s,d} "
              "v{add,sub,mul,div,min,max,sqrt,rcp,rsqrt}{ph,bf16} "
              "cmp" X86_SSE_TESTS "p{s,d} vcmp" X86_AVX_TESTS "{ps,pd,ph,bf16} "
              "vf{madd,msub,nmadd,nmsub,maddsub,msubadd}p{s,d} vf{,c}mulcph "
              "v{getexp,getmant,scalef,reduce,rndscale,fpclass,minmax}{ps,pd,ph,bf16} "
              "v{range,rcp14,rsqrt14,rcp28,rsqrt28,exp2,frcz}p{s,d}"},
    {OP_PACKED, 0, "d*",
     .words = "{,v}padd{b,w,d,q} {,v}p{add,sub}{s,us}{b,w} {,v}ph{add,sub}{w,d,sw} {,v}pavg{b,w} "
              "{,v}p{min,max}{s,u}{b,w,d} vp{min,max}{s,u}q {,v}psign{b,w,d} "
              "{,v}pmul{lw,ld,hw,huw,hrsw,dq,udq} vpmullq {,v}pmadd{wd,ubsw} "
              "{,v}{psadbw,mpsadbw} vdbpsadbw {,v}p{and,or} vp{and,or}{d,q} "
              "vps{ll,rl,ra}v{w,d,q} vpro{l,r}{,v}{d,q} "
              "vpsh{l,r}d{w,d,q} vpcmp" X86_INTEGER_TESTS "{,u}{b,w,d,q} vptest{,n}m{b,w,d,q} "
              "vp{lzcnt,conflict}{d,q} vpopcnt{b,w,d,q} vpmultishiftqb vpshufbitqmb "
              "{,v}pclmul{,lqlq,hqlq,lqhq,hqhq}{q,}dq {,v}aes{enc,enclast,dec,declast} "
              "sha1{rnds4,nexte,msg1,msg2} sha256msg{1,2} "
              "vsm4{key4,rnds4} {,v}gf2p8{mulb,affineqb,affineinvqb} "
              "vprot{b,w,d,q} vpsh{a,l}{b,w,d,q} vpcom{,lt,le,gt,ge,eq,neq}{,u}{b,w,d,q} "
              "vphadd{,u}{bw,bd,bq,wd,wq,dq} vphsub{bw,wd,dq} vpmacs{,s}{ww,wd,dd,dql,dqh} "
              "vpmadcs{,s}wd"},
    {OP_PACKED, NARROW_MEMORY, "d*", .words = "{,v}ps{ll,rl}{w,d,q} {,v}psra{w,d} vpsraq"},
    {OP_PACKED, 0, "w*",
     .words = "{,v}{sqrt,round}p{s,d} {,v}{rcp,rsqrt}ps {,v}pabs{b,w,d} vpabsq {,v}phminposuw "
              "{,v}aes{imc,keygenassist}"},
    {OP_PACKED, NARROW_MEMORY, "w*",
     .words =
         "{,v}cvt{,t}p{s,d}2dq {,v}cvtdq2p{s,d} {,v}cvt{ps2pd,pd2ps} cvt{,t}p{s,d}2pi cvtpi2pd "
         "vcvt{,t}p{s,d,h}2{udq,qq,uqq} vcvt{,t}ph2{dq,w,uw} vcvt{udq,qq,uqq}2p{s,d,h} "
         "vcvt{dq,w,uw,pd}2ph vcvt{ph2ps,ps2ph}{,x} vcvtph2pd vcvtne{,2}ps2bf16 "
         "vcvt{,2,bias}ph2{b,h}f8{,s} vcvthf82ph vcvt{,t}{bf16,ph,ps}2i{,u}bs "
         "vcvtne{e,o}{bf16,ph}2ps vcvt2ps2phx vcvttp{s,d}2{,u}{dq,qq}s"},
    {OP_PACKED, NARROW_MEMORY, "u*", .words = "cvtpi2ps aes{enc,dec}{128,256}kl"},
    {OP_PACKED, 0, "u*",
     .words =
         "vf{,n}m{add,sub}{132,213,231}{ps,pd,ph,bf16} vfm{addsub,subadd}{132,213,231}p{s,d,h} "
         "vf{,c}maddcph vdp{bf16,ph}ps vfixupimmp{s,d} vpmadd52{l,h}uq vpternlog{d,q} "
         "vpsh{l,r}dv{w,d,q} vpdp{b,w}{ss,su,us,uu}d{,s} vsha512{rnds2,msg1,msg2} "
         "vsm3{msg1,msg2,rnds2} "
         "tdp{bf16ps,fp16ps,bssd,bsud,busd,buud} tdp{b,h,bh,hb}f8ps tcmm{im,rl}fp16ps tmmultf32ps"},
    {OP_PACKED, 0, "w*", .words = "tcvtrow{d2ps,ps2bf16h,ps2bf16l,ps2phh,ps2phl}"},
    {OP_PACKED, 0, "ur|urr", .words = "sha256rnds2", .reads = "xmm0"},
    {OP_PACKED, 0, "rr", .words = "{,v}ptest vtestp{s,d}"},
    {OP_PACKED, 0, "rrr", .words = "{,v}pcmpistri", .writes = "rcx"},
    {OP_PACKED, 0, "rrr", .words = "{,v}pcmpistrm", .writes = "xmm0"},
    {OP_PACKED, 0, "rrr", .words = "{,v}pcmpestri", .reads = "rax rdx", .writes = "rcx"},
    {OP_PACKED, 0, "rrr", .words = "{,v}pcmpestrm", .reads = "rax rdx", .writes = "xmm0"},
    /* These use a group of registers but name only one, so they have no forms, and their effects
     * are unknown. */
    {OP_PACKED, 0,
     .words = "vp2intersect{d,q} vp4dpwssd{,s} v4f{,n}maddps aes{enc,dec}wide{128,256}kl"},

    /* Moves of one element */
    {OP_INFRASTRUCTURE, ONE_ELEMENT, "mr|wrr", .words = "movss vmov{ss,sd,sh,w,d,q}",
     .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, ONE_ELEMENT, "w*",
     .words = "movnts{s,d} {,v}pextr{b,w,d,q} {,v}extractps mov{dq2q,q2dq}"},
    {OP_INFRASTRUCTURE, ONE_ELEMENT, "d*",
     .words = "{,v}pinsr{b,w,d,q} {,v}insertps {extr,insert}q"},

    /* Moves and shuffles of vectors */
    {OP_INFRASTRUCTURE, 0, "wr",
     .words = "{,v}mov{a,u,nt}p{s,d} {,v}movdq{a,u} vmovdqa{32,64} vmovdqu{8,16,32,64} "
              "{,v}movntdq{,a} movntq "
              "{,v}lddqu vmovrs{b,w,d,q}",
     .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, NARROW_MEMORY, "m*", .words = "{,v}mov{h,l}p{s,d}"},
    {OP_INFRASTRUCTURE, 0, "w*",
     .words = "{,v}movmskp{s,d} {,v}mov{sh,sl}dup vmaskmovp{s,d} vpmaskmov{d,q} {,v}pmovmskb "
              "vpmov{b,w,d,q}2m "
              "vpmovm2{b,w,d,q} {,v}pshuf{d,hw,lw} pshufw v{compress,expand}p{s,d} "
              "vp{compress,expand}{b,w,d,q}"},
    {OP_INFRASTRUCTURE, NARROW_MEMORY, "w*",
     .words =
         "{,v}movddup {,v}pmov{s,z}x{bw,bd,bq,wd,wq,dq} vpmov{,s,us}{wb,db,dw,qb,qw,qd} "
         "v{insert,extract,broadcast}{f,i}{128,32x4,32x8,64x2,64x4} vbroadcast{ss,sd,f32x2,i32x2} "
         "vpbroadcast{b,w,d,q,mb2q,mw2d} vbcstne{bf16,sh}2ps "
         "tile{stored,zero,movrow} tileloadd{,rs}{,t1}"},
    {OP_INFRASTRUCTURE, 0, "d*",
     .words =
         "{,v}mov{hl,lh}ps {,v}shufp{s,d} {,v}pshufb vshuf{f,i}{32x4,64x2} {,v}unpck{h,l}p{s,d} "
         "{,v}punpck{h,l}{bw,wd,dq,qdq} {,v}pack{ss,us}{wb,dw} {,v}palignr valign{d,q} "
         "{,v}ps{l,r}ldq {,v}blendp{s,d} vblendvp{s,d} {,v}pblendw vpblend{d,vb} "
         "vperm{b,w,d,q,ps,pd} vpermil{,2}p{s,d} vperm2{f,i}128 vpperm vpcmov"},
    {OP_INFRASTRUCTURE, 0, "ur|urr", .words = "blendvp{s,d} pblendvb", .reads = "xmm0"},
    {OP_INFRASTRUCTURE, 0, "zrr", .words = "vblendmp{s,d} vpblendm{b,w,d,q}"},
    {OP_INFRASTRUCTURE, 0, "urr", .words = "vperm{i2,t2}{b,w,d,q,ps,pd}"},
    {OP_INFRASTRUCTURE, 0, "rr", .words = "{,v}maskmovdqu maskmovq", .reads = "rdi"},
    {OP_INFRASTRUCTURE, CLEARS_MASK | NARROW_MEMORY, "ur|uru",
     .words = "vgather{d,q}p{s,d} vpgather{d,q}{d,q}"},
    {OP_INFRASTRUCTURE, CLEARS_MASK | NARROW_MEMORY, "wr",
     .words = "vscatter{d,q}p{s,d} vpscatter{d,q}{d,q}"},
    {OP_INFRASTRUCTURE, 0, "", .words = "vzeroupper {,f}emms"},
    {OP_INFRASTRUCTURE, 0, "", .words = "vzeroall", .writes = "zmm{0..15}"},
    {OP_INFRASTRUCTURE, 0, .words = "v{gather,scatter}pf{0,1}{d,q}p{s,d} tilerelease"},

    /* Masks */
    {OP_INFRASTRUCTURE, 0, "wr", .words = "kmov{b,w,d,q}", .computes = COMPUTES_MOVE},
    {OP_INFRASTRUCTURE, CANCELS, "wrr", .words = "k{andn,xor,xnor}{b,w,d,q}"},
    {OP_INFRASTRUCTURE, 0, "w*",
     .words = "k{and,or,not,add,shiftl,shiftr}{b,w,d,q} kunpck{bw,wd,dq}"},
    {OP_INFRASTRUCTURE, 0, "rr", .words = "k{,or}test{b,w,d,q}"},
    {0},
};
