#include "cli/log_window.h"

#include "base/system/clock.h"
#include "base/text/encoding.h"

#include <errno.h>
#include <poll.h>
#include <strata/trace.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
#define WINDOW_SIZE (STRATA_MAX_TRACE_FOLLOWING + MIB)
/* A dying program writes its report a piece at a time. The rest is awaited until the log has been
 * quiet for the first of these, and for no longer than the second. */
#define QUIET_MS 200
#define LONGEST_WAIT_MS 2000

static bool has_input(const LogWindow *window, int wait_ms) {
    return poll(&(struct pollfd){window->input, .events = POLLIN}, 1, wait_ms) > 0;
}

static bool read_more(LogWindow *window, Error *error) {
    Buffer *text = &window->text;
    if (!buffer_reserve(text, READ_SIZE)) return FAIL_NO_MEMORY(error);
    ssize_t got = read(window->input, text->data + text->size, READ_SIZE);
    if (got < 0) return errno == EINTR || FAIL_ERRNO(error, window->name);
    text->size += (size_t)got;
    window->has_ended = got == 0;
    if (window->has_begun) return true;
    window->has_begun = true;
    return text_check_encoding(buffer_view(text), window->name, error);
}

bool log_window_advance(LogWindow *window, Error *error) {
    Buffer *text = &window->text;
    text->size -= window->ready;
    if (text->size) memmove(text->data, text->data + window->ready, text->size);
    if (text->size == 0 && !read_more(window, error)) return false;
    uint64_t deadline = 0;
    while (!window->has_ended && text->size < WINDOW_SIZE) {
        if (!has_input(window, 0)) {
            if (!deadline && strata_trace_starts_report(text->data, text->size))
                deadline = clock_now_ms() + LONGEST_WAIT_MS;
            if (clock_now_ms() >= deadline || !has_input(window, QUIET_MS)) break;
        }
        if (!read_more(window, error)) return false;
    }
    window->ready =
        text->size -
        (text->size < WINDOW_SIZE || window->has_ended ? 0 : STRATA_MAX_TRACE_FOLLOWING);
    return true;
}
