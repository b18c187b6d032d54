/* The SSA model: flat arrays that refer to each other by index. Index 0 of each is a blank that
 * stands for "none".
 *
 * A program that was read keeps its text, and the model lies over it: an operation is a span, and
 * its *marks* are the places in that span that mean more than their spelling. The printer copies
 * the text between marks and the diff compares it, so neither can lose what the reader did not
 * understand. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "base/map.h"
#include "base/system/file.h"

#include <pthread.h>
#include <stdatomic.h>
#include <strata/ir.h>

typedef struct strata_ir_program IrProgram;
typedef strata_ir_form IrForm;
typedef uint32_t IrId;
typedef ARRAY(IrId) IrOps;

/* The program's own region, and that region's first block. */
enum { IR_ROOT = 1 };

typedef struct {
    uint32_t first, count;
} IrRange;

/* A range of offsets in the program's text. */
typedef struct {
    uint32_t start, end;
} IrSpan;

/* Every line of the text belongs to an IrOp, so not all of them are operations. */
typedef enum {
    IR_OPERATION,
    IR_LABEL,      /* the line that starts a block */
    IR_UNREAD,     /* an elision, or text that is not IR */
    IR_DEBUG,      /* a debug record, or the definition of a location */
    IR_DEFINITION, /* of a metadata node, an attribute group, an alias or a resource */
    IR_COMMENT,
} IrOpKind;

enum {
    IR_AFTER_BLANK = 1 << 0, /* a blank line precedes it */
    IR_FUNCTION = 1 << 1,    /* it has a symbol and a body */
    IR_MODULE = 1 << 2,      /* it holds functions, whose order does not matter */
    IR_FRAGMENT = 1 << 3,    /* it stands for the missing `define` around loose instructions */
    IR_CUT_SHORT = 1 << 4,   /* one of its regions never closes */
    IR_DATA = 1 << 5,        /* a global, a named type, a comdat or a dialect's resource */
    IR_VARIABLE = 1 << 6,    /* an LLVM global that is not constant */
    IR_ANONYMOUS = 1 << 7,   /* an LLVM constant whose name and address mean nothing */
    IR_LITERAL = 1 << 8,     /* one of those that refers to no other, such as `@.str.3` */
    IR_RESOURCE = 1 << 9,    /* an entry of MLIR's `{-# … #-}` */
};

typedef struct {
    uint8_t kind;
    uint8_t indent; /* how many levels deeper than its block it is printed */
    uint16_t flags;
    IrId name; /* in IrProgram.names */
    IrId block, next, first_region;
    IrRange results, uses, attributes;
    uint32_t line;
    uint32_t start, body, end;     /* `body` follows the names of its results, or its own name */
    uint32_t first_mark, end_mark; /* those of the operations inside it lie between its own */
    IrSpan symbol;
} IrOp;

typedef enum {
    IR_MARK_DEFINE,    /* of the value `target`; of `detail` values, in MLIR's `%0:3` */
    IR_MARK_USE,       /* of the value `target`, stated to be of type `detail` */
    IR_MARK_SUCCESSOR, /* the block `target`, or 0 if there is none of that name */
    IR_MARK_LABEL,     /* any other mention of a block */
    IR_MARK_REGION,    /* where the region `target` starts */
    IR_MARK_ALIAS,     /* a reference, of the IrReferenceKind `detail`, to the operation `target` */
    IR_MARK_METADATA,  /* `!5`, whose number is `target` */
    IR_MARK_ATTACHMENT, /* `, !tbaa !5`, likewise */
    IR_MARK_LOCATION,   /* `, !dbg !5`, likewise; or `loc(…)` */
    IR_MARK_DEBUG,      /* any other debug information */
    IR_MARK_NOISE,      /* what changes from run to run, or a comment within the text */
    IR_MARK_COMMENT,    /* the rest of the operation is a comment */
    IR_MARK_DISTINCT,   /* the number `target` of MLIR's `distinct[0]<…>` */
} IrMarkKind;

/* A reference's target is 0 if the text does not define it, or if it is a function. */
typedef enum {
    IR_REFERS_TO_ALIAS,    /* MLIR's `#map` or `!type`, or LLVM's attribute group `#0` */
    IR_REFERS_TO_SYMBOL,   /* `@global`, or MLIR's `@module::@global` */
    IR_REFERS_TO_TYPE,     /* LLVM's `%struct.point` */
    IR_REFERS_TO_COMDAT,   /* `$name`, or the word `comdat` alone */
    IR_REFERS_TO_RESOURCE, /* the key of `dense_resource<key>` */
} IrReferenceKind;

#define IR_MAX_DETAIL ((1U << 28) - 1)

