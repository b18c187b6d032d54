/* Comparing code: a function with another build of itself, two inputs function by function, and an
 * input with a file of rules. docs/diff.md says what counts as a difference, and docs/rules.md
 * defines the rules.
 *
 *     strata_diff *diff = strata_diff_create(before, after, NULL, NULL, &error);
 *     const strata_diff_row *row;
 *     for (uint32_t i = 0; (row = strata_diff_row_at(diff, i)); i++)
 *         if (row->kind != STRATA_ROW_SAME) draw(row->before, row->after);
 *     strata_diff_destroy(diff);
 *
 * A function that takes an index returns NULL past the last. Its result lasts as long as the thing
 * that it came from, which never changes and may be read by many threads at once. */
#ifndef STRATA_COMPARE_H
#define STRATA_COMPARE_H

#include <strata/inspect.h>

/* ---- Two listings ---- */

typedef struct strata_diff strata_diff;

typedef struct strata_diff_options {
    size_t size;
    /* Registers may differ, so long as each operand has the same width and gets the same value. */
    bool ignore_registers;
    /* For strata_diff_create: the inputs that the listings are of, or NULL. With them, a stripped
     * binary's unnamed callees are compared by their code; without, only by their order of use. And
     * the files of a revision are called by their names in the working tree. */
    strata_input *before_input, *after_input;
} strata_diff_options;

/* Pairs the listings' functions by identity (a lone function with a lone function, whatever their
 * names), and then their lines. The listings must outlive the result. `options` may be NULL. */
STRATA_API strata_diff *strata_diff_create(const strata_listing *before,
                                           const strata_listing *after,
                                           const strata_diff_options *options,
                                           const strata_task *task, strata_error *error);
STRATA_API void strata_diff_destroy(strata_diff *diff);

STRATA_API bool strata_diff_is_same(const strata_diff *diff);

typedef enum strata_row_kind {
    /* The texts may still differ, as label numbers do; and one side may have no line, where the
     * other has a label, a comment or padding. */
    STRATA_ROW_SAME,
    STRATA_ROW_CHANGED,
    STRATA_ROW_REMOVED,
    STRATA_ROW_ADDED,
} strata_row_kind;

/* One row of a side-by-side view. */
typedef struct strata_diff_row {
    strata_row_kind kind;
    uint32_t before, after; /* a line of each listing, or STRATA_NONE */
    /* Why two lines that read alike are a change, such as "leads to another place"; else NULL. */
    const char *reason;
} strata_diff_row;

/* Each line of a function is in one row. Code keeps its order; data is in the order of its use. */
STRATA_API const strata_diff_row *strata_diff_row_at(const strata_diff *diff, uint32_t index);

/* The `for` or `while` of a loop, or a call that it was inlined at. */
typedef struct strata_loop_place {
    const char *file;
    uint32_t line;
    const char *function; /* the linkage name of the function that holds it, or NULL */
    const struct strata_loop_place *call; /* where that function was inlined, or NULL */
} strata_loop_place;

/* One copy of a loop of the source, on one side. The compiler may have made several loops of it.
 * The figures are those of the one that does most of the work, such as the vector body. */
typedef struct strata_compared_loop {
    const strata_loop_place *statement; /* NULL if the code has no source lines */
    strata_loop_kind kind;
    uint32_t vector_bits;          /* 0 if it is scalar */
    const strata_summary *summary; /* inner loops included */
    uint32_t machine_loops;        /* with its remainders and other versions */
    uint32_t elements;             /* the source's iterations in each pass; 0 if not known */
    double cycles;                 /* for each pass, as strata_listing_cycles gives them */
    uint32_t loop;                 /* in the side's listing; STRATA_NONE in a list of changes */
} strata_compared_loop;

/* What became of a loop. It is STRATA_ROW_SAME if none of its rows differ. */
typedef struct strata_loop_change {
    strata_row_kind kind;
    const strata_compared_loop *before, *after; /* NULL where it is absent, or is no loop */
} strata_loop_change;

/* What became of one function. It is the same exactly when `kind` is STRATA_ROW_SAME. */
typedef struct strata_change {
    strata_row_kind kind;
    const char *name, *linkage_name;      /* NULL for text that is no function's */
    uint32_t changed, removed, added;     /* rows */
    const strata_summary *before, *after; /* NULL if it is absent, or is not machine code */
    /* In a strata_diff only: its rows, and its section of each listing or STRATA_NONE. */
    uint32_t first_row, row_count;
    uint32_t before_section, after_section;
    /* On each side; NULL where it is absent. See strata_input_view_identity. */
    const char *before_identity, *after_identity;
    /* The size of its code. It is 0 where the function is absent or only another's alias, and where
     * it is not known, as in a strata_diff of assembly text. */
    uint64_t before_bytes, after_bytes;
    /* NULL, or a list that ends in NULL. In a strata_diff it has every loop of a changed function,
     * and in a list of changes those that gained or lost their vector code. */
    const strata_loop_change *const *loops;
    /* In a list of changes, what tells it from others of its name, or NULL: its source file, or its
     * object if the project builds that source more than once. */
    const char *origin;
} strata_change;

STRATA_API const strata_change *strata_diff_function_at(const strata_diff *diff, uint32_t index);

typedef struct strata_diff_render_options {
    size_t size;
    bool json;      /* one JSON object with every row, as docs/diff.md describes it */
    bool color;     /* with a terminal's escape sequences */
    bool whole;     /* keep the rows that are far from any change */
    unsigned width; /* side by side in this many columns; 0 for one side above the other */
    const char *before_name, *after_name; /* for the heading; NULL for "before" and "after" */
    uint64_t details;                     /* bits of strata_detail */
    bool markdown; /* for a comment on a pull request, and short enough for one; `json` wins */
} strata_diff_render_options;

