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

static void ir_is_known_by_its_content(void **state) {
    (void)state;
    run("clang-22 -O1 -S -emit-llvm $FIXTURES/ir/hoist.c -o llvm.s; cp llvm.s llvm; cp llvm.s "
        "llvm.c;"
        "cp $FIXTURES/ir/control.pir paddle.config; cp $FIXTURES/ir/first-form.pir paddle.txt");
    write_file("k", "#blocked = #ttg.blocked<{order = [0]}>\nmodule attributes {a = #blocked} {\n"
                    "  tt.func public @hoist() {\n    tt.return\n  }\n}\n");
    run("{ yes '// A long licence.' | head -1000; cat k; } > k.ttgir;"
        "mlir-opt-22 --allow-unregistered-dialect --mlir-print-op-generic $FIXTURES/ir/forms.mlir "
        "> generic");
    const char *files[] = {"llvm.s", "llvm", "llvm.c", "k", "k.ttgir"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_matches(run("strata list %s", files[i]), "^hoist ");
        assert_contains(run("strata show %s hoist", files[i]), "@hoist(");
        assert_contains(run("strata diff %1$s %1$s", files[i]), "0 changed");
        run("echo 'hoist: instructions <= 1000' | strata check %s -", files[i]);
    }
    assert_matches(run("strata list paddle.config"), "^program ");
    assert_matches(run("strata list paddle.txt"), "^program ");
    assert_string_equal(run("strata list generic | cut -d' ' -f1"),
                        run("strata list $FIXTURES/ir/forms.mlir | cut -d' ' -f1"));

    const char *others[] = {
        "define the word @here\\n",
        "Notes\\n\\ndefine void @f() {\\n}\\n",
        "#x = 1\\nprint(x)\\n",
        "{\\n  \"module {\": 1\\n}\\n",
        "div.wide {\\n}\\n",
        "; only a comment\\n",
        "a.c:1:1: note: %%1 = add i32 %%0, 1\\n",
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_contains(attempt("printf '%s' > other; strata list other", others[i]).err,
                        "is not an ELF file");
    write_file("c.c", "// define void @f() {\nint g(void) { return 1; }\n");
    assert_matches(run("strata list c.c"), "^g ");
}

static void what_is_not_text_is_refused_with_its_remedy(void **state) {
    (void)state;
    write_file("a.mlir", "func.func @f() {\n  return\n}\n");
    run("clang-22 -flto -c $FIXTURES/ir/hoist.c -o lto.o; mlir-opt-22 a.mlir --emit-bytecode -o "
        "a.mlirbc;"
        "echo 'int x;' | clang-22 --target=arm64-apple-macos -emit-llvm -xc -c - -o apple.bc;"
        "mlir-opt-22 a.mlir --cse --mlir-print-ir-after-all 2> passes.log");
    const char *commands[] = {"list", "ir print", "ir passes"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(attempt("strata %s lto.o", commands[i]).err, "is LLVM bitcode; llvm-dis");
        assert_contains(attempt("strata %s apple.bc", commands[i]).err,
                        "is LLVM bitcode; llvm-dis");
        assert_contains(attempt("strata %s a.mlirbc", commands[i]).err,
                        "is MLIR bytecode; mlir-opt");
    }
    assert_contains(attempt("strata list passes.log").err, "strata ir passes reads it");
}

static void pretty_locations_say_what_plain_ones_do(void **state) {
    (void)state;
    write_file(
        "a.mlir",
        "func.func @f(%a: index loc(\"my model.py\":1:7)) -> index {\n"
        "  %b = arith.addi %a, %a : index loc(callsite(\"add\"(\"ops.py\":2:3) at \"m.py\":4:5))\n"
        "  %c = arith.muli %a, %b : index loc(fused<\"x\">[\"m.py\":6:1, \"m.py\":7:2 to 8:3])\n"
        "  %d = arith.cmpi eq, %a, %c : index loc(\"/my files/m.py\":9:1)\n"
        "  cf.assert %d, \"wrong\" loc(\"check\")\n"
        "  scf.if %d {\n  } loc(callsite(\"a.py\":1:1 at callsite(\"b.py\":2:2 at \"c.py\":3:3)))\n"
        "  affine.for %i = 0 to 4 {\n    %j = arith.addi %i, %i : index\n  }\n"
        "  cf.br ^out(%c : index) loc(unknown)\n^out(%e: index):\n  return %e : index\n}\n");
    const char *flags[] = {
        "", "--mlir-print-local-scope", "--mlir-print-op-generic",
        "--mlir-print-op-generic --mlir-print-local-scope --mlir-print-value-users"};
    const char *facts = "f --json | jq -c '.positions, [.lines[] | [.text, .position]]'";
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        run("mlir-opt-22 a.mlir --mlir-print-debuginfo %1$s > plain.mlir;"
            "mlir-opt-22 a.mlir --mlir-print-debuginfo --mlir-pretty-debuginfo %1$s > pretty.mlir",
            flags[i]);
        const char *expected = run("strata show plain.mlir %s", facts);
        assert_contains(expected, "/my files/m.py");
        assert_string_equal(run("strata show pretty.mlir %s 2>&1", facts), expected);
        assert_string_equal(run("strata ir diff plain.mlir pretty.mlir 2>&1"), "");
        assert_int_equal(
            attempt("sed s/wrong/right/ pretty.mlir | strata ir diff pretty.mlir -").status, 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_know_their_source_and_their_definitions),
        cmocka_unit_test(mlir_and_paddle_files_are_inputs),
        cmocka_unit_test(the_passes_view_has_each_pass_with_its_diff),
        cmocka_unit_test(ir_is_known_by_its_content),
        cmocka_unit_test(what_is_not_text_is_refused_with_its_remedy),
        cmocka_unit_test(pretty_locations_say_what_plain_ones_do),
    };
    return RUN_TESTS(tests);
}
