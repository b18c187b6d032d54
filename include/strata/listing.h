/* A listing: the lines of a function in one layer, whoever produced them. Get one from
 * strata_input_view (<strata/inspect.h>), then render it or walk it.
 *
 *     strata_line line = {.size = sizeof line};
 *     for (uint32_t i = 0; strata_listing_line(listing, i, &line); i++)
 *         if (line.simd == STRATA_SIMD_PACKED) printf("%.*s\n", (int)line.text_size, line.text);
 *
 * Its parts are numbered from 0, and refer to each other by number. A function that takes a number
 * returns NULL (or false) past the last. All results last as long as the listing, which does not
 * depend on its input, never changes, and may be read by many threads at once. */
#ifndef STRATA_LISTING_H
#define STRATA_LISTING_H

#include <strata/tokens.h>

typedef struct strata_listing strata_listing;

STRATA_API void strata_listing_destroy(strata_listing *listing);

/* In place of the number of a line, a position or a loop. */
#define STRATA_NONE UINT32_MAX

/* Whether a source file is still the one that the code was compiled from. */
typedef enum strata_source_state {
    STRATA_SOURCE_AS_BUILT, /* or nothing says otherwise */
    STRATA_SOURCE_NEWER,    /* it was written since, but its lines seem to be where they were */
    STRATA_SOURCE_CHANGED,  /* its text does not go with this line's number, and is not shown */
} strata_source_state;

/* A place in the source. Unknown numbers are 0. */
typedef struct strata_position {
    const char *file;
    const char *function; /* the linkage name of the function that holds it, or NULL */
    uint32_t line, column;
    uint32_t caller; /* the position of the call, if `function` was inlined; else STRATA_NONE */
    strata_source_state source_state;
} strata_position;

STRATA_API const strata_position *strata_listing_position(const strata_listing *listing,
                                                          uint32_t index);

typedef enum strata_line_kind {
    STRATA_LINE_INSTRUCTION, /* or an operation of an intermediate language */
    STRATA_LINE_LABEL,
    STRATA_LINE_DATA,
    STRATA_LINE_DIRECTIVE,
    STRATA_LINE_SOURCE, /* a line of a source file, as in the remarks view */
    STRATA_LINE_TEXT,   /* anything else: a comment, a blank line, a heading */
} strata_line_kind;

typedef struct strata_line {
    size_t size;
    strata_line_kind kind;
    const char *text; /* as shown: with no tab, no control character, and no NUL at the end */
    size_t text_size;
    uint32_t position;  /* or STRATA_NONE */
    uint32_t target;    /* the line that a branch or jump goes to, or STRATA_NONE */
    const char *callee; /* the linkage name that a call or a tail call goes to, or NULL */
    strata_simd simd;
    bool marked; /* it came from the source line or inlined function that was asked for */
    bool has_address;
    uint64_t address;
    const uint8_t *bytes;
    size_t byte_count;
} strata_line;

/* What its lines are written in. */
STRATA_API strata_syntax strata_listing_syntax(const strata_listing *listing);
/* What its machine code is for: "x86_64", "i386", "aarch64", "arm", "riscv64", "s390x" and so on,
 * and a calling convention such as "sysv", "win64", "aapcs64", "aapcs-vfp" or "lp64d". Each is NULL
 * if the input does not say, and in a listing of IR. The text is static. */
STRATA_API const char *strata_listing_architecture(const strata_listing *listing);
STRATA_API const char *strata_listing_abi(const strata_listing *listing);
STRATA_API uint32_t strata_listing_line_count(const strata_listing *listing);
STRATA_API bool strata_listing_line(const strata_listing *listing, uint32_t index,
                                    strata_line *line);
/* Writes a line's tokens, up to `capacity` of them, and returns how many there are. */
STRATA_API size_t strata_listing_tokens(const strata_listing *listing, uint32_t line,
                                        strata_token *tokens, size_t capacity);

/* A token that names something: a label, a constant, a symbol or a value. Sorted by place. */
typedef struct strata_link {
    uint32_t line, offset;                       /* where the token starts */
    uint32_t definition_line, definition_offset; /* STRATA_NONE if it is not in the listing */
    const char *symbol;                          /* the linkage name, if it has one; else NULL */
} strata_link;

STRATA_API const strata_link *strata_listing_link(const strata_listing *listing, uint32_t index);

typedef enum strata_access_kind {
    STRATA_ACCESS_READ,
    STRATA_ACCESS_WRITE,
    STRATA_ACCESS_UPDATE,  /* it reads and then writes */
    STRATA_ACCESS_ADDRESS, /* it only computes the address */
    STRATA_ACCESS_SPILL,   /* it keeps a value on the stack for want of a register */
    STRATA_ACCESS_RELOAD,
    STRATA_ACCESS_METHOD, /* it loads or calls a virtual function */
} strata_access_kind;

/* What an instruction's memory operand is. In a path, `[…]` is an index that has no name, `{a, b}`
 * are members that are touched together, and `{a|b}` is one of a union's. */
