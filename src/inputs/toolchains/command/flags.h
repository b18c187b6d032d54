/* What gcc's and clang's flags mean to us: which to keep, and which hide the code or
 * write files. */
#pragma once

#include "inputs/toolchains/command/unit.h"

/* Whether the next word is the flag's value, as it is after `-o`. */
bool flag_takes_value(const char *flag);
/* How many words the flag at `words[0]` takes up: 2 for `-o x`, else 1. */
size_t flag_size(const char *const *words);
/* Whether an operand is a source, an object or a library. */
bool flag_is_input_file(const char *word);
/* Whether a flag is dropped whatever the options are, since it writes files or hides the code. */
bool flag_is_unwanted(const char *flag);

typedef struct {
    const char *folder; /* where the compiler runs */
    bool for_clang;
    bool new_optimization; /* drop -O */
    bool new_cpu;          /* drop what chooses the processor and its extensions */
    bool new_mode;         /* and what chooses the triple or the word size */
    bool new_architecture; /* and all else that only the old machine understands */
    bool dropped_lto;      /* set by flags_filter */
} FlagFilter;

/* Adds to `kept` the flags that should stay, some of them rewritten in the arena. */
void flags_filter(FlagFilter *filter, const char *const *flags, Words *kept, Arena *arena);

/* Adds the source's folder, and those that flags put on the search path for headers. */
void flags_search_folders(const char *const *flags, const TranslationUnit *unit, Words *folders,
                          Arena *arena);
/* Adds the headers that flags have included before the source. */
void flags_forced_includes(const char *const *flags, const char *folder, Words *files,
                           Arena *arena);
/* The triple that the flags give clang, or NULL. */
const char *flags_triple(const Words *flags);
