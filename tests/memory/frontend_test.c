/* What the program and the Python package do around the library's calls, while memory runs out. */
#include "frontend/comparison.h"
#include "frontend/hot_tables.h"
#include "frontend/ir_output.h"
#include "frontend/log_filter.h"
#include "memory/trial.h"
#include "profile/recordings.h"

#define MOST_FAILURES 60

typedef struct {
    const char *log;
    bool json;
} LogCase;

/* A look-up can't fail, so there it is a warning that says that memory ran out. */
static void hear(void *context, const char *message) {
    if (strstr(message, "memory")) *(bool *)context = true;
}

static void filter_log(Trial *trial) {
    const LogCase *subject = trial->subject;
    Error *error = &trial->error;
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, error);
    if (!trial_judge(trial, symbolizer)) return;
    bool ran_out = false;
    LogFilterOptions options = {
        {sizeof options.tracer, .binaries = (const char *[]){"fault", NULL}},
        .json = subject->json,
        .shows_source = true,
        .write = trial_write,
        .write_context = trial,
        .task = &(Task){sizeof(Task), .warn = hear, .context = &ran_out}};
    LogFilter filter;
    Str log = str_of(subject->log);
    bool done = log_filter_init(&filter, symbolizer, &options, error) &&
                log_filter_take(&filter, log, log.size, error) &&
                log_filter_finish(&filter, "log", error);
    const char *warning;
    for (size_t i = 0; (warning = strata_symbolizer_warning(symbolizer, i)); i++)
        hear(&ran_out, warning);
    trial_judge(trial, done && (!ran_out || FAIL_NO_MEMORY(error)));
    log_filter_deinit(&filter);
    strata_symbolizer_destroy(symbolizer);
}

static void a_crash(void **state) {
    (void)state;
    run("gcc -O1 -g $FIXTURES/layout/fault.c -o fault");
    const char *log =
        run("nm fault | awk '$3 == \"successor\" { print \"#00 pc\", $1, \" /app/fault\" }' | "
            "tee log");
    assert_contains(run("strata trace log --binary fault"), ", reading node->next");
    for (int json = 0; json < 2; json++)
        try_failures(filter_log, &(LogCase){log, json}, MOST_FAILURES);
}

static void compare_function(Trial *trial) {
    Error *error = &trial->error;
    strata_view_options options = {.size = sizeof options};
    CodeComparison comparison = {
        {trial_input(trial, strata_input_create("1.o", NULL, NULL, error)), .options = options},
        {trial_input(trial, strata_input_create("3.o", NULL, NULL, error)), .options = options},
        .target = trial->subject,
        .ignore_registers = true};
    bool is_made = comparison.before.input && comparison.after.input &&
                   trial_judge(trial, code_comparison_run(&comparison, &trial->task, error));
    for (int form = 0; is_made && form < 3; form++) {
        strata_diff_render_options how = {sizeof how, .json = form == 1, .markdown = form == 2};
        trial_judge(trial, code_comparison_render(&comparison, &how, trial_write, trial, error));
    }
    code_comparison_deinit(&comparison);
    strata_input_destroy(comparison.before.input);
    strata_input_destroy(comparison.after.input);
}

static void a_loop_that_is_vectorized(void **state) {
    (void)state;
    run("for level in 1 3; do gcc -g -O$level -c $FIXTURES/server/kernels.c -o $level.o; done");
    try_failures(compare_function, "add_rows", MOST_FAILURES);
}

static void write_ir_diff(Trial *trial) {
    for (int form = 0; form < 3; form++) {
        Buffer out = {0};
        if (form == 2) ir_output_diff_json(&out, trial->subject);
        else ir_output_diff(&out, trial->subject, "before", "after", form == 1);
        trial_judge(trial, out.failed ? FAIL_NO_MEMORY(&trial->error)
                                      : trial_write(trial, out.data, out.size, &trial->error));
        buffer_deinit(&out);
    }
}

static strata_ir_program *compile_to_ir(int level) {
    Str text = str_of(run("clang-22 -O%d -S -emit-llvm $FIXTURES/server/kernels.c -o -", level));
    return strata_ir_read("kernels.ll", text.data, text.size, NULL, NULL);
}

static void a_diff_of_ir(void **state) {
    (void)state;
    strata_ir_program *before = compile_to_ir(1), *after = compile_to_ir(3);
    strata_ir_diff *diff = strata_ir_diff_create(before, after, NULL, NULL, NULL);
    assert_true(ir_diff_has_changes(diff));
    try_failures(write_ir_diff, diff, MOST_FAILURES);
    strata_ir_diff_destroy(diff);
    strata_ir_program_destroy(before);
    strata_ir_program_destroy(after);
}

static void find_tables(Trial *trial) {
    HotTables tables = {.limit = 2};
    if (trial_judge(trial, hot_tables_find(&tables, trial->subject, &trial->task, &trial->error))) {
        strata_profile_render_options options = {sizeof options, .loops = tables.loops,
                                                 .members = tables.members};
        trial_judge(trial, strata_profile_render(trial->subject, &options, trial_write, trial,
                                                 &trial->error));
    }
    hot_tables_deinit(&tables);
}

static void loops_and_members_from_one_disassembly(void **state) {
    (void)state;
    run("gcc -O2 -g $FIXTURES/layout/chase.c -o chase");
    record("perf.data", "-e cpu-clock:u -c 2000000 ./chase");
    run("perf script -F pid,tid,period,event,ip,dso --show-mmap-events | "
        "sed 's,/usr/lib/,/gone/,' >chase.txt");
    strata_profile *profile = strata_profile_create("chase.txt", NULL, NULL, NULL);
    try_failures(find_tables, profile, MOST_FAILURES);
    strata_profile_destroy(profile);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash),
        cmocka_unit_test(a_loop_that_is_vectorized),
        cmocka_unit_test(a_diff_of_ir),
        cmocka_unit_test(loops_and_members_from_one_disassembly),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_PERF_TESTS(tests);
}
