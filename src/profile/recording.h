/* What perf recorded, before any binary is read: a tree of call stacks, whose frames are offsets in
 * files. It is built by following each process's mappings through the text of `perf script`. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/task.h"
#include "profile/script.h"
#include "profile/space.h"

#include <strata/profile.h>

#define KERNEL_NAME "[kernel.kallsyms]"
#define MAX_CHAIN_DEPTH 4096

typedef enum {
    CODE_IN_FILE,          /* its addresses are offsets in it; the other kinds have run-time ones */
    CODE_IN_KERNEL,        /* the kernel's own image */
    CODE_IN_KERNEL_MODULE, /* or anything else that the kernel loaded */
    CODE_GENERATED,        /* in anonymous memory; the name is that of the JIT compiler's map */
    CODE_UNKNOWN,
} CodeKind;

typedef struct {
    CodeKind kind;
    const char *name;
    const char *build_id; /* in hexadecimal, or NULL */
    MappedRegion latest;  /* its last mapping, in any process */
    uint64_t mapped_end;  /* the offset past all that was mapped */
    bool has_namesake;    /* the file was replaced during the recording */
    Map addresses;        /* to indexes in the recording's */
} RecordedFile;

/* A sampled instruction, or a byte of a call. */
typedef struct {
    uint32_t file;
    uint64_t address;
    /* Some releases of perf print offsets in call chains, and others addresses. This is subtracted
     * from `address` if they turn out to be addresses. */
    uint64_t slide_if_absolute;
} RecordedAddress;

/* A stack is an address on top of another stack, which was added earlier. */
typedef struct {
    uint32_t below; /* STRATA_NONE at the bottom, where `top` is an index in `thread_names` */
    uint32_t top;   /* an index in `addresses` */
    uint32_t event;
    uint64_t samples, weight; /* of this stack exactly */
} RecordedStack;

typedef struct {
    strata_event totals;
    uint64_t period;        /* of every sample, or 0 if they differ */
    double squared_periods; /* their sum */
    bool has_chains;
} RecordedEvent;

typedef struct {
    uint32_t pid, name;
} RecordedThread;

/* A zeroed one is empty. */
typedef struct {
    ARRAY(RecordedEvent) events;
    ARRAY(RecordedFile) files;
    ARRAY(RecordedAddress) addresses;
    ARRAY(RecordedStack) stacks;
    ARRAY(const char *) thread_names;
    /* A symbol and its address at run time, which tell how far the kernel was moved. */
    const char *kernel_symbol;
    uint64_t kernel_symbol_address;
    uint64_t lost, unmapped; /* samples */
    bool has_mappings;
    bool has_cut_chains;
    bool overflows; /* the periods add up to more than a weight can hold */
    Arena arena;    /* `failed` says that memory ran out, anywhere */

    /* While it is being built: */
    StrMap events_by_name, files_by_name, thread_names_by_text, build_ids;
    Map stacks_by_parent, bottoms, spaces, threads;
    struct OwnedSpace *last_space;
    bool chains_hold_addresses;
    ScriptLine sample; /* the one whose chain is being read, less its slices */
    uint32_t sample_event;
    bool in_header, in_chain, follows_kernel;
    ScriptLine inlined; /* an inlined frame; dropped if the next has the same address */
    ARRAY(uint32_t) chain;
} Recording;

void recording_deinit(Recording *recording);

/* False if the line is not one of perf's. */
bool recording_add_line(Recording *recording, Str text);
bool recording_finish(Recording *recording, Error *error);

/* reader.c: reads a recording through perf, or its saved text. `name` is for messages. */
bool recording_read(Recording *recording, const char *path, const char *name, const Task *task,
                    Error *error);
