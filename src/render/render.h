/* Output that is handed to a strata_writer in pieces, for listings and for reports. */
#pragma once

#include "base/error.h"
#include "base/text/source.h"
#include "listing/listing.h"
#include "names/short.h"

#include <limits.h>
#include <strata/compare.h>

typedef struct {
    const Listing *listing;
    strata_render_options options;
    SourceFiles sources;
    ShortNames names; /* for whoever writes a table to fill in */
    Buffer out;
    strata_writer *write;
    void *context;
    Error *error;
    bool stopped; /* `error` says why */
    char folder[PATH_MAX];
} Renderer;

/* The current folder, which paths are shown from; empty if it is not known. */
const char *renderer_folder(Renderer *renderer);

/* Passes `out` on if enough has gathered. False once there is no point in going on. */
bool renderer_continue(Renderer *renderer);
/* Passes on the rest, and frees the renderer. */
bool renderer_finish(Renderer *renderer);

void render_text(Renderer *renderer);
void render_json(Renderer *renderer);
/* "name" and "short_name", unless `name` is NULL. */
void render_json_names(Buffer *out, const ShortNames *names, const char *name);
/* A member of an object, unless `summary` is NULL. */
void render_json_summary(Buffer *out, const char *key, const Summary *summary);

/* The text of a position's line, unless its file has changed since the code was compiled. */
static inline bool position_source_text(SourceFiles *sources, const Position *position, Str *text) {
    return position->source_state != STRATA_SOURCE_CHANGED &&
           source_line(sources, position->file, position->line, text);
}

/* "note", "passed", "missed" or "analysis". */
const char *note_kind_name(strata_note_kind kind);
/* "newer" or "changed"; NULL for a file that is as it was built. */
const char *source_state_name(strata_source_state state);
/* "same", "changed", "removed" or "added". */
const char *row_kind_name(strata_row_kind kind);
