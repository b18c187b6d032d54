/* The functions of a unit's assembly. Working them out takes all of its text and debug information,
 * so that is done once, into a table that is cached with them. */
#pragma once

#include "inputs/toolchains/toolchain.h"

/* Raise it when the layout of a table changes. */
#define FUNCTION_TABLE_VERSION 5

/* One of `assembly` and `object` may be NULL. */
bool tabulate_functions(Build *build, const Assembly *assembly, Binary *object, Buffer *table,
                        Error *error);

/* What the assembly defines: the `list` of every view that follows inlining. */
FunctionLister list_assembly;
/* The functions that have no code but what was inlined into others. */
FunctionLister list_inlined_away;

/* Gets the build's assembly, with its object and its table of functions. `object` may be NULL;
 * `*object` is NULL if the text could not be assembled. */
const Assembly *open_assembly(Build *build, Binary **object, Error *error);
/* Gets the object that describes the build's code, and its table of functions, whether or not the
 * view has assembly text. `*object` is NULL if the text could not be assembled. */
bool open_code(Build *build, Binary **object, Error *error);
/* The table's entry for a symbol that has code, or all zeroes. Call open_code first. */
Function function_with_symbol(const Build *build, Str symbol);
/* The same, but a constructor or a destructor may be there as another of its variants. */
Function function_with_code_of(const Build *build, Str symbol);
/* The table's entry for the assembly's function at `index`, or all zeroes if it has none. Call
 * open_assembly first. */
Function function_in_assembly(const Build *build, size_t index);
bool find_function(const Build *build, const Assembly *assembly, const char *symbol,
                   uint32_t *index, Error *error);

/* Finds the function that has the code of `function`. That is itself, unless it was merged into
 * another, in which case the listing gets a note. */
bool find_code(Build *build, const Function *function, Function *with_code, Listing *listing,
               Error *error);

typedef struct {
    Arena *arena;
    ARRAY(Function) functions;
} ListedFunctions;

/* Appends what a view lists, with strings in the build's arena. Deinit `functions` either way. */
bool listed_functions_fill(ListedFunctions *all, Build *build, FunctionLister *list, Error *error);

/* Appends the identity of a source file's function. It includes the unit whatever the linkage,
 * since a project may build several programs, and has a copy of a header's function in each
 * unit. */
void unit_append_identity(const TranslationUnit *unit, Str symbol, const char *file, Str serial,
                          Buffer *out);
/* Appends the identity of a function that one of the build's views listed. */
void build_append_identity(const Build *build, const Function *function, Buffer *out);
/* Identifies the functions that a view added, from section `first` on. `asked` may be NULL. */
void build_identify_sections(Build *build, const Function *asked, Listing *listing, size_t first);
