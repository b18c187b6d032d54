#include "profile/recordings.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

int scratch_enter_with_home(void **state) {
    char folder[PATH_MAX];
    return scratch_enter(state) || !getcwd(folder, sizeof folder) || setenv("HOME", folder, 1);
}

void record(const char *file, const char *arguments) {
    run("HOME=$PWD perf record --quiet --no-bpf-event -o %s %s", file, arguments);
}

const char *query(const char *command, const char *filter) {
    write_file("filter.jq", filter);
    Str text = str_of(run("set -o pipefail; %s | jq -rc -f filter.jq", command));
    return format("%.*s", STR_ARG(str_trim_right(text)));
}

double query_number(const char *command, const char *filter) {
    const char *text = query(command, filter);
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end) fail_msg("%s gave '%s', not a number", filter, text);
    return number;
}

void check_near(double actual, double expected, double margin, const char *file, int line) {
    if (actual < expected - margin || actual > expected + margin)
        fail_msg("%s:%d: %f is not within %f of %f", file, line, actual, margin, expected);
}
