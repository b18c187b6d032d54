#include "inputs/ir/pass_log.h"

#include "base/text/source.h"
#include "ir/passes/passes.h"

typedef struct {
    Listing *listing;
    Buffer line;
} PassLister;

static bool is_symbol(void *wanted, Str symbol) {
    return str_equal(*(const Str *)wanted, symbol);
}

/* Adds the line that has been put together, and returns what is noted of it; NULL on failure. */
static PassLine *add_line(PassLister *lister, strata_line_kind kind) {
    Listing *listing = lister->listing;
    uint32_t index = listing_add_line(listing, buffer_view(&lister->line), STRATA_NONE);
    lister->line.size = 0;
    if (index == STRATA_NONE) return NULL;
    listing->lines.items[index].kind = (uint8_t)kind;
    while (listing->pass_lines.count <= index && !lister->line.failed)
        lister->line.failed = !array_push(&listing->pass_lines, (PassLine){0});
    return lister->line.failed ? NULL : &listing->pass_lines.items[index];
}

static void add_heading(PassLister *lister, const strata_ir_change *change) {
    Buffer *text = &lister->line;
    PassLine heading = {.kind = PASS_HEADING};
    buffer_puts(text, "; ");
    heading.name_start = (uint32_t)text->size;
    source_append_shown(text, str_of(change->pass), text->size);
    if (change->form == STRATA_IR_MACHINE) buffer_puts(text, " on Machine IR");
    heading.name_end = (uint32_t)text->size;
    buffer_printf(text, ": %u added, %u removed, %u changed", change->counts.added,
                  change->counts.removed, change->counts.changed);
    PassLine *noted = add_line(lister, STRATA_LINE_LABEL);
    if (noted) *noted = heading;
}

static void add_diff_line(PassLister *lister, const strata_ir_diff_line *line) {
    buffer_printf(&lister->line, "%c %.*s", line->sign, STR_ARG(line->text));
    PassLine *noted = add_line(lister, STRATA_LINE_INSTRUCTION);
    if (noted && line->sign != ' ') noted->kind = line->sign == '+' ? PASS_ADDED : PASS_REMOVED;
}

static bool add_change(void *context, const strata_ir_change *change, Error *error) {
    PassLister *lister = context;
    if (lister->listing->lines.count) add_line(lister, STRATA_LINE_TEXT);
    add_heading(lister, change);
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(change->diff, i)); i++) {
        if (line->sign != '@') {
            add_diff_line(lister, line);
        } else if (i) {
            /* A hunk's line numbers mean nothing to someone who never sees the log. */
            buffer_puts(&lister->line, "...");
            add_line(lister, STRATA_LINE_TEXT);
        }
    }
    return !lister->line.failed || FAIL_NO_MEMORY(error);
}

bool pass_log_add_function(Str log, const char *name, Str symbol, Listing *listing,
                           const Task *task, Error *error) {
    PassLister lister = {.listing = listing};
    IrLogQuery query = {
        .options = {.function = arena_text(&listing->arena, symbol),
                    .diffs = true,
                    .on_change = add_change,
                    .context = &lister},
        .wants = is_symbol,
        .wants_context = &symbol,
    };
    listing_set_syntax(listing, STRATA_SYNTAX_LLVM);
    listing_begin_section(listing, STRATA_SECTION_TEXT, symbol, STRATA_NONE);
    IrLog reader = {.name = name, .descriptor = -1, .unread = log};
    strata_ir_log_summary summary = {0};
    bool followed =
        !str_contains(log, "IR Dump") || ir_follow_passes(&reader, &query, &summary, task, error);
    if (followed && summary.changes == 0)
        listing_add_note(listing, STRATA_NONE, "no pass changed %.*s", STR_ARG(symbol));
    ir_log_deinit(&reader);
    buffer_deinit(&lister.line);
    return followed;
}
