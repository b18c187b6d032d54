#include "render/rows.h"

#include "analysis/graph.h"
#include "analysis/shares.h"
#include "base/hash.h"
#include "names/short.h"
#include "render/elide.h"
#include "render/own_source.h"

/* Positions, from the function's own line to the innermost inlined call. */
typedef ARRAY(uint32_t) InlineChain;

typedef struct {
    const Listing *listing;
    const RowOptions *options;
    const RowSink *sink;
    size_t next_note;
    Buffer note_text;
    uint32_t next_block;
    uint32_t last_block; /* that was looked up for a loop's heading */
    bool stopped, failed;

    /* For the function that is being laid out: */
    FunctionLines lines;
    ARRAY(bool) hidden;
    ArrowLayout arrows;
    InlineChain chain, shown_chain; /* the next line's, and what the rows above have said */
    uint32_t last_position;         /* that of the last line that had one */
    OwnSource shown_source;         /* what the rows above have said, when a chain takes one row */
    /* For each source line, the last stretch of code that had it written out. Labels end
     * stretches, which are numbered through the whole listing. */
    Map written;
    uint64_t stretch, function_stretch;
} RowPlanner;

static void add_row(RowPlanner *planner, ListingRowKind kind, uint32_t index, size_t detail) {
    ListingRow row = {index, kind & 0xfU, MIN(detail, MAX_ROW_DETAIL) & MAX_ROW_DETAIL};
    planner->stopped = planner->stopped || !planner->sink->add_row(planner->sink->context, row);
}

static void fail(RowPlanner *planner) {
    planner->stopped = planner->failed = true;
}

/* Notes */

Str note_shown_text(const Note *note, const RowOptions *options, Buffer *scratch) {
    if (options->full_names || !strstr(note->text, "::")) return str_of(note->text);
    scratch->size = 0;
    short_names_append_prose(scratch, str_of(note->text));
    return buffer_view(scratch);
}

bool note_next_row(Str *rest, const RowOptions *options, Str *text) {
    Str whole = *rest;
    if (!str_next_line(rest, text)) return false;
    if (options->note_width == 0 || text->size <= options->note_width) return true;
    size_t space = str_find_last_char(str_take(*text, options->note_width), ' ');
    if (space == STR_NONE || space == 0) return true;
    *text = str_take(whole, space);
    *rest = str_skip(whole, space + 1);
    return true;
}

static void add_note(RowPlanner *planner, size_t index) {
    const Note *note = &planner->listing->notes.items[index];
    Str whole = note_shown_text(note, planner->options, &planner->note_text), rest = whole;
    if (planner->note_text.failed) fail(planner);
    for (Str text; note_next_row(&rest, planner->options, &text);)
        add_row(planner, ROW_NOTE, (uint32_t)index, (size_t)(text.data - whole.data));
}

static void add_notes_of_line(RowPlanner *planner, uint32_t line) {
    const Listing *listing = planner->listing;
    for (; planner->next_note < listing->notes.count; planner->next_note++) {
        const Note *note = &listing->notes.items[planner->next_note];
        if (note->line > line) break;
        if (note->line == line) add_note(planner, planner->next_note);
    }
}

static void add_general_notes(RowPlanner *planner) {
    const Listing *listing = planner->listing;
    size_t first = listing_first_note_from(listing, STRATA_NONE);
    for (size_t i = first; i < listing->notes.count; i++) add_note(planner, i);
    if (first < listing->notes.count && listing->sections.count) add_row(planner, ROW_BLANK, 0, 0);
}

/* Source */

static bool is_same_source_line(const Listing *listing, uint32_t first, uint32_t second) {
    const Position *a = &listing->positions.items[first], *b = &listing->positions.items[second];
    return a->line == b->line && a->file == b->file &&
           (a->function == b->function || a->caller == STRATA_NONE);
}

/* Fills in `chain`, less the innermost steps that the compiler ties to no line. */
static void find_chain(RowPlanner *planner, uint32_t position) {
    const Position *positions = planner->listing->positions.items;
    while (position != STRATA_NONE && positions[position].line == 0)
        position = positions[position].caller;
    size_t depth = 0;
    for (uint32_t at = position; at != STRATA_NONE; at = positions[at].caller) depth++;
    planner->chain.count = 0;
    if (!array_reserve(&planner->chain, depth) || !array_reserve(&planner->shown_chain, depth)) {
        fail(planner);
        return;
    }
    planner->chain.count = depth;
    for (uint32_t at = position; at != STRATA_NONE; at = positions[at].caller)
        planner->chain.items[--depth] = at;
}

