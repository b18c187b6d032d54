/* Logs as they come, and the options for those of another machine. */
#include "stacktrace/crash.h"
#include "support/dialogue.h"

#include "base/buffer.h"

#include <strata/trace.h>

static void build(void **state) {
    (void)state;
    build_crash("server", "gcc");
    run("./server symbols > log");
    assert_string_equal(traced("strata trace log"), printed_stack());
    assert_string_equal(attempt("strata trace log").err, "");
}

static void sees_through_prefixes_colours_and_line_ends(void **state) {
    (void)state;
    const char *const edits[] = {
        "s/^/2026-03-01T12:00:00.123Z [ERROR] (worker#3) server[412]: /",
        "s/^/[bt]:/",
        "s/.*/`&`/",
        "s/.*/level=error msg=\"&\"/",
        "s/^/\\x1b[1;31m/; s/(/\\x1b[0m(\\x1b[32m/; s/$/\\x1b(B\\x1b[m/",
        "s/$/\\r/",
        "1s/^/\\xef\\xbb\\xbf/",
        "s/^/> \\t/; s/$/  /",
        "s/ /\\xc2\\xa0/",
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        run("LC_ALL=C sed '%s' log > pasted", edits[i]);
        assert_string_equal(traced("strata trace pasted"), printed_stack());
        run("strata trace pasted | grep -av '^ ' | cmp - pasted");
    }
    assert_string_equal(traced("jq -Rsc '{message: .}' log | strata trace"), printed_stack());
    assert_string_equal(
        traced("jq -Rsc '{msg: \"died\", stack: .}' log | sed 's,/,\\\\/,g' | strata trace"),
        printed_stack());
    assert_string_equal(run("sed 's/$/\\r/' log | strata trace | sed '/\\r$/d'"), "");
    assert_string_equal(traced("head -1 log | tr -d '\\n' | strata trace"),
                        frame_at("print_stack", "= backtrace("));
}

static void passes_other_text_unchanged(void **state) {
    (void)state;
    run("{ printf 'regs[0x10] f(x+0x4) 0x1149 #1 (a+0x)\\n\\0\\377\\033[31m\\r\\n'; "
        "head -c 300000 /dev/zero | tr '\\0' x; echo; cat server; printf 'no end'; } > noise");
    Outcome outcome = attempt("strata trace noise | cmp - noise");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "noise: no stack frame was recognised");
    assert_contains(outcome.err, "lines longer than 64 KiB are not searched");
    assert_int_equal(count_occurrences(outcome.err, "\n"), 2);
    assert_string_equal(traced("{ cat noise; echo; cat log; } | strata trace"), printed_stack());
}

static void answers_as_lines_arrive(void **state) {
    (void)state;
    Dialogue filter = dialogue_start("exec strata trace");
    dialogue_say(&filter, "starting... ");
    assert_string_equal(dialogue_hear(&filter, "... "), "starting... ");
    dialogue_say(&filter, "done\n./ser");
    assert_string_equal(dialogue_hear(&filter, "./ser"), "done\n./ser");
    dialogue_say(&filter, run("head -1 log | cut -c6-"));
    dialogue_hear(&filter, "\n");
    assert_contains(dialogue_hear(&filter, "\n"), "print_stack at ");
    dialogue_end(&filter);
}

static void finds_the_files_of_another_machine(void **state) {
    (void)state;
    run("mkdir -p root/srv 'with space' other; cp server libback.so root/srv; "
        "cp server 'with space'; cp libback.so other/server; "
        "sed -E \"s,^(\\.|$PWD)/,/srv/,\" log > remote");
    Outcome lost = attempt("strata trace remote");
    assert_int_equal(lost.status, 0);
    assert_int_equal(count_occurrences(lost.err, "/srv/server: was not found"), 1);
    assert_string_equal(traced("strata trace --sysroot root/ remote"), printed_stack());
    assert_string_equal(traced("strata trace --binary server --binary libback.so remote"),
                        printed_stack());
    assert_string_equal(traced("strata trace --binary root remote"), printed_stack());
    assert_string_equal(traced("'./with space/server' symbols | sed 's/^/at /' | strata trace"),
                        printed_stack());
    assert_contains(
        attempt("sed s,/srv/,/opt/, remote | strata trace --binary root --binary other").err,
        "may be ");
}

