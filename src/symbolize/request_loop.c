#include "symbolize/request_loop.h"

#include "base/array.h"
#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/system/wait.h"
#include "base/text/encoding.h"
#include "symbolize/module.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* The bounds on the lines in a batch. The smallest batch's answers fit in one huge page. A large
 * file gets larger batches, since its tables don't stay in the processor's cache from one batch to
 * the next, and a batch's memory is small beside theirs. */
#define LEAST_BATCH_LINES 36864
#define MOST_BATCH_LINES 262144
#define FILE_BYTES_PER_BATCH_LINE 1024
#define USUAL_LINE_SIZE 16
#define READ_SIZE (64 * KIB)
/* Replies are formatted and written this many at a time, which keeps them in the cache. */
#define REPLIES_PER_CHUNK 1024

/* A batch's requests and replies. The storage is used again for the next. */
typedef struct {
    ARRAY(strata_request) requests;
    Str chunks[MOST_BATCH_LINES / REPLIES_PER_CHUNK]; /* the lines of each */
    size_t chunk_count;
    struct {
        _Alignas(64) Buffer text;
    } workers[MAX_WORKERS];
} BatchStorage;

static void storage_deinit(BatchStorage *storage) {
    array_deinit(&storage->requests);
    for (size_t i = 0; i < MAX_WORKERS; i++) buffer_deinit(&storage->workers[i].text);
}

typedef struct {
    const RequestLoop *loop;
    const strata_batch *batch;
    BatchStorage *storage;

    atomic_uint turn; /* the chunk to be written next */
    int failure;      /* an errno */
} BatchReplies;

static void write_in_turn(BatchReplies *replies, size_t chunk, const Buffer *text) {
    for (unsigned turn; (turn = replies->turn) != chunk;) wait_while_equal(&replies->turn, turn);
    if (text->failed) replies->failure = ENOMEM;
    if (!replies->failure && !file_write_descriptor(replies->loop->output, buffer_view(text)))
        replies->failure = errno;

    replies->turn++;
    wait_wake_all(&replies->turn);
}

static void reply_to_chunk(void *context, size_t chunk, unsigned worker) {
    BatchReplies *replies = context;
    const RequestLoop *loop = replies->loop;
    Buffer *text = &replies->storage->workers[worker].text;
    text->size = 0;
    strata_frame frames[STRATA_MAX_FRAMES];
    Str lines = replies->storage->chunks[chunk];
    Str line;
    for (size_t i = chunk * REPLIES_PER_CHUNK; str_next_line(&lines, &line); i++) {
        size_t depth = replies->storage->requests.items[i].library
                           ? strata_batch_frames(replies->batch, i, frames, COUNT_OF(frames))
                           : 0;
        loop->reply(loop->context, line, frames, depth, text);
    }
    write_in_turn(replies, chunk, text);
}

static bool write_replies(BatchReplies *replies, size_t chunk_count, Error *error) {
    parallel_for(chunk_count, chunk_count > 1 ? parallel_core_count() : 1, reply_to_chunk, replies);

    errno = replies->failure;
    return !replies->failure || FAIL_ERRNO(error, "standard output");
}

/* How many lines a batch takes for this file. It is a whole number of chunks. */
static size_t batch_lines(const RequestLoop *loop) {
    size_t lines = loop->file_size / FILE_BYTES_PER_BATCH_LINE;
    return MIN(MAX(lines - lines % REPLIES_PER_CHUNK, LEAST_BATCH_LINES), MOST_BATCH_LINES);
}

/* Takes a batch's worth of lines from `text`. */
static bool parse_lines(const RequestLoop *loop, Str *text, BatchStorage *storage) {
    storage->requests.count = storage->chunk_count = 0;
    size_t most = batch_lines(loop);
    if (!array_reserve(&storage->requests, MIN(text->size, most))) return false;
    while (text->size && storage->requests.count < most) {
        const char *start = text->data;
        Str line;
        for (size_t i = 0; i < REPLIES_PER_CHUNK && str_next_line(text, &line); i++) {
            strata_request *request = &storage->requests.items[storage->requests.count++];
            *request = (strata_request){0};
            loop->parse(loop->context, line, request);
        }
        storage->chunks[storage->chunk_count++] = str_between(start, text->data);
    }
    return true;
}

