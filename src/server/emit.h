/* Writes JSON straight into a buffer, for replies too large to build as a tree. Commas look after
 * themselves. `key` is NULL for an array's item, and for the outermost value. */
#pragma once

#include "base/buffer.h"

/* `bracket` is '{' or '['. Close it with buffer_char. */
void emit_open(Buffer *out, const char *key, char bracket);
void emit_str(Buffer *out, const char *key, Str text);
void emit_number(Buffer *out, const char *key, uint64_t number);
void emit_real(Buffer *out, const char *key, double number);
/* STRATA_NONE becomes -1. */
void emit_index(Buffer *out, const char *key, uint32_t index);
/* As "0x…", since JSON's numbers lose those above 2^53. */
void emit_address(Buffer *out, const char *key, uint64_t address);

/* These write nothing for NULL, 0 and false. */
void emit_text(Buffer *out, const char *key, const char *text);
void emit_count(Buffer *out, const char *key, uint64_t count);
void emit_flag(Buffer *out, const char *key, bool flag);
