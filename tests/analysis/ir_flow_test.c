/* Graphs and loops of the intermediate languages, against what their own tools say. */
#include "listing/listings.h"

#define FOLDER FIXTURES "/analysis/"

static const struct {
    const char *file, *function;
} samples[] = {
    {"control.c", "nested_loops"},
    {"control.c", "two_switches"},
    {"control.c", "threaded"},
    {"handlers.cc", "_Z5retryi"},
};

static Listing *view_in(const char *path, const char *function, strata_view view,
                        const char *compiler) {
    Error error = {0};
    ViewOptions options = {sizeof options, .view = view, .compiler = compiler};
    strata_input *input = strata_input_create(path, NULL, NULL, &error);
    Listing *listing = input ? strata_input_view(input, function, &options, NULL, &error) : NULL;
    strata_input_destroy(input);
    assert_string_equal(error.message, "");
    return listing;
}

static Str first_text(const Listing *listing, const Block *block) {
    return str_trim(listing_text(listing, &listing->lines.items[block->first_line]));
}

/* Frees the text, and returns its lines sorted. */
static const char *sorted(Buffer *lines) {
    write_file("lines", buffer_text(lines));
    buffer_deinit(lines);
    return run("sort lines");
}

/* A line for each loop, with its depth and each block that it holds. */
static const char *blocks_of_loops(const Listing *listing) {
    Buffer out = {0};
    for (size_t b = 0; b < listing->blocks.count; b++) {
        Str label = first_text(listing, &listing->blocks.items[b]);
        label = str_cut(&label, ':');
        for (const Loop *loop = strata_listing_loop(listing, listing->blocks.items[b].loop); loop;
             loop = strata_listing_loop(listing, loop->parent))
            buffer_printf(&out, "%u %.*s\n", loop->depth, STR_ARG(label));
    }
    return sorted(&out);
}

static void llvm_loops_are_those_of_opt(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        run("clang-22 -O1 -S -emit-llvm " FOLDER "%s -o - | llvm-extract-22 -S --func=%s -o f.ll",
            samples[i].file, samples[i].function);
        /* "Loop at depth 1 containing: %5<header>,%9<latch>" */
        const char *expected =
            run("opt-22 -disable-output -passes='print<loops>' f.ll 2>&1 | "
                "sed 's/<[a-z]*>//g; s/[%%,]/ /g' | "
                "awk '/Loop at/ { for (i = 6; i <= NF; i++) print $4, $i }' | sort");
        assert_contains(expected, "1 ");
        Listing *listing = view_of("f.ll", samples[i].function);
        assert_string_equal(blocks_of_loops(listing), expected);
        strata_listing_destroy(listing);
    }
}

/* The kinds of the edges out of the block that holds some text, a letter for each. */
static const char *kinds_at(const Listing *listing, const char *part) {
    const Block *block =
        &listing->blocks.items[listing_block_at(listing, find_line(listing, part))];
    const char *kinds = block->has_unknown_successors ? "?" : "";
    for (uint32_t i = 0; i < block->successor_count; i++)
        kinds = format("%s%c", kinds, "ftcu"[block->successors[i].kind]);
    return kinds;
}

static void llvm_edges_have_their_kinds(void **state) {
    (void)state;
    write_file("kinds.ll", "define void @f(i1 %c, i32 %n) personality ptr null {\n"
                           "  br i1 %c, label %a, label %b\n"
                           "a:\n  switch i32 %n, label %b [\n    i32 1, label %a\n  ]\n"
                           "b:\n  invoke void @g() to label %out unwind label %pad\n"
                           "pad:\n  landingpad ptr cleanup\n  unreachable\n"
                           "out:\n  ret void\n}\ndeclare void @g()\n");
    Listing *listing = view_of("kinds.ll", "f");
    assert_string_equal(kinds_at(listing, "br i1"), "tf");
    assert_string_equal(kinds_at(listing, "switch"), "cc");
    assert_string_equal(kinds_at(listing, "invoke"), "fu");
    assert_string_equal(kinds_at(listing, "unreachable"), "");
    strata_listing_destroy(listing);
    assert_string_equal(run("strata show kinds.ll f --json | jq -c '[.blocks[].successors]'"),
                        "[[1,2],[2,1],[4,3],[],[]]\n");
}

static const char *loop_depths(Listing *listing) {
    Buffer out = {0};
    for (size_t i = 0; i < listing->loops.count; i++)
        buffer_printf(&out, "%u\n", listing->loops.items[i].depth);
    strata_listing_destroy(listing);
    return sorted(&out);
}

static void structured_loops_are_those_that_lowering_makes(void **state) {
    (void)state;
    run("mlir-opt-22 --lower-affine --convert-scf-to-cf " FOLDER "structured.mlir -o lowered.mlir");
    assert_lacks(read_file("lowered.mlir").data, "scf.");
    const char *depths = loop_depths(view_of("lowered.mlir", "nests"));
    assert_string_equal(depths, "1\n1\n2\n2\n2\n3\n");
    assert_string_equal(loop_depths(view_of(FOLDER "structured.mlir", "nests")), depths);
}

