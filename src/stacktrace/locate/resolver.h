/* Turns a frame of a log into the addresses, in files, that it stands for. */
#pragma once

#include "stacktrace/files/finder.h"
#include "stacktrace/locate/call_tally.h"
#include "stacktrace/locate/load_bias.h"

/* Past this many functions of one name and size, the rest are left out. */
#define MAX_NAMESAKES 16

/* Where one file was loaded, as far as the stacks have told. */
typedef struct {
    const ObjectFile *file;
    uint64_t module; /* as in LoggedAddress */
    uint64_t bias;
    bool was_found; /* for this stack or an earlier one */
    bool is_current, fits;
} InferredLoad;

/* Remembers what earlier frames say of later ones. */
typedef struct {
    ModuleFinder finder;
    LoggedAddresses stack; /* the one being read, if its frames are only addresses */
    ARRAY(InferredLoad) loads;
    CallTally tally;
    bool follows_trampoline;
    bool follows_caller;   /* the last frame was found, and nothing said that it was no caller */
    uint64_t kernel_fault; /* a hash of the place that the last oops gave as its program counter */
    uint64_t program_counter; /* the last that was given as an address, until a frame repeats it */
} FrameResolver;

void resolver_deinit(FrameResolver *resolver);

/* Whether the frame can only be placed with the help of the rest of its stack. */
bool frame_needs_stack(const LoggedFrame *logged);
void resolver_begin_stack(FrameResolver *resolver);
void resolver_add_to_stack(FrameResolver *resolver, const LoggedFrame *logged);

typedef struct {
    FoundModule found; /* its problem is NULL if a failure is not worth reporting */
    /* in the module, and in the end stepped back into the call if need be */
    uint64_t addresses[MAX_NAMESAKES];
    size_t count;
    bool has_more; /* than there is room for */
    bool is_interrupted;
    bool is_uncertain; /* the log does not show that it is in this module */
} ResolvedFrame;

/* `arena` is for the problem's text. */
ResolvedFrame resolve_frame(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena);

/* For the resolver's own files: the addresses as the log gives them. */
ResolvedFrame locate_in_named_module(ModuleFinder *finder, const LoggedFrame *logged, Arena *arena);
ResolvedFrame locate_bare_address(FrameResolver *resolver, const LoggedFrame *logged, Arena *arena);
/* Whether a log may call the symbol by that name. */
bool symbol_is_called(const Symbol *symbol, Str name);

static inline ResolvedFrame one_address(FoundModule found, uint64_t address) {
    return (ResolvedFrame){found, {address}, .count = 1};
}

static inline ResolvedFrame no_address(const char *problem) {
    return (ResolvedFrame){.found.problem = problem};
}
