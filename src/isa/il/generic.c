/* Text in no syntax that has tables: GIMPLE, MIR, clang's AST, MLIR, and other CPUs' assembly. It
 * goes by the conventions that those share, which is enough to colour them. */
#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

static const MnemonicRow mnemonics[] = {
    {OP_CALL, 0, .words = "call"},
    {OP_JUMP, 0, .words = "goto"},
    {OP_BRANCH, 0, .words = "if switch switchInt"},
    {OP_RETURN, 0, .words = "return"},
    {OP_TRAP, 0, .words = "unreachable resume"},
    {0},
};

/* GIMPLE's `<bb 2>`, `<D.1234>` and `<L0>`; NULL if there is none. */
static const char *angled_label_end(const Scanner *scanner) {
    Str rest = str_between(scanner->at, scanner->end);
    uint64_t number;
    bool found =
        (str_consume(&rest, "<bb ") || str_consume(&rest, "<D.") || str_consume(&rest, "<L")) &&
        str_consume_decimal(&rest, &number) && str_consume(&rest, ">");
    return found ? rest.data : NULL;
}

/* MIR's bb3. */
static bool is_block(Str name) {
    uint64_t number;
    return str_consume(&name, "bb") && str_to_decimal(name, &number);
}

/* `#` before a space also starts GIMPLE's `# x_1 = PHI <...>`, and without one
 * MLIR's attributes. */
static bool starts_comment(const Scanner *scanner) {
    Str rest = str_between(scanner->at, scanner->end);
    return str_starts_with(rest, ";;") ||
           (str_starts_with(rest, "# ") && !str_contains(str_take(rest, 80), "= PHI <"));
}

/* Whether the name is an operation that the tables cannot know: what follows a tab in assembly, a
 * node of clang's tree, or MLIR's dialect.operation. */
static bool is_operation(const Scanner *scanner, Str name) {
    Str before = str_between(scanner->line, name.data);
    char next = scanner_peek(scanner, str_end(name));
    if (!is_letter(name.data[0]) || (next && !is_space(next) && next != '(')) return false;
    if (str_is(before, "\t")) return next != '(' && scanner->end[-1] != ';';
    if (str_ends_with(before, "|-") || str_ends_with(before, "`-")) return true;
    size_t dot = str_find_char(name, '.');
    if (dot >= name.size - 1 || !is_letter(name.data[dot + 1]) || scanner->end[-1] == ';')
        return false;
    before = str_trim_right(before);
    return before.size == 0 || str_ends_with(before, " =");
}

static void scan_word(Scanner *scanner, Instruction *instruction) {
    Str name = scanner_name(scanner, scanner->at);
    const Word *word = scanner_find(scanner, PLACE_MNEMONIC, name);
    bool names_edge = scanner_peek(scanner, str_end(name)) == ':'; /* MIR's [return: bb1] */
    if (instruction->mnemonic == NO_TOKEN && !names_edge && (word || is_operation(scanner, name))) {
        instruction->mnemonic = scanner_count(scanner);
        instruction->flow = word ? mnemonics[word->row].operation : FLOW_NEXT;
        instruction_mark(instruction, scanner_emit(scanner, STRATA_TOKEN_MISC, str_end(name)));
    } else if (word || scanner_find(scanner, PLACE_OPERAND, name)) {
        scanner_emit(scanner, STRATA_TOKEN_QUALIFIER, str_end(name));
    } else {
        bool is_target = str_ends_with(str_between(scanner->line, name.data), "goto ");
        TokenKind kind = is_target || is_block(name) ? STRATA_TOKEN_LABEL : STRATA_TOKEN_IDENTIFIER;
        scanner_emit(scanner, local_label_kind(name, kind), str_end(name));
    }
}

/* A quote that does not open a word, or is never closed, is an apostrophe or a lifetime's mark. */
static const char *quotation_end(const Scanner *scanner) {
    const char *at = scanner->at;
    if (*at == '"') return scanner_quoted_end(scanner, at, true);
    if (*at != '\'' || (at > scanner->line && !is_space(at[-1]) && at[-1] != ':')) return NULL;
    const char *close = memchr(at + 1, '\'', (size_t)(scanner->end - at - 1));
    return close ? close + 1 : NULL;
}

static void scan_piece(Scanner *scanner, Instruction *instruction) {
    const char *at = scanner->at, *end;
    bool sigil =
        (*at == '%' || *at == '@' || *at == '^') && scanner_is(scanner, at + 1, CLASS_NAME);
    if (starts_comment(scanner)) scanner_emit(scanner, STRATA_TOKEN_COMMENT, scanner->end);
    else if ((end = scanner_number_end(scanner, at)))
        scanner_emit(scanner, STRATA_TOKEN_NUMBER, end);
    else if (scanner_is(scanner, at, CLASS_NAME)) scan_word(scanner, instruction);
    else if ((end = quotation_end(scanner))) scanner_emit(scanner, STRATA_TOKEN_STRING, end);
    else if ((end = angled_label_end(scanner))) scanner_emit(scanner, STRATA_TOKEN_LABEL, end);
    else if (!sigil) scanner_emit(scanner, STRATA_TOKEN_MISC, at + 1);
    else
        scanner_emit(scanner, *at == '^' ? STRATA_TOKEN_LABEL : STRATA_TOKEN_IDENTIFIER,
                     scanner_skip(scanner, at + 1, CLASS_NAME));
}

static void scan_line(Scanner *scanner, Instruction *instruction) {
    while (scan_space(scanner)) {
        const char *at = scanner->at;
        Str name = *at == '"' ? str_between(at, scanner_quoted_end(scanner, at, true))
                              : scanner_name(scanner, at);
        if (scan_label(scanner, str_end(name))) continue;
        TokenKind kind = scanner_directive_kind(scanner, name);
        if (kind != STRATA_TOKEN_MISC) scanner_emit(scanner, kind, str_end(name));
        break;
    }
    while (scan_space(scanner)) scan_piece(scanner, instruction);
}

const Dialect generic_dialect = {
    .scan_line = scan_line,
    .name_marks = ".$",
    .case_sensitive = true,
    .mnemonics = mnemonics,
    .qualifiers =
        "void bool _Bool char short int long float double signed unsigned sizetype const "
        "volatile restrict static extern struct union enum class vector else case default "
        "try catch finally PHI MEM fn let mut move copy as debug scope unwind otherwise "
        "{i,u}{1,8,16,32,64,128,size} {f,bf}{16,32,64} index tensor memref true false",
};
