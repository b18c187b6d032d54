/* Listings of what real compilers write, for every instruction set. */
#include "listing/listings.h"

#define SHAPES FIXTURES "/listing/shapes.c"

static const struct {
    const char *file, *compiler;
    bool is_elf;
} builds[] = {
    {"gcc.s", "gcc", true},
    {"clang.s", "clang-22", true},
    {"clang-intel.s", "clang-22 -mllvm --x86-asm-syntax=intel", true},
    {"gcc-32.s", "gcc -m32 -masm=intel", true},
    {"gcc-aarch64.s", "aarch64-linux-gnu-gcc", true},
    {"gcc-arm.s", "arm-linux-gnueabihf-gcc", true},
    {"gcc-riscv.s", "riscv64-linux-gnu-gcc", true},
    {"clang-aarch64.s", "clang-22 --target=aarch64-linux-gnu", true},
    {"clang-thumb.s", "clang-22 --target=armv7a-linux-gnueabihf -mthumb", true},
    {"clang-riscv.s", "clang-22 --target=riscv64-linux-gnu", true},
    {"clang-wasm.s", "clang-22 --target=wasm32", false},
};

/* The first test makes the files that the others read. */
static void every_function_is_listed(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        run("%s -O2 -g -S " SHAPES " -o %s", builds[i].compiler, builds[i].file);
        const char *names =
            run("strata list %s | cut -d' ' -f1 | grep -v -e ^count_ -e ^__x86 | xargs",
                builds[i].file);
        assert_string_equal(names, "area first_user fläche greeting must_be_even second_user steer "
                                   "to_inches to_miles visit_grid\n");
    }
}

static void instruction_counts_agree_with_objdump(void **state) {
    (void)state;
    run("gcc -Os -g -S -fno-align-functions " SHAPES " -o small.s && gcc -c small.s");
    static const char *const names[] = {"steer", "visit_grid", "count_down_twice", "to_miles"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *count = run("objdump -d --no-show-raw-insn --disassemble=%s small.o | "
                                "grep -c '^ *[0-9a-f]*:' | tr -d '\\n'",
                                names[i]);
        assert_matches(run("strata list small.s %s", names[i]), format(" %s instructions", count));
        assert_matches(run("strata show small.s %s", names[i]), format("^%s instructions", count));
    }
}

static void nothing_that_code_refers_to_is_lost(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *file = builds[i].file;
        assert_contains(run("strata show %s greeting", file), "\"good morning; # all");
        assert_matches(run("strata show %s must_be_even", file), "(call|bl)[lq]? +abort");
        assert_matches(run("strata show %s fläche", file), "^fläche: ");
        assert_matches(run("strata show %s area", file), "area was merged into fläche\n\nfläche:");

        Listing *listing = view_of(file, NULL);
        for (uint32_t line = 0; line < listing->lines.count; line++) {
            const Line *at = &listing->lines.items[line];
            if (at->flow == FLOW_BRANCH)
                assert_true(at->target != STRATA_NONE || at->callee != STRATA_NONE);
            if (builds[i].is_elf) assert_int_not_equal(at->kind, STRATA_LINE_DIRECTIVE);
        }
        strata_listing_destroy(listing);
    }
}

static void a_jump_table_and_all_its_labels_are_kept(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        if (!builds[i].is_elf) continue;
        Listing *listing = view_of(builds[i].file, "steer");
        size_t entries = 0;
        for (uint32_t line = 0; line < listing->lines.count; line++) {
            if (listing->lines.items[line].kind != STRATA_LINE_DATA) continue;
            const Link *link =
                strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, line));
            entries += link && link->line == line && link->definition_line != STRATA_NONE;
        }
        if (entries < 12) fail_msg("%s:\n%s", builds[i].file, rendered(listing));
        assert_int_equal(listing->loops.count, 0);
        /* One for each case. The jump through the table is not a tail call. */
        assert_in_range(listing->sections.items[0].summary->calls, 5, 13);
        strata_listing_destroy(listing);
    }
}

static void nested_loops_are_found(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        Listing *listing = view_of(builds[i].file, "visit_grid");
        const Loop *inner =
            strata_listing_loop(listing, listing_loop_at(listing, find_line(listing, "north")));
        assert_non_null(inner);
        assert_int_equal(inner->depth, 2);
        assert_true(inner->innermost);
        assert_int_equal(inner->summary->calls, 1);
        assert_int_equal(listing->loops.items[inner->parent].summary->calls, 2);
        assert_int_equal(listing->positions.items[inner->position].line,
                         line_of(SHAPES, "int column ="));
        strata_listing_destroy(listing);
    }
}

