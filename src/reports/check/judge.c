/* Picks the code that each verdict is about, and hands it to its rule's judge. Expressions are
 * judged here. */
#include "base/text/path.h"
#include "base/text/wording.h"
#include "reports/check/judged.h"

#include <errno.h>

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

static void judge_expression(Judge *judge) {
    bool is_wanted = judge->rule->kind == RULE_CONTAINS;
    uint32_t count = is_wanted ? count_lines(judge, is_match) : add_offenders(judge, is_match, "");
    if (is_wanted && count == 0) add_vectorizer_remarks(judge);
    verdict_conclude(judge->list, (count > 0) == is_wanted, "has %u matching line%s%s", count,
                     plural(count), judge->where);
}

static RuleJudge *const judges[] = {
    [RULE_VECTORIZED] = judge_vectorized,
    [RULE_VECTOR_WIDTH] = judge_vector_width,
    [RULE_LOOPS_VECTORIZED] = judge_loops_vectorized,
    [RULE_NO_CALLS] = judge_no_calls,
    [RULE_INSTRUCTIONS] = judge_instructions,
    [RULE_BYTES] = judge_bytes,
    [RULE_STACK_LOADS] = judge_stack_accesses,
    [RULE_STACK_STORES] = judge_stack_accesses,
    [RULE_STACK_FRAME] = judge_stack_frame,
    [RULE_CONTAINS] = judge_expression,
    [RULE_LACKS] = judge_expression,
};

void judge_sections(VerdictList *list, const Rule *rule, const strata_function *function,
                    const Listing *listing, uint32_t first, uint32_t end, RemarkSource remarks) {
    Judge judge = {list, rule, function, .remarks = remarks};
    judge.is_borrowed = function_is_alias(function) && !function->file;
    bool has_code = false;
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
        has_code = true;
    }
    if (!has_code) {
        verdict_begin(list, rule, function);
        verdict_conclude(list, false, "has no code");
    }
    list->arena.failed |= judge.text.failed;
    buffer_deinit(&judge.text);
}

/* ---- A rule for one loop ---- */

static void append_place(Buffer *out, const char *before, const Position *position) {
    buffer_printf(out, "%s%.*s:%u", before, STR_ARG(path_name(str_of(position->file))),
                  position->line);
}

static Function function_of_section(const Section *section, const Position *place) {
    return (Function){section->name, section->linkage_name, place->file, place->line,
                      .identity = section->identity};
}

/* `role` is NULL for all the machine loops of the copy. */
static void judge_machine_loops(Judge *judge, const SourceLoop *loop, const char *role) {
    const Listing *listing = judge->part.listing;
    const Position *statement = strata_listing_position(listing, loop->statement),
                   *call = statement;
    judge->text.size = 0;
    if (role) buffer_printf(&judge->text, " in the %s of", role);
    append_place(&judge->text, role ? " its loop at " : " in its loop at ", statement);
    while (call->caller != STRATA_NONE) call = strata_listing_position(listing, call->caller);
    if (call != statement) append_place(&judge->text, ", inlined at ", call);
    if (!(judge->where = arena_text(&judge->list->arena, buffer_view(&judge->text)))) return;
    Function host = function_of_section(section_of(judge), statement);
    verdict_begin(judge->list, judge->rule, &host);
    judges[judge->rule->kind](judge);
}

/* A limit holds for each machine loop by itself, since that is the figure that `show` gives. */
static void judge_copy(Judge *judge, const SourceLoop *loop) {
    bool is_limit = judge->rule->kind == RULE_INSTRUCTIONS || judge->rule->kind == RULE_BYTES ||
                    judge->rule->kind == RULE_STACK_LOADS || judge->rule->kind == RULE_STACK_STORES;
    judge->loop_count = is_limit ? 1 : loop->loop_count;
    for (uint32_t i = 0; i < loop->loop_count; i += judge->loop_count) {
        judge->loops = loop->loops + i;
        const Loop *first = &judge->part.listing->loops.items[loop->loops[i]];
        judge_machine_loops(judge, loop, is_limit ? loop_role_name(first->role) : NULL);
    }
}

/* A copy that was unrolled or dropped has nothing to hold to the rule, but is not passed over in
 * silence. If no copy is left, the rule guards nothing. */
static void judge_host_without_loop(Judge *judge, bool has_other_copies) {
    Position place = {judge->rule->file.data, .line = judge->rule->loop_line};
    Function host = function_of_section(section_of(judge), &place);
    verdict_begin(judge->list, judge->rule, &host);
    verdict_add(
        judge->list, STRATA_EVIDENCE_NOTE, NULL,
        "a loop that was unrolled completely, or replaced by a call, is no loop in the code");
    verdict_conclude(judge->list, has_other_copies, "has code from that line, but in no loop");
}

void judge_loop(VerdictList *list, const Rule *rule, const Listing *listing, RemarkSource remarks) {
    SourceLoops loops;
    SourceLoopList copies = {0};
    list->arena.failed |= !source_loops_init(&loops, listing) ||
                          !source_loops_find(&loops, rule->file, rule->loop_line, &copies);
    Judge judge = {list, rule, .remarks = remarks};
    for (uint32_t i = 0; i < listing->sections.count && !list->arena.failed;
         i = judge.part.end_section) {
        judge.part = part_at(listing, i);
        bool has_copy = false;
        for (size_t k = 0; k < copies.count; k++) {
            if (copies.items[k]->section != i) continue;
            judge_copy(&judge, copies.items[k]);
            has_copy = true;
        }
        if (!has_copy && section_of(&judge)->name) judge_host_without_loop(&judge, copies.count);
    }
    list->arena.failed |= judge.text.failed;
    buffer_deinit(&judge.text);
    array_deinit(&copies);
    source_loops_deinit(&loops);
}
