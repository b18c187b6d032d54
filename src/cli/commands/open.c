/* `strata open`: serves the page for an input, and opens it in a browser. */
#include "cli/output.h"
#include "cli/profile_options.h"
#include "cli/report.h"
#include "cli/view_options.h"
#include "server/server.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#define CANCEL_POLL_US 50000

/* The browser gets a session of its own, so that Ctrl-C here does not close it. */
static void open_browser(const char *url) {
    const char *program = getenv("BROWSER");
    if (!program || !program[0]) program = "xdg-open";
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    char *const words[] = {(char *)program, (char *)url, NULL};
    if (posix_spawnp(&(pid_t){0}, program, &actions, &attributes, words, environ) != 0)
        task_warn(report_task(), "can't run %s; open the address in a browser yourself", program);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

static bool announce(const Arguments *arguments, const char *url, Error *error) {
    Buffer out = {0};
    if (arguments_has(arguments, "json")) buffer_printf(&out, "{\"url\":\"%s\"}\n", url);
    else buffer_printf(&out, "%s\n", url);
    bool written = output_flush(&out, error);
    buffer_deinit(&out);
    if (written && isatty(STDERR_FILENO)) fputs("Ctrl-C stops the server.\n", stderr);
    if (written && !arguments_has(arguments, "no-browser")) open_browser(url);
    return written;
}

static bool serve(const Arguments *arguments, const ServerOptions *options, Error *error) {
    const Task *task = report_interruptible_task();
    Server *server = server_start(options, task, error);
    if (!server) return false;
    bool announced = announce(arguments, server_url(server), error);
    while (announced && !task_cancelled(task)) usleep(CANCEL_POLL_US);
    server_stop(server);
    report_forget_signal();
    return announced;
}

static bool check_baseline(const Arguments *arguments, Error *error) {
    return !arguments_has(arguments, "baseline") || !arguments_has(arguments, "rev") ||
           FAIL(error, STRATA_BAD_INPUT, "give --baseline or --rev, but not both");
}

static int run(const Arguments *arguments) {
    Error error = {0};
    Arena arena = {0};
    ViewRequest request;
    strata_input_options input_options;
    strata_profile_options sample_options;
    uint64_t port = 0;
    bool ready = view_request_init(&request, arguments, &error) &&
                 view_read_input_options(arguments, &arena, &input_options, &error) &&
                 arguments_number(arguments, "port", UINT16_MAX, &port, &error) &&
                 check_baseline(arguments, &error) && profile_check_arguments(arguments, &error) &&
                 profile_read_options(arguments, &arena, &sample_options, &error);
    /* The user goes on building while the server has the files. */
    input_options.copy_files = sample_options.copy_files = true;
    ServerOptions options = {.input = arguments_operand(arguments, 0),
                             .baseline = arguments_value(arguments, "baseline"),
                             .revision = arguments_value(arguments, "rev"),
                             .profile = arguments_value(arguments, "profile"),
                             .input_options = &input_options,
                             .profile_options = &sample_options,
                             .defaults = &request.options,
                             .port = (uint16_t)port};
    bool served = ready && serve(arguments, &options, &error);
    view_request_deinit(&request);
    arena_deinit(&arena);
    return served ? EXIT_OK : report_failure(&error);
}

static const Option open_options[] = {
    {"port", "N", "listen on this port, in place of a free one"},
    {"no-browser", NULL, "only print the address; otherwise $BROWSER or xdg-open gets it"},
    {"baseline", "INPUT", "another build, which the page can compare functions with"},
    {"rev", "COMMIT", "the same, but it is the input as it was at a git commit"},
    {0},
};

const Command open_command = {
    .name = "open",
    .usage = "INPUT [OPTIONS] [-- COMPILER FLAGS]",
    .summary = "Explore the functions of a project, source file or binary in the browser",
    .description =
        "Serves a page on this machine alone until Ctrl-C, and prints its address. The page\n"
        "follows your edits and relinks. The options below are where its toolbar starts.",
    .example = "strata open kernel.c --cpu avx2",
    .least_operands = 1,
    .most_operands = 1,
    .takes_extra = true,
    .options = {open_options, profile_options, build_options},
    .run = run,
};