/* Gives the whole chain, as far as it differs from what the rows above have said. */
static void add_chain(RowPlanner *planner, uint32_t position) {
    const Listing *listing = planner->listing;
    find_chain(planner, position);
    const InlineChain *chain = &planner->chain;
    InlineChain *shown = &planner->shown_chain;
    size_t depth = chain->count, same = 0;
    while (same < MIN(depth, shown->count) &&
           is_same_source_line(listing, chain->items[same], shown->items[same]))
        same++;
    if (depth == 0) return;
    if (same == depth && (depth == shown->count || listing->positions.items[position].line == 0))
        return;

    if (planner->options->has_source_pane)
        add_row(planner, ROW_SOURCE_CHAIN, *array_last(chain), 0);
    else
        for (size_t i = MIN(same, depth - 1); i < depth; i++)
            add_row(planner, ROW_SOURCE, chain->items[i], i);
    memcpy(shown->items, chain->items, depth * sizeof *chain->items);
    shown->count = depth;
}

static bool is_same_step(const Listing *listing, uint32_t first, uint32_t second) {
    if (first == STRATA_NONE || second == STRATA_NONE) return first == second;
    return is_same_source_line(listing, first, second);
}

static const char *callee_of(const Listing *listing, OwnSource source) {
    const Position *callee = strata_listing_position(listing, source.callee);
    return !callee ? NULL : callee->function ? callee->function : callee->file;
}

/* Whether a source line needs a row, because it has had none since the stretch `since` began. If
 * so, it is recorded as having one now. */
static bool claim_source_line(RowPlanner *planner, uint32_t index, uint64_t since) {
    const Position *position = &planner->listing->positions.items[index];
    uint64_t key = hash_combine((uintptr_t)position->file, position->line);
    MapValue *stretch = map_insert(&planner->written, key, NULL);
    if (!stretch) fail(planner);
    if (!stretch || stretch->number >= since) return false;
    stretch->number = planner->stretch;
    return true;
}

/* Gives the user's own line a row, unless this stretch has had it. Returns what is then left for
 * the line itself to refer to. */
static SourceParts add_own_source(RowPlanner *planner, uint32_t position) {
    const Listing *listing = planner->listing;
    const Position *positions = listing->positions.items;
    OwnSource source = own_source_find(listing, position), shown = planner->shown_source;
    bool is_same_outermost = is_same_step(listing, source.outermost, shown.outermost);
    if (source.own == STRATA_NONE || (positions[position].line == 0 && is_same_outermost)) return 0;
    planner->shown_source = source;

    SourceParts parts = source.callee != STRATA_NONE ? SOURCE_CALLEE : 0;
    if (is_same_outermost && is_same_step(listing, source.own, shown.own)) {
        if (callee_of(listing, source) == callee_of(listing, shown)) return 0;
        return parts ? parts : SOURCE_OWN;
    }
    /* The function's own line gets a row too, or one that only makes an inlined call would never be
     * shown. */
    const Position *outermost = &positions[source.outermost];
    if (!is_same_outermost && outermost->line &&
        !is_same_source_line(listing, source.outermost, source.own)) {
        if (claim_source_line(planner, source.outermost, planner->function_stretch))
            add_row(planner, ROW_OWN_SOURCE, source.outermost, 0);
        else parts |= SOURCE_OUTERMOST;
    }
    if (!claim_source_line(planner, source.own, planner->stretch)) return parts | SOURCE_OWN;
    add_row(planner, ROW_OWN_SOURCE, position, parts);
    return 0;
}

/* Says where a line came from. Returns what its own row is to say of that. */
static SourceParts add_source(RowPlanner *planner, uint32_t position) {
    if (position == STRATA_NONE || position == planner->last_position ||
        planner->options->omits_source)
        return 0;
    planner->last_position = position;
    if (!planner->options->has_source_pane && !planner->listing->full_debug_info)
        return add_own_source(planner, position);
    add_chain(planner, position);
    return 0;
}

/* The next line's source is given in full, as the reader may not come to it from above. */
static void forget_source(RowPlanner *planner) {
    planner->shown_chain.count = 0;
    planner->last_position = STRATA_NONE;
    planner->shown_source = (OwnSource){STRATA_NONE, STRATA_NONE, STRATA_NONE};
    planner->stretch++;
}

/* Lines */

/* The innermost loop that is entered at a line, or STRATA_NONE. */
static uint32_t loop_headed_by(const Listing *listing, uint32_t line) {
    uint32_t loop = listing->loops.count ? listing_loop_at(listing, line) : STRATA_NONE;
    return loop != STRATA_NONE && listing->loops.items[loop].header == line ? loop : STRATA_NONE;
}

