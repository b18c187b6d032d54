/* Which of a function's remarks are about one function that was inlined into it. */
#pragma once

#include "inputs/toolchains/build/functions.h"

typedef struct {
    const Function *function; /* the inlined one */
    uint32_t last_line;       /* the last of its own that has code */
    Map lines;                /* for each source line with code, the uses that it has */
    Buffer name;              /* without its parameters */
} InlinedLines;

/* Reads the lines from the host's code. Deinit it either way. */
bool inlined_lines_init(InlinedLines *lines, Build *build, const char *host,
                        const Function *inlined, Error *error);
void inlined_lines_deinit(InlinedLines *lines);

/* Whether a remark is about the function's lines, about what was inlined there, or about inlining
 * the function itself. */
bool inlined_lines_have(const InlinedLines *lines, const CompilerRemark *remark);
