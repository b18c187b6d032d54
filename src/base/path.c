#include "base/path.h"

Str path_name(Str path) {
    size_t slash = str_find_last_char(path, '/');
    return slash == STR_NONE ? path : str_skip(path, slash + 1);
}

Str path_folder(Str path) {
    size_t slash = str_find_last_char(path, '/');
    return slash == STR_NONE ? STR(".") : str_take(path, MAX(slash, 1));
}

Str path_extension(Str path) {
    Str name = path_name(path);
    return str_skip(name, str_find_last_char(name, '.'));
}

size_t path_find_line_colon(Str text) {
    for (size_t at = 1; at + 1 < text.size; at++) {
        if (text.data[at] != ':' || !is_digit(text.data[at + 1])) continue;
        size_t end = at + 1;
        while (end < text.size && (is_digit(text.data[end]) || text.data[end] == ':')) end++;
        if (end == text.size || text.data[end - 1] == ':') return at;
        char next = text.data[end];
        if (!is_letter(next) && !(next & 0x80) && !strchr("/\\.-_+", next)) return at;
        at = end - 1;
    }
    return STR_NONE;
}

char *path_join(Arena *arena, Str folder, Str path) {
    if (folder.size == 0 || path_is_absolute(path)) return arena_text(arena, path);
    return arena_printf(arena, "%.*s%s%.*s", STR_ARG(folder), str_ends_with(folder, "/") ? "" : "/",
                        STR_ARG(path));
}

void path_normalize(char *path) {
    Str rest = str_of(path);
    if (rest.size == 0) return;
    char *start = path + path_is_absolute(rest);
    char *end = start;
    while (rest.size) {
        Str part = str_cut(&rest, '/');
        Str previous = path_name(str_between(start, end));
        bool goes_up = str_is(part, "..");
        if (goes_up && previous.size && !str_is(previous, "..")) {
            end -= previous.size;
            if (end > start) end--;
        } else if (part.size && !str_is(part, ".") && !(goes_up && start > path)) {
            if (end > start) *end++ = '/';
            memmove(end, part.data, part.size);
            end += part.size;
        }
    }
    if (end == path) *end++ = '.';
    *end = '\0';
}

bool path_ends_with(Str path, Str suffix) {
    if (suffix.size == 0 || suffix.size > path.size) return false;
    size_t start = path.size - suffix.size;
    return str_equal(str_skip(path, start), suffix) && (start == 0 || path.data[start - 1] == '/');
}

Str path_from_folder(Str path, Str folder) {
    Str rest = str_skip(path, folder.size);
    bool is_within = folder.size && str_equal(str_take(path, folder.size), folder);
    return is_within && str_consume(&rest, "/") ? rest : path;
}

Str path_tail(Str path, size_t size) {
    Str tail = path;
    while (tail.size > size && str_contains(tail, "/")) str_cut(&tail, '/');
    /* The mark of a cut takes two columns, so a shorter cut saves nothing. */
    return path.size - tail.size > 2 ? tail : path;
}

bool path_is_system_source(Str path) {
    /* Where a system keeps headers, and what rustc calls its library and that one's crates. */
    static const char *const roots[] = {"/usr/include/", "/usr/lib/", "/rustc/", "/rust/deps/"};
    /* What a toolchain brings, wherever it is installed. */
    static const char *const folders[] = {"/include/c++/", "/lib/gcc/", "/lib/rustlib/src/"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts_with(path, roots[i])) return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (str_contains(path, folders[i])) return true;
    return false;
}
