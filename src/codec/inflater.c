#include "codec/inflater.h"

#include "base/system/pages.h"
#include "codec/limit.h"
#include "codec/resume_points.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* A resume point takes 54 KiB, and there is one for each span. */
#define SPAN_SIZE (1 * MIB)
/* A smaller stream takes only milliseconds to decode. */
#define LEAST_SIZE_TO_CACHE (8 * MIB)
/* Small enough to stop early and to feed a waiting parser; large enough to pay for the call. */
#define STEP_SIZE (128 * KIB)
#define POPULATED_AHEAD (32 * MIB)

/* The content is divided into spans, each with a decoder that stands where its readable part ends.
 */
typedef struct {
    atomic_size_t filled; /* this much of its start is readable */
    size_t wanted;        /* this much of its start is to be kept */
    Decoder *decoder;     /* NULL once it is full, and maybe while it is empty */
    bool busy, broken;
} InflaterSpan;

struct Inflater {
    InflaterInput input;
    uint8_t *content;
    atomic_size_t prefix; /* this much of the content's start is readable */
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    ResumePoints points;     /* at the end of each span but the last */
    size_t next_to_populate; /* a span */
    size_t span_count;
    InflaterSpan spans[];
};

static size_t span_size(const Inflater *inflater, size_t index) {
    return MIN(SPAN_SIZE, inflater->input.size - index * SPAN_SIZE);
}

Inflater *inflater_create(const InflaterInput *input, Error *error) {
    if (!check_inflated_size(input->packed.size, input->size, error)) return NULL;
    size_t span_count = input->size / SPAN_SIZE + 1;
    Inflater *inflater = calloc(1, sizeof *inflater + span_count * sizeof(InflaterSpan));
    if (!inflater) {
        error_set_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&inflater->lock, NULL);
    pthread_cond_init(&inflater->progressed, NULL);
    inflater->input = *input;
    inflater->span_count = span_count;
    inflater->content = pages_create(pages_round_up(input->size));
    inflater->spans[0].decoder =
        decoder_create(input->compression, input->packed, input->is_mapped);
    bool has_points = input->compression == COMPRESSION_ZLIB;
    if (!resume_points_init(&inflater->points, has_points ? span_count - 1 : 0) ||
        !inflater->content || !inflater->spans[0].decoder) {
        inflater_destroy(inflater);
        error_set_no_memory(error);
        return NULL;
    }
    if (input->keep_passed || !has_points) inflater_expect(inflater, 0, inflater->input.size);
    return inflater;
}

void inflater_destroy(Inflater *inflater) {
    if (!inflater) return;
    for (size_t i = 0; i < inflater->span_count; i++) decoder_destroy(inflater->spans[i].decoder);
    resume_points_deinit(&inflater->points);
    pages_destroy(inflater->content, pages_round_up(inflater->input.size));
    pthread_cond_destroy(&inflater->progressed);
    pthread_mutex_destroy(&inflater->lock);
    free(inflater);
}

void inflater_use_cache(Inflater *inflater, const Cache *cache, Digest key) {
    enum { TAIL_SIZE = 64 }; /* a zlib stream ends with the checksum of its content */
    const InflaterInput *input = &inflater->input;
    if (input->size < LEAST_SIZE_TO_CACHE || !inflater->points.count) return;
    digest_add_number(&key, SPAN_SIZE);
    digest_add_number(&key, input->size);
    digest_add_number(&key, input->packed.size);
    digest_add_str(&key, str_skip(input->packed, input->packed.size - TAIL_SIZE));
    resume_points_use_cache(&inflater->points, cache, key);
    /* With points to go by, reads are scattered, and half of each huge page would be cleared for
     * nothing. */
    if (resume_points_get(&inflater->points, 0).size)
        pages_keep_small(inflater->content, pages_round_up(input->size));
}

const uint8_t *inflater_content(const Inflater *inflater) {
    return inflater->content;
}

/* Decoding happens outside the lock, with the span marked as taken. */
static void begin_work(Inflater *inflater, InflaterSpan *span) {
    span->busy = true;
    pthread_mutex_unlock(&inflater->lock);
}

