/* WebAssembly names no labels: a branch counts the constructs that are open around it, and goes to
 * the start of a `loop` or the end of any other. This turns those depths into lines. */
#pragma once

#include "base/map.h"
#include "listing/builder.h"

typedef struct {
    uint32_t first_line;
    uint32_t else_line, end_line; /* or STRATA_NONE */
    bool is_loop;
} WasmConstruct;

/* A zeroed one is ready for a function's lines, which are gone through twice. */
typedef struct {
    ARRAY(WasmConstruct) constructs;
    ARRAY(uint32_t) unclosed, open; /* in the first pass, and in the second */
    uint32_t followed;              /* how many constructs the second pass has opened */
    bool failed;
} WasmLabels;

void wasm_labels_deinit(WasmLabels *labels);

/* The first pass finds where each construct ends. */
void wasm_labels_gather(WasmLabels *labels, Str mnemonic, uint32_t line);
/* The second pass adds the branches that `if`, `else` and `catch` imply. */
void wasm_labels_follow(WasmLabels *labels, Listing *listing, Str mnemonic, uint32_t line);
/* The line that a branch of this depth goes to, or STRATA_NONE. Call it during the second pass. */
uint32_t wasm_labels_resolve(const WasmLabels *labels, Str depth);
