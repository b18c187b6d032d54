#include "server/advice.h"

#include "base/text/json.h"

/* Where the page has no control for an option, the advice names the command that takes it. */
static const struct {
    const char *command_line, *page;
} phrases[] = {
    {"--view asm", "the Assembly tab"},
    {"--view machine", "the Machine code tab"},
    {"--view il", "the IL tab"},
    {"--view ir", "the IR (unoptimised) tab"},
    {"--opt 0", "-O0 in the Optimise menu"},
    {"another --cpu", "another CPU"},
    {"--cpu needs", "a choice of CPU needs"},
    {"add --compiler clang", "choose clang in the Compiler menu"},
    {"a compiler with --compiler", "another in the Compiler menu"},
    {"`strata list` lists them", "the Functions tab lists them"},
    {"`strata list` shows", "the Functions tab shows"},
    {"; --built is quicker", ""},
    {"; --no-built compiles instead", ""},
    {"; --no-built compiles it for remarks", ""},
    {"; --built shows it", "; `strata show --built` shows it"},
    {"add --built to see", "run `strata show --built` to see"},
    {"add --package", "restart `strata open` with --package"},
    {"--timeout SECONDS sets", "`strata open --timeout SECONDS` sets"},
    {"name it with --binary", "give the right one to `strata open`"},
    {"give the old file with --binary", "give the old file to `strata open`"},
    {"give the log's with --binary or --sysroot", "use `strata trace --sysroot`"},
    {"; say where it is with --binary or --sysroot", " on this machine"},
    {"; say where it is with --binary", " on this machine"},
    {"the files given were", "the input was"},
    {"the files given; if they were", "the input; if it was"},
    {"check that they are the log's", "check that it is the log's"},
    {"give --maps", "use `strata trace --maps`"},
};

static bool replace_phrase(Buffer *out, Str *message) {
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (!str_consume(message, phrases[i].command_line)) continue;
        buffer_puts(out, phrases[i].page);
        return true;
    }
    return false;
}

void advice_append(Buffer *out, Str message) {
    while (message.size) {
        if (replace_phrase(out, &message)) continue;
        buffer_char(out, message.data[0]);
        message = str_skip(message, 1);
    }
}

void advice_put_json(Buffer *out, const char *key, const char *message) {
    if (!message) return;
    Buffer text = {0};
    advice_append(&text, str_of(message));
    json_put_str(out, key, buffer_view(&text));
    out->failed |= text.failed;
    buffer_deinit(&text);
}
