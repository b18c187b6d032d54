#include "compat/llvm_request.h"

static Str consume_word(Str *line) {
    *line = str_trim_left(*line);
    if (str_consume(line, "\"")) return str_cut(line, '"');
    if (str_consume(line, "'")) return str_cut(line, '\'');
    return str_cut(line, ' ');
}

/* pprof does not quote a path, so one with spaces runs up to an address that ends the line. */
static Str consume_module(Str *line) {
    Str whole = *line = str_trim(*line);
    Str module = consume_word(line);
    size_t last_space = str_find_last_char(whole, ' ');
    bool runs_on = module.data == whole.data && last_space != STR_NONE &&
                   str_starts_with(str_skip(whole, last_space), " 0x") && line->size &&
                   !str_starts_with(str_trim_left(*line), "0x");
    if (!runs_on) return module;
    *line = str_skip(whole, last_space);
    return str_trim(str_take(whole, last_space));
}

static void parse_place(Str place, LlvmRequest *request) {
    size_t plus = str_find_last_char(place, '+');
    Str digits = place;
    if (consume_c_number(&digits, &request->number) && digits.size == 0) return;
    digits = plus == STR_NONE ? (Str){0} : str_skip(place, plus + 1);
    bool has_offset = consume_c_number(&digits, &request->number) && digits.size == 0;
    request->symbol = has_offset ? str_take(place, plus) : place;
    if (!has_offset) request->number = 0;
    if (request->symbol.size == 0) request->mistake = "no module offset has been specified";
    else if (is_digit(*place.data)) request->mistake = "expected a number as module offset";
    if (request->mistake) request->symbol = (Str){0};
}

/* [CODE|DATA|FRAME] [[FILE:|BUILDID:]MODULE] (ADDRESS | SYMBOL[+OFFSET]) */
LlvmRequest request_parse(const LlvmOptions *options, Str line) {
    LlvmRequest request = {.module = str_of(options->file ? options->file : options->build_id),
                           .is_build_id = options->build_id != NULL};
    line = str_trim_left(str_skip_bom(line));
    if (str_consume(&line, "DATA ")) request.kind = REQUEST_DATA;
    else if (str_consume(&line, "FRAME ")) request.kind = REQUEST_FRAME;
    else str_consume(&line, "CODE ");
    if (request.module.size == 0) {
        line = str_trim_left(line);
        request.is_build_id = !str_consume(&line, "FILE:") && str_consume(&line, "BUILDID:");
        request.module = consume_module(&line);
    }
    line = str_trim(line);
    parse_place(str_cut(&line, ' '), &request);
    if (request.module.size == 0) request.mistake = "no input filename has been specified";
    return request;
}
