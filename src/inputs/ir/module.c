#include "inputs/ir/module.h"

#include "base/text/wording.h"
#include "inputs/ir/lister.h"
#include "inputs/ir/names.h"
#include "ir/read/read.h"

struct IrModule {
    IrProgram *program;
    IrFunctions functions;
    StrMap indexes; /* by symbol: the first function that has it, and HAS_NAMESAKE */
};

/* Set in `indexes` if several functions have the symbol, as they may in different MLIR modules. */
#define HAS_NAMESAKE ((uint64_t)1 << 32)

static bool index_functions(IrModule *module) {
    for (size_t i = 0; i < module->functions.list.count; i++) {
        bool added;
        MapValue *index =
            str_map_insert(&module->indexes, module->functions.list.items[i].symbol, &added);
        if (!index) return false;
        index->number |= added ? i : HAS_NAMESAKE;
    }
    return true;
}

/* Takes over the program, which is NULL if reading it failed. */
static IrModule *adopt(IrProgram *program, Error *error) {
    IrModule *module = program ? calloc(1, sizeof *module) : NULL;
    if (!module) {
        if (program) error_set_no_memory(error);
        strata_ir_program_destroy(program);
        return NULL;
    }
    module->program = program;
    bool is_whole = ir_functions_init(&module->functions, program, error);
    /* Paddle's programs, and many of MLIR's, are operations with no function around them. */
    if (is_whole && module->functions.list.count == 0 && program->form != STRATA_IR_LLVM)
        is_whole = array_push(&module->functions.list,
                              (IrFunction){.symbol = STR("program"), .path = STR("program")}) ||
                   FAIL_NO_MEMORY(error);
    if (is_whole && (index_functions(module) || FAIL_NO_MEMORY(error))) return module;
    ir_module_destroy(module);
    return NULL;
}

IrModule *ir_module_create(Str text, const char *name, const Task *task, Error *error) {
    return adopt(ir_read_text(text, name, task, error), error);
}

IrModule *ir_module_read_file(const char *path, bool copies, const Task *task, Error *error) {
    return adopt(ir_read_file(path, copies, task, error), error);
}

void ir_module_destroy(IrModule *module) {
    if (!module) return;
    ir_functions_deinit(&module->functions);
    str_map_deinit(&module->indexes);
    strata_ir_program_destroy(module->program);
    free(module);
}

uint32_t ir_module_find_symbol(const IrModule *module, Str symbol) {
    const MapValue *index = str_map_find(&module->indexes, symbol);
    return index ? (uint32_t)index->number : STRATA_NONE;
}

static uint32_t count_operations(const IrProgram *program, IrId function) {
    IrRange range = ir_ops_within(program, function);
    uint32_t count = 0;
    for (IrId op = range.first; op < range.first + range.count; op++)
        count += ir_op(program, op)->kind == IR_OPERATION && op != function &&
                 !(ir_op(program, op)->flags & IR_MODULE);
    return count;
}

bool ir_module_list(const IrModule *module, const FunctionSink *sink, Error *error) {
    const IrProgram *program = module->program;
    Buffer path = {0}, identity = {0};
    for (size_t i = 0; i < module->functions.list.count; i++) {
        const IrFunction *found = &module->functions.list.items[i];
        Function function = {.name = found->has_namesake ? found->path.data : NULL,
                             .linkage_name = found->symbol.data,
                             .instructions = count_operations(program, found->op)};
        IrSourcePosition place;
        if (ir_read_position(program, ir_location(program, found->op), &place)) {
            path.size = 0;
            ir_append_path(&place, &path);
            function.file = buffer_text(&path);
            function.line = place.line;
        }
        identity.size = 0;
        ir_append_identity(program, found, &identity);
        function.identity = buffer_text(&identity);
        if (!identity.failed) sink->add(sink->context, &function);
    }
    bool failed = path.failed || identity.failed;
    buffer_deinit(&identity);
    buffer_deinit(&path);
    return !failed || FAIL_NO_MEMORY(error);
}

static IrLister make_lister(const IrModule *module, const ViewOptions *options, Listing *listing) {
    return (IrLister){.program = module->program,
                      .listing = listing,
                      .full_debug_info = options->full_debug_info,
                      .functions = &module->functions};
}

bool ir_module_add_function(const IrModule *module, size_t index, const ViewOptions *options,
                            Listing *listing, Error *error) {
    IrLister lister = make_lister(module, options, listing);
    ir_list_function(&lister, module->functions.list.items[index].op);
    return ir_lister_deinit(&lister, error);
}

/* Finds the code that came from a source line, or from a function that was inlined. */
typedef struct {
    const IrProgram *program;
    const Target *target;
    NameMatcher matcher;
    Map verdicts; /* where a location's text starts, to whether it or a caller fits */
    Buffer scratch, inlined;
    bool failed;
} OriginSearch;

static bool place_fits(OriginSearch *search, const IrSourcePosition *place) {
    const Target *target = search->target;
    search->scratch.size = 0;
    if (target->kind == TARGET_LINE) {
        if (place->line != target->line) return false;
        ir_append_path(place, &search->scratch);
        return file_answers_to(buffer_view(&search->scratch), target->file);
    }
    if (!place->caller.end) return false;
    ir_append_unescaped(place->function, &search->scratch);
    Str symbol = buffer_view(&search->scratch);
    /* Of several functions with the name, the first that is found is shown. */
    if (search->inlined.size) return str_equal(symbol, buffer_view(&search->inlined));
    if (name_matcher_rank(&search->matcher, symbol) < MATCH_UNQUALIFIED) return false;
    buffer_str(&search->inlined, symbol);
    return true;
}

