/* Compares two reports of sizes.
 *
 * Each side's rows are first gathered under what lasts from one build to the next, which leaves out
 * lines, the numbers and hashes that compilers add to symbols, and addresses. Rows of one name are
 * then paired by their files, compared from the end, since the builds may be in two folders. */
#include "base/text/path.h"
#include "names/address_names.h"
#include "names/names.h"
#include "reports/size/sizes.h"

/* Pairing takes the square of this. More namesakes are paired only if their paths are equal. */
#define MAX_NAMESAKES 512

enum { BEFORE, AFTER };

typedef struct {
    const SizeRow *row;
    Str stem, path; /* rows may be paired if their stems are equal */
    int side;
    bool is_paired;
} GrowthCandidate;

typedef struct {
    strata_sizes *result;
    SizeTable lasting[2];
    ARRAY(GrowthCandidate) candidates;
} Growth;

static bool names_symbols(strata_size_grouping by) {
    return by == STRATA_SIZE_BY_FUNCTION || by == STRATA_SIZE_BY_DATA;
}

/* `count` for gcc's count.3. */
static Str without_number(Str name) {
    size_t dot = str_find_last_char(name, '.');
    bool is_numbered =
        dot && dot != STR_NONE && str_to_decimal(str_skip(name, dot + 1), &(uint64_t){0});
    return is_numbered ? str_take(name, dot) : name;
}

static void gather(SizeTable *lasting, const strata_sizes *sizes) {
    Buffer name = {0};
    const SizeRow *given;
    for (size_t i = 0; (given = strata_sizes_row(sizes, i)); i++) {
        SizeRow row = *given;
        if (names_symbols(sizes->total.by) && !row.is_remainder) {
            name.size = 0;
            buffer_str(&name, without_number(name_original(str_of(row.name))));
            row.name = buffer_text(&name);
            if (!row.file && address_name_parse(str_of(row.name), &(uint64_t){0}))
                row = (SizeRow){UNNAMED_FUNCTIONS_ROW, .is_remainder = true, .bytes = row.bytes,
                                .count = row.count};
        }
        size_table_add(lasting, &row, APART_BY_FILE);
    }
    lasting->arena.failed |= name.failed;
    buffer_deinit(&name);
}

static void add_candidates(Growth *growth, int side) {
    strata_size_grouping by = growth->result->total.by;
    bool names_paths = by == STRATA_SIZE_BY_FILE || by == STRATA_SIZE_BY_UNIT;
    const SizeTable *lasting = &growth->lasting[side];
    bool whole = !lasting->arena.failed;
    for (size_t i = 0; whole && i < lasting->entries.count; i++) {
        const SizeRow *row = &lasting->entries.items[i]->row;
        Str name = str_of(row->name);
        whole = array_push(&growth->candidates,
                           (GrowthCandidate){row, names_paths ? path_name(name) : name,
                                             names_paths ? name : str_of(row->file), .side = side});
    }
    growth->result->table.arena.failed |= !whole;
}

/* A symbol may have any name, even that of a remainder. */
static int compare_stems(const GrowthCandidate *a, const GrowthCandidate *b) {
    int order = COMPARE(a->row->is_remainder, b->row->is_remainder);
    return order ? order : str_compare(a->stem, b->stem);
}

static int compare_candidates(const void *left, const void *right) {
    const GrowthCandidate *a = left, *b = right;
    int order = compare_stems(a, b);
    if (!order) order = str_compare(a->path, b->path);
    return order ? order : COMPARE(a->side, b->side);
}

/* Adds the change, if there is any, from a row to its pair. A row with no pair is new or gone. */
static void add_change(Growth *growth, const GrowthCandidate *one, const SizeRow *pair) {
    SizeTable *table = &growth->result->table;
    const SizeRow *before = one->side == BEFORE ? one->row : pair;
    const SizeRow *after = one->side == BEFORE ? pair : one->row;
    SizeRow change = *(pair && one->side == BEFORE ? pair : one->row);
    change.bytes = change.memory_bytes = change.inclusive_bytes = change.count = 0;
    if (after) size_row_add(&change, after, 1);
    if (before) size_row_add(&change, before, -1);
    if (!change.bytes && !change.memory_bytes && !change.inclusive_bytes) return;
    change.before = before ? size_row_copy(&table->arena, before) : NULL;
    change.after = after ? size_row_copy(&table->arena, after) : NULL;
    size_table_add(table, &change, APART_BY_FILE);
}

