/* SSA programs: one model for LLVM IR, MLIR and Paddle's IR, with a builder, readers, printers, a
 * structural diff, and a reader of pass logs. No compiler is needed.
 *
 *     strata_ir_program *program = strata_ir_read_file("before.ll", NULL, &error);
 *     strata_ir_print_options options = {.size = sizeof options, .renumber = true};
 *     strata_ir_print(program, &options, write_to_stdout, NULL, &error);
 *     strata_ir_program_destroy(program);
 *
 * A program is a region. A region has blocks; a block has arguments and operations; an operation
 * has operands, results, attributes, successors and regions. An LLVM function is an operation with
 * one region.
 *
 * The parts of a program are named by numbers, which last as long as it does. 0 means none, and is
 * accepted wherever a part is. Many threads may use a program that none is building. */
#ifndef STRATA_IR_H
#define STRATA_IR_H

#include <strata/listing.h>

typedef struct strata_ir_program strata_ir_program;

typedef uint32_t strata_ir_region, strata_ir_block, strata_ir_operation;
typedef uint32_t strata_ir_value; /* an operation's result, or a block's argument */
typedef uint32_t strata_ir_use;   /* one operand of one operation */
typedef uint32_t strata_ir_type;  /* interned: equal types of one program have equal numbers */
typedef uint32_t strata_ir_dialect;

/* Text that need not end in NUL. It belongs to the program or diff that it came from.
 * Frozen. */
typedef struct strata_ir_text {
    const char *data;
    size_t size;
} strata_ir_text;

typedef enum strata_ir_form {
    STRATA_IR_OWN_FORM, /* the form that was read; for a built program, STRATA_IR_PIR */
    STRATA_IR_PIR_2023, /* Paddle's first form */
    STRATA_IR_PIR,
    STRATA_IR_MLIR,
    STRATA_IR_LLVM,
    STRATA_IR_MACHINE, /* LLVM's Machine IR, as pass logs have it */
} strata_ir_form;

/* "pir-2023", "pir", "mlir", "llvm" or "machine"; NULL for any other number. */
STRATA_API const char *strata_ir_form_name(strata_ir_form form);

/* Regions, brackets and types that nest deeper than this are refused with STRATA_OVER_LIMIT. */
#define STRATA_IR_MAX_NESTING 256

STRATA_API void strata_ir_program_destroy(strata_ir_program *program);

/* ---- Reading ---- */

/* Recognises the form from the content, and reads what is there. Whatever is damaged is kept as
 * text, and goes to the task as a warning with its line, its column and a caret; so does whatever
 * the verifier finds. The path "-" is standard input. */
STRATA_API strata_ir_program *strata_ir_read_file(const char *path, const strata_task *task,
                                                  strata_error *error);
/* The same for text, which is copied. `name` is for messages. */
STRATA_API strata_ir_program *strata_ir_read(const char *name, const char *text, size_t size,
                                             const strata_task *task, strata_error *error);

/* ---- Building ----
 *
 * A call that fails returns 0, and the program remembers why: build freely, and the verifier or the
 * printer reports the first failure. Strings and arrays are copied. A program that was read cannot
 * be added to. */

STRATA_API strata_ir_program *strata_ir_program_create(strata_error *error);

typedef enum strata_ir_type_kind {
    STRATA_IR_NO_TYPE, /* missing, or not stated by the text */
    STRATA_IR_I1,
    STRATA_IR_I8,
    STRATA_IR_I16,
    STRATA_IR_I32,
    STRATA_IR_I64,
    STRATA_IR_U8,
    STRATA_IR_U16,
    STRATA_IR_U32,
    STRATA_IR_U64,
    STRATA_IR_INDEX,
    STRATA_IR_BF16,
    STRATA_IR_F16,
    STRATA_IR_F32,
    STRATA_IR_F64,
    STRATA_IR_C64,
    STRATA_IR_C128,
    STRATA_IR_VEC,          /* a list of types: vec<…>, vec[…], or MLIR's tuple<…> */
    STRATA_IR_DIALECT_TYPE, /* printed by a registered dialect */
    STRATA_IR_TEXT_TYPE,    /* of an unknown dialect; it keeps its text */
} strata_ir_type_kind;

/* `kind` is from STRATA_IR_I1 to STRATA_IR_C128. */
STRATA_API strata_ir_type strata_ir_scalar_type(strata_ir_program *program,
                                                strata_ir_type_kind kind);
