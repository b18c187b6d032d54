/* Running gcc or clang with a build's flags. */
#include "inputs/toolchains/driver.h"

#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/insertions.h"
#include "inputs/toolchains/modules.h"
#include "inputs/toolchains/pgo.h"

#include <stdio.h>

/* Whether a line of a driver's complaint says that it does not know `flag`. */
static bool rejects_flag(Str complaints, const char *flag) {
    for (Str line; str_next_line(&complaints, &line);) {
        if (!str_contains(line, "unknown ") && !str_contains(line, "unrecognized ") &&
            !str_contains(line, "unsupported "))
            continue;
        size_t at = str_find(line, str_of(flag));
        Str after = str_skip(str_skip(line, at), strlen(flag));
        if (str_starts_with(after, "'") || str_starts_with(after, "’")) return true;
    }
    return false;
}

/* Drops the flags that were written for another compiler or machine, if this one rejects them. */
static bool drop_rejected_flags(Compilation *compilation) {
    Build *build = compilation->build;
    size_t count = build->flags.list.count;
    for (const char *const *flag = words_of(&build->borrowed_flags); *flag; flag++) {
        if (**flag != '-' || !rejects_flag(buffer_view(&compilation->complaints), *flag)) continue;
        for (size_t i = 0; i < build->flags.list.count; i++) {
            if (build->flags.list.items[i] != *flag) continue;
            words_remove(&build->flags, i);
            buffer_printf(&compilation->parts[PART_NOTES],
                          "compiled without %s, which %s rejects\n", *flag, build->compiler.name);
        }
    }
    return build->flags.list.count < count;
}

static void suggest_headers(const Compilation *compilation, Error *error) {
    const Build *build = compilation->build;
    Str complaints = buffer_view(&compilation->complaints);
    const CompileTarget *architecture = build->architecture;
    if (!architecture || architecture == architecture_of_host() ||
        !(str_contains(complaints, "' file not found") ||
          str_contains(complaints, ": No such file") ||
          str_contains(complaints, "no include path")))
        return;
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used,
             "; the system's headers for %s are in the package %s", build->options->cpu,
             build->unit->language == LANGUAGE_CXX ? architecture->cxx_package
                                                   : architecture->c_package);
}

/* Adds the flags that name the compilation's files, and the source. */
static bool add_files(Compilation *compilation, const char *output, Words *words, Error *error) {
    const Build *build = compilation->build;
    if (!modules_add_flags(compilation, words, error) || !pgo_add_flags(compilation, words, error))
        return false;
    words_add_all(words,
                  WORDS("-MD", "-MT", "unit", "-MF", compilation_path(compilation, DEPENDENCY_FILE),
                        "-o", compilation_path(compilation, output)));
    if (!build->options->insertion_count) words_add(words, build->source);
    else if (!insertions_add_source(compilation, words, error)) return false;
    return !words->failed || FAIL_NO_MEMORY(error);
}

static bool run_until_accepted(Compilation *compilation, const Words *words, Error *error) {
    Error problem = {0};
    bool compiled;
    do {
        compiled = compilation_run_compiler(compilation, words_of(words), &problem);
    } while (!compiled && problem.status == STRATA_TOOL_FAILED && drop_rejected_flags(compilation));
    if (compiled) pgo_add_notes(compilation);
    else suggest_headers(compilation, &problem);
    error_move(compiled ? NULL : error, &problem);
    return compiled;
}

bool driver_compile(Compilation *compilation, const char *output, const char *const *more,
                    Error *error) {
    Words words = {0};
    words_add_all(&words, more);
    bool compiled = add_files(compilation, output, &words, error) &&
                    run_until_accepted(compilation, &words, error);
    words_deinit(&words);
    return compiled;
}

bool driver_assemble(Compilation *compilation, Error *error) {
    const Build *build = compilation->build;
    const char *text = compilation_path(compilation, ASSEMBLY_FILE);
    const char *object = compilation_path(compilation, OBJECT_FILE);
    if (build->compiler.syntax == COMMAND_GNU)
        return compilation_run_compiler(
            compilation, WORDS("-c", "-Wa,-L", "-xassembler", text, "-o", object), error);
    const char *triple = flags_triple(&build->flags);
    if (!triple && build->compiler.syntax == COMMAND_CL)
        triple = build->family == FAMILY_AARCH64 ? "aarch64-windows-msvc" : "x86_64-windows-msvc";
    return compilation_run(compilation,
                           WORDS(build->compiler.name, "--driver-mode=gcc", "-c", "-Wa,-L",
                                 "-xassembler", text, "-o", object, triple ? "-target" : NULL,
                                 triple),
                           error);
}

bool driver_make_object(Compilation *compilation, Error *error) {
    if (compilation->build->format == OUTPUT_XCOFF)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "its objects are XCOFF, which is not read; use --view asm");
    return driver_compile(compilation, OBJECT_FILE, WORDS("-c"), error) &&
           compilation_keep(compilation, PART_OBJECT, OBJECT_FILE, error);
}

bool driver_make_pasted_assembly(Compilation *compilation, Error *error) {
    return driver_compile(compilation, ASSEMBLY_FILE, WORDS("-S"), error) &&
           compilation_keep(compilation, PART_TEXT, ASSEMBLY_FILE, error);
}
