#include "stacktrace/source_map.h"

#include "base/text/path.h"

static Str without_last_slashes(Str folder) {
    while (str_ends_with(folder, "/") || str_ends_with(folder, "\\")) folder.size--;
    return folder;
}

bool source_map_init(SourceMap *map, const char *const *rules, Arena *arena, Error *error) {
    *map = (SourceMap){0};
    while (rules && rules[map->count]) map->count++;
    map->moves = arena_new(arena, SourceMove, map->count);
    for (size_t i = 0; map->moves && i < map->count; i++) {
        if (!strchr(rules[i], '=') || *rules[i] == '=')
            return FAIL(error, STRATA_BAD_INPUT, "the source map '%s' is not of the form OLD=NEW",
                        rules[i]);
        Str to = arena_str(arena, str_of(rules[i]));
        Str from = str_cut(&to, '=');
        map->moves[i] =
            (SourceMove){without_last_slashes(from), to.size ? without_last_slashes(to) : STR(".")};
    }
    return !arena->failed || FAIL_NO_MEMORY(error);
}

const char *source_map_apply(const SourceMap *map, const char *path, Arena *arena) {
    const SourceMove *best = NULL;
    Str whole = str_of(path);
    for (const SourceMove *move = map->moves; move < map->moves + map->count; move++) {
        size_t size = move->from.size;
        if (path_has_at(whole, 0, move->from) &&
            (size == whole.size || path_has_at(whole, size, STR("/"))) &&
            (!best || size >= best->from.size))
            best = move;
    }
    char *moved =
        best ? arena_printf(arena, "%.*s%s", STR_ARG(best->to), path + best->from.size) : NULL;
    if (!moved) return path;
    for (char *c = moved + best->to.size; path_is_of_windows(whole) && (c = strchr(c, '\\'));)
        *c = '/';
    return moved;
}
