/* Graphs, loops and counts of machine code, against what the compilers say of their own output. */
#include "listing/listings.h"

#define SOURCE "$FIXTURES/analysis/control.c"
#define MAX_BLOCKS 128

static const char *const targets[] = {"x86_64-linux-gnu", "aarch64-linux-gnu",
                                      "arm-linux-gnueabihf", "riscv64-linux-gnu"};
static const char *const functions[] = {"nested_loops", "two_switches", "threaded",
                                        "asks_for_nops"};

/* A function as its compiler describes it, by the compiler's numbers for blocks. */
typedef struct {
    ARRAY(uint32_t) block_of; /* each instruction's, in order */
    bool has_code[MAX_BLOCKS];
    bool edges[MAX_BLOCKS][MAX_BLOCKS];
} CompilerGraph;

static uint32_t take_block(Str *text) {
    uint64_t number;
    assert_true(str_consume_decimal(text, &number));
    assert_in_range(number, 0, MAX_BLOCKS - 1);
    return (uint32_t)number;
}

/* `description` has a line "block N", "edge N M" or "instruction" for each of those. */
static void read_graph(CompilerGraph *graph, const char *description) {
    *graph = (CompilerGraph){0};
    uint32_t block = 0;
    for (Str rest = str_of(description), line; str_next_line(&rest, &line);) {
        if (str_consume(&line, "block ")) {
            block = take_block(&line);
        } else if (str_consume(&line, "edge ")) {
            uint32_t from = take_block(&line);
            line = str_trim(line);
            graph->edges[from][take_block(&line)] = true;
        } else {
            graph->has_code[block] = true;
            assert_true(array_push(&graph->block_of, block));
        }
    }
    for (size_t empty = 0; empty < MAX_BLOCKS; empty++)
        for (size_t from = 0; from < MAX_BLOCKS && !graph->has_code[empty]; from++)
            for (size_t to = 0; to < MAX_BLOCKS && graph->edges[from][empty]; to++)
                graph->edges[from][to] |= graph->edges[empty][to];
}

/* Fills `found` with the listing's edges between the compiler's blocks. */
static void gather_edges(const Listing *listing, const CompilerGraph *graph,
                         bool found[MAX_BLOCKS][MAX_BLOCKS]) {
    /* For each line, how many instructions come before it. */
    uint32_t *before = calloc(listing->lines.count + 1, sizeof *before);
    for (size_t i = 0; i < listing->lines.count; i++)
        before[i + 1] = before[i] + line_is_counted(&listing->lines.items[i]);
    assert_int_equal(before[listing->lines.count], graph->block_of.count);
    const uint32_t *theirs = graph->block_of.items;
    for (size_t b = 0; b < listing->blocks.count; b++) {
        const Block *block = &listing->blocks.items[b];
        uint32_t first = before[block->first_line],
                 end = before[block->first_line + block->line_count];
        for (uint32_t i = first; i + 1 < end; i++)
            found[theirs[i]][theirs[i + 1]] |= theirs[i] != theirs[i + 1];
        for (uint32_t e = 0; first < end && e < block->successor_count; e++) {
            uint32_t to = before[listing->blocks.items[block->successors[e].block].first_line];
            bool starts_theirs =
                to < graph->block_of.count && (to == 0 || theirs[to - 1] != theirs[to]);
            if (starts_theirs) found[theirs[end - 1]][theirs[to]] = true;
        }
    }
    free(before);
}

static void check_edges(const char *path, const char *function, const char *description) {
    static CompilerGraph graph;
    bool found[MAX_BLOCKS][MAX_BLOCKS] = {0};
    read_graph(&graph, description);
    Listing *listing = view_of(path, function);
    gather_edges(listing, &graph, found);
    size_t count = 0;
    for (size_t from = 0; from < MAX_BLOCKS; from++) {
        for (size_t to = 0; to < MAX_BLOCKS; to++) {
            bool expected = graph.edges[from][to] && graph.has_code[from] && graph.has_code[to];
            if (found[from][to] != expected)
                fail_msg("%s: %s: the edge from %zu to %zu is %s in:\n%s", path, function, from, to,
                         expected ? "missing" : "invented", rendered(listing));
            count += expected;
        }
    }
    assert_true(count >= 3);
    strata_listing_destroy(listing);
    array_deinit(&graph.block_of);
}

