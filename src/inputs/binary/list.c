/* A binary's functions, with their positions and sizes. Nothing here needs LLVM. */
#include "inputs/binary/functions/padding.h"
#include "inputs/binary/internal.h"

#include "base/hash.h"
#include "base/system/parallel.h"
#include "base/text/path.h"
#include "names/names.h"

/* Finding what was inlined away means reading all the debug information, which for more code than
 * this takes longer than a list should. */
#define MAX_CODE_SEARCHED (4 * MIB)
#define FUNCTIONS_PER_JOB 512
/* A long list starts with this many functions by themselves. They need only a few units' debug
 * information, so a caller has something to show while all the rest is read. */
#define FIRST_FUNCTIONS 512
#define LONG_LIST (16 * FIRST_FUNCTIONS)

/* What was inlined where, and what listing the functions that have code finds out for listing the
 * inlined ones after them. */
typedef struct {
    const Inlinings *inlinings;
    FunctionHost *hosts;     /* for each inlining */
    atomic_bool *has_code;   /* for the first inlining of each function */
    const char **identities; /* for each function of the binary's table; NULL unless it is a host */
    /* By definition_key. With no file, that has the flags below; with one, it says that the debug
     * information defines such a function there, and that it has code. */
    Map definitions;
    Arena arena;
} ListedCode;

enum { NAME_HAS_SYMBOL = 1, NAME_IS_DEFINED = 2 };

typedef struct {
    Binary *binary;
    const FunctionSink *sink;
    const Task *task;
    ListedCode *listed; /* or NULL */
    bool are_inferred;
    const BinaryFunction *const *functions;
    size_t count;
    bool infers;         /* it has the inferred functions found meanwhile */
    strata_batch *batch; /* of their first addresses */
} BinaryLister;

/* One thread's scratch space. */
typedef struct {
    strata_frame frames[STRATA_MAX_FRAMES];
    Buffer identity, alias_identity, names;
    ARRAY(FunctionHost) hosts;
} ListScratch;

static void add_listed(const BinaryLister *lister, Function listed, Buffer *identity,
                       Buffer *names) {
    /* The sink would demangle it under its lock. */
    names->size = 0;
    name_append_readable(names, str_of(listed.linkage_name));
    listed.name = buffer_text(names);
    listed.identity = buffer_text(identity);
    lister->sink->add(lister->sink->context, identity->failed || names->failed ? NULL : &listed);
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
    listed.inlined_into_count = 0;
    for (const BinaryFunction *alias = best->first_alias; alias; alias = alias->next_alias) {
        if (alias == best || alias->is_hidden ||
            read_alike(alias->name, best->name, &scratch->names))
            continue;
        listed.linkage_name = alias->name;
        listed.file = frame_source_of(frame, alias->name, &listed.line);
        scratch->alias_identity.size = 0;
        binary_append_identity(lister->binary, alias, frame, &scratch->alias_identity);
        add_listed(lister, listed, &scratch->alias_identity, &scratch->names);
    }
}

static const strata_frame *outermost_frame(const BinaryLister *lister, size_t index,
                                           strata_frame *frames) {
    return &frames[strata_batch_frames(lister->batch, index, frames, STRATA_MAX_FRAMES) - 1];
}

/* Finds the other functions that a listed one was inlined into. */
static void find_inlined_copies(const BinaryLister *lister, uint64_t address, Function *listed,
                                ListScratch *scratch) {
    const ListedCode *code = lister->listed;
    size_t first = listed->line ? inlinings_find(code->inlinings, lister->binary->module, address,
                                                 &scratch->names)
                                : SIZE_MAX;
    if (first == SIZE_MAX) return;
    code->has_code[first] = true;
    scratch->hosts.count = 0;
    for (size_t i = first, end = first + inlinings_run(code->inlinings, first); i < end; i++)
        if (!inlining_is_into_itself(&code->inlinings->items[i], listed->linkage_name))
            scratch->names.failed |= !array_push(&scratch->hosts, code->hosts[i]);
    listed->inlined_into = scratch->hosts.items;
    listed->inlined_into_count = (uint32_t)scratch->hosts.count;
}

static void list_function(const BinaryLister *lister, size_t index, ListScratch *scratch) {
    const Image *image = &lister->binary->image;
    const BinaryFunction *function = lister->functions[index];
    const strata_frame *frame = outermost_frame(lister, index, scratch->frames);
    const BinaryFunction *best = binary_function_best_alias(function, frame_described_name(frame));
    Function listed = {.linkage_name = best->name,
                       .address = image_shown_address(image, function->address),
                       .is_unidentified = function->origin == ORIGIN_UNIDENTIFIED};
    listed.file = frame_source_of(frame, best->name, &listed.line);
    for (const BinaryFunction *part = function; part; part = part->next_part) {
        scratch->identity.failed |= !count_instructions(image, part, &listed.instructions, NULL);
        listed.bytes += part->size;
    }
    scratch->identity.size = 0;
    const char *known = NULL;
    if (lister->listed && !lister->are_inferred) {
        known = lister->listed->identities[best - lister->binary->functions.all.items];
        find_inlined_copies(lister, function->address, &listed, scratch);
    }
    if (known) buffer_puts(&scratch->identity, known);
    else binary_append_identity(lister->binary, best, frame, &scratch->identity);
    add_listed(lister, listed, &scratch->identity, &scratch->names);
    list_aliases(lister, best, listed, frame, scratch);
}

