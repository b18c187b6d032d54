#include "reports/why/library.h"

#include "base/text/patterns.h"
#include "names/names.h"

static const char *const symbols[] = {
    [LIBRARY_ROOT] = "sqrt{,f,l}",
    [LIBRARY_MATH] = ("{,a}{sin,cos,tan}{,h}{,f} {sincos,atan2,pow,hypot,cbrt,fmod,erf,erfc}{,f} "
                      "{exp,exp2,exp10,expm1,log,log2,log10,log1p}{,f}"),
    [LIBRARY_INSTRUCTION] = "{floor,ceil,trunc,rint,nearbyint,roundeven,fma}{,f} __popcount{s,d}i2",
    [LIBRARY_EXTREME] = "f{min,max}{,f}",
    [LIBRARY_COMPLEX] = "__{mul,div}{s,d}c3",
    [LIBRARY_MEMORY] = "mem{cpy,move,set,chr,cmp} bcmp strlen wcslen",
    [LIBRARY_OTHER] = "__{,u}{div,mod}{s,d,t}i3 {m,c,re}alloc free _Zn{w,a}{m,j} _Zd{l,a}Pv{,m,j}",
};

LibraryKind library_kind(const char *symbol) {
    Str name = name_original(str_of(symbol));
    for (LibraryKind kind = LIBRARY_ROOT; name.size && kind < COUNT_OF(symbols); kind++)
        if (pattern_matches(symbols[kind], name)) return kind;
    return LIBRARY_NONE;
}
