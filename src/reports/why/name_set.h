/* The names of variables and memory in a sentence, spelt as in the source. */
#pragma once

#include "base/arena.h"

/* A sentence lists at most this many names. */
#define MAX_NAMES 4

/* A few names, with no repeats. A zeroed one is empty. */
typedef struct {
    Str items[MAX_NAMES]; /* as the listing has them */
    size_t count;
    bool has_more;
    /* They are what instructions touch, so `v._M_impl._M_start` is a pointer inside `v`, and does
     * not stand for its elements. */
    bool are_accesses;
} NameSet;

/* Ignores an empty name. */
void name_set_add(NameSet *names, Str name);
/* "`a`, `b` and `c`", with `conjunction` before the last; or `otherwise` if there is none. */
const char *name_set_text(const NameSet *names, const char *conjunction, const char *otherwise,
                          Arena *arena);
