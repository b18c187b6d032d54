/* The parsers of assembly, IR and pass logs. An input's first line is a comment, which stands for
 * what the user typed: a function, a FILE:LINE, a value or some text to blame. */
#include "listings.h"

#include "inputs/assembly/assembly.h"
#include "inputs/ir/module.h"
#include "inputs/ir/pass_log.h"

#include <stdio.h>
#include <strata/ir.h>

#define TYPED_SIZE 64

static const char *find_typed(const Run *run, char typed[static TYPED_SIZE]) {
    Str rest = run->input, line = str_cut(&rest, '\n');
    str_cut(&line, ' ');
    snprintf(typed, TYPED_SIZE, "%.*s", STR_ARG(line));
    return typed;
}

static bool check_tokens(void *context, const char *line, const strata_token *tokens,
                         size_t count) {
    (void)line;
    uint32_t end = 0;
    for (const strata_token *token = tokens; token < tokens + count; token++) {
        REQUIRE(token->size && token->offset == end);
        REQUIRE((token->kind == STRATA_TOKEN_SIMD) == (token->simd != STRATA_SIMD_NONE));
        REQUIRE((token->kind == STRATA_TOKEN_REGISTER) == (token->family != 0));
        end += token->size;
    }
    *(size_t *)context += end;
    return true;
}

void feed_tokens(Run *run) {
    Str text = run->input;
    strata_syntax recognized = STRATA_SYNTAX_GENERIC;
    run_check(run, strata_syntax_recognize(text.data, text.size, &recognized, &run->error));
    digest_add_number(&run->output, recognized);
    for (strata_syntax syntax = 0; strata_syntax_name(syntax); syntax++) {
        strata_tokenizer *tokenizer = strata_tokenizer_create(syntax, &run->error);
        if (!run_check(run, tokenizer)) continue;
        size_t covered = 0;
        if (run_check(run, strata_tokenize(tokenizer, text.data, text.size, check_tokens, &covered,
                                           &run->error)))
            REQUIRE(covered == text.size);
        strata_tokenizer_destroy(tokenizer);
    }
}

static void hear_function(void *context, const Function *function) {
    Run *run = context;
    if (function) digest_add_str(&run->output, str_of(function->linkage_name));
    else run->out_of_memory = true;
}

/* Between them, these have each option on and off. */
static const struct {
    bool has_target;
    ViewOptions view;
    strata_render_options render;
} showings[] = {
    {.has_target = false},
    {.view.plain = true, .render.color = true},
    {.has_target = true, .view.full_debug_info = true, .render.json = true},
    {.has_target = true, .render.color = true},
};

/* Shows whichever of the two is not NULL. */
static void show(Run *run, const Assembly *assembly, const IrModule *module) {
    char typed[TYPED_SIZE];
    for (size_t i = 0; i < COUNT_OF(showings); i++) {
        const ViewOptions *options = &showings[i].view;
        const char *text = showings[i].has_target ? find_typed(run, typed) : NULL;
        Target target;
        if (!run_check(run, target_parse(&target, text, &run->error))) return;
        Listing *listing = run_begin_listing(run, options);
        if (!listing) return;
        bool filled = assembly ? assembly_view(assembly, &target, NULL, listing, &run->error)
                               : ir_module_view(module, &target, options, listing, &run->error);
        listing = run_finish_listing(run, listing, filled);
        run_render(run, listing, showings[i].render);
        if (module) run_diff(run, listing, listing, false);
        strata_listing_destroy(listing);
    }
}

void feed_assembly(Run *run) {
    Assembly *assembly = assembly_create(run->input, "text", run->folder, &run->error);
    if (!run_check(run, assembly)) return;
    assembly_list(assembly, &(FunctionSink){hear_function, run});
    show(run, assembly, NULL);
    assembly_destroy(assembly);
}

static strata_ir_program *read_ir(Run *run, Str text) {
    strata_ir_program *program = strata_ir_read("text", text.data, text.size, NULL, &run->error);
    run_check(run, program);
    return program;
}

static void print_ir(Run *run, const strata_ir_program *program) {
    char typed[TYPED_SIZE];
    find_typed(run, typed);
    strata_ir_print_options whole = {sizeof whole, .renumber = true}, part = {.size = sizeof part};
    *(typed[0] == '%' ? &part.slice : &part.function) = typed;
    run_check(run, strata_ir_print(program, &whole, run_write, run, &run->error));
    run_check(run, strata_ir_print(program, &part, run_write, run, &run->error));
}

/* Two programs are compared by the targets `passes` and `comparison`. */
static void compare_with_itself(Run *run, const strata_ir_program *program) {
    strata_ir_diff *diff = strata_ir_diff_create(program, program, NULL, &run->task, &run->error);
    if (!run_check(run, diff)) return;
    strata_ir_counts counts = strata_ir_diff_counts(diff);
    REQUIRE(counts.added + counts.removed + counts.changed == 0);
    strata_ir_diff_destroy(diff);
}

void feed_ir(Run *run) {
    strata_ir_program *program = read_ir(run, run->input);
    if (!program) return;
    print_ir(run, program);
    compare_with_itself(run, program);
    strata_ir_program_destroy(program);

    IrModule *module = ir_module_create(run->input, "text", &run->task, &run->error);
    if (!run_check(run, module)) return;
    run_check(run, ir_module_list(module, &(FunctionSink){hear_function, run}, &run->error));
    show(run, NULL, module);
    ir_module_destroy(module);
}

static bool hear_change(void *context, const strata_ir_change *change, Error *error) {
    run_write(context, change->pass, strlen(change->pass), error);
    const strata_ir_diff_line *line;
    for (size_t i = 0; (line = strata_ir_diff_line_at(change->diff, i)); i++)
        run_write(context, line->text.data, line->text.size, error);
    return true;
}

static bool hear_event(void *context, const strata_ir_event *event, Error *error) {
    Str text = str_of(event->after ? event->after : event->before);
    return run_write(context, text.data, text.size, error);
}

void feed_passes(Run *run) {
    char path[256], typed[TYPED_SIZE];
    strata_ir_log_options options = {
        sizeof options,           .diffs = true,          .blame = find_typed(run, typed),
        .on_change = hear_change, .on_event = hear_event, .context = run};
    if (!typed[0]) options.blame = NULL;
    run_check(run, strata_ir_read_log(run_save(run, "passes.log", path), &options, NULL, &run->task,
                                      &run->error));

    Listing *listing = run_begin_listing(run, &(ViewOptions){.view = STRATA_VIEW_PASSES});
    if (!listing) return;
    listing = run_finish_listing(
        run, listing,
        pass_log_add_function(run->input, "log", STR("f"), listing, &run->task, &run->error));
    run_render(run, listing, (strata_render_options){0});
    strata_listing_destroy(listing);
}
