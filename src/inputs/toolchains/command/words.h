/* Command lines, as lists of words. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/text/word_set.h"

/* A list that ends in NULL, in place. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A zeroed one is empty. The words are not copied. Running out of memory sets `failed`, which
 * stays set, and so does adding the NULL that an arena gave: add freely, and check once. */
typedef struct {
    ARRAY(const char *) list; /* has a NULL after its last word */
    bool failed;
} Words;

void words_deinit(Words *words);
void words_add(Words *words, const char *word);
/* `list` ends in NULL, or is NULL. */
void words_add_all(Words *words, const char *const *list);
void words_remove(Words *words, size_t index);
/* The list, ending in NULL. Never NULL itself. */
const char *const *words_of(const Words *words);

/* Adds the words of a line that is quoted as for a POSIX shell. Nothing is expanded. False if a
 * quote is left open. */
bool words_split(Words *words, Arena *arena, Str line);
/* One step of that: moves a character of `line` to `word`, or opens or closes a `quote`. */
void words_unquote_next(Str *line, char *quote, Buffer *word);

/* A copy of the list in the arena, or NULL if it is empty. A failure marks the arena. */
const char *const *words_keep(const Words *words, Arena *arena);

/* The last word that matches, or NULL. */
const char *words_find_last(const Words *words, const char *patterns);

/* Each list ends in NULL, or is NULL, which is empty. */
bool word_lists_equal(const char *const *a, const char *const *b);
