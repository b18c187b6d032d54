#include "cli/pager.h"

#include "base/system/process.h"
#include "cli/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

const Option pager_options[] = {
    {"no-pager", NULL, "don't send long output to $STRATA_PAGER, $PAGER or less"},
    {0},
};

static pid_t pager;

/* NULL if paging is turned off, or `less` is not there to default to. */
static const char *pager_command(void) {
    const char *command = getenv("STRATA_PAGER");
    if (!command) command = getenv("PAGER");
    if (command) return command[0] && strcmp(command, "cat") != 0 ? command : NULL;
    Buffer path = {0};
    bool has_less = process_find_program("less", &path);
    buffer_deinit(&path);
    return has_less ? "less" : NULL;
}

/* The command comes from the user's environment and may have arguments, so a shell runs it. */
static bool spawn_pager(const char *command, int input) {
    /* Quit if it fits on one screen, pass colours, and leave the text on the screen. */
    setenv("LESS", "FRX", 0);
    setenv("LESSCHARSET", "utf-8", 0);
    setenv("LV", "-c", 0);
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) return false;
    char *const words[] = {"sh", "-c", (char *)command, NULL};
    bool started = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) == 0 &&
                   posix_spawn(&pager, "/bin/sh", &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

void pager_end(void) {
    if (pager == 0) return;
    close(STDOUT_FILENO);
    while (waitpid(pager, NULL, 0) < 0 && errno == EINTR) continue;
    pager = 0;
}

/* The reader has quit before the end, which is no failure. */
static void on_pager_quit(int number) {
    (void)number;
    pager_end();
    _exit(EXIT_OK);
}

void pager_begin(const Arguments *arguments) {
    const char *command = isatty(STDOUT_FILENO) ? pager_command() : NULL;
    int ends[2];
    if (!command || arguments_has(arguments, "no-pager") || pipe2(ends, O_CLOEXEC) != 0) return;
    report_clear_progress();
    if (spawn_pager(command, ends[0])) {
        dup2(ends[1], STDOUT_FILENO);
        /* Ctrl-C is the pager's now. If we died first, it would fight the shell for the screen. */
        signal(SIGINT, SIG_IGN);
        sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_pager_quit}, NULL);
    }
    close(ends[0]);
    close(ends[1]);
}
