/* Finds the vectoriser's verdict on a loop that ran, by compiling its function again. */
#include "analysis/samples.h"
#include "base/file.h"

#include "reports/hot/loops.h"

static bool is_verdict(const Note *note) {
    return note->kind == STRATA_NOTE_PASSED || note->kind == STRATA_NOTE_MISSED;
}

typedef enum { FIT_GOOD, FIT_OTHER_WIDTH, FIT_OTHER_KIND, FIT_COUNT } VerdictFit;

/* gcc reports a loop and its vectorised remainder at one line, and names the width of each. */
static VerdictFit fit_of(const strata_hot_loop *loop, const Note *note) {
    if ((note->kind == STRATA_NOTE_PASSED) != (loop->kind != STRATA_LOOP_SCALAR))
        return FIT_OTHER_KIND;
    Str text = str_of(note->text);
    uint64_t bytes;
    bool is_other = str_consume(&text, "loop vectorized using ") &&
                    str_consume_decimal(&text, &bytes) && 8 * bytes != loop->summary->vector_bits;
    return is_other ? FIT_OTHER_WIDTH : FIT_GOOD;
}

/* Best, and lowest, is a verdict on the likeliest line that agrees with the code. */
static unsigned rank_verdict(const HotLoop *hot, const Listing *listing, const Note *note) {
    const Position *position = strata_listing_position(listing, note->position);
    unsigned rank = LOOP_LINE_NONE;
    if (position && is_verdict(note)) {
        uint64_t key = source_line_key(position->file, position->line);
        for (size_t i = 0; i < hot->source_line_count; i++)
            if (hot->source_lines[i].key == key) rank = MIN(rank, hot->source_lines[i].rank);
    }
    return FIT_COUNT * rank + fit_of(&hot->public, note);
}

/* Gives a loop the verdict that ranks best. Loops that come from one line, as those of an iterator
 * do, can't be told apart, and then it gets each verdict. */
static void take_verdict(HotLoop *hot, const Listing *listing, Arena *arena) {
    strata_hot_loop *loop = &hot->public;
    unsigned best = FIT_COUNT * LOOP_LINE_NONE;
    bool has_verdicts = false;
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        unsigned rank = rank_verdict(hot, listing, note);
        has_verdicts |= is_verdict(note);
        if (rank > best || rank >= FIT_COUNT * LOOP_LINE_NONE) continue;
        if (rank < best) loop->remark = arena_text(arena, str_of(note->text));
        else if (!str_contains(str_of(loop->remark), note->text))
            loop->remark = arena_printf(arena, "%.*s; or, of another loop from this line: %s",
                                        STR_ARG(str_of(loop->remark)), note->text);
        loop->remark_kind = note->kind;
        best = rank;
    }
    if (!loop->remark && hot->is_innermost)
        loop->remark = has_verdicts
                           ? "the vectoriser said nothing of this loop"
                           : "the vectoriser said nothing of this function; it is off below -O2";
}

typedef struct {
    const strata_hot_loop_options *options;
    const Task *task;
    Arena *arena;
} RemarkQuery;

static bool ask_project(RemarkQuery *query, HotLoop *hot, const char *identity, Error *error) {
    ViewOptions view;
    copy_sized_struct(&view, sizeof view, query->options->build);
    view = (ViewOptions){
        sizeof view,        .omissions = STRATA_OMIT_VARIABLES, .safety_checks = view.safety_checks,
        .cpu = view.cpu,    .compiler = view.compiler,          .optimization = view.optimization,
        .flags = view.flags};
    Error failure = {0};
    Listing *listing = strata_input_view_identity(query->options->project, identity, NULL, &view,
                                                  query->task, &failure);
    if (listing) take_verdict(hot, listing, query->arena);
    strata_listing_destroy(listing);
    bool is_elsewhere = listing || failure.status == STRATA_NOT_FOUND;
    error_move(is_elsewhere ? NULL : error, &failure);
    return is_elsewhere;
}

/* Looking for a system library's function could make a project compile all its units. */
static bool may_be_in_project(const strata_hot_function *function) {
    Str module = str_of(function->module->name);
    bool is_system = str_starts_with(module, "/usr/lib") || str_starts_with(module, "/lib");
    return function->identity &&
           (!is_system || (function->file && file_is_regular(function->file)));
}

static bool add_verdict(RemarkQuery *query, HotLoop *hot, Error *error) {
    const strata_hot_function *function = hot->public.function;
    if (!may_be_in_project(function)) return true;
    if (function->module->rebuilt || !hot->public.file || !function->file) {
        hot->public.remark = function->module->rebuilt
                                 ? "the source may have changed since this ran; record it again"
                                 : "it has no source line to find a remark by; build it with -g";
        return true;
    }
    if (!ask_project(query, hot, function->identity, error)) return false;
    /* Link-time optimisation inlines what the project's own compile of the host does not. */
    return hot->public.remark_kind != STRATA_NOTE_PLAIN || !hot->inlined_identity ||
           ask_project(query, hot, hot->inlined_identity, error);
}

bool hot_loops_add_remarks(strata_hot_loops *loops, const strata_hot_loop_options *options,
                           const Task *task, Error *error) {
    if (!options->project) return true;
    ViewOptions remarks = {sizeof remarks, .view = STRATA_VIEW_REMARKS}, accepted;
    if (!input_accept_options(options->project, &remarks, &accepted, task, error)) return false;
    RemarkQuery query = {options, task, &loops->arena};
    for (size_t i = 0; i < loops->all.count; i++)
        if (!add_verdict(&query, &loops->all.items[i], error)) return false;
    return !loops->arena.failed || FAIL_NO_MEMORY(error);
}
