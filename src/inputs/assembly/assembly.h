/* A compiler's assembly text: indexed in one pass, then listed a function at a time. Once created,
 * it may be used from many threads at once. */
#pragma once

#include "inputs/input.h"

typedef struct Assembly Assembly;

typedef struct {
    Str symbol;       /* without quotes or escapes */
    const char *file; /* where its code starts, or NULL */
    uint32_t line;
    uint32_t instructions; /* those of its cold parts too */
    /* The function whose code it shares (`.set a, b`), or STRATA_NONE. */
    uint32_t merged_into;
} AssemblyFunction;

/* `text` must outlive the result. `name` is for messages. Relative source paths are taken from
 * `folder`, unless the text names its own. The syntax is recognised from the text. */
Assembly *assembly_create(Str text, const char *name, const char *folder, Error *error);
void assembly_destroy(Assembly *assembly);

Syntax assembly_syntax(const Assembly *assembly);

/* In the order of the text, with the merged ones last. A cold part is not a function. */
size_t assembly_function_count(const Assembly *assembly);
const AssemblyFunction *assembly_function(const Assembly *assembly, size_t index);
/* The index for a linkage name, or STRATA_NONE. */
uint32_t assembly_find_symbol(const Assembly *assembly, Str symbol);
void assembly_list(const Assembly *assembly, const FunctionSink *sink);
/* Appends "F was merged into G". False if it was not, or if both have the same readable name, as a
 * constructor's variants do. */
bool assembly_describe_merge(const Assembly *assembly, size_t index, Buffer *out);

/* The text of a function from its label to its end, cold parts included. */
Str assembly_function_text(const Assembly *assembly, size_t index);
/* Whether a `.loc` gives any of the function's instructions to a source line. */
bool assembly_function_has_line(const Assembly *assembly, size_t index, Str file, uint32_t line);

/* Where inlined calls come from, since `.loc` does not carry them. DWARF's ranges start and end at
 * labels, so an instruction has the chain of the last label before it. */
typedef struct {
    /* Writes the frames at a label of the assembled text, as strata_symbolize does, and returns
     * how many it wrote; 0 for a label that it does not know. The innermost frame's file and line
     * are not used. */
    size_t (*frames_at)(void *context, Str label, strata_frame *frames, size_t capacity);
    /* Whether the same debug information says that `callee` never returns. `function` is the symbol
     * of the function or cold part that calls it. */
    bool (*declares_noreturn)(void *context, Str function, Str callee);
    /* Gives the listing the origin of the first instruction after a label. */
    void (*add_origin)(void *context, Str label, Listing *listing, uint32_t line);
    void *context;
} InlineSource;

/* Adds a function, its cold parts and the data that it refers to; for a merged one, a note and the
 * function that has its code. `inlines` may be NULL. */
void assembly_add_function(const Assembly *assembly, size_t index, const InlineSource *inlines,
                           Listing *listing);
/* Adds every function. In the plain style, or with full debug information, it adds all the text. */
void assembly_add_all(const Assembly *assembly, const InlineSource *inlines, Listing *listing);

/* Adds whatever a target means, as far as the text alone can tell. */
bool assembly_view(const Assembly *assembly, const Target *target, const InlineSource *inlines,
                   Listing *listing, Error *error);

bool assembly_view_identity(const Assembly *assembly, const Identity *wanted, Listing *listing,
                            Error *error);

/* A saved `.s` file. */
extern const InputKind assembly_input;
