/* x86, in Intel's and AT&T's notation. */
#include "isa/x86/x86.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

enum {
    RAX = 1,
    RSP = RAX + 4,
    RBP,
    RSI,
    R8 = RAX + 8,
    RIP = RAX + 32,
    ZMM,
    MASK = ZMM + 32,
    MM = MASK + 8,
    ST = MM + 8,
    SEGMENT = ST + 8,
    TILE = SEGMENT + 6,
    CONTROL = TILE + 8,
    DEBUG = CONTROL + 16,
    BOUND = DEBUG + 16,
    NO_INDEX = BOUND + 4,
};

static const RegisterRow registers[] = {
    {"{r,e,}ax al {r,e,}cx cl {r,e,}dx dl {r,e,}bx bl", RAX, ROLE_GENERAL, 4, {8, 4, 2, 1}},
    {"{a,c,d,b}h", RAX, ROLE_GENERAL | ROLE_HIGH_BYTE, 1, {1}},
    {"rsp esp sp spl", RSP, ROLE_STACK, 4, {8, 4, 2, 1}},
    {"rbp ebp bp bpl", RBP, ROLE_FRAME, 4, {8, 4, 2, 1}},
    {"rsi esi si sil rdi edi di dil", RSI, ROLE_GENERAL, 4, {8, 4, 2, 1}},
    {"r{8..31}{,d,w,b}", R8, ROLE_GENERAL, 4, {8, 4, 2, 1}},
    {"rip eip", RIP, ROLE_PC, 2, {8, 4}},
    {"zmm{0..31}", ZMM, ROLE_VECTOR, 1, {64}},
    {"ymm{0..31}", ZMM, ROLE_VECTOR, 1, {32}},
    {"xmm{0..31}", ZMM, ROLE_VECTOR, 1, {16}},
    {"k{0..7}", MASK, ROLE_MASK, 1, {8}},
    {"mm{0..7}", MM, ROLE_VECTOR, 1, {8}},
    {"st({0..7})", ST, ROLE_OTHER, 1, {10}},
    {"st", ST, ROLE_OTHER, 1, {10}},
    {"{e,c,s,d}s", SEGMENT, ROLE_OTHER, 1, {2}},
    {"{f,g}s", SEGMENT + 4, ROLE_OTHER | ROLE_SEGMENT, 1, {2}},
    {"tmm{0..7}", TILE, ROLE_VECTOR, 1, {64}}, /* the size of a row */
    {"cr{0..15}", CONTROL, ROLE_OTHER, 1, {0}},
    {"dr{0..15}", DEBUG, ROLE_OTHER, 1, {0}},
    {"bnd{0..3}", BOUND, ROLE_OTHER, 1, {16}},
    {"riz eiz", NO_INDEX, ROLE_ZERO, 2, {8, 4}},
    {0},
};

/* AT&T adds the operands' size to a mnemonic: addl, fildll, vcvtpd2psy. */
static size_t stems(Str name, Str found[MOST_STEMS]) {
    const char *sizes = to_lower(name.data[0]) == 'f' ? "wlqst" : "bwlqxyz";
    if (name.size < 3 || !strchr(sizes, to_lower(name.data[name.size - 1]))) return 0;
    found[0] = str_take(name, name.size - 1);
    found[1] = str_take(name, name.size - 2);
    return str_ends_with(name, "ll") ? 2 : 1;
}

static void note_memory(const ScannedInstruction *scanned, Instruction *instruction) {
    const char *form = row_form(scanned->row, scanned->count);
    for (size_t i = 0; i < scanned->count; i++) {
        if (!scanned->operands[i].memory || scanned->flags & NO_ACCESS) continue;
        char letter = form ? form_letter(form, i) : 'u';
        unsigned access = letter == 'r' ? LOADS : letter == 'u' ? LOADS | STORES : STORES;
        if (!form && i) access = LOADS;
        if (scanned->flags & (LOADS | STORES)) access = scanned->flags;
        instruction_note_access(instruction, &scanned->operands[i], access);
    }
}

