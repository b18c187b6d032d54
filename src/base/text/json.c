#include "base/text/json.h"

#include "base/text/escape.h"

/* As a percentage, one in ten million still shows. */
#define MEASURE_DECIMALS 5

void json_put_key(Buffer *out, const char *key) {
    if (out->size && !strchr("{[", out->data[out->size - 1])) buffer_char(out, ',');
    if (!key) return;
    buffer_char(out, '"');
    buffer_puts(out, key);
    buffer_puts(out, "\":");
}

void json_open(Buffer *out, const char *key, char bracket) {
    json_put_key(out, key);
    buffer_char(out, bracket);
}

void json_put_real(Buffer *out, const char *key, double number) {
    json_put_key(out, key);
    buffer_fixed(out, number, MEASURE_DECIMALS);
}

void json_put_number(Buffer *out, const char *key, uint64_t number) {
    json_put_key(out, key);
    buffer_decimal(out, number);
}

void json_put_signed(Buffer *out, const char *key, int64_t number) {
    json_put_key(out, key);
    if (number < 0) buffer_char(out, '-');
    buffer_decimal(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void json_put_bool(Buffer *out, const char *key, bool value) {
    json_put_key(out, key);
    buffer_puts(out, value ? "true" : "false");
}

void json_put_str(Buffer *out, const char *key, Str text) {
    json_put_key(out, key);
    escape_json(out, text);
}

void json_put_text_or_null(Buffer *out, const char *key, const char *text) {
    json_put_key(out, key);
    escape_json_or_null(out, text);
}

void json_put_address(Buffer *out, const char *key, uint64_t address) {
    json_put_key(out, key);
    buffer_puts(out, "\"0x");
    buffer_hex(out, address, 1);
    buffer_char(out, '"');
}

void json_put_text(Buffer *out, const char *key, const char *text) {
    if (text) json_put_str(out, key, str_of(text));
}

void json_put_texts(Buffer *out, const char *key, const char *const *texts) {
    if (!texts) return;
    json_open(out, key, '[');
    for (; *texts; texts++) json_put_text(out, NULL, *texts);
    buffer_char(out, ']');
}

void json_put_flag(Buffer *out, const char *key, bool flag) {
    if (flag) json_put_bool(out, key, true);
}

void json_put_count(Buffer *out, const char *key, uint64_t count) {
    if (count) json_put_number(out, key, count);
}

void json_put_measure(Buffer *out, const char *key, double measure) {
    if (measure > 0) json_put_real(out, key, measure);
}
