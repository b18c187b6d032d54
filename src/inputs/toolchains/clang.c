#include "inputs/toolchains/driver.h"
#include "inputs/toolchains/views/views.h"

#define IR_FILE "unit.ll"
#define RECORD_FILE "unit.yaml"
/* The first release that has -print-loop-func-scope. */
#define WHOLE_LOOP_LOG_VERSION 20

static const char *record_flag(Workshop *workshop) {
    return workshop_flag(workshop, "-foptimization-record-file=", RECORD_FILE);
}

static bool compile(Workshop *workshop, const char *syntax_flag, Error *error) {
    return driver_compile(workshop, ASSEMBLY_FILE,
                          WORDS("-S", record_flag(workshop),
                                "-foptimization-record-passes=loop-vectorize",
                                syntax_flag ? "-mllvm" : NULL, syntax_flag),
                          error) &&
           workshop_keep(workshop, PART_REMARKS, RECORD_FILE, error);
}

static bool make_assembly(Workshop *workshop, Error *error) {
    return make_assembly_with(workshop, compile, driver_assemble, error);
}

/* The subject is a part of the names of the declarations to dump. */
static bool make_ast(Workshop *workshop, Error *error) {
    if (!driver_compile(workshop, OBJECT_FILE,
                        WORDS("-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang",
                              "-ast-dump-filter", "-Xclang", workshop->subject),
                        error))
        return false;
    workshop_keep_text(workshop, PART_TEXT, &workshop->printed);
    return true;
}

static bool emit_ir(Workshop *workshop, bool optimize, Error *error) {
    return driver_compile(workshop, IR_FILE,
                          WORDS("-S", "-emit-llvm", "-fno-discard-value-names",
                                optimize ? NULL : "-Xclang", "-disable-llvm-passes"),
                          error) &&
           workshop_keep(workshop, PART_TEXT, IR_FILE, error);
}

static bool make_ir(Workshop *workshop, Error *error) {
    return emit_ir(workshop, false, error);
}

static bool make_optimized_ir(Workshop *workshop, Error *error) {
    return emit_ir(workshop, true, error);
}

static bool make_remarks(Workshop *workshop, Error *error) {
    return driver_compile(workshop, OBJECT_FILE, WORDS("-c", record_flag(workshop)), error) &&
           workshop_keep(workshop, PART_REMARKS, RECORD_FILE, error);
}

/* The subject is a linkage name. */
static bool make_passes(Workshop *workshop, Error *error) {
    Build *build = workshop->build;
    const char *filter = arena_printf(&build->arena, "-filter-print-funcs=%s", workshop->subject);
    bool has_scope = build->compiler.major_version >= WHOLE_LOOP_LOG_VERSION;
    if (!driver_compile(workshop, OBJECT_FILE,
                        WORDS("-c", "-g0", "-fno-discard-value-names", "-mllvm",
                              "-print-changed=quiet", "-mllvm", "-print-before-changed", "-mllvm",
                              filter, has_scope ? "-mllvm" : NULL, "-print-loop-func-scope"),
                        error))
        return false;
    workshop_keep_text(workshop, PART_TEXT, &workshop->complaints);
    return true;
}

const Toolchain clang_toolchain = {
    .configure = driver_configure,
    .makers =
        {
            [PRODUCT_ASSEMBLY] = make_assembly,
            [PRODUCT_PASTED_ASSEMBLY] = driver_make_pasted_assembly,
            [PRODUCT_OBJECT] = driver_make_object,
            [PRODUCT_IL] = make_ast,
            [PRODUCT_IR] = make_ir,
            [PRODUCT_IR_OPT] = make_optimized_ir,
            [PRODUCT_REMARKS] = make_remarks,
            [PRODUCT_PASSES] = make_passes,
        },
    .views =
        {
            [STRATA_VIEW_ASM] = &assembly_text_view,
            [STRATA_VIEW_IL] = &ast_view,
            [STRATA_VIEW_IR] = &llvm_ir_view,
            [STRATA_VIEW_IR_OPT] = &llvm_ir_opt_view,
            [STRATA_VIEW_REMARKS] = &remarks_view,
            [STRATA_VIEW_MACHINE] = &machine_view,
            [STRATA_VIEW_PASSES] = &passes_view,
        },
    .read_remarks = clang_remarks_read,
    .cut_remark = clang_remarks_cut,
};
