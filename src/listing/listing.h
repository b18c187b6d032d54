/* The listing as the library sees it: flat arrays that refer to each other by index. Producers
 * fill one in through listing/builder.h; consumers read these arrays. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "ir/diff/excerpt_set.h"
#include "isa/abi/platform.h"

#include <strata/inspect.h>

typedef struct strata_listing Listing;
typedef strata_view_options ViewOptions;
typedef strata_position Position;
typedef strata_link Link;
typedef strata_summary Summary;
typedef strata_section Section;
typedef strata_branch Branch;
typedef strata_edge Edge;
typedef strata_block Block;
typedef strata_loop Loop;
typedef strata_note Note;
typedef strata_access MemoryAccess;
typedef strata_variable RegisterVariable;

typedef ARRAY(Branch) BranchArray;
typedef ARRAY(Block) BlockArray;

/* The bits of Line.flags. */
enum {
    LINE_MARKED = 1 << 0,
    LINE_MACHINE = 1 << 1,       /* a CPU's instruction, which summaries count */
    LINE_CALLS = 1 << 2,         /* a call, or a jump to another function */
    LINE_NEVER_RETURNS = 1 << 3, /* a call to a function such as abort */
    LINE_PADDING = 1 << 4,       /* a nop that only aligns what follows, and is never counted */
    /* What the producer of an intermediate language said of its blocks: */
    LINE_STARTS_BLOCK = 1 << 5,
    LINE_FALLEN_INTO = 1 << 6,     /* the block above continues into the one that starts here */
    LINE_UNKNOWN_TARGETS = 1 << 7, /* control may go where no branch says */
};

typedef struct {
    uint32_t offset, size; /* in Listing.text */
    uint32_t first_token;  /* in Listing.tokens; they go on until they cover `size` */
    uint32_t position;     /* these four may be STRATA_NONE */
    uint32_t target;       /* a line */
    uint32_t callee;       /* in Listing.callees; on x86 it may be a pointer's variable */
    uint32_t encoding;
    uint16_t traits, vector_bits; /* as in Instruction */
    uint8_t flow, simd;
    uint8_t kind; /* a strata_line_kind */
    uint8_t flags;
} Line;

/* A Token without its offset. One that is too long for `size` is kept as several. */
typedef struct {
    uint16_t size;
    uint8_t family;
    uint8_t kind : 5, simd : 2, blank : 1;
} PackedToken;

typedef struct {
    uint64_t address;
    const uint8_t *bytes;
    uint32_t size;
} Encoding;

/* What becomes of an exception from a call. A call that has none of these lets it pass. */
typedef struct {
    uint32_t line;
    uint32_t landing_pad; /* a line, or STRATA_NONE */
    const char *action;   /* such as "cleans up" or "catches int"; NULL if it is not known */
} CallHandler;

/* What a line of the passes view is. */
typedef struct {
    enum { PASS_CONTEXT, PASS_HEADING, PASS_REMOVED, PASS_ADDED } kind;
    uint32_t name_start, name_end; /* in a heading, where the pass's name is */
} PassLine;

/* The debug information that describes the instructions from `line` on, and their address in it.
 * Those that have no origin of their own lie past that address, but before any range starts or
 * ends. */
typedef struct {
    uint32_t line;
    uint64_t address;
    struct Module *module;
} CodeOrigin;

/* The part of a struct that an instruction reads or writes. */
typedef struct {
    uint32_t line;
    const char *type;     /* the outermost struct on its path */
    const char *member;   /* the path from there, as "comp[].size"; empty for the whole struct */
    uint64_t offset;      /* of that member, in the first element of any array on the way */
    uint64_t fingerprint; /* of `type`: see debuginfo/declarations/fingerprint.h */
    /* The fingerprint of each struct that it is in, at any level, and of the members of each. */
    const uint64_t *touched;
    size_t touched_count;
} MemberAccess;

/* Keeps a module open, or lets go of it. */
typedef void OriginHold(struct Module *module);

struct strata_listing {
    strata_view view;
    bool plain, full_debug_info;
    Syntax syntax;
    const Platform *platform;            /* of machine code; NULL if that is not known */
    const struct CompilerUsed *compiler; /* if we compiled it: see listing/compiler.h */
    Buffer text;
    ARRAY(Line) lines;
    ARRAY(PackedToken) tokens;
    ARRAY(Encoding) encodings;
    ARRAY(Position) positions;
    ARRAY(const char *) files; /* each position's `file` is one of these pointers */
    ARRAY(const char *) callees;
    ARRAY(Link) links;
    ARRAY(Section) sections;
    /* Both are sorted by the line that they leave. */
    BranchArray branches;
    BranchArray table_cases;     /* where jumps through tables go, if the producer knew */
    ARRAY(CallHandler) handlers; /* in machine code, sorted by line */
    ARRAY(Note) notes;
    ARRAY(struct Remark) remarks; /* see listing/remarks.h */
    IrExcerptSet ir_excerpts;     /* for LLVM IR, MLIR and Paddle's IR; else empty */
    ARRAY(PassLine) pass_lines;   /* in the passes view, one for each line; else empty */
    /* These are empty, and sections have no summaries, until listing_analyze has run. */
    BlockArray blocks;
    ARRAY(Loop) loops;
    /* If they are wanted, producers give origins, and listing_annotate turns those into names. All
     * are sorted by line. */
    bool wants_origins;
    ARRAY(CodeOrigin) origins;
    OriginHold *release_origin;
    ARRAY(MemoryAccess) accesses;
    ARRAY(RegisterVariable) variables;
    const struct VariableLives *lives; /* see listing/lives.h; NULL if there are none */
    bool wants_member_accesses;
    ARRAY(MemberAccess) member_accesses;
    /* Measurements, added to a finished listing. Each is NULL, or has a number for each item. */
    double *shares[STRATA_PART_SOURCE_LINE + 1];
    double *cycles; /* of loops */
    Arena arena;
    struct ListingBuilder *builder; /* NULL once the listing is finished */
};

