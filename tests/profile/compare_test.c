/* `strata hot BEFORE AFTER`, on text whose counts are known and on real recordings. */
#include "profile/event.h"
#include "profile/recordings.h"

#include <stdlib.h>

/* Prints what compare() found. */
#define COMPARE_JSON "cat compared.json"

static void compare(void) {
    run("strata hot before after --json > compared.json");
}

typedef struct {
    const char *symbol;
    unsigned count;
} SampleCount;

/* Writes perf script's text, with samples on the first instructions of a program's functions. */
static void write_samples(const char *path, const char *program, const char *period_and_event,
                          const SampleCount *counts) {
    run("echo \"1/1 PERF_RECORD_MMAP2 1/1: [0x400000(0x100000) @ 0 fe:00 1 2]: r-xp $PWD/%s\" > %s",
        program, path);
    for (; counts->symbol; counts++)
        run("nm %s | awk '$3 == \"%s\" { for (i = 0; i < %u; i++) print \"1/1 %s: \" $1 }' >> %s",
            program, counts->symbol, counts->count, period_and_event, path);
}

#define SAMPLES(...) ((const SampleCount[]){__VA_ARGS__, {0}})

static void build_programs(void) {
    write_file("a.c",
               "void fast(void) {}\nvoid same(void) {}\nvoid rare(void) {}\nint main() {}\n");
    run("gcc -g -no-pie a.c -o old && gcc -g -no-pie -falign-functions=64 -O1 a.c -o new");
}

static const char *row(const char *table, const char *name, const char *rest) {
    return query(COMPARE_JSON, format(".%s[] | select(.name == \"%s\") | %s", table, name, rest));
}

static void times_compare_whatever_the_rate(void **state) {
    (void)state;
    build_programs();
    write_samples("before", "old", "1000000 cpu-clock", SAMPLES({"fast", 400}, {"same", 100}));
    write_samples("after", "new", "250000 task-clock/freq=4000/",
                  SAMPLES({"fast", 400}, {"same", 420}, {"rare", 12}));
    compare();
    const char *figures = "[.before.weight, .after.weight, .change, .trend]";
    assert_string_equal(row("functions", "fast", figures),
                        "[400000000,100000000,-300000000,\"less\"]");
    /* Its share rose from a fifth to a half. */
    assert_string_equal(row("functions", "same", figures),
                        "[100000000,105000000,5000000,\"noise\"]");
    /* 3 × √(100 ms × 0.25 ms + 105 ms × 1 ms) */
    assert_near(strtod(row("functions", "same", ".noise"), NULL), 34205263, 1);
    /* The coarser recording might well miss 3 ms. */
    assert_string_equal(row("functions", "rare", figures), "[null,3000000,3000000,\"noise\"]");
    assert_string_equal(
        query(COMPARE_JSON, "[.unit, .total.change, ([.functions[].change] | add)]"),
        "[\"ns\",-292000000,-292000000]");

    const char *text = run("strata hot before after");
    assert_matches(text, "^400.0 ms +80.0% +100.0 ms +48.1% +-300.0 ms +4.0× faster +fast +a.c:1$");
    assert_matches(text, "\\+5.0 ms +within noise +same ");
    assert_contains(run("strata hot after before"), "4.0× slower");
}

static void different_events_are_refused(void **state) {
    (void)state;
    build_programs();
    write_samples("before", "old", "1000 cycles:P", SAMPLES({"fast", 200}));
    write_samples("after", "new", "1000 cpu-clock", SAMPLES({"fast", 100}));
    Outcome outcome = attempt("strata hot before after");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "before counts cycles:P and after counts cpu-clock");

    write_samples("after", "new", "1000 cpu_core/cycles/u", SAMPLES({"fast", 100}));
    outcome = attempt("strata hot before after");
    assert_contains(outcome.out, "2.0× fewer");
    assert_contains(outcome.err, "one leaves out code that the other has");

    write_samples("before", "old", "cpu-clock", SAMPLES({"fast", 200}));
    assert_contains(attempt("strata hot before before").err, "have no periods");
    assert_contains(attempt("strata hot after after --folded").err, "is for one recording");
}

static void events_are_known_by_name(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"cycles", "cycles", ""},
        {"cycles:ppu", "cycles", "ppu"},
        {"cpu-clock/period=100/k", "cpu-clock", "k"},
        {"cpu_atom/cycles,freq=99/P", "cycles", "P"},
        {"cpu/event=0x3c,umask=0/", "cpu/event=0x3c,umask=0", ""},
        {"sched:sched_switch", "sched:sched_switch", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EventName event = event_name_parse(str_of(cases[i][0]));
        assert_str(event.name, cases[i][1]);
        assert_str(event.modifiers, cases[i][2]);
    }
}

static void namesakes_are_paired_by_their_files(void **state) {
    (void)state;
    run("for f in x y; do echo \"static void work(void) {} void $f(void) { work(); }\" > $f.c; "
        "done;"
        "echo 'int main() {}' > m.c; gcc -g -no-pie m.c x.c y.c -o old;"
        "gcc -g -no-pie m.c y.c x.c -o new");
    write_samples("before", "old", "1000 cycles", SAMPLES({"work", 1}));
    write_samples("after", "new", "1000 cycles", SAMPLES({"work", 1}));
    compare();
    assert_string_equal(query(COMPARE_JSON, "[.functions[] | .before.file == .after.file]"),
                        "[true,true]");
}

