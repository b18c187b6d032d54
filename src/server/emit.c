#include "server/emit.h"

#include "base/escape.h"

#include <strata/listing.h>

static void begin_value(Buffer *out, const char *key) {
    if (out->size && !strchr("{[", out->data[out->size - 1])) buffer_char(out, ',');
    if (!key) return;
    buffer_char(out, '"');
    buffer_puts(out, key);
    buffer_puts(out, "\":");
}

void emit_open(Buffer *out, const char *key, char bracket) {
    begin_value(out, key);
    buffer_char(out, bracket);
}

void emit_str(Buffer *out, const char *key, Str text) {
    begin_value(out, key);
    escape_json(out, text);
}

void emit_number(Buffer *out, const char *key, uint64_t number) {
    begin_value(out, key);
    buffer_decimal(out, number);
}

void emit_real(Buffer *out, const char *key, double number) {
    begin_value(out, key);
    buffer_printf(out, "%.6g", number);
}

void emit_index(Buffer *out, const char *key, uint32_t index) {
    begin_value(out, key);
    if (index == STRATA_NONE) buffer_puts(out, "-1");
    else buffer_decimal(out, index);
}

void emit_address(Buffer *out, const char *key, uint64_t address) {
    begin_value(out, key);
    buffer_puts(out, "\"0x");
    buffer_hex(out, address, 1);
    buffer_char(out, '"');
}

void emit_text(Buffer *out, const char *key, const char *text) {
    if (text) emit_str(out, key, str_of(text));
}

void emit_count(Buffer *out, const char *key, uint64_t count) {
    if (count) emit_number(out, key, count);
}

void emit_flag(Buffer *out, const char *key, bool flag) {
    if (!flag) return;
    begin_value(out, key);
    buffer_puts(out, "true");
}
