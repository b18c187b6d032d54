/* A build's remarks, for the views that show them. */
#pragma once

#include "inputs/toolchains/build/functions.h"

/* Visits, in order, the remarks of a product that are or may be about a function. */
bool remarks_visit(Build *build, Product product, const char *symbol, RemarkVisitor *visit,
                   void *context, Error *error);
/* A remark that names no function belongs to each that has code from its line. */
bool remark_belongs(Build *build, const char *symbol, const CompilerRemark *remark);
/* Its text, with symbols demangled. */
void remark_append_readable(Buffer *out, const CompilerRemark *remark);
/* Its place, with its callers if it has them. */
uint32_t remark_position(Build *build, const CompilerRemark *remark, Listing *listing);
