/* The loops as one JSON object, with each loop and each experiment on a line of its own. */
#include "base/text/json.h"
#include "reports/why/why.h"

static void put_insertions(Buffer *out, const ViewOptions *options) {
    json_open(out, "insertions", '[');
    for (size_t i = 0; i < options->insertion_count; i++) {
        const strata_insertion *insertion = &options->insertions[i];
        json_open(out, NULL, '{');
        json_put_text(out, "file", insertion->file);
        json_put_number(out, "line", insertion->line);
        json_put_number(out, "column", insertion->column);
        json_put_text(out, "text", insertion->text);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_experiment(Buffer *out, const Experiment *whole) {
    const strata_experiment *experiment = &whole->public;
    json_put_text(out, "change", experiment->change);
    if (experiment->flags) json_put_texts(out, "flags", experiment->flags);
    else json_put_texts(out, "with_flags", whole->flags);
    if (whole->remedies & REMEDY_BIT(OTHER_COMPILER))
        json_put_text(out, "compiler", experiment->options->compiler);
    if (experiment->options->insertion_count) put_insertions(out, experiment->options);
    json_put_bool(out, "vectorized", experiment->outcome == STRATA_OUTCOME_VECTORIZED);
    json_put_text(out, "outcome", strata_outcome_name(experiment->outcome));
    json_put_flag(out, "smallest", experiment->is_smallest);
    json_put_text(out, "safety", strata_safety_name(experiment->safety));
    json_put_text(out, "risk", experiment->risk);
    json_put_text(out, "remark", experiment->remark);
    json_put_count(out, "vector_bits", experiment->vector_bits);
    json_put_flag(out, "scalable", experiment->scalable);
    json_put_measure(out, "cycles_before", experiment->cycles_before);
    json_put_measure(out, "cycles_after", experiment->cycles_after);
    json_put_text(out, "timed_on", experiment->timed_on);
    json_put_flag(out, "counts_all_branches", experiment->counts_all_branches);
}

static void put_causes(Buffer *out, const ExplainedLoop *loop) {
    json_open(out, "causes", '[');
    for (size_t i = 0; i < loop->causes.count; i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "kind", strata_cause_kind_name(loop->causes.items[i].kind));
        json_put_text(out, "text", loop->causes.items[i].text);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_calls(Buffer *out, const ExplainedLoop *loop) {
    json_open(out, "calls", '[');
    for (size_t i = 0; i < loop->calls.count; i++) {
        const strata_why_call *call = &loop->calls.items[i];
        json_open(out, NULL, '{');
        json_put_text(out, "callee", call->callee);
        json_put_text(out, "file", call->file);
        json_put_count(out, "line", call->line);
        json_put_text(out, "reason", call->reason);
        json_put_text(out, "remark", call->remark);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_loop(Renderer *renderer, const ExplainedLoop *loop) {
    const strata_why_loop *public = &loop->public;
    Buffer *out = &renderer->out;
    json_put_text_or_null(out, "file", public->file);
    json_put_number(out, "line", public->line);
    json_put_count(out, "column", public->column);
    json_open(out, "function", '{');
    render_json_names(out, &renderer->names, public->function);
    json_put_text(out, "identity", public->identity);
    buffer_char(out, '}');
    json_put_text(out, "call_file", public->call_file);
    json_put_count(out, "call_line", public->call_line);
    json_put_text(out, "kind", loop_kind_name(public->kind));
    json_put_text(out, "outcome", strata_outcome_name(public->outcome));
    json_put_count(out, "vector_bits", public->vector_bits);
    json_put_flag(out, "scalable", public->scalable);
    json_put_text(out, "remark", public->remark);
    json_put_text(out, "reason", public->reason ? public->reason : "It is vectorised.");
    json_put_text(out, "fallback", public->fallback);
    put_causes(out, loop);
    put_calls(out, loop);
    json_put_text(out, "untried", public->untried);
    json_open(out, "experiments", '[');
    for (size_t i = 0; i < loop->experiments.count; i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        put_experiment(out, &loop->experiments.items[i]);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void why_write_json(const strata_why *why, Renderer *renderer) {
    Buffer *out = &renderer->out;
    buffer_char(out, '{');
    json_put_text(out, "compiler", why->compiler);
    json_open(out, "notes", '[');
    for (size_t i = 0; i < why->notes.count; i++) json_put_text(out, NULL, why->notes.items[i]);
    buffer_char(out, ']');
    json_open(out, "loops", '[');
    for (size_t i = 0; i < why->loops.count && renderer_continue(renderer); i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        put_loop(renderer, &why->loops.items[i]);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}
