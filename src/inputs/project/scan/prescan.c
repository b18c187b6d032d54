#include "inputs/project/scan/prescan.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"
#include "names/parts.h"

/* How far after a name its body may start. */
#define MAX_DECLARATOR_SIZE 2048

typedef struct ScannedFile {
    const char *path;
    bool mentions, defines, is_typed;
    bool is_reported; /* by prescan_has_new_definition */
    SourceIncludes includes;
    unsigned visit;
    struct ScannedFile *next_to_visit;
} ScannedFile;

void prescan_init(Prescan *prescan, Str name, Str file, Watch *watch) {
    *prescan = (Prescan){.watch = watch, .file = file};
    NameParts parts = name_parse(name);
    NameSegment scope = name_take_last_segment(&parts.scopes);
    prescan->word = segment_identifier(&parts.own);
    if (!scope.parameters.size) prescan->scope = segment_identifier(&scope);
}

bool prescan_has_failed(const Prescan *prescan) {
    return prescan->arena.failed || prescan->text.failed || prescan->path.failed;
}

bool prescan_deinit(Prescan *prescan) {
    bool whole = !prescan_has_failed(prescan);
    str_map_deinit(&prescan->files);
    buffer_deinit(&prescan->text);
    buffer_deinit(&prescan->path);
    arena_deinit(&prescan->arena);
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

/* `struct NAME {`, `class NAME final : Base {`, or the end of `typedef struct {…} NAME;`. */
static bool defines_type(Str before, Str rest) {
    if (rest.size && is_in_identifier(rest.data[0])) return false;
    rest = str_trim_left(rest);
    if (str_consume(&rest, "final")) rest = str_trim_left(rest);
    if (str_starts_with(rest, ";") || str_starts_with(rest, ","))
        return str_ends_with(str_trim_right(before), "}");
    if (!str_starts_with(rest, "{") && (!str_starts_with(rest, ":") || str_starts_with(rest, "::")))
        return false;
    Str line = str_skip(before, str_find_last_char(before, '\n') + 1);
    return str_contains(line, "struct") || str_contains(line, "class") ||
           str_contains(line, "union");
}

static bool defines_word(const Prescan *prescan, Str text) {
    if (!prescan->word.size || (prescan->scope.size && str_find(text, prescan->scope) == STR_NONE))
        return false;
    bool is_operator = str_is(prescan->word, "operator");
    const char *start = text.data;
    for (size_t at; (at = str_find(text, prescan->word)) != STR_NONE;) {
        bool starts_word = at == 0 || !is_in_identifier(text.data[at - 1]);
        text = str_skip(text, at + prescan->word.size);
        Str rest = is_operator ? str_skip(text, str_find_char(text, '(')) : text;
        if (starts_word &&
            (prescan->seeks_type
                 ? defines_type(str_between(start, text.data - prescan->word.size), text)
                 : leads_to_body(rest, str_equal(prescan->word, prescan->scope))))
            return true;
    }
    return false;
}

static ScannedFile *read_file(Prescan *prescan, const char *path) {
    prescan->text.size = 0;
    ScannedFile *file =
        read_source(path, &prescan->text) ? arena_new(&prescan->arena, ScannedFile, 1) : NULL;
    if (!file) return NULL;
    Str text = str_skip_bom(buffer_view(&prescan->text));
    *file = (ScannedFile){
        .path = path,
        .mentions = prescan->word.size && str_find_ignoring_case(text, prescan->word) != STR_NONE,
        .defines = defines_word(prescan, text),
        .is_typed = prescan->file.size && file_answers_to(str_of(path), prescan->file),
        .includes = source_includes_read(text, &prescan->arena),
    };
    return file;
}

/* NULL if there is no such file. Either answer is remembered. */
static ScannedFile *find_file(Prescan *prescan, Str folder, Str name) {
    prescan->path.size = 0;
    if (!path_is_absolute(name)) buffer_printf(&prescan->path, "%.*s/", STR_ARG(folder));
    buffer_str(&prescan->path, name);
    buffer_text(&prescan->path);
    if (prescan->path.failed) return NULL;
    path_normalize(prescan->path.data);
    const MapValue *known = str_map_find(&prescan->files, str_of(prescan->path.data));
    if (known) return known->pointer;
    const char *path = arena_text(&prescan->arena, str_of(prescan->path.data));
    MapValue *slot = path ? str_map_insert(&prescan->files, str_of(path), NULL) : NULL;
    prescan->arena.failed |= !slot;
    return slot ? (slot->pointer = read_file(prescan, path)) : NULL;
}

static ScannedFile *find_included(Prescan *prescan, const ScannedFile *from, Str include,
                                  const Words *folders) {
    Str name = str_skip(include, 1);
    ScannedFile *file =
        include.data[0] == '"' ? find_file(prescan, path_folder(str_of(from->path)), name) : NULL;
    for (const char *const *folder = words_of(folders); !file && *folder; folder++)
        file = find_file(prescan, str_of(*folder), name);
    return file;
}

bool prescan_source_defines(Prescan *prescan, const TranslationUnit *unit) {
    const ScannedFile *source = find_file(prescan, STR(""), str_of(unit->file));
    return source && source->defines;
}

static void enqueue(const Prescan *prescan, ScannedFile *after, ScannedFile *file) {
    if (!file || file->visit == prescan->visit) return;
    file->visit = prescan->visit;
    file->next_to_visit = after->next_to_visit;
    after->next_to_visit = file;
}

/* Chains to `source` each file that the unit reaches. */
static void follow_includes(Prescan *prescan, const TranslationUnit *unit, ScannedFile *source) {
    source->visit = ++prescan->visit;
    source->next_to_visit = NULL;
    Arena arena = {0};
    UnitCommand command;
    Words folders = {0}, forced = {0};
    /* A command that can't be read is reported when the unit is compiled. */
    Error problem = {0};
    unit_read_command(unit, &command, &arena, prescan->watch, &problem);
    arena.failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    flags_search_folders(words_of(&command.flags), unit, &folders, &arena);
    flags_forced_includes(words_of(&command.flags), unit->folder, &forced, &arena);
    for (const char *const *path = words_of(&forced); *path; path++)
        if (file_is_header(str_of(*path)))
            enqueue(prescan, source, find_file(prescan, STR(""), str_of(*path)));
    for (ScannedFile *file = source; file; file = file->next_to_visit)
        for (Str rest = file->includes.names, include; str_next_line(&rest, &include);)
            enqueue(prescan, file, find_included(prescan, file, include, &folders));
    prescan->arena.failed |= arena.failed || folders.failed || forced.failed;
    words_deinit(&folders);
    words_deinit(&forced);
    words_deinit(&command.flags);
    arena_deinit(&arena);
}

Likelihood prescan_rate_unit(Prescan *prescan, const TranslationUnit *unit, bool *has_file) {
    ScannedFile *source = find_file(prescan, STR(""), str_of(unit->file));
    *has_file = false;
    if (!source) return LIKELY_NOT;
    follow_includes(prescan, unit, source);
    bool mentions = false, header_mentions = false, header_defines = false, source_defines = false;
    for (const ScannedFile *file = source; file; file = file->next_to_visit) {
        Str path = str_of(file->path);
        bool is_source =
            file == source || (language_of_file(path) != LANGUAGE_NONE && !file_is_header(path));
        *has_file |= file->is_typed;
        *(is_source ? &mentions : &header_mentions) |= file->mentions;
        *(is_source ? &source_defines : &header_defines) |= file->defines;
    }
    if (source_defines)
        return source->defines ? LIKELY_SOURCE_DEFINES : LIKELY_INCLUDED_SOURCE_DEFINES;
    if (header_defines) return mentions ? LIKELY_HEADER_DEFINES_AND_USES : LIKELY_HEADER_DEFINES;
    if (mentions) return LIKELY_MENTIONS;
    return header_mentions ? LIKELY_HEADER_MENTIONS : LIKELY_NOT;
}

bool prescan_add_files(Prescan *prescan, const TranslationUnit *unit, Words *paths) {
    ScannedFile *source = find_file(prescan, STR(""), str_of(unit->file));
    if (source) follow_includes(prescan, unit, source);
    bool is_whole = true;
    for (const ScannedFile *file = source; file; file = file->next_to_visit) {
        words_add(paths, file->path);
        is_whole &= !file->includes.has_more;
    }
    return is_whole;
}

SourceIncludes prescan_includes(Prescan *prescan, const char *path) {
    const ScannedFile *file = find_file(prescan, STR(""), str_of(path));
    return file ? file->includes : (SourceIncludes){0};
}

bool prescan_has_new_definition(Prescan *prescan, const TranslationUnit *unit) {
    ScannedFile *source = find_file(prescan, STR(""), str_of(unit->file));
    if (source) follow_includes(prescan, unit, source);
    bool has_new = false;
    for (ScannedFile *file = source; file; file = file->next_to_visit) {
        has_new |= file->defines && !file->is_reported && (file->is_typed || !prescan->file.size);
        file->is_reported = true;
    }
    return has_new;
}
