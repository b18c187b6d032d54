/* LLVM IR.
 *
 *     line = label ":" | [ "%" name "=" ] [ "tail" ] opcode operands | anything else
 *
 * Values are identifiers; types, keywords and the names of metadata fields are qualifiers. */
#include "isa/il/llvm.h"

#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, 0, .words = "call callbr invoke"},
    {OP_JUMP, 0, .words = "br catchret cleanupret"},
    {OP_JUMP, INDIRECT, .words = "indirectbr"},
    {OP_BRANCH, 0, .words = "switch catchswitch"},
    {OP_RETURN, 0, .words = "ret"},
    {OP_TRAP, 0, .words = "unreachable resume"},
    {OP_PLAIN, 0,
     .words =
         "alloca getelementptr phi freeze {extract,insert}value fence cmpxchg atomicrmw va_arg "
         "{landing,catch,cleanup}pad"},
    {OP_COMPUTE, 0,
     .words =
         "{,f}{add,sub,mul} {s,u,f}{div,rem} fneg shl {l,a}shr and or xor {i,f}cmp fp{trunc,ext} "
         "fpto{s,u}i {s,u}itofp"},
    {OP_MOVE, 0,
     .words =
         "load store select shufflevector trunc {s,z}ext bitcast addrspacecast ptrto{int,addr} "
         "inttoptr"},
    {OP_MOVE, ONE_ELEMENT, .words = "{extract,insert}element"},
    {0},
};

typedef struct {
    Scanner *scanner;
    const Word *opcode;
    bool opcode_is_due;
    Str previous; /* the last bare word */
    uint32_t mnemonic, first_label, callee;
    unsigned labels, vector_bits;
    bool scalable, called, in_phi;
} LlvmLine;

static bool is_integer_type(Str word, uint64_t *bits) {
    return str_consume(&word, "i") && str_to_decimal(word, bits);
}

static uint64_t element_bits(Str type) {
    uint64_t bits;
    if (is_integer_type(type, &bits)) return bits;
    if (str_is(type, "half") || str_is(type, "bfloat")) return 16;
    return str_is(type, "float") ? 32 : 64;
}

/* vector = "<" [ "vscale x" ] number "x" type ">" */
static void note_vector(LlvmLine *line) {
    Str rest = str_between(line->scanner->at + 1, line->scanner->end);
    bool scalable = str_consume(&rest, "vscale x ");
    uint64_t count;
    if (!str_consume_decimal(&rest, &count) || !str_consume(&rest, " x ")) return;
    uint64_t bits = element_bits(scanner_name(line->scanner, rest.data));
    bits = MIN(count, UINT16_MAX) * MIN(bits, UINT16_MAX);
    line->vector_bits = MAX(line->vector_bits, (unsigned)bits);
    line->scalable |= scalable;
}

static TokenKind word_kind(LlvmLine *line, Str name) {
    Scanner *scanner = line->scanner;
    const Word *opcode = scanner_find(scanner, PLACE_MNEMONIC, name);
    if (opcode && line->opcode_is_due) {
        line->opcode = opcode;
        line->opcode_is_due = false;
        line->in_phi = str_is(name, "phi");
        line->mnemonic = scanner_count(scanner);
        return STRATA_TOKEN_INSTRUCTION;
    }
    if (line->opcode_is_due && scanner_find(scanner, PLACE_DIRECTIVE, name))
        return STRATA_TOKEN_DIRECTIVE;
    line->opcode_is_due &= str_ends_with(name, "tail");
    /* Names have a sigil, so a bare word is the language's own; capitals mark DWARF's constants. */
    bool keyword = name.data[0] >= 'a' && name.data[0] <= 'z';
    return keyword ? STRATA_TOKEN_QUALIFIER : STRATA_TOKEN_IDENTIFIER;
}

/* The second of a phi's pair: [ %value, %block ]. */
static bool is_incoming_block(const LlvmLine *line, const char *name_end) {
    return line->in_phi &&
           scanner_peek(line->scanner, scanner_skip(line->scanner, name_end, CLASS_BLANK)) == ']';
}

