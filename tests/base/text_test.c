#include "base/text/escape.h"
#include "base/text/path.h"
#include "support/test.h"

#include <inttypes.h>

static void addresses_are_taken_as_typed(void **state) {
    (void)state;
    const char *spellings[] = {"1a2B", "0x1a2b", "0X1A2B", " \t0x00001a2b \r\n", "\ufeff1a2b"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        uint64_t address = 0;
        assert_true(str_to_address(str_of(spellings[i]), &address));
        assert_int_equal(address, 0x1a2b);
    }
    const char *others[] = {"", ",", "0x", "12 34", "main", "-1", "10000000000000000"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(str_to_address(str_of(others[i]), &(uint64_t){0}));
}

static void lines_end_either_way(void **state) {
    (void)state;
    Str rest = STR("one\r\n\ntwo");
    Str line;
    const char *expected[] = {"one", "", "two"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(str_next_line(&rest, &line));
        assert_str(line, expected[i]);
    }
    assert_false(str_next_line(&rest, &line));
}

static void numbers_print_as_printf_prints_them(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (unsigned i = 0; i < 2000; i++) {
        uint64_t value = random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
        Buffer out = {0};
        buffer_decimal(&out, value);
        buffer_hex(&out, value, 0);
        buffer_hex(&out, value, i % 20);
        assert_string_equal(buffer_text(&out), format("%" PRIu64 "%" PRIx64 "%0*" PRIx64, value,
                                                      value, (int)(i % 20), value));
        buffer_deinit(&out);
    }
}

static void escaped_text_stays_text(void **state) {
    (void)state;
    Str hostile = STR("\"a\\\n\033[2J größe \xff\xc2\x9b\xed\xa0\x80");
    Buffer out = {0};
    escape_json(&out, hostile);
    assert_string_equal(buffer_text(&out),
                        "\"\\\"a\\\\\\n\\u001b[2J größe \\ufffd\xc2\x9b\\ufffd\\ufffd\\ufffd\"");
    out.size = 0;
    escape_terminal(&out, hostile);
    assert_string_equal(buffer_text(&out),
                        "\"a\\\\x0a\\x1b[2J größe \\xff\\xc2\\x9b\\xed\\xa0\\x80");
    buffer_deinit(&out);
}

static void paths_normalize(void **state) {
    (void)state;
    const char *cases[][2] = {{"/a/./b//c/../d", "/a/b/d"},
                              {"../../a/..", "../.."},
                              {"a/..", "."},
                              {"/../a", "/a"},
                              {"./a/", "a"},
                              {"/", "/"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path = (char *)format("%s", cases[i][0]);
        path_normalize(path);
        assert_string_equal(path, cases[i][1]);
    }
    assert_true(path_ends_with(STR("src/a.c"), STR("a.c")));
    assert_false(path_ends_with(STR("src/data.c"), STR("a.c")));
    assert_true(str_is(path_tail(STR("/usr/include/time.h"), 14), "include/time.h"));
    assert_true(str_is(path_tail(STR("/usr/include/time.h"), 18), "/usr/include/time.h"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_taken_as_typed),
        cmocka_unit_test(lines_end_either_way),
        cmocka_unit_test(numbers_print_as_printf_prints_them),
        cmocka_unit_test(escaped_text_stays_text),
        cmocka_unit_test(paths_normalize),
    };
    return RUN_TESTS(tests);
}
