/* RISC-V, with V. What follows a dot in a mnemonic names the operands' types, so the table mostly
 * lists what precedes it. */
#include "isa/riscv/riscv.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

enum { X0 = 1, F0 = X0 + 32, V0 = F0 + 32 };
enum { LEAST_VECTOR_BYTES = 16 }; /* what the V extension promises */

static const RegisterRow registers[] = {
    {"zero x0", X0, ROLE_ZERO, 2, {0}},
    {"ra x1", X0 + 1, ROLE_LINK, 2, {0}},
    {"sp x2", X0 + 2, ROLE_STACK, 2, {0}},
    {"s0 fp x8", X0 + 8, ROLE_FRAME, 3, {0}},
    {"gp tp t{0..2} s{0..1} a{0..7} s{2..11} t{3..6}", X0 + 3, ROLE_GENERAL, 1, {0}},
    {"x{3..31}", X0 + 3, ROLE_GENERAL, 1, {0}},
    {"ft{0..7} fs{0..1} fa{0..7} fs{2..11} ft{8..11}", F0, ROLE_ELEMENT, 1, {0}},
    {"f{0..31}", F0, ROLE_ELEMENT, 1, {0}},
    {"v{0..31}", V0, ROLE_VECTOR | ROLE_SCALABLE | ROLE_GROUPED, 1, {LEAST_VECTOR_BYTES}},
    {0},
};

/* `c.` marks the compressed encoding of an instruction. */
static size_t stems(Str name, Str found[MOST_STEMS]) {
    str_consume(&name, "c.");
    return stem_before_dot(name, found);
}

/* jal and jalr are jumps when they discard the link, and returns when they go to it. */
static void note_link(const ScannedInstruction *scanned, Instruction *instruction) {
    const ScannedOperand *first = &scanned->operands[0];
    bool discards = scanned->count > 1 && first->roles == ROLE_ZERO;
    if (instruction->flow == FLOW_CALL && discards) instruction->flow = FLOW_JUMP;
    /* The second half of a call, as a disassembler writes it: `jalr %pcrel_lo(f)(ra)`. */
    if (scanned->flags & INDIRECT)
        instruction->target = scanned->operands[scanned->count - 1].symbol;
    if (instruction->flow != FLOW_JUMP) return;
    if (str_is(scanned->stem, "jump")) instruction->target = first->symbol;
    if (scanned->flags & INDIRECT && first[discards].roles == ROLE_LINK) {
        instruction->flow = FLOW_RETURN;
        instruction->traits &= (uint16_t)~TRAIT_INDIRECT;
    }
}

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    if (scanned->count == 0) return;
    if (instruction->flow) note_link(scanned, instruction);
    instruction_note_width(instruction, scanned, scanned->widest);
    if (instruction->vector_bits) instruction->traits |= TRAIT_SCALABLE;
    for (size_t i = 0; i < scanned->count; i++)
        if (scanned->operands[i].memory)
            instruction_note_access(instruction, &scanned->operands[i], scanned->flags);
}

/* The operand that can only be a symbol: the target of `jump`, or the name in gcc's `lw a0, name`
 * and `sw a0, name, a5`. */
static ScannedOperand *symbol_operand(ScannedInstruction *scanned) {
    if (scanned->operation == OP_JUMP && str_is(scanned->stem, "jump")) return scanned->operands;
    bool is_plain = scanned->row->computes && scanned->flags & (LOADS | STORES);
    return is_plain && scanned->count >= 2 ? &scanned->operands[1] : NULL;
}

static const SyntaxSign signs[] = {{".attribute", "\"rv"}, {0}};

const Dialect riscv_dialect = {
    .signs = signs,
    .scan_line = scan_assembly,
    .comment_marks = "#",
    .name_marks = ".$",
    .memory_mark = '(',
    .suffixed_registers = true,
    .stack_pointer = X0 + 2,
    .zero_register = X0,
    .platforms = riscv_platforms,
    .note_target = riscv_note_target,
    .mnemonics = riscv_mnemonics,
    .registers = registers,
    .qualifiers = "e" WIDTHS " m{1,2,4,8} mf{2,4,8} {t,m}{a,u} rne rtz rdn rup rmm dyn "
                  "r w rw ir ow iorw fflags frm fcsr vl vlenb vtype vxrm vxsat vstart",
    .stems = stems,
    .symbol_operand = symbol_operand,
    .refine = refine,
    .refine_decoded = riscv_refine_decoded,
    .refine_computation = riscv_refine_computation,
};
