#include "inputs/binary/extents.h"

#include "inputs/binary/functions/sweep.h"
#include "inputs/binary/internal.h"
#include "names/address_names.h"
#include "symbolize/details.h"

/* Who wins where claims overlap. */
enum { CLAIM_INFERRED, CLAIM_LABEL, CLAIM_SIZED };

/* A symbol's claim to some addresses. */
typedef struct {
    Extent extent;                  /* `bytes` is how many it has won */
    const BinaryFunction *function; /* its first alias, if it is code */
} ExtentClaim;

typedef struct {
    Binary *binary;
    const ExtentSink *sink;
    ARRAY(ExtentClaim) claims;
    RangeMapBuilder ranges; /* of the claims that are not settled yet; `failed` stands for all */
    Arena arena;
} ExtentClaims;

static void claims_deinit(ExtentClaims *all) {
    array_deinit(&all->claims);
    range_builder_deinit(&all->ranges);
    arena_deinit(&all->arena);
}

static void add_claim(ExtentClaims *all, ExtentClaim claim, uint64_t size, uint32_t rank) {
    uint64_t start = claim.extent.address;
    Range range = {start, start + MIN(size, UINT64_MAX - start), (uint32_t)all->claims.count, rank};
    if (array_push(&all->claims, claim)) range_builder_add(&all->ranges, range);
    else all->ranges.failed = true;
}

/* A label inside a function would otherwise win the padding after it. */
static bool is_inner_label(const ExtentClaims *all, const RangeMap *owners, uint32_t claim) {
    return range_map_find(owners, all->claims.items[claim].extent.address) != claim;
}

static void share_out(ExtentClaims *all, const RangeMap *owners, const ObjectSection *section) {
    Extent rest = {EXTENT_REST, .section = section, section->address, section->size};
    uint64_t end = section->address + MIN(section->size, UINT64_MAX - section->address);
    size_t hint = 0;
    for (uint64_t at = section->address, until; at < end; at = until) {
        until = end;
        uint32_t owner = range_map_find_near(owners, at, &hint);
        range_map_limit_near(owners, hint, &until);
        if (owner == RANGE_NONE || is_inner_label(all, owners, owner)) continue;
        Extent *extent = &all->claims.items[owner].extent;
        if (!extent->section) extent->section = section;
        extent->bytes += until - at;
        rest.bytes -= until - at;
    }
    if (rest.bytes) all->sink->add(all->sink->context, &rest);
}

typedef enum { SPACE_CODE, SPACE_DATA, SPACE_THREAD_LOCAL, SPACE_NONE } ExtentSpace;

/* Thread-local sections are settled apart, since their addresses overlap those of other data. */
static ExtentSpace space_of(const ObjectSection *section) {
    if (!section->is_loaded) return SPACE_NONE;
    if (section->is_code) return SPACE_CODE;
    return section->is_thread_local ? SPACE_THREAD_LOCAL : SPACE_DATA;
}

/* Gives the sections' bytes to the claims made since the last call, and the rest to the sink. */
static bool settle(ExtentClaims *all, ExtentSpace space, Error *error) {
    RangeMap owners;
    if (!range_builder_finish(&all->ranges, &all->arena, &owners)) return FAIL_NO_MEMORY(error);
    const ObjectFile *file = binary_file(all->binary);
    for (size_t i = 0; i < file->section_count; i++)
        if (space_of(&file->sections[i]) == space) share_out(all, &owners, &file->sections[i]);
    return true;
}

/* ---- Code ---- */

/* A symbol with no size runs to the next one. The padding before that is not its own: after a mark
 * such as Linux's __entry_text_end, there may be megabytes of it. */
static uint64_t size_of_label(ExtentClaims *all, const BinaryFunction *label) {
    const Image *image = &all->binary->image;
    Str code = binary_function_code(image, label);
    if (!code.size || !image->architecture || image->file->lacks_symbol_sizes) return label->size;
    Map literals = {0};
    CodeSweep sweep = sweep_over(image, label->address, code, &literals);
    uint64_t end = label->address;
    while (sweep_skip_padding(&sweep), sweep.code.size) {
        if (!sweep_skip_data(&sweep)) sweep_next(&sweep);
        end = sweep.address;
    }
    all->ranges.failed |= sweep.failed;
    map_deinit(&literals);
    return end - label->address;
}

static void claim_function(ExtentClaims *all, const BinaryFunction *function, bool has_symbol,
                           uint32_t rank) {
    ExtentKind kind = function->owner ? EXTENT_COLD_PART : EXTENT_FUNCTION;
    if (function->origin == ORIGIN_UNIDENTIFIED) kind = EXTENT_UNIDENTIFIED;
    else if (!has_symbol && str_starts_with(str_of(function->name), UNNAMED_FUNCTION_PREFIX))
        kind = EXTENT_UNNAMED_FUNCTION;
    uint64_t size = rank == CLAIM_LABEL ? size_of_label(all, function) : function->size;
    add_claim(all, (ExtentClaim){{kind, .address = function->address}, function}, size, rank);
}

static void claim_functions(ExtentClaims *all) {
    const FunctionTable *table = &all->binary->functions;
    for (size_t i = 0; i < table->all.count; i++) {
        const BinaryFunction *function = &table->all.items[i];
        if (function->first_alias != function ||
            binary_function_best_alias(function, NULL)->is_hidden)
            continue;
        bool has_symbol = i < table->symbols->count;
        bool is_label = has_symbol && table->symbols->symbols[i].size == 0;
        claim_function(all, function, has_symbol, is_label ? CLAIM_LABEL : CLAIM_SIZED);
    }
    const InferredFunctions *inferred = binary_inferred_functions(all->binary);
    for (size_t i = 0; i < inferred->all.count; i++)
        claim_function(all, &inferred->all.items[i], false, CLAIM_INFERRED);
}

