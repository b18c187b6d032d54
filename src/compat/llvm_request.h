/* One line of llvm-symbolizer's input. */
#pragma once

#include "compat/llvm_options.h"

typedef enum { REQUEST_CODE, REQUEST_DATA, REQUEST_FRAME } RequestKind;

typedef struct {
    RequestKind kind;
    Str module, symbol;
    bool is_build_id;
    uint64_t number;     /* the address, or the offset from the symbol */
    const char *mistake; /* or NULL */
} LlvmRequest;

/* The request points into `line` and `options`. */
LlvmRequest request_parse(const LlvmOptions *options, Str line);
