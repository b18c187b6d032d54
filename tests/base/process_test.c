#include "support/test.h"

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/system/process.h"
#include "base/system/temporary.h"

#include <stdlib.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define SCRIPT(text) WORDS("sh", "-c", text)
/* Prints the number of a grandchild that would outlive the script. */
#define START_SLEEPER "sleep 600 & echo $!; "

static void assert_gone(const char *printed_id) {
    long id = strtol(printed_id, NULL, 10);
    assert_true(id > 0);
    assert_lacks(attempt("cut -d ' ' -f 3 /proc/%ld/stat", id).out, "S");
}

static void captures_both_streams_and_the_status(void **state) {
    (void)state;
    Process process = {.arguments = SCRIPT("cat; seq 100000; seq 100000 >&2; exit 3")};
    ProcessResult result;
    assert_true(process_run(&process, &result, NULL, NULL));
    assert_int_equal(result.status, 3);
    assert_string_equal(buffer_text(&result.out), run("seq 100000"));
    assert_string_equal(buffer_text(&result.err), run("seq 100000"));
    process_result_deinit(&result);
}

static void passes_arguments_with_no_shell(void **state) {
    (void)state;
    Process process = {.arguments = WORDS("echo", "$(touch made)", "*", "a;b")};
    ProcessResult result;
    assert_true(process_run_checked(&process, &result, NULL, NULL));
    assert_string_equal(buffer_text(&result.out), "$(touch made) * a;b\n");
    process_result_deinit(&result);
}

static void sets_the_folder_and_the_environment(void **state) {
    (void)state;
    Process process = {.arguments = SCRIPT("echo $PWD $LC_ALL ${BUILD-unset} $PROJECT"),
                       .folder = "/usr",
                       .environment = WORDS("LC_ALL=first", "LC_ALL=C", "BUILD")};
    ProcessResult result;
    assert_true(process_run_checked(&process, &result, NULL, NULL));
    assert_string_equal(buffer_text(&result.out), "/usr C unset " PROJECT_FOLDER "\n");
    process_result_deinit(&result);
}

static void names_the_cause_of_a_failure(void **state) {
    (void)state;
    const struct {
        Process process;
        strata_status status;
        const char *message, *detail;
    } cases[] = {
        {{.arguments = WORDS("no-such-program")}, STRATA_NOT_FOUND, "is not installed", NULL},
        {{.arguments = WORDS("true"), .folder = "gone"}, STRATA_BAD_INPUT, "gone: no such", NULL},
        {{.arguments = SCRIPT("echo why >&2; exit 4")}, STRATA_TOOL_FAILED, "status 4", "why"},
        {{.arguments = SCRIPT("kill -9 $$")}, STRATA_TOOL_FAILED, "signal 9", NULL},
        {{.arguments = WORDS("yes"), .output_limit = MIB}, STRATA_OVER_LIMIT, "1048576", NULL},
        {{.arguments = SCRIPT("exec sleep 600 >&- 2>&-"), .time_limit_ms = 50},
         STRATA_OVER_LIMIT,
         "time limit of 0.05 s",
         NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ProcessResult result;
        Error error = {0};
        assert_false(process_run_checked(&cases[i].process, &result, NULL, &error));
        assert_int_equal(error.status, cases[i].status);
        assert_contains(error.message, cases[i].message);
        if (cases[i].detail) assert_contains(error.detail, cases[i].detail);
        strata_error_clear(&error);
        process_result_deinit(&result);
    }
}

typedef struct {
    strata_cancel *cancel;
    Buffer seen;
} Listener;

static bool cancel_on_output(void *context, Str bytes, Error *error) {
    (void)error;
    Listener *listener = context;
    buffer_str(&listener->seen, bytes);
    strata_cancel_request(listener->cancel);
    return true;
}

static void a_cancel_kills_the_whole_group(void **state) {
    (void)state;
    Listener listener = {.cancel = strata_cancel_create()};
    Task task = {.size = sizeof task, .cancel = listener.cancel};
    Process process = {.arguments = SCRIPT(START_SLEEPER "wait"),
                       .on_output = cancel_on_output,
                       .context = &listener};
    ProcessResult result;
    Error error = {0};
    assert_false(process_run(&process, &result, &task, &error));
    assert_int_equal(error.status, STRATA_CANCELLED);
    assert_gone(buffer_text(&listener.seen));
    process_result_deinit(&result);
    buffer_deinit(&listener.seen);
    strata_cancel_destroy(listener.cancel);
}

static void a_grandchild_does_not_hold_up_the_call(void **state) {
    (void)state;
    Process process = {.arguments = SCRIPT(START_SLEEPER)};
    ProcessResult result;
    assert_true(process_run_checked(&process, &result, NULL, NULL));
    assert_gone(buffer_text(&result.out));
    process_result_deinit(&result);
}

static void echo_index(void *context, size_t index, unsigned worker) {
    (void)worker;
    char word[] = {(char)('A' + index), '\0'};
    Process process = {.arguments = WORDS("printf", word)};
    ProcessResult result;
    if (process_run_checked(&process, &result, NULL, NULL) && result.out.size == 1)
        ((char *)context)[index] = result.out.data[0];
    process_result_deinit(&result);
}

static void threads_each_get_their_own_output(void **state) {
    (void)state;
    char letters[27] = "";
    parallel_for(26, 8, echo_index, letters);
    assert_string_equal(letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static void finds_programs_as_the_shell_does(void **state) {
    (void)state;
    Buffer path = {0};
    assert_false(process_find_program("no-such-program", &path));
    assert_false(process_find_program("/usr", &path));
    assert_true(process_find_program("gcc", &path));
    assert_string_equal(buffer_text(&path), run("printf %%s $(command -v gcc)"));
    buffer_deinit(&path);
}

static void a_temporary_folder_is_removed_without_following_links(void **state) {
    (void)state;
    TemporaryFolder folder;
    assert_true(temporary_folder_init(&folder, NULL));
    const char *path = format("%s", folder.path);
    run("mkdir -p kept %s/a/b && touch kept/file %s/a/b/c && ln -s $PWD/kept %s", path, path, path);
    temporary_folder_deinit(&folder);
    assert_false(file_is_folder(path));
    assert_true(file_is_regular("kept/file"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(captures_both_streams_and_the_status),
        cmocka_unit_test(passes_arguments_with_no_shell),
        cmocka_unit_test(sets_the_folder_and_the_environment),
        cmocka_unit_test(names_the_cause_of_a_failure),
        cmocka_unit_test(a_cancel_kills_the_whole_group),
        cmocka_unit_test(a_grandchild_does_not_hold_up_the_call),
        cmocka_unit_test(threads_each_get_their_own_output),
        cmocka_unit_test(finds_programs_as_the_shell_does),
        cmocka_unit_test(a_temporary_folder_is_removed_without_following_links),
    };
    return RUN_TESTS(tests);
}
