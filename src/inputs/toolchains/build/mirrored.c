#include "inputs/toolchains/build/mirrored.h"

#include "base/text/path.h"

#define PREFIX_MAP "-fmacro-prefix-map="
/* The first rustc that can remap the paths in code, and leave those of the debug information. */
#define REMAP_SCOPE_VERSION 95

/* The flags whose value, joined to them or in the next word, is where sources are read from. */
static const char *const path_flags[] = {
    "-I",       "-iquote",   "-isystem",   "-idirafter", "-include",
    "-imacros", "-isysroot", "--sysroot=", "--sysroot",
};

/* A relative path is in the mirror already, since the unit's folder is. */
static const char *in_mirror(Build *build, const char *path) {
    Str given = str_of(path), mirror = str_of(build->unit->mirror);
    bool stays = !path_is_absolute(given) || path_is_system_source(given) ||
                 str_is(given, "/dev/null") || path_from_folder(given, mirror).size < given.size;
    return stays ? path : arena_printf(&build->arena, "%s%s", mirror.data, path);
}

/* Sets `takes_path` if the flag's path is in the next word. */
static const char *redirect_flag(Build *build, const char *flag, bool *takes_path) {
    for (size_t i = 0; i < COUNT_OF(path_flags); i++) {
        Str value = str_of(flag);
        if (!str_consume(&value, path_flags[i])) continue;
        *takes_path = value.size == 0;
        const char *path = *takes_path ? value.data : in_mirror(build, value.data);
        if (path == value.data) return flag;
        return path ? arena_printf(&build->arena, "%s%s", path_flags[i], path) : NULL;
    }
    return flag;
}

/* Of two prefix maps that fit, gcc takes the later and clang the longer. So the mirror's comes
 * first, and each of the project's gets a twin for the mirror. */
static void redirect_driver_flags(Build *build) {
    Words flags = {0};
    const char *mirror = build->unit->mirror;
    words_add(&flags, arena_printf(&build->arena, PREFIX_MAP "%s=", mirror));
    /* Or else gcc would follow the mirror's links out of it, in a folder given by -isystem. */
    if (build->compiler.kind == COMPILER_GCC) words_add(&flags, "-fno-canonical-system-headers");
    bool takes_path = false;
    for (const char *const *flag = words_of(&build->flags); *flag; flag++) {
        Str word = str_of(*flag);
        if (word_matches(word, "-Xclang -Xpreprocessor")) {
            words_add(&flags, *flag);
        } else if (takes_path) {
            words_add(&flags, in_mirror(build, *flag));
            takes_path = false;
        } else {
            words_add(&flags, redirect_flag(build, *flag, &takes_path));
        }
        if (str_consume(&word, PREFIX_MAP) && path_is_absolute(word))
            words_add(&flags, arena_printf(&build->arena, PREFIX_MAP "%s%s", mirror, word.data));
    }
    flags.failed |= build->flags.failed;
    words_deinit(&build->flags);
    build->flags = flags;
}

void build_enter_mirror(Build *build) {
    if (!build->unit->mirror) return;
    if (build->compiler.kind == COMPILER_GCC || build->compiler.kind == COMPILER_CLANG)
        redirect_driver_flags(build);
    if (build->compiler.kind == COMPILER_RUSTC &&
        build->compiler.major_version >= REMAP_SCOPE_VERSION)
        words_add_all(&build->flags, WORDS("--remap-path-scope=macro",
                                           arena_printf(&build->arena, "--remap-path-prefix=%s=/",
                                                        build->unit->mirror)));
    const char *source = in_mirror(build, build->source);
    if (source) build->source = source;
    for (size_t i = 0; i < build->search_folders.list.count; i++) {
        const char *folder = in_mirror(build, build->search_folders.list.items[i]);
        if (folder) build->search_folders.list.items[i] = folder;
    }
}
