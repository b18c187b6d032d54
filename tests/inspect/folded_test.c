/* After a compiler or a linker folds identical functions, one address has several names and the
 * source of only one. Whichever it kept, no name may be shown with another's source or calls. */
#include "support/test.h"

#include "base/str.h"

static const char *const names[] = {"first", "second", "third", "fourth"};

static const char *source_line(Str number) {
    Str text = read_file("folded.c"), line = {0};
    uint64_t count;
    assert_true(str_to_decimal(number, &count));
    while (count--) assert_true(str_next_line(&text, &line));
    return format("%.*s", STR_ARG(line));
}

/* Each row is NAME LINE, and the fixture says whose each line is. Returns how many there are. */
static size_t assert_lines_are_their_own(const char *rows) {
    size_t count = 0;
    for (Str rest = str_of(rows), row; str_next_line(&rest, &row); count++) {
        Str name = str_cut(&row, ' ');
        name = str_cut(&name, '_');
        assert_contains(source_line(row), format("/* %.*s */", STR_ARG(name)));
    }
    return count;
}

#define OF_OURS "select(test(\"^(first|second|third|fourth)\"))"

static void check_list(void) {
    assert_true(
        assert_lines_are_their_own(run("strata list program --json | jq -r '.[] | select(.line) | "
                                       "\"\\(.name) \\(.line)\" | " OF_OURS "'")));
    const char *rows = run("strata list program _helper");
    assert_matches(rows, "inlined into");
    for (Str rest = str_of(rows), row; str_next_line(&rest, &row);)
        assert_matches(format("%.*s", STR_ARG(row)), "^([a-z]+)_helper +inlined into \\1  ");
}

static void check_show(const char *name) {
    if (attempt("nm program | grep -qw %s", name).status != 0) return;
    assert_lines_are_their_own(
        run("strata show program %s --json | jq -r '.sections[0].name as $name | .positions[]? | "
            "select(.line) | \"\\($name) \\(.line)\"'",
            name));
}

static void check_rules(void) {
    write_file("rules",
               "first: lacks ret\nsecond: lacks ret\nthird: lacks ret\nfourth: lacks ret\n");
    assert_true(assert_lines_are_their_own(
        attempt("strata check program rules --json | jq -r '.verdicts[] | .name as $name | "
                "(., .evidence[]?) | select(.line) | \"\\($name) \\(.line)\"'")
            .out));
}

static void check_hot(void) {
    run("perf record -q -N -e cpu-clock -o perf.data ./program");
    assert_true(assert_lines_are_their_own(
        run("strata hot perf.data --json | jq -r '(.functions[], .lines[]) | select(.line) | "
            "\"\\(.function // .name) \\(.line)\" | " OF_OURS "'")));
    assert_matches(run("strata hot perf.data"),
                   "(first|second|third|fourth) .*shares its code with");
}

static void check_build(const char *compiler) {
    run("cp $FIXTURES/inspect/folded.c . && %s -O2 -g -ffunction-sections folded.c -o program",
        compiler);
    const char *addresses =
        run("nm program | awk '$3 ~ /^(first|second|third|fourth)$/ { print $1 }' | sort -u");
    assert_true(count_occurrences(addresses, "\n") < COUNT_OF(names));
    check_list();
    for (size_t i = 0; i < COUNT_OF(names); i++) check_show(names[i]);
    check_rules();
    check_hot();
}

static void lld(void **state) {
    (void)state;
    check_build("clang-22 -fuse-ld=lld -Wl,--icf=all");
    assert_matches(run("strata list program second"), "^second +same code as first +0x[0-9a-f]+$");
    assert_contains(run("strata show program second"), "was merged into, first");
}

static void gold(void **state) {
    (void)state;
    check_build("clang-22 -fuse-ld=gold -Wl,--icf=all");
    check_build("gcc -fno-ipa-icf -fuse-ld=gold -Wl,--icf=all");
}

static void gcc(void **state) {
    (void)state;
    check_build("gcc -fipa-icf");
}

/* Both names lead to one address, so the call to either may be spelled with the other. */
static void a_call_to_shared_code_may_be_to_any_of_its_names(void **state) {
    (void)state;
    write_file("calls.c", "volatile int total;\n"
                          "int one(int x) { total += x; return x * 3; }\n"
                          "int two(int x) { total += x; return x * 3; }\n"
                          "int both(int x) { return one(x) + two(x + 1); }\n");
    write_file("main.c", "int one(int), two(int), both(int);\n"
                         "int main(int n, char **words) { return one(n) + two(n) + both(n); }\n");
    run("clang-22 -O2 -g -ffunction-sections -fuse-ld=lld -Wl,--icf=all calls.c main.c -o calls");
    write_file("rules", "one: inlined\ntwo: inlined\n");
    assert_string_equal(
        attempt("strata check calls rules --json | jq -c '[.verdicts[].passed]'").out,
        "[false,false]\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lld),
        cmocka_unit_test(gold),
        cmocka_unit_test(gcc),
        cmocka_unit_test(a_call_to_shared_code_may_be_to_any_of_its_names),
    };
    return RUN_TESTS(tests);
}
