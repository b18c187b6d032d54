#include "inputs/toolchains/command/words.h"

void words_deinit(Words *words) {
    array_deinit(&words->list);
}

void words_add(Words *words, const char *word) {
    if (!word || !array_reserve(&words->list, 2)) {
        words->failed = true;
        return;
    }
    words->list.items[words->list.count++] = word;
    words->list.items[words->list.count] = NULL;
}

void words_add_all(Words *words, const char *const *list) {
    for (; list && *list; list++) words_add(words, *list);
}

void words_remove(Words *words, size_t index) {
    for (size_t i = index; i < words->list.count; i++)
        words->list.items[i] = words->list.items[i + 1];
    words->list.count--;
}

const char *const *words_of(const Words *words) {
    static const char *const none[] = {NULL};
    return words->list.count ? words->list.items : none;
}

const char *const *words_keep(const Words *words, Arena *arena) {
    arena->failed |= words->failed;
    return words->list.count ? arena_copy(arena, words->list.items, words->list.count + 1) : NULL;
}

/* A backslash quotes anything outside quotes, a few characters between double quotes, and nothing
 * between single ones. */
void words_unquote_next(Str *line, char *quote, Buffer *word) {
    char c = line->data[0];
    bool escapes = c == '\\' && line->size > 1 && *quote != '\'' &&
                   (!*quote || strchr("\"\\$`", line->data[1]));
    if (escapes) buffer_char(word, line->data[1]);
    else if (!*quote && (c == '"' || c == '\'')) *quote = c;
    else if (*quote && c == *quote) *quote = '\0';
    else buffer_char(word, c);
    *line = str_skip(*line, escapes ? 2 : 1);
}

static bool take_word(Str *line, Buffer *word) {
    char quote = '\0';
    while (line->size && (quote || !is_space(line->data[0])))
        words_unquote_next(line, &quote, word);
    return !quote;
}

bool words_split(Words *words, Arena *arena, Str line) {
    Buffer word = {0};
    bool closed = true;
    while (closed && (line = str_trim_left(line)).size) {
        if (str_consume(&line, "\\\n") || str_consume(&line, "\\\r\n")) continue;
        word.size = 0;
        closed = take_word(&line, &word);
        words_add(words, word.failed ? NULL : arena_text(arena, buffer_view(&word)));
    }
    buffer_deinit(&word);
    return closed;
}

const char *words_find_last(const Words *words, const char *patterns) {
    for (size_t i = words->list.count; i-- > 0;)
        if (word_matches(str_of(words->list.items[i]), patterns)) return words->list.items[i];
    return NULL;
}

bool word_lists_equal(const char *const *a, const char *const *b) {
    while (a && b && *a && *b && strcmp(*a, *b) == 0) a++, b++;
    return !(a && *a) && !(b && *b);
}
