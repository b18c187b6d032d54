/* The comment beside an instruction: what it accesses, and which variables its registers hold. */
#pragma once

#include "listing/listing.h"

/* Appends a line's, if it has one: `flags = msg->msg_flags`, or `eax: sum, edx: x`. */
void comment_append(const Listing *listing, uint32_t line, Buffer *out);
/* Appends "; spills a, b; reloads c", or nothing. */
void comment_append_spills(const Loop *loop, Buffer *out);
