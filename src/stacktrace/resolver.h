/* From what a log says of a frame to the addresses in files that it stands for. */
#pragma once

#include "stacktrace/finder.h"

/* Past this many functions of one name and size, the rest are left out. */
#define MAX_NAMESAKES 16

/* Remembers what earlier frames say of later ones. */
typedef struct {
    Finder finder;
    bool follows_trampoline;
    uint64_t kernel_fault; /* a hash of the place that the last oops gave as its program counter */
} Resolver;

typedef struct {
    Module *module;
    uint64_t addresses[MAX_NAMESAKES]; /* placed, and stepped back into the call if need be */
    size_t count;
    const char *problem; /* why there are none; NULL if nothing was to be expected */
} Resolution;

/* `arena` is for the problem's text. */
Resolution resolve_sighting(Resolver *resolver, const Sighting *sighting, Arena *arena);
