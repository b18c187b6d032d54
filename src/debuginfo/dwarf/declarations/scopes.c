/* Types by their qualified names. An entry does not say what it is nested in, so that is learnt by
 * walking its whole unit. */
#include "base/hash.h"
#include "debuginfo/dwarf/declarations/reader.h"

#define ANONYMOUS_NAMESPACE "(anonymous namespace)"
/* Scopes nested deeper than this are left out of a name. */
#define MAX_NESTING 64

static bool is_struct(uint16_t tag) {
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool names_type(uint16_t tag) {
    return is_struct(tag) || tag == DW_TAG_typedef || tag == DW_TAG_enumeration_type;
}

static bool is_scope(uint16_t tag) {
    return is_struct(tag) || tag == DW_TAG_namespace;
}

/* Maps the offset of each entry to that of the namespace or class that it is in. */
static const RangeMap *nesting_of(DwarfDeclarations *reader, DwarfUnit *unit) {
    MapValue *slot = map_insert(&reader->nestings, (uintptr_t)unit, NULL);
    if (!declarations_check(reader, slot) || slot->pointer) return slot ? slot->pointer : NULL;
    RangeMapBuilder builder = {0};
    struct {
        uint32_t offset, depth;
    } open[MAX_NESTING];
    uint32_t count = 0;
    TreeWalk walk = tree_walk_unit(unit, reader->parser);
    for (bool goes_on = true; goes_on;) {
        goes_on = tree_walk_next(&walk);
        for (; count && (!goes_on || open[count - 1].depth >= walk.depth); count--) {
            uint32_t start = open[count - 1].offset;
            range_builder_add(&builder,
                              (Range){start + 1, goes_on ? walk.offset : UINT32_MAX, start, count});
        }
        if (!goes_on || !walk.abbrev->has_children || !is_scope(walk.abbrev->tag)) continue;
        if (count == MAX_NESTING) continue;
        open[count].offset = walk.offset;
        open[count++].depth = (uint32_t)walk.depth;
    }
    RangeMap *nesting = arena_new(&reader->base.arena, RangeMap, 1);
    if (nesting &&
        declarations_check(reader, range_builder_finish(&builder, &reader->base.arena, nesting)))
        slot->pointer = nesting;
    range_builder_deinit(&builder);
    return slot->pointer;
}

static void append_qualified(DwarfDeclarations *reader, EntryPlace place, int depth, Buffer *out) {
    DwarfEntry entry;
    if (depth == MAX_NESTING || !unit_read_entry(place.unit, place.offset, reader->parser, &entry))
        return;
    /* A definition may stand outside its scope, and a type unit has stubs for enclosing classes. */
    AttributeId link = entry_has(&entry, AT_SPECIFICATION) ? AT_SPECIFICATION : AT_SIGNATURE;
    const char *name = entry_plain_name(place.unit, &entry, reader->parser);
    uint16_t tag = entry.tag;
    if (entry_has(&entry, link) && (link == AT_SPECIFICATION || !name)) {
        EntryPlace declared = declarations_follow(reader, place.unit, entry.values[link], &entry);
        if (declared.unit) append_qualified(reader, declared, depth + 1, out);
        return;
    }
    const RangeMap *nesting = nesting_of(reader, place.unit);
    uint32_t parent = nesting ? range_map_find(nesting, place.offset) : RANGE_NONE;
    if (parent != RANGE_NONE)
        append_qualified(reader, (EntryPlace){place.unit, parent}, depth + 1, out);
    if (!name && tag != DW_TAG_namespace) return;
    if (out->size) buffer_puts(out, "::");
    buffer_puts(out, name ? name : ANONYMOUS_NAMESPACE);
}

const char *dwarf_qualified_name(DeclarationReader *base, const DataType *type) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    DwarfType *described = (DwarfType *)type;
    if (described->qualified_name) return described->qualified_name;
    if (!type->is_bare || (type->target && type->kind != TYPE_TYPEDEF)) return type->name;
    Buffer name = {0};
    append_qualified(reader, described->place, 0, &name);
    if (declarations_check(reader, !name.failed) && name.size)
        described->qualified_name = arena_text(&base->arena, buffer_view(&name));
    buffer_deinit(&name);
    return described->qualified_name ? described->qualified_name : type->name;
}

/* Sets `name` to an entry's qualified name, given that it holds the name of its scope. */
static bool extend_name(DwarfDeclarations *reader, const TreeWalk *walk, const DwarfEntry *entry,
                        Buffer *name) {
    if (entry_has(entry, AT_SPECIFICATION) || entry_has(entry, AT_SIGNATURE)) {
        name->size = 0;
        append_qualified(reader, (EntryPlace){walk->unit, walk->offset}, 0, name);
        return name->size != 0;
    }
    const char *own = unit_text(walk->unit, entry_value(entry, AT_NAME), reader->parser);
    if (!own && entry->tag != DW_TAG_namespace) return false;
    if (name->size) buffer_puts(name, "::");
    buffer_puts(name, own ? own : ANONYMOUS_NAMESPACE);
    return true;
}

