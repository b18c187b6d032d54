/* A binary's functions, with their positions and sizes. Nothing here needs LLVM. */
#include "inputs/binary/functions/padding.h"
#include "inputs/binary/internal.h"

#include "base/hash.h"
#include "base/parallel.h"
#include "base/path.h"
#include "names/names.h"

/* Finding what was inlined away means reading all the debug information, which for more code than
 * this takes longer than a list should. */
#define MAX_CODE_SEARCHED (4 * MIB)
#define FUNCTIONS_PER_JOB 512

typedef struct {
    Binary *binary;
    const FunctionSink *sink;
    const Task *task;
    BinaryFunctions functions;
    strata_batch *batch; /* of their first addresses */
} BinaryLister;

/* One thread's scratch space. */
typedef struct {
    strata_frame frames[STRATA_MAX_FRAMES];
    Buffer identity, alias_identity, names;
} ListScratch;

static void add_listed(const BinaryLister *lister, Function listed, Buffer *identity) {
    listed.identity = buffer_text(identity);
    lister->sink->add(lister->sink->context, identity->failed ? NULL : &listed);
}

/* An alias that is another function's name must not be given this one's source. */
static void set_source(Function *listed, const strata_frame *frame) {
    const char *described = frame_described_name(frame);
    listed->file = NULL;
    listed->line = 0;
    if (described && !symbol_is_described_as(listed->linkage_name, described)) return;
    const char *file = frame->function_line ? frame->function_file : frame->file;
    if (strcmp(file, STRATA_UNKNOWN) != 0) listed->file = file;
    listed->line = frame->function_line ? frame->function_line : frame->line;
}

static bool read_alike(const char *a, const char *b, Buffer *text) {
    text->size = 0;
    name_append_readable(text, name_original(str_of(a)));
    size_t middle = text->size;
    name_append_readable(text, name_original(str_of(b)));
    return str_equal(str_take(buffer_view(text), middle), str_skip(buffer_view(text), middle));
}

/* A constructor's variants have one readable name, and are listed once. */
static void list_aliases(const BinaryLister *lister, const BinaryFunction *best, Function listed,
                         const strata_frame *frame, ListScratch *scratch) {
    listed.absence_kind = STRATA_ABSENCE_SAME_CODE;
    listed.hosts = &(FunctionHost){best->name, buffer_text(&scratch->identity)};
    listed.host_count = 1;
    for (const BinaryFunction *alias = best->first_alias; alias; alias = alias->next_alias) {
        if (alias == best || alias->is_hidden ||
            read_alike(alias->name, best->name, &scratch->names))
            continue;
        listed.linkage_name = alias->name;
        set_source(&listed, frame);
        scratch->alias_identity.size = 0;
        binary_append_identity(lister->binary, alias, frame, &scratch->alias_identity);
        add_listed(lister, listed, &scratch->alias_identity);
    }
}

static const strata_frame *outermost_frame(const BinaryLister *lister, size_t index,
                                           strata_frame *frames) {
    return &frames[strata_batch_frames(lister->batch, index, frames, STRATA_MAX_FRAMES) - 1];
}

static void list_function(const BinaryLister *lister, size_t index, ListScratch *scratch) {
    const Image *image = &lister->binary->image;
    const BinaryFunction *function = lister->functions.items[index];
    const strata_frame *frame = outermost_frame(lister, index, scratch->frames);
    const BinaryFunction *best = binary_function_best_alias(function, frame_described_name(frame));
    Function listed = {.linkage_name = best->name,
                       .address = image_shown_address(image, function->address),
                       .is_unidentified = function->origin == ORIGIN_UNIDENTIFIED};
    set_source(&listed, frame);
    for (const BinaryFunction *part = function; part; part = part->next_part) {
        scratch->identity.failed |= !count_instructions(image, part, &listed.instructions, NULL);
        listed.bytes += part->size;
    }
    scratch->identity.size = 0;
    binary_append_identity(lister->binary, best, frame, &scratch->identity);
    add_listed(lister, listed, &scratch->identity);
    list_aliases(lister, best, listed, frame, scratch);
}

