/* A binary's functions, with their positions and sizes. Nothing here needs LLVM. */
#include "inputs/binary/internal.h"

#include "base/parallel.h"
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
} Lister;

static uint32_t count_instructions(const Image *image, const BinaryFunction *part) {
    uint64_t address = part->address;
    uint32_t count = 0;
    Str code = image->architecture ? str_take(image_bytes(image, address), part->size) : (Str){0};
    while (code.size) {
        uint64_t until = address + code.size;
        Mode mode = binary_function_mode(image, part, address, &until);
        for (Str run = str_take(code, until - address); mode != MODE_DATA && run.size; count++)
            run = str_skip(run, image->architecture->measure(run, mode));
        code = str_skip(code, until - address);
        address = until;
    }
    return count;
}

/* A constructor's variants have one readable name, and are listed once. */
static void list_aliases(const Lister *lister, const BinaryFunction *best, Function listed,
                         Buffer *text) {
    for (const BinaryFunction *alias = best->first_alias; alias; alias = alias->next_alias) {
        if (alias == best || alias->is_hidden) continue;
        text->size = 0;
        name_append_readable(text, name_original(str_of(alias->name)));
        size_t name_size = text->size;
        buffer_puts(text, "same code as ");
        size_t best_start = text->size;
        name_append_readable(text, name_original(str_of(best->name)));
        Str both = buffer_view(text);
        if (!text->failed && str_equal(str_take(both, name_size), str_skip(both, best_start)))
            continue;
        listed.linkage_name = alias->name;
        listed.absence = text->failed ? NULL : buffer_text(text) + name_size;
        lister->sink->add(lister->sink->context, text->failed ? NULL : &listed);
    }
}

static void list_function(const Lister *lister, size_t index, strata_frame *frames, Buffer *text) {
    const Image *image = &lister->binary->image;
    const BinaryFunction *function = lister->functions.items[index];
    size_t depth = strata_batch_frames(lister->batch, index, frames, STRATA_MAX_FRAMES);
    const strata_frame *frame = &frames[depth - 1];
    const BinaryFunction *best = binary_function_best_alias(function, frame->linkage_name);
    Function listed = {.linkage_name = best->name,
                       .file = frame->function_line ? frame->function_file : frame->file,
                       .line = frame->function_line ? frame->function_line : frame->line,
                       .address = image_shown_address(image, function->address),
                       .is_unidentified = function->origin == ORIGIN_UNIDENTIFIED};
    if (strcmp(listed.file, STRATA_UNKNOWN) == 0) listed.file = NULL;
    for (const BinaryFunction *part = function; part; part = part->next_part) {
        listed.instructions += count_instructions(image, part);
        listed.bytes += part->size;
    }
    lister->sink->add(lister->sink->context, &listed);
    list_aliases(lister, best, listed, text);
}

static void list_some(void *context, size_t job, unsigned worker) {
    (void)worker;
    const Lister *lister = context;
    if (task_cancelled(lister->task)) return;
    strata_frame *frames = malloc(STRATA_MAX_FRAMES * sizeof *frames);
    Buffer text = {0};
    size_t end = MIN((job + 1) * FUNCTIONS_PER_JOB, lister->functions.count);
    for (size_t i = job * FUNCTIONS_PER_JOB; frames && i < end; i++)
        list_function(lister, i, frames, &text);
    if (!frames) lister->sink->add(lister->sink->context, NULL);
    buffer_deinit(&text);
    free(frames);
}

static bool look_up_functions(Lister *lister, const Task *task, Error *error) {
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

bool binary_list(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    Lister lister = {binary, .sink = sink, task};
    bool listed = binary_load_tables(binary, error) && look_up_functions(&lister, task, error);
    if (listed)
        parallel_for((lister.functions.count + FUNCTIONS_PER_JOB - 1) / FUNCTIONS_PER_JOB,
                     parallel_core_count(), list_some, &lister);
    strata_batch_destroy(lister.batch);
    array_deinit(&lister.functions);
    return binary_conclude(binary, listed && task_continue(task, error), task, error);
}

bool binary_collect_names(const Binary *binary, StrMap *names) {
    for (size_t i = 0; i < binary->functions.all.count; i++)
        if (!str_map_insert(names, name_original(str_of(binary->functions.all.items[i].name)),
                            NULL))
            return false;
    return true;
}

static bool list_inlined(Binary *binary, const StrMap *skipped, const FunctionSink *sink,
                         const Task *task, Error *error) {
    const Inlinings *all = binary_inlinings(binary, task, error);
    Buffer text = {0};
    for (size_t i = 0, count; all && i < all->count; i += count) {
        const Inlining *run = &all->items[i];
        count = inlinings_run(all, i);
        if (str_map_find(skipped, str_of(run->name))) continue;
        text.size = 0;
        inlinings_describe(run, count, &text);
        Function listed = {
            .linkage_name = run->name, run->file, run->line, .absence = buffer_text(&text)};
        sink->add(sink->context, text.failed ? NULL : &listed);
    }
    buffer_deinit(&text);
    return binary_conclude(binary, all != NULL, task, error);
}

bool binary_list_inlined(Binary *binary, const FunctionSink *sink, const Task *task, Error *error) {
    return list_inlined(binary, &(StrMap){0}, sink, task, error);
}

bool binary_list_inlined_away(Binary *binary, const FunctionSink *sink, const Task *task,
                              Error *error) {
    const ObjectFile *file = module_binary(binary->module);
    uint64_t code_size = 0;
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].is_code) code_size += file->sections[i].size;
    if (code_size > MAX_CODE_SEARCHED) return true;
    StrMap with_code = {0};
    bool listed = binary_load_tables(binary, error) &&
                  (binary_collect_names(binary, &with_code) || FAIL_NO_MEMORY(error)) &&
                  list_inlined(binary, &with_code, sink, task, error);
    str_map_deinit(&with_code);
    return listed;
}