typedef struct {
    uint32_t offset, size;
    IrId target;
    uint32_t kind : 4, detail : 28;
} IrMark;

typedef struct {
    IrId op, next, first_block, last_block;
    uint32_t end, end_line, end_mark; /* at its closing brace */
} IrRegion;

typedef struct {
    IrId region, next, first_op, last_op;
    IrId label;     /* an entry block may have none */
    uint32_t index; /* in its region */
    IrRange arguments;
    IrSpan name;
} IrBlock;

typedef enum { IR_UNDEFINED, IR_RESULT, IR_ARGUMENT } IrValueKind;

typedef struct {
    uint32_t kind : 4;
    uint32_t group : 28; /* how many values share its name, if it is the first of them */
    IrId owner;          /* an operation or a block; if undefined, the first user */
    IrId type, first_use;
    IrSpan name; /* with its sigil */
} IrValue;

typedef struct {
    IrId value, type, op, next;
} IrUse;

typedef struct {
    const char *text; /* a string's content, or else the value as printed */
    uint32_t size;
    IrId name, type;
    uint8_t kind; /* a strata_ir_attribute_kind */
} IrAttribute;

typedef struct {
    strata_ir_type_kind kind;
    IrId dialect;
    uint32_t depth;
    Str data; /* a vec's elements, a dialect type's bytes, or the text */
} IrType;

typedef struct {
    const char *name;
    strata_ir_type_printer *print;
    void *context;
} IrDialect;

/* A cache of the hashes that ir/diff/content.h computes. It changes even though the program does
 * not. */
typedef struct {
    pthread_mutex_t lock;
    Map maps[2]; /* with the data of resources, and without */
} IrContentHashes;

struct strata_ir_program {
    IrForm form; /* STRATA_IR_OWN_FORM if it was built */
    const char *name;
    Str text;            /* with LF line ends, and no logger's prefixes */
    Str original;        /* the same lines with those, for messages */
    uint64_t first_line; /* how many lines of its file precede the text */

    ARRAY(IrOp) ops; /* if it was read, in the order of the text */
    ARRAY(IrMark) marks;
    ARRAY(IrRegion) regions;
    ARRAY(IrBlock) blocks;
    ARRAY(IrValue) values;
    ARRAY(IrUse) uses;
    ARRAY(IrAttribute) attributes;
    ARRAY(IrType) types;
    ARRAY(IrDialect) dialects;
    ARRAY(Str) names;       /* of operations and attributes; each ends in NUL */
    ARRAY(IrId) metadata;   /* the definition of each numbered node */
    StrMap aliases;         /* and that of each other name outside functions; see ir_find_alias */
    ARRAY(uint32_t) chunks; /* where each `// -----` is, in an MLIR file that was split */
    Map chunk_aliases;      /* the aliases of the chunks after the first */
    IrContentHashes *content_hashes;
    Map op_hashes; /* in an excerpt: of the operations that refer to what it lacks */
    bool has_blobs,
        lacks_blobs; /* for some `dense_resource<key>`, the text has, or lacks, its data */
    bool has_pretty_locations; /* as --mlir-pretty-debuginfo prints them */
    StrMap name_ids, type_ids, type_spellings;

    atomic_uint extra_holders; /* see ir_program_hold */
    Arena arena;
    MappedFile file;
    Buffer input, cleaned;
    /* The first failure. From then on, additions return 0 and writes land on the blanks. */
    strata_status status;
    const char *failure;
};

IrProgram *ir_program_create(Error *error);
/* Shares a finished program: it lasts until each holder has destroyed it. Safe on any thread. */
IrProgram *ir_program_hold(const IrProgram *program);
/* Remembers the first failure, and returns 0. `reason` is static. */
IrId ir_fail(IrProgram *program, strata_status status, const char *reason);
IrId ir_fail_no_memory(IrProgram *program);
IrId ir_fail_too_deep(IrProgram *program);
/* False, with `error` set, if the program has remembered a failure. */
bool ir_check(const IrProgram *program, Error *error);

/* Appends to one of the program's arrays, and gives the new item's index. */
#define IR_ADD(program, array, ...)                                                  \
    (array_push(&(program)->array, __VA_ARGS__) ? (IrId)((program)->array.count - 1) \
                                                : ir_fail_no_memory(program))

IrId ir_intern_name(IrProgram *program, Str name);
IrId ir_add_op(IrProgram *program, IrId block, IrOpKind kind);
IrId ir_add_region(IrProgram *program, IrId op);
IrId ir_add_block(IrProgram *program, IrId region);
/* An operation's results, and a block's arguments, must be added with no other value between. */
IrId ir_add_value(IrProgram *program, IrValueKind kind, IrId owner, IrId type);
/* An operation's operands must be added with no other operand between, and likewise its
 * attributes. */