#define LINES_OF_FUNCTION "sed -n '/^%s:/,/\\.size.%s,/p' %s"
#define PRINT_INSTRUCTIONS "/^\\t[a-z]/ { print \"instruction\" }"

/* With -dA, gcc puts `# BLOCK 3` before each block and `# SUCC: 4 [50%] 7 (FALLTHRU)` after it. */
static const char *described_by_gcc(const char *path, const char *function) {
    return run(LINES_OF_FUNCTION " | awk '" PRINT_INSTRUCTIONS
                                 " $2 == \"BLOCK\" { print \"block\", block = $3 + 0 }"
                                 " $2 == \"SUCC:\" { for (i = 3; i <= NF; i++) if ($i ~ "
                                 "/^[0-9]+$/) print \"edge\", block, $i }'",
               function, function, path);
}

/* LLVM's labels and comments have the numbers of its Machine IR, which lists successors. */
static const char *described_by_llvm(const char *path, const char *function) {
    return run(LINES_OF_FUNCTION
               " | awk -F '[._:]' '" PRINT_INSTRUCTIONS
               " /^\\.LBB/ { print \"block\", $3 } /^[#@\\/]+ %%bb/ { print \"block\", $2 }';"
               "sed -n '/^# Machine code for function %s:/,/^# End/p' log | awk -F '[ .:(,;]+' '"
               " /^bb/ { block = $2 }"
               " $2 == \"successors\" { for (i = 3; i < NF; i++) if ($i == \"%%bb\") print "
               "\"edge\", block, $(i + 1) }'",
               function, function, path, function);
}

/* RISC-V's text has pseudo-instructions, such as `call`, that become several in an object. */
static bool object_has_same_instructions(const char *target) {
    return !strstr(target, "riscv");
}

static void check_text_and_object(const char *target, const char *name,
                                  const char *describe(const char *, const char *)) {
    const char *text = format("%s.s", name);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const char *description = describe(text, functions[i]);
        check_edges(text, functions[i], description);
        if (object_has_same_instructions(target))
            check_edges(format("%s.o", name), functions[i], description);
    }
}

static void edges_are_gccs_own(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *name = format("gcc-%s", targets[i]);
        run("%s-gcc -O2 -fno-reorder-blocks-and-partition -dA -S " SOURCE
            " -o %s.s && %s-gcc -c %s.s",
            targets[i], name, targets[i], name);
        check_text_and_object(targets[i], name, described_by_gcc);
    }
}

static void edges_are_llvms_own(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const char *name = format("clang-%s", targets[i]);
        /* The last pass to number the blocks. */
        const char *pass = strstr(targets[i], "arm") ? "arm-cp-islands" : "stack-frame-layout";
        run("clang-22 --target=%s -O2 -S " SOURCE " -o %s.s -mllvm -print-after=%s 2>log "
            "&& clang-22 --target=%s -c %s.s",
            targets[i], name, pass, targets[i], name);
        check_text_and_object(targets[i], name, described_by_llvm);
    }
}

static void a_tail_call_through_a_pointer_has_no_cases(void **state) {
    (void)state;
    run("gcc -O2 -S " SOURCE " && gcc -c control.s");
    static const char *const paths[] = {"control.s", "control.o"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Listing *listing = view_of(paths[i], "two_switches");
        size_t unknown = 0, tables = 0;
        for (size_t b = 0; b < listing->blocks.count; b++) {
            const Block *block = &listing->blocks.items[b];
            if (block->has_unknown_successors) assert_int_equal(block->successor_count, 0);
            unknown += block->has_unknown_successors;
            tables += block->successor_count && block->successors[0].kind == STRATA_EDGE_CASE;
        }
        assert_int_equal(unknown, 1);
        assert_int_equal(tables, 2);
        strata_listing_destroy(listing);
    }
}

