#include "inputs/binary/profiled.h"

#include "analysis/analysis.h"
#include "analysis/samples.h"
#include "analysis/variables/annotate.h"
#include "base/hash.h"
#include "base/system/parallel.h"
#include "symbolize/declarations.h"
#include "symbolize/details.h"
#include "symbolize/provenance.h"

/* How many functions are disassembled together. */
#define MOST_AT_ONCE 64

strata_hot_code *strata_hot_code_create(const strata_profile *profile, strata_error *error) {
    ProfiledCode *code = malloc(sizeof *code);
    if (code) *code = (ProfiledCode){profile, .may_want_members = true};
    else error_set_no_memory(error);
    return code;
}

void strata_hot_code_destroy(strata_hot_code *code) {
    if (code) profiled_code_deinit(code);
    free(code);
}

static size_t function_count(const Profile *profile) {
    return profile->functions.count + profile->inlined.count;
}

void profiled_code_deinit(ProfiledCode *code) {
    for (size_t i = 0; code->declarations && i < code->profile->modules.count * MAX_WORKERS; i++)
        module_declarations_destroy(code->declarations[i]);
    for (size_t i = 0; code->listings && i < function_count(code->profile); i++)
        strata_listing_destroy(code->listings[i]);
    for (size_t i = 0; code->binaries && i < code->profile->modules.count; i++)
        binary_destroy(code->binaries[i]);
    arena_deinit(&code->arena);
}

static bool open_binary(ProfiledCode *code, const strata_hot_function *function, Error *error) {
    const Profile *profile = code->profile;
    if (!code->binaries) {
        code->binaries = arena_new(&code->arena, Binary *, profile->modules.count);
        code->listings = arena_new(&code->arena, Listing *, function_count(profile));
        code->declarations =
            arena_new(&code->arena, ModuleDeclarations *, profile->modules.count * MAX_WORKERS);
    }
    if (code->arena.failed) return FAIL_NO_MEMORY(error);
    const HotModule *module = (const HotModule *)function->module;
    const char *path = module->public.path;
    Binary **binary = &code->binaries[module->index];
    strata_input_options options = {sizeof options, .debug_folders = profile->debug_folders,
                                    .copy_files = profile->copy_files};
    if (!*binary) *binary = binary_create(path, path, &options, NULL, error);
    /* The file may have been linked again since the profile was read. */
    return *binary && (profile_module_is_file(module, binary_file(*binary)) ||
                       FAIL(error, STRATA_BAD_INPUT, "%s: is no longer the build that ran", path));
}

static Binary *binary_of(const ProfiledCode *code, const strata_hot_function *function) {
    return code->binaries[((const HotModule *)function->module)->index];
}

static Listing *disassemble(const ProfiledCode *code, const strata_hot_function *function,
                            const Task *task, Error *error) {
    Binary *binary = binary_of(code, function);
    ViewOptions options = {.size = sizeof options,
                           .att_syntax = code->att_syntax,
                           .omissions = code->may_want_members ? 0 : STRATA_OMIT_VARIABLES};
    Target target = {.kind = TARGET_ADDRESS, .address = function->address};
    Listing *listing = listing_create(&options, error);
    if (listing && binary_view(binary, &target, &options, listing, task, error) &&
        listing_finish(listing, error) && listing_analyze(listing, error) &&
        samples_add_by_address(listing, code->profile, function->module, error))
        return listing;
    strata_listing_destroy(listing);
    return NULL;
}

/* These two take a function whose binary is open. They touch only its slot and the worker's, so
 * other threads may work on other functions. */

static Listing *listing_of(const ProfiledCode *code, const strata_hot_function *function,
                           const Task *task, Error *error) {
    Listing **slot = &code->listings[((const HotFunction *)function)->number];
    if (!*slot) *slot = disassemble(code, function, task, error);
    return *slot;
}

static void find_members(const ProfiledCode *code, const strata_hot_function *function,
                         unsigned worker, Error *error) {
    Listing **slot = &code->listings[((const HotFunction *)function)->number];
    size_t module = ((const HotModule *)function->module)->index;
    if ((*slot)->wants_member_accesses) return;
    (*slot)->wants_member_accesses = true;
    bool found =
        listing_annotate_reusing(*slot, &code->declarations[module * MAX_WORKERS + worker], error);
    listing_release_origins(*slot);
    if (found) return;
    strata_listing_destroy(*slot);
    *slot = NULL;
}

