/* What every part of the Strata API shares: errors, cancellation, progress and warnings.
 *
 * The library has no global state, never prints and never exits.
 *
 * A program built with these headers keeps working with every later library. So each struct is one
 * of three kinds:
 * - One that begins with `size` may gain members. Set `size` to its sizeof, and zero the members
 *   that you don't use. The library touches no byte past that size.
 * - One that is marked "Frozen" never changes, so you may make arrays of it.
 * - Any other is allocated by the library, and may gain members at its end. Read it through the
 *   pointer that you are given, and never step from that pointer to a neighbour.
 * An enum may gain values at its end. */
#ifndef STRATA_COMMON_H
#define STRATA_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define STRATA_API extern "C" __attribute__((visibility("default")))
#else
#define STRATA_API __attribute__((visibility("default")))
#endif

/* The library's release, such as "0.2.0". */
STRATA_API const char *strata_version(void);

typedef enum strata_status {
    STRATA_OK,
    STRATA_NOT_FOUND,   /* the input is sound, but has no such function, line or address */
    STRATA_AMBIGUOUS,   /* several things match; `detail` lists them */
    STRATA_BAD_INPUT,   /* a malformed file or argument */
    STRATA_UNSUPPORTED, /* well formed, but not something that Strata or the toolchain can do */
    STRATA_OVER_LIMIT,  /* past one of the documented limits */
    STRATA_SYSTEM,      /* the operating system refused: a missing file, a full disk */
    STRATA_TOOL_FAILED, /* a compiler or other program failed; `detail` has its output */
    STRATA_NO_MEMORY,
    STRATA_CANCELLED,
} strata_status;

/* Filled in by a call that fails. Start it zeroed, and clear it after a failure. Every function
 * that takes one also takes NULL. Frozen. */
typedef struct strata_error {
    strata_status status;
    char message[1024]; /* one line that names the file and the cause */
    char *detail;       /* further lines, or NULL */
} strata_error;

/* Frees `detail` and makes the error ready for another call. */
STRATA_API void strata_error_clear(strata_error *error);

/* Stops long calls from another thread or a signal handler. They fail with STRATA_CANCELLED. */
typedef struct strata_cancel strata_cancel;

/* Returns NULL when memory runs out. */
STRATA_API strata_cancel *strata_cancel_create(void);
STRATA_API void strata_cancel_destroy(strata_cancel *cancel);
/* Safe to call from a signal handler. */
STRATA_API void strata_cancel_request(strata_cancel *cancel);

/* Lets the caller cancel a long call, and hear of its progress and warnings. Any member may be
 * NULL, and so may the task. The callbacks may run on any of the call's threads, several at once.
 */
typedef struct strata_task {
    size_t size;
    const strata_cancel *cancel;
    /* `done` of `total` steps of `activity` are over. */
    void (*progress)(void *context, const char *activity, uint64_t done, uint64_t total);
    /* Something went wrong that the call works around. The message may have several lines. */
    void (*warn)(void *context, const char *message);
    void *context;
} strata_task;

#endif
