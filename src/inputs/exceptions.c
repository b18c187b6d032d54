#include "inputs/exceptions.h"

#include "base/cursor.h"
#include "base/text/escape.h"
#include "names/names.h"

/* A damaged chain may be a ring. */
#define MAX_ACTIONS 256

static void describe_catch(const ExceptionActions *actions, uint64_t number, Buffer *out) {
    Buffer symbol = {0}, readable = {0};
    actions->name_type(actions->table, number, &symbol);
    name_append_readable(&readable, name_original(buffer_view(&symbol)));
    Str type = buffer_view(&readable);
    str_consume(&type, "typeinfo for ");
    buffer_puts(out, "catches ");
    escape_terminal(out, type.size ? type : STR("anything"));
    out->failed |= symbol.failed || readable.failed;
    buffer_deinit(&symbol);
    buffer_deinit(&readable);
}

void exception_actions_describe(const ExceptionActions *actions, uint64_t first, Buffer *out) {
    if (first == 0) {
        buffer_puts(out, "cleans up");
        return;
    }
    for (uint64_t offset = first - 1, count = 0; count < MAX_ACTIONS; count++) {
        Str rest = str_skip(actions->bytes, offset);
        Cursor action = cursor_over(rest.data, rest.size, false);
        int64_t filter = cursor_sleb(&action);
        if (count) buffer_puts(out, ", ");
        if (filter > 0) describe_catch(actions, (uint64_t)filter, out);
        else buffer_puts(out, filter ? "checks its exception specification" : "cleans up");
        offset += rest.size - cursor_left(&action);
        int64_t distance = cursor_sleb(&action);
        if (distance == 0) return;
        offset += (uint64_t)distance;
    }
}
