/* The state of a listing under construction, shared by the builder's files.
 *
 * A function's lines are pending until the whole function has been added, because the alignment of
 * operands and the meaning of a label depend on all of them. Then layout.c writes them out. */
#pragma once

#include "base/text/source.h"
#include "listing/builder.h"

/* A line as the producer gave it. Its token numbers count from `first_token`. */
typedef struct {
    size_t offset, size;
    size_t first_token;
    uint32_t token_count;
    uint32_t head; /* the first token that is not blank, or NO_TOKEN */
    uint32_t mnemonic, target;
    bool defines_label; /* which is `head` */
} PendingLine;

typedef struct ListingBuilder {
    Listing *listing;
    bool failed;
    unsigned remark_kinds;
    Str remark_pass;
    Tokenizer *tokenizer;

    ARRAY(PendingLine) pending; /* the last lines of the listing */
    Buffer raw_text;
    Tokens raw_tokens;
    uint32_t first_section; /* of the function that is being added */

    StrMap strings; /* interned text, to its InternedText */
    Map positions;  /* a position's hash, to its index */
    Map notes_seen; /* hashes */
    size_t first_section_remark;
    bool has_producer_links;
    SourceFiles sources;
    Buffer scratch;
} ListingBuilder;

/* Adds an item, or remembers that it could not. */
#define builder_push(builder, array, ...) builder_check(builder, array_push(array, __VA_ARGS__))

static inline bool builder_check(ListingBuilder *builder, bool succeeded) {
    builder->failed |= !succeeded;
    return succeeded;
}

typedef struct {
    const char *text;
    const char *readable; /* NULL until it is asked for */
    bool is_file;
} InternedText;

/* The one copy of `text` in the listing. NULL when memory runs out. */
InternedText *builder_intern(ListingBuilder *builder, Str text);
/* A symbol's demangled name. */
const char *builder_readable(ListingBuilder *builder, InternedText *symbol);

/* layout.c: gives the pending lines their final text and tokens, and finds the links, branches and
 * callees in them. */
void builder_lay_out(ListingBuilder *builder);
/* branches.c: sorts the branches by the line that they leave. */
void builder_finish_branches(ListingBuilder *builder);