static void list_some(void *context, size_t job, unsigned worker) {
    (void)worker;
    const BinaryLister *lister = context;
    if (task_cancelled(lister->task)) return;
    ListScratch *scratch = malloc(sizeof *scratch);
    if (!scratch) {
        lister->sink->add(lister->sink->context, NULL);
        return;
    }
    scratch->identity = scratch->alias_identity = scratch->names = (Buffer){0};
    size_t end = MIN((job + 1) * FUNCTIONS_PER_JOB, lister->functions.count);
    for (size_t i = job * FUNCTIONS_PER_JOB; i < end; i++) list_function(lister, i, scratch);
    if (scratch->names.failed) lister->sink->add(lister->sink->context, NULL);
    buffer_deinit(&scratch->identity);
    buffer_deinit(&scratch->alias_identity);
    buffer_deinit(&scratch->names);
    free(scratch);
}

static bool look_up_functions(BinaryLister *lister, const Task *task, Error *error) {
    Binary *binary = lister->binary;
    ARRAY(strata_request) requests = {0};
    bool whole = binary_gather_functions(binary, &lister->functions);
    for (size_t i = 0; whole && i < lister->functions.count; i++)
        whole = array_push(&requests,
                           module_request_for(binary->module, lister->functions.items[i]->address));
    if (whole)
        lister->batch =
            strata_symbolize_batch(binary->symbolizer, requests.items, requests.count, task, error);
    else error_set_no_memory(error);
    array_deinit(&requests);
    return lister->batch != NULL;
}

static bool list_code(BinaryLister *lister, Error *error) {
    if (!binary_load_tables(lister->binary, error) ||
        !look_up_functions(lister, lister->task, error))
        return false;
    parallel_for((lister->functions.count + FUNCTIONS_PER_JOB - 1) / FUNCTIONS_PER_JOB,
                 parallel_core_count(), list_some, lister);
    return task_continue(lister->task, error);
}

static bool finish_list(BinaryLister *lister, bool listed, Error *error) {
    strata_batch_destroy(lister->batch);
    array_deinit(&lister->functions);
    return binary_conclude(lister->binary, listed, lister->task, error);
}

bool binary_list(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    BinaryLister lister = {binary, .sink = sink, task};
    return finish_list(&lister, list_code(&lister, error), error);
}

bool binary_collect_names(const Binary *binary, StrMap *names) {
    for (size_t i = 0; i < binary->functions.all.count; i++)
        if (!str_map_insert(names, name_original(str_of(binary->functions.all.items[i].name)),
                            NULL))
            return false;
    return true;
}

/* Which functions have code, so that their inlined copies are not listed as well. */
typedef struct {
    StrMap names;
    Map definitions; /* by definition_key, for each name that the debug information has */
    Arena arena;
} FunctionsWithCode;

static uint64_t definition_key(Str name, Str file) {
    return hash_combine(hash_str(name), hash_str(file));
}

static bool collect_definitions(const BinaryLister *lister, FunctionsWithCode *with_code) {
    strata_frame *frames = arena_new(&with_code->arena, strata_frame, STRATA_MAX_FRAMES);
    for (size_t i = 0; frames && i < lister->functions.count; i++) {
        const strata_frame *frame = outermost_frame(lister, i, frames);
        Str name = name_original(str_of(frame->linkage_name));
        if (!frame->function_line || name_is_mangled(name)) continue;
        char *file = arena_text(&with_code->arena, str_of(frame->function_file));
        if (!file) return false;
        path_normalize(file);
        if (!map_insert(&with_code->definitions, definition_key(name, str_of(file)), NULL) ||
            !map_insert(&with_code->definitions, definition_key(name, (Str){0}), NULL))
            return false;
    }
    return frames != NULL;
}

