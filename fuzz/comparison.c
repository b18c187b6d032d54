/* Diffs and rules. */
#include "listings.h"

#include <strata/compare.h>

static strata_input *open_text(Run *run, Str text, const char *name) {
    char path[256];
    Run saver = {.input = text, .folder = run->folder};
    strata_input *input =
        strata_input_create(run_save(&saver, name, path), NULL, &run->task, &run->error);
    run_check(run, input);
    return input;
}

/* The input less the lines that start with `other`, and less the signs. */
static strata_input *open_side(Run *run, char own, char other, const char *name) {
    Buffer text = {0};
    for (Str rest = run->input; rest.size;) {
        Str line = str_cut(&rest, '\n');
        if (line.size && line.data[0] == other) continue;
        buffer_str(&text, str_skip(line, line.size && line.data[0] == own));
        buffer_char(&text, '\n');
    }
    if (text.failed) run->out_of_memory = true;
    strata_input *input = open_text(run, buffer_view(&text), name);
    buffer_deinit(&text);
    return input;
}

static void compare(Run *run, strata_input *inputs[2]) {
    strata_change_list *list =
        strata_input_compare(inputs[0], NULL, inputs[1], NULL, NULL, &run->task, &run->error);
    if (run_check(run, list))
        run_check(run, strata_change_list_render(list, NULL, run_write, run, &run->error));
    strata_change_list_destroy(list);

    strata_listing *listings[2];
    for (size_t i = 0; i < 2; i++) {
        listings[i] = strata_input_view(inputs[i], NULL, NULL, &run->task, &run->error);
        run_check(run, listings[i]);
    }
    run_diff(run, listings[0], listings[1], true);
    run_diff(run, listings[0], listings[0], true);
    for (size_t i = 0; i < 2; i++) strata_listing_destroy(listings[i]);
}

static void check(Run *run, strata_input *input, const strata_rules *rules) {
    strata_verdict_list *list = strata_input_check(input, rules, NULL, &run->task, &run->error);
    run_check(run, list);
    const strata_verdict *verdict;
    for (size_t i = 0; list && (verdict = strata_verdict_list_at(list, i)); i++)
        digest_add_str(&run->output, str_of(verdict->message));
    strata_verdict_list_destroy(list);
}

static strata_rules *read_rules(Run *run, Str text) {
    strata_rules *rules = strata_rules_create("rules", text.data, text.size, &run->error);
    run_check(run, rules);
    return rules;
}

/* The input is two texts in one: a line that starts with `<` is only in the first, and one that
 * starts with `>` only in the second. They are IR if the first line is a comment of IR's. */
void feed_comparison(Run *run) {
    bool is_ir = str_starts_with(run->input, ";") || str_starts_with(run->input, "//");
    strata_input *inputs[] = {open_side(run, '<', '>', is_ir ? "before.ll" : "before.s"),
                              open_side(run, '>', '<', is_ir ? "after.ll" : "after.s")};
    if (inputs[0] && inputs[1]) compare(run, inputs);
    strata_rules *rules = read_rules(
        run, STR("f: vector-width >= 256\nf: no-calls\n*: inlined\nf: instructions <= 3"));
    if (inputs[0] && rules) check(run, inputs[0], rules);
    strata_rules_destroy(rules);
    for (size_t i = 0; i < 2; i++) strata_input_destroy(inputs[i]);
}

void feed_rules(Run *run) {
    static const char code[] = ".intel_syntax\n.file 1 \"a.c\"\n"
                               ".globl add, _ZNK8geometry3BoxIiE4areaEv\n"
                               "add:\n.loc 1 2\n.L1:\nvpaddd ymm0, ymm0, [rdi]\njne .L1\n"
                               "jmp _ZNK8geometry3BoxIiE4areaEv\n.size add, .-add\n"
                               "_ZNK8geometry3BoxIiE4areaEv:\nidiv esi\nret\n";
    strata_rules *rules = read_rules(run, run->input);
    strata_input *input = rules ? open_text(run, str_of(code), "checked.s") : NULL;
    if (input) check(run, input, rules);
    strata_input_destroy(input);
    strata_rules_destroy(rules);
}
