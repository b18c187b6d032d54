/* What the two drop-in programs share. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"

/* Even if the parent ignores SIGPIPE, as Python and systemd do. */
void end_quietly_on_closed_pipe(void);

/* Prints "PROGRAM: MESSAGE" on standard error. */
void complain(const char *message);
/* The same, and exits with status 1, as the originals do. */
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1);

/* Replaces each @FILE among the arguments with the words in that file. */
void expand_response_files(int *argc, char ***argv);

/* Exits without freeing, which the kernel does faster. */
_Noreturn void finish(int status);

/* A list that always ends in NULL, once it has an item. */
typedef ARRAY(const char *) WordList;
void word_list_add(WordList *list, const char *word);

/* Text from a user's file: as it is for a program, and made harmless for a terminal. */
void put_text(bool to_terminal, Str text, Buffer *out);
/* " (discriminator N)", unless N is 0. */
void put_discriminator(uint32_t discriminator, Buffer *out);

/* Takes a number written as in C from the front of `s`. */
bool consume_c_number(Str *s, uint64_t *value);
