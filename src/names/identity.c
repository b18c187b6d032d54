/* The text of an identity. */
#include "names/identity.h"

#include "base/text/path.h"

#define SAME_AS_FILE "."
#define UNKNOWN_UNIT "?"

/* How many bytes at the start of `text` need no escape. Those that are not UTF-8 need one, since
 * JSON would replace them. */
static size_t count_plain(Str text) {
    size_t size = 0;
    while (size < text.size) {
        uint8_t c = (uint8_t)text.data[size++];
        if (LIKELY(c > '*' && c < '|')) continue;
        size_t step = c < 0x80 ? 1 : utf8_sequence_size(str_skip(text, size - 1));
        if (step == 0 || c < ' ' || c == '|' || c == '%' || c == '*') return size - 1;
        size += step - 1;
    }
    return size;
}

static void append_escaped(Buffer *out, Str text) {
    for (size_t plain; (plain = count_plain(text)) < text.size; text = str_skip(text, plain + 1)) {
        buffer_str(out, str_take(text, plain));
        buffer_char(out, '%');
        buffer_hex(out, (uint8_t)text.data[plain], 2);
    }
    buffer_str(out, text);
}

static Str unescape(Str text, Arena *arena) {
    char *copy = str_find_char(text, '%') == STR_NONE ? NULL : arena_text(arena, text);
    if (!copy) return text;
    size_t size = 0;
    for (size_t at = 0; at < text.size; at++) {
        Str digits = str_take(str_skip(text, at + 1), 2);
        uint64_t byte;
        bool is_escape = text.data[at] == '%' && digits.size == 2 &&
                         str_consume_hex(&digits, &byte) && digits.size == 0;
        copy[size++] = is_escape ? (char)byte : text.data[at];
        at += is_escape ? 2 : 0;
    }
    return (Str){copy, size};
}

/* A quick test that spares most paths from being normalised, since a list has a path for every
 * function. */
static bool may_be_abnormal(const char *path) {
    return *path == '.' || strstr(path, "/.") || strstr(path, "//");
}

static void append_path(Buffer *out, IdentityPath path) {
    if (!path.path.size) return;
    size_t start = out->size;
    append_escaped(out, path.path);
    buffer_text(out);
    if (!out->failed && may_be_abnormal(out->data + start)) {
        path_normalize(out->data + start);
        out->size = start + strlen(out->data + start);
    }
    if (!path.significant) return;
    buffer_char(out, '*');
    buffer_decimal(out, path.significant);
}

static IdentityPath parse_path(Str text, Arena *arena) {
    Str path = str_cut(&text, '*');
    uint64_t significant = 0;
    str_consume_decimal(&text, &significant);
    return (IdentityPath){unescape(path, arena), (unsigned)MIN(significant, UINT8_MAX)};
}

void identity_append(Buffer *out, const Identity *identity) {
    append_escaped(out, identity->symbol);
    bool has_unit = identity->is_local || identity->serial.size;
    if (!has_unit && !identity->file.path.size) return;
    buffer_char(out, '|');
    append_path(out, identity->file);
    if (!has_unit) return;
    buffer_char(out, '|');
    if (identity->is_local) {
        if (!identity->unit.path.size) buffer_puts(out, UNKNOWN_UNIT);
        else if (str_equal(identity->unit.path, identity->file.path))
            buffer_puts(out, SAME_AS_FILE);
        else append_path(out, identity->unit);
    }
    if (!identity->serial.size) return;
    buffer_char(out, '|');
    append_escaped(out, identity->serial);
}

Identity identity_parse(Str text, Arena *arena) {
    Identity identity = {.symbol = unescape(str_cut(&text, '|'), arena)};
    identity.file = parse_path(str_cut(&text, '|'), arena);
    Str unit = str_cut(&text, '|');
    identity.is_local = unit.size > 0;
    if (str_is(unit, SAME_AS_FILE)) identity.unit = identity.file;
    else if (!str_is(unit, UNKNOWN_UNIT)) identity.unit = parse_path(unit, arena);
    identity.serial = unescape(text, arena);
    return identity;
}

Str identity_source_name(const Identity *identity) {
    return path_name(identity->unit.path.size ? identity->unit.path : identity->file.path);
}

Str identity_scope(const Identity *identity, const char *linkage_name) {
    Str scope = str_take(identity->symbol, identity->symbol.size - str_of(linkage_name).size);
    return scope.size < identity->symbol.size && str_ends_with(scope, "::") ? scope : (Str){0};
}

/* How many components `path` has from where it first differs from `other`; 1 if their base names
 * differ. */
static unsigned count_own_components(Str path, Str other) {
    if (!str_equal(path_name(path), path_name(other))) return 1;
    for (Str a = path, b = other; a.size && b.size; path = a)
        if (!str_equal(str_cut(&a, '/'), str_cut(&b, '/'))) break;
    unsigned count = 0;
    while (path.size) count += str_cut(&path, '/').size > 0;
    return MAX(count, 1);
}

void path_group_add(PathGroup *group, Str path) {
    if (!group->first.size) group->first = group->farthest = path;
    if (str_equal(path, group->first)) return;
    if (count_own_components(group->first, path) >=
        count_own_components(group->first, group->farthest))
        group->farthest = path;
}

unsigned path_group_significant(const PathGroup *group, Str path) {
    return MAX(count_own_components(path, group->first),
               count_own_components(path, group->farthest));
}
