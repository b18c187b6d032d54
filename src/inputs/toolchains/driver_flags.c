/* Choosing the flags for gcc or clang: the project's, the options', the user's and our own. */
#include "inputs/toolchains/driver.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/pgo.h"

/* The first gcc that has -gstatement-frontiers. */
#define FRONTIERS_VERSION 8
#define SAFETY_CHECKS "bounds,null,signed-integer-overflow"

static bool is_clang(const Build *build) {
    return build->compiler.kind == COMPILER_CLANG;
}

/* Chooses the machine for --cpu. A preset says which it means. A compiler's own name for a CPU is
 * taken to be of the project's machine, unless the name implies another. */
static const CompileTarget *wanted_architecture(const Build *build, const char *cpu) {
    const CpuPreset *preset = cpu_preset_find(cpu);
    if (preset && preset->architecture) return preset->architecture;
    const CompileTarget *host = architecture_of_host();
    bool is_cross = host && host->family != build->family;
    if (preset) return is_cross ? host : NULL;
    const CompileTarget *implied = is_cross ? NULL : architecture_of_cpu(cpu);
    return implied && implied->family != build->family ? implied : NULL;
}

/* Switches to a cross gcc for the wanted architecture, or else to clang, since a gcc builds for one
 * family only. */
static bool switch_compiler(Build *build, Error *error) {
    const CompileTarget *architecture = build->architecture;
    bool is_cxx = build->unit->language == LANGUAGE_CXX;
    const char *cross =
        arena_printf(&build->arena, "%s-%s", architecture->triple, is_cxx ? "g++" : "gcc");
    const char *found = cross ? program_find(cross, &build->arena) : NULL;
    if (!found) found = program_find(is_cxx ? "clang++" : "clang", &build->arena);
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    if (!found)
        return FAIL(error, STRATA_UNSUPPORTED, "%s can't build for %s; install the package %s",
                    build->compiler.name, build->options->cpu,
                    architecture->family == FAMILY_WASM ? "clang" : architecture->cxx_package);
    words_add(&build->notes,
              arena_printf(&build->arena, "compiled with %s, since %s can't build for %s", found,
                           build->compiler.name, build->options->cpu));
    return compiler_identify(&build->compiler, found, build->unit, build->request, &build->arena,
                             error);
}

/* Adds the flags that choose the architecture. Within one family, clang keeps `own_triple`, the
 * project's, since that may be for another system. RISC-V and WebAssembly can't, as their triples
 * give the word size. */
static void add_architecture(Build *build, bool is_new_family, const char *own_triple) {
    const CompileTarget *architecture = build->architecture;
    Arena *arena = &build->arena;
    if (architecture->mode_flag) words_add(&build->flags, architecture->mode_flag);
    if (!is_clang(build)) return;
    bool has_word_sizes =
        architecture->family == FAMILY_WASM || architecture->family == FAMILY_RISCV;
    const char *triple = is_new_family || has_word_sizes ? architecture->triple : own_triple;
    if (triple) words_add(&build->flags, arena_printf(arena, "--target=%s", triple));
    /* clang finds a cross C library only by way of the cross gcc's files. */
    const char *cross_gcc = arena_printf(arena, "/usr/lib/gcc-cross/%s", architecture->triple);
    if (triple == architecture->triple && architecture->headers && cross_gcc &&
        file_is_folder(architecture->headers) && !file_is_folder(cross_gcc))
        words_add_all(&build->flags, WORDS("-isystem", architecture->headers));
}

static void add_cpu(Build *build, const char *cpu) {
    const CpuPreset *preset = cpu_preset_find(cpu);
    if (preset && preset->architecture)
        words_split(&build->flags, &build->arena, str_of(preset->flags));
    else
        words_add(&build->flags,
                  arena_printf(&build->arena, "%s%s", cpu_flag_prefix(build->family, cpu), cpu));
}

static void add_safety_checks(Build *build) {
    words_add_all(&build->flags, WORDS("-fsanitize=" SAFETY_CHECKS, "-D_GLIBCXX_ASSERTIONS"));
    if (is_clang(build))
        words_add_all(&build->flags, WORDS("-fsanitize-trap=" SAFETY_CHECKS,
                                           "-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_FAST"));
    else words_add(&build->flags, "-fsanitize-undefined-trap-on-error");
}

/* Without variables, a listing needs only lines, inlined calls and linkage names. gcc's -g1 gives
 * them for less than -g, though only with statement frontiers are its lines the same. clang's line
 * tables lack the names, and -fdebug-info-for-profiling, which adds them, changes what is inlined.
 */
