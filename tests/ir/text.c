#include "ir/text.h"

#include "base/buffer.h"

bool append_piece(void *buffer, const char *data, size_t size, strata_error *error) {
    (void)error;
    buffer_bytes(buffer, data, size);
    return true;
}

void append_warning(void *buffer, const char *message) {
    buffer_printf(buffer, "%s\n", message);
}

static const char *keep(Buffer *buffer) {
    const char *text = format("%s", buffer_text(buffer));
    buffer_deinit(buffer);
    return text;
}

strata_ir_program *read_ir(const char *text, const char **warnings) {
    Buffer said = {0};
    strata_task task = {.size = sizeof task, .warn = append_warning, .context = &said};
    strata_error error = {0};
    strata_ir_program *program = strata_ir_read("in", text, strlen(text), &task, &error);
    assert_string_equal(error.message, "");
    if (warnings) *warnings = keep(&said);
    else assert_string_equal(keep(&said), "");
    return program;
}

const char *print_ir(const strata_ir_program *program, strata_ir_print_options options) {
    options.size = sizeof options;
    Buffer text = {0};
    strata_error error = {0};
    strata_ir_print(program, &options, append_piece, &text, &error);
    assert_string_equal(error.message, "");
    return keep(&text);
}

const char *reprint(const char *text, bool renumber) {
    strata_ir_program *program = read_ir(text, &(const char *){NULL});
    const char *printed = print_ir(program, (strata_ir_print_options){.renumber = renumber});
    strata_ir_program_destroy(program);
    return printed;
}

strata_ir_counts diff_counts(const char *before, const char *after) {
    strata_error error = {0};
    strata_ir_program *old = strata_ir_read("before", before, strlen(before), NULL, &error);
    strata_ir_program *new = strata_ir_read("after", after, strlen(after), NULL, &error);
    assert_string_equal(error.message, "");
    strata_ir_diff *diff = strata_ir_diff_create(old, new, NULL, NULL, &error);
    assert_string_equal(error.message, "");
    strata_ir_counts counts = strata_ir_diff_counts(diff);
    assert_int_equal(strata_ir_diff_line_at(diff, 0) != NULL,
                     counts.added || counts.removed || counts.changed);
    strata_ir_diff_destroy(diff);
    strata_ir_program_destroy(old);
    strata_ir_program_destroy(new);
    return counts;
}

const char *diff_summary(const char *before, const char *after) {
    strata_ir_counts counts = diff_counts(before, after);
    return format("%u %u %u", counts.added, counts.removed, counts.changed);
}

const char *replaced(const char *text, const char *old, const char *new) {
    assert_contains(text, old);
    size_t at = str_find(str_of(text), str_of(old));
    return format("%.*s%s%s", (int)at, text, new, text + at + strlen(old));
}
