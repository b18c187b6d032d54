/* An input, and the reports on it. Each is rendered in every form at once: a listing quotes source
 * files, which may be edited before anyone prints it. */
#include "native/functions.h"

#include "base/text/encoding.h"
#include "frontend/comparison.h"

#include <strata/graph.h>
#include <strata/layout.h>
#include <strata/size.h>
#include <strata/why.h>

static void destroy(void *input) {
    strata_input_destroy(input);
}

/* It may own locks on the cache, and temporary folders. */
const HandleKind input_kind = {"input", destroy, .survives_fork = false};

static PyObject *input_create(PyObject *Py_UNUSED(module), PyObject *arguments,
                              PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    const char *path = option_needed_text(&call, "path"), *revision = option_text(&call, "rev");
    strata_input_options options = {.size = sizeof options};
    options.debug_folders = option_list(&call, "debug_dirs");
    options.timeout_seconds = option_number(&call, "timeout", INT32_MAX / 1000);
    options.copy_files = option_flag(&call, "copy_files");
    options.packages = option_list(&call, "packages");
    options.features = option_list(&call, "features");
    options.profile_name = option_text(&call, "profile_name");
    options.cargo_flags = option_list(&call, "cargo_flags");
    options.architecture = option_text(&call, "arch");
    strata_input *input = NULL;
    if (call_start(&call))
        input = revision
                    ? strata_input_create_revision(path, revision, &options, call.task, &call.error)
                    : strata_input_create(path, &options, call.task, &call.error);
    return call_finish(&call, input) ? handle_create(&input_kind, input) : NULL;
}

static PyObject *input_kind_name(PyObject *Py_UNUSED(module), PyObject *capsule) {
    Handle *handle = handle_of(capsule, &input_kind);
    return handle ? PyUnicode_FromString(strata_input_kind(handle->object)) : NULL;
}

static PyObject *input_changed(PyObject *Py_UNUSED(module), PyObject *arguments,
                               PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    bool started = call_start(&call), changed = started && strata_input_changed(input);
    return call_finish(&call, started) ? PyBool_FromLong(changed) : NULL;
}

static strata_render_options options_of_rendering(Call *call) {
    return (strata_render_options){sizeof(strata_render_options),
                                   .details = options_of_names(call)};
}

/* Begins the text for the next form, and sets `options` for it. False after the last. */
static bool next_form(Call *call, strata_render_options *options) {
    if (call->text_count == FORM_COUNT) return false;
    options->color = call->text_count == FORM_COLOR;
    options->json = call->text_count == FORM_JSON;
    call_add_text(call);
    return true;
}

static PyObject *functions(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    const char *pattern = option_text(&call, "pattern"), *orders[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(orders); i++)
        orders[i] = strata_function_order_name((strata_function_order)i);
    strata_function_order order = (strata_function_order)option_choice(&call, "sort", orders);
    strata_view_options build = options_of_build(&call);
    strata_render_options render = options_of_rendering(&call);
    render.whole = true;
    strata_function_list *list =
        call_start(&call) ? strata_input_list(input, pattern, &build, call.task, &call.error)
                          : NULL;
    if (list) strata_function_list_sort(list, order);
    bool done = list;
    while (done && next_form(&call, &render))
        done = strata_function_list_render(list, &render, call_write, &call, &call.error);
    strata_function_list_destroy(list);
    return call_finish_with_texts(&call, done);
}

/* With the option `graph`, the one text is DOT. */
static PyObject *show(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    const char *target = option_text(&call, "target"), *identity = option_text(&call, "identity");
    ProfileRequest recording = options_of_profile(&call);
    strata_view_options view = options_of_view(&call);
    view.mca = option_flag(&call, "mca");
    bool is_graph = option_flag(&call, "graph");
    if (!option_flag(&call, "variables"))
        view.omissions |= STRATA_OMIT_VARIABLES | STRATA_OMIT_VARIABLE_DEBUG_INFO;
    if (is_graph) view.omissions |= STRATA_OMIT_VARIABLES;
    strata_render_options render = options_of_rendering(&call);
    render.whole = option_flag(&call, "whole");
    render.hot = option_flag(&call, "hot");

    strata_profile *profile = NULL;
    strata_listing *listing = NULL;
    if (call_start(&call) && profile_request_open(&call, &recording, &profile)) {
        view.profile = profile;
        listing = identity ? strata_input_view_identity(input, identity, NULL, &view, call.task,
                                                        &call.error)
                           : strata_input_view(input, target, &view, call.task, &call.error);
    }
    bool done = listing;
    if (done && is_graph) {
        call_add_text(&call);
        done = strata_listing_render_graph(listing, &render, call_write, &call, &call.error);
    }
    while (done && !is_graph && next_form(&call, &render))
        done = strata_listing_render(listing, &render, call_write, &call, &call.error);
    strata_listing_destroy(listing);
    strata_profile_destroy(profile);
    return call_finish_with_texts(&call, done);
}

static PyObject *why(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    const char *target = option_needed_text(&call, "target");
    strata_view_options build = options_of_build(&call);
    strata_why_options options = {sizeof options, &build,
                                  .omit_experiments = !option_flag(&call, "experiments")};
    options.identity = option_text(&call, "identity");
    strata_render_options render = options_of_rendering(&call);
    render.whole = option_flag(&call, "whole");
    strata_why *found = call_start(&call)
                            ? strata_why_create(input, target, &options, call.task, &call.error)
                            : NULL;
    bool done = found;
    while (done && next_form(&call, &render))
        done = strata_why_render(found, &render, call_write, &call, &call.error);
    strata_why_destroy(found);
    return call_finish_with_texts(&call, done);
}

