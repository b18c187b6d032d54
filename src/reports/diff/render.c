/* Diffs and lists of changes for a terminal: titles, counts and summaries. render_rows.c writes the
 * rows. */
#include "reports/diff/render.h"

#include "analysis/summary.h"
#include "render/palette.h"
#include "render/spelling.h"
#include "reports/coverage.h"

/* A few long names would push every other row's columns off the screen. */
#define MAX_NAME_COLUMN 48

static const struct {
    const char *name;
    size_t offset;
    bool is_listed; /* in a list of changes, where there is less room */
} measures[] = {
    {"instructions", offsetof(Summary, instructions), true},
    {"bytes", offsetof(Summary, bytes), false},
    {"packed", offsetof(Summary, packed), true},
    {"scalar", offsetof(Summary, scalar), false},
    {"vector bits", offsetof(Summary, vector_bits), true},
    {"calls", offsetof(Summary, calls), true},
    {"stack loads", offsetof(Summary, stack_loads), true},
    {"stack stores", offsetof(Summary, stack_stores), true},
};

/* False if the measure is the same on both sides, or one side does not know it. */
static bool read_measure(const Change *change, size_t index, uint32_t values[SIDE_COUNT]) {
    if (!change->before || !change->after) return false;
    size_t offset = measures[index].offset;
    memcpy(&values[BEFORE], (const char *)change->before + offset, sizeof *values);
    memcpy(&values[AFTER], (const char *)change->after + offset, sizeof *values);
    bool is_unknown = offset == offsetof(Summary, bytes) && (!values[BEFORE] || !values[AFTER]);
    return values[BEFORE] != values[AFTER] && !is_unknown;
}

static void put_escaped(DiffRenderer *renderer, const char *color, const char *before,
                        const char *text) {
    Buffer *out = &renderer->renderer.out;
    if (renderer->options.color) buffer_puts(out, color);
    buffer_puts(out, before);
    source_append_shown(out, str_of(text), 0);
    if (renderer->options.color) buffer_puts(out, COLOR_RESET);
}

/* A table's names end in a NUL, as the names that went into it do. */
static const char *shown_name(const DiffRenderer *renderer, const char *name) {
    return short_names_get(&renderer->renderer.names, str_of(name)).data;
}

static void put_counts(Buffer *out, const Change *change) {
    uint32_t counts[] = {0, change->changed, change->removed, change->added};
    bool is_first = true;
    for (strata_row_kind kind = STRATA_ROW_CHANGED; kind <= STRATA_ROW_ADDED; kind++) {
        if (counts[kind] == 0) continue;
        buffer_printf(out, "%s%u %s%s", is_first ? "" : ", ", counts[kind],
                      !is_first           ? ""
                      : counts[kind] == 1 ? "line "
                                          : "lines ",
                      row_kind_name(kind));
        is_first = false;
    }
}

static void put_summary(Buffer *out, const Change *change) {
    put_counts(out, change);
    buffer_char(out, '\n');
    size_t start = out->size;
    uint32_t values[SIDE_COUNT];
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (read_measure(change, i, values))
            buffer_printf(out, "  %-12s %5u → %-5u %+ld\n", measures[i].name, values[BEFORE],
                          values[AFTER], (long)values[AFTER] - (long)values[BEFORE]);
    const Summary *summary = change->after ? change->after : change->before;
    if (out->size > start || !summary) return;
    buffer_puts(out, change->before && change->after ? "  still " : "  ");
    summary_describe(summary, out);
    buffer_char(out, '\n');
}

static void put_title(DiffRenderer *renderer, const Diff *diff, const Change *change) {
    static const char *const verdicts[] = {" is the same", "", " was removed", " was added"};
    if (!change->name && diff->changes.count == 1 && change->kind == STRATA_ROW_SAME)
        buffer_puts(&renderer->renderer.out, "the two are the same\n");
    if (!change->name) return;
    const Section *before = strata_listing_section(diff->listings[BEFORE], change->before_section);
    bool is_renamed = before && before->name && strcmp(before->name, change->name) != 0;
    if (is_renamed) put_escaped(renderer, COLOR_HEADING, "", shown_name(renderer, before->name));
    put_escaped(renderer, COLOR_HEADING, is_renamed ? " → " : "",
                shown_name(renderer, change->name));
    buffer_printf(&renderer->renderer.out, "%s\n",
                  change->kind == STRATA_ROW_CHANGED ? ":" : verdicts[change->kind]);
}

/* A side's name, and its listing's general notes, such as that the function was inlined. */
static void put_side(DiffRenderer *renderer, const Listing *listing, size_t side) {
    const strata_diff_render_options *options = &renderer->options;
    if (side == BEFORE) put_escaped(renderer, COLOR_REMOVED, "--- ", options->before_name);
    else put_escaped(renderer, COLOR_ADDED, "+++ ", options->after_name);
    buffer_char(&renderer->renderer.out, '\n');
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        if (note->line != STRATA_NONE || note->kind != STRATA_NOTE_PLAIN) continue;
        put_escaped(renderer, COLOR_FAINT, "    note: ", note->text);
        buffer_char(&renderer->renderer.out, '\n');
    }
}

static void pair_lines(TokenDiff *tokens, const Diff *diff) {
    token_diff_init(tokens, diff->listings[BEFORE], diff->listings[AFTER]);
    for (size_t i = 0; i < diff->rows.count; i++)
        token_diff_add_row(tokens, diff->rows.items[i].before, diff->rows.items[i].after);
}

