#include "project/sample_project.h"

#include "base/system/parallel.h"
#include "inputs/toolchains/command/words.h"

#include <strata/inspect.h>

static void start(const char *name) {
    enter_project(name);
    run("mkdir -p early/lib 'late $#/lib'");
    write_file("late $#/lib/value.h", "#define VALUE 111\n");
    write_file("a.c", "#include <lib/value.h>\n"
                      "#if __has_include(\"more.h\")\n#include \"more.h\"\n#endif\n"
                      "int value(void) { return VALUE; }\n");
    write_database("a.c", "-Iearly '-Ilate $#'");
}

static void expect(const char *code, const char *compiled) {
    assert_contains(run("strata show . value"), code);
    assert_string_equal(take_compiled(), compiled);
}

static void only_a_change_of_content_compiles_again(void **state) {
    (void)state;
    start("content");
    expect("eax, 111", "a.c ");
    expect("eax, 111", "");
    run("touch a.c late*/lib/value.h early/unrelated.h && strata list . && strata show . value "
        "--style plain");
    expect("eax, 111", "");
    run("strata show . value -- -DOTHER");
    expect("eax, 111", "a.c ");
    run("echo '# newer' >> logged");
    expect("eax, 111", "a.c ");
}

static void an_edit_that_keeps_the_size_and_the_time_is_seen(void **state) {
    (void)state;
    start("edit");
    expect("eax, 111", "a.c ");
    run("cd late*/lib && cp -p value.h old && echo '#define VALUE 222' > value.h && touch -r old "
        "value.h");
    expect("eax, 222", "a.c ");
    run("sed -i 's/return VALUE/return 333/' a.c");
    expect("eax, 333", "a.c ");
}

static void a_new_header_that_would_be_found_is_seen(void **state) {
    (void)state;
    start("shadow");
    expect("eax, 111", "a.c ");
    write_file("early/lib/value.h", "#define VALUE 222\n");
    expect("eax, 222", "a.c ");
    write_file("more.h", "#define VALUE 333\n");
    expect("eax, 333", "a.c ");
    run("rm more.h early/lib/value.h");
    expect("eax, 111", "a.c ");
}

static void an_edit_during_the_compile_is_not_cached_as_seen(void **state) {
    (void)state;
    start("during");
    run("sed -i 's/^exec gcc.*/gcc \"$@\"; case \"$*\" in *\" -S \"*) sed -i s,111,222, "
        "late*\\/lib\\/value.h; esac/' logged");
    expect("eax, 111", "a.c ");
    expect("eax, 222", "a.c ");
}

static void a_file_that_the_assembler_reads_is_seen(void **state) {
    (void)state;
    enter_project("embedded");
    write_file("embed.h", "#define EMBED(file) __asm__(\".incbin \\\"\" file \"\\\"\")\n");
    write_file("a.c", "#include \"embed.h\"\nvoid f(void) { EMBED(\"code\"); }\n");
    const char *show = "strata show a.c f --view machine --compiler %s";
    for (const char *const *compiler = WORDS("gcc", "clang-22"); *compiler; compiler++) {
        write_file("code", "\xf4");
        assert_contains(run(show, *compiler), "hlt");
        write_file("code", "\xf9");
        assert_contains(run(show, *compiler), "stc");
    }
}

/* Each compile waits for the other to start, and so they would time out if they took turns. */
static void a_view_that_takes_two_compiles_runs_them_at_once(void **state) {
    (void)state;
    if (parallel_core_count() == 1) skip();
    start("pair");
    write_file("logged", "#!/bin/sh\ncase \"$*\" in *a.c) echo >> started\n"
                         "until [ $(wc -l < started) = 2 ]; do sleep 0.01; done; esac\n"
                         "exec gcc \"$@\"\n");
    for (const char *const *view = WORDS("ir-opt", "remarks", "machine"); *view; view++)
        assert_matches(
            run("rm -f started; STRATA_CACHE_LIMIT=0 strata show . value --view %s --timeout 60",
                *view),
            "^value:");
}

static void a_damaged_or_unusable_cache_only_costs_time(void **state) {
    (void)state;
    start("damage");
    expect("eax, 111", "a.c ");
    run("sed -i 's/eax, 111/eax, 999/' $STRATA_CACHE/compiled-*");
    expect("eax, 111", "a.c ");
    assert_contains(run("STRATA_CACHE=a.c/cache strata show . value --view machine"),
                    "b8 6f 00 00 00");
    assert_contains(run("STRATA_CACHE=$PWD/tiny STRATA_CACHE_LIMIT=1K strata show . value"),
                    "eax, 111");
}

typedef struct {
    strata_input *input;
    bool shown[8];
} Viewers;

static void view_value(void *context, size_t index, unsigned worker) {
    (void)worker;
    Viewers *viewers = context;
    strata_listing *listing = strata_input_view(viewers->input, "value", NULL, NULL, NULL);
    viewers->shown[index] = listing && strata_listing_line_count(listing) >= 2;
    strata_listing_destroy(listing);
}

static void threads_share_one_compile_and_an_open_input_sees_edits(void **state) {
    (void)state;
    start("threads");
    Viewers viewers = {.input = strata_input_create(".", NULL, NULL, NULL)};
    assert_non_null(viewers.input);
    parallel_for(COUNT_OF(viewers.shown), COUNT_OF(viewers.shown), view_value, &viewers);
    for (size_t i = 0; i < COUNT_OF(viewers.shown); i++) assert_true(viewers.shown[i]);
    assert_string_equal(take_compiled(), "a.c ");

    assert_false(strata_input_changed(viewers.input));
    write_file("late $#/lib/value.h", "#define VALUE 12345\n");
    assert_true(strata_input_changed(viewers.input));
    view_value(&viewers, 0, 0);
    assert_string_equal(take_compiled(), "a.c ");
    strata_input_destroy(viewers.input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_change_of_content_compiles_again),
        cmocka_unit_test(an_edit_that_keeps_the_size_and_the_time_is_seen),
        cmocka_unit_test(a_new_header_that_would_be_found_is_seen),
        cmocka_unit_test(an_edit_during_the_compile_is_not_cached_as_seen),
        cmocka_unit_test(a_file_that_the_assembler_reads_is_seen),
        cmocka_unit_test(a_view_that_takes_two_compiles_runs_them_at_once),
        cmocka_unit_test(a_damaged_or_unusable_cache_only_costs_time),
        cmocka_unit_test(threads_share_one_compile_and_an_open_input_sees_edits),
    };
    return RUN_TESTS(tests);
}
