/* The evidence on one loop, and the explainers that each look in it for one cause. */
#pragma once

#include "analysis/iteration/carried.h"
#include "reports/why/messages.h"
#include "reports/why/name_set.h"
#include "reports/why/settings.h"
#include "reports/why/why.h"

typedef struct {
    const Listing *listing;
    uint32_t loop; /* the machine's */
    ScopeTree *scopes;
    Iteration iteration;
    CarriedValues carried;
    MessageReading messages;
    CompilerSettings settings;
    LoopTraits *traits;
    Buffer text; /* of the cause that is being explained */
    Arena *arena;
} LoopEvidence;

/* Writes sentences in the evidence's `text` if the code shows the cause. */
typedef void CauseExplainer(LoopEvidence *evidence);

/* In causes_flow.c. */
CauseExplainer explain_call, explain_errno, explain_volatile, explain_early_exit,
    explain_unknown_count, explain_branches, explain_instruction;
/* In causes_memory.c. */
CauseExplainer explain_aliasing, explain_stride;
/* In causes_dependence.c. The last is for the scalar loop of one that is vectorised. */
CauseExplainer explain_dependence, explain_float_order, explain_fallback;
/* Whether it writes an array that it also uses at another index. */
bool iterations_share_memory(const LoopEvidence *evidence);
/* In traits.c. */
void find_data_traits(LoopEvidence *evidence);

/* Starts another sentence. */
void evidence_say(LoopEvidence *evidence, const char *format, ...) PRINTF_LIKE(2);
/* Whether the compiler's words point to a cause. */
static inline bool evidence_suspects(const LoopEvidence *evidence, strata_cause_kind kind) {
    return evidence->messages.suspects & 1U << kind;
}

/* The source's name for what an instruction touches, such as "a[i]"; or NULL. */
const char *evidence_access_text(const LoopEvidence *evidence, uint32_t line);
/* " at line 12" for an instruction, in the loop's own function; or "" if that is not known. */
const char *evidence_place(const LoopEvidence *evidence, uint32_t line);
/* Steps through the loop's instructions, from STRATA_NONE to STRATA_NONE. */
uint32_t evidence_next_line(const LoopEvidence *evidence, uint32_t line);
/* Steps through its accesses, from NULL to NULL. */
const IterationAccess *evidence_next_access(const LoopEvidence *evidence,
                                            const IterationAccess *access);

/* Whether it writes the program's memory; a spill does not. */
bool access_stores(const IterationAccess *access);
Variation access_variation(const LoopEvidence *evidence, const IterationAccess *access);
/* As evidence_access_text, but empty for none. */
Str access_text(const LoopEvidence *evidence, const IterationAccess *access);
/* "s->rows" for s->rows[i].x, and "p" for *p; or empty. */
Str access_array(const LoopEvidence *evidence, const IterationAccess *access);
/* "`name`", or `otherwise` if it is empty. */
const char *evidence_quote(const LoopEvidence *evidence, Str name, const char *otherwise);
