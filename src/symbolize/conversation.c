#include "symbolize/conversation.h"

#include "base/array.h"
#include "base/file.h"
#include "base/parallel.h"
#include "symbolize/module.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

/* Bounds the memory that endless input takes: about a million addresses. */
#define MAX_BATCH_TEXT (12 * MIB)
#define READ_SIZE (64 * KIB)
/* Replies are formatted and written this many at a time, which keeps them in the cache. */
#define REPLIES_PER_CHUNK 512

typedef struct {
    const Conversation *conversation;
    const strata_batch *batch;
    const strata_request *requests;
    size_t count;
    const Str *chunks; /* the lines of each */
    struct {
        _Alignas(64) Buffer text;
    } workers[MAX_WORKERS];

    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    size_t turn; /* the chunk to be written next */
    int failure; /* an errno */
} Replies;

static void write_in_turn(Replies *replies, size_t chunk, const Buffer *text) {
    pthread_mutex_lock(&replies->lock);
    while (replies->turn != chunk) pthread_cond_wait(&replies->turn_passed, &replies->lock);
    pthread_mutex_unlock(&replies->lock);

    if (text->failed) replies->failure = ENOMEM;
    if (!replies->failure &&
        !file_write_descriptor(replies->conversation->output, buffer_view(text)))
        replies->failure = errno;

    pthread_mutex_lock(&replies->lock);
    replies->turn++;
    pthread_mutex_unlock(&replies->lock);
    pthread_cond_broadcast(&replies->turn_passed);
}

static void reply_to_chunk(void *context, size_t chunk, unsigned worker) {
    Replies *replies = context;
    const Conversation *conversation = replies->conversation;
    Buffer *text = &replies->workers[worker].text;
    text->size = 0;
    strata_frame frames[STRATA_MAX_FRAMES];
    Str lines = replies->chunks[chunk];
    Str line;
    for (size_t i = chunk * REPLIES_PER_CHUNK; str_next_line(&lines, &line); i++) {
        size_t depth = replies->requests[i].library
                           ? strata_batch_frames(replies->batch, i, frames, COUNT_OF(frames))
                           : 0;
        conversation->reply(conversation->context, line, frames, depth, text);
    }
    write_in_turn(replies, chunk, text);
}

static bool write_replies(Replies *replies, size_t chunk_count, Error *error) {
    parallel_for(chunk_count, chunk_count > 1 ? parallel_core_count() : 1, reply_to_chunk, replies);
    for (size_t i = 0; i < MAX_WORKERS; i++) buffer_deinit(&replies->workers[i].text);
    errno = replies->failure;
    return !replies->failure || FAIL_ERRNO(error, "standard output");
}

typedef struct {
    ARRAY(strata_request) requests;
    ARRAY(Str) chunks;
} Parsed;

static bool parse_lines(const Conversation *conversation, Str text, Parsed *parsed) {
    while (text.size) {
        if (!array_reserve(&parsed->requests, REPLIES_PER_CHUNK)) return false;
        const char *start = text.data;
        Str line;
        for (size_t i = 0; i < REPLIES_PER_CHUNK && str_next_line(&text, &line); i++) {
            strata_request *request = &parsed->requests.items[parsed->requests.count++];
            *request = (strata_request){0};
            conversation->parse(conversation->context, line, request);
        }
        if (!array_push(&parsed->chunks, str_between(start, text.data))) return false;
    }
    return true;
}

static void give_warnings(Conversation *conversation) {
    const char *message;
    while ((message = strata_symbolizer_warning(conversation->symbolizer,
                                                conversation->warnings_given))) {
        conversation->warn(message);
        conversation->warnings_given++;
    }
}

static bool answer_lines(Conversation *conversation, Str text, Error *error) {
    Parsed parsed = {0};
    strata_batch *batch = NULL;
    if (!parse_lines(conversation, text, &parsed)) error_set_no_memory(error);
    else
        batch = strata_symbolize_batch(conversation->symbolizer, parsed.requests.items,
                                       parsed.requests.count, NULL, error);
    give_warnings(conversation);
    Replies replies = {conversation,
                       batch,
                       parsed.requests.items,
                       parsed.requests.count,
                       parsed.chunks.items,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .turn_passed = PTHREAD_COND_INITIALIZER};
    bool answered = batch && write_replies(&replies, parsed.chunks.count, error);
    strata_batch_destroy(batch);
    array_deinit(&parsed.requests);
    array_deinit(&parsed.chunks);
    return answered;
}

bool conversation_check_file(Conversation *conversation, const char *path, const char *section,
                             Error *error) {
    const Module *module = symbolizer_module(conversation->symbolizer, path, error);
    if (!module) return false;
    give_warnings(conversation);
    return !section || elf_section_named(module_binary(module), section) ||
           FAIL(error, STRATA_BAD_INPUT, "%s: cannot find section %s", path, section);
}

static bool is_waiting(int input) {
    return poll(&(struct pollfd){input, POLLIN, 0}, 1, 0) > 0;
}

/* Waits for some input, then takes all that is there. */
static bool read_waiting(int input, Buffer *text, bool *ended, Error *error) {
    do {
        if (!buffer_reserve(text, READ_SIZE)) return FAIL_NO_MEMORY(error);
        ssize_t got = read(input, text->data + text->size, text->capacity - text->size - 1);
        if (got < 0 && errno == EAGAIN) poll(&(struct pollfd){input, POLLIN, 0}, 1, -1);
        else if (got < 0 && errno != EINTR) return FAIL_ERRNO(error, "standard input");
        if (got > 0) text->size += (size_t)got;
        *ended = got == 0;
    } while (!*ended && text->size < MAX_BATCH_TEXT && is_waiting(input));
    return true;
}

static bool answer_whole_lines(Conversation *conversation, Buffer *text, bool ended, Error *error) {
    size_t whole = ended ? text->size : str_find_last_char(buffer_view(text), '\n') + 1;
    if (whole && !answer_lines(conversation, (Str){text->data, whole}, error)) return false;
    text->size -= whole;
    memmove(text->data, text->data + whole, text->size);
    return text->size <= CONVERSATION_MAX_LINE ||
           FAIL(error, STRATA_OVER_LIMIT, "standard input: a line is over the limit of 1 MiB");
}

bool conversation_serve(Conversation *conversation, int input, Error *error) {
    Buffer text = {0};
    bool ended = false;
    bool served = true;
    while (served && !ended)
        served = read_waiting(input, &text, &ended, error) &&
                 answer_whole_lines(conversation, &text, ended, error);
    buffer_deinit(&text);
    return served;
}

bool conversation_answer_words(Conversation *conversation, const char *const *words, size_t count,
                               Error *error) {
    Buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        for (const char *c = words[i]; *c; c++) buffer_char(&text, (char)(*c == '\n' ? ' ' : *c));
        buffer_char(&text, '\n');
    }
    bool answered =
        text.failed ? FAIL_NO_MEMORY(error) : answer_lines(conversation, buffer_view(&text), error);
    buffer_deinit(&text);
    return answered;
}
