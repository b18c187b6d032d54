#include "inputs/toolchains/driver.h"
#include "inputs/toolchains/views/views.h"

#define DUMP_FILE "dump"
#define RECORD_FILE "unit.opt-record.json.gz"

static const char *dump_flag(Workshop *workshop, const char *prefix) {
    return workshop_flag(workshop, prefix, DUMP_FILE);
}

/* gcc writes no dump for a pass that never ran. */
static void read_dump(Workshop *workshop, Buffer *dump) {
    read_source(workshop_path(workshop, DUMP_FILE), dump);
}

/* -fopt-info has the same verdicts, but does not say which instance of a template each is about. */
static const char *verdicts_flag(Workshop *workshop) {
    return dump_flag(workshop, "-fdump-tree-vect-optimized-missed=");
}

static void keep_verdicts(Workshop *workshop) {
    Buffer dump = {0}, table = {0};
    read_dump(workshop, &dump);
    gcc_remarks_add_verdicts(&table, buffer_view(&dump));
    table.failed |= dump.failed;
    workshop_keep_text(workshop, PART_REMARKS, &table);
    buffer_deinit(&dump);
}

static bool compile(Workshop *workshop, const char *syntax_flag, Error *error) {
    if (!driver_compile(workshop, ASSEMBLY_FILE, WORDS("-S", verdicts_flag(workshop), syntax_flag),
                        error))
        return false;
    keep_verdicts(workshop);
    return true;
}

static bool make_assembly(Workshop *workshop, Error *error) {
    return make_assembly_with(workshop, compile, driver_assemble, error);
}

static bool make_dump(Workshop *workshop, const char *prefix, Error *error) {
    if (!driver_compile(workshop, ASSEMBLY_FILE, WORDS("-S", dump_flag(workshop, prefix)), error))
        return false;
    read_dump(workshop, &workshop->parts[PART_TEXT]);
    return true;
}

/* This is the GIMPLE of -fdump-tree-gimple, one pass on, where functions have their
 * linkage names. */
static bool make_gimple(Workshop *workshop, Error *error) {
    return make_dump(workshop, "-fdump-tree-omplower-lineno=", error);
}

static bool make_ssa(Workshop *workshop, Error *error) {
    return make_dump(workshop, "-fdump-tree-ssa-lineno=", error);
}

static bool make_optimized_ssa(Workshop *workshop, Error *error) {
    return make_dump(workshop, "-fdump-tree-optimized-lineno=", error);
}

static bool make_remarks(Workshop *workshop, Error *error) {
    if (!driver_compile(workshop, ASSEMBLY_FILE,
                        WORDS("-S", "-fsave-optimization-record", "-dumpbase",
                              workshop_path(workshop, "unit"), verdicts_flag(workshop)),
                        error))
        return false;
    keep_verdicts(workshop);
    GccRecord record = {0};
    Process unpack = {.arguments = WORDS("gzip", "-dc", workshop_path(workshop, RECORD_FILE)),
                      .on_output = gcc_record_feed,
                      .context = &record};
    ProcessResult result;
    bool unpacked = program_run(unpack, &result, workshop->build->request, error);
    gcc_record_tabulate(&record, &workshop->parts[PART_REMARKS]);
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
