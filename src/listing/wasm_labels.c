#include "listing/wasm_labels.h"

#include "base/text/word_set.h"

#define OPENERS "block loop if try try_table"
#define CLOSERS "end* delegate"

void wasm_labels_deinit(WasmLabels *labels) {
    array_deinit(&labels->constructs);
    array_deinit(&labels->unclosed);
    array_deinit(&labels->open);
}

void wasm_labels_gather(WasmLabels *labels, Str mnemonic, uint32_t line) {
    if (word_matches(mnemonic, OPENERS)) {
        WasmConstruct construct = {line, STRATA_NONE, STRATA_NONE, str_is(mnemonic, "loop")};
        labels->failed |= !array_push(&labels->constructs, construct) ||
                          !array_push(&labels->unclosed, (uint32_t)labels->constructs.count - 1);
    } else if (labels->unclosed.count) {
        WasmConstruct *construct = &labels->constructs.items[*array_last(&labels->unclosed)];
        if (str_is(mnemonic, "else")) construct->else_line = line;
        if (!word_matches(mnemonic, CLOSERS)) return;
        construct->end_line = line;
        labels->unclosed.count--;
    }
}

void wasm_labels_follow(WasmLabels *labels, Listing *listing, Str mnemonic, uint32_t line) {
    if (labels->failed) return;
    if (word_matches(mnemonic, OPENERS))
        labels->failed |= !array_push(&labels->open, labels->followed++);
    if (labels->open.count == 0) return;
    const WasmConstruct *construct = &labels->constructs.items[*array_last(&labels->open)];
    if (str_is(mnemonic, "if")) {
        uint32_t otherwise =
            construct->else_line == STRATA_NONE ? construct->end_line : construct->else_line + 1;
        listing_add_branch(listing, line, otherwise, STRATA_EDGE_TAKEN);
    } else if (word_matches(mnemonic, "else catch catch_all")) {
        /* The code above does not run into these, but past them. */
        listing->lines.items[line].flow = FLOW_JUMP;
        listing_add_branch(listing, line, construct->end_line, STRATA_EDGE_TAKEN);
    } else if (word_matches(mnemonic, CLOSERS)) {
        labels->open.count--;
    }
}

uint32_t wasm_labels_resolve(const WasmLabels *labels, Str depth) {
    uint64_t number;
    if (!str_to_decimal(depth, &number) || number >= labels->open.count) return STRATA_NONE;
    const WasmConstruct *construct =
        &labels->constructs.items[labels->open.items[labels->open.count - 1 - number]];
    return construct->is_loop ? construct->first_line : construct->end_line;
}