static void pair(Growth *growth, GrowthCandidate *a, GrowthCandidate *b) {
    a->is_paired = b->is_paired = true;
    add_change(growth, a, b->row);
}

static size_t count_shared_components(Str a, Str b) {
    size_t count = 0;
    for (; a.size && b.size && str_equal(path_name(a), path_name(b)); count++) {
        size_t size = path_name(a).size + 1;
        a.size -= MIN(a.size, size);
        b.size -= MIN(b.size, size);
    }
    return count;
}

/* The one on the other side whose path ends most like this one's. NULL if none does, or two tie. */
static GrowthCandidate *nearest(const GrowthCandidate *one, GrowthCandidate *run, size_t count) {
    GrowthCandidate *best = NULL;
    size_t most = 0;
    for (GrowthCandidate *other = run; other < run + count; other++) {
        if (other->is_paired || other->side == one->side) continue;
        size_t shared = count_shared_components(one->path, other->path);
        if (shared >= most) best = shared > most ? other : NULL;
        most = MAX(most, shared);
    }
    return best;
}

/* `run` has the candidates of one stem, sorted. */
static void pair_namesakes(Growth *growth, GrowthCandidate *run, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (run[i - 1].side != run[i].side && !run[i - 1].is_paired &&
            (count == 2 || str_equal(run[i - 1].path, run[i].path)))
            pair(growth, &run[i - 1], &run[i]);
    for (size_t i = 0; count <= 2 * MAX_NAMESAKES && i < count; i++) {
        GrowthCandidate *other = run[i].is_paired ? NULL : nearest(&run[i], run, count);
        if (other && nearest(other, run, count) == &run[i]) pair(growth, &run[i], other);
    }
    for (size_t i = 0; i < count; i++)
        if (!run[i].is_paired) add_change(growth, &run[i], NULL);
}

static void compare_rows(Growth *growth, const strata_sizes *const sides[2]) {
    for (int side = BEFORE; side <= AFTER; side++) {
        gather(&growth->lasting[side], sides[side]);
        add_candidates(growth, side);
    }
    array_sort(&growth->candidates, compare_candidates);
    GrowthCandidate *all = growth->candidates.items;
    for (size_t first = 0, end = 0; first < growth->candidates.count; first = end) {
        while (end < growth->candidates.count && compare_stems(&all[first], &all[end]) == 0) end++;
        pair_namesakes(growth, all + first, end - first);
    }
    size_table_sort(&growth->result->table);
}

static const strata_size_total *copy_total(Arena *arena, strata_size_total total) {
    total.path = arena_text(arena, str_of(total.path));
    return arena_copy(arena, &total, 1);
}

static void compare_totals(strata_sizes *result, const strata_sizes *before,
                           const strata_sizes *after) {
    Arena *arena = &result->table.arena;
    strata_size_total *total = &result->total;
    result->depth = after->depth;
    *total = after->total;
    total->path = arena_text(arena, str_of(total->path));
    total->bytes -= before->total.bytes;
    total->memory_bytes -= before->total.memory_bytes;
    total->file_bytes -= before->total.file_bytes;
    total->objects -= before->total.objects;
    total->before = copy_total(arena, before->total);
    total->after = copy_total(arena, after->total);
}

static bool check_alike(const strata_sizes *before, const strata_sizes *after, Error *error) {
    if (before->total.before || after->total.before || before->total.by != after->total.by ||
        before->depth != after->depth)
        return FAIL(error, STRATA_BAD_INPUT,
                    "only sizes that are grouped alike, and are not of growth, can be compared");
    return before->total.measure == after->total.measure ||
           FAIL(error, STRATA_BAD_INPUT,
                "%s and %s: only one is a built file, so their sections can't be compared; compare "
                "their functions or their data",
                before->total.path, after->total.path);
}

strata_sizes *strata_sizes_compare(const strata_sizes *before, const strata_sizes *after,
                                   strata_error *error) {
    if (!check_alike(before, after, error)) return NULL;
    Growth growth = {.result = calloc(1, sizeof *growth.result)};
    if (growth.result) {
        compare_totals(growth.result, before, after);
        compare_rows(&growth, (const strata_sizes *[]){before, after});
    }
    size_table_deinit(&growth.lasting[BEFORE]);
    size_table_deinit(&growth.lasting[AFTER]);
    array_deinit(&growth.candidates);
    if (growth.result && !growth.result->table.arena.failed) return growth.result;
    strata_sizes_destroy(growth.result);
    error_set_no_memory(error);
    return NULL;
}
