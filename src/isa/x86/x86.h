/* The tables that x86's two notations share. */
#pragma once

#include "isa/syntax/dialect.h"

#define X86_CONDITIONS \
    "{o,no,b,c,nae,ae,nb,nc,e,z,ne,nz,be,na,a,nbe,s,ns,p,pe,np,po,l,nge,ge,nl,le,ng,g,nle}"
/* The comparisons that are spelled inside a mnemonic: cmpltps, vcmpge_oqpd, vpcmpnleud. */
#define X86_SSE_TESTS "{,eq,lt,le,unord,neq,nlt,nle,ord}"
#define X86_AVX_TESTS                                                                           \
    "{,eq,lt,le,unord,neq,nlt,nle,ord,eq_uq,nge,ngt,false,neq_oq,ge,gt,true,eq_os,lt_oq,le_oq," \
    "unord_s,neq_us,nlt_uq,nle_uq,ord_s,eq_us,nge_uq,ngt_uq,false_os,neq_os,ge_oq,gt_oq,true_us}"
#define X86_INTEGER_TESTS "{,eq,lt,le,false,neq,nlt,nle,true}"

/* The bits of MnemonicRow.flags that only x86 has. */
enum {
    STRING = FIRST_OWN_FLAG,             /* with `rep`, it counts rcx down */
    CLEARS_MASK = FIRST_OWN_FLAG << 1,   /* as it goes, so that it can resume after a fault */
    NARROW_MEMORY = FIRST_OWN_FLAG << 2, /* its memory need not be as wide as its registers */
};

bool intel_is_symbol(const BareWord *word);
ScannedOperand *intel_symbol_operand(ScannedInstruction *scanned);
void x86_refine_decoded(DecodedInstruction *decoded);
void x86_refine_computation(const DecodedInstruction *decoded, Computation *computation);
void x86_note_target(const Tokenizer *tokenizer, const LineStart *line, TargetSigns *signs);

extern const Platform x86_platforms[];
extern const MnemonicRow x86_mnemonics[];
extern const Description x86_descriptions[];
