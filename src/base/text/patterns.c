#include "base/text/patterns.h"

#include <assert.h>

typedef struct {
    WordVisitor *visit;
    void *context;
    char word[LONGEST_WORD];
} Expansion;

static void expand(Expansion *expansion, size_t size, Str pattern);

/* Goes on with `piece` after the first `size` bytes of the word, and then with `rest`. */
static void expand_with(Expansion *expansion, size_t size, Str piece, Str rest) {
    assert(size + piece.size <= LONGEST_WORD);
    for (size_t i = 0; i < piece.size; i++) expansion->word[size++] = piece.data[i];
    if (rest.size) expand(expansion, size, rest);
    else expansion->visit(expansion->context, (Str){expansion->word, size});
}

static bool parse_range(Str group, uint64_t *first, uint64_t *last) {
    return str_consume_decimal(&group, first) && str_consume(&group, "..") &&
           str_to_decimal(group, last);
}

static void expand(Expansion *expansion, size_t size, Str pattern) {
    if (pattern.data[0] != '{') {
        Str literal = str_take(pattern, str_find_char(pattern, '{'));
        expand_with(expansion, size, literal, str_skip(pattern, literal.size));
        return;
    }
    Str rest = str_skip(pattern, 1), group = str_cut(&rest, '}');
    uint64_t number, last;
    if (parse_range(group, &number, &last)) {
        for (; number <= last; number++) {
            char digits[] = {(char)('0' + number / 10), (char)('0' + number % 10)};
            expand_with(expansion, size, str_skip((Str){digits, 2}, number < 10), rest);
        }
        return;
    }
    for (size_t start = 0, i = 0; i <= group.size; i++) {
        if (i < group.size && group.data[i] != ',') continue;
        expand_with(expansion, size, (Str){group.data + start, i - start}, rest);
        start = i + 1;
    }
}

void pattern_expand(const char *list, WordVisitor *visit, void *context) {
    Expansion expansion = {.visit = visit, .context = context};
    for (Str rest = str_of(list); rest.size;) {
        Str pattern = str_cut(&rest, ' ');
        if (pattern.size) expand(&expansion, 0, pattern);
    }
}

typedef struct {
    Str wanted;
    bool found;
} Search;

static void compare_word(void *context, Str word) {
    Search *search = context;
    search->found |= str_equal(word, search->wanted);
}

bool pattern_matches(const char *list, Str word) {
    Search search = {.wanted = word};
    pattern_expand(list, compare_word, &search);
    return search.found;
}
