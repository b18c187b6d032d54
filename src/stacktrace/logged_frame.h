/* What a log says of one place in the code, whatever program wrote it. */
#pragma once

#include "base/str.h"

/* Who wrote a frame. docs/traces.md has an example of each. */
typedef enum {
    LOG_NONE,
    LOG_ADDRESS,
    LOG_ANDROID,
    LOG_APPLE,
    LOG_BREAKPAD,
    LOG_C10,
    LOG_DMESG,
    LOG_FOLLY,
    LOG_GDB,
    LOG_GLIBC,
    LOG_GLOG,
    LOG_GO,
    LOG_JVM,
    LOG_KERNEL,
    LOG_LLVM,
    LOG_OFFSET,
    LOG_RUST,
    LOG_SANITIZER,
    LOG_SEASTAR,
    LOG_SYSTEMD,
    LOG_VALGRIND,
    LOG_WINDOWS,
    LOG_XORG,
} LogFormat;

typedef enum {
    IN_FILE,           /* `offset` is an address as the module's file has it */
    FROM_LOAD_START,   /* from the start of the module's first mapping */
    FROM_CODE_MAPPING, /* from the start of the mapping of its code, which has `size` bytes */
    FROM_SYMBOL,       /* from `symbol`, which may be demangled */
    FROM_KALLSYMS,     /* from `symbol`, which is `size` bytes from the next one */
    IN_PROCESS,        /* there is only `address`, and perhaps the module's name */
    IN_PROGRAM,        /* `address` is as the program's file has it, and that is not named */
    IN_SOME_FILE,      /* `address` is as one of the process's files has it */
} FrameAddressing;

typedef enum {
    FRAME_RETURN,      /* just past a call, as far as the log's writer knew */
    FRAME_IN_CALL,     /* the writer has stepped back into the call */
    FRAME_EXACT,       /* to be looked up as it stands, but nothing says that it faulted */
    FRAME_INTERRUPTED, /* the thread was stopped at this instruction */
} FrameKind;

/* A build ID in hexadecimal, or empty. A Mach-O file's is its UUID. */
typedef struct {
    Str digits;
    bool is_breakpad_id; /* which is 16 bytes of it, reordered, and an age */
} LoggedBuild;

/* A module as a log refers to it. */
typedef struct {
    Str path; /* or only the file's name */
    LoggedBuild build;
    Str architecture;     /* of the slice, if it is a universal file */
    bool is_deleted;      /* so the file now at that path is another one */
    bool lacks_extension; /* as Windows' debuggers write game.exe */
} LoggedModule;

/* The slices point into the frame's line, and are empty where it is silent. */
typedef struct {
    LogFormat format;
    Str text;
    FrameAddressing addressing;
    FrameKind kind;
    LoggedModule module;
    Str spaced_path; /* what the module's path is instead, if it has spaces in it */
    Str symbol;
    uint64_t offset, size;
    uint64_t address;     /* in the process, or 0 */
    bool is_doubtful;     /* it may be ordinary text, so a failed look-up is not reported */
    bool has_source;      /* the log gives its line, so it only tells of the frames around it */
    bool is_summary;      /* it ends a sanitizer's report, and is of no stack */
    bool is_always_moved; /* `address` is never the one in a position-independent file */
    bool is_return_only_on_x86; /* elsewhere the writer has stepped back */
} LoggedFrame;

#define KERNEL_NAME "vmlinux"
