#include "render/spans.h"

#include "analysis/loops/loops.h"
#include "analysis/summary.h"
#include "base/text/path.h"
#include "base/text/wording.h"
#include "names/names.h"
#include "names/parts.h"
#include "render/comments.h"
#include "render/own_source.h"
#include "render/render.h"

#define MAX_SOURCE_WIDTH 240
/* Where an instruction's comment starts, unless the instruction is longer. */
#define COMMENT_COLUMN 48
#define MAX_CHAIN_INDENT 8
/* Of a longer chain of inlined calls, one row gives the outermost and innermost steps. */
#define MAX_CHAIN_STEPS 3

static void put_link(SpanWriter *writer, SpanStyle style, Str text, uint32_t position) {
    if (text.size)
        writer->output.put(writer->output.context, &(RowSpan){text, style, .position = position});
}

static void put(SpanWriter *writer, SpanStyle style, Str text) {
    put_link(writer, style, text, STRATA_NONE);
}

/* Puts what has gathered in `scratch`, and empties that. */
static void put_scratch(SpanWriter *writer, SpanStyle style, uint32_t position) {
    put_link(writer, style, buffer_view(&writer->scratch), position);
    writer->scratch.size = 0;
}

/* For text from the user's files, which may hold control characters. */
static void put_escaped(SpanWriter *writer, SpanStyle style, Str text, uint32_t position) {
    source_append_shown(&writer->scratch, text, 0);
    put_scratch(writer, style, position);
}

static void put_spaces(SpanWriter *writer, size_t count) {
    buffer_repeat(&writer->scratch, ' ', count);
    put_scratch(writer, SPAN_PLAIN, STRATA_NONE);
}

static void begin_aside(SpanWriter *writer) {
    put(writer, SPAN_ASIDE, STR("  ; "));
}

/* With no `folder`, the file has only its name. */
static void put_place(SpanWriter *writer, uint32_t index, const char *folder) {
    const Position *position = &writer->listing->positions.items[index];
    Str path = str_of(position->file);
    source_append_shown(&writer->scratch,
                        folder ? path_from_folder(path, str_of(folder)) : path_name(path), 0);
    if (position->line) {
        buffer_char(&writer->scratch, ':');
        buffer_decimal(&writer->scratch, position->line);
    }
    put_scratch(writer, SPAN_PLACE, index);
}

static void put_summary(SpanWriter *writer, SpanStyle style, const Summary *summary) {
    summary_describe(summary, &writer->scratch);
    put_scratch(writer, style, STRATA_NONE);
}

/* Lines */

static void write_source_line(SpanWriter *writer, const Line *line) {
    if (line->position == STRATA_NONE) put(writer, SPAN_PLACE, STR("no source line"));
    else put_place(writer, line->position, NULL);
    put(writer, SPAN_PLAIN, STR("  "));
    put(writer, SPAN_QUOTE, listing_text(writer->listing, line));
}

static void write_pass_heading(SpanWriter *writer, Str text, PassLine heading) {
    put(writer, SPAN_ASIDE, str_take(text, heading.name_start));
    put(writer, SPAN_PASS, str_skip(str_take(text, heading.name_end), heading.name_start));
    put(writer, SPAN_ASIDE, str_skip(text, heading.name_end));
}

static void write_tokens(SpanWriter *writer, const Line *line) {
    const LineSpelling *spelling = &writer->spelling;
    RowSpan span = {.style = SPAN_TOKEN, .position = STRATA_NONE};
    for (uint32_t i = 0; listing_next_token(writer->listing, line, &i, &span.token);) {
        span.text = token_text(spelling->text, line_spelling_place(spelling, span.token));
        writer->output.put(writer->output.context, &span);
    }
}

/* The library function that the user's line called. Saved assembly has only its file. */
static void put_callee(SpanWriter *writer, uint32_t callee) {
    const Position *position = &writer->listing->positions.items[callee];
    put(writer, SPAN_ASIDE, STR("› "));
    put_escaped(writer, SPAN_INLINED,
                position->function ? str_of(spans_short_name(writer, position->function))
                                   : path_name(str_of(position->file)),
                callee);
}

/* Stands for a source line that a row above has written out. */
static void put_reference(SpanWriter *writer, uint32_t position, SourceParts parts) {
    OwnSource source = own_source_find(writer->listing, position);
    if (parts & SOURCE_OWN) put(writer, SPAN_ASIDE, STR("↑ "));
    if (parts & SOURCE_OUTERMOST) {
        put_place(writer, source.outermost, NULL);
        put(writer, SPAN_ASIDE, STR(" ↳ "));
    }
    if (parts & SOURCE_OWN) put_place(writer, source.own, NULL);
    if (parts & SOURCE_OWN && parts & SOURCE_CALLEE) put(writer, SPAN_PLAIN, STR(" "));
    if (parts & SOURCE_CALLEE) put_callee(writer, source.callee);
}

