#include "analysis/iteration/sum.h"

#include <string.h>

bool sum_add(NodeSum *sum, const NodeSum *other, int64_t factor) {
    sum->offset = multiply_add(sum->offset, other->offset, factor);
    for (const NodeTerm *term = other->terms; term < other->terms + other->count; term++) {
        uint32_t at = 0;
        while (at < sum->count && sum->terms[at].node < term->node) at++;
        if (at == sum->count || sum->terms[at].node != term->node) {
            if (sum->count == MOST_TERMS) return false;
            memmove(sum->terms + at + 1, sum->terms + at, (sum->count++ - at) * sizeof *term);
            sum->terms[at] = (NodeTerm){term->node, 0};
        }
        sum->terms[at].factor = multiply_add(sum->terms[at].factor, term->factor, factor);
        if (!sum->terms[at].factor)
            memmove(sum->terms + at, sum->terms + at + 1, (--sum->count - at) * sizeof *term);
    }
    return true;
}

bool sums_have_same_terms(const NodeSum *first, const NodeSum *second) {
    bool is_same = first->count == second->count;
    for (uint32_t i = 0; is_same && i < first->count; i++)
        is_same = first->terms[i].node == second->terms[i].node &&
                  first->terms[i].factor == second->terms[i].factor;
    return is_same;
}
