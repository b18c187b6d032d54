#include "names/nearest.h"

#include "names/names.h"
#include "names/parts.h"
#include "names/short.h"

#define SUGGESTIONS 5
/* The pattern is one machine word, a bit for each character. */
#define MAX_PATTERN 64
/* An edit costs as much as this many characters that are merely extra. */
#define EDIT_COST 8
/* Suggestions that are worse than the best by more than this would only distract. */
#define MOST_EXTRA_COST 12

typedef struct {
    uint64_t places[256]; /* where each character is in it, in either case */
    size_t size;
} Pattern;

typedef struct {
    size_t cost, index;
} Suggestion;

/* The fewest edits that turn the pattern into some part of `text` (Myers, 1999). That needs no
 * demangling, since identifiers are spelled out in a symbol. */
static size_t edits_to_part(const Pattern *pattern, Str text) {
    uint64_t rises = UINT64_MAX, falls = 0, top = (uint64_t)1 << (pattern->size - 1);
    size_t edits = pattern->size, least = edits;
    for (size_t i = 0; i < text.size; i++) {
        uint64_t equal = pattern->places[(uint8_t)to_lower(text.data[i])];
        uint64_t vertical = equal | falls, horizontal = (((equal & rises) + rises) ^ rises) | equal;
        uint64_t grows = falls | ~(horizontal | rises), shrinks = rises & horizontal;
        edits += (grows & top) != 0;
        edits -= (shrinks & top) != 0;
        rises = shrinks << 1 | ~(vertical | grows << 1);
        falls = grows << 1 & vertical;
        least = MIN(least, edits);
    }
    return least;
}

/* Keeps the cheapest, in order. */
static void offer(Suggestion *best, size_t *count, Suggestion suggestion) {
    size_t at = MIN(*count, SUGGESTIONS - 1);
    if (at < *count && best[at].cost <= suggestion.cost) return;
    *count = at + 1;
    for (; at > 0 && best[at - 1].cost > suggestion.cost; at--) best[at] = best[at - 1];
    best[at] = suggestion;
}

static void append_suggestions(const Names *names, const Suggestion *best, size_t count,
                               Buffer *out) {
    Buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        line.size = 0;
        buffer_puts(&line, "  ");
        short_name_append_symbol(&line,
                                 name_original(names->symbol(names->context, best[i].index)));
        buffer_char(&line, '\n');
        if (str_find(buffer_view(out), buffer_view(&line)) == STR_NONE)
            buffer_str(out, buffer_view(&line));
    }
    out->failed |= line.failed;
    buffer_deinit(&line);
}

void nearest_names(Str typed, const Names *names, Buffer *out) {
    Str word = str_take(name_parse(typed).own.base, MAX_PATTERN);
    if (word.size == 0) return;
    Pattern pattern = {.size = word.size};
    for (size_t i = 0; i < word.size; i++)
        pattern.places[(uint8_t)to_lower(word.data[i])] |= (uint64_t)1 << i;

    Suggestion best[SUGGESTIONS];
    size_t count = 0;
    Buffer name = {0};
    for (size_t i = 0; i < names->count; i++) {
        Str symbol = names->symbol(names->context, i);
        size_t edits = edits_to_part(&pattern, symbol);
        size_t cost = edits * EDIT_COST;
        if (symbol.size == 0 || edits * 2 > word.size) continue;
        if (count == SUGGESTIONS && cost >= best[count - 1].cost) continue;
        name.size = 0;
        name_append_bare(&name, name_original(symbol));
        Str own = name_parse(buffer_view(&name)).own.base;
        edits = MAX(edits, edits_to_part(&pattern, own));
        cost = edits * EDIT_COST +
               (own.size > word.size ? own.size - word.size : word.size - own.size);
        if (edits * 2 <= word.size) offer(best, &count, (Suggestion){cost, i});
    }
    out->failed |= name.failed;
    buffer_deinit(&name);
    while (count > 1 && best[count - 1].cost > best[0].cost + MOST_EXTRA_COST) count--;
    append_suggestions(names, best, count, out);
}
