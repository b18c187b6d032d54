#include "inputs/revision/old_units.h"

#include "base/text/path.h"
#include "inputs/revision/reach.h"
#include "names/parts.h"

/* As in git, a file was renamed if this percentage of its lines is in a new one. */
#define LEAST_SIMILARITY 50
/* Beyond this many deleted sources, only those with a new file's base name are compared with it. */
#define MAX_RENAME_CANDIDATES 200

typedef struct {
    const char *path;
    bool is_renamed;
} DeletedSource;

typedef struct {
    OldTree *tree;
    const Project *today;
    const Task *task;
    ARRAY(DeletedSource) deleted;
    Arena *arena;
} HistoryFinder;

static const char *real_file(const HistoryFinder *finder, const TranslationUnit *unit) {
    return old_tree_real_path(finder->tree, STR(""), str_of(unit->file));
}

/* ---- Files that came, went or were renamed ---- */

static void find_deleted_sources(HistoryFinder *finder) {
    const TranslationUnits *units = &finder->today->units;
    StrMap listed = {0};
    bool whole = true;
    for (size_t i = 0; whole && i < units->count; i++)
        whole = str_map_insert(&listed, str_of(real_file(finder, &units->items[i])), NULL);
    for (const char *const *path = words_of(&finder->tree->changed); whole && *path; path++)
        if (old_tree_change(finder->tree, *path) == FILE_DELETED &&
            language_of_file(str_of(*path)) && !file_is_header(str_of(*path)) &&
            !str_map_find(&listed, str_of(*path)))
            whole = array_push(&finder->deleted, (DeletedSource){.path = *path});
    finder->arena->failed |= !whole;
    str_map_deinit(&listed);
}

/* The percentage of the longer text's lines that the other has too. */
static size_t similarity(Str old, Str new, Arena *arena) {
    Map counts = {0};
    size_t old_lines = 0, new_lines = 0, shared = 0;
    for (Str line; str_next_line(&old, &line); old_lines++) {
        MapValue *count = map_insert(&counts, hash_str(line), NULL);
        if (count) count->number++;
        else arena->failed = true;
    }
    for (Str line; str_next_line(&new, &line); new_lines++) {
        MapValue *count = map_find(&counts, hash_str(line));
        if (count && count->number) count->number--, shared++;
    }
    map_deinit(&counts);
    return 100 * shared / MAX(1, MAX(old_lines, new_lines));
}

/* The deleted source that a new one is most like, or NULL. */
static DeletedSource *find_former(HistoryFinder *finder, const char *path) {
    Buffer old = {0}, new = {0};
    DeletedSource *best = NULL;
    if (finder->deleted.count) read_source(path, &new);
    for (size_t i = 0, best_score = LEAST_SIMILARITY - 1; i < finder->deleted.count; i++) {
        DeletedSource *source = &finder->deleted.items[i];
        bool is_namesake = str_equal(path_name(str_of(source->path)), path_name(str_of(path)));
        if (!is_namesake && finder->deleted.count > MAX_RENAME_CANDIDATES) continue;
        old.size = 0;
        old_tree_read(finder->tree, source->path, &old);
        size_t score =
            similarity(buffer_view(&old), buffer_view(&new), finder->arena) + is_namesake;
        if (score > best_score) best = source, best_score = score;
    }
    finder->arena->failed |= old.failed || new.failed;
    buffer_deinit(&old);
    buffer_deinit(&new);
    return best;
}

/* The entry of the tree's untracked paths that is this file or holds it, or NULL. */
static const char *find_untracked(const OldTree *tree, const char *path) {
    for (const char *const *entry = words_of(&tree->untracked); *entry; entry++)
        if (str_ends_with(str_of(*entry), "/") ? str_starts_with(str_of(path), *entry)
                                               : strcmp(path, *entry) == 0)
            return *entry;
    return NULL;
}

/* Whether a text has a file's name, or its object's. */
static bool names_file(Str text, Str name) {
    Str stem = str_take(name, name.size - path_extension(name).size + 1);
    for (size_t at; (at = str_find(text, stem)) != STR_NONE; text = str_skip(text, at + 1)) {
        Str ending = leading_identifier(str_skip(text, at + stem.size));
        if ((at == 0 || !is_in_identifier(text.data[at - 1])) &&
            (str_equal(ending, str_skip(name, stem.size)) || str_is(ending, "o")))
            return true;
    }
    return false;
}