static void list_some(const BinaryLister *lister, size_t job) {
    ListScratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch) {
        lister->sink->add(lister->sink->context, NULL);
        return;
    }
    size_t end = MIN((job + 1) * FUNCTIONS_PER_JOB, lister->count);
    for (size_t i = job * FUNCTIONS_PER_JOB; i < end; i++) list_function(lister, i, scratch);
    if (scratch->names.failed) lister->sink->add(lister->sink->context, NULL);
    buffer_deinit(&scratch->identity);
    buffer_deinit(&scratch->alias_identity);
    buffer_deinit(&scratch->names);
    array_deinit(&scratch->hosts);
    free(scratch);
}

/* Inferring functions may mean reading all the code, so it runs beside the listing of the rest. */
static void run_job(void *context, size_t job, unsigned worker) {
    (void)worker;
    const BinaryLister *lister = context;
    if (task_cancelled(lister->task)) return;
    if (job) list_some(lister, job - 1);
    else if (lister->infers) binary_inferred_functions(lister->binary);
}

static bool look_up_functions(BinaryLister *lister, Error *error) {
    Binary *binary = lister->binary;
    ARRAY(strata_request) requests = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < lister->count; i++)
        whole = array_push(&requests,
                           module_request_for(binary->module, lister->functions[i]->address));
    if (whole)
        lister->batch = strata_symbolize_batch(binary->symbolizer, requests.items, requests.count,
                                               lister->task, error);
    else error_set_no_memory(error);
    array_deinit(&requests);
    return lister->batch != NULL;
}

static uint64_t definition_key(Str name, Str file) {
    return hash_combine(hash_str(name), hash_str(file));
}

static bool add_definition(ListedCode *listed, Str name, Str file, unsigned flags) {
    MapValue *entry = map_insert(&listed->definitions, definition_key(name, file), NULL);
    if (entry) entry->number |= flags;
    return entry != NULL;
}

static bool collect_definitions(const BinaryLister *lister) {
    strata_frame *frames = malloc(STRATA_MAX_FRAMES * sizeof *frames);
    Buffer file = {0};
    bool whole = frames != NULL;
    for (size_t i = 0; whole && i < lister->count; i++) {
        const strata_frame *frame = outermost_frame(lister, i, frames);
        Str name = name_original(str_of(frame->linkage_name));
        if (!frame->function_line || name_is_mangled(name)) continue;
        file.size = 0;
        buffer_puts(&file, frame->function_file);
        buffer_text(&file);
        if (!file.failed) path_normalize(file.data);
        whole = !file.failed && add_definition(lister->listed, name, str_of(file.data), 0) &&
                add_definition(lister->listed, name, (Str){0}, NAME_IS_DEFINED);
    }
    buffer_deinit(&file);
    free(frames);
    return whole;
}

static size_t count_jobs(size_t function_count) {
    return (function_count + FUNCTIONS_PER_JOB - 1) / FUNCTIONS_PER_JOB;
}

static bool list_slice(BinaryLister lister, Error *error) {
    bool whole = look_up_functions(&lister, error);
    if (whole) parallel_for(1 + count_jobs(lister.count), parallel_core_count(), run_job, &lister);
    whole = whole && task_continue(lister.task, error) &&
            (!lister.listed || collect_definitions(&lister) || FAIL_NO_MEMORY(error));
    strata_batch_destroy(lister.batch);
    return whole;
}

static bool list_functions(BinaryLister lister, Error *error) {
    BinaryFunctions all = {0};
    bool whole = (lister.are_inferred ? binary_gather_inferred(lister.binary, &all)
                                      : binary_gather_declared(lister.binary, &all)) ||
                 FAIL_NO_MEMORY(error);
    lister.functions = all.items;
    if (whole && all.count > LONG_LIST) {
        lister.count = FIRST_FUNCTIONS;
        whole = list_slice(lister, error);
        lister.functions += FIRST_FUNCTIONS;
    }
    lister.count = all.count - lister.count;
    lister.infers = true;
    whole = whole && list_slice(lister, error);
    array_deinit(&all);
    return whole;
}

static bool list_code(Binary *binary, const FunctionSink *sink, ListedCode *listed,
                      const Task *task, Error *error) {
    return binary_load_tables(binary, error) &&
           list_functions((BinaryLister){binary, sink, task, .listed = listed}, error) &&
           list_functions((BinaryLister){binary, sink, task, listed, .are_inferred = true}, error);
}

