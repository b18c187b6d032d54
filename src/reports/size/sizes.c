/* The public calls that make and read a report of sizes. */
#include "reports/size/sizes.h"

#include "base/text/path.h"
#include "inspect/input.h"

#include <stdio.h>

/* Above this a double, and so a reader of JSON, loses bytes. It also keeps sums from overflowing.
 */
#define MAX_TOTAL ((uint64_t)1 << 53)

static const struct {
    const char *name;
    strata_size_measure measure;
    bool needs_debug_info;
    bool (*add)(const SizedObject *object, Error *error);
} groupings[] = {
    [STRATA_SIZE_BY_SECTION] = {"section", STRATA_MEASURE_FILE, false, size_by_section},
    [STRATA_SIZE_BY_FUNCTION] = {"function", STRATA_MEASURE_CODE, false, size_by_function},
    [STRATA_SIZE_BY_TEMPLATE] = {"template", STRATA_MEASURE_CODE, false, size_by_template},
    [STRATA_SIZE_BY_INLINED] = {"inlined", STRATA_MEASURE_CODE, true, size_by_inlined},
    [STRATA_SIZE_BY_FILE] = {"file", STRATA_MEASURE_MEMORY, true, size_by_file},
    [STRATA_SIZE_BY_UNIT] = {"unit", STRATA_MEASURE_CODE, true, size_by_unit},
    [STRATA_SIZE_BY_NAMESPACE] = {"namespace", STRATA_MEASURE_MEMORY, false, size_by_namespace},
    [STRATA_SIZE_BY_DATA] = {"data", STRATA_MEASURE_DATA, false, size_by_data},
};

const char *strata_size_grouping_name(strata_size_grouping grouping) {
    return (size_t)grouping < COUNT_OF(groupings) ? groupings[grouping].name : NULL;
}

const char *strata_size_measure_name(strata_size_measure measure) {
    static const char *const names[] = {"file", "code", "data", "memory"};
    return (size_t)measure < COUNT_OF(names) ? names[measure] : NULL;
}

const char *size_normal_path(Buffer *scratch, const char *path) {
    if (!path) return NULL;
    scratch->size = 0;
    buffer_puts(scratch, path);
    const char *copy = buffer_text(scratch);
    if (!scratch->failed) path_normalize(scratch->data);
    return copy;
}

typedef struct {
    strata_sizes *sizes;
    ObjectVisitor visitor;
    const Task *task;
    uint64_t code_bytes, data_bytes, file_bytes;
    size_t undescribed; /* objects with code and no debug information */
    size_t unlinked;    /* objects that have only the compiler's own form of their code */
} SizeCount;

static bool count_loaded(SizeCount *count, const ObjectFile *file, Error *error) {
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (!section->is_loaded) continue;
        if (!fits_within(count->code_bytes + count->data_bytes, section->size, MAX_TOTAL))
            return FAIL(error, STRATA_OVER_LIMIT, "%s: its sections take more than 2^53 bytes",
                        count->sizes->total.path);
        *(section->is_code ? &count->code_bytes : &count->data_bytes) += section->size;
    }
    return true;
}

static bool has_lto_sections(const ObjectFile *file) {
    for (size_t i = 0; i < file->section_count; i++)
        if (str_starts_with(str_of(file->sections[i].name), ".gnu.lto_")) return true;
    return false;
}

static bool add_object(void *context, Binary *binary, Error *error) {
    SizeCount *count = context;
    strata_size_total *total = &count->sizes->total;
    const ObjectFile *file = binary_file(binary);
    if (file->section_count == 0 && total->by != STRATA_SIZE_BY_SECTION)
        return FAIL(
            error, STRATA_UNSUPPORTED,
            "%s: its section headers were stripped, so its code can't be told from its data",
            total->path);
    uint64_t earlier_code = count->code_bytes;
    if (!count_loaded(count, file, error)) return false;
    /* What we compile has debug information that the user's build may not. */
    if (count->visitor.are_compiled && total->measure == STRATA_MEASURE_FILE)
        total->measure = STRATA_MEASURE_MEMORY;
    if (!count->visitor.are_compiled) count->file_bytes += file->image.size;
    total->objects++;

    SizedObject object = {count->sizes, binary, count->code_bytes - earlier_code, count->task};
    count->undescribed += object.code_bytes && !module_has_debug_info(binary_module(binary));
    count->unlinked += !object.code_bytes && has_lto_sections(file);
    return binary_conclude(binary, groupings[total->by].add(&object, error), count->task, error) &&
           (!count->sizes->table.arena.failed || FAIL_NO_MEMORY(error));
}

static void warn_of_gaps(const SizeCount *count) {
    const strata_size_total *total = &count->sizes->total;
    if (count->unlinked)
        task_warn(count->task,
                  "%s: was compiled for link-time optimisation, and has no code until it is linked",
                  total->path);
    if (!count->undescribed || !groupings[total->by].needs_debug_info) return;
    if (total->objects == 1)
        task_warn(count->task,
                  "%s: has no debug information; build it with -g, or name a folder with its debug "
                  "file in --debug-dir",
                  total->path);
    else
        task_warn(count->task, "%s: %zu of its %zu objects have no debug information", total->path,
                  count->undescribed, (size_t)total->objects);
}

