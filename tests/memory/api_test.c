/* The rest of the public API that allocates, and that no fuzz target reaches, while memory runs
 * out. */
#include "memory/trial.h"
#include "profile/recordings.h"

#include <strata/compare.h>
#include <strata/graph.h>
#include <strata/ir.h>
#include <strata/layout.h>
#include <strata/profile_diff.h>
#include <strata/trace.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_FAILURES 60
/* Each of these runs another program. */
#define MOST_SLOW_FAILURES 8

#define SOURCE FIXTURES "/profile/kernels.c"

static void render_profile(Trial *trial, const strata_profile *profile,
                           const strata_hot_loops *loops) {
    for (strata_profile_format form = 0; form <= STRATA_PROFILE_FOLDED; form++) {
        strata_profile_render_options options = {sizeof options, form, .boxes = true,
                                                 .loops = loops};
        trial_judge(trial,
                    strata_profile_render(profile, &options, trial_write, trial, &trial->error));
    }
}

static void read_profile(Trial *trial) {
    strata_profile *profile =
        strata_profile_create(trial->subject, NULL, &trial->task, &trial->error);
    if (trial_judge(trial, profile)) render_profile(trial, profile, NULL);
    strata_profile_destroy(profile);
}

static void find_module(Trial *trial) {
    const strata_hot_module *module =
        strata_profile_find_module(trial->subject, "kernels", &trial->error);
    if (module) trial_note(trial, module->name);
    trial_judge(trial, module);
}

static void find_loops(Trial *trial) {
    strata_hot_loop_options options = {
        sizeof options, .limit = 2, .module = strata_profile_module(trial->subject, 0),
        .project = trial_input(trial, strata_input_create(SOURCE, NULL, NULL, &trial->error))};
    if (!options.project) return;
    strata_hot_loops *loops =
        strata_hot_loops_create(trial->subject, &options, &trial->task, &trial->error);
    if (trial_judge(trial, loops)) render_profile(trial, trial->subject, loops);
    strata_hot_loops_destroy(loops);
    strata_input_destroy(options.project);
}

static void compare_profiles(Trial *trial) {
    strata_profile *const *profiles = (strata_profile *const *)trial->subject;
    strata_profile_diff *diff =
        strata_profile_diff_create(profiles[0], profiles[1], &trial->task, &trial->error);
    bool is_made = trial_judge(trial, diff);
    for (strata_profile_format form = 0; is_made && form <= STRATA_PROFILE_JSON; form++) {
        strata_profile_render_options options = {sizeof options, .format = form};
        trial_judge(trial,
                    strata_profile_diff_render(diff, &options, trial_write, trial, &trial->error));
    }
    strata_profile_diff_destroy(diff);
}

typedef struct {
    const char *path;
    strata_view_options options;
} Showing;

static void show(Trial *trial) {
    const Showing *showing = trial->subject;
    strata_input *input =
        trial_input(trial, strata_input_create(showing->path, NULL, NULL, &trial->error));
    if (!input) return;
    strata_listing *listing =
        strata_input_view(input, "churn", &showing->options, &trial->task, &trial->error);
    for (int json = 0; listing && json < 2; json++) {
        strata_render_options options = {sizeof options, .json = json,
                                         .hot = showing->options.profile != NULL};
        trial_judge(trial,
                    strata_listing_render(listing, &options, trial_write, trial, &trial->error));
    }
    strata_render_options folded = {sizeof folded, .hot = true};
    if (listing)
        trial_judge(trial, strata_listing_render_graph(listing, &folded, trial_write, trial,
                                                       &trial->error));
    trial_listing(trial, listing);
    strata_input_destroy(input);
}

static void list_and_show(Trial *trial) {
    strata_input *input =
        trial_input(trial, strata_input_create(trial->subject, NULL, NULL, &trial->error));
    if (!input) return;
    strata_function_list *list = strata_input_list(input, "std::", NULL, NULL, &trial->error);
    if (trial_judge(trial, list))
        trial_judge(trial,
                    strata_function_list_render(list, NULL, trial_write, trial, &trial->error));
    strata_function_list_destroy(list);
    trial_judge(trial, strata_input_render(input, "grow(std::vector<std::string>&)", NULL, NULL,
                                           trial_write, trial, NULL, &trial->error));
    strata_input_destroy(input);
}

