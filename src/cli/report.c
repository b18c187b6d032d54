#include "cli/report.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/text/escape.h"
#include "base/text/wording.h"
#include "cli/command.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define ACTIVITY_WIDTH 36
/* Quick work shows no bar at all. */
#define FIRST_DRAW_MS 200
#define REDRAW_MS 50
#define ERASE_LINE "\r\033[K"

static pthread_mutex_t screen_lock = PTHREAD_MUTEX_INITIALIZER;
static bool bar_is_drawn;
static uint64_t next_draw_ms;

static strata_cancel *cancel;
static volatile sig_atomic_t caught_signal;

/* Replaces the progress bar, if there is one, with `text`, and frees it. */
static void show(Buffer *text, bool is_bar) {
    pthread_mutex_lock(&screen_lock);
    if (bar_is_drawn) file_write_descriptor(STDERR_FILENO, STR(ERASE_LINE));
    file_write_descriptor(STDERR_FILENO, buffer_view(text));
    bar_is_drawn = is_bar;
    pthread_mutex_unlock(&screen_lock);
    buffer_deinit(text);
}

void report_clear_progress(void) {
    show(&(Buffer){0}, false);
}

int report_failure(Error *error) {
    Buffer text = {0};
    if (error->status != STRATA_CANCELLED) {
        buffer_puts(&text, "strata: ");
        escape_terminal(&text, str_of(error->message));
        buffer_char(&text, '\n');
    }
    if (error->detail) {
        escape_terminal_lines(&text, str_trim_right(str_of(error->detail)));
        buffer_char(&text, '\n');
    }
    show(&text, false);
    bool negative = error->status == STRATA_NOT_FOUND || error->status == STRATA_AMBIGUOUS;
    strata_error_clear(error);
    return negative ? EXIT_NEGATIVE : EXIT_TROUBLE;
}

void report_warning(const char *message) {
    Buffer text = {0};
    /* The library marks what is only for the record, such as the files that --built read. */
    buffer_puts(&text,
                str_starts_with(str_of(message), "note: ") ? "strata: " : "strata: warning: ");
    escape_terminal_lines(&text, str_trim_right(str_of(message)));
    buffer_char(&text, '\n');
    show(&text, false);
}

static bool is_time_to_draw(void) {
    uint64_t now_ms = clock_now_ms();
    pthread_mutex_lock(&screen_lock);
    if (next_draw_ms == 0) next_draw_ms = now_ms + FIRST_DRAW_MS;
    bool due = now_ms >= next_draw_ms;
    if (due) next_draw_ms = now_ms + REDRAW_MS;
    pthread_mutex_unlock(&screen_lock);
    return due;
}

static void put_bar(Buffer *text, uint64_t done, uint64_t total) {
    size_t filled = MIN(done, total) * BAR_WIDTH / total;
    buffer_char(text, '[');
    buffer_repeat(text, '#', filled);
    buffer_repeat(text, '.', BAR_WIDTH - filled);
    buffer_printf(text, "] %" PRIu64 "/%" PRIu64 " ", done, total);
}

static void on_progress(void *context, const char *activity, uint64_t done, uint64_t total) {
    (void)context;
    if (!is_time_to_draw()) return;
    Buffer text = {0};
    if (total) put_bar(&text, done, total);
    escape_terminal(&text, text_cut(str_of(activity), ACTIVITY_WIDTH));
    if (!total && done) buffer_printf(&text, ": %" PRIu64 " done", done);
    show(&text, true);
}

/* One command may open a file twice, as `hot` does for its samples and then for its loops. */
static void on_warning(void *context, const char *message) {
    (void)context;
    static Map given; /* by hash */
    bool is_new;
    pthread_mutex_lock(&screen_lock);
    if (!map_insert(&given, hash_str(str_of(message)), &is_new)) is_new = true;
    pthread_mutex_unlock(&screen_lock);
    if (is_new) report_warning(message);
}

const Task *report_task(void) {
    static Task task = {.size = sizeof task, .warn = on_warning};
    task.progress = isatty(STDERR_FILENO) ? on_progress : NULL;
    task.cancel = cancel;
    return &task;
}

static void on_signal(int number) {
    caught_signal = number;
    strata_cancel_request(cancel);
}

const Task *report_interruptible_task(void) {
    if (!cancel) cancel = strata_cancel_create();
    /* A second signal is not caught, for the user who won't wait. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; cancel && i < COUNT_OF(signals); i++) sigaction(signals[i], &action, NULL);
    return report_task();
}

void report_forget_signal(void) {
    caught_signal = 0;
}

void report_finish(void) {
    report_clear_progress();
    if (caught_signal) raise(caught_signal);
}
