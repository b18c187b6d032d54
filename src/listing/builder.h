/* How producers fill in a listing: begin a section, add its lines, and so on.
 *
 *     listing_set_syntax(listing, STRATA_SYNTAX_INTEL);
 *     listing_begin_section(listing, STRATA_SECTION_FUNCTION, STR("main"), position);
 *     listing_add_line(listing, STR(".L1:"), STRATA_NONE);
 *     listing_add_line(listing, STR("\tjne\t.L1"), position);
 *
 * The builder does the rest. It tokenizes, aligns operands and demangles symbols (unless the style
 * is plain), and ties each use of a label to its line within a function and its cold and data
 * sections. So a disassembler writes what a compiler would: `.L1:` lines, mangled names, and quotes
 * around a name that has odd characters. Blocks, loops and summaries come later, from analysis/.
 *
 * Everything is copied. Running out of memory is remembered and reported by listing_finish; until
 * then, an index that could not be had is STRATA_NONE, which every function here accepts. */
#pragma once

#include "base/error.h"
#include "listing/listing.h"

#include <strata/symbolize.h>

/* Creates an empty listing. It takes the view, the style, the level of debug information and the
 * remark filters from `options`. */
Listing *listing_create(const ViewOptions *options, Error *error);
/* After this, no lines can be added. On failure it can only be destroyed. */
bool listing_finish(Listing *listing, Error *error);
/* Says that the producer itself ran out of memory. */
void listing_fail(Listing *listing);

/* For the lines that follow. A new listing's is STRATA_SYNTAX_GENERIC. */
void listing_set_syntax(Listing *listing, Syntax syntax);
/* What the machine code is for. NULL says nothing, and leaves what was said before. */
void listing_set_platform(Listing *listing, const Platform *platform);

/* Equal positions get the same index. STRATA_NONE if `file` is empty. `function` may be empty. */
uint32_t listing_position(Listing *listing, Str file, uint32_t line, uint32_t column, Str function,
                          uint32_t caller);
/* As listing_position, for a chain of inlined frames from the symbolizer. */
uint32_t listing_position_of_frames(Listing *listing, const strata_frame *frames, size_t depth);

/* `symbol` is a linkage name, or empty. */
void listing_begin_section(Listing *listing, strata_section_kind kind, Str symbol,
                           uint32_t position);

/* Adds one line, without its newline, and returns its index. In assembly, a label and an
 * instruction take a line each. */
uint32_t listing_add_line(Listing *listing, Str text, uint32_t position);
/* Makes room for a function of very many instructions. It only saves time, and most when it is
 * called from a thread that would otherwise be idle. */
void listing_expect_instructions(Listing *listing, size_t count);
/* Records which debug information describes a line, for naming its variables. Lines must come in
 * order. The listing holds the module until it is annotated or destroyed. */
void listing_add_origin(Listing *listing, CodeOrigin origin, OriginHold *hold, OriginHold *release);
/* Gives a line its address, and its bytes if `size` is not 0. */
void listing_set_encoding(Listing *listing, uint32_t line, uint64_t address, const uint8_t *bytes,
                          size_t size);
/* Says that the token at `offset` in a line is defined at another place. Outside assembly, a line
 * keeps the offsets that it came with unless it has tabs or control characters. */
void listing_add_link(Listing *listing, uint32_t line, uint32_t offset, uint32_t definition_line,
                      uint32_t definition_offset);
/* Says that such a token names a symbol. It may have a definition too. */
void listing_add_symbol_link(Listing *listing, uint32_t line, uint32_t offset, Str symbol);

/* ---- Control flow ----
 *
 * In assembly, a branch names its label and the builder finds it. A producer adds only what the
 * instructions don't say. */

/* Adds one of the lines that a jump through a table may go to. False once the listing has as many
 * as it will hold; the jump's targets then count as unknown. */
bool listing_add_table_case(Listing *listing, uint32_t jump, uint32_t target);
/* Says what becomes of an exception from a call; an empty `action`, that this is not known. Lines
 * must come in order. */
void listing_add_handler(Listing *listing, uint32_t line, uint32_t landing_pad, Str action);
/* Sets some of LINE_NEVER_RETURNS, LINE_PADDING and LINE_UNKNOWN_TARGETS. */
void listing_flag_line(Listing *listing, uint32_t line, unsigned flags);

/* The producer of an intermediate language states a function's whole graph: every block, starting
 * with one at its first line, and every branch. `is_fallen_into` says that the block above
 * continues into this one with no branch. */
void listing_start_block(Listing *listing, uint32_t line, bool is_fallen_into);
void listing_add_branch(Listing *listing, uint32_t from, uint32_t to, strata_edge_kind kind);

/* ---- Notes ---- */

/* A plain note under a line, or above the whole listing for STRATA_NONE. Repeats are dropped. */
void listing_add_note(Listing *listing, uint32_t line, const char *format, ...) PRINTF_LIKE(3);

/* ---- Marks ---- */

/* These mark the instructions, from line `first` on, that came from a source line (calls inlined
 * there included) or from an inlined function, and return how many they are. `file` may be the end
 * of a path. */
size_t listing_mark_source_line(Listing *listing, uint32_t first, Str file, uint32_t line);
size_t listing_mark_inlined(Listing *listing, uint32_t first, Str linkage_name);
/* Marks one line, such as the instruction at an address. */
void listing_mark_line(Listing *listing, uint32_t line);
