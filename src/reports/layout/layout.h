/* A struct's layout. find.c chooses the struct, members.c lays it out, layout.c adds a profile's
 * shares, and text.c and json.c write it. */
#pragma once

#include "debuginfo/declarations/reader.h"
#include "inspect/input.h"
#include "render/render.h"

#include <strata/layout.h>

typedef struct {
    strata_member public;
    uint64_t fingerprint; /* 0 for a gap */
} LaidOutMember;

struct strata_layout {
    strata_struct whole;
    uint64_t fingerprint;
    ARRAY(LaidOutMember) members;
    strata_member_coverage coverage;
    Arena arena;
};

/* Lays out a struct that has a definition. `type` may be a typedef of it. */
strata_layout *layout_of_type(DeclarationReader *reader, const DataType *type, Error *error);

/* Lays out the one struct of an input that answers to what the user typed. */
strata_layout *layout_find(strata_input *input, const char *typed, const ViewOptions *options,
                           const Task *task, Error *error);

void layout_write_text(const strata_layout *layout, Renderer *renderer);
void layout_write_json(const strata_layout *layout, Renderer *renderer);

static inline bool member_is_gap(const strata_member *member) {
    return member->kind >= STRATA_MEMBER_HOLE;
}
