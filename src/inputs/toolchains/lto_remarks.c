#include "inputs/toolchains/lto_remarks.h"

#include <errno.h>
#include <sys/stat.h>

#define JOBS_FILE "jobs"
#define VECTORIZER "LoopVectorizePass"

const char *lto_remarks_request(Compilation *compilation, LtoRemarks which, Error *error) {
    static const char *const flags[] = {
        [LTO_REMARKS_OF_VECTORIZER] =
            "-Cllvm-args=-print-pass-numbers -pass-remarks=loop-vectorize "
            "-pass-remarks-missed=loop-vectorize -pass-remarks-analysis=loop-vectorize",
        [LTO_REMARKS_PASSED] = "-Cllvm-args=-print-pass-numbers -pass-remarks=.",
        [LTO_REMARKS_MISSED] = "-Cllvm-args=-print-pass-numbers -pass-remarks-missed=. "
                               "-pass-remarks-analysis=loop-vectorize",
    };
    /* rustc starts a thread for each token that it gets from Make's job server. This one has none.
     */
    const char *jobs = compilation_path(compilation, JOBS_FILE);
    if (mkfifo(jobs, 0600) != 0 && errno != EEXIST) {
        error_set_errno(error, jobs);
        return NULL;
    }
    compilation->setting =
        compilation_flag(compilation, "CARGO_MAKEFLAGS=--jobserver-auth=fifo:", JOBS_FILE);
    return flags[which];
}

/* subject = symbol | "(" symbol ")" | "loop " name " in function " symbol | "[module]"
 *
 * Empty for a module, and for a cycle of several functions. */
static Str function_of(Str subject) {
    if (str_consume(&subject, "loop "))
        return str_skip(subject, str_find_last_char(subject, ' ') + 1);
    if (str_consume(&subject, "(")) subject = str_cut(&subject, ')');
    return str_contains(subject, ", ") || str_starts_with(subject, "[") ? (Str){0} : subject;
}

static const char *kind_of(Str pass, Str remark, LtoRemarks which) {
    if (!str_is(pass, VECTORIZER)) return which == LTO_REMARKS_PASSED ? "success" : "missed";
    if (str_contains(remark, ": vectorized ") || str_contains(remark, ": interleaved loop"))
        return "success";
    return str_contains(remark, ": loop not vectorized: ") ? "analysis" : "missed";
}

/* The name that -Cremark has for a pass is not that of its class. This one is near it. */
static void append_pass(Buffer *out, Str name) {
    if (str_ends_with(name, "Pass")) name.size -= strlen("Pass");
    if (str_is(name, "Inliner")) name.size--;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i], next = i + 1 < name.size ? name.data[i + 1] : 'A';
        bool follows_lower = i && to_lower(name.data[i - 1]) == name.data[i - 1];
        if (i && to_lower(c) != c && (follows_lower || to_lower(next) == next))
            buffer_char(out, '-');
        buffer_char(out, to_lower(c));
    }
}

/* " Running pass " number " " pass " on " subject
 * "remark: " file ":" line ":" column ": " text */
void lto_remarks_append(Buffer *out, Str printed, LtoRemarks which) {
    Str pass = {0}, function = {0};
    for (Str line; str_next_line(&printed, &line);) {
        if (str_consume(&line, " Running pass ")) {
            str_cut(&line, ' ');
            pass = str_cut(&line, ' ');
            function = str_consume(&line, "on ") ? function_of(line) : (Str){0};
        } else if (str_starts_with(line, "note: ")) {
            buffer_printf(out, "%.*s\n", STR_ARG(line));
        } else if (str_consume(&line, "remark: ") && function.size) {
            size_t end = str_find(line, STR(": "));
            buffer_printf(out, "%.*s\tnote: %.*s ", STR_ARG(function),
                          STR_ARG(str_take(line, end)));
            append_pass(out, pass);
            buffer_printf(out, " (%s)%.*s\n", kind_of(pass, line, which),
                          STR_ARG(str_skip(line, end)));
        }
    }
}