static bool location_fits(OriginSearch *search, IrLocation location, unsigned depth) {
    if (!location.end || depth == STRATA_MAX_FRAMES) return false;
    const MapValue *known = map_find(&search->verdicts, location.start);
    if (known) return known->number;
    IrSourcePosition place;
    bool fits = ir_read_position(search->program, location, &place) &&
                (place_fits(search, &place) || location_fits(search, place.caller, depth + 1));
    MapValue *entry = map_insert(&search->verdicts, location.start, NULL);
    if (entry) entry->number = fits;
    search->failed |= !entry;
    return fits;
}

static bool function_fits(OriginSearch *search, IrId function) {
    IrRange range = ir_ops_within(search->program, function);
    for (IrId op = range.first + 1; op < range.first + range.count; op++)
        if (ir_op(search->program, op)->kind == IR_OPERATION &&
            location_fits(search, ir_location(search->program, op), 0))
            return true;
    return false;
}

/* Adds each function that has such code, marks it, and says whether there was any. */
static bool add_holders(const IrModule *module, const Target *target, IrLister *lister) {
    OriginSearch search = {.program = module->program, .target = target};
    name_matcher_init(&search.matcher, target->name);
    Listing *listing = lister->listing;
    uint32_t first = (uint32_t)listing->lines.count;
    size_t count = 0;
    for (size_t i = 0; i < module->functions.list.count; i++) {
        IrId function = module->functions.list.items[i].op;
        if (!function_fits(&search, function)) continue;
        ir_list_function(lister, function);
        count++;
    }
    if (count && target->kind == TARGET_LINE) {
        listing_mark_source_line(listing, first, target->file, target->line);
    } else if (count) {
        listing_mark_inlined(listing, first, buffer_view(&search.inlined));
        listing_add_note(listing, STRATA_NONE,
                         "%.*s has no code of its own: it was inlined into %zu function%s, where "
                         "its lines are marked",
                         STR_ARG(target->name), count, plural(count));
    }
    lister->failed |= !name_matcher_deinit(&search.matcher) || search.failed ||
                      search.scratch.failed || search.inlined.failed;
    map_deinit(&search.verdicts);
    buffer_deinit(&search.scratch);
    buffer_deinit(&search.inlined);
    return count != 0;
}

static bool add_named(const IrModule *module, const Target *typed, IrLister *lister, Error *error) {
    Target target = *typed;
    str_consume(&target.name, "@");
    target.file = (Str){0}; /* a module is one unit, so it can't tell two functions apart */
    const MapValue *exact = str_map_find(&module->indexes, target.name);
    size_t index = exact && !(exact->number & HAS_NAMESAKE)
                       ? exact->number
                       : ir_find_path(&module->functions, target.name);
    if (index != SIZE_MAX) {
        ir_list_function(lister, module->functions.list.items[index].op);
        return true;
    }
    Names names = ir_function_names(&module->functions);
    if (target_best_rank(&target, &names) < MATCH_UNQUALIFIED &&
        add_holders(module, &target, lister))
        return true;
    Matches matches;
    if (!target_find(&target, &names, &matches, error)) return false;
    for (size_t i = 0; i < matches.indexes.count; i++)
        ir_list_function(lister, module->functions.list.items[matches.indexes.items[i]].op);
    array_deinit(&matches.indexes);
    return true;
}

static bool add_target(const IrModule *module, const Target *target, IrLister *lister,
                       Error *error) {
    const char *name = module->program->name;
    switch (target->kind) {
    case TARGET_ALL: ir_list_function(lister, 0); return true;
    case TARGET_NAME: return add_named(module, target, lister, error);
    case TARGET_LINE:
        return add_holders(module, target, lister) ||
               FAIL(error, STRATA_NOT_FOUND, "%s: has no code from %.*s", name,
                    STR_ARG(target->text));
    default:
        return FAIL(error, STRATA_UNSUPPORTED, "%s: IR has no addresses; name a function", name);
    }
}

bool ir_module_view(const IrModule *module, const Target *target, const ViewOptions *options,
                    Listing *listing, Error *error) {
    IrLister lister = make_lister(module, options, listing);
    bool added = add_target(module, target, &lister, error);
    return ir_lister_deinit(&lister, error) && added;
}

static Str path_at(const void *context, size_t index) {
    return ((const IrModule *)context)->functions.list.items[index].path;
}

static void identity_at(const void *context, size_t index, Buffer *out) {
    const IrModule *module = context;
    ir_append_identity(module->program, &module->functions.list.items[index], out);
}

bool ir_module_view_identity(const IrModule *module, const Identity *wanted,
                             const ViewOptions *options, Listing *listing, Error *error) {
    IdentityCandidates candidates = {module->functions.list.count, path_at, identity_at, module,
                                     .likeliest = ir_module_find_symbol(module, wanted->symbol)};
    IdentityMatches matches;
    bool added = identity_require(wanted, &candidates, module->program->name, &matches, error);
    for (size_t i = 0; added && i < matches.indexes.count; i++)
        added = ir_module_add_function(module, matches.indexes.items[i], options, listing, error);
    array_deinit(&matches.indexes);
    return added;
}