bool binary_list(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    return binary_conclude(binary, list_code(binary, sink, NULL, task, error), task, error);
}

bool binary_collect_names(const Binary *binary, StrMap *names) {
    for (size_t i = 0; i < binary->functions.all.count; i++)
        if (!str_map_insert(names, name_original(str_of(binary->functions.all.items[i].name)),
                            NULL))
            return false;
    return true;
}

static FunctionHost host_of(ListedCode *listed, Binary *binary, const Inlining *inlining,
                            Buffer *text) {
    const BinaryFunction *host = inlining_host(inlining);
    const char **identity = &listed->identities[host - binary->functions.all.items];
    if (!*identity) {
        text->size = 0;
        binary_append_identity(binary, host, NULL, text);
        *identity = arena_text(&listed->arena, buffer_view(text));
    }
    return (FunctionHost){inlining_host_name(inlining), *identity};
}

/* Deinitialise it even if this fails. */
static bool listed_code_init(ListedCode *listed, Binary *binary, const Task *task, Error *error) {
    *listed = (ListedCode){.inlinings = binary_inlinings(binary, task, error)};
    if (!listed->inlinings) return false;
    Arena *arena = &listed->arena;
    size_t count = listed->inlinings->count;
    listed->hosts = arena_new(arena, FunctionHost, count);
    listed->has_code = arena_new(arena, atomic_bool, count);
    listed->identities = arena_new(arena, const char *, binary->functions.all.count);
    Buffer text = {0};
    for (size_t i = 0; i < count && !arena->failed; i++)
        listed->hosts[i] = host_of(listed, binary, &listed->inlinings->items[i], &text);
    arena->failed |= text.failed;
    buffer_deinit(&text);
    return !arena->failed || FAIL_NO_MEMORY(error);
}

static void listed_code_deinit(ListedCode *listed) {
    map_deinit(&listed->definitions);
    arena_deinit(&listed->arena);
}

static bool collect_symbols(const Binary *binary, ListedCode *listed, Error *error) {
    for (size_t i = 0; i < binary->functions.all.count; i++) {
        Str name = name_original(str_of(binary->functions.all.items[i].name));
        if (!add_definition(listed, name, (Str){0}, NAME_HAS_SYMBOL)) return FAIL_NO_MEMORY(error);
    }
    return true;
}

/* Whether an inlined function also has code of its own. A namesake that is defined in another file
 * does not count. */
static bool has_code(const ListedCode *listed, const Inlining *inlined) {
    Str name = str_of(inlined->name);
    const MapValue *flags = map_find(&listed->definitions, definition_key(name, (Str){0}));
    return flags && flags->number & NAME_HAS_SYMBOL &&
           (!(flags->number & NAME_IS_DEFINED) ||
            map_find(&listed->definitions, definition_key(name, str_of(inlined->file))));
}

static void list_inlined(const ListedCode *listed, const FunctionSink *sink) {
    const Inlinings *all = listed->inlinings;
    Buffer identity = {0};
    for (size_t i = 0, count; i < all->count; i += count) {
        const Inlining *run = &all->items[i];
        count = inlinings_run(all, i);
        if (listed->has_code[i] || has_code(listed, run)) continue;
        identity.size = 0;
        inlining_append_identity(run, &identity);
        Function function = {.linkage_name = run->name,
                             run->file,
                             run->line,
                             .identity = buffer_text(&identity),
                             .absence_kind = STRATA_ABSENCE_INLINED,
                             .host_count = (uint32_t)count,
                             .hosts = &listed->hosts[i]};
        sink->add(sink->context, identity.failed ? NULL : &function);
    }
    buffer_deinit(&identity);
}

bool binary_list_inlined(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    ListedCode listed;
    bool whole = listed_code_init(&listed, binary, task, error);
    if (whole) list_inlined(&listed, sink);
    listed_code_deinit(&listed);
    return binary_conclude(binary, whole, task, error);
}

bool binary_is_small(const Binary *binary) {
    const ObjectFile *file = module_binary(binary->module);
    uint64_t code_size = 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].is_code) code_size += file->sections[i].size;
    return code_size <= MAX_CODE_SEARCHED;
}

bool binary_omits_inlined(const Binary *binary) {
    return !binary_is_small(binary) && module_has_debug_info(binary->module);
}

bool binary_list_all(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    if (!binary_is_small(binary)) return binary_list(binary, sink, task, error);
    ListedCode listed;
    bool whole = listed_code_init(&listed, binary, task, error) &&
                 list_code(binary, sink, &listed, task, error) &&
                 collect_symbols(binary, &listed, error);
    if (whole) list_inlined(&listed, sink);
    listed_code_deinit(&listed);
    return binary_conclude(binary, whole, task, error);
}
