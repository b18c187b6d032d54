/* A binary's source text is shown only while it still goes with the line numbers. */
#include "support/test.h"

#define SOURCE "int triple(int x) {\n\tint y = x * 3;\n\treturn y + 1; /* é */\n}\n"

static void build(const char *compiler) {
    write_file("a.c", SOURCE);
    run("touch -d '2 minutes ago' a.c; %s -g -c a.c; touch -d '1 minute ago' a.o", compiler);
}

static void check_is_as_built(const char *text) {
    assert_contains(text, "int y = x * 3;");
    assert_lacks(text, "note:");
}

static void check_is_withheld(const char *text) {
    assert_contains(text, "note: a.c has changed since a.o was built");
    assert_matches(text, "; a.c:2$");
}

static void the_age_of_a_file_and_its_columns_tell(void **state) {
    (void)state;
    static const char *const compilers[] = {"gcc", "gcc -gno-column-info", "gcc -gsplit-dwarf",
                                            "clang-22 -gdwarf-4"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        build(compilers[i]);
        check_is_as_built(run("strata show a.o triple"));
        const char *touched = run("touch a.c; strata show a.o triple");
        assert_contains(touched, "int y = x * 3;");
        assert_contains(touched, "note: a.c is newer than a.o");
        check_is_withheld(run("sed -i '1i\\\\' a.c; strata show a.o triple"));
        check_is_withheld(run("echo 'int x;' > a.c; strata show a.o triple"));
    }
    assert_string_equal(run("strata show a.o triple --json | jq -c '[.positions[] | "
                            "[.source_state, .source]] | unique'"),
                        "[[\"changed\",null]]\n");
    assert_lacks(run("strata show a.o triple --style plain"), "changed");
}

static void an_md5_tells_better(void **state) {
    (void)state;
    build("clang-22");
    check_is_as_built(run("touch a.c; strata show a.o triple"));
    check_is_withheld(run("sed -i '1i\\\\' a.c; touch a.o; strata show a.o triple"));
}

static void a_copied_source_of_any_language_is_still_shown(void **state) {
    (void)state;
    static const char *const builds[] = {
        "cp $FIXTURES/profile/iterators.rs a.rs; rustc -O -g a.rs -o a; touch -d tomorrow a.rs",
        "printf '\\xef\\xbb\\xbfint main() {\\r\\n\\treturn sizeof \"é\" + 1;\\r\\n}\\r\\n' > "
        "a.cc; "
        "g++ -g a.cc -o a; touch -d tomorrow a.cc",
    };
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        assert_string_equal(run("%s; strata show a %s --json | jq -c '[.positions[].source_state | "
                                "values] | unique'",
                                builds[i], i ? "main" : "a::dot"),
                            "[\"newer\"]\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_age_of_a_file_and_its_columns_tell),
        cmocka_unit_test(an_md5_tells_better),
        cmocka_unit_test(a_copied_source_of_any_language_is_still_shown),
    };
    return RUN_TESTS(tests);
}