/* Git can't tell a generated source from a new one that has not been added. But the new one has
 * been named in a build file since the commit. */
static bool is_newly_named(HistoryFinder *finder, const char *path) {
    Buffer old = {0}, new = {0};
    Str name = path_name(str_of(path));
    bool is_named = false;
    for (const char *const *file = words_of(&finder->tree->changed); *file && !is_named; file++) {
        if (language_of_file(str_of(*file)) || old_tree_change(finder->tree, *file) != FILE_EDITED)
            continue;
        old.size = new.size = 0;
        is_named = read_source(*file, &new) && names_file(buffer_view(&new), name) &&
                   old_tree_read(finder->tree, *file, &old) && !names_file(buffer_view(&old), name);
    }
    finder->arena->failed |= old.failed || new.failed;
    buffer_deinit(&old);
    buffer_deinit(&new);
    return is_named;
}

/* ---- A unit in the mirror ---- */

static TranslationUnit in_mirror(const HistoryFinder *finder, TranslationUnit unit) {
    const OldTree *tree = finder->tree;
    Arena *arena = finder->arena;
    unit.mirror = tree->mirror.root;
    unit.is_unbuilt = true;
    unit.folder = mirror_path(&tree->mirror, arena, str_of(unit.folder));
    unit.file = mirror_path(&tree->mirror, arena, str_of(unit.file));
    unit.identity.path = str_of(mirror_path(&tree->mirror, arena, unit.identity.path));
    /* A lone file's name is also how its compiler is given it. */
    if (unit.command) unit.name = arena_printf(arena, "%s at %s", unit.name, tree->short_commit);
    return unit;
}

/* Spells the path of another source as `word` does that of the unit's own. */
static const char *spell_like(const HistoryFinder *finder, const TranslationUnit *unit, Str word,
                              const char *path) {
    Arena *arena = finder->arena;
    if (str_equal(path_folder(str_of(real_file(finder, unit))), path_folder(str_of(path))))
        return arena_printf(arena, "%.*s%s",
                            STR_ARG(str_take(word, word.size - path_name(word).size)),
                            path_name(str_of(path)).data);
    if (path_is_absolute(word)) return path;
    Str folder =
        path_folder(str_of(old_tree_real_path(finder->tree, str_of(unit->folder), STR("x"))));
    const char *ups = "";
    for (; ups && folder.size > 1 && path_from_folder(str_of(path), folder).data == path;
         folder = path_folder(folder))
        ups = arena_printf(arena, "../%s", ups);
    Str rest = folder.size > 1 ? path_from_folder(str_of(path), folder) : str_of(path + 1);
    return ups ? arena_printf(arena, "%s%s", ups, rest.data) : NULL;
}

/* A unit's command for another source. If that was renamed, __FILE__ still gives the new name. */
static const char *const *command_for(const HistoryFinder *finder, const TranslationUnit *unit,
                                      const char *path, bool is_renamed) {
    Arena *arena = finder->arena;
    const char *file = real_file(finder, unit);
    Words words = {0};
    for (const char *const *word = unit->command; *word; word++) {
        bool is_source =
            str_equal(path_name(str_of(*word)), path_name(str_of(file))) &&
            strcmp(old_tree_real_path(finder->tree, str_of(unit->folder), str_of(*word)), file) ==
                0;
        const char *spelled = is_source ? spell_like(finder, unit, str_of(*word), path) : *word;
        if (is_source && is_renamed && spelled)
            words_add(&words, arena_printf(arena, "-fmacro-prefix-map=%s=%s", spelled, *word));
        words_add(&words, spelled);
    }
    const char *const *command = arena_text_list(arena, words_of(&words));
    arena->failed |= words.failed;
    words_deinit(&words);
    return command;
}

static TranslationUnit with_source(const HistoryFinder *finder, TranslationUnit unit,
                                   const char *path, bool is_renamed) {
    const TranslationUnit model = unit;
    unit.file = spell_like(finder, &model, str_of(model.file), path);
    unit.name = spell_like(finder, &model, str_of(model.name), path);
    unit.identity.path = str_of(path);
    if (model.command) unit.command = command_for(finder, &model, path, is_renamed);
    return finder->arena->failed ? model : in_mirror(finder, unit);
}

