#include "inputs/project/built/finder.h"

#include "base/text/path.h"
#include "base/text/wording.h"
#include "inputs/toolchains/toolchain.h"

/* How much of a source's name leaves room for the hint in a terminal's progress line. */
#define MAX_NAME_IN_PROGRESS 16

/* What was noted of our own compile no longer holds. */
static void take_object(Build *build, BuiltObject *object) {
    build->built = object->binary;
    object->binary = NULL;
    words_deinit(&build->notes);
}

static bool require_object(Build *build, BuiltObject *object, Error *error) {
    if (!object->binary) return built_object_refuse(object, build->unit, error);
    take_object(build, object);
    if (object->is_for_lto)
        words_add(&build->notes, "link-time optimisation (LTO) compiles the project's objects "
                                 "again, so the shipped code may differ");
    if (object->state == OBJECT_PRESUMED)
        words_add(&build->notes, "nothing records the command that the build ran, so it is taken "
                                 "to be the compile database's");
    return true;
}

static void offer_object(ObjectFinder *finder, Build *build, BuiltObject *object) {
    ObjectUse needed = object->has_debug_info ? OBJECTS_WITH_DEBUG_INFO : OBJECTS_ALL;
    if (object->state == OBJECT_FRESH && object->binary && !object->is_for_lto &&
        finder->use >= needed) {
        finder->searched_by_symbols += !object->has_debug_info;
        take_object(build, object);
    } else if (object->state >= OBJECT_PRESUMED && build_shows_instructions(build)) {
        Str name = text_cut(path_name(str_of(build->unit->name)), MAX_NAME_IN_PROGRESS);
        build->activity = arena_printf(&build->arena, "%.*s; --built is quicker", STR_ARG(name));
    }
}

static bool prepare(Build *build, Error *error) {
    ObjectFinder *finder = build->request->objects;
    bool is_required = build->options->built;
    bool is_of_use = finder->use != OBJECTS_UNUSED || build_shows_instructions(build);
    if (!is_required &&
        (!is_of_use || (finder->prefers_cached && !build_view(build)->precedes_inlining &&
                        build_load_cached(build, PRODUCT_ASSEMBLY))))
        return true;
    BuiltObject object;
    freshness_check(&finder->checker, build->unit, &object, &build->arena);
    bool prepared = !is_required || require_object(build, &object, error);
    if (!is_required) offer_object(finder, build, &object);
    built_object_deinit(&object);
    return prepared;
}

void object_finder_init(ObjectFinder *finder, Project *project, BuildRequest *request) {
    const ViewOptions *options = request->options;
    bool are_comparable = project->database_modified_ns && !options_change_code(options);
    *finder = (ObjectFinder){
        .are_comparable = are_comparable,
        .is_allowed =
            are_comparable && (options->built || !(options->omissions & STRATA_OMIT_BUILT_OBJECTS)),
        .use = options->view == STRATA_VIEW_MACHINE ? OBJECTS_WITH_DEBUG_INFO : OBJECTS_UNUSED,
        .prefers_cached = options->view != STRATA_VIEW_MACHINE,
    };
    freshness_checker_init(&finder->checker, project);
    request->objects = finder;
    if (finder->is_allowed) request->prepare = prepare;
}

void object_finder_deinit(ObjectFinder *finder) {
    freshness_checker_deinit(&finder->checker);
}
