/* Which form a text is in, and what a logger has put before its lines. */
#pragma once

#include "ir/model/program.h"

/* STRATA_IR_OWN_FORM if the text is in none. `prefix` gets what precedes the IR on the first line
 * that shows the form; it is empty for a text that no logger has touched. */
IrForm ir_recognize(Str text, Str *prefix);
