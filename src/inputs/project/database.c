/* compile_commands.json, as clang's "JSON Compilation Database Format Specification" has it. */
#include "inputs/project/project.h"

#include "base/text/encoding.h"
#include "base/text/path.h"
#include "inputs/toolchains/command/recorded.h"

#include <jansson.h>
#include <limits.h>

#define MAX_DATABASE_SIZE GIB

typedef struct {
    TranslationUnits *units;
    Arena *arena;
    Str folder; /* the database's own, for relative paths */
    Str root;   /* what the names of units leave out */
} DatabaseReader;

static Str text_of(const json_t *value) {
    return (Str){json_string_value(value), json_string_length(value)};
}

static bool read_tokens(const json_t *entry, ShellTokens *tokens, Arena *arena, Error *error) {
    const json_t *arguments = json_object_get(entry, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *word = json_array_get(arguments, i);
        if (!json_is_string(word))
            return FAIL(error, STRATA_BAD_INPUT,
                        "\"arguments\" holds something that is not a string");
        shell_add_argument(tokens, arena, text_of(word));
    }
    bool is_closed = json_array_size(arguments) ||
                     shell_split(tokens, arena, text_of(json_object_get(entry, "command")));
    if (arena->failed) return FAIL_NO_MEMORY(error);
    if (!is_closed) return FAIL(error, STRATA_BAD_INPUT, "a quote in \"command\" is not closed");
    /* `ninja -t compdb` gives each phony target an empty command. */
    return tokens->count || json_is_string(json_object_get(entry, "command")) ||
           FAIL(error, STRATA_BAD_INPUT, "has no \"command\" string or \"arguments\" array");
}

static const char *short_name(const DatabaseReader *reader, const char *file) {
    char *name = arena_text(reader->arena, str_of(file));
    if (!name) return NULL;
    path_normalize(name);
    return path_from_folder(str_of(name), reader->root).data;
}

static bool add_unit(const DatabaseReader *reader, const json_t *entry, const ShellTokens *tokens,
                     Error *error) {
    Str file = text_of(json_object_get(entry, "file"));
    if (!tokens->count) return true;
    if (!file.size) return FAIL(error, STRATA_BAD_INPUT, "has no \"file\"");
    TranslationUnit unit = {0};
    Arena *arena = reader->arena;
    unit.folder = path_join(arena, reader->folder, text_of(json_object_get(entry, "directory")));
    unit.file = path_join(arena, str_of(unit.folder), file);
    unit_set_command(&unit, tokens, arena);
    if (arena->failed) return FAIL_NO_MEMORY(error);
    if (unit.language == LANGUAGE_NONE) return true;
    unit.name = short_name(reader, unit.file);
    /* bear writes each command as it was executed, which no build system does. */
    unit.was_traced =
        path_is_absolute(file) &&
        path_is_absolute(text_of(json_array_get(json_object_get(entry, "arguments"), 0)));
    return (!arena->failed && array_push(reader->units, unit)) || FAIL_NO_MEMORY(error);
}

static bool read_entries(const DatabaseReader *reader, const json_t *entries, Error *error) {
    if (!json_is_array(entries))
        return FAIL(error, STRATA_BAD_INPUT, "is not a JSON array of compile commands");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        ShellTokens tokens = {0};
        bool added = read_tokens(entry, &tokens, reader->arena, error) &&
                     add_unit(reader, entry, &tokens, error);
        array_deinit(&tokens);
        if (!added) {
            error_prefix(error, "entry %zu", i + 1);
            return false;
        }
    }
    return reader->units->count || FAIL(error, STRATA_BAD_INPUT, "lists no C or C++ file");
}

static json_t *parse_file(const char *path, Error *error) {
    Buffer content = {0};
    json_t *parsed = NULL;
    if (text_read_file(path, MAX_DATABASE_SIZE, &content, error)) {
        Str text = str_skip_bom(buffer_view(&content));
        json_error_t problem;
        parsed = json_loadb(text.data, text.size, 0, &problem);
        if (!parsed && json_error_code(&problem) == json_error_out_of_memory)
            error_set_no_memory(error);
        else if (!parsed)
            error_set(error, STRATA_BAD_INPUT, "%s:%d:%d: not valid JSON: %s", path, problem.line,
                      problem.column, problem.text);
    }
    buffer_deinit(&content);
    return parsed;
}

bool units_read_database(TranslationUnits *units, Arena *arena, const char *path, Error *error) {
    char folder[PATH_MAX];
    const char *given = arena_text(arena, path_folder(str_of(path)));
    if (!given) return FAIL_NO_MEMORY(error);
    if (!realpath(given, folder)) return FAIL_ERRNO(error, given);
    DatabaseReader reader = {units, arena, str_of(folder), str_of(folder)};
    if (str_is(path_name(reader.root), "build")) reader.root = path_folder(reader.root);

    json_t *entries = parse_file(path, error);
    if (!entries) return false;
    bool done = read_entries(&reader, entries, error);
    if (!done) error_prefix(error, "%s", path);
    json_decref(entries);
    return done;
}
