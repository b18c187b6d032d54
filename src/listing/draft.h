/* A listing under construction, as the builder's files share it.
 *
 * A function's lines wait here until it is whole, since alignment and labels depend on all of them.
 * Then they go through layout.c, flow.c, loops.c, borrowed.c and summary.c, in that order. */
#pragma once

#include "base/source.h"
#include "listing/builder.h"

/* A line as the producer gave it. Its token numbers count from `first_token`. */
typedef struct {
    size_t offset, size;
    size_t first_token;
    uint32_t token_count;
    uint32_t head; /* the first token that is not blank, or NO_TOKEN */
    uint32_t mnemonic, target;
    bool defines_label; /* which is `head` */
} RawLine;

typedef struct {
    Note note;
    uint32_t section; /* that of the function being built when it was added */
} Remark;

typedef struct ListingDraft {
    Listing *listing;
    bool failed;
    unsigned remark_kinds;
    Str remark_pass;
    Tokenizer *tokenizer;

    /* The lines that wait. They are the last of the listing's. */
    ARRAY(RawLine) waiting;
    Buffer raw_text;
    Tokens raw_tokens;
    uint32_t first_section;

    StrMap strings; /* interned text, to its Interned */
    Map positions;  /* a position's hash, to its index */
    Map notes_seen; /* hashes */
    ARRAY(Remark) remarks;
    size_t first_section_remark;
    bool has_producer_links;
    SourceFiles sources;
    Buffer scratch;
} Draft;

/* Adds an item, or remembers that it could not. */
#define draft_push(draft, array, ...) draft_check(draft, array_push(array, __VA_ARGS__))

static inline bool draft_check(Draft *draft, bool succeeded) {
    draft->failed |= !succeeded;
    return succeeded;
}

typedef struct {
    const char *text;
    const char *readable; /* NULL until it is asked for */
    bool is_file;
    bool is_callee, never_returns; /* the second is known once the first is set */
} Interned;

/* The one copy of `text` in the listing. NULL when memory runs out. */
Interned *draft_intern(Draft *draft, Str text);
/* A symbol's demangled name. */
const char *draft_readable(Draft *draft, Interned *symbol);

/* The lines and links of one function with its cold parts and data. */
typedef struct {
    uint32_t first_line, end_line;
    size_t first_link;
} Extent;

/* layout.c: gives the waiting lines their final text and tokens, links, targets and callees. */
void draft_lay_out(Draft *draft, const Extent *extent, bool is_function);

/* Blocks are numbered from the function's first. */
typedef struct {
    size_t first_block;
    uint32_t block_count;
    ARRAY(uint32_t) first_edge; /* for each block, and one past the last */
    ARRAY(uint32_t) edges;      /* the blocks that each may go to */
} FlowGraph;

/* flow.c: adds the function's blocks, and finds the edges between them. */
void draft_find_blocks(Draft *draft, const Extent *extent, FlowGraph *graph);
/* loops.c */
void draft_find_loops(Draft *draft, const FlowGraph *graph);
/* borrowed.c: makes scalar the packed instructions that work on one number. */
void draft_find_borrowed(Draft *draft, const Extent *extent);
/* summary.c: for the function, and for the loops from `first_loop` on. */
void draft_summarize(Draft *draft, const FlowGraph *graph, size_t first_loop);
/* constants.c: notes the floating-point numbers that the function's data stands for. */
void draft_explain_constants(Draft *draft, const Extent *extent);
/* notes.c: finds each remark its line, and sorts the notes. */
void draft_place_notes(Draft *draft);
