#include "inputs/revision/revision.h"

#include "base/text/path.h"
#include "inputs/cargo/input.h"
#include "inputs/revision/old_units.h"
#include "inputs/revision/selection.h"
#include "inputs/toolchains/command/flags.h"

/* The repository is looked for at the input, and then at this many of its units. */
#define MAX_UNITS_ASKED 8

static bool has_units(OpenInput input) {
    return input.kind == &project_input || input.kind == &source_input;
}

static void revision_destroy(Revision *revision) {
    for (size_t i = 0; i < SELECTION_COUNT; i++) {
        const UnitSelection *selection = &revision->selections[i];
        if (selection->inner.state) selection->inner.kind->close(selection->inner.state);
    }
    revision->today.kind->close(revision->today.state);
    if (revision->has_tree) old_tree_deinit(&revision->tree);
    array_deinit(&revision->histories);
    watch_deinit(&revision->reads);
    free(revision);
}

static void close_revision(void *input) {
    revision_destroy(((UnitSelection *)input)->revision);
}

/* A build's folder may be outside the repository, so the folders of its sources and headers are
 * tried too. */
static void add_source_folders(const Project *project, Words *folders, Arena *arena) {
    size_t count = MIN(project->units.count, MAX_UNITS_ASKED);
    for (size_t i = 0; i < count; i++) {
        const TranslationUnit *unit = &project->units.items[i * project->units.count / count];
        flags_search_folders(unit->command, unit, folders, arena);
    }
    for (size_t i = folders->list.count; i-- > 0;)
        if (!file_is_folder(folders->list.items[i])) words_remove(folders, i);
}

static bool open_tree(Revision *revision, const char *path, const char *name, const Task *task,
                      Error *error) {
    Arena arena = {0};
    Words folders = {0};
    words_add(&folders,
              file_is_folder(path) ? path : arena_text(&arena, path_folder(str_of(path))));
    if (revision->today.kind == &project_input)
        add_source_folders(revision->today.state, &folders, &arena);
    revision->has_tree = !folders.failed;
    bool opened = revision->has_tree
                      ? old_tree_init(&revision->tree, words_of(&folders), name, task, error)
                      : FAIL_NO_MEMORY(error);
    words_deinit(&folders);
    arena_deinit(&arena);
    return opened;
}

/* NULL if the selection lacks the unit. */
static const TranslationUnit *select_unit(const UnitHistory *history, SelectionKind which) {
    const TranslationUnit *unit = &history->old;
    if (which == SELECT_DIFFERING_TODAY || (which == SELECT_OLD && !history->differs))
        unit = &history->today;
    bool wants_all = which == SELECT_OLD || which == SELECT_OLD_IN_MIRROR;
    return unit->file && (wants_all || history->differs) ? unit : NULL;
}

static bool select_units(Revision *revision, const strata_input_options *options, Error *error) {
    const Project *today = revision->today.state;
    for (SelectionKind which = 0; which < SELECTION_COUNT; which++) {
        bool is_old = which != SELECT_DIFFERING_TODAY;
        Project *project = project_create(is_old ? revision->name : today->name, options,
                                          is_old ? &revision->reads : revision->watch, error);
        if (!project) return false;
        selection_init(&revision->selections[which], revision, which,
                       (OpenInput){revision->today.kind, project});
        for (size_t i = 0; i < revision->histories.count; i++) {
            const TranslationUnit *unit = select_unit(&revision->histories.items[i], which);
            if (unit && !array_push(&project->units, *unit)) return FAIL_NO_MEMORY(error);
        }
    }
    const Project *old = revision->selections[SELECT_OLD].inner.state;
    return old->units.count || FAIL(error, STRATA_BAD_INPUT, "%s: is not in commit %s", today->name,
                                    revision->tree.short_commit);
}

/* For a kind that finds its own units, as Cargo does: it is opened again, in the mirror. */
static bool reopen(Revision *revision, const char *path, const strata_input_options *options,
                   const Task *task, Error *error) {
    OldTree *tree = &revision->tree;
    OpenInput old = {revision->today.kind, NULL};
    char real[PATH_MAX];
    if (!realpath(path, real)) return FAIL_ERRNO(error, path);
    const char *mirrored = mirror_path(&tree->mirror, &tree->arena, str_of(real));
    if (!mirrored) return FAIL_NO_MEMORY(error);
    if (!mirror_open(&tree->mirror, str_of(real), error)) return false;
    old.state = old.kind->open(tree->changed.list.count ? mirrored : path, options,
                               &revision->reads, task, error);
    selection_init(&revision->selections[SELECT_OLD], revision, SELECT_OLD, old);
    return old.state && (old.kind != &cargo_input || !tree->changed.list.count ||
                         cargo_input_set_mirror(old.state, tree->mirror.root,
                                                words_of(&tree->changed), task, error));
}

