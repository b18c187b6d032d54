/* Which part of an object some bytes are: `comp[i].table.size`, from a type and an offset. */
#pragma once

#include "debuginfo/declarations/type.h"

enum { MOST_INDEXES = 3, MOST_STEPS = 24 };

/* An access at `offset`, plus an unknown multiple of each stride. */
typedef struct {
    const DataType *object;
    bool is_pointee; /* so it may be one element of an array */
    int64_t offset;
    uint64_t size; /* 0 if only the address is taken */
    uint64_t bits; /* of those bytes, little-endian, if only some matter; else 0 */
    uint64_t strides[MOST_INDEXES];
    uint8_t stride_count;
} PathQuery;

typedef enum {
    STEP_MEMBER,
    STEP_ELEMENT,
    STEP_SEVERAL, /* the access covers several members, or may be any of several in a union */
} PathStepKind;

/* In place of the number of a stride. */
enum { INDEX_NONE = MOST_INDEXES, INDEX_UNKNOWN };

typedef struct {
    PathStepKind kind;
    const DataType *owner; /* the struct, union or array; NULL for the array around a pointee */
    const TypeMember *member;
    /* A member's step has where the access starts in `owner`. An element's has its number, to which
     * the variable that goes with stride number `index` is added. */
    int64_t offset;
    uint8_t index;
} PathStep;

/* How well an access fits what is there, worst first. */
typedef enum {
    FIT_NONE,
    FIT_BYTES,   /* it is wider than the characters that are there, as when they are raw storage */
    FIT_PARTIAL, /* it is a part of one thing, or several things */
    FIT_EXACT,
} PathFit;

typedef struct {
    PathFit fit;
    PathStep steps[MOST_STEPS];
    size_t count;
    const DataType *leaf; /* what the last step leads to; NULL after STEP_SEVERAL */
    uint64_t size, bits;  /* the query's */
} MemberPath;

void member_path_find(DeclarationReader *reader, const PathQuery *query, MemberPath *path);

/* The last step that is to a member, or NULL. */
const PathStep *member_path_last_member(const MemberPath *path);

/* Whether the path's access touches a member, given that it starts at `offset` in `owner`. */
bool member_path_touches(DeclarationReader *reader, const MemberPath *path, const DataType *owner,
                         const TypeMember *member, int64_t offset);

/* Appends `{a, b}` for a STEP_SEVERAL, or `{a|b}` if they are alternatives. */
void member_path_append_several(DeclarationReader *reader, const MemberPath *path,
                                const PathStep *step, Buffer *out);
