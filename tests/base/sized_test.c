/* Every public struct that begins with `size` may be shorter than ours, as an old program's is. */
#include "support/test.h"

#include <strata/compare.h>
#include <strata/ir.h>
#include <strata/profile.h>
#include <strata/trace.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MLIR \
    "func.func @f(%a: i32) -> i32 {\n  %0 = arith.addi %a, %a : i32\n  return %0 : i32\n}\n"

/* A struct that has only its `size`. The page after it is unmapped, so any other access crashes. */
static void *bare;

static int map_bare_struct(void **state) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) return -1;
    bare = pages + page - sizeof(size_t);
    *(size_t *)bare = sizeof(size_t);
    return scratch_enter(state);
}

static bool discard(void *context, const char *data, size_t size, strata_error *error) {
    (void)context, (void)data, (void)size, (void)error;
    return true;
}

static void build_program(void) {
    run("echo 'int main(int c) { return c * 3; }' >a.c && gcc -O2 -g a.c -o a");
}

static void the_symbolizer_reads_no_further(void **state) {
    (void)state;
    build_program();
    strata_symbolizer *symbolizer = strata_symbolizer_create(bare, NULL);
    strata_tracer *tracer = strata_tracer_create(symbolizer, bare, NULL);
    strata_batch *batch =
        strata_symbolize_batch(symbolizer, &(strata_request){.library = "a"}, 1, bare, NULL);
    strata_batch *stack = strata_symbolize_backtrace(symbolizer, &bare, 1, bare, NULL);
    assert_true(tracer && batch && stack);
    assert_true(strata_symbolizer_save_index(symbolizer, "a", bare, NULL, NULL));
    strata_batch_destroy(stack);
    strata_batch_destroy(batch);
    strata_tracer_destroy(tracer);
    strata_symbolizer_destroy(symbolizer);
}

static void check_reports(strata_input *input, const strata_listing *listing) {
    strata_diff *diff = strata_diff_create(listing, listing, bare, bare, NULL);
    strata_change_list *changes = strata_input_compare(input, bare, input, bare, bare, bare, NULL);
    strata_rules *rules = strata_rules_create("rules", "main: no-calls", 14, NULL);
    strata_verdict_list *verdicts = strata_input_check(input, rules, bare, bare, NULL);
    assert_true(diff && changes && verdicts);
    assert_true(strata_diff_render(diff, bare, discard, NULL, NULL));
    assert_true(strata_change_list_render(changes, bare, discard, NULL, NULL));
    assert_true(strata_verdict_list_render(verdicts, bare, discard, NULL, NULL));
    strata_verdict_list_destroy(verdicts);
    strata_rules_destroy(rules);
    strata_change_list_destroy(changes);
    strata_diff_destroy(diff);
}

static void the_inspector_reads_and_writes_no_further(void **state) {
    (void)state;
    build_program();
    assert_true(strata_cpu_at(0, bare));
    const char *paths[] = {"a", "a.c"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        strata_input *input = strata_input_create(paths[i], bare, bare, NULL);
        assert_non_null(input);
        assert_null(strata_input_lacks_view(input, bare));
        strata_function_list *list = strata_input_list(input, NULL, bare, bare, NULL);
        strata_listing *listing = strata_input_view(input, "main", bare, bare, NULL);
        assert_true(list && listing);
        assert_true(strata_listing_line(listing, 0, bare));
        assert_true(strata_listing_render(listing, bare, discard, NULL, NULL));
        check_reports(input, listing);
        strata_listing_destroy(listing);
        strata_function_list_destroy(list);
        strata_input_destroy(input);
    }
    assert_int_equal(*(size_t *)bare, sizeof(size_t));
}

static void a_profile_reads_no_further(void **state) {
    (void)state;
    build_program();
    run("printf '1/1 PERF_RECORD_MMAP2 1/1: [0x1000(0x1000) @ 0x1000 00:00 0 0]: r-xp %%s\\n"
        "1/1 1 cpu-clock: %%s (%%s)\\n' $PWD/a $(nm a | awk '/ main$/ { print $1 }') $PWD/a "
        ">p.txt");
    strata_profile *profile = strata_profile_create("p.txt", bare, bare, NULL);
    assert_non_null(profile);
    strata_hot_loops *loops = strata_hot_loops_create(profile, bare, bare, NULL);
    assert_non_null(loops);
    assert_true(strata_profile_render(profile, bare, discard, NULL, NULL));
    strata_hot_loops_destroy(loops);
    strata_profile_destroy(profile);
}

static void ir_reads_and_writes_no_further(void **state) {
    (void)state;
    strata_ir_program *program = strata_ir_read("a.mlir", MLIR, strlen(MLIR), bare, NULL);
    assert_non_null(program);
    assert_true(strata_ir_get_operation(program, 1, bare));
    assert_true(strata_ir_get_region(program, 1, bare));
    assert_true(strata_ir_get_block(program, 1, bare));
    assert_true(strata_ir_get_value(program, 1, bare));
    assert_true(strata_ir_get_use(program, 1, bare));
    assert_true(strata_ir_get_type(program, 1, bare));
    assert_true(strata_ir_print(program, bare, discard, NULL, NULL));
    strata_ir_diff *diff = strata_ir_diff_create(program, program, bare, bare, NULL);
    assert_non_null(diff);
    strata_ir_diff_destroy(diff);
    assert_int_equal(strata_ir_add_operation(program, strata_ir_body(program), bare), 0);
    strata_ir_program_destroy(program);

    write_file("log", "// -----// IR Dump After CSE (cse) //----- //\n" MLIR);
    assert_true(strata_ir_read_log("log", bare, NULL, bare, NULL));
    assert_int_equal(*(size_t *)bare, sizeof(size_t));
}

static void count_warning(void *context, const char *message) {
    (void)message;
    ++*(int *)context;
}

static int warnings_for_task_of_size(size_t size) {
    static const char text[] = "func.func @f() -> i32 {\n  return %nowhere : i32\n}\n";
    int count = 0;
    strata_task task = {.size = size, .warn = count_warning, .context = &count};
    strata_ir_program_destroy(strata_ir_read("a.mlir", text, strlen(text), &task, NULL));
    return count;
}

static void a_task_has_the_members_that_its_size_covers(void **state) {
    (void)state;
    assert_int_equal(warnings_for_task_of_size(sizeof(strata_task)), 1);
    assert_int_equal(warnings_for_task_of_size(offsetof(strata_task, warn)), 0);
    /* Release 0.1 let programs leave it out. */
    assert_int_equal(warnings_for_task_of_size(0), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_symbolizer_reads_no_further),
        cmocka_unit_test(the_inspector_reads_and_writes_no_further),
        cmocka_unit_test(a_profile_reads_no_further),
        cmocka_unit_test(ir_reads_and_writes_no_further),
        cmocka_unit_test(a_task_has_the_members_that_its_size_covers),
    };
    return cmocka_run_group_tests(tests, map_bare_struct, scratch_leave);
}
