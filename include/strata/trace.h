/* Stack traces to source: those in a log, and the calling process's own.
 *
 *     strata_tracer *tracer = strata_tracer_create(symbolizer, NULL, NULL);
 *     while (fgets(line, sizeof line, log)) {
 *         strata_tracer_read_line(tracer, line, strlen(line), NULL);
 *         const strata_trace_entry *entry;
 *         for (size_t i = 0; (entry = strata_tracer_entry(tracer, i)); i++)
 *             puts(entry->depth ? entry->frames[0].function : entry->problem);
 *     }
 *     strata_tracer_destroy(tracer);
 */
#ifndef STRATA_TRACE_H
#define STRATA_TRACE_H

#include <strata/symbolize.h>

/* Reads one log, in order, on one thread at a time. It opens the files that the log names. */
typedef struct strata_tracer strata_tracer;

/* Any member may be NULL. Each list ends in NULL. */
typedef struct strata_tracer_options {
    size_t size;
    /* Files to use for the log's modules of the same build ID or name, and folders to search for
     * such files. The files also answer for bare addresses and for a kernel's symbols. */
    const char *const *binaries;
    const char *maps;    /* the text of the process's /proc/PID/maps */
    const char *sysroot; /* a folder that stands for the root of the machine that wrote the log */
    /* "OLD=NEW": source files under the folder OLD are now under NEW. The longest OLD wins. */
    const char *const *source_maps;
} strata_tracer_options;

/* `options` may be NULL, and is copied. Fails if one of them can't be used. Destroy the tracer
 * before its symbolizer. */
STRATA_API strata_tracer *strata_tracer_create(strata_symbolizer *symbolizer,
                                               const strata_tracer_options *options,
                                               strata_error *error);
STRATA_API void strata_tracer_destroy(strata_tracer *tracer);

/* A longer line has no entries. */
#define STRATA_MAX_TRACE_LINE (1U << 16)
/* Addresses in a line after this many are not looked at. */
#define STRATA_MAX_TRACE_ENTRIES 256

/* Finds the entries in the log's next line, which may have its LF or CRLF. Most lines have none.
 * Fails only when memory runs out. */
STRATA_API bool strata_tracer_read_line(strata_tracer *tracer, const char *text, size_t size,
                                        strata_error *error);

/* Text after a line is looked at no further than this. */
#define STRATA_MAX_TRACE_FOLLOWING (1U << 22)

/* The same, given as much as is at hand of the text that follows the line. Each of those lines is
 * still to be read in its turn. Some frames can't be placed without them: a crash report lists its
 * modules last, and it takes a whole stack to tell where a program was loaded. */
STRATA_API bool strata_tracer_read_line_before(strata_tracer *tracer, const char *text, size_t size,
                                               const char *following, size_t following_size,
                                               strata_error *error);
/* Whether such a report starts in the text, so that it is worth waiting for the rest. */
STRATA_API bool strata_trace_starts_report(const char *text, size_t size);

/* One place in the code that a line refers to. */
typedef struct strata_trace_entry {
    /* Who wrote it, such as "sanitizer", "glibc" or "kernel"; "address" for a bare one. The table
     * in docs/traces.md has them all. */
    const char *format;
    size_t column; /* where it starts in the line as a terminal shows it, from 0 */
    /* Innermost first. Each has the library that was used, and the address in that file that was
     * looked up: for a return address, one inside the call. */
    const strata_frame *frames;
    size_t depth;
    const char *problem; /* why `depth` is 0, or NULL */
    /* The log's name and size fit several functions, and there is an entry for each. Or the log
     * does not say which file it is in, and this is only the likeliest. */
    bool is_ambiguous;
    /* The thread was stopped at this very instruction, as by a fault; it is no return address. */
    bool is_interrupted;
    /* The frames of an .ips report have no lines of their own, and all are entries of its last
     * line. `label` is then what the report says of the frame, and the first of each thread has a
     * `heading`. Otherwise these are NULL. */
    const char *heading, *label;
} strata_trace_entry;

/* The last line's entry at `index`, or NULL past the last. It and all that it points to last until
 * the next line is read. */
STRATA_API const strata_trace_entry *strata_tracer_entry(const strata_tracer *tracer, size_t index);

/* Looks up a stack of the calling process, as backtrace() gives it: return addresses, but for the
 * one that a signal interrupted. They may be in any library that is still loaded. The result is
 * read and destroyed as strata_symbolize_batch's is. An address in no file, or in one that has been
 * replaced since it was loaded, gets an unknown frame, and `task` a warning.
 *
 * This allocates and takes locks, so it is not async-signal-safe. */
STRATA_API strata_batch *strata_symbolize_backtrace(strata_symbolizer *symbolizer,
                                                    void *const *addresses, size_t count,
                                                    const strata_task *task, strata_error *error);

#endif
