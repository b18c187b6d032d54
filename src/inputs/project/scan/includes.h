/* The files that a source's text asks for. No macro is expanded and no condition evaluated. */
#pragma once

#include "base/arena.h"

/* Each list has a newline after each name. */
typedef struct {
    Str names;     /* of #include, #import and #embed, each with its opening quote or bracket */
    Str probes;    /* of __has_include */
    bool has_more; /* some directive has no plain name, as where a macro stands for it */
    bool assembler_reads; /* its inline assembly has .incbin or .include */
} SourceIncludes;

/* Running out of memory marks the arena. */
SourceIncludes source_includes_read(Str text, Arena *arena);

/* What follows the word of a directive that reads a file. `data` is NULL for any other line. */
Str include_operand(Str line);
