/* How the commands that symbolize write a frame. */
#pragma once

#include "base/buffer.h"

#include <strata/symbolize.h>

/* "FUNCTION at FILE:LINE:COLUMN", with no newline. */
void frame_write_text(const strata_frame *frame, bool color, Buffer *out);
/* An object's "address", "library" and "frames" members. `depth` is not 0. */
void frames_write_json(const strata_frame *frames, size_t depth, Buffer *out);
