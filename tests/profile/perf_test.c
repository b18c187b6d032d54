/* Real recordings, against perf's own reports. */
#include "profile/recordings.h"

#include <stdlib.h>
#include <strata/profile.h>

#define SAVE                                                                                  \
    "(perf buildid-list -i %s; perf script -i %s -F pid,tid,period,event,ip,dso --no-inline " \
    "--show-mmap-events --show-task-events)"

static void build_processes(const char *compiler) {
    run("for name in first second; do %s -O1 -g -fPIC -shared -DNAME=in_$name "
        "$FIXTURES/profile/library.c -o $name.so; done",
        compiler);
    run("echo 'int nothing(void) { return 0; }' > nothing.c; %s -O1 -g -fPIC -shared "
        "-DNAME=in_library $FIXTURES/profile/library.c nothing.c -o 'lib (1).so'",
        compiler);
    run("%s -O1 -g -fno-omit-frame-pointer -Wl,--build-id $FIXTURES/profile/processes.c "
        "'./lib (1).so' -pthread -o processes",
        compiler);
}

static void build_kernels(const char *flags) {
    run("gcc -O2 -g -fno-omit-frame-pointer -Wl,--build-id %s $FIXTURES/profile/kernels.c -o "
        "kernels",
        flags);
}

static double share_of(const strata_profile *profile, const char *name) {
    double share = 0;
    const strata_hot_function *function;
    for (uint32_t i = 0; (function = strata_profile_function(profile, i)); i++)
        if (strcmp(function->name, name) == 0) share += function->share;
    return share;
}

/* perf may know a function of the C library or the kernel by another of its names, so those are
 * only required to have the same shares. */
static void assert_has_share(const strata_profile *profile, const char *name, double share) {
    const strata_hot_function *function;
    for (uint32_t i = 0; (function = strata_profile_function(profile, i)); i++) {
        Str module = str_of(function->module->name);
        bool is_ours = !str_contains(module, "-linux-gnu/") && !str_starts_with(module, "[");
        if (function->share > share - 0.011 && function->share < share + 0.011 &&
            (!is_ours || strcmp(function->name, name) == 0))
            return;
    }
    fail_msg("perf gives %s %.2f%%, and we give it %.2f%%", name, share, share_of(profile, name));
}

static strata_profile *agreeing_profile(const char *file) {
    strata_profile *profile = strata_profile_create(file, NULL, NULL, NULL);
    assert_non_null(profile);
    Str report = str_of(run("perf report -i %s --stdio -q --no-children -g none --sort dso,sym | "
                            "awk '/%%/ && $NF !~ /^(0x|0000)/ { print $1, $NF }'",
                            file));
    size_t compared = 0;
    for (Str row; str_next_line(&report, &row); compared++) {
        double share = strtod(str_cut(&row, ' ').data, NULL);
        assert_has_share(profile, format("%.*s", STR_ARG(row)), share);
    }
    assert_true(compared >= 4);
    return profile;
}

static void shares_agree_wherever_the_code_is(void **state) {
    (void)state;
    static const struct {
        const char *compiler, *options;
    } cases[] = {
        {"gcc", ""},
        {"gcc -no-pie -fcf-protection -Wl,-z,ibtplt", "-g"},
        {"clang-22 -fuse-ld=lld", "-g --buildid-mmap"},
    };
    static const char *const names[] = {"in_thread",  "in_child", "after_exec",
                                        "in_library", "in_first", "in_second"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        build_processes(format("%s -Wno-unused-command-line-argument", cases[i].compiler));
        record("all.data", format("-e cpu-clock %s ./processes", cases[i].options));
        strata_profile *profile = agreeing_profile("all.data");
        /* Each has a tenth of the time. */
        for (size_t j = 0; j < COUNT_OF(names); j++) assert_true(share_of(profile, names[j]) > 1);
        strata_profile_destroy(profile);
    }
    const char *folded = run("strata hot all.data --folded");
    assert_matches(folded, "^odd 1/2: name;.*thread_main;in_thread [0-9]+$");
    assert_matches(folded, "^processes;.*main;after_exec [0-9]+$");
}