/* AT&T marks every indirect destination with a star, even `*table`. */
static bool is_starred(const ScannedInstruction *scanned) {
    return str_is(token_text(scanned->line, scanned->tokens[scanned->operands[0].first]), "*");
}

static void note_destination(const ScannedInstruction *scanned, Instruction *instruction) {
    const ScannedOperand *destination = &scanned->operands[0];
    if (!destination->roles && !destination->memory && !is_starred(scanned)) return;
    instruction_note_indirect(instruction, instruction->flow);
    /* If it goes through a named slot, as in the global offset table, that name is the target. */
    if (!(destination->roles & ~ROLE_PC)) instruction->target = destination->symbol;
}

/* vpternlog's truth tables 0 and 255 ignore its inputs. */
static bool is_constant_logic(const ScannedInstruction *scanned) {
    if (scanned->count != 4 || !str_starts_with(scanned->name, "vpternlog") ||
        scanned->operands[3].number == NO_TOKEN)
        return false;
    Str table = token_text(scanned->line, scanned->tokens[scanned->operands[3].number]);
    str_consume(&table, "$");
    return str_is(table, "255") || str_is(table, "-1") || str_is(table, "0xff") ||
           str_is(table, "0xFF") || str_is(table, "0") || str_is(table, "0x0");
}

/* `xchg ax, ax` and `lea esi, [esi + eiz]` fill gaps in code that predates the long nop. */
static bool is_filler(const ScannedInstruction *scanned) {
    if (scanned->count != 2) return false;
    const ScannedOperand *to = &scanned->operands[0], *from = &scanned->operands[1];
    if (!str_equal(to->register_text, from->register_text)) return false;
    if (str_starts_with(scanned->name, "xchg")) return str_is(to->register_text, "ax");
    return scanned->flags & NO_ACCESS && from->roles & ROLE_ZERO && from->number == NO_TOKEN;
}

static void refine(const ScannedInstruction *scanned, Instruction *instruction) {
    /* movsd and cmpsd are string instructions too, and AT&T's movq is also a plain move. */
    if (scanned->roles & ROLE_VECTOR)
        instruction_note_width(instruction, scanned,
                               scanned->operation == OP_COMPUTE ? 0 : scanned->widest);
    if (instruction->simd && is_constant_logic(scanned))
        instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
    if (scanned->count && (instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP))
        note_destination(scanned, instruction);
    if (scanned->roles & (ROLE_STACK | ROLE_FRAME)) note_memory(scanned, instruction);
    if (is_filler(scanned)) instruction->traits |= TRAIT_PADDING;
}

#define X86_DIALECT                                                                             \
    .scan_line = scan_assembly, .comment_marks = "#", .name_marks = ".$",                       \
    .mnemonics = x86_mnemonics, .registers = registers, .descriptions = x86_descriptions,       \
    .braced_qualifiers = "z sae r{n,d,u,z} 1to{2,4,8,16,32} vex{,2,3} evex rex{,2} nf dfv "     \
                         "disp{8,16,32} load store",                                            \
    .platforms = x86_platforms, .note_target = x86_note_target, .stack_pointer = RSP,           \
    .zero_register = NO_INDEX, .braces_decorate = true, .bare_addresses = true, .stems = stems, \
    .refine = refine, .refine_decoded = x86_refine_decoded,                                     \
    .refine_computation = x86_refine_computation

static const SyntaxSign intel_signs[] = {{".intel_syntax", NULL}, {0}};

const Dialect intel_dialect = {
    .signs = intel_signs,
    .yields_to = STRATA_SYNTAX_ATT,
    X86_DIALECT,
    .memory_mark = '[',
    .is_symbol = intel_is_symbol,
    .symbol_operand = intel_symbol_operand,
    .qualifiers = "{,t}byte {,d,f,q,o,x,t,mm,xmm,ymm,zmm}word ptr offset flat short bcst",
};

static const SyntaxSign att_signs[] = {{".att_syntax", NULL}, {0}};

const Dialect att_dialect = {
    .signs = att_signs,
    X86_DIALECT,
    .immediate_mark = '$',
    .memory_mark = '(',
    .marked_registers = true,
    .destination_last = true,
};
