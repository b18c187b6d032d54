/* The code that one verdict is about, and how its lines become evidence. */
#pragma once

#include "analysis/loops/loops.h"
#include "reports/check/judge.h"

/* Of a function, all its lines; or the marked ones; or those of some of its machine loops. */
typedef struct {
    VerdictList *list;
    const Rule *rule;
    const Function *function;
    Part part;
    bool only_marked;
    const uint32_t *loops;
    uint32_t loop_count;
    bool is_borrowed;       /* the code, and so its source, is another function's */
    bool has_frame_pointer; /* set only for the rules that need it */
    RemarkSource remarks;
    const char *where; /* "", or a phrase such as " in its loop at a.c:7" */
    Buffer text;
} Judge;

typedef bool LineTest(Judge *judge, uint32_t line);

static inline const Line *line_at(const Judge *judge, uint32_t index) {
    return &judge->part.listing->lines.items[index];
}

static inline const Section *section_of(const Judge *judge) {
    return &judge->part.listing->sections.items[judge->part.section];
}

LineTest is_judged, is_instruction;
/* Whether a remark is about the code that is being judged, rather than the rest of its host. */
bool is_about_judged(Judge *judge, const Position *place);
uint32_t count_lines(Judge *judge, LineTest *test);
const Position *position_of(const Judge *judge, uint32_t index);
/* The function's remarks view, or NULL. */
const Listing *fetch_remarks(const Judge *judge);

/* Adds one line as evidence. */
void add_code(Judge *judge, uint32_t index);
/* Adds the lines that pass a test, each with the missed remarks of a pass unless that is NULL.
 * Returns how many there are. */
uint32_t add_offenders(Judge *judge, LineTest *test, const char *pass);
/* What the vectoriser said of the code. */
bool has_vectorizer_remark(Judge *judge, strata_note_kind kind);
void add_vectorizer_remarks(Judge *judge);

/* Each of these concludes the verdict that has been begun. */
typedef void RuleJudge(Judge *judge);

/* judge_vectors.c */
RuleJudge judge_vectorized, judge_vector_width, judge_loops_vectorized;
/* judge_counts.c */
RuleJudge judge_no_calls, judge_instructions, judge_bytes, judge_stack_accesses, judge_stack_frame;
