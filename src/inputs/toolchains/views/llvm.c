/* The ir, ir-opt and passes views of the compilers that are built on LLVM. */
#include "inputs/toolchains/views/views.h"

#include "inputs/ir/pass_log.h"

/* A build serves one view, so it needs only one of the two modules. */
static const IrModule *open_module(Build *build, Error *error) {
    bool is_optimized = build->options->view == STRATA_VIEW_IR_OPT;
    const Artifact *artifact =
        build_artifact(build, is_optimized ? PRODUCT_IR_OPT : PRODUCT_IR, error);
    if (artifact && !build->ir)
        build->ir = ir_module_create(artifact->parts[PART_TEXT], build->unit->name,
                                     build->request->task, error);
    return build->ir;
}

bool list_llvm_ir(Build *build, const FunctionSink *sink, Error *error) {
    const IrModule *module = open_module(build, error);
    return module && ir_module_list(module, sink, error);
}

static bool add_ir(Build *build, const Function *function, Listing *listing, Error *error) {
    const char *symbol = function->linkage_name;
    const IrModule *module = open_module(build, error);
    if (!module) return false;
    uint32_t index = ir_module_find_symbol(module, str_of(symbol));
    if (index == STRATA_NONE)
        return FAIL(error, STRATA_NOT_FOUND, "%s: %s has no IR; it is made later, or in assembly",
                    build->unit->name, symbol);
    return ir_module_add_function(module, index, build->options, listing, error);
}

static bool add_optimized_ir(Build *build, const Function *function, Listing *listing,
                             Error *error) {
    Function code;
    return find_code(build, function, &code, listing, error) &&
           add_ir(build, &code, listing, error);
}

static bool add_module(Build *build, Listing *listing, Error *error) {
    const IrModule *module = open_module(build, error);
    return module &&
           ir_module_view(module, &(Target){.kind = TARGET_ALL}, build->options, listing, error);
}

const View llvm_ir_view = {
    .precedes_inlining = true, .list = list_llvm_ir, .add = add_ir, .add_all = add_module};
const View llvm_ir_opt_view = {.second_product = PRODUCT_IR_OPT,
                               .list = list_assembly,
                               .add = add_optimized_ir,
                               .add_all = add_module};
const View shipped_ir_view = {
    .reads_object = true, .list = list_assembly, .add = add_optimized_ir, .add_all = add_module};

static bool add_passes(Build *build, const Function *function, Listing *listing, Error *error) {
    Artifact log;
    bool added =
        artifact_init(&log, build, PRODUCT_PASSES, function->linkage_name, error) &&
        pass_log_add_function(log.parts[PART_TEXT], build->unit->name,
                              str_of(function->linkage_name), listing, build->request->task, error);
    artifact_deinit(&log);
    return added;
}

const View passes_view = {
    .precedes_inlining = true, .needs_target = true, .list = list_llvm_ir, .add = add_passes};
