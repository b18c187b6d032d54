#include "inputs/toolchains/build/functions.h"

#include "names/names.h"
#include "names/parts.h"

/* In the table, this is followed by the symbol, the file and the absence, each with its NUL. */
typedef struct {
    uint32_t line, instructions;
    uint32_t is_inlined_away;
} FunctionRow;

typedef struct {
    Build *build;
    Binary *object;
    Buffer *table;
    strata_frame *frames;
    Map with_code; /* the identities of functions */
    Buffer name;
} Tabulator;

static void add_row(Buffer *table, const Function *function, bool is_inlined_away) {
    buffer_bytes(table, &(FunctionRow){function->line, function->instructions, is_inlined_away},
                 sizeof(FunctionRow));
    const char *texts[] = {function->linkage_name, function->file, function->absence};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_str(table, str_of(texts[i]));
        buffer_char(table, '\0');
    }
}

/* Its strings point into the table. */
static Function take_row(Str *table, bool *is_inlined_away) {
    FunctionRow row;
    memcpy(&row, table->data, sizeof row);
    *table = str_skip(*table, sizeof row);
    *is_inlined_away = row.is_inlined_away;
    Function function = {.line = row.line, .instructions = row.instructions};
    const char **texts[] = {&function.linkage_name, &function.file, &function.absence};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Str text = str_cut(table, '\0');
        *texts[i] = text.size ? text.data : NULL;
    }
    return function;
}

/* The text says only where a function's code starts, which may be in something inlined. */
static void find_declaration(Tabulator *tabulator, Function *function) {
    InlineSource source = binary_inline_source(tabulator->object);
    Str symbol = str_of(function->linkage_name);
    size_t depth =
        source.frames_at(source.context, symbol, symbol, tabulator->frames, STRATA_MAX_FRAMES);
    const strata_frame *outermost =
        depth ? &tabulator->frames[MIN(depth, STRATA_MAX_FRAMES) - 1] : NULL;
    if (!outermost || !outermost->function_line) return;
    function->file = build_source_path(tabulator->build, str_of(outermost->function_file));
    function->line = outermost->function_line;
}

/* A function's inlined copies may go by another symbol than its code does. A constructor has
 * several, with one readable name; and gcc gives those of a static function only its bare name. */
static uint64_t identity_of(Tabulator *tabulator, const Function *function, bool by_bare_name) {
    Str symbol = name_original(str_of(function->linkage_name));
    tabulator->name.size = 0;
    if (by_bare_name) name_append_short(&tabulator->name, symbol);
    else name_append_readable(&tabulator->name, symbol);
    Str name = buffer_view(&tabulator->name);
    return by_bare_name ? hash_combine(hash_str(name_own_identifier(name)), function->line)
                        : hash_str(name);
}

static void add_defined(void *context, const Function *given) {
    Tabulator *tabulator = context;
    tabulator->table->failed |= !given;
    if (!given) return;
    Function function = *given;
    if (tabulator->object && !function.absence) find_declaration(tabulator, &function);
    add_row(tabulator->table, &function, false);
    tabulator->table->failed |=
        !map_insert(&tabulator->with_code, identity_of(tabulator, &function, false), NULL) ||
        !map_insert(&tabulator->with_code, identity_of(tabulator, &function, true), NULL);
}

static void add_inlined(void *context, const Function *function) {
    Tabulator *tabulator = context;
    tabulator->table->failed |= !function;
    if (!function || map_find(&tabulator->with_code, identity_of(tabulator, function, false)))
        return;
    bool is_bare = !word_matches(str_of(function->linkage_name), "_Z* _R*");
    if (!is_bare || !map_find(&tabulator->with_code, identity_of(tabulator, function, true)))
        add_row(tabulator->table, function, true);
}

bool tabulate_functions(Build *build, const Assembly *assembly, Binary *object, Buffer *table,
                        Error *error) {
    Tabulator tabulator = {build, object, table,
                           .frames = arena_new(&build->arena, strata_frame, STRATA_MAX_FRAMES)};
    if (!tabulator.frames) return FAIL_NO_MEMORY(error);
    assembly_list(assembly, &(FunctionSink){add_defined, &tabulator});
    bool listed = !object || binary_list_inlined(object, &(FunctionSink){add_inlined, &tabulator},
                                                 build->request->task, error);
    table->failed |= tabulator.name.failed;
    map_deinit(&tabulator.with_code);
    buffer_deinit(&tabulator.name);
    return listed;
}

