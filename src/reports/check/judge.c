#include "reports/check/judge.h"

#include "analysis/summary.h"

#include <errno.h>

typedef struct {
    VerdictList *list;
    const Rule *rule;
    Part part;
    bool only_marked;
    bool is_borrowed; /* the code, and so its source, is another function's */
    RemarkSource remarks;
    const char *where; /* "", or " in HOST" */
    Buffer text;
} Judge;

typedef bool LineTest(Judge *judge, uint32_t line);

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

static const Line *line_at(const Judge *judge, uint32_t index) {
    return &judge->part.listing->lines.items[index];
}

static const Section *section_of(const Judge *judge) {
    return &judge->part.listing->sections.items[judge->part.section];
}

static bool is_judged(Judge *judge, uint32_t index) {
    return !judge->only_marked || line_at(judge, index)->flags & LINE_MARKED;
}

static bool is_instruction(Judge *judge, uint32_t index) {
    const Line *line = line_at(judge, index);
    return line->kind == STRATA_LINE_INSTRUCTION && !(line->flags & LINE_PADDING);
}

static bool is_packed(Judge *judge, uint32_t index) {
    return line_at(judge, index)->simd == STRATA_SIMD_PACKED;
}

static bool is_call(Judge *judge, uint32_t index) {
    return line_at(judge, index)->flags & LINE_CALLS;
}

static bool is_in_innermost_loop(Judge *judge, uint32_t index) {
    const Listing *listing = judge->part.listing;
    const Loop *loop = strata_listing_loop(listing, listing_loop_at(listing, index));
    return loop && loop->innermost && is_instruction(judge, index);
}

static bool is_scalar(Judge *judge, uint32_t index) {
    return line_at(judge, index)->simd == STRATA_SIMD_SCALAR;
}

static bool is_scalar_in_loop(Judge *judge, uint32_t index) {
    return is_scalar(judge, index) && is_in_innermost_loop(judge, index);
}

static bool text_matches(Judge *judge) {
    /* glibc reports running out of memory as no match, which would let `lacks` pass. */
    errno = 0;
    bool matches = regexec(judge->rule->expression, buffer_text(&judge->text), 0, NULL, 0) == 0;
    judge->text.failed |= !matches && errno == ENOMEM;
    return matches;
}

/* Whether the rule's expression matches a line. In assembly only instructions and data are tried:
 * with labels, `lacks call` would fail for a function named caller. */
static bool is_match(Judge *judge, uint32_t index) {
    const Listing *listing = judge->part.listing;
    const Line *line = line_at(judge, index);
    if (line->kind == STRATA_LINE_SOURCE) {
        for (size_t i = listing_first_note_from(listing, index);
             i < listing->notes.count && listing->notes.items[i].line == index; i++) {
            judge->text.size = 0;
            append_squeezed(&judge->text, str_of(listing->notes.items[i].text));
            if (text_matches(judge)) return true;
        }
        return false;
    }
    if (syntax_is_assembly(listing->syntax) && line->kind != STRATA_LINE_INSTRUCTION &&
        line->kind != STRATA_LINE_DATA)
        return false;
    judge->text.size = 0;
    append_line_for_rules(&judge->text, listing, line);
    return text_matches(judge);
}

static uint32_t count_lines(Judge *judge, LineTest *test) {
    uint32_t count = 0;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++)
        count += is_judged(judge, i) && test(judge, i);
    return count;
}

static const Position *position_of(const Judge *judge, uint32_t index) {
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

static const Listing *fetch_remarks(const Judge *judge) {
    return judge->remarks.fetch(judge->remarks.context, section_of(judge)->identity);
}

/* Adds the lines that pass a test, each with the missed remarks of a pass unless that is NULL. */
static uint32_t add_offenders(Judge *judge, LineTest *test, const char *pass) {
    uint32_t count = 0;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++) {
        if (!is_judged(judge, i) || !test(judge, i) || ++count > MAX_OFFENDING_LINES) continue;
        bool is_remark = line_at(judge, i)->kind == STRATA_LINE_SOURCE;
        if (!is_remark) {
            judge->text.size = 0;
            append_line_for_rules(&judge->text, judge->part.listing, line_at(judge, i));
        }
        verdict_add(judge->list, is_remark ? STRATA_EVIDENCE_REMARK : STRATA_EVIDENCE_CODE,
                    position_of(judge, i), "%s", buffer_text(&judge->text));
        if (pass && !is_remark)
            add_remarks_at(judge->list, fetch_remarks(judge), STRATA_NOTE_MISSED, pass,
                           position_of(judge, i));
    }
    if (count > MAX_OFFENDING_LINES)
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL, "and %u more",
                    count - MAX_OFFENDING_LINES);
    return count;
}

