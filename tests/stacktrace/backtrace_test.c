/* The test's own stack. */
#include "stacktrace/crash.h"

#include "base/buffer.h"
#include "base/text/path.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <strata/trace.h>
#include <unistd.h>

static void *stack[64];
static volatile int depth;
static sigjmp_buf after_signal;

static void capture(void) {
    depth = backtrace(stack, COUNT_OF(stack));
}

static void keep_warning(void *context, const char *message) {
    buffer_printf(context, "%s\n", message);
}

/* A line for each warning, and then "FUNCTION FILE:LINE" for each frame. */
static const char *describe_stack(void) {
    Buffer text = {0};
    strata_task task = {sizeof task, .warn = keep_warning, .context = &text};
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    strata_batch *batch = strata_symbolize_backtrace(symbolizer, stack, (size_t)depth, &task, NULL);
    assert_non_null(batch);
    for (size_t i = 0; i < (size_t)depth; i++) {
        strata_frame frame;
        strata_batch_frames(batch, i, &frame, 1);
        buffer_printf(&text, "%s %.*s:%u\n", frame.function, STR_ARG(path_name(str_of(frame.file))),
                      frame.line);
    }
    strata_batch_destroy(batch);
    strata_symbolizer_destroy(symbolizer);
    const char *result = format("%s", buffer_text(&text));
    buffer_deinit(&text);
    return result;
}

static void crosses_a_library_opened_from_a_folder_since_left(void **state) {
    (void)state;
    run("mkdir plugins; clang-22 -fuse-ld=lld -Wl,--build-id -g -O1 -shared -fPIC " LIBRARY_SOURCE
        " -o plugins/a.so");
    assert_int_equal(chdir("plugins"), 0);
    void *library = dlopen("./a.so", RTLD_NOW);
    assert_int_equal(chdir(".."), 0);
    assert_non_null(library);
    void (*call_back)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(library, "call_back");
    call_back(capture);
    unsigned line = __LINE__ - 1;
    assert_contains(describe_stack(),
                    format("%s%s%s backtrace_test.c:%u\n", frame_at("hidden", "hidden's call"),
                           frame_at("call_back", "call_back's call"), __func__, line));

    run("rm plugins/a.so; gcc -g -shared -fPIC " LIBRARY_SOURCE " -o plugins/a.so");
    const char *replaced = describe_stack();
    assert_contains(replaced, "a.so: refused");
    assert_lacks(replaced, "library.c");
    dlclose(library);
    assert_contains(describe_stack(), "is not in the code of a loaded file");
}

static void capture_and_leave(int signal_number) {
    (void)signal_number;
    capture();
    siglongjmp(after_signal, 1);
}

static void does_not_step_back_from_where_a_signal_struck(void **state) {
    (void)state;
    write_file("fault.c", "void before(void) {}\nvoid fault(int *place) { *place = 0; }\n");
    run("gcc -g -O1 -shared -fPIC fault.c -o fault.so");
    void *library = dlopen("./fault.so", RTLD_NOW);
    assert_non_null(library);
    struct sigaction previous;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = capture_and_leave}, &previous);
    if (sigsetjmp(after_signal, true) == 0) ((void (*)(int *))dlsym(library, "fault"))(NULL);
    sigaction(SIGSEGV, &previous, NULL);
    assert_contains(describe_stack(), "\nfault fault.c:2\n");
    dlclose(library);
}

static void the_example_prints_its_stack(void **state) {
    (void)state;
    const char *source = PROJECT_FOLDER "/examples/backtrace.c";
    const char *stack_text = run("$BUILD/examples/backtrace");
    assert_matches(stack_text,
                   format("compare at .*/backtrace.c:%u$", line_of(source, "    print_stack();")));
    assert_matches(stack_text, format("main at .*/backtrace.c:%u$", line_of(source, "qsort(")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crosses_a_library_opened_from_a_folder_since_left),
        cmocka_unit_test(does_not_step_back_from_where_a_signal_struck),
        cmocka_unit_test(the_example_prints_its_stack),
    };
    return RUN_TESTS(tests);
}