static void samples_weigh_as_their_periods(void **state) {
    (void)state;
    build_processes("gcc");
    /* At a frequency, the period of page faults changes from one sample to the next. */
    record("faults.data", "-e page-faults -F 20000 ./processes");
    strata_profile_destroy(agreeing_profile("faults.data"));
    double weight = strtod(
        run("perf script -i faults.data -F period | awk '{ n += $1 } END { print n }'"), NULL);
    assert_near(query_number("strata hot faults.data --json", ".events[0].weight"), weight, 0);
}

static void one_of_several_events_is_chosen(void **state) {
    (void)state;
    build_kernels("");
    record("two.data", "-e cpu-clock/freq=999/u -e page-faults/period=1/u ./kernels");
    assert_matches(run("strata hot two.data"), "^[0-9]+ samples of cpu-clock.*choose page-faults");
    assert_string_equal(query("strata hot two.data --json", ".functions[0].name"), "churn");
    assert_string_equal(
        query("strata hot two.data --event page-faults --json", "[.functions[].samples] | add"),
        query("perf script -i two.data -F event | grep -c page-faults", "."));
    Outcome outcome = attempt("strata hot two.data --event cycles");
    assert_int_equal(outcome.status, 1);
    assert_matches(outcome.err, "no samples of 'cycles'; it has cpu-clock.*, page-faults");
}

static void inlined_functions_and_lines_get_what_llvm_gives_them(void **state) {
    (void)state;
    build_kernels("-no-pie");
    record("lines.data", "-e cpu-clock:u ./kernels");
    run("perf script -i lines.data -F ip,dso | awk '/kernels/ { print \"0x\" $1 }' | "
        "/usr/lib/llvm-22/bin/llvm-symbolizer --output-style=JSON -e kernels > frames.json");
    const char *ours = "strata hot lines.data --json", *llvm = "jq -s . frames.json";
    assert_string_equal(query(ours, ".inlined[0] | [.name, .samples, .host, .host_count]"),
                        query(llvm, "[\"scramble\", (map(select(.Symbol[0].FunctionName == "
                                    "\"scramble\")) | length), \"churn\", 2]"));
    assert_string_equal(
        query(ours,
              "[.lines[] | select(.file | endswith(\"kernels.c\")) | [.line, .samples]] | sort"),
        query(llvm, "map(.Symbol[0] | select(.FileName | endswith(\"kernels.c\")) | .Line) | "
                    "group_by(.) | map([.[0], length])"));
}

static void a_function_that_is_inlined_into_itself_is_named_once(void **state) {
    (void)state;
    write_file("tree.c",
               "#include \"busy.h\"\n"
               "unsigned tree(unsigned n, unsigned x) {\n"
               "    for (unsigned i = 0; i < x % 64; i++) x += x / (i | 3);\n"
               "    return n ? tree(n - 1, x) / (tree(n - 1, x + 1) | 1) : x;\n}\n"
               "int main(int x) { FOR_MILLISECONDS(50) { volatile int y = tree(x + 9, end); } }\n");
    run("gcc -O3 -g -I$FIXTURES/profile tree.c -o tree");
    record("tree.data", "-e cpu-clock:u ./tree");
    const char *text = run("strata hot tree.data");
    assert_matches(text, "tree +tree.c:2 +in itself");
    assert_lacks(text, "tree in tree");
}

static void call_chains_have_their_inlined_frames(void **state) {
    (void)state;
    build_kernels("");
    record("chains.data", "-e cpu-clock:u -F 500 --call-graph dwarf,2048 ./kernels");
    const char *folded = run("strata hot chains.data --folded");
    assert_matches(folded, "^kernels;.*main;churn;scramble [0-9]+$");
    assert_matches(folded, ";main;descend;descend;descend;descend;churn_again;scramble [0-9]+$");
    assert_string_equal(run("strata hot chains.data --folded | awk '{ n += $NF } END { print n }'"),
                        run("perf script -i chains.data -G -F event | wc -l"));

    /* Recursion counts once. */
    double children = strtod(
        run("perf report -i chains.data --stdio -q --children --no-inline -g none --sort sym "
            "| awk '$NF == \"descend\" { print $1 }'"),
        NULL);
    assert_near(query_number("strata hot chains.data --json",
                             ".functions[] | select(.name == \"descend\") | .total_share"),
                children, 0.011);

    /* Saved with perf's own symbols and inlined frames, which we have no use for. */
    assert_string_equal(run("perf script -i chains.data --show-mmap-events | strata hot - --folded "
                            "| grep -o 'main;churn.*'"),
                        run("strata hot chains.data --folded | grep -o 'main;churn.*'"));
}

