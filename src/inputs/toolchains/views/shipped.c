/* The code of a crate, checked against what cargo itself made.
 *
 * Our compile differs from cargo's only by its debug information, but that does sometimes change
 * rustc's code, and more often when it describes variables. So a function that differs is compiled
 * again with only its lines described, and if it still differs, the listing says so. */
#include "inputs/toolchains/views/views.h"

#include "analysis/same_code.h"
#include "inputs/toolchains/crate.h"
#include "names/names.h"

static const ViewOptions bare_options = {sizeof bare_options, STRATA_VIEW_MACHINE,
                                         .omit_source = true, .omissions = STRATA_OMIT_VARIABLES};

static bool is_built_as_by_cargo(const Build *build) {
    return !options_change_code(build->options) && !build->unit->crate->is_bitcode;
}

/* The twin that describes no variables. */
static Build *lean_twin(Build *build, Error *error) {
    ViewOptions options = *build->options;
    options.omissions |= STRATA_OMIT_VARIABLES | STRATA_OMIT_VARIABLE_DEBUG_INFO;
    options.full_debug_info = false;
    return build_twin(build, TWIN_WITHOUT_VARIABLES, &options, error);
}

static bool has_same_code(FunctionCode function, const Listing *others, CodeMatch *match) {
    for (size_t i = 0; i < others->sections.count; i = listing_next_function(others, i))
        if (same_code(function, (FunctionCode){others, i}, match)) return true;
    return false;
}

/* Finds which of `build`'s copies of a function is the one that `shipped` has, if any. */
static bool find_shipped_copy(Build *build, Str symbol, const Listing *shipped, const char **copy,
                              Error *error) {
    Listing *ours = build_disassemble_copies(build, symbol, &bare_options, error);
    CodeMatch match = {.is_one_source = true};
    for (size_t i = 0; ours && !*copy && i < ours->sections.count;
         i = listing_next_function(ours, i))
        if (has_same_code((FunctionCode){ours, i}, shipped, &match))
            *copy = arena_text(&build->arena, str_of(ours->sections.items[i].linkage_name));
    bool is_compared = ours && (!(match.failed || build->arena.failed) || FAIL_NO_MEMORY(error));
    code_match_deinit(&match);
    strata_listing_destroy(ours);
    return is_compared;
}

static void add_note(const Build *build, Listing *listing, Str symbol, const char *text) {
    Buffer name = {0};
    name_append_bare(&name, symbol);
    if (name.failed) listing_fail(listing);
    if (build->options->plain) task_warn(build->request->task, "%s %s", buffer_text(&name), text);
    else listing_add_note(listing, STRATA_NONE, "%s %s", buffer_text(&name), text);
    buffer_deinit(&name);
}

static bool may_describe_less(const Build *build) {
    return !crate_describes_variables(build->unit->crate) &&
           words_find_last(&build->flags, "-Cdebuginfo=2");
}

static bool add_checked(Build *build, const Function *code, const Listing *shipped,
                        Listing *listing, Error *error) {
    Str symbol = name_original(str_of(code->linkage_name));
    const char *copy = NULL;
    if (!shipped->sections.count) {
        bool is_stripped = !binary_file(build->twins[TWIN_BUILT]->object.binary)->symbols.count;
        add_note(build, listing, symbol,
                 is_stripped ? "could not be checked against cargo's program, which is stripped"
                             : "is not in cargo's program: the linker dropped it");
        return object_view.add(build, code, listing, error);
    }
    if (!find_shipped_copy(build, symbol, shipped, &copy, error)) return false;
    if (copy) return object_view.add(build, code, listing, error);

    Build *lean = may_describe_less(build) ? lean_twin(build, error) : build;
    if (!lean || (lean != build && !find_shipped_copy(lean, symbol, shipped, &copy, error)))
        return false;
    if (!copy) {
        add_note(
            build, listing, symbol,
            "has other code in cargo's build, which has less debug information; --built shows it");
        return object_view.add(build, code, listing, error);
    }
    if (!(build->options->omissions & STRATA_OMIT_VARIABLES) && !build->options->plain)
        add_note(build, listing, symbol,
                 "is shown without variables, since describing them changes its code");
    Function lean_code = {.linkage_name = copy};
    return build_conclude(lean, object_view.add(lean, &lean_code, listing, error), error);
}

static bool add_code(Build *build, const Function *function, Listing *listing, Error *error) {
    if (build->options->built || !is_built_as_by_cargo(build))
        return object_view.add(build, function, listing, error);
    Function code;
    if (!find_code(build, function, &code, listing, error)) return false;
    Build *cargo = crate_built_twin(build, error);
    Listing *shipped =
        cargo ? build_disassemble_copies(cargo, name_original(str_of(code.linkage_name)),
                                         &bare_options, error)
              : NULL;
    bool added = shipped && add_checked(build, &code, shipped, listing, error);
    strata_listing_destroy(shipped);
    return added;
}

const View shipped_code_view = {.reads_object = true, .list = list_assembly, .add = add_code};