static void end_work(Inflater *inflater, InflaterSpan *span) {
    pthread_mutex_lock(&inflater->lock);
    span->busy = false;
    pthread_cond_broadcast(&inflater->progressed);
}

/* The point at the start of a span. The first needs none. */
static Str point_of(Inflater *inflater, size_t index) {
    return index ? resume_points_get(&inflater->points, index - 1) : (Str){0};
}

/* Whether work on a span can begin without any on those before it. */
static bool is_reached(Inflater *inflater, size_t index) {
    const InflaterSpan *span = &inflater->spans[index];
    return span->decoder || span->filled || span->busy || span->broken ||
           point_of(inflater, index).size;
}

/* Takes over a decoder that stands at the end of span `index`, and so at the start of the next. */
static void finish_span(Inflater *inflater, size_t index, Decoder *decoder) {
    resume_points_put(&inflater->points, index, decoder);
    InflaterSpan *next = index + 1 < inflater->span_count ? &inflater->spans[index + 1] : NULL;
    if (next && !next->decoder && !next->filled && !next->busy) next->decoder = decoder;
    else decoder_destroy(decoder);
}

static void fill_step(Inflater *inflater, size_t index) {
    InflaterSpan *span = &inflater->spans[index];
    size_t filled = span->filled;
    size_t step = MIN(STEP_SIZE, span_size(inflater, index) - filled);
    size_t offset = index * SPAN_SIZE + filled;
    Decoder *decoder = span->decoder;
    begin_work(inflater, span);
    pages_populate(inflater->content + offset, step);
    bool worked = decoder_read(decoder, inflater->content + offset, step);
    end_work(inflater, span);
    span->broken = !worked;
    if (!worked) return;

    span->filled = filled + step;
    if (inflater->prefix == offset) inflater->prefix = offset + step;
    if (span->filled < span_size(inflater, index)) return;
    span->decoder = NULL;
    finish_span(inflater, index, decoder);
}

/* Reaches the next span without keeping the rest of this one. For that there stays either this
 * span's point, or its decoder. */
static void pass_over(Inflater *inflater, size_t index) {
    InflaterSpan *span = &inflater->spans[index];
    Decoder *decoder = span->decoder;
    if (!span->filled && point_of(inflater, index).size) span->decoder = NULL;
    else decoder = decoder_copy(decoder);
    begin_work(inflater, span);
    bool worked = decoder && decoder_skip(decoder, span_size(inflater, index) - span->filled);
    end_work(inflater, span);
    if (worked) {
        finish_span(inflater, index, decoder);
        return;
    }
    /* Either memory ran out or the stream is damaged. Decoding the whole span allocates nothing, so
     * if that fails too, it is damage. */
    decoder_destroy(decoder);
    span->wanted = span_size(inflater, index);
}

/* Writes one group of points to the cache, if any waits for that. */
static bool save_points(Inflater *inflater) {
    const ResumeGroup *group = resume_points_take_unsaved(&inflater->points);
    if (!group) return false;
    pthread_mutex_unlock(&inflater->lock);
    resume_group_save(group, inflater->points.cache);
    pthread_mutex_lock(&inflater->lock);
    return true;
}

/* Faults in the pages that the decoder at span `busy` will write next. */
static bool populate_ahead(Inflater *inflater, size_t busy) {
    size_t index = MAX(inflater->next_to_populate, busy + 1);
    size_t end = MIN(busy + POPULATED_AHEAD / SPAN_SIZE, inflater->span_count);
    while (index < end && !inflater->spans[index].wanted) index++;
    if (index >= end || is_reached(inflater, index)) return false;
    inflater->next_to_populate = index + 1;
    size_t size = inflater->spans[index].wanted;
    pthread_mutex_unlock(&inflater->lock);
    pages_populate(inflater->content + index * SPAN_SIZE, size);
    pthread_mutex_lock(&inflater->lock);
    return true;
}

