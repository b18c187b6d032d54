#include "reports/diff/loops/line_map.h"

#include "base/hash.h"
#include "base/sequence.h"
#include "base/text/path.h"

/* The pattern around a line takes in this many on each side of it. */
#define PATTERN_REACH 8

/* Fits. A likeness of patterns, which is a percentage, is added to some. */
enum { FIT_LEAST = 1, FIT_SAME_EDIT = 100, FIT_SAME_TEXT = 300 };
/* The least likeness that shows a line to have moved. */
#define LEAST_LIKENESS 35
/* The same, for a file that seems not to have been edited. It still may have been, since copying a
 * binary makes it look newer than its source. */
#define LEAST_LIKENESS_IF_UNEDITED 75

typedef struct {
    uint32_t counts[SIDE_COUNT];
    const uint64_t *hashes[SIDE_COUNT];
    /* For each line, from 0: the same line on the other side, or SEQUENCE_UNMATCHED. */
    uint32_t *partners[SIDE_COUNT];
} TextAlignment;

void text_alignments_deinit(TextAlignments *texts) {
    source_files_deinit(&texts->sources);
    map_deinit(&texts->by_paths);
    arena_deinit(&texts->arena);
}

/* ---- By the text ---- */

static Sequence hash_lines(TextAlignments *texts, const char *path) {
    uint32_t count = 0;
    Str line;
    while (source_line(&texts->sources, path, count + 1, &line)) count++;
    uint64_t *hashes = arena_new(&texts->arena, uint64_t, count);
    for (uint32_t i = 0; hashes && i < count; i++)
        if (source_line(&texts->sources, path, i + 1, &line)) hashes[i] = hash_str(str_trim(line));
    texts->arena.failed |= texts->sources.arena.failed;
    return (Sequence){hashes, hashes ? count : 0};
}

/* NULL unless both files can be read. */
static TextAlignment *align_texts(TextAlignments *texts, const char *first, const char *second) {
    Sequence before = hash_lines(texts, first), after = hash_lines(texts, second);
    TextAlignment text = {{before.count, after.count},
                          {before.keys, after.keys},
                          {arena_new(&texts->arena, uint32_t, before.count),
                           arena_new(&texts->arena, uint32_t, after.count)}};
    if (!before.count || !after.count || texts->arena.failed) return NULL;
    if (!sequence_match(before, after, text.partners[BEFORE])) {
        texts->arena.failed = true;
        return NULL;
    }
    for (uint32_t i = 0; i < after.count; i++) text.partners[AFTER][i] = SEQUENCE_UNMATCHED;
    for (uint32_t i = 0; i < before.count; i++)
        if (text.partners[BEFORE][i] != SEQUENCE_UNMATCHED)
            text.partners[AFTER][text.partners[BEFORE][i]] = i;
    return arena_copy(&texts->arena, &text, 1);
}

/* NULL unless there are two texts, each of which goes with its position. One file says nothing of
 * what it held when the earlier side was built. */
static const TextAlignment *find_texts(TextAlignments *texts, const Position *before,
                                       const Position *after) {
    if (strcmp(before->file, after->file) == 0 || before->source_state == STRATA_SOURCE_CHANGED ||
        after->source_state == STRATA_SOURCE_CHANGED)
        return NULL;
    bool is_new;
    MapValue *known = map_insert(
        &texts->by_paths,
        hash_combine(hash_str(str_of(before->file)), hash_str(str_of(after->file))), &is_new);
    texts->arena.failed |= !known;
    if (known && is_new) known->pointer = align_texts(texts, before->file, after->file);
    const TextAlignment *text = known ? known->pointer : NULL;
    return text && before->line <= text->counts[BEFORE] && after->line <= text->counts[AFTER]
               ? text
               : NULL;
}

/* Whether two lines with no partners lie in one edit: under the same line that was kept. */
static bool share_an_edit(const TextAlignment *text, uint32_t before, uint32_t after) {
    while (before && text->partners[BEFORE][before - 1] == SEQUENCE_UNMATCHED) before--;
    while (after && text->partners[AFTER][after - 1] == SEQUENCE_UNMATCHED) after--;
    return before && after ? text->partners[BEFORE][before - 1] == after - 1 : before == after;
}

/* A line such as `for (i = 0; i < n; i++)` may be matched with any of its like, so the pattern
 * around it counts too. */
static unsigned fit_by_text(const TextAlignment *text, uint32_t before, uint32_t after,
                            unsigned likeness) {
    uint32_t partner = text->partners[BEFORE][before];
    if (partner == after) return FIT_SAME_TEXT + likeness;
    if (partner != SEQUENCE_UNMATCHED || text->partners[AFTER][after] != SEQUENCE_UNMATCHED)
        return 0;
    if (share_an_edit(text, before, after)) return FIT_SAME_EDIT + likeness;
    bool was_moved = text->hashes[BEFORE][before] == text->hashes[AFTER][after];
    return was_moved && likeness >= LEAST_LIKENESS ? likeness : 0;
}