STRATA_API strata_ir_type strata_ir_vec_type(strata_ir_program *program,
                                             const strata_ir_type *elements, size_t count);
STRATA_API strata_ir_type strata_ir_text_type(strata_ir_program *program, const char *text);

/* Where a dialect's print function writes. */
typedef struct strata_ir_output strata_ir_output;

STRATA_API void strata_ir_write(strata_ir_output *output, const char *text);
STRATA_API void strata_ir_write_type(strata_ir_output *output, strata_ir_type type);

/* Prints the type that was made from `data`, which is aligned for any type. */
typedef void strata_ir_type_printer(void *context, const void *data, size_t size,
                                    strata_ir_form form, strata_ir_output *output);

STRATA_API strata_ir_dialect strata_ir_add_dialect(strata_ir_program *program, const char *name,
                                                   strata_ir_type_printer *print, void *context);
/* Types with the same dialect and bytes are the same type, so leave no padding unset. */
STRATA_API strata_ir_type strata_ir_dialect_type(strata_ir_program *program,
                                                 strata_ir_dialect dialect, const void *data,
                                                 size_t size);

typedef enum strata_ir_attribute_kind {
    STRATA_IR_VERBATIM, /* `text`, printed as it is */
    STRATA_IR_STRING,   /* `text`, printed in quotes */
    STRATA_IR_INTEGER,
    STRATA_IR_REAL,
    STRATA_IR_BOOLEAN, /* `integer` is not 0 */
    STRATA_IR_TYPE,
} strata_ir_attribute_kind;

/* One item of a new operation's `attributes`. Frozen. */
typedef struct strata_ir_new_attribute {
    const char *name;
    strata_ir_attribute_kind kind;
    const char *text;
    int64_t integer;
    double real;
    strata_ir_type type;
} strata_ir_new_attribute;

typedef struct strata_ir_new_operation {
    size_t size;
    const char *name; /* with its dialect: "pd.add" */
    const strata_ir_value *operands;
    size_t operand_count;
    /* NULL, or the type that it expects of each operand, for the verifier to check. */
    const strata_ir_type *operand_types;
    const strata_ir_type *result_types;
    size_t result_count;
    const strata_ir_new_attribute *attributes;
    size_t attribute_count;
    const strata_ir_block *successors;
    size_t successor_count;
} strata_ir_new_operation;

/* Each of these goes after the others that its parent has. */
STRATA_API strata_ir_operation strata_ir_add_operation(strata_ir_program *program,
                                                       strata_ir_block block,
                                                       const strata_ir_new_operation *operation);
STRATA_API strata_ir_region strata_ir_add_region(strata_ir_program *program,
                                                 strata_ir_operation operation);
STRATA_API strata_ir_block strata_ir_add_block(strata_ir_program *program, strata_ir_region region,
                                               const strata_ir_type *argument_types, size_t count);

/* Fails with STRATA_BAD_INPUT if a value or label is used where it is not defined, or an operand's
 * type disagrees with its definition. The task gets a warning for each. */
STRATA_API bool strata_ir_verify(const strata_ir_program *program, const strata_task *task,
                                 strata_error *error);

/* ---- Walking ---- */

STRATA_API strata_ir_form strata_ir_program_form(const strata_ir_program *program);
/* The block that holds the outermost operations. */
STRATA_API strata_ir_block strata_ir_body(const strata_ir_program *program);

typedef struct strata_ir_operation_info {
    size_t size;
    const char *name;      /* "pd_op.add", "func.func"; in LLVM IR "add", "define", "global" */
    strata_ir_text symbol; /* of the function or global that it defines, without @ or quotes */
    strata_ir_block block;
    strata_ir_operation next;
    strata_ir_region first_region;
    uint32_t operand_count, result_count, successor_count;
    /* Attributes are told apart in built programs, generic MLIR and Paddle's IR. */
    uint32_t attribute_count;
    uint32_t line; /* where it was read, or 0 */
} strata_ir_operation_info;

typedef struct strata_ir_region_info {
    size_t size;
    strata_ir_operation operation; /* 0 for the program itself */
    strata_ir_region next;
    strata_ir_block first_block;
} strata_ir_region_info;

typedef struct strata_ir_block_info {
    size_t size;
    strata_ir_region region;
    strata_ir_block next;
    strata_ir_operation first_operation;
    uint32_t argument_count;
} strata_ir_block_info;

