/* /api/source: the text of a source file that the input names. */
#include "base/system/file.h"
#include "base/text/encoding.h"
#include "server/api/api.h"

#define MAX_SOURCE_SIZE (64 * MIB)

static bool read_source(const char *path, Buffer *text, Error *error) {
    if (!file_is_regular(path))
        return FAIL(error, STRATA_NOT_FOUND, "%s is not on this machine", path);
    if (!text_read_file(path, MAX_SOURCE_SIZE, text, error)) return false;
    return str_find_char(str_take(buffer_view(text), KIB), '\0') == STR_NONE ||
           FAIL(error, STRATA_UNSUPPORTED, "%s is not text", path);
}

bool api_source(const ApiRequest *request, Error *error) {
    const char *path = exchange_parameter(request->exchange, "path");
    if (!path || !(watched_input_names_file(&request->state->input, path) ||
                   watched_input_names_file(&request->state->baseline, path))) {
        exchange_refuse(request->exchange, HTTP_FORBIDDEN, "the input does not name that file");
        return true;
    }
    Buffer text = {0};
    bool read = read_source(path, &text, error);
    if (read) exchange_reply(request->exchange, TEXT_TYPE, buffer_view(&text));
    buffer_deinit(&text);
    return read;
}
