#include "ir/text.h"
#include "listing/listings.h"

#define SHAPES IR_FIXTURES "/shapes.cc"

static const char *text_at(const strata_listing *listing, uint32_t index, uint32_t offset) {
    strata_line line = {.size = sizeof line};
    assert_true(strata_listing_line(listing, index, &line));
    return format("%.*s", (int)(line.text_size - offset), line.text + offset);
}

static const strata_position *position_at(const strata_listing *listing, const char *part) {
    strata_line line = {.size = sizeof line};
    assert_true(strata_listing_line(listing, find_line(listing, part), &line));
    assert_int_not_equal(line.position, STRATA_NONE);
    return strata_listing_position(listing, line.position);
}

/* The text from the definition on, of the token that starts `token` in the line that has `part`. */
static const char *definition_of(const strata_listing *listing, const char *part,
                                 const char *token) {
    uint32_t line = find_line(listing, part);
    const strata_link *link;
    for (uint32_t i = 0; (link = strata_listing_link(listing, i)); i++)
        if (link->line == line && link->definition_line != STRATA_NONE &&
            str_starts_with(str_of(text_at(listing, line, link->offset)), token))
            return text_at(listing, link->definition_line, link->definition_offset);
    return "";
}

static void instructions_know_their_source_and_their_definitions(void **state) {
    (void)state;
    for (int version = 14; version <= 22; version += 8) {
        run("clang-%d -O1 -g -fno-discard-value-names -S -emit-llvm " SHAPES " -o a.ll", version);
        strata_listing *listing = view_of("a.ll", "sum");
        const strata_position *position = position_at(listing, " = mul ");
        assert_string_equal(position->file, SHAPES);
        assert_string_equal(position->function, "_ZL6squarei");
        assert_int_equal(position->line, line_of(SHAPES, "// SQUARE"));
        assert_int_equal(strata_listing_position(listing, position->caller)->line,
                         line_of(SHAPES, "// CALL"));
        assert_matches(definition_of(listing, "%add = ", "%mul"), "^%mul.i = mul ");
        assert_matches(definition_of(listing, "icmp sgt", "%count"), "^%count\\) ");
        assert_matches(definition_of(listing, "br label %for.body", "%for.body"), "^for.body:");
        strata_listing_destroy(listing);

        assert_lacks(run("strata show a.ll sum --style plain"), "!");
        assert_matches(run("strata show a.ll sum --style plain --debug-info full"),
                       "dbg.value\\((.*\n)*.*= !DILocation");
    }
    assert_contains(run("strata show a.ll square"), "inlined into 1 function");
    assert_contains(run("strata show a.ll shapes.cc:%u", line_of(SHAPES, "// SQUARE")), "= mul ");
    assert_int_equal(attempt("strata show a.ll shapes.cc:1").status, 1);
    assert_matches(run("strata list a.ll"),
                   format("^guarded\\(int\\) .*shapes.cc:%u$", line_of(SHAPES, "int guarded")));

    strata_listing *listing = view_of("a.ll", "jump");
    assert_matches(definition_of(listing, "ret ptr", "@.str"), "^@.str = .*100%");
    strata_listing_destroy(listing);
}

static void mlir_and_paddle_files_are_inputs(void **state) {
    (void)state;
    run("mlir-opt-22 --allow-unregistered-dialect --mlir-print-debuginfo $FIXTURES/ir/forms.mlir "
        "-o a.mlir");
    assert_matches(run("strata list a.mlir"), "^branches +6 ");
    strata_listing *listing = view_of("a.mlir", "branches");
    assert_int_equal(position_at(listing, "arith.subi")->line,
                     line_of(IR_FIXTURES "/forms.mlir", "arith.subi"));
    assert_matches(definition_of(listing, "cf.cond_br", "%"), "^%[0-9]+:2 = call");
    assert_lacks(text_at(listing, 0, 0), "loc(");
    strata_listing_destroy(listing);

    write_file("b.mlir", "func.func @f() {\n  t.a loc(callsite(\"in\"(\"a.py\":3:1) at "
                         "#outer))\n}\n#outer = loc(\"b.py\":9:2)\n");
    listing = view_of("b.mlir", "f");
    assert_string_equal(strata_listing_position(listing, position_at(listing, "t.a")->caller)->file,
                        "b.py");
    strata_listing_destroy(listing);

    assert_matches(run("strata list $FIXTURES/ir/control.pir"), "^program +13 ");
    listing = view_of(IR_FIXTURES "/control.pir", "program");
    assert_matches(definition_of(listing, "pd_op.while", "%3"), "^%3\\) = pd_op.if");
    assert_matches(definition_of(listing, "pd_op.scale", "%kwarg_gain"), "^%kwarg_gain$");
    strata_listing_destroy(listing);
}

static void the_passes_view_has_each_pass_with_its_diff(void **state) {
    (void)state;
    const char *shown =
        run("strata show $FIXTURES/ir/hoist.c shift --view passes --compiler clang-22");
    assert_matches(shown, "; SROAPass: 0 added, [1-9] removed");
    assert_matches(shown, "; InstCombinePass: .*\n(.*\n)*- +%[a-z]+ = mul nsw i32 %x, 8\n\\+ "
                          "+%[a-z]+ = shl nsw i32 %x, 3$");
    assert_lacks(shown, "hoist(");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_know_their_source_and_their_definitions),
        cmocka_unit_test(mlir_and_paddle_files_are_inputs),
        cmocka_unit_test(the_passes_view_has_each_pass_with_its_diff),
    };
    return RUN_TESTS(tests);
}
