/* Diffs and lists of changes for a terminal: titles and lists. loops.c writes a function's
 * loops, and rows.c its rows. */
#include "reports/diff/render/render.h"

#include "render/palette.h"
#include "render/spelling.h"
#include "reports/coverage.h"

/* A few long names would push every other row's columns off the screen. */
#define MAX_NAME_COLUMN 48

static void put_escaped(DiffRenderer *renderer, const char *color, const char *before,
                        const char *text) {
    Buffer *out = &renderer->renderer.out;
    if (renderer->options.color) buffer_puts(out, color);
    buffer_puts(out, before);
    source_append_shown(out, str_of(text), 0);
    if (renderer->options.color) buffer_puts(out, COLOR_RESET);
}

/* A table's names end in a NUL, as the names that went into it do. */
const char *diff_shown_name(const DiffRenderer *renderer, const char *name) {
    return short_names_get(&renderer->renderer.names, str_of(name)).data;
}

/* How many of a diff's functions have a name, and how many of those have had their titles. */
typedef struct {
    uint32_t count, titled;
} Namesakes;

static bool count_namesakes(const Diff *diff, StrMap *names, Arena *arena) {
    for (size_t i = 0; i < diff->changes.count; i++) {
        if (!diff->changes.items[i].name) continue;
        MapValue *value = str_map_insert(names, str_of(diff->changes.items[i].name), NULL);
        if (!value || (!value->pointer && !(value->pointer = arena_new(arena, Namesakes, 1))))
            return false;
        ((Namesakes *)value->pointer)->count++;
    }
    return true;
}

/* Namesakes are numbered, lest "f is the same" be read as the verdict on all of them. */
static void put_title(DiffRenderer *renderer, const Diff *diff, const Change *change,
                      const StrMap *names) {
    static const char *const verdicts[] = {" is the same", "", " was removed", " was added"};
    if (!change->name && diff->changes.count == 1 && change->kind == STRATA_ROW_SAME)
        buffer_puts(&renderer->renderer.out, "the two are the same\n");
    if (!change->name) return;
    const Section *before = strata_listing_section(diff->listings[BEFORE], change->before_section);
    bool is_renamed = before && before->name && strcmp(before->name, change->name) != 0;
    if (is_renamed)
        put_escaped(renderer, COLOR_HEADING, "", diff_shown_name(renderer, before->name));
    put_escaped(renderer, COLOR_HEADING, is_renamed ? " → " : "",
                diff_shown_name(renderer, change->name));
    Namesakes *namesakes = str_map_find(names, str_of(change->name))->pointer;
    if (namesakes->count > 1)
        buffer_printf(&renderer->renderer.out, " (%u of %u)", ++namesakes->titled,
                      namesakes->count);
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
    StrMap names = {0};
    Arena arena = {0};
    bool is_counted = count_namesakes(diff, &names, &arena);
    for (size_t i = 0;
         is_counted && i < diff->changes.count && renderer_continue(&renderer->renderer); i++) {
        const Change *change = &diff->changes.items[i];
        bool is_same = change->kind == STRATA_ROW_SAME;
        if (has_rows) buffer_char(out, '\n');
        put_title(renderer, diff, change, &names);
        render_loops(renderer, change);
        if (!is_same || renderer->options.whole) render_rows(renderer, diff, change);
        if (is_same) continue;
        buffer_char(out, '\n');
        change_describe_fully(change, out);
    }
    out->failed |= !is_counted || renderer->token_diff.failed;
    str_map_deinit(&names);
    arena_deinit(&arena);
    token_diff_deinit(&renderer->token_diff);
}

static void put_vector_change(DiffRenderer *renderer, const LoopChange *loop) {
    Buffer *out = &renderer->renderer.out;
    bool is_gain = loop_change_in_vectors(loop) > 0;
    buffer_puts(out, "    loop at ");
    loop_append_place(out, loop);
    put_escaped(renderer, is_gain ? COLOR_ADDED : COLOR_REMOVED, " ",
                is_gain ? "gained vector code" : "lost its vector code");
    buffer_puts(out, ": ");
    loop_append_kind(out, loop->before);
    buffer_puts(out, " → ");
    loop_append_kind(out, loop->after);
    buffer_char(out, '\n');
}

static void put_listed_change(DiffRenderer *renderer, const Change *change, size_t name_width) {
    static const char *const colors[] = {NULL, COLOR_HEADING, COLOR_REMOVED, COLOR_ADDED};
    Buffer *out = &renderer->renderer.out;
    const char *name = diff_shown_name(renderer, change->name);
    put_escaped(renderer, colors[change->kind], "", name);
    buffer_repeat(out, ' ', 2 + name_width - MIN(text_width(str_of(name)), name_width));
    change_describe(change, true, out);
    if (change->origin) put_escaped(renderer, COLOR_FAINT, "  in ", change->origin);
    buffer_char(out, '\n');
    for (const LoopChange *const *loop = change->loops; loop && *loop; loop++)
        put_vector_change(renderer, *loop);
}

static void render_changes_text(DiffRenderer *renderer, const ChangeList *list) {
    size_t name_width = 0;
    for (size_t i = 0; i < list->changes.count; i++) {
        size_t width = text_width(str_of(diff_shown_name(renderer, list->changes.items[i].name)));
        name_width = MAX(name_width, MIN(width, MAX_NAME_COLUMN));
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
    change_list_describe_totals(list, "", out);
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
    if (renderer.options.json) render_diff_json(&renderer, diff);
    else (renderer.options.markdown ? render_diff_markdown : render_diff_text)(&renderer, diff);
    return renderer_finish(&renderer.renderer);
}

bool strata_change_list_render(const strata_change_list *list,
                               const strata_diff_render_options *options, strata_writer *write,
                               void *context, strata_error *error) {
    DiffRenderer renderer = begin(options, write, context, error);
    for (size_t i = 0; i < list->changes.count && wants_short_names(&renderer); i++)
        short_names_add(&renderer.renderer.names, str_of(list->changes.items[i].name));
    if (renderer.options.json) render_changes_json(&renderer, list);
    else if (renderer.options.markdown) render_changes_markdown(&renderer, list);
    else render_changes_text(&renderer, list);
    return renderer_finish(&renderer.renderer);
}