static bool list_rows(Build *build, bool inlined_away, const FunctionSink *sink, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_ASSEMBLY, error);
    if (!artifact) return false;
    for (Str table = artifact->parts[PART_FUNCTIONS]; table.size >= sizeof(FunctionRow);) {
        bool is_inlined_away;
        Function function = take_row(&table, &is_inlined_away);
        if (function.linkage_name && is_inlined_away == inlined_away)
            sink->add(sink->context, &function);
    }
    return true;
}

bool list_assembly(Build *build, const FunctionSink *sink, Error *error) {
    return list_rows(build, false, sink, error);
}

bool list_inlined_away(Build *build, const FunctionSink *sink, Error *error) {
    return list_rows(build, true, sink, error);
}

static bool index_rows(Build *build, Error *error) {
    for (Str table = build->artifacts[PRODUCT_ASSEMBLY].parts[PART_FUNCTIONS];
         table.size >= sizeof(FunctionRow);) {
        const char *start = table.data;
        bool is_inlined_away;
        Function function = take_row(&table, &is_inlined_away);
        if (is_inlined_away) break;
        MapValue *slot = str_map_insert(&build->function_rows, str_of(function.linkage_name), NULL);
        if (!slot) return FAIL_NO_MEMORY(error);
        slot->text = start;
    }
    return true;
}

const Assembly *open_assembly(Build *build, Binary **object, Error *error) {
    Binary *unwanted;
    const Assembly *assembly = build_assembly(build, PRODUCT_ASSEMBLY, error);
    bool opened = assembly &&
                  build_object(build, PRODUCT_ASSEMBLY, object ? object : &unwanted, error) &&
                  (build->function_rows.count || index_rows(build, error));
    return opened ? assembly : NULL;
}

Function function_in_assembly(const Build *build, size_t index) {
    const MapValue *row =
        str_map_find(&build->function_rows, assembly_function(build->assembly, index)->symbol);
    if (!row) return (Function){0};
    Str table = build->artifacts[PRODUCT_ASSEMBLY].parts[PART_FUNCTIONS];
    Str rest = str_between(row->text, table.data + table.size);
    bool is_inlined_away;
    return take_row(&rest, &is_inlined_away);
}

bool find_function(const Build *build, const Assembly *assembly, const char *symbol,
                   uint32_t *index, Error *error) {
    *index = assembly_find_symbol(assembly, str_of(symbol));
    return *index != STRATA_NONE ||
           FAIL(error, STRATA_NOT_FOUND, "%s: the assembly has no %s", build->unit->name, symbol);
}

bool find_code(Build *build, const Function *function, Function *with_code, Listing *listing,
               Error *error) {
    const Assembly *assembly = open_assembly(build, NULL, error);
    uint32_t index;
    if (!assembly || !find_function(build, assembly, function->linkage_name, &index, error))
        return false;
    Buffer note = {0};
    if (assembly_describe_merge(assembly, index, &note))
        listing_add_note(listing, STRATA_NONE, "%s", buffer_text(&note));
    uint32_t other = assembly_function(assembly, index)->merged_into;
    *with_code = function_in_assembly(build, other == STRATA_NONE ? index : other);
    bool whole = !note.failed;
    buffer_deinit(&note);
    if (!with_code->linkage_name) *with_code = *function;
    return whole || FAIL_NO_MEMORY(error);
}

Function function_copy(Arena *arena, const Function *function) {
    Function copy = *function;
    const char **texts[] = {&copy.name, &copy.linkage_name, &copy.file, &copy.absence};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i]) *texts[i] = arena_text(arena, str_of(*texts[i]));
    return copy;
}

static void keep_listed(void *context, const Function *function) {
    ListedFunctions *all = context;
    all->arena->failed |=
        !function || !array_push(&all->functions, function_copy(all->arena, function));
}

bool listed_functions_fill(ListedFunctions *all, Build *build, FunctionLister *list, Error *error) {
    all->arena = &build->arena;
    return list(build, &(FunctionSink){keep_listed, all}, error) &&
           (!build->arena.failed || FAIL_NO_MEMORY(error));
}
