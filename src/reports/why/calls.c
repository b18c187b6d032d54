/* The calls that are left in a loop, and why each was not inlined. */
#include "analysis/loops/function.h"
#include "base/text/path.h"
#include "names/names.h"
#include "names/short.h"
#include "reports/why/library.h"
#include "reports/why/why.h"

#define RECURSIVE "it is recursive"

/* The phrases are gcc's and LLVM's. The first row that matches counts. */
static const struct {
    const char *phrases[4], *reason;
    const char *reason_in_rust;    /* if the remedy is another */
    const char *reason_in_library; /* if there is none for a function of the C++ library */
} refusals[] = {
    {{"definition is unavailable", "body not available"},
     .reason = "its body is not in this unit; define it in a header, or use link-time optimisation",
     .reason_in_rust =
         "its body is not in this unit; mark it `#[inline]`, or use link-time optimisation"},
    {{"overwritten at link time", "interposable"},
     .reason = "another library may replace it; make it static or hidden, or use "
               "-fno-semantic-interposition"},
    {{"noinline", "function not inlinable"},
     .reason = "it is marked noinline, or does what can't be inlined"},
    {{"recursi"}, .reason = RECURSIVE},
    {{"mismatch", "conflicting attributes", "incompatible"},
     .reason = "it is compiled for another CPU, or with other options"},
    {{"call is unlikely", "optimizing for size"},
     .reason = "the compiler takes the call to be cold, or is saving space"},
    {{"unit-growth", "function-growth", "frame-growth"},
     .reason = "too much has been inlined into this function or unit already"},
    {{"too costly", "max-inline-insns", "would grow", "not declared inline"},
     .reason = "it is too large by the compiler's measure; `always_inline` overrides that",
     .reason_in_rust =
         "it is too large by the compiler's measure; `#[inline(always)]` overrides that",
     .reason_in_library = "it is too large by the compiler's measure"},
};

/* What comes after the names of the two functions, which may have any of the phrases in them. gcc
 * writes `f/1 -> g/2, REASON`, and LLVM `'g' not inlined into 'f' because REASON`. */
static Str grounds_of(Str remark) {
    size_t because = str_find(remark, STR(" because "));
    if (because != STR_NONE) return str_skip(remark, because);
    size_t end = remark.size;
    while (end && !str_starts_with(str_skip(remark, end), ", ")) end--;
    return str_skip(remark, end);
}

static const char *reason_for(const strata_why_call *call) {
    Str grounds = grounds_of(str_of(call->remark));
    bool is_rust = str_is(path_extension(str_of(call->file)), ".rs");
    bool is_librarys = str_starts_with(str_of(call->callee), "std::");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const char *special = is_rust       ? refusals[i].reason_in_rust
                              : is_librarys ? refusals[i].reason_in_library
                                            : NULL;
        for (size_t k = 0; k < COUNT_OF(refusals[i].phrases) && refusals[i].phrases[k]; k++)
            if (str_contains(grounds, refusals[i].phrases[k]))
                return special ? special : refusals[i].reason;
    }
    return NULL;
}

/* The last identifier of a callee's name, which is all that compilers agree on. */
static Str base_name(Buffer *storage, const char *symbol) {
    name_append_bare(storage, name_original(str_of(symbol)));
    Str name = buffer_view(storage);
    size_t colon = str_find_last_char(name, ':');
    return colon == STR_NONE ? name : str_skip(name, colon + 1);
}

/* The inliner may weigh a call more than once, and its last word counts. */
static const Note *find_refusal(const Listing *remarks, const Position *call, Str name) {
    const Note *found = NULL;
    for (size_t i = 0; call && i < remarks->notes.count; i++) {
        const Note *note = &remarks->notes.items[i];
        const Position *at = strata_listing_position(remarks, note->position);
        if (note->kind == STRATA_NOTE_MISSED && str_contains(str_of(note->pass), "inline") && at &&
            at->line == call->line && strcmp(at->file, call->file) == 0 &&
            str_find(str_of(note->text), name) != STR_NONE)
            found = note;
    }
    return found;
}

typedef struct {
    strata_why *why;
    strata_input *input;
    const Task *task;
    const char *caller; /* the identity or the symbol of the function that `remarks` is of */
    Listing *remarks;   /* NULL if it has none */
} CallExplainer;

