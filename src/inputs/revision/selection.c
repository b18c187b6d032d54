#include "inputs/revision/selection.h"

#include "inputs/project/scan/prescan.h"
#include "inputs/project/search/search.h"

bool options_reach_more_files(const ViewOptions *options) {
    for (const char *const *flag = options->flags; flag && *flag; flag++)
        if (word_matches(str_of(*flag), "-I* -i* --include* --sysroot* -Wp,* -X* @*")) return true;
    return false;
}

static const UnitSelection *for_options(const UnitSelection *selection,
                                        const ViewOptions *options) {
    const UnitSelection *all = &selection->revision->selections[SELECT_OLD_IN_MIRROR];
    return selection->which == SELECT_OLD && all->inner.state && options_reach_more_files(options)
               ? all
               : selection;
}

/* An object that the project has built is of today's text. */
static bool accept_options(const UnitSelection *selection, const ViewOptions *options,
                           Error *error) {
    return !options->built || selection->which == SELECT_DIFFERING_TODAY ||
           FAIL(error, STRATA_UNSUPPORTED, "%s: the project's objects are not of that commit",
                selection->revision->name);
}

/* Fails if a compiler read today's text of a changed file, as it does by an absolute path that only
 * a macro spells. The files that were read are watched in the real tree. */
static bool check_reads(const UnitSelection *selection, bool succeeded, Error *error) {
    Revision *revision = selection->revision;
    size_t i = revision->reads_checked;
    char real[PATH_MAX];
    for (const char *path; (path = watch_path(&revision->reads, i)); i++) {
        if (!realpath(path, real) || str_starts_with(str_of(real), revision->tree.mirror.root))
            continue;
        watch_file(revision->watch, real);
        if (old_tree_change(&revision->tree, real))
            return FAIL(error, STRATA_UNSUPPORTED,
                        "%s: a unit reads %s, which has changed, by a path that is in no #include "
                        "or -I, so its old text can't be put in its place",
                        revision->name, real);
    }
    revision->reads_checked = i;
    return succeeded;
}

static const char *lacks_view(void *input, const ViewOptions *options) {
    OpenInput today = ((UnitSelection *)input)->revision->today;
    return today.kind->lacks_view(today.state, options);
}

static const char *lacks_option(void *input, strata_option option) {
    OpenInput today = ((UnitSelection *)input)->revision->today;
    return today.kind->lacks_option ? today.kind->lacks_option(today.state, option) : NULL;
}

static bool is_doubtful(const Revision *revision, const char *file) {
    for (size_t i = 0; i < revision->histories.count; i++) {
        const UnitHistory *history = &revision->histories.items[i];
        if (history->is_doubtful && str_is(str_of(history->old.file), file)) return true;
    }
    return false;
}

static bool has_no_units(const UnitSelection *selection) {
    return selection->which != SELECT_OLD && ((Project *)selection->inner.state)->units.count == 0;
}

static bool are_all_doubtful(const UnitSelection *selection) {
    if (selection->revision->histories.count == 0) return false;
    const TranslationUnits *units = &((const Project *)selection->inner.state)->units;
    for (size_t i = 0; i < units->count; i++)
        if (!is_doubtful(selection->revision, units->items[i].file)) return false;
    return true;
}

typedef struct {
    const Revision *revision;
    const FunctionSink *sink;
} DoubtFilter;

static void add_unless_doubtful(void *context, const Function *function) {
    const DoubtFilter *filter = context;
    if (!function || function->absence_kind != STRATA_ABSENCE_UNIT_FAILED ||
        !is_doubtful(filter->revision, function->file))
        filter->sink->add(filter->sink->context, function);
}

static bool list(void *input, const ViewOptions *options, const FunctionSink *sink,
                 const Task *task, Error *error) {
    const UnitSelection *selection = for_options(input, options);
    if (!accept_options(selection, options, error)) return false;
    if (has_no_units(selection)) return true;
    FunctionSink filtered = {add_unless_doubtful, &(DoubtFilter){selection->revision, sink}};
    Error problem = {0};
    bool listed =
        selection->inner.kind->list(selection->inner.state, options, &filtered, task, &problem);
    if (problem.status == STRATA_TOOL_FAILED && are_all_doubtful(selection)) {
        task_warn(task, "%s\n%s", problem.message, problem.detail ? problem.detail : "");
        listed = true;
    }
    error_move(listed ? NULL : error, &problem);
    return check_reads(selection, listed, error);
}

