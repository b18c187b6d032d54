/* C#: mcs makes IL, monodis prints it, and Mono's ahead-of-time compiler makes a shared object. */
#include "inputs/toolchains/views/views.h"

#include "base/text/path.h"

#define LIBRARY_FILE "unit.dll"

static bool configure(Build *build, const UnitCommand *command, Error *error) {
    (void)command, (void)error;
    const ViewOptions *options = build->options;
    bool optimize = !str_is(str_of(options->optimization), "0");
    words_add_all(&build->flags, WORDS("-unsafe", "-warn:0", optimize ? "-optimize+" : "-optimize-",
                                       options->safety_checks ? "-checked+" : "-checked-"));
    for (const char *const *flag = options->flags; flag && *flag; flag++)
        if (!word_matches(str_skip(str_of(*flag), 1), "out:* doc:* target:* t:*"))
            words_add(&build->flags, *flag);
    return true;
}

/* Other sources and libraries may be named among the flags. */
static void add_inputs(Compilation *compilation) {
    Build *build = compilation->build;
    for (const char *const *flag = words_of(&build->flags); *flag; flag++) {
        Str name = str_of(*flag);
        if (word_matches(name, "-r:* -reference:*")) str_cut(&name, ':');
        const char *path = path_join(&build->arena, str_of(build->unit->folder), name);
        if (path && file_is_regular(path))
            manifest_add_file(&compilation->parts[PART_MANIFEST], path);
    }
}

/* One artifact serves every view. */
static bool make_all(Compilation *compilation, Error *error) {
    const char *library = compilation_path(compilation, LIBRARY_FILE);
    add_inputs(compilation);
    if (!compilation_run_compiler(compilation,
                                  WORDS("-debug", "-target:library",
                                        compilation_flag(compilation, "-out:", LIBRARY_FILE),
                                        compilation->build->source),
                                  error) ||
        !compilation_keep(compilation, PART_LINES, LIBRARY_FILE ".mdb", error) ||
        !compilation_run(compilation, WORDS("monodis", library), error))
        return false;
    compilation_keep_text(compilation, PART_TEXT, &compilation->printed);
    return compilation_run(compilation, WORDS("mono", "--debug", "--aot=dwarfdebug", library),
                           error) &&
           compilation_keep(compilation, PART_OBJECT, LIBRARY_FILE ".so", error);
}

const Toolchain mono_toolchain = {
    .configure = configure,
    .makers = {[PRODUCT_OBJECT] = make_all},
    .views =
        {
            [STRATA_VIEW_ASM] = &mono_code_view,
            [STRATA_VIEW_IL] = &cil_view,
            [STRATA_VIEW_MACHINE] = &mono_code_view,
        },
    .lacks = "Mono has only the asm, il and machine views; clang has them all, for C and C++",
};
