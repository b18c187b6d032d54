/* The public calls, and the choice of the loops that a target means. */
#include "reports/why/why.h"

#include "base/arena_text.h"
#include "base/text/path.h"
#include "base/text/word_set.h"
#include "listing/compiler.h"
#include "reports/loop_target.h"
#include "reports/why/judge.h"
#include "reports/why/library.h"

#define FOREIGN_SOURCES ".f* .F* .go .d .zig .swift .adb .s .S"

void why_add_note(strata_why *why, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    size_t i = 0;
    while (i < why->notes.count && !str_is(buffer_view(&text), why->notes.items[i])) i++;
    const char *kept = i == why->notes.count ? arena_text(&why->arena, buffer_view(&text)) : NULL;
    why->arena.failed |= text.failed || (kept && !array_push(&why->notes, kept));
    buffer_deinit(&text);
}

static const ViewOptions *copy_build_options(const strata_view_options *given, Arena *arena) {
    ViewOptions from = view_options_complete(given);
    ViewOptions options = {
        sizeof options,
        .att_syntax = from.att_syntax,
        .safety_checks = from.safety_checks,
        .cpu = arena_text_or_null(arena, from.cpu),
        .compiler = arena_text_or_null(arena, from.compiler),
        .optimization = arena_text_or_null(arena, from.optimization),
        .flags = arena_text_list(arena, from.flags),
    };
    return arena_copy(arena, &options, 1);
}

static bool is_inside(const Listing *listing, uint32_t loop, const SourceLoop *outer) {
    for (; loop != STRATA_NONE; loop = listing->loops.items[loop].parent)
        if (listing->loops.items[loop].statement == outer->statement) return true;
    return false;
}

/* An address marks one instruction. A function that was inlined marks all of its own loops, and
 * only a part of one that calls it. */
static bool is_marked(const Listing *listing, const SourceLoop *loop, bool needs_statement) {
    for (uint32_t i = 0; i < loop->loop_count; i++) {
        const Loop *machine = &listing->loops.items[loop->loops[i]];
        uint32_t marked = 0, unmarked = 0;
        for (uint32_t k = machine->first_line; k <= machine->last_line; k++) {
            const Line *line = &listing->lines.items[k];
            if (!line_is_counted(line) || listing_loop_at(listing, k) != loop->loops[i]) continue;
            if (line->flags & LINE_MARKED) marked++;
            else unmarked += line->target != STRATA_NONE;
        }
        if (marked && (!needs_statement || !unmarked)) return true;
    }
    return false;
}

static bool has_marks(const Listing *listing) {
    for (size_t i = 0; i < listing->lines.count; i++)
        if (listing->lines.items[i].flags & LINE_MARKED) return true;
    return false;
}

/* A line may name an outer loop, which stands for the innermost ones in it. */
static bool choose_loops(strata_why *why, const SourceLoops *loops, const Target *target,
                         SourceLoopList *chosen) {
    const Listing *listing = loops->listing;
    SourceLoopList named = {0};
    bool whole =
        target->kind != TARGET_LINE || source_loops_find(loops, target->file, target->line, &named);
    bool goes_by_marks = target->kind != TARGET_LINE && has_marks(listing);
    for (size_t i = 0; whole && i < loops->all.count; i++) {
        const SourceLoop *loop = &loops->all.items[i];
        bool is_wanted = goes_by_marks ? is_marked(listing, loop, target->kind == TARGET_NAME)
                                       : target->kind != TARGET_LINE;
        for (size_t k = 0; k < named.count; k++)
            is_wanted |= is_inside(listing, loop->main, named.items[k]);
        if (is_wanted && loop->is_innermost && listing->loops.items[loop->main].summary)
            whole = array_push(chosen, loop);
    }
    if (named.count && !named.items[0]->is_innermost)
        why_add_note(why,
                     "The loop at %s has others inside it. Compilers vectorise innermost loops, so "
                     "those are shown.",
                     why->target);
    array_deinit(&named);
    return whole;
}

static void place_loop(strata_why_loop *public, const Listing *listing, const SourceLoop *source,
                       Arena *arena) {
    const Section *section = &listing->sections.items[source->section];
    public->function = arena_text_or_null(arena, section->name);
    public->identity = arena_text_or_null(arena, section->identity);
    const Position *at = strata_listing_position(listing, source->statement);
    if (!at) return;
    public->file = arena_text_or_null(arena, at->file);
    public->line = at->line;
    public->column = at->column;
    if (at->caller == STRATA_NONE) return;
    while (at->caller != STRATA_NONE) at = &listing->positions.items[at->caller];
    public->call_file = arena_text_or_null(arena, at->file);
    public->call_line = at->line;
}