typedef struct strata_access {
    uint32_t line;
    strata_access_kind kind;
    /* "s->io.read", "table[i]", "spill of count"; "(Reader *)->io.read" if the pointer has no name
     */
    const char *text;
    const char *type, *member; /* "Reader" and "io.read"; both NULL if it is in no struct */
    const char *variable;      /* that it is loaded into or stored from, or NULL */
} strata_access;

/* NULL where the debug information and the data flow don't say, or disagree. */
STRATA_API const strata_access *strata_listing_access(const strata_listing *listing, uint32_t line);

/* A variable that the debug information puts in one of the registers that an instruction names. */
typedef struct strata_variable {
    uint32_t line;
    const char *register_name; /* as the instruction spells it */
    const char *name;          /* with a member if it is a piece of a struct: "slice.length" */
    bool is_read, is_written;  /* it is there before the instruction, and as its result */
    bool is_in_address;
    bool is_preferred; /* of the several that inlining gives one value, the one to show */
} strata_variable;

/* NULL past the line's last. */
STRATA_API const strata_variable *strata_listing_variable(const strata_listing *listing,
                                                          uint32_t line, uint32_t index);

/* What a function or a loop consists of. Frozen. */
typedef struct strata_summary {
    uint32_t instructions;
    uint32_t packed, scalar, infrastructure; /* SIMD instructions; see strata_simd */
    uint32_t vector_bits;                    /* of the widest vector, or 0 */
    bool scalable;                           /* the vectors may be wider than `vector_bits` */
    uint32_t calls;                          /* tail calls included */
    uint32_t stack_loads, stack_stores;
    uint32_t bytes; /* of machine code; 0 if the lines have none */
} strata_summary;

/* These write text as `strata show` has it, cut short to fit `capacity` with its NUL. When
 * memory runs out they return false, and write an empty summary or the linkage name. */

/* "12 instructions, 4 packed, 0 scalar, 256-bit vectors" */
STRATA_API bool strata_summary_describe(const strata_summary *summary, char *text, size_t capacity);
/* A function's qualified name alone: std::vector::size for the linkage name of
 * std::vector<int>::size() const. */
STRATA_API bool strata_short_name(const char *linkage_name, char *text, size_t capacity);

typedef enum strata_section_kind {
    STRATA_SECTION_FUNCTION,
    STRATA_SECTION_COLD, /* a part of the preceding function that the compiler put elsewhere */
    STRATA_SECTION_DATA, /* the jump tables, constants and strings that it refers to */
    STRATA_SECTION_TEXT, /* no one function's */
} strata_section_kind;

/* A run of lines. A listing has several functions when it is a whole file, or shows each place
 * where a source line or an inlined function went. */
typedef struct strata_section {
    strata_section_kind kind;
    const char *name;         /* readable; NULL if it has none */
    const char *linkage_name; /* NULL if it has none */
    uint32_t position;        /* of the function's definition, or STRATA_NONE */
    uint32_t first_line, line_count;
    const strata_summary *summary; /* of a function's machine code, cold parts too; or NULL */
    /* A function's, for strata_input_view_identity; NULL for the other kinds. */
    const char *identity;
} strata_section;

STRATA_API const strata_section *strata_listing_section(const strata_listing *listing,
                                                        uint32_t index);

/* Why control goes from one place to another. */
typedef enum strata_edge_kind {
    /* Nothing sends it elsewhere: there is no branch, or it is not taken. In IR this is the branch
     * for a false condition, or for a call that returns, and may lead anywhere. */
    STRATA_EDGE_FALL_THROUGH,
    STRATA_EDGE_TAKEN,  /* a jump, or a branch whose condition holds */
    STRATA_EDGE_CASE,   /* of a switch or a jump table */
    STRATA_EDGE_UNWIND, /* to an exception's handler; only IR has these */
} strata_edge_kind;

/* A line that names another as a place to go to. One line may have several. Sorted by `from`. A
 * machine's jump through a table has none: its cases are among its block's successors. */
typedef struct strata_branch {
    uint32_t from, to;
    strata_edge_kind kind;
} strata_branch;

STRATA_API const strata_branch *strata_listing_branch(const strata_listing *listing,
                                                      uint32_t index);

/* These come in arrays, so this struct is frozen. */
typedef struct strata_edge {
    uint32_t block; /* the one that it goes to */
    strata_edge_kind kind;
} strata_edge;

/* Lines that are entered only at the top and left only at the bottom. */
typedef struct strata_block {
    uint32_t first_line, line_count;
    uint32_t loop; /* the innermost one that holds it, or STRATA_NONE */
    uint32_t successor_count;
    const strata_edge *successors; /* one for each block of the function that may run next */
    /* It may also go to places that could not be found, as an indirect jump with no known table
     * does. */
    bool has_unknown_successors;
    bool is_hot; /* it is among those that a profile's reader needs */
} strata_block;

STRATA_API const strata_block *strata_listing_block(const strata_listing *listing, uint32_t index);

