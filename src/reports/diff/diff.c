/* The diff of two listings: for each pair of functions, from their alignment to rows. */
#include "reports/diff/diff.h"

#include "base/hash.h"
#include "inspect/revision.h"
#include "reports/diff/loops/changes.h"

typedef struct {
    Diff *diff;
    Alignment alignment;
    Convention *convention;     /* NULL unless registers are ignored */
    uint32_t slots[SIDE_COUNT]; /* the next of each shape's lines that has no row yet */
} DiffBuilder;

void diff_add_row(Diff *diff, strata_row_kind kind, uint32_t before, uint32_t after,
                  const char *reason) {
    diff->failed |= !array_push(&diff->rows, (DiffRow){kind, before, after, reason});
    Change *change = array_last(&diff->changes);
    change->row_count++;
    change->changed += kind == STRATA_ROW_CHANGED;
    change->removed += kind == STRATA_ROW_REMOVED;
    change->added += kind == STRATA_ROW_ADDED;
}

/* Takes a side's next line if it comes before the slot `end`. */
static uint32_t take_line(DiffBuilder *builder, size_t side, uint32_t end) {
    if (builder->slots[side] >= end) return STRATA_NONE;
    return builder->alignment.shapes[side].order.items[builder->slots[side]++];
}

/* Adds the lines that are not compared, such as labels, up to the slots `ends`. They belong with
 * the item that follows, so where one side has more, it is the last ones that share rows. */
static void add_ignored_rows(DiffBuilder *builder, const uint32_t ends[SIDE_COUNT]) {
    for (;;) {
        uint32_t before = ends[BEFORE] - builder->slots[BEFORE];
        uint32_t after = ends[AFTER] - builder->slots[AFTER];
        if (before == 0 && after == 0) return;
        diff_add_row(builder->diff, STRATA_ROW_SAME,
                     before >= after ? take_line(builder, BEFORE, ends[BEFORE]) : STRATA_NONE,
                     after >= before ? take_line(builder, AFTER, ends[AFTER]) : STRATA_NONE, NULL);
    }
}

static strata_row_kind kind_of(const AlignmentStep *step) {
    if (step->items[BEFORE] == STRATA_NONE) return STRATA_ROW_ADDED;
    if (step->items[AFTER] == STRATA_NONE) return STRATA_ROW_REMOVED;
    return step_is_paired(step) && !step->reason ? STRATA_ROW_SAME : STRATA_ROW_CHANGED;
}

static void add_step_rows(DiffBuilder *builder, const AlignmentStep *step) {
    uint32_t slots[SIDE_COUNT], lines[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++)
        slots[side] = step->items[side] == STRATA_NONE
                          ? builder->slots[side]
                          : builder->alignment.shapes[side].items.items[step->items[side]].slot;
    add_ignored_rows(builder, slots);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        lines[side] = take_line(builder, side, slots[side] + (step->items[side] != STRATA_NONE));
    diff_add_row(builder->diff, kind_of(step), lines[BEFORE], lines[AFTER], step->reason);
}

static bool add_aligned_rows(DiffBuilder *builder, const Part parts[SIDE_COUNT]) {
    Alignment *alignment = &builder->alignment;
    uint32_t ends[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        shape_fill(&alignment->shapes[side], parts[side], builder->convention);
        ends[side] = (uint32_t)alignment->shapes[side].order.count;
        builder->slots[side] = 0;
    }
    if (!alignment_find(alignment) ||
        (builder->convention && !alignment_check_registers(alignment, builder->convention)))
        return false;
    for (size_t i = 0; i < alignment->steps.count; i++)
        add_step_rows(builder, &alignment->steps.items[i]);
    add_ignored_rows(builder, ends);
    return true;
}