/* Whether a remark is about the code that is being judged, rather than the rest of its host. */
static bool is_about_judged(Judge *judge, const Position *place) {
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
static bool is_verdict(Judge *judge, const Note *note) {
    const Position *position = strata_listing_position(judge->part.listing, note->position);
    bool is_inside = note->line == STRATA_NONE ||
                     (note->line >= judge->part.first_line && note->line < judge->part.end_line);
    return note->kind != STRATA_NOTE_PLAIN && is_inside &&
           (!judge->only_marked || is_about_judged(judge, position));
}

static bool has_verdict(Judge *judge, strata_note_kind kind) {
    const Listing *listing = judge->part.listing;
    for (size_t i = 0; i < listing->notes.count; i++)
        if (listing->notes.items[i].kind == kind && is_verdict(judge, &listing->notes.items[i]))
            return true;
    return false;
}

static void add_verdicts(Judge *judge) {
    const Listing *listing = judge->part.listing;
    for (size_t i = 0; i < listing->notes.count; i++) {
        const Note *note = &listing->notes.items[i];
        if (is_verdict(judge, note))
            verdict_add(judge->list, STRATA_EVIDENCE_REMARK,
                        strata_listing_position(listing, note->position), "%s", note->text);
    }
}

static void fail_as_scalar(Judge *judge) {
    bool has_loop = add_offenders(judge, is_scalar_in_loop, NULL) ||
                    add_offenders(judge, is_in_innermost_loop, NULL);
    if (!has_loop) add_offenders(judge, is_scalar, NULL);
    add_verdicts(judge);
    if (has_verdict(judge, STRATA_NOTE_PASSED))
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "the remark and the code disagree: the compiler reports it as vectorized, but "
                    "all of its arithmetic is scalar");
    verdict_conclude(judge->list, false, "has no packed arithmetic%s%s",
                     has_loop ? "" : " and no loop", judge->where);
}

static const char *plural(uint32_t count) {
    return count == 1 ? "" : "s";
}

static void judge_vectorized(Judge *judge) {
    uint32_t count = count_lines(judge, is_packed);
    if (count == 0) {
        fail_as_scalar(judge);
        return;
    }
    if (has_verdict(judge, STRATA_NOTE_MISSED) && !has_verdict(judge, STRATA_NOTE_PASSED)) {
        add_verdicts(judge);
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, NULL,
                    "the remark and the code disagree: there is packed arithmetic, but the "
                    "compiler reports no loop as vectorized");
    }
    verdict_conclude(judge->list, true, "has %u packed instruction%s%s", count, plural(count),
                     judge->where);
}

/* Only arithmetic counts: scalar code too may load and store with wide registers. */
static void judge_vector_width(Judge *judge) {
    unsigned widest = 0;
    bool is_scalable = false;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++) {
        if (!is_judged(judge, i) || !is_packed(judge, i)) continue;
        widest = MAX(widest, line_at(judge, i)->vector_bits);
        is_scalable |= (line_at(judge, i)->traits & TRAIT_SCALABLE) != 0;
    }
    if (widest == 0) {
        fail_as_scalar(judge);
        return;
    }
    bool passed = widest >= judge->rule->number;
    if (!passed) {
        add_offenders(judge, is_packed, NULL);
        add_verdicts(judge);
    }
    verdict_conclude(judge->list, passed, "computes on %s%u bits at a time%s",
                     is_scalable ? "scalable vectors, which may have only " : "", widest,
                     judge->where);
}

static bool is_unrecognized(Judge *judge, uint32_t index) {
    uint32_t at = 0;
    for (Token token = {0};
         listing_next_token(judge->part.listing, line_at(judge, index), &at, &token);)
        if (kind_is_mnemonic(token.kind)) return false;
    return is_instruction(judge, index);
}

/* On a processor that has no dialect, such as MIPS, a call looks like any other instruction. */
static bool may_hide_calls(Judge *judge) {
    const Listing *listing = judge->part.listing;
    if (listing->view != STRATA_VIEW_ASM && listing->view != STRATA_VIEW_MACHINE) return false;
    return listing->syntax == STRATA_SYNTAX_GENERIC ||
           (!listing->platform && count_lines(judge, is_unrecognized));
}

