/* Lines of assembly.
 *
 *     line      = statement { ";" statement } [ comment ]
 *     statement = { label ":" } [ directive arguments | name "=" arguments
 *                               | { prefix } mnemonic operands ]
 */
#include "isa/syntax/classify.h"
#include "isa/syntax/operands.h"

size_t stem_before_dot(Str name, Str stems[MOST_STEMS]) {
    stems[0] = str_cut(&name, '.');
    return 1;
}

ScannedOperand *literal_operand(ScannedInstruction *scanned) {
    if (!(scanned->flags & LOADS) || scanned->count < 2) return NULL;
    for (size_t i = 0; i < scanned->count; i++)
        if (scanned->operands[i].memory) return NULL;
    return &scanned->operands[scanned->count - 1];
}

const Word *find_mnemonic(const Tokenizer *tokenizer, Str name, Str *stem) {
    const Dialect *dialect = tokenizer->dialect;
    const Word *word = vocabulary_find(&tokenizer->vocabulary, PLACE_MNEMONIC, *stem = name);
    if (word || !dialect->stems) return word;
    Str stems[MOST_STEMS];
    for (size_t count = dialect->stems(name, stems), i = 0; !word && i < count; i++)
        word = vocabulary_find(&tokenizer->vocabulary, PLACE_MNEMONIC, *stem = stems[i]);
    return word;
}

/* What may be a label, a directive or a mnemonic: a name, a number or a string. */
static inline Str head_at(const Scanner *scanner, const char *at) {
    if (scanner_peek(scanner, at) != '"') return scanner_symbol(scanner, at);
    return str_between(at, scanner_quoted_end(scanner, at, true));
}

static inline TokenKind head_kind(const Scanner *scanner, Str head) {
    if (head.size == 0) return STRATA_TOKEN_MISC;
    char next = scanner_peek(scanner, scanner_skip(scanner, str_end(head), CLASS_BLANK));
    if (next == ':' && scanner_label_colon(scanner, str_end(head)))
        return local_label_kind(head, STRATA_TOKEN_LABEL);
    if (next == '=') return STRATA_TOKEN_IDENTIFIER;
    if (head.data[0] == '.') return scanner_directive_kind(scanner, head);
    return is_letter(head.data[0]) ? STRATA_TOKEN_INSTRUCTION : STRATA_TOKEN_MISC;
}

/* x86's {vex} and its like, which choose an encoding. Empty if there is none. */
static Str braced_prefix_at(const Scanner *scanner, const char *at) {
    if (scanner_peek(scanner, at) != '{') return (Str){at, 0};
    Str name = scanner_name(scanner, at + 1);
    const Word *word = scanner_find(scanner, PLACE_OPERAND, name);
    bool found = word && word->braced && scanner_peek(scanner, str_end(name)) == '}';
    return (Str){at, found ? name.size + 2 : 0};
}

static ScannedOperand *find_symbol_operand(const Dialect *dialect, ScannedInstruction *scanned) {
    if (scanned->count == 0) return NULL;
    if (scanned->flags & TAKES_SYMBOL) return &scanned->operands[scanned->count - 1];
    return dialect->symbol_operand ? dialect->symbol_operand(scanned) : NULL;
}

/* Turns a register or a keyword into a symbol, in an operand that can only be one: in `call f1`, f1
 * is not the register. */
static void claim_symbol(Scanner *scanner, ScannedInstruction *scanned) {
    ScannedOperand *operand = find_symbol_operand(scanner->tokenizer->dialect, scanned);
    if (!operand) return;
    Token *token = scanner_token(scanner, operand->first);
    bool known = token->kind == STRATA_TOKEN_REGISTER || token->kind == STRATA_TOKEN_QUALIFIER;
    if (!known || !is_letter(scanner->line[token->offset]) || operand->memory) return;
    token->kind = STRATA_TOKEN_IDENTIFIER;
    token->family = 0;
    *operand =
        (ScannedOperand){.first = operand->first, .symbol = operand->first, .number = NO_TOKEN};
    scanned->roles = 0;
    for (size_t i = 0; i < scanned->count; i++) scanned->roles |= scanned->operands[i].roles;
    if (!(scanned->roles & ROLE_VECTOR)) scanned->widest = 0;
}

static void reverse_operands(ScannedInstruction *scanned) {
    for (size_t i = 0, j = scanned->count; i + 1 < j; i++, j--) {
        ScannedOperand first = scanned->operands[i];
        scanned->operands[i] = scanned->operands[j - 1];
        scanned->operands[j - 1] = first;
    }
}

