/* What the renderers of diffs share. */
#pragma once

#include "render/render.h"
#include "render/token_diff.h"
#include "reports/diff/changes.h"

typedef struct {
    Renderer renderer; /* for its output and its source files; it has no listing */
    strata_diff_render_options options;
    TokenDiff token_diff; /* for text in colour; else zeroed */
} DiffRenderer;

/* render_rows.c */
void render_rows(DiffRenderer *renderer, const Diff *diff, const Change *change);
/* render_json.c */
void render_diff_json(DiffRenderer *renderer, const Diff *diff);
void render_changes_json(DiffRenderer *renderer, const ChangeList *list);
