#include "inputs/toolchains/pgo.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"

#include <limits.h>

/* The first clang that joins -coverage-data-file to its value. */
#define JOINED_DATA_FILE_VERSION 17

#define USES_PROFILE "-fprofile-use -fprofile-use=* -fbranch-probabilities"
#define MAKES_PROFILE "-fprofile-generate* -fprofile-arcs -fcondition-coverage -fpath-coverage"

static bool uses_profile(const Build *build) {
    const char *last = words_find_last(&build->flags, USES_PROFILE " -fno-profile-use");
    return last && strcmp(last, "-fno-profile-use") != 0;
}

bool pgo_fixes_dump_base(const Build *build) {
    return build->compiler.kind == COMPILER_GCC &&
           (uses_profile(build) || words_find_last(&build->flags, MAKES_PROFILE));
}

static void add_naming_flags(Build *build, const char *const *flags) {
    for (size_t size; flags && *flags; flags += size) {
        size = flag_size(flags);
        if (word_matches(str_of(*flags), "-c -S -o* -dumpbase* -dumpdir -save-temps*"))
            for (size_t i = 0; i < size; i++) words_add(&build->naming_flags, flags[i]);
    }
}

/* clang needs the name only to put it in the code, as the file to write. */
static void name_clang_data_file(Build *build, const UnitCommand *command) {
    Str object = str_of(command->object ? command->object : build->unit->file);
    const char *path =
        arena_printf(&build->arena, "%.*s.gcda",
                     STR_ARG(str_take(object, object.size - path_extension(object).size)));
    if (build->compiler.major_version < JOINED_DATA_FILE_VERSION)
        words_add_all(&build->flags, WORDS("-Xclang", "-coverage-data-file", "-Xclang", path));
    else
        words_add_all(
            &build->flags,
            WORDS("-Xclang", arena_printf(&build->arena, "-coverage-data-file=%s", path)));
}

void pgo_configure(Build *build, const UnitCommand *command) {
    if (build->compiler.kind == COMPILER_CLANG && build->compiler.syntax == COMMAND_GNU &&
        words_find_last(&build->flags, "-fprofile-arcs") &&
        !words_find_last(&build->flags, "-fprofile-dir=*"))
        name_clang_data_file(build, command);
    if (!pgo_fixes_dump_base(build)) return;
    if (!command->compiler) words_add(&build->naming_flags, "-c");
    add_naming_flags(build, words_of(&command->flags));
    add_naming_flags(build, build->options->flags);
    /* The names also depend on whether the source is the command's only input. */
    if (command->has_other_inputs) words_add(&build->naming_flags, "/dev/null");
}

/* Adds the flags that the driver would give cc1 for the project's command. It prints them. */
static bool ask_for_names(Compilation *compilation, Words *names, Error *error) {
    Build *build = compilation->build;
    Words command = {0};
    words_add_all(&command, WORDS(build->compiler.name, "-###"));
    words_add_all(&command, words_of(&build->naming_flags));
    words_add_all(&command, WORDS("-xc", build->source));
    bool answered = command.failed ? FAIL_NO_MEMORY(error)
                                   : compilation_run(compilation, words_of(&command), error);
    words_deinit(&command);
    for (Str rest = buffer_view(&compilation->complaints), line; str_next_line(&rest, &line);) {
        if (!str_starts_with(line, " ") || !str_contains(line, " -dumpbase ")) continue;
        if (str_contains(line, " -auxbase")) break; /* before gcc 11, which we can't pass on */
        Words words = {0};
        words_split(&words, &build->arena, line);
        for (const char *const *word = words_of(&words); *word; word++)
            if (word_matches(str_of(*word), "-dumpdir -dumpbase -dumpbase-ext") && word[1])
                words_add_all(names, WORDS(word[0], word[1]));
        names->failed |= words.failed;
        words_deinit(&words);
        break;
    }
    return answered;
}

static Str value_after(const Words *names, const char *flag) {
    for (const char *const *word = words_of(names); *word && word[1]; word += 2)
        if (strcmp(*word, flag) == 0) return str_of(word[1]);
    return (Str){0};
}

