#include "inputs/toolchains/views/views.h"

#include "base/path.h"
#include "inputs/toolchains/assemble.h"
#include "inputs/toolchains/command/rustc_flags.h"

#define TEXT_FILE "unit.txt"

/* Adds the user's flags, less those that write files or hide the code. */
static bool add_user_flags(Build *build, Error *error) {
    Words given = {0};
    bool is_read = rustc_flags_read(build->options->flags, build->unit->folder, &given,
                                    &build->arena, build->request->session->watch, error);
    for (const char *const *flag = words_of(&given); *flag; flag++)
        if (!rustc_flag_is_unwanted(*flag)) words_add(&build->flags, *flag);
    const char *triple = rustc_flag_value(&given, "--target");
    if (triple) build->family = family_of_triple(str_of(triple));
    words_deinit(&given);
    return is_read;
}

static void add_crate_name(Build *build) {
    Str file = path_name(str_of(build->unit->file));
    char *flag = arena_printf(&build->arena, "--crate-name=%.*s",
                              STR_ARG(str_take(file, file.size - strlen(".rs"))));
    for (char *c = flag ? strchr(flag, '=') + 1 : NULL; c && *c; c++)
        if (!is_letter(*c) && !is_digit(*c)) *c = '_';
    words_add(&build->flags, flag);
}

static void add_cpu(Build *build, const char *cpu) {
    const CpuPreset *preset = cpu_preset_find(cpu);
    const CompileTarget *architecture = preset ? preset->architecture : architecture_of_cpu(cpu);
    if (architecture && architecture != architecture_of_host()) {
        build->architecture = architecture;
        build->family = architecture->family;
        words_add_all(&build->flags, WORDS("--target", architecture->rust_triple));
    }
    if (preset) words_split(&build->flags, &build->arena, str_of(preset->rust_flags));
    else words_add(&build->flags, arena_printf(&build->arena, "-Ctarget-cpu=%s", cpu));
}

static const char *level_of(const char *optimization) {
    if (!optimization) return "2";
    return strcmp(optimization, "fast") == 0 ? "3"
           : strcmp(optimization, "g") == 0  ? "1"
                                             : optimization;
}

static bool configure(Build *build, const UnitCommand *command, Error *error) {
    (void)command;
    const ViewOptions *options = build->options;
    Words *flags = &build->flags;
    if (options->cpu) add_cpu(build, options->cpu);
    words_add(flags, options->safety_checks ? "-Coverflow-checks=on" : "-Coverflow-checks=off");
    words_add(flags, options->safety_checks ? "-Cdebug-assertions=on" : "-Cdebug-assertions=off");
    if (!add_user_flags(build, error)) return false;
    if (options->optimization || !words_find_last(flags, "-O -Copt-level=*"))
        words_add(flags,
                  arena_printf(&build->arena, "-Copt-level=%s", level_of(options->optimization)));
    if (!rustc_flag_value(flags, "--edition")) words_add(flags, "--edition=2021");
    if (!rustc_flag_value(flags, "--crate-type")) words_add(flags, "--crate-type=lib");
    if (!rustc_flag_value(flags, "--crate-name")) add_crate_name(build);
    /* Describing variables adds stores to the unoptimised IR, so only machine code has them.
     * It also renumbers labels, which the plain style keeps stable. */
    bool names_variables = !(options->omissions & STRATA_OMIT_VARIABLE_DEBUG_INFO) &&
                           !options->plain && build_shows_instructions(build);
    /* Without -Clink-dead-code, a small public function gets no code until another crate
     * calls it. */
    words_add_all(flags, WORDS("-Clink-dead-code", "-Ccodegen-units=1", "-Awarnings",
                               options->full_debug_info || names_variables ? "-Cdebuginfo=2"
                                                                           : "-Cdebuginfo=1"));
    if (build->family == FAMILY_X86 && !options->att_syntax)
        build->syntax_flag = "-Cllvm-args=-x86-asm-syntax=intel";
    return true;
}

