/* The programs that drive a symbolizer: perf and the sanitizers themselves, and the others' words
 * through pipes, a request at a time. */
#include "stacktrace/crash.h"
#include "support/dialogue.h"

#include <inttypes.h>
#include <stdlib.h>

#define BUSY FIXTURES "/compat/busy.c"
#define ZERO "0x0000000000000000"

/* An address in the hot line, and the two places that it has. */
static uint64_t hot;
static const char *inner, *outer;

static void build(void **state) {
    (void)state;
    inner = format(BUSY ":%u", line_of(BUSY, "the hot line"));
    outer = format(BUSY ":%u", line_of(BUSY, "the hot call"));
    /* clang gives no discriminators unless asked. */
    run("clang-22 -g -O1 " BUSY " -o busy; clang-22 -g -O1 -c " BUSY " -o busy.ko");
    hot = strtoull(run("objdump -d busy | awk '/<total>/ && !seen++ {print $1}'"), NULL, 16);
    assert_int_not_equal(hot, 0);
}

static Dialogue start(const char *arguments) {
    return dialogue_start(format("exec $COMPAT/%s", arguments));
}

static const char *ask(Dialogue *dialogue, const char *request, const char *ending) {
    dialogue_say(dialogue, request);
    return dialogue_hear(dialogue, ending);
}

static const char *both_frames(void) {
    return format("spin\n%s\nmain\n%s\n", inner, outer);
}

static void replays_perf(void **state) {
    (void)state;
    const char *request = format("%016" PRIx64 "\n,\n", hot);
    Dialogue old = start("addr2line -e busy -i -f");
    for (int round = 0; round < 2; round++)
        assert_string_equal(ask(&old, request, "\n??:0\n"), format("%s??\n??:0\n", both_frames()));
    dialogue_end(&old);

    Dialogue recent = start("addr2line -e busy -a -i -f");
    assert_string_equal(ask(&recent, ",\n", "??:0\n"), ZERO "\n??\n??:0\n");
    assert_string_equal(ask(&recent, request, "??:0\n"),
                        format("0x%016" PRIx64 "\n%s" ZERO "\n??\n??:0\n", hot, both_frames()));
    dialogue_end(&recent);
}

static void replays_pprof(void **state) {
    (void)state;
    Dialogue gnu = start("addr2line -aif -e busy");
    assert_string_equal(
        ask(&gnu, format("%" PRIx64 "\nffffffffffffffff\n", hot), "??:0\n"),
        format("0x%016" PRIx64 "\n%s0xffffffffffffffff\n??\n??:0\n", hot, both_frames()));
    dialogue_end(&gnu);

    Dialogue llvm = start("llvm-symbolizer --inlining -demangle=false --output-style=JSON");
    write_file("reply", ask(&llvm, format("CODE busy 0x%" PRIx64 "\n", hot), "\n"));
    assert_string_equal(run("jq -r '.Symbol[] | .FunctionName, \"\\(.FileName):\\(.Line)\"' reply"),
                        both_frames());
    write_file(
        "reply",
        ask(&llvm, run("nm busy | awk '$3 == \"total\" {print \"DATA busy 0x\" $1}'"), "\n"));
    assert_string_equal(run("jq -r '.ModuleName, .Data.Name, .Data.Size' reply"),
                        "busy\ntotal\n0x8\n");
    dialogue_end(&llvm);
}

static void replays_the_kernels_scripts(void **state) {
    (void)state;
    assert_string_equal(run("$COMPAT/addr2line -i -e busy %" PRIx64, hot),
                        format("%s\n%s\n", inner, outer));
    assert_string_equal(run("$COMPAT/addr2line -i -e busy.ko ffff"), "??:0\n");

    uint64_t offset = hot - strtoull(run("nm busy | grep ' main$'"), NULL, 16);
    const char *const spellings[] = {
        "--functions --pretty-print --inlines --addresses --exe=busy.ko --section=.text",
        "-afpie busy.ko"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Dialogue faddr2line = start(format("addr2line %s", spellings[i]));
        assert_string_equal(ask(&faddr2line, format("0x%" PRIx64 "\n,\n", offset), "??:0\n"),
                            format("0x%016" PRIx64 ": spin at %s\n (inlined by) main at %s\n" ZERO
                                   ": ?? ??:0\n",
                                   offset, inner, outer));
        dialogue_end(&faddr2line);
    }
}