static void judge_no_calls(Judge *judge) {
    uint32_t count = add_offenders(judge, is_call, "inline");
    if (count == 0 && may_hide_calls(judge)) {
        verdict_conclude(judge->list, false,
                         "can't be judged: calls are not recognised on this processor");
        return;
    }
    verdict_conclude(judge->list, count == 0, "makes %u call%s%s", count, plural(count),
                     judge->where);
}

/* No one line makes a function too long, so the evidence is its loops, and the remarks of the
 * passes that copy code. */
static void explain_size(Judge *judge) {
    static const char *const growers[] = {"unroll", "vect", "inline", "unswitch"};
    const Listing *listing = judge->part.listing, *remarks = fetch_remarks(judge);
    for (size_t i = 0, count = 0; i < listing->loops.count && count < MAX_OFFENDING_LINES; i++) {
        const Loop *loop = &listing->loops.items[i];
        if (loop->header < judge->part.first_line || loop->header >= judge->part.end_line ||
            loop->depth > 1 || !loop->summary || !is_judged(judge, loop->last_line))
            continue;
        judge->text.size = 0;
        summary_describe(loop->summary, &judge->text);
        verdict_add(judge->list, STRATA_EVIDENCE_NOTE, position_of(judge, loop->last_line),
                    "a loop of %s", buffer_text(&judge->text));
        count++;
    }
    for (size_t i = 0, count = 0; remarks && i < remarks->notes.count; i++) {
        const Note *note = &remarks->notes.items[i];
        const Position *position = strata_listing_position(remarks, note->position);
        for (size_t k = 0; k < COUNT_OF(growers) && count < MAX_OFFENDING_LINES; k++) {
            if (note->kind != STRATA_NOTE_PASSED || !str_contains(str_of(note->pass), growers[k]) ||
                (judge->only_marked && !is_about_judged(judge, position)))
                continue;
            verdict_add(judge->list, STRATA_EVIDENCE_REMARK, position, "%s", note->text);
            count++;
        }
    }
}

static void judge_instructions(Judge *judge) {
    uint32_t count = count_lines(judge, is_instruction);
    bool passed = count <= judge->rule->number;
    if (!passed) explain_size(judge);
    verdict_conclude(judge->list, passed, "has %u instruction%s%s", count, plural(count),
                     judge->where);
}

static void judge_expression(Judge *judge) {
    bool is_wanted = judge->rule->kind == RULE_CONTAINS;
    uint32_t count = is_wanted ? count_lines(judge, is_match) : add_offenders(judge, is_match, "");
    if (is_wanted && count == 0) add_verdicts(judge);
    verdict_conclude(judge->list, (count > 0) == is_wanted, "has %u matching line%s%s", count,
                     plural(count), judge->where);
}

void judge_sections(VerdictList *list, const Rule *rule, const strata_function *function,
                    const Listing *listing, uint32_t first, uint32_t end, RemarkSource remarks) {
    static void (*const judges[])(Judge *judge) = {
        [RULE_VECTORIZED] = judge_vectorized, [RULE_VECTOR_WIDTH] = judge_vector_width,
        [RULE_NO_CALLS] = judge_no_calls,     [RULE_INSTRUCTIONS] = judge_instructions,
        [RULE_CONTAINS] = judge_expression,   [RULE_LACKS] = judge_expression,
    };
    Judge judge = {list, rule, .remarks = remarks};
    judge.is_borrowed = function_is_alias(function) && !function->file;
    size_t earlier_verdicts = list->verdicts.count;
    for (uint32_t i = first; i < end; i = judge.part.end_section) {
        judge.part = part_at(listing, i);
        const Section *section = section_of(&judge);
        /* In a view from before inlining, the function is still whole. */
        judge.only_marked = function_is_inlined_away(function);
        judge.only_marked = judge.only_marked && count_lines(&judge, is_instruction);
        if (!section->name) continue;
        judge.where = judge.only_marked ? arena_printf(&list->arena, " where it is inlined into %s",
                                                       section->name)
                                        : "";
        if (!judge.where) break;
        verdict_begin(list, rule, function);
        if (judge.is_borrowed)
            verdict_add(list, STRATA_EVIDENCE_NOTE, NULL, "it shares its code with %s",
                        section->name);
        judges[rule->kind](&judge);
    }
    if (list->verdicts.count == earlier_verdicts) {
        verdict_begin(list, rule, function);
        verdict_conclude(list, false, "has no code");
    }
    list->arena.failed |= judge.text.failed;
    buffer_deinit(&judge.text);
}
