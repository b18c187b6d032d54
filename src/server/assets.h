/* The page's own files, which the build bundles from web/ into the program. */
#pragma once

#include "server/exchange.h"

void assets_serve(HttpExchange *exchange);
