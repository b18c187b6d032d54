/* The rows and arrows that the page is sent, held against the listing's own text and the terminal.
 */
#include "server/client.h"

/* Leaves the outline in `outline`, and the rows in `text`. */
static void fetch_listing(const char *parameters) {
    run(API "\"$ORIGIN/api/listing?%s\" >outline && " API
            "\"$ORIGIN/api/listing/text?id=$(jq .id outline)\" >text",
        parameters);
}

/* A jq filter sees the outline, the rows as $text, and `entries(N)` for the flat tables. */
static const char *query(const char *filter) {
    write_file("filter", format("def entries($n): range(0; length; $n) as $i | .[$i:$i + $n];\n"
                                "($rows | split(\"\\n\")) as $text | %s\n",
                                filter));
    return run("jq -jc --rawfile rows text -f filter outline");
}

/* Twelve jumps, each over all those before it, which is more than there are lanes for. */
static void write_nested_jumps(void) {
    run("{ echo 'nest:'; for i in {12..1}; do echo \" js .L$i\"; done; "
        "for i in {1..12}; do printf '.L%%d:\\n inc %%%%eax\\n' $i; done; "
        "printf '.L13:\\n dec %%%%edi\\n jne .L13\\n ret\\n'; } >nest.s");
}

static void each_jump_has_an_arrow_to_its_label(void **state) {
    (void)state;
    write_nested_jumps();
    start_server("nest.s");
    fetch_listing("function=nest");
    assert_string_equal(query("[.branches | entries(2) | ($text[.[0]] | split(\" \")[-1]) + \":\" "
                              "== $text[.[1]]] | [length, all]"),
                        "[13,true]");
    /* Short arrows lie inside long ones, and only the loop's goes back. */
    assert_string_equal(query("[.arrows | entries(5) | [$text[.[0]], .[3], .[4]]] | "
                              "sort_by(.[0][2:-1] | tonumber) | map(.[1]), map(.[2])"),
                        "[0,1,2,3,4,5,6,7,-1,-1,-1,-1,0][0,0,0,0,0,0,0,0,0,0,0,0,1]");
    const char *drawn = run("strata show nest.s nest");
    assert_matches(drawn, "^ {8}↓ +js +\\.L9$");
    assert_matches(drawn, "^╭(─){8} +js +\\.L8$");
    assert_matches(drawn, "^(│){7}╰► \\.L1:$");
}

static void each_edge_of_an_ir_branch_has_an_arrow(void **state) {
    (void)state;
    write_file("count.ll", "define void @f(i1 %c) {\n  br i1 %c, label %again, label %out\n"
                           "again:\n  br i1 %c, label %again, label %out\nout:\n  ret void\n}\n");
    write_file("count.mlir", "func.func @f(%c: i1) {\n  cf.cond_br %c, ^again, ^out\n"
                             "^again:\n  cf.cond_br %c, ^again, ^out\n^out:\n  return\n}\n");
    static const char *const files[] = {"count.ll", "count.mlir"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        start_server(files[i]);
        fetch_listing("function=f");
        assert_string_equal(query("[.branches | entries(2) | $text[.[1]] | ltrimstr(\"^\")]"),
                            "[\"again:\",\"out:\",\"again:\",\"out:\"]");
        const char *drawn = run("strata show %s f", files[i]);
        assert_matches(drawn, "^╭┬─ .*br .*again");
        assert_matches(drawn, "^├┴─ .*br .*again");
        assert_int_equal(stop_server(NULL), 0);
    }
}

static void the_page_has_the_terminals_rows(void **state) {
    (void)state;
    run("cp $FIXTURES/server/* . && gcc -O2 -g -S kernels.c");
    start_server("kernels.s");
    fetch_listing("function=main");
    const char *without_arrows = "LC_ALL=C.UTF-8 sed -E 's/^[ │╭╰├┬┴┼─►]*//'";
    const char *rows = run("%s text", without_arrows);
    assert_matches(rows, "^; loop: ");
    assert_matches(rows, "^; kernels\\.c:[0-9]+  sink = total");
    /* Where the terminal refers back to a source line, the page has it again. */
    const char *code = "grep -v '^; kernels.c:' | sed 's/ *; ↑ .*//'";
    const char *source = "grep '^; kernels.c:' | sort -u";
    run("strata show kernels.s main | %s >terminal; %s text >page", without_arrows, without_arrows);
    assert_string_equal(run("<page %s", code), run("<terminal %s", code));
    assert_string_equal(run("<page %s", source), run("<terminal %s", source));
}

static void a_changed_row_tells_which_tokens_differ(void **state) {
    (void)state;
    const char *function =
        "define i32 @f(i32 %%%s) {\n  %%%s = mul i32 %%%s, %d\n  ret i32 %%%s\n}\n";
    write_file("old.ll", format(function, "a", "b", "a", 3, "b"));
    write_file("new.ll", format(function, "x", "y", "x", 5, "y"));
    start_server("new.ll --baseline old.ll");
    run(API "\"$ORIGIN/api/diff?before=%s&after=%s\" | jq .after >outline",
        listing_id("function=f&build=baseline"), listing_id("function=f"));
    const char *id = run("jq -j .id outline");
    run(API "$ORIGIN/api/listing/text?id=%s >text", id);
    assert_string_equal(query("[.changes[] | [.kind, $text[.row]]]"),
                        "[[\"changed\",\"  %y = mul i32 %x, 5\"]]");
    assert_string_equal(api_query(format("listing/spans?id=%s&first=0&count=9", id),
                                  "[.[][] | select(.changed) | [.from, .to]]"),
                        "[[19,20]]");
}

static void a_changed_resource_is_a_changed_row(void **state) {
    (void)state;
    write_file("old.ttir",
               "tt.func @f() {\n  %0 = arith.constant dense_resource<w> : tensor<1xi8>\n}\n"
               "{-# dialect_resources: { builtin: { w: \"0x0100000007\" } } #-}\n");
    run("sed s/07/08/ old.ttir > new.ttir");
    start_server("new.ttir --baseline old.ttir");
    run(API "\"$ORIGIN/api/diff?before=%s&after=%s\" | jq .after >outline",
        listing_id("function=f&build=baseline"), listing_id("function=f"));
    run(API "$ORIGIN/api/listing/text?id=%s >text", run("jq -j .id outline"));
    assert_matches(query("[.changes[] | $text[.row]]"), "dense_resource<w>.*w: .\"0x0100000008");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_jump_has_an_arrow_to_its_label, stop_server),
        cmocka_unit_test_teardown(each_edge_of_an_ir_branch_has_an_arrow, stop_server),
        cmocka_unit_test_teardown(the_page_has_the_terminals_rows, stop_server),
        cmocka_unit_test_teardown(a_changed_row_tells_which_tokens_differ, stop_server),
        cmocka_unit_test_teardown(a_changed_resource_is_a_changed_row, stop_server),
    };
    return RUN_TESTS(tests);
}
