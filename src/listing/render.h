/* What the text and JSON renderers share. */
#pragma once

#include "base/error.h"
#include "base/source.h"
#include "listing/listing.h"

/* In JSON. One sample in ten million still shows. */
#define SHARE_DECIMALS 5

typedef struct {
    const Listing *listing;
    strata_render_options options;
    SourceFiles sources;
    Buffer out;
    strata_writer *write;
    void *context;
    Error *error;
    bool stopped; /* `error` says why */
} Renderer;

/* Passes `out` on if enough has gathered. False once there is no point in going on. */
bool renderer_continue(Renderer *renderer);

void render_text(Renderer *renderer);
void render_json(Renderer *renderer);

/* "note", "passed", "missed" or "analysis". */
const char *note_kind_name(strata_note_kind kind);