static void give_warnings(RequestLoop *loop) {
    const char *message;
    while ((message = strata_symbolizer_warning(loop->symbolizer, loop->warnings_given))) {
        loop->warn(message);
        loop->warnings_given++;
    }
}

static bool answer_batch(RequestLoop *loop, Str *text, BatchStorage *storage, Error *error) {
    if (!parse_lines(loop, text, storage)) return FAIL_NO_MEMORY(error);
    strata_batch *batch = strata_symbolize_batch(loop->symbolizer, storage->requests.items,
                                                 storage->requests.count, NULL, error);
    give_warnings(loop);
    BatchReplies replies = {loop, batch, .storage = storage};
    bool answered = batch && write_replies(&replies, storage->chunk_count, error);
    strata_batch_destroy(batch);
    give_warnings(loop);
    return answered;
}

bool request_loop_check_file(RequestLoop *loop, const char *path, const char *section,
                             Error *error) {
    const Module *module = symbolizer_module(loop->symbolizer, path, error);
    if (!module) return false;
    loop->file_size = module_debug_size(module);
    give_warnings(loop);
    return !section || object_section_named(module_binary(module), section) ||
           FAIL(error, STRATA_BAD_INPUT, "%s: cannot find section %s", path, section);
}

static bool is_waiting(int input) {
    return poll(&(struct pollfd){input, POLLIN, 0}, 1, 0) > 0;
}

static Str whole_lines(const Buffer *text, bool ended) {
    Str all = buffer_view(text);
    return ended ? all : str_take(all, str_find_last_char(all, '\n') + 1);
}

/* Waits until there is a whole line, and takes whatever else has arrived, up to `enough`. */
static bool read_waiting(int input, size_t enough, Buffer *text, bool *ended, Error *error) {
    while (!*ended) {
        size_t whole = whole_lines(text, false).size;
        if (whole && (text->size >= enough || !is_waiting(input))) break;
        if (text->size - whole > MAX_REQUEST_LINE)
            return FAIL(error, STRATA_OVER_LIMIT,
                        "standard input: a line is over the limit of 1 MiB");
        /* Growing the buffer only to find the input's end would slow a single look-up. */
        size_t size = READ_SIZE - text->size % READ_SIZE;
        if (!buffer_reserve(text, size)) return FAIL_NO_MEMORY(error);
        ssize_t got = read(input, text->data + text->size, size);
        if (got < 0 && errno == EAGAIN) poll(&(struct pollfd){input, POLLIN, 0}, 1, -1);
        else if (got < 0 && errno != EINTR) return FAIL_ERRNO(error, "standard input");
        if (got > 0) text->size += (size_t)got;
        *ended = got == 0;
    }
    return true;
}

bool request_loop_serve(RequestLoop *loop, int input, Error *error) {
    Buffer text = {0};
    BatchStorage storage = {0};
    bool ended = false;
    size_t enough = batch_lines(loop) * USUAL_LINE_SIZE;
    bool served = read_waiting(input, enough, &text, &ended, error) &&
                  text_check_encoding(buffer_view(&text), "standard input", error);
    while (served && text.size) {
        Str lines = whole_lines(&text, ended);
        if (!(served = answer_batch(loop, &lines, &storage, error))) break;
        text.size -= (size_t)(lines.data - text.data);
        memmove(text.data, lines.data, text.size);
        served = read_waiting(input, enough, &text, &ended, error);
    }
    storage_deinit(&storage);
    buffer_deinit(&text);
    return served;
}

bool request_loop_answer_words(RequestLoop *loop, const char *const *words, size_t count,
                               Error *error) {
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        for (const char *c = words[i]; *c; c++) buffer_char(&text, (char)(*c == '\n' ? ' ' : *c));
        buffer_char(&text, '\n');
    }
    BatchStorage storage = {0};
    bool answered = !text.failed || FAIL_NO_MEMORY(error);
    for (Str lines = buffer_view(&text); answered && lines.size;)
        answered = answer_batch(loop, &lines, &storage, error);
    storage_deinit(&storage);
    buffer_deinit(&text);
    return answered;
}
