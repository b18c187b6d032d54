/* Addresses to source: function, file and line, with the chain of inlined calls.
 *
 *     strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
 *     strata_frame frames[16];
 *     size_t depth = strata_symbolize(symbolizer, "/usr/lib/libz.so.1", 0x3a40, frames, 16);
 *     for (size_t i = 0; i < depth && i < 16; i++)
 *         printf("%s %s:%u\n", frames[i].function, frames[i].file, frames[i].line);
 *     strata_symbolizer_destroy(symbolizer);
 *
 * An address is one in the file, as nm and objdump print it: a process's address less the library's
 * load bias. Look a return address up one byte earlier, so that it falls inside the call.
 *
 * Every function here but strata_symbolizer_destroy may be called from many threads at once. */
#ifndef STRATA_SYMBOLIZE_H
#define STRATA_SYMBOLIZE_H

#include <strata/common.h>

/* Holds any number of modules. Each is opened on first use, and read only as far as needed. */
typedef struct strata_symbolizer strata_symbolizer;

typedef struct strata_symbolizer_options {
    size_t size;
    bool demangle; /* make each frame's `function` readable */
    /* Searched for debug files before /usr/lib/debug. NULL, or a list that ends in NULL. */
    const char *const *debug_folders;
    bool ignore_index; /* read the debug information even where there is a saved index */
    bool quiet_misses; /* warn about files only, not about addresses that have no function */
    /* Files are mapped, so one that is overwritten in place, as by `cp`, can crash the process.
     * This reads each into memory instead, which costs its size. Replacing one is always safe. */
    bool copy_files;
    /* The slice to read of a universal file, such as "arm64", or NULL. A library may also be named
     * FILE:ARCH. With neither, a file that has several slices can't be opened. */
    const char *architecture;
    /* Reading a large compressed section leaves points in the cache folder, from which later
     * processes resume inflating it. With this, none are read or written. */
    bool no_resume_points;
} strata_symbolizer_options;

/* `options` may be NULL, and is copied. Fails only when memory runs out. */
STRATA_API strata_symbolizer *strata_symbolizer_create(const strata_symbolizer_options *options,
                                                       strata_error *error);
STRATA_API void strata_symbolizer_destroy(strata_symbolizer *symbolizer);

/* Opens a module now, to learn whether it can be. Look-ups do this unasked. */
STRATA_API bool strata_symbolizer_open(strata_symbolizer *symbolizer, const char *library,
                                       strata_error *error);

/* The name of a function or file that is not known. */
#define STRATA_UNKNOWN "??"
/* No address has more frames than this. */
#define STRATA_MAX_FRAMES 1024

/* Its strings are never NULL, and last as long as the symbolizer. Unknown numbers are 0. Frozen. */
typedef struct strata_frame {
    const char *function;     /* demangled if the symbolizer's options say so */
    const char *linkage_name; /* as the linker knows it */
    /* In the innermost frame, where the instruction came from; in the others, where the call is. */
    const char *file;
    uint32_t line, column, discriminator;
    /* Where the function is declared. */
    uint32_t function_line;
    const char *function_file;
    /* Where its code starts; 0 in an inlined frame. */
    uint64_t function_address;
    bool inlined; /* into the frame that follows */
    const char *library;
    uint64_t address;
} strata_frame;

/* Writes the address's frames, innermost first, up to `capacity` of them, and returns how many
 * there are. That is at least 1: a look-up that fails gives a frame with the function
 * STRATA_UNKNOWN, the library and the address, and adds a warning. */
STRATA_API size_t strata_symbolize(strata_symbolizer *symbolizer, const char *library,
                                   uint64_t address, strata_frame *frames, size_t capacity);

/* Writes the identity of the function whose code is at an address, for strata_input_view_identity
 * (<strata/inspect.h>), and returns its length; 0 if no symbol names that code. If the length is
 * `capacity` or more, `text` is left empty. */
STRATA_API size_t strata_symbolize_identity(strata_symbolizer *symbolizer, const char *library,
                                            uint64_t address, char *text, size_t capacity);

/* One address of a batch. Frozen. */
typedef struct strata_request {
    const char *library;
    uint64_t address;
    /* NULL, or the name of the section that `address` is an offset into. Without one, an address in
     * a relocatable file is an offset into the first code section that is large enough. */
    const char *section;
} strata_request;

#define STRATA_MAX_BATCH (1U << 30)

/* The answers to many requests. Destroy it before its symbolizer. */
typedef struct strata_batch strata_batch;

/* Looks up all the requests, on every core. They may be for different libraries, and are not needed
 * after the call. Fails only when cancelled, out of memory or past STRATA_MAX_BATCH. */
STRATA_API strata_batch *strata_symbolize_batch(strata_symbolizer *symbolizer,
                                                const strata_request *requests, size_t count,
                                                const strata_task *task, strata_error *error);
STRATA_API void strata_batch_destroy(strata_batch *batch);

/* The frames for the request at `index`, as strata_symbolize gives them. */
STRATA_API size_t strata_batch_frames(const strata_batch *batch, size_t index, strata_frame *frames,
                                      size_t capacity);

/* The size and place of a saved index. Frozen. */
typedef struct strata_index_info {
    uint64_t bytes;
    char path[4096];
} strata_index_info;

/* Works out every answer for a library, and saves them in the cache folder. Symbolizers that open
 * the library afterwards, in any process, give the same answers without reading its debug
 * information. `info` may be NULL. */
STRATA_API bool strata_symbolizer_save_index(strata_symbolizer *symbolizer, const char *library,
                                             const strata_task *task, strata_index_info *info,
                                             strata_error *error);

/* The symbolizer keeps this many warnings, and then one that says so. Only "out of memory" may
 * follow that. */
#define STRATA_MAX_WARNINGS 100

/* The warning at `index`, oldest first, or NULL past the last. Each names a file and a cause, is
 * given once, and lasts as long as the symbolizer. */
STRATA_API const char *strata_symbolizer_warning(strata_symbolizer *symbolizer, size_t index);

#endif
