/* rustc, as it compiles a file to text: as one codegen unit, and with no link-time optimisation. */
#include "inputs/toolchains/rustc.h"

#include "base/text/path.h"
#include "inputs/toolchains/assemble.h"
#include "inputs/toolchains/command/rustc_flags.h"
#include "inputs/toolchains/crate.h"
#include "inputs/toolchains/views/views.h"

#define TEXT_FILE "unit.txt"
/* Rust 1.87 has LLVM 20, and so -print-loop-func-scope. */
#define FIRST_WITH_WHOLE_LOOP_LOG 87

static void add_crate_name(Build *build) {
    Str file = path_name(str_of(build->unit->file));
    char *flag = arena_printf(&build->arena, "--crate-name=%.*s",
                              STR_ARG(str_take(file, file.size - strlen(".rs"))));
    for (char *c = flag ? strchr(flag, '=') + 1 : NULL; c && *c; c++)
        if (!is_letter(*c) && !is_digit(*c)) *c = '_';
    words_add(&build->flags, flag);
}

const CompileTarget *rustc_add_cpu(const char *cpu, Words *flags, Arena *arena) {
    if (!cpu) return NULL;
    const CpuPreset *preset = cpu_preset_find(cpu);
    if (preset) words_split(flags, arena, str_of(preset->rust_flags));
    else words_add(flags, arena_printf(arena, "-Ctarget-cpu=%s", cpu));
    const CompileTarget *architecture = preset ? preset->architecture : architecture_of_cpu(cpu);
    return architecture == architecture_of_host() ? NULL : architecture;
}

static const char *level_of(const char *optimization) {
    return strcmp(optimization, "fast") == 0 ? "3"
           : strcmp(optimization, "g") == 0  ? "1"
                                             : optimization;
}

bool rustc_add_options(const ViewOptions *options, const char *folder, Words *flags, Arena *arena,
                       Watch *watch, Error *error) {
    if (options->safety_checks)
        words_add_all(flags, WORDS("-Coverflow-checks=on", "-Cdebug-assertions=on"));
    Words given = {0};
    bool is_read = rustc_flags_read(options->flags, folder, &given, arena, watch, error);
    for (const char *const *flag = words_of(&given); *flag; flag++)
        if (!rustc_flag_is_unwanted(*flag)) words_add(flags, *flag);
    words_deinit(&given);
    if (options->optimization)
        words_add(flags, arena_printf(arena, "-Copt-level=%s", level_of(options->optimization)));
    return is_read;
}

/* rustc takes only one --target, and cargo may have given the one that the options ask for. */
static void keep_last_target(Words *flags) {
    const char *last = words_find_last(flags, "--target=*");
    for (size_t i = flags->list.count; i-- > 0;)
        if (flags->list.items[i] != last &&
            word_matches(str_of(flags->list.items[i]), "--target=*"))
            words_remove(flags, i);
}

bool rustc_configure_code(Build *build, bool is_shipped, Error *error) {
    Words *flags = &build->flags;
    if (build->unit->crate) crate_add_flags(build, is_shipped);
    else if (!build->options->safety_checks)
        words_add_all(flags, WORDS("-Coverflow-checks=off", "-Cdebug-assertions=off"));
    build->architecture = rustc_add_cpu(build->options->cpu, flags, &build->arena);
    if (build->architecture)
        words_add(flags,
                  arena_printf(&build->arena, "--target=%s", build->architecture->rust_triple));
    if (!rustc_add_options(build->options, build->unit->folder, flags, &build->arena,
                           build->request->session->watch, error))
        return false;
    keep_last_target(flags);
    const char *triple = rustc_flag_value(flags, "--target");
    if (triple) build->family = family_of_triple(str_of(triple));
    return true;
}

static void add_defaults(Build *build) {
    Words *flags = &build->flags;
    if (!words_find_last(flags, "-O -Copt-level=*")) words_add(flags, "-Copt-level=2");
    if (!rustc_flag_value(flags, "--edition")) words_add(flags, "--edition=2021");
    if (!rustc_flag_value(flags, "--crate-type")) words_add(flags, "--crate-type=lib");
    if (!rustc_flag_value(flags, "--crate-name")) add_crate_name(build);
}