static void add_debug_info(Build *build) {
    /* Describing variables renumbers GIMPLE's temporaries, which the plain style keeps stable. */
    bool omits_variables = build->options->omissions & STRATA_OMIT_VARIABLE_DEBUG_INFO ||
                           (build->options->plain && !build_shows_instructions(build));
    if (is_clang(build) || build->options->full_debug_info || !omits_variables ||
        build->compiler.major_version < FRONTIERS_VERSION)
        words_add(&build->flags, "-g");
    else words_add_all(&build->flags, WORDS("-g1", "-gstatement-frontiers"));
    /* For Windows, -g means CodeView. */
    if (is_clang(build) && build->format != OUTPUT_ELF && build->compiler.syntax != COMMAND_CC1)
        words_add(&build->flags, "-gdwarf");
    if (!build->request->wants_all_types) return;
    words_add(&build->flags, "-fno-eliminate-unused-debug-types");
    if (is_clang(build)) words_add(&build->flags, "-fstandalone-debug");
    else if (build->unit->language == LANGUAGE_CXX)
        words_add(&build->flags, "-femit-class-debug-always");
}

/* Adds -x for a header or a `.c` file. Without it a driver would precompile a header, and a C++
 * driver would take a C project's files for C++. */
static void add_language(Build *build, const UnitCommand *command) {
    if (words_find_last(&build->flags, "-x*")) return;
    const char *driver = command->compiler ? command->compiler : build->compiler.name;
    bool is_cxx = build->unit->language == LANGUAGE_CXX ||
                  str_contains(path_name(str_of(driver)), "++") ||
                  words_find_last(&build->flags, "--driver-mode=g++");
    Str file = str_of(build->unit->file);
    if (file_is_header(file) && words_find_last(&build->flags, "-std=c++* -std=gnu++*"))
        is_cxx = true;
    if (file_is_header(file) || str_ends_with(file, ".c"))
        words_add(&build->flags, is_cxx ? "-xc++" : "-xc");
}

static void choose_syntax(Build *build) {
    build->pastes_inline_assembly =
        !is_clang(build) || words_find_last(&build->flags, "-fno-integrated-as -no-integrated-as");
    const char *chosen = words_find_last(&build->flags, "-masm=* -x86-asm-syntax=*");
    bool is_intel =
        chosen ? str_ends_with(str_of(chosen), "=intel") : build->compiler.syntax == COMMAND_CL;
    if (build->family != FAMILY_X86 || is_intel != build->options->att_syntax) return;
    /* Unlike -masm, clang's back-end flag leaves inline assembly to be read as it was written. */
    if (is_clang(build))
        build->syntax_flag = is_intel ? "--x86-asm-syntax=att" : "--x86-asm-syntax=intel";
    else build->syntax_flag = is_intel ? "-masm=att" : "-masm=intel";
}

/* The project's flags, less those that the options replace, and then the options. */
static bool add_project_flags(Build *build, const UnitCommand *command, FlagFilter *filter,
                              Error *error) {
    const ViewOptions *options = build->options;
    const char *own_triple = flags_triple(&command->flags);
    if (own_triple) build->family = family_of_triple(str_of(own_triple));
    const CompileTarget *architecture =
        options->cpu ? wanted_architecture(build, options->cpu) : NULL;
    build->architecture = architecture;
    filter->new_optimization = options->optimization != NULL;
    filter->new_cpu = options->cpu != NULL;
    filter->new_mode = architecture != NULL;
    filter->new_architecture = architecture && architecture->family != build->family;
    bool switches = filter->new_architecture && !is_clang(build);
    if (switches && !switch_compiler(build, error)) return false;
    filter->for_clang = is_clang(build);

    flags_filter(filter, words_of(&command->flags), &build->flags, &build->arena);
    if (switches || options->compiler || architecture)
        words_add_all(&build->borrowed_flags, words_of(&build->flags));
    if (architecture) {
        build->family = architecture->family;
        add_architecture(build, filter->new_architecture, own_triple);
    }
    if (options->cpu) add_cpu(build, options->cpu);
    if (options->safety_checks) add_safety_checks(build);
    return true;
}