static void add_loop_heading(RowPlanner *planner, uint32_t line) {
    /* Only a block's first line can head a loop, so the rest of the block needs no search. */
    const Listing *listing = planner->listing;
    const Block *block = strata_listing_block(listing, planner->last_block);
    if (!listing->loops.count || (block && line > block->first_line && line < block_end(block)))
        return;
    planner->last_block = listing_block_at(listing, line);
    uint32_t loop = loop_headed_by(listing, line);
    if (loop != STRATA_NONE) add_row(planner, ROW_LOOP, loop, 0);
}

/* A block's total goes above its first instruction, unless its loop's heading has said it. */
static void add_block_heading(RowPlanner *planner, uint32_t line) {
    const Listing *listing = planner->listing;
    for (const Block *block;
         (block = strata_listing_block(listing, planner->next_block)) && block->first_line <= line;
         planner->next_block++) {
        const Loop *loop = strata_listing_loop(listing, block->loop);
        bool is_whole_loop = loop && loop->first_line >= block->first_line &&
                             loop->last_line - block->first_line < block->line_count;
        if (strata_listing_share(listing, STRATA_PART_BLOCK, planner->next_block) > 0 &&
            !is_whole_loop && line - block->first_line < block->line_count)
            add_row(planner, ROW_BLOCK, planner->next_block, 0);
    }
}

static void add_line(RowPlanner *planner, uint32_t index) {
    const Listing *listing = planner->listing;
    const Line *line = &listing->lines.items[index];
    bool is_label = line->kind == STRATA_LINE_LABEL;
    SourceParts reference = 0;
    if (!is_label && line->kind != STRATA_LINE_SOURCE) {
        add_loop_heading(planner, index);
        if (listing->shares[STRATA_PART_BLOCK]) add_block_heading(planner, index);
        reference = add_source(planner, line->position);
    }
    add_row(planner, ROW_LINE, index, reference);
    if (is_label) {
        add_loop_heading(planner, index);
        forget_source(planner);
    }
    add_notes_of_line(planner, index);
}

/* Sections */

static void add_heading(RowPlanner *planner, uint32_t index) {
    const Section *section = &planner->listing->sections.items[index];
    if (section_continues_function(section->kind)) add_row(planner, ROW_SEPARATOR, 0, 0);
    if (section->kind == STRATA_SECTION_DATA || !section->name) return;
    add_row(planner, ROW_HEADING, index, 0);
    if (!section->summary) return;
    add_row(planner, ROW_SUMMARY, index, 0);
    add_row(planner, ROW_BLANK, 0, 0);
}

static bool is_branch_target(const RowPlanner *planner, uint32_t line) {
    for (size_t i = 0; i < planner->arrows.arrows.count; i++)
        if (planner->arrows.arrows.items[i].target == line) return true;
    return false;
}

/* Whether a section's first line says no more than its heading. */
static bool repeats_heading(const RowPlanner *planner, const Section *section) {
    const Listing *listing = planner->listing;
    if (!section->name || section->line_count == 0) return false;
    const Line *line = &listing->lines.items[section->first_line];
    Str text = listing_text(listing, line);
    /* The heading of an instance of Rust's may have types that its symbol lacks. */
    Str heading = str_of(section->name);
    bool is_label = line->kind == STRATA_LINE_LABEL && str_ends_with(text, ":");
    text.size -= is_label;
    Str more = str_skip(heading, text.size);
    return is_label && str_equal(str_take(heading, text.size), text) &&
           (!more.size || more.data[0] == '<') && !is_branch_target(planner, section->first_line) &&
           loop_headed_by(listing, section->first_line) == STRATA_NONE;
}

static uint32_t next_shown_line(const RowPlanner *planner, uint32_t line, uint32_t end) {
    while (line < end && line_is_hidden(&planner->lines, line)) line++;
    return line;
}

static void add_section(RowPlanner *planner, uint32_t index) {
    const Section *section = &planner->listing->sections.items[index];
    uint32_t line = section->first_line, end = line + section->line_count;
    if (section->kind == STRATA_SECTION_DATA && next_shown_line(planner, line, end) == end) return;
    add_heading(planner, index);
    forget_source(planner);
    if (repeats_heading(planner, section)) add_notes_of_line(planner, line++);
    while (line < end && !planner->stopped) {
        uint32_t shown = next_shown_line(planner, line, end);
        if (shown == line) {
            add_line(planner, line++);
            continue;
        }
        add_row(planner, ROW_ELISION, line, shown - line);
        forget_source(planner);
        line = shown;
    }
}

/* Functions */

static bool hide_lines(RowPlanner *planner) {
    FunctionLines *lines = &planner->lines;
    if (!array_reserve(&planner->hidden, (size_t)lines->count + 1)) return false;
    memset(planner->hidden.items, 0, lines->count * sizeof *planner->hidden.items);
    elide_lines(planner->listing, lines->first, lines->count, planner->options->hot_only,
                planner->hidden.items);
    lines->hidden = planner->hidden.items;
    return true;
}

