/* Judges the rules that set a limit: on calls, instructions, bytes and the use of the stack. */
#include "analysis/stack_frame.h"
#include "analysis/summary.h"
#include "base/text/wording.h"
#include "isa/abi/convention.h"
#include "reports/check/judged.h"

#include <inttypes.h>

static bool is_call(Judge *judge, uint32_t index) {
    return line_at(judge, index)->flags & LINE_CALLS;
}

static bool is_unrecognized(Judge *judge, uint32_t index) {
    uint32_t at = 0;
    for (Token token = {0};
         listing_next_token(judge->part.listing, line_at(judge, index), &at, &token);)
        if (kind_is_mnemonic(token.kind)) return false;
    return is_instruction(judge, index);
}

/* On a processor that has no dialect, such as MIPS, a call or a load looks like any other
 * instruction. */
static bool may_be_misread(Judge *judge) {
    const Listing *listing = judge->part.listing;
    if (listing->view != STRATA_VIEW_ASM && listing->view != STRATA_VIEW_MACHINE) return false;
    return listing->syntax == STRATA_SYNTAX_GENERIC ||
           (!listing->platform && count_lines(judge, is_unrecognized));
}

void judge_no_calls(Judge *judge) {
    uint32_t count = add_offenders(judge, is_call, "inline");
    if (count == 0 && may_be_misread(judge)) {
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
                ((judge->only_marked || judge->loop_count) && !is_about_judged(judge, position)))
                continue;
            verdict_add(judge->list, STRATA_EVIDENCE_REMARK, position, "%s", note->text);
            count++;
        }
    }
}

void judge_instructions(Judge *judge) {
    uint32_t count = count_lines(judge, is_instruction);
    bool passed = count <= judge->rule->number;
    if (!passed) explain_size(judge);
    verdict_conclude(judge->list, passed, "has %u instruction%s%s", count, plural(count),
                     judge->where);
}

static Summary summarize_line(Judge *judge, uint32_t index, bool has_frame_pointer) {
    Summary summary = {0};
    summary_add_line(&summary, judge->part.listing, line_at(judge, index), has_frame_pointer);
    return summary;
}

void judge_bytes(Judge *judge) {
    uint32_t count = 0;
    for (uint32_t i = judge->part.first_line; i < judge->part.end_line; i++)
        if (is_judged(judge, i)) count += summarize_line(judge, i, false).bytes;
    bool passed = count <= judge->rule->number;
    if (!passed) explain_size(judge);
    verdict_conclude(judge->list, passed, "has %u byte%s of code%s", count, plural(count),
                     judge->where);
}

static bool is_counted_access(Judge *judge, uint32_t index) {
    Summary summary = summarize_line(judge, index, judge->has_frame_pointer);
    return judge->rule->kind == RULE_STACK_LOADS ? summary.stack_loads : summary.stack_stores;
}

void judge_stack_accesses(Judge *judge) {
    const Listing *listing = judge->part.listing;
    if (may_be_misread(judge) || !syntax_has_registers(listing->syntax)) {
        verdict_conclude(judge->list, false,
                         "can't be judged: uses of the stack are not recognised on this processor");
        return;
    }
    FunctionExtent extent = listing_function_extent(listing, judge->part.section);
    judge->has_frame_pointer = function_has_frame_pointer(listing, &extent);
    uint32_t count = count_lines(judge, is_counted_access);
    bool passed = count <= judge->rule->number;
    if (!passed) add_offenders(judge, is_counted_access, NULL);
    verdict_conclude(judge->list, passed, "has %u stack %s%s%s", count,
                     judge->rule->kind == RULE_STACK_LOADS ? "load" : "store", plural(count),
                     judge->where);
}

/* A function that was inlined away has no frame but its host's. */
void judge_stack_frame(Judge *judge) {
    StackFrame frame = {.certainty = FRAME_UNKNOWN, .line = STRATA_NONE};
    if (!may_be_misread(judge))
        judge->list->arena.failed |=
            !stack_frame_measure(judge->part.listing, judge->part.section, &frame);
    bool passed = frame.certainty <= FRAME_REALIGNED && frame.bytes <= judge->rule->number;
    if (!passed && frame.line != STRATA_NONE) add_code(judge, frame.line);
    if (frame.certainty == FRAME_UNKNOWN)
        verdict_conclude(judge->list, false,
                         "can't be judged: its stack pointer can't be followed");
    else if (frame.certainty == FRAME_DYNAMIC)
        verdict_conclude(
            judge->list, false,
            "has a frame of no fixed size%s, as with alloca or an array of variable length",
            judge->where);
    else
        verdict_conclude(judge->list, passed, "has a frame of %s%" PRIu64 " byte%s%s",
                         frame.certainty == FRAME_REALIGNED ? "up to " : "", frame.bytes,
                         plural(frame.bytes), judge->where);
}
