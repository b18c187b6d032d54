/* Items, or runs of them, that occur once on each side are matched first, as in patience diff. What
 * lies between them goes to Myers's algorithm ("An O(ND) Difference Algorithm and Its Variations",
 * 1986). */
#include "base/sequence.h"

#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

/* A stretch this short goes straight to Myers. */
#define SHORT_STRETCH 32
#define MOST_ANCHOR_ROUNDS 4
/* After this many edits Myers settles for its furthest path, and starts afresh from there. */
#define MOST_EDITS 255
#define UNREACHED (-1)
#define WINDOW_BASE 0x100000001b3U

typedef struct {
    uint32_t a, a_end, b, b_end;
} Stretch;

typedef struct {
    uint32_t a, b;
} ItemPair;

typedef struct {
    const uint64_t *before, *after;
    uint32_t *partners;
    int64_t *trace; /* row d has the furthest x on each diagonal after d edits */
} Matcher;

/* The items of a stretch that are worth matching, by their indexes. */
typedef struct {
    const uint32_t *a, *b;
    int64_t a_count, b_count;
} MyersInput;

static int64_t *trace_at(const Matcher *matcher, int64_t edits, int64_t diagonal) {
    return &matcher->trace[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* Extends the best path by one edit. Returns the x at which it enters `diagonal`, and sets `from`
 * to the diagonal that it left. */
static int64_t enter(const Matcher *matcher, const MyersInput *items, int64_t edits,
                     int64_t diagonal, int64_t *from) {
    if (edits == 0) return *from = 0;
    int64_t down = diagonal < edits ? *trace_at(matcher, edits - 1, diagonal + 1) : UNREACHED;
    int64_t right = diagonal > -edits ? *trace_at(matcher, edits - 1, diagonal - 1) : UNREACHED;
    if (down - diagonal > items->b_count) down = UNREACHED;
    right = right == UNREACHED || right == items->a_count ? UNREACHED : right + 1;
    *from = right > down ? diagonal - 1 : diagonal + 1;
    return MAX(right, down);
}

static void record_path(const Matcher *matcher, const MyersInput *items, int64_t edits,
                        int64_t diagonal) {
    for (int64_t from; edits >= 0; edits--, diagonal = from) {
        int64_t end = *trace_at(matcher, edits, diagonal);
        for (int64_t x = enter(matcher, items, edits, diagonal, &from); x < end; x++)
            matcher->partners[items->a[x]] = items->b[x - diagonal];
    }
}

/* Matches as far as MOST_EDITS reach, and drops what that covers from the candidates. */
static void advance(const Matcher *matcher, MyersInput *items) {
    int64_t best = -1, best_edits = 0, best_diagonal = 0;
    for (int64_t edits = 0; edits <= MOST_EDITS && best < items->a_count + items->b_count;
         edits++) {
        for (int64_t diagonal = -edits, from; diagonal <= edits; diagonal += 2) {
            int64_t x = enter(matcher, items, edits, diagonal, &from);
            while (x != UNREACHED && x < items->a_count && x - diagonal < items->b_count &&
                   matcher->before[items->a[x]] == matcher->after[items->b[x - diagonal]])
                x++;
            *trace_at(matcher, edits, diagonal) = x;
            if (x == UNREACHED || 2 * x - diagonal <= best) continue;
            best = 2 * x - diagonal;
            best_edits = edits;
            best_diagonal = diagonal;
        }
    }
    record_path(matcher, items, best_edits, best_diagonal);
    int64_t x = (best + best_diagonal) / 2, y = x - best_diagonal;
    *items = (MyersInput){items->a + x, items->b + y, items->a_count - x, items->b_count - y};
}

/* A key's entry holds, for each side, ABSENT, REPEATED, or the index of its one item plus 1. */
enum { ABSENT };
#define REPEATED UINT32_MAX

static ItemPair places_of(const Map *census, uint64_t key) {
    uint64_t places = map_find(census, key)->number;
    return (ItemPair){(uint32_t)places, (uint32_t)(places >> 32)};
}

static bool take_census(Map *census, Sequence before, Sequence after) {
    for (int shift = 0; shift <= 32; shift += 32) {
        Sequence side = shift ? after : before;
        for (uint32_t i = 0; i < side.count; i++) {
            MapValue *entry = map_insert(census, side.keys[i], NULL);
            if (!entry) return false;
            bool is_first = (uint32_t)(entry->number >> shift) == ABSENT;
            entry->number |= (uint64_t)(is_first ? i + 1 : REPEATED) << shift;
        }
    }
    return true;
}

/* Items that the other side lacks are left out first, so that they cost no edits. */
static bool match_closely(Matcher *matcher, Stretch s) {
    size_t rows = MOST_EDITS + 1;
    if (!matcher->trace) matcher->trace = malloc(rows * (rows + 1) / 2 * sizeof(int64_t));
    Sequence before = {matcher->before + s.a, s.a_end - s.a},
             after = {matcher->after + s.b, s.b_end - s.b};
    uint32_t *a = malloc(((size_t)before.count + after.count) * sizeof *a);
    Map census = {0};
    bool is_sound = a && matcher->trace && take_census(&census, before, after);
    if (is_sound) {
        uint32_t *b = a + before.count;
        MyersInput items = {a, b, 0, 0};
        for (uint32_t i = s.a; i < s.a_end; i++)
            if (places_of(&census, matcher->before[i]).b != ABSENT) a[items.a_count++] = i;
        for (uint32_t i = s.b; i < s.b_end; i++)
            if (places_of(&census, matcher->after[i]).a != ABSENT) b[items.b_count++] = i;
        while (items.a_count && items.b_count) advance(matcher, &items);
    }
    map_deinit(&census);
    free(a);
    return is_sound;
}

/* Makes partners of the longest rising run of the keys that occur once on each side, if it is at
 * least `least` long. `scratch` has room for three numbers for each key. */
static bool match_anchors(const Matcher *matcher, Stretch s, const uint64_t *keys,
                          const Map *census, uint32_t least, uint32_t *scratch) {
    uint32_t size = s.a_end - s.a, length = 0;
    uint32_t *tails = scratch, *previous = tails + size, *places = previous + size;
    for (uint32_t i = 0; i < size; i++) {
        ItemPair found = places_of(census, keys[i]);
        if (found.a == REPEATED || found.b == REPEATED || found.b == ABSENT) continue;
        places[i] = s.b + found.b - 1;
        if (matcher->before[s.a + i] != matcher->after[places[i]]) continue;
        uint32_t low = length && places[tails[length - 1]] < places[i] ? length : 0;
        for (uint32_t high = length; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (places[tails[middle]] < places[i]) low = middle + 1;
            else high = middle;
        }
        previous[i] = low ? tails[low - 1] : 0;
        tails[low] = i;
        length = MAX(length, low + 1);
    }
    if (length < least) return false;
    for (uint32_t left = length, i = tails[length - 1]; left--; i = previous[i])
        matcher->partners[s.a + i] = places[i];
    return true;
}

/* Gives each item a hash of the `width` items that end with it. */
static void hash_windows(const uint64_t *keys, uint32_t count, uint32_t width, uint64_t *hashes) {
    uint64_t hash = 0, oldest_weight = 1;
    for (uint32_t i = 0; i < width; i++) oldest_weight *= WINDOW_BASE;
    for (uint32_t i = 0; i < count; i++) {
        hash = hash * WINDOW_BASE + hash_combine(1, keys[i]);
        if (i >= width) hash -= oldest_weight * hash_combine(1, keys[i - width]);
        hashes[i] = hash;
    }
}

/* Finds items that are safe to match first. Among many repeated items, a few may be unique by
 * chance, and matching those would misalign the rest. So narrow windows count only if many are
 * unique, and wider ones are tried next. */
static bool find_anchors(const Matcher *matcher, Stretch s, bool *found) {
    static const struct {
        uint32_t width, rarest; /* one in so many items must be an anchor */
    } windows[] = {{1, 4}, {8, 16}, {32, UINT32_MAX}};
    uint32_t a_size = s.a_end - s.a, b_size = s.b_end - s.b;
    uint64_t *hashes = malloc(((size_t)a_size + b_size) * sizeof *hashes);
    uint32_t *scratch = malloc((size_t)3 * a_size * sizeof *scratch);
    Map census = {0};
    bool is_sound = hashes && scratch;
    for (size_t i = 0; i < COUNT_OF(windows) && is_sound && !*found; i++) {
        hash_windows(matcher->before + s.a, a_size, windows[i].width, hashes);
        hash_windows(matcher->after + s.b, b_size, windows[i].width, hashes + a_size);
        map_clear(&census);
        is_sound =
            take_census(&census, (Sequence){hashes, a_size}, (Sequence){hashes + a_size, b_size});
        uint32_t least = MIN(a_size, b_size) / windows[i].rarest + 1;
        *found = is_sound && match_anchors(matcher, s, hashes, &census, least, scratch);
    }
    map_deinit(&census);
    free(scratch);
    free(hashes);
    return is_sound;
}

static bool match_stretch(Matcher *matcher, Stretch s, unsigned round) {
    while (s.a < s.a_end && s.b < s.b_end && matcher->before[s.a] == matcher->after[s.b])
        matcher->partners[s.a++] = s.b++;
    while (s.a < s.a_end && s.b < s.b_end &&
           matcher->before[s.a_end - 1] == matcher->after[s.b_end - 1])
        matcher->partners[--s.a_end] = --s.b_end;
    size_t a_size = s.a_end - s.a, b_size = s.b_end - s.b;
    if (a_size == 0 || b_size == 0 || a_size + b_size == 2) return true;
    bool has_anchors = false;
    if (a_size + b_size > SHORT_STRETCH && round < MOST_ANCHOR_ROUNDS &&
        !find_anchors(matcher, s, &has_anchors))
        return false;
    if (!has_anchors) return match_closely(matcher, s);

    bool is_sound = true;
    for (uint32_t i = s.a; is_sound && i <= s.a_end; i++) {
        uint32_t partner = i < s.a_end ? matcher->partners[i] : s.b_end;
        if (partner == SEQUENCE_UNMATCHED) continue;
        is_sound = match_stretch(matcher, (Stretch){s.a, i, s.b, partner}, round + 1);
        s.a = i + 1;
        s.b = partner + 1;
    }
    return is_sound;
}

bool sequence_match(Sequence before, Sequence after, uint32_t *partners) {
    for (uint32_t i = 0; i < before.count; i++) partners[i] = SEQUENCE_UNMATCHED;
    Matcher matcher = {before.keys, after.keys, partners, NULL};
    bool is_sound = match_stretch(&matcher, (Stretch){0, before.count, 0, after.count}, 0);
    free(matcher.trace);
    return is_sound;
}
