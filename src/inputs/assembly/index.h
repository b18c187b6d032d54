/* What one pass over assembly text finds. assembly_index.c builds it, and assembly_listing.c reads
 * it. Every Str here that is not a name is whole lines of the text. */
#pragma once

#include "inputs/assembly/assembly.h"
#include "inputs/assembly/statement.h"
#include "names/names.h"

typedef struct {
    AssemblyFunction about;
    Str text; /* empty if it is merged into another */
} IndexedFunction;

/* A label outside the code, and the data that follows it. */
typedef struct {
    Str text;
    bool is_local, is_constant, has_data;
} DataObject;

struct Assembly {
    Str text;
    const char *name;
    const char *folder; /* that relative source paths start from */
    Tokenizer *tokenizer;
    ARRAY(IndexedFunction) functions;
    ARRAY(DataObject) objects;
    /* Functions are known by their symbols, and objects as the text spells them. */
    StrMap function_indexes, object_indexes;
    StrMap code_sections;
    Map files; /* the number in a `.file`, to its path */
    Arena arena;
};

/* The path for the number in a `.loc`, or NULL. */
static inline const char *assembly_file(const Assembly *assembly, uint64_t number) {
    const MapValue *path = map_find(&assembly->files, number);
    return path ? path->text : NULL;
}

/* Whether a label starts a part that the compiler split from the function before it. */
static inline bool label_is_cold_part(Str name) {
    if (label_is_local(name)) return false;
    name.size -= str_ends_with(name, "\"");
    return str_ends_with(name, ".cold") || str_ends_with(name, ".eh") ||
           str_contains(name, ".__part.");
}

/* The path to show for a file that the text names: `path` from `folder`, tidied if that is safe. */
const char *assembly_resolve_path(Arena *arena, const char *folder, Str path);