/* The types outside functions, which other units can name too. */
static bool visit_unit(DwarfDeclarations *reader, DwarfUnit *unit, NamedTypeVisitor *visit,
                       void *context) {
    Buffer names[MAX_NESTING] = {0}; /* of the scope at each depth */
    size_t open = 0;                 /* the depth of the innermost scope */
    bool goes_on = true;
    for (TreeWalk walk = tree_walk_unit(unit, reader->parser); goes_on && tree_walk_next(&walk);) {
        if (walk.depth == 0 || walk.depth > open + 1 || walk.depth == MAX_NESTING) continue;
        open = walk.depth - 1;
        uint16_t tag = walk.abbrev->tag;
        if (!names_type(tag) && tag != DW_TAG_namespace && tag != DW_TAG_module) continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        Buffer *name = &names[walk.depth];
        name->size = 0;
        if (!unit_is_c(unit)) buffer_str(name, buffer_view(&names[open]));
        /* A module, of Fortran's or of clang's, holds types but is no part of their names. */
        bool is_named = tag != DW_TAG_module && extend_name(reader, &walk, &entry, name);
        open = walk.depth;
        goes_on = declarations_check(reader, !name->failed);
        if (goes_on && is_named && tag != DW_TAG_namespace && !entry_has(&entry, AT_DECLARATION))
            goes_on = visit(context, &(NamedType){buffer_view(name), unit, walk.offset});
    }
    for (size_t i = 0; i < MAX_NESTING; i++) buffer_deinit(&names[i]);
    return goes_on;
}

static bool visit_functions(DwarfDeclarations *reader, DwarfUnit *unit, NamedTypeVisitor *visit,
                            void *context) {
    Buffer name = {0};
    EntryPlace function = {0};
    size_t function_depth = 0;
    bool goes_on = true;
    for (TreeWalk walk = tree_walk_unit(unit, reader->parser); goes_on && tree_walk_next(&walk);) {
        uint16_t tag = walk.abbrev->tag;
        if (walk.depth <= function_depth) function_depth = 0;
        if (tag == DW_TAG_subprogram && function_depth == 0) {
            function = (EntryPlace){unit, walk.offset};
            function_depth = walk.depth;
        }
        if (function_depth == 0 || !names_type(tag)) continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (!entry_has(&entry, AT_NAME) || entry_has(&entry, AT_DECLARATION)) continue;
        name.size = 0;
        append_qualified(reader, function, 0, &name);
        bool is_named = extend_name(reader, &walk, &entry, &name);
        goes_on =
            declarations_check(reader, !name.failed) &&
            (!is_named || visit(context, &(NamedType){buffer_view(&name), unit, walk.offset}));
    }
    buffer_deinit(&name);
    return goes_on;
}

void dwarf_visit_types(DeclarationReader *base, TypeScope scope, NamedTypeVisitor *visit,
                       void *context) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    declarations_list_units(reader);
    for (size_t i = 0; i < reader->all.count; i++)
        if (!(scope == TYPES_INSIDE_FUNCTIONS ? visit_functions : visit_unit)(
                reader, reader->all.items[i], visit, context))
            return;
}

static bool add_definition(void *context, const NamedType *type) {
    DwarfDeclarations *reader = context;
    MapValue *slot = map_insert(&reader->definitions, hash_str(type->name), NULL);
    if (!declarations_check(reader, slot)) return false;
    EntryPlace place = {type->unit, (uint32_t)type->offset};
    if (!slot->pointer) slot->pointer = arena_copy(&reader->base.arena, &place, 1);
    return true;
}

/* clang's -gsimple-template-names gives all of a template's instances one name. */
static bool is_instance_with_simple_name(DwarfDeclarations *reader, EntryPlace place, Str name) {
    if (str_ends_with(name, ">")) return false;
    for (TreeWalk walk = tree_walk_from(place.unit, place.offset, reader->parser);
         tree_walk_next(&walk);) {
        uint16_t tag = walk.abbrev->tag;
        if (walk.depth == 1 &&
            (tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
             tag == DW_TAG_GNU_template_parameter_pack))
            return true;
    }
    return false;
}

/* In C++ a name means one class in the whole program. In C it need not, and code that touches a
 * struct's members has its definition in its own unit. */
EntryPlace dwarf_find_definition(DwarfDeclarations *reader, const DwarfType *declared) {
    if (!declared->type.is_bare || !declared->type.name) return (EntryPlace){0};
    Str name = str_of(dwarf_qualified_name(&reader->base, &declared->type));
    if (str_contains(name, ANONYMOUS_NAMESPACE)) return (EntryPlace){0};
    declarations_list_units(reader);
    const MapValue *found;
    while (!(found = map_find(&reader->definitions, hash_str(name))) &&
           reader->searched_units < reader->all.count)
        visit_unit(reader, reader->all.items[reader->searched_units++], add_definition, reader);
    EntryPlace place = found && found->pointer ? *(EntryPlace *)found->pointer : (EntryPlace){0};
    return place.unit && !is_instance_with_simple_name(reader, place, name) ? place
                                                                            : (EntryPlace){0};
}