static void short_names(void **state) {
    (void)state;
    write_file("grow.cc", "#include <string>\n#include <vector>\n"
                          "void grow(std::vector<std::string> &all) { all.emplace_back(); }\n");
    run("g++ -O2 -g -S grow.cc");
    try_failures(list_and_show, "grow.s", MOST_FAILURES);
}

static void profiles(void **state) {
    (void)state;
    run("gcc -O2 -g -fno-omit-frame-pointer " SOURCE " -o kernels");
    record("perf.data", "-e cpu-clock:u -c 2000000 -g ./kernels");
    run("(perf buildid-list; perf script -F pid,tid,period,event,ip,dso --no-inline "
        "--show-mmap-events --show-task-events) > profile.txt; "
        "strata show " SOURCE " churn --view ir && strata list " SOURCE);
    /* The C library's debug file, where it is installed, would take most of the time. */
    run("sed -i 's,/usr/lib/,/gone/,' profile.txt");
    try_failures(read_profile, "profile.txt", MOST_FAILURES);

    strata_profile *profile = strata_profile_create("profile.txt", NULL, NULL, NULL);
    try_failures(find_module, profile, MOST_FAILURES);
    try_failures(find_loops, profile, MOST_FAILURES);
    try_failures(compare_profiles, (strata_profile *[]){profile, profile}, MOST_FAILURES);
    strata_view_options options = {sizeof options, .profile = profile};
    try_failures(show, &(Showing){"kernels", options}, MOST_FAILURES);
    try_failures(show, &(Showing){SOURCE, options}, MOST_FAILURES);
    options.view = STRATA_VIEW_IR;
    try_failures(show, &(Showing){SOURCE, options}, MOST_FAILURES);
    strata_profile_destroy(profile);
}

static void find_members(Trial *trial) {
    strata_hot_members *members =
        strata_hot_members_create(trial->subject, NULL, &trial->task, &trial->error);
    strata_profile_render_options options = {sizeof options, .members = members};
    if (trial_judge(trial, members))
        trial_judge(trial, strata_profile_render(trial->subject, &options, trial_write, trial,
                                                 &trial->error));
    strata_hot_members_destroy(members);
}

typedef struct {
    const char *path, *type;
    const strata_profile *profile;
    bool is_refused;
} LayoutCase;

static void lay_out(Trial *trial) {
    const LayoutCase *subject = trial->subject;
    trial->may_be_refused = subject->is_refused;
    strata_input *input =
        trial_input(trial, strata_input_create(subject->path, NULL, NULL, &trial->error));
    if (!input) return;
    strata_layout_options options = {sizeof options, .profile = subject->profile};
    strata_layout *layout =
        strata_layout_create(input, subject->type, &options, &trial->task, &trial->error);
    if (trial_judge(trial, layout))
        trial_judge(trial, strata_layout_render(layout, NULL, trial_write, trial, &trial->error));
    strata_layout_destroy(layout);
    strata_input_destroy(input);
}

