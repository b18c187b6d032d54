/* Finds the vectoriser's verdict on a loop that ran, by compiling its function again. The verdict
 * is about that compile, so it is given only if the compile gives the very code that ran. */
#include "analysis/loops/loops.h"
#include "analysis/same_code.h"
#include "base/system/file.h"
#include "base/text/path.h"
#include "listing/compiler.h"
#include "reports/hot/loops.h"

typedef struct {
    strata_hot_loops *loops;
    strata_input *project;
    ViewOptions view;
    CodeMatch match;
    const Task *task;
} RemarkQuery;

static bool is_verdict(const Note *note) {
    return note->kind == STRATA_NOTE_PASSED || note->kind == STRATA_NOTE_MISSED;
}

static bool has_verdicts(const Listing *listing) {
    for (size_t i = 0; i < listing->notes.count; i++)
        if (is_verdict(&listing->notes.items[i])) return true;
    return false;
}

/* The fresh loop that has the remarks on one that ran: its vector body, if it is a remainder or a
 * scalar version. */
static uint32_t find_remarked_loop(const RemarkQuery *query, const HotLoop *hot,
                                   const SourceLoops *fresh) {
    const Loop *ran = &hot->listing->loops.items[hot->number];
    uint32_t line = code_match_fresh_line(&query->match, ran->header);
    uint32_t loop = line == STRATA_NONE ? STRATA_NONE : listing_loop_at(fresh->listing, line);
    if (loop == STRATA_NONE || ran->role == STRATA_ROLE_PLAIN) return loop;
    return fresh->all.items[fresh->of_loop[loop]].main;
}

/* Gives a loop all the notes on the fresh loop that it is. The first is the verdict, or says that
 * the others are only candidates. */
static void take_verdict(RemarkQuery *query, HotLoop *hot, const SourceLoops *fresh) {
    strata_hot_loop *loop = &hot->public;
    Arena *arena = &query->loops->arena;
    const Listing *listing = fresh->listing;
    uint32_t number = find_remarked_loop(query, hot, fresh);
    for (size_t i = 0; number != STRATA_NONE && i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        if (note->loop != number || str_contains(str_of(loop->remark), note->text)) continue;
        if (!loop->remark) loop->remark_kind = note->kind;
        Str earlier = str_of(loop->remark);
        const char *between =
            str_ends_with(earlier, ":") || str_ends_with(earlier, ".") ? " " : "; ";
        loop->remark = loop->remark
                           ? arena_printf(arena, "%s%s%s", loop->remark, between, note->text)
                           : arena_text(arena, str_of(note->text));
    }
    if (loop->remark) return;
    if (!hot->is_innermost) loop->remark = "no verdict: it has loops inside it";
    else if (has_verdicts(listing))
        loop->remark = "the vectoriser said nothing that is known to be of this loop";
    else loop->remark = "the vectoriser said nothing of this function, as when it is off below -O2";
}

static const Position *find_source_in_state(const Listing *listing, strata_source_state state) {
    for (size_t i = 0; i < listing->positions.count; i++)
        if (listing->positions.items[i].source_state == state) return &listing->positions.items[i];
    return NULL;
}

/* Says why a compile is not what ran, by the strongest evidence. */
static const char *explain_difference(RemarkQuery *query, const Listing *fresh,
                                      const Listing *ran) {
    Arena *arena = &query->loops->arena;
    const Position *changed = find_source_in_state(ran, STRATA_SOURCE_CHANGED);
    const Position *newer = find_source_in_state(ran, STRATA_SOURCE_NEWER);
    if (changed)
        return arena_printf(arena, "no verdict: %.*s has changed since this was built",
                            STR_ARG(path_name(str_of(changed->file))));
    if (fresh->compiler && fresh->compiler->dropped_lto)
        return "no verdict: this was built with link-time optimisation (LTO), and its file alone "
               "compiles to other code";
    if (newer)
        return arena_printf(arena,
                            "no verdict: %.*s is newer than this, and compiles to other code",
                            STR_ARG(path_name(str_of(newer->file))));
    return options_change_code(&query->view)
               ? "no verdict: the options that were given compile to other code than what ran"
               : "no verdict: the source compiles to other code than what ran, which may have had "
                 "other flags, another compiler or LTO";
}

