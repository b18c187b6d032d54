/* Many requests at once, for each kind of input. ThreadSanitizer runs this too. */
#include "server/client.h"

/* In these, curl's [1-4] and {a,b} stand for many requests, which all start together. */
#define AT_ONCE API "--no-progress-meter --parallel --parallel-immediate --parallel-max 24 "
#define FUNCTIONS "{volume,total,add_rows,pick}"

/* Four replies, which are not all the same failure. */
static void assert_all_alike(const char *files) {
    assert_string_equal(run("head -qn1 %s | grep -cv '^{\"error\"'", files), "4\n");
    assert_string_equal(run("md5sum %s | cut -c-32 | sort -u | wc -l", files), "1\n");
}

/* Clients that hang up at once, and ones whose work the next on their channel cancels. */
static void abandon_requests(const char *view) {
    run("for path in functions 'listing?%s' 'listing?function=main&%s'; do for i in 1 2 3; do\n"
        "    exec 3<>/dev/tcp/127.0.0.1/${ORIGIN##*:}\n"
        "    printf 'GET /api/%%s HTTP/1.1\\r\\nHost: localhost\\r\\nAuthorization: Bearer %%s"
        "\\r\\n\\r\\n' \"$path\" $TOKEN >&3; exec 3>&-\n"
        "done; done\n" AT_ONCE "\"$ORIGIN/api/listing?function=" FUNCTIONS
        "&%s&channel=c&n=[1-2]\" -o 'raced-#1-#2'",
        view, view, view);
    assert_string_equal(run("jq '.error.status // empty | select(. != \"cancelled\")' raced-*"),
                        "");
}

static void ask_for_everything(const char *views, const char *expected) {
    run(AT_ONCE "\"$ORIGIN/api/listing?function=" FUNCTIONS "&%s&n=[1-2]\" -o 'listing-#1-#2-#3' "
                "\"$ORIGIN/api/functions?n=[1-3]\" -o 'functions-#1' "
                "\"$ORIGIN/api/{input,generation}?n=[1-2]\" -o 'about-#1-#2'",
        views);
    assert_string_equal(run("jq '.. | .error? // empty' listing-* functions-* about-*"), "");
    assert_contains(run("jq -c '[.[].functions[].name] | sort' functions-* | uniq -c"),
                    "      3 [");

    run("id=$(jq -s '.[0].id' listing-volume-*); other=$(jq -s '.[0].id' listing-pick-*)\n" AT_ONCE
        "\"$ORIGIN/api/listing/text?id=$id&n=[1-4]\" -o 'text-#1' "
        "\"$ORIGIN/api/listing/spans?id=$id&first=0&count=99&n=[1-4]\" -o 'spans-#1' "
        "\"$ORIGIN/api/diff?before=$id&after=$other&n=[1-4]\" -o 'diff-#1'");
    assert_all_alike("text-*");
    assert_all_alike("spans-*");
    assert_contains(run("cat text-1"), expected);
    assert_string_equal(run("jq '.after.changes | length > 0' diff-* | uniq"), "true\n");
    run("rm listing-*");
}

/* The second time, the input is opened anew while abandoned requests still use the old one. */
static void crowd_in(const char *file, const char *views, const char *view, const char *expected) {
    ask_for_everything(views, expected);
    abandon_requests(view);
    run("touch %s", file);
    abandon_requests(view);
    ask_for_everything(views, expected);
}

static void a_binary(void **state) {
    (void)state;
    run("gcc -O2 -g -gz $FIXTURES/server/kernels.c -o program && { ./program stack >stack; true; "
        "}");
    start_server("program --baseline program");
    crowd_in("program", "view={asm,machine}", "build=baseline", "4241");
    run(AT_ONCE "--data-binary @stack \"$ORIGIN/api/trace?n=[1-4]\" -o 'trace-#1'");
    assert_all_alike("trace-*");
    run(AT_ONCE "\"$ORIGIN/api/{changes,size}?n=[1-4]\" -o '#1-#2'");
    assert_all_alike("changes-*");
    assert_all_alike("size-*");
    assert_contains(run("cat trace-1"), "\"print_stack\"");
}

