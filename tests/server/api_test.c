/* The HTTP API, through curl, on a real `strata open`. The page has its own tests in web/tests/. */
#include "server/client.h"

#include <stdlib.h>

static void the_api_wants_the_token(void **state) {
    (void)state;
    start_server("kernels.c");
    assert_int_equal(http_status("$ORIGIN/api/functions"), 401);
    assert_int_equal(http_status("$ORIGIN/api/nothing"), 401);
    assert_int_equal(http_status("$ORIGIN/api/input?token=${TOKEN%?}"), 401);
    assert_int_equal(http_status("$ORIGIN/api/input?token=${TOKEN%?}x"), 401);
    assert_int_equal(http_status("$ORIGIN/api/input?token=$TOKEN"), 200);
    assert_int_equal(api_status("input"), 200);
    assert_int_equal(api_status("nothing"), 404);
    assert_int_equal(api_status("trace"), 405);

    const char *first = format("%s", getenv("TOKEN"));
    assert_int_equal(stop_server(NULL), 0);
    start_server("kernels.c");
    assert_string_not_equal(getenv("TOKEN"), first);
}

static void other_sites_are_refused(void **state) {
    (void)state;
    start_server("kernels.c");
    static const struct {
        const char *header;
        long status;
    } cases[] = {
        {"Host: example.com", 403},
        {"Host: localhost.example.com", 403},
        {"Host: 127.0.0.1.example.com:80", 403},
        {"Origin: http://example.com", 403},
        {"Origin: http://127.0.0.1:1", 403},
        {"Origin: null", 403},
        {"Origin: $ORIGIN", 200},
        {"Host: localhost:8000", 200},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *header = format("-H \"%s\"", cases[i].header);
        assert_int_equal(http_status(format("%s $ORIGIN/api/input?token=$TOKEN", header)),
                         cases[i].status);
        assert_int_equal(http_status(format("%s $ORIGIN/", header)), cases[i].status);
    }
    const char *page = run(CURL "-i $ORIGIN/");
    assert_contains(page, "Content-Security-Policy: default-src 'none'; script-src 'self';");
    assert_contains(page, "<title>Strata</title>");

    /* The kernel's table of sockets has the address in hexadecimal, and 0A for listening. */
    assert_string_equal(run("port=$(printf %%04X ${ORIGIN##*:}); awk -v port=$port "
                            "'$4 == \"0A\" && $2 ~ \":\" port { printf substr($2, 1, 8) }' "
                            "/proc/net/tcp*"),
                        "0100007F");
}

