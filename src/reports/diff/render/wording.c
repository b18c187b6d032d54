/* The words and figures that say how much a function, or all of them, changed. */
#include "analysis/summary.h"
#include "reports/diff/render/render.h"

#include <inttypes.h>

static const struct {
    const char *name;
    size_t offset;
    bool is_listed; /* in a list of changes, where there is less room */
} measures[] = {
    {"instructions", offsetof(Summary, instructions), true},
    {"bytes", offsetof(Summary, bytes), false},
    {"packed", offsetof(Summary, packed), true},
    {"scalar", offsetof(Summary, scalar), false},
    {"vector bits", offsetof(Summary, vector_bits), true},
    {"calls", offsetof(Summary, calls), true},
    {"stack loads", offsetof(Summary, stack_loads), true},
    {"stack stores", offsetof(Summary, stack_stores), true},
};

/* False if the measure is the same on both sides, or one side does not know it. */
static bool read_measure(const Change *change, size_t index, uint32_t values[SIDE_COUNT]) {
    if (!change->before || !change->after) return false;
    size_t offset = measures[index].offset;
    memcpy(&values[BEFORE], (const char *)change->before + offset, sizeof *values);
    memcpy(&values[AFTER], (const char *)change->after + offset, sizeof *values);
    bool is_unknown = offset == offsetof(Summary, bytes) && (!values[BEFORE] || !values[AFTER]);
    return values[BEFORE] != values[AFTER] && !is_unknown;
}

static void put_counts(Buffer *out, const Change *change) {
    uint32_t counts[] = {0, change->changed, change->removed, change->added};
    bool is_first = true;
    for (strata_row_kind kind = STRATA_ROW_CHANGED; kind <= STRATA_ROW_ADDED; kind++) {
        if (counts[kind] == 0) continue;
        buffer_printf(out, "%s%u %s%s", is_first ? "" : ", ", counts[kind],
                      !is_first           ? ""
                      : counts[kind] == 1 ? "line "
                                          : "lines ",
                      row_kind_name(kind));
        is_first = false;
    }
}

void change_describe_fully(const Change *change, Buffer *out) {
    put_counts(out, change);
    buffer_char(out, '\n');
    size_t start = out->size;
    uint32_t values[SIDE_COUNT];
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (read_measure(change, i, values))
            buffer_printf(out, "  %-12s %5u → %-5u %+ld\n", measures[i].name, values[BEFORE],
                          values[AFTER], (long)values[AFTER] - (long)values[BEFORE]);
    const Summary *summary = change->after ? change->after : change->before;
    if (out->size > start || !summary) return;
    buffer_puts(out, change->before && change->after ? "  still " : "  ");
    summary_describe(summary, out);
    buffer_char(out, '\n');
}

void change_describe(const Change *change, bool with_bytes, Buffer *out) {
    if (change->kind == STRATA_ROW_CHANGED) put_counts(out, change);
    else buffer_puts(out, row_kind_name(change->kind));
    size_t count = 0;
    if (with_bytes && change->before_bytes != change->after_bytes) {
        buffer_puts(out, "; ");
        append_growth(out, change->before_bytes, change->after_bytes);
        bool is_one = change->before_bytes + 1 == change->after_bytes ||
                      change->after_bytes + 1 == change->before_bytes;
        buffer_puts(out, is_one ? " byte" : " bytes");
        count++;
    }
    const Summary *alone = change->after ? change->after : change->before;
    if (change->kind != STRATA_ROW_CHANGED && alone) {
        Summary rest = *alone;
        rest.bytes = 0;
        buffer_puts(out, count ? ", " : "; ");
        summary_describe(&rest, out);
    }
    uint32_t values[SIDE_COUNT];
    for (size_t i = 0; i < COUNT_OF(measures); i++)
        if (measures[i].is_listed && read_measure(change, i, values))
            buffer_printf(out, "%s %s %u → %u", count++ ? "," : ";", measures[i].name,
                          values[BEFORE], values[AFTER]);
}

void append_growth(Buffer *out, uint64_t before, uint64_t after) {
    if (after != before) buffer_char(out, after > before ? '+' : '-');
    buffer_decimal(out, after > before ? after - before : before - after);
}

void change_list_describe_totals(const ChangeList *list, const char *bullet, Buffer *out) {
    size_t counts[STRATA_ROW_ADDED + 1] = {0};
    for (size_t i = 0; i < list->changes.count; i++) counts[list->changes.items[i].kind]++;
    buffer_printf(out, "%sfunctions: %zu changed, %zu removed, %zu added, %zu the same\n", bullet,
                  counts[STRATA_ROW_CHANGED], counts[STRATA_ROW_REMOVED], counts[STRATA_ROW_ADDED],
                  list->same_count);
    const strata_change_totals *totals = &list->totals;
    if (totals->before_bytes || totals->after_bytes) {
        buffer_printf(out, "%sbytes: ", bullet);
        append_growth(out, totals->before_bytes, totals->after_bytes);
        buffer_printf(out, ", from %" PRIu64 " to %" PRIu64 " in the functions that differ\n",
                      totals->before_bytes, totals->after_bytes);
    }
    if (totals->loops_gained || totals->loops_lost)
        buffer_printf(out, "%sloops: %zu lost vector code, %zu gained it\n", bullet,
                      totals->loops_lost, totals->loops_gained);
    if (totals->units)
        buffer_printf(out, "%sunits: %zu of %zu read a changed file, and were compared\n", bullet,
                      totals->units_compared, totals->units);
}
