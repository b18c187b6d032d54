#include "inputs/project/built/ninja_manifest.h"

#include "base/arena_text.h"
#include "base/system/file.h"
#include "base/text/path.h"

#define MAX_MANIFEST_SIZE GIB /* of all its files */
#define MAX_FILES 100000
/* These end files that include each other, and variables that name each other. */
#define MAX_DEPTH 32
#define MAX_REFERENCES 4096
#define MAX_VALUE_SIZE (16 * MIB)

/* ---- Lines ---- */

static bool is_continued(Str line) {
    size_t dollars = 0;
    while (dollars < line.size && line.data[line.size - 1 - dollars] == '$') dollars++;
    return dollars % 2;
}

static bool is_comment(Str line) {
    return str_starts_with(str_trim_left(line), "#");
}

/* Takes a line, and those that a `$` at its end joins to it. */
static bool take_line(Str *rest, Str *line) {
    if (!str_next_line(rest, line)) return false;
    for (Str last = *line; !is_comment(*line) && is_continued(last) && str_next_line(rest, &last);)
        *line = str_between(line->data, last.data + last.size);
    return true;
}

static Str take_indented_lines(Str *rest) {
    Str all = *rest, line;
    while (str_starts_with(*rest, " ") || str_starts_with(*rest, "#")) take_line(rest, &line);
    return str_take(all, all.size - rest->size);
}

static void skip_blanks(Str *text) {
    while (str_consume(text, " ") || str_consume(text, "$\n") || str_consume(text, "$\r\n")) {
    }
}

static Str take_name(Str *text, bool may_have_dots) {
    size_t size = 0;
    for (char c; size < text->size && (c = text->data[size]); size++)
        if (!is_letter(c) && !is_digit(c) && c != '_' && c != '-' && !(c == '.' && may_have_dots))
            break;
    Str name = str_take(*text, size);
    *text = str_skip(*text, size);
    return name;
}

/* NAME = VALUE. Leaves the value in `line`; empty if it is no binding. */
static Str take_bound_name(Str *line) {
    skip_blanks(line);
    Str name = take_name(line, true);
    skip_blanks(line);
    if (!str_consume(line, "=")) return (Str){0};
    skip_blanks(line);
    return name;
}

static bool find_binding(Str lines, Str name, Str *value) {
    bool found = false;
    for (Str line; take_line(&lines, &line);) {
        if (!str_equal(take_bound_name(&line), name)) continue;
        *value = line;
        found = true;
    }
    return found;
}

/* ---- Variables ---- */

/* How the expansion of one value has gone so far. */
typedef struct {
    unsigned references;
    bool is_cut;
} NinjaExpansion;

typedef struct {
    const NinjaScope *scope;
    const NinjaEdge *edge; /* or NULL */
    bool is_in_rule;       /* so $in, $out and the rule's own variables have a meaning */
    unsigned depth;
    NinjaExpansion *expansion;
} NinjaContext;

static const Str *find_in_scopes(const NinjaScope *scope, Str name, bool is_rule) {
    for (; scope; scope = scope->parent) {
        const MapValue *found = str_map_find(is_rule ? &scope->rules : &scope->variables, name);
        if (found) return found->pointer;
    }
    return NULL;
}

static void append_variable(NinjaContext context, Str name, Buffer *out);

/* What follows a `$`: a name, a name in braces, the end of a line, or a character as itself. */
static void expand_escape(NinjaContext context, Str *text, Buffer *out) {
    if (str_consume(text, "\n") || str_consume(text, "\r\n")) {
        while (str_consume(text, " ")) {
        }
        return;
    }
    bool has_braces = str_consume(text, "{");
    Str name = take_name(text, has_braces);
    if (has_braces) str_consume(text, "}");
    if (name.size) {
        append_variable(context, name, out);
        return;
    }
    buffer_str(out, str_take(*text, 1));
    *text = str_skip(*text, 1);
}

/* Takes all of `text`, or with `is_path` one path of it. */
static void expand(NinjaContext context, Str *text, bool is_path, Buffer *out) {
    while (text->size && !(is_path && strchr(" :|", text->data[0]))) {
        char c = text->data[0];
        *text = str_skip(*text, 1);
        if (c == '$') expand_escape(context, text, out);
        else buffer_char(out, c);
    }
}