static void add_loop(strata_why *why, const Listing *listing, const SourceLoop *source,
                     ScopeTree *scopes, const ViewOptions *options) {
    Arena *arena = &why->arena;
    LoopJudgement judgement;
    if (!judge_own_loop(listing, source, &judgement) ||
        !array_push(&why->loops, (ExplainedLoop){.listing = listing, .source = source})) {
        arena->failed = true;
        return;
    }
    ExplainedLoop *loop = array_last(&why->loops);
    loop->has_own_vectors = judgement.has_own_vectors;
    if (loop->has_own_vectors) judgement.outcome = STRATA_OUTCOME_VECTORIZED;
    loop->public = (strata_why_loop){
        .kind = listing->loops.items[source->main].kind,
        .outcome = judgement.outcome,
        .vector_bits = judgement.vector_bits,
        .scalable = judgement.scalable,
        .remark = arena_text_or_null(arena, judgement.remark),
        .options = options,
    };
    place_loop(&loop->public, listing, source, arena);
    if (judgement.outcome == STRATA_OUTCOME_VECTORIZED) {
        find_fallback(loop, arena);
        return;
    }
    find_causes(loop, scopes, arena);
}

/* As the source has them. */
static int by_place(const void *left, const void *right) {
    const ExplainedLoop *first = left, *second = right;
    const strata_why_loop *a = &first->public, *b = &second->public;
    int order = str_compare(str_of(a->file), str_of(b->file));
    if (!order) order = COMPARE(a->line, b->line);
    if (!order) order = COMPARE(a->column, b->column);
    if (!order) order = COMPARE(a->call_line, b->call_line);
    return order ? order : COMPARE(first->source->main, second->source->main);
}

/* Says what is there instead, where the code shows it. */
static void note_no_loops(strata_why *why, const Listing *listing) {
    bool goes_by_marks = has_marks(listing);
    const char *callee = NULL;
    uint32_t vector_bits = 0;
    for (const Line *line = listing->lines.items;
         line < listing->lines.items + listing->lines.count; line++) {
        if (goes_by_marks && !(line->flags & LINE_MARKED)) continue;
        if (line->simd == STRATA_SIMD_PACKED) vector_bits = MAX(vector_bits, line->vector_bits);
        if (line->callee != STRATA_NONE &&
            library_kind(listing->callees.items[line->callee]) == LIBRARY_MEMORY)
            callee = listing->callees.items[line->callee];
    }
    why_add_note(why, "The code of %s has no loop. If the source has one, it was %s.", why->target,
                 callee ? "unrolled, or replaced by a call" : "unrolled or optimised away");
    if (callee) why_add_note(why, "It calls `%s`.", callee);
    if (vector_bits) why_add_note(why, "It has packed arithmetic on %u-bit vectors.", vector_bits);
}

static void note_limits(strata_why *why, const strata_input *input, const Listing *listing) {
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        if (note->kind == STRATA_NOTE_PLAIN && note->line == STRATA_NONE &&
            str_starts_with(str_of(note->text), "compiled with"))
            why_add_note(why, "This was %s.", note->text);
    }
    for (size_t i = 0; !listing->compiler && i < why->loops.count; i++) {
        const ExplainedLoop *loop = &why->loops.items[i];
        if (!loop->causes.count) continue;
        bool is_foreign = word_matches(path_extension(str_of(loop->public.file)), FOREIGN_SOURCES);
        why_add_note(why, "%s is already compiled, so these causes come from its code alone. %s",
                     input->path,
                     is_foreign ? "Experiments are run only on C, C++ and Rust."
                                : "For the compiler's words and for experiments, give the source "
                                  "file, or its project's folder.");
        break;
    }
}

static Listing *view_target(strata_input *input, const char *text, const Target *target,
                            const char *identity, const ViewOptions *options, const Task *task,
                            Error *error) {
    if (input_is(input, "ir")) {
        error_set(error, STRATA_UNSUPPORTED, "%s: is IR, and has no machine loops; give its source",
                  input->path);
        return NULL;
    }
    if (identity)
        return strata_input_view_identity(
            input, identity, target->kind == TARGET_LINE ? NULL : text, options, task, error);
    return target->kind == TARGET_LINE
               ? input_view_loop(input, target->file, target->line, options, task, error)
               : strata_input_view(input, text, options, task, error);
}

