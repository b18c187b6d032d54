#include "inputs/project/clues.h"

#include "base/path.h"
#include "inputs/toolchains/flags.h"
#include "names/scopes.h"

/* How far after a name its body may start. */
#define MAX_DECLARATOR_SIZE 2048

typedef struct SourceFile {
    const char *path;
    bool mentions, defines, is_typed;
    Str includes; /* each name with its opening quote or bracket, and a newline after it */
    unsigned visit;
    struct SourceFile *next_to_visit;
} SourceFile;

void clues_init(Clues *clues, Str name, Str file, Watch *watch) {
    *clues = (Clues){.watch = watch, .file = file};
    Str part = name_take_last_part(&name);
    /* A full name may start with the type that it returns. */
    if (!name.size && !str_contains(part, "operator")) {
        Str head = str_take(part, MIN(str_find_char(part, '('), str_find_char(part, '<')));
        part = str_skip(part, str_find_last_char(head, ' ') + 1);
    }
    clues->word = name_identifier(part);
    Str scope = name_take_last_part(&name);
    scope = str_take(scope, str_find_char(scope, '<'));
    if (!str_ends_with(scope, ")"))
        clues->scope = name_identifier(str_skip(scope, str_find_last_char(scope, ' ') + 1));
}

bool clues_deinit(Clues *clues) {
    bool whole = !clues->arena.failed && !clues->text.failed && !clues->path.failed;
    str_map_deinit(&clues->files);
    buffer_deinit(&clues->text);
    buffer_deinit(&clues->path);
    arena_deinit(&clues->arena);
    return whole;
}

/* Whether what follows a name is parameters, and then a body or a constructor's initialisers. */
static bool leads_to_body(Str rest, bool is_constructor) {
    rest = str_take(str_trim_left(rest), MAX_DECLARATOR_SIZE);
    if (!str_starts_with(rest, "(")) return false;
    int depth = 0;
    for (size_t at = 0; at < rest.size && depth >= 0; at++) {
        char c = rest.data[at];
        depth += (c == '(') - (c == ')');
        if (depth != 0) continue;
        if (c == '{' || (c == ':' && is_constructor)) return true;
        if (c == ';' || c == ',' || c == '=' || c == '}' || c == '#' || c == '"') return false;
    }
    return false;
}

static bool defines_word(const Clues *clues, Str text) {
    if (!clues->word.size || (clues->scope.size && str_find(text, clues->scope) == STR_NONE))
        return false;
    bool is_operator = str_is(clues->word, "operator");
    for (size_t at; (at = str_find(text, clues->word)) != STR_NONE;) {
        bool starts_word = at == 0 || !is_in_identifier(text.data[at - 1]);
        text = str_skip(text, at + clues->word.size);
        Str rest = is_operator ? str_skip(text, str_find_char(text, '(')) : text;
        if (starts_word && leads_to_body(rest, str_equal(clues->word, clues->scope))) return true;
    }
    return false;
}

static Str read_includes(Clues *clues, Str text) {
    Buffer names = {0};
    for (Str line; str_next_line(&text, &line);) {
        line = str_trim_left(line);
        if (!str_consume(&line, "#")) continue;
        line = str_trim_left(line);
        if (!str_consume(&line, "include")) continue;
        line = str_trim_left(line);
        if (!line.size || (line.data[0] != '"' && line.data[0] != '<')) continue;
        Str name = str_skip(line, 1);
        buffer_printf(
            &names, "%c%.*s\n", line.data[0],
            STR_ARG(str_take(name, str_find_char(name, line.data[0] == '"' ? '"' : '>'))));
    }
    Str copy = arena_str(&clues->arena, buffer_view(&names));
    clues->arena.failed |= names.failed;
    buffer_deinit(&names);
    return copy;
}

static SourceFile *read_file(Clues *clues, const char *path) {
    clues->text.size = 0;
    SourceFile *file =
        read_source(path, &clues->text) ? arena_new(&clues->arena, SourceFile, 1) : NULL;
    if (!file) return NULL;
    Str text = str_skip_bom(buffer_view(&clues->text));
    *file = (SourceFile){
        .path = path,
        .mentions = clues->word.size && str_find_ignoring_case(text, clues->word) != STR_NONE,
        .defines = defines_word(clues, text),
        .is_typed = clues->file.size && file_answers_to(str_of(path), clues->file),
        .includes = read_includes(clues, text),
    };
    return file;
}

