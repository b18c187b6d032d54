/* One HTTP request and its reply. Each connection is closed after one. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#define MAX_BODY_SIZE MIB
#define JSON_TYPE "application/json"
#define TEXT_TYPE "text/plain; charset=utf-8"

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_UNPROCESSABLE = 422,
    HTTP_SERVER_ERROR = 500,
};

typedef struct {
    struct mg_connection *connection;
    Str method, path;
    Arena arena; /* for whatever lasts as long as the request */
} HttpExchange;

void exchange_init(HttpExchange *exchange, struct mg_connection *connection);
void exchange_deinit(HttpExchange *exchange);

/* These are NULL if the request has none. An empty parameter is none. */
const char *exchange_header(const HttpExchange *exchange, const char *name);
const char *exchange_parameter(HttpExchange *exchange, const char *name);
/* A parameter that must be there. */
bool exchange_number(HttpExchange *exchange, const char *name, uint64_t *number, Error *error);
bool exchange_read_body(HttpExchange *exchange, Buffer *body, Error *error);

void exchange_reply(HttpExchange *exchange, const char *type, Str body);
/* Replies with `body` and frees it. Fails, having sent nothing, if it is not whole. */
bool exchange_reply_json(HttpExchange *exchange, Buffer *body, Error *error);
/* Starts a reply whose size is not known. Writing is false once the client has gone. */
void exchange_begin_stream(HttpExchange *exchange, const char *type);
bool exchange_write(HttpExchange *exchange, Str bytes);

/* These reply with {"error": {...}}. The first clears the error. */
void exchange_fail(HttpExchange *exchange, Error *error);
void exchange_refuse(HttpExchange *exchange, int status, const char *message);
/* Writes that "error" member. */
void emit_error(Buffer *out, const Error *error);

/* How many UTF-16 units a text takes, which is what the page's offsets count. */
size_t utf16_length(Str text);
