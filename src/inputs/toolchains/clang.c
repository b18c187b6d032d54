#include "inputs/toolchains/driver.h"
#include "inputs/toolchains/views/views.h"

#define IR_FILE "unit.ll"
#define RECORD_FILE "unit.yaml"
/* The first release that has -print-loop-func-scope. */
#define WHOLE_LOOP_LOG_VERSION 20

static const char *record_flag(Compilation *compilation) {
    return compilation_flag(compilation, "-foptimization-record-file=", RECORD_FILE);
}

static bool compile(Compilation *compilation, const char *syntax_flag, Error *error) {
    return driver_compile(compilation, ASSEMBLY_FILE,
                          WORDS("-S", record_flag(compilation),
                                "-foptimization-record-passes=loop-vectorize",
                                syntax_flag ? "-mllvm" : NULL, syntax_flag),
                          error) &&
           compilation_keep(compilation, PART_REMARKS, RECORD_FILE, error);
}

static bool make_assembly(Compilation *compilation, Error *error) {
    return make_assembly_with(compilation, compile, driver_assemble, error);
}

/* Dumps the AST of each declaration whose name contains the compilation's `subject`. */
static bool make_ast(Compilation *compilation, Error *error) {
    if (!driver_compile(compilation, OBJECT_FILE,
                        WORDS("-fsyntax-only", "-Xclang", "-ast-dump", "-Xclang",
                              "-ast-dump-filter", "-Xclang", compilation->subject),
                        error))
        return false;
    compilation_keep_text(compilation, PART_TEXT, &compilation->printed);
    return true;
}

static bool emit_ir(Compilation *compilation, bool optimize, Error *error) {
    return driver_compile(compilation, IR_FILE,
                          WORDS("-S", "-emit-llvm", "-fno-discard-value-names",
                                optimize ? NULL : "-Xclang", "-disable-llvm-passes"),
                          error) &&
           compilation_keep(compilation, PART_TEXT, IR_FILE, error);
}

static bool make_ir(Compilation *compilation, Error *error) {
    return emit_ir(compilation, false, error);
}

static bool make_optimized_ir(Compilation *compilation, Error *error) {
    return emit_ir(compilation, true, error);
}

static bool make_remarks(Compilation *compilation, Error *error) {
    return driver_compile(compilation, OBJECT_FILE, WORDS("-c", record_flag(compilation)), error) &&
           compilation_keep(compilation, PART_REMARKS, RECORD_FILE, error);
}

/* Logs what each pass changes in the function whose linkage name is the compilation's `subject`. */
static bool make_passes(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    const char *filter =
        arena_printf(&build->arena, "-filter-print-funcs=%s", compilation->subject);
    bool has_scope = build->compiler.major_version >= WHOLE_LOOP_LOG_VERSION;
    if (!driver_compile(compilation, OBJECT_FILE,
                        WORDS("-c", "-g0", "-fno-discard-value-names", "-mllvm",
                              "-print-changed=quiet", "-mllvm", "-print-before-changed", "-mllvm",
                              filter, has_scope ? "-mllvm" : NULL, "-print-loop-func-scope"),
                        error))
        return false;
    compilation_keep_text(compilation, PART_TEXT, &compilation->complaints);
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