void ir_add_use(IrProgram *program, IrId op, IrId value, IrId type);
void ir_add_attribute(IrProgram *program, IrId op, IrAttribute attribute);

static inline IrOp *ir_op(const IrProgram *program, IrId id) {
    return &program->ops.items[id];
}

static inline IrRegion *ir_region(const IrProgram *program, IrId id) {
    return &program->regions.items[id];
}

static inline IrBlock *ir_block(const IrProgram *program, IrId id) {
    return &program->blocks.items[id];
}

static inline IrValue *ir_value(const IrProgram *program, IrId id) {
    return &program->values.items[id];
}

static inline IrMark *ir_mark(const IrProgram *program, uint32_t index) {
    return &program->marks.items[index];
}

static inline Str ir_text(const IrProgram *program, uint32_t start, uint32_t end) {
    return end > start ? (Str){program->text.data + start, end - start} : STR("");
}

static inline Str ir_span(const IrProgram *program, IrSpan span) {
    return ir_text(program, span.start, span.end);
}

static inline Str ir_mark_text(const IrProgram *program, const IrMark *mark) {
    return ir_text(program, mark->offset, mark->offset + mark->size);
}

static inline Str ir_op_name(const IrProgram *program, IrId op) {
    return program->names.items[ir_op(program, op)->name];
}

static inline Str ir_symbol(const IrProgram *program, IrId op) {
    return ir_span(program, ir_op(program, op)->symbol);
}

/* What follows an operation's results, or a definition's name. */
static inline IrSpan ir_body(const IrProgram *program, IrId op) {
    return (IrSpan){ir_op(program, op)->body, ir_op(program, op)->end};
}

static inline bool ir_is_paddle(IrForm form) {
    return form == STRATA_IR_PIR || form == STRATA_IR_PIR_2023;
}

/* Whether a mark names one of Paddle's keyword arguments. Unlike other values' names, theirs are
 * part of what the program means. */
static inline bool ir_is_keyword_argument(const IrProgram *program, const IrMark *mark) {
    return ir_is_paddle(program->form) && str_starts_with(ir_mark_text(program, mark), "%kwarg_");
}

/* The operation whose region holds `op`, or 0. */
static inline IrId ir_parent(const IrProgram *program, IrId op) {
    return ir_region(program, ir_block(program, ir_op(program, op)->block)->region)->op;
}

/* The operation's next mark after the one at `index`, passing over what is inside its regions. */
static inline uint32_t ir_next_mark(const IrProgram *program, uint32_t index) {
    const IrMark *mark = ir_mark(program, index);
    return mark->kind == IR_MARK_REGION ? ir_region(program, mark->target)->end_mark : index + 1;
}

#define IR_EACH_MARK(index, program, op)                                                          \
    for (uint32_t index = ir_op(program, op)->first_mark; (index) < ir_op(program, op)->end_mark; \
         (index) = ir_next_mark(program, index))
#define IR_EACH_REGION(region, program, op)                      \
    for (IrId region = ir_op(program, op)->first_region; region; \
         (region) = ir_region(program, region)->next)
#define IR_EACH_BLOCK(block, program, region)                         \
    for (IrId block = ir_region(program, region)->first_block; block; \
         (block) = ir_block(program, block)->next)
#define IR_EACH_OP(op, program, block) \
    for (IrId op = ir_block(program, block)->first_op; op; (op) = ir_op(program, op)->next)

/* In a program that was read: `op` and all that is inside it, or everything for 0. */
IrRange ir_ops_within(const IrProgram *program, IrId op);
/* The function that is or holds `op`, or 0. */
IrId ir_enclosing_function(const IrProgram *program, IrId op);
/* The definition of the metadata node of that number, or 0. */
IrId ir_metadata(const IrProgram *program, uint64_t number);
/* How many of MLIR's `// -----` precede an offset. Each chunk may define the same names again. */
uint32_t ir_chunk_at(const IrProgram *program, uint32_t offset);
/* Makes `op` the definition of `name`, which has its sigil. False if it has one already. */
bool ir_define_alias(IrProgram *program, Str name, IrId op);
/* The definition that `name` means at an offset, or 0. */
IrId ir_find_alias(const IrProgram *program, Str name, uint32_t offset);
/* The value of an IR_RESOURCE that is IR_DATA, with its quotes. */
Str ir_resource_value(const IrProgram *program, IrId op);
/* The operation's symbol as the linker knows it, with any `\XX` decoded. */
void ir_append_symbol(const IrProgram *program, IrId op, Buffer *out);
/* Appends a string of LLVM's or MLIR's, less its quotes, with its escapes decoded. */
void ir_append_unescaped(Str text, Buffer *out);
