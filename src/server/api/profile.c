/* /api/profile: the shares of the input's functions, where to start, and the flame graph. */
#include "server/api/api.h"

#include <strata/profile.h>

/* Boxes with a smaller percentage are not sent. They would be under a pixel wide even when a parent
 * of 10% fills the window. */
#define LEAST_BOX_SHARE 0.005

typedef struct {
    const ApiRequest *request;
    const strata_profile *profile;
    bool is_binary;
    const strata_hot_module *module; /* the binary's, if the recording has it */
    Buffer out;
} ProfileReply;

/* Whether a profile's function may be one of the input's. A binary's must be in its module, but
 * sources may have been built into any. */
static bool is_in_input(const ProfileReply *reply, const strata_hot_function *function) {
    return function && function->linkage_name &&
           (!reply->is_binary || function->module == reply->module);
}

/* What it takes to find a function in the list, and to open it. */
static void emit_code(Buffer *out, const strata_hot_function *function) {
    json_put_text(out, "symbol", function->linkage_name);
    json_put_text(out, "identity", function->identity);
    json_put_text(out, "file", function->file);
}

static void emit_functions(ProfileReply *reply) {
    const strata_hot_function *function;
    json_open(&reply->out, "functions", '[');
    for (uint32_t i = 0; (function = strata_profile_function(reply->profile, i)); i++) {
        if (!is_in_input(reply, function) || function->share <= 0) continue;
        json_open(&reply->out, NULL, '{');
        emit_code(&reply->out, function);
        json_put_real(&reply->out, "share", function->share);
        buffer_char(&reply->out, '}');
    }
    buffer_char(&reply->out, ']');
}

/* The functions that hold the hottest loops. If those can't be found, the list is empty. */
static void emit_loop_hosts(ProfileReply *reply) {
    strata_hot_loop_options options = {.size = sizeof options, .module = reply->module};
    Task task = {.size = sizeof task, .cancel = reply->request->cancel};
    strata_hot_loops *loops = strata_hot_loops_create(reply->profile, &options, &task, NULL);
    const strata_hot_loop *loop;
    json_open(&reply->out, "loop_hosts", '[');
    for (uint32_t i = 0; loops && (loop = strata_hot_loops_at(loops, i)); i++)
        if (is_in_input(reply, loop->function))
            json_put_text(&reply->out, NULL, loop->function->linkage_name);
    buffer_char(&reply->out, ']');
    json_open(&reply->out, "loops", '[');
    for (uint32_t i = 0; loops && (loop = strata_hot_loops_at(loops, i)); i++) {
        if (!is_in_input(reply, loop->function)) continue;
        json_open(&reply->out, NULL, '{');
        emit_code(&reply->out, loop->function);
        buffer_char(&reply->out, '}');
    }
    buffer_char(&reply->out, ']');
    strata_hot_loops_destroy(loops);
}

static void emit_box(ProfileReply *reply, const strata_flame_box *box) {
    Buffer *out = &reply->out;
    const strata_hot_function *function = box->function;
    json_open(out, NULL, '{');
    json_put_text(out, "name", box->name);
    json_put_number(out, "depth", box->depth);
    json_put_real(out, "share", box->share);
    if (function && function->module) json_put_text(out, "module", function->module->name);
    json_put_flag(out, "inlined", function && function->host);
    if (is_in_input(reply, function)) {
        emit_code(out, function);
        if (reply->is_binary) json_put_address(out, "address", box->address);
    }
    buffer_char(out, '}');
}

static void emit_boxes(ProfileReply *reply) {
    const strata_flame_box *box;
    json_open(&reply->out, "boxes", '[');
    for (uint32_t i = 0; (box = strata_profile_box(reply->profile, i)); i++)
        if (box->share >= LEAST_BOX_SHARE) emit_box(reply, box);
    buffer_char(&reply->out, ']');
}

bool api_profile(const ApiRequest *request, Error *error) {
    ProfileReply reply = {request, request->options.profile,
                          .is_binary = snapshot_is_binary(request->snapshot)};
    if (!request->profile)
        return FAIL(error, STRATA_NOT_FOUND, "`strata open` was given no --profile");
    const Error *failure = &request->profile->failure;
    if (!reply.profile) return FAIL(error, failure->status, "%s", failure->message);
    Error problem = {0};
    if (reply.is_binary)
        reply.module = strata_profile_find_module(reply.profile, request->watched->path, &problem);
    if (problem.status == STRATA_NO_MEMORY) return FAIL_NO_MEMORY(error);
    strata_error_clear(&problem);
    const strata_event *event = strata_profile_event(reply.profile, 0);
    json_open(&reply.out, NULL, '{');
    json_put_text(&reply.out, "event", event ? event->name : "");
    json_put_number(&reply.out, "samples", event ? event->samples : 0);
    emit_functions(&reply);
    emit_loop_hosts(&reply);
    emit_boxes(&reply);
    buffer_char(&reply.out, '}');
    return exchange_reply_json(request->exchange, &reply.out, error);
}
