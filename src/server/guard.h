/* Who may talk to the server: our own page, and whoever has been given the token. */
#pragma once

#include "server/exchange.h"

typedef struct {
    char token[33];
} AccessGuard;

/* Draws a random token. */
bool guard_init(AccessGuard *guard, Error *error);

/* Whether a request is addressed to this machine and comes from no other site. The port may differ
 * from ours, as it does through `ssh -L`. */
bool guard_is_local(const HttpExchange *exchange);
/* Whether a request carries the token, as `?token=…` or in the header `Authorization: Bearer …`. */
bool guard_has_token(const AccessGuard *guard, HttpExchange *exchange);
