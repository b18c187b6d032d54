#include "inputs/toolchains/views/labelled_flow.h"

#include "base/hash.h"

void labelled_flow_define(LabelledFlow *flow, Str label, uint32_t line) {
    bool is_new;
    MapValue *value = map_insert(&flow->labels, hash_str(label), &is_new);
    /* Inlining can leave two labels with one name, and then a branch may mean either. */
    if (value) value->number = is_new ? line : STRATA_NONE;
    else listing_fail(flow->listing);
}

void labelled_flow_add_branch(LabelledFlow *flow, uint32_t from, Str label, strata_edge_kind kind) {
    if (!array_push(&flow->branches, (LabelledBranch){from, hash_str(label), kind}))
        listing_fail(flow->listing);
}

uint32_t labelled_flow_find(const LabelledFlow *flow, uint64_t label) {
    const MapValue *line = map_find(&flow->labels, label);
    return line ? (uint32_t)line->number : STRATA_NONE;
}

void labelled_flow_finish(LabelledFlow *flow) {
    for (size_t i = 0; i < flow->branches.count; i++) {
        LabelledBranch branch = flow->branches.items[i];
        listing_add_branch(flow->listing, branch.from, labelled_flow_find(flow, branch.label),
                           branch.kind);
    }
    map_deinit(&flow->labels);
    array_deinit(&flow->branches);
}
