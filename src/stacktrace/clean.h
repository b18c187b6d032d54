/* Undoes what terminals and loggers do to a log's text. */
#pragma once

#include "base/buffer.h"

/* Appends the text that a terminal would show. rsyslog and JSON loggers put a whole trace on one
 * line, with its newlines escaped: those become newlines again. A JSON record gives its message. */
void clean_log_line(Str text, Buffer *out);
