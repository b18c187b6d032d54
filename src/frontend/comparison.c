#include "frontend/comparison.h"

/* A compiler spells instructions in other ways than a disassembler, so what was built is compared
 * with the machine code of a compile. */
static void compare_like_with_like(strata_view_options *before, strata_view_options *after) {
    if (before->built == after->built || before->view != after->view) return;
    (before->built ? after : before)->omissions |= STRATA_OMIT_BUILT_OBJECTS;
    if (before->view == STRATA_VIEW_ASM) before->view = after->view = STRATA_VIEW_MACHINE;
}

static bool view_side(const CodeComparison *comparison, ComparedSide *side, const Task *task,
                      Error *error) {
    side->listing =
        comparison->identity
            ? strata_input_view_identity(side->input, comparison->identity, NULL, &side->options,
                                         task, error)
            : strata_input_view(side->input, comparison->target, &side->options, task, error);
    return side->listing != NULL;
}

static bool diff_listings(CodeComparison *comparison, const Task *task, Error *error) {
    ComparedSide *before = &comparison->before, *after = &comparison->after;
    if (!view_side(comparison, before, task, error) || !view_side(comparison, after, task, error))
        return false;
    strata_diff_options options = {sizeof options, comparison->ignore_registers, before->input,
                                   after->input};
    comparison->diff = strata_diff_create(before->listing, after->listing, &options, task, error);
    comparison->is_same = comparison->diff && strata_diff_is_same(comparison->diff);
    return comparison->diff != NULL;
}

/* Text with no functions, such as loose MLIR operations, is compared as a whole. */
static bool list_changes(CodeComparison *comparison, const Task *task, Error *error) {
    ComparedSide *before = &comparison->before, *after = &comparison->after;
    strata_diff_options options = {sizeof options,
                                   .ignore_registers = comparison->ignore_registers};
    strata_change_list *list = strata_input_compare(before->input, &before->options, after->input,
                                                    &after->options, &options, task, error);
    if (!list) return false;
    comparison->is_same = !strata_change_list_at(list, 0);
    if (comparison->is_same && strata_change_list_same_count(list) == 0 &&
        strcmp(strata_input_kind(after->input), "project") != 0) {
        strata_change_list_destroy(list);
        return diff_listings(comparison, task, error);
    }
    comparison->changes = list;
    return true;
}

bool code_comparison_run(CodeComparison *comparison, const Task *task, Error *error) {
    strata_view_options *before = &comparison->before.options, *after = &comparison->after.options;
    before->omissions |= STRATA_OMIT_VARIABLES;
    after->omissions |= STRATA_OMIT_VARIABLES;
    compare_like_with_like(before, after);
    return comparison->target ? diff_listings(comparison, task, error)
                              : list_changes(comparison, task, error);
}

void code_comparison_deinit(CodeComparison *comparison) {
    strata_change_list_destroy(comparison->changes);
    strata_diff_destroy(comparison->diff);
    strata_listing_destroy(comparison->before.listing);
    strata_listing_destroy(comparison->after.listing);
}

bool code_comparison_render(const CodeComparison *comparison,
                            const strata_diff_render_options *options, strata_writer *write,
                            void *context, Error *error) {
    return comparison->diff
               ? strata_diff_render(comparison->diff, options, write, context, error)
               : strata_change_list_render(comparison->changes, options, write, context, error);
}