static void a_program_without_names_is_compared_as_a_whole(void **state) {
    (void)state;
    build_programs();
    write_samples("before", "old", "1000 cycles", SAMPLES({"fast", 100}, {"same", 100}));
    write_samples("after", "new", "1000 cycles", SAMPLES({"fast", 100}, {"same", 100}));
    /* One that may have been rebuilt, and then one that is gone. */
    static const char *const mishaps[] = {"touch -d tomorrow old", "rm old"};
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        run("%s", mishaps[i]);
        compare();
        assert_string_equal(query(COMPARE_JSON, "[.functions[] | [.name, .change]]"),
                            "[[\"[new]\",0]]");
    }
}

static void record_stages(const char *file, const char *flags, unsigned frequency) {
    run("gcc -O3 -g -Wl,--build-id -I$FIXTURES/profile %s stages.c -o stages", flags);
    record(file, format("-e cpu-clock -F %u ./stages", frequency));
}

static void loops_are_followed_through_an_edit_and_a_rebuild(void **state) {
    (void)state;
    run("cp $FIXTURES/profile/stages.c . && touch -d '1 minute ago' stages.c");
    unsigned first = line_of("stages.c", "the first loop");
    unsigned second = line_of("stages.c", "the second loop");
    record_stages("before", "-fno-tree-vectorize -DFIRST_MS=200", 2000);
    /* The first loop comes to be where the second was. */
    run("sed -i '1s/^/%.*s/' stages.c", 2 * (int)(second - first), "\\n\\n\\n\\n\\n\\n\\n\\n\\n");
    record_stages("after", "-DFIRST_MS=50", 5000);
    compare();

    const char *loop = "first(.loops[] | select(.before.line == %u)) | %s";
    assert_string_equal(
        query(COMPARE_JSON,
              format(loop, first, "[.after.line, .before.kind, .after.kind, .trend]")),
        format("[%u,\"scalar\",\"packed\",\"less\"]", second));
    assert_near(query_number(COMPARE_JSON, format(loop, first, ".change")), -150e6, 50e6);
    assert_int_equal(query_number(COMPARE_JSON, format(loop, second, ".after.line")),
                     2 * second - first);
    assert_near(query_number(COMPARE_JSON, format(loop, second, ".change")), 0, 40e6);
    const char *text = run("strata hot before after");
    assert_matches(text,
                   format("faster +work +stages.c:%u +scalar at line %u → packed$", second, first));
    assert_matches(text, format("work +stages.c:%u +scalar$", 2 * second - first));
}

static void inlining_does_not_look_like_a_change(void **state) {
    (void)state;
    run("cp $FIXTURES/profile/stages.c .");
    record_stages("before", "-DFIRST_MS=100", 4000);
    record_stages("after",
                  "-DFIRST_MS=100 -DLINKAGE='static inline __attribute__((always_inline))'", 4000);
    compare();
    assert_near(strtod(row("functions", "work", ".after.weight"), NULL), 200e6, 60e6);
    assert_contains(row("functions", "work", ".note"), "inlined");
    assert_string_equal(query(COMPARE_JSON, "[.loops[] | select(.before.share > 10) | "
                                            "[.after.inlined, .after.line == .before.line]]"),
                        "[[\"work\",true],[\"work\",true]]");
}

static void a_loop_is_not_faster_for_calling_its_body(void **state) {
    (void)state;
    write_file("stages.c",
               "#include \"busy.h\"\n"
               "static __attribute__((STEP)) unsigned step(unsigned x) {\n"
               "    return x * x / (x | 3) + x * 7 / (x | 5) / (x >> 20 | 1);\n}\n"
               "__attribute__((noipa)) unsigned work(unsigned x, int n) {\n"
               "    while (n--) x += step(x);\n    return x;\n}\n"
               "int main(int x) { FOR_MILLISECONDS(100) x = work(x, 99999); return x == 1; }\n");
    record_stages("before", "-DSTEP=always_inline -w", 4000);
    record_stages("after", "-DSTEP=noipa", 4000);
    compare();
    assert_string_equal(row("loops", "work", "[.after.line, .trend]"), "[6,\"unknown\"]");
}

static void a_loop_is_not_slower_for_having_its_inner_loop_unrolled(void **state) {
    (void)state;
    write_file("stages.c",
               "#include \"busy.h\"\n"
               "__attribute__((noipa)) unsigned work(unsigned x, int n, unsigned count) {\n"
               "    while (n--) {\n"
               "        for (unsigned i = 0; i < COUNT; i++)\n"
               "            x += x * x / (x | i | 1);\n"
               "    }\n    return x;\n}\n"
               "int main(int x) { FOR_MILLISECONDS(100) x = work(x, 9999, 8); }\n");
    record_stages("before", "-DCOUNT=count", 4000);
    record_stages("after", "-DCOUNT=8", 4000);
    compare();
    assert_string_equal(row("loops", "work", "select(.after.line == 3) | [.trend]"),
                        "[\"unknown\"]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_compare_whatever_the_rate),
        cmocka_unit_test(different_events_are_refused),
        cmocka_unit_test(events_are_known_by_name),
        cmocka_unit_test(namesakes_are_paired_by_their_files),
        cmocka_unit_test(a_program_without_names_is_compared_as_a_whole),
        cmocka_unit_test(loops_are_followed_through_an_edit_and_a_rebuild),
        cmocka_unit_test(inlining_does_not_look_like_a_change),
        cmocka_unit_test(a_loop_is_not_faster_for_calling_its_body),
        cmocka_unit_test(a_loop_is_not_slower_for_having_its_inner_loop_unrolled),
    };
    return RUN_PERF_TESTS(tests);
}
