/* Identities tell namesakes apart, and find a function in another build or not at all. Each
 * function here has a constant of its own, which says whose code a listing is. */
#include "project/sample_project.h"

#include <strata/inspect.h>
#include <strata/symbolize.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SOURCES "main.c util.c x/util.c y/util.c"
#define KEEP "__attribute__((noinline)) "

static void write_unit(const char *path, const char *caller, unsigned constant) {
    write_file(path, format("#define OWN %u\n#include <shared.h>\n"
                            "static " KEEP "int work(int x) { return x ^ %u; }\n"
                            "int %s(int x) { return work(x) + clamp(x); }\n",
                            constant + 5000, constant, caller));
}

/* Three static work() in files of one base name, and three copies of a header's clamp(). */
static void write_sources(const char *folder) {
    enter_project(folder);
    run("mkdir x y");
    write_file("shared.h", "static " KEEP "int clamp(int x) { return x ^ OWN; }\n");
    write_unit("util.c", "top", 1111);
    write_unit("x/util.c", "left", 2222);
    write_unit("y/util.c", "right", 3333);
    write_file("main.c", "int top(int), left(int), right(int);\n"
                         "int main(int n, char **words) { return top(n) + left(n) + right(n); }\n");
    write_database(SOURCES, "-I.");
}

static void leave(void) {
    assert_int_equal(chdir(".."), 0);
}

static strata_input *open_input(const char *path) {
    strata_error error = {0};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    if (!input) fail_msg("%s", error.message);
    return input;
}

static const char *text_of(const strata_listing *listing) {
    const char *text = "";
    strata_line line = {.size = sizeof line};
    for (uint32_t i = 0; strata_listing_line(listing, i, &line); i++)
        text = format("%s%.*s%s\n", text, (int)line.text_size, line.text, line.marked ? " <" : "");
    return text;
}

/* The code that an identity leads to in an input, or "not found". */
static const char *view(const char *path, const char *identity, strata_view_options options) {
    strata_input *input = open_input(path);
    strata_error error = {0};
    options.size = sizeof options;
    strata_listing *listing =
        strata_input_view_identity(input, identity, NULL, &options, NULL, &error);
    if (!listing && error.status != STRATA_NOT_FOUND) fail_msg("%s: %s", identity, error.message);
    const char *text = listing ? text_of(listing) : "not found";
    strata_error_clear(&error);
    strata_listing_destroy(listing);
    strata_input_destroy(input);
    return text;
}

static const char *code(const char *path, const char *identity) {
    return view(path, identity, (strata_view_options){0});
}

#define MOST_NAMESAKES 4

typedef struct {
    const char *name;
    const char *identities[MOST_NAMESAKES];
    size_t count;
} Namesakes;

static void keep_namesake(void *context, const strata_function *function) {
    Namesakes *found = context;
    if (!strstr(function->name, found->name)) return;
    if (found->count < MOST_NAMESAKES)
        found->identities[found->count] = format("%s", function->identity);
    found->count++;
}

/* The functions whose names contain that. */
static Namesakes namesakes(const char *path, const char *name) {
    Namesakes found = {.name = name};
    strata_input *input = open_input(path);
    assert_true(strata_input_visit(input, NULL, keep_namesake, &found, NULL, NULL));
    strata_input_destroy(input);
    assert_in_range(found.count, 1, MOST_NAMESAKES);
    return found;
}

/* The identity of the one function of that name whose code has the constant. */
static const char *identity_with(const char *path, const char *name, unsigned constant) {
    Namesakes all = namesakes(path, name);
    const char *found = NULL;
    for (size_t i = 0; i < all.count; i++) {
        if (!strstr(code(path, all.identities[i]), format(" %u\n", constant))) continue;
        assert_null(found);
        found = all.identities[i];
    }
    assert_non_null(found);
    return found;
}

static void assert_is_only(const char *text, unsigned constant) {
    assert_contains(text, format(" %u\n", constant));
    assert_int_equal(count_occurrences(text, "xor"), 1);
}

