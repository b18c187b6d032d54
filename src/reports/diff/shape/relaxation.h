/* A linker shortens the instructions that make an address when that is near enough, so the same
 * object has other code in another program. This gives each such line the form that all share. */
#pragma once

#include "listing/listing.h"

/* A zeroed one leaves the line as it is. */
typedef struct {
    bool is_dropped;      /* the short form has no such instruction */
    bool loses_base;      /* its register operands after the first are left out */
    const char *mnemonic; /* in place of its own, or NULL */
    Str skipped[2];       /* pieces of its text that are left out */
} RelaxedLine;

/* `line` is an instruction of a function whose code runs from `first` up to `end`. With
 * `follows_registers`, no line is dropped whose register is used far from it. */
RelaxedLine relax_line(const Listing *listing, uint32_t line, uint32_t first, uint32_t end,
                       bool follows_registers);

static inline bool relaxed_line_skips(const RelaxedLine *relaxed, const char *text) {
    for (size_t i = 0; i < COUNT_OF(relaxed->skipped) && relaxed->skipped[i].size; i++)
        if ((size_t)(text - relaxed->skipped[i].data) < relaxed->skipped[i].size) return true;
    return false;
}
