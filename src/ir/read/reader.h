/* What the readers of all forms share: a cursor, and the making of operations, marks and regions
 * in the order of the text. Names are tied to their definitions by ir/read/scope.h. */
#pragma once

#include "ir/model/types.h"
#include "ir/model/warn.h"

/* What a name stands for in the innermost scope that defines it. */
typedef struct {
    IrId target;
    uint16_t depth; /* of that scope, from 1; 0 if none does */
    bool is_block;
} Binding;

typedef struct {
    uint32_t slot;
    Binding binding;
} Shadowed;

/* A mention whose definition may be yet to come. */
typedef struct {
    uint32_t mark, slot;
    uint32_t member; /* the 1 of MLIR's `%0#1` */
    IrId op;
    bool may_define; /* see scope_use */
} Mention;

typedef struct {
    ARRAY(Binding) numbered, named; /* a slot is in one or the other */
    StrMap slots;
    ARRAY(Shadowed) shadowed;
    ARRAY(Mention) waiting;
    /* An operation with regions may have a scope of its own around them. */
    struct {
        size_t shadowed, waiting;
    } starts[2 * STRATA_IR_MAX_NESTING + 3];
    uint16_t depth;
} Scopes;

typedef struct {
    IrProgram *program;
    const char *text;
    uint32_t size, at;
    IrId block;     /* where operations go */
    unsigned depth; /* of regions */
    bool after_blank;
    uint32_t line, line_offset; /* the line that `line_offset` is on */
    Scopes scopes;
    IrWarnings *warnings;
    bool in_log; /* text around the IR is expected */
    const Task *task;
} Reader;

void ir_read_llvm(Reader *reader);
void ir_read_machine(Reader *reader);
void ir_read_mlir(Reader *reader);
void ir_read_paddle(Reader *reader);

#define reader_warn(reader, ...) ir_warn((reader)->warnings, (reader)->program, __VA_ARGS__)

/* The text has no NUL, so one stands for its end. */
static inline char char_at(const Reader *reader, uint32_t offset) {
    return (char)(offset < reader->size ? reader->text[offset] : '\0');
}

static inline char peek(const Reader *reader) {
    return char_at(reader, reader->at);
}

static inline Str text_from(const Reader *reader, uint32_t offset) {
    return str_skip(reader->program->text, offset);
}

static inline Str text_between(const Reader *reader, uint32_t start, uint32_t end) {
    return ir_text(reader->program, start, end);
}

extern const bool ir_word_chars[256];

/* Letters, digits and `_.$`. */
static inline bool is_word_char(char c) {
    return ir_word_chars[(uint8_t)c];
}

/* These return the first offset, from the given one on, that is not what they pass over. */
static inline uint32_t past_blanks(const Reader *reader, uint32_t at) {
    while (char_at(reader, at) == ' ' || char_at(reader, at) == '\t') at++;
    return at;
}

static inline uint32_t past_spaces(const Reader *reader, uint32_t at) {
    while (is_space(char_at(reader, at))) at++;
    return at;
}

static inline uint32_t past_digits(const Reader *reader, uint32_t at) {
    while (is_digit(char_at(reader, at))) at++;
    return at;
}

static inline uint32_t past_word(const Reader *reader, uint32_t at) {
    while (is_word_char(char_at(reader, at))) at++;
    return at;
}

/* The name of a value or a label, which may also have `-`. */
static inline uint32_t past_name(const Reader *reader, uint32_t at) {
    while (is_word_char(char_at(reader, at)) || char_at(reader, at) == '-') at++;
    return at;
}

/* Stops at the newline. */
uint32_t past_line(const Reader *reader, uint32_t at);
/* Where the text before `at` ends, less white space. */
uint32_t before_spaces(const Reader *reader, uint32_t at);

static inline Str word_at(const Reader *reader, uint32_t at) {
    return text_between(reader, at, past_word(reader, at));
}

/* The word that ends at `end`. */
Str word_before(const Reader *reader, uint32_t end);
/* Whether a list of words with a space after each has `word`. */
bool is_one_of(Str word, const char *list);

/* The size of the string that starts `text`, with its quotes; 0 if its line does not close it. */
size_t ir_string_size(Str text, IrForm form);
/* Passes the string at the cursor. If it is not closed, warns and goes to the end of the line. */
void reader_pass_string(Reader *reader);

/* The brackets that are open in the statement being read. Start from a depth of 0. */
typedef struct {
    unsigned depth;
    uint32_t offsets[STRATA_IR_MAX_NESTING];
} Brackets;

/* The innermost open bracket, or NUL. */
static inline char innermost_bracket(const Reader *reader, const Brackets *brackets) {
    return (char)(brackets->depth ? reader->text[brackets->offsets[brackets->depth - 1]] : '\0');
}

/* Passes the one of `([{<` at the cursor. */
void reader_open_bracket(Reader *reader, Brackets *brackets);
/* Passes the one of `)]}>` at the cursor, if it closes an open bracket. Any `<` that is still open
 * inside that one was not a bracket. */
bool reader_close_bracket(Reader *reader, Brackets *brackets);
/* Warns of the outermost bracket that is still open, if any is. */
void reader_check_brackets(Reader *reader, const Brackets *brackets);

/* Goes to the start of the next statement. False at the end of the text, or after a failure. */
bool reader_next_statement(Reader *reader);

/* Starts an operation at the cursor, and ends it before any white space that precedes the cursor.
 * Its marks are those that are made in between. */
IrId reader_begin(Reader *reader, IrOpKind kind);
void reader_end(Reader *reader, IrId op);
void reader_name(Reader *reader, IrId op, Str name);
/* Makes the rest of the line an operation. */
IrId reader_take_line(Reader *reader, IrOpKind kind);
/* The same, with a warning, for a line that is not IR. */
void reader_skip_line(Reader *reader);
bool reader_at_elision(const Reader *reader, uint32_t at);

static inline uint32_t reader_mark(Reader *reader, IrMarkKind kind, uint32_t start, uint32_t end,
                                   IrId target) {
    return IR_ADD(reader->program, marks, (IrMark){start, end - start, target, kind & 15, 0});
}

/* Starts a region of `op` at the cursor, with a scope and an entry block. False if too deep. */
bool reader_open_region(Reader *reader, IrId op);
/* The same, but the caller opens the scope. */
bool reader_add_region(Reader *reader, IrId op);
/* Ends it at the cursor, and passes its closing brace or warns that there is none. */
void reader_close_region(Reader *reader, IrId op, bool has_brace);
/* Starts a block, and the operation that is its label. */
IrId reader_begin_label(Reader *reader);

/* Makes `op` the definition of an alias; `name` has its sigil. */
void reader_define_alias(Reader *reader, Str name, IrId op);
/* Adds an attribute whose value is the text between two offsets. */
void reader_attribute(Reader *reader, IrId op, Str name, uint32_t start, uint32_t end);

/* How far a signature has been read: `(OPERAND TYPES) -> RESULT TYPES`. */
typedef struct {
    IrId op;
    uint32_t mark, results;
    bool has_spare_operand_type;
} Signature;

Signature signature_of(const Reader *reader, IrId op);
void signature_add_operand(Reader *reader, Signature *signature, Str type);
void signature_add_result(Reader *reader, Signature *signature, Str type);
/* Warns if the types were too many or too few. */
void signature_check(Reader *reader, Signature *signature, uint32_t offset);
