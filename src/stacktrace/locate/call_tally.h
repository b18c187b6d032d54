/* Notices that a log is from a machine with other system libraries than this one.
 *
 * Every machine has a /lib/x86_64-linux-gnu/libc.so.6, and most logs give no build ID. But in the
 * right file a stack's return addresses follow calls, and in another build they seldom do. */
#pragma once

#include "stacktrace/files/builds.h"
#include "stacktrace/files/finder.h"

typedef struct {
    const Module *module;
    uint64_t stack;         /* the last one that had return addresses in it */
    unsigned calls, misses; /* how many of those follow a call, and how many do not */
} ModuleTally;

/* Start it zeroed. */
typedef struct {
    ARRAY(ModuleTally) modules;
    uint64_t stack;       /* counts them */
    uint64_t first_place; /* a hash of the stack's first frame, which may be the fault; or 0 */
    bool follows_trampoline;
} CallTally;

void call_tally_deinit(CallTally *tally);

/* Whether the frame is of a stack that has something to tell. */
bool call_tally_wants(const LoggedFrame *logged);
void call_tally_begin_stack(CallTally *tally);
/* Takes each of the stack's frames in turn. */
void call_tally_add(CallTally *tally, ModuleFinder *finder, const LoggedFrame *logged);

/* Whether the module is the log's build, as far as the stacks have told. */
BuildMatch call_tally_judge(const CallTally *tally, const Module *module);