typedef struct strata_ir_value_info {
    size_t size;
    strata_ir_text name; /* as it was read; empty if it was built */
    strata_ir_type type;
    /* What defines it. Both are 0 for a value that a damaged text only uses. */
    strata_ir_operation operation;
    strata_ir_block block;
    strata_ir_use first_use;
} strata_ir_value_info;

typedef struct strata_ir_use_info {
    size_t size;
    strata_ir_operation operation;
    uint32_t operand;
    strata_ir_use next; /* of the same value */
} strata_ir_use_info;

typedef struct strata_ir_type_info {
    size_t size;
    strata_ir_type_kind kind;
    const strata_ir_type *elements; /* of a vec */
    size_t element_count;
    const char *dialect; /* the name of a dialect type's */
    const void *data;    /* a dialect type's bytes, or a text type's text */
    size_t data_size;
} strata_ir_type_info;

/* Each returns false if the program has no such part. */
STRATA_API bool strata_ir_get_operation(const strata_ir_program *program,
                                        strata_ir_operation operation,
                                        strata_ir_operation_info *info);
STRATA_API bool strata_ir_get_region(const strata_ir_program *program, strata_ir_region region,
                                     strata_ir_region_info *info);
STRATA_API bool strata_ir_get_block(const strata_ir_program *program, strata_ir_block block,
                                    strata_ir_block_info *info);
STRATA_API bool strata_ir_get_value(const strata_ir_program *program, strata_ir_value value,
                                    strata_ir_value_info *info);
STRATA_API bool strata_ir_get_use(const strata_ir_program *program, strata_ir_use use,
                                  strata_ir_use_info *info);
STRATA_API bool strata_ir_get_type(const strata_ir_program *program, strata_ir_type type,
                                   strata_ir_type_info *info);
/* `value` is a string's content, or else the attribute's text; it is empty for a built type. */
STRATA_API bool strata_ir_get_attribute(const strata_ir_program *program,
                                        strata_ir_operation operation, size_t index,
                                        strata_ir_text *name, strata_ir_text *value);

/* Each returns 0 past the last. LLVM's constants and globals are text, not operands. */
STRATA_API strata_ir_value strata_ir_operand(const strata_ir_program *program,
                                             strata_ir_operation operation, size_t index);
STRATA_API strata_ir_value strata_ir_result(const strata_ir_program *program,
                                            strata_ir_operation operation, size_t index);
STRATA_API strata_ir_block strata_ir_successor(const strata_ir_program *program,
                                               strata_ir_operation operation, size_t index);
STRATA_API strata_ir_value strata_ir_argument(const strata_ir_program *program,
                                              strata_ir_block block, size_t index);

typedef enum strata_ir_step {
    STRATA_IR_ENTER, /* go on, through the operation's regions */
    STRATA_IR_SKIP,  /* go on, past them */
    STRATA_IR_STOP,
} strata_ir_step;

typedef strata_ir_step strata_ir_visitor(void *context, strata_ir_operation operation);

/* Visits the operations inside one, or all for 0, in the order of the text. False if stopped. */
STRATA_API bool strata_ir_walk(const strata_ir_program *program, strata_ir_operation inside,
                               strata_ir_visitor *visit, void *context);

/* ---- Printing ---- */

typedef struct strata_ir_print_options {
    size_t size;
    /* A program that was read prints only in its own form; a built one in Paddle's or MLIR's. */
    strata_ir_form form;
    /* Name values %0, %1, … at first mention (in LLVM IR, in the order of definition), as a built
     * program's always are. A value that is never defined keeps its name. */
    bool renumber;
    strata_ir_operation operation; /* only this one */
    const char *function;          /* only this one: a name, as strata_input_view takes it */
    const char *slice;             /* only what the value of this name depends on */
} strata_ir_print_options;

/* `options` may be NULL. */
STRATA_API bool strata_ir_print(const strata_ir_program *program,
                                const strata_ir_print_options *options, strata_writer *write,
                                void *context, strata_error *error);
STRATA_API bool strata_ir_print_type(const strata_ir_program *program, strata_ir_type type,
                                     strata_ir_form form, strata_writer *write, void *context,
                                     strata_error *error);

/* ---- Comparing ---- */

/* It does not depend on the programs. */
typedef struct strata_ir_diff strata_ir_diff;