/* The inliner's remarks take a compile of their own, so only a call that needs them asks. */
static bool load_remarks(CallExplainer *explainer, const ExplainedLoop *loop, const char *caller,
                         Error *error) {
    if (explainer->caller && strcmp(explainer->caller, caller) == 0) return true;
    strata_listing_destroy(explainer->remarks);
    ViewOptions options = *loop->public.options;
    options.view = STRATA_VIEW_REMARKS;
    options.remark_pass = "inline";
    Error problem = {0};
    explainer->caller = caller;
    explainer->remarks =
        caller == loop->public.identity
            ? strata_input_view_identity(explainer->input, caller, NULL, &options, explainer->task,
                                         &problem)
            : strata_input_view(explainer->input, caller, &options, explainer->task, &problem);
    bool is_fatal = problem.status == STRATA_NO_MEMORY || problem.status == STRATA_CANCELLED;
    error_move(is_fatal ? error : NULL, &problem);
    return !is_fatal;
}

/* LLVM weighs a call to an undefined function only once, in the function that it is written in. So
 * that one is asked too, if it was inlined. */
static bool ask_compiler(CallExplainer *explainer, const ExplainedLoop *loop, const char *symbol,
                         const Position *at, strata_why_call *call, Error *error) {
    Arena *arena = &explainer->why->arena;
    const char *callers[] = {loop->public.identity,
                             at && at->caller != STRATA_NONE ? at->function : NULL};
    Buffer storage = {0};
    Str name = base_name(&storage, symbol);
    const Note *note = NULL;
    bool asked = true;
    for (size_t i = 0; asked && !note && i < COUNT_OF(callers) && callers[i]; i++) {
        asked = load_remarks(explainer, loop, callers[i], error);
        if (explainer->remarks) note = find_refusal(explainer->remarks, at, name);
    }
    if (note) call->remark = arena_text(arena, str_of(note->text));
    call->reason = reason_for(call);
    arena->failed |= storage.failed;
    buffer_deinit(&storage);
    return asked;
}

static bool is_listed(const ExplainedLoop *loop, const strata_why_call *call) {
    for (size_t i = 0; i < loop->calls.count; i++) {
        const strata_why_call *other = &loop->calls.items[i];
        if (other->line == call->line && str_equal(str_of(other->callee), str_of(call->callee)))
            return true;
    }
    return false;
}

static bool add_call(CallExplainer *explainer, ExplainedLoop *loop, const Line *line,
                     Error *error) {
    const Listing *listing = loop->listing;
    Arena *arena = &explainer->why->arena;
    const Position *at = strata_listing_position(listing, line->position);
    const char *symbol = listing_callee(listing, line);
    Buffer name = {0};
    if (symbol) short_name_append_symbol(&name, str_of(symbol));
    strata_why_call call = {symbol ? arena_text(arena, buffer_view(&name)) : NULL,
                            at ? arena_text(arena, str_of(at->file)) : NULL,
                            .line = at ? at->line : 0};
    arena->failed |= name.failed;
    buffer_deinit(&name);
    if (is_listed(loop, &call)) return true;
    if (!symbol) call.reason = "the compiler does not know which function it is";
    else if (library_kind(symbol)) call.reason = "it is in the system's library";
    else if (listing->compiler && !ask_compiler(explainer, loop, symbol, at, &call, error))
        return false;
    /* gcc blames the size of a function that calls itself. */
    if (symbol &&
        str_is(str_of(listing->sections.items[loop->source->section].linkage_name), symbol))
        call.reason = RECURSIVE;
    arena->failed |= !array_push(&loop->calls, call);
    return true;
}

bool explain_calls(strata_why *why, strata_input *input, const Task *task, Error *error) {
    CallExplainer explainer = {why, input, .task = task};
    bool done = true;
    for (size_t i = 0; done && i < why->loops.count; i++) {
        ExplainedLoop *loop = &why->loops.items[i];
        const Listing *listing = loop->listing;
        const Loop *main = &listing->loops.items[loop->source->main];
        for (uint32_t k = main->first_line; done && k <= main->last_line; k++)
            if (listing->lines.items[k].flags & LINE_CALLS &&
                loop_holds(listing, loop->source->main, listing_loop_at(listing, k)))
                done = add_call(&explainer, loop, &listing->lines.items[k], error);
    }
    strata_listing_destroy(explainer.remarks);
    return done;
}
