/* Names as text for people gives them.
 *
 *     void std::vector<std::__cxx11::basic_string<char, …>, std::allocator<…> >::resize(long)
 *     std::vector<std::string>::resize(long)
 *
 * A short name leaves out what source code does: the return type, default template arguments, and
 * ABI namespaces and tags. If it is still long, its lists are folded to `…`, deepest first, and the
 * first fold carries a hash of the whole name: std::_Rb_tree<…#3f2a91>::_M_erase(…). So it depends
 * on nothing but the name, and a target can find the function by it in any input. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/map.h"

/* A name that is wider than this is folded, as far as it can be. */
#define SHORT_NAME_WIDTH 88

/* These two take a demangled name. Any other text is appended as it is. */
void short_name_append(Buffer *out, Str name);
/* The same with nothing folded, however long that is. */
void short_name_append_unfolded(Buffer *out, Str name);
/* The short name of a symbol. */
void short_name_append_symbol(Buffer *out, Str symbol);
/* A symbol's function as the source has it, whatever the instance: std::vector::at. */
void short_name_append_bare(Buffer *out, Str symbol);
/* A demangled name or a type with no template arguments: std::vector, std::string. */
void short_name_append_without_arguments(Buffer *out, Str name);
/* A sentence, with each qualified name in it short. */
void short_names_append_prose(Buffer *out, Str text);

/* A quick look: false if a name is surely its own short name, and no other's. */
bool short_name_may_matter(Str name);

/* The short names of one table or listing, in which no two are alike: names that would be, such as
 * two that differ only in an ABI tag, stay whole. Add them all before getting any. A zeroed one is
 * empty, and gives every name whole. */
typedef struct {
    StrMap by_name, by_short_name;
    Buffer scratch;
    Arena *thread_arenas; /* those of short_names_add_all, in `arena` */
    size_t thread_arena_count;
    Arena arena; /* `failed` is set when memory runs out */
} ShortNames;

void short_names_deinit(ShortNames *names);
/* `name` must outlive the table. */
void short_names_add(ShortNames *names, Str name);
/* The same for a whole list, on every core. Call it once at most. */
void short_names_add_all(ShortNames *names, const Str *list, size_t count);
/* `name` itself if it was never added. */
Str short_names_get(const ShortNames *names, Str name);
