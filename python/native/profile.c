/* A recording's report, and two recordings compared. */
#include "native/functions.h"

#include "frontend/hot_tables.h"

#include <strata/profile_diff.h>

ProfileRequest options_of_profile(Call *call) {
    ProfileRequest request = {option_text(call, "profile"), .options.size = sizeof request.options};
    request.options.event = option_text(call, "event");
    request.options.debug_folders = option_list(call, "debug_dirs");
    return request;
}

bool profile_request_open(Call *call, const ProfileRequest *request, strata_profile **profile) {
    *profile = request->path ? strata_profile_create(request->path, &request->options, call->task,
                                                     &call->error)
                             : NULL;
    return !request->path || *profile;
}

/* Begins the text for the next form, and sets `options` for it. JSON has every row. */
static void begin_form(Call *call, uint32_t top, strata_profile_render_options *options) {
    options->color = call->text_count == FORM_COLOR;
    options->format = call->text_count == FORM_JSON    ? STRATA_PROFILE_JSON
                      : call->text_count == FORM_COUNT ? STRATA_PROFILE_FOLDED
                                                       : STRATA_PROFILE_TEXT;
    options->limit = options->format == STRATA_PROFILE_TEXT ? top : 0;
    call_add_text(call);
}

/* The fourth text is the folded stacks. */
static PyObject *hot(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    ProfileRequest recording = options_of_profile(&call);
    strata_view_options build = options_of_build(&call);
    HotTables tables = {option_number(&call, "top", UINT32_MAX), .build = &build};
    tables.omits_members = !option_flag(&call, "variables");
    tables.project = option_handle_or_none(&call, "project", &input_kind);
    strata_profile_render_options render = {sizeof render, .details = options_of_names(&call)};
    if (option_flag(&call, "library_lines")) render.details |= STRATA_DETAIL_LIBRARY_LINES;
    strata_profile *profile = NULL;
    bool done = call_start(&call) && profile_request_open(&call, &recording, &profile) &&
                hot_tables_find(&tables, profile, call.task, &call.error);
    render.loops = tables.loops;
    render.members = tables.members;
    while (done && call.text_count <= FORM_COUNT) {
        begin_form(&call, tables.limit, &render);
        done = strata_profile_render(profile, &render, call_write, &call, &call.error);
    }
    hot_tables_deinit(&tables);
    strata_profile_destroy(profile);
    return call_finish_with_texts(&call, done);
}

static PyObject *hot_diff(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    ProfileRequest first = options_of_profile(&call), second = first;
    second.path = option_needed_text(&call, "after");
    uint32_t top = option_number(&call, "top", UINT32_MAX);
    strata_profile_render_options render = {sizeof render, .details = options_of_names(&call)};
    strata_profile *before = NULL, *after = NULL;
    strata_profile_diff *diff =
        call_start(&call) && profile_request_open(&call, &first, &before) &&
                profile_request_open(&call, &second, &after)
            ? strata_profile_diff_create(before, after, call.task, &call.error)
            : NULL;
    bool done = diff;
    while (done && call.text_count < FORM_COUNT) {
        begin_form(&call, top, &render);
        done = strata_profile_diff_render(diff, &render, call_write, &call, &call.error);
    }
    strata_profile_diff_destroy(diff);
    strata_profile_destroy(after);
    strata_profile_destroy(before);
    return call_finish_with_texts(&call, done);
}

PyMethodDef profile_functions[] = {CALL_FUNCTION(hot), CALL_FUNCTION(hot_diff), {0}};
