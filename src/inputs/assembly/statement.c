#include "inputs/assembly/statement.h"

#include "base/text/word_set.h"
#include "names/parts.h"

#define MAX_LINES_PEEKED 16

void statement_reader_init(StatementReader *reader, const Tokenizer *tokenizer,
                           const StrMap *code_sections, Str text) {
    *reader =
        (StatementReader){.tokenizer = tokenizer, .code_sections = code_sections, .text = text};
}

void statement_reader_deinit(StatementReader *reader) {
    array_deinit(&reader->tokens);
}

Str statement_take_operand(Str *rest) {
    Str text = str_trim_left(*rest);
    size_t size = 0;
    if (str_starts_with(text, "\"")) {
        for (size = 1; size < text.size && text.data[size] != '"'; size++)
            size += text.data[size] == '\\';
        size++;
    } else {
        while (size < text.size && text.data[size] != ',' && !is_space(text.data[size])) size++;
    }
    *rest = str_trim_left(str_skip(text, size));
    str_consume(rest, ",");
    return str_take(text, size);
}

static Str take_section_name(Str *rest) {
    Str name = statement_take_operand(rest);
    /* Mach-O names a segment first. */
    if (str_is(name, "__TEXT")) name = statement_take_operand(rest);
    if (str_consume(&name, "\"")) name.size -= str_ends_with(name, "\"");
    return name;
}

Str statement_code_section(const AsmStatement *statement) {
    Str rest = statement->rest, name = take_section_name(&rest);
    Str flags = statement_take_operand(&rest);
    return str_starts_with(flags, "\"") && str_contains(flags, "x") ? name : (Str){0};
}

/* [".visible" | ".weak"] (".func" ["(" result ")"] | ".entry") NAME "("
 * A prototype has its bracket on the next line. */
static Str ptx_function_name(Str text) {
    Str word = statement_take_operand(&text);
    if (!str_is(word, ".func") && !str_is(word, ".entry")) word = statement_take_operand(&text);
    if (!str_is(word, ".func") && !str_is(word, ".entry")) return (Str){0};
    if (str_starts_with(text, "(")) text = str_trim_left(str_skip(text, bracket_group_size(text)));
    NameParts parts;
    Str rest = text;
    if (!name_take(&rest, &parts) || !parts.own.parameters.size) return (Str){0};
    return str_between(text.data, parts.own.parameters.data);
}

Str statement_function_name(const AsmStatement *statement) {
    Str name = statement->head, rest = statement->rest;
    if (str_is(name, ".visible") || str_is(name, ".func") || str_is(name, ".entry") ||
        str_is(name, ".weak"))
        return ptx_function_name(statement->text);
    if (!str_is(name, ".csect")) return (Str){0};
    name = statement_take_operand(&rest);
    bool is_own = str_ends_with(name, "[PR]") && str_starts_with(name, ".") &&
                  !word_matches(name, ".text[PR] ..text..[PR]");
    return is_own ? str_take(name, name.size - strlen("[PR]")) : (Str){0};
}

/* .csect NAME[CLASS] */
static AsmSectionKind content_of_csect(Str rest) {
    Str name = statement_take_operand(&rest);
    if (str_ends_with(name, "[PR]")) return HOLDS_CODE;
    if (str_ends_with(name, "[DS]") || str_contains(name, "except_table")) return HOLDS_METADATA;
    return str_ends_with(name, "[RO]") ? HOLDS_CONSTANTS : HOLDS_VARIABLES;
}

static AsmSectionKind content_of_section(const StatementReader *reader,
                                         const AsmStatement *statement) {
    static const struct {
        const char *prefix;
        AsmSectionKind content;
    } contents[] = {
        {".text", HOLDS_CODE},
        {"__text", HOLDS_CODE},
        {"__StaticInit", HOLDS_CODE},
        {".debug", HOLDS_DEBUG},
        {".zdebug", HOLDS_DEBUG},
        {"__DWARF", HOLDS_DEBUG},
        {".gnu.debuglto_", HOLDS_DEBUG},
        {".rodata", HOLDS_CONSTANTS},
        {".srodata", HOLDS_CONSTANTS},
        {".rdata", HOLDS_CONSTANTS},
        {".data.rel.ro", HOLDS_CONSTANTS},
        {"__const", HOLDS_CONSTANTS},
        {"__cstring", HOLDS_CONSTANTS},
        {"__literal", HOLDS_CONSTANTS},
        {".toc", HOLDS_CONSTANTS},
        {".opd", HOLDS_DESCRIPTORS},
        {".gcc_except_table", HOLDS_METADATA},
        {"__gcc_except_tab", HOLDS_METADATA},
        {".eh_frame", HOLDS_METADATA},
        {".xdata", HOLDS_METADATA},
        {".ARM.ex", HOLDS_METADATA},
        {".note", HOLDS_METADATA},
        {".gnu.lto_", HOLDS_METADATA},
        {".llvm", HOLDS_METADATA},
        {".custom_section", HOLDS_METADATA},
    };
    Str rest = statement->rest, name = take_section_name(&rest);
    for (size_t i = 0; i < COUNT_OF(contents); i++)
        if (str_starts_with(name, contents[i].prefix)) return contents[i].content;
    bool is_code =
        statement_code_section(statement).size || str_map_find(reader->code_sections, name);
    return is_code ? HOLDS_CODE : HOLDS_VARIABLES;
}

