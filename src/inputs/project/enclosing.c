#include "inputs/project/enclosing.h"

#include "base/arena_text.h"
#include "base/text/escape.h"
#include "base/text/path.h"
#include "inputs/project/built/freshness.h"

/* For a version of a database and a source, "1" if it lists it, and else "0". */
static const CacheKind listed_kind = {"listed", 1};

static bool read_and_search(const char *database, const char *file, Arena *arena) {
    TranslationUnits units = {0};
    Arena own = {0};
    Error problem = {0};
    bool is_read = units_read_database(&units, &own, database, &problem), is_listed = false;
    for (size_t i = 0; is_read && i < units.count && !is_listed; i++)
        is_listed = str_equal(path_name(str_of(units.items[i].file)), path_name(str_of(file))) &&
                    file_is_same(units.items[i].file, file);
    arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    array_deinit(&units);
    arena_deinit(&own);
    return is_listed;
}

/* A large database takes longer to read than a small source to show, so the answer is cached. */
static bool lists_file(const Cache *cache, const char *database, const char *file, Arena *arena) {
    FileIdentity identity;
    if (!database || !file_is_regular(database) || !file_identify(database, &identity))
        return false;
    Digest key = {0};
    digest_add(&key, &identity, sizeof identity);
    digest_add_str(&key, str_of(file));
    CacheEntry entry;
    if (cache_entry_init(&entry, cache, &listed_kind, key)) {
        bool is_listed = str_is(entry.content, "1");
        cache_entry_deinit(&entry);
        return is_listed;
    }
    bool is_listed = read_and_search(database, file, arena);
    Str answer = is_listed ? STR("1") : STR("0");
    if (!arena->failed) cache_write(cache, &listed_kind, key, &answer, 1, NULL);
    return is_listed;
}

/* FILE:NAME keeps to this source, as its user meant. */
static void append_command(Buffer *out, const Project *source, const char *database,
                           const Target *target) {
    const TranslationUnit *unit = &source->units.items[0];
    Buffer word = {0};
    if (!target->file.size) buffer_printf(&word, "%.*s:", STR_ARG(path_name(unit->identity.path)));
    buffer_str(&word, target->text);
    buffer_printf(out, "`%s ", source->options->command);
    escape_shell(out, path_folder(str_of(database)));
    buffer_char(out, ' ');
    escape_shell(out, buffer_view(&word));
    buffer_puts(out, "`");
    out->failed |= word.failed;
    buffer_deinit(&word);
}

static const char *describe(const Project *source, const char *database, const Target *target,
                            Arena *arena) {
    Buffer text = {0};
    buffer_printf(&text, "compiled without the project's flags, which are in %s; ", database);
    if (source->options->command && target &&
        (target->kind == TARGET_NAME || target->kind == TARGET_LINE)) {
        append_command(&text, source, database, target);
        buffer_puts(&text, " uses them");
    } else {
        buffer_puts(&text, "give that in place of the source to use them");
    }
    return arena_take_text(arena, &text);
}

const char *find_enclosing_package(Str folder, Arena *arena) {
    for (; folder.size > 1; folder = path_folder(folder)) {
        const char *manifest = path_join(arena, folder, STR("Cargo.toml"));
        if (manifest && file_is_regular(manifest)) return path_as_typed(manifest, arena);
    }
    return NULL;
}

const char *suggest_enclosing_project(const Project *source, const Target *target, Arena *arena) {
    const TranslationUnit *unit = &source->units.items[0];
    if (unit->command || unit->mirror) return NULL;
    if (unit->language == LANGUAGE_RUST) {
        const char *manifest = find_enclosing_package(path_folder(unit->identity.path), arena);
        return manifest ? describe(source, manifest, target, arena) : NULL;
    }
    if (file_is_header(unit->identity.path) ||
        (unit->language != LANGUAGE_C && unit->language != LANGUAGE_CXX))
        return NULL;
    for (Str folder = unit->identity.path; folder.size > 1;) {
        folder = path_folder(folder);
        for (const char *const *place = DATABASE_PLACES; *place; place++) {
            const char *database = path_join(arena, folder, str_of(*place));
            if (!lists_file(&source->session.cache, database, unit->file, arena)) continue;
            database = path_as_typed(database, arena);
            return database ? describe(source, database, target, arena) : NULL;
        }
    }
    return NULL;
}