static Change describe_pair(const Diff *diff, Pair pair) {
    const Section *before = strata_listing_section(diff->listings[BEFORE], pair.indexes[BEFORE]);
    const Section *after = strata_listing_section(diff->listings[AFTER], pair.indexes[AFTER]);
    Change change = {.first_row = (uint32_t)diff->rows.count,
                     .before_section = pair.indexes[BEFORE],
                     .after_section = pair.indexes[AFTER],
                     .before = before ? before->summary : NULL,
                     .after = after ? after->summary : NULL,
                     .before_identity = before ? before->identity : NULL,
                     .after_identity = after ? after->identity : NULL};
    if (change.before) change.before_bytes = change.before->bytes;
    if (change.after) change.after_bytes = change.after->bytes;
    if (!before || !after) change.kind = before ? STRATA_ROW_REMOVED : STRATA_ROW_ADDED;
    const Section *named = after ? after : before;
    if (named) change.name = named->name, change.linkage_name = named->linkage_name;
    return change;
}

static bool add_pair(DiffBuilder *builder, Pair pair, const Task *task, Error *error) {
    Diff *diff = builder->diff;
    if (!array_push(&diff->changes, describe_pair(diff, pair))) return FAIL_NO_MEMORY(error);
    Part parts[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        bool is_present = pair.indexes[side] != STRATA_NONE;
        parts[side] = is_present ? part_at(diff->listings[side], pair.indexes[side])
                                 : (Part){.listing = diff->listings[side]};
    }
    bool are_ir = parts_have_comparable_ir(parts);
    if (are_ir && !diff_add_ir_rows(diff, parts, task, error)) return false;
    if ((!are_ir && !add_aligned_rows(builder, parts)) || diff->failed)
        return FAIL_NO_MEMORY(error);
    Change *change = array_last(&diff->changes);
    if (change->kind == STRATA_ROW_SAME && change->changed + change->removed + change->added)
        change->kind = STRATA_ROW_CHANGED;
    return task_continue(task, error);
}

static bool keep_mirrors(Diff *diff, const strata_diff_options *options, Error *error) {
    const strata_input *inputs[] = {options->before_input, options->after_input};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const char *mirror = inputs[side] ? revision_mirror(input_opened(inputs[side])) : NULL;
        if (mirror) diff->mirrors[side] = arena_text(&diff->arena, str_of(mirror));
    }
    return !diff->arena.failed || FAIL_NO_MEMORY(error);
}

const char *diff_real_path(const Diff *diff, size_t side, const char *file) {
    Str path = str_of(file);
    return diff->mirrors[side] && str_consume(&path, diff->mirrors[side]) ? path.data : file;
}

static bool add_pairs(Diff *diff, const Pair *pairs, size_t count, const AddressClasses *classes,
                      const strata_diff_options *given, const Task *task, Error *error) {
    strata_diff_options options;
    copy_sized_struct(&options, sizeof options, given);
    if (!keep_mirrors(diff, &options, error)) return false;
    Syntax syntax = diff->listings[BEFORE]->syntax;
    const Platform *platform =
        platform_in_common(diff->listings[BEFORE]->platform, diff->listings[AFTER]->platform);
    Convention convention = {0};
    DiffBuilder builder = {.diff = diff, .alignment = {.classes = classes, .arena = &diff->arena}};
    if (options.ignore_registers && syntax_has_registers(syntax) &&
        syntax == diff->listings[AFTER]->syntax)
        builder.convention = &convention;
    bool added = !builder.convention || convention_init(&convention, syntax, platform) ||
                 FAIL_NO_MEMORY(error);
    for (size_t i = 0; added && i < count; i++) added = add_pair(&builder, pairs[i], task, error);
    convention_deinit(&convention);
    alignment_deinit(&builder.alignment);
    return added;
}

Diff *diff_create(const Listing *before, const Listing *after, const Pair *pairs, size_t count,
                  const AddressClasses *classes, const strata_diff_options *options,
                  const Task *task, Error *error) {
    Diff *diff = calloc(1, sizeof *diff);
    if (diff) *diff = (Diff){.listings = {before, after}};
    if (diff ? add_pairs(diff, pairs, count, classes, options, task, error) : FAIL_NO_MEMORY(error))
        return diff;
    strata_diff_destroy(diff);
    return NULL;
}

