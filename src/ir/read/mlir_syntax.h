/* MLIR's tokens, and the looks ahead that tell its structure without knowing any dialect. */
#pragma once

#include "ir/read/reader.h"

static inline bool mlir_starts_comment(const IrReader *reader, uint32_t at) {
    return char_at(reader, at) == '/' && char_at(reader, at + 1) == '/';
}

/* Past white space and comments. */
static inline uint32_t mlir_past_trivia(const IrReader *reader, uint32_t at) {
    while (mlir_starts_comment(reader, at = past_spaces(reader, at))) at = past_line(reader, at);
    return at;
}

/* Past a `%name`, `^name`, `@name` or `@"name"`. */
uint32_t mlir_past_name(const IrReader *reader, uint32_t at);
/* Past the brackets that open at `at`, or to the end of the line. */
uint32_t mlir_past_brackets(const IrReader *reader, uint32_t at);
/* Past the type, on one line, that starts at `at`. */
uint32_t mlir_past_type(const IrReader *reader, uint32_t at);
/* Past any `loc(…)` that comes next, or an argument's pretty location. */
uint32_t mlir_past_location(const IrReader *reader, uint32_t at);
/* Past `%a, %b:2 =` and the space after it; 0 if that is not what starts at `at`. */
uint32_t mlir_past_results(const IrReader *reader, uint32_t at);

/* Whether an operation could start a statement at `at`. */
bool mlir_may_start_operation(const IrReader *reader, uint32_t at);
/* Whether the text at `at` can only start an operation, even if it comes in the middle of
 * another. */
bool mlir_must_start_operation(const IrReader *reader, uint32_t at);
/* `#name =` or `!name =`. */
bool mlir_starts_alias(const IrReader *reader, uint32_t at);
/* Whether the `{` at `at` starts a region rather than a dictionary. */
bool mlir_opens_region(const IrReader *reader, uint32_t at);
/* Whether the statement goes on past the newline at the cursor. `last` ends its last token. */
bool mlir_continues(const IrReader *reader, const IrBrackets *brackets, uint32_t last);

void mlir_pass_comment(IrReader *reader);

/* Moves the cursor to `end` over white space and comments, which it marks. */
static inline void mlir_pass_trivia(IrReader *reader, uint32_t end) {
    while (reader->at < end)
        if (mlir_starts_comment(reader, reader->at)) mlir_pass_comment(reader);
        else reader->at++;
}

/* Passes one token, and marks it if it is a reference, a location or a comment. */
void mlir_pass_token(IrReader *reader, IrBrackets *brackets);
/* Passes and marks `@name` or `@module::@name`. */
void mlir_pass_symbol(IrReader *reader);
/* Marks a location with the spaces before it, and moves the cursor to its end. */
void mlir_mark_location(IrReader *reader, uint32_t start, uint32_t end);

/* ---- mlir_pretty.c: locations as --mlir-pretty-debuginfo prints them ---- */

bool mlir_has_pretty_locations(const IrReader *reader);
/* Past the location at `at` that ends an operation or an argument, or 0 if none does. `bracket` is
 * the innermost open one, or NUL. */
uint32_t mlir_past_pretty_location(const IrReader *reader, uint32_t at, char bracket);
/* Past the location at `at` that ends the line, or 0 if none does. This is for where nothing but a
 * location can follow, so a file's name may have spaces. */
uint32_t mlir_past_pretty_line(const IrReader *reader, uint32_t at);
