#include "inputs/toolchains/command/shell.h"

/* Each comes before those that it starts with. */
static const struct {
    const char *text;
    ShellTokenKind kind;
} operators[] = {
    {"&&", SHELL_SEPARATOR}, {"||", SHELL_SEPARATOR}, {"&>>", SHELL_OUTPUT}, {"&>", SHELL_OUTPUT},
    {">>", SHELL_OUTPUT},    {">&", SHELL_OUTPUT},    {">|", SHELL_OUTPUT},  {">", SHELL_OUTPUT},
    {"<", SHELL_INPUT},      {"|&", SHELL_PIPE},      {"|", SHELL_PIPE},     {";", SHELL_SEPARATOR},
    {"&", SHELL_SEPARATOR},  {"(", SHELL_OPEN},       {")", SHELL_CLOSE},
};

/* Whether a character stands for itself wherever it is, as nearly all do. */
static bool is_ordinary(char c) {
    static const bool ordinary[UINT8_MAX + 1] = {['+' ... ':'] = true,
                                                 ['A' ... 'Z'] = true,
                                                 ['a' ... 'z'] = true,
                                                 ['_'] = true,
                                                 ['='] = true};
    return ordinary[(uint8_t)c];
}

static void push(ShellTokens *tokens, Arena *arena, ShellToken token) {
    if ((token.kind == SHELL_WORD && !token.text) || !array_push(tokens, token))
        arena->failed = true;
}

/* Takes an operator from the front of `line`, with the descriptor of one such as `2>`. */
static bool take_operator(Str *line, ShellTokenKind *kind) {
    Str rest = *line;
    if (rest.size > 1 && is_digit(rest.data[0]) && rest.data[1] == '>') rest = str_skip(rest, 1);
    if (!rest.size || is_ordinary(rest.data[0])) return false;
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (!str_consume(&rest, operators[i].text)) continue;
        *kind = operators[i].kind;
        *line = rest;
        return true;
    }
    return false;
}

/* The size of the substitution that starts `text`, or 0. Of `$NAME`, only the `$` is counted. */
static size_t substitution_size(Str text) {
    if (text.data[0] == '`') {
        size_t end = str_find_char(str_skip(text, 1), '`');
        return end == STR_NONE ? text.size : end + 2;
    }
    if (text.data[0] != '$' || text.size == 1) return 0;
    if (text.data[1] != '(') return is_letter(text.data[1]) || strchr("_{'", text.data[1]);
    size_t at = 2;
    for (size_t depth = 1; depth && at < text.size; at++)
        depth = depth + (text.data[at] == '(') - (text.data[at] == ')');
    return at;
}

typedef struct {
    Buffer text;
    char quote;
    size_t parentheses; /* that the word has opened */
    bool is_macro;      /* it follows -D */
    bool expands;
} ShellWord;

/* Whether the word ends before `rest`, which is not quoted. */
static bool word_ends(const ShellWord *word, Str rest) {
    char c = rest.data[0];
    if (is_space(c)) return true;
    if (is_ordinary(c) || !strchr("&|>;)", c) || !word->text.size) return false;
    Str text = buffer_view(&word->text);
    if (word->is_macro || word_matches(text, "-D* /D* -Wp,* --define-macro=*")) return false;
    if (c == ')') return !word->parentheses;
    if (c == ';') return text.data[0] != '-' || rest.size == 1 || is_space(rest.data[1]);
    return c == '>' || str_starts_with(rest, "&&") || str_starts_with(rest, "||");
}

static size_t ordinary_size(Str text) {
    size_t size = 0;
    while (size < text.size && is_ordinary(text.data[size])) size++;
    return size;
}

static void take_word(Str *line, ShellWord *word) {
    word->expands = str_starts_with(*line, "~/");
    while (line->size && (word->quote || !word_ends(word, *line))) {
        size_t size = word->quote == '\'' ? 0 : substitution_size(*line);
        word->expands |= size > 0;
        if (!size) size = ordinary_size(*line);
        if (size) {
            buffer_str(&word->text, str_take(*line, size));
            *line = str_skip(*line, size);
            continue;
        }
        /* CMake writes `\$` into its database as it does for Make and ninja, with the `$` doubled.
         */
        if (word->quote != '\'' && str_consume(line, "\\$$")) {
            buffer_char(&word->text, '$');
            continue;
        }
        if (!word->quote && line->data[0] == '(') word->parentheses++;
        if (!word->quote && line->data[0] == ')' && word->parentheses) word->parentheses--;
        words_unquote_next(line, &word->quote, &word->text);
    }
}

/* Nearly every word has no quote and no operator, and a database may have millions. */
static bool take_plain_word(ShellTokens *tokens, Arena *arena, Str *line) {
    size_t size = ordinary_size(*line);
    if (size < line->size && line->data[size] != ' ') return false;
    push(tokens, arena, (ShellToken){.text = arena_text(arena, str_take(*line, size))});
    *line = str_skip(*line, size);
    return true;
}

static bool awaits_macro(const ShellTokens *tokens) {
    return tokens->count && word_matches(str_of(array_last(tokens)->text), "-D /D");
}

bool shell_split(ShellTokens *tokens, Arena *arena, Str line) {
    ShellWord word = {0};
    while (!word.quote && !arena->failed && (line = str_trim_left(line)).size) {
        if (take_plain_word(tokens, arena, &line)) continue;
        if (str_consume(&line, "\\\n") || str_consume(&line, "\\\r\n")) continue;
        ShellTokenKind kind;
        if (take_operator(&line, &kind)) {
            push(tokens, arena, (ShellToken){.kind = kind});
            continue;
        }
        word = (ShellWord){.text = word.text, .is_macro = awaits_macro(tokens)};
        word.text.size = 0;
        take_word(&line, &word);
        const char *text = word.text.failed ? NULL : arena_text(arena, buffer_view(&word.text));
        push(tokens, arena, (ShellToken){SHELL_WORD, text, word.expands});
    }
    buffer_deinit(&word.text);
    return !word.quote;
}

void shell_add_argument(ShellTokens *tokens, Arena *arena, Str word) {
    Str rest = word;
    ShellTokenKind kind;
    if (take_operator(&rest, &kind) && (!rest.size || kind == SHELL_OUTPUT)) {
        push(tokens, arena, (ShellToken){.kind = kind});
        if (!rest.size) return;
        word = rest;
    }
    push(tokens, arena, (ShellToken){.text = arena_text(arena, word)});
}