/* ---- By the code ---- */

static uint64_t file_key(const LineMap *map, size_t side, const char *file) {
    return file == map->homes[side] ? 0 : hash_str(path_name(str_of(file)));
}

/* Where there are no columns, as in Go, the kinds of instruction make the pattern. */
static uint64_t column_bit(const Listing *listing, const Line *line, const Position *position) {
    Str operands;
    uint64_t mark = position->column;
    if (mark == 0) mark = hash_str(listing_split_line(listing, line, &operands));
    return (uint64_t)1 << mark % 64;
}

static bool gather_columns(LineMap *map, size_t side, uint32_t section) {
    const Listing *listing = map->listings[side];
    FunctionExtent function = listing_function_extent(listing, section);
    for (uint32_t i = function.first_line; i < function.code_end; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        for (const Position *at = strata_listing_position(listing, line->position); at;
             at = strata_listing_position(listing, at->caller)) {
            MapValue *columns = map_insert(
                &map->columns[side], hash_combine(file_key(map, side, at->file), at->line), NULL);
            if (!columns) return false;
            columns->number |= column_bit(listing, line, at);
        }
    }
    return true;
}

static uint64_t columns_at(const LineMap *map, size_t side, uint64_t file, int64_t line) {
    const MapValue *columns = map_find(&map->columns[side], hash_combine(file, (uint64_t)line));
    return columns ? columns->number : 0;
}

/* How alike the patterns around two lines are, as a percentage. Nearer lines count for more. */
static unsigned likeness_of(const LineMap *map, uint64_t file, uint32_t before, uint32_t after) {
    int shared = 0, total = 0;
    for (int offset = -PATTERN_REACH; offset <= PATTERN_REACH; offset++) {
        uint64_t a = columns_at(map, BEFORE, file, (int64_t)before + offset);
        uint64_t b = columns_at(map, AFTER, file, (int64_t)after + offset);
        int weight = 4 * PATTERN_REACH / (1 + abs(offset));
        shared += weight * 2 * __builtin_popcountll(a & b);
        total += weight * (__builtin_popcountll(a) + __builtin_popcountll(b));
    }
    return total ? (unsigned)(100 * shared / total) : 0;
}

/* Saved assembly has no date or checksum for its source to be held against. */
static bool seems_unedited(LineMap *map, const Position *before, const Position *after) {
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (!map->listings[side]->compiler && !map->listings[side]->encodings.count) return false;
    return strcmp(before->file, after->file) == 0 &&
           before->source_state != STRATA_SOURCE_CHANGED &&
           after->source_state != STRATA_SOURCE_CHANGED &&
           source_line(&map->texts->sources, after->file, after->line, &(Str){0});
}

/* A line has moved only if that explains the patterns better than its staying does. */
static unsigned fit_by_code(const LineMap *map, uint64_t file, uint32_t before, uint32_t after,
                            unsigned likeness) {
    if (before == after) return FIT_LEAST + likeness;
    bool has_moved = likeness >= LEAST_LIKENESS &&
                     likeness > likeness_of(map, file, before, before) &&
                     likeness > likeness_of(map, file, after, after);
    return has_moved ? likeness : 0;
}

bool line_map_init(LineMap *map, TextAlignments *texts, const Listing *const listings[SIDE_COUNT],
                   const uint32_t sections[SIDE_COUNT]) {
    *map = (LineMap){texts, .listings = {listings[BEFORE], listings[AFTER]}};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const Position *definition = strata_listing_position(
            listings[side], listings[side]->sections.items[sections[side]].position);
        map->homes[side] = definition ? definition->file : NULL;
    }
    if (!map->homes[BEFORE] || !map->homes[AFTER]) map->homes[BEFORE] = map->homes[AFTER] = NULL;
    return gather_columns(map, BEFORE, sections[BEFORE]) &&
           gather_columns(map, AFTER, sections[AFTER]);
}

void line_map_deinit(LineMap *map) {
    for (size_t side = 0; side < SIDE_COUNT; side++) map_deinit(&map->columns[side]);
}

unsigned line_map_fit(LineMap *map, const Position *before, const Position *after) {
    uint64_t file = file_key(map, BEFORE, before->file);
    if (file != file_key(map, AFTER, after->file)) return 0;
    if (!before->line || !after->line) return FIT_LEAST;
    unsigned likeness = likeness_of(map, file, before->line, after->line);
    const TextAlignment *text = find_texts(map->texts, before, after);
    if (text) return fit_by_text(text, before->line - 1, after->line - 1, likeness);
    unsigned fit = fit_by_code(map, file, before->line, after->line, likeness);
    bool is_chance = fit && before->line != after->line && likeness < LEAST_LIKENESS_IF_UNEDITED &&
                     seems_unedited(map, before, after);
    return is_chance ? 0 : fit;
}
