/* Undoes what loggers, terminals and web pages do to a text of IR. */
#pragma once

#include "base/str.h"

/* A quick look at any piece of a text: false if ir_remove_decoration would change nothing. */
bool ir_may_have_decoration(Str text);
/* Drops colour codes, and makes a plain space of each no-break space that is outside a string. It
 * works in place, and returns what is left. */
Str ir_remove_decoration(char *text, size_t size);

/* The line without a prefix that is shaped like `prefix`, or like one of glog's, which marks only
 * the first line of a message. Numbers may differ, and in a long prefix so may words. */
Str ir_strip_prefix(Str line, Str prefix);
