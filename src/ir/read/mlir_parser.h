/* What the files of the MLIR reader share. */
#pragma once

#include "ir/read/mlir_syntax.h"

/* A `%name` in a custom form. Whether it is an operand or an argument of a region is settled when
 * a region starts, or the operation ends. */
typedef struct {
    uint32_t mark, name_end, member;
    bool may_define, defines;
} MlirValueName;

typedef struct {
    IrReader *reader;
    ARRAY(MlirValueName) names; /* of the innermost open operation; the outer ones' are settled */
} MlirParser;

/* The operation being read. */
typedef struct {
    IrId op;
    bool has_scope;    /* for the arguments that it names outside its regions */
    bool may_be_named; /* an `@name` here would be its own */
    IrBrackets brackets;
} MlirStatement;

/* Passes `token` if it comes next. */
ALWAYS_INLINE bool mlir_accept(IrReader *reader, const char *token) {
    uint32_t at = mlir_past_trivia(reader, reader->at);
    if (char_at(reader, at) != *token || !str_starts_with(text_from(reader, at), token))
        return false;
    mlir_pass_trivia(reader, at);
    reader->at += (uint32_t)strlen(token);
    return true;
}

/* Goes to the next token, unless the line was cut short and another operation is next. */
ALWAYS_INLINE bool mlir_reach_token(IrReader *reader) {
    uint32_t at = mlir_past_trivia(reader, reader->at);
    if (at > past_blanks(reader, reader->at) && mlir_must_start_operation(reader, at)) return false;
    mlir_pass_trivia(reader, at);
    return at < reader->size;
}

/* ---- mlir.c ---- */

/* Reads the statements of the region that has just been opened, and closes it. */
void mlir_read_region(MlirParser *parser, IrId op);
/* Passes and marks a `%name`. It is not looked up yet. */
MlirValueName mlir_pass_value(IrReader *reader);
/* The name as ir/read/scope.h wants it. */
Str mlir_value_key(const IrReader *reader, const MlirValueName *name);
/* Looks `name` up as an operand of `op`. For `may_define`, see scope_use. */
void mlir_use_value(IrReader *reader, IrId op, MlirValueName name, bool may_define);
/* Makes the value of `%name`, whose type follows if a colon does, an argument of a block. */
void mlir_define_argument(IrReader *reader, IrId block, const MlirValueName *name);
void mlir_pass_label(IrReader *reader, IrId op, IrMarkKind kind);

/* ---- mlir_generic.c ---- */

/* Reads what follows the quoted name. Returns NULL, or what it expected and did not find. */
const char *mlir_read_generic(MlirParser *parser, MlirStatement *statement);
/* Passes a location and a comment on the line of a generic operation, which are part of it. */
void mlir_pass_generic_tail(IrReader *reader, IrBrackets *brackets);
/* Passes an attribute or a type, as far as a comma or a closing bracket that is not its own. */
bool mlir_pass_element(IrReader *reader, IrBrackets *brackets, IrSpan *element);

/* ---- mlir_resources.c ---- */

/* Reads the `{-# … #-}` at the cursor. */
void mlir_read_resources(IrReader *reader);

/* ---- mlir_custom.c ---- */

/* Reads to the end of the statement, whatever its grammar. */
void mlir_read_custom(MlirParser *parser, MlirStatement *statement);