static void namesakes_are_found_in_every_other_form_of_the_code(void **state) {
    (void)state;
    write_sources("first");
    run("gcc -O2 -g -I. " SOURCES " -o program");
    leave();
    write_sources("second");
    run("sed -i '1i int padding(int x) { return x * x; }' main.c && "
        "clang-22 -O2 -g -I$PWD y/util.c $PWD/x/util.c main.c util.c -o program");
    leave();
    static const char *const inputs[] = {"first/program", "second/program", "first", "second"};
    for (size_t from = 0; from < COUNT_OF(inputs); from++) {
        for (unsigned constant = 1111; constant <= 3333; constant += 1111) {
            const char *work = identity_with(inputs[from], "work", constant);
            const char *clamp = identity_with(inputs[from], "clamp", constant + 5000);
            for (size_t to = 0; to < COUNT_OF(inputs); to++) {
                assert_is_only(code(inputs[to], work), constant);
                assert_is_only(code(inputs[to], clamp), constant + 5000);
            }
        }
    }
}

static void a_source_its_object_and_its_assembly_agree(void **state) {
    (void)state;
    write_sources("forms");
    run("sed -i 's/<shared.h>/\"..\\/shared.h\"/' [xy]/util.c && gcc -O2 -g -I. " SOURCES
        " -o program && gcc -O2 -g -c x/util.c -o x.o && gcc -O2 -g -S -masm=intel x/util.c -o "
        "x.s");
    const char *own = identity_with("x/util.c", "work", 2222);
    static const char *const forms[] = {"program", "x.o", "x.s", "."};
    for (size_t i = 0; i < COUNT_OF(forms); i++) assert_is_only(code(forms[i], own), 2222);
    const char *linked = identity_with("program", "work", 2222);
    assert_contains(view("x/util.c", linked, (strata_view_options){.view = STRATA_VIEW_IL}),
                    "2222");
    assert_string_equal(code("y/util.c", linked), "not found");
    leave();
}

static void only_the_unit_that_is_named_is_compiled(void **state) {
    (void)state;
    write_sources("quick");
    run("gcc -O2 -g -I. " SOURCES " -o program");
    assert_is_only(code(".", identity_with("program", "clamp", 8333)), 8333);
    assert_string_equal(take_compiled(), "y/util.c ");
    leave();
}

static void a_function_that_has_gone_is_not_its_namesake(void **state) {
    (void)state;
    write_sources("gone");
    run("gcc -O2 -g -I. " SOURCES " -o before");
    const char *linked = identity_with("before", "work", 2222);
    const char *listed = identity_with(".", "work", 2222);
    run("sed -i s/work/work_harder/ util.c x/util.c && gcc -O2 -g -I. " SOURCES " -o after");
    assert_string_equal(code("after", linked), "not found");
    assert_string_equal(code("after", listed), "not found");
    assert_string_equal(code(".", linked), "not found");
    assert_string_equal(code(".", listed), "not found");
    leave();
}

static void two_mains_of_a_project_differ(void **state) {
    (void)state;
    enter_project("mains");
    run("mkdir a b");
    write_file("a/main.c", "int main(int n, char **words) { return n ^ 1111; }\n");
    write_file("b/main.c", "int main(int n, char **words) { return n ^ 2222; }\n");
    write_database("a/main.c b/main.c", "");
    run("gcc -O2 -g b/main.c -o second && gcc -O2 b/main.c -o bare");
    assert_is_only(code(".", identity_with("second", "main", 2222)), 2222);
    assert_string_equal(code("second", identity_with(".", "main", 1111)), "not found");
    assert_string_equal(code(".", identity_with("bare", "main", 2222)), "not found");
    leave();
}

