/* What the readers of all forms share: a cursor, and the making of operations, marks and regions
 * in the order of the text. Names are tied to their definitions by ir/read/scope.h. */
#pragma once

#include "ir/model/lexical.h"
#include "ir/model/types.h"
#include "ir/model/warn.h"

/* What a name stands for in the innermost scope that defines it. */
typedef struct {
    IrId target;
    uint16_t depth; /* of that scope, from 1; 0 if none does */
    bool is_block;
} IrBinding;

typedef struct {
    uint32_t slot;
    IrBinding binding;
} IrShadowedBinding;

/* A mention whose definition may be yet to come. */
typedef struct {
    uint32_t mark, slot;
    uint32_t member; /* the 1 of MLIR's `%0#1` */
    IrId op;
    bool may_define; /* see scope_use */
} IrMention;

typedef struct {
    ARRAY(IrBinding) numbered, named; /* a slot is in one or the other */
    StrMap slots;
    ARRAY(IrShadowedBinding) shadowed;
    ARRAY(IrMention) waiting;
    /* An operation with regions may have a scope of its own around them. */
    struct {
        size_t shadowed, waiting;
    } starts[2 * STRATA_IR_MAX_NESTING + 3];
    uint16_t depth;
} IrScopes;

typedef struct {
    IrProgram *program;
    const char *text;
    uint32_t size, at;
    IrId block;     /* where operations go */
    unsigned depth; /* of regions */
    bool after_blank;
    uint32_t line, line_offset; /* the line that `line_offset` is on */
    IrScopes scopes;
    IrWarnings *warnings;
    bool in_log; /* text around the IR is expected */
    const Task *task;
} IrReader;

void ir_read_llvm(IrReader *reader);
void ir_read_machine(IrReader *reader);
void ir_read_mlir(IrReader *reader);
void ir_read_paddle(IrReader *reader);

#define reader_warn(reader, ...) ir_warn((reader)->warnings, (reader)->program, __VA_ARGS__)

/* The text has no NUL, so one stands for its end. */
static inline char char_at(const IrReader *reader, uint32_t offset) {
    return (char)(offset < reader->size ? reader->text[offset] : '\0');
}

static inline char peek(const IrReader *reader) {
    return char_at(reader, reader->at);
}

static inline Str text_from(const IrReader *reader, uint32_t offset) {
    return str_skip(reader->program->text, offset);
}

static inline Str text_between(const IrReader *reader, uint32_t start, uint32_t end) {
    return ir_text(reader->program, start, end);
}

/* These return the first offset, from the given one on, that is not what they pass over. */
static inline uint32_t past_blanks(const IrReader *reader, uint32_t at) {
    while (char_at(reader, at) == ' ' || char_at(reader, at) == '\t') at++;
    return at;
}

static inline uint32_t past_spaces(const IrReader *reader, uint32_t at) {
    while (is_space(char_at(reader, at))) at++;
    return at;
}

static inline uint32_t past_digits(const IrReader *reader, uint32_t at) {
    while (is_digit(char_at(reader, at))) at++;
    return at;
}

static inline uint32_t past_word(const IrReader *reader, uint32_t at) {
    while (is_word_char(char_at(reader, at))) at++;
    return at;
}

/* The name of a value or a label, which may also have `-`. */
static inline uint32_t past_name(const IrReader *reader, uint32_t at) {
    while (is_word_char(char_at(reader, at)) || char_at(reader, at) == '-') at++;
    return at;
}

/* Stops at the newline. */
uint32_t past_line(const IrReader *reader, uint32_t at);
/* Where the text before `at` ends, less white space. */
uint32_t before_spaces(const IrReader *reader, uint32_t at);

static inline Str word_at(const IrReader *reader, uint32_t at) {
    return text_between(reader, at, past_word(reader, at));
}

/* The word that ends at `end`. */
Str word_before(const IrReader *reader, uint32_t end);