/* Whether only units that differ have the name in their text. If the function is new, that saves a
 * search of all the others for it. */
static bool is_only_in_differing(const Revision *revision, const Target *target) {
    if (target->kind != TARGET_NAME || revision->today.kind != &project_input) return false;
    Arena arena = {0};
    Prescan prescan;
    prescan_init(&prescan, search_readable_name(target->name, &arena), (Str){0}, revision->watch);
    bool is_defined = false, is_elsewhere = false, has_file;
    for (size_t i = 0; i < revision->histories.count && !is_elsewhere; i++) {
        const UnitHistory *history = &revision->histories.items[i];
        if (!history->today.file) continue;
        Likelihood rating = prescan_rate_unit(&prescan, &history->today, &has_file);
        is_defined |= history->differs && rating >= LIKELY_HEADER_DEFINES;
        is_elsewhere |= !history->differs && rating >= LIKELY_HEADER_DEFINES;
    }
    bool is_whole = prescan_deinit(&prescan) && !arena.failed;
    arena_deinit(&arena);
    return is_whole && is_defined && !is_elsewhere;
}

static bool view(void *input, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error) {
    const UnitSelection *selection = for_options(input, options);
    if (selection->which == SELECT_OLD && is_only_in_differing(selection->revision, target))
        selection = &selection->revision->selections[SELECT_DIFFERING_OLD];
    OpenInput inner = selection->inner;
    if (has_no_units(selection))
        return FAIL(error, STRATA_NOT_FOUND, "%s: has no function '%.*s'",
                    selection->revision->name, STR_ARG(target->text));
    return accept_options(selection, options, error) &&
           check_reads(selection,
                       inner.kind->view(inner.state, target, options, listing, task, error), error);
}

static bool view_identity(void *input, const Identity *identity, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error) {
    const UnitSelection *selection = for_options(input, options);
    OpenInput inner = selection->inner;
    return accept_options(selection, options, error) &&
           check_reads(
               selection,
               inner.kind->view_identity(inner.state, identity, options, listing, task, error),
               error);
}

static bool view_listed(void *input, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error) {
    const UnitSelection *selection = for_options(input, options);
    OpenInput inner = selection->inner;
    return check_reads(
        selection,
        inner.kind->view_listed(inner.state, functions, count, options, listing, task, error),
        error);
}

static bool seek_type(void *input, const TypeSeeker *seeker, const ViewOptions *options,
                      const Task *task, Error *error) {
    const UnitSelection *selection = for_options(input, options);
    OpenInput inner = selection->inner;
    return accept_options(selection, options, error) &&
           check_reads(selection, inner.kind->seek_type(inner.state, seeker, options, task, error),
                       error);
}

static bool visit_objects(void *input, ObjectVisitor *visitor, const ViewOptions *options,
                          const Task *task, Error *error) {
    const UnitSelection *selection = for_options(input, options);
    OpenInput inner = selection->inner;
    return accept_options(selection, options, error) &&
           check_reads(selection,
                       inner.kind->visit_objects(inner.state, visitor, options, task, error),
                       error);
}

void selection_init(UnitSelection *selection, Revision *revision, SelectionKind which,
                    OpenInput inner) {
    InputKind kind = {
        .name = inner.kind->name,
        .lacks_view = lacks_view,
        .lacks_option = lacks_option,
        .list = list,
        .view = view,
        .view_identity = view_identity,
        .view_listed = inner.kind->view_listed ? view_listed : NULL,
        .seek_type = inner.kind->seek_type ? seek_type : NULL,
        .visit_objects = inner.kind->visit_objects ? visit_objects : NULL,
    };
    *selection = (UnitSelection){kind, inner, revision, which};
}
