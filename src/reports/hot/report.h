/* What the text and JSON forms of a profile share. */
#pragma once

#include "profile/profile.h"
#include "render/render.h"

typedef struct {
    const Profile *profile;
    strata_profile_render_options options; /* `limit` is never 0 */
    Renderer renderer;
} HotReport;

void hot_report_text(HotReport *report);
void hot_report_json(HotReport *report);

/* The text of a hot line, unless the file has changed since it was compiled. */
bool hot_report_source(HotReport *report, const strata_hot_line *line, Str *text);
