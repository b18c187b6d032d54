/* A report of sizes, for the files of this folder. sizes.c goes through an input's objects, and has
 * one of the functions below add each one's bytes to the table. */
#pragma once

#include "inputs/binary/binary.h"
#include "render/render.h"
#include "reports/size/table.h"

struct strata_sizes {
    strata_size_total total;
    uint32_t depth;
    SizeTable table;
};

/* The remainder after a walk through the debug information. */
#define NO_DEBUG_INFO_ROW "[padding, or no debug information]"
/* And the one for functions such as sub_11a0, wherever they are not shown one by one. */
#define UNNAMED_FUNCTIONS_ROW "[functions with no symbol]"

/* One object, on its way into a report. */
typedef struct {
    strata_sizes *sizes;
    Binary *binary;
    uint64_t code_bytes;
    const Task *task;
} SizedObject;

bool size_by_section(const SizedObject *object, Error *error);
bool size_by_function(const SizedObject *object, Error *error);
bool size_by_template(const SizedObject *object, Error *error);
bool size_by_inlined(const SizedObject *object, Error *error);
bool size_by_file(const SizedObject *object, Error *error);
bool size_by_unit(const SizedObject *object, Error *error);
bool size_by_namespace(const SizedObject *object, Error *error);
bool size_by_data(const SizedObject *object, Error *error);
/* The half of size_by_file that is not code. */
bool size_data_by_file(const SizedObject *object, Error *error);

/* Appends the name of a section's row. */
void size_append_section_name(Buffer *out, const ObjectSection *section);
/* Units spell one path in many ways. The result holds until `scratch` is next used, and is NULL
 * for NULL. */
const char *size_normal_path(Buffer *scratch, const char *path);

/* The rows that are printed: the largest, and perhaps one for all the others. */
typedef struct {
    const strata_sizes *sizes;
    size_t count; /* with that one */
    bool has_others;
    SizeRow others, others_before, others_after;
    char others_name[sizeof "[18446744073709551615 more]"];
} ShownSizes;

static inline const SizeRow *shown_size_row(const ShownSizes *shown, size_t index) {
    if (index >= shown->count) return NULL;
    bool is_others = shown->has_others && index + 1 == shown->count;
    return is_others ? &shown->others : strata_sizes_row(shown->sizes, index);
}

void sizes_write_text(const ShownSizes *shown, Renderer *renderer);
void sizes_write_json(const ShownSizes *shown, Renderer *renderer);