static void layouts(void **state) {
    (void)state;
    run("gcc -O2 -g $FIXTURES/layout/chase.c -o chase; g++ -g -c $FIXTURES/layout/classes.cc; "
        "strata layout $FIXTURES/layout/classes.cc Derived");
    record("chase.data", "-e cpu-clock:u -c 2000000 ./chase");
    run("perf script -i chase.data -F pid,tid,period,event,ip,dso --show-mmap-events | "
        "sed 's,/usr/lib/,/gone/,' >chase.txt");
    strata_profile *profile = strata_profile_create("chase.txt", NULL, NULL, NULL);
    try_failures(find_members, profile, MOST_FAILURES);
    const LayoutCase cases[] = {
        {"chase", "node", .profile = profile},
        {FIXTURES "/layout/classes.cc", .type = "Derived"},
        {"classes.o", "Box", .is_refused = true},
        {"classes.o", "Bax", .is_refused = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) try_failures(lay_out, &cases[i], MOST_FAILURES);
    strata_profile_destroy(profile);
}

static void recordings(void **state) {
    (void)state;
    write_file("spin.c", "void _start(void) { for (volatile int i = 0; i < 20000000; i++); "
                         "__builtin_trap(); }");
    run("gcc -nostdlib -static spin.c -o spin");
    attempt("HOME=$PWD perf record --no-bpf-event -e cpu-clock:u -o spin.data ./spin");
    try_failures(read_profile, "spin.data", MOST_SLOW_FAILURES);
}

static void cycles(void **state) {
    (void)state;
    write_file("loop.s", ".type churn, @function\nchurn:\n.L1:\nimul %rax, %rax\njnz .L1\nret\n");
    try_failures(show,
                 &(Showing){"loop.s", {sizeof(strata_view_options), .cpu = "avx2", .mca = true}},
                 MOST_SLOW_FAILURES);
}

static void check_rules(Trial *trial, strata_input *input) {
    static const char text[] = "total: vectorized\nblend: inlined\nlook_up: instructions <= 2\n";
    strata_rules *rules = strata_rules_create("rules", text, strlen(text), &trial->error);
    if (!trial_judge(trial, rules)) return;
    strata_verdict_list *list = strata_input_check(input, rules, NULL, &trial->task, &trial->error);
    for (int json = 0; trial_judge(trial, list) && json < 2; json++) {
        strata_verdict_render_options options = {sizeof options, .json = json, .verbose = true};
        trial_judge(trial,
                    strata_verdict_list_render(list, &options, trial_write, trial, &trial->error));
    }
    strata_verdict_list_destroy(list);
    strata_rules_destroy(rules);
}

static void compare_and_check(Trial *trial) {
    strata_input *before =
        trial_input(trial, strata_input_create("before.o", NULL, NULL, &trial->error));
    strata_input *after =
        trial_input(trial, strata_input_create(trial->subject, NULL, NULL, &trial->error));
    if (before && after) {
        strata_change_list *list =
            strata_input_compare(before, NULL, after, NULL, NULL, &trial->task, &trial->error);
        strata_diff_render_options json = {sizeof json, .json = true};
        if (trial_judge(trial, list))
            trial_judge(trial,
                        strata_change_list_render(list, &json, trial_write, trial, &trial->error));
        strata_change_list_destroy(list);
        check_rules(trial, after);
    }
    strata_input_destroy(before);
    strata_input_destroy(after);
}

static void comparisons(void **state) {
    (void)state;
    run("cp $FIXTURES/project/kernels.c . && gcc -g -O1 -c kernels.c -o before.o && "
        "gcc -g -O2 -c kernels.c -o after.o && strata list kernels.c && "
        "strata show kernels.c --view remarks");
    try_failures(compare_and_check, "after.o", MOST_FAILURES);
    try_failures(compare_and_check, "kernels.c", MOST_FAILURES);
}

/* A look-up can't fail, so there it is a warning that says that memory ran out. */
static void judge_frames(Trial *trial, strata_symbolizer *symbolizer, const strata_frame *frames,
                         size_t depth) {
    const char *warning;
    for (size_t i = 0; (warning = strata_symbolizer_warning(symbolizer, i)); i++)
        if (strstr(warning, "memory")) error_set_no_memory(&trial->error);
    for (size_t i = 0; i < depth; i++) {
        trial_note(trial, frames[i].function);
        trial_note(trial, frames[i].file);
        digest_add_number(&trial->answer, frames[i].line);
    }
    trial_judge(trial, trial->error.status == STRATA_OK);
}

static void symbolize(Trial *trial) {
    strata_symbolizer_options options = {sizeof options, .demangle = true, .copy_files = true,
                                         .debug_folders = (const char *[]){"debug", NULL}};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, &trial->error);
    if (!trial_judge(trial, symbolizer)) return;
    trial_judge(trial, strata_symbolizer_open(symbolizer, "shapes.so", &trial->error));
    strata_frame frames[STRATA_MAX_FRAMES];
    const uint64_t *address = trial->subject;
    judge_frames(trial, symbolizer, frames,
                 strata_symbolize(symbolizer, "shapes.so", *address, frames, COUNT_OF(frames)));
    strata_symbolizer_destroy(symbolizer);
}