static Str last_value(const Build *build, const char *patterns) {
    Str flag = str_of(words_find_last(&build->flags, patterns));
    str_cut(&flag, '=');
    return flag;
}

/* As gcc's mangle_path: the whole path as one file's name. */
static void add_mangled(Buffer *out, Str path) {
    while (path.size) {
        Str part = str_cut(&path, '/');
        buffer_str(out, str_is(part, "..") ? STR("^") : part);
        if (path.size) buffer_char(out, '#');
    }
}

/* The .gcda file, by the rules of gcc's coverage_init. `base` is the object's name, less its
 * extension, and `here` the working folder as gcc knows it. */
static const char *find_data_file(Build *build, Str base, Str here) {
    Arena *arena = &build->arena;
    Str store = last_value(build, "-fprofile-use=* -fprofile-dir=* -fprofile-generate=*");
    if (str_ends_with(store, ".gcda")) return path_join(arena, here, store);
    Buffer name = {0};
    if (store.size) buffer_printf(&name, "%.*s/", STR_ARG(store));
    if (store.size && !path_is_absolute(base)) {
        Str whole = str_of(path_join(arena, here, base));
        Str prefix = last_value(build, "-fprofile-prefix-path=*");
        if (prefix.size && str_consume(&whole, prefix.data)) str_consume(&whole, "/");
        add_mangled(&name, whole);
    } else {
        buffer_str(&name, base);
    }
    buffer_puts(&name, ".gcda");
    const char *path = path_join(arena, here, buffer_view(&name));
    arena->failed |= name.failed;
    buffer_deinit(&name);
    return path;
}

/* A profile that is kept in another folder has the working folder in its name. gcc spells that as
 * $PWD does, which has links resolved after `make -C` but not after `cd`, so both are tried. */
static void add_data_file(Compilation *compilation, const Words *names) {
    Build *build = compilation->build;
    Arena *arena = &build->arena;
    Str name = value_after(names, "-dumpbase");
    name.size -= MIN(name.size, value_after(names, "-dumpbase-ext").size);
    Str base = str_of(
        arena_printf(arena, "%.*s%.*s", STR_ARG(value_after(names, "-dumpdir")), STR_ARG(name)));
    char resolved[PATH_MAX], *spelled = arena_text(arena, str_of(build->unit->folder));
    if (!spelled || !realpath(spelled, resolved)) return;
    path_normalize(spelled);
    const char *path = NULL;
    for (const char *const *here = WORDS(resolved, spelled); *here; here++) {
        if (!file_is_same(*here, resolved)) continue;
        compilation->working_folder = arena_text(arena, str_of(*here));
        if (!(path = find_data_file(build, base, str_of(*here)))) return;
        manifest_add_optional_file(&compilation->parts[PART_MANIFEST], path);
        if (file_is_regular(path)) return;
    }
    compilation_note(compilation,
                     arena_printf(arena, "compiled without a profile, since there is no %s", path));
}

bool pgo_add_flags(Compilation *compilation, Words *flags, Error *error) {
    if (!pgo_fixes_dump_base(compilation->build)) return true;
    Words names = {0};
    bool answered = ask_for_names(compilation, &names, error);
    if (answered && uses_profile(compilation->build)) {
        if (names.list.count) add_data_file(compilation, &names);
        else
            compilation_note(compilation,
                             "compiled without its profile, which takes gcc 11 or later");
    }
    /* Without a -dumpdir, gcc would take the folder of our output. */
    if (names.list.count) words_add_all(flags, WORDS("-dumpdir", ""));
    words_add_all(flags, words_of(&names));
    flags->failed |= names.failed;
    words_deinit(&names);
    return answered;
}

void pgo_add_notes(Compilation *compilation) {
    if (str_contains(buffer_view(&compilation->complaints), "[-Wcoverage-mismatch]"))
        compilation_note(compilation,
                         "the profile does not fit some of the functions, and may be out of date");
}