/* Scans a mnemonic and its operands, or a prefix alone. Returns whether it was the latter. */
static bool scan_instruction(Scanner *scanner, Str name, Instruction *instruction) {
    const Dialect *dialect = scanner->tokenizer->dialect;
    ScannedInstruction scanned;
    const Word *word = find_mnemonic(scanner->tokenizer, name, &scanned.stem);
    if (!word && dialect->free_form) {
        scan_arguments(scanner, name);
        return false;
    }
    uint32_t mnemonic = scanner_count(scanner);
    scanner_emit(scanner, word ? STRATA_TOKEN_INSTRUCTION : STRATA_TOKEN_IDENTIFIER, str_end(name));
    instruction->mnemonic = mnemonic;
    const MnemonicRow *row = word ? &dialect->mnemonics[word->row] : NULL;
    if (row && row->operation == OP_PREFIX) return true;
    scanned.name = name;
    scan_operands(scanner, &scanned);
    if (!row || scanner->failed) return false;

    if (dialect->destination_last) reverse_operands(&scanned);
    scanned.line = str_between(scanner->line, scanner->end);
    scanned.tokens = scanner_token(scanner, 0);
    scanned.token_count = scanner_count(scanner);
    scanned.row = row;
    scanned.operation = row->operation;
    scanned.flags = row->flags;
    claim_symbol(scanner, &scanned);
    instruction_analyze(dialect, &scanned, instruction);
    instruction->mnemonic = mnemonic;
    instruction_mark(instruction, scanner_token(scanner, mnemonic));
    return false;
}

/* Whether the semicolon at the cursor separates statements, as for GNU's assembler, or starts a
 * comment, as for Apple's and NASM. What follows it decides. */
static bool separates_statements(const Scanner *scanner) {
    const char *next = scanner_skip(scanner, scanner->at + 1, CLASS_BLANK);
    if (next == scanner->end || scanner_is(scanner, next, CLASS_COMMENT)) return true;
    Str head = head_at(scanner, next), stem;
    TokenKind kind = head_kind(scanner, head);
    if (kind == STRATA_TOKEN_INSTRUCTION) return find_mnemonic(scanner->tokenizer, head, &stem);
    return kind_is_directive(kind) || kind_is_label(kind);
}

static bool opens_comment(char first_of_line) {
    return first_of_line == '#' || first_of_line == ';';
}

static void scan_other(Scanner *scanner) {
    Str prefix = braced_prefix_at(scanner, scanner->at);
    if (prefix.size) scanner_emit(scanner, STRATA_TOKEN_QUALIFIER, str_end(prefix));
    else if (*scanner->at != ';') scan_arguments(scanner, prefix);
    else if (separates_statements(scanner))
        scanner_emit(scanner, STRATA_TOKEN_MISC, scanner->at + 1);
    else scanner_emit(scanner, STRATA_TOKEN_COMMENT, scanner->end);
}

void scan_assembly(Scanner *scanner, Instruction *instruction) {
    if (scan_space(scanner) && opens_comment(*scanner->at))
        scanner_emit(scanner, STRATA_TOKEN_COMMENT, scanner->end);
    bool settled = false;
    while (scan_space(scanner)) {
        Str head = head_at(scanner, scanner->at);
        TokenKind kind = head_kind(scanner, head);
        if (kind == STRATA_TOKEN_INSTRUCTION) {
            /* Of several on a line, the first that sends control elsewhere matters most. */
            Instruction found = NO_INSTRUCTION;
            bool prefix = scan_instruction(scanner, head, &found);
            if (!settled || (found.flow && !instruction->flow)) *instruction = found;
            settled |= !prefix;
        } else if (kind_is_label(kind)) {
            scan_label(scanner, str_end(head));
        } else if (kind_is_directive(kind)) {
            scanner_emit(scanner, kind, str_end(head));
            scan_arguments(scanner, head);
        } else {
            scan_other(scanner);
        }
    }
}

static bool is_comment_at(const Scanner *scanner, const char *at) {
    if (*at != '/') return opens_comment(*at) || scanner_is(scanner, at, CLASS_COMMENT);
    return scanner_peek(scanner, at + 1) == '/' || scanner_peek(scanner, at + 1) == '*';
}

LineStart line_start(const Tokenizer *tokenizer, Str line) {
    if (line.size == 0) return (LineStart){STRATA_TOKEN_NEWLINE, line, line};
    if (UNLIKELY(line.data[0] == '\xef')) line = str_skip_bom(line);
    const Scanner scanner = {.tokenizer = tokenizer, .line = line.data, .end = str_end(line)};
    const char *at = scanner_skip(&scanner, line.data, CLASS_BLANK);
    Str head = head_at(&scanner, at);
    TokenKind kind = head_kind(&scanner, head);
    const char *rest = str_end(head);
    if (kind_is_label(kind)) {
        rest = scanner_label_colon(&scanner, rest) + 1;
    } else if (at == scanner.end) {
        kind = STRATA_TOKEN_NEWLINE;
    } else if (head.size == 0) {
        bool comment = is_comment_at(&scanner, at);
        head = comment ? str_between(at, scanner.end) : braced_prefix_at(&scanner, at);
        if (head.size) kind = comment ? STRATA_TOKEN_COMMENT : STRATA_TOKEN_INSTRUCTION;
        else head.size = 1;
        rest = str_end(head);
    }
    return (LineStart){kind, head, str_between(rest, scanner.end)};
}