static void refuses_another_build(void **state) {
    (void)state;
    build_crash("old", "gcc -Wl,--build-id=0xaabbccdd");
    const char *frame = run("printf '#0 0x1 (./server+0x%%s) (BuildId: aabbccdd)\\n' "
                            "$(nm old | awk '$3 == \"store\" {print $1}') | tee stale");
    Outcome refused = attempt("strata trace stale");
    assert_string_equal(refused.out, frame);
    assert_contains(refused.err, "./server: refused: it is from another build");

    assert_string_equal(traced("strata trace --binary old stale"), frame_at("store", "the fault"));
    run("mkdir -p store/.build-id/aa; objcopy --only-keep-debug old "
        "store/.build-id/aa/bbccdd.debug");
    assert_string_equal(traced("strata trace --debug-dir store stale"),
                        frame_at("store", "the fault"));

    /* glibc gives no build ID, but the place in the page must fit. */
    Outcome shifted = attempt("grep call_back log | sed 's/call_back+0x/&1/' | strata trace");
    assert_lacks(shifted.out, "library.c");
    assert_contains(shifted.err, "another build");
}

/* Another machine's libc has the same path, and its functions at other places. */
static void refuses_the_system_s_library_for_another_machine_s_log(void **state) {
    (void)state;
    const char *count = "strata trace --json | jq -r '.entries[].library' | grep -c libc.so";
    run("./server handler | sed -E '/libc.so.6\\(\\w/d' > here");
    assert_string_equal(run("< here %s", count), run("grep -c libc.so here"));
    run("perl -pe 's/(libc.so.6\\(\\+0x)(\\w+)/sprintf \"%%s%%x\", $1, hex($2) + 3/e' here > "
        "there");
    assert_string_equal(attempt("< there %s", count).out, "0\n");
    assert_contains(attempt("strata trace there").err, "libc.so.6: is from another build");
    assert_string_equal(traced("strata trace there"), traced("strata trace here"));
    assert_contains(
        run("sed -nE 's/(.*libc.so.6).(\\+\\w+).*/SUMMARY: SEGV (\\1\\2)/p' there | strata trace"),
        "perhaps ");
}

/* Its only frame in libc follows no call, since makecontext() put it there. */
static void keeps_the_system_s_library_for_a_coroutine(void **state) {
    (void)state;
    write_file("coroutine.c",
               "#include <execinfo.h>\n#include <ucontext.h>\n"
               "ucontext_t outer, inner; char stack[1 << 17]; void *frames[2];\n"
               "void body(void) { backtrace_symbols_fd(frames, backtrace(frames, 2), 1); }\n"
               "int main(void) {\n"
               "    getcontext(&inner);\n"
               "    inner.uc_stack = (stack_t){stack, 0, sizeof stack}, inner.uc_link = &outer;\n"
               "    makecontext(&inner, body, 0);\n"
               "    return swapcontext(&outer, &inner);\n"
               "}\n");
    assert_contains(run("gcc coroutine.c -o coroutine; ./coroutine | strata trace --json | "
                        "jq -r '.entries[].library'"),
                    "libc.so");
}

static void takes_the_copy_with_the_most_information(void **state) {
    (void)state;
    run("mkdir -p copies/bare; cp server copies/full; strip -g server -o copies/names; "
        "strip server -o copies/bare/server; cp libback.so copies/a; echo text > copies/b; "
        "printf '#0 0x1 (/srv/server+0x%%s) (BuildId: %%s)\\n' "
        "$(nm server | awk '$3 == \"store\" {print $1}') "
        "$(readelf -n server | awk '/ID:/ {print $3}') > identified; "
        "sed 's/ (Build.*//' identified > named");
    const char *const options[] = {
        "--binary copies",
        "--binary copies/bare/server --binary copies/full --binary copies/names",
        "--binary copies/names --binary copies/bare --binary copies/full",
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *expected = frame_at("store", "the fault");
        assert_string_equal(traced(format("strata trace identified %s", options[i])), expected);
        assert_string_equal(traced(format("strata trace named %s", options[i])), expected);
    }
    assert_contains(run("rm copies/full; strata trace identified --binary copies"), " store");
}

static void leaves_the_offsets_of_other_modules(void **state) {
    (void)state;
    run("at=0x$(nm server | awk '$3 == \"store\" {print $1}'); printf '%%s\\n' "
        "\"libother.so + $at\" \"libother.so+$at\" \"libother.so $at\" \"f() + $at\" "
        "\"(offset $at)\" \" 1# $at in /opt/libother.so\" \"other.dll!f+$at\" \"other+$at\" "
        "\"#1  $at in ?? () from /opt/libother.so\" \"    @ ${at#0x} raise\" > others");
    assert_string_equal(run("strata trace --binary server others"), read_file("others").data);
}