static UnitHistory history_of(HistoryFinder *finder, Reach *reach, const TranslationUnit *unit) {
    const char *path = real_file(finder, unit), *untracked = find_untracked(finder->tree, path);
    FileChange change = old_tree_change(finder->tree, path);
    UnitHistory history = {*unit, in_mirror(finder, *unit), reach_unit_differs(reach, unit),
                           .is_doubtful = untracked != NULL};
    if (change == FILE_DELETED) history.today = (TranslationUnit){0};
    if (change != FILE_ADDED && !untracked) return history;
    DeletedSource *former = find_former(finder, path);
    if (former) {
        former->is_renamed = true;
        return (UnitHistory){*unit, with_source(finder, *unit, former->path, true), true, false};
    }
    if (change == FILE_ADDED || !unit->command || is_newly_named(finder, path))
        return (UnitHistory){.today = *unit, .differs = true};
    /* A whole folder that git does not track is most likely the build's. */
    if (!str_ends_with(str_of(untracked), "/"))
        task_warn(finder->task,
                  "%s: git does not track it, so it is taken to be as it was at %s; if it is new, "
                  "git add it",
                  unit->name, finder->tree->short_commit);
    return history;
}

/* A unit of the same language in a source's folder, or NULL. */
static const TranslationUnit *find_neighbour(const HistoryFinder *finder, const char *path) {
    const TranslationUnits *units = &finder->today->units;
    Str folder = path_folder(str_of(path));
    for (size_t i = 0; i < units->count; i++) {
        const TranslationUnit *unit = &units->items[i];
        if (unit->command && unit->language == language_of_file(str_of(path)) &&
            str_equal(path_folder(str_of(real_file(finder, unit))), folder))
            return unit;
    }
    return NULL;
}

static bool add_deleted(const HistoryFinder *finder, const char *path, UnitHistories *histories) {
    const TranslationUnit *neighbour = find_neighbour(finder, path);
    const char *name = path_from_folder(str_of(path), str_of(finder->tree->repository.root)).data;
    if (!neighbour) {
        task_warn(finder->task,
                  "%s: was deleted, and is left out: no unit is beside it to "
                  "give it flags",
                  name);
        return true;
    }
    task_warn(finder->task, "%s: was deleted, and is compiled with the flags of %s", name,
              neighbour->name);
    return array_push(histories, (UnitHistory){.old = with_source(finder, *neighbour, path, false),
                                               .differs = true,
                                               .is_doubtful = true});
}

static void warn_of_profile(const UnitHistories *histories, const Task *task) {
    for (size_t i = 0; i < histories->count; i++) {
        const UnitHistory *history = &histories->items[i];
        for (const char *const *word = history->old.command; history->differs && word && *word;
             word++) {
            if (!word_matches(
                    str_of(*word),
                    "-fprofile-use* -fprofile-instr-use* -fprofile-sample-use* -fauto-profile*"))
                continue;
            task_warn(task,
                      "%s: the profile for %s fits only one version of the source, so it may cause "
                      "some of the differences",
                      history->old.name, *word);
            return;
        }
    }
}

bool old_units_find(OldTree *tree, const Project *today, UnitHistories *histories, const Task *task,
                    Error *error) {
    HistoryFinder finder = {tree, today, task, .arena = &tree->arena};
    const TranslationUnits *units = &today->units;
    Reach reach;
    reach_init(&reach, tree, units->items, units->count, today->session.watch);
    find_deleted_sources(&finder);
    bool whole = true;
    for (size_t i = 0; whole && i < units->count && !task_cancelled(task); i++) {
        task_progress(task, "finding the units that differ", i, units->count);
        whole = array_push(histories, history_of(&finder, &reach, &units->items[i]));
    }
    for (size_t i = 0; whole && units->items[0].command && i < finder.deleted.count; i++)
        whole = finder.deleted.items[i].is_renamed ||
                add_deleted(&finder, finder.deleted.items[i].path, histories);
    warn_of_profile(histories, task);
    tree->arena.failed |= !whole;
    array_deinit(&finder.deleted);
    return reach_deinit(&reach, error) && task_continue(task, error) &&
           (reach.has_met_repository ||
            FAIL(error, STRATA_BAD_INPUT, "%s: none of its sources is in the repository %s",
                 today->name, tree->repository.root));
}
