#include "inputs/toolchains/build/functions.h"

#include "inputs/toolchains/build/object_table.h"
#include "inputs/toolchains/crate.h"
#include "names/names.h"
#include "names/parts.h"

/* In the table, this is followed by the symbol, the name unless the symbol gives it, the file, the
 * identity's serial and the symbol of each host, each with its NUL. The hosts of a function with
 * code are those that it was also inlined into. The functions that were inlined away come last. */
typedef struct {
    uint32_t line, instructions, bytes;
    uint32_t absence_kind, host_count;
} FunctionRow;

typedef struct {
    Build *build;
    Binary *object;
    Buffer *table;
    strata_frame *frames;
    Map with_code; /* by function_key */
    Hosts copies;
    Buffer name;
} FunctionTabulator;

static void add_text(Buffer *table, Str text) {
    buffer_str(table, text);
    buffer_char(table, '\0');
}

static void add_row(FunctionTabulator *tabulator, const Function *function) {
    Buffer *table = tabulator->table;
    Hosts *copies = &tabulator->copies;
    copies->count = 0;
    if (tabulator->object && !function->absence_kind)
        table->failed |=
            !binary_find_copies(tabulator->object, function->linkage_name, copies, NULL, NULL);
    FunctionRow row = {function->line, function->instructions, (uint32_t)function->bytes,
                       function->absence_kind, function->host_count + (uint32_t)copies->count};
    buffer_bytes(table, &row, sizeof row);
    add_text(table, str_of(function->linkage_name));
    if (tabulator->build->unit->crate && tabulator->object && !function->absence_kind)
        crate_append_instance_name(table, tabulator->object, function->linkage_name);
    else if (!tabulator->object) buffer_str(table, str_of(function->name));
    buffer_char(table, '\0');
    add_text(table, str_of(function->file));
    add_text(table, identity_parse(str_of(function->identity), &tabulator->build->arena).serial);
    for (size_t i = 0; i < function->host_count; i++)
        add_text(table, str_of(function->hosts[i].linkage_name));
    for (size_t i = 0; i < copies->count; i++) add_text(table, str_of(copies->items[i]));
}

/* A row as it is read. Its strings point into the table. */
typedef struct {
    Function function; /* with no identity, and no hosts yet */
    Str serial, hosts;
} TabledFunction;

static const char *take_text(Str *table) {
    Str text = str_cut(table, '\0');
    return text.size ? text.data : NULL;
}

static TabledFunction take_row(Str *table) {
    FunctionRow row;
    memcpy(&row, table->data, sizeof row);
    *table = str_skip(*table, sizeof row);
    TabledFunction taken = {.function = {.line = row.line,
                                         .instructions = row.instructions,
                                         .bytes = row.bytes,
                                         .absence_kind = (strata_absence)row.absence_kind}};
    taken.function.linkage_name = take_text(table);
    taken.function.name = take_text(table);
    taken.function.file = take_text(table);
    taken.serial = str_cut(table, '\0');
    taken.hosts = *table;
    for (size_t i = 0; i < row.host_count; i++) take_text(table);
    taken.hosts.size -= table->size;
    return taken;
}

/* Sets a function's file and line to those of its declaration, from the debug information. The text
 * says only where its code starts, which may be in something inlined. */
static void find_declaration(FunctionTabulator *tabulator, Function *function) {
    InlineSource source = binary_inline_source(tabulator->object);
    Str symbol = str_of(function->linkage_name);
    size_t depth = source.frames_at(source.context, symbol, tabulator->frames, STRATA_MAX_FRAMES);
    const strata_frame *outermost =
        depth ? &tabulator->frames[MIN(depth, STRATA_MAX_FRAMES) - 1] : NULL;
    if (!outermost || !outermost->function_line) return;
    function->file = build_source_path(tabulator->build, str_of(outermost->function_file));
    function->line = outermost->function_line;
}

/* A hash that matches a function's inlined copies with its code, which may have another symbol. It
 * is of the readable name, which a constructor's symbols share; or of the bare name and the line,
 * since gcc gives a static function's copies only the bare name. */
static uint64_t function_key(FunctionTabulator *tabulator, const Function *function,
                             bool by_bare_name) {
    Str symbol = name_original(str_of(function->linkage_name));
    tabulator->name.size = 0;
    if (by_bare_name) name_append_bare(&tabulator->name, symbol);
    else name_append_readable(&tabulator->name, symbol);
    Str name = buffer_view(&tabulator->name);
    return by_bare_name ? hash_combine(hash_str(name_own_identifier(name)), function->line)
                        : hash_str(name);
}

