/* Diffs and lists of changes in GitHub's Markdown, for a comment on a pull request. */
#include "base/text/escape.h"
#include "base/text/wording.h"
#include "reports/diff/render/render.h"

/* GitHub refuses a comment of more than 65,536 characters. This leaves room for the closing lines,
 * and for the user's own. */
#define MAX_SIZE 60000
#define MAX_NAME_SIZE 200
/* Rows after these are folded away. */
#define OPEN_ROWS 20
#define MAX_LOOPS 50

static size_t longest_run_of_backticks(Str text) {
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

/* Appends text as a code span, in which nothing is markup. In a table a bar would still end the
 * cell, unless a backslash is before it. */
static void put_code(Buffer *out, Str text, bool is_in_table) {
    bool is_cut = text.size > MAX_NAME_SIZE;
    text = text_cut(text, MAX_NAME_SIZE);
    size_t fence = longest_run_of_backticks(text) + 1;
    bool is_padded = fence > 1 || text.size == 0;
    buffer_repeat(out, '`', fence);
    if (is_padded) buffer_char(out, ' ');
    for (size_t bar; is_in_table && (bar = str_find_char(text, '|')) != STR_NONE;) {
        bool follows_backslash = bar && text.data[bar - 1] == '\\';
        escape_terminal(out, str_take(text, bar));
        buffer_puts(out, follows_backslash ? "x5c\\|" : "\\|");
        text = str_skip(text, bar + 1);
    }
    escape_terminal(out, text);
    if (is_cut) buffer_puts(out, "…");
    if (is_padded) buffer_char(out, ' ');
    buffer_repeat(out, '`', fence);
}

static void put_heading(DiffRenderer *renderer) {
    Buffer *out = &renderer->renderer.out;
    buffer_puts(out, "### Generated code: ");
    put_code(out, str_of(renderer->options.before_name), false);
    buffer_puts(out, " → ");
    put_code(out, str_of(renderer->options.after_name), false);
    buffer_puts(out, "\n\n");
}

/* ---- A list of changes ---- */

static void put_name(DiffRenderer *renderer, const Change *change, bool is_in_table) {
    Buffer *out = &renderer->renderer.out;
    put_code(out, str_of(diff_shown_name(renderer, change->name)), is_in_table);
    if (!change->origin) return;
    buffer_puts(out, " in ");
    put_code(out, str_of(change->origin), is_in_table);
}

static void put_loop(DiffRenderer *renderer, const Change *change, const LoopChange *loop) {
    Buffer *out = &renderer->renderer.out, place = {0};
    loop_append_place(&place, loop);
    buffer_puts(out, "- ");
    put_code(out, buffer_view(&place), false);
    buffer_puts(out, " in ");
    put_name(renderer, change, false);
    buffer_puts(out, ": ");
    loop_append_kind(out, loop->before);
    buffer_puts(out, " → ");
    loop_append_kind(out, loop->after);
    buffer_char(out, '\n');
    out->failed |= place.failed;
    buffer_deinit(&place);
}

/* `gain` is as loop_change_in_vectors gives it. */
static void put_loops(DiffRenderer *renderer, const ChangeList *list, int gain) {
    Buffer *out = &renderer->renderer.out;
    size_t total = gain > 0 ? list->totals.loops_gained : list->totals.loops_lost, shown = 0;
    if (total == 0) return;
    buffer_printf(out, "\n**%zu loop%s %s vector code**\n\n", total, plural(total),
                  gain > 0 ? "gained" : "lost");
    for (size_t i = 0; i < list->changes.count; i++) {
        const Change *change = &list->changes.items[i];
        for (const LoopChange *const *loop = change->loops; loop && *loop; loop++) {
            if (loop_change_in_vectors(*loop) != gain || shown == MAX_LOOPS ||
                out->size > MAX_SIZE / 2)
                continue;
            put_loop(renderer, change, *loop);
            shown++;
        }
    }
    if (shown < total) buffer_printf(out, "- and %zu more\n", total - shown);
}

static void put_change(DiffRenderer *renderer, const Change *change) {
    Buffer *out = &renderer->renderer.out;
    buffer_puts(out, "| ");
    put_name(renderer, change, true);
    buffer_puts(out, " | ");
    if (change->before_bytes || change->after_bytes)
        append_growth(out, change->before_bytes, change->after_bytes);
    buffer_puts(out, " | ");
    change_describe(change, false, out);
    buffer_puts(out, " |\n");
}

static void put_changes(DiffRenderer *renderer, const ChangeList *list) {
    static const char table_heading[] = "\n| function | bytes | change |\n|---|--:|---|\n";
    Buffer *out = &renderer->renderer.out;
    size_t count = list->changes.count, shown = 0;
    if (count) buffer_puts(out, table_heading);
    for (; shown < count && out->size < MAX_SIZE; shown++) {
        if (shown == OPEN_ROWS)
            buffer_printf(out, "\n<details><summary>%zu smaller change%s</summary>\n%s",
                          count - shown, plural(count - shown), table_heading);
        put_change(renderer, &list->changes.items[shown]);
    }
    if (shown < count)
        buffer_printf(out, "\n%zu more are left out, to fit in a comment.\n", count - shown);
    if (shown > OPEN_ROWS) buffer_puts(out, "\n</details>\n");
}

/* It is all written at the end, so that the size so far is that of the buffer. */
void render_changes_markdown(DiffRenderer *renderer, const ChangeList *list) {
    Buffer *out = &renderer->renderer.out;
    put_heading(renderer);
    change_list_describe_totals(list, "- ", out);
    put_loops(renderer, list, -1);
    put_loops(renderer, list, 1);
    put_changes(renderer, list);
}

/* ---- A diff ---- */

typedef struct {
    Buffer text;
    bool is_cut;
} BoundedText;

static bool keep_text(void *context, const char *data, size_t size, Error *error) {
    BoundedText *kept = context;
    size_t room = MAX_SIZE - kept->text.size;
    buffer_bytes(&kept->text, data, MIN(size, room));
    kept->is_cut |= size > room;
    return !kept->text.failed || FAIL_NO_MEMORY(error);
}

/* The terminal's text, in a block that is coloured as a diff. */
void render_diff_markdown(DiffRenderer *renderer, const Diff *diff) {
    Buffer *out = &renderer->renderer.out;
    strata_diff_render_options options = renderer->options;
    options.size = sizeof options;
    options.markdown = options.color = false;
    options.width = 0;
    BoundedText kept = {0};
    out->failed |= !strata_diff_render(diff, &options, keep_text, &kept, NULL);
    Str text = buffer_view(&kept.text);
    text = str_take(text, str_find_last_char(text, '\n') + 1);
    size_t fence = MAX(3, longest_run_of_backticks(text) + 1);
    put_heading(renderer);
    buffer_repeat(out, '`', fence);
    buffer_puts(out, "diff\n");
    buffer_str(out, text);
    buffer_repeat(out, '`', fence);
    buffer_puts(out, kept.is_cut ? "\n\nThe rest is left out, to fit in a comment.\n" : "\n");
    buffer_deinit(&kept.text);
}