static void write_comment(SpanWriter *writer, ListingRow row) {
    const Listing *listing = writer->listing;
    SourceParts reference = row.detail & (SOURCE_OUTERMOST | SOURCE_OWN | SOURCE_CALLEE);
    Buffer *comment = &writer->comment;
    comment->size = 0;
    if (listing->accesses.count || listing->variables.count)
        comment_append(listing, row.index, comment);
    if (comment->size == 0 && !reference) return;
    size_t width = text_width(writer->spelling.text);
    put_spaces(writer, COMMENT_COLUMN - MIN(width, COMMENT_COLUMN - 2));
    put(writer, SPAN_ASIDE, STR("; "));
    put_escaped(writer, SPAN_VARIABLES, buffer_view(comment), STRATA_NONE);
    if (!reference) return;
    if (comment->size) put(writer, SPAN_PLAIN, STR("  "));
    put_reference(writer, listing->lines.items[row.index].position, reference);
}

static void write_line(SpanWriter *writer, ListingRow row) {
    const Listing *listing = writer->listing;
    const Line *line = &listing->lines.items[row.index];
    PassLine pass_line = listing_pass_line(listing, row.index);
    line_spelling_find(&writer->spelling, listing, line, &writer->names);
    if (line->kind == STRATA_LINE_SOURCE) write_source_line(writer, line);
    else if (!writer->output.wants_tokens) put(writer, SPAN_PLAIN, writer->spelling.text);
    else if (pass_line.kind == PASS_HEADING)
        write_pass_heading(writer, listing_text(listing, line), pass_line);
    else write_tokens(writer, line);
    write_comment(writer, row);
}

static void write_elision(SpanWriter *writer, ListingRow row) {
    buffer_printf(&writer->scratch, "  ⋮ %u line%s (--whole shows them)", (unsigned)row.detail,
                  plural(row.detail));
    put_scratch(writer, SPAN_ASIDE, STRATA_NONE);
}

/* Headings */

static void write_heading(SpanWriter *writer, ListingRow row) {
    const Listing *listing = writer->listing;
    const Section *section = &listing->sections.items[row.index];
    put_escaped(writer, SPAN_HEADING, short_names_get(&writer->names, str_of(section->name)),
                STRATA_NONE);
    put(writer, SPAN_PLAIN, STR(":  "));
    if (section->kind == STRATA_SECTION_COLD) put(writer, SPAN_ASIDE, STR("cold part"));
    else if (section->position != STRATA_NONE)
        put_place(writer, section->position, writer->options->folder);
    if (!listing->shares[STRATA_PART_SECTION]) return;
    put(writer, SPAN_PLAIN, STR("  "));
    buffer_fixed(&writer->scratch, listing->shares[STRATA_PART_SECTION][row.index], 2);
    buffer_puts(&writer->scratch, "% of the profile");
    put_scratch(writer, SPAN_SHARE, STRATA_NONE);
}

static void write_summary(SpanWriter *writer, ListingRow row) {
    put_summary(writer, SPAN_SUMMARY, writer->listing->sections.items[row.index].summary);
}

/* "[remainder of a.c:3, inlined at b.c:7]", where the call is the first in the user's own code. */
static void put_loop_statement(SpanWriter *writer, const Loop *loop) {
    const Position *statement = strata_listing_position(writer->listing, loop->statement);
    if (!statement) return;
    put(writer, SPAN_ASIDE, STR("  ["));
    if (loop->role != STRATA_ROLE_PLAIN) {
        put(writer, SPAN_LOOP, str_of(loop_role_name(loop->role)));
        put(writer, SPAN_ASIDE, STR(" of "));
    }
    put_place(writer, loop->statement, NULL);
    uint32_t call = own_source_find(writer->listing, statement->caller).own;
    if (call != STRATA_NONE) {
        put(writer, SPAN_ASIDE, STR(", inlined at "));
        put_place(writer, call, NULL);
    }
    put(writer, SPAN_ASIDE, STR("]"));
}

static void write_loop(SpanWriter *writer, ListingRow row) {
    const Loop *loop = &writer->listing->loops.items[row.index];
    begin_aside(writer);
    buffer_puts(&writer->scratch, "loop");
    if (loop->depth > 1) buffer_printf(&writer->scratch, " at depth %u", loop->depth);
    if (loop->summary) buffer_char(&writer->scratch, ':');
    put_scratch(writer, SPAN_LOOP, STRATA_NONE);
    if (loop->summary) {
        put(writer, SPAN_PLAIN, STR(" "));
        put_summary(writer, SPAN_LOOP_SUMMARY, loop->summary);
        writer->comment.size = 0;
        comment_append_spills(loop, &writer->comment);
        put_escaped(writer, SPAN_LOOP_SUMMARY, buffer_view(&writer->comment), STRATA_NONE);
    }
    put_loop_statement(writer, loop);
}

