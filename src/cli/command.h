/* What a command is, and how its arguments reach it. Each command has a file in commands/, and a
 * row in commands.def. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/buffer.h"
#include "base/error.h"

enum {
    EXIT_OK = 0,
    EXIT_NEGATIVE = 1, /* not found, they differ, or a rule failed */
    EXIT_TROUBLE = 2,  /* bad usage or bad input */
};

/* One `--name`. A list of them ends with an empty one. */
typedef struct {
    const char *name;
    const char *value; /* what the help calls its argument; NULL for a switch */
    const char *help;
} Option;

typedef struct {
    const char *name;
    const char *value;
} GivenOption;

typedef struct Command Command;

typedef struct {
    const Command *command;
    ARRAY(const char *) operands;
    ARRAY(GivenOption) options; /* in the order given */
    const char *const *extra;   /* what follows `--`, for a command that takes it */
    size_t extra_count;
} Arguments;

struct Command {
    const char *name;  /* one word, or two: "ir diff" */
    const char *usage; /* its operands: "INPUT [PATTERN]" */
    const char *summary;
    const char *description; /* optional further lines for --help */
    const char *example;
    size_t least_operands, most_operands;
    bool takes_extra;
    /* Lists, so that commands can share one. --json and --help are implied. */
    const Option *options[8];
    int (*run)(const Arguments *arguments);
};

/* Ends with NULL. */
extern const Command *const commands[];

#define MAX_OPTIONS 64
/* All of a command's options, the implied ones last. Returns how many. */
size_t command_options(const Command *command, const Option *all[MAX_OPTIONS]);

/* Parses what follows the command's name, which is argv[0]. */
bool arguments_init(Arguments *arguments, const Command *command, int argc, char **argv,
                    Error *error);
void arguments_deinit(Arguments *arguments);

bool arguments_has(const Arguments *arguments, const char *name);
/* The last value given for an option, or NULL. */
const char *arguments_value(const Arguments *arguments, const char *name);
/* All of them, in a list that ends in NULL. NULL when memory runs out. */
const char **arguments_values(const Arguments *arguments, const char *name, Arena *arena);
/* The operand at `index`, or NULL. */
const char *arguments_operand(const Arguments *arguments, size_t index);

/* These leave the result alone if the option is absent. `choices` ends with NULL. */
bool arguments_number(const Arguments *arguments, const char *name, uint64_t most, uint64_t *number,
                      Error *error);
bool arguments_choice(const Arguments *arguments, const char *name, const char *const *choices,
                      int *choice, Error *error);

void command_help(const Command *command, Buffer *out);
