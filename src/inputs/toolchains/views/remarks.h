/* Optimisation remarks, read from each compiler's own format. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "inputs/toolchains/command/words.h"
#include "inputs/toolchains/views/location.h"
#include "inputs/toolchains/views/records.h"

#include <strata/listing.h>

typedef struct {
    strata_note_kind kind;
    Str pass;
    Str function; /* its linkage name; empty if the compiler does not say */
    PrintedLocation at;
    Str text;
    bool is_detail;   /* it adds to the verdict before it, and is shown only with that */
    bool has_callers; /* the compiler said which calls were inlined to bring it here, if any */
    Str callers;      /* for remark_next_caller */
} CompilerRemark;

/* Takes the next of a remark's callers, which come outermost first. */
static inline bool remark_next_caller(Str *callers, PrintedLocation *call) {
    Str line;
    return str_next_line(callers, &line) && printed_location_take(&line, call);
}

typedef void RemarkVisitor(void *context, const CompilerRemark *remark);

/* Visits, in order, the remarks that are or may be about a function. False when memory runs out. */
typedef bool RemarkReader(Str stored, Str symbol, RemarkVisitor *visit, void *context);

/* Clang's YAML record, and what rustc prints for -Cremark. */
RemarkReader clang_remarks_read, rustc_remarks_read;
RecordCutter clang_remarks_cut;

/* gcc's record runs to hundreds of megabytes, so what matters of it is stored as a table. */
RemarkReader gcc_remarks_read;
RecordCutter gcc_remarks_cut;
void gcc_remarks_add_row(Buffer *table, const CompilerRemark *remark);

/* Takes the JSON of -fsave-optimization-record a piece at a time. A zeroed one is ready. */
typedef struct {
    unsigned depth;
    bool in_string, escaped;
    Buffer element;
    StrMap passes;  /* names by id */
    StrMap symbols; /* linkage names by the names that messages use */
    ARRAY(CompilerRemark) remarks;
    ARRAY(CompilerRemark) verdicts; /* the loop vectoriser's, for their callers alone */
    Arena arena;
} GccRecord;

/* `record` is a GccRecord; this is a Process's on_output. */
bool gcc_record_feed(void *record, Str bytes, Error *error);
/* Adds to a table all but the loop vectoriser's remarks, whose reasons the record lacks. */
void gcc_record_tabulate(const GccRecord *record, Buffer *table);
void gcc_record_deinit(GccRecord *record);

/* Whether a message of the vectoriser's says that it did or did not vectorise a loop. */
bool gcc_is_verdict(Str text);
/* Adds to a table the verdicts in what -fdump-tree-vect-optimized-missed wrote. They get their
 * callers from the record of the same run, which may be empty. */
void gcc_remarks_add_verdicts(Buffer *table, Str dump, const GccRecord *record);

/* The symbol in one of the ";; Function f (SYMBOL, ...)" lines of a gcc dump, else empty. */
Str gcc_dump_heading(Str line);
