#include "inputs/toolchains/build/hidden_inputs.h"

#include "base/system/file.h"
#include "base/text/path.h"

#include <dirent.h>

/* A flag that has a file of a fixed name read, from the folder that it names or the working one. */
static const struct {
    const char *flag, *name;
} implied_files[] = {
    {"-fprofile-use", "default.profdata"},
    {"-fprofile-instr-use", "default.profdata"},
    {"-fauto-profile", "fbdata.afdo"},
    {"-B", "specs"},
    {"-B", "as"},
};

static void add_implied(Buffer *manifest, Str flag, Str value, Str folder, Arena *arena) {
    for (size_t i = 0; i < COUNT_OF(implied_files); i++) {
        if (!str_is(flag, implied_files[i].flag)) continue;
        const char *place = path_join(arena, folder, value);
        const char *path = path_join(arena, str_of(place), str_of(implied_files[i].name));
        if (path) manifest_add_optional_file(manifest, path);
    }
}

static void add_prebuilt_modules(Buffer *manifest, const char *folder, Arena *arena) {
    DIR *stream = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        Str name = str_of(entry->d_name);
        const char *path =
            str_ends_with(name, ".pcm") ? path_join(arena, str_of(folder), name) : NULL;
        if (path) manifest_add_file(manifest, path);
    }
    if (stream) closedir(stream);
}

/* Too many flags name a file to list, and LLVM's own and each plugin's add more. So every file
 * counts that is named by a word, or by a part of one after `=` or between commas. */
static void add_named_files(Buffer *manifest, Str word, Str folder, Arena *arena) {
    for (Str rest = word; rest.size; str_cut(&rest, '=')) {
        for (Str list = rest; list.size && list.data[0] != '-';) {
            const char *path = path_join(arena, folder, str_cut(&list, ','));
            if (path && file_is_regular(path)) manifest_add_file(manifest, path);
        }
    }
}

void manifest_add_hidden_inputs(Buffer *manifest, const char *const *flags, const char *folder,
                                Arena *arena) {
    for (; *flags; flags++) {
        Str value = str_of(*flags);
        /* A macro may name a file, such as a log, that the compiler never opens. */
        if (word_matches(value, "-D -dump*") && flags[1]) flags++;
        if (word_matches(value, "-D* -dump*")) continue;
        add_named_files(manifest, value, str_of(folder), arena);
        Str flag = str_consume(&value, "-B") ? STR("-B") : str_cut(&value, '=');
        if (str_is(flag, "-B") && !value.size) value = str_of(flags[1]);
        add_implied(manifest, flag, value, str_of(folder), arena);
        if (str_is(flag, "-fprebuilt-module-path"))
            add_prebuilt_modules(manifest, path_join(arena, str_of(folder), value), arena);
    }
}
