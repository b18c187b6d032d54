#include "compile/functions.h"

#include "compile/scopes.h"
#include "listing/names.h"

/* The text says only where a function's code starts, which may be in something inlined. */
static void find_declaration(Build *build, Binary *object, Function *function) {
    if (!build->frames) build->frames = arena_new(&build->arena, strata_frame, STRATA_MAX_FRAMES);
    if (!object || !build->frames || function->absence) return;
    InlineSource source = binary_inline_source(object);
    Str symbol = str_of(function->linkage_name);
    size_t depth =
        source.frames_at(source.context, symbol, symbol, build->frames, STRATA_MAX_FRAMES);
    const strata_frame *outermost =
        depth ? &build->frames[MIN(depth, STRATA_MAX_FRAMES) - 1] : NULL;
    if (!outermost || !outermost->function_line) return;
    function->file = build_source_path(build, str_of(outermost->function_file));
    function->line = outermost->function_line;
}

Function function_in_assembly(Build *build, size_t index) {
    const AssemblyFunction *found = assembly_function(build->assemblies[0], index);
    const char *symbol = arena_text(&build->arena, found->symbol);
    Function function = {
        .linkage_name = symbol ? symbol : "", .file = found->file, .line = found->line};
    find_declaration(build, build->objects[0].binary, &function);
    return function;
}

const Assembly *open_assembly(Build *build, Binary **object, Error *error) {
    Binary *unwanted;
    const Assembly *assembly = build_assembly(build, PART_TEXT, error);
    return assembly && build_object(build, PRODUCT_ASSEMBLY, object ? object : &unwanted, error)
               ? assembly
               : NULL;
}

/* Stands between a lister and the caller's sink. */
typedef struct {
    Build *build;
    const FunctionSink *sink;
    Binary *object;
    Map with_code; /* the identities of functions */
    Buffer name;
} Relay;

static void add_declared(void *context, const Function *function) {
    const Relay *relay = context;
    Function declared = function ? *function : (Function){0};
    if (function) find_declaration(relay->build, relay->object, &declared);
    relay->sink->add(relay->sink->context, function ? &declared : NULL);
}

bool list_assembly(Build *build, const FunctionSink *sink, Error *error) {
    Relay relay = {.build = build, .sink = sink};
    const Assembly *assembly = open_assembly(build, &relay.object, error);
    if (assembly) assembly_list(assembly, &(FunctionSink){add_declared, &relay});
    return assembly != NULL;
}

/* A function's inlined copies may go by another symbol than its code: a constructor has several,
 * and gcc gives a static function's only its bare name. So it is known by two things. */
static void identify(Relay *relay, const Function *function, uint64_t identities[2]) {
    Str symbol = name_original(str_of(function->linkage_name));
    relay->name.size = 0;
    name_append_readable(&relay->name, symbol);
    Str name = buffer_view(&relay->name);
    identities[0] = hash_str(name);
    relay->name.size = 0;
    name_append_short(&relay->name, symbol);
    name = buffer_view(&relay->name);
    identities[1] =
        hash_combine(hash_str(name_identifier(name_take_last_part(&name))), function->line);
}

static void note_code(void *context, const Function *function) {
    Relay *relay = context;
    uint64_t identities[2];
    if (function) identify(relay, function, identities);
    relay->name.failed |= !function || !map_insert(&relay->with_code, identities[0], NULL) ||
                          !map_insert(&relay->with_code, identities[1], NULL);
}

static void add_if_absent(void *context, const Function *function) {
    Relay *relay = context;
    uint64_t identities[2];
    if (function) {
        identify(relay, function, identities);
        bool is_bare = !str_starts_with(str_of(function->linkage_name), "_Z") &&
                       !str_starts_with(str_of(function->linkage_name), "_R");
        if (map_find(&relay->with_code, identities[0]) ||
            (is_bare && map_find(&relay->with_code, identities[1])))
            return;
    }
    relay->sink->add(relay->sink->context, function);
}

bool list_inlined_away(Build *build, const FunctionSink *sink, Error *error) {
    Relay relay = {.build = build, .sink = sink};
    bool listed =
        open_assembly(build, &relay.object, error) &&
        list_assembly(build, &(FunctionSink){note_code, &relay}, error) &&
        (!relay.object || binary_list_inlined(relay.object, &(FunctionSink){add_if_absent, &relay},
                                              build->request->task, error)) &&
        (!relay.name.failed || FAIL_NO_MEMORY(error));
    map_deinit(&relay.with_code);
    buffer_deinit(&relay.name);
    return listed;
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
    bool whole = !note.failed && !build->arena.failed;
    buffer_deinit(&note);
    return whole || FAIL_NO_MEMORY(error);
}
