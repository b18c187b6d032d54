/* A view of an input: its producer fills a listing, which is then analysed and measured. */
#include "analysis/analysis.h"
#include "analysis/mca.h"
#include "analysis/variables/annotate.h"
#include "inspect/samples.h"

/* What to show: a function by its identity, in which `target` is marked; or else `target`. */
typedef struct {
    const Identity *identity;
    Target target;
} ViewSubject;

static void mark_address(Listing *listing, uint64_t address) {
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION || line->encoding == STRATA_NONE) continue;
        const Encoding *encoding = &listing->encodings.items[line->encoding];
        if (address - encoding->address < encoding->size) listing_mark_line(listing, i);
    }
}

static void mark_target(Listing *listing, const Target *target) {
    switch (target->kind) {
    case TARGET_ADDRESS: mark_address(listing, target->address); break;
    case TARGET_LINE: listing_mark_source_line(listing, 0, target->file, target->line); break;
    case TARGET_NAME: listing_mark_inlined(listing, 0, target->text); break;
    default: break;
    }
}

/* Gives each function that its producer did not identify a plain identity, made of its symbol and
 * its file. */
static void identify_remaining_functions(Listing *listing) {
    Buffer identity = {0};
    for (size_t i = 0; i < listing->sections.count; i++) {
        const Section *section = &listing->sections.items[i];
        if (section->kind != STRATA_SECTION_FUNCTION || section->identity || !section->linkage_name)
            continue;
        const Position *position = strata_listing_position(listing, section->position);
        identity.size = 0;
        function_append_plain_identity(&identity, str_of(section->linkage_name),
                                       position ? position->file : NULL);
        listing_identify_function(listing, i, buffer_view(&identity));
    }
    if (identity.failed) listing_fail(listing);
    buffer_deinit(&identity);
}

static bool produce(strata_input *input, const ViewSubject *subject, const ViewOptions *options,
                    Listing *listing, const Task *task, Error *error) {
    const InputKind *kind = input->kind;
    if (subject->identity
            ? !kind->view_identity(input->state, subject->identity, options, listing, task, error)
            : !kind->view(input->state, &subject->target, options, listing, task, error))
        return false;
    if (subject->identity) mark_target(listing, &subject->target);
    identify_remaining_functions(listing);
    return listing_finish(listing, error);
}

typedef struct {
    strata_input *input;
    const ViewSubject *subject;
    const ViewOptions *options;
    const Task *task;
} ViewCall;

/* The same functions as machine code. The user has had the warnings already. */
static Listing *view_machine_code(void *context, Error *error) {
    const ViewCall *call = context;
    ViewOptions options = *call->options;
    options.view = STRATA_VIEW_MACHINE;
    options.omissions |= STRATA_OMIT_VARIABLES | STRATA_OMIT_BUILT_OBJECTS;
    if (strata_input_lacks_view(call->input, &options)) return NULL;
    Task quiet;
    copy_sized_struct(&quiet, sizeof quiet, call->task);
    quiet.warn = NULL;
    Listing *listing = listing_create(&options, error);
    if (listing && produce(call->input, call->subject, &options, listing, &quiet, error))
        return listing;
    strata_listing_destroy(listing);
    return NULL;
}

static Listing *view(strata_input *input, const ViewSubject *subject,
                     const strata_view_options *given, const Task *task, Error *error) {
    ViewOptions options = view_options_complete(given);
    /* Code that is already built can still be timed on another CPU. */
    const char *timed_cpu = options.cpu;
    if (options.mca && strata_input_lacks_option(input, STRATA_OPTION_CPU)) options.cpu = NULL;
    if (!input_accept_options(input, &options, &options, task, error)) return NULL;
    MachineViewer machine = {view_machine_code, &(ViewCall){input, subject, &options, task}};
    Listing *listing = listing_create(&options, error);
    if (!listing || !produce(input, subject, &options, listing, task, error) ||
        !listing_analyze(listing, error) || !listing_annotate(listing, error) ||
        (options.profile &&
         !view_add_samples(listing, input, options.profile, &machine, task, error)) ||
        (options.mca && !mca_add(listing, timed_cpu, task, error))) {
        strata_listing_destroy(listing);
        return NULL;
    }
    for (size_t i = 0; i < listing->files.count; i++)
        watch_file(&input->watch, listing->files.items[i]);
    return listing;
}

strata_listing *strata_input_view(strata_input *input, const char *target,
                                  const strata_view_options *options, const strata_task *task,
                                  strata_error *error) {
    ViewSubject subject = {0};
    return target_parse(&subject.target, target, error)
               ? view(input, &subject, options, task, error)
               : NULL;
}

strata_listing *strata_input_view_identity(strata_input *input, const char *identity,
                                           const char *mark, const strata_view_options *options,
                                           const strata_task *task, strata_error *error) {
    Arena arena = {0};
    Identity parsed = identity_parse(str_of(identity), &arena);
    ViewSubject subject = {.identity = &parsed};
    bool is_valid =
        (!arena.failed || FAIL_NO_MEMORY(error)) &&
        (parsed.symbol.size || FAIL(error, STRATA_BAD_INPUT, "the function's identity is empty")) &&
        target_parse(&subject.target, mark, error);
    Listing *listing = is_valid ? view(input, &subject, options, task, error) : NULL;
    arena_deinit(&arena);
    return listing;
}
