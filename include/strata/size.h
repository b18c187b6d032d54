/* Where an input's bytes went, and how that changed from one build to another.
 *
 *     strata_size_options options = {.size = sizeof options, .by = STRATA_SIZE_BY_FUNCTION};
 *     strata_sizes *sizes = strata_sizes_create(input, &options, NULL, &error);
 *     const strata_size_row *row;
 *     for (size_t i = 0; (row = strata_sizes_row(sizes, i)); i++)
 *         printf("%" PRId64 " %s\n", row->bytes, row->name);
 *     strata_sizes_destroy(sizes);
 *
 * Each byte that is counted is in exactly one row. A report depends on nothing that it was made
 * from, and never changes. */
#ifndef STRATA_SIZE_H
#define STRATA_SIZE_H

#include <strata/inspect.h>

typedef struct strata_sizes strata_sizes;

/* What a row stands for. */
typedef enum strata_size_grouping {
    STRATA_SIZE_BY_SECTION,
    STRATA_SIZE_BY_FUNCTION,  /* a symbol of code: a cold part or a clone has its own row */
    STRATA_SIZE_BY_TEMPLATE,  /* all the instances, overloads and clones of a function */
    STRATA_SIZE_BY_INLINED,   /* all the inlined copies of a function */
    STRATA_SIZE_BY_FILE,      /* the source file or header that code or data is written in */
    STRATA_SIZE_BY_UNIT,      /* the source file that was given to the compiler */
    STRATA_SIZE_BY_NAMESPACE, /* or class, or Rust's crate or module, or Go's package */
    STRATA_SIZE_BY_DATA,      /* a variable, a constant or a table */
} strata_size_grouping;

/* "section", "function", "template", "inlined", "file", "unit", "namespace" or "data"; NULL past
 * the last. */
STRATA_API const char *strata_size_grouping_name(strata_size_grouping grouping);

typedef struct strata_size_options {
    size_t size;
    strata_size_grouping by;
    uint32_t depth;                   /* how many nested namespaces a row's name has; 0 for 1 */
    const strata_view_options *build; /* how to compile a source file or project, or NULL */
} strata_size_options;

/* The input is a binary, an archive, a source file or a project. `options` may be NULL. */
STRATA_API strata_sizes *strata_sizes_create(strata_input *input,
                                             const strata_size_options *options,
                                             const strata_task *task, strata_error *error);
/* A report of growth. Its numbers are those of `after` less those of `before`, and it has only the
 * rows that changed. The two must have been made with the same `by` and `depth`. */
STRATA_API strata_sizes *strata_sizes_compare(const strata_sizes *before, const strata_sizes *after,
                                              strata_error *error);
STRATA_API void strata_sizes_destroy(strata_sizes *sizes);

/* Which bytes a report counts. It follows from the grouping and the input. */
typedef enum strata_size_measure {
    STRATA_MEASURE_FILE,   /* all that is on disk: with debug information, and without .bss */
    STRATA_MEASURE_CODE,   /* the sections that can be executed */
    STRATA_MEASURE_DATA,   /* all the other sections that are loaded, with .bss */
    STRATA_MEASURE_MEMORY, /* code and data */
} strata_size_measure;

/* "file", "code", "data" or "memory"; NULL past the last. */
STRATA_API const char *strata_size_measure_name(strata_size_measure measure);

typedef struct strata_size_total {
    const char *path; /* of the input; in a report of growth, the later one */
    strata_size_grouping by;
    strata_size_measure measure;
    int64_t bytes;        /* the sum of the rows' */
    int64_t memory_bytes; /* code and data */
    int64_t file_bytes;   /* 0 for a source file or a project */
    int64_t objects;      /* an archive's members or a project's units; else 1 */
    const struct strata_size_total *before, *after; /* in a report of growth; else NULL */
} strata_size_total;

STRATA_API const strata_size_total *strata_sizes_total(const strata_sizes *sizes);

/* A string is NULL, and a line 0, if it is unknown or is not the same for all that is in the row.
 */
typedef struct strata_size_row {
    const char *name; /* never NULL; a readable name, a section's, or a path */
    const char *linkage_name;
    const char *identity; /* of a function, for strata_input_view_identity */
    const char *section;  /* of data */
    const char *file;     /* where it is defined */
    uint32_t line;
    /* It has bytes that belong to nothing of the kind asked for. Its name is in brackets. */
    bool is_remainder;

    int64_t bytes;
    int64_t memory_bytes; /* by section: how much of it is loaded */
    /* By inlined function: with the code that was inlined into its copies. These overlap. */
    int64_t inclusive_bytes;
    /* How many sections, symbols or inlined copies it has; 0 where nothing is counted. */
    int64_t count;
    /* In a report of growth. One is NULL if the row is new or gone. */
    const struct strata_size_row *before, *after;
} strata_size_row;

/* The largest first, whatever the sign; NULL past the last. */
STRATA_API const strata_size_row *strata_sizes_row(const strata_sizes *sizes, size_t index);

/* As `strata size` prints it. Unless `limit` is 0, the rows after so many are added up as one.
 * `options` may be NULL. */
STRATA_API bool strata_sizes_render(const strata_sizes *sizes, size_t limit,
                                    const strata_render_options *options, strata_writer *write,
                                    void *context, strata_error *error);

#endif
