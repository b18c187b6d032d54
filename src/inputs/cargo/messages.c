#include "inputs/cargo/messages.h"

#include <jansson.h>

void cargo_messages_deinit(CargoMessages *messages) {
    array_deinit(&messages->artifacts);
    buffer_deinit(&messages->errors);
    words_deinit(&messages->error_files);
    buffer_deinit(&messages->line);
}

static Str text_of(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return str_of(json_string_value(json_is_array(value) ? json_array_get(value, 0) : value));
}

static void read_artifact(CargoMessages *messages, const json_t *message) {
    Arena *arena = messages->arena;
    const json_t *target = json_object_get(message, "target");
    ArtifactMessage artifact = {
        .package_id = arena_text(arena, text_of(message, "package_id")),
        .name = arena_text(arena, text_of(target, "name")),
        .kind = arena_text(arena, text_of(target, "kind")),
        .source = arena_text(arena, text_of(target, "src_path")),
        .file = arena_text(arena, text_of(message, "filenames")),
    };
    arena->failed |= !array_push(&messages->artifacts, artifact);
}

static void read_diagnostic(CargoMessages *messages, const json_t *diagnostic) {
    if (!str_starts_with(text_of(diagnostic, "level"), "error")) return;
    buffer_str(&messages->errors, text_of(diagnostic, "rendered"));
    const json_t *spans = json_object_get(diagnostic, "spans");
    for (size_t i = 0; i < json_array_size(spans); i++)
        words_add(&messages->error_files,
                  arena_text(messages->arena, text_of(json_array_get(spans, i), "file_name")));
}

/* What build scripts and macros print comes between the messages. */
static void read_line(CargoMessages *messages, Str line) {
    if (!str_starts_with(line, "{\"reason\":")) return;
    messages->has_any = true;
    json_error_t problem;
    json_t *message = json_loadb(line.data, line.size, JSON_ALLOW_NUL, &problem);
    messages->arena->failed |= !message && json_error_code(&problem) == json_error_out_of_memory;
    Str reason = text_of(message, "reason");
    if (str_is(reason, "compiler-artifact")) read_artifact(messages, message);
    if (str_is(reason, "compiler-message"))
        read_diagnostic(messages, json_object_get(message, "message"));
    json_decref(message);
}

bool cargo_messages_feed(void *context, Str bytes, Error *error) {
    CargoMessages *messages = context;
    for (size_t end; (end = str_find_char(bytes, '\n')) != STR_NONE;
         bytes = str_skip(bytes, end + 1)) {
        buffer_str(&messages->line, str_take(bytes, end));
        read_line(messages, buffer_view(&messages->line));
        messages->line.size = 0;
    }
    buffer_str(&messages->line, bytes);
    bool ran_out = messages->arena->failed || messages->line.failed || messages->errors.failed ||
                   messages->error_files.failed;
    return !ran_out || FAIL_NO_MEMORY(error);
}

/* Cargo does not say how many crates it will build, so the total is left unknown. */
void cargo_messages_show_progress(void *context) {
    const CargoMessages *messages = context;
    task_progress(messages->task, "cargo build", messages->artifacts.count, 0);
}
