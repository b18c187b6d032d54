/* `show --graph`, as Graphviz's own `dot` reads it. */
#include "support/test.h"

/* What a jq filter makes of the graph. `box(TEXT)` is the one that has a text. */
static const char *query(const char *arguments, const char *filter) {
    write_file("filter", format("def texts: [._ldraw_[]? | .text // empty];\n"
                                "def boxes: .objects[] | select(.name | test(\"^b[0-9]\"));\n"
                                "def box($text): boxes | select(texts | any(contains($text)));\n%s",
                                filter));
    return run("set -o pipefail; strata show %s --graph | dot -Tjson | jq -jc -f filter",
               arguments);
}

static void edges_say_whether_a_branch_is_taken(void **state) {
    (void)state;
    write_file("f.s", "f:\n test %edi, %edi\n js .L2\n mov $111, %eax\n jmp .L3\n"
                      ".L2:\n mov $222, %eax\n.L3:\n ret\n");
    assert_string_equal(query("f.s f",
                              ". as $g | [.edges[] | [($g.objects[.tail, .head] | texts | "
                              "map(select(test(\"js|111|222|ret\")))[0] | "
                              "match(\"js|111|222|ret\").string), .label // \"\"]] | sort"),
                        "[[\"111\",\"ret\",\"\"],[\"222\",\"ret\",\"\"],"
                        "[\"js\",\"111\",\" not taken\"],[\"js\",\"222\",\" taken\"]]");
}

static void loops_are_nested_clusters(void **state) {
    (void)state;
    write_file("f.ll", "define void @f(i1 %c) {\n  br label %outer\nouter:\n  br label %inner\n"
                       "inner:\n  br i1 %c, label %inner, label %latch\n"
                       "latch:\n  br i1 %c, label %outer, label %out\nout:\n  ret void\n}\n");
    assert_string_equal(query("f.ll f", ". as $g | [.objects[] | select(.label == \"loop\") | "
                                        "[$g.objects[.nodes[]] | texts[0]] | sort]"),
                        "[[\"inner:\",\"latch:\",\"outer:\"],[\"inner:\"]]");
}

static void real_code_has_the_edges_that_json_lists(void **state) {
    (void)state;
    write_file("image.c", "#define STBI_ONLY_PNM\n#define STB_IMAGE_IMPLEMENTATION\n"
                          "#include <stb/stb_image.h>\n");
    static const char *const views[] = {"asm", "ir-opt"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *arguments = format("image.c stbi_info_from_memory --opt 1 --view %s", views[i]);
        const char *listed = run("strata show %s --json | jq -jc '[.blocks | to_entries[] | "
                                 "\"b\\(.key) b\\(.value.successors[]?)\"] | sort'",
                                 arguments);
        assert_contains(listed, "\"b0 b");
        assert_string_equal(query(arguments, ". as $g | [.edges[] | \"\\($g.objects[.tail].name) "
                                             "\\($g.objects[.head].name)\"] | sort"),
                            listed);
    }
}

static void names_stay_text(void **state) {
    (void)state;
    write_file("f.ll", "define void @f() {\n  call void @\"a\\5Cl&amp;<b>{|}]; x->y\\5CN\"()\n"
                       "  ret void\n}\n");
    assert_contains(query("f.ll f", "[boxes | texts[]] | join(\"\\n\")"),
                    "@\"a\\5Cl&amp;<b>{|}]; x->y\\5CN\"()");
}

static void a_long_block_keeps_its_ends(void **state) {
    (void)state;
    run("{ echo f:; for i in {1..2000}; do echo \" add \\$$i, %%eax\"; done; echo ' ret'; } >f.s");
    assert_string_equal(
        query("f.s f", "box(\"ret\") | texts | [length, any(test(\"⋮ 19.. lines\"))]"),
        "[48,true]");
    assert_string_equal(
        query("f.s f --whole", "box(\"ret\") | texts | map(select(test(\"add\"))) | length"),
        "2000");
}

static void cold_blocks_fold_and_hot_ones_are_coloured(void **state) {
    (void)state;
    run("gcc -O2 -g -o program $FIXTURES/server/kernels.c && "
        "{ perf record -q -e cpu-clock -o perf.data ./program || true; }");
    const char *filter = "[(box(\"mulss\") | .fillcolor != \"white\"), "
                         "([box(\"cold block\")] | length > 0)]";
    assert_string_equal(query("program total --profile perf.data", filter), "[true,false]");
    assert_string_equal(query("program total --profile perf.data --hot", filter), "[true,true]");
}

static void what_has_no_graph_is_refused(void **state) {
    (void)state;
    write_file("f.c", "int f(int x) { return x; }\n");
    assert_contains(attempt("strata show f.c f --graph --json").err, "--graph prints DOT");
    Outcome outcome = attempt("strata show f.c f --graph --view remarks");
    assert_int_not_equal(outcome.status, 0);
    assert_contains(outcome.err, "no graph to draw");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_say_whether_a_branch_is_taken),
        cmocka_unit_test(loops_are_nested_clusters),
        cmocka_unit_test(real_code_has_the_edges_that_json_lists),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(a_long_block_keeps_its_ends),
        cmocka_unit_test(cold_blocks_fold_and_hot_ones_are_coloured),
        cmocka_unit_test(what_has_no_graph_is_refused),
    };
    return RUN_TESTS(tests);
}