/* The index is below 2 on the first path to the jump, but not on the second. */
static void a_table_is_as_long_as_its_own_guard_allows(void **state) {
    (void)state;
    write_file("guard.s",
               ".type f, @function\nf:\ncmpl $1, %edx\nja .Lout\ntestl %esi, %esi\nje .Lgo\n"
               "movzbl (%rdi), %edx\n.Lgo:\nmovl %edx, %ecx\ncmpb $3, %cl\nja .Lout\n"
               "jmp *.Ltable(,%rdx,8)\n.L0: ret\n.L1: ret\n.L2: ret\n.L3: ret\n.Lout: ret\n"
               ".size f, .-f\n.section .rodata\n.Ltable: .quad .L0, .L1, .L2, .L3, .Lout\n");
    assert_string_equal(run("gcc -c guard.s && strata show guard.o f --json | "
                            "jq '[.blocks[].successor_kinds[] | select(. == \"case\")] | length'"),
                        "4\n");
}

/* Two jumps share a table. A value is put in `first` before one and in `second` before the other,
 * and a case reads `first`. */
static void write_dispatch(const char *path, const char *first, const char *second) {
    write_file(path, format(".type f, @function\nf:\nmovl $1, %%%s\njmp *.Ltable(,%%rdi,8)\n"
                            ".L0:\nmovl $2, %%%s\njmp *.Ltable(,%%rsi,8)\n"
                            ".L1:\nmovl %%%s, (%%rdx)\nret\n.size f, .-f\n"
                            ".section .rodata\n.Ltable:\n.quad .L0\n.quad .L1\n",
                            first, second, first));
}

static void registers_are_followed_through_every_jump_to_a_table(void **state) {
    (void)state;
    write_dispatch("before.s", "r10d", "r10d");
    write_dispatch("renamed.s", "r11d", "r11d");
    write_dispatch("changed.s", "r11d", "r10d");
    run("strata diff before.s renamed.s f --ignore-registers");
    assert_contains(attempt("strata diff before.s changed.s f --ignore-registers").out,
                    "reads another value");
}

static uint32_t count_of(const char *path, const char *function) {
    Listing *listing = view_of(path, function);
    uint32_t count = listing->sections.items[0].summary->instructions;
    strata_listing_destroy(listing);
    return count;
}

/* The function is the last, and a nop may round off the section after it. */
static uint32_t objdump_count(const char *target, const char *path) {
    return (uint32_t)strtoul(
        run("%s-objdump -d -j .text --no-show-raw-insn %s | sed -n '${/nop/d}; "
            "/<asks_for_nops>:/,$p' | grep -c ':\t[a-z]'",
            target, path),
        NULL, 10);
}

/* Assembled with no alignment, the function has no nops but the three that it asks for. */
static void padding_is_counted_nowhere(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        run("%s-gcc -O2 -falign-loops=64 -falign-jumps=32 -S " SOURCE
            " -o padded.s && %s-gcc -c padded.s && "
            "grep -v '\\.\\(p2\\)\\?align' padded.s >bare.s && %s-gcc -c bare.s",
            targets[i], targets[i], targets[i]);
        uint32_t count = objdump_count(targets[i], "bare.o");
        assert_true(objdump_count(targets[i], "padded.o") > count);
        assert_int_equal(count_of("padded.o", "asks_for_nops"), count);
        if (object_has_same_instructions(targets[i]))
            assert_int_equal(count_of("padded.s", "asks_for_nops"), count);
        assert_matches(run("strata list padded.o --json"),
                       format("\"asks_for_nops\".*\"instructions\":%u,", count));
        for (uint32_t limit = count - 1; limit <= count; limit++) {
            write_file("rules", format("asks_for_nops: instructions <= %u\n", limit));
            assert_int_equal(attempt("strata check padded.o rules").status, limit < count);
        }
    }
}