static void add_with_code(FunctionTabulator *tabulator, const Function *function) {
    add_row(tabulator, function);
    tabulator->table->failed |=
        !map_insert(&tabulator->with_code, function_key(tabulator, function, false), NULL) ||
        !map_insert(&tabulator->with_code, function_key(tabulator, function, true), NULL);
}

static void add_defined(void *context, const Function *given) {
    FunctionTabulator *tabulator = context;
    tabulator->table->failed |= !given;
    if (!given) return;
    Function function = *given;
    if (tabulator->object && !function.absence_kind) {
        find_declaration(tabulator, &function);
        function.bytes = binary_function_bytes(tabulator->object, function.linkage_name);
    }
    add_with_code(tabulator, &function);
}

static void add_inlined(void *context, const Function *function) {
    FunctionTabulator *tabulator = context;
    tabulator->table->failed |= !function;
    if (!function || map_find(&tabulator->with_code, function_key(tabulator, function, false)))
        return;
    bool is_bare = !name_is_mangled(str_of(function->linkage_name));
    if (!is_bare || !map_find(&tabulator->with_code, function_key(tabulator, function, true)))
        add_row(tabulator, function);
}

/* An object's functions as its threads list them, to be put in order. */
typedef struct {
    pthread_mutex_t lock;
    ARRAY(Function) all;
    Arena arena;
} GatheredFunctions;

static void gather(void *context, const Function *function) {
    GatheredFunctions *gathered = context;
    pthread_mutex_lock(&gathered->lock);
    gathered->arena.failed |=
        !function || !array_push(&gathered->all, function_copy(&gathered->arena, function));
    pthread_mutex_unlock(&gathered->lock);
}

static int by_address(const void *left, const void *right) {
    const Function *a = left, *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : strcmp(a->linkage_name, b->linkage_name);
}

/* A constructor's or destructor's variants often share their code. A compiler's text has it under
 * the later one, C2 or D2, so this maps the symbol of each earlier one to that. */
static bool find_later_variants(Binary *object, StrMap *later) {
    const SymbolMap *map = module_symbols(binary_module(object), SYMBOLS_OF_CODE);
    Map last_at = {0}; /* the last symbol seen at each address */
    bool whole = true;
    for (size_t i = 0; whole && i < map->count; i++) {
        MapValue *last = map_insert(&last_at, map->symbols[i].address, NULL);
        const char *a = map->symbols[i].name, *b = last ? last->text : NULL;
        if (!(whole = last != NULL) || !name_is_mangled(str_of(a))) continue;
        last->text = a;
        if (!b || !symbols_are_variants(str_of(a), str_of(b))) continue;
        MapValue *slot = str_map_insert(later, str_of(strcmp(a, b) < 0 ? a : b), NULL);
        if ((whole = slot != NULL)) slot->text = strcmp(a, b) < 0 ? b : a;
    }
    map_deinit(&last_at);
    return whole;
}

/* Adds an object's functions as its assembly would have listed them. No linker has folded any, so
 * two names for one address are the compiler's doing. */
static bool add_defined_by_object(FunctionTabulator *tabulator, Error *error) {
    Build *build = tabulator->build;
    GatheredFunctions gathered = {.lock = PTHREAD_MUTEX_INITIALIZER};
    StrMap later = {0};
    bool listed = binary_list(tabulator->object, &(FunctionSink){gather, &gathered},
                              build->request->task, error) &&
                  ((!gathered.arena.failed && find_later_variants(tabulator->object, &later)) ||
                   FAIL_NO_MEMORY(error));
    if (listed) array_sort(&gathered.all, by_address);
    for (size_t i = 0; listed && i < gathered.all.count; i++) {
        Function function = gathered.all.items[i];
        if (function.absence_kind)
            function = (Function){.linkage_name = function.linkage_name,
                                  .absence_kind = STRATA_ABSENCE_MERGED,
                                  .host_count = 1,
                                  .hosts = function.hosts};
        /* With no debug information, a crate's function has a codegen unit's name for its file. */
        if (build->unit->crate && !function.line) function.file = NULL;
        function.file = build_source_path(build, str_of(function.file));
        function.identity = NULL;
        const MapValue *variant = str_map_find(&later, str_of(function.linkage_name));
        if (variant) function.linkage_name = variant->text;
        add_with_code(tabulator, &function);
    }
    str_map_deinit(&later);
    array_deinit(&gathered.all);
    arena_deinit(&gathered.arena);
    return listed;
}

