/* Sizes that follow from symbols: by function, template, unit, namespace and datum. */
#include "inputs/binary/extents.h"
#include "names/names.h"
#include "reports/size/families.h"
#include "reports/size/sizes.h"
#include "symbolize/details.h"

typedef struct SymbolTally SymbolTally;
typedef void SymbolAdder(SymbolTally *tally, const Extent *extent);

struct SymbolTally {
    const SizedObject *object;
    SizeTable *table;
    SymbolAdder *add;
    bool is_go;
    Buffer name, family, path;
    Arena arena;
};

static const char *readable_name(SymbolTally *tally, const Extent *extent) {
    tally->name.size = 0;
    name_append_readable(&tally->name, str_of(extent->symbol));
    return buffer_text(&tally->name);
}

/* Whether the dots or colons in a symbol's name divide scopes. In C, a compiler put them there. */
static bool has_scopes(const SymbolTally *tally, const Extent *extent, const char *readable) {
    return tally->is_go || strcmp(readable, extent->symbol) != 0;
}

static void add_rest(SymbolTally *tally, const Extent *extent) {
    if (extent->section->is_code && extent->section->role != SECTION_STUBS) {
        size_table_add_remainder(tally->table, "[between functions]", extent->bytes);
        return;
    }
    tally->name.size = 0;
    buffer_puts(&tally->name, "[section ");
    size_append_section_name(&tally->name, extent->section);
    buffer_char(&tally->name, ']');
    size_table_add_remainder(tally->table, buffer_text(&tally->name), extent->bytes);
}

/* Adds to a row that gathers many symbols. */
static void add_to_family(SymbolTally *tally, const Extent *extent, SizeRow row, unsigned apart) {
    row.bytes = (int64_t)extent->bytes;
    row.count = extent->kind != EXTENT_COLD_PART;
    size_table_add(tally->table, &row, apart);
}

static void add_unnamed(SymbolTally *tally, const Extent *extent) {
    add_to_family(tally, extent, (SizeRow){UNNAMED_FUNCTIONS_ROW, .is_remainder = true}, 0);
}

/* Copies of one function or variable, such as a header's static, are one row. */
static void add_symbol(SymbolTally *tally, const Extent *extent) {
    tally->family.size = 0;
    size_append_section_name(&tally->family, extent->section);
    SizeRow row = {readable_name(tally, extent),
                   extent->symbol,
                   extent->identity,
                   extent->kind == EXTENT_VARIABLE ? buffer_text(&tally->family) : NULL,
                   size_normal_path(&tally->path, extent->file),
                   extent->line,
                   .bytes = (int64_t)extent->bytes,
                   .count = 1};
    size_table_add(tally->table, &row, APART_BY_SYMBOL | APART_BY_FILE);
}

static void add_by_template(SymbolTally *tally, const Extent *extent) {
    if (extent->kind == EXTENT_UNNAMED_FUNCTION) {
        add_unnamed(tally, extent);
        return;
    }
    const char *name = readable_name(tally, extent);
    tally->family.size = 0;
    bool is_c = !has_scopes(tally, extent, name);
    if (is_c) buffer_str(&tally->family, name_original(str_of(name)));
    else family_append_template(&tally->family, str_of(name));
    /* C has no overloads, so namesakes in two files have nothing in common. A file with no line is
     * the symbol table's, which has one for a function's cold part and none for the function. */
    const char *file = extent->line ? size_normal_path(&tally->path, extent->file) : NULL;
    add_to_family(tally, extent, (SizeRow){buffer_text(&tally->family), .file = file, extent->line},
                  is_c ? APART_BY_FILE : 0);
}

static void add_by_namespace(SymbolTally *tally, const Extent *extent) {
    if (extent->kind == EXTENT_UNNAMED_FUNCTION) {
        add_unnamed(tally, extent);
        return;
    }
    const char *name = readable_name(tally, extent);
    tally->family.size = 0;
    if (has_scopes(tally, extent, name))
        family_append_namespace(&tally->family, str_of(name), tally->object->sizes->depth);
    bool is_global = tally->family.size == 0;
    add_to_family(tally, extent,
                  (SizeRow){is_global ? "[no namespace]" : buffer_text(&tally->family),
                            .is_remainder = is_global},
                  0);
}

static void add_by_unit(SymbolTally *tally, const Extent *extent) {
    Module *module = binary_module(tally->object->binary);
    const char *unit = module_unit_path(module, extent->address, &tally->arena);
    add_to_family(tally, extent,
                  (SizeRow){unit ? size_normal_path(&tally->path, unit) : "[no debug information]",
                            .is_remainder = !unit},
                  0);
}

/* With no line, the file is only the base name that the symbol table has for the unit. */
static void add_by_file(SymbolTally *tally, const Extent *extent) {
    const char *file = extent->line ? size_normal_path(&tally->path, extent->file) : NULL;
    if (file) size_table_add(tally->table, &(SizeRow){file, .bytes = (int64_t)extent->bytes}, 0);
    else add_rest(tally, extent);
}

static void add_extent(void *context, const Extent *extent) {
    SymbolTally *tally = context;
    if (extent->kind == EXTENT_REST) add_rest(tally, extent);
    else if (extent->kind == EXTENT_UNIDENTIFIED)
        size_table_add_remainder(tally->table, "[unidentified code]", extent->bytes);
    else tally->add(tally, extent);
}

enum { WITH_CODE = 1 << 0, WITH_DATA = 1 << 1, WITH_SOURCES = 1 << 2 };

static bool add_symbols(const SizedObject *object, SymbolAdder *add, unsigned with, Error *error) {
    Binary *binary = object->binary;
    SymbolTally tally = {object, &object->sizes->table, add,
                         .is_go = object_section_named(binary_file(binary), ".go.buildinfo")};
    ExtentSink sink = {add_extent, &tally, with & WITH_SOURCES};
    bool added = (!(with & WITH_CODE) || binary_visit_code(binary, &sink, object->task, error)) &&
                 (!(with & WITH_DATA) || binary_visit_data(binary, &sink, object->task, error));
    tally.table->arena.failed |=
        tally.name.failed || tally.family.failed || tally.path.failed || tally.arena.failed;
    buffer_deinit(&tally.name);
    buffer_deinit(&tally.family);
    buffer_deinit(&tally.path);
    arena_deinit(&tally.arena);
    return added;
}

bool size_by_function(const SizedObject *object, Error *error) {
    return add_symbols(object, add_symbol, WITH_CODE | WITH_SOURCES, error);
}

bool size_by_template(const SizedObject *object, Error *error) {
    return add_symbols(object, add_by_template, WITH_CODE | WITH_SOURCES, error);
}

bool size_by_unit(const SizedObject *object, Error *error) {
    return add_symbols(object, add_by_unit, WITH_CODE, error);
}

bool size_by_namespace(const SizedObject *object, Error *error) {
    return add_symbols(object, add_by_namespace, WITH_CODE | WITH_DATA, error);
}

bool size_by_data(const SizedObject *object, Error *error) {
    return add_symbols(object, add_symbol, WITH_DATA | WITH_SOURCES, error);
}

bool size_data_by_file(const SizedObject *object, Error *error) {
    return add_symbols(object, add_by_file, WITH_DATA | WITH_SOURCES, error);
}
