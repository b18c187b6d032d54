#include "cli/output.h"

#include "base/system/file.h"
#include "cli/report.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define FLUSH_SIZE (64 * KIB)

const Option color_options[] = {
    {"color", "WHEN", "auto (default; honours NO_COLOR), always or never"},
    {0},
};

bool output_wants_color(const Arguments *arguments, bool *color, Error *error) {
    enum { AUTO, ALWAYS };
    static const char *const choices[] = {"auto", "always", "never", NULL};
    int when = AUTO;
    if (!arguments_choice(arguments, "color", choices, &when, error)) return false;
    bool suits = isatty(STDOUT_FILENO) && str_of(getenv("NO_COLOR")).size == 0 &&
                 !str_is(str_of(getenv("TERM")), "dumb");
    *color = when == ALWAYS || (when == AUTO && suits);
    return true;
}

/* A closed pipe usually ends the program by SIGPIPE. It is an error here only while the server has
 * that signal ignored. */
static bool write_out(Str text, Error *error) {
    if (file_write_descriptor(STDOUT_FILENO, text)) return true;
    if (errno == EPIPE && signal(SIGPIPE, SIG_DFL) != SIG_ERR) raise(SIGPIPE);
    return FAIL_ERRNO(error, "standard output");
}

bool output_write(void *context, const char *data, size_t size, Error *error) {
    (void)context;
    report_clear_progress();
    return task_continue(report_task(), error) && write_out((Str){data, size}, error);
}

bool output_flush(Buffer *text, Error *error) {
    if (text->failed) return FAIL_NO_MEMORY(error);
    report_clear_progress();
    if (!write_out(buffer_view(text), error)) return false;
    text->size = 0;
    return true;
}

bool output_flush_if_full(Buffer *text, Error *error) {
    return text->size < FLUSH_SIZE || output_flush(text, error);
}

int output_finish(Buffer *text, int status) {
    Error error = {0};
    bool written = output_flush(text, &error);
    buffer_deinit(text);
    return written ? status : report_failure(&error);
}
