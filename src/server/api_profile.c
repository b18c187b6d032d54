/* /api/profile: the shares of the input's functions, where to start, and the flame graph. */
#include "server/api.h"

#include <strata/profile.h>

/* A narrower box is under a pixel wide even when its parent of 10% fills the window. */
#define LEAST_BOX_SHARE 0.005

typedef struct {
    const ApiRequest *request;
    const strata_profile *profile;
    bool is_binary;
    const strata_hot_module *module; /* the binary's, if the recording has it */
    Buffer out;
} Report;

/* Sources are matched by name, whichever module they were built into. */
static bool is_in_input(const Report *report, const strata_hot_function *function) {
    return function && function->linkage_name &&
           (!report->is_binary || function->module == report->module);
}

static void emit_functions(Report *report) {
    const strata_hot_function *function;
    json_open(&report->out, "functions", '[');
    for (uint32_t i = 0; (function = strata_profile_function(report->profile, i)); i++) {
        if (!is_in_input(report, function) || function->share <= 0) continue;
        json_open(&report->out, NULL, '{');
        json_put_text(&report->out, "symbol", function->linkage_name);
        json_put_real(&report->out, "share", function->share);
        buffer_char(&report->out, '}');
    }
    buffer_char(&report->out, ']');
}

/* The functions that hold the hottest loops. If those can't be found, the list is empty. */
static void emit_loop_hosts(Report *report) {
    strata_hot_loop_options options = {.size = sizeof options, .module = report->module};
    Task task = {.size = sizeof task, .cancel = report->request->cancel};
    strata_hot_loops *loops = strata_hot_loops_create(report->profile, &options, &task, NULL);
    const strata_hot_loop *loop;
    json_open(&report->out, "loop_hosts", '[');
    for (uint32_t i = 0; loops && (loop = strata_hot_loops_at(loops, i)); i++)
        if (is_in_input(report, loop->function))
            json_put_text(&report->out, NULL, loop->function->linkage_name);
    buffer_char(&report->out, ']');
    strata_hot_loops_destroy(loops);
}

static void emit_box(Report *report, const strata_flame_box *box) {
    Buffer *out = &report->out;
    const strata_hot_function *function = box->function;
    json_open(out, NULL, '{');
    json_put_text(out, "name", box->name);
    json_put_number(out, "depth", box->depth);
    json_put_real(out, "share", box->share);
    if (function && function->module) json_put_text(out, "module", function->module->name);
    json_put_flag(out, "inlined", function && function->host);
    if (is_in_input(report, function)) {
        json_put_text(out, "symbol", function->linkage_name);
        if (report->is_binary) json_put_address(out, "address", box->address);
    }
    buffer_char(out, '}');
}

static void emit_boxes(Report *report) {
    const strata_flame_box *box;
    json_open(&report->out, "boxes", '[');
    for (uint32_t i = 0; (box = strata_profile_box(report->profile, i)); i++)
        if (box->share >= LEAST_BOX_SHARE) emit_box(report, box);
    buffer_char(&report->out, ']');
}

bool api_profile(const ApiRequest *request, Error *error) {
    Report report = {request, request->options.profile,
                     .is_binary = snapshot_is_binary(request->snapshot)};
    if (!report.profile) return FAIL(error, STRATA_NOT_FOUND, "no --profile was given");
    Error problem = {0};
    if (report.is_binary)
        report.module =
            strata_profile_find_module(report.profile, request->watched->path, &problem);
    if (problem.status == STRATA_NO_MEMORY) return FAIL_NO_MEMORY(error);
    const strata_event *event = strata_profile_event(report.profile, 0);
    json_open(&report.out, NULL, '{');
    json_put_text(&report.out, "event", event ? event->name : "");
    json_put_number(&report.out, "samples", event ? event->samples : 0);
    emit_functions(&report);
    emit_loop_hosts(&report);
    emit_boxes(&report);
    buffer_char(&report.out, '}');
    return exchange_reply_json(request->exchange, &report.out, error);
}
