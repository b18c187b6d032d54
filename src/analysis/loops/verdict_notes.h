/* Writes the vectoriser's verdicts into a listing, as notes. A verdict is a remark that says
 * whether a loop was vectorised; the remarks after it may be its details. */
#pragma once

#include "analysis/loops/function.h"
#include "listing/remarks.h"

/* Indexes of the listing's remarks. */
typedef ARRAY(uint32_t) VerdictList;

/* Start from a zeroed one, with the first three members set. */
typedef struct {
    FunctionLoops *loops;
    const Remark *remarks;
    size_t remark_end; /* of the function's */
    VerdictList fitting;
    Map written; /* the hashes of the notes, each with where it stands */
    Map used;    /* the verdicts that some note accounts for */
    bool failed;
} VerdictWriter;

void verdict_writer_deinit(VerdictWriter *writer);

/* `line` and `loop` may be STRATA_NONE. The same words are written only once at a line. */
void write_note(VerdictWriter *writer, Note note, uint32_t line, uint32_t loop);
/* A verdict with its details, at a line that starts no loop or above the function. */
void write_loose_verdict(VerdictWriter *writer, uint32_t verdict, uint32_t line);
/* Gives a loop one of some verdicts, if all that fit it say the same, and else lists those. There
 * must be at least one, and they are all successes or all refusals. */
void give_verdict(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop);
/* Lists verdicts of which one, at most, is about a loop. */
void list_possible_verdicts(VerdictWriter *writer, const VerdictList *verdicts, uint32_t loop);

bool verdicts_say_the_same(const VerdictWriter *writer, const VerdictList *verdicts);

static inline bool verdict_is_used(const VerdictWriter *writer, uint32_t verdict) {
    return map_find(&writer->used, verdict) != NULL;
}
