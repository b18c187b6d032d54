/* DWARF's DeclarationReader, as the files of this folder share it. */
#pragma once

#include "debuginfo/declarations/reader.h"
#include "debuginfo/dwarf/tree.h"

/* Where an entry is. `unit` is NULL for none. */
typedef struct {
    DwarfUnit *unit;
    uint32_t offset;
} EntryPlace;

typedef struct {
    DeclarationReader base;
    DwarfParser *parser;
    Map types;              /* by the address of an entry's bytes, to its DwarfType */
    Map type_units;         /* by signature, to a unit */
    Map searched_files;     /* each Dwarf whose type units are in that map */
    Map nestings, globals;  /* by unit: the tables of scopes.c and of globals.c */
    Map definitions;        /* by a hash of a qualified name, to an EntryPlace */
    size_t searched_units;  /* for those definitions */
    ARRAY(DwarfUnit *) all; /* every unit, once something has needed them all */
    bool has_all;
    RangeMapBuilder ranges;
    Buffer scratch;
} DwarfDeclarations;

typedef struct {
    DataType type;
    EntryPlace place;
    const DataType *completed; /* itself with its members, or its definition; NULL until asked */
    const char *qualified_name;
    unsigned chain; /* how many targets lie below it */
} DwarfType;

/* Passes on whether an allocation succeeded, and remembers if not. */
static inline bool declarations_check(DwarfDeclarations *reader, bool succeeded) {
    reader->base.arena.failed |= !succeeded;
    return succeeded;
}

/* units.c */

/* Reads the entry that a reference leads to, which may be in a type unit. */
EntryPlace declarations_follow(DwarfDeclarations *reader, DwarfUnit *unit, DwarfValue reference,
                               DwarfEntry *entry);
/* Fills `all`, with split units in place of their skeletons. */
void declarations_list_units(DwarfDeclarations *reader);

/* types.c */

const DataType *dwarf_type_at(DwarfDeclarations *reader, EntryPlace place);
/* The DW_AT_type of an entry, or of one that it completes. */
const DataType *dwarf_type_of(DwarfDeclarations *reader, DwarfUnit *unit, const DwarfEntry *entry);

/* members.c */
const DataType *dwarf_complete_type(DeclarationReader *base, const DataType *type);

/* scopes.c */

const char *dwarf_qualified_name(DeclarationReader *base, const DataType *type);
void dwarf_visit_types(DeclarationReader *base, TypeScope scope, NamedTypeVisitor *visit,
                       void *context);
/* Where another unit defines a class that is only declared here. */
EntryPlace dwarf_find_definition(DwarfDeclarations *reader, const DwarfType *declared);

/* globals.c */

GlobalDeclaration dwarf_declaration_of_symbol(DeclarationReader *base,
                                              const FunctionVariables *function, Str symbol);
GlobalDeclaration dwarf_declaration_at(DeclarationReader *base, const FunctionVariables *function,
                                       uint64_t address);

/* locals.c */
bool dwarf_read_function(FunctionVariables *function, DeclarationReader *base, uint64_t address);