bool tabulate_functions(Build *build, const Assembly *assembly, Binary *object, Buffer *table,
                        Error *error) {
    FunctionTabulator tabulator = {
        build, object, table, .frames = arena_new(&build->arena, strata_frame, STRATA_MAX_FRAMES)};
    if (!tabulator.frames) return FAIL_NO_MEMORY(error);
    if (assembly) assembly_list(assembly, &(FunctionSink){add_defined, &tabulator});
    bool listed = (assembly || add_defined_by_object(&tabulator, error)) &&
                  (!object || binary_list_inlined(object, &(FunctionSink){add_inlined, &tabulator},
                                                  build->request->task, error));
    table->failed |= tabulator.name.failed;
    map_deinit(&tabulator.with_code);
    array_deinit(&tabulator.copies);
    buffer_deinit(&tabulator.name);
    return listed;
}

static Str table_of(const Build *build) {
    return build_view(build)->reads_object
               ? buffer_view(&build->object_table)
               : build->artifacts[PRODUCT_ASSEMBLY].parts[PART_FUNCTIONS];
}

static bool load_table(Build *build, Error *error) {
    if (build->function_rows.count) return true;
    if (build_view(build)->reads_object ? !object_table_load(build, error)
                                        : !build_artifact(build, PRODUCT_ASSEMBLY, error))
        return false;
    for (Str table = table_of(build); table.size >= sizeof(FunctionRow);) {
        const char *start = table.data;
        Function function = take_row(&table).function;
        if (function_is_inlined_away(&function)) break;
        MapValue *slot = str_map_insert(&build->function_rows, str_of(function.linkage_name), NULL);
        if (!slot) return FAIL_NO_MEMORY(error);
        slot->text = start;
    }
    return true;
}

static TabledFunction find_row(const Build *build, Str symbol) {
    const MapValue *row = str_map_find(&build->function_rows, symbol);
    if (!row) return (TabledFunction){0};
    Str table = table_of(build), rest = str_between(row->text, table.data + table.size);
    return take_row(&rest);
}

Function function_with_code_of(const Build *build, Str symbol) {
    Function function = find_row(build, symbol).function;
    if (!name_is_mangled(symbol)) return function;
    for (Str table = table_of(build);
         !function.linkage_name && table.size >= sizeof(FunctionRow);) {
        Function other = take_row(&table).function;
        if (function_is_inlined_away(&other)) break;
        if (symbols_are_variants(symbol, str_of(other.linkage_name))) function = other;
    }
    return function;
}

Function function_with_symbol(const Build *build, Str symbol) {
    return find_row(build, symbol).function;
}

void unit_append_identity(const TranslationUnit *unit, Str symbol, const char *file, Str serial,
                          Buffer *out) {
    Identity identity = {symbol,
                         {str_of(file), MIN(unit->identity.significant, 1)},
                         .is_local = true,
                         unit->identity,
                         serial};
    if (str_equal(identity.file.path, unit->identity.path)) identity.file = unit->identity;
    identity_append(out, &identity);
}

static const char *keep_identity(Build *build, const char *symbol, const char *file, Str serial,
                                 Buffer *scratch) {
    scratch->size = 0;
    unit_append_identity(build->unit, str_of(symbol), file, serial, scratch);
    build->arena.failed |= scratch->failed;
    return arena_text(&build->arena, buffer_view(scratch));
}

typedef ARRAY(FunctionHost) FunctionHosts;

static Function complete_row(Build *build, TabledFunction row, FunctionHosts *hosts,
                             Buffer *scratch) {
    Function function = row.function;
    if (row.serial.size)
        function.identity =
            keep_identity(build, function.linkage_name, function.file, row.serial, scratch);
    for (hosts->count = 0; row.hosts.size;) {
        Str symbol = str_cut(&row.hosts, '\0');
        Function with_code = function_with_code_of(build, symbol);
        const char *name = with_code.linkage_name ? with_code.linkage_name : symbol.data;
        FunctionHost host = {name, keep_identity(build, name, with_code.file, (Str){0}, scratch)};
        build->arena.failed |= !array_push(hosts, host);
    }
    bool has_code = !function.absence_kind;
    *(has_code ? &function.inlined_into : &function.hosts) = hosts->count ? hosts->items : NULL;
    *(has_code ? &function.inlined_into_count : &function.host_count) = (uint32_t)hosts->count;
    return function;
}