static void saved_text_gives_the_same_report(void **state) {
    (void)state;
    build_processes("gcc");
    static const char *const options[] = {"", "-g"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        record("saved.data", format("-e cpu-clock %s ./processes", options[i]));
        const char *expected = run("strata hot saved.data --json --folded");
        run(SAVE " > saved.txt", "saved.data", "saved.data");
        assert_string_equal(run("strata hot saved.txt --json --folded"), expected);
        Outcome edited = attempt("(printf '\\xef\\xbb\\xbf'; expand saved.txt | sed 's/$/ \\r/') | "
                                 "strata hot - --json --folded");
        assert_string_equal(edited.out, expected);
        assert_string_equal(edited.err, "");
        assert_string_equal(
            run("(perf buildid-list -i saved.data; perf script -i saved.data --header --no-inline "
                "--show-mmap-events --show-task-events) | strata hot - --json --folded"),
            expected);
    }
    Outcome bare = attempt("perf script -i saved.data | strata hot -");
    assert_int_equal(bare.status, 2);
    assert_contains(bare.err, "--show-mmap-events");
}

static void a_rebuilt_binary_is_noticed(void **state) {
    (void)state;
    build_kernels("");
    record("old.data", "-e cpu-clock:u ./kernels");
    const char *shares = "[.functions[] | select(.module == 0) | [.name, .share]]";
    const char *before = query("strata hot old.data --json", shares);
    run("rm kernels");
    build_kernels("-O0");

    Outcome outcome = attempt("strata hot old.data");
    assert_int_equal(outcome.status, 0);
    assert_matches(outcome.err,
                   "kernels: was rebuilt since the recording.*using the copy in .*\\.debug/");
    assert_string_equal(query("strata hot old.data --json", shares), before);

    outcome = attempt("rm -r .debug; strata hot old.data");
    assert_contains(outcome.err, "its samples go unnamed");
    assert_contains(outcome.out, "[kernels]");
    assert_lacks(outcome.out, "churn");

    outcome = attempt("strata show kernels churn --profile old.data");
    assert_contains(outcome.err, "has another build ID");
    assert_lacks(outcome.out, "%");

    outcome = attempt("rm kernels; strata hot old.data");
    assert_matches(outcome.err, "kernels: No such file.*unnamed");
    run("mkdir -p kept");
    build_kernels("");
    run("mv kernels kept");
    assert_string_equal(query("strata hot old.data --json --debug-dir kept", shares), before);
}

static void a_recording_that_perf_cannot_read_is_refused(void **state) {
    (void)state;
    record("whole.data", "-e cpu-clock true");
    Outcome outcome = attempt("head -c 200 whole.data > cut.data; strata hot cut.data");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "cut.data: ");
    outcome = attempt("PATH=$BUILD/bin strata hot whole.data");
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "linux-perf");
    assert_contains(attempt("cat whole.data | strata hot -").err, "can't be read from a pipe");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_agree_wherever_the_code_is),
        cmocka_unit_test(samples_weigh_as_their_periods),
        cmocka_unit_test(one_of_several_events_is_chosen),
        cmocka_unit_test(inlined_functions_and_lines_get_what_llvm_gives_them),
        cmocka_unit_test(a_function_that_is_inlined_into_itself_is_named_once),
        cmocka_unit_test(call_chains_have_their_inlined_frames),
        cmocka_unit_test(saved_text_gives_the_same_report),
        cmocka_unit_test(a_rebuilt_binary_is_noticed),
        cmocka_unit_test(a_recording_that_perf_cannot_read_is_refused),
    };
    return RUN_PERF_TESTS(tests);
}