static void requests_only_choose(void **state) {
    (void)state;
    start_server("kernels.c --cpu znver2 -- -Dcube=cubed");
    static const char *const refused[] = {"compiler=/bin/true", "compiler=cat", "cpu=znver3",
                                          "opt=2%20-DX",        "view=x",       "build=baseline"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(api_status(format("listing?function=pick&%s", refused[i])), 400);
    assert_string_equal(api_query("input", ".defaults.cpu"), "znver2");
    assert_string_equal(api_query("input?compiler=gcc", ".lacks | keys"), "[\"passes\"]");
    assert_string_equal(api_query("input?compiler=clang-22&cpu=wasm32", ".lacks | keys"),
                        "[\"machine\"]");
    assert_contains(listing_text("function=add_rows&opt=3&compiler=gcc"), "vpaddd");
    assert_lacks(listing_text("function=add_rows&opt=3&compiler=gcc&cpu=auto"), "vpaddd");
    assert_contains(api_get("functions"), "\"cubed\"");
}

static void only_named_sources_are_served(void **state) {
    (void)state;
    run("gcc -O2 -g $FIXTURES/server/kernels.c -o program && echo private >notes.txt");
    start_server("program");
    const char *path = api_query("listing?function=total", ".files[] | select(endswith(\".h\"))");
    assert_contains(api_get(format("source?path=%s", path)), "value * 1.5f");
    assert_int_equal(api_status("source?path=$PWD/notes.txt"), 403);
    assert_int_equal(api_status("source?path=notes.txt"), 403);
    assert_int_equal(api_status("source?path=$FIXTURES/server/shapes.cc"), 403);
    assert_int_equal(api_status("source"), 403);
    assert_int_equal(api_status("source?path=program"), 422);
    assert_int_equal(http_status("$ORIGIN/notes.txt"), 404);
}

static void sizes_are_limited(void **state) {
    (void)state;
    start_server("kernels.c");
    run("yes './missing(+0x1000)[0x1000]' | head -n 10001 >many; head -c 1048577 /dev/zero | tr "
        "'\\0' x >large");
    const char *trace = "$ORIGIN/api/trace?token=$TOKEN";
    assert_int_equal(http_status(format("--data-binary @large %s", trace)), 413);
    assert_int_equal(http_status(format("--data-binary @many %s", trace)), 413);
    assert_contains(run("echo 0x1130 | iconv -t UTF-16 | curl -s --data-binary @- \"%s\"", trace),
                    "the pasted text: is UTF-16; save it as UTF-8");
    const char *id = listing_id("function=pick");
    assert_int_equal(api_status(format("listing/spans?id=%s&first=0&count=4097", id)), 413);
    assert_string_equal(api_get(format("listing/spans?id=%s&first=99999999999&count=9", id)),
                        "[]\n");
    assert_int_equal(api_status("listing/text?id=x"), 400);

    for (int i = 0; i < 32; i++) listing_id("function=pick");
    assert_int_equal(api_status(format("listing/text?id=%s", id)), 404);
}

static void a_project_lists_what_compiles(void **state) {
    (void)state;
    write_file("broken.c", "int broken(void) { return }\n");
    run("jq -n --arg here $PWD '[\"kernels.c\", \"shapes.cc\", \"broken.c\"] | map({directory: "
        "$here, file: ., command: \"gcc -O2 -c \\(.)\"})' >compile_commands.json");
    start_server(".");
    run(API "$ORIGIN/api/functions | jq -c '[.[].files[]] as $files | .[].functions[] | "
            "[.name, .short, .line, ($files[.file // 0] | split(\"/\")[-1]), .absence]' >listed");
    const char *listed = run("cat listed");
    assert_contains(
        listed, format("[\"pick\",null,%u,\"kernels.c\",null]", line_of("kernels.c", "int pick")));
    assert_contains(listed, "[\"geometry::Circle::area() const\",\"geometry::Circle::area\",");
    assert_string_equal(api_query("functions", "[.[].functions[] | select(.leaf == \"area\")][0] | "
                                               "[.scopes, .name[-.tail:]]"),
                        "[[\"geometry\",\"Circle\"],\"() const\"]");
    assert_matches(listed, "^\\[\"cube\",.*\"inlined into volume\"\\]$");
    assert_matches(listed, "broken\\.c.*compile");
    assert_string_equal(api_query("functions", ".[-1] | [.done, .total]"), "[3,3]");
    run("rm compile_commands.json"); /* or the later tests' listings would start with a note of it
                                      */
}

static void spans_count_as_javascript_does(void **state) {
    (void)state;
    start_server("kernels.c");
    const char *id = listing_id("function=gr%C3%B6%C3%9Fe");
    run(API "$ORIGIN/api/listing/text?id=%s >text", id);
    const char *spans = format("listing/spans?id=%s&first=0&count=99", id);
    assert_string_equal(api_query(spans, ".[0][0]"), "{\"from\":0,\"to\":5,\"kind\":\"heading\"}");
    const char *row = run("grep -n -m1 JavaScript text | awk -F: '{ printf $1 - 1 }'");
    const char *units = run("grep -m1 JavaScript text | tr -d '\\n' | iconv -f UTF-8 -t UTF-16LE | "
                            "wc -c | awk '{ printf $1 / 2 }'");
    assert_string_equal(api_query(spans, format(".[%s][-1].to", row)), units);
}

static long bytes_read_by_server(void) {
    return strtol(run("sed -n 's/^rchar: //p' /proc/$SERVER/io"), NULL, 10);
}

static void a_trace_is_looked_up_in_the_open_binary(void **state) {
    (void)state;
    write_file("ballast.cc", "char ballast[4 << 20] = {1}; int main() {}\n");
    run("g++ -O2 -g ballast.cc $FIXTURES/server/shapes.cc -o program");
    start_server("program");
    const char *address = run("nm program | awk '/Circle4area/ { printf \"0x%%s\", $1 }'");
    long returned_to = strtol(address, NULL, 16) + 4;
    const char *texts[] = {address, format("./program(+%#lx)[%#lx]", returned_to, returned_to)};
    assert_true(bytes_read_by_server() > 4 << 20);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        long before = bytes_read_by_server();
        assert_string_equal(
            run(API "-d '%s' $ORIGIN/api/trace | jq -j '.[0].frames[0].function'", texts[i]),
            "geometry::Circle::area() const");
        assert_in_range(bytes_read_by_server() - before, 0, 1 << 20);
    }
}

static void a_mended_header_is_noticed(void **state) {
    (void)state;
    start_server("kernels.c");
    listing_id("function=total");
    assert_string_equal(api_query("generation", ".generation"), "1");
    run("echo 'not C;' >>scale.h");
    assert_string_equal(api_query("generation", ".generation"), "2");
    assert_contains(api_query("listing?function=total", ".error.detail"), "scale.h:4");
    write_file("scale.h", "#define scaled(value) ((value) / 3)\n");
    assert_string_equal(api_query("generation", ".generation"), "3");
    assert_contains(listing_text("function=total"), "divss");
}