static void write_block(SpanWriter *writer, ListingRow row) {
    (void)row;
    begin_aside(writer);
    put(writer, SPAN_ASIDE, STR("block"));
}

/* Source */

const char *spans_short_name(SpanWriter *writer, const char *linkage_name) {
    MapValue *entry = map_insert(&writer->inlined_names, (uintptr_t)linkage_name, NULL);
    writer->arena.failed |= !entry;
    if (entry && !entry->text) {
        if (writer->options->full_names) name_append_bare(&writer->scratch, str_of(linkage_name));
        else short_name_append_bare(&writer->scratch, str_of(linkage_name));
        entry->text = arena_text(&writer->arena, buffer_view(&writer->scratch));
        writer->scratch.size = 0;
    }
    return entry && entry->text ? entry->text : linkage_name;
}

static void put_source_text(SpanWriter *writer, const Position *position, SpanStyle style) {
    Str text;
    if (!position_source_text(writer->sources, position, &text)) return;
    text = str_trim(text);
    Str shown = text_cut(text, MAX_SOURCE_WIDTH);
    put(writer, SPAN_PLAIN, STR("  "));
    put_escaped(writer, style, shown, STRATA_NONE);
    if (shown.size < text.size) put(writer, SPAN_ASIDE, STR("…"));
}

/* `depth` is how far the row is indented, and 0 for the function's own line. */
static void put_source(SpanWriter *writer, uint32_t index, unsigned depth) {
    const Position *position = &writer->listing->positions.items[index];
    if (depth) {
        put_spaces(writer, MIN(depth, MAX_CHAIN_INDENT));
        put(writer, SPAN_ASIDE, STR("↳ inlined "));
    }
    if (depth && position->function) {
        put_escaped(writer, SPAN_INLINED, str_of(spans_short_name(writer, position->function)),
                    index);
        put(writer, SPAN_PLAIN, STR("  "));
    }
    put_place(writer, index, NULL);
    put_source_text(writer, position, depth ? SPAN_INLINED_SOURCE : SPAN_SOURCE);
}

static void write_source(SpanWriter *writer, ListingRow row) {
    begin_aside(writer);
    put_source(writer, row.index, row.detail);
}

static void write_own_source(SpanWriter *writer, ListingRow row) {
    OwnSource source = own_source_find(writer->listing, row.index);
    begin_aside(writer);
    if (row.detail & SOURCE_OUTERMOST) put_place(writer, source.outermost, NULL);
    put_source(writer, source.own, source.own != source.outermost);
    if (!(row.detail & SOURCE_CALLEE)) return;
    put(writer, SPAN_PLAIN, STR("  "));
    put_callee(writer, source.callee);
}

/* The functions that were inlined on the way to a position, outermost first. */
static void put_inlined_names(SpanWriter *writer, uint32_t index) {
    const Position *positions = writer->listing->positions.items;
    uint32_t steps[MAX_CHAIN_STEPS]; /* innermost first */
    size_t depth = 0;
    for (; positions[index].caller != STRATA_NONE; index = positions[index].caller, depth++)
        steps[MIN(depth, MAX_CHAIN_STEPS - 1)] = index;
    for (size_t i = MIN(depth, MAX_CHAIN_STEPS); i-- > 0;) {
        const char *symbol = positions[steps[i]].function;
        if (!symbol && i) continue; /* saved assembly names no inlined function */
        bool skips = symbol && depth > MAX_CHAIN_STEPS && i == MAX_CHAIN_STEPS - 2;
        put(writer, SPAN_ASIDE, skips ? STR("› … › ") : STR("› "));
        Str name = str_of(symbol ? spans_short_name(writer, symbol) : "inlined");
        put_escaped(writer, SPAN_INLINED, name_parse(name).own.text, steps[i]);
        put(writer, SPAN_PLAIN, STR(" "));
    }
}

static void write_source_chain(SpanWriter *writer, ListingRow row) {
    const Position *position = &writer->listing->positions.items[row.index];
    begin_aside(writer);
    put_inlined_names(writer, row.index);
    put_place(writer, row.index, NULL);
    put_source_text(writer, position,
                    position->caller == STRATA_NONE ? SPAN_SOURCE : SPAN_INLINED_SOURCE);
}

/* Notes */

