/* Programs to and from strings, through the public API. Results live until the tests end. */
#pragma once

#include "support/test.h"

#include <strata/ir.h>

#define IR_FIXTURES FIXTURES "/ir"

/* `warnings` gets them all, a line or more each. With NULL, there must be none. */
strata_ir_program *read_ir(const char *text, const char **warnings);
const char *print_ir(const strata_ir_program *program, strata_ir_print_options options);
/* Reads, with whatever warnings, and prints. */
const char *reprint(const char *text, bool renumber);

strata_ir_counts diff_counts(const char *before, const char *after);
/* "ADDED REMOVED CHANGED" */
const char *diff_summary(const char *before, const char *after);

/* The text with its first `old` replaced, which it must have. */
const char *replaced(const char *text, const char *old, const char *new);

/* A strata_writer and a warning callback whose context is a Buffer. */
bool append_piece(void *buffer, const char *data, size_t size, strata_error *error);
void append_warning(void *buffer, const char *message);
