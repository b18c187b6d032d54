/* Every reader of text refuses UTF-16 in the same words. iconv makes the files. */
#include "support/test.h"

static void assert_refused(const char *command, const char *name, const char *encoding) {
    Outcome outcome = attempt("%s", command);
    assert_contains(outcome.err, format("%s: is %.6s; save it as UTF-8", name, encoding));
    assert_string_equal(outcome.out, "");
    assert_int_not_equal(outcome.status, 0);
}

static void every_reader_refuses_utf16(void **state) {
    (void)state;
    static const struct {
        const char *file, *text, *command;
    } readers[] = {
        {"a.ll", "declare void @f()", "strata ir print a.ll"},
        {"a.ll", "declare void @f()", "strata list a.ll"},
        {"a.txt", "declare void @f()", "strata ir print - < a.txt"},
        {"a.log", "; *** IR Dump After A on f ***", "strata ir passes a.log"},
        {"a.s", "f: ret", "strata list a.s"},
        {"a.s", "f: ret", "strata tokens a.s"},
        {"a.s", "f: ret", "strata tokens - < a.s"},
        {"b.c", "int b;", "strata list b.c"},
        {"b.c", "int b;", "strata list with-source.json"},
        {"flags", "-O2 -g", "strata list with-flags.json"},
        {"flags", "-e main", "$COMPAT/addr2line @flags 0"},
        {"flags", "-e main", "$COMPAT/llvm-symbolizer @flags 0"},
        {"compile_commands.json", "[{}]", "strata list ."},
        {"rules", "main: no-calls", "strata check main rules"},
        {"crash", "./main(+0x1130)[0x1]", "strata trace crash"},
        {"maps", "1000-2000 r-xp 0 0:0 0 /a", "strata trace --maps maps /dev/null"},
        {"list", "0x1130", "strata symbolize main < list"},
        {"list", "0x1130", "$COMPAT/addr2line -e main < list"},
        {"list", "0x1130", "$COMPAT/llvm-symbolizer -e main < list"},
        {"perf.txt", "main 1 1.0: 1 cycles:", "strata hot perf.txt"},
    };
    /* With and without a byte-order mark. */
    static const char *const encodings[] = {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32"};
    write_file("main.c", "int main(void) { return 0; }\n");
    write_file("with-source.json",
               "[{\"directory\": \".\", \"file\": \"b.c\", \"command\": \"gcc -c b.c\"}]");
    write_file("with-flags.json", "[{\"directory\": \".\", \"file\": \"main.c\", "
                                  "\"command\": \"gcc @flags -c main.c\"}]");
    run("gcc -g main.c -o main");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        for (size_t j = 0; j < COUNT_OF(encodings); j++) {
            run("echo '%s' | iconv -t %s > %s", readers[i].text, encodings[j], readers[i].file);
            assert_refused(readers[i].command,
                           strchr(readers[i].command, '<') ? "standard input" : readers[i].file,
                           encodings[j]);
        }
    }
}

static void a_trace_says_why_it_shows_no_source(void **state) {
    (void)state;
    write_file("shown.c", "int main(void) { return 0; }\n");
    run("gcc -g shown.c -o shown; iconv -t UTF-16 shown.c > wide; mv wide shown.c");
    Outcome outcome = attempt("printf './shown(+0x%%x)[0x1]\\n' "
                              "$((0x$(nm shown | awk '/ main$/ {print $1}') + 4)) | "
                              "strata trace --context 1");
    assert_contains(outcome.out, "shown.c:1");
    assert_contains(outcome.err, "shown.c: is UTF-16; save it as UTF-8");
}

static void a_request_of_one_byte_is_answered_at_once(void **state) {
    (void)state;
    write_file("small.c", "int main(void) { return 0; }\n");
    run("gcc -g small.c -o small");
    assert_string_equal(run("coproc $COMPAT/addr2line -e small; echo 0 >&${COPROC[1]}; "
                            "read -r -t 60 reply <&${COPROC[0]}; echo $reply"),
                        "??:0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reader_refuses_utf16),
        cmocka_unit_test(a_trace_says_why_it_shows_no_source),
        cmocka_unit_test(a_request_of_one_byte_is_answered_at_once),
    };
    return RUN_TESTS(tests);
}
