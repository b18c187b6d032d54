/* Moves text into an arena, to last as long as that. Running out of memory marks the arena. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

/* As arena_text, but NULL stays NULL. */
static inline char *arena_text_or_null(Arena *arena, const char *text) {
    return text ? arena_text(arena, str_of(text)) : NULL;
}

/* Copies a buffer's content and frees the buffer. Its failure becomes the arena's. */
static inline Str arena_take_str(Arena *arena, Buffer *text) {
    Str kept = arena_str(arena, buffer_view(text));
    arena->failed |= text->failed;
    buffer_deinit(text);
    return kept;
}

/* The same, as a string. NULL if the arena has no room. */
static inline char *arena_take_text(Arena *arena, Buffer *text) {
    char *kept = arena_text(arena, buffer_view(text));
    arena->failed |= text->failed;
    buffer_deinit(text);
    return kept;
}