/* The user's own flags come last, and so win, except over --opt. */
static bool add_user_flags(Build *build, FlagFilter *filter, Error *error) {
    const ViewOptions *options = build->options;
    *filter = (FlagFilter){filter->folder, filter->for_clang, filter->new_optimization,
                           .dropped_lto = filter->dropped_lto};
    Words given = {0};
    bool expanded = unit_expand_flags(build->unit, options->flags, &given, &build->arena,
                                      build->request->session->watch, error);
    flags_filter(filter, words_of(&given), &build->flags, &build->arena);
    const char *triple = flags_triple(&given);
    if (triple) build->family = family_of_triple(str_of(triple));
    build->flags.failed |= given.failed;
    words_deinit(&given);
    if (options->optimization)
        words_add(&build->flags, arena_printf(&build->arena, "-O%s", options->optimization));
    else if (!build->unit->command && !words_find_last(&build->flags, "-O* /O*"))
        words_add(&build->flags, "-O2");
    /* The driver turns these on at such levels, and the front end does not. */
    if (build->compiler.syntax == COMMAND_CC1 &&
        word_matches(str_of(options->optimization), "2 3 s fast"))
        words_add_all(&build->flags, WORDS("-vectorize-loops", "-vectorize-slp"));
    return expanded;
}

/* Flags that are written for clang-cl or for clang's front end mean nothing to another compiler. */
static bool adopt_syntax(Build *build, const UnitCommand *command, Error *error) {
    if (command->syntax == COMMAND_GNU) return true;
    build->compiler.syntax = command->syntax;
    const char *program = command->syntax == COMMAND_CL ? "clang-cl" : "clang -cc1";
    if (!is_clang(build))
        return FAIL(error, STRATA_BAD_INPUT, "its flags are those of %s, which %s does not take",
                    program, build->compiler.name);
    if (command->syntax == COMMAND_CC1 && build->options->cpu)
        return FAIL(error, STRATA_BAD_INPUT,
                    "--cpu needs the driver, and its command runs %s; add -- -target-cpu NAME",
                    program);
    return true;
}

static OutputFormat format_for(Str triple) {
    if (str_ends_with(triple, "elf")) return OUTPUT_ELF;
    while (triple.size) {
        Str part = str_cut(&triple, '-');
        if (word_matches(part, "windows* win32 mingw* cygwin uefi")) return OUTPUT_COFF;
        if (str_is(part, "apple")) return OUTPUT_MACHO;
        if (str_starts_with(part, "aix")) return OUTPUT_XCOFF;
    }
    return OUTPUT_ELF;
}

static void identify_format(Build *build) {
    const char *given = flags_triple(&build->flags);
    Str triple = str_of(given ? given : build->compiler.triple);
    build->format =
        !given && build->compiler.syntax == COMMAND_CL ? OUTPUT_COFF : format_for(triple);
    Str width = str_of(words_find_last(&build->flags, "-m32 -m64"));
    bool is_i386 = width.size ? str_is(width, "-m32")
                              : word_matches(str_cut(&triple, '-'), "i386 i486 i586 i686");
    build->prefixes_symbols =
        build->format == OUTPUT_MACHO || (build->format == OUTPUT_COFF && is_i386);
}

bool driver_configure(Build *build, const UnitCommand *command, Error *error) {
    if (!adopt_syntax(build, command, error)) return false;
    words_add_all(&build->notes, build->unit->notes);
    FlagFilter filter = {.folder = build->unit->folder};
    /* Including an empty file first turns off precompiled headers: gcc uses one only if no other
     * header came before it. */
    if (!is_clang(build)) words_add_all(&build->flags, WORDS("-include", "/dev/null"));
    if (!add_project_flags(build, command, &filter, error) ||
        !add_user_flags(build, &filter, error))
        return false;
    build->dropped_lto = filter.dropped_lto;
    if (filter.dropped_lto)
        words_add(&build->notes,
                  "compiled without link-time optimisation (LTO), so the shipped code may differ");
    flags_search_folders(words_of(&build->flags), build->unit, &build->search_folders,
                         &build->arena);
    if (words_find_last(&build->flags, "--driver-mode=cl")) build->compiler.syntax = COMMAND_CL;
    identify_format(build);
    add_debug_info(build);
    add_language(build, command);
    choose_syntax(build);
    pgo_configure(build, command);
    /* A warning is the only sign that a profile is out of date. */
    words_add(&build->flags, pgo_fixes_dump_base(build) ? "-Wno-error=coverage-mismatch" : "-w");
    if (is_clang(build))
        words_add_all(&build->flags, WORDS("-Qunused-arguments", "-fno-crash-diagnostics"));
    return true;
}
