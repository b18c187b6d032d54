/* How a struct lies in memory: its members, its holes, and which of them a profile touches.
 *
 *     strata_layout *layout = strata_layout_create(input, "msghdr", NULL, NULL, &error);
 *     const strata_member *member;
 *     for (uint32_t i = 0; (member = strata_layout_member(layout, i)); i++)
 *         if (member->kind == STRATA_MEMBER_HOLE) printf("hole at %" PRIu64 "\n", member->offset);
 *     strata_layout_destroy(layout);
 *
 * A layout depends on neither its input nor its profile, and never changes. */
#ifndef STRATA_LAYOUT_H
#define STRATA_LAYOUT_H

#include <strata/profile.h>

typedef struct strata_layout strata_layout;

typedef struct strata_layout_options {
    size_t size;
    uint32_t cache_line_size;         /* in bytes; 0 for 64 */
    const strata_view_options *build; /* how to compile a source file or project, or NULL */
    const strata_profile *profile;    /* whose samples the members get shares of, or NULL */
} strata_layout_options;

/* `type` names a struct, class, union or Rust enum, or a typedef of one. It may leave out scopes
 * and template arguments, and may follow `FILE:` or `struct`. With STRATA_NOT_FOUND the error's
 * detail has the nearest names, and with STRATA_AMBIGUOUS a name for each candidate. `options` may
 * be NULL. */
STRATA_API strata_layout *strata_layout_create(strata_input *input, const char *type,
                                               const strata_layout_options *options,
                                               const strata_task *task, strata_error *error);
STRATA_API void strata_layout_destroy(strata_layout *layout);

/* Unknown numbers are 0, and unknown strings NULL. */
typedef struct strata_struct {
    const char *name;    /* qualified; for a struct that has none, its typedef's */
    const char *keyword; /* "struct" (also for a class), "union" or "enum" */
    const char *file;
    uint32_t line;
    uint64_t size;
    uint32_t cache_line_size;
    uint64_t cache_lines; /* if it starts at the start of one */
    /* These count what is between and after its own members and its base classes', and not what is
     * inside a member. */
    uint32_t holes;
    uint64_t hole_bits, padding_bits;
    /* Both are set only if there is a profile. */
    double share; /* of the samples that touch any of it */
    const strata_member_coverage *coverage;
} strata_struct;

STRATA_API const strata_struct *strata_layout_struct(const strata_layout *layout);

typedef enum strata_member_kind {
    STRATA_MEMBER_FIELD,
    STRATA_MEMBER_BASE,
    STRATA_MEMBER_VIRTUAL_BASE, /* debug information does not give its offset */
    STRATA_MEMBER_VPTR,
    STRATA_MEMBER_DISCRIMINANT, /* says which variant a Rust enum holds */
    STRATA_MEMBER_VARIANT,
    STRATA_MEMBER_HOLE,    /* unused, between members */
    STRATA_MEMBER_PADDING, /* unused, after the last */
    /* It may be in use: by a virtual base, or by a member whose size is not known. */
    STRATA_MEMBER_UNKNOWN,
} strata_member_kind;

/* "field", "base", "virtual-base", "vptr", "discriminant", "variant", "hole", "padding" or
 * "unknown"; NULL past the last. */
STRATA_API const char *strata_member_kind_name(strata_member_kind kind);

/* A member, or a gap between members. */
typedef struct strata_member {
    strata_member_kind kind;
    const char *name; /* NULL for a base class, an anonymous struct or union, and a gap */
    const char *type; /* as in a cast: "const char *[4]"; NULL for a gap, a vptr and a variant */
    uint32_t depth;   /* how many of the members before it it is inside */
    uint64_t offset;  /* in bytes, from the start of the outermost struct */
    uint64_t size;    /* in bytes; 0 for a bit-field, and if it is not known */
    /* A bit-field, or a gap of less than a byte, starts `bit_offset` bits into its byte, counted in
     * the order in which the processor's ABI allocates them. */
    uint32_t bit_offset, bit_size;
    bool has_unknown_size; /* its type is only declared */
    bool is_flexible;      /* an array with no length, which goes on past the struct's end */
    double share;          /* of the samples that touch it */
} strata_member;

/* By offset, and NULL past the last. A base class, a variant, and a struct or union whose type has
 * no name are each followed by their own members. */
STRATA_API const strata_member *strata_layout_member(const strata_layout *layout, uint32_t index);

/* As `strata layout` prints it. `options` may be NULL. */
STRATA_API bool strata_layout_render(const strata_layout *layout,
                                     const strata_render_options *options, strata_writer *write,
                                     void *context, strata_error *error);

#endif
