#include "inputs/ir/pass_log.h"

#include "ir/passes/passes.h"

typedef struct {
    Listing *listing;
    Buffer line;
} PassLister;

static bool is_symbol(void *wanted, Str symbol) {
    return str_equal(*(const Str *)wanted, symbol);
}

/* Adds the line that has been put together. */
static void add_line(PassLister *lister, strata_line_kind kind) {
    Listing *listing = lister->listing;
    uint32_t index = listing_add_line(listing, buffer_view(&lister->line), STRATA_NONE);
    if (index != STRATA_NONE) listing->lines.items[index].kind = (uint8_t)kind;
    lister->line.size = 0;
}

static bool add_change(void *context, const strata_ir_change *change, Error *error) {
    PassLister *lister = context;
    Listing *listing = lister->listing;
    if (listing->lines.count) add_line(lister, STRATA_LINE_TEXT);
    buffer_printf(&lister->line, "; %s%s: %u added, %u removed, %u changed", change->pass,
                  change->form == STRATA_IR_MACHINE ? " on Machine IR" : "", change->counts.added,
                  change->counts.removed, change->counts.changed);
    add_line(lister, STRATA_LINE_LABEL);
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(change->diff, i)); i++) {
        /* The log's line numbers mean nothing to someone who never sees the log. */
        if (line->sign == '@' && i == 0) continue;
        if (line->sign == '@') buffer_puts(&lister->line, "...");
        else buffer_printf(&lister->line, "%c %.*s", line->sign, STR_ARG(line->text));
        add_line(lister, line->sign == '@' ? STRATA_LINE_TEXT : STRATA_LINE_INSTRUCTION);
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
