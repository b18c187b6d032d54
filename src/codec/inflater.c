#include "codec/inflater.h"

#include "base/pages.h"
#include "codec/limit.h"
#include "codec/trail.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SPAN_SIZE HUGE_PAGE_SIZE
/* Small enough to stop early and to feed a waiting parser; large enough to pay for the call. */
#define STEP_SIZE (128 * KIB)
#define SPANS_POPULATED_AHEAD 16
/* In bytes of content: the way between waypoints, and the least that is worth scouting. */
#define WAYPOINT_STRIDE MIB
#define LEAST_TRAIL (6 * MIB)
/* In other content than .debug_info, a scout may never come right. */
#define MAX_FAILED_JOINS 8

typedef struct {
    atomic_size_t filled; /* this much of its start is readable */
    size_t wanted;
    Decoder *decoder; /* NULL before the span is reached, and once it is full */
    uint64_t lead;    /* how far before `filled` the decoder stands */
    bool has_tried_trail;
    bool busy, broken;
} Span;

struct Inflater {
    InflaterInput input;
    uint8_t *content;
    atomic_size_t prefix; /* this much of the content's start is readable */
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    size_t frontier; /* the last span reached */
    size_t passed;   /* where the frontier starts in the stream */
    Trail *trails;   /* those that the frontier has not passed, by start */
    unsigned failed_joins;
    size_t next_to_populate; /* a span */
    size_t span_count;
    Span spans[];
};

static size_t span_size(const Inflater *inflater, size_t index) {
    return MIN(SPAN_SIZE, inflater->input.size - index * SPAN_SIZE);
}

Inflater *inflater_create(const InflaterInput *input, Error *error) {
    if (!check_inflated_size(input->packed.size, input->size, error)) return NULL;
    size_t span_count = input->size / SPAN_SIZE + 1;
    Inflater *inflater = calloc(1, sizeof *inflater + span_count * sizeof(Span));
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
    for (Trail *trail = inflater->trails, *next; trail; trail = next) {
        next = trail->next;
        trail_release(trail);
    }
    pages_destroy(inflater->content, pages_round_up(inflater->input.size));
    pthread_cond_destroy(&inflater->progressed);
    pthread_mutex_destroy(&inflater->lock);
    free(inflater);
}

const uint8_t *inflater_content(const Inflater *inflater) {
    return inflater->content;
}

/* Decoding happens outside the lock, with the span marked as taken. */
static void begin_work(Inflater *inflater, Span *span) {
    span->busy = true;
    pthread_mutex_unlock(&inflater->lock);
}

static void end_work(Inflater *inflater, Span *span) {
    pthread_mutex_lock(&inflater->lock);
    span->busy = false;
    pthread_cond_broadcast(&inflater->progressed);
}

static void advance_frontier(Inflater *inflater, Decoder *decoder, uint64_t lead) {
    Span *span = &inflater->spans[++inflater->frontier];
    span->decoder = decoder;
    span->lead = lead;
    inflater->passed = decoder_position(decoder);
}

/* Takes over a decoder that stands at the end of span `index`. */
static void hand_on(Inflater *inflater, size_t index, Decoder *decoder) {
    if (index == inflater->frontier && index + 1 < inflater->span_count)
        advance_frontier(inflater, decoder, 0);
    else decoder_destroy(decoder);
}

/* `room` also takes what is only passed on the way. */
static bool read_into(Span *span, uint8_t *room, size_t size) {
    for (size_t part; span->lead; span->lead -= part) {
        part = MIN(span->lead, size);
        if (!decoder_read(span->decoder, room, part)) return false;
    }
    return decoder_read(span->decoder, room, size);
}

static void fill_step(Inflater *inflater, size_t index) {
    Span *span = &inflater->spans[index];
    size_t filled = span->filled;
    size_t step = MIN(STEP_SIZE, span_size(inflater, index) - filled);
    size_t offset = index * SPAN_SIZE + filled;
    begin_work(inflater, span);
    pages_populate(inflater->content + offset, step);
    bool worked = read_into(span, inflater->content + offset, step);
    end_work(inflater, span);
    span->broken = !worked;
    if (!worked) return;

    span->filled = filled + step;
    if (inflater->prefix == offset) inflater->prefix = offset + step;
    if (span->filled < span_size(inflater, index)) return;
    hand_on(inflater, index, span->decoder);
    span->decoder = NULL;
}

static void pass_over(Inflater *inflater, size_t index) {
    Span *span = &inflater->spans[index];
    begin_work(inflater, span);
    Decoder *runner = decoder_copy(span->decoder);
    bool worked =
        runner && decoder_skip(runner, span->lead + span_size(inflater, index) - span->filled);
    end_work(inflater, span);
    if (worked) {
        hand_on(inflater, index, runner);
        return;
    }
    /* Filling needs no memory, and finds out whether the stream is to blame. */
    decoder_destroy(runner);
    span->wanted = span_size(inflater, index);
}