/* A stream is decoded by one thread, so those that wait for it take over all else that they can. */
static void help_or_wait(Inflater *inflater, size_t busy) {
    if (!populate_ahead(inflater, busy) && !save_points(inflater))
        pthread_cond_wait(&inflater->progressed, &inflater->lock);
}

/* False when memory runs out. */
static bool resume(Inflater *inflater, size_t index) {
    const InflaterInput *input = &inflater->input;
    Decoder **decoder = &inflater->spans[index].decoder;
    if (!*decoder)
        *decoder = decoder_resume(input->packed, input->is_mapped, point_of(inflater, index));
    return *decoder != NULL;
}

/* The last span up to `index` that has been reached. */
static size_t last_reached(Inflater *inflater, size_t index) {
    while (!is_reached(inflater, index)) index--;
    return index;
}

/* With the lock held. */
static bool fill_span(Inflater *inflater, size_t index, size_t needed) {
    size_t next = needed ? last_reached(inflater, index) : index;
    while (inflater->spans[index].filled < needed) {
        while (next < index && is_reached(inflater, next + 1)) next++;
        InflaterSpan *span = &inflater->spans[next];
        if (span->busy) help_or_wait(inflater, next);
        else if (span->broken || !resume(inflater, next)) return false;
        else if (next == index || span->filled < span->wanted) fill_step(inflater, next);
        else pass_over(inflater, next);
    }
    while (save_points(inflater)) continue;
    return true;
}

bool inflater_is_near(Inflater *inflater, uint64_t offset) {
    size_t index = MIN(offset / SPAN_SIZE, inflater->span_count - 1);
    pthread_mutex_lock(&inflater->lock);
    size_t reached = last_reached(inflater, index);
    pthread_mutex_unlock(&inflater->lock);
    return reached > index / 2;
}

/* How much of span `index` it takes to reach `end`. */
static size_t part_of_span(size_t index, uint64_t end) {
    return MIN(SPAN_SIZE, end - index * SPAN_SIZE);
}

bool inflater_fetch(Inflater *inflater, uint64_t offset, uint64_t size) {
    if (!fits_within(offset, size, inflater->input.size)) return false;
    uint64_t end = offset + size;
    if (end <= inflater->prefix) return true;

    size_t index = offset / SPAN_SIZE;
    while (index * SPAN_SIZE < end && inflater->spans[index].filled >= part_of_span(index, end))
        index++;
    if (index * SPAN_SIZE >= end) return true;

    inflater_expect(inflater, offset, size);
    bool filled = true;
    pthread_mutex_lock(&inflater->lock);
    /* Threads that want the same range share it out, where its spans can be started on. */
    for (size_t i = index; filled && i * SPAN_SIZE < end; i++)
        if (!inflater->spans[i].busy && is_reached(inflater, i))
            filled = fill_span(inflater, i, part_of_span(i, end));
    for (; filled && index * SPAN_SIZE < end; index++)
        filled = fill_span(inflater, index, part_of_span(index, end));
    pthread_mutex_unlock(&inflater->lock);
    return filled;
}

void inflater_expect(Inflater *inflater, uint64_t offset, uint64_t size) {
    if (!fits_within(offset, size, inflater->input.size)) return;
    pthread_mutex_lock(&inflater->lock);
    for (size_t index = offset / SPAN_SIZE; index * SPAN_SIZE < offset + size; index++) {
        InflaterSpan *span = &inflater->spans[index];
        span->wanted = MAX(span->wanted, part_of_span(index, offset + size));
    }
    pthread_mutex_unlock(&inflater->lock);
}

void inflater_fetch_expected(Inflater *inflater, uint64_t offset, uint64_t size) {
    if (!fits_within(offset, size, inflater->input.size)) return;
    pthread_mutex_lock(&inflater->lock);
    for (size_t index = offset / SPAN_SIZE; index * SPAN_SIZE < offset + size; index++) {
        size_t needed = MIN(inflater->spans[index].wanted, part_of_span(index, offset + size));
        if (!fill_span(inflater, index, needed)) break;
    }
    pthread_mutex_unlock(&inflater->lock);
}