/* Passes the string at the cursor. If it is not closed, warns and goes to the end of the line. */
void reader_pass_string(IrReader *reader);

/* The brackets that are open in the statement being read. Start from a depth of 0. */
typedef struct {
    unsigned depth;
    uint32_t offsets[STRATA_IR_MAX_NESTING];
} IrBrackets;

/* The innermost open bracket, or NUL. */
static inline char innermost_bracket(const IrReader *reader, const IrBrackets *brackets) {
    return (char)(brackets->depth ? reader->text[brackets->offsets[brackets->depth - 1]] : '\0');
}

/* Passes the one of `([{<` at the cursor. */
void reader_open_bracket(IrReader *reader, IrBrackets *brackets);
/* Passes the one of `)]}>` at the cursor, if it closes an open bracket. Any `<` that is still open
 * inside that one was not a bracket. */
bool reader_close_bracket(IrReader *reader, IrBrackets *brackets);
/* Warns of the outermost bracket that is still open, if any is. */
void reader_check_brackets(IrReader *reader, const IrBrackets *brackets);

/* Goes to the start of the next statement. False at the end of the text, or after a failure. */
bool reader_next_statement(IrReader *reader);

/* reader_begin starts an operation at the cursor, and reader_end ends it before any white space
 * that precedes the cursor. Its marks are those that are made between the two calls. */
IrId reader_begin(IrReader *reader, IrOpKind kind);
void reader_end(IrReader *reader, IrId op);
void reader_name(IrReader *reader, IrId op, Str name);
/* Makes the rest of the line an operation. */
IrId reader_take_line(IrReader *reader, IrOpKind kind);
/* Keeps the rest of a line that is not IR as an IR_UNREAD. It warns, except outside regions in a
 * log. */
void reader_skip_line(IrReader *reader);
/* Ends the text at the cursor. What follows a dump in a log is some tool's message, even if it
 * quotes IR. */
void reader_end_dump(IrReader *reader);
bool reader_at_elision(const IrReader *reader, uint32_t at);

static inline uint32_t reader_mark(IrReader *reader, IrMarkKind kind, uint32_t start, uint32_t end,
                                   IrId target) {
    return IR_ADD(reader->program, marks, (IrMark){start, end - start, target, kind & 15, 0});
}

static inline void reader_mark_reference(IrReader *reader, IrReferenceKind kind, uint32_t start,
                                         uint32_t end) {
    IR_ADD(reader->program, marks, (IrMark){start, end - start, 0, IR_MARK_ALIAS, kind & 15});
}

/* Starts a region of `op` at the cursor, with a scope and an entry block. False if too deep. */
bool reader_open_region(IrReader *reader, IrId op);
/* Like reader_open_region, but the caller opens the scope. */
bool reader_add_region(IrReader *reader, IrId op);
/* Ends the open region at the cursor, and passes its closing brace or warns that there is none. */
void reader_close_region(IrReader *reader, IrId op, bool has_brace);
/* Starts a block, and the operation that is its label. */
IrId reader_begin_label(IrReader *reader);

/* Makes `op` the definition of an alias; `name` has its sigil. */
void reader_define_alias(IrReader *reader, Str name, IrId op);
/* Adds an attribute whose value is the text between two offsets. */
void reader_attribute(IrReader *reader, IrId op, Str name, uint32_t start, uint32_t end);

/* How far a signature has been read: `(OPERAND TYPES) -> RESULT TYPES`. */
typedef struct {
    IrId op;
    uint32_t mark, results;
    bool has_spare_operand_type;
} IrSignature;

IrSignature signature_of(const IrReader *reader, IrId op);
void signature_add_operand(IrReader *reader, IrSignature *signature, Str type);
void signature_add_result(IrReader *reader, IrSignature *signature, Str type);
/* Warns if the types were too many or too few. */
void signature_check(IrReader *reader, IrSignature *signature, uint32_t offset);
