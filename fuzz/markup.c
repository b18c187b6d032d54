/* A log for llvm-symbolizer's --filter-markup. */
#include "compat/llvm_markup.h"
#include "target.h"

typedef struct {
    FILE *stream;
    char *data;
    size_t size;
} Capture;

static void capture_init(Capture *capture) {
    capture->stream = open_memstream(&capture->data, &capture->size);
    REQUIRE(capture->stream);
}

static Str captured(Capture *capture) {
    REQUIRE(fflush(capture->stream) == 0);
    return (Str){capture->data, capture->size};
}

static void capture_deinit(Capture *capture) {
    fclose(capture->stream);
    free(capture->data);
}

/* A log with no element and no colour passes as it is, but that its last line is ended. */
static void check_plain_log(Str log, Str output, Str errors) {
    if (str_contains(log, "{{{") || str_contains(log, "\033")) return;
    REQUIRE(str_equal(str_take(output, log.size), log) && errors.size == 0);
    REQUIRE(output.size == log.size + !str_ends_with(log, "\n"));
}

static void filter(Run *run, strata_symbolizer *symbolizer, bool has_colors) {
    Capture output, errors;
    capture_init(&output);
    capture_init(&errors);
    MarkupStreams streams = {fmemopen((void *)run->input.data, run->input.size, "r"), output.stream,
                             errors.stream};
    REQUIRE(streams.input);
    LlvmOptions options = {.demangle = true, .has_colors = has_colors};
    if (run_check(run, filter_markup(&options, symbolizer, &streams, &run->error)))
        check_plain_log(run->input, captured(&output), captured(&errors));
    digest_add_str(&run->output, captured(&output));
    digest_add_str(&run->output, captured(&errors));
    fclose(streams.input);
    capture_deinit(&output);
    capture_deinit(&errors);
}

void feed_markup(Run *run) {
    strata_symbolizer *symbolizer = run->input.size ? run_begin_symbolizing(run) : NULL;
    if (!symbolizer) return;
    filter(run, symbolizer, false);
    filter(run, symbolizer, true);
    run_end_symbolizing(run, symbolizer);
}