static size_t loops_in(const char *path, const char *function) {
    Listing *listing = view_of(path, function);
    size_t count = listing->loops.count;
    strata_listing_destroy(listing);
    return count;
}

/* If the call came back, it would fall into a jump back to the start. */
static void write_caller(const char *callee, const char *rest) {
    write_file(
        "caller.s",
        format(
            ".text\n.globl f\n.type f, @function\nf:\n.L1:\n\ttestl %%edi, %%edi\n\tjs .L2\n\tret\n"
            ".L2:\n\tcall %s\n\tjmp .L1\n.size f, .-f\n%s",
            callee, rest));
    run("gcc -c caller.s");
}

static void only_an_exact_name_never_returns(void **state) {
    (void)state;
    static const struct {
        const char *symbol;
        bool returns;
    } cases[] = {
        {"abort", false},
        {"_ZSt20__throw_length_errorPKc", false},
        {"_ZN4core6option13expect_failed17h0123456789abcdefE", false},
        {"_RNvNtCs1234_4core9panicking9panic_fmt", false},
        {"abort_transfer", true},
        {"panic", true},
        {"_ZN6Parser13expect_failedEi", true},
        {"_ZN4mine14__throw_a_ballEv", true},
        {"_ZN3app6option13expect_failed17h0123456789abcdefE", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_caller(cases[i].symbol, "");
        assert_int_equal(loops_in("caller.s", "f"), cases[i].returns);
        assert_int_equal(loops_in("caller.o", "f"), cases[i].returns);
    }
}

static void a_callee_with_no_way_out_never_returns(void **state) {
    (void)state;
    static const struct {
        const char *body;
        bool returns;
    } cases[] = {
        {"call other", false}, {"call other\nud2", false}, {".L9: jmp .L9", false},
        {"jmp stuck", false},  {"call other\nret", true},  {"je other\nud2", true},
        {"jmp *%rax", true},   {"incl %eax", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_caller("g", format(".type g, @function\ng:\n%s\n.size g, .-g\n"
                                 ".type stuck, @function\nstuck:\nud2\n.size stuck, .-stuck\n",
                                 cases[i].body));
        assert_int_equal(loops_in("caller.s", "f"), cases[i].returns);
        assert_int_equal(loops_in("caller.o", "f"), cases[i].returns);
    }
}

static void debug_information_says_what_never_returns(void **state) {
    (void)state;
    write_file("die.c", "_Noreturn void die(int);\nint work(int);\n"
                        "int f(int x) { if (x < 0) die(1); if (work(x)) die(2); return x; }\n");
    run("gcc -O2 -g -c die.c");
    static const char *const paths[] = {"die.c", "die.o"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Listing *listing = view_of(paths[i], "f");
        uint32_t call = find_line(listing, " die");
        assert_true(call + 1 < listing->lines.count);
        assert_int_equal(listing->blocks.items[listing_block_at(listing, call)].successor_count, 0);
        strata_listing_destroy(listing);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_are_gccs_own),
        cmocka_unit_test(edges_are_llvms_own),
        cmocka_unit_test(a_tail_call_through_a_pointer_has_no_cases),
        cmocka_unit_test(a_table_is_as_long_as_its_own_guard_allows),
        cmocka_unit_test(registers_are_followed_through_every_jump_to_a_table),
        cmocka_unit_test(padding_is_counted_nowhere),
        cmocka_unit_test(only_an_exact_name_never_returns),
        cmocka_unit_test(a_callee_with_no_way_out_never_returns),
        cmocka_unit_test(debug_information_says_what_never_returns),
    };
    return RUN_TESTS(tests);
}
