#include "reports/hot/report.h"

bool hot_report_source(HotReport *report, const strata_hot_line *line, Str *text) {
    return line->source_state != STRATA_SOURCE_CHANGED &&
           source_line(&report->renderer.sources, line->file, line->line, text);
}

static void report_folded(HotReport *report) {
    for (uint32_t i = 0; i < report->profile->boxes.count && renderer_continue(&report->renderer);
         i++)
        profile_fold_box(report->profile, i, &report->renderer.out);
}

static void add_short_names(HotReport *report) {
    const Profile *profile = report->profile;
    ShortNames *names = &report->renderer.names;
    for (size_t i = 0; i < profile->functions.count; i++)
        short_names_add(names, str_of(profile->functions.items[i]->public.name));
    for (size_t i = 0; i < profile->inlined.count; i++)
        short_names_add(names, str_of(profile->inlined.items[i]->public.name));
}

bool strata_profile_render(const strata_profile *profile,
                           const strata_profile_render_options *options, strata_writer *write,
                           void *context, strata_error *error) {
    HotReport report = {profile, .renderer = {.write = write, .context = context, .error = error}};
    copy_sized_struct(&report.options, sizeof report.options, options);
    if (report.options.limit == 0) report.options.limit = UINT32_MAX;
    if (report.options.format == STRATA_PROFILE_JSON ||
        !(report.options.details & STRATA_DETAIL_FULL_NAMES))
        add_short_names(&report);
    if (report.options.format == STRATA_PROFILE_FOLDED) report_folded(&report);
    else if (report.options.format == STRATA_PROFILE_JSON) hot_report_json(&report);
    else hot_report_text(&report);
    return renderer_finish(&report.renderer);
}
