/* Finds the vectoriser's verdict on a loop that ran, by compiling its function again. */
#include "base/file.h"
#include "base/path.h"
#include "inspect/heat.h"
#include "reports/hot/loops.h"

static bool is_verdict(const Note *note) {
    return note->kind == STRATA_NOTE_PASSED || note->kind == STRATA_NOTE_MISSED;
}

typedef enum { FIT_GOOD, FIT_OTHER_WIDTH, FIT_OTHER_KIND, FIT_COUNT } Fit;

/* gcc reports a loop and its vectorised remainder at one line, and names the width of each. */
static Fit fit_of(const strata_hot_loop *loop, const Note *note) {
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
    unsigned rank = CLUE_NONE;
    if (position && is_verdict(note)) {
        uint64_t identity = source_line_identity(position->file, position->line);
        for (size_t i = 0; i < hot->clue_count; i++)
            if (hot->clues[i].identity == identity) rank = MIN(rank, hot->clues[i].rank);
    }
    return FIT_COUNT * rank + fit_of(&hot->public, note);
}

/* Loops that come from one line, as those of an iterator do, can't be told apart. */
static void take_verdict(HotLoop *hot, const Listing *listing, Arena *arena) {
    strata_hot_loop *loop = &hot->public;
    unsigned best = FIT_COUNT * CLUE_NONE;
    bool has_verdicts = false;
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        unsigned rank = rank_verdict(hot, listing, note);
        has_verdicts |= is_verdict(note);
        if (rank > best || rank >= FIT_COUNT * CLUE_NONE) continue;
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
} Asker;

static bool ask_project(Asker *asker, HotLoop *hot, const char *file, const char *symbol,
                        Error *error) {
    ViewOptions view;
    copy_sized_struct(&view, sizeof view, asker->options->build);
    view = (ViewOptions){sizeof view,
                         .safety_checks = view.safety_checks,
                         .cpu = view.cpu,
                         .compiler = view.compiler,
                         .optimization = view.optimization,
                         .flags = view.flags};
    const char *target =
        arena_printf(asker->arena, "%.*s:%s", STR_ARG(path_name(str_of(file))), symbol);
    if (!target) return FAIL_NO_MEMORY(error);
    Error failure = {0};
    Listing *listing =
        strata_input_view(asker->options->project, target, &view, asker->task, &failure);
    if (listing) take_verdict(hot, listing, asker->arena);
    strata_listing_destroy(listing);
    bool is_elsewhere =
        listing || failure.status == STRATA_NOT_FOUND || failure.status == STRATA_AMBIGUOUS;
    error_move(is_elsewhere ? NULL : error, &failure);
    return is_elsewhere;
}

/* Looking for a system library's function could make a project compile all its units. */
static bool may_be_in_project(const strata_hot_function *function) {
    Str module = str_of(function->module->name);
    bool is_system = str_starts_with(module, "/usr/lib") || str_starts_with(module, "/lib");
    return function->linkage_name &&
           (!is_system || (function->file && file_is_regular(function->file)));
}

static bool add_verdict(Asker *asker, HotLoop *hot, Error *error) {
    const strata_hot_function *function = hot->public.function;
    if (!may_be_in_project(function)) return true;
    if (function->module->rebuilt || !hot->public.file || !function->file) {
        hot->public.remark = function->module->rebuilt
                                 ? "the source may have changed since this ran; record it again"
                                 : "it has no source line to find a remark by; build it with -g";
        return true;
    }
    if (!ask_project(asker, hot, function->file, function->linkage_name, error)) return false;
    /* Link-time optimisation inlines what the project's own compile of the host does not. */
    return hot->public.remark_kind != STRATA_NOTE_PLAIN || !hot->public.inlined_linkage_name ||
           ask_project(asker, hot, hot->public.file, hot->public.inlined_linkage_name, error);
}

bool hot_loops_add_remarks(strata_hot_loops *loops, const strata_hot_loop_options *options,
                           const Task *task, Error *error) {
    if (!options->project) return true;
    ViewOptions remarks = {sizeof remarks, .view = STRATA_VIEW_REMARKS}, accepted;
    if (!input_accept_options(options->project, &remarks, &accepted, task, error)) return false;
    Asker asker = {options, task, &loops->arena};
    for (size_t i = 0; i < loops->all.count; i++)
        if (!add_verdict(&asker, &loops->all.items[i], error)) return false;
    return !loops->arena.failed || FAIL_NO_MEMORY(error);
}
