/* The `strata` program: finds the command and runs it. */
#include "cli/output.h"
#include "cli/report.h"

#include <signal.h>

static int print_overview(void) {
    Buffer out = {0};
    buffer_puts(&out, "usage: strata COMMAND [ARGUMENTS]\n\n"
                      "Shows what the compiler made of your code, and takes addresses back to "
                      "source.\n\nCommands:\n");
    for (const Command *const *command = commands; *command; command++)
        buffer_printf(&out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    buffer_puts(&out, "\n`strata COMMAND --help` gives a command's options and an example.\n");
    return output_finish(&out, EXIT_OK);
}

static int print_version(void) {
    Buffer out = {0};
    buffer_printf(&out, "strata %s\n", strata_version());
    return output_finish(&out, EXIT_OK);
}

/* How many of `words` spell the command's name, or 0 if they don't. */
static int match_name(const Command *command, char **words) {
    Str rest = str_of(command->name);
    int count = 0;
    for (; rest.size; count++)
        if (!words[count] || !str_is(str_cut(&rest, ' '), words[count])) return 0;
    return count;
}

static int run_command(const Command *command, int argc, char **argv) {
    Arguments arguments;
    Error error = {0};
    int status;
    if (!arguments_init(&arguments, command, argc, argv, &error)) {
        Buffer hint = {0};
        buffer_printf(&hint, "Try `strata %s --help`.", command->name);
        error_set_detail(&error, buffer_view(&hint));
        buffer_deinit(&hint);
        status = report_failure(&error);
    } else if (arguments_has(&arguments, "help")) {
        Buffer out = {0};
        command_help(command, &out);
        status = output_finish(&out, EXIT_OK);
    } else {
        status = command->run(&arguments);
    }
    arguments_deinit(&arguments);
    return status;
}

static bool asks_for_help(const char *word) {
    Str text = str_of(word);
    return str_is(text, "--help") || str_is(text, "-h") || str_is(text, "help");
}

/* `word` is unknown, or is only the first word of some commands' names. */
static int refuse_command(const char *word, bool wants_help) {
    Buffer choices = {0};
    for (const Command *const *command = commands; *command; command++) {
        Str name = str_of((*command)->name);
        if (str_is(str_cut(&name, ' '), word))
            buffer_printf(&choices, "  strata %s %s\n", (*command)->name, (*command)->usage);
    }
    if (choices.size && wants_help) return output_finish(&choices, EXIT_OK);
    Error error = {0};
    if (choices.size) error_set(&error, STRATA_BAD_INPUT, "'%s' takes a second word:", word);
    else error_set(&error, STRATA_BAD_INPUT, "unknown command '%s'; try `strata --help`", word);
    error_set_detail(&error, buffer_view(&choices));
    buffer_deinit(&choices);
    return report_failure(&error);
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview();
        return EXIT_TROUBLE;
    }
    if (asks_for_help(argv[1])) return print_overview();
    if (strcmp(argv[1], "--version") == 0) return print_version();
    for (const Command *const *command = commands; *command; command++) {
        int words = match_name(*command, argv + 1);
        if (words) return run_command(*command, argc - words, argv + words);
    }
    return refuse_command(argv[1], asks_for_help(argv[2]));
}

int main(int argc, char **argv) {
    /* A closed pipe ends a command quietly, even under a parent that ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    /* If the parent ignores this one, the kernel discards the exit statuses of compilers. */
    signal(SIGCHLD, SIG_DFL);
    int status = dispatch(argc, argv);
    report_finish();
    return status;
}
