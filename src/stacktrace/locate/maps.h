/* A process's memory map, as /proc/PID/maps lists it, and the way back to addresses in files. */
#pragma once

#include "symbolize/module.h"

typedef struct {
    uint64_t start, end, offset;
    uint64_t load_start; /* of the first mapping of this file's run */
    const char *path;    /* "" if it has no name */
    bool is_code, is_deleted;
} Mapping;

typedef ARRAY(Mapping) Mappings;

/* Adds the lines that are mappings, whatever precedes each. False when memory runs out. */
bool mappings_read(Mappings *mappings, Str text, Arena *arena);
/* The mapping of code that holds `address`, or NULL. */
const Mapping *mappings_find(const Mappings *mappings, uint64_t address);

/* The address that `file` gives to the first byte of its first mapping. */
uint64_t file_load_start(const ObjectFile *file);
/* The address that `file` gives to `address`, which is inside its mapping. */
uint64_t mapping_file_address(const Mapping *mapping, const ObjectFile *file, uint64_t address);
