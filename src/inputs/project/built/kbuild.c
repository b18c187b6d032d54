#include "inputs/project/built/kbuild.h"

#include "base/arena_text.h"
#include "inputs/toolchains/build/dependencies.h"

/* A command as the shell got it, from the value of a Make variable. */
static const char *unescape(Str value, Arena *arena) {
    Buffer command = {0};
    while (value.size) {
        if (str_consume(&value, "$(pound)") || str_consume(&value, "\\#")) {
            buffer_char(&command, '#');
            continue;
        }
        buffer_char(&command, value.data[0]);
        value = str_skip(value, str_starts_with(value, "$$") ? 2 : 1);
    }
    return arena_take_text(arena, &command);
}

/* header-line: (PATH | "$(wildcard " PATH ")") "\"
 * The second form is an empty file that is touched when one option of the configuration changes. It
 * exists only if that option has ever been set. */
static void read_headers(Str *lines, OutputRecord *record, Arena *arena) {
    for (Str line; str_next_line(lines, &line) && str_ends_with(line, "\\");) {
        line = str_trim(str_take(line, line.size - 1));
        bool is_option = str_consume(&line, "$(wildcard ");
        char *path =
            path_join(arena, str_of(record->folder), is_option ? str_cut(&line, ')') : line);
        if (!path) return;
        path_normalize(path);
        if (!is_option || file_is_regular(path)) words_add(&record->inputs, path);
    }
    record->has_headers = true;
}

/* assignment: ("savedcmd_" | "cmd_" | "deps_" | "source_") OBJECT " := " VALUE */
static void read_assignments(Str lines, OutputRecord *record, Arena *arena) {
    for (Str line; str_next_line(&lines, &line);) {
        Str name = str_cut(&line, ' ');
        if (!str_consume(&line, ":= ")) continue;
        if (word_matches(name, "savedcmd_* cmd_*")) record->recipe = unescape(line, arena);
        else if (str_starts_with(name, "deps_") && str_is(line, "\\"))
            read_headers(&lines, record, arena);
    }
}

bool kbuild_describe(const char *folder, const char *object, FileIdentity identity,
                     OutputRecord *record, Arena *arena) {
    const char *file = arena_printf(arena, "%.*s/.%s.cmd", STR_ARG(path_folder(str_of(object))),
                                    path_name(str_of(object)).data);
    FileIdentity written;
    if (!file || !file_identify(file, &written)) return false;
    Buffer text = {0};
    record->folder = folder;
    record->recipe_file = record->log = file;
    if (read_source(file, &text)) read_assignments(buffer_view(&text), record, arena);
    if (written.modified_ns < identity.modified_ns)
        record->doubt = "it is newer than the .cmd file that records its command";
    arena->failed |= text.failed;
    buffer_deinit(&text);
    return true;
}