/* The symbol of the function that a line calls; NULL if it calls none, or one through a pointer. */
const char *listing_callee(const Listing *listing, const Line *line);

static inline Str listing_text(const Listing *listing, const Line *line) {
    return line->size ? (Str){listing->text.data + line->offset, line->size} : (Str){0};
}

/* Steps through a line's tokens: for (Token t = {0}; listing_next_token(l, line, &i, &t);) with
 * `i` starting at 0. */
static inline bool listing_next_token(const Listing *listing, const Line *line, uint32_t *index,
                                      Token *token) {
    uint32_t offset = token->offset + token->size;
    if (offset >= line->size) return false;
    PackedToken packed = listing->tokens.items[line->first_token + (*index)++];
    *token = (Token){offset, packed.size, packed.kind, packed.simd, packed.family, packed.blank};
    return true;
}

/* Directives that are code, or that declare what WebAssembly's code works on. */
static inline bool directive_is_code(Syntax syntax, Str name) {
    if (syntax == STRATA_SYNTAX_WASM) return str_is(name, ".functype") || str_is(name, ".local");
    return str_starts_with(name, ".inst") || str_is(name, ".insn");
}

/* Whether the instruction itself lets control reach the next line. line_continues also allows for
 * calls that never return. */
static inline bool line_falls_through(const Line *line) {
    return instruction_falls_through(&(Instruction){.flow = line->flow, .traits = line->traits});
}

/* Whether control can get from it to the next line. */
static inline bool line_continues(const Line *line) {
    return line->flags & LINE_NEVER_RETURNS ? line->traits & TRAIT_CONDITIONAL
                                            : line_falls_through(line);
}

/* Whether it is one of the instructions that summaries and rules count. */
static inline bool line_is_counted(const Line *line) {
    return (line->flags & (LINE_MACHINE | LINE_PADDING)) == LINE_MACHINE;
}

static inline bool syntax_is_x86(Syntax syntax) {
    return syntax == STRATA_SYNTAX_INTEL || syntax == STRATA_SYNTAX_ATT;
}

static inline bool section_continues_function(strata_section_kind kind) {
    return kind == STRATA_SECTION_COLD || kind == STRATA_SECTION_DATA;
}

/* The lines of one function: its code and cold parts, and then its data. */
typedef struct {
    uint32_t section, end_section;
    uint32_t first_line, code_end, end_line;
} FunctionExtent;

FunctionExtent listing_function_extent(const Listing *listing, size_t section);

static inline bool extent_has_code_at(const FunctionExtent *function, uint32_t line) {
    return line >= function->first_line && line < function->code_end;
}

/* A hash of a position's line and the name of its file, without the folder: a compiler may name
 * one file by different paths in its remarks and in its code. */
uint64_t listing_source_line_key(const Listing *listing, uint32_t index);

/* Orders the notes by line, and keeps those of one line as they came. Running out of memory sets
 * `arena.failed`. */
void listing_sort_notes(Listing *listing);
/* Adds a plain note to a finished listing, on a loop or for STRATA_NONE above it all. `pass` is
 * static, or NULL. Running out of memory sets `arena.failed`. */
void listing_add_late_note(Listing *listing, uint32_t loop, const char *pass, const char *format,
                           ...) PRINTF_LIKE(4);

void listing_release_origins(Listing *listing);

/* A line's first word, with what follows it left in `rest`. */
Str listing_split_line(const Listing *listing, const Line *line, Str *rest);

size_t listing_part_count(const Listing *listing, strata_part part);
/* The first section after `index` that is not a cold part or the data of the same function. */
size_t listing_next_function(const Listing *listing, size_t index);
/* The first link on or after a line, among those from `start` on. */
size_t listing_first_link_from(const Listing *listing, size_t start, uint32_t line);
/* The first branch on or after a line. */
size_t branches_first_from(const BranchArray *branches, uint32_t line);

static inline size_t listing_first_branch_from(const Listing *listing, uint32_t line) {
    return branches_first_from(&listing->branches, line);
}

static inline PassLine listing_pass_line(const Listing *listing, uint32_t line) {
    return line < listing->pass_lines.count ? listing->pass_lines.items[line] : (PassLine){0};
}

/* The first note, or the first handler, on or after a line. */
size_t listing_first_note_from(const Listing *listing, uint32_t line);
size_t listing_first_handler_from(const Listing *listing, uint32_t line);
/* The block that holds a line, or STRATA_NONE. */
uint32_t listing_block_at(const Listing *listing, uint32_t line);
/* The innermost loop that holds a line, or STRATA_NONE. */
uint32_t listing_loop_at(const Listing *listing, uint32_t line);