static void conclude(SizeCount *count) {
    strata_size_total *total = &count->sizes->total;
    uint64_t other_bytes = count->visitor.other_bytes;
    if (total->measure == STRATA_MEASURE_FILE)
        size_table_add_remainder(&count->sizes->table, "[outside objects]", other_bytes);
    total->file_bytes = (int64_t)(count->file_bytes + other_bytes);
    total->memory_bytes = (int64_t)(count->code_bytes + count->data_bytes);
    const int64_t measured[] = {
        [STRATA_MEASURE_FILE] = total->file_bytes,
        [STRATA_MEASURE_CODE] = (int64_t)count->code_bytes,
        [STRATA_MEASURE_DATA] = (int64_t)count->data_bytes,
        [STRATA_MEASURE_MEMORY] = total->memory_bytes,
    };
    total->bytes = measured[total->measure];
    size_table_sort(&count->sizes->table);
    warn_of_gaps(count);
}

static bool measure(strata_sizes *sizes, strata_input *input, const strata_size_options *options,
                    const Task *task, Error *error) {
    if (!strata_size_grouping_name(options->by))
        return FAIL(error, STRATA_BAD_INPUT, "there is no such grouping of sizes");
    if (!input->kind->visit_objects)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: a compiler's saved output has no bytes to count; give its source file or "
                    "its object",
                    input->path);
    sizes->depth = MAX(options->depth, 1);
    sizes->total = (strata_size_total){arena_text(&sizes->table.arena, str_of(input->path)),
                                       options->by, .measure = groupings[options->by].measure};
    if (!sizes->total.path) return FAIL_NO_MEMORY(error);

    ViewOptions build = view_options_complete(options->build);
    build.view = STRATA_VIEW_MACHINE; /* the one for which a project uses its own fresh objects */
    SizeCount count = {sizes, {add_object, .context = &count}, .task = task};
    if (!input_accept_build_options(input, &build, task, error) ||
        !input->kind->visit_objects(input->state, &count.visitor, &build, task, error))
        return false;
    conclude(&count);
    return !sizes->table.arena.failed || FAIL_NO_MEMORY(error);
}

strata_sizes *strata_sizes_create(strata_input *input, const strata_size_options *options,
                                  const strata_task *task, strata_error *error) {
    strata_size_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    strata_sizes *sizes = calloc(1, sizeof *sizes);
    if (sizes ? measure(sizes, input, &whole, task, error) : FAIL_NO_MEMORY(error)) return sizes;
    strata_sizes_destroy(sizes);
    return NULL;
}

void strata_sizes_destroy(strata_sizes *sizes) {
    if (!sizes) return;
    size_table_deinit(&sizes->table);
    free(sizes);
}

const strata_size_total *strata_sizes_total(const strata_sizes *sizes) {
    return &sizes->total;
}

const strata_size_row *strata_sizes_row(const strata_sizes *sizes, size_t index) {
    return index < sizes->table.entries.count ? &sizes->table.entries.items[index]->row : NULL;
}

static void choose_rows(ShownSizes *shown, const strata_sizes *sizes, size_t limit) {
    size_t count = sizes->table.entries.count;
    *shown = (ShownSizes){sizes, .count = count};
    /* A row for the others is worth its line only if it stands for several. */
    if (limit == 0 || limit >= count || limit + 1 == count) return;
    shown->count = limit + 1;
    shown->has_others = true;
    snprintf(shown->others_name, sizeof shown->others_name, "[%zu more]", count - limit);
    shown->others = (SizeRow){shown->others_name, .is_remainder = true};
    const SizeRow *row;
    for (size_t i = limit; (row = strata_sizes_row(sizes, i)); i++) {
        size_row_add(&shown->others, row, 1);
        if (row->before) size_row_add(&shown->others_before, row->before, 1);
        if (row->after) size_row_add(&shown->others_after, row->after, 1);
    }
    shown->others.inclusive_bytes = 0;
    shown->others_before.inclusive_bytes = shown->others_after.inclusive_bytes = 0;
    if (!sizes->total.before) return;
    shown->others.before = &shown->others_before;
    shown->others.after = &shown->others_after;
}

bool strata_sizes_render(const strata_sizes *sizes, size_t limit,
                         const strata_render_options *options, strata_writer *write, void *context,
                         strata_error *error) {
    Renderer renderer = {.write = write, .context = context, .error = error};
    copy_sized_struct(&renderer.options, sizeof renderer.options, options);
    ShownSizes shown;
    choose_rows(&shown, sizes, limit);
    strata_size_grouping by = sizes->total.by;
    bool has_names =
        by != STRATA_SIZE_BY_SECTION && by != STRATA_SIZE_BY_FILE && by != STRATA_SIZE_BY_UNIT;
    bool shortens = renderer.options.json || !(renderer.options.details & STRATA_DETAIL_FULL_NAMES);
    const SizeRow *row;
    for (size_t i = 0; has_names && shortens && (row = shown_size_row(&shown, i)); i++)
        if (!row->is_remainder) short_names_add(&renderer.names, str_of(row->name));
    (renderer.options.json ? sizes_write_json : sizes_write_text)(&shown, &renderer);
    return renderer_finish(&renderer);
}
