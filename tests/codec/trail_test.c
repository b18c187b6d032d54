/* Scouting ahead in a deflate stream: it must save the way, and never change the content. */
#include "base/buffer.h"
#include "base/parallel.h"
#include "codec/inflater.h"
#include "codec/trail.h"
#include "support/test.h"

#include <isa-l/igzip_lib.h>
#include <stdatomic.h>
#include <stdlib.h>

#define CONTENT_SIZE (20 * MIB)
#define TAIL_SIZE 1000

typedef struct {
    Str plain, packed;
} Sample;

/* As in .debug_info, new bytes alternate with short copies of recent ones. A `refrain` is only ever
 * copied, so a scout never learns it. */
static Sample make_sample(const char *name, const char *refrain) {
    uint64_t seed = 3;
    Buffer text = {0};
    assert_true(buffer_reserve(&text, CONTENT_SIZE + KIB));
    buffer_repeat(&text, 'x', KIB);
    while (text.size < CONTENT_SIZE) {
        uint64_t dice = random_below(&seed, UINT64_MAX);
        for (int i = 0; i < 6; i++, dice >>= 5) buffer_char(&text, (char)('@' + (dice & 31)));
        buffer_bytes(&text, text.data + text.size - 16 - (dice & 511), 6);
        if ((dice >> 9 & 15) == 0) buffer_puts(&text, refrain);
    }
    write_file(name, buffer_text(&text));
    buffer_deinit(&text);
    run("gzip -1 -n -k %s", name);
    /* gzip's header is 8 bytes longer than zlib's. */
    return (Sample){read_file(name), str_skip(read_file(format("%s.gz", name)), 8)};
}

static Sample usual_sample(void) {
    static Sample sample;
    if (!sample.plain.size) sample = make_sample("usual", "");
    return sample;
}

/* Points `bytes` at a copy, which the caller frees. */
static char *make_writable(Str *bytes) {
    char *copy = memcpy(malloc(bytes->size), bytes->data, bytes->size);
    bytes->data = copy;
    return copy;
}

static Inflater *open_sample(Sample sample) {
    return inflater_create(
        &(InflaterInput){COMPRESSION_ZLIB, sample.packed, .size = sample.plain.size}, NULL);
}

static bool gives(Inflater *inflater, Str plain, size_t offset, size_t size) {
    return inflater_fetch(inflater, offset, size) &&
           memcmp(inflater_content(inflater) + offset, plain.data + offset, size) == 0;
}

static bool gives_tail(Inflater *inflater, Str plain) {
    return gives(inflater, plain, plain.size - TAIL_SIZE, TAIL_SIZE);
}

static void what_was_scouted_is_not_read_again(void **state) {
    (void)state;
    Sample sample = usual_sample();
    char *packed = make_writable(&sample.packed);
    Inflater *alone = open_sample(sample);
    Inflater *helped = open_sample(sample);
    assert_int_equal(inflater_most_helpers(helped, MIB), 0);
    assert_in_range(inflater_most_helpers(helped, sample.plain.size), 1, 3);
    inflater_help(helped, sample.plain.size, 1, NULL);

    memset(packed + sample.packed.size / 4 * 3, 0xff, 64 * KIB);
    assert_false(gives_tail(alone, sample.plain));
    assert_true(gives_tail(helped, sample.plain));
    inflater_destroy(alone);
    inflater_destroy(helped);
    free(packed);
}

static void a_scout_that_never_comes_right_is_ignored(void **state) {
    (void)state;
    Sample sample = make_sample("refrained", "the same few words");
    Inflater *inflater = open_sample(sample);
    inflater_help(inflater, sample.plain.size, 1, NULL);
    assert_true(gives_tail(inflater, sample.plain));
    assert_true(gives(inflater, sample.plain, 0, sample.plain.size));
    inflater_destroy(inflater);
}

static void damage_before_a_trail_is_not_jumped(void **state) {
    (void)state;
    Sample sample = usual_sample();
    char *packed = make_writable(&sample.packed);
    memset(packed + sample.packed.size / 4, 0xff, 64 * KIB);
    Inflater *inflater = open_sample(sample);
    inflater_help(inflater, sample.plain.size, 1, NULL);
    assert_false(inflater_fetch(inflater, sample.plain.size - TAIL_SIZE, TAIL_SIZE));
    inflater_destroy(inflater);
    free(packed);
}

/* A small block with its own codes, in a form that can be repeated. */
static Str small_block(void) {
    static uint8_t packed[4 * KIB];
    static struct isal_zstream stream;
    isal_deflate_stateless_init(&stream);
    stream.next_in = (uint8_t *)run("seq 1000 | tr 0-9 a-j"), stream.avail_in = 2 * KIB;
    stream.next_out = packed, stream.avail_out = sizeof packed;
    stream.flush = FULL_FLUSH;
    assert_int_equal(isal_deflate_stateless(&stream), COMP_OK);
    return (Str){(char *)packed, stream.total_out};
}

static bool scouts_past_damage_after(size_t block_count) {
    Str block = small_block();
    Buffer stream = {0};
    for (size_t i = 0; i < 400; i++) {
        if (i == block_count) buffer_repeat(&stream, '\xff', 16);
        buffer_str(&stream, block);
    }
    Trail *trail = trail_create(0, 300 * block.size, 100 * block.size);
    Decoder *decoder = decoder_create(COMPRESSION_ZLIB, buffer_view(&stream), false);
    bool finished = trail_scout(trail, decoder, NULL);
    decoder_destroy(decoder);
    trail_release(trail);
    trail_release(trail);
    buffer_deinit(&stream);
    return finished;
}

/* Each of the blocks is a start that leads to the damage, so trying them all would be quadratic. */
static void a_scout_gives_up_after_many_false_starts(void **state) {
    (void)state;
    assert_true(scouts_past_damage_after(5));
    assert_false(scouts_past_damage_after(90));
}

typedef struct {
    Inflater *inflater;
    Str plain;
    uint64_t seed;
    atomic_int wrong;
} Race;

static void scout_or_read(void *context, size_t index, unsigned worker) {
    (void)worker;
    Race *race = context;
    uint64_t seed = race->seed + index;
    if (index < 2) inflater_help(race->inflater, race->plain.size, 1, NULL);
    else if (index == 2) race->wrong += !gives_tail(race->inflater, race->plain);
    else
        race->wrong +=
            !gives(race->inflater, race->plain, random_below(&seed, race->plain.size - MIB), MIB);
}

static void scouts_and_readers_may_run_in_any_order(void **state) {
    (void)state;
    Sample sample = usual_sample();
    for (unsigned workers = 1; workers <= 4; workers++) {
        Race race = {open_sample(sample), sample.plain, .seed = 100 * (uint64_t)workers};
        parallel_for(12, workers, scout_or_read, &race);
        assert_int_equal(race.wrong, 0);
        assert_true(gives(race.inflater, sample.plain, 0, sample.plain.size));
        inflater_destroy(race.inflater);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_scouted_is_not_read_again),
        cmocka_unit_test(a_scout_that_never_comes_right_is_ignored),
        cmocka_unit_test(damage_before_a_trail_is_not_jumped),
        cmocka_unit_test(a_scout_gives_up_after_many_false_starts),
        cmocka_unit_test(scouts_and_readers_may_run_in_any_order),
    };
    return RUN_TESTS(tests);
}
