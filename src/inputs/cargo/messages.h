/* What `cargo build --message-format=json` writes to its standard output, read as it comes. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/task.h"
#include "inputs/toolchains/command/words.h"

/* A "compiler-artifact" message. */
typedef struct {
    const char *package_id, *name, *kind, *source;
    const char *file; /* the first that it names, which is never mere metadata */
} ArtifactMessage;

/* Start from a zeroed one, with `arena` and `task` set. */
typedef struct {
    Arena *arena; /* has the strings; its `failed` stands for the whole */
    const Task *task;
    bool has_any; /* so cargo has got as far as building */
    ARRAY(ArtifactMessage) artifacts;
    Buffer errors;     /* rustc's, as it would print them */
    Words error_files; /* those that they point into, as rustc spells them */
    Buffer line;
} CargoMessages;

void cargo_messages_deinit(CargoMessages *messages);

/* `context` is a CargoMessages; these are a Process's on_output and on_tick. */
bool cargo_messages_feed(void *context, Str bytes, Error *error);
void cargo_messages_show_progress(void *context);