/* `frame` is the outermost at the claim's address. */
static void add_function(const ExtentClaims *all, const ExtentClaim *claim,
                         const strata_frame *frame, Buffer *identity) {
    const BinaryFunction *best =
        binary_function_best_alias(claim->function, frame_described_name(frame));
    Extent extent = claim->extent;
    extent.symbol = best->name;
    if (all->sink->wants_sources) {
        const BinaryFunction *owner = claim->function->owner;
        identity->size = 0;
        if (owner) best = binary_function_best_alias(owner, frame->linkage_name);
        binary_append_identity(all->binary, best, owner ? NULL : frame, identity);
        extent.identity = buffer_text(identity);
        extent.file = frame_source_of(frame, extent.symbol, &extent.line);
    }
    all->sink->add(all->sink->context, &extent);
}

/* Only the debug information can choose among the names of functions that were folded. */
static strata_batch *look_up_functions(const ExtentClaims *all, const Task *task, Error *error) {
    strata_request *requests = malloc((all->claims.count + 1) * sizeof *requests);
    if (!requests) {
        error_set_no_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < all->claims.count; i++)
        requests[i] = module_request_for(all->binary->module, all->claims.items[i].extent.address);
    strata_batch *batch =
        strata_symbolize_batch(all->binary->symbolizer, requests, all->claims.count, task, error);
    free(requests);
    return batch;
}

static bool add_functions(ExtentClaims *all, const Task *task, Error *error) {
    strata_frame *frames = arena_new(&all->arena, strata_frame, STRATA_MAX_FRAMES);
    if (!frames) return FAIL_NO_MEMORY(error);
    strata_batch *batch = look_up_functions(all, task, error);
    if (!batch) return false;
    Buffer identity = {0};
    for (size_t i = 0; i < all->claims.count; i++) {
        if (all->claims.items[i].extent.bytes == 0) continue;
        size_t depth = strata_batch_frames(batch, i, frames, STRATA_MAX_FRAMES);
        add_function(all, &all->claims.items[i], &frames[depth - 1], &identity);
    }
    bool whole = !identity.failed;
    buffer_deinit(&identity);
    strata_batch_destroy(batch);
    return whole || FAIL_NO_MEMORY(error);
}

bool binary_visit_code(Binary *binary, const ExtentSink *sink, const Task *task, Error *error) {
    ExtentClaims all = {binary, .sink = sink};
    bool visited = binary_load_tables(binary, error);
    if (visited) claim_functions(&all);
    visited = visited && settle(&all, SPACE_CODE, error) && add_functions(&all, task, error);
    claims_deinit(&all);
    return binary_conclude(binary, visited, task, error);
}

/* ---- Data ---- */

/* A label of no size, such as __bss_start, marks a place and owns nothing. */
static void claim_variables(ExtentClaims *all) {
    const SymbolMap *map = module_symbols(all->binary->module, SYMBOLS_OF_DATA);
    for (const Symbol *symbol = map->symbols; symbol < map->symbols + map->count; symbol++) {
        if (!symbol->size || symbol_map_find(map, symbol->address) != symbol) continue;
        Extent extent = {EXTENT_VARIABLE, symbol->name, .file = symbol->file,
                         .address = symbol->address};
        add_claim(all, (ExtentClaim){.extent = extent}, symbol->size, CLAIM_SIZED);
    }
}

/* What a thread-local symbol's address counts from. */
static uint64_t thread_local_base(const ObjectFile *file) {
    for (size_t i = 0; !file->is_relocatable && i < file->section_count; i++)
        if (space_of(&file->sections[i]) == SPACE_THREAD_LOCAL) return file->sections[i].address;
    return 0;
}

static void claim_thread_locals(ExtentClaims *all) {
    uint64_t base = thread_local_base(binary_file(all->binary));
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    size_t table_count = module_symbol_tables(all->binary->module, tables);
    for (size_t i = 0; i < table_count; i++) {
        SymbolIterator symbols = {.table = &tables[i]};
        for (const ObjectSymbol *symbol; (symbol = symbol_next(&symbols));) {
            if (symbol->type != SYMBOL_THREAD_LOCAL || !symbol->section) continue;
            Extent extent = {EXTENT_VARIABLE, symbol->name, .address = base + symbol->address};
            add_claim(all, (ExtentClaim){.extent = extent}, symbol->size, CLAIM_SIZED);
        }
    }
}

static void add_variable(const ExtentClaims *all, Extent extent) {
    if (all->sink->wants_sources && !extent.section->is_thread_local) {
        Variable described = module_stored_at(all->binary->module, extent.address).variable;
        if (described.file) extent.file = described.file, extent.line = described.line;
    }
    all->sink->add(all->sink->context, &extent);
}

bool binary_visit_data(Binary *binary, const ExtentSink *sink, const Task *task, Error *error) {
    ExtentClaims all = {binary, .sink = sink};
    claim_variables(&all);
    bool visited = settle(&all, SPACE_DATA, error);
    claim_thread_locals(&all);
    visited = visited && settle(&all, SPACE_THREAD_LOCAL, error);
    for (size_t i = 0; visited && i < all.claims.count; i++) {
        if (all.claims.items[i].extent.bytes) add_variable(&all, all.claims.items[i].extent);
        visited = task_continue(task, error);
    }
    claims_deinit(&all);
    return binary_conclude(binary, visited, task, error);
}