/* Gives each span that the trail crosses the last waypoint before it. `joined` is at `offset`. */
static void jump_along(Inflater *inflater, const Trail *trail, const Waypoint *joined,
                       uint64_t offset) {
    uint64_t shift = offset - joined->offset;
    const Waypoint *last = &trail->waypoints[trail->count - 1];
    for (const Waypoint *best = joined;
         best < last && inflater->frontier + 1 < inflater->span_count;) {
        uint64_t start = (inflater->frontier + 1) * SPAN_SIZE;
        while (best < last && best[1].offset + shift <= start) best++;
        Decoder *decoder = best->offset + shift <= start ? decoder_copy(best->decoder) : NULL;
        if (!decoder) return;
        advance_frontier(inflater, decoder, start - (best->offset + shift));
    }
}

static bool has_come_to_trail(const Inflater *inflater, size_t index) {
    return index == inflater->frontier && inflater->trails &&
           inflater->passed >= inflater->trails->start && !inflater->spans[index].has_tried_trail;
}

static void try_trail(Inflater *inflater) {
    Trail *trail = inflater->trails;
    Span *span = &inflater->spans[inflater->frontier];
    uint64_t offset = inflater->frontier * SPAN_SIZE + span->filled - span->lead;
    span->has_tried_trail = true;
    begin_work(inflater, span);
    Decoder *runner = decoder_copy(span->decoder);
    const Waypoint *joined = runner ? trail_join(trail, runner, &offset) : NULL;
    decoder_destroy(runner);
    end_work(inflater, span);

    size_t before = inflater->frontier;
    if (joined) jump_along(inflater, trail, joined, offset);
    bool may_yet_join = inflater->frontier == before && !trail_is_behind(trail, inflater->passed);
    if (may_yet_join && ++inflater->failed_joins < MAX_FAILED_JOINS) return;
    inflater->trails = trail->next;
    trail_release(trail);
    inflater->failed_joins = 0;
}

/* Clearing pages is a good part of the decoder's time, so a thread that waits for it does that. */
static void wait_usefully(Inflater *inflater) {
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
        Span *span = &inflater->spans[next];
        if (span->broken) return false;
        if (span->busy) wait_usefully(inflater);
        else if (next < index && has_come_to_trail(inflater, next)) try_trail(inflater);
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
        Span *span = &inflater->spans[index];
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

/* A scout keeps nothing, so what is wanted on its way is inflated twice. */
static bool is_mostly_unwanted(const Inflater *inflater, uint64_t reach) {
    uint64_t wanted = 0;
    for (size_t i = inflater->frontier; i * SPAN_SIZE < reach; i++)
        wanted += inflater->spans[i].wanted;
    return 2 * wanted < reach - inflater->frontier * SPAN_SIZE;
}

/* Takes the far end of the stretch that no one is heading for. With the lock held. */
static Trail *claim_trail(Inflater *inflater, uint64_t reach, unsigned helpers) {
    uint64_t offset = inflater->frontier * SPAN_SIZE;
    if (reach < offset + LEAST_TRAIL || !is_mostly_unwanted(inflater, reach)) return NULL;
    size_t passed = inflater->passed;
    double packing =
        (double)(inflater->input.packed.size - passed) / (double)(inflater->input.size - offset);
    size_t end =
        MIN(passed + (size_t)(packing * (double)(reach - offset)), inflater->input.packed.size);
    if (inflater->trails) end = MIN(end, MAX(inflater->trails->start, passed));
    size_t share = (end - passed) / (helpers + 1);
    size_t stride = (size_t)(packing * WAYPOINT_STRIDE);
    if (stride < TRAIL_LEAST_STRIDE || share / stride < LEAST_TRAIL / WAYPOINT_STRIDE) return NULL;
    Trail *trail = trail_create(end - share, end, stride);
    if (!trail) return NULL;

    trail->next = inflater->trails;
    return inflater->trails = trail;
}

unsigned inflater_most_helpers(const Inflater *inflater, uint64_t reach) {
    if (inflater->input.compression != COMPRESSION_ZLIB || reach > inflater->input.size) return 0;
    return (unsigned)(reach / LEAST_TRAIL);
}

void inflater_help(Inflater *inflater, uint64_t reach, unsigned helpers, const Task *task) {
    const InflaterInput *input = &inflater->input;
    if (inflater_most_helpers(inflater, reach) == 0) return;
    for (bool helping = true; helping; helpers = 1) {
        pthread_mutex_lock(&inflater->lock);
        Trail *trail = claim_trail(inflater, reach, helpers);
        pthread_mutex_unlock(&inflater->lock);
        if (!trail) return;
        Decoder *decoder = decoder_create(input->compression, input->packed, input->is_mapped);
        helping = decoder && trail_scout(trail, decoder, task);
        decoder_destroy(decoder);
        trail_release(trail);
    }
}
