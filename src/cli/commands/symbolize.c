/* `strata symbolize`: takes addresses to functions, files and lines. */
#include "base/text/escape.h"
#include "cli/output.h"
#include "cli/report.h"
#include "cli/symbolizer.h"
#include "frontend/frames.h"
#include "symbolize/request_loop.h"

#include <unistd.h>

typedef struct {
    const char *binary, *section;
    bool json, color;
    bool met_nonsense;
} SymbolizeSettings;

static void parse_request(void *context, Str line, strata_request *request) {
    SymbolizeSettings *settings = context;
    uint64_t address;
    if (str_to_address(line, &address)) {
        *request = (strata_request){settings->binary, address, settings->section};
    } else if (str_trim(str_skip_bom(line)).size) {
        Error error = {0};
        error_set(&error, STRATA_BAD_INPUT, "'%.*s' is not a hexadecimal address",
                  STR_ARG(str_take(str_trim(line), 80)));
        report_failure(&error);
        settings->met_nonsense = true;
    }
}

static void put_text(const SymbolizeSettings *settings, const strata_frame *frames, size_t depth,
                     Buffer *out) {
    output_style(out, settings->color, STYLE_DIM);
    size_t start = out->size;
    buffer_puts(out, "0x");
    buffer_hex(out, frames->address, 0);
    size_t indent = out->size - start + 2;
    output_style(out, settings->color, STYLE_END);
    buffer_puts(out, "  ");
    for (size_t i = 0; i < depth; i++) {
        if (i) buffer_repeat(out, ' ', indent);
        if (i) buffer_puts(out, "inlined into ");
        frame_write_text(&frames[i], settings->color, out);
        buffer_char(out, '\n');
    }
}

static void reply(void *context, Str line, const strata_frame *frames, size_t depth, Buffer *out) {
    const SymbolizeSettings *settings = context;
    line = str_trim(str_skip_bom(line));
    if (depth && settings->json) {
        buffer_char(out, '{');
        frames_write_json(frames, depth, out);
        buffer_puts(out, "}\n");
    } else if (depth) {
        put_text(settings, frames, depth, out);
    } else if (line.size && settings->json) {
        /* A client that waits for each reply must get one. */
        buffer_puts(out, "{\"request\":");
        escape_json(out, line);
        buffer_puts(out, ",\"error\":\"not a hexadecimal address\"}\n");
    } else if (line.size) {
        escape_terminal(out, line);
        buffer_puts(out, "  " STRATA_UNKNOWN "\n");
    }
}

static bool converse(const Arguments *arguments, strata_symbolizer *symbolizer,
                     SymbolizeSettings *settings, Error *error) {
    RequestLoop loop = {symbolizer, settings,       parse_request,
                        reply,      report_warning, .output = STDOUT_FILENO};
    if (!request_loop_check_file(&loop, settings->binary, settings->section, error)) return false;
    size_t count = arguments->operands.count - 1;
    return count ? request_loop_answer_words(&loop, arguments->operands.items + 1, count, error)
                 : request_loop_serve(&loop, STDIN_FILENO, error);
}

static int run(const Arguments *arguments) {
    SymbolizeSettings settings = {arguments_operand(arguments, 0),
                                  arguments_value(arguments, "section"),
                                  .json = arguments_has(arguments, "json")};
    Error error = {0};
    strata_symbolizer *symbolizer = symbolizer_from_arguments(arguments, &error);
    bool done = symbolizer && output_wants_color(arguments, &settings.color, &error) &&
                converse(arguments, symbolizer, &settings, &error);
    strata_symbolizer_destroy(symbolizer);
    if (!done) return report_failure(&error);
    return settings.met_nonsense ? EXIT_TROUBLE : EXIT_OK;
}

static const Option options[] = {
    {"section", "NAME", "take addresses as offsets into this section"},
    {"no-demangle", NULL, "print names as the linker knows them"},
    {0},
};

const Command symbolize_command = {
    .name = "symbolize",
    .usage = "BINARY [ADDRESS...]",
    .summary = "Take addresses to functions, files and lines",
    .description =
        "Addresses are hexadecimal, as nm and objdump print them. With none given, they are\n"
        "read from standard input, one a line, and answered as they arrive.",
    .example = "strata symbolize ./server 0x1149 0x2f80",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = {options, debug_folder_options, color_options},
    .run = run,
};
