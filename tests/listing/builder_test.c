/* The builder and the text renderer, on lines written here. */
#include "listing/listings.h"

#include "listing/remarks.h"

static uint32_t at(Listing *listing, const char *file, uint32_t line) {
    return listing_position(listing, str_of(file), line, 1, STR("f"), STRATA_NONE);
}

/* Finishes, renders and destroys. */
static const char *shown(Listing *listing) {
    finish(listing);
    const char *text = rendered(listing);
    strata_listing_destroy(listing);
    return text;
}

static void arrows_nest_and_operands_align(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
    add_lines(listing,
              "\ttest\tedi,   edi\n\tje\t.L2\n.L1:\n\tvpbroadcastd\tymm1, xmm0\n"
              "\tvpaddd\tymm0, ymm0, ymm1\n\tjs\t.L2\n\tjne\t.L1\n.L2:\n\tjmp\t_Z4donev@PLT",
              STRATA_NONE);
    assert_string_equal(shown(listing),
                        "f:\n"
                        "7 instructions, 1 packed, 0 scalar, 256-bit vectors, 1 call\n\n"
                        "        test         edi, edi\n"
                        "╭──     je           .L2\n"
                        "│╭► .L1:\n"
                        "││    ; loop: 4 instructions, 1 packed, 0 scalar, 256-bit vectors\n"
                        "││      vpbroadcastd ymm1, xmm0\n"
                        "││      vpaddd       ymm0, ymm0, ymm1\n"
                        "├│─     js           .L2\n"
                        "│╰─     jne          .L1\n"
                        "╰─► .L2:\n"
                        "        jmp          done()@PLT\n");
}

#define MAX_BLOCKS 12

/* Warshall's algorithm. */
static void close_paths(bool reaches[MAX_BLOCKS + 1][MAX_BLOCKS + 1]) {
    for (size_t via = 0; via < MAX_BLOCKS; via++)
        for (size_t from = 0; from < MAX_BLOCKS; from++)
            for (size_t to = 0; to < MAX_BLOCKS; to++)
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
}

static uint32_t outermost_loop(const Listing *listing, size_t block) {
    uint32_t loop = listing_loop_at(listing, (uint32_t)block * 2);
    while (loop != STRATA_NONE && listing->loops.items[loop].parent != STRATA_NONE)
        loop = listing->loops.items[loop].parent;
    return loop;
}

/* Two blocks share an outermost loop exactly when each can reach the other. */
static void loops_are_the_cycles_of_random_graphs(void **state) {
    (void)state;
    uint64_t seed = 11;
    for (int round = 0; round < 300; round++) {
        bool reaches[MAX_BLOCKS + 1][MAX_BLOCKS + 1] = {0};
        Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
        for (size_t i = 0; i < MAX_BLOCKS; i++) {
            size_t target = random_below(&seed, MAX_BLOCKS), kind = random_below(&seed, 6);
            const char *mnemonic = kind == 0 ? "ret #" : kind == 1 ? "jmp" : "jne";
            add_lines(listing, format(".L%zu:\n%s .L%zu", i, mnemonic, target), STRATA_NONE);
            reaches[i][target] |= kind > 0;
            reaches[i][i + 1] |= kind > 1;
        }
        finish(listing);
        close_paths(reaches);
        for (size_t a = 0; a < MAX_BLOCKS; a++) {
            uint32_t loop = outermost_loop(listing, a);
            for (size_t b = 0; b < MAX_BLOCKS; b++)
                assert_int_equal(loop != STRATA_NONE && loop == outermost_loop(listing, b),
                                 reaches[a][b] && reaches[b][a]);
        }
        strata_listing_destroy(listing);
    }
}

static void a_backward_jump_alone_is_no_loop(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
    add_lines(listing, "je .L3\n.L1:\njs .L2\nret\n.L2:\ncall abort\n.L3:\njmp .L1", STRATA_NONE);
    assert_lacks(shown(listing), "loop");
}

static void a_loop_through_a_jump_table_is_found(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
    add_lines(
        listing,
        "lea rcx, [rip + .LT]\n.L1:\nadd rax, rcx\njmp rax\n.L2:\ninc edi\njmp .L1\n.L3:\nret",
        STRATA_NONE);
    listing_begin_section(listing, STRATA_SECTION_DATA, (Str){0}, STRATA_NONE);
    add_lines(listing, ".LT:\n.long .L2-.LT\n.long .L3-.LT", STRATA_NONE);
    assert_contains(shown(listing), "loop: 4 instructions\n");
}

