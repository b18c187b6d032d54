#include "inputs/toolchains/driver.h"
#include "inputs/toolchains/pgo.h"
#include "inputs/toolchains/views/gimple_flow.h"
#include "inputs/toolchains/views/views.h"

#define DUMP_FILE "dump"
#define GRAPH_FILE DUMP_FILE ".dot"
#define RECORD_FILE "unit.opt-record.json.gz"

static const char *dump_flag(Compilation *compilation, const char *prefix) {
    return compilation_flag(compilation, prefix, DUMP_FILE);
}

/* gcc writes no dump for a pass that never ran. */
static void read_dump(Compilation *compilation, Buffer *dump) {
    read_source(compilation_path(compilation, DUMP_FILE), dump);
}

/* The flag that dumps the vectoriser's verdicts. -fopt-info has them too, but does not say which
 * instance of a template each is about. */
static const char *verdicts_flag(Compilation *compilation) {
    return dump_flag(compilation, "-fdump-tree-vect-optimized-missed=");
}

static void keep_verdicts(Compilation *compilation, const GccRecord *record) {
    Buffer dump = {0}, table = {0};
    read_dump(compilation, &dump);
    gcc_remarks_add_verdicts(&table, buffer_view(&dump), record);
    table.failed |= dump.failed;
    compilation_keep_text(compilation, PART_REMARKS, &table);
    buffer_deinit(&dump);
}

static bool compile(Compilation *compilation, const char *syntax_flag, Error *error) {
    if (!driver_compile(compilation, ASSEMBLY_FILE,
                        WORDS("-S", verdicts_flag(compilation), syntax_flag), error))
        return false;
    keep_verdicts(compilation, &(GccRecord){0});
    return true;
}

static bool make_assembly(Compilation *compilation, Error *error) {
    return make_assembly_with(compilation, compile, driver_assemble, error);
}

static bool make_dump(Compilation *compilation, const char *prefix, Error *error) {
    if (!driver_compile(compilation, ASSEMBLY_FILE, WORDS("-S", dump_flag(compilation, prefix)),
                        error))
        return false;
    Buffer dump = {0}, graph = {0}, *text = &compilation->parts[PART_TEXT];
    read_dump(compilation, &dump);
    read_source(compilation_path(compilation, GRAPH_FILE), &graph);
    gimple_merge_graph(buffer_view(&dump), buffer_view(&graph), text);
    text->failed |= dump.failed || graph.failed;
    buffer_deinit(&dump);
    buffer_deinit(&graph);
    return true;
}

/* This is the GIMPLE of -fdump-tree-gimple, one pass on, where functions have their
 * linkage names. */
static bool make_gimple(Compilation *compilation, Error *error) {
    return make_dump(compilation, "-fdump-tree-omplower-lineno=", error);
}

static bool make_ssa(Compilation *compilation, Error *error) {
    return make_dump(compilation, "-fdump-tree-ssa-lineno-graph=", error);
}

static bool make_optimized_ssa(Compilation *compilation, Error *error) {
    return make_dump(compilation, "-fdump-tree-optimized-lineno-graph=", error);
}

static bool make_remarks(Compilation *compilation, Error *error) {
    if (pgo_fixes_dump_base(compilation->build)) {
        compilation_note(compilation,
                         "only the vectoriser's remarks are shown: with a profile, gcc "
                         "would write the others beside the project's object");
        return compile(compilation, NULL, error);
    }
    if (!driver_compile(compilation, ASSEMBLY_FILE,
                        WORDS("-S", "-fsave-optimization-record", "-dumpbase",
                              compilation_path(compilation, "unit"), verdicts_flag(compilation)),
                        error))
        return false;
    GccRecord record = {0};
    Process unpack = {.arguments = WORDS("gzip", "-dc", compilation_path(compilation, RECORD_FILE)),
                      .on_output = gcc_record_feed,
                      .context = &record};
    ProcessResult result;
    bool unpacked = program_run(unpack, &result, compilation->build->request, error);
    keep_verdicts(compilation, &record);
    gcc_record_tabulate(&record, &compilation->parts[PART_REMARKS]);
    process_result_deinit(&result);
    gcc_record_deinit(&record);
    return unpacked;
}

const Toolchain gcc_toolchain = {
    .configure = driver_configure,
    .makers =
        {
            [PRODUCT_ASSEMBLY] = make_assembly,
            [PRODUCT_PASTED_ASSEMBLY] = driver_make_pasted_assembly,
            [PRODUCT_OBJECT] = driver_make_object,
            [PRODUCT_IL] = make_gimple,
            [PRODUCT_IR] = make_ssa,
            [PRODUCT_IR_OPT] = make_optimized_ssa,
            [PRODUCT_REMARKS] = make_remarks,
        },
    .views =
        {
            [STRATA_VIEW_ASM] = &assembly_text_view,
            [STRATA_VIEW_IL] = &gimple_view,
            [STRATA_VIEW_IR] = &gimple_view,
            [STRATA_VIEW_IR_OPT] = &ssa_opt_view,
            [STRATA_VIEW_REMARKS] = &remarks_view,
            [STRATA_VIEW_MACHINE] = &machine_view,
        },
    .lacks = "gcc has no passes view; clang has: add --compiler clang",
    .read_remarks = gcc_remarks_read,
    .cut_remark = gcc_remarks_cut,
};
