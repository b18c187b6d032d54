/* What the renderers of diffs share. */
#pragma once

#include "render/render.h"
#include "render/token_diff.h"
#include "reports/diff/inputs/changes.h"

typedef struct {
    Renderer renderer; /* for its output and its source files; it has no listing */
    strata_diff_render_options options;
    TokenDiff token_diff; /* for text in colour; else zeroed */
} DiffRenderer;

/* A function's name as the options want it. */
const char *diff_shown_name(const DiffRenderer *renderer, const char *name);

/* wording.c, for the terminal and Markdown alike. None of it has text of the user's. */
/* "+48", "-3" or "0". */
void append_growth(Buffer *out, uint64_t before, uint64_t after);
/* "5 lines changed, 2 added; +8 bytes, instructions 40 → 42" */
void change_describe(const Change *change, bool with_bytes, Buffer *out);
/* The same on several lines, with every measure that changed. */
void change_describe_fully(const Change *change, Buffer *out);
/* A few lines, each of which starts with `bullet`. */
void change_list_describe_totals(const ChangeList *list, const char *bullet, Buffer *out);

/* loops.c */
void render_loops(DiffRenderer *renderer, const Change *change);
/* "mix.c:12 from :40, main.c:7" */
void loop_append_place(Buffer *out, const LoopChange *change);
/* "scalar", "256-bit packed" */
void loop_append_kind(Buffer *out, const ComparedLoop *loop);
/* markdown.c */
void render_diff_markdown(DiffRenderer *renderer, const Diff *diff);
void render_changes_markdown(DiffRenderer *renderer, const ChangeList *list);
/* rows.c */
void render_rows(DiffRenderer *renderer, const Diff *diff, const Change *change);
/* json.c */
void render_diff_json(DiffRenderer *renderer, const Diff *diff);
void render_changes_json(DiffRenderer *renderer, const ChangeList *list);