/* Whatever became of the index, the answers afterwards must be right. */
static void save_index(Trial *trial) {
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, &trial->error);
    if (!trial_judge(trial, symbolizer)) return;
    strata_index_info info = {0};
    trial_judge(trial, strata_symbolizer_save_index(symbolizer, "shapes.so", &trial->task, &info,
                                                    &trial->error));
    strata_symbolizer_destroy(symbolizer);
    symbolize(trial);
    remove(info.path);
}

static void symbolize_backtrace(Trial *trial) {
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, &trial->error);
    if (!trial_judge(trial, symbolizer)) return;
    strata_batch *batch =
        strata_symbolize_backtrace(symbolizer, trial->subject, 1, &trial->task, &trial->error);
    strata_frame frames[STRATA_MAX_FRAMES];
    if (trial_judge(trial, batch))
        judge_frames(trial, symbolizer, frames,
                     strata_batch_frames(batch, 0, frames, COUNT_OF(frames)));
    strata_batch_destroy(batch);
    strata_symbolizer_destroy(symbolizer);
}

static void trace_with_options(Trial *trial) {
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, &trial->error);
    if (!trial_judge(trial, symbolizer)) return;
    strata_tracer_options options = {sizeof options, (const char *[]){"shapes.so", ".", NULL},
                                     "70000000-70009000 r-xp 00000000 08:01 12 /gone/shapes.so\n",
                                     .source_maps = (const char *[]){FIXTURES "=/moved", NULL}};
    strata_tracer *tracer = strata_tracer_create(symbolizer, &options, &trial->error);
    const char *line = trial->subject;
    if (trial_judge(trial, tracer) &&
        trial_judge(trial, strata_tracer_read_line(tracer, line, strlen(line), &trial->error))) {
        const strata_trace_entry *entry = strata_tracer_entry(tracer, 0);
        assert_non_null(entry);
        if (str_contains(str_of(entry->problem), "memory")) error_set_no_memory(&trial->error);
        if (!trial->failure) assert_contains(entry->frames[0].file, "/moved/");
        judge_frames(trial, symbolizer, entry->frames, entry->depth);
    }
    strata_tracer_destroy(tracer);
    strata_symbolizer_destroy(symbolizer);
}

static void addresses(void **state) {
    (void)state;
    run("g++ -O2 -g -fPIC -shared $FIXTURES/project/shapes.cc -o shapes.so");
    uint64_t address = strtoull(run("nm shapes.so | grep _ZN3geo5scaleEi"), NULL, 16);
    try_failures(symbolize, &address, MOST_FAILURES);
    try_failures(save_index, &address, MOST_FAILURES);
    try_failures(trace_with_options, format("0x%" PRIx64, 0x70000001 + address), MOST_FAILURES);
    try_failures(symbolize_backtrace, (void *[]){(char *)addresses + 1}, MOST_FAILURES);

    /* Only a debug file that has symbols alone can name the function. */
    run("g++ -O2 -fvisibility=hidden -fPIC -shared $FIXTURES/project/shapes.cc -o symbols && "
        "objcopy -S --add-gnu-debuglink=symbols symbols shapes.so");
    address = strtoull(run("nm symbols | grep _ZN3geo5scaleEi"), NULL, 16);
    try_failures(symbolize, &address, MOST_FAILURES);
}

static void print_box(void *context, const void *data, size_t size, strata_ir_form form,
                      strata_ir_output *output) {
    (void)context, (void)size, (void)form;
    strata_ir_write(output, "box<");
    strata_ir_write_type(output, *(const strata_ir_type *)data);
    strata_ir_write(output, ">");
}

