/* Whether an object was made by the command that the compile database has for it. */
#include "inputs/project/built/evidence.h"

#include "base/text/path.h"
#include "inputs/project/built/producer.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/command/recorded.h"

/* For a version of an object, a digest of the command that it was first taken to be made by. */
static const CacheKind command_kind = {"commands", 1};

/* ---- Where a build system has a recipe for it ---- */

/* The first word of either list where they part, or NULL. */
static const char *first_difference(const Words *listed, const Words *run) {
    const char *const *a = words_of(listed), *const *b = words_of(run);
    while (*a && *b && strcmp(*a, *b) == 0) a++, b++;
    return *a && listed->list.count >= run->list.count ? *a : *b;
}

static const char *compare_commands(const ObjectEvidence *evidence, const UnitCommand *built) {
    if (strcmp(built->compiler, evidence->command.compiler) != 0) return built->compiler;
    FlagFilter filter = {.folder = evidence->unit->folder, .for_clang = true};
    Words flags = {0};
    flags_filter(&filter, words_of(&built->flags), &flags, evidence->arena);
    const char *difference = filter.dropped_lto != evidence->object->is_for_lto
                                 ? "-flto"
                                 : first_difference(&evidence->flags, &flags);
    evidence->arena->failed |= flags.failed;
    words_deinit(&flags);
    return difference;
}

/* Leaves `built` empty if the recipe can't be read. Deinit its flags either way. */
static bool read_recipe(const ObjectEvidence *evidence, UnitCommand *built) {
    Arena *arena = evidence->arena;
    TranslationUnit unit = {.folder = evidence->record.folder,
                            .file = evidence->unit->file,
                            .name = evidence->unit->name};
    ShellTokens tokens = {0};
    if (shell_split(&tokens, arena, str_of(evidence->record.recipe)))
        unit_set_command(&unit, &tokens, arena);
    array_deinit(&tokens);
    Error problem = {0};
    bool is_read =
        !arena->failed && unit.command && !unit.refusal &&
        unit_read_command(&unit, built, arena, evidence->checker->project->session.watch, &problem);
    arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    return is_read;
}

static const char *find_other_recipe(const ObjectEvidence *evidence) {
    Arena *arena = evidence->arena;
    UnitCommand built = {0};
    bool is_read = read_recipe(evidence, &built);
    const char *difference = is_read ? compare_commands(evidence, &built) : NULL;
    words_deinit(&built.flags);
    if (is_read && !difference) return NULL;
    const char *file = path_as_typed(evidence->record.recipe_file, arena);
    if (!file) return NULL;
    return difference ? arena_printf(arena, "%s and the compile database differ on it, first at %s",
                                     file, difference)
                      : arena_printf(arena, "its command in %s can't be read", file);
}

/* ---- Where there is only the compile database ---- */

static bool writes_object(const ObjectEvidence *evidence, const TranslationUnit *unit) {
    UnitCommand command;
    Error problem = {0};
    bool writes = unit_read_command(unit, &command, evidence->arena,
                                    evidence->checker->project->session.watch, &problem) &&
                  command.object && file_is_same(command.object, evidence->object->path);
    evidence->arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    words_deinit(&command.flags);
    return writes;
}

/* A build may compile a source twice into one file, and the object does not say which came last. */
static bool has_rival(const ObjectEvidence *evidence) {
    const TranslationUnits *units = &evidence->checker->project->units;
    const TranslationUnit *unit = evidence->unit;
    const char *name = path_name(unit->identity.path).data;
    for (const TranslationUnit *other = units->items; other <= array_last(units); other++)
        if (other != unit && str_ends_with(other->identity.path, name) &&
            !word_lists_equal(unit->command, other->command) && writes_object(evidence, other))
            return true;
    return false;
}

/* Catches an edit of the database that the object has no trace of, such as a new -D. */
static bool had_other_command(const ObjectEvidence *evidence) {
    Digest key = {0}, command = {0};
    digest_add(&key, &evidence->object->identity, sizeof(FileIdentity));
    digest_add_str(&key, evidence->unit->identity.path);
    digest_add_str(&command, path_name(str_of(evidence->command.compiler)));
    for (const char *const *flag = words_of(&evidence->flags); *flag; flag++)
        digest_add_str(&command, str_of(*flag));
    Str content = {(const char *)&command, sizeof command};
    const Cache *cache = &evidence->checker->project->session.cache;
    CacheEntry entry;
    if (!cache_entry_init(&entry, cache, &command_kind, key)) {
        cache_write(cache, &command_kind, key, &content, 1, NULL);
        return false;
    }
    bool differs = !str_equal(entry.content, content);
    cache_entry_deinit(&entry);
    return differs;
}

/* A tracer writes its database after the build, and so vouches for the objects that are older. Any
 * other database may have been edited since them. An object that is newer than either kind may have
 * been made with other flags, which only gcc's producer would show. */
static const char *find_unrecorded_command(ObjectEvidence *evidence) {
    const Project *project = evidence->checker->project;
    const char *producer = evidence_provenance(evidence)->producer;
    const char *cause = producer_contradicts(producer, &evidence->command, evidence->arena);
    if (cause) return cause;
    if (has_rival(evidence)) return "the compile database has two commands that write it";
    bool is_older = evidence->object->identity.modified_ns <= project->database_modified_ns;
    bool is_vouched_for = is_older && evidence->unit->was_traced;
    bool is_confirmed =
        producer_lists_flags(producer) &&
        !(is_older && words_find_last(&evidence->flags, "-D* -U* -include -imacros -Wp,*"));
    if (is_older && !is_vouched_for && !is_confirmed)
        return "it is older than the compile database, and nothing records its command";
    if (!is_vouched_for && !is_confirmed) evidence->object->state = OBJECT_PRESUMED;
    if (evidence->arena->failed || evidence->flags.failed) return NULL;
    return had_other_command(evidence) ? "its command has changed" : NULL;
}

const char *find_other_command(ObjectEvidence *evidence) {
    return evidence->record.recipe ? find_other_recipe(evidence)
                                   : find_unrecorded_command(evidence);
}
