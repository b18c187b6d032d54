#include "support/dialogue.h"

#include "base/system/file.h"
#include "support/test.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a program that holds its reply back waits this long. */
#define PATIENCE_MS 120000

Dialogue dialogue_start(const char *command) {
    int in[2], out[2];
    assert_int_equal(pipe2(in, O_CLOEXEC), 0);
    assert_int_equal(pipe2(out, O_CLOEXEC), 0);
    pid_t child = fork();
    if (child == 0) {
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        execlp("bash", "bash", "-c", command, NULL);
        _exit(127);
    }
    close(in[0]);
    close(out[1]);
    return (Dialogue){child, in[1], out[0]};
}

void dialogue_say(Dialogue *dialogue, const char *text) {
    assert_true(file_write_descriptor(dialogue->to, str_of(text)));
}

const char *dialogue_hear(Dialogue *dialogue, const char *ending) {
    Buffer heard = {0};
    char c;
    while (!str_ends_with(buffer_view(&heard), ending) &&
           poll(&(struct pollfd){dialogue->from, POLLIN, 0}, 1, PATIENCE_MS) == 1 &&
           read(dialogue->from, &c, 1) == 1)
        buffer_char(&heard, c);
    const char *text = format("%s", buffer_text(&heard));
    buffer_deinit(&heard);
    if (!str_ends_with(str_of(text), ending)) fail_msg("waited for '%s' after '%s'", ending, text);
    return text;
}

void dialogue_end(Dialogue *dialogue) {
    close(dialogue->to);
    char c;
    assert_int_equal(read(dialogue->from, &c, 1), 0);
    close(dialogue->from);
    int status = -1;
    waitpid(dialogue->child, &status, 0);
    assert_int_equal(status, 0);
}
