#include "support/test.h"

#include "base/array.h"
#include "base/system/file.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* No program of ours exits with this, so a sanitizer's report is never taken for a refusal. */
#define SANITIZER_STATUS 86

/* Not an arena, whose large blocks are mappings: memory/allocator.c would take one for a leak. */
static ARRAY(char *) texts;
static char scratch[] = "/tmp/strata-test-XXXXXX";

static const char *keep(Buffer *buffer) {
    char *text = malloc(buffer->size + 1);
    if (!text || !array_push(&texts, text)) abort();
    memcpy(text, buffer_text(buffer), buffer->size + 1);
    buffer_deinit(buffer);
    return text;
}

#define FORMAT_ARGUMENTS(result, pattern)            \
    do {                                             \
        Buffer buffer = {0};                         \
        va_list arguments;                           \
        va_start(arguments, pattern);                \
        buffer_vprintf(&buffer, pattern, arguments); \
        va_end(arguments);                           \
        (result) = keep(&buffer);                    \
    } while (0)

const char *format(const char *pattern, ...) {
    const char *text;
    FORMAT_ARGUMENTS(text, pattern);
    return text;
}

static int run_bash(const char *script) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        execlp("bash", "bash", "-c", script, NULL);
        _exit(127);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int scratch_enter(void **state) {
    (void)state;
    if (!mkdtemp(scratch) || chdir(scratch) != 0) return -1;
    setenv("PATH", format("%s/bin:%s", BUILD_FOLDER, getenv("PATH")), 1);
    setenv("PROJECT", PROJECT_FOLDER, 1);
    setenv("BUILD", BUILD_FOLDER, 1);
    setenv("COMPAT", BUILD_FOLDER "/bin/compat", 1);
    setenv("FIXTURES", FIXTURES, 1);
    setenv("STRATA_CACHE", format("%s/.cache", scratch), 1);
    setenv("ASAN_OPTIONS", format("exitcode=%d", SANITIZER_STATUS), 1);
    setenv("UBSAN_OPTIONS", format("exitcode=%d:print_stacktrace=1", SANITIZER_STATUS), 1);
    setenv("TSAN_OPTIONS", format("exitcode=%d", SANITIZER_STATUS), 1);
    setenv("LC_ALL", "C.UTF-8", 1);
    unsetenv("DEBUGINFOD_URLS");
    unsetenv("NO_COLOR");
    return 0;
}

int scratch_leave(void **state) {
    (void)state;
    int status = chdir("/") == 0 ? run_bash(format("rm -rf %s", scratch)) : -1;
    for (size_t i = 0; i < texts.count; i++) free(texts.items[i]);
    array_deinit(&texts);
    return status;
}

void write_file(const char *path, const char *text) {
    Error error = {0};
    if (!file_write(path, str_of(text), &error)) fail_msg("%s", error.message);
}

Str read_file(const char *path) {
    Buffer content = {0};
    Error error = {0};
    if (!file_read(path, GIB, &content, &error)) fail_msg("%s", error.message);
    size_t size = content.size;
    return (Str){keep(&content), size};
}

static Outcome capture(const char *command) {
    int status = run_bash(format("exec </dev/null >%s/.out 2>%s/.err; set -o pipefail\n%s", scratch,
                                 scratch, command));
    Outcome outcome = {status, read_file(format("%s/.out", scratch)).data,
                       read_file(format("%s/.err", scratch)).data};
    if (status == SANITIZER_STATUS) {
        fputs(outcome.err, stderr);
        fail_msg("a sanitizer stopped `%s`", command);
    }
    return outcome;
}

Outcome attempt(const char *pattern, ...) {
    const char *command;
    FORMAT_ARGUMENTS(command, pattern);
    return capture(command);
}

const char *run(const char *pattern, ...) {
    const char *command;
    FORMAT_ARGUMENTS(command, pattern);
    Outcome outcome = capture(command);
    if (outcome.status != 0) {
        fprintf(stderr, "%s%s", outcome.out, outcome.err);
        fail_msg("`%s` exited with %d", command, outcome.status);
    }
    return outcome.out;
}

size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part)) count++;
    return count;
}

unsigned line_of(const char *path, const char *marker) {
    Str rest = read_file(path);
    Str line;
    for (unsigned number = 1; str_next_line(&rest, &line); number++)
        if (str_contains(line, marker)) return number;
    fail_msg("%s lacks '%s'", path, marker);
    return 0;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if (text && (strstr(text, part) != NULL) == wanted) return;
    fprintf(stderr, "expected %s\"%s\" in:\n%s\n", wanted ? "" : "no ", part, text ? text : "NULL");
    _fail(file, line);
}

void check_matches(const char *text, const char *pattern, const char *file, int line) {
    regex_t expression;
    assert_int_equal(regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB), 0);
    bool matches = text && regexec(&expression, text, 0, NULL, 0) == 0;
    regfree(&expression);
    if (matches) return;
    fprintf(stderr, "expected a match for /%s/ in:\n%s\n", pattern, text ? text : "NULL");
    _fail(file, line);
}

/* A 64-bit linear congruential generator; its high bits are the good ones. */
uint64_t random_below(uint64_t *seed, uint64_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)(((__uint128_t)*seed * limit) >> 64);
}
