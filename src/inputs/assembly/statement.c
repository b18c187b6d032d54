#include "inputs/assembly/statement.h"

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

Str statement_code_section(const Statement *statement) {
    Str rest = statement->rest, name = take_section_name(&rest);
    Str flags = statement_take_operand(&rest);
    return str_starts_with(flags, "\"") && str_contains(flags, "x") ? name : (Str){0};
}

static Area area_of_section(const StatementReader *reader, const Statement *statement) {
    static const struct {
        const char *prefix;
        Area area;
    } areas[] = {
        {".text", AREA_CODE},
        {"__text", AREA_CODE},
        {".debug", AREA_DEBUG},
        {".zdebug", AREA_DEBUG},
        {"__DWARF", AREA_DEBUG},
        {".gnu.debuglto_", AREA_DEBUG},
        {".rodata", AREA_CONSTANTS},
        {".srodata", AREA_CONSTANTS},
        {".rdata", AREA_CONSTANTS},
        {".data.rel.ro", AREA_CONSTANTS},
        {"__const", AREA_CONSTANTS},
        {"__cstring", AREA_CONSTANTS},
        {"__literal", AREA_CONSTANTS},
        {".gcc_except_table", AREA_METADATA},
        {"__gcc_except_tab", AREA_METADATA},
        {".eh_frame", AREA_METADATA},
        {".ARM.ex", AREA_METADATA},
        {".note", AREA_METADATA},
        {".gnu.lto_", AREA_METADATA},
        {".llvm", AREA_METADATA},
        {".custom_section", AREA_METADATA},
    };
    Str rest = statement->rest, name = take_section_name(&rest);
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        if (str_starts_with(name, areas[i].prefix)) return areas[i].area;
    bool is_code =
        statement_code_section(statement).size || str_map_find(reader->code_sections, name);
    return is_code ? AREA_CODE : AREA_VARIABLES;
}

/* Whether the directive changes the section. */
static bool follow_section(StatementReader *reader, const Statement *statement) {
    Str name = statement->head;
    bool pushes = str_is(name, ".pushsection");
    Area area;
    if (pushes || str_is(name, ".section")) area = area_of_section(reader, statement);
    else if (str_is(name, ".text")) area = AREA_CODE;
    else if (str_is(name, ".data") || str_is(name, ".bss")) area = AREA_VARIABLES;
    else if (str_is(name, ".previous")) area = reader->previous_area;
    else if (str_is(name, ".popsection") && reader->pushed_count)
        area = reader->pushed[--reader->pushed_count];
    else return false;
    if (pushes && reader->pushed_count < MAX_PUSHED_SECTIONS)
        reader->pushed[reader->pushed_count++] = (uint8_t)reader->area;
    reader->previous_area = reader->area;
    reader->area = area;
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

/* Ever longer parts are tried, so that a line of many statements is not read once for each. */
static void cut_at_separator(StatementReader *reader, Statement *statement) {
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

bool statement_next(StatementReader *reader, Statement *statement) {
    bool starts_line = reader->pending.size == 0;
    if (starts_line && !str_next_line(&reader->text, &reader->line)) return false;
    Str text = starts_line ? reader->line : reader->pending;
    LineStart start = line_start(reader->tokenizer, text);
    *statement =
        (Statement){start.kind, start.text, start.rest, text, reader->line, starts_line, false};
    reader->pending = (Str){0};
    if (start.kind == STRATA_TOKEN_NEWLINE) return true;

    if (kind_is_label(start.kind)) {
        statement->text = str_take(text, text.size - start.rest.size);
        reader->pending = start.rest;
        return true;
    }
    cut_at_separator(reader, statement);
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

/* Whether a line's directive could be .section, .text, .data, .bss, .previous, .pushsection,
 * .popsection, .file or .set, by its first two letters. */
static bool may_end_skip(const char *at, const char *end) {
    while (at < end && (*at == '\t' || *at == ' ')) at++;
    if (end - at < 3 || at[0] != '.') return false;
    switch (at[1]) {
    case 's': return at[2] == 'e';
    case 'b': return at[2] == 's';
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
bool statement_source_location(const Statement *statement, SourceLocation *location) {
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