static void put_note_label(SpanWriter *writer, const Note *note) {
    bool is_general = note->line == STRATA_NONE;
    if (is_general && note->position != STRATA_NONE) {
        put_place(writer, note->position, writer->options->folder);
        put(writer, SPAN_PLAIN, STR(": "));
    }
    if (!is_general && note->kind == STRATA_NOTE_PLAIN) return;
    buffer_printf(&writer->scratch, "%s:", note_kind_name(note->kind));
    put_scratch(writer, (SpanStyle)(SPAN_NOTE + (unsigned)note->kind), STRATA_NONE);
    put(writer, SPAN_PLAIN, STR(" "));
}

static void write_note(SpanWriter *writer, ListingRow row) {
    const Note *note = &writer->listing->notes.items[row.index];
    Str whole = note_shown_text(note, writer->options, &writer->comment);
    Str rest = str_skip(whole, row.detail), text = {0};
    note_next_row(&rest, writer->options, &text);

    if (row_has_gutter(writer->listing, row)) begin_aside(writer);
    else if (note->line != STRATA_NONE) put(writer, SPAN_PLAIN, STR("    "));
    if (row.detail == 0) put_note_label(writer, note);
    else put(writer, SPAN_PLAIN, STR("  "));
    put_escaped(writer, SPAN_REMARK, text, STRATA_NONE);
    if (rest.size || !note->pass || !note->pass[0]) return;
    buffer_puts(&writer->scratch, " [");
    source_append_shown(&writer->scratch, str_of(note->pass), 0);
    buffer_char(&writer->scratch, ']');
    put_scratch(writer, SPAN_ASIDE, STRATA_NONE);
}

void spans_write_row(SpanWriter *writer, ListingRow row) {
    static void (*const writers[])(SpanWriter *writer, ListingRow row) = {
        [ROW_LINE] = write_line,       [ROW_HEADING] = write_heading,
        [ROW_SUMMARY] = write_summary, [ROW_LOOP] = write_loop,
        [ROW_BLOCK] = write_block,     [ROW_SOURCE] = write_source,
        [ROW_NOTE] = write_note,       [ROW_OWN_SOURCE] = write_own_source,
        [ROW_ELISION] = write_elision, [ROW_SOURCE_CHAIN] = write_source_chain,
    };
    if (!writer->has_names && !writer->options->full_names)
        spelling_add_names(&writer->names, writer->listing);
    writer->has_names = true;
    if (writers[row.kind]) writers[row.kind](writer, row);
}

void span_writer_deinit(SpanWriter *writer) {
    map_deinit(&writer->inlined_names);
    short_names_deinit(&writer->names);
    line_spelling_deinit(&writer->spelling);
    buffer_deinit(&writer->scratch);
    buffer_deinit(&writer->comment);
    arena_deinit(&writer->arena);
}

/* Addresses and bytes */

EncodingColumns encoding_columns_measure(const Listing *listing, uint32_t first, uint32_t count) {
    EncodingColumns columns = {0};
    for (uint32_t i = 0; i < count && listing->encodings.count; i++) {
        const Line *line = &listing->lines.items[first + i];
        if (line->encoding == STRATA_NONE) continue;
        const Encoding *encoding = &listing->encodings.items[line->encoding];
        unsigned digits = (unsigned)(64 - __builtin_clzll(encoding->address | 1) + 3) / 4;
        columns.address_digits = MAX(columns.address_digits, MAX(digits, 4));
        if (listing->view == STRATA_VIEW_MACHINE && line->kind != STRATA_LINE_DATA)
            columns.most_bytes = MAX(columns.most_bytes, encoding->size);
    }
    return columns;
}

void spans_write_encoding(SpanWriter *writer, EncodingColumns columns, ListingRow row) {
    if (columns.address_digits == 0) return;
    const Listing *listing = writer->listing;
    size_t width =
        columns.address_digits + 2 + (columns.most_bytes ? columns.most_bytes * 3 + 1 : 0);
    uint32_t index = row.kind == ROW_LINE ? listing->lines.items[row.index].encoding : STRATA_NONE;
    if (index != STRATA_NONE) {
        const Encoding *encoding = &listing->encodings.items[index];
        buffer_hex(&writer->scratch, encoding->address, columns.address_digits);
        width -= writer->scratch.size;
        put_scratch(writer, SPAN_ADDRESS, STRATA_NONE);
        for (size_t i = 0; i < encoding->size && i < columns.most_bytes; i++) {
            buffer_repeat(&writer->scratch, ' ', i ? 1 : 2);
            buffer_hex(&writer->scratch, encoding->bytes[i], 2);
        }
        width -= writer->scratch.size;
        put_scratch(writer, SPAN_BYTES, STRATA_NONE);
    }
    put_spaces(writer, width);
}
