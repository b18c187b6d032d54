/* The parsers of what compilers print, and of rules. */
#include "target.h"

#include <stdlib.h>
#include <strata/compare.h>
#include <strata/ir.h>
#include <strata/tokens.h>

static bool count_tokens(void *context, const char *line, const strata_token *tokens,
                         size_t count) {
    (void)line;
    for (size_t i = 0; i < count; i++) *(size_t *)context += tokens[i].size;
    return true;
}

void feed_tokens(Run *run) {
    strata_syntax recognized = STRATA_SYNTAX_GENERIC;
    run_check(run,
              strata_syntax_recognize(run->input.data, run->input.size, &recognized, &run->error));
    digest_add_number(&run->output, recognized);
    for (strata_syntax syntax = 0; strata_syntax_name(syntax); syntax++) {
        strata_tokenizer *tokenizer = strata_tokenizer_create(syntax, &run->error);
        if (!run_check(run, tokenizer)) continue;
        size_t covered = 0;
        bool whole = run_check(run, strata_tokenize(tokenizer, run->input.data, run->input.size,
                                                    count_tokens, &covered, &run->error));
        if (whole && covered != run->input.size) abort();
        strata_tokenizer_destroy(tokenizer);
    }
}

static void show(Run *run, strata_input *input, const char *target, bool json) {
    strata_listing *listing = strata_input_view(input, target, NULL, &run->task, &run->error);
    if (!run_check(run, listing)) return;
    strata_render_options options = {sizeof options, .json = json, .color = true};
    run_check(run, strata_listing_render(listing, &options, run_write, run, &run->error));
    strata_listing_destroy(listing);
}

static void list_and_show(Run *run, const char *name) {
    char path[256];
    strata_input *input =
        strata_input_create(run_save(run, name, path), NULL, &run->task, &run->error);
    if (!run_check(run, input)) return;
    strata_function_list *list = strata_input_list(input, NULL, NULL, &run->task, &run->error);
    const strata_function *first = run_check(run, list) ? strata_function_list_at(list, 0) : NULL;
    if (first) show(run, input, first->linkage_name, true);
    show(run, input, NULL, false);
    strata_function_list_destroy(list);
    strata_input_destroy(input);
}

void feed_assembly(Run *run) {
    list_and_show(run, "saved.s");
}

static strata_ir_program *read_ir(Run *run, Str text) {
    strata_ir_program *program =
        strata_ir_read("text", text.data, text.size, &run->task, &run->error);
    run_check(run, program);
    return program;
}

void feed_ir(Run *run) {
    strata_ir_program *program = read_ir(run, run->input);
    if (!program) return;
    strata_ir_print_options options = {sizeof options, .renumber = true};
    run_check(run, strata_ir_print(program, &options, run_write, run, &run->error));
    run_check(run, strata_ir_verify(program, &run->task, &run->error));

    strata_ir_program *shorter = read_ir(run, str_take(run->input, run->input.size * 3 / 4));
    if (shorter) {
        strata_ir_diff *diff =
            strata_ir_diff_create(program, shorter, NULL, &run->task, &run->error);
        if (run_check(run, diff))
            digest_add_number(&run->output, strata_ir_diff_counts(diff).removed);
        strata_ir_diff_destroy(diff);
    }
    bool is_llvm = str_is(str_of(strata_ir_form_name(strata_ir_program_form(program))), "llvm");
    strata_ir_program_destroy(shorter);
    strata_ir_program_destroy(program);
    list_and_show(run, is_llvm ? "saved.ll" : "saved.mlir");
}

void feed_passes(Run *run) {
    char path[256];
    strata_ir_log_options options = {sizeof options, .diffs = true, .blame = "add"};
    strata_ir_log_summary summary = {0};
    run_check(run, strata_ir_read_log(run_save(run, "passes.log", path), &options, &summary,
                                      &run->task, &run->error));
    digest_add_number(&run->output, summary.changes);
}

void feed_rules(Run *run) {
    strata_rules *rules =
        strata_rules_create("rules", run->input.data, run->input.size, &run->error);
    run_check(run, rules);
    strata_rules_destroy(rules);
}