const Listing *profiled_code_view(ProfiledCode *code, const strata_hot_function *function,
                                  const Task *task, Error *error) {
    return open_binary(code, function, error) ? listing_of(code, function, task, error) : NULL;
}

const char *profiled_code_unit_path(const ProfiledCode *code, const strata_hot_function *function,
                                    Arena *arena) {
    return module_unit_path(binary_module(binary_of(code, function)), function->address, arena);
}

const char *profiled_code_producer(const ProfiledCode *code, const strata_hot_function *function,
                                   Arena *arena) {
    Provenance provenance = {0};
    arena->failed |= !module_provenance(binary_module(binary_of(code, function)), function->address,
                                        &provenance);
    array_deinit(&provenance.files);
    return provenance.producer;
}

typedef struct {
    ProfiledCode *code;
    const CodeVisitor *visitor;
    const Task *task;
    size_t next, chosen; /* how many of the profile's functions have been passed, and taken */
    Map seen;            /* the listings that have been visited, by module and address */
    /* The functions in hand, and why each has no listing. */
    const strata_hot_function *functions[MOST_AT_ONCE];
    Error *failures;
    size_t count;
} CodeVisit;

static void choose_functions(CodeVisit *visit) {
    const CodeVisitor *visitor = visit->visitor;
    const Profile *profile = visit->code->profile;
    /* If the bar may rise, what is disassembled ahead may be wasted. */
    size_t most =
        visitor->wants_members ? MOST_AT_ONCE : MIN(2 * parallel_core_count(), MOST_AT_ONCE);
    for (visit->count = 0; visit->count < most && visit->chosen < visitor->most_functions &&
                           visit->next < profile->functions.count;) {
        const strata_hot_function *function = &profile->functions.items[visit->next++]->public;
        if (function->share <= visitor->least_share) break;
        if (!function->module->path || (visitor->wants_members && !function->file) ||
            (visitor->module && function->module != visitor->module))
            continue;
        visit->chosen++;
        open_binary(visit->code, function, &visit->failures[visit->count]);
        visit->functions[visit->count++] = function;
    }
}

static void prepare_function(void *context, size_t index, unsigned worker) {
    CodeVisit *visit = context;
    const strata_hot_function *function = visit->functions[index];
    Error *failure = &visit->failures[index];
    if (!failure->status && listing_of(visit->code, function, visit->task, failure) &&
        visit->visitor->wants_members)
        find_members(visit->code, function, worker, failure);
}

/* False if memory ran out. */
static bool visit_once(CodeVisit *visit, const strata_hot_function *function) {
    const CodeVisitor *visitor = visit->visitor;
    const Listing *listing = visit->code->listings[((const HotFunction *)function)->number];
    if (!listing->encodings.count || function->share <= visitor->least_share) return true;
    bool is_new;
    uint64_t key = hash_combine((uintptr_t)function->module, listing->encodings.items[0].address);
    return map_insert(&visit->seen, key, &is_new) &&
           (!is_new || visitor->visit(visitor->context, function, listing));
}

/* `failure` gets the first that there is no point in going on after. */
static void visit_functions(CodeVisit *visit, Error *failure) {
    parallel_for(visit->count, parallel_core_count(), prepare_function, visit);
    for (size_t i = 0; i < visit->count; i++) {
        Error *own = &visit->failures[i];
        if (!failure->status && !own->status && !visit_once(visit, visit->functions[i]))
            error_set_no_memory(own);
        bool stops = !failure_is_local(own) || own->status == STRATA_UNSUPPORTED;
        if (stops && !failure->status) error_move(failure, own);
        strata_error_clear(own);
    }
}

bool profiled_code_visit(ProfiledCode *code, const CodeVisitor *visitor, const char *sought,
                         const Task *task, Error *error) {
    CodeVisit visit = {code, visitor, task, .failures = calloc(MOST_AT_ONCE, sizeof(Error))};
    if (!visit.failures) return FAIL_NO_MEMORY(error);
    Error failure = {0};
    do {
        choose_functions(&visit);
        visit_functions(&visit, &failure);
    } while (visit.count && !failure.status);
    if (failure.status == STRATA_UNSUPPORTED)
        task_warn(task, "%s can't be found: %s", sought, failure.message);
    map_deinit(&visit.seen);
    free(visit.failures);
    return failure_pass_on(&failure, error);
}
