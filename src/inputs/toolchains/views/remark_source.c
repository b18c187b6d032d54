#include "inputs/toolchains/views/remark_source.h"

#include "base/text/path.h"
#include "inputs/toolchains/crate.h"
#include "names/demangle.h"
#include "names/names.h"
#include "names/parts.h"

static bool visit_as_stored(Build *build, Product product, const char *symbol, RemarkVisitor *visit,
                            void *context, Error *error) {
    const Artifact *artifact = build_artifact(build, product, error);
    if (!artifact) return false;
    const Toolchain *toolchain = build->toolchain;
    const Records all = {artifact->parts[PART_REMARKS], NULL}, *records = &all;
    if (toolchain->cut_remark)
        records = records_find(&build->records[product], all.text, toolchain->cut_remark,
                               str_of(symbol), &build->arena);
    for (; records; records = records->next)
        if (!toolchain->read_remarks(records->text, str_of(symbol), visit, context))
            return FAIL_NO_MEMORY(error);
    return true;
}

/* LLVM spells a file as seen from a folder that it does not name: that of Rust's library, or of
 * whichever crate the code came from. The function's own code tells which file is meant. */
typedef struct {
    Build *build;
    const char *symbol;
    RemarkVisitor *visit;
    void *context;
    Listing *code; /* made on first use */
    Error failure;
} RemarkPlacer;

static const char *find_in_code(const Listing *code, PrintedLocation at) {
    const char *found = NULL;
    for (size_t i = 0; i < code->positions.count; i++) {
        const Position *position = &code->positions.items[i];
        if ((!found || position->line == at.line) &&
            path_ends_with(str_of(position->file), at.file))
            found = position->file;
    }
    return found;
}

static void place_remark(void *context, const CompilerRemark *remark) {
    static const ViewOptions options = {sizeof options, .full_debug_info = true,
                                        .omissions = STRATA_OMIT_VARIABLES};
    RemarkPlacer *placer = context;
    CompilerRemark placed = *remark;
    if (remark->function.size && !path_is_absolute(remark->at.file)) {
        if (!placer->code && placer->failure.status == STRATA_OK)
            placer->code = build_disassemble_copies(
                placer->build, name_original(str_of(placer->symbol)), &options, &placer->failure);
        const char *file = placer->code ? find_in_code(placer->code, remark->at) : NULL;
        if (file) placed.at.file = str_of(file);
        else if (placer->build->unit->crate->has_lto ||
                 str_starts_with(remark->at.file, "library/"))
            placed.at = (PrintedLocation){0};
    }
    placer->visit(placer->context, &placed);
}

bool remarks_visit(Build *build, Product product, const char *symbol, RemarkVisitor *visit,
                   void *context, Error *error) {
    if (!unit_is_shipped_crate(build->unit))
        return visit_as_stored(build, product, symbol, visit, context, error);
    RemarkPlacer placer = {build, symbol, visit, .context = context};
    bool visited = visit_as_stored(build, product, symbol, place_remark, &placer, error);
    strata_listing_destroy(placer.code);
    bool is_placed = placer.failure.status == STRATA_OK;
    error_move(visited && !is_placed ? error : NULL, &placer.failure);
    return visited && is_placed;
}

/* The functions that have a line's code or its inlined calls; NULL if that can't be told. The
 * answer is kept, since it takes all the debug information and every function may ask. */
static const char *const *hosts_of_line(Build *build, Str file, uint32_t line) {
    Binary *object =
        build->assembly ? build->labelled_object.binary : build_require_object(build, NULL);
    if (!object) return NULL;
    MapValue *slot = map_insert(&build->hosts_of_lines, hash_combine(hash_str(file), line), NULL);
    Hosts hosts = {0};
    if (slot && !slot->pointer && binary_find_line(object, file, line, &hosts, NULL, NULL) &&
        array_push(&hosts, NULL))
        slot->pointer = (void *)arena_copy(&build->arena, hosts.items, hosts.count);
    array_deinit(&hosts);
    build->arena.failed |= !slot || !slot->pointer;
    return slot ? (const char *const *)slot->pointer : NULL;
}

bool remark_belongs(Build *build, const char *symbol, const CompilerRemark *remark) {
    if (remark->function.size) return true;
    Str file = str_of(remark->at.line ? build_source_path(build, remark->at.file) : NULL);
    const Assembly *assembly = build->assembly;
    if (!file.size) return false;
    if (assembly &&
        assembly_function_has_line(assembly, assembly_find_symbol(assembly, str_of(symbol)), file,
                                   remark->at.line))
        return true;
    for (const char *const *host = hosts_of_line(build, file, remark->at.line); host && *host;
         host++)
        if (strcmp(*host, symbol) == 0) return true;
    return false;
}

void remark_append_readable(Buffer *out, const CompilerRemark *remark) {
    for (Str text = remark->text; text.size;) {
        size_t size = 0;
        while (size < text.size && (is_in_identifier(text.data[size]) || text.data[size] == '.'))
            size++;
        if (size) demangle(out, str_take(text, size), DEMANGLE_NAME_ONLY);
        else buffer_char(out, text.data[size++]);
        text = str_skip(text, size);
    }
}

static uint32_t add_step(Build *build, PrintedLocation at, uint32_t caller, Listing *listing) {
    Str file = str_of(at.line ? build_source_path(build, at.file) : NULL);
    return listing_position(listing, file, at.line, at.column, (Str){0}, caller);
}

uint32_t remark_position(Build *build, const CompilerRemark *remark, Listing *listing) {
    uint32_t caller = STRATA_NONE;
    PrintedLocation call;
    for (Str rest = remark->callers; remark_next_caller(&rest, &call);)
        caller = add_step(build, call, caller, listing);
    return add_step(build, remark->at, caller, listing);
}