static bool explain(strata_why *why, strata_input *input, const strata_why_options *options,
                    const Task *task, Error *error) {
    Target target;
    const ViewOptions *build = copy_build_options(options->build, &why->arena);
    if (why->arena.failed) return FAIL_NO_MEMORY(error);
    if (!target_parse(&target, why->target, error)) return false;
    if (target.kind == TARGET_ALL)
        return FAIL(error, STRATA_BAD_INPUT, "name a function, or a loop's FILE:LINE");
    Listing *listing =
        view_target(input, why->target, &target, options->identity, build, task, error);
    if (!listing) return false;
    if (listing->compiler)
        why->compiler = arena_text(&why->arena, path_name(str_of(listing->compiler->name)));
    SourceLoops loops;
    SourceLoopList chosen = {0};
    ScopeTree scopes = {0};

    why->arena.failed |=
        !source_loops_init(&loops, listing) || !choose_loops(why, &loops, &target, &chosen);
    for (size_t i = 0; i < chosen.count && !why->arena.failed; i++)
        add_loop(why, listing, chosen.items[i], &scopes, build);
    scope_tree_deinit(&scopes);
    array_sort(&why->loops, by_place);
    if (chosen.count == 0) note_no_loops(why, listing);
    note_limits(why, input, listing);

    bool done = why->arena.failed ||
                (explain_calls(why, input, task, error) &&
                 (options->omit_experiments || run_experiments(why, input, task, error)));

    array_deinit(&chosen);
    source_loops_deinit(&loops);
    strata_listing_destroy(listing);
    return done && (!why->arena.failed || FAIL_NO_MEMORY(error));
}

strata_why *strata_why_create(strata_input *input, const char *target,
                              const strata_why_options *given, const strata_task *task,
                              strata_error *error) {
    strata_why *why = calloc(1, sizeof *why);
    if (!why) {
        error_set_no_memory(error);
        return NULL;
    }
    strata_why_options options;
    copy_sized_struct(&options, sizeof options, given);
    why->target = arena_text_or_null(&why->arena, target);
    if (explain(why, input, &options, task, error)) return why;
    strata_why_destroy(why);
    return NULL;
}

void strata_why_destroy(strata_why *why) {
    if (!why) return;
    for (size_t i = 0; i < why->loops.count; i++) {
        array_deinit(&why->loops.items[i].causes);
        array_deinit(&why->loops.items[i].calls);
        array_deinit(&why->loops.items[i].experiments);
    }
    array_deinit(&why->loops);
    array_deinit(&why->notes);
    arena_deinit(&why->arena);
    free(why);
}

const char *strata_why_note(const strata_why *why, uint32_t index) {
    return index < why->notes.count ? why->notes.items[index] : NULL;
}

const strata_why_loop *strata_why_loop_at(const strata_why *why, uint32_t index) {
    return index < why->loops.count ? &why->loops.items[index].public : NULL;
}

const strata_cause *strata_why_cause(const strata_why *why, uint32_t loop, uint32_t index) {
    return loop < why->loops.count && index < why->loops.items[loop].causes.count
               ? &why->loops.items[loop].causes.items[index]
               : NULL;
}

const strata_why_call *strata_why_call_at(const strata_why *why, uint32_t loop, uint32_t index) {
    return loop < why->loops.count && index < why->loops.items[loop].calls.count
               ? &why->loops.items[loop].calls.items[index]
               : NULL;
}

const strata_experiment *strata_why_experiment(const strata_why *why, uint32_t loop,
                                               uint32_t index) {
    return loop < why->loops.count && index < why->loops.items[loop].experiments.count
               ? &why->loops.items[loop].experiments.items[index].public
               : NULL;
}

const char *strata_outcome_name(strata_outcome outcome) {
    static const char *const names[] = {"scalar",       "vectorized", "partly",
                                        "library-call", "gone",       "failed"};
    return (size_t)outcome < COUNT_OF(names) ? names[outcome] : NULL;
}

const char *strata_safety_name(strata_safety safety) {
    static const char *const names[] = {"same-results", "newer-cpu", "other-math", "promise",
                                        "wrong-results"};
    return (size_t)safety < COUNT_OF(names) ? names[safety] : NULL;
}

bool strata_why_render(const strata_why *why, const strata_render_options *options,
                       strata_writer *write, void *context, strata_error *error) {
    Renderer renderer = {.write = write, .context = context, .error = error};
    copy_sized_struct(&renderer.options, sizeof renderer.options, options);
    for (size_t i = 0; i < why->loops.count; i++)
        short_names_add(&renderer.names, str_of(why->loops.items[i].public.function));
    (renderer.options.json ? why_write_json : why_write_text)(why, &renderer);
    return renderer_finish(&renderer);
}