static void a_binary_with_its_profile(void **state) {
    (void)state;
    run("gcc -O2 -g $FIXTURES/server/kernels.c -o profiled && "
        "{ HOME=$PWD perf record --quiet --no-bpf-event -e cpu-clock:u ./profiled; true; }");
    start_server("profiled --profile perf.data");
    run(AT_ONCE "\"$ORIGIN/api/profile?n=[1-4]\" -o 'profile-#1' "
                "\"$ORIGIN/api/listing?function=total&n=[1-4]\" -o 'hot-#1'");
    assert_all_alike("profile-*");
    assert_string_equal(run("jq -j '.loop_hosts[0]' profile-1"), "total");
    assert_string_equal(run("jq '.row_shares | length > 0' hot-* | uniq"), "true\n");

    /* The samples are of the old code, and say nothing of the new. */
    run("gcc -O1 -g kernels.c -o next && cp next profiled");
    assert_string_equal(api_query("listing?function=total", ".row_shares"), "[]");
    assert_string_equal(api_query("profile", ".loop_hosts"), "[]");

    run("HOME=$PWD perf record --quiet --no-bpf-event -e cpu-clock:u ./profiled\n"
        "for i in {1..300}; do " AT_ONCE "\"$ORIGIN/api/profile?n=[1-4]\" -o 'profile-#1'; "
        "jq -e '.loop_hosts[0]' profile-1 && break; sleep 0.1; done");
    assert_string_equal(api_query("listing?function=total", ".row_shares | length > 0"), "true");
}

static void a_project(void **state) {
    (void)state;
    run("jq -n --arg here $PWD '[\"kernels.c\", \"shapes.cc\"] | map({directory: $here, file: ., "
        "command: \"gcc -O2 -c \\(.)\"})' >compile_commands.json");
    start_server(".");
    crowd_in("scale.h", "view={asm,machine}", "opt=1", "4241");
}

/* The first replies about a listing make what the others share. */
static void reports_and_experiments(void **state) {
    (void)state;
    start_server("particles.c --compiler gcc --opt 3");
    run("id=%s; " AT_ONCE "\"$ORIGIN/api/why?id=$id&loop=0&n=[1-4]\" -o 'why-#1' "
        "\"$ORIGIN/api/listing/graph?id=$id&row=0&n=[1-4]\" -o 'graph-#1' "
        "\"$ORIGIN/api/listing/variable?id=$id&variable=0&n=[1-4]\" -o 'variable-#1' "
        "\"$ORIGIN/api/layout?type=particle&n=[1-4]\" -o 'layout-#1' "
        "\"$ORIGIN/api/size?by=inlined&n=[1-4]\" -o 'size-#1'\n" AT_ONCE
        "\"$ORIGIN/api/experiment?experiment=0&n=[1-4]\" -o 'experiment-#1' "
        "\"$ORIGIN/api/listing?function=sum&experiment=[0-3]\" -o 'tried-#1'",
        listing_id("function=sum"));
    static const char *const replies[] = {"graph", "variable", "layout", "size", "experiment"};
    for (size_t i = 0; i < COUNT_OF(replies); i++) assert_all_alike(format("%s-*", replies[i]));
    assert_string_equal(run("jq '.report.loops[0].experiments | any(.vectorized)' why-* | uniq"),
                        "true\n");
    assert_string_equal(run("jq '.error // empty' tried-*"), "");
}

static void saved_ir(void **state) {
    (void)state;
    run("clang-22 -O2 -g -S -emit-llvm $FIXTURES/server/kernels.c -o saved.ll");
    start_server("saved.ll");
    crowd_in("saved.ll", "debug={minimal,full}", "style=plain", "4241");
}

static void saved_assembly(void **state) {
    (void)state;
    run("gcc -O2 -g -S $FIXTURES/server/kernels.c -o saved.s");
    start_server("saved.s");
    crowd_in("saved.s", "debug={minimal,full}", "style=plain", "4241");
}

static void stopping_in_the_midst_of_requests(void **state) {
    (void)state;
    start_server("kernels.c");
    run("(" AT_ONCE "\"$ORIGIN/api/listing?function=pick&opt={1,2,3,s}&n=[1-50]\" -o 'last-#1-#2'; "
        "echo >gone) 2>/dev/null &");
    await_file("last-1-1");
    assert_int_equal(stop_server(NULL), 0);
    await_file("gone");
    assert_string_equal(run("ls -A tmp"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_binary, stop_server),
        cmocka_unit_test_teardown(a_binary_with_its_profile, stop_server),
        cmocka_unit_test_teardown(a_project, stop_server),
        cmocka_unit_test_teardown(reports_and_experiments, stop_server),
        cmocka_unit_test_teardown(saved_ir, stop_server),
        cmocka_unit_test_teardown(saved_assembly, stop_server),
        cmocka_unit_test_teardown(stopping_in_the_midst_of_requests, stop_server),
    };
    return RUN_TESTS(tests);
}