/* Writes the diff as `strata diff` does. `options` may be NULL. */
STRATA_API bool strata_diff_render(const strata_diff *diff,
                                   const strata_diff_render_options *options, strata_writer *write,
                                   void *context, strata_error *error);

/* ---- Two inputs ---- */

/* Opens a project or a source file as it was at a git commit, under today's flags. `revision` is
 * anything that git takes as the name of a commit. What git does not track, such as generated
 * headers, is as it is today. The repository is not written to.
 *
 * The old text is kept in a folder that goes with the input, so render a listing before destroying
 * the input, or it will lack its source. */
STRATA_API strata_input *strata_input_create_revision(const char *path, const char *revision,
                                                      const strata_input_options *options,
                                                      const strata_task *task, strata_error *error);
/* The full hash of such an input's commit; NULL for any other input. */
STRATA_API const char *strata_input_commit(const strata_input *input);

/* The functions that differ, largest change first. It does not depend on the inputs. */
typedef struct strata_change_list strata_change_list;

/* Compares every function, on all cores. The inputs may be one and the same. Any of the options
 * may be NULL. If `before` is a revision of the project `after`, and both are built with the same
 * options, only the units that differ are compiled and compared. */
STRATA_API strata_change_list *strata_input_compare(strata_input *before,
                                                    const strata_view_options *before_options,
                                                    strata_input *after,
                                                    const strata_view_options *after_options,
                                                    const strata_diff_options *options,
                                                    const strata_task *task, strata_error *error);
STRATA_API void strata_change_list_destroy(strata_change_list *list);
STRATA_API const strata_change *strata_change_list_at(const strata_change_list *list, size_t index);
/* How many functions were the same, and so are not listed. */
STRATA_API size_t strata_change_list_same_count(const strata_change_list *list);

typedef struct strata_change_totals {
    uint64_t before_bytes, after_bytes; /* of the listed functions */
    size_t loops_gained, loops_lost;    /* their vector code */
    /* If only the units that differ from a revision were compared: how many, and of how many. Else
     * both are 0. */
    size_t units_compared, units;
} strata_change_totals;

STRATA_API const strata_change_totals *strata_change_list_totals(const strata_change_list *list);
/* How much of a side's code has names, and how much was compared. */
STRATA_API const strata_coverage *strata_change_list_coverage(const strata_change_list *list,
                                                              bool of_after);
/* Writes the list as `strata diff` does. `options` may be NULL. */
STRATA_API bool strata_change_list_render(const strata_change_list *list,
                                          const strata_diff_render_options *options,
                                          strata_writer *write, void *context, strata_error *error);

/* ---- Rules ---- */

typedef struct strata_rules strata_rules;

/* Reads the text of a rules file, which is copied. `name` is for messages. A malformed rule fails
 * with STRATA_BAD_INPUT, and a message that starts "NAME:LINE: ". */
STRATA_API strata_rules *strata_rules_create(const char *name, const char *text, size_t size,
                                             strata_error *error);
STRATA_API void strata_rules_destroy(strata_rules *rules);

/* The most that a rules file may hold, in bytes. */
#define STRATA_MAX_RULES_SIZE (1 << 20)

typedef enum strata_evidence_kind {
    STRATA_EVIDENCE_CODE,   /* an offending line of the listing */
    STRATA_EVIDENCE_REMARK, /* the compiler's own words */
    STRATA_EVIDENCE_NOTE,   /* Strata's */
} strata_evidence_kind;

typedef struct strata_evidence {
    strata_evidence_kind kind;
    const char *file; /* NULL if the code has no source position */
    uint32_t line;
    const char *text;
} strata_evidence;

/* How one function fared under one rule. */
typedef struct strata_verdict {
    uint32_t rule_line;
    const char *pattern, *rule;      /* the two halves of that line */
    const char *name, *linkage_name; /* NULL if no function matches the pattern */
    const char *file;                /* where it is defined, or NULL */
    uint32_t line;
    bool passed;
    const char *message;                    /* what was found: "has no packed arithmetic" */
    const strata_evidence *const *evidence; /* a list that ends in NULL */
    const char *identity;                   /* for strata_input_view_identity, or NULL */
} strata_verdict;

/* In the order of the rules, then by name. It depends on neither the input nor the rules. */
typedef struct strata_verdict_list strata_verdict_list;

/* A rule that fails is a verdict, not a failure of this call. `options` may be NULL. */
STRATA_API strata_verdict_list *strata_input_check(strata_input *input, const strata_rules *rules,
                                                   const strata_view_options *options,
                                                   const strata_task *task, strata_error *error);
STRATA_API void strata_verdict_list_destroy(strata_verdict_list *list);
STRATA_API const strata_verdict *strata_verdict_list_at(const strata_verdict_list *list,
                                                        size_t index);
/* How much of the input's code has names, and how much of it some rule was held against. */
STRATA_API const strata_coverage *strata_verdict_list_coverage(const strata_verdict_list *list);
/* Whether every rule holds. */
STRATA_API bool strata_verdict_list_passed(const strata_verdict_list *list);

typedef struct strata_verdict_render_options {
    size_t size;
    bool json;              /* one JSON object, as docs/rules.md describes it */
    bool color;             /* with a terminal's escape sequences */
    bool verbose;           /* in text, keep the rules that pass */
    const char *rules_name; /* of the rules file, which lines start with; NULL for "rules" */
    uint64_t details;       /* bits of strata_detail */
} strata_verdict_render_options;

/* Writes the verdicts as `strata check` does. `options` may be NULL. */
STRATA_API bool strata_verdict_list_render(const strata_verdict_list *list,
                                           const strata_verdict_render_options *options,
                                           strata_writer *write, void *context,
                                           strata_error *error);

#endif
