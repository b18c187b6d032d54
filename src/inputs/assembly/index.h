/* What one pass over assembly text finds. index.c builds it, and assembly.c and listing.c read
 * it. Every Str here that is not a name is whole lines of the text. */
#pragma once

#include "inputs/assembly/assembly.h"
#include "inputs/assembly/declarations.h"
#include "inputs/assembly/demangled.h"
#include "names/names.h"

typedef struct {
    AssemblyFunction about;
    Str text; /* empty if it is merged into another */
    /* The next with the same symbol, or STRATA_NONE. Once demangled, a destructor's variants have
     * one name. */
    uint32_t namesake;
    uint32_t ordinal; /* among its namesakes, from 1; 0 if it has none */
} IndexedFunction;

/* A label that starts no code, and the data that follows it. */
typedef struct {
    Str text;
    bool is_local, is_constant, has_data;
    bool is_in_code_section;
} DataObject;

struct Assembly {
    Str text;
    QuotedText quoted; /* holds `text`, if the file has demangled names */
    const char *name;
    const char *folder; /* that relative source paths start from */
    Tokenizer *tokenizer;
    const Platform *platform; /* or NULL */
    ARRAY(IndexedFunction) functions;
    ARRAY(DataObject) objects;
    /* Functions are known by their symbols, and objects as the text spells them. */
    StrMap function_indexes, object_indexes;
    SymbolDeclarations declarations;
    StrMap code_sections;
    Map files; /* the number in a `.file`, to its path */
    Arena arena;
};

/* The path for the number in a `.loc`, or NULL. */
static inline const char *assembly_file(const Assembly *assembly, uint64_t number) {
    const MapValue *path = map_find(&assembly->files, number);
    return path ? path->text : NULL;
}

void assembly_append_identity(const Assembly *assembly, size_t index, Buffer *out);

/* Whether a label starts a part that the compiler split from the function before it. */
static inline bool label_is_cold_part(Str name) {
    if (label_is_local(name)) return false;
    name.size -= str_ends_with(name, "\"");
    return str_ends_with(name, ".cold") || str_ends_with(name, " [clone .cold]") ||
           str_ends_with(name, ".cold)") || str_ends_with(name, ".eh") ||
           str_contains(name, ".__part.");
}

/* Whether a label is a C++ function's, demangled and quoted. */
static inline bool label_has_parameters(Str label) {
    return str_starts_with(label, "\"") && str_contains(label, "(");
}

/* As assembly_create, for a file that someone saved, whose names may have been demangled. */
Assembly *assembly_create_saved(Str text, const char *name, const char *folder, Error *error);

/* Whether the text is a compiler's with its directives filtered out, as Compiler Explorer shows it.
 * There every label with a name starts something, while in code that is written by hand most are
 * inside a function. Returns false if memory runs out. */
bool recognize_bare_listing(const Assembly *assembly, bool *is_bare);

/* The path to show for a file that the text names: `path` from `folder`, tidied if that is safe. */
const char *assembly_resolve_path(Arena *arena, const char *folder, Str path);
