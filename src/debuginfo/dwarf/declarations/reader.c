/* DWARF as a source of declarations. */
#include "debuginfo/dwarf/declarations/reader.h"

#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/format.h"

static void destroy(DeclarationReader *base) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    map_deinit(&reader->types);
    map_deinit(&reader->type_units);
    map_deinit(&reader->searched_files);
    map_deinit(&reader->nestings);
    map_deinit(&reader->globals);
    map_deinit(&reader->definitions);
    array_deinit(&reader->all);
    range_builder_deinit(&reader->ranges);
    buffer_deinit(&reader->scratch);
    arena_deinit(&base->arena);
    free(reader);
}

static const DataType *read_type(DeclarationReader *base, const NamedType *type) {
    return dwarf_type_at((DwarfDeclarations *)base,
                         (EntryPlace){type->unit, (uint32_t)type->offset});
}

static TypeSource source(DeclarationReader *base, const DataType *type) {
    DwarfParser *parser = ((DwarfDeclarations *)base)->parser;
    EntryPlace place = ((const DwarfType *)type)->place;
    DwarfEntry entry;
    if (!place.unit || !unit_read_entry(place.unit, place.offset, parser, &entry))
        return (TypeSource){0};
    DwarfDeclaration declaration = declaration_of(place.unit, &entry, parser);
    return (TypeSource){declaration.file, declaration.line};
}

static const DeclarationFormat format = {
    .destroy = destroy,
    .read_function = dwarf_read_function,
    .of_symbol = dwarf_declaration_of_symbol,
    .at = dwarf_declaration_at,
    .visit_types = dwarf_visit_types,
    .read_type = read_type,
    .complete = dwarf_complete_type,
    .qualified_name = dwarf_qualified_name,
    .source = source,
};

DeclarationReader *dwarf_create_declarations(void *parser) {
    DwarfDeclarations *reader = calloc(1, sizeof *reader);
    if (!reader) return NULL;
    reader->base.format = &format;
    reader->parser = parser;
    return &reader->base;
}