/* What a loop's own instructions do. All but the first are vector loops. */
typedef enum strata_loop_kind {
    STRATA_LOOP_SCALAR,
    STRATA_LOOP_PACKED,       /* packed arithmetic */
    STRATA_LOOP_VECTOR_MOVES, /* none of that, but it copies, fills, shuffles or widens vectors */
} strata_loop_kind;

/* A compiler may make several loops of one in the source. This is the part that each plays. */
typedef enum strata_loop_role {
    STRATA_ROLE_PLAIN,          /* none of those below */
    STRATA_ROLE_VECTOR_BODY,    /* the vector loop that does most of the work */
    STRATA_ROLE_REMAINDER,      /* does the iterations that a vector or unrolled loop leaves over */
    STRATA_ROLE_SCALAR_VERSION, /* runs instead of the vector body, as when arrays overlap */
} strata_loop_role;

/* A cycle in the flow of control. Blocks that are not its own may lie between its first and last
 * lines. Sorted by first line, an outer loop before those inside it. */
typedef struct strata_loop {
    uint32_t header; /* the line at which it is entered */
    uint32_t first_line, last_line;
    uint32_t parent;   /* or STRATA_NONE */
    uint32_t depth;    /* 1 for an outermost loop */
    uint32_t position; /* of the branch that repeats it, or STRATA_NONE */
    bool innermost;
    const strata_summary *summary; /* inner loops included; NULL if it is not machine code */
    /* The names of what it spills and reloads, inner loops included. Each is NULL, or a list that
     * ends in NULL. */
    const char *const *spills, *const *reloads;
    strata_loop_kind
        kind; /* by its own blocks, not its inner loops'; scalar if `summary` is NULL */
    /* The position of its `for` or `while`, whose callers tell one inlined copy from another. The
     * loops that were made of one statement in one copy have the same number here. Without the
     * source it is the loop's first line, and without lines it is STRATA_NONE. */
    uint32_t statement;
    strata_loop_role role;
    uint32_t remainder_of; /* the loop whose last iterations it does, or STRATA_NONE */
} strata_loop;

STRATA_API const strata_loop *strata_listing_loop(const strata_listing *listing, uint32_t index);

typedef enum strata_note_kind {
    STRATA_NOTE_PLAIN,
    STRATA_NOTE_PASSED, /* the three kinds of optimisation remark */
    STRATA_NOTE_MISSED,
    STRATA_NOTE_ANALYSIS,
} strata_note_kind;

/* Sorted by line, with the notes about the whole listing last. */
typedef struct strata_note {
    strata_note_kind kind;
    const char *text;
    const char *pass;  /* a remark's; else NULL */
    uint32_t line;     /* STRATA_NONE for the whole listing */
    uint32_t position; /* what a remark is about, or STRATA_NONE */
    uint32_t loop;     /* the loop that it is about, or STRATA_NONE */
} strata_note;

STRATA_API const strata_note *strata_listing_note(const strata_listing *listing, uint32_t index);

typedef enum strata_part {
    STRATA_PART_LINE,
    STRATA_PART_POSITION, /* its whole source line in this listing, calls inlined there included */
    STRATA_PART_BLOCK,
    STRATA_PART_LOOP, /* inner loops included */
    STRATA_PART_SECTION,
    STRATA_PART_SOURCE_LINE, /* by position: its source line over all the copies in this listing */
} strata_part;

/* The percentage of a profile's samples that fell on a part, if the view's options gave a profile;
 * else 0. */
STRATA_API double strata_listing_share(const strata_listing *listing, strata_part part,
                                       uint32_t index);
/* llvm-mca's cycles for each iteration of an innermost loop, if the view's options asked for them;
 * else 0. A note on the loop says the same in words, or why there is no figure. */
STRATA_API double strata_listing_cycles(const strata_listing *listing, uint32_t loop);

/* What text for people leaves out unless it is asked for. JSON always has it all. */
typedef enum strata_detail {
    STRATA_DETAIL_FULL_NAMES = 1 << 0,    /* names as the demangler spells them */
    STRATA_DETAIL_LIBRARY_LINES = 1 << 1, /* a profile's lines in inlined library code */
} strata_detail;

typedef struct strata_render_options {
    size_t size;
    bool json;        /* one JSON object, as docs/show.md describes it */
    bool color;       /* with a terminal's escape sequences */
    bool whole;       /* keep the lines that are far from any marked one */
    uint64_t details; /* bits of strata_detail */
    bool hot;         /* with a profile, fold the blocks that are not hot */
} strata_render_options;

/* Receives the next piece of output. To stop, set `error` and return false. */
typedef bool strata_writer(void *context, const char *data, size_t size, strata_error *error);

/* Writes the listing as `strata show` does, reading the source files that it names. `options` may
 * be NULL. */
STRATA_API bool strata_listing_render(const strata_listing *listing,
                                      const strata_render_options *options, strata_writer *write,
                                      void *context, strata_error *error);

#endif
