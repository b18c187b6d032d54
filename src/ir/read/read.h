/* From text to a program. */
#pragma once

#include "ir/model/warn.h"

/* A little under 4 GiB, because offsets are 32 bits and the readers look a little past the end. */
#define IR_MAX_TEXT_SIZE (4 * GIB - MIB)

/* `text` must outlive the program. */
IrProgram *ir_read_text(Str text, const char *name, const Task *task, Error *error);
/* Reads a file, or standard input for "-". `copy` is passed on to mapped_file_init. */
IrProgram *ir_read_file(const char *path, bool copy, const Task *task, Error *error);

/* One dump of a log, whose lines are clean already. Takes over `text`. `name` must outlive the
 * program. The verifier is not run, since a dump may be only part of a program. */
IrProgram *ir_read_dump(Buffer *text, IrForm form, const char *name, uint64_t first_line,
                        IrWarnings *warnings, Error *error);