/* Updates the reader's current section if the directive changes it, and returns whether it does. */
static bool follow_section(StatementReader *reader, const AsmStatement *statement) {
    Str name = statement->head;
    bool pushes = str_is(name, ".pushsection");
    AsmSectionKind content;
    if (pushes || str_is(name, ".section")) content = content_of_section(reader, statement);
    else if (str_is(name, ".text")) content = HOLDS_CODE;
    else if (str_is(name, ".data") || str_is(name, ".bss")) content = HOLDS_VARIABLES;
    else if (str_is(name, ".csect")) content = content_of_csect(statement->rest);
    else if (str_is(name, ".toc") || str_is(name, ".rdata")) content = HOLDS_CONSTANTS;
    else if (str_is(name, ".dwsect")) content = HOLDS_DEBUG;
    else if (str_is(name, ".subsection")) content = reader->content;
    else if (str_is(name, ".previous")) content = reader->previous_content;
    else if (str_is(name, ".popsection") && reader->pushed_count)
        content = reader->pushed[--reader->pushed_count];
    else return false;
    if (pushes && reader->pushed_count < MAX_PUSHED_SECTIONS)
        reader->pushed[reader->pushed_count++] = (uint8_t)reader->content;
    reader->previous_content = reader->content;
    reader->content = content;
    return true;
}

/* `lock; xadd` is one instruction. */
static bool is_prefix(Str word) {
    return str_is(word, "lock") || (str_starts_with(word, "rep") && word.size <= strlen("repne"));
}

/* Where the semicolon that ends the first statement is, or STR_NONE. Only the tokenizer knows
 * which are in strings and comments. */
static size_t find_separator(StatementReader *reader, Str text) {
    reader->tokens.count = 0;
    reader->failed |= !tokenize_line(reader->tokenizer, text, &reader->tokens, NULL);
    for (size_t i = 0; i < reader->tokens.count; i++) {
        Token token = reader->tokens.items[i];
        size_t at = str_find_char(token_text(text, token), ';');
        if (token.kind == STRATA_TOKEN_MISC && at != STR_NONE &&
            !is_prefix(str_trim(str_take(text, token.offset + at))))
            return token.offset + at;
    }
    return STR_NONE;
}

/* Ends the statement at its `;`, and leaves the rest of the line pending. Ever longer prefixes are
 * tokenized, so that a line of many statements is not read in full once for each. */
static void cut_at_separator(StatementReader *reader, AsmStatement *statement) {
    Str text = statement->text;
    if (statement->kind == STRATA_TOKEN_COMMENT || statement->kind == STRATA_TOKEN_SOURCE_LOCATION)
        return;
    size_t end, size = str_find_char(text, ';');
    if (size == STR_NONE) return;
    for (size++; (end = find_separator(reader, str_take(text, size))) == STR_NONE; size *= 2)
        if (size >= text.size) return;
    reader->pending = str_skip(text, end + 1);
    statement->text = str_take(text, end);
    const char *stop = text.data + end;
    statement->rest = str_between(MIN(statement->rest.data, stop), stop);
}

/* The tokenizer has no dialect for BPF, Hexagon or PTX, whose instructions need not start with a
 * mnemonic: `r0 = r1`, `*(u32 *)(r1 + 0) = r2`, `@%p1 bra $L__BB0_1`. */
static bool is_foreign_instruction(const StatementReader *reader, const AsmStatement *statement) {
    if (reader->content != HOLDS_CODE) return false;
    Str text = str_trim_left(statement->text), head = statement->head;
    if (word_matches(str_take(text, 3), "@%* @!%") || str_starts_with(text, "*(")) return true;
    if (statement->kind != STRATA_TOKEN_IDENTIFIER) return false;
    uint64_t number;
    bool sets_register = word_matches(head, "r* w*") && str_to_decimal(str_skip(head, 1), &number);
    return reader->brace_depth || (sets_register && text.size < statement->text.size);
}

/* Handles what line_start saw as neither an instruction nor a directive: the instructions of BPF,
 * Hexagon and PTX, and braces. */
static void classify_other(StatementReader *reader, AsmStatement *statement) {
    if (is_foreign_instruction(reader, statement)) {
        statement->kind = STRATA_TOKEN_INSTRUCTION;
    } else if (str_is(statement->head, "{")) {
        reader->brace_depth++;
    } else if (str_is(statement->head, "}")) {
        reader->brace_depth -= reader->brace_depth > 0;
    }
}

