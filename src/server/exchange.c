#include "server/exchange.h"

#include "base/text/json.h"
#include "server/advice.h"

#include <civetweb.h>

#define UNKNOWN_SIZE SIZE_MAX

/* Inline styles are allowed because the editor component makes its own style sheets. Fonts and the
 * icon are data: URLs. */
static const char common_headers[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; font-src data:; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n";

static const struct {
    const char *name;
    int http_status;
} failures[] = {
    [STRATA_OK] = {"refused", HTTP_BAD_REQUEST},
    [STRATA_NOT_FOUND] = {"not_found", HTTP_NOT_FOUND},
    [STRATA_AMBIGUOUS] = {"ambiguous", HTTP_CONFLICT},
    [STRATA_BAD_INPUT] = {"bad_input", HTTP_BAD_REQUEST},
    [STRATA_UNSUPPORTED] = {"unsupported", HTTP_UNPROCESSABLE},
    [STRATA_OVER_LIMIT] = {"over_limit", HTTP_TOO_LARGE},
    [STRATA_SYSTEM] = {"system", HTTP_SERVER_ERROR},
    [STRATA_TOOL_FAILED] = {"tool_failed", HTTP_UNPROCESSABLE},
    [STRATA_NO_MEMORY] = {"no_memory", HTTP_SERVER_ERROR},
    [STRATA_CANCELLED] = {"cancelled", HTTP_CONFLICT},
};

void exchange_init(HttpExchange *exchange, struct mg_connection *connection) {
    const struct mg_request_info *request = mg_get_request_info(connection);
    *exchange = (HttpExchange){.connection = connection,
                               .method = str_of(request->request_method),
                               .path = str_of(request->local_uri)};
}

void exchange_deinit(HttpExchange *exchange) {
    arena_deinit(&exchange->arena);
}

const char *exchange_header(const HttpExchange *exchange, const char *name) {
    return mg_get_header(exchange->connection, name);
}

const char *exchange_parameter(HttpExchange *exchange, const char *name) {
    Str query = str_of(mg_get_request_info(exchange->connection)->query_string);
    char *value = arena_allocate(&exchange->arena, query.size + 1, 1, 1);
    if (!value) return NULL;
    int size = mg_get_var(query.data, query.size, name, value, query.size + 1);
    return size > 0 ? value : NULL;
}

bool exchange_number(HttpExchange *exchange, const char *name, uint64_t *number, Error *error) {
    return str_to_decimal(str_of(exchange_parameter(exchange, name)), number) ||
           FAIL(error, STRATA_BAD_INPUT, "the parameter '%s' must be a number", name);
}

bool exchange_read_body(HttpExchange *exchange, Buffer *body, Error *error) {
    long long declared = mg_get_request_info(exchange->connection)->content_length;
    while (declared <= (long long)MAX_BODY_SIZE && body->size <= MAX_BODY_SIZE) {
        char piece[16 * KIB];
        int size = mg_read(exchange->connection, piece, sizeof piece);
        if (size <= 0) return true;
        buffer_bytes(body, piece, (size_t)size);
        if (body->failed) return FAIL_NO_MEMORY(error);
    }
    return FAIL(error, STRATA_OVER_LIMIT, "the text is longer than %zu MiB", MAX_BODY_SIZE / MIB);
}

static void send_head(HttpExchange *exchange, int status, const char *type, size_t size) {
    char length[48] = "";
    if (size != UNKNOWN_SIZE) snprintf(length, sizeof length, "Content-Length: %zu\r\n", size);
    mg_printf(exchange->connection, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s%s%s\r\n", status,
              mg_get_response_code_text(exchange->connection, status), type, length,
              status == HTTP_UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n" : "", common_headers);
}

void exchange_begin_stream(HttpExchange *exchange, const char *type) {
    send_head(exchange, HTTP_OK, type, UNKNOWN_SIZE);
}

bool exchange_write(HttpExchange *exchange, Str bytes) {
    return bytes.size == 0 ||
           mg_write(exchange->connection, bytes.data, bytes.size) == (int)bytes.size;
}

void exchange_reply(HttpExchange *exchange, const char *type, Str body) {
    send_head(exchange, HTTP_OK, type, body.size);
    exchange_write(exchange, body);
}

bool exchange_reply_json(HttpExchange *exchange, Buffer *body, Error *error) {
    buffer_char(body, '\n');
    bool whole = !body->failed && !exchange->arena.failed;
    if (whole) exchange_reply(exchange, JSON_TYPE, buffer_view(body));
    buffer_deinit(body);
    return whole || FAIL_NO_MEMORY(error);
}

void emit_error(Buffer *out, const Error *error) {
    json_open(out, "error", '{');
    json_put_text(out, "status", failures[error->status].name);
    advice_put_json(out, "message", error->message);
    /* A compiler's output quotes the user's code, which is not to be reworded. */
    if (error->status == STRATA_TOOL_FAILED) json_put_text(out, "detail", error->detail);
    else advice_put_json(out, "detail", error->detail);
    buffer_char(out, '}');
}

static void send_error(HttpExchange *exchange, int status, const Error *error) {
    Buffer body = {0};
    json_open(&body, NULL, '{');
    emit_error(&body, error);
    buffer_puts(&body, "}\n");
    if (body.failed) body.size = 0;
    send_head(exchange, status, JSON_TYPE, body.size);
    exchange_write(exchange, buffer_view(&body));
    buffer_deinit(&body);
}

void exchange_fail(HttpExchange *exchange, Error *error) {
    send_error(exchange, failures[error->status].http_status, error);
    strata_error_clear(error);
}

void exchange_refuse(HttpExchange *exchange, int status, const char *message) {
    Error error = {0};
    error_set(&error, STRATA_OK, "%s", message);
    send_error(exchange, status, &error);
}

size_t utf16_length(Str text) {
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        length += (size_t)((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return length;
}
