/* The ways that programs write a place in their code. This is text only: no file is opened. */
#pragma once

#include "base/str.h"

typedef enum {
    IN_FILE,         /* `offset` is an address as the module's file has it */
    FROM_LOAD_START, /* from the start of the module's first mapping */
    FROM_EXPORT,     /* from `symbol`, which the dynamic linker knew */
    FROM_KALLSYMS,   /* from `symbol`, which is `symbol_size` bytes from the next one */
    IN_PROCESS,      /* there is only `address` */
} FrameAddressing;

/* What one frame of a log says. The slices point into its line, and are empty where it
 * is silent. */
typedef struct {
    Str text;
    FrameAddressing addressing;
    Str module, build_id, symbol;
    Str spaced_module; /* what `module` is instead, if its path has spaces in it */
    uint64_t offset, symbol_size;
    uint64_t address; /* in the process, or 0 */
    /* The address is just past a call. That is not so for the instruction that crashed, or if the
     * log's writer has already stepped back into the call. */
    bool is_return_address;
    bool is_program_counter; /* the log says that the thread was stopped here */
    bool is_doubtful;        /* it may be ordinary text, so a failed look-up is not reported */
} LoggedFrame;

typedef struct {
    const char *name;
    /* Finds the first frame that starts at or after `from`. */
    bool (*find)(Str line, size_t from, LoggedFrame *logged);
} TraceFormat;

/* Tried in order, and only the first that finds a frame in a line is used for it. The list ends
 * with an empty one. */
extern const TraceFormat trace_formats[];

#define KERNEL_NAME "vmlinux"

/* A line that tells of a module, which frames will later call by its file's name alone. */
typedef struct {
    Str path, build_id;
} ModuleNote;

bool find_module_note(Str line, ModuleNote *note);