/* A listing may have several clones of a function, or several units' copies. */
static bool has_same_code(RemarkQuery *query, const Listing *fresh, const Listing *ran) {
    for (size_t i = 0; i < fresh->sections.count; i = listing_next_function(fresh, i))
        if (same_code((FunctionCode){fresh, i}, (FunctionCode){ran, 0}, &query->match)) return true;
    return false;
}

/* Answers for `first`, and for the later loops of its function. */
static bool ask_project(RemarkQuery *query, HotLoop *first, Error *error) {
    Error failure = {0};
    Listing *fresh = strata_input_view_identity(query->project, first->public.function->identity,
                                                NULL, &query->view, query->task, &failure);
    if (!fresh) {
        bool is_elsewhere = failure.status == STRATA_NOT_FOUND;
        error_move(is_elsewhere ? NULL : error, &failure);
        return is_elsewhere;
    }
    const Listing *ran = first->listing;
    SourceLoops fresh_loops;
    query->loops->arena.failed |= !source_loops_init(&fresh_loops, fresh);
    bool is_same = !query->loops->arena.failed && has_same_code(query, fresh, ran);
    const char *difference = is_same ? NULL : explain_difference(query, fresh, ran);
    for (HotLoop *hot = first; hot <= array_last(&query->loops->all); hot++) {
        if (hot->listing != ran) continue;
        if (is_same) take_verdict(query, hot, &fresh_loops);
        else hot->public.remark = difference;
    }
    source_loops_deinit(&fresh_loops);
    strata_listing_destroy(fresh);
    return true;
}

/* Looking for a system library's function could make a project compile all its units. */
bool hot_function_may_be_in_project(const strata_hot_function *function) {
    Str module = str_of(function->module->name);
    bool is_system = str_starts_with(module, "/usr/lib") || str_starts_with(module, "/lib");
    return function->identity &&
           (!is_system || (function->file && file_is_regular(function->file)));
}

static bool is_first_of_function(const strata_hot_loops *loops, const HotLoop *hot) {
    const HotLoop *first = loops->all.items;
    while (first->listing != hot->listing) first++;
    return first == hot;
}

/* The machine view of our own compile, which has the compiler's remarks. */
static ViewOptions view_to_compare(const strata_view_options *build) {
    ViewOptions given = view_options_complete(build);
    return (ViewOptions){sizeof given,
                         STRATA_VIEW_MACHINE,
                         .safety_checks = given.safety_checks,
                         .cpu = given.cpu,
                         .compiler = given.compiler,
                         .optimization = given.optimization,
                         .flags = given.flags,
                         .omissions = STRATA_OMIT_VARIABLES | STRATA_OMIT_BUILT_OBJECTS};
}

bool hot_loops_add_remarks(strata_hot_loops *loops, const strata_hot_loop_options *options,
                           const Task *task, Error *error) {
    if (!options->project) return true;
    ViewOptions remarks = {sizeof remarks, .view = STRATA_VIEW_REMARKS}, accepted;
    if (!input_accept_options(options->project, &remarks, &accepted, task, error)) return false;
    RemarkQuery query = {loops, options->project, view_to_compare(options->build), .task = task};
    bool asked = true;
    for (size_t i = 0; asked && i < loops->all.count; i++) {
        HotLoop *hot = &loops->all.items[i];
        if (is_first_of_function(loops, hot) &&
            hot_function_may_be_in_project(hot->public.function))
            asked = ask_project(&query, hot, error);
    }
    code_match_deinit(&query.match);
    return asked && (!(loops->arena.failed || query.match.failed) || FAIL_NO_MEMORY(error));
}