static void render_diff_text(DiffRenderer *renderer, const Diff *diff) {
    Buffer *out = &renderer->renderer.out;
    if (renderer->options.color) pair_lines(&renderer->token_diff, diff);
    bool has_rows = renderer->options.whole || !strata_diff_is_same(diff);
    for (size_t side = 0; has_rows && side < SIDE_COUNT; side++)
        put_side(renderer, diff->listings[side], side);
    for (size_t i = 0; i < diff->changes.count && renderer_continue(&renderer->renderer); i++) {
        const Change *change = &diff->changes.items[i];
        bool is_same = change->kind == STRATA_ROW_SAME;
        if (has_rows) buffer_char(out, '\n');
        put_title(renderer, diff, change);
        if (!is_same || renderer->options.whole) render_rows(renderer, diff, change);
        if (is_same) continue;
        buffer_char(out, '\n');
        put_summary(out, change);
    }
    out->failed |= renderer->token_diff.failed;
    token_diff_deinit(&renderer->token_diff);
}

static void put_listed_change(DiffRenderer *renderer, const Change *change, size_t name_width) {
    static const char *const colors[] = {NULL, COLOR_HEADING, COLOR_REMOVED, COLOR_ADDED};
    Buffer *out = &renderer->renderer.out;
    const char *name = shown_name(renderer, change->name);
    put_escaped(renderer, colors[change->kind], "", name);
    buffer_repeat(out, ' ', 2 + name_width - MIN(text_width(str_of(name)), name_width));
    const Summary *alone = change->after ? change->after : change->before;
    if (change->kind == STRATA_ROW_CHANGED) put_counts(out, change);
    else buffer_puts(out, row_kind_name(change->kind));
    if (change->kind != STRATA_ROW_CHANGED && alone) {
        buffer_puts(out, "; ");
        summary_describe(alone, out);
    }
    uint32_t values[SIDE_COUNT];
    for (size_t i = 0, count = 0; i < COUNT_OF(measures); i++)
        if (measures[i].is_listed && read_measure(change, i, values))
            buffer_printf(out, "%s %s %u → %u", count++ ? "," : ";", measures[i].name,
                          values[BEFORE], values[AFTER]);
    buffer_char(out, '\n');
}

static void render_changes_text(DiffRenderer *renderer, const ChangeList *list) {
    size_t name_width = 0, counts[STRATA_ROW_ADDED + 1] = {0};
    for (size_t i = 0; i < list->changes.count; i++) {
        size_t width = text_width(str_of(shown_name(renderer, list->changes.items[i].name)));
        name_width = MAX(name_width, MIN(width, MAX_NAME_COLUMN));
        counts[list->changes.items[i].kind]++;
    }
    for (size_t i = 0; i < list->changes.count && renderer_continue(&renderer->renderer); i++)
        put_listed_change(renderer, &list->changes.items[i], name_width);
    Buffer *out = &renderer->renderer.out;
    if (list->changes.count) buffer_char(out, '\n');
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (list->coverages[side].unidentified_bytes == 0) continue;
        const char *name =
            side == BEFORE ? renderer->options.before_name : renderer->options.after_name;
        source_append_shown(out, str_of(name), 0);
        buffer_puts(out, ": ");
        coverage_describe(&list->coverages[side], out);
        buffer_puts(out, ", and were compared as unidentified_ADDRESS\n");
    }
    buffer_printf(out, "functions: %zu changed, %zu removed, %zu added, %zu the same\n",
                  counts[STRATA_ROW_CHANGED], counts[STRATA_ROW_REMOVED], counts[STRATA_ROW_ADDED],
                  list->same_count);
}

static DiffRenderer begin(const strata_diff_render_options *options, strata_writer *write,
                          void *context, Error *error) {
    DiffRenderer renderer = {.renderer = {.write = write, .context = context, .error = error}};
    copy_sized_struct(&renderer.options, sizeof renderer.options, options);
    if (!renderer.options.before_name) renderer.options.before_name = "before";
    if (!renderer.options.after_name) renderer.options.after_name = "after";
    return renderer;
}

static bool wants_short_names(const DiffRenderer *renderer) {
    return renderer->options.json || !(renderer->options.details & STRATA_DETAIL_FULL_NAMES);
}

bool strata_diff_render(const strata_diff *diff, const strata_diff_render_options *options,
                        strata_writer *write, void *context, strata_error *error) {
    DiffRenderer renderer = begin(options, write, context, error);
    for (size_t side = 0; side < SIDE_COUNT && wants_short_names(&renderer); side++)
        spelling_add_names(&renderer.renderer.names, diff->listings[side]);
    (renderer.options.json ? render_diff_json : render_diff_text)(&renderer, diff);
    return renderer_finish(&renderer.renderer);
}

bool strata_change_list_render(const strata_change_list *list,
                               const strata_diff_render_options *options, strata_writer *write,
                               void *context, strata_error *error) {
    DiffRenderer renderer = begin(options, write, context, error);
    for (size_t i = 0; i < list->changes.count && wants_short_names(&renderer); i++)
        short_names_add(&renderer.renderer.names, str_of(list->changes.items[i].name));
    (renderer.options.json ? render_changes_json : render_changes_text)(&renderer, list);
    return renderer_finish(&renderer.renderer);
}