static void no_edge_enters_a_region_of_unknown_meaning(void **state) {
    (void)state;
    write_file("odd.mlir",
               "func.func @f() {\n  \"odd.spawn\"() ({\n    affine.for %i = 0 to 9 {\n"
               "      \"odd.step\"() : () -> ()\n    }\n  }) : () -> ()\n  return\n}\n");
    Listing *listing = view_of("odd.mlir", "f");
    assert_string_equal(kinds_at(listing, "odd.spawn"), "?t");
    assert_int_equal(listing->blocks.items[0].successors[0].block,
                     listing_block_at(listing, find_line(listing, "return")));
    assert_int_equal(listing->loops.count, 1);
    strata_listing_destroy(listing);
}

static unsigned long number_of(const Listing *listing, const Block *block) {
    return strtoul(first_text(listing, block).data + strlen("<bb "), NULL, 10);
}

static const char *numbered_edges(const Listing *listing) {
    Buffer out = {0};
    for (size_t b = 1; b < listing->blocks.count; b++) {
        const Block *block = &listing->blocks.items[b];
        for (uint32_t e = 0; e < block->successor_count; e++) {
            const Block *to = &listing->blocks.items[block->successors[e].block];
            buffer_printf(&out, "%lu %lu\n", number_of(listing, block), number_of(listing, to));
        }
    }
    return sorted(&out);
}

/* With `-blocks`, gcc lists each block's successors, one on a line. */
static void gimple_edges_are_gccs_own(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * COUNT_OF(samples); i++) {
        const char *path = format(FOLDER "%s", samples[i / 2].file),
                   *function = samples[i / 2].function;
        const char *expected = run(
            "gcc -O2 -g -S %s -fdump-tree-%s-blocks=dump && awk '/^;; Function/ { wanted = $4 == "
            "\"(%s,\" }"
            " /^;; *basic block/ { block = $4 + 0 } /succ:/ { listing = 1 } !/^;;/ { listing = 0 }"
            " wanted && listing { sub(/succ:/, \"\"); if ($2 ~ /^[0-9]/) print block, $2 }' dump | "
            "sort",
            path, i % 2 ? "optimized" : "ssa", function);
        assert_true(count_occurrences(expected, "\n") > 4);
        Listing *listing =
            view_in(path, function, i % 2 ? STRATA_VIEW_IR_OPT : STRATA_VIEW_IR, "gcc");
        assert_string_equal(numbered_edges(listing), expected);
        strata_listing_destroy(listing);
    }
}

static void early_gimple_has_the_loops_of_the_source(void **state) {
    (void)state;
    assert_string_equal(
        loop_depths(view_in(FOLDER "control.c", "nested_loops", STRATA_VIEW_IL, "gcc")), "1\n2\n");
    Listing *listing = view_in(FOLDER "handlers.cc", "retry", STRATA_VIEW_IL, "gcc");
    assert_string_equal(kinds_at(listing, "work (i)"), "t"); /* past the handlers */
    assert_int_equal(listing->loops.count, 2);
    strata_listing_destroy(listing);
}

static void mir_has_its_terminators_edges(void **state) {
    (void)state;
    write_file("sum.rs",
               "pub fn sum(v: &[u32], name: String) -> u32 {\n    let (mut s, mut i) = (0, 0);\n"
               "    while i < name.len() { s ^= v[i]; i += 1; }\n    s\n}\n");
    Listing *listing = view_in("sum.rs", "sum", STRATA_VIEW_IL, NULL);
    assert_string_equal(kinds_at(listing, "switchInt"), "cc");
    assert_string_equal(kinds_at(listing, "index out of bounds"), "fu");
    assert_string_equal(kinds_at(listing, "return;"), "");
    assert_int_equal(listing->loops.count, 1);
    strata_listing_destroy(listing);
}

static void bytecodes_list_their_cases(void **state) {
    (void)state;
    Listing *listing = view_in(FIXTURES "/isa/Shapes.cs", "Name", STRATA_VIEW_IL, NULL);
    assert_string_equal(kinds_at(listing, "switch"), "ccccf");
    strata_listing_destroy(listing);

    listing = begin_listing(STRATA_SYNTAX_WASM, STRATA_VIEW_ASM);
    add_lines(
        listing,
        "block\nloop\nif\nbr_table {1, 2, 1}\nelse\ndrop\nend_if\nend_loop\nend_block\nreturn",
        STRATA_NONE);
    finish(listing);
    static const Branch expected[] = {{2, 5, STRATA_EDGE_TAKEN},
                                      {3, 1, STRATA_EDGE_CASE},
                                      {3, 8, STRATA_EDGE_CASE},
                                      {3, 1, STRATA_EDGE_CASE},
                                      {4, 6, STRATA_EDGE_TAKEN}};
    assert_int_equal(listing->branches.count, COUNT_OF(expected));
    assert_memory_equal(strata_listing_branch(listing, 0), expected, sizeof expected);
    assert_int_equal(listing->loops.count, 1);
    strata_listing_destroy(listing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_loops_are_those_of_opt),
        cmocka_unit_test(llvm_edges_have_their_kinds),
        cmocka_unit_test(structured_loops_are_those_that_lowering_makes),
        cmocka_unit_test(no_edge_enters_a_region_of_unknown_meaning),
        cmocka_unit_test(gimple_edges_are_gccs_own),
        cmocka_unit_test(early_gimple_has_the_loops_of_the_source),
        cmocka_unit_test(mir_has_its_terminators_edges),
        cmocka_unit_test(bytecodes_list_their_cases),
    };
    return RUN_TESTS(tests);
}