static bool configure(Build *build, const UnitCommand *command, Error *error) {
    (void)command;
    const ViewOptions *options = build->options;
    const Crate *crate = build->unit->crate;
    Words *flags = &build->flags;
    if (!rustc_configure_code(build, false, error)) return false;
    if (!crate) add_defaults(build);
    /* Describing variables adds stores to the unoptimised IR, so only machine code has them.
     * It also renumbers labels, which the plain style keeps stable. */
    bool names_variables = !(options->omissions & STRATA_OMIT_VARIABLE_DEBUG_INFO) &&
                           !options->plain && build_shows_instructions(build);
    /* Without -Clink-dead-code, a small public function gets no code until another crate
     * calls it. */
    if (!crate || crate->keeps_all_functions) words_add(flags, "-Clink-dead-code");
    words_add_all(flags, WORDS("-Ccodegen-units=1", "-Awarnings",
                               options->full_debug_info || names_variables ? "-Cdebuginfo=2"
                                                                           : "-Cdebuginfo=1"));
    if (build->family == FAMILY_X86 && !options->att_syntax)
        build->syntax_flag = "-Cllvm-args=-x86-asm-syntax=intel";
    return true;
}

bool rustc_run(Compilation *compilation, const char *const *more, Error *error) {
    const Build *build = compilation->build;
    Words words = {0};
    words_add_all(&words, WORDS(build->source,
                                compilation_flag(compilation, "--emit=dep-info=", DEPENDENCY_FILE),
                                compilation_flag(compilation, "--out-dir=", "")));
    words_add_all(&words, more);
    bool ran = words.failed ? FAIL_NO_MEMORY(error)
                            : compilation_run_compiler(compilation, words_of(&words), error);
    words_deinit(&words);
    if (ran) return true;
    if (build->architecture &&
        str_contains(buffer_view(&compilation->complaints), "may not be installed"))
        return FAIL(error, STRATA_UNSUPPORTED,
                    "Rust's library for %s is not installed; run `rustup target add %s`",
                    build->options->cpu, build->architecture->rust_triple);
    return false;
}

/* `kind` is the likes of "--emit=asm=". Either of the other flags may be NULL. */
static bool emit(Compilation *compilation, const char *kind, const char *file, const char *flag,
                 const char *second_flag, Error *error) {
    return rustc_run(compilation,
                     WORDS(compilation_flag(compilation, kind, file), flag, second_flag), error);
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

bool rustc_make_optimized_ir(Compilation *compilation, Error *error) {
    return make_text(compilation, "--emit=llvm-ir=", "-Ccodegen-units=1", error);
}

static bool make_remarks(Compilation *compilation, Error *error) {
    if (!emit(compilation, "--emit=obj=", OBJECT_FILE, "-Cremark=all", NULL, error)) return false;
    compilation_keep_text(compilation, PART_REMARKS, &compilation->complaints);
    return true;
}

/* Logs what each pass changes in the function whose linkage name is the compilation's `subject`. */
static bool make_passes(Compilation *compilation, Error *error) {
    Build *build = compilation->build;
    const char *logging = arena_printf(
        &build->arena,
        "-Cllvm-args=-print-changed=quiet -print-before-changed -filter-print-funcs=%s%s",
        compilation->subject,
        build->compiler.major_version >= FIRST_WITH_WHOLE_LOOP_LOG ? " -print-loop-func-scope"
                                                                   : "");
    if (!logging) return FAIL_NO_MEMORY(error);
    if (!emit(compilation, "--emit=obj=", OBJECT_FILE, "-Cdebuginfo=0", logging, error))
        return false;
    compilation_keep_text(compilation, PART_TEXT, &compilation->complaints);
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
            [PRODUCT_IR_OPT] = rustc_make_optimized_ir,
            [PRODUCT_REMARKS] = make_remarks,
            [PRODUCT_PASSES] = make_passes,
        },
    .views =
        {
            [STRATA_VIEW_ASM] = &assembly_text_view,
            [STRATA_VIEW_IL] = &mir_view,
            [STRATA_VIEW_IR] = &llvm_ir_view,
            [STRATA_VIEW_IR_OPT] = &llvm_ir_opt_view,
            [STRATA_VIEW_REMARKS] = &remarks_view,
            [STRATA_VIEW_MACHINE] = &machine_view,
            [STRATA_VIEW_PASSES] = &passes_view,
        },
    .read_remarks = rustc_remarks_read,
};