static Str rule_name_of(const NinjaEdge *edge) {
    Str rest = edge->paths;
    while (rest.size && rest.data[0] != ':') rest = str_skip(rest, rest.data[0] == '$' ? 2 : 1);
    rest = str_skip(rest, 1);
    skip_blanks(&rest);
    return take_name(&rest, true);
}

/* The hash of a command is of its very text, so this quotes just where ninja does. */
static void append_quoted(Buffer *out, const char *path) {
    bool is_safe = true;
    for (const char *c = path; *c; c++)
        is_safe &= is_letter(*c) || is_digit(*c) || strchr("_+-./", *c);
    if (!is_safe) buffer_char(out, '\'');
    for (; *path; path++)
        if (*path == '\'') buffer_puts(out, "'\\''");
        else buffer_char(out, *path);
    if (!is_safe) buffer_char(out, '\'');
}

static void append_paths(const NinjaEdge *edge, NinjaPathKind kind, char separator, Buffer *out) {
    Arena arena = {0};
    Words paths = {0};
    ninja_edge_paths(edge, kind, &paths, &arena);
    for (size_t i = 0; i < paths.list.count; i++) {
        if (i) buffer_char(out, separator);
        append_quoted(out, paths.list.items[i]);
    }
    out->failed |= paths.failed;
    words_deinit(&paths);
    arena_deinit(&arena);
}

/* A name is looked for in the edge, then in its rule, and then in the files around it. */
static void append_variable(NinjaContext context, Str name, Buffer *out) {
    context.expansion->is_cut |= ++context.depth > MAX_DEPTH ||
                                 ++context.expansion->references > MAX_REFERENCES ||
                                 out->size > MAX_VALUE_SIZE;
    if (context.expansion->is_cut) return;
    const NinjaEdge *edge = context.edge;
    const Str *rule =
        context.is_in_rule ? find_in_scopes(context.scope, rule_name_of(edge), true) : NULL;
    Str value;
    if (context.is_in_rule && word_matches(name, "in in_newline out")) {
        append_paths(edge, str_is(name, "out") ? NINJA_OUTPUTS : NINJA_INPUTS,
                     str_is(name, "in_newline") ? '\n' : ' ', out);
    } else if (edge && find_binding(edge->bindings, name, &value)) {
        context.edge = NULL;
        context.is_in_rule = false;
        expand(context, &value, false, out);
    } else if (rule && find_binding(*rule, name, &value)) {
        expand(context, &value, false, out);
    } else {
        const Str *known = find_in_scopes(context.scope, name, false);
        if (known) buffer_str(out, *known);
    }
}

bool ninja_edge_append(const NinjaEdge *edge, const char *variable, Buffer *out) {
    NinjaExpansion expansion = {0};
    append_variable((NinjaContext){edge->scope, edge, true, .expansion = &expansion},
                    str_of(variable), out);
    return !expansion.is_cut;
}

void ninja_edge_paths(const NinjaEdge *edge, unsigned kinds, Words *paths, Arena *arena) {
    Buffer path = {0};
    unsigned kind = NINJA_OUTPUTS;
    for (Str rest = edge->paths; skip_blanks(&rest), rest.size && kind <= kinds;) {
        if (str_starts_with(rest, "||") || str_starts_with(rest, "|@") || !rest.data[0]) break;
        if (str_consume(&rest, "|")) {
            kind <<= 1;
        } else if (str_consume(&rest, ":")) {
            kind = NINJA_INPUTS;
            skip_blanks(&rest);
            take_name(&rest, true);
        } else {
            path.size = 0;
            expand((NinjaContext){edge->scope, edge, .expansion = &(NinjaExpansion){0}}, &rest,
                   true, &path);
            if (!(kind & kinds)) continue;
            char *copy = arena_text(arena, buffer_view(&path));
            if (copy) path_normalize(copy);
            words_add(paths, copy);
        }
    }
    paths->failed |= path.failed;
    buffer_deinit(&path);
}

/* ---- Loading ---- */

static void define(NinjaManifest *manifest, StrMap *map, Str name, Str value) {
    Str *kept = arena_copy(&manifest->arena, &value, 1);
    MapValue *slot = kept ? str_map_insert(map, name, NULL) : NULL;
    if (slot) slot->pointer = kept;
    else manifest->arena.failed = true;
}

static Str evaluate(NinjaManifest *manifest, const NinjaScope *scope, Str text, bool is_path) {
    Buffer value = {0};
    NinjaExpansion expansion = {0};
    expand((NinjaContext){scope, .expansion = &expansion}, &text, is_path, &value);
    manifest->is_cut |= expansion.is_cut;
    manifest->text_size += value.size;
    return arena_take_str(&manifest->arena, &value);
}

