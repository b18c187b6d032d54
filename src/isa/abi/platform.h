/* What code is for: an architecture, and an ABI with its calling convention. Platforms are static
 * rows, which each instruction set lists in its own folder. */
#pragma once

#include "isa/syntax/syntax.h"

/* Registers are listed by their families' names, in the shorthand of base/text/patterns.h. A list
 * may be NULL. */
typedef struct Platform {
    const char *architecture; /* "x86_64"; NULL if only the instruction set is known */
    const char *abi;          /* "sysv"; NULL if not known, and the lists then allow for any */
    /* Which compilers' targets it is for, as base/text/word_set.h matches them: their first part,
     * and any of the later ones. The first row that fits is taken; NULL `systems` fit all. */
    const char *cpus, *systems;
    uint8_t word_size;                               /* of a general register, or 0 */
    const char *integer_arguments, *float_arguments; /* in order */
    /* Those that carry something to a few callees only: a count of vector arguments, the address
     * of a result, the arguments of a local function that the compiler is free to move. */
    const char *other_arguments;
    const char *integer_results, *float_results; /* in order */
    const char *preserved;                       /* across calls */
    const char *scratch;                         /* the rest of what a compiler may allocate */
} Platform;

/* The row for an architecture and an ABI, or for that architecture alone if `abi` is NULL or has no
 * row. NULL if the architecture has none. */
const Platform *platform_find(const char *architecture, const char *abi);
/* The row for a compiler's target, such as x86_64-pc-windows-msvc, or NULL. */
const Platform *platform_of_triple(Str triple);
/* What holds for all code in a syntax. NULL if it has no registers. */
const Platform *platform_of_syntax(Syntax syntax);
/* What a compiler's assembly text shows of its platform; NULL if nothing. */
const Platform *platform_of_text(Str text, const Tokenizer *tokenizer);
/* The platform that covers the code of both, or NULL if there is none. Either may be NULL. */
const Platform *platform_in_common(const Platform *a, const Platform *b);
/* Whether the platform's code can be written in that syntax, which has registers. */
bool platform_has_syntax(const Platform *platform, Syntax syntax);

/* For `systems`. */
#define UNIX_SYSTEMS                                                                             \
    "linux* freebsd* netbsd* openbsd* dragonfly* solaris* illumos apple fuchsia haiku hurd elf " \
    "none"
