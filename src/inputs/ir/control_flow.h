/* Tells a listing the blocks and branches of an IR function, from the program's model. */
#pragma once

#include "ir/print/print.h"
#include "listing/builder.h"

/* `layout` says how the function's lines were printed. Its first line is the listing's `base`, and
 * `start` is the function's first among them. Running out of memory fails the listing. */
void ir_list_control_flow(const IrProgram *program, const IrLayout *layout, uint32_t start,
                          Listing *listing, uint32_t base);
