#include "inspect/samples.h"

#include "analysis/samples.h"
#include "base/text/path.h"
#include "inputs/binary/profiled.h"

/* Compares fresh code with what ran. */
typedef struct {
    SampleTally tally;
    ProfiledCode code;
    CodeMatch match;
    const MachineViewer *viewer; /* NULL once it has been asked */
    Listing *machine;
    const Task *task;
    Error failure;
} FreshSampler;

/* A compiler's text is compared only roughly, so it counts as the code that ran only if what it
 * assembles to is. Saved assembly has no machine view to ask. */
static bool assembles_to(FreshSampler *sampler, const Section *function, const Listing *ran) {
    if (sampler->viewer)
        sampler->machine = sampler->viewer->view(sampler->viewer->context, &sampler->failure);
    sampler->viewer = NULL;
    const Listing *machine = sampler->machine;
    if (!machine) return true;
    for (size_t i = 0; i < machine->sections.count; i = listing_next_function(machine, i))
        if (str_is(str_of(machine->sections.items[i].linkage_name), function->linkage_name) &&
            same_code((FunctionCode){machine, i}, (FunctionCode){ran, 0}, &sampler->match))
            return true;
    return false;
}

static bool copy_from_code_that_ran(FreshSampler *sampler, size_t section,
                                    const strata_hot_function *function) {
    const Listing *listing = sampler->tally.listing;
    if (!syntax_is_assembly(listing->syntax) || !function->module->path) return false;
    strata_error_clear(&sampler->failure);
    const Listing *ran =
        profiled_code_view(&sampler->code, function, sampler->task, &sampler->failure);
    bool is_same =
        ran &&
        (listing->encodings.count ||
         assembles_to(sampler, &listing->sections.items[section], ran)) &&
        same_code((FunctionCode){listing, section}, (FunctionCode){ran, 0}, &sampler->match);
    if (is_same) tally_credit_same_code(&sampler->tally, section, ran, &sampler->match);
    return is_same;
}

static void note_missing_shares(Listing *listing, size_t section, SectionSamples samples) {
    const char *name = listing->sections.items[section].name;
    const char *module = samples.hottest->public.module->name;
    if (samples.moved_file)
        listing_add_late_note(listing, STRATA_NONE, NULL,
                              "%.*s has changed since %s was built, so the samples from it have "
                              "no lines in %s",
                              STR_ARG(path_name(str_of(samples.moved_file))), module, name);
    else if (syntax_is_assembly(listing->syntax))
        listing_add_late_note(
            listing, STRATA_NONE, NULL,
            "this %s is not the code that ran in %s, so only its source lines have shares", name,
            module);
}

static bool add_to_fresh_code(Listing *listing, const Profile *profile,
                              const MachineViewer *machine, const Task *task, Error *error) {
    FreshSampler sampler = {.code = {profile, .att_syntax = listing->syntax == STRATA_SYNTAX_ATT},
                            .viewer = machine,
                            .task = task};
    if (!tally_init(&sampler.tally, listing, profile, error)) return false;
    SectionSamples *sections =
        arena_new(&sampler.tally.arena, SectionSamples, listing->sections.count);
    if (sections) tally_credit_by_name(&sampler.tally, sections);
    for (size_t i = 0;
         sections && i < listing->sections.count && failure_is_local(&sampler.failure); i++)
        if (sections[i].hottest &&
            !copy_from_code_that_ran(&sampler, i, &sections[i].hottest->public))
            note_missing_shares(listing, i, sections[i]);
    sampler.tally.arena.failed |= sampler.match.failed;
    code_match_deinit(&sampler.match);
    strata_listing_destroy(sampler.machine);
    profiled_code_deinit(&sampler.code);
    bool is_done = failure_pass_on(&sampler.failure, error);
    return tally_finish(&sampler.tally, is_done ? error : NULL) && is_done;
}

static void warn_did_not_run(const char *path, const Profile *profile, const Task *task) {
    bool is_rebuilt = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        is_rebuilt |= str_equal(path_name(str_of(profile->modules.items[i]->public.name)),
                                path_name(str_of(path)));
    task_warn(task, "%s: %s %s, so no samples are shown", path,
              is_rebuilt ? "has another build ID than the one in" : "did not run in",
              profile->name);
}

bool view_add_samples(Listing *listing, const strata_input *input, const strata_profile *profile,
                      const MachineViewer *machine, const Task *task, Error *error) {
    const ObjectFile *file = input->kind == &binary_input ? binary_file(input->state) : NULL;
    const strata_hot_module *module = file ? profile_module_of_file(profile, file) : NULL;
    /* An object has yet to be linked, so it is matched as a fresh compile is. */
    if (!module && file && !file->is_relocatable) {
        warn_did_not_run(input->path, profile, task);
        return true;
    }
    if (!(module ? samples_add_by_address(listing, profile, module, error)
                 : add_to_fresh_code(listing, profile, machine, task, error)))
        return false;
    samples_note_copies(listing, profile);
    return !listing->arena.failed || FAIL_NO_MEMORY(error);
}
