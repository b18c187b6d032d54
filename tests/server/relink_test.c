/* Files that are replaced, cut short or overwritten in place while the server has them. */
#include "server/client.h"

#include <strata/inspect.h>

/* Folders `old` and `new` get the same build of two versions, which differ in a constant and in the
 * name of an inlined function. The old one is then copied here. */
static void build_versions(const char *commands) {
    run("rm -rf old new program* && mkdir old new && "
        "(cd old && cp $FIXTURES/server/* . && %s) && "
        "(cd new && cp $FIXTURES/server/* . && sed -i 's/4242/5353/; s/cube/dice/' kernels.c && %s)"
        " && cp old/program* .",
        commands, commands);
}

#define WHOLE "gcc -O2 -g kernels.c -o program"
#define SEPARATE                                                             \
    WHOLE " && objcopy --only-keep-debug --compress-debug-sections program " \
          "program.debug && objcopy -g --add-gnu-debuglink=program.debug program"
#define SPLIT WHOLE " -gsplit-dwarf -fdebug-prefix-map=$PWD=."

static const char *volume(void) {
    return listing_text("function=volume");
}

static void a_binary_is_followed_however_it_is_replaced(void **state) {
    (void)state;
    build_versions(WHOLE);
    start_server("program");
    static const char *const ways[] = {
        "cp %s/program next && mv next program",
        "rm program && cp %s/program program",
        "cp %s/program program",
        "dd if=%s/program of=program conv=notrunc status=none",
        "cp -p program stamp && cp %s/program program && touch -r stamp program",
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        assert_contains(volume(), i % 2 ? "5352" : "4241");
        run(ways[i], i % 2 ? "old" : "new");
    }
    assert_contains(volume(), "5352");
}

static void a_binary_may_be_missing_or_half_written_for_a_while(void **state) {
    (void)state;
    build_versions(WHOLE);
    start_server("program");
    const char *id = listing_id("function=volume");
    run("truncate -s 5000 program");
    assert_contains(api_query("listing?function=volume", ".error.message"), "cut short");
    run("rm program");
    assert_contains(api_query("generation", ".error.message"), "No such file");
    assert_contains(api_get(format("listing/text?id=%s", id)), "4241");
    run("cp new/program .");
    assert_contains(volume(), "5352");
}

static void a_missing_baseline_hides_no_change(void **state) {
    (void)state;
    build_versions(WHOLE);
    start_server("program --baseline old/program");
    assert_string_equal(api_query("generation", ".generation"), "2");
    run("rm old/program && cp new/program .");
    assert_string_equal(api_query("generation", ".generation"), "3");
}

static void a_debug_file_that_comes_later_is_noticed(void **state) {
    (void)state;
    const char *builds[] = {SEPARATE, SPLIT};
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        build_versions(builds[i]);
        start_server("program");
        assert_contains(volume(), "› cube");
        run("cp new/program .");
        assert_contains(api_query("listing?function=volume", ".warnings"), "from another build");
        assert_lacks(volume(), "› cube");
        run("for file in program?*; do : >$file; done");
        assert_contains(volume(), "5352");
        run("cp new/program?* .");
        assert_contains(api_query("functions", "[.[].functions[].name]"), "\"dice\"");
        assert_int_equal(stop_server(NULL), 0);
    }
}

static const char *view_text(strata_input *input) {
    strata_listing *listing = strata_input_view(input, "volume", NULL, NULL, NULL);
    assert_non_null(listing);
    const char *text = "";
    strata_line line = {.size = sizeof line};
    for (uint32_t i = 0; i < strata_listing_line_count(listing); i++) {
        strata_listing_line(listing, i, &line);
        const strata_position *position = strata_listing_position(listing, line.position);
        text = format("%s%.*s %s\n", text, (int)line.text_size, line.text,
                      position && position->function ? position->function : "");
    }
    strata_listing_destroy(listing);
    return text;
}

/* This is a request that was under way, stopped at the worst moment: before it has read a thing. */
static void an_open_input_keeps_the_files_as_they_were(void **state) {
    (void)state;
    static const struct {
        const char *build, *path, *expected;
    } inputs[] = {
        {WHOLE, "program", "cube"},
        {SEPARATE, "program", "cube"},
        {"gcc -O2 -g -S kernels.c -o program.s", "program.s", "4241"},
        {"clang-22 -O2 -g -S -emit-llvm kernels.c -o program.ll", "program.ll", "4241"},
    };
    static const char *const changes[] = {"cp new/program* .", "truncate -s 0 program*"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        build_versions(inputs[i].build);
        for (size_t j = 0; j < COUNT_OF(changes); j++) {
            run("cp old/program* .");
            strata_input_options options = {sizeof options, .copy_files = true};
            strata_input *input = strata_input_create(inputs[i].path, &options, NULL, NULL);
            assert_non_null(input);
            run("%s", changes[j]);
            assert_contains(view_text(input), inputs[i].expected);
            assert_true(strata_input_changed(input));
            strata_input_destroy(input);
        }
    }
}

/* Each reply is of one version or the other, or says that the file can't be read just now. */
static void requests_survive_a_storm_of_overwrites(void **state) {
    (void)state;
    build_versions(SEPARATE);
    start_server("program");
    run("address=0x$(nm old/program | awk '/ volume$/ { print $1 }'); rm -f reply-* calm\n"
        "(for i in {1..12}; do for version in new old; do\n"
        "    truncate -s $((i * 500)) program*; sleep 0.0$((i %% 4))\n"
        "    cp $version/program* .; sleep 0.0$((i %% 10))\n"
        "done; done; touch calm) &\n"
        "until [ -e calm ]; do i=$((i + 1)); " API "--no-progress-meter -Z "
        "\"$ORIGIN/api/listing?function=volume&n=[1-3]\" -o \"reply-$i-#1\" "
        "\"$ORIGIN/api/functions\" -o reply-$i-functions &&" API
        "-d $address $ORIGIN/api/trace >reply-$i-trace || exit; done; wait");
    assert_string_equal(run("jq '.. | .error? // empty | .message | select(test(\"^program: is "
                            "(cut short|empty|still being written)\") | not)' reply-*"),
                        "");
    assert_string_equal(run("grep -l '\"cube\"' reply-* | xargs -r grep -l '\"dice\"' || true"),
                        "");
    assert_contains(volume(), "4241");
    assert_contains(api_query("functions", "[.[].functions[].name]"), "\"cube\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_binary_is_followed_however_it_is_replaced, stop_server),
        cmocka_unit_test_teardown(a_binary_may_be_missing_or_half_written_for_a_while, stop_server),
        cmocka_unit_test_teardown(a_missing_baseline_hides_no_change, stop_server),
        cmocka_unit_test_teardown(a_debug_file_that_comes_later_is_noticed, stop_server),
        cmocka_unit_test(an_open_input_keeps_the_files_as_they_were),
        cmocka_unit_test_teardown(requests_survive_a_storm_of_overwrites, stop_server),
    };
    return RUN_TESTS(tests);
}
