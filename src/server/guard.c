#include "server/guard.h"

#include <stdio.h>
#include <sys/random.h>

bool guard_init(AccessGuard *guard, Error *error) {
    uint8_t bytes[sizeof guard->token / 2];
    if (getentropy(bytes, sizeof bytes) != 0) return FAIL_ERRNO(error, "drawing a token");
    for (size_t i = 0; i < sizeof bytes; i++) snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* Any other name could be one that a web site has pointed at 127.0.0.1. */
static bool is_loopback(Str host) {
    uint64_t port;
    if (!str_consume(&host, "127.0.0.1") && !str_consume(&host, "localhost")) return false;
    return host.size == 0 || (str_consume(&host, ":") && str_to_decimal(host, &port));
}

bool guard_is_local(const HttpExchange *exchange) {
    Str host = str_of(exchange_header(exchange, "Host"));
    Str origin = str_of(exchange_header(exchange, "Origin"));
    return is_loopback(host) &&
           (!origin.data || (str_consume(&origin, "http://") && str_equal(origin, host)));
}

/* Compares in constant time: it takes as long wherever the first wrong character is. */
static bool is_token(const AccessGuard *guard, Str given) {
    if (given.size != sizeof guard->token - 1) return false;
    volatile int difference = 0;
    for (size_t i = 0; i < given.size; i++) difference |= given.data[i] ^ guard->token[i];
    return difference == 0;
}

bool guard_has_token(const AccessGuard *guard, HttpExchange *exchange) {
    Str header = str_of(exchange_header(exchange, "Authorization"));
    return (str_consume(&header, "Bearer ") && is_token(guard, header)) ||
           is_token(guard, str_of(exchange_parameter(exchange, "token")));
}