/* `kind` is the likes of "--emit=asm=". Either of the other flags may be NULL. */
static bool emit(Compilation *compilation, const char *kind, const char *file, const char *flag,
                 const char *second_flag, Error *error) {
    const Build *build = compilation->build;
    if (compilation_run_compiler(
            compilation,
            WORDS(build->source, compilation_flag(compilation, kind, file),
                  compilation_flag(compilation, "--emit=dep-info=", DEPENDENCY_FILE),
                  compilation_flag(compilation, "--out-dir=", ""), flag, second_flag),
            error))
        return true;
    if (build->architecture &&
        str_contains(buffer_view(&compilation->complaints), "may not be installed"))
        return FAIL(error, STRATA_UNSUPPORTED,
                    "Rust's library for %s is not installed; run `rustup target add %s`",
                    build->options->cpu, build->architecture->rust_triple);
    return false;
}

static bool compile(Compilation *compilation, const char *syntax_flag, Error *error) {
    if (!emit(compilation, "--emit=asm=", ASSEMBLY_FILE, "-Cremark=loop-vectorize", syntax_flag,
              error))
        return false;
    compilation_keep_text(compilation, PART_REMARKS, &compilation->complaints);
    return true;
}

/* Assembles with clang, since rustc takes no assembly and GNU as rejects some of LLVM's. */
static bool assemble(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    const char *clang = program_find("clang", &build->arena);
    const char *triple = build->architecture ? build->architecture->triple
                                             : rustc_flag_value(&build->flags, "--target");
    if (!triple) triple = build->compiler.triple;
    return compilation_run(compilation,
                           WORDS(clang ? clang : "clang", "-target", triple, "-c", "-Wa,-L", "-w",
                                 compilation_path(compilation, ASSEMBLY_FILE), "-o",
                                 compilation_path(compilation, OBJECT_FILE)),
                           error);
}

static bool make_assembly(Compilation *compilation, Error *error) {
    return make_assembly_with(compilation, compile, assemble, error);
}

static bool make_object(Compilation *compilation, Error *error) {
    return emit(compilation, "--emit=obj=", OBJECT_FILE, NULL, NULL, error) &&
           compilation_keep(compilation, PART_OBJECT, OBJECT_FILE, error);
}

static bool make_text(Compilation *compilation, const char *kind, const char *flag, Error *error) {
    return emit(compilation, kind, TEXT_FILE, flag, NULL, error) &&
           compilation_keep(compilation, PART_TEXT, TEXT_FILE, error);
}

static bool make_mir(Compilation *compilation, Error *error) {
    return make_text(compilation, "--emit=mir=", NULL, error);
}

static bool make_ir(Compilation *compilation, Error *error) {
    return make_text(compilation, "--emit=llvm-ir=", "-Cno-prepopulate-passes", error);
}

static bool make_optimized_ir(Compilation *compilation, Error *error) {
    return make_text(compilation, "--emit=llvm-ir=", NULL, error);
}

static bool make_remarks(Compilation *compilation, Error *error) {
    if (!emit(compilation, "--emit=obj=", OBJECT_FILE, "-Cremark=all", NULL, error)) return false;
    compilation_keep_text(compilation, PART_REMARKS, &compilation->complaints);
    return true;
}

const Toolchain rustc_toolchain = {
    .configure = configure,
    .makers =
        {
            [PRODUCT_ASSEMBLY] = make_assembly,
            [PRODUCT_OBJECT] = make_object,
            [PRODUCT_IL] = make_mir,
            [PRODUCT_IR] = make_ir,
            [PRODUCT_IR_OPT] = make_optimized_ir,
            [PRODUCT_REMARKS] = make_remarks,
        },
    .views =
        {
            [STRATA_VIEW_ASM] = &assembly_text_view,
            [STRATA_VIEW_IL] = &mir_view,
            [STRATA_VIEW_IR] = &llvm_ir_view,
            [STRATA_VIEW_IR_OPT] = &llvm_ir_opt_view,
            [STRATA_VIEW_REMARKS] = &remarks_view,
            [STRATA_VIEW_MACHINE] = &machine_view,
        },
    .lacks = "rustc has no passes view; clang has, for C and C++",
    .read_remarks = rustc_remarks_read,
};