/* Asks for a listing in the background, and returns once the compiler for it hangs. */
static void begin_slow_compile(const char *reply) {
    run("rm -f compiler.pid; " API
        "\"$ORIGIN/api/listing?function=pick&opt=1&channel=c\" >%s 2>&1 &",
        reply);
    await_file("compiler.pid");
}

static void a_slow_compile_blocks_nothing_and_can_be_stopped(void **state) {
    (void)state;
    run("mkdir -p bin");
    write_file("bin/slow-gcc", format("#!/bin/bash\n"
                                      "[[ $* == *-O1* ]] || exec gcc \"$@\"\n"
                                      "echo $$ >%s/compiler.pid; exec sleep 600\n",
                                      run("printf %%s $PWD")));
    run("chmod +x bin/slow-gcc");
    start_server("kernels.c --compiler slow-gcc");
    begin_slow_compile("first");
    assert_contains(listing_text("function=volume"), "4241");
    assert_int_equal(read_file("first").size, 0);

    assert_int_equal(api_status("listing?function=pick&channel=c"), 200);
    assert_contains(await_file("first"), "\"cancelled\"");

    begin_slow_compile("second");
    assert_int_equal(stop_server(NULL), 0);
    assert_int_not_equal(attempt("kill -0 $(cat compiler.pid)").status, 0);
    assert_string_equal(run("ls -A tmp"), "");
}

static void a_commit_is_a_baseline(void **state) {
    (void)state;
    run("cp $FIXTURES/server/{kernels.c,scale.h} . && git init -q && git add kernels.c scale.h && "
        "git -c user.name=a -c user.email=a@example.com commit -qm first");
    start_server("kernels.c --rev HEAD");
    assert_string_equal(api_query("changes", "length"), "0");
    const char *pinned = listing_id("function=volume");
    assert_int_equal(
        http_status(format("-X POST \"$ORIGIN/api/listing/pin?token=$TOKEN&id=%s\"", pinned)), 200);

    /* The baseline stays that commit, though HEAD moves on. */
    run("sed -i s/4242/5353/ kernels.c && "
        "git -c user.name=a -c user.email=a@example.com commit -qam second");
    assert_string_equal(api_query("changes", "map(.kind + \" \" + .name)"), "[\"changed volume\"]");
    assert_contains(listing_text("function=volume&build=baseline"), "4241");
    run(API "\"$ORIGIN/api/listing?function=pick&n=[1-40]\"");
    assert_contains(api_get(format("listing/text?id=%s", pinned)), "4241");
    assert_contains(attempt("strata open kernels.c --rev HEAD --baseline kernels.c").err,
                    "not both");
}

static void the_command_explains_itself(void **state) {
    (void)state;
    write_file("browser", "#!/bin/sh\necho \"$1\" >opened\n");
    start_server("kernels.c");
    Outcome taken = attempt("strata open kernels.c --port ${ORIGIN##*:}");
    assert_int_equal(taken.status, 2);
    assert_contains(taken.err, "the port is taken");
    assert_contains(attempt("strata open missing.c").err, "missing.c: No such file");
    assert_contains(attempt("strata open kernels.c --port 65536").err, "--port");

    run("chmod +x browser; BROWSER=./browser strata open kernels.c --json >printed & "
        "for i in {1..3000}; do [ -s opened ] && break; sleep 0.02; done; kill -HUP $! && wait $!");
    assert_string_equal(run("jq -r .url printed"), run("cat opened"));
    assert_lacks(run("ldd $COMPAT/*"), "civetweb");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_api_wants_the_token, stop_server),
        cmocka_unit_test_teardown(other_sites_are_refused, stop_server),
        cmocka_unit_test_teardown(requests_only_choose, stop_server),
        cmocka_unit_test_teardown(only_named_sources_are_served, stop_server),
        cmocka_unit_test_teardown(sizes_are_limited, stop_server),
        cmocka_unit_test_teardown(a_project_lists_what_compiles, stop_server),
        cmocka_unit_test_teardown(spans_count_as_javascript_does, stop_server),
        cmocka_unit_test_teardown(a_trace_is_looked_up_in_the_open_binary, stop_server),
        cmocka_unit_test_teardown(a_mended_header_is_noticed, stop_server),
        cmocka_unit_test_teardown(a_slow_compile_blocks_nothing_and_can_be_stopped, stop_server),
        cmocka_unit_test_teardown(a_commit_is_a_baseline, stop_server),
        cmocka_unit_test_teardown(the_command_explains_itself, stop_server),
    };
    return RUN_TESTS(tests);
}
