#include "reports/why/name_set.h"

#include "base/arena_text.h"
#include "names/brackets.h"

/* How a listing says that only some of a thing is meant. */
#define PIECE " (bytes"

/* The size of the private member of the C++ library that a text starts with, and of the `.` or `->`
 * before it; or 0. */
static size_t private_member_size(Str text) {
    Str rest = text;
    if (!str_consume(&rest, ".") && !str_consume(&rest, "->")) return 0;
    bool is_several = str_consume(&rest, "{");
    if (!str_starts_with(rest, "_M_") && !str_starts_with(rest, "__")) return 0;
    if (is_several) rest = str_skip(rest, str_find_char(rest, '}'));
    if (is_several) str_consume(&rest, "}");
    while (rest.size && is_in_identifier(rest.data[0])) rest = str_skip(rest, 1);
    return text.size - rest.size;
}

static size_t private_members_size(Str text) {
    size_t total = 0;
    for (size_t size; (size = private_member_size(str_skip(text, total)));) total += size;
    return total;
}

/* Appends `rows[i].x` for `rows._M_impl._M_start[i].x`. Returns whether the name is of a hidden
 * part of what was appended. */
static bool append_as_in_source(Buffer *out, Str name) {
    Str rest = str_take(name, str_find(name, STR(PIECE)));
    bool is_piece = rest.size < name.size, ends_in_private = false;
    while (rest.size) {
        size_t size = private_members_size(rest);
        ends_in_private = size > 0;
        if (!size) buffer_char(out, rest.data[0]);
        /* An element of a container that is reached through a pointer. */
        if (size && rest.data[0] == '-' && str_starts_with(str_skip(rest, size), "["))
            buffer_puts(out, "[0]");
        rest = str_skip(rest, MAX(size, 1));
    }
    return is_piece || (ends_in_private && name.data[0] != '*');
}

void name_set_add(NameSet *names, Str name) {
    if (!name.size) return;
    for (size_t i = 0; i < names->count; i++)
        if (str_equal(names->items[i], name)) return;
    if (names->count < MAX_NAMES) names->items[names->count++] = name;
    else names->has_more = true;
}

/* Two private members of one container come to the same words. */
static NameSet spell_all(const NameSet *names, Arena *arena) {
    NameSet spelt = {.has_more = names->has_more};
    for (size_t i = 0; i < names->count; i++) {
        Buffer name = {0};
        bool is_inside = append_as_in_source(&name, names->items[i]) && names->are_accesses;
        name_set_add(&spelt,
                     str_of(arena_printf(arena, "%s`%.*s`", is_inside ? "the internals of " : "",
                                         STR_ARG(buffer_view(&name)))));
        arena->failed |= name.failed;
        buffer_deinit(&name);
    }
    return spelt;
}

const char *name_set_text(const NameSet *names, const char *conjunction, const char *otherwise,
                          Arena *arena) {
    NameSet spelt = spell_all(names, arena);
    Buffer text = {0};
    for (size_t i = 0; i < spelt.count; i++) {
        if (i && i + 1 == spelt.count && !spelt.has_more) buffer_printf(&text, " %s ", conjunction);
        else if (i) buffer_puts(&text, ", ");
        buffer_str(&text, spelt.items[i]);
    }
    if (spelt.has_more) buffer_printf(&text, " %s others", conjunction);
    const char *kept = text.size ? arena_text(arena, buffer_view(&text)) : NULL;
    arena->failed |= text.failed;
    buffer_deinit(&text);
    return kept ? kept : otherwise;
}
