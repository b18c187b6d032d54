#include "codec/inflater.h"

#include "base/pages.h"
#include "codec/limit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SPAN_SIZE HUGE_PAGE_SIZE
/* Small enough to stop early and to feed a waiting parser; large enough to pay for the call. */
#define STEP_SIZE (128 * KIB)
#define SPANS_POPULATED_AHEAD 16

/* The content is divided into spans, each with a decoder that stands where its readable part ends.
 */
typedef struct {
    atomic_size_t filled; /* this much of its start is readable */
    size_t wanted;        /* this much of its start is to be kept */
    Decoder *decoder;     /* NULL before the span is reached, and once it is full */
    bool busy, broken;
} InflaterSpan;

struct Inflater {
    InflaterInput input;
    uint8_t *content;
    atomic_size_t prefix; /* this much of the content's start is readable */
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    size_t frontier;         /* the last span reached */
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
    if (!inflater->content || !inflater->spans[0].decoder) {
        inflater_destroy(inflater);
        error_set_no_memory(error);
        return NULL;
    }
    if (input->keep_passed || !decoder_can_copy(inflater->spans[0].decoder))
        inflater_expect(inflater, 0, inflater->input.size);
    return inflater;
}

void inflater_destroy(Inflater *inflater) {
    if (!inflater) return;
    for (size_t i = 0; i < inflater->span_count; i++) decoder_destroy(inflater->spans[i].decoder);
    pages_destroy(inflater->content, pages_round_up(inflater->input.size));
    pthread_cond_destroy(&inflater->progressed);
    pthread_mutex_destroy(&inflater->lock);
    free(inflater);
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

/* Takes over a decoder that stands at the end of span `index`, and so at the start of the next. */
static void finish_span(Inflater *inflater, size_t index, Decoder *decoder) {
    if (index == inflater->frontier && index + 1 < inflater->span_count)
        inflater->spans[++inflater->frontier].decoder = decoder;
    else decoder_destroy(decoder);
}

static void fill_step(Inflater *inflater, size_t index) {
    InflaterSpan *span = &inflater->spans[index];
    size_t filled = span->filled;
    size_t step = MIN(STEP_SIZE, span_size(inflater, index) - filled);
    size_t offset = index * SPAN_SIZE + filled;
    begin_work(inflater, span);
    pages_populate(inflater->content + offset, step);
    bool worked = decoder_read(span->decoder, inflater->content + offset, step);
    end_work(inflater, span);
    span->broken = !worked;
    if (!worked) return;

    span->filled = filled + step;
    if (inflater->prefix == offset) inflater->prefix = offset + step;
    if (span->filled < span_size(inflater, index)) return;
    finish_span(inflater, index, span->decoder);
    span->decoder = NULL;
}

/* Reaches the next span without keeping the rest of this one, whose decoder stays for later. */
static void pass_over(Inflater *inflater, size_t index) {
    InflaterSpan *span = &inflater->spans[index];
    begin_work(inflater, span);
    Decoder *copy = decoder_copy(span->decoder);
    bool worked = copy && decoder_skip(copy, span_size(inflater, index) - span->filled);
    end_work(inflater, span);
    if (worked) {
        finish_span(inflater, index, copy);
        return;
    }
    /* Either memory ran out or the stream is damaged. Decoding the whole span allocates nothing, so
     * if that fails too, it is damage. */
    decoder_destroy(copy);
    span->wanted = span_size(inflater, index);
}

/* Page faults are a good part of the decoder's time, so a thread that is waiting for the decoder
 * faults in its next pages. */
static void populate_or_wait(Inflater *inflater) {
    size_t index = MAX(inflater->next_to_populate, inflater->frontier + 1);
    size_t end = MIN(inflater->frontier + SPANS_POPULATED_AHEAD, inflater->span_count);
    while (index < end && !inflater->spans[index].wanted) index++;
    if (index >= end) {
        pthread_cond_wait(&inflater->progressed, &inflater->lock);
        return;
    }
    inflater->next_to_populate = index + 1;
    size_t size = inflater->spans[index].wanted;
    pthread_mutex_unlock(&inflater->lock);
    pages_populate(inflater->content + index * SPAN_SIZE, size);
    pthread_mutex_lock(&inflater->lock);
}

/* With the lock held. */
static bool fill_span(Inflater *inflater, size_t index, size_t needed) {
    while (inflater->spans[index].filled < needed) {
        size_t next = MIN(index, inflater->frontier);
        InflaterSpan *span = &inflater->spans[next];
        if (span->broken) return false;
        if (span->busy) populate_or_wait(inflater);
        else if (next == index || span->filled < span->wanted) fill_step(inflater, next);
        else pass_over(inflater, next);
    }
    return true;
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