static void add_edge(NinjaManifest *manifest, NinjaEdge edge) {
    Arena *arena = &manifest->arena;
    Words outputs = {0};
    ninja_edge_paths(&edge, NINJA_OUTPUTS, &outputs, arena);
    arena->failed |= outputs.failed || !array_push(&manifest->edges, edge);
    for (const char *const *output = words_of(&outputs); *output && !arena->failed; output++) {
        char *path = path_join(arena, str_of(manifest->folder), str_of(*output));
        if (path) path_normalize(path);
        MapValue *slot = path ? str_map_insert(&manifest->outputs, str_of(path), NULL) : NULL;
        if (slot) slot->number = manifest->edges.count - 1;
        else arena->failed = true;
    }
    words_deinit(&outputs);
}

/* NULL when memory runs out. */
static NinjaScope *add_scope(NinjaManifest *manifest, const NinjaScope *parent) {
    NinjaScope *scope = arena_copy(&manifest->arena, &(NinjaScope){.parent = parent}, 1);
    manifest->arena.failed |= scope && !array_push(&manifest->scopes, scope);
    return manifest->arena.failed ? NULL : scope;
}

static Str read_text(NinjaManifest *manifest, Str name, unsigned depth) {
    const char *path = path_join(&manifest->arena, str_of(manifest->folder), name);
    FileIdentity file;
    if (!path || !file_is_regular(path) || !file_identify(path, &file)) return (Str){0};
    if (depth > MAX_DEPTH || manifest->file_count == MAX_FILES || file.size > MAX_MANIFEST_SIZE) {
        manifest->is_cut = true;
        return (Str){0};
    }
    Buffer text = {0};
    if (!file_read(path, MAX_MANIFEST_SIZE, &text, NULL)) text.size = 0;
    manifest->file_count++;
    manifest->text_size += text.size;
    /* A buffer that was read into has far more room than a small file needs. */
    return arena_take_str(&manifest->arena, &text);
}

static void load(NinjaManifest *manifest, NinjaScope *scope, Str name, unsigned depth) {
    if (!scope) return;
    Str rest = read_text(manifest, name, depth), line;
    while (!manifest->arena.failed && manifest->text_size <= MAX_MANIFEST_SIZE &&
           take_line(&rest, &line)) {
        Str word = take_name(&line, true);
        skip_blanks(&line);
        if (!word.size) continue;
        if (str_consume(&line, "=")) {
            skip_blanks(&line);
            define(manifest, &scope->variables, word, evaluate(manifest, scope, line, false));
        } else if (str_is(word, "build")) {
            add_edge(manifest, (NinjaEdge){line, take_indented_lines(&rest), scope});
        } else if (str_is(word, "rule")) {
            define(manifest, &scope->rules, take_name(&line, true), take_indented_lines(&rest));
        } else if (word_matches(word, "include subninja")) {
            Str included = evaluate(manifest, scope, line, true);
            load(manifest, str_is(word, "include") ? scope : add_scope(manifest, scope), included,
                 depth + 1);
        }
    }
}

void ninja_manifest_init(NinjaManifest *manifest, const char *folder) {
    *manifest = (NinjaManifest){.folder = folder};
    load(manifest, add_scope(manifest, NULL), STR("build.ninja"), 0);
    manifest->is_cut |= manifest->text_size > MAX_MANIFEST_SIZE;
}

void ninja_manifest_deinit(NinjaManifest *manifest) {
    for (size_t i = 0; i < manifest->scopes.count; i++) {
        str_map_deinit(&manifest->scopes.items[i]->variables);
        str_map_deinit(&manifest->scopes.items[i]->rules);
    }
    array_deinit(&manifest->scopes);
    array_deinit(&manifest->edges);
    str_map_deinit(&manifest->outputs);
    arena_deinit(&manifest->arena);
}

Str ninja_manifest_variable(const NinjaManifest *manifest, const char *name) {
    const NinjaScope *top = manifest->scopes.count ? manifest->scopes.items[0] : NULL;
    const Str *value = find_in_scopes(top, str_of(name), false);
    return value ? *value : (Str){0};
}

const NinjaEdge *ninja_manifest_find(const NinjaManifest *manifest, const char *output) {
    const MapValue *index = str_map_find(&manifest->outputs, str_of(output));
    return index ? &manifest->edges.items[index->number] : NULL;
}