static void stack_traffic_through_rbp_needs_a_frame(void **state) {
    (void)state;
    for (int has_frame = 0; has_frame < 2; has_frame++) {
        Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
        add_lines(listing, has_frame ? "mov rbp, rsp" : "mov rbp, rdi", STRATA_NONE);
        add_lines(listing, "mov eax, dword ptr [rbp - 4]\nmov dword ptr [rsp], eax", STRATA_NONE);
        assert_contains(shown(listing), has_frame ? "3 instructions, 1 stack load, 1 stack store\n"
                                                  : "3 instructions, 1 stack store\n");
    }
}

static void a_packed_instruction_on_one_number_is_scalar(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"andps xmm0, [rip + .L1]\nret\n.L1:\n.long 1", "2 instructions, 0 packed, 1 scalar\n"},
        {"movups xmm1, [rdi]\nandps xmm1, xmm0", "1 packed, 0 scalar, 128-bit vectors\n"},
        {"vandps ymm0, ymm0, ymm1", "1 packed, 0 scalar, 256-bit vectors\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
        add_lines(listing, cases[i][0], STRATA_NONE);
        finish(listing);
        assert_contains(rendered(listing), cases[i][1]);
        strata_listing_destroy(listing);
    }
}

static void llvm_ir_has_blocks_and_keeps_its_layout(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_LLVM, STRATA_VIEW_IR);
    add_lines(listing,
              "define void @f(i1 %c) {\n  br label %1\n\n1:\n  call void @_Z1gv()\n"
              "  br i1 %c, label %1, label %out\n\nout:\n  ret void\n}",
              STRATA_NONE);
    listing_add_link(listing, 5, 8, 0, 18);
    static const uint32_t starts[] = {0, 3, 7};
    for (size_t i = 0; i < COUNT_OF(starts); i++) listing_start_block(listing, starts[i], false);
    listing_add_branch(listing, 1, 3, STRATA_EDGE_TAKEN);
    listing_add_branch(listing, 5, 3, STRATA_EDGE_TAKEN);
    listing_add_branch(listing, 5, 7, STRATA_EDGE_FALL_THROUGH);
    finish(listing);
    assert_int_equal(listing->blocks.count, 3);
    assert_int_equal(listing->loops.count, 1);
    assert_int_equal(listing->loops.items[0].header, 3);
    strata_line line = {.size = sizeof line};
    assert_true(strata_listing_line(listing, 4, &line));
    assert_string_equal(line.callee, "_Z1gv");
    assert_int_equal(listing->links.items[listing_first_link_from(listing, 0, 5)].definition_offset,
                     18);
    assert_matches(rendered(listing), "►.* out:");
    assert_contains(rendered(listing), "   call void @_Z1gv()\n");
    strata_listing_destroy(listing);
}

static void remarks_go_to_their_loop_once(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_ASM);
    add_lines(listing, "xor eax, eax", at(listing, "/src/k.c", 2));
    add_lines(listing, ".L1:\npaddd xmm0, xmm1\njne .L1\n.L2:\nadd eax, ecx\njne .L2",
              at(listing, "/src/k.c", 3));
    VerdictFacts success = {.claim = CLAIM_VECTORIZED}, refusal = {.claim = CLAIM_NOT_VECTORIZED};
    for (int repeat = 0; repeat < 2; repeat++)
        listing_add_verdict(listing, STRATA_NOTE_PASSED, STR("vec"), STR("vectorized"),
                            at(listing, "k.c", 3), success);
    listing_add_verdict(listing, STRATA_NOTE_MISSED, STR("vec"), STR("gone"), at(listing, "k.c", 9),
                        refusal);
    const char *text = shown(listing);
    assert_int_equal(count_occurrences(text, "vectorized"), 1);
    assert_matches(text, "1 packed.*\n.*; passed: vectorized \\[vec\\]");
    assert_matches(text, "^k.c:9: missed: gone");
}

static const char *remarks_view(unsigned kinds, const char *pass) {
    ViewOptions options = {.view = STRATA_VIEW_REMARKS, .remark_kinds = kinds, .remark_pass = pass};
    Listing *listing = listing_create(&options, NULL);
    listing_begin_section(listing, STRATA_SECTION_FUNCTION, STR("f"), at(listing, "r.c", 1));
    listing_add_remark(listing, STRATA_NOTE_MISSED, STR("loop-vectorize"), STR("no"),
                       at(listing, "r.c", 3));
    listing_add_remark(listing, STRATA_NOTE_PASSED, STR("inline"), STR("yes"),
                       at(listing, "r.c", 2));
    listing_add_remark(listing, STRATA_NOTE_ANALYSIS, STR("loop-vectorize"), STR("why"),
                       at(listing, "r.c", 3));
    listing_add_remarked_source(listing);
    return shown(listing);
}