bool statement_next(StatementReader *reader, AsmStatement *statement) {
    bool starts_line = reader->pending.size == 0;
    if (starts_line && !str_next_line(&reader->text, &reader->line)) return false;
    Str text = starts_line ? reader->line : reader->pending;
    LineStart start = line_start(reader->tokenizer, text);
    *statement =
        (AsmStatement){start.kind, start.text, start.rest, text, reader->line, starts_line, false};
    reader->pending = (Str){0};
    if (start.kind == STRATA_TOKEN_NEWLINE) return true;

    /* Hexagon's pair of registers: r1:0 = memd(r2). */
    if (reader->brace_depth && kind_is_label(start.kind) && start.rest.size &&
        is_digit(start.rest.data[0])) {
        statement->kind = STRATA_TOKEN_INSTRUCTION;
        return true;
    }
    if (kind_is_label(start.kind)) {
        statement->text = str_take(text, text.size - start.rest.size);
        reader->pending = start.rest;
        return true;
    }
    cut_at_separator(reader, statement);
    if (start.kind != STRATA_TOKEN_INSTRUCTION && !kind_is_directive(start.kind))
        classify_other(reader, statement);
    if (statement->kind == STRATA_TOKEN_INSTRUCTION) return true;
    Str value = str_trim_left(statement->rest);
    if (start.kind != STRATA_TOKEN_COMMENT && str_starts_with(value, "=")) {
        statement->kind = STRATA_TOKEN_DIRECTIVE;
        statement->head = str_take(value, 1);
        statement->rest = statement->text;
    } else if (start.kind == STRATA_TOKEN_DIRECTIVE) {
        statement->changes_section = follow_section(reader, statement);
    }
    return true;
}

bool statement_data_follows(const StatementReader *reader) {
    Str line = reader->pending, text = reader->text;
    bool has_data = false;
    for (size_t count = 0; count < MAX_LINES_PEEKED; count++) {
        LineStart start = line_start(reader->tokenizer, line);
        if (start.kind == STRATA_TOKEN_INSTRUCTION) return false;
        has_data |= start.kind == STRATA_TOKEN_DATA_DIRECTIVE;
        if (kind_is_label(start.kind) && !has_data) line = start.rest;
        else if (kind_is_label(start.kind) || !str_next_line(&text, &line)) break;
    }
    return has_data;
}

/* Whether a line's directive could be .section, .text, .toc, .data, .bss, .csect, .previous,
 * .pushsection, .popsection, .file or .set, by its first two letters. XCOFF declares a function
 * before it leaves a descriptor's section, with .globl, .lglobl or .weak. */
static bool may_end_skip(const char *at, const char *end) {
    while (at < end && (*at == '\t' || *at == ' ')) at++;
    if (end - at < 3 || at[0] != '.') return false;
    switch (at[1]) {
    case 's': return at[2] == 'e';
    case 'b':
    case 'c': return at[2] == 's';
    case 'g': return at[2] == 'l';
    case 'l': return at[2] == 'g';
    case 'w': return at[2] == 'e';
    case 'd': return at[2] == 'a';
    case 'f':
    case 'p':
    case 't': return true;
    default: return false;
    }
}

void statement_skip_section(StatementReader *reader) {
    if (reader->pending.size || reader->text.size == 0) return;
    const char *at = reader->text.data, *end = at + reader->text.size;
    while (at < end && !may_end_skip(at, end)) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        at = newline ? newline + 1 : end;
    }
    reader->text = str_between(at, end);
}

static bool take_number(Str *rest, uint64_t *number) {
    *rest = str_trim_left(*rest);
    return str_consume_decimal(rest, number);
}

/* .loc FILE LINE [COLUMN] ...
 * .cv_loc FUNCTION FILE LINE [COLUMN] ... */
bool statement_source_location(const AsmStatement *statement, SourceLocation *location) {
    Str rest = statement->rest;
    uint64_t file, line, column = 0;
    if (str_is(statement->head, ".cv_loc") && !take_number(&rest, &file)) return false;
    if (!take_number(&rest, &file) || !take_number(&rest, &line) || line > UINT32_MAX) return false;
    take_number(&rest, &column);
    size_t callers = str_find_char(rest, '@');
    *location = (SourceLocation){file, (uint32_t)line, (uint32_t)MIN(column, UINT32_MAX),
                                 str_skip(rest, callers)};
    return true;
}

/* Takes `:NUMBER` from the end of a text. */
static bool take_last_number(Str *text, uint32_t *number) {
    size_t colon = str_find_last_char(*text, ':');
    uint64_t value;
    if (colon == STR_NONE || !str_to_decimal(str_skip(*text, colon + 1), &value)) return false;
    *number = (uint32_t)value;
    text->size = colon;
    return true;
}

/* callers: ("@[ " FILE ":" LINE [":" COLUMN] " ")+ "]" (" ]")* */
bool source_location_take_caller(Str *callers, Str *file, uint32_t *line, uint32_t *column) {
    size_t start = callers->size;
    do start = str_find_last_char(str_take(*callers, start), '@');
    while (start != STR_NONE && !str_starts_with(str_skip(*callers, start), "@[ "));
    if (start == STR_NONE) return false;
    *file = str_trim_right(str_skip(*callers, start + strlen("@[ ")));
    while (str_ends_with(*file, " ]")) file->size -= strlen(" ]");
    callers->size = start;
    if (!take_last_number(file, column)) return false;
    if (!take_last_number(file, line)) {
        *line = *column;
        *column = 0;
    }
    return true;
}