static bool revision_fill(Revision *revision, const char *path, const char *name,
                          const strata_input_options *options, const Task *task, Error *error) {
    const char *kind = revision->today.kind->name;
    if (strcmp(kind, "project") != 0 && strcmp(kind, "source") != 0)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: only a project or a source file can be compiled as it was at a commit",
                    path);
    if (!open_tree(revision, path, name, task, error)) return false;
    OldTree *tree = &revision->tree;
    revision->name = arena_printf(&tree->arena, "%s at %s", path, tree->short_commit);
    if (!revision->name) return FAIL_NO_MEMORY(error);
    if (!has_units(revision->today)) return reopen(revision, path, options, task, error);
    return old_units_find(tree, revision->today.state, &revision->histories, task, error) &&
           select_units(revision, options, error);
}

OpenInput revision_open(OpenInput today, const char *path, const char *name,
                        const strata_input_options *options, Watch *watch, const Task *task,
                        Error *error) {
    Revision *revision = calloc(1, sizeof *revision);
    if (!revision) {
        today.kind->close(today.state);
        error_set_no_memory(error);
        return (OpenInput){0};
    }
    revision->today = today;
    revision->watch = watch;
    watch_init(&revision->reads);
    if (!revision_fill(revision, path, name, options, task, error)) {
        revision_destroy(revision);
        return (OpenInput){0};
    }
    UnitSelection *old = &revision->selections[SELECT_OLD];
    old->kind.close = close_revision;
    return (OpenInput){&old->kind, old};
}

static Revision *revision_of(OpenInput input) {
    return input.kind->close == close_revision ? ((UnitSelection *)input.state)->revision : NULL;
}

const char *revision_commit(OpenInput input) {
    const Revision *revision = revision_of(input);
    return revision ? revision->tree.repository.commit : NULL;
}

const char *revision_mirror(OpenInput input) {
    const Revision *revision = revision_of(input);
    return revision ? revision->tree.mirror.root : NULL;
}

static bool has_same_units(const Project *a, const Project *b) {
    bool is_same = a->units.count == b->units.count;
    for (size_t i = 0; is_same && i < a->units.count; i++) {
        const TranslationUnit *first = &a->units.items[i], *second = &b->units.items[i];
        is_same = strcmp(first->file, second->file) == 0 &&
                  strcmp(first->folder, second->folder) == 0 &&
                  word_lists_equal(first->command, second->command);
    }
    return is_same;
}

static bool build_alike(const ViewOptions *a, const ViewOptions *b) {
    return a->view == b->view && a->built == b->built && a->att_syntax == b->att_syntax &&
           a->safety_checks == b->safety_checks && str_equal(str_of(a->cpu), str_of(b->cpu)) &&
           str_equal(str_of(a->compiler), str_of(b->compiler)) &&
           str_equal(str_of(a->optimization), str_of(b->optimization)) &&
           word_lists_equal(a->flags, b->flags) && !a->insertion_count && !b->insertion_count;
}

bool revision_find_differing(OpenInput old, const ViewOptions *old_options, OpenInput today,
                             const ViewOptions *options, DifferingUnits *units) {
    Revision *revision = revision_of(old);
    if (!revision || revision->today.kind != &project_input || today.kind != &project_input ||
        !build_alike(old_options, options) || options_reach_more_files(options) ||
        !has_same_units(revision->today.state, today.state))
        return false;
    UnitSelection *then = &revision->selections[SELECT_DIFFERING_OLD];
    UnitSelection *now = &revision->selections[SELECT_DIFFERING_TODAY];
    *units = (DifferingUnits){
        {&then->kind, then}, {&now->kind, now}, revision->name, 0, revision->histories.count};
    for (size_t i = 0; i < revision->histories.count; i++)
        units->count += revision->histories.items[i].differs;
    return true;
}