static bool list_rows(Build *build, bool inlined_away, const FunctionSink *sink, Error *error) {
    if (!load_table(build, error)) return false;
    FunctionHosts hosts = {0};
    Buffer scratch = {0};
    for (Str table = table_of(build); table.size >= sizeof(FunctionRow);) {
        TabledFunction row = take_row(&table);
        if (!row.function.linkage_name || function_is_inlined_away(&row.function) != inlined_away)
            continue;
        Function function = complete_row(build, row, &hosts, &scratch);
        if (!build->arena.failed) sink->add(sink->context, &function);
    }
    array_deinit(&hosts);
    buffer_deinit(&scratch);
    return !build->arena.failed || FAIL_NO_MEMORY(error);
}

bool list_assembly(Build *build, const FunctionSink *sink, Error *error) {
    return list_rows(build, false, sink, error);
}

bool list_inlined_away(Build *build, const FunctionSink *sink, Error *error) {
    return list_rows(build, true, sink, error);
}

void build_append_identity(const Build *build, const Function *function, Buffer *out) {
    if (function_is_inlined_away(function) && function->identity)
        buffer_puts(out, function->identity);
    else
        unit_append_identity(build->unit, str_of(function->linkage_name), function->file, (Str){0},
                             out);
}

void build_identify_sections(Build *build, const Function *asked, Listing *listing, size_t first) {
    Buffer identity = {0};
    for (size_t i = first; i < listing->sections.count; i++) {
        Section *section = &listing->sections.items[i];
        Str symbol = str_of(section->linkage_name);
        if (section->kind != STRATA_SECTION_FUNCTION || !symbol.size) continue;
        const Position *position = strata_listing_position(listing, section->position);
        Function known = function_with_symbol(build, symbol);
        if (known.name) section->name = arena_text(&listing->arena, str_of(known.name));
        const char *file = known.file;
        if (!file && asked && str_is(symbol, asked->linkage_name)) file = asked->file;
        if (!file && position) file = position->file;
        identity.size = 0;
        unit_append_identity(build->unit, symbol, file, (Str){0}, &identity);
        listing_identify_function(listing, i, buffer_view(&identity));
    }
    build->arena.failed |= identity.failed;
    buffer_deinit(&identity);
}

const Assembly *open_assembly(Build *build, Binary **object, Error *error) {
    Binary *unwanted;
    const Assembly *assembly = build_assembly(build, PRODUCT_ASSEMBLY, error);
    bool opened = assembly &&
                  build_object(build, PRODUCT_ASSEMBLY, object ? object : &unwanted, error) &&
                  load_table(build, error);
    return opened ? assembly : NULL;
}

bool open_code(Build *build, Binary **object, Error *error) {
    if (!build_view(build)->reads_object) return open_assembly(build, object, error) != NULL;
    if (!load_table(build, error)) return false;
    return !object || (*object = build_require_object(build, error)) != NULL;
}

Function function_in_assembly(const Build *build, size_t index) {
    return function_with_symbol(build, assembly_function(build->assembly, index)->symbol);
}

bool find_function(const Build *build, const Assembly *assembly, const char *symbol,
                   uint32_t *index, Error *error) {
    *index = assembly_find_symbol(assembly, str_of(symbol));
    return *index != STRATA_NONE ||
           FAIL(error, STRATA_NOT_FOUND, "%s: the assembly has no %s", build->unit->name, symbol);
}

static bool find_code_in_object(Build *build, const Function *function, Function *with_code,
                                Listing *listing, Error *error) {
    if (!load_table(build, error)) return false;
    TabledFunction row = find_row(build, str_of(function->linkage_name));
    *with_code = function_with_code_of(build, str_of(function->linkage_name));
    if (!with_code->linkage_name) *with_code = *function;
    if (row.function.absence_kind != STRATA_ABSENCE_MERGED) return true;
    *with_code = (Function){.linkage_name = row.hosts.data};
    Buffer note = {0};
    name_append_readable(&note, str_of(function->linkage_name));
    buffer_puts(&note, " was merged into ");
    name_append_readable(&note, str_of(with_code->linkage_name));
    listing_add_note(listing, STRATA_NONE, "%s", buffer_text(&note));
    bool whole = !note.failed;
    buffer_deinit(&note);
    return whole || FAIL_NO_MEMORY(error);
}

bool find_code(Build *build, const Function *function, Function *with_code, Listing *listing,
               Error *error) {
    if (build_view(build)->reads_object)
        return find_code_in_object(build, function, with_code, listing, error);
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
