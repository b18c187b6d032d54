/* The dump of gcc's vectoriser: its verdict on each loop, and the messages that explain it. */
#include "inputs/toolchains/views/remarks.h"

#define GATHER_ALIAS "possible alias involving gather"
#define REFUSAL "couldn't vectorize loop"

/* Why a loop was not vectorised. gcc tries one vector size after another. The first failure is the
 * one that explains, but the last is the one that gcc reports, so both are kept. */
typedef struct {
    Str first;
    CompilerRemark cause; /* what the first failure came of, if the message before it says */
    CompilerRemark last;
    CompilerRemark previous; /* the message before this one, which may have been no failure */
} Reasons;

/* After it refuses a loop, gcc may try the loop's block alone, and those messages have the same
 * place. They are not the next loop's, unless that is another copy with that place too. */
typedef struct {
    Buffer *table;
    PrintedLocation last_verdict;
    bool has_moved_on; /* to a message with another place */
    Reasons all, since_moving_on;
    const CompilerRemark *recorded, *recorded_end; /* the verdicts of the record yet to be met */
} VerdictReader;

bool gcc_is_verdict(Str text) {
    return str_starts_with(text, REFUSAL) || str_contains(text, "loop vectorized using ");
}

/* The record has the same verdicts as the dump, in the same order. */
static void take_callers(VerdictReader *reader, CompilerRemark *verdict) {
    const CompilerRemark *recorded = reader->recorded;
    if (recorded == reader->recorded_end || recorded->kind != verdict->kind ||
        !printed_locations_equal(recorded->at, verdict->at))
        return;
    verdict->has_callers = recorded->has_callers;
    verdict->callers = recorded->callers;
    reader->recorded++;
}

static void add_detail(Buffer *table, CompilerRemark detail) {
    detail.is_detail = true;
    if (detail.text.size) gcc_remarks_add_row(table, &detail);
}

/* What comes of trying vectors that are too narrow to hold an element. */
static bool is_about_narrow_vectors(Str text) {
    return str_contains(text, "no vectype") || str_contains(text, "unsupported data-type");
}

static void add_failure(Buffer *table, CompilerRemark verdict, const Reasons *reasons) {
    bool has_another = reasons->last.text.size && !str_equal(reasons->last.text, reasons->first);
    if (has_another) gcc_remarks_add_row(table, &reasons->last);
    Buffer text = {0};
    Str reason = reasons->first.size ? reasons->first : reasons->previous.text;
    buffer_str(&text, verdict.text);
    if (reason.size) buffer_printf(&text, ": %.*s", STR_ARG(reason));
    verdict.text = buffer_view(&text);
    gcc_remarks_add_row(table, &verdict);
    table->failed |= text.failed;
    buffer_deinit(&text);
    add_detail(table, reasons->cause);
    if (has_another && !is_about_narrow_vectors(reasons->last.text))
        add_detail(table, reasons->last);
}

/* Most messages deep in the analysis are only notes on the way. These end it, and no step above
 * them says so. */
static bool is_quiet_failure(Str text) {
    return str_starts_with(text, "would need a runtime alias check") ||
           str_starts_with(text, "number of versioning for alias") ||
           str_starts_with(text, GATHER_ALIAS);
}

/* Whether a failure is one that the message before it explains. */
static bool has_cause(Str text, Str previous) {
    if (str_contains(text, "not profitable")) return str_starts_with(previous, "cost model");
    return str_contains(text, "not supported") && !str_contains(previous, "misalign") &&
           !str_contains(previous, "alignment") && !str_starts_with(previous, "step unknown") &&
           !str_starts_with(previous, "versioning for alias");
}

/* `depth` is how many steps of the analysis a message is inside. A step that fails says only that
 * something is "bad", and the message before that says what. */
static void note_reason(Reasons *reasons, const CompilerRemark *remark, size_t depth) {
    bool is_refusal = str_starts_with(remark->text, "not vectorized");
    Str previous = reasons->previous.text;
    if (!reasons->first.size && (is_refusal || depth <= 1 || is_quiet_failure(remark->text))) {
        bool is_vague = str_starts_with(remark->text, "bad ") && previous.size;
        reasons->first = is_vague ? previous : remark->text;
        if (has_cause(remark->text, previous)) reasons->cause = reasons->previous;
    }
    /* This comes after the gather that is the first reason, and says more than any later one. */
    if (!str_starts_with(reasons->last.text, GATHER_ALIAS) &&
        (is_refusal || str_starts_with(remark->text, GATHER_ALIAS)))
        reasons->last = *remark;
    reasons->previous = *remark;
}

static void forget_reasons(VerdictReader *reader, PrintedLocation verdict) {
    reader->all = reader->since_moving_on = (Reasons){0};
    reader->last_verdict = verdict;
    reader->has_moved_on = false;
}

static void read_message(VerdictReader *reader, CompilerRemark remark, Str rest) {
    bool passed = str_consume(&rest, ": optimized: ");
    if (!passed && !str_consume(&rest, ": missed: ")) return;
    remark.text = str_trim_left(rest);
    remark.kind = passed ? STRATA_NOTE_PASSED : STRATA_NOTE_MISSED;
    bool is_same_place = printed_locations_equal(remark.at, reader->last_verdict);
    if (gcc_is_verdict(remark.text)) take_callers(reader, &remark);
    if (passed || gcc_is_verdict(remark.text)) {
        if (passed) gcc_remarks_add_row(reader->table, &remark);
        else
            add_failure(reader->table, remark,
                        is_same_place ? &reader->all : &reader->since_moving_on);
        forget_reasons(reader, remark.at);
    } else if (str_contains(remark.text, "in basic block")) {
        forget_reasons(reader, reader->last_verdict);
    } else {
        remark.kind = STRATA_NOTE_ANALYSIS;
        reader->has_moved_on |= !is_same_place;
        note_reason(&reader->all, &remark, rest.size - remark.text.size);
        if (reader->has_moved_on)
            note_reason(&reader->since_moving_on, &remark, rest.size - remark.text.size);
    }
}

void gcc_remarks_add_verdicts(Buffer *table, Str dump, const GccRecord *record) {
    CompilerRemark remark = {.pass = STR("vect")};
    VerdictReader reader = {table, .recorded = record->verdicts.items,
                            .recorded_end = record->verdicts.items};
    if (record->verdicts.count) reader.recorded_end += record->verdicts.count;
    for (Str line; str_next_line(&dump, &line);) {
        Str symbol = gcc_dump_heading(line);
        if (symbol.size) {
            remark.function = symbol;
            forget_reasons(&reader, (PrintedLocation){0});
        } else if (line.size && !is_space(line.data[0]) &&
                   printed_location_take(&line, &remark.at)) {
            read_message(&reader, remark, line);
        }
    }
}
