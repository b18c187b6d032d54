#include "inputs/binary/profiled.h"

#include "analysis/analysis.h"
#include "analysis/samples.h"
#include "analysis/variables/annotate.h"
#include "base/path.h"

void profiled_code_deinit(ProfiledCode *code) {
    for (size_t i = 0; code->binaries && i < code->profile->modules.count; i++)
        binary_destroy(code->binaries[i]);
    free((void *)code->binaries);
}

static Binary *open_binary(ProfiledCode *code, const HotModule *module, Error *error) {
    const Profile *profile = code->profile;
    if (!code->binaries) code->binaries = (Binary **)calloc(profile->modules.count, sizeof(void *));
    if (!code->binaries) {
        error_set_no_memory(error);
        return NULL;
    }
    const char *path = module->public.path;
    Binary **binary = &code->binaries[module->index];
    strata_input_options options = {sizeof options, .debug_folders = profile->debug_folders,
                                    .copy_files = profile->copy_files};
    if (!*binary) *binary = binary_create(path, path, &options, NULL, error);
    /* The file may have been linked again since the profile was read. */
    if (!*binary || profile_module_is_file(module, binary_file(*binary))) return *binary;
    error_set(error, STRATA_BAD_INPUT, "%s: is no longer the build that ran", path);
    return NULL;
}

Listing *profiled_code_view(ProfiledCode *code, const strata_hot_function *function,
                            const Task *task, Error *error) {
    Binary *binary = open_binary(code, (const HotModule *)function->module, error);
    ViewOptions options = {.size = sizeof options,
                           .omissions = code->wants_member_accesses ? 0 : STRATA_OMIT_VARIABLES};
    Target target = {.kind = TARGET_ADDRESS, .address = function->address};
    Listing *listing = binary ? listing_create(&options, error) : NULL;
    if (listing) listing->wants_member_accesses = code->wants_member_accesses;
    if (listing && binary_view(binary, &target, &options, listing, task, error) &&
        listing_finish(listing, error) && listing_analyze(listing, error) &&
        listing_annotate(listing, error) &&
        samples_add_by_address(listing, code->profile, function->module, error))
        return listing;
    strata_listing_destroy(listing);
    return NULL;
}

static bool copy_from_code_that_ran(Listing *listing, const Profile *profile,
                                    const HotFunction *const *hottest, const Task *task,
                                    Error *error) {
    ProfiledCode code = {.profile = profile};
    Error failure = {0};
    for (size_t i = 0; i < listing->sections.count && failure_is_local(&failure);
         i = listing_next_function(listing, i)) {
        if (!hottest[i]) continue;
        strata_error_clear(&failure);
        Listing *ran = hottest[i]->public.module->path
                           ? profiled_code_view(&code, &hottest[i]->public, task, &failure)
                           : NULL;
        if (!ran || !samples_copy_if_same_code(listing, i, ran))
            listing_add_late_note(
                listing, STRATA_NONE, NULL,
                "this %s is not the code that ran in %s, so only its source lines have shares",
                listing->sections.items[i].name, hottest[i]->public.module->name);
        strata_listing_destroy(ran);
    }
    profiled_code_deinit(&code);
    bool done = failure_is_local(&failure);
    error_move(done ? NULL : error, &failure);
    return done;
}

static bool add_to_fresh_code(Listing *listing, const Profile *profile, const Task *task,
                              Error *error) {
    const HotFunction **hottest =
        arena_new(&listing->arena, const HotFunction *, listing->sections.count);
    if (!hottest) return FAIL_NO_MEMORY(error);
    if (!samples_add_by_function(listing, profile, hottest, error) ||
        (syntax_is_assembly(listing->syntax) &&
         !copy_from_code_that_ran(listing, profile, hottest, task, error)))
        return false;
    samples_total_blocks(listing);
    return true;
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

bool profiled_add_samples(Listing *listing, const char *path, const Binary *binary,
                          const Profile *profile, const Task *task, Error *error) {
    const ObjectFile *file = binary ? binary_file(binary) : NULL;
    const strata_hot_module *module = file ? profile_module_of_file(profile, file) : NULL;
    /* An object has yet to be linked, so it is matched as a fresh compile is. */
    if (!module && file && !file->is_relocatable) {
        warn_did_not_run(path, profile, task);
        return true;
    }
    if (!(module ? samples_add_by_address(listing, profile, module, error)
                 : add_to_fresh_code(listing, profile, task, error)))
        return false;
    samples_note_copies(listing, profile);
    return !listing->arena.failed || FAIL_NO_MEMORY(error);
}
