/* 32-bit ARM and Thumb-2, with VFP, Neon and Helium. A mnemonic may carry a condition and then a
 * dotted width or type: addseq.w, vmulge.f32, vaddt.i32. */
#include "isa/arm/arm.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

#define CONDITIONS "eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al"

enum { R0 = 1, R7 = R0 + 7, R9 = R0 + 9, R11 = R0 + 11, R12, SP, LR, PC, Q0, STATUS = Q0 + 16 };

/* s0 to s3, d0 and d1 are the parts of q0. Thumb's frame pointer is r7, and ARM's is r11. */
static const RegisterRow registers[] = {
    {"r7", R7, ROLE_FRAME, 1, {4}},
    {"r11 fp", R11, ROLE_FRAME, 2, {4}},
    {"r{0..12}", R0, ROLE_GENERAL, 1, {4}},
    {"sb sl", R9, ROLE_GENERAL, 1, {4}},
    {"ip", R12, ROLE_GENERAL, 1, {4}},
    {"sp r13", SP, ROLE_STACK, 2, {4}},
    {"lr r14", LR, ROLE_LINK, 2, {4}},
    {"pc r15", PC, ROLE_PC, 2, {4}},
    {"q{0..15}", Q0, ROLE_VECTOR | ROLE_GROUPED, 1, {16}},
    {"d{0..31}", Q0, ROLE_VECTOR | ROLE_GROUPED, 2, {8}},
    {"s{0..31}", Q0, ROLE_ELEMENT | ROLE_GROUPED, 4, {4}},
    {"cpsr apsr{,_nzcv,_nzcvq,_g,_nzcvqg}", STATUS, ROLE_OTHER, 6, {4}},
    {"spsr fpscr fpexc fpsid vpr", STATUS + 1, ROLE_OTHER, 1, {4}},
    {0},
};

static bool is_condition(Str two_letters) {
    static const char conditions[] = CONDITIONS;
    for (const char *at = conditions; at < conditions + sizeof conditions; at += 3)
        if (at[0] == to_lower(two_letters.data[0]) && at[1] == to_lower(two_letters.data[1]))
            return true;
    return false;
}

static size_t stems(Str name, Str found[MOST_STEMS]) {
    Str bare = found[0] = str_cut(&name, '.');
    if (bare.size < 3) return 1;
    size_t count = 1;
    if (is_condition(str_skip(bare, bare.size - 2))) found[count++] = str_take(bare, bare.size - 2);
    char last = to_lower(bare.data[bare.size - 1]);
    if (to_lower(bare.data[0]) == 'v' && (last == 't' || last == 'e'))
        found[count++] = str_take(bare, bare.size - 1);
    return count;
}

Str arm_condition(Str mnemonic, Str stem) {
    Str rest = str_skip(mnemonic, stem.size), condition = str_cut(&rest, '.');
    return str_is(condition, "al") ? (Str){0} : condition;
}

static bool is_multiple(const ScannedInstruction *scanned) {
    return scanned->flags & MULTIPLE && scanned->count == 2;
}

static void note_memory(const ScannedInstruction *scanned, Instruction *instruction) {
    for (size_t i = 0; i < scanned->count; i++)
        if (scanned->operands[i].memory || (i == 0 && is_multiple(scanned)))
            instruction_note_access(instruction, &scanned->operands[i], scanned->flags);
}

/* Any instruction that writes pc is a jump; from the stack or from lr, it is a return. */
static void note_flow(const ScannedInstruction *scanned, Instruction *instruction) {
    const ScannedOperand *first = &scanned->operands[0];
    const ScannedOperand *written = is_multiple(scanned) ? first + 1 : first;
    const ScannedOperand *source =
        scanned->operation == OP_JUMP || scanned->count < 2 ? first : first + 1;
    bool writes_pc = scanned->operation == OP_PLAIN && written->roles & ROLE_PC &&
                     !written->memory && !(scanned->flags & (STORES | PUSHES));
    bool through_register = writes_pc || scanned->flags & INDIRECT;
    bool from_link =
        source->roles == ROLE_LINK && !source->memory && !(scanned->roles & ROLE_GENERAL);
    bool from_stack = instruction->traits & TRAIT_STACK_LOAD ||
                      (is_multiple(scanned) && instruction->traits & TRAIT_FRAME_LOAD);
    if (through_register && (from_link || from_stack)) {
        instruction->flow = FLOW_RETURN;
        instruction->traits &= (uint16_t)~TRAIT_INDIRECT;
    } else if (writes_pc) {
        instruction_note_indirect(instruction, FLOW_JUMP);
    } else if (scanned->operation == OP_CALL && first->roles) {
        instruction_note_indirect(instruction, FLOW_CALL);
    }
}

/* The bits in the widest vector, or 0 if there is none. A d register is a vector unless the
 * instruction takes it as one 64-bit number. */
static unsigned vector_bits(const ScannedInstruction *scanned) {
    if (scanned->widest != 64) return scanned->widest;
    if (scanned->roles & ROLE_ELEMENT) return 0;
    Str name = scanned->name;
    if (scanned->operation == OP_COMPUTE) return str_contains(name, "64") ? 0 : 64;
    bool lane = scanned->operands[0].lane || scanned->operands[scanned->count - 1].lane;
    bool whole = scanned->flags & (PUSHES | POPS) || is_multiple(scanned) ||
                 str_is(scanned->stem, "vldr") || str_is(scanned->stem, "vstr") ||
                 str_ends_with(name, ".f64") ||
                 (str_is(scanned->stem, "vmov") && (scanned->count == 3 || lane));
    return whole ? 0 : 64;
}

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    if (scanned->roles & (ROLE_VECTOR | ROLE_ELEMENT))
        instruction_note_width(instruction, scanned, vector_bits(scanned));
    else if (instruction->simd == STRATA_SIMD_PACKED) instruction->vector_bits = 32;
    if (scanned->count) {
        note_memory(scanned, instruction);
        if (!instruction->simd) note_flow(scanned, instruction);
    }
    if (instruction->flow == FLOW_NEXT || !arm_condition(scanned->name, scanned->stem).size) return;
    if (instruction->flow == FLOW_JUMP) instruction->flow = FLOW_BRANCH;
    else instruction->traits |= TRAIT_CONDITIONAL;
}

static const SyntaxSign signs[] = {{".syntax", "unified"}, {".eabi_attribute", NULL}, {0}};

const Dialect arm_dialect = {
    .signs = signs,
    .yields_to = STRATA_SYNTAX_AARCH64,
    .scan_line = scan_assembly,
    .comment_marks = "@",
    .name_marks = ".$",
    .immediate_mark = '#',
    .memory_mark = '[',
    .post_indexes = true,
    .stack_pointer = SP,
    .platforms = arm_platforms,
    .note_target = arm_note_target,
    .mnemonics = arm_mnemonics,
    .registers = registers,
    .qualifiers = CONDITIONS " lsl asl lsr asr ror rrx uxtw zr fpscr_nzcvqc fpcxt{s,ns} "
                             "{ish,osh,nsh}{,ld,st} sy plt {p,c}{0..15}",
    .stems = stems,
    .symbol_operand = literal_operand,
    .refine = refine,
    .refine_decoded = arm_refine_decoded,
    .refine_computation = arm_refine_computation,
};
