/* Which form a text is in, and what a logger has put before its lines. */
#pragma once

#include "ir/model/program.h"

/* STRATA_IR_OWN_FORM if the text is in none. `prefix` gets what precedes the IR on the first line
 * that shows the form; it is empty for a text that no logger has touched. */
IrForm ir_recognize(Str text, Str *prefix);

/* The line without a prefix that is shaped like `prefix`, or like one of glog's, which marks only
 * the first line of a message. Numbers may differ, and in a long prefix so may words. */
Str ir_strip_prefix(Str line, Str prefix);
