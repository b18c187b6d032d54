/* `strata tokens`: splits assembly or IR into tokens. */
#include "base/text/escape.h"
#include "cli/operand.h"
#include "cli/output.h"
#include "cli/report.h"

#include <strata/tokens.h>

#define SYNTAX_NAMES "intel, att, arm, aarch64, riscv, wasm, llvm, cil or generic"
#define LARGEST_INPUT (2 * GIB)

typedef struct {
    const char *text;
    const char *families[UINT8_MAX + 1];
    Buffer out;
    Error *error;
} TokenPrinter;

static void print_name(Buffer *out, const char *key, const char *name) {
    if (!name) return;
    buffer_puts(out, key);
    buffer_puts(out, name);
    buffer_char(out, '"');
}

static bool print_line(void *context, const char *line, const strata_token *tokens, size_t count) {
    TokenPrinter *printer = context;
    Buffer *out = &printer->out;
    for (const strata_token *token = tokens; token < tokens + count; token++) {
        const char *start = line + token->offset;
        print_name(out, "{\"kind\":\"", strata_token_kind_name(token->kind));
        buffer_puts(out, ",\"text\":");
        escape_json(out, (Str){start, token->size});
        buffer_puts(out, ",\"offset\":");
        buffer_decimal(out, (uint64_t)(start - printer->text));
        print_name(out, ",\"simd\":\"", strata_simd_name(token->simd));
        print_name(out, ",\"family\":\"", printer->families[token->family]);
        buffer_puts(out, "}\n");
        if (!output_flush_if_full(out, printer->error)) return false;
    }
    return true;
}

static bool print_tokens(Str text, strata_syntax syntax, Error *error) {
    strata_tokenizer *tokenizer = strata_tokenizer_create(syntax, error);
    if (!tokenizer) return false;
    TokenPrinter printer = {.text = text.data, .error = error};
    for (unsigned family = 0; family < COUNT_OF(printer.families); family++)
        printer.families[family] = strata_family_name(tokenizer, family);
    bool printed = strata_tokenize(tokenizer, text.data, text.size, print_line, &printer, error) &&
                   error->status == STRATA_OK && output_flush(&printer.out, error);
    buffer_deinit(&printer.out);
    strata_tokenizer_destroy(tokenizer);
    return printed;
}

static int run(const Arguments *arguments) {
    Error error = {0};
    strata_syntax syntax = STRATA_SYNTAX_GENERIC;
    const char *name = arguments_value(arguments, "syntax");
    if (name && !strata_syntax_from_name(name, &syntax)) {
        error_set(&error, STRATA_BAD_INPUT, "--syntax takes " SYNTAX_NAMES ", not '%s'", name);
        return report_failure(&error);
    }
    Buffer text = {0};
    bool done = operand_read(arguments_operand(arguments, 0), LARGEST_INPUT, &text, &error);
    if (done && !name) done = strata_syntax_recognize(text.data, text.size, &syntax, &error);
    done = done && print_tokens(buffer_view(&text), syntax, &error);
    buffer_deinit(&text);
    return done ? EXIT_OK : report_failure(&error);
}

static const Option options[] = {
    {"syntax", "NAME", SYNTAX_NAMES},
    {0},
};

const Command tokens_command = {
    .name = "tokens",
    .usage = "FILE",
    .summary = "Split assembly or IR into tokens",
    .description =
        "Prints a JSON object for each token, one to a line. Without --syntax, the syntax is\n"
        "recognised from the content. A FILE of - is standard input.",
    .example = "strata tokens sum.s | jq -r 'select(.simd == \"packed\").text'",
    .least_operands = 1,
    .most_operands = 1,
    .options = {options},
    .run = run,
};
