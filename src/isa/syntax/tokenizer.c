/* The public face of the tokenizers. */
#include "base/error.h"
#include "base/text/patterns.h"
#include "isa/syntax/classify.h"
#include "isa/syntax/scanner.h"

static const struct {
    const char *name;
    const Dialect *dialect;
} syntaxes[] = {
#define DIALECT(value, name, is_assembly) [value] = {#name, &name##_dialect},
#include "isa/dialects.def"
#undef DIALECT
};

const Dialect *dialect_of(Syntax syntax) {
    return (size_t)syntax < COUNT_OF(syntaxes) ? syntaxes[syntax].dialect : NULL;
}

const char *strata_syntax_name(strata_syntax syntax) {
    return dialect_of(syntax) ? syntaxes[syntax].name : NULL;
}

bool strata_syntax_from_name(const char *name, strata_syntax *syntax) {
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        if (strcmp(name, syntaxes[i].name) != 0) continue;
        *syntax = (strata_syntax)i;
        return true;
    }
    return false;
}

const char *strata_token_kind_name(strata_token_kind kind) {
    static const char *const names[] = {
        [STRATA_TOKEN_MISC] = "misc",
        [STRATA_TOKEN_DIRECTIVE] = "directive",
        [STRATA_TOKEN_DATA_DIRECTIVE] = "data_directive",
        [STRATA_TOKEN_SOURCE_FILE] = "source_file",
        [STRATA_TOKEN_SOURCE_LOCATION] = "source_location",
        [STRATA_TOKEN_LABEL] = "label",
        [STRATA_TOKEN_FUNCTION_BEGIN] = "function_begin",
        [STRATA_TOKEN_FUNCTION_END] = "function_end",
        [STRATA_TOKEN_IDENTIFIER] = "identifier",
        [STRATA_TOKEN_QUALIFIER] = "qualifier",
        [STRATA_TOKEN_INSTRUCTION] = "instruction",
        [STRATA_TOKEN_CALL] = "call",
        [STRATA_TOKEN_BRANCH] = "branch",
        [STRATA_TOKEN_JUMP] = "jump",
        [STRATA_TOKEN_RETURN] = "return",
        [STRATA_TOKEN_SIMD] = "simd",
        [STRATA_TOKEN_REGISTER] = "register",
        [STRATA_TOKEN_NUMBER] = "number",
        [STRATA_TOKEN_STRING] = "string",
        [STRATA_TOKEN_COMMENT] = "comment",
        [STRATA_TOKEN_NEWLINE] = "newline",
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

const char *strata_simd_name(strata_simd simd) {
    static const char *const names[] = {
        [STRATA_SIMD_PACKED] = "packed",
        [STRATA_SIMD_SCALAR] = "scalar",
        [STRATA_SIMD_INFRASTRUCTURE] = "infrastructure",
    };
    return (size_t)simd < COUNT_OF(names) ? names[simd] : NULL;
}

static void mark_class(Tokenizer *tokenizer, const char *bytes, uint8_t class) {
    for (; bytes && *bytes; bytes++) tokenizer->classes[(uint8_t)*bytes] = class;
}

static void classify_bytes(Tokenizer *tokenizer) {
    for (unsigned byte = 0; byte < COUNT_OF(tokenizer->classes); byte++) {
        char c = (char)byte;
        if (is_space(c)) tokenizer->classes[byte] = CLASS_BLANK;
        if (is_letter(c) || is_digit(c) || c == '_' || byte >= 0x80)
            tokenizer->classes[byte] = CLASS_NAME;
    }
    mark_class(tokenizer, tokenizer->dialect->name_marks, CLASS_NAME);
    mark_class(tokenizer, tokenizer->dialect->comment_marks, CLASS_COMMENT);
    mark_class(tokenizer, "/", CLASS_COMMENT);
}

strata_tokenizer *strata_tokenizer_create(strata_syntax syntax, strata_error *error) {
    const Dialect *dialect = dialect_of(syntax);
    if (!dialect) {
        error_set(error, STRATA_BAD_INPUT, "there is no syntax numbered %d", (int)syntax);
        return NULL;
    }
    Tokenizer *tokenizer = calloc(1, sizeof *tokenizer);
    if (!tokenizer || !vocabulary_init(&tokenizer->vocabulary, dialect)) {
        strata_tokenizer_destroy(tokenizer);
        error_set_no_memory(error);
        return NULL;
    }
    tokenizer->syntax = syntax;
    tokenizer->dialect = dialect;
    classify_bytes(tokenizer);
    return tokenizer;
}

void strata_tokenizer_destroy(strata_tokenizer *tokenizer) {
    if (tokenizer) vocabulary_deinit(&tokenizer->vocabulary);
    free(tokenizer);
}

Syntax tokenizer_syntax(const Tokenizer *tokenizer) {
    return tokenizer->syntax;
}

const char *strata_family_name(const strata_tokenizer *tokenizer, unsigned family) {
    return vocabulary_family_name(&tokenizer->vocabulary, family);
}

/* Leaves room in a token's offset for the line's CRLF. */
#define LONGEST_LINE (UINT32_MAX - 2)

static void scan_line(Scanner *scanner, Str line, Instruction *instruction) {
    scanner->line = scanner->at = line.data;
    scanner->end = str_end(line);
    scanner->first = scanner->tokens->count;
    if (UNLIKELY(scanner->in_comment)) scan_open_comment(scanner, line.data);
    else if (UNLIKELY(str_starts_with(line, "\xef\xbb\xbf")))
        scanner_emit(scanner, STRATA_TOKEN_MISC, str_skip_bom(line).data)->blank = true;
    scanner->tokenizer->dialect->scan_line(scanner, instruction);
}

const Word *find_register(const Tokenizer *tokenizer, Str text) {
    str_consume(&text, "%");
    if (tokenizer->dialect->suffixed_registers) text = str_cut(&text, '.');
    const Word *word = vocabulary_find(&tokenizer->vocabulary, PLACE_OPERAND, text);
    return word && word->family ? word : NULL;
}

uint8_t register_named(const Tokenizer *tokenizer, Str name) {
    const Word *word = vocabulary_find(&tokenizer->vocabulary, PLACE_OPERAND, name);
    return word ? word->family : 0;
}

bool tokenize_line(const Tokenizer *tokenizer, Str line, Tokens *tokens, Instruction *instruction) {
    Instruction unused;
    if (!instruction) instruction = &unused;
    *instruction = NO_INSTRUCTION;
    if (line.size > LONGEST_LINE) return false;
    Scanner scanner = {.tokenizer = tokenizer, .tokens = tokens};
    if (line.size) scan_line(&scanner, line, instruction);
    return !scanner.failed;
}

bool strata_tokenize(const strata_tokenizer *tokenizer, const char *text, size_t size,
                     strata_line_visitor *visit, void *context, strata_error *error) {
    Tokens tokens = {0};
    Scanner scanner = {.tokenizer = tokenizer, .tokens = &tokens};
    bool fits = true;
    for (Str rest = {text, size}; rest.size;) {
        size_t newline = str_find_char(rest, '\n');
        Str line = str_take(rest, newline);
        if (newline != STR_NONE && str_ends_with(line, "\r")) line.size--;
        if (!(fits = line.size <= LONGEST_LINE)) break;

        Instruction unused = NO_INSTRUCTION;
        tokens.count = 0;
        scan_line(&scanner, line, &unused);
        if (newline != STR_NONE)
            scanner_emit(&scanner, STRATA_TOKEN_NEWLINE, rest.data + newline + 1);
        if (scanner.failed || !visit(context, line.data, tokens.items, tokens.count)) break;
        rest = str_between(scanner.at, str_end(rest));
    }
    array_deinit(&tokens);
    if (!fits) return FAIL(error, STRATA_OVER_LIMIT, "a line is 4 GiB or longer");
    return !scanner.failed || FAIL_NO_MEMORY(error);
}

static const char *find_description(const Dialect *dialect, Str name) {
    for (const Description *row = dialect->descriptions; row->words; row++)
        if (pattern_matches(row->words, name)) return row->text;
    return NULL;
}

static bool is_listed(const Dialect *dialect, Str name) {
    for (const MnemonicRow *row = dialect->mnemonics; row->words; row++)
        if (pattern_matches(row->words, name)) return true;
    return false;
}

const char *strata_describe_instruction(strata_syntax syntax, const char *mnemonic, size_t size) {
    const Dialect *dialect = dialect_of(syntax);
    if (!dialect || !dialect->descriptions || size == 0 || size > LONGEST_WORD) return NULL;
    char lower[LONGEST_WORD];
    for (size_t i = 0; i < size; i++) lower[i] = to_lower(mnemonic[i]);
    Str name = {lower, size}, stems[MOST_STEMS];
    const char *text = find_description(dialect, name);
    /* A mnemonic in its own right is not a variant of a shorter one. */
    if (text || !dialect->stems || is_listed(dialect, name)) return text;
    for (size_t count = dialect->stems(name, stems), i = 0; !text && i < count; i++)
        text = find_description(dialect, stems[i]);
    return text;
}
