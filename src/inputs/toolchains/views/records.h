/* A dump that is a run of records, each about one function, indexed so that showing every function
 * does not mean reading all of it for each. */
#pragma once

#include "base/arena.h"
#include "base/map.h"

/* Takes the next record from a dump that is not empty, and sets the symbol that it is about. It
 * must take at least one byte. */
typedef Str RecordCutter(Str *dump, Str *symbol);

/* Records that follow each other in the dump. */
typedef struct Records {
    Str text;
    struct Records *next;
} Records;

/* In order, those about a function, its clones (f.part.0) or their original. `index` starts empty,
 * and is filled on first use. Running out of memory sets the arena's `failed`. */
const Records *records_find(StrMap *index, Str dump, RecordCutter *cut, Str symbol, Arena *arena);
