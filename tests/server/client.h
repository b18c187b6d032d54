/* Runs a real `strata open`, and talks to it through curl. */
#pragma once

#include "support/test.h"

#define CURL "curl -sS --noproxy '*' "
#define API CURL "-H \"Authorization: Bearer $TOKEN\" "

/* Waits until a file has something in it, and returns that. */
const char *await_file(const char *path);

/* Copies the fixtures here first. Commands then see its $ORIGIN and $TOKEN, and its process as
 * $SERVER. */
void start_server(const char *arguments);
/* Every test's teardown. The server must exit with 0, which under a sanitizer means that it raced
 * and leaked nowhere, and must have had nothing to complain of. */
int stop_server(void **state);

/* A path is what follows /api/. */
const char *api_get(const char *path);
/* What a jq filter makes of a reply, on one line. */
const char *api_query(const char *path, const char *filter);
long api_status(const char *path);
/* The status for any arguments of curl. */
long http_status(const char *arguments);

/* These take the parameters of /api/listing. */
const char *listing_id(const char *parameters);
const char *listing_text(const char *parameters);