static void constants_are_shown_as_numbers(void **state) {
    (void)state;
    assert_contains(run("strata show gcc.s to_inches"), "; float 0.3937\n");
    assert_contains(run("strata show gcc.s to_miles"), "; double 0.621371\n");
    assert_matches(run("strata show clang.s to_inches"), "\\.long +0x3ec9930c +# float 0.393");
    assert_lacks(run("strata show gcc.s to_inches"), "double");
}

static void a_cold_part_belongs_to_its_function(void **state) {
    (void)state;
    Listing *listing = view_of("gcc.s", "must_be_even");
    assert_int_equal(listing->sections.count, 2);
    const Section *cold = &listing->sections.items[1];
    assert_int_equal(cold->kind, STRATA_SECTION_COLD);
    assert_string_equal(cold->name, "must_be_even.cold");
    assert_true(find_line(listing, "abort") > cold->first_line);
    assert_true(listing->lines.items[find_line(listing, "jne")].target > cold->first_line);
    strata_listing_destroy(listing);
}

static void numeric_labels_mean_the_nearest(void **state) {
    (void)state;
    Listing *listing = view_of("gcc.s", "count_down_twice");
    const Line *lines = listing->lines.items;
    assert_int_equal(lines[find_line(listing, "jz ")].target, find_line(listing, "2:"));
    assert_int_equal(lines[find_line(listing, "jmp")].target, find_line(listing, "1:"));
    assert_int_equal(lines[find_line(listing, "jnz")].target, find_line(listing, "%esi") - 1);
    strata_listing_destroy(listing);
}

static void a_source_line_is_found_wherever_it_went(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const char *text = run("strata show %s listing/shapes.c:%u", builds[i].file,
                               line_of(SHAPES, "the line that is inlined"));
        assert_matches(text, "^first_user:");
        assert_matches(text, "^second_user:");
        assert_lacks(text, "steer");
        assert_matches(text, "^● .*mul");
    }
    /* clang says in comments which call the code came by. */
    const char *text =
        run("strata show clang.s shapes.c:%u", line_of(SHAPES, "a call that is inlined"));
    assert_matches(text, "inlined .*0x5a17.*\n● +imul");
    assert_int_equal(attempt("strata show gcc.s shapes.c:2").status, 1);
    assert_int_equal(attempt("strata show gcc.s apes.c:%u", line_of(SHAPES, "0x5a17")).status, 1);
}

static void the_plain_style_is_the_compilers_text(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        const char *file = builds[i].file;
        run("strata show %s --style plain --debug-info full | diff -b - %s", file, file);
        const char *minimal = run("strata show %s --style plain | tee minimal.s", file);
        assert_lacks(minimal, ".loc ");
        assert_lacks(minimal, "debug_info");
        assert_lacks(minimal, "DEBUG_VALUE");
        assert_lacks(minimal, "\t");
        /* It is still the same program. */
        run("for f in %s minimal.s; do %s -c $f -o x.o && objcopy -O binary -j .text x.o $f.text; "
            "done; cmp %s.text minimal.s.text",
            file, builds[i].compiler, file);

        const char *full = run("strata show %s to_inches --debug-info full", file);
        assert_contains(full, ".loc ");
        assert_contains(full, "return centimetres");
    }
}

static void cxx_names_are_readable(void **state) {
    (void)state;
    for (size_t i = 0; i < 2; i++) {
        run("%s -O2 -g -S $FIXTURES/listing/names.cc", builds[i].compiler);
        assert_matches(run("strata show names.s four_times"),
                       "call.* geometry::twice_the_area\\(geometry::Circle const&\\)");
        assert_contains(run("strata show names.s four_times --style plain"),
                        "_ZN8geometry14twice_");
        /* A constructor has two symbols. */
        assert_int_equal(count_occurrences(run("strata show names.s Circle"), "Circle(double):"),
                         1);
        assert_int_equal(count_occurrences(run("strata list names.s"), "Circle(double)"), 1);
        const char *guarded = run("strata show names.s guarded");
        assert_contains(guarded, "cleanup()");
        assert_lacks(guarded, "uleb128");
        assert_lacks(guarded, "loop");
    }
}

