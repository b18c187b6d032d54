/* The pointers that dyld fills in: a bind gets a symbol's address, and a rebase is moved with the
 * file. There are two encodings of them, and both become the file's one table of relocations. */
#pragma once

#include "object/macho/file.h"

#define POINTER_SIZE 8

typedef struct {
    const MachoFile *macho;
    ARRAY(ObjectRelocation) all;
    ARRAY(const char *) imports;
    size_t room; /* for how many more; a few bytes could ask for billions */
    bool failed; /* memory ran out */
} Fixups;

/* Returns the name's index among the file's targets. */
uint32_t fixups_add_import(Fixups *fixups, const char *name);
/* The stored bytes of a pointer in a segment. False if there is none, which ends a table. */
bool fixups_read_pointer(const Fixups *fixups, size_t segment, uint64_t offset, uint64_t *stored);
/* Adds a bind, or a rebase if `target` is 0, for a pointer that was read. False if no more fit. */
bool fixups_add(Fixups *fixups, size_t segment, uint64_t offset, uint32_t target, uint64_t addend);

/* LC_DYLD_INFO, from before macOS 12. */
void fixups_run_opcodes(Fixups *fixups);
/* LC_DYLD_CHAINED_FIXUPS. */
void fixups_follow_chains(Fixups *fixups);