/* %local, @global, $comdat, !metadata, #attributes and ^summary. */
static void scan_sigil(LlvmLine *line) {
    Scanner *scanner = line->scanner;
    const char *at = scanner->at, *name = at + 1;
    bool quoted = scanner_peek(scanner, name) == '"';
    const char *end =
        quoted ? scanner_quoted_end(scanner, name, false) : scanner_skip(scanner, name, CLASS_NAME);
    TokenKind kind = STRATA_TOKEN_IDENTIFIER;
    if (end == name) {
        kind = STRATA_TOKEN_MISC;
    } else if (*at == '!' || *at == '#') {
        if (quoted) kind = STRATA_TOKEN_STRING;
        else if (!is_digit(*name)) kind = STRATA_TOKEN_QUALIFIER;
    } else if (str_is(line->previous, "label") || is_incoming_block(line, end)) {
        kind = STRATA_TOKEN_LABEL;
        if (line->labels++ == 0) line->first_label = scanner_count(scanner);
    } else if (!line->called && scanner_peek(scanner, end) == '(') {
        line->called = true;
        if (*at == '@') line->callee = scanner_count(scanner);
    }
    line->previous = (Str){0};
    scanner_emit(scanner, kind, end);
}

static void scan_piece(LlvmLine *line) {
    Scanner *scanner = line->scanner;
    const char *at = scanner->at, *number_end = scanner_number_end(scanner, at);
    const char *quote = *at == 'c' ? at + 1 : at;
    if (number_end) {
        scanner_emit(scanner, STRATA_TOKEN_NUMBER, number_end);
    } else if (scanner_peek(scanner, quote) == '"') {
        scanner_emit(scanner, STRATA_TOKEN_STRING, scanner_quoted_end(scanner, quote, false));
    } else if (*at && strchr("%@$!#^", *at)) {
        scan_sigil(line);
    } else if (scanner_is(scanner, at, CLASS_NAME)) {
        line->previous = scanner_name(scanner, at);
        scanner_emit(scanner, word_kind(line, line->previous), str_end(line->previous));
    } else {
        if (*at == '<') note_vector(line);
        scanner_emit(scanner, STRATA_TOKEN_MISC, at + 1);
    }
}

static void analyze(const LlvmLine *line, Instruction *instruction) {
    const MnemonicRow *row = &mnemonics[line->opcode->row];
    ScannedInstruction scanned = {.row = row, .operation = row->operation, .flags = row->flags};
    instruction_analyze(&llvm_dialect, &scanned, instruction);
    instruction->mnemonic = line->mnemonic;
    if (instruction->flow == FLOW_CALL) {
        instruction->target = line->callee;
        if (line->callee == NO_TOKEN) instruction->traits |= TRAIT_INDIRECT;
    } else if (instruction->flow && !(scanned.flags & INDIRECT)) {
        instruction->target = line->first_label;
        if (line->labels > 1) instruction->flow = FLOW_BRANCH;
    }
    if (line->vector_bits) instruction_note_width(instruction, &scanned, line->vector_bits);
    if (instruction->vector_bits && line->scalable) instruction->traits |= TRAIT_SCALABLE;
    instruction_mark(instruction, scanner_token(line->scanner, line->mnemonic));
}

static void scan_line(Scanner *scanner, Instruction *instruction) {
    if (!scan_space(scanner)) return;
    const char *at = scanner->at;
    scan_label(scanner, *at == '"' ? scanner_quoted_end(scanner, at, false)
                                   : scanner_skip(scanner, at, CLASS_NAME));
    LlvmLine line = {.scanner = scanner,
                     .opcode_is_due = *at != '@' && *at != '!' && *at != '$',
                     .first_label = NO_TOKEN,
                     .callee = NO_TOKEN};
    while (scan_space(scanner)) scan_piece(&line);
    if (line.opcode) analyze(&line, instruction);
}

static const SyntaxSign signs[] = {{"; ModuleID", "="}, {"source_filename", "="},
                                   {"target ", "= \""}, {"define ", " @"},
                                   {"declare ", " @"},  {0}};

const Dialect llvm_dialect = {
    .signs = signs,
    .scan_line = scan_line,
    .comment_marks = ";",
    .name_marks = ".$-",
    .case_sensitive = true,
    .mnemonics = mnemonics,
    .descriptions = llvm_descriptions,
    .directives = "define declare target source_filename attributes module uselistorder{,_bb}",
};
