/* The one parser of readable names: C++ as GNU and LLVM demangle it, Rust, Go and C#. Every part is
 * a slice of the text, and nothing is allocated.
 *
 *     int ns::Box<int>::get[abi:v1]<long>(char) const requires C<T> [clone .cold]@@LIB_1
 *     |   |             |  |       |     |      |     |             |            version
 *     |   scopes        |  tags    |     |      |     constraint    clone
 *     result            base       |     |      qualifiers
 *                          arguments     parameters
 *
 * To reach what is nested, take each item of a list with name_next_item, and each qualified name in
 * an item with name_next_path. */
#pragma once

#include "names/brackets.h"

typedef enum {
    SEGMENT_IDENTIFIER, /* f, and Go's packages and receivers: net/http, (*Server) */
    SEGMENT_DESTRUCTOR, /* ~Box */
    SEGMENT_OPERATOR,   /* operator<<, operator new[], operator"" _km */
    SEGMENT_CONVERSION, /* operator std::vector<int>; its template arguments stay in the base */
    SEGMENT_CLOSURE,    /* {lambda(int)#1}, 'lambda'(int), {{closure}}, {closure#0} */
    SEGMENT_UNNAMED,    /* (anonymous namespace), {unnamed type#1}, $_0 */
    SEGMENT_IMPL,       /* Rust's <T as Trait> and <impl Trait for T> */
} SegmentKind;

/* One step of a qualified name. A scope has parameters when it is the function around a local name.
 * The lists have their brackets, so one that is absent differs from one that is empty. */
typedef struct {
    SegmentKind kind;
    Str text; /* all that follows */
    Str base, tags, arguments, parameters, qualifiers;
} NameSegment;

typedef struct {
    Str prefix; /* "non-virtual thunk to", "vtable for" */
    /* The return type. That of a function which returns a pointer to a function or an array lies on
     * both sides of the name: "void (*" and ")(int)". */
    Str result, result_end;
    Str path;        /* the scopes and `own` */
    Str scopes;      /* a path too */
    NameSegment own; /* the last segment */
    Str constraint;  /* "requires C<T>" */
    Str clone;       /* "[clone .cold]", "(.cold)", or ".cold" on a name that was never mangled */
    Str version;     /* "@@LIB_1", "@plt" */
} NameParts;

/* Text that is no name in any of the languages is all taken for the base. */
NameParts name_parse(Str text);
/* Takes the name that `text` starts with, but not its version. False if there is none. */
bool name_take(Str *text, NameParts *parts);

/* The path without the function's own parameters and qualifiers: ns::twice<int>. */
Str name_without_signature(const NameParts *parts);

/* Take the first or the last segment of a path, and the `::` or `.` beside it. */
bool name_next_segment(Str *path, NameSegment *segment);
NameSegment name_take_last_segment(Str *path);
/* The word that source code has for a segment: "Box" for ~Box and for Box<int>, and "operator" for
 * any operator. Empty if the segment has no name. */
Str segment_identifier(const NameSegment *segment);
/* As segment_identifier, for the last segment of a whole name. */
Str name_own_identifier(Str name);

/* Whether two names are the same but for spaces, on which demanglers and people differ. */
bool name_equal(Str a, Str b);

/* What is between the brackets of a segment's arguments or parameters. */
Str name_list_items(Str list);
/* Takes the next type or expression, and the comma after it. */
bool name_next_item(Str *items, Str *item);
/* Takes the next qualified name or keyword in a type or an expression, and all before it. */
bool name_next_path(Str *type, Str *path);

/* The size of the `@module` or `@module:partition` that `text` starts with. */
size_t name_module_size(Str text);

/* Where a compiler's suffix for a clone starts in a symbol or a readable name, or STR_NONE. */
size_t name_find_clone(Str text);
