#include "base/text/path.h"

static bool has_drive(Str path) {
    return path.size > 2 && path.data[1] == ':' && is_letter(path.data[0]) &&
           (path.data[2] == '\\' || path.data[2] == '/');
}

/* Only a path that starts as on Windows has backslashes for slashes. Others may have them in names.
 */
bool path_is_of_windows(Str path) {
    if (path_is_absolute(path)) return false;
    return has_drive(path) || str_starts_with(path, "\\") || str_starts_with(path, ".\\") ||
           str_starts_with(path, "..\\");
}

Str path_name(Str path) {
    if (path_is_of_windows(path)) path = str_skip(path, str_find_last_char(path, '\\') + 1);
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
    if (folder.size == 0 || path_is_absolute(path) || has_drive(path))
        return arena_text(arena, path);
    const char *slash = path_is_of_windows(folder) && !str_contains(folder, "/") ? "\\" : "/";
    return arena_printf(arena, "%.*s%s%.*s", STR_ARG(folder),
                        str_ends_with(folder, slash) ? "" : slash, STR_ARG(path));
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

static char as_on_windows(char c) {
    return c == '\\' ? '/' : to_lower(c);
}

bool path_has_at(Str path, size_t at, Str part) {
    Str own = str_take(str_skip(path, at), part.size);
    if (own.size < part.size || !path_is_of_windows(path)) return str_equal(own, part);
    for (size_t i = 0; i < part.size; i++)
        if (as_on_windows(own.data[i]) != as_on_windows(part.data[i])) return false;
    return true;
}

bool path_ends_with(Str path, Str suffix) {
    if (suffix.size == 0 || suffix.size > path.size) return false;
    size_t start = path.size - suffix.size;
    return path_has_at(path, start, suffix) &&
           (start == 0 || path_has_at(path, start - 1, STR("/")));
}

Str path_from_folder(Str path, Str folder) {
    Str rest = str_skip(path, folder.size);
    bool is_within = folder.size && str_equal(str_take(path, folder.size), folder);
    return is_within && str_consume(&rest, "/") ? rest : path;
}

Str path_tail(Str path, size_t size) {
    Str tail = path;
    char slash = path_is_of_windows(path) && str_contains(path, "\\") ? '\\' : '/';
    while (tail.size > size && str_find_char(tail, slash) != STR_NONE) str_cut(&tail, slash);
    /* The mark of a cut takes two columns, so a shorter cut saves nothing. */
    return path.size - tail.size > 2 ? tail : path;
}

bool path_is_rust_library(Str path) {
    /* What rustc calls it, and that one's crates; and where distributions' builds have it. */
    return str_starts_with(path, "/rustc/") || str_starts_with(path, "/rust/deps/") ||
           str_starts_with(path, "/usr/src/rustc-") || str_contains(path, "/lib/rustlib/src/");
}

bool path_is_system_source(Str path) {
    /* Where a system keeps headers. */
    static const char *const roots[] = {"/usr/include/", "/usr/lib/"};
    /* What a toolchain brings, wherever it is installed. */
    static const char *const folders[] = {"/include/c++/", "/lib/gcc/"};
    static const char *const on_windows[] = {"/VC/Tools/MSVC/", "/Windows Kits/", "/vctools/crt/"};
    for (size_t at = 0; path_is_of_windows(path) && at < path.size; at++)
        for (size_t i = 0; i < COUNT_OF(on_windows); i++)
            if (path_has_at(path, at, str_of(on_windows[i]))) return true;
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts_with(path, roots[i])) return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (str_contains(path, folders[i])) return true;
    return path_is_rust_library(path);
}
