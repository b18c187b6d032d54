#include "cli/command.h"

#define COMMAND(name) extern const Command name;
#include "cli/commands.def"
#undef COMMAND

const Command *const commands[] = {
#define COMMAND(name) &(name),
#include "cli/commands.def"
#undef COMMAND
    NULL,
};