/* The functions of one listing. */
typedef struct {
    ARRAY(Candidate) candidates;
    ARRAY(uint32_t) sections;
} SectionCandidates;

/* Where the il view can't tell which body is a function's, it shows them all for each function that
 * they may belong to. Each is compared once. */
static bool find_candidates(SectionCandidates *found, const Listing *listing) {
    Shape shape = {0};
    Map bodies = {0};
    for (uint32_t i = 0; i < listing->sections.count && !shape.failed; i = shape.part.end_section) {
        const Section *section = &listing->sections.items[i];
        Candidate candidate = {section->name, section->linkage_name, section->identity,
                               shape_digest(&shape, part_at(listing, i))};
        bool is_new = true;
        if (listing->view == STRATA_VIEW_IL)
            shape.failed |= !map_insert(
                &bodies, hash_combine(candidate.digest, hash_str(str_of(section->name))), &is_new);
        if (!is_new) continue;
        shape.failed |=
            !array_push(&found->candidates, candidate) || !array_push(&found->sections, i);
    }
    map_deinit(&bodies);
    shape_deinit(&shape);
    return !shape.failed;
}

/* A lone function may have been renamed, or inlined into another, so it needs no name to pair. */
static bool pair_sections(const SectionCandidates found[SIDE_COUNT], Pairs *pairs) {
    Candidates sides[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++)
        sides[side] = (Candidates){found[side].candidates.items, found[side].candidates.count};
    if (sides[BEFORE].count == 1 && sides[AFTER].count == 1) return array_push(pairs, (Pair){0});
    if (!pair_functions(sides, pairs)) return false;
    for (size_t i = 0; i < pairs->count; i++) {
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            uint32_t *index = &pairs->items[i].indexes[side];
            if (*index < found[side].sections.count) *index = found[side].sections.items[*index];
        }
    }
    return true;
}

strata_diff *strata_diff_create(const strata_listing *before, const strata_listing *after,
                                const strata_diff_options *options, const strata_task *task,
                                strata_error *error) {
    SectionCandidates found[SIDE_COUNT] = {0};
    Pairs pairs = {0};
    Diff *diff = NULL;
    listing_warn_of_missing_data(before, task);
    listing_warn_of_missing_data(after, task);
    AddressClasses classes = {0};
    bool paired = (find_candidates(&found[BEFORE], before) &&
                   find_candidates(&found[AFTER], after) && pair_sections(found, &pairs)) ||
                  FAIL_NO_MEMORY(error);
    if (paired &&
        classify_callees((const Listing *[]){before, after}, options, &classes, task, error))
        diff = diff_create(before, after, pairs.items, pairs.count, &classes, options, task, error);
    if (diff && !diff_add_loops(diff, error)) {
        strata_diff_destroy(diff);
        diff = NULL;
    }
    address_classes_deinit(&classes);
    array_deinit(&pairs);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        array_deinit(&found[side].candidates);
        array_deinit(&found[side].sections);
    }
    return diff;
}

void strata_diff_destroy(strata_diff *diff) {
    if (!diff) return;
    array_deinit(&diff->rows);
    array_deinit(&diff->changes);
    arena_deinit(&diff->arena);
    free(diff);
}

bool strata_diff_is_same(const strata_diff *diff) {
    for (size_t i = 0; i < diff->changes.count; i++)
        if (diff->changes.items[i].kind != STRATA_ROW_SAME) return false;
    return true;
}

const strata_diff_row *strata_diff_row_at(const strata_diff *diff, uint32_t index) {
    return index < diff->rows.count ? &diff->rows.items[index] : NULL;
}

const strata_change *strata_diff_function_at(const strata_diff *diff, uint32_t index) {
    return index < diff->changes.count ? &diff->changes.items[index] : NULL;
}