/* The fourth text is Markdown. */
static PyObject *diff(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    CodeComparison comparison = {.target = option_text(&call, "target")};
    comparison.identity = option_text(&call, "identity");
    comparison.before.input = option_handle(&call, "before", &input_kind);
    comparison.after.input = option_handle(&call, "after", &input_kind);
    comparison.before.options = options_of_view_in(&call, "before_options");
    comparison.after.options = options_of_view_in(&call, "after_options");
    comparison.before.options.mca = comparison.after.options.mca = option_flag(&call, "mca");
    comparison.ignore_registers = option_flag(&call, "ignore_registers");
    strata_diff_render_options render = {sizeof render, .details = options_of_names(&call)};
    render.whole = option_flag(&call, "whole");
    render.width = option_number(&call, "width", DIFF_MAX_WIDTH);
    render.before_name = option_text(&call, "before_name");
    render.after_name = option_text(&call, "after_name");
    bool done = call_start(&call) && code_comparison_run(&comparison, call.task, &call.error);
    for (ReportForm form = 0; done && form <= FORM_COUNT; form++) {
        render.color = form == FORM_COLOR;
        render.json = form == FORM_JSON;
        render.markdown = form == FORM_COUNT;
        call_add_text(&call);
        done = code_comparison_render(&comparison, &render, call_write, &call, &call.error);
    }
    code_comparison_deinit(&comparison);
    return call_finish_with_texts(&call, done);
}

static PyObject *check(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    Str text = option_bytes(&call, "rules");
    strata_view_options view = options_of_view(&call);
    strata_verdict_render_options render = {sizeof render, .details = options_of_names(&call)};
    const char *name = render.rules_name = option_needed_text(&call, "name");
    render.verbose = option_flag(&call, "verbose");
    strata_rules *rules = call_start(&call) && text_check_encoding(text, name, &call.error)
                              ? strata_rules_create(name, text.data, text.size, &call.error)
                              : NULL;
    strata_verdict_list *list =
        rules ? strata_input_check(input, rules, &view, call.task, &call.error) : NULL;
    if (list && !strata_verdict_list_at(list, 0)) task_warn(call.task, "%s has no rules", name);
    bool done = list;
    for (ReportForm form = 0; done && form < FORM_COUNT; form++) {
        render.color = form == FORM_COLOR;
        render.json = form == FORM_JSON;
        call_add_text(&call);
        done = strata_verdict_list_render(list, &render, call_write, &call, &call.error);
    }
    strata_verdict_list_destroy(list);
    strata_rules_destroy(rules);
    return call_finish_with_texts(&call, done);
}

static strata_sizes *measure(Call *call, strata_input *input, strata_input *later,
                             const strata_size_options *options) {
    strata_sizes *first = strata_sizes_create(input, options, call->task, &call->error);
    if (!first || !later) return first;
    strata_sizes *second = strata_sizes_create(later, options, call->task, &call->error);
    strata_sizes *growth = second ? strata_sizes_compare(first, second, &call->error) : NULL;
    strata_sizes_destroy(first);
    strata_sizes_destroy(second);
    return growth;
}

static PyObject *size(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    strata_input *later = option_handle_or_none(&call, "other", &input_kind);
    strata_view_options build = options_of_build(&call);
    const char *groupings[16] = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(groupings); i++)
        groupings[i] = strata_size_grouping_name((strata_size_grouping)i);
    strata_size_options options = {sizeof options, .build = &build};
    options.by = (strata_size_grouping)option_choice(&call, "by", groupings);
    options.depth = option_number(&call, "depth", UINT32_MAX);
    uint32_t top = option_number(&call, "top", UINT32_MAX);
    strata_render_options render = options_of_rendering(&call);
    strata_sizes *sizes = call_start(&call) ? measure(&call, input, later, &options) : NULL;
    bool done = sizes;
    while (done && next_form(&call, &render))
        done = strata_sizes_render(sizes, render.json ? 0 : top, &render, call_write, &call,
                                   &call.error);
    strata_sizes_destroy(sizes);
    return call_finish_with_texts(&call, done);
}

static PyObject *layout(PyObject *Py_UNUSED(module), PyObject *arguments, PyObject *keywords) {
    Call call;
    call_init(&call, arguments, keywords);
    strata_input *input = option_handle(&call, "input", &input_kind);
    const char *type = option_needed_text(&call, "type");
    ProfileRequest recording = options_of_profile(&call);
    strata_view_options build = options_of_build(&call);
    strata_layout_options options = {sizeof options, option_number(&call, "cache_line", INT32_MAX),
                                     .build = &build};
    strata_render_options render = options_of_rendering(&call);
    strata_profile *profile = NULL;
    bool done = call_start(&call) && profile_request_open(&call, &recording, &profile);
    options.profile = profile;
    strata_layout *found =
        done ? strata_layout_create(input, type, &options, call.task, &call.error) : NULL;
    done = found;
    while (done && next_form(&call, &render))
        done = strata_layout_render(found, &render, call_write, &call, &call.error);
    strata_layout_destroy(found);
    strata_profile_destroy(profile);
    return call_finish_with_texts(&call, done);
}

PyMethodDef input_functions[] = {
    CALL_FUNCTION(input_create),
    {"input_kind", input_kind_name, METH_O, NULL},
    CALL_FUNCTION(input_changed),
    CALL_FUNCTION(functions),
    CALL_FUNCTION(show),
    CALL_FUNCTION(why),
    CALL_FUNCTION(diff),
    CALL_FUNCTION(check),
    CALL_FUNCTION(size),
    CALL_FUNCTION(layout),
    {0},
};