/* Returns the type that it uses. */
static strata_ir_type build_program(strata_ir_program *program, bool has_jump) {
    strata_ir_type parts[] = {strata_ir_scalar_type(program, STRATA_IR_F32),
                              strata_ir_text_type(program, "!other.thing")};
    strata_ir_type pair = strata_ir_vec_type(program, parts, COUNT_OF(parts));
    strata_ir_dialect dialect = strata_ir_add_dialect(program, "toy", print_box, NULL);
    strata_ir_type box = strata_ir_dialect_type(program, dialect, &pair, sizeof pair);
    strata_ir_new_attribute attributes[] = {{"name", STRATA_IR_STRING, .text = "a"},
                                            {"rate", STRATA_IR_REAL, .real = 0.5},
                                            {"type", STRATA_IR_TYPE, .type = box}};
    strata_ir_new_operation outer = {sizeof outer,
                                     "toy.outer",
                                     .result_types = &box,
                                     .result_count = 1,
                                     .attributes = attributes,
                                     .attribute_count = COUNT_OF(attributes)};
    strata_ir_region region = strata_ir_add_region(
        program, strata_ir_add_operation(program, strata_ir_body(program), &outer));
    strata_ir_block first = strata_ir_add_block(program, region, &box, 1);
    strata_ir_block second = has_jump ? strata_ir_add_block(program, region, NULL, 0) : 0;
    strata_ir_value argument = strata_ir_argument(program, first, 0);
    strata_ir_new_operation jump = {sizeof jump,
                                    "toy.jump",
                                    &argument,
                                    1,
                                    &box,
                                    .successors = &second,
                                    .successor_count = has_jump};
    strata_ir_add_operation(program, first, &jump);
    return box;
}

static void build_and_print(Trial *trial) {
    Error *error = &trial->error;
    strata_ir_program *program = strata_ir_program_create(error);
    if (!trial_judge(trial, program)) return;
    strata_ir_print_options options = {sizeof options, .form = *(strata_ir_form *)trial->subject};
    strata_ir_type type = build_program(program, options.form == STRATA_IR_MLIR);
    trial_judge(trial, strata_ir_verify(program, &trial->task, error));
    trial_judge(trial, strata_ir_print(program, &options, trial_write, trial, error));
    trial_judge(trial,
                strata_ir_print_type(program, type, options.form, trial_write, trial, error));
    strata_ir_program_destroy(program);
}

static void read_and_slice(Trial *trial) {
    strata_ir_program *program = strata_ir_read_file("f.ll", &trial->task, &trial->error);
    strata_ir_print_options options = {sizeof options, .function = "f", .slice = "%b"};
    if (trial_judge(trial, program))
        trial_judge(trial, strata_ir_print(program, &options, trial_write, trial, &trial->error));
    strata_ir_program_destroy(program);
}

static void programs_in_ir(void **state) {
    (void)state;
    for (strata_ir_form form = STRATA_IR_PIR_2023; form <= STRATA_IR_MLIR; form++)
        try_failures(build_and_print, &form, MOST_FAILURES);
    write_file("f.ll", "define i32 @f(i32 %x) {\n  %a = add i32 %x, 1\n  %b = mul i32 %a, 2\n"
                       "  %c = sub i32 %x, 3\n  ret i32 %c\n}\n");
    try_failures(read_and_slice, NULL, MOST_FAILURES);
}

/* For a call that takes no error, and can fail for only one cause. */
static void judge_simple(Trial *trial, bool succeeded, const char *text) {
    if (!succeeded) error_set_no_memory(&trial->error);
    trial_note(trial, text);
    trial_judge(trial, succeeded);
}

static void make_small_things(Trial *trial) {
    strata_cancel *cancel = strata_cancel_create();
    judge_simple(trial, cancel, NULL);
    strata_cancel_destroy(cancel);
    char text[64];
    judge_simple(trial, strata_short_name("_ZNKSt6vectorIiSaIiEE4sizeEv", text, sizeof text), text);
    judge_simple(trial, strata_short_name("_Z1fITkSt8integraliEvT_", text, sizeof text), text);
    strata_summary summary = {.instructions = 3, .packed = 1};
    judge_simple(trial, strata_summary_describe(&summary, text, sizeof text), text);
}

static void small_things(void **state) {
    (void)state;
    try_failures(make_small_things, NULL, MOST_FAILURES);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_things), cmocka_unit_test(programs_in_ir),
        cmocka_unit_test(addresses),    cmocka_unit_test(comparisons),
        cmocka_unit_test(profiles),     cmocka_unit_test(layouts),
        cmocka_unit_test(recordings),   cmocka_unit_test(cycles),
        cmocka_unit_test(short_names),
    };
    if (count > 1) cmocka_set_test_filter(arguments[1]);
    return RUN_PERF_TESTS(tests);
}
