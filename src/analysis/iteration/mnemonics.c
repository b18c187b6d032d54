#include "analysis/iteration/mnemonics.h"

#include "base/text/patterns.h"
#include "base/text/word_set.h"

#define FUSED "vfmadd* vfmsub* vfnmadd* vfnmsub* fmadd* fmsub* fnmadd* fnmsub* fmla fmls vfma.f*"
#define READS_FLAGS "cmov* set* adc* sbb* csel cset* csinc cinc cneg csneg fcsel"
/* How x86 picks one of two numbers by a mask. */
#define SELECTS "{,v}{and,andn,or,blendv}p{s,d}"
#define SETS_FLAGS_ON_X86                                                                        \
    "cmp* test* bt* comis* ucomis* vcomis* vucomis* add* sub* inc* dec* neg* and* or* xor* sh* " \
    "sa*"
#define SETS_FLAGS_ON_ARM "cmp* cmn* ccm* tst* fcmp* fccmp* vcmp* adds* subs* ands* negs"

/* The first row that matches counts. */
static const struct {
    NodeKind kind;
    const char *mnemonics;
} operations[] = {
    {NODE_FLOAT_ADD, "addss addsd subss subsd vaddss vaddsd vsubss vsubsd fadd* fsub* "
                     "vadd.f* vsub.f*"},
    {NODE_FLOAT_MULTIPLY, "mulss mulsd vmulss vmulsd fmul* vmul.f*"},
    {NODE_FLOAT_COMPARE, "mins* maxs* vmins* vmaxs* comis* ucomis* vcomis* vucomis* fmin* fmax* "
                         "fcmp* flt.* fle.* fgt.* fge.*"},
    {NODE_CHOICE, "mov* vmov* fmov fmv* cmov* csel fcsel cvtss2sd cvtsd2ss vcvtss2sd vcvtsd2ss "
                  "fcvt cdqe cltq sxt* uxt* sext* zext* "},
    {NODE_DIVIDE, "div divb divw divl divq divu* idiv* sdiv udiv rem*"},
    {NODE_ADD, "add* sub* adc* sbb* inc* dec* lea* cinc csinc"},
    {NODE_MULTIPLY, "imul* mul*"},
    {NODE_SHIFT, "shl* shr* sal* sar* rol* ror* lsl lsr asr sll* srl* sra* crc32*"},
    {NODE_XOR, "xor* eor"},
    {NODE_MASK, "and* or*"},
};

NodeKind node_kind_of(const Line *line, Str mnemonic) {
    if (line->flags & LINE_CALLS) return NODE_CALL;
    if (line->simd == STRATA_SIMD_SCALAR && pattern_matches(SELECTS, mnemonic)) return NODE_CHOICE;
    if (line->simd == STRATA_SIMD_SCALAR && word_matches(mnemonic, "cmp* vcmp*"))
        return NODE_FLOAT_COMPARE;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        NodeKind kind = operations[i].kind;
        if (!word_matches(mnemonic, operations[i].mnemonics)) continue;
        /* `addps` starts like `add`, and `fadd` may be packed. */
        bool suits = kind >= NODE_FLOAT_ADD
                         ? line->simd != STRATA_SIMD_PACKED || str_is(mnemonic, "fadda")
                         : kind == NODE_CHOICE || line->simd == STRATA_SIMD_NONE;
        return suits ? kind : NODE_OTHER;
    }
    return NODE_OTHER;
}

unsigned fused_addend(const Line *line, const DecodedInstruction *decoded) {
    Str mnemonic = decoded->mnemonic;
    if (line->simd == STRATA_SIMD_PACKED || !word_matches(mnemonic, FUSED)) return NO_OPERAND;
    if (decoded->operand_count == 4) return 3;
    return str_contains(mnemonic, "213") ? 2 : str_contains(mnemonic, "132") ? 1 : 0;
}

bool instruction_sets_flags(Syntax syntax, const Line *line, Str mnemonic) {
    if (!syntax_is_x86(syntax)) return word_matches(mnemonic, SETS_FLAGS_ON_ARM);
    return word_matches(mnemonic, SETS_FLAGS_ON_X86) &&
           (!line->simd || str_contains(mnemonic, "comis"));
}

bool instruction_reads_flags(Str mnemonic) {
    return word_matches(mnemonic, READS_FLAGS);
}
