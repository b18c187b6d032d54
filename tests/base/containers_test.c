#include "base/cursor.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/range_map.h"
#include "support/test.h"

static uint32_t winner_by_brute_force(const Range *ranges, size_t count, uint64_t address) {
    const Range *best = NULL;
    for (const Range *range = ranges; range < ranges + count; range++) {
        if (address < range->start || address >= range->end) continue;
        if (!best || range->rank > best->rank ||
            (range->rank == best->rank && range->start >= best->start))
            best = range;
    }
    return best ? best->value : RANGE_NONE;
}

static void overlapping_ranges_give_the_documented_winner(void **state) {
    (void)state;
    uint64_t seed = 3;
    RangeMapBuilder builder = {0};
    Arena arena = {0};
    size_t hint = 0;
    for (int round = 0; round < 200; round++) {
        Range ranges[120];
        size_t count = random_below(&seed, COUNT_OF(ranges));
        uint64_t base = round % 2 ? 0 : UINT64_MAX - 2000;
        for (uint32_t i = 0; i < count; i++) {
            uint64_t start = base + random_below(&seed, 600);
            ranges[i] = (Range){start, start + random_below(&seed, 60), i,
                                (uint32_t)random_below(&seed, 3)};
            range_builder_add(&builder, ranges[i]);
        }
        RangeMap map;
        assert_true(range_builder_finish(&builder, &arena, &map));
        for (uint64_t address = base; address < base + 700; address++) {
            uint32_t winner = winner_by_brute_force(ranges, count, address);
            assert_int_equal(range_map_find(&map, address), winner);
            assert_int_equal(range_map_find_near(&map, address, &hint), winner);
        }
    }
    range_builder_deinit(&builder);
    arena_deinit(&arena);
}

static void maps_keep_what_they_are_given(void **state) {
    (void)state;
    Map numbers = {0};
    StrMap texts = {0};
    for (uint64_t i = 0; i < 3000; i++) {
        map_insert(&numbers, i << 20, NULL)->number = i + 1;
        str_map_insert(&texts, str_of(format("%u", (unsigned)i)), NULL)->number = i + 1;
    }
    for (uint64_t i = 0; i < 3000; i++) {
        assert_int_equal(map_find(&numbers, i << 20)->number, i + 1);
        assert_int_equal(str_map_find(&texts, str_of(format("%u", (unsigned)i)))->number, i + 1);
    }
    assert_null(map_find(&numbers, 5));
    assert_null(str_map_find(&texts, STR("")));
    map_deinit(&numbers);
    str_map_deinit(&texts);
}

/* The encodings are the examples of DWARF 5 section 7.6. */
static void pairs_of_small_numbers_hash_apart(void **state) {
    (void)state;
    Map seen = {0};
    for (uint64_t i = 0; i < 256 * 256; i++) {
        bool added;
        assert_non_null(map_insert(&seen, hash_combine(i / 256, i % 256), &added));
        assert_true(added);
    }
    map_deinit(&seen);
}

static void a_cursor_reads_numbers_and_stops_at_its_end(void **state) {
    (void)state;
    Cursor cursor = cursor_over("\xb9\x64\x80\x7f\xff\x00\x01\x02\x03\x80", 10, true);
    assert_int_equal(cursor_uleb(&cursor), 12857);
    assert_int_equal(cursor_sleb(&cursor), -128);
    assert_int_equal(cursor_sleb(&cursor), 127);
    assert_int_equal(cursor_unsigned(&cursor, 3), 0x010203);
    assert_false(cursor.failed);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_true(cursor.failed);
    assert_null(cursor_text(&cursor));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_ranges_give_the_documented_winner),
        cmocka_unit_test(maps_keep_what_they_are_given),
        cmocka_unit_test(pairs_of_small_numbers_hash_apart),
        cmocka_unit_test(a_cursor_reads_numbers_and_stops_at_its_end),
    };
    return RUN_TESTS(tests);
}
