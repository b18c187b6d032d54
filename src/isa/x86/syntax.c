/* x86, in Intel's and AT&T's notation. */
#include "isa/x86/x86.h"

#include "isa/syntax/instruction.h"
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
    {"r{a,c,d,b}x", RAX, ROLE_GENERAL, 0, 1},
    {"e{a,c,d,b}x", RAX, ROLE_GENERAL, 0, 1},
    {"{a,c,d,b}{x,l,h}", RAX, ROLE_GENERAL, 0, 3},
    {"rsp esp sp spl", RSP, ROLE_STACK, 0, 4},
    {"rbp ebp bp bpl", RBP, ROLE_FRAME, 0, 4},
    {"rsi esi si sil rdi edi di dil", RSI, ROLE_GENERAL, 0, 4},
    {"r{8..31}{,d,w,b}", R8, ROLE_GENERAL, 0, 4},
    {"rip eip", RIP, ROLE_PC, 0, 2},
    {"zmm{0..31}", ZMM, ROLE_VECTOR, 512, 1},
    {"ymm{0..31}", ZMM, ROLE_VECTOR, 256, 1},
    {"xmm{0..31}", ZMM, ROLE_VECTOR, 128, 1},
    {"k{0..7}", MASK, ROLE_MASK, 0, 1},
    {"mm{0..7}", MM, ROLE_VECTOR, 64, 1},
    {"st({0..7})", ST, ROLE_OTHER, 0, 1},
    {"st", ST, ROLE_OTHER, 0, 1},
    {"{e,c,s,d,f,g}s", SEGMENT, ROLE_OTHER, 0, 1},
    {"tmm{0..7}", TILE, ROLE_VECTOR, 0, 1},
    {"cr{0..15}", CONTROL, ROLE_OTHER, 0, 1},
    {"dr{0..15}", DEBUG, ROLE_OTHER, 0, 1},
    {"bnd{0..3}", BOUND, ROLE_OTHER, 0, 1},
    {"riz eiz", NO_INDEX, ROLE_ZERO, 0, 2},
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

static void note_memory(const Statement *statement, Instruction *instruction) {
    if (statement->flags & NO_ACCESS) return;
    unsigned stated = statement->flags & (LOADS | STORES);
    for (size_t i = 0; i < statement->count; i++) {
        if (!statement->operands[i].memory) continue;
        unsigned access = LOADS;
        if (stated && (i == 0 || stated == (LOADS | STORES))) access = stated;
        else if (i == 0) access = instruction->simd ? STORES : LOADS | STORES;
        instruction_note_access(instruction, &statement->operands[i], access);
    }
}

/* AT&T marks every indirect destination with a star, even `*table`. */
static bool is_starred(const Statement *statement) {
    return str_is(token_text(statement->line, statement->tokens[statement->operands[0].first]),
                  "*");
}

static void note_destination(const Statement *statement, Instruction *instruction) {
    const Operand *destination = &statement->operands[0];
    if (!destination->roles && !destination->memory && !is_starred(statement)) return;
    instruction_note_indirect(instruction, instruction->flow);
    /* A slot with a name, as in the global offset table, says what it holds. */
    if (!(destination->roles & ~ROLE_PC)) instruction->target = destination->symbol;
}

/* vpternlog's truth tables 0 and 255 ignore its inputs. */
static bool is_constant_logic(const Statement *statement) {
    if (statement->count != 4 || !str_starts_with(statement->name, "vpternlog") ||
        statement->operands[3].number == NO_TOKEN)
        return false;
    Str table = token_text(statement->line, statement->tokens[statement->operands[3].number]);
    str_consume(&table, "$");
    return str_is(table, "255") || str_is(table, "-1") || str_is(table, "0xff") ||
           str_is(table, "0xFF") || str_is(table, "0") || str_is(table, "0x0");
}

/* `xchg ax, ax` and `lea esi, [esi + eiz]` fill gaps in code that predates the long nop. */
static bool is_filler(const Statement *statement) {
    if (statement->count != 2) return false;
    const Operand *to = &statement->operands[0], *from = &statement->operands[1];
    if (!str_equal(to->register_text, from->register_text)) return false;
    if (str_starts_with(statement->name, "xchg")) return str_is(to->register_text, "ax");
    return statement->flags & NO_ACCESS && from->roles & ROLE_ZERO && from->number == NO_TOKEN;
}

static void refine(const Statement *statement, Instruction *instruction) {
    /* movsd and cmpsd are string instructions too, and AT&T's movq is also a plain move. */
    if (statement->roles & ROLE_VECTOR)
        instruction_note_width(instruction, statement,
                               statement->operation == OP_COMPUTE ? 0 : statement->widest);
    if (instruction->simd && is_constant_logic(statement))
        instruction->simd = STRATA_SIMD_INFRASTRUCTURE;
    if (statement->count && (instruction->flow == FLOW_CALL || instruction->flow == FLOW_JUMP))
        note_destination(statement, instruction);
    if (statement->roles & (ROLE_STACK | ROLE_FRAME)) note_memory(statement, instruction);
    if (is_filler(statement)) instruction->traits |= TRAIT_PADDING;
}

#define X86_DIALECT                                                                         \
    .scan_line = scan_assembly, .comment_marks = "#", .name_marks = ".$",                   \
    .mnemonics = x86_mnemonics, .registers = registers, .descriptions = x86_descriptions,   \
    .braced_qualifiers = "z sae r{n,d,u,z} 1to{2,4,8,16,32} vex{,2,3} evex rex{,2} nf dfv " \
                         "disp{8,16,32} load store",                                        \
    .stems = stems, .refine = refine

const Dialect intel_dialect = {
    X86_DIALECT,
    .memory_mark = '[',
    .leading_qualifiers = true,
    .qualifiers = "{,t}byte {,d,f,q,o,x,t,mm,xmm,ymm,zmm}word ptr offset flat short bcst",
};

const Dialect att_dialect = {
    X86_DIALECT,
    .immediate_mark = '$',
    .memory_mark = '(',
    .marked_registers = true,
    .destination_last = true,
};