static void the_remarks_view_is_in_source_order_and_filtered(void **state) {
    (void)state;
    write_file("r.c", "one\n\ttwo\nthree\n");
    assert_string_equal(remarks_view(0, NULL), "f:  r.c:1\n"
                                               "r.c:2  two\n"
                                               "    passed: yes [inline]\n"
                                               "r.c:3  three\n"
                                               "    missed: no [loop-vectorize]\n"
                                               "    analysis: why [loop-vectorize]\n");
    assert_lacks(remarks_view(0, "VECTOR"), "two");
    assert_string_equal(remarks_view(1 << STRATA_NOTE_PASSED, NULL),
                        "f:  r.c:1\nr.c:2  two\n    passed: yes [inline]\n");
}

static void inlined_code_is_named_and_the_rest_left_out(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_INTEL, STRATA_VIEW_MACHINE);
    const strata_frame frames[] = {
        {.linkage_name = "_ZNK3BoxIiE4sizeEv", .file = "/gone/box.h", .line = 7},
        {.linkage_name = "f", .file = "/gone/main.cc", .line = 20},
    };
    for (uint32_t i = 0; i < 100; i++) {
        uint32_t position =
            listing_position_of_frames(listing, frames + (i != 50), i == 50 ? 2 : 1);
        uint32_t line = listing_add_line(listing, STR("\tinc\teax"), position);
        listing_set_encoding(listing, line, 0x1000 + 2 * i, (const uint8_t[]){0xff, 0xc0}, 2);
    }
    assert_int_equal(listing_mark_inlined(listing, 0, STR("f")), 0);
    assert_int_equal(listing_mark_inlined(listing, 0, STR("_ZNK3BoxIiE4sizeEv")), 1);
    const char *text = shown(listing);
    assert_contains(text, "100 instructions in 200 bytes");
    assert_matches(text,
                   "↳ inlined Box::size  box.h:7\n● 1064  ff c0 +inc +eax\n.*; ↑ main.cc:20\n");
    assert_contains(text, "⋮ 45 lines");
    assert_contains(text, "⋮ 44 lines");
}

static void control_characters_never_come_out_raw(void **state) {
    (void)state;
    write_file("e\033.c", "\xef\xbb\xbf"
                          "a\r\nb\033[2J\tc\xff\rlast");
    Listing *listing = listing_create(&(ViewOptions){0}, NULL);
    listing_set_syntax(listing, STRATA_SYNTAX_ATT);
    listing_begin_section(listing, STRATA_SECTION_FUNCTION, STR("f\033"),
                          at(listing, "e\033.c", 1));
    for (uint32_t line = 1; line <= 4; line++)
        add_lines(listing, "call \"g\\033\" # \a", at(listing, "e\033.c", line));
    listing_add_note(listing, STRATA_NONE, "n\033");
    const char *text = shown(listing);
    assert_lacks(text, "\033");
    assert_lacks(text, "\a");
    assert_contains(text, ".c:1  a\n");
    assert_contains(text, ".c:2  b\\x1b[2J        c\\xff\n");
    assert_contains(text, ".c:3  last\n");
    assert_contains(text, ".c:4\n");
}

static void tokens_join_to_the_text_however_long(void **state) {
    (void)state;
    Listing *listing = begin_listing(STRATA_SYNTAX_ATT, STRATA_VIEW_ASM);
    add_lines(listing, format(".ascii \"%0150000d\"", 0), STRATA_NONE);
    finish(listing);
    strata_token tokens[16];
    size_t count = strata_listing_tokens(listing, 0, tokens, COUNT_OF(tokens)), size = 0;
    for (size_t i = 0; i < count; size += tokens[i++].size)
        assert_int_equal(tokens[i].offset, size);
    assert_int_equal(size, strlen("    .ascii  \"\"") + 150000);
    assert_int_equal(tokens[count - 1].kind, STRATA_TOKEN_STRING);
    strata_listing_destroy(listing);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrows_nest_and_operands_align),
        cmocka_unit_test(loops_are_the_cycles_of_random_graphs),
        cmocka_unit_test(a_backward_jump_alone_is_no_loop),
        cmocka_unit_test(a_loop_through_a_jump_table_is_found),
        cmocka_unit_test(stack_traffic_through_rbp_needs_a_frame),
        cmocka_unit_test(a_packed_instruction_on_one_number_is_scalar),
        cmocka_unit_test(llvm_ir_has_blocks_and_keeps_its_layout),
        cmocka_unit_test(remarks_go_to_their_loop_once),
        cmocka_unit_test(the_remarks_view_is_in_source_order_and_filtered),
        cmocka_unit_test(inlined_code_is_named_and_the_rest_left_out),
        cmocka_unit_test(control_characters_never_come_out_raw),
        cmocka_unit_test(tokens_join_to_the_text_however_long),
    };
    return RUN_TESTS(tests);
}
