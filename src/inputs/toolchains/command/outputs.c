#include "inputs/toolchains/command/outputs.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"

static const char *with_extension(Str path, const char *extension, Arena *arena) {
    Str stem = str_take(path, path.size - path_extension(path).size);
    return arena_printf(arena, "%.*s%s", STR_ARG(stem), extension);
}

/* The file in `-Wp,-MD,FILE`, which is how the kernel asks for one; or NULL. */
static const char *dependency_file_passed_on(Str flag, Arena *arena) {
    while (flag.size)
        if (word_matches(str_cut(&flag, ','), "-MD -MMD -MF"))
            return arena_text(arena, str_cut(&flag, ','));
    return NULL;
}

Outputs outputs_of(const UnitCommand *command, Arena *arena) {
    Outputs outputs = {0};
    bool compiles = false, stops_early = false, lists_headers = false;
    const char *list = NULL, *named = NULL;
    for (const char *const *flags = words_of(&command->flags); *flags; flags += flag_size(flags)) {
        Str flag = str_of(*flags);
        if (str_is(flag, "-c")) compiles = true;
        else if (word_matches(flag, "-S -E -M -MM -fsyntax-only --precompile")) stops_early = true;
        else if (word_matches(flag, "-MD -MMD")) lists_headers = true;
        else if (str_consume(&flag, "-MF")) list = flag.size ? flag.data : flags[1];
        else if (str_starts_with(flag, "-Wp,") && str_contains(flag, ",-M"))
            outputs.dependency_file = dependency_file_passed_on(flag, arena);
        else if (!word_matches(flag, "-objc* -object*") && str_consume(&flag, "-o"))
            named = flag.size ? flag.data : flags[1];
    }
    /* cl's output may be a folder. */
    bool is_folder = str_ends_with(str_of(named), "/");
    Str name = named && !is_folder ? str_of(named) : path_name(str_of(command->source));
    if (is_folder) name = str_of(path_join(arena, str_of(named), name));
    const char *extension = command->syntax == COMMAND_CL ? ".obj" : ".o";
    if (compiles && !stops_early)
        outputs.object = named && !is_folder ? named : with_extension(name, extension, arena);
    if (lists_headers && !outputs.dependency_file)
        outputs.dependency_file = list ? list : with_extension(name, ".d", arena);
    return outputs;
}
