#include "base/sequence.h"
#include "support/test.h"

#define MOST 3000

static uint64_t before[MOST], after[MOST];

/* Checks the matching, and returns its size. */
static uint32_t match(uint32_t before_count, uint32_t after_count) {
    static uint32_t partners[MOST];
    assert_true(
        sequence_match((Sequence){before, before_count}, (Sequence){after, after_count}, partners));
    uint32_t matched = 0, least = 0;
    for (uint32_t i = 0; i < before_count; i++) {
        if (partners[i] == SEQUENCE_UNMATCHED) continue;
        assert_in_range(partners[i], least, after_count - 1);
        assert_int_equal(before[i], after[partners[i]]);
        least = partners[i] + 1;
        matched++;
    }
    return matched;
}

static uint32_t longest_common(uint32_t a, uint32_t b) {
    uint32_t table[17][17] = {0};
    for (uint32_t i = 1; i <= a; i++)
        for (uint32_t j = 1; j <= b; j++)
            table[i][j] = before[i - 1] == after[j - 1] ? table[i - 1][j - 1] + 1
                                                        : MAX(table[i - 1][j], table[i][j - 1]);
    return table[a][b];
}

static void short_sequences_match_as_far_as_they_can(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        for (size_t i = 0; i < 16; i++) {
            before[i] = random_below(&seed, 4);
            after[i] = random_below(&seed, 4);
        }
        uint32_t a = (uint32_t)random_below(&seed, 17), b = (uint32_t)random_below(&seed, 17);
        assert_int_equal(match(a, b), longest_common(a, b));
    }
}

/* With few symbols there is nothing to anchor on, and more edits than one search goes. */
static void long_sequences_keep_what_was_not_edited(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (uint64_t symbols = 2; symbols < 100000; symbols *= 3) {
        uint32_t count = 0, kept = 0;
        for (size_t i = 0; i < MOST; i++) {
            before[i] = random_below(&seed, symbols);
            uint64_t roll = random_below(&seed, 10);
            if (roll) after[count++] = roll == 1 ? random_below(&seed, symbols) : before[i];
            kept += roll > 1;
        }
        assert_in_range(match(MOST, count), kept - kept / 50, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_sequences_match_as_far_as_they_can),
        cmocka_unit_test(long_sequences_keep_what_was_not_edited),
    };
    return RUN_TESTS(tests);
}
