/* What the text of sources says about which units are worth compiling. It reads no macros, so it
 * can be wrong either way. For one thread. */
#pragma once

#include "inputs/project/project.h"

/* How likely a unit is to have a function, least first. */
typedef enum {
    CLUE_NONE,
    CLUE_MENTIONS,
    CLUE_HEADER_DEFINES,
    CLUE_HEADER_DEFINES_AND_USES,
    CLUE_INCLUDED_SOURCE_DEFINES, /* as in a unity build */
    CLUE_SOURCE_DEFINES,
} Clue;

typedef struct {
    Watch *watch;
    Str word, scope; /* the function's own identifier, and the one before it */
    Str file;        /* as the user typed it, or empty */
    StrMap files;
    unsigned visit;
    Buffer text, path;
    Arena arena;
} Clues;

/* `name` is readable, and may be empty. Both must outlive the clues. */
void clues_init(Clues *clues, Str name, Str file, Watch *watch);
/* False if memory ran out along the way. */
bool clues_deinit(Clues *clues);

/* Reads only the unit's own source. */
bool clues_source_defines(Clues *clues, const Unit *unit);
/* Reads what it includes from the project too, and says whether the typed file is among it all. */
Clue clues_of_unit(Clues *clues, const Unit *unit, bool *has_file);
