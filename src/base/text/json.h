/* Writes the members of a JSON object. Each puts a comma first, unless the object has just begun.
 * Keys are the program's own, and are not escaped. With a NULL key, they write an array's item. */
#pragma once

#include "base/buffer.h"

void json_put_key(Buffer *out, const char *key);
/* `bracket` is '{' or '['. Close it with buffer_char. */
void json_open(Buffer *out, const char *key, char bracket);
void json_put_real(Buffer *out, const char *key, double number);
void json_put_number(Buffer *out, const char *key, uint64_t number);
void json_put_signed(Buffer *out, const char *key, int64_t number);
void json_put_bool(Buffer *out, const char *key, bool value);
void json_put_str(Buffer *out, const char *key, Str text);
void json_put_text_or_null(Buffer *out, const char *key, const char *text);
/* As a string, since JSON's numbers lose those above 2^53. */
void json_put_address(Buffer *out, const char *key, uint64_t address);

/* These leave out a member that is NULL, false or zero. */
void json_put_text(Buffer *out, const char *key, const char *text);
void json_put_texts(Buffer *out, const char *key, const char *const *texts); /* they end in NULL */
void json_put_flag(Buffer *out, const char *key, bool flag);
void json_put_count(Buffer *out, const char *key, uint64_t count);
void json_put_measure(Buffer *out, const char *key, double measure);
