/* A large function is disassembled by several threads. Its listing must be what one thread makes.
 */
#include "support/test.h"

#include <stdio.h>

#define STATEMENTS 1500

static void write_large_function(void) {
    FILE *source = fopen("large.c", "w");
    assert_non_null(source);
    fputs("struct cell { int value, weight; };\n"
          "int table[64];\n"
          "int probe(int);\n"
          "int large(struct cell *cells, int total) {\n",
          source);
    uint64_t seed = 11;
    for (int i = 0; i < STATEMENTS; i++)
        fprintf(source, "    if (cells[%d].value > total) total += probe(table[%d]);\n", i,
                (int)random_below(&seed, 64));
    fputs("    return total;\n}\n", source);
    fclose(source);
}

static void a_large_function_is_the_same_on_any_number_of_cores(void **state) {
    (void)state;
    write_large_function();
    run("gcc -O0 -g -c large.c");
    const char *one_core = "taskset -c $(taskset -pc $$ | sed -E 's/.*: ([0-9]+).*/\\1/')";
    static const char *const forms[] = {"--whole", "--json --syntax att"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        run("strata show large.o large %s >many; %s strata show large.o large %s | cmp - many",
            forms[i], one_core, forms[i]);

    const char *text = run("strata show large.o large --whole");
    assert_int_equal(count_occurrences(text, "call    probe"), STATEMENTS);
    assert_contains(text, format("large.c:%d  ", STATEMENTS + 4));
    assert_true(count_occurrences(text, "; total\n") >= STATEMENTS);
}

/* `a` ends in data that reads as the start of an IT block. */
static void thumbs_conditions_stay_with_their_instructions(void **state) {
    (void)state;
    write_file("it.s", ".syntax unified; .thumb\n"
                       ".type a, %function; a: bx lr; .inst.n 0xbf01; .size a, .-a\n"
                       ".type b, %function; b:\n"
                       ".rept 3000; adds r3, #1; itt eq; moveq r0, #1; moveq r1, #2; nop; .endr\n"
                       "bx lr; .size b, .-b\n");
    const char *text = run("arm-linux-gnueabihf-gcc -c it.s && strata show it.o --style plain");
    assert_int_equal(count_occurrences(text, "adds "), 3000);
    assert_int_equal(count_occurrences(text, "moveq "), 6000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_function_is_the_same_on_any_number_of_cores),
        cmocka_unit_test(thumbs_conditions_stay_with_their_instructions),
    };
    return RUN_TESTS(tests);
}
