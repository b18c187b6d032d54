/* AArch64, with Neon and SVE. One mnemonic often serves integers, scalars and vectors alike, so the
 * operands decide. */
#include "isa/aarch64/aarch64.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

enum { X0 = 1, X29 = X0 + 29, X30, SP, XZR, V0, P0 = V0 + 32, FFR = P0 + 16, ZA, ZT0 };

static const RegisterRow registers[] = {
    {"x{0..28}", X0, ROLE_GENERAL, 1, {8}},
    {"w{0..28}", X0, ROLE_GENERAL, 1, {4}},
    {"x29 w29 fp", X29, ROLE_FRAME, 3, {8, 4, 8}},
    {"x30 w30 lr", X30, ROLE_LINK, 3, {8, 4, 8}},
    {"sp wsp", SP, ROLE_STACK, 2, {8, 4}},
    {"xzr wzr", XZR, ROLE_ZERO, 2, {8, 4}},
    {"v{0..31}", V0, ROLE_VECTOR, 1, {16}},
    {"q{0..31}", V0, ROLE_VECTOR, 1, {16}},
    {"z{0..31}", V0, ROLE_VECTOR | ROLE_SCALABLE, 1, {16}},
    {"b{0..31}", V0, ROLE_ELEMENT, 1, {1}},
    {"h{0..31}", V0, ROLE_ELEMENT, 1, {2}},
    {"s{0..31}", V0, ROLE_ELEMENT, 1, {4}},
    {"d{0..31}", V0, ROLE_ELEMENT, 1, {8}},
    {"p{0..15}", P0, ROLE_MASK, 1, {0}},
    {"pn{0..15}", P0, ROLE_MASK, 1, {0}},
    {"ffr", FFR, ROLE_MASK, 1, {0}},
    {"za za{0..15}{,h,v}", ZA, ROLE_VECTOR | ROLE_SCALABLE | ROLE_GROUPED, UINT8_MAX, {16}},
    {"zt0", ZT0, ROLE_OTHER, 1, {64}},
    {0},
};

bool has_half_arrangement(Str text) {
    return str_ends_with(text, ".8b") || str_ends_with(text, ".4h") || str_ends_with(text, ".2s") ||
           str_ends_with(text, ".2h") || str_ends_with(text, ".1d");
}

/* The bits in the widest operand that is a whole vector; v1.s[2] is only one element, but
 * za0h.s[w12, 0] is a row. Apple's notation puts the arrangement on the mnemonic, so that is
 * checked too. */
static unsigned vector_bits(const ScannedInstruction *scanned) {
    unsigned bits = 0;
    for (size_t i = 0; i < scanned->count; i++) {
        const ScannedOperand *operand = &scanned->operands[i];
        bool is_element = operand->lane && !(operand->roles & ROLE_GROUPED);
        if (!(operand->roles & ROLE_VECTOR) || is_element) continue;
        bool half =
            has_half_arrangement(operand->register_text) || has_half_arrangement(scanned->name);
        bits = MAX(bits, half ? 64U : 128U);
    }
    return bits;
}

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    if (scanned->roles & (ROLE_VECTOR | ROLE_ELEMENT)) {
        instruction_note_width(instruction, scanned, vector_bits(scanned));
        if (instruction->vector_bits && scanned->roles & ROLE_SCALABLE)
            instruction->traits |= TRAIT_SCALABLE;
    } else if (scanned->roles & ROLE_MASK && scanned->operation >= OP_COMPUTE) {
        instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
    }
    for (size_t i = 0; i < scanned->count; i++)
        if (scanned->operands[i].memory)
            instruction_note_access(instruction, &scanned->operands[i], scanned->flags);
}

const Dialect aarch64_dialect = {
    .scan_line = scan_assembly,
    .name_marks = ".$",
    .immediate_mark = '#',
    .memory_mark = '[',
    .suffixed_registers = true,
    .post_indexes = true,
    .stack_pointer = SP,
    .zero_register = XZR,
    .platforms = aarch64_platforms,
    .note_target = aarch64_note_target,
    .mnemonics = aarch64_mnemonics,
    .registers = registers,
    .qualifiers = AARCH64_CONDITIONS
    " " SVE_CONDITIONS
    " al nv lsl lsr asr ror msl {s,u}xt{b,h,w,x} mul vl z m c j jc all pow2 mul{3,4} "
    "vl{1,2,3,4,5,6,7,8,16,32,64,128,256} vlx{2,4} vgx{2,4} {ish,osh,nsh}{,ld,st} sy "
    "ld st p{ld,li,st}l{1,2,3}{keep,strm} nzcv fpcr fpsr tpidr{,ro,2}_el0",
    .descriptions = aarch64_descriptions,
    .stems = stem_before_dot,
    .symbol_operand = literal_operand,
    .refine = refine,
    .refine_decoded = aarch64_refine_decoded,
    .refine_computation = aarch64_refine_computation,
};
