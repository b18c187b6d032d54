/* The members of a span that lead to other routes: to a variable, a layout, or why. */
#pragma once

#include "render/rows.h"

/* For the comment of a line: its variables, and the struct that it touches. */
void emit_comment_facts(const Listing *listing, uint32_t line, Buffer *out);
/* For the heading of a loop: its number, if it is worth asking why it is scalar. */
void emit_loop_facts(const Listing *listing, uint32_t index, Buffer *out);