/* The plain style has a function's lines and their notes, and nothing more. */
static void add_plain_lines(RowPlanner *planner) {
    for (uint32_t i = 0; i < planner->lines.count && !planner->stopped; i++) {
        add_row(planner, ROW_LINE, planner->lines.first + i, 0);
        add_notes_of_line(planner, planner->lines.first + i);
    }
}

/* The sections from `first` to `end` are one function's. */
static void add_function(RowPlanner *planner, uint32_t first, uint32_t end) {
    const Listing *listing = planner->listing;
    const Section *sections = listing->sections.items, *last = &sections[end - 1];
    uint32_t first_line = sections[first].first_line;
    planner->lines = (FunctionLines){listing, first_line,
                                     last->first_line + last->line_count - first_line, NULL};
    planner->function_stretch = planner->stretch + 1;
    if (!listing->plain) {
        if (first) add_row(planner, ROW_BLANK, 0, 0);
        if ((!planner->options->whole && !hide_lines(planner)) ||
            !arrow_layout_find(&planner->arrows, &planner->lines))
            fail(planner);
    }
    const RowSink *sink = planner->sink;
    planner->stopped =
        planner->stopped || !sink->begin_function(sink->context, &planner->lines, &planner->arrows);
    if (listing->plain) add_plain_lines(planner);
    else
        for (uint32_t i = first; i < end && !planner->stopped; i++) add_section(planner, i);
}

bool rows_lay_out(const Listing *listing, const RowOptions *options, const RowSink *sink) {
    RowPlanner planner = {.listing = listing, .options = options, .sink = sink};
    add_general_notes(&planner);
    for (uint32_t i = 0, end; i < listing->sections.count && !planner.stopped; i = end) {
        end = (uint32_t)listing_next_function(listing, i);
        add_function(&planner, i, end);
    }
    array_deinit(&planner.hidden);
    arrow_layout_deinit(&planner.arrows);
    array_deinit(&planner.chain);
    array_deinit(&planner.shown_chain);
    map_deinit(&planner.written);
    buffer_deinit(&planner.note_text);
    return !planner.failed;
}

/* What goes with a row */

bool row_has_gutter(const Listing *listing, ListingRow row) {
    switch (row.kind) {
    case ROW_BLANK:
    case ROW_SUMMARY: return false;
    case ROW_HEADING: return listing->sections.items[row.index].kind == STRATA_SECTION_COLD;
    case ROW_NOTE: {
        uint32_t line = listing->notes.items[row.index].line;
        return line != STRATA_NONE && listing->lines.items[line].kind != STRATA_LINE_SOURCE;
    }
    default: return true;
    }
}

uint32_t row_position(const Listing *listing, ListingRow row) {
    switch (row.kind) {
    case ROW_LINE: return listing->lines.items[row.index].position;
    case ROW_SOURCE:
    case ROW_SOURCE_CHAIN: return row.index;
    case ROW_OWN_SOURCE: return own_source_find(listing, row.index).own;
    case ROW_NOTE:
        return listing->view == STRATA_VIEW_REMARKS ? listing->notes.items[row.index].position
                                                    : STRATA_NONE;
    default: return STRATA_NONE;
    }
}

strata_row_kind row_change(const Listing *listing, ListingRow row) {
    if (row.kind != ROW_LINE) return STRATA_ROW_SAME;
    switch (listing_pass_line(listing, row.index).kind) {
    case PASS_REMOVED: return STRATA_ROW_REMOVED;
    case PASS_ADDED: return STRATA_ROW_ADDED;
    default: return STRATA_ROW_SAME;
    }
}

RowShare row_share(const Listing *listing, ListingRow row) {
    strata_part part;
    switch (row.kind) {
    case ROW_LINE: part = STRATA_PART_LINE; break;
    case ROW_LOOP: part = STRATA_PART_LOOP; break;
    case ROW_BLOCK: part = STRATA_PART_BLOCK; break;
    case ROW_ELISION:
        if (!listing->shares[STRATA_PART_LINE]) return (RowShare){0};
        return (RowShare){samples_of_lines(listing, row.index, row.detail), false};
    case ROW_SOURCE:
    case ROW_OWN_SOURCE:
        return (RowShare){
            strata_listing_share(listing, STRATA_PART_POSITION, row_position(listing, row)), true};
    default: return (RowShare){0};
    }
    return (RowShare){strata_listing_share(listing, part, row.index),
                      row.kind != ROW_LINE ||
                          listing->lines.items[row.index].kind == STRATA_LINE_SOURCE};
}