static void a_function_is_followed_into_its_clones_and_callers(void **state) {
    (void)state;
    write_file("clones.cc", "namespace n {\n"
                            "static " KEEP "int scale(int x, int by) { return x * by ^ 1111; }\n"
                            "static int mix(int x) { return x ^ 2222; }\n"
                            "static int twin(int x) { return x ^ 3333; }\n"
                            "static long twin(long x) { return x ^ 4444; }\n"
                            "int use(int x) { return scale(x, 7) + scale(x + 1, 7) * mix(x); }\n"
                            "int narrow(int x) { return twin(x); }\n"
                            "long wide(long x) { return twin(x); } }\n");
    run("g++ -O0 -g -shared -fPIC clones.cc -o plain.so && "
        "g++ -O2 -g -shared -fPIC clones.cc -o fast.so && nm fast.so | grep -q scale.*constprop");
    assert_contains(code("fast.so", identity_with("plain.so", "n::scale", 1111)), "1111");
    assert_contains(code("plain.so", identity_with("fast.so", "n::scale", 1111)), "1111");
    const char *mix = identity_with("plain.so", "n::mix", 2222);
    assert_contains(code("fast.so", mix), "2222 <");
    assert_contains(code("clones.cc", mix), "2222 <");

    /* Once inlined, both overloads are only called `twin`. */
    static const char *const inputs[] = {"fast.so", "clones.cc"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Namesakes twins = namesakes(inputs[i], "twin");
        assert_int_equal(twins.count, 2);
        const char *both = format("%s%s", code(inputs[i], twins.identities[0]),
                                  code(inputs[i], twins.identities[1]));
        assert_int_equal(count_occurrences(both, "3333 <"), 1);
        assert_int_equal(count_occurrences(both, "4444 <"), 1);
    }
}

static void with_no_evidence_nothing_is_claimed_in_another_build(void **state) {
    (void)state;
    write_sources("bare");
    run("gcc -O2 -I. " SOURCES
        " -o files && gcc -O2 -I. main.c y/util.c x/util.c util.c -o swapped && "
        "for p in files swapped; do strip -g $p -o $p.names; strip $p -o $p.stripped; done");
    for (unsigned constant = 1111; constant <= 3333; constant += 1111) {
        assert_string_equal(code("swapped", identity_with("files", "work", constant)), "not found");
        assert_string_equal(code("swapped.names", identity_with("files.names", "work", constant)),
                            "not found");
    }
    assert_contains(code("swapped.names", namesakes("files.names", "left").identities[0]), "left:");

    const char *name =
        run("nm files | awk '$3 == \"left\" { sub(/^0+/, \"\", $1); printf \"sub_%%s\", $1 }'");
    const char *nameless = namesakes("files.stripped", name).identities[0];
    assert_contains(code("files.stripped", nameless), format("%s:", name));
    assert_string_equal(code("swapped.stripped", nameless), "not found");
    leave();
}

static void mlir_modules_have_names_of_their_own(void **state) {
    (void)state;
    const char *module = "module @%s {\n  func.func @f() -> i32 {\n"
                         "    %%0 = arith.constant %u : i32\n    return %%0 : i32\n  }\n}\n";
    write_file("ab.mlir", format("%s%s", format(module, "a", 1111), format(module, "b", 2222)));
    write_file("ba.mlir", format("%s%s", format(module, "b", 2222), format(module, "a", 1111)));
    write_file("ac.mlir", format("%s%s", format(module, "a", 1111), format(module, "c", 3333)));
    Namesakes both = namesakes("ab.mlir", "");
    assert_int_equal(both.count, 2);
    assert_contains(code("ba.mlir", both.identities[1]), "2222");
    assert_lacks(code("ba.mlir", both.identities[1]), "1111");
    assert_string_equal(code("ac.mlir", both.identities[1]), "not found");
}

