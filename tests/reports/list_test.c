/* The order of `strata list`, and what it says of functions that were inlined as well as compiled.
 */
#include "profile/recordings.h"

#include <stdio.h>

#define SIZE "$FIXTURES/size"

static const char *ask(const char *arguments, const char *filter) {
    return query(format("strata list %s --json", arguments), filter);
}

static void each_order_is_kept(void **state) {
    (void)state;
    run("gcc -O2 -g " SIZE "/program.c " SIZE "/other.c -o program");
    static const struct {
        const char *order, *keys;
    } orders[] = {
        {"size", "map(-(.bytes // 0))"},
        {"instructions", "map(-(.instructions // 0))"},
        {"address", "map(.address // \"none\")"},
        {"file", "map([.file // \"~\", .line])"},
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_string_equal(ask(format("program --sort %s", orders[i].order),
                                format("%s | length > 12 and . == sort", orders[i].keys)),
                            "true");
    run("strata list program --sort size | grep -oE '[0-9]+ bytes' | sort -nrsc");
    assert_contains(attempt("strata list program --sort age").err, "--sort takes name, size");
}

/* Names are sorted a piece at a time, so these differ on either side of where pieces end. */
static void names_that_start_alike_are_in_order(void **state) {
    (void)state;
    FILE *source = fopen("names.s", "w");
    uint64_t seed = 5;
    for (int i = 0; i < 400; i++) {
        size_t size = 16 * random_below(&seed, i < 350 ? 4 : 40) + random_below(&seed, 3) + 14;
        char name[700] = {0};
        for (size_t at = 0; at < size; at++) name[at] = random_below(&seed, 2) ? 'a' : 'A';
        if (i % 2) name[size - 1] = "bC_1"[random_below(&seed, 4)];
        fprintf(source, ".type %s%s, @function\n%s%s: ret\n", name, i % 3 ? "" : format("%d", i),
                name, i % 3 ? "" : format("%d", i));
    }
    fclose(source);
    run("awk '!seen[$0]++' names.s >unique.s && gcc -c unique.s");
    assert_string_equal(ask("unique.o", "map(.name | ascii_downcase) | length > 390 and . == sort"),
                        "true");
}

static void inlined_copies_are_mentioned(void **state) {
    (void)state;
    write_file("shared.h", "extern volatile int sink;\n"
                           "inline int shared(int x) { sink = x; return sink; }\n");
    write_file("a.cc", "#include \"shared.h\"\n"
                       "static int local(int x) { sink = x; return 3; }\n"
                       "int (*taken[])(int) = {local, shared};\n"
                       "int one(int x) { return local(x) + shared(x); }\n");
    write_file("b.cc", "#include \"shared.h\"\n"
                       "int two(int x) { return shared(x) + 1; }\n");
    static const char *const compilers[] = {"g++", "clang++-22"};
    for (size_t i = 0; i < COUNT_OF(compilers); i++) {
        run("%s -O2 -g -shared -fPIC -fvisibility-inlines-hidden a.cc b.cc -o both.so; "
            "jq -n '[\"a.cc\", \"b.cc\"] | map({directory: env.PWD, file: ., "
            "command: \"%s -O2 -c \\(.)\"})' >compile_commands.json",
            compilers[i], compilers[i]);
        static const char *const inputs[] = {"both.so", "."};
        for (size_t input = 0; input < COUNT_OF(inputs); input++) {
            const char *text = run("strata list %s", inputs[input]);
            assert_matches(text,
                           "^local\\(int\\) .* instructions .*a.cc:2  also inlined into one$");
            assert_matches(text, "^shared\\(int\\) .*shared.h:2  also inlined into one and two$");
            assert_int_equal(count_occurrences(text, "inlined"), 2);
            assert_string_equal(ask(format("%s shared", inputs[input]),
                                    "[.[].inlined_into[].linkage_name] | join(\" \")"),
                                "_Z3onei _Z3twoi");
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_order_is_kept),
        cmocka_unit_test(names_that_start_alike_are_in_order),
        cmocka_unit_test(inlined_copies_are_mentioned),
    };
    return RUN_TESTS(tests);
}