static void replays_pytorch(void **state) {
    (void)state;
    enum { BATCH = 1024 };
    Dialogue torch = start("addr2line -C -f -e busy");
    for (int i = 0; i < BATCH; i++)
        dialogue_say(&torch, format("0x%" PRIx64 "\n", i % 2 ? hot : 1));
    for (int i = 0; i < BATCH; i++) {
        assert_string_equal(dialogue_hear(&torch, "\n"), i % 2 ? "spin\n" : "??\n");
        assert_string_equal(dialogue_hear(&torch, "\n"), format("%s\n", i % 2 ? inner : "??:0"));
    }
    dialogue_end(&torch);
}

static void replays_jeprof(void **state) {
    (void)state;
    run("$COMPAT/addr2line -f -C -e busy -i --help");
    Dialogue jeprof = start("addr2line -f -C -e busy -i");
    const char *separator = run("nm busy | awk '$3 == \"_fini\" {print $1}'");
    assert_string_equal(ask(&jeprof, format("%" PRIx64 "\n%s", hot, separator), ":?\n"),
                        format("%s_fini\n??:?\n", both_frames()));
    dialogue_end(&jeprof);
}

static void serves_perf_report(void **state) {
    (void)state;
    Outcome recorded = attempt("perf record -N -e cpu-clock:u -o samples ./busy");
    if (recorded.status != 0 && str_contains(str_of(recorded.err), "perf_event")) {
        print_message("this kernel does not let us profile:\n%s", recorded.err);
        skip();
    }
    assert_int_equal(recorded.status, 0);
    /* A script in between shows that perf did ask us. */
    write_file("addr2line", "#!/bin/sh\necho \"$@\" >> asked\nexec \"$COMPAT/addr2line\" \"$@\"\n");
    const char *report = run("chmod +x addr2line; HOME=$PWD PATH=$PWD:$PATH perf report -i samples "
                             "--stdio --dsos busy --sort srcline");
    assert_contains(read_file("asked").data, "busy");
    assert_matches(report, format("[0-9]%% +busy.c:%u", line_of(BUSY, "the hot line")));
}

/* The frames of the report's first stack that are in the fixtures. */
static const char *report_with(const char *symbolizer, const char *mode) {
    return run(
        "ASAN_OPTIONS=allow_addr2line=1 ASAN_SYMBOLIZER_PATH=$COMPAT/%s ./checked %s 2> report; "
        "sed -nE '/allocated by/q; s,^ +#.* in (\\w+) .*/stacktrace/(\\w+\\.c:[0-9]+).*,\\1 \\2,p' "
        "report",
        symbolizer, mode);
}

static void serves_address_sanitizer_in_both_modes(void **state) {
    (void)state;
    build_crash("checked", "clang-22 -fsanitize=address");
    const char *const symbolizers[] = {"llvm-symbolizer", "addr2line"};
    for (size_t i = 0; i < COUNT_OF(symbolizers); i++) {
        assert_string_equal(report_with(symbolizers[i], "fault"), faulting_stack());
        assert_string_equal(report_with(symbolizers[i], "overflow"),
                            format("%s%s%s", frame_at("store", "the fault"),
                                   frame_at("inner", "the overflow"), outer_frames()));
        assert_lacks(read_file("report").data, "WARNING");
    }
}

static void tells_a_sanitizer_of_variables(void **state) {
    (void)state;
    write_file("data.c",
               "#include <sanitizer/common_interface_defs.h>\n#include <stdio.h>\nint table[4];\n"
               "int main(void) { char text[999];\n"
               "__sanitizer_symbolize_global(&table[2], \"%g %s:%l\", text, sizeof text);\n"
               "puts(text); }\n");
    assert_matches(run("clang-22 -g -fsanitize=undefined data.c -o data && "
                       "UBSAN_OPTIONS=external_symbolizer_path=$COMPAT/llvm-symbolizer ./data"),
                   "^table .*data.c:3$");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(build),
        cmocka_unit_test(replays_perf),
        cmocka_unit_test(replays_pprof),
        cmocka_unit_test(replays_the_kernels_scripts),
        cmocka_unit_test(replays_pytorch),
        cmocka_unit_test(replays_jeprof),
        cmocka_unit_test(serves_perf_report),
        cmocka_unit_test(serves_address_sanitizer_in_both_modes),
        cmocka_unit_test(tells_a_sanitizer_of_variables),
    };
    return RUN_TESTS(tests);
}