static void rust_merges_functions_and_nests_its_data(void **state) {
    (void)state;
    write_file("lib.rs", "#[no_mangle] pub fn nth(a: &[u8], i: usize) -> u8 { a[i] }\n"
                         "#[no_mangle] pub fn left(a: u32) -> u32 { a * 77 }\n"
                         "#[no_mangle] pub fn right(a: u32) -> u32 { a * 77 }\n");
    run("rustc --crate-type lib -O -g --emit asm lib.rs");
    const char *nth = run("strata show lib.s nth");
    assert_contains(nth, "core::panicking::panic_bounds_check");
    assert_contains(nth, "\"lib.rs");
    assert_matches(run("strata list lib.s"), "(left|right) +merged into (left|right)");
}

static void files_as_people_save_them_read_the_same(void **state) {
    (void)state;
    const char *clean = run("strata show clang-intel.s");
    run("(printf '\\xef\\xbb\\xbf'; sed 's/$/ \\r/' clang-intel.s | head -c -3) > windows.s");
    assert_string_equal(run("strata show windows.s"), clean);
    run("expand clang-intel.s > spaces.s");
    assert_string_equal(run("strata show spaces.s"), clean);
}

static void text_written_by_hand_is_understood(void **state) {
    (void)state;
    write_file("hand.s", ".globl copy, unused\n.globl fill\n"
                         "copy: movq %rdx, %rcx\n"
                         "again: lock; incl (%rdi); decq %rcx # one; two\n"
                         "  jnz again\n  ret\n"
                         ".pushsection .rodata\nmessage: .ascii \"a;b\"\n.popsection\n"
                         "fill: leaq message(%rip), %rax\n  ret\n");
    assert_string_equal(run("strata list hand.s"), "copy  5 instructions\nfill  2 instructions\n");
    assert_matches(run("strata show hand.s copy"), "► again:\n.*loop: 3 instructions");
    assert_contains(run("strata show hand.s fill"), "\"a;b\"");
    write_file("snippet.s", ".L1:\n  addq $1, %rax\n  jmp .L1\n");
    assert_contains(run("strata show snippet.s"), "loop: 2 instructions");
}

static void assembly_for_other_systems_is_understood(void **state) {
    (void)state;
    static const char *const targets[] = {"arm64-apple-macos", "x86_64-pc-windows-msvc -gcodeview"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        run("sed '/alias/d' " SHAPES " > other.c && clang-22 --target=%s -O2 -g -S other.c",
            targets[i]);
        const char *text = run("strata show other.s greeting");
        assert_matches(text, "; other.c:[0-9]+  return \"good morning");
        assert_matches(text, "asciz +\"good morning");
        assert_lacks(text, "Ltmp");
    }
}

/* Lines of real output, shuffled and cut, under the sanitizers. */
static void damaged_text_is_survived(void **state) {
    (void)state;
    uint64_t seed = 7;
    for (size_t round = 0; round < 220; round++) {
        Str text = read_file(builds[round % COUNT_OF(builds)].file);
        text = str_take(text, str_find(text, STR(".debug_")));
        Buffer damaged = {0};
        for (int piece = 0; piece < 40; piece++)
            buffer_str(&damaged, str_take(str_skip(text, random_below(&seed, text.size)),
                                          random_below(&seed, 300)));
        write_file("damaged.s", buffer_text(&damaged));
        buffer_deinit(&damaged);
        strata_input *input = strata_input_create("damaged.s", NULL, NULL, NULL);
        ViewOptions options = {sizeof options, .plain = round % 3 == 1,
                               .full_debug_info = round % 4 == 1};
        Listing *listing = strata_input_view(input, NULL, &options, NULL, NULL);
        assert_non_null(listing);
        assert_lacks(rendered(listing), "\t");
        strata_listing_destroy(listing);
        strata_input_destroy(input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_is_listed),
        cmocka_unit_test(instruction_counts_agree_with_objdump),
        cmocka_unit_test(nothing_that_code_refers_to_is_lost),
        cmocka_unit_test(a_jump_table_and_all_its_labels_are_kept),
        cmocka_unit_test(nested_loops_are_found),
        cmocka_unit_test(constants_are_shown_as_numbers),
        cmocka_unit_test(a_cold_part_belongs_to_its_function),
        cmocka_unit_test(numeric_labels_mean_the_nearest),
        cmocka_unit_test(a_source_line_is_found_wherever_it_went),
        cmocka_unit_test(the_plain_style_is_the_compilers_text),
        cmocka_unit_test(cxx_names_are_readable),
        cmocka_unit_test(rust_merges_functions_and_nests_its_data),
        cmocka_unit_test(files_as_people_save_them_read_the_same),
        cmocka_unit_test(text_written_by_hand_is_understood),
        cmocka_unit_test(assembly_for_other_systems_is_understood),
        cmocka_unit_test(damaged_text_is_survived),
    };
    return RUN_TESTS(tests);
}
