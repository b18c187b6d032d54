#include "profile/name_list.h"

#include "base/system/file.h"
#include "object/process.h"
#include "object/symbols.h"

#define MAX_LIST_SIZE GIB
/* The kernel gives no sizes. A function ends at the next, or at the latest after this. */
#define MAX_KERNEL_FUNCTION_SIZE MIB

/* Reads what follows the address. `number` counts the lines. */
typedef bool EntryReader(Str rest, uint32_t number, Range *range, Str *name);

static bool read_kernel_entry(Str rest, uint32_t number, Range *range, Str *name) {
    (void)number;
    Str type = str_cut(&rest, ' ');
    *name = str_cut(&rest, '\t');
    range->end = range->start + MIN(MAX_KERNEL_FUNCTION_SIZE, UINT64_MAX - range->start);
    return range->start && type.size == 1 && strchr("tTwW", type.data[0]);
}

/* Reads an entry of a JIT compiler's map. Such a compiler reuses memory, so a later entry replaces
 * an earlier one. */
static bool read_generated_entry(Str rest, uint32_t number, Range *range, Str *name) {
    uint64_t size;
    if (!str_to_address(str_cut(&rest, ' '), &size)) return false;
    *name = str_trim(rest);
    range->end = range->start + size;
    range->rank = number;
    return name->size;
}

/* Cuts a kernel's function short at the next, which is mostly the next line. Where it is not, the
 * later start wins anyway, but thousands of overlapping ranges are slow to sort out. */
static void end_at(RangeMapBuilder *builder, uint64_t next) {
    Range *last = builder->ranges.count ? array_last(&builder->ranges) : NULL;
    if (last && last->start < next) last->end = MIN(last->end, next);
}

static bool read_list(NameList *list, const char *path, EntryReader *read_entry, const Task *task) {
    if (!file_is_regular(path)) return true;
    Error error = {0};
    if (!file_read(path, MAX_LIST_SIZE, &list->text, &error)) {
        if (!list->text.failed)
            task_warn(task, "%s; the code that it lists goes unnamed", error.message);
        strata_error_clear(&error);
        return !list->text.failed;
    }
    RangeMapBuilder builder = {0};
    Str rest = buffer_view(&list->text);
    for (Str line; str_next_line(&rest, &line);) {
        Range range = {.value = (uint32_t)list->names.count};
        Str name;
        if (!str_to_address(str_cut(&line, ' '), &range.start) ||
            !read_entry(line, range.value, &range, &name))
            continue;
        builder.failed |= !array_push(&list->names, (ListedName){name, range.start});
        if (read_entry == read_kernel_entry) end_at(&builder, range.start);
        range_builder_add(&builder, range);
    }
    bool built = range_builder_finish(&builder, &list->arena, &list->by_address);
    range_builder_deinit(&builder);
    return built;
}

bool name_list_read_kernel(NameList *list, const char *path, const Task *task) {
    return read_list(list, path, read_kernel_entry, task);
}

bool name_list_read_generated(NameList *list, const char *path, const Task *task) {
    return read_list(list, path, read_generated_entry, task);
}

static bool add_symbols(NameList *list, const ObjectFile *file) {
    SymbolMap symbols;
    if (!symbol_map_init(&symbols, &file->dynamic_symbols, 1, SYMBOLS_OF_CODE, &list->arena))
        return false;
    for (size_t i = 0; i < symbols.count; i++) {
        ListedName listed = {arena_str(&list->arena, str_of(symbols.symbols[i].name)),
                             symbols.symbols[i].address};
        if (list->arena.failed || !array_push(&list->names, listed)) return false;
    }
    list->by_address = symbols.by_address;
    return true;
}

/* The vDSO is linked at address 0, so its symbols' addresses are offsets. */
bool name_list_read_vdso(NameList *list) {
    Str image = loaded_vdso_image();
    if (!image.size) return true;
    Error error = {0};
    ObjectFile *file = object_file_create_from_memory("[vdso]", image, &error);
    bool whole = file ? add_symbols(list, file) : error.status != STRATA_NO_MEMORY;
    object_file_destroy(file);
    strata_error_clear(&error);
    return whole;
}

void name_list_deinit(NameList *list) {
    array_deinit(&list->names);
    buffer_deinit(&list->text);
    arena_deinit(&list->arena);
    *list = (NameList){0};
}

const ListedName *name_list_at(const NameList *list, uint64_t address) {
    uint32_t index = range_map_find(&list->by_address, address);
    return index == RANGE_NONE ? NULL : &list->names.items[index];
}

const ListedName *name_list_find(const NameList *list, const char *name) {
    Str wanted = str_of(name);
    for (size_t i = 0; i < list->names.count; i++)
        if (str_equal(list->names.items[i].name, wanted)) return &list->names.items[i];
    return NULL;
}
