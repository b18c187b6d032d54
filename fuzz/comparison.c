/* Diffs and rules. The input, saved assembly or LLVM IR, is compared with an edit of itself. */
#include "target.h"

#include "base/buffer.h"

#include <strata/compare.h>

static const char rules_text[] = "*: vectorized\n*: no-calls\n*: inlined\n*: instructions <= 3\n"
                                 "*: lacks add|mov\nmissing: inlined\n";

static strata_input *open_text(Run *run, Str text, const char *name) {
    char path[256];
    Run saver = {.input = text, .folder = run->folder};
    strata_input *input =
        strata_input_create(run_save(&saver, name, path), NULL, &run->task, &run->error);
    run_check(run, input);
    return input;
}

static void diff_function(Run *run, strata_input *inputs[2], const char *name) {
    strata_listing *listings[2];
    for (size_t i = 0; i < 2; i++) {
        listings[i] = strata_input_view(inputs[i], name, NULL, &run->task, &run->error);
        run_check(run, listings[i]);
    }
    strata_diff_options options = {sizeof options, .ignore_registers = true};
    strata_diff *diff = NULL;
    if (listings[0] && listings[1]) {
        diff = strata_diff_create(listings[0], listings[1], &options, &run->task, &run->error);
        run_check(run, diff);
    }
    for (unsigned form = 0; diff && form < 3; form++) {
        strata_diff_render_options render = {sizeof render, .json = form == 2, .width = form * 80};
        run_check(run, strata_diff_render(diff, &render, run_write, run, &run->error));
    }
    strata_diff_destroy(diff);
    for (size_t i = 0; i < 2; i++) strata_listing_destroy(listings[i]);
}

static void compare(Run *run, strata_input *inputs[2]) {
    strata_change_list *list =
        strata_input_compare(inputs[0], NULL, inputs[1], NULL, NULL, &run->task, &run->error);
    if (!run_check(run, list)) return;
    run_check(run, strata_change_list_render(list, NULL, run_write, run, &run->error));
    const strata_change *first = strata_change_list_at(list, 0);
    diff_function(run, inputs, first ? first->linkage_name : NULL);
    strata_change_list_destroy(list);
}

static void check(Run *run, strata_input *input) {
    strata_rules *rules = strata_rules_create("rules", rules_text, strlen(rules_text), &run->error);
    if (!run_check(run, rules)) return;
    strata_verdict_list *list = strata_input_check(input, rules, NULL, &run->task, &run->error);
    run_check(run, list);
    const strata_verdict *verdict;
    for (size_t i = 0; list && (verdict = strata_verdict_list_at(list, i)); i++)
        digest_add_str(&run->output, str_of(verdict->message));
    strata_verdict_list_destroy(list);
    strata_rules_destroy(rules);
}

void feed_comparison(Run *run) {
    Str text = run->input, rest = str_skip(text, str_find(text, STR("add")));
    Buffer edited = {0};
    buffer_str(&edited, str_take(text, text.size - rest.size));
    buffer_puts(&edited, "sub");
    buffer_str(&edited, str_skip(rest, strlen("add")));
    bool is_ir = str_contains(text, "\ndefine ");
    strata_input *inputs[] = {open_text(run, text, is_ir ? "before.ll" : "before.s"),
                              open_text(run, buffer_view(&edited), is_ir ? "after.ll" : "after.s")};
    if (edited.failed) run->out_of_memory = true;
    if (inputs[0] && inputs[1]) compare(run, inputs);
    if (inputs[0]) check(run, inputs[0]);
    for (size_t i = 0; i < 2; i++) strata_input_destroy(inputs[i]);
    buffer_deinit(&edited);
}
