/* In a stripped binary, the name of a callee says only where it lies. A comparison of whole inputs
 * matches them by the call graph. One of a few functions can't, so it goes by each callee's code.
 */
#include "inspect/input.h"
#include "reports/diff/diff.h"

#include <inttypes.h>
#include <stdio.h>

/* Gives an address the digest of its function's code as its class. One that is in no function gets
 * no class. */
static bool classify(strata_input *input, uint64_t address, Map *classes, const Task *task,
                     Error *error) {
    char target[sizeof "0x" + 16];
    snprintf(target, sizeof target, "0x%" PRIx64, address);
    Error problem = {0};
    Listing *listing = strata_input_view(
        input, target, &(strata_view_options){sizeof(strata_view_options), .omit_source = true},
        task, &problem);
    if (!listing) {
        bool is_data = problem.status == STRATA_NOT_FOUND;
        error_move(is_data ? NULL : error, &problem);
        return is_data;
    }
    Shape shape = {0};
    MapValue *class = map_insert(classes, address, NULL);
    if (class && listing->sections.count) class->number = shape_digest(&shape, part_at(listing, 0));
    shape_deinit(&shape);
    strata_listing_destroy(listing);
    return (class && !shape.failed) || FAIL_NO_MEMORY(error);
}

static bool classify_side(const Listing *listing, strata_input *input, Map *classes,
                          const Task *task, Error *error) {
    Shape shape = {0};
    bool classified = true;
    for (uint32_t i = 0; classified && i < listing->sections.count; i = shape.part.end_section) {
        shape_fill(&shape, part_at(listing, i), NULL);
        classified = !shape.failed || FAIL_NO_MEMORY(error);
        for (size_t u = 0; classified && u < shape.uses.count; u++) {
            ShapeUse use = shape.uses.items[u];
            if (use.kind == USE_ADDRESS && !map_find(classes, use.value))
                classified = classify(input, use.value, classes, task, error);
        }
    }
    shape_deinit(&shape);
    return classified;
}

bool classify_callees(const Listing *listings[SIDE_COUNT], const strata_diff_options *given,
                      AddressClasses *classes, const Task *task, Error *error) {
    strata_diff_options options;
    copy_sized_struct(&options, sizeof options, given);
    strata_input *inputs[] = {options.before_input, options.after_input};
    classes->reason = "leads to an unnamed function with other code";
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (!inputs[side] || !input_is(inputs[side], "binary")) return true;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        if (!classify_side(listings[side], inputs[side], &classes->by_address[side], task, error))
            return false;
    return true;
}