typedef struct strata_ir_diff_options {
    size_t size;
    const char *function;    /* only those of this name or path, with what they refer to */
    const unsigned *context; /* unchanged lines to keep around a change; NULL for 3 */
} strata_ir_diff_options;

/* Matches operations by structure. It ignores comments, layout, debug information, the order of
 * functions, the names of values and labels, the numbers of metadata and attribute groups (but not
 * their content), and Paddle's operation IDs and pointers. Any other difference shows. The two
 * programs must be of one form. `options` may be NULL. */
STRATA_API strata_ir_diff *strata_ir_diff_create(const strata_ir_program *before,
                                                 const strata_ir_program *after,
                                                 const strata_ir_diff_options *options,
                                                 const strata_task *task, strata_error *error);
STRATA_API void strata_ir_diff_destroy(strata_ir_diff *diff);

/* Of operations and labels. All are 0 exactly when the programs are the same. */
/* Numbers of operations. Frozen. */
typedef struct strata_ir_counts {
    uint32_t added, removed, changed;
} strata_ir_counts;

STRATA_API strata_ir_counts strata_ir_diff_counts(const strata_ir_diff *diff);

typedef struct strata_ir_diff_line {
    char sign;    /* ' ', '-' or '+'; or '@' for the heading of a hunk, whose text starts "@@" */
    bool changed; /* one side of an operation that both programs have */
    uint32_t before_line, after_line; /* in the texts that were read; 0 on a side that lacks it */
    strata_ir_text text;
} strata_ir_diff_line;

/* The lines of a unified diff; NULL past the last. */
STRATA_API const strata_ir_diff_line *strata_ir_diff_line_at(const strata_ir_diff *diff,
                                                             size_t index);

/* ---- Pass logs ---- */

/* What one run of one pass did to one function. It lasts only for the call that receives it. */
typedef struct strata_ir_change {
    uint32_t step;        /* the pass's place among the log's banners, from 1 */
    uint64_t line;        /* of its banner */
    const char *pass;     /* as the log names it */
    const char *function; /* its symbol; NULL for what lies outside functions */
    strata_ir_form form;
    strata_ir_counts counts;
    const strata_ir_diff *diff; /* NULL unless the options ask for this pass's diffs */
    /* NULL, or for a function or module inside another of MLIR's modules, `module::name`. */
    const char *path;
} strata_ir_change;

typedef enum strata_ir_event_kind {
    STRATA_IR_PRESENT, /* in the first dump, so no pass that the log shows created it */
    STRATA_IR_CREATED,
    STRATA_IR_CHANGED,
    STRATA_IR_MOVED,
    STRATA_IR_REMOVED,
} strata_ir_event_kind;

/* A step in the life of an operation. It lasts only for the call that receives it. */
typedef struct strata_ir_event {
    uint32_t operation; /* the same in all the events of one operation, counted from 1 */
    strata_ir_event_kind kind;
    uint32_t step;
    uint64_t line;
    const char *pass, *function;
    const char *before, *after; /* the operation's text; NULL where it does not exist */
    const char *path;           /* as in strata_ir_change */
} strata_ir_event;

typedef struct strata_ir_log_options {
    size_t size;
    const char *function; /* only functions that answer to this name */
    const char *pass;     /* only passes whose names contain this, without regard to case */
    bool diffs;           /* give each change its diff */
    /* Follow each operation whose text contains this in any dump. Spaces may differ. */
    const char *blame;
    /* Either may be NULL. To stop, set `error` and return false. Events come when the log has
     * ended, an operation at a time. */
    bool (*on_change)(void *context, const strata_ir_change *change, strata_error *error);
    bool (*on_event)(void *context, const strata_ir_event *event, strata_error *error);
    void *context;
} strata_ir_log_options;

/* Frozen. */
typedef struct strata_ir_log_summary {
    uint32_t steps;   /* banners */
    uint32_t changes; /* that the options select */
} strata_ir_log_summary;

/* Reads the log of LLVM's -print-after-all or -print-changed, of MLIR's
 * --mlir-print-ir-after-all, or of Paddle's IR printing. It holds only the latest state of each
 * function. The path "-" is standard input. `summary` may be NULL. Fails with STRATA_NOT_FOUND if
 * the log has no such function or pass. */
STRATA_API bool strata_ir_read_log(const char *path, const strata_ir_log_options *options,
                                   strata_ir_log_summary *summary, const strata_task *task,
                                   strata_error *error);

#endif
