/* Runs another program to its end, with no shell, and with nothing on its standard input.
 *
 * The program gets a process group of its own, and whatever is left of that group is killed before
 * the call returns, or as soon as we die, even by SIGKILL. Ctrl-C does not reach it, so a front end
 * must turn Ctrl-C into a cancel. Any number of threads may run programs at once. */
#pragma once

#include "base/buffer.h"
#include "base/task.h"

#define EVERY_VARIABLE "*"

typedef struct {
    const char *const *arguments; /* ends with NULL; the first is looked for on PATH */
    const char *folder;           /* where it runs; NULL for here */
    /* NULL, or changes to our environment, ending with NULL: "NAME=VALUE" sets, "NAME" removes,
     * and so does EVERY_VARIABLE. They are made in turn. */
    const char *const *environment;
    uint64_t time_limit_ms; /* 0 for none */
    size_t output_limit;    /* on the bytes that each stream may leave in the result; 0 for none */
    /* Optional: takes standard output as it comes, in place of the result. False stops the run. */
    bool (*on_output)(void *context, Str bytes, Error *error);
    /* Optional: called a few times a second, so that the caller can show progress. */
    void (*on_tick)(void *context);
    void *context;
} Process;

typedef struct {
    Buffer out, err;
    int status; /* as a shell gives it: 128 + N after signal N */
} ProcessResult;

/* True if the program ran to its end, whatever its status. One that is not installed is
 * STRATA_NOT_FOUND, and one that passes a limit is STRATA_OVER_LIMIT. Always deinit the result. */
bool process_run(const Process *process, ProcessResult *result, const Task *task, Error *error);
/* The same, but a status other than 0 is STRATA_TOOL_FAILED, with the program's complaint as the
 * error's detail. */
bool process_run_checked(const Process *process, ProcessResult *result, const Task *task,
                         Error *error);
void process_result_deinit(ProcessResult *result);

/* Appends the path that running `name` would execute, and is false if there is none. */
bool process_find_program(const char *name, Buffer *path);
/* The same, on another $PATH than ours. */
bool process_find_program_on(const char *folders, const char *name, Buffer *path);
/* The value that a variable has after `changes`, or NULL. */
const char *process_variable(const char *const *changes, const char *name);
