/* Talks to a running program through pipes, as its clients do: a request, then wait. */
#pragma once

#include <sys/types.h>

typedef struct {
    pid_t child;
    int to, from;
} Dialogue;

/* Starts a bash command. */
Dialogue dialogue_start(const char *command);
void dialogue_say(Dialogue *dialogue, const char *text);
/* What the program writes, up to and with the first `ending`. Fails the test if it falls silent. */
const char *dialogue_hear(Dialogue *dialogue, const char *ending);
/* Closes the program's input. It must then succeed, with nothing more to say. */
void dialogue_end(Dialogue *dialogue);
