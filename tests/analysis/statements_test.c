/* The extents of loop statements, in programs that are made at random and in text that is none. */
#include "support/test.h"

#include "analysis/loops/statements.h"
#include "base/buffer.h"

/* A program as it is written, one lexeme or so to a line, with the lines of each of its loops. */
typedef struct {
    uint64_t seed;
    Buffer text;
    uint32_t line;
    ARRAY(uint32_t) firsts, lasts;
} RandomProgram;

static void put(RandomProgram *program, const char *line) {
    static const char *const asides[] = {"",
                                         "",
                                         "// for (;;) {\n",
                                         "/* } while */\n",
                                         "#define OPEN for (;;) {\n",
                                         "#pragma unroll\n"};
    const char *aside = asides[random_below(&program->seed, COUNT_OF(asides))];
    buffer_printf(&program->text, "%s%s\n", aside, line);
    program->line += 1U + (*aside != '\0');
}

static void put_statement(RandomProgram *program, unsigned depth);

static void put_loop(RandomProgram *program, const char *head, const char *tail, unsigned depth) {
    size_t index = program->firsts.count;
    put(program, head);
    assert_true(array_push(&program->firsts, program->line) && array_push(&program->lasts, 0));
    put_statement(program, depth);
    if (tail) put(program, tail);
    program->lasts.items[index] = program->line;
}

static void put_block(RandomProgram *program, const char *open, const char *close, unsigned depth) {
    put(program, open);
    for (uint64_t count = random_below(&program->seed, 4); count--;) put_statement(program, depth);
    put(program, close);
}

static void put_statement(RandomProgram *program, unsigned depth) {
    static const char *const simple[] = {";", "x = '}';", "f(\"\\\" do {\", 1);",
                                         "*p++ = (T){1, 2};", "int a[] = {1};"};
    switch (depth-- ? random_below(&program->seed, 9) : 8) {
    case 0: put_loop(program, "for (i = 0; i < f(n); i++)", NULL, depth); break;
    case 1: put_loop(program, "while (x)", NULL, depth); break;
    case 2: put_loop(program, "do", "while (x);", depth); break;
    case 3: put_block(program, "{", "}", depth); break;
    case 4: put_block(program, "switch (x) { case 1:;", "}", depth); break;
    case 5: put_block(program, "g([&] {", "});", depth); break;
    case 6: put_block(program, "try {", "} catch (...) {}", depth); break;
    case 7:
        put(program, "if (x)");
        put_statement(program, depth);
        put(program, "else");
        put_statement(program, depth);
        break;
    default: put(program, simple[random_below(&program->seed, COUNT_OF(simple))]);
    }
}

static void each_loop_has_the_lines_that_it_was_written_on(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        RandomProgram program = {.seed = seed};
        put_block(&program, "void f(int x) {", "}", 5);
        LoopStatements found = {0};
        assert_int_equal(
            loop_statements_parse(&found, STR("a.cc"), str_of(buffer_text(&program.text))),
            STATEMENTS_READ);
        size_t count = 0;
        for (size_t i = 0; i < found.count; i++) {
            if (!statement_is_loop(&found.items[i])) continue;
            assert_in_range(count, 0, program.firsts.count - 1);
            assert_int_equal(source_place_line(found.items[i].start), program.firsts.items[count]);
            assert_int_equal(source_place_line(found.items[i].last), program.lasts.items[count++]);
        }
        assert_int_equal(count, program.firsts.count);
        array_deinit(&found);
        array_deinit(&program.firsts);
        array_deinit(&program.lasts);
        buffer_deinit(&program.text);
    }
}

/* The text has a heap block of its own size, so that a sanitizer sees any read past it. */
static void check_any_text(const char *path, Str text) {
    char *copy = calloc(text.size + 1, 1);
    if (text.size) memcpy(copy, text.data, text.size);
    LoopStatements found = {0};
    StatementsResult result = loop_statements_parse(&found, str_of(path), (Str){copy, text.size});
    for (size_t i = 0; result == STATEMENTS_READ && i < found.count; i++) {
        const LoopStatement *statement = &found.items[i];
        assert_true(statement->start <= statement->last);
        assert_true(statement->parent == STRATA_NONE || statement->parent < i);
        assert_true(i == 0 || statement[-1].start <= statement->start);
    }
    array_deinit(&found);
    free(copy);
}

static void any_text_is_survived(void **state) {
    (void)state;
    static const char *const pieces[] = {
        "for", "while", "do",  "loop",  "if",     "else", "end", "in", "f",  "R\"",
        "r#",  "1",     " ",   " ",     "\n",     "\r",   "(",   ")",  "{",  "}",
        "[",   "]",     ";",   ":",     "\"",     "'",    "`",   "\\", "/*", "*/",
        "//",  "#if 0", "#if", "#else", "#endif", ">",    "\xc3"};
    static const char *const paths[] = {"a.c", "a.rs", "a.go", "a.f90", "a.f"};
    uint64_t seed = 1;
    for (size_t round = 0; round < 20000; round++) {
        Buffer text = {0};
        for (uint64_t count = random_below(&seed, 30); count--;)
            buffer_puts(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        check_any_text(paths[round % COUNT_OF(paths)], buffer_view(&text));
        buffer_deinit(&text);
    }
}

static void deep_nesting_counts_as_unknown(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a.c", "for (;;) "}, {"a.c", "f({"}, {"a.rs", "loop {"}, {"a.f90", "do\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Buffer text = {0};
        for (size_t count = 0; count < 100000; count++) buffer_puts(&text, cases[i][1]);
        LoopStatements found = {0};
        assert_int_equal(
            loop_statements_parse(&found, str_of(cases[i][0]), str_of(buffer_text(&text))),
            STATEMENTS_UNKNOWN);
        array_deinit(&found);
        buffer_deinit(&text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_loop_has_the_lines_that_it_was_written_on),
        cmocka_unit_test(any_text_is_survived),
        cmocka_unit_test(deep_nesting_counts_as_unknown),
    };
    return RUN_TESTS(tests);
}
