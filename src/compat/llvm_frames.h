/* From the symbolizer's frames to those that llvm-symbolizer shows. */
#pragma once

#include "compat/llvm_reply.h"

/* One address of code, and the symbolizer's answer for it. */
typedef struct {
    Module *module;
    uint64_t placed;
    const strata_frame *frames;
    size_t depth;
} CodeAnswer;

/* Fills in the frames to show, and returns how many there are. `arena` is for their names. */
size_t show_frames(const LlvmOptions *options, const CodeAnswer *answer, ShownFrame *shown,
                   Arena *arena);

/* Demangles as LLVM does a clone's name, such as `f() (.cold)`. */
Str llvm_readable_name(Str symbol, Arena *arena);
