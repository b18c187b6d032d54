/* Makes PRODUCT_ASSEMBLY. A compiler's text does not say which calls were inlined, so the same text
 * is assembled with its labels kept, and the object's debug information is asked about each. */
#pragma once

#include "inputs/toolchains/toolchain.h"

#define ASSEMBLY_FILE "unit.s"
#define OBJECT_FILE "unit.o"

/* Writes ASSEMBLY_FILE and keeps the vectoriser's remarks. `syntax_flag` may be NULL. */
typedef bool Compile(Compilation *compilation, const char *syntax_flag, Error *error);

/* `assemble` makes OBJECT_FILE of ASSEMBLY_FILE. */
bool make_assembly_with(Compilation *compilation, Compile *compile, ArtifactMaker *assemble,
                        Error *error);

/* Finds the inlined calls at the text's labels, by asking the object that was assembled from it. */
InlineSource inlines_of_object(Binary *object);