/* A namesake with code in another file is another function. */
static bool has_code(const FunctionsWithCode *with_code, const Inlining *inlined) {
    Str name = str_of(inlined->name);
    return str_map_find(&with_code->names, name) &&
           (!map_find(&with_code->definitions, definition_key(name, (Str){0})) ||
            map_find(&with_code->definitions, definition_key(name, str_of(inlined->file))));
}

typedef struct {
    Binary *binary;
    Map identities; /* of hosts, by their pointers */
    ARRAY(FunctionHost) hosts;
    Buffer text;
    Arena arena;
} InlinedLister;

static FunctionHost host_of(InlinedLister *lister, const Inlining *inlining) {
    const BinaryFunction *host = inlining_host(inlining);
    MapValue *identity = map_insert(&lister->identities, (uintptr_t)host, NULL);
    if (identity && !identity->text) {
        lister->text.size = 0;
        binary_append_identity(lister->binary, host, NULL, &lister->text);
        identity->text = arena_text(&lister->arena, buffer_view(&lister->text));
    }
    lister->arena.failed |= !identity;
    return (FunctionHost){inlining_host_name(inlining), identity ? identity->text : NULL};
}

static void list_run(InlinedLister *lister, const Inlining *run, size_t count,
                     const FunctionSink *sink) {
    lister->hosts.count = 0;
    for (size_t i = 0; i < count; i++) {
        FunctionHost host = host_of(lister, &run[i]);
        lister->arena.failed |= !array_push(&lister->hosts, host);
    }
    lister->text.size = 0;
    inlining_append_identity(run, &lister->text);
    Function listed = {.linkage_name = run->name,
                       run->file,
                       run->line,
                       .identity = buffer_text(&lister->text),
                       .absence_kind = STRATA_ABSENCE_INLINED,
                       .host_count = (uint32_t)count,
                       .hosts = lister->hosts.items};
    sink->add(sink->context, lister->text.failed || lister->arena.failed ? NULL : &listed);
}

static bool list_inlined(Binary *binary, const FunctionsWithCode *skipped, const FunctionSink *sink,
                         const Task *task, Error *error) {
    const Inlinings *all = binary_inlinings(binary, task, error);
    InlinedLister lister = {.binary = binary};
    for (size_t i = 0, count; all && i < all->count; i += count) {
        count = inlinings_run(all, i);
        if (!has_code(skipped, &all->items[i])) list_run(&lister, &all->items[i], count, sink);
    }
    map_deinit(&lister.identities);
    array_deinit(&lister.hosts);
    buffer_deinit(&lister.text);
    arena_deinit(&lister.arena);
    return all != NULL;
}

bool binary_list_inlined(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    bool listed = list_inlined(binary, &(FunctionsWithCode){0}, sink, task, error);
    return binary_conclude(binary, listed, task, error);
}

bool binary_is_small(const Binary *binary) {
    const ObjectFile *file = module_binary(binary->module);
    uint64_t code_size = 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].is_code) code_size += file->sections[i].size;
    return code_size <= MAX_CODE_SEARCHED;
}

static bool list_inlined_away(const BinaryLister *lister, Error *error) {
    FunctionsWithCode with_code = {0};
    bool listed = ((binary_collect_names(lister->binary, &with_code.names) &&
                    collect_definitions(lister, &with_code)) ||
                   FAIL_NO_MEMORY(error)) &&
                  list_inlined(lister->binary, &with_code, lister->sink, lister->task, error);
    str_map_deinit(&with_code.names);
    map_deinit(&with_code.definitions);
    arena_deinit(&with_code.arena);
    return listed;
}

bool binary_list_all(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    BinaryLister lister = {binary, .sink = sink, task};
    bool listed = list_code(&lister, error) &&
                  (!binary_is_small(binary) || list_inlined_away(&lister, error));
    return finish_list(&lister, listed, error);
}