/* NULL if there is no such file. Either answer is remembered. */
static SourceFile *find_file(Clues *clues, Str folder, Str name) {
    clues->path.size = 0;
    if (!path_is_absolute(name)) buffer_printf(&clues->path, "%.*s/", STR_ARG(folder));
    buffer_str(&clues->path, name);
    buffer_text(&clues->path);
    if (clues->path.failed) return NULL;
    path_normalize(clues->path.data);
    const MapValue *known = str_map_find(&clues->files, str_of(clues->path.data));
    if (known) return known->pointer;
    const char *path = arena_text(&clues->arena, str_of(clues->path.data));
    MapValue *slot = path ? str_map_insert(&clues->files, str_of(path), NULL) : NULL;
    clues->arena.failed |= !slot;
    return slot ? (slot->pointer = read_file(clues, path)) : NULL;
}

static SourceFile *find_included(Clues *clues, const SourceFile *from, Str include,
                                 const Words *folders) {
    Str name = str_skip(include, 1);
    SourceFile *file =
        include.data[0] == '"' ? find_file(clues, path_folder(str_of(from->path)), name) : NULL;
    for (const char *const *folder = words_of(folders); !file && *folder; folder++)
        file = find_file(clues, str_of(*folder), name);
    return file;
}

bool clues_source_defines(Clues *clues, const Unit *unit) {
    const SourceFile *source = find_file(clues, STR(""), str_of(unit->file));
    return source && source->defines;
}

static void enqueue(const Clues *clues, SourceFile *after, SourceFile *file) {
    if (!file || file->visit == clues->visit) return;
    file->visit = clues->visit;
    file->next_to_visit = after->next_to_visit;
    after->next_to_visit = file;
}

/* Chains to `source` each file that the unit reaches. */
static void follow_includes(Clues *clues, const Unit *unit, SourceFile *source) {
    source->visit = ++clues->visit;
    source->next_to_visit = NULL;
    Arena arena = {0};
    UnitCommand command;
    Words folders = {0}, forced = {0};
    /* A command that can't be read is reported when the unit is compiled. */
    Error problem = {0};
    unit_read_command(unit, &command, &arena, clues->watch, &problem);
    arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    flags_search_folders(words_of(&command.flags), unit, &folders, &arena);
    flags_hidden_inputs(words_of(&command.flags), unit->folder, &forced, &arena);
    for (const char *const *path = words_of(&forced); *path; path++)
        if (file_is_header(str_of(*path)))
            enqueue(clues, source, find_file(clues, STR(""), str_of(*path)));
    for (SourceFile *file = source; file; file = file->next_to_visit)
        for (Str rest = file->includes, include; str_next_line(&rest, &include);)
            enqueue(clues, file, find_included(clues, file, include, &folders));
    clues->arena.failed |= arena.failed || folders.failed || forced.failed;
    words_deinit(&folders);
    words_deinit(&forced);
    words_deinit(&command.flags);
    arena_deinit(&arena);
}

Clue clues_of_unit(Clues *clues, const Unit *unit, bool *has_file) {
    SourceFile *source = find_file(clues, STR(""), str_of(unit->file));
    *has_file = false;
    if (!source) return CLUE_NONE;
    follow_includes(clues, unit, source);
    bool mentions = false, header_defines = false, source_defines = false;
    for (const SourceFile *file = source; file; file = file->next_to_visit) {
        Str path = str_of(file->path);
        bool is_source =
            file == source || (language_of_file(path) != LANGUAGE_NONE && !file_is_header(path));
        *has_file |= file->is_typed;
        mentions |= is_source && file->mentions;
        *(is_source ? &source_defines : &header_defines) |= file->defines;
    }
    if (source_defines) return source->defines ? CLUE_SOURCE_DEFINES : CLUE_INCLUDED_SOURCE_DEFINES;
    if (header_defines) return mentions ? CLUE_HEADER_DEFINES_AND_USES : CLUE_HEADER_DEFINES;
    return mentions ? CLUE_MENTIONS : CLUE_NONE;
}
