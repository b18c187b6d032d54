/* `strata index`: saves a binary's answers in the cache, so that later look-ups are instant. */
#include "base/text/escape.h"
#include "base/text/json.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/symbolizer.h"

static void describe(const char *binary, const strata_index_info *info, bool json, Buffer *out) {
    if (json) {
        buffer_char(out, '{');
        json_put_text(out, "binary", binary);
        json_put_text(out, "index", info->path);
        json_put_number(out, "bytes", info->bytes);
        buffer_puts(out, "}\n");
        return;
    }
    escape_terminal(out, str_of(binary));
    buffer_printf(out, ": indexed, %.1f MB, in ", (double)info->bytes / 1e6);
    escape_terminal(out, str_of(info->path));
    buffer_char(out, '\n');
}

/* A symbolizer for each binary, so that one's tables are freed before the next's are built. */
static bool index_binary(const Arguments *arguments, const char *binary, Error *error) {
    strata_symbolizer *symbolizer = symbolizer_from_arguments(arguments, error);
    if (!symbolizer) return false;
    const Task *task = report_interruptible_task();
    strata_index_info info;
    bool saved = strata_symbolizer_save_index(symbolizer, binary, task, &info, error);
    report_symbolizer_warnings(symbolizer, &(size_t){0});
    strata_symbolizer_destroy(symbolizer);

    Buffer out = {0};
    if (saved) describe(binary, &info, arguments_has(arguments, "json"), &out);
    saved = saved && output_flush(&out, error);
    buffer_deinit(&out);
    return saved;
}

static int run(const Arguments *arguments) {
    int status = EXIT_OK;
    for (size_t i = 0; i < arguments->operands.count && !task_cancelled(report_task()); i++) {
        Error error = {0};
        if (!index_binary(arguments, arguments->operands.items[i], &error))
            status = report_failure(&error);
    }
    return status;
}

const Command index_command = {
    .name = "index",
    .usage = "BINARY...",
    .summary = "Save an index that makes later look-ups in a binary instant",
    .description =
        "The index goes into the cache folder. Every later look-up uses it unasked, and gives\n"
        "the same answers. `strata cache` shows and clears the cache.",
    .example = "strata index /usr/lib/debug/boot/vmlinux-*",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = {debug_folder_options},
    .run = run,
};
