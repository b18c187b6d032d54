/* A binary's code and data, shared out among its symbols so that each byte has one owner.
 *
 * Aliases, and functions that were folded, are one extent under their best name. A symbol that lies
 * inside another takes its bytes from that one. */
#pragma once

#include "inputs/binary/binary.h"

typedef enum {
    EXTENT_FUNCTION,
    EXTENT_COLD_PART,
    EXTENT_UNNAMED_FUNCTION, /* its symbol is made up, as sub_11a0 is */
    EXTENT_UNIDENTIFIED,     /* code in no known function */
    EXTENT_VARIABLE,
    EXTENT_REST, /* all of a section that nothing else has */
} ExtentKind;

/* Members are NULL or 0 where they are unknown. */
typedef struct {
    ExtentKind kind;
    const char *symbol;
    const char *identity; /* of a function, or of the one that a cold part belongs to */
    const char *file;
    uint32_t line;
    const ObjectSection *section;
    uint64_t address; /* placed */
    uint64_t bytes;   /* never 0 */
} Extent;

typedef struct {
    /* `extent` and its strings last only for the call. */
    void (*add)(void *context, const Extent *extent);
    void *context;
    /* Without this, `identity`, `file` and `line` may be left out to save time. */
    bool wants_sources;
} ExtentSink;

/* These cover the loaded sections that have code, and all the other loaded sections. */
bool binary_visit_code(Binary *binary, const ExtentSink *sink, const Task *task, Error *error);
bool binary_visit_data(Binary *binary, const ExtentSink *sink, const Task *task, Error *error);
