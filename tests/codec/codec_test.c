#include "base/system/parallel.h"
#include "codec/inflater.h"
#include "support/test.h"

#include <stdatomic.h>

typedef struct {
    Str plain;
    Inflater *inflater;
    atomic_int wrong;
} Trial;

static Str plain_text(void) {
    run("test -f plain || seq 1 1500000 >plain");
    return read_file("plain");
}

/* gzip's stream, with its 10-byte header cut to the 2 bytes that zlib's takes. */
static Str deflated(void) {
    run("gzip -1 -n <plain >packed");
    return str_skip(read_file("packed"), 8);
}

static void read_somewhere(void *context, size_t index, unsigned worker) {
    (void)worker;
    Trial *trial = context;
    uint64_t seed = index * 977 + 5;
    random_below(&seed, 1);
    uint64_t offset = random_below(&seed, trial->plain.size);
    uint64_t size = random_below(&seed, MIN(trial->plain.size - offset, index % 4 ? 999 : 3 * MIB));
    if (index % 3 == 0) inflater_expect(trial->inflater, offset, size);
    trial->wrong +=
        !inflater_fetch(trial->inflater, offset, size) ||
        memcmp(inflater_content(trial->inflater) + offset, trial->plain.data + offset, size) != 0;
}

static void ranges_arrive_in_any_order_on_any_thread(void **state) {
    (void)state;
    Str plain = plain_text();
    run("zstd -1 -q <plain >packed.zst");
    InflaterInput inputs[] = {{COMPRESSION_ZLIB, deflated(), .size = plain.size},
                              {COMPRESSION_ZSTD, read_file("packed.zst"), .size = plain.size}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        for (unsigned workers = 1; workers <= 8; workers *= 2) {
            Trial trial = {plain, inflater_create(&inputs[i], NULL), 0};
            parallel_for(40, workers, read_somewhere, &trial);
            assert_int_equal(trial.wrong, 0);
            assert_false(inflater_fetch(trial.inflater, plain.size, 1));
            inflater_destroy(trial.inflater);
        }
    }
}

static void a_stream_cut_short_keeps_its_start(void **state) {
    (void)state;
    Str plain = plain_text();
    Str packed = deflated();
    InflaterInput input = {COMPRESSION_ZLIB, str_take(packed, packed.size / 2), .size = plain.size};
    Inflater *inflater = inflater_create(&input, NULL);
    assert_false(inflater_fetch(inflater, plain.size - 10, 10));
    assert_true(inflater_fetch(inflater, 3 * MIB, 100));
    assert_memory_equal(inflater_content(inflater) + 3 * MIB, plain.data + 3 * MIB, 100);
    inflater_destroy(inflater);
}

static Inflater *cached_inflater(Str packed, size_t size, const Cache *cache) {
    Inflater *inflater =
        inflater_create(&(InflaterInput){COMPRESSION_ZLIB, packed, .size = size}, NULL);
    inflater_use_cache(inflater, cache, (Digest){0});
    return inflater;
}

static bool reaches_the_end(Str packed, Str plain, const Cache *cache) {
    Inflater *inflater = cached_inflater(packed, plain.size, cache);
    size_t offset = plain.size - 1000;
    bool reached = inflater_fetch(inflater, offset, 1000);
    if (reached)
        assert_memory_equal(inflater_content(inflater) + offset, plain.data + offset, 1000);
    inflater_destroy(inflater);
    return reached;
}

static void a_later_inflater_resumes_where_an_earlier_one_passed(void **state) {
    (void)state;
    Cache cache;
    cache_init(&cache);
    Str plain = plain_text(), packed = deflated();
    /* Block type 3 is reserved, so this can't be decoded from its start. */
    run("cp packed headless && printf '\\x06' | dd of=headless bs=1 seek=10 conv=notrunc");
    Str headless = str_skip(read_file("headless"), 8);
    assert_false(reaches_the_end(headless, plain, &cache));
    assert_true(reaches_the_end(packed, plain, &cache));
    assert_true(reaches_the_end(headless, plain, &cache));

    /* With all the points, and with those of only the first or the last group. */
    const char *losses[] = {"true", "rm $(ls -Sr %s/resume-* | head -1)",
                            "rm $(ls -S %s/resume-* | head -1)"};
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        run(losses[i], cache.folder);
        Trial trial = {plain, cached_inflater(packed, plain.size, &cache), 0};
        parallel_for(40, 4, read_somewhere, &trial);
        assert_int_equal(trial.wrong, 0);
        inflater_destroy(trial.inflater);
        assert_true(reaches_the_end(packed, plain, &cache));
    }

    /* Damaged points are not used, and are replaced. */
    run("for f in %s/resume-*; do printf damage | dd of=$f bs=1 seek=30000 conv=notrunc; done",
        cache.folder);
    assert_false(reaches_the_end(headless, plain, &cache));
    assert_true(reaches_the_end(packed, plain, &cache));
    assert_true(reaches_the_end(headless, plain, &cache));
}

/* Snapshots are copies of ISA-L's struct. If that pointed into itself or into earlier output, a
 * copy would go wrong once the original had moved on and the output was overwritten. */
static void a_copied_decoder_owes_nothing_to_the_original(void **state) {
    (void)state;
    enum { MOST = 100000 };
    static uint8_t out[MOST];
    Str plain = plain_text();
    Decoder *decoder = decoder_create(COMPRESSION_ZLIB, deflated(), false);
    uint64_t seed = 7;
    size_t copies = 0;
    for (size_t at = 0, size; at + 3 * MOST < plain.size; at += size, copies++) {
        size = 1 + random_below(&seed, copies % 2 ? 300 : MOST);
        assert_true(decoder_read(decoder, out, size));
        assert_memory_equal(out, plain.data + at, size);
        Decoder *copy = decoder_copy(decoder);
        assert_true(decoder_skip(decoder, MOST));
        decoder_destroy(decoder);
        memset(out, 0, size);
        decoder = copy;
    }
    assert_true(copies > 100);
    decoder_destroy(decoder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_arrive_in_any_order_on_any_thread),
        cmocka_unit_test(a_stream_cut_short_keeps_its_start),
        cmocka_unit_test(a_later_inflater_resumes_where_an_earlier_one_passed),
        cmocka_unit_test(a_copied_decoder_owes_nothing_to_the_original),
    };
    return RUN_TESTS(tests);
}
