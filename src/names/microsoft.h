/* Microsoft's tools spell C++ names in their own way. They are respelled as GNU's demangler would,
 * so that one parser reads all names, and what people type matches on any platform.
 *
 *     `anonymous namespace'::f(class Box const &)      (anonymous namespace)::f(Box const&)
 *     `int __cdecl g(void)'::`2'::<lambda_1>::run      g()::{lambda_1}::run
 *     Box::`scalar deleting dtor'(unsigned int)        Box::{scalar deleting dtor}(unsigned int)
 *     [thunk]: Box::f`adjustor{8}'(void)               non-virtual thunk to Box::f() */
#pragma once

#include "base/buffer.h"

void microsoft_name_respell(Buffer *out, Str name);

/* Whether a name that is not mangled needs that. A PDB has such names. */
static inline bool microsoft_name_is_readable(Str name) {
    return (str_find_char(name, '`') != STR_NONE && str_find_char(name, '\'') != STR_NONE) ||
           (str_find_char(name, '<') != STR_NONE && str_contains(name, "<lambda_"));
}
