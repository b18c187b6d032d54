/* What the choice of remedies needs to know of a loop's data. */
#include "names/brackets.h"
#include "reports/why/evidence.h"

static bool is_identifier(Str name) {
    for (size_t i = 0; i < name.size; i++)
        if (!is_in_identifier(name.data[i])) return false;
    return name.size > 0;
}

static const char *reduction_clauses(const LoopEvidence *evidence) {
    const char *clauses = "";
    for (size_t i = 0; clauses && i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];
        bool is_sum = value->kind == CARRIED_FLOAT_SUM;
        if ((!is_sum && value->kind != CARRIED_FLOAT_PRODUCT) || value->store != STRATA_NONE ||
            !is_identifier(str_of(value->name)))
            return NULL;
        clauses = arena_printf(evidence->arena, "%s reduction(%c:%s)", clauses, is_sum ? '+' : '*',
                               value->name);
    }
    return evidence->iteration.is_followed ? clauses : NULL;
}

static const char *const *list_pointers(const LoopEvidence *evidence) {
    NameSet names = {0};
    for (int wants_stores = 1; wants_stores >= 0; wants_stores--) {
        for (const IterationAccess *access = NULL;
             (access = evidence_next_access(evidence, access));) {
            Str text = access_text(evidence, access);
            size_t size = 0;
            str_consume(&text, "*");
            while (size < text.size && is_in_identifier(text.data[size])) size++;
            if (access_stores(access) == wants_stores) name_set_add(&names, str_take(text, size));
        }
    }
    const char **list = arena_new(evidence->arena, const char *, names.count + 1);
    for (size_t i = 0; list && i < names.count; i++)
        list[i] = arena_text(evidence->arena, names.items[i]);
    return list;
}

void find_data_traits(LoopEvidence *evidence) {
    LoopTraits *traits = evidence->traits;
    NameSet written = {0};
    traits->has_dependence =
        evidence->messages.found_dependence || iterations_share_memory(evidence);
    for (const IterationAccess *access = NULL; (access = evidence_next_access(evidence, access));) {
        if (!access_stores(access)) continue;
        traits->stores = true;
        name_set_add(&written, access_array(evidence, access));
        traits->has_dependence |= access_variation(evidence, access) == VARIES_NEVER;
    }
    for (size_t i = 0; i < evidence->carried.count; i++) {
        const CarriedValue *value = &evidence->carried.items[i];

        /* It may be an element that the source reads back, and the compiler kept in a register. */
        traits->has_dependence |= value->store != STRATA_NONE && value->kind == CARRIED_RECURRENCE;
    }
    traits->may_reduce_floats =
        !evidence->iteration.is_followed ||
        (traits->has_floats && (evidence->carried.count || traits->has_dependence));
    traits->written = name_set_text(&written, "or", NULL, evidence->arena);
    traits->reductions = reduction_clauses(evidence);
    traits->pointers = list_pointers(evidence);
}