static void lists_sections_and_addresses_give_one_text(void **state) {
    (void)state;
    write_sources("odd");
    assert_int_equal(rename("../odd", "../odd |*%41\xff"), 0);
    run("gcc -O2 -g -I. " SOURCES " -o program");
    const char *identity = identity_with("program", "work", 2222);
    const char *listed = "strata list program work --json | jq -j '.[] | select(.file | "
                         "endswith(\"x/util.c\")) | .%s'";
    assert_string_equal(run(listed, "identity"), identity);
    assert_string_equal(
        run("strata show program x/util.c:work --json | jq -j .sections[0].identity"), identity);

    strata_symbolizer *symbolizer = strata_symbolizer_create(NULL, NULL);
    uint64_t address = strtoull(run(listed, "address"), NULL, 16) + 2;
    char text[4096];
    size_t size = strlen(identity);
    assert_int_equal(strata_symbolize_identity(symbolizer, "program", address, text, size), size);
    assert_string_equal(text, "");
    assert_int_equal(strata_symbolize_identity(symbolizer, "program", address, text, size + 1),
                     size);
    assert_string_equal(text, identity);
    assert_int_equal(strata_symbolize_identity(symbolizer, "program", 1, text, sizeof text), 0);
    strata_symbolizer_destroy(symbolizer);
    leave();
}

static void diff_and_check_keep_namesakes_apart(void **state) {
    (void)state;
    write_sources("old");
    run("gcc -O2 -g -I. " SOURCES " -o program");
    leave();
    /* Each work() now has the other's code, which pairing by name and code would pass. */
    write_sources("new");
    run("sed -i 's/x ^ 2222/x ^ 3333/' x/util.c && sed -i 's/x ^ 3333/x ^ 2222/' y/util.c && "
        "gcc -O2 -g -I. " SOURCES " -o program");
    leave();
    const char *pairs = "strata diff %s --json | jq -r '.functions[] | [.kind, .name, "
                        "((.before_identity, .after_identity) | match(\"[xy]/util\").string)] | "
                        "join(\" \")' | sort";
    const char *expected = "changed work x/util x/util\nchanged work y/util y/util\n";
    assert_string_equal(attempt(pairs, "old/program new/program").out, expected);
    assert_string_equal(attempt(pairs, "old new").out, expected);

    write_file("rules", "work: lacks 2222\n");
    assert_string_equal(attempt("strata check new rules --json | jq -j '.verdicts[] | "
                                "select(.passed | not) | .identity'")
                            .out,
                        identity_with("new", "work", 2222));
}

static void absences_are_facts_beside_their_words(void **state) {
    (void)state;
    enter_project("absent");
    write_file("a.c", "static int tiny(int x) { return x * x ^ 1111; }\n"
                      "int first(int x) { return tiny(x) + 1; }\n"
                      "int second(int x) { return tiny(x) + 2; }\n"
                      "int other(int) __attribute__((alias(\"first\")));\n");
    write_file("b.c", "int broken(void) { return lost; }\n");
    write_database("a.c b.c", "");
    run("gcc -O2 -g -shared -fPIC a.c -o a.so");
    /* Each host is looked up in the list by its identity. */
    const char *facts = "strata list %s --json | jq -r '. as $all | .[] | select(.absence) | "
                        "[.name, .absence_kind, "
                        "(.hosts[].identity as $it | $all[] | select(.identity == $it) | .name), "
                        ".absence] | join(\",\")'";
    assert_string_equal(run(facts, "."),
                        "b.c,unit-failed,failed to compile\n"
                        "other,merged,first,merged into first\n"
                        "tiny,inlined,first,second,inlined into first and second\n");
    assert_string_equal(run(facts, "a.so"),
                        "other,same-code,first,same code as first\n"
                        "tiny,inlined,first,second,inlined into first and second\n");
    leave();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(namesakes_are_found_in_every_other_form_of_the_code),
        cmocka_unit_test(a_source_its_object_and_its_assembly_agree),
        cmocka_unit_test(only_the_unit_that_is_named_is_compiled),
        cmocka_unit_test(a_function_that_has_gone_is_not_its_namesake),
        cmocka_unit_test(two_mains_of_a_project_differ),
        cmocka_unit_test(a_function_is_followed_into_its_clones_and_callers),
        cmocka_unit_test(with_no_evidence_nothing_is_claimed_in_another_build),
        cmocka_unit_test(mlir_modules_have_names_of_their_own),
        cmocka_unit_test(lists_sections_and_addresses_give_one_text),
        cmocka_unit_test(diff_and_check_keep_namesakes_apart),
        cmocka_unit_test(absences_are_facts_beside_their_words),
    };
    return RUN_TESTS(tests);
}
