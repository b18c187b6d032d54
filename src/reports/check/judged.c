#include "reports/check/judged.h"

void append_line_for_rules(Buffer *out, const Listing *listing, const Line *line) {
    Str text = listing_text(listing, line);
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        if (token.kind != STRATA_TOKEN_COMMENT || !syntax_is_assembly(listing->syntax)) continue;
        text.size = token.offset;
        break;
    }
    append_squeezed(out, text);
}

/* Whether a machine loop is one of those that are judged, or lies inside one. */
static bool is_judged_loop(const Judge *judge, uint32_t loop) {
    for (; loop != STRATA_NONE; loop = judge->part.listing->loops.items[loop].parent)
        for (uint32_t i = 0; i < judge->loop_count; i++)
            if (judge->loops[i] == loop) return true;
    return false;
}

bool is_judged(Judge *judge, uint32_t index) {
    if (judge->loop_count)
        return is_judged_loop(judge, listing_loop_at(judge->part.listing, index));
    return !judge->only_marked || line_at(judge, index)->flags & LINE_MARKED;
}

bool is_instruction(Judge *judge, uint32_t index) {
    const Line *line = line_at(judge, index);
    return line->kind == STRATA_LINE_INSTRUCTION && !(line->flags & LINE_PADDING);
}

uint32_t count_lines(Judge *judge, LineTest *test) {
    uint32_t count = 0;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++)
        count += is_judged(judge, i) && test(judge, i);
    return count;
}

const Position *position_of(const Judge *judge, uint32_t index) {
    if (judge->is_borrowed) return NULL;
    const Listing *listing = judge->part.listing;
    const Position *position = strata_listing_position(listing, line_at(judge, index)->position);
    while (position && position->line == 0)
        position = strata_listing_position(listing, position->caller);
    return position ? position : strata_listing_position(listing, section_of(judge)->position);
}

/* Adds the remarks of one kind that are about a source line. `pass` is a part of a name. */
static void add_remarks_at(VerdictList *list, const Listing *remarks, strata_note_kind kind,
                           const char *pass, const Position *place) {
    for (size_t i = 0; remarks && i < remarks->notes.count; i++) {
        const Note *note = &remarks->notes.items[i];
        const Position *position = strata_listing_position(remarks, note->position);
        if (note->kind == kind && str_contains(str_of(note->pass), pass) &&
            positions_share_line(position, place))
            verdict_add(list, STRATA_EVIDENCE_REMARK, position, "%s", note->text);
    }
}

void add_inlining_remarks(VerdictList *list, RemarkSource remarks, const char *host,
                          const Position *call) {
    add_remarks_at(list, remarks.fetch(remarks.context, host), STRATA_NOTE_MISSED, "inline", call);
}

const Listing *fetch_remarks(const Judge *judge) {
    return judge->remarks.fetch(judge->remarks.context, section_of(judge)->identity);
}

void add_code(Judge *judge, uint32_t index) {
    judge->text.size = 0;
    append_line_for_rules(&judge->text, judge->part.listing, line_at(judge, index));
    verdict_add(judge->list, STRATA_EVIDENCE_CODE, position_of(judge, index), "%s",
                buffer_text(&judge->text));
}

uint32_t add_offenders(Judge *judge, LineTest *test, const char *pass) {
    uint32_t count = 0;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++) {
        if (!is_judged(judge, i) || !test(judge, i) || ++count > MAX_OFFENDING_LINES) continue;
        if (line_at(judge, i)->kind == STRATA_LINE_SOURCE) {
            /* The test has left the remark that it matched in `text`. */
            verdict_add(judge->list, STRATA_EVIDENCE_REMARK, position_of(judge, i), "%s",
                        buffer_text(&judge->text));
            continue;
        }
        add_code(judge, i);
        if (pass)
            add_remarks_at(judge->list, fetch_remarks(judge), STRATA_NOTE_MISSED, pass,
                           position_of(judge, i));
    }
    if (count > MAX_OFFENDING_LINES)
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL, "and %u more",
                    count - MAX_OFFENDING_LINES);
    return count;
}

bool is_about_judged(Judge *judge, const Position *place) {
    const Listing *listing = judge->part.listing;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++) {
        if (!is_judged(judge, i)) continue;
        for (const Position *at = strata_listing_position(listing, line_at(judge, i)->position); at;
             at = strata_listing_position(listing, at->caller))
            if (positions_share_line(at, place)) return true;
    }
    return false;
}

/* Whether a note is the vectoriser's verdict on the code being judged. A listing of machine code
 * has no other remarks. */
static bool is_vectorizer_remark(Judge *judge, const Note *note) {
    if (judge->loop_count)
        return note->kind != STRATA_NOTE_PLAIN && is_judged_loop(judge, note->loop);
    const Position *position = strata_listing_position(judge->part.listing, note->position);
    bool is_inside = note->line == STRATA_NONE ||
                     (note->line >= judge->part.first_line && note->line < judge->part.end_line);
    return note->kind != STRATA_NOTE_PLAIN && is_inside &&
           (!judge->only_marked || is_about_judged(judge, position));
}

bool has_vectorizer_remark(Judge *judge, strata_note_kind kind) {
    const Listing *listing = judge->part.listing;
    for (size_t i = 0; i < listing->notes.count; i++)
        if (listing->notes.items[i].kind == kind &&
            is_vectorizer_remark(judge, &listing->notes.items[i]))
            return true;
    return false;
}

void add_vectorizer_remarks(Judge *judge) {
    const Listing *listing = judge->part.listing;
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        if (is_vectorizer_remark(judge, note))
            verdict_add(judge->list, STRATA_EVIDENCE_REMARK,
                        strata_listing_position(listing, note->position), "%s", note->text);
    }
}
