/* /api/input, /api/generation and /api/progress: what is open, what can be asked of it, and what is
 * happening to it. */
#include "server/advice.h"
#include "server/api/api.h"

#include <limits.h>

static void emit_names(Buffer *out, const char *key, const ChoiceList *list) {
    json_open(out, key, '[');
    for (size_t i = 0; i < list->count; i++) json_put_text(out, NULL, list->names[i]);
    buffer_char(out, ']');
}

static void emit_choices(Buffer *out, const OptionChoices *choices) {
    json_open(out, "choices", '{');
    emit_names(out, "compiler", &choices->compilers);
    emit_names(out, "cpu", &choices->cpus);
    emit_names(out, "opt", &choices->levels);
    buffer_char(out, '}');

    strata_cpu cpu = {.size = sizeof cpu};
    json_open(out, "cpus", '{');
    for (size_t i = 0; strata_cpu_at(i, &cpu); i++) json_put_text(out, cpu.name, cpu.description);
    buffer_char(out, '}');
}

static const char *or_auto(const char *choice) {
    return choice ? choice : "auto";
}

static void emit_defaults(Buffer *out, const strata_view_options *options) {
    json_open(out, "defaults", '{');
    json_put_text(out, "compiler", or_auto(options->compiler));
    json_put_text(out, "cpu", or_auto(options->cpu));
    json_put_text(out, "opt", or_auto(options->optimization));
    json_put_text(out, "safety", options->safety_checks ? "on" : "off");
    json_put_text(out, "syntax", "intel");
    buffer_char(out, '}');
}

/* Why a view is not offered, or NULL. Given a CPU, the input may let clang stand in for gcc, and so
 * offer clang's views. The page should offer only those of the compiler in its toolbar, so this
 * also asks without the CPU. */
static const char *lack_of_view(strata_input *input, strata_view_options options) {
    const char *lack = strata_input_lacks_view(input, &options);
    options.cpu = NULL;
    return lack ? lack : strata_input_lacks_view(input, &options);
}

static const char *lack_of_option(const ApiRequest *request, strata_option option) {
    const char *lack = strata_input_lacks_option(request->snapshot->input, option);
    if (lack || option != STRATA_OPTION_COMPILER) return lack;
    Str first = str_of(strata_input_file(request->snapshot->input, 0));
    return str_ends_with(first, ".rs") || str_ends_with(first, ".cs") ||
                   str_ends_with(first, "Cargo.toml")
               ? "the page offers only C and C++ compilers; restart `strata open` with --compiler"
               : NULL;
}

static void emit_lacks(Buffer *out, const ApiRequest *request) {
    strata_input *input = request->snapshot->input;
    strata_view_options options = request->options;
    static const char *const option_names[] = {
        [STRATA_OPTION_SYNTAX] = "syntax",    [STRATA_OPTION_SAFETY_CHECKS] = "safety",
        [STRATA_OPTION_CPU] = "cpu",          [STRATA_OPTION_COMPILER] = "compiler",
        [STRATA_OPTION_OPTIMIZATION] = "opt",
    };
    json_open(out, "lacks", '{');
    for (options.view = 0; strata_view_name(options.view); options.view++)
        advice_put_json(out, strata_view_name(options.view), lack_of_view(input, options));
    for (strata_option option = 0; option < COUNT_OF(option_names); option++)
        advice_put_json(out, option_names[option], lack_of_option(request, option));
    buffer_char(out, '}');
}

bool api_input(const ApiRequest *request, Error *error) {
    const char *path = request->watched->path;
    char absolute[PATH_MAX];
    Buffer out = {0};
    json_open(&out, NULL, '{');
    json_put_text(&out, "path", realpath(path, absolute) ? absolute : path);
    json_put_text(&out, "kind", strata_input_kind(request->snapshot->input));
    json_put_text(&out, "baseline", request->state->baseline.path);
    json_put_text(&out, "revision", request->state->baseline.revision);
    json_put_text(&out, "commit", request->state->baseline.commit);
    json_put_flag(&out, "has_profile", request->profile);
    emit_choices(&out, &request->state->choices);
    emit_defaults(&out, &request->state->choices.defaults);
    emit_lacks(&out, request);
    buffer_char(&out, '}');
    return exchange_reply_json(request->exchange, &out, error);
}

bool api_generation(const ApiRequest *request, Error *error) {
    ServerState *state = request->state;
    InputSnapshot *snapshot = watched_input_acquire(&state->input, error);
    if (!snapshot) return false;
    uint64_t generation = snapshot->generation + watched_profile_generation(&state->profile);
    snapshot_release(snapshot);
    if (state->baseline.path) generation += watched_input_generation(&state->baseline);
    Buffer out = {0};
    json_open(&out, NULL, '{');
    json_put_number(&out, "generation", generation);
    buffer_char(&out, '}');
    return exchange_reply_json(request->exchange, &out, error);
}

bool api_progress(const ApiRequest *request, Error *error) {
    Buffer out = {0};
    json_open(&out, NULL, '{');
    jobs_write_progress(&request->state->jobs, exchange_parameter(request->exchange, "of"), &out);
    buffer_char(&out, '}');
    return exchange_reply_json(request->exchange, &out, error);
}
