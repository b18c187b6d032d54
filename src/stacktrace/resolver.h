/* Turns a frame of a log into the addresses, in files, that it stands for. */
#pragma once

#include "stacktrace/finder.h"

/* Past this many functions of one name and size, the rest are left out. */
#define MAX_NAMESAKES 16

/* Remembers what earlier frames say of later ones. */
typedef struct {
    ModuleFinder finder;
    bool follows_trampoline;
    uint64_t kernel_fault; /* a hash of the place that the last oops gave as its program counter */
    uint64_t program_counter; /* the last that was given as a bare address */
} FrameResolver;

typedef struct {
    Module *module;
    /* in the module, and stepped back into the call if need be */
    uint64_t addresses[MAX_NAMESAKES];
    size_t count;
    bool is_interrupted;
    const char *problem; /* why there are none; NULL if that is not worth reporting */
} ResolvedFrame;

/* `arena` is for the problem's text. */
ResolvedFrame resolve_frame(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena);