static void shows_source_where_it_has_moved(void **state) {
    (void)state;
    unsigned line = line_of(LIBRARY_SOURCE, "hidden's call");
    run("mkdir moved; sed 's/calls++/moved++/' " LIBRARY_SOURCE " > moved/library.c");
    Outcome outcome = attempt(
        "strata trace log --context 1 --source-map $FIXTURES=nowhere "
        "--source-map $FIXTURES/stacktrace/=moved --source-map $FIXTURES/stacktrace/lib=no");
    assert_contains(outcome.out, format("hidden at moved/library.c:%u", line));
    assert_matches(
        outcome.out,
        format(
            "^ +%u \\| __attr.*\n +> +%u \\|     function\\(\\).*\n +%u \\|     moved\\+\\+;\n[^ ]",
            line - 1, line, line + 1));
    assert_contains(outcome.err, "moved/crash.c: no source to show");
}

static void writes_json(void **state) {
    (void)state;
    assert_string_equal(
        run("{ echo hello; sed -n 2p log; echo '/no/file(+0x1) [0x1]'; } | strata trace --json | "
            "jq -c '[.line, .entries[0].format, .entries[0].library, "
            "[.entries[].frames[].function], "
            "(.entries[0].problem != null)]'"),
        "[1,null,null,[],false]\n[2,\"glibc\",\"./server\",[\"inner\",\"outer\"],false]\n"
        "[3,\"glibc\",null,[],true]\n");
}

static void refuses_bad_options(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"absent", "absent: No such file"}, {"--binary log", "not an ELF"},
        {"--maps log", "/proc/PID/maps"},   {"--sysroot log", "not a folder"},
        {"--source-map a", "OLD=NEW"},      {"--context 1001", "--context"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = attempt("strata trace %s", cases[i][0]);
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

static void survives_scrambled_frames(void **state) {
    (void)state;
    const char *const pieces[] = {"#1 ",
                                  "#0",
                                  " pc ",
                                  "0x",
                                  "1200",
                                  "ffffffffffffffff",
                                  "(",
                                  ")",
                                  "+0x",
                                  " + 0x",
                                  "/0x",
                                  " [",
                                  "[0x",
                                  "[<",
                                  "]",
                                  " ",
                                  "./server",
                                  "main",
                                  "-",
                                  "!",
                                  "\033[",
                                  "\\n",
                                  " (BuildId: ",
                                  "SUMMARY: ",
                                  "Module ",
                                  " with build-id ",
                                  " Comm: ",
                                  "RIP: ",
                                  "(offset ",
                                  "./server(",
                                  "main+0x1/0x",
                                  "#2 0x1 (./server",
                                  "frame #1: ",
                                  " in ",
                                  "C  [",
                                  " @ ",
                                  "1  ",
                                  "|",
                                  "==    at 0x",
                                  ": ",
                                  " - ",
                                  " ip 1200 sp ",
                                  "server[1000+1000]",
                                  " on shard ",
                                  "{",
                                  "0000000000001200",
                                  " (deleted)",
                                  "Thread 0:"};
    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    strata_tracer_options options = {sizeof options, .binaries = (const char *[]){"server", NULL}};
    strata_tracer *tracer = strata_tracer_create(symbolizer, &options, NULL);
    uint64_t seed = 1;
    size_t found = 0;
    Buffer line = {0};
    for (int round = 0; round < 30000; round++) {
        line.size = 0;
        for (uint64_t left = random_below(&seed, 12); left; left--)
            buffer_puts(&line, pieces[random_below(&seed, COUNT_OF(pieces))]);
        assert_true(strata_tracer_read_line(tracer, line.data, line.size, NULL));
        const strata_trace_entry *entry;
        for (size_t i = 0; (entry = strata_tracer_entry(tracer, i)); i++, found++)
            assert_true((entry->depth == 0) == (entry->problem != NULL));
    }
    assert_true(found > 10);
    buffer_deinit(&line);
    strata_tracer_destroy(tracer);
    strata_symbolizer_destroy(symbolizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build),
        cmocka_unit_test(sees_through_prefixes_colours_and_line_ends),
        cmocka_unit_test(passes_other_text_unchanged),
        cmocka_unit_test(answers_as_lines_arrive),
        cmocka_unit_test(finds_the_files_of_another_machine),
        cmocka_unit_test(refuses_another_build),
        cmocka_unit_test(refuses_the_system_s_library_for_another_machine_s_log),
        cmocka_unit_test(keeps_the_system_s_library_for_a_coroutine),
        cmocka_unit_test(takes_the_copy_with_the_most_information),
        cmocka_unit_test(leaves_the_offsets_of_other_modules),
        cmocka_unit_test(shows_source_where_it_has_moved),
        cmocka_unit_test(writes_json),
        cmocka_unit_test(refuses_bad_options),
        cmocka_unit_test(survives_scrambled_frames),
    };
    return RUN_TESTS(tests);
}
