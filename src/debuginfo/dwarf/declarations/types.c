/* Type entries (chapter 5), as far as their members, which members.c reads when they are wanted. */
#include "debuginfo/dwarf/declarations/reader.h"

/* Typedefs, qualifiers, pointers and arrays around one type. This stops a cycle, and bounds all
 * that follows `target` by recursion. */
#define MAX_TYPE_CHAIN 64
#define MAX_DIMENSIONS 16

static const DwarfType void_type = {.type = {.kind = TYPE_VOID}};

static const DataType *read_type(DwarfDeclarations *reader, EntryPlace place, DwarfEntry *entry,
                                 int depth);

static const DataType *read_target(DwarfDeclarations *reader, DwarfUnit *unit,
                                   const DwarfEntry *entry, int depth) {
    DwarfValue reference;
    DwarfEntry target;
    unit = entry_inherit(unit, entry, AT_TYPE, reader->parser, &reference);
    if (!unit) return &void_type.type;
    return read_type(reader, declarations_follow(reader, unit, reference, &target), &target, depth);
}

static const char *qualifier_of(uint16_t tag) {
    switch (tag) {
    case DW_TAG_const_type: return "const";
    case DW_TAG_volatile_type: return "volatile";
    case DW_TAG_restrict_type: return "restrict";
    case DW_TAG_atomic_type: return "_Atomic";
    default: return NULL;
    }
}

static bool is_fortran(const DwarfUnit *unit) {
    switch (unit->language) {
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
    case DW_LANG_Fortran18: return true;
    default: return false;
    }
}

static DataTypeKind kind_of(const DwarfUnit *unit, const DwarfEntry *entry, const char *name) {
    switch (entry->tag) {
    case DW_TAG_base_type:
        return entry_number(entry, AT_ENCODING) == DW_ATE_float ? TYPE_REAL : TYPE_INTEGER;
    case DW_TAG_enumeration_type:
    case DW_TAG_ptr_to_member_type:
    case DW_TAG_unspecified_type: return TYPE_INTEGER;
    /* rustc describes a reference as a pointer, and gives it its name. */
    case DW_TAG_pointer_type: return name && *name == '&' ? TYPE_REFERENCE : TYPE_POINTER;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return TYPE_REFERENCE;
    /* Fortran's count from 1, lie by columns and may be behind descriptors, so to read them as C's
     * would name the wrong elements. */
    case DW_TAG_array_type: return is_fortran(unit) ? TYPE_VOID : TYPE_ARRAY;
    case DW_TAG_class_type:
    case DW_TAG_structure_type: return TYPE_STRUCT;
    case DW_TAG_union_type: return TYPE_UNION;
    case DW_TAG_subprogram:
    case DW_TAG_subroutine_type: return TYPE_FUNCTION;
    case DW_TAG_template_alias:
    case DW_TAG_typedef: return TYPE_TYPEDEF;
    default: return qualifier_of(entry->tag) ? TYPE_QUALIFIED : TYPE_VOID;
    }
}

/* 0 unless it is a constant. */
static uint64_t subrange_length(const DwarfEntry *range) {
    if (entry_has(range, AT_ELEMENT_COUNT)) return entry_number(range, AT_ELEMENT_COUNT);
    if (entry_value(range, AT_UPPER_BOUND).kind != VALUE_NUMBER) return 0;
    return entry_number(range, AT_UPPER_BOUND) - entry_number(range, AT_LOWER_BOUND) + 1;
}

static void set_length(DataType *array, uint64_t length) {
    array->length = length < UINT32_MAX ? length : 0;
    array->size = array->length * type_strip(array->target)->size;
}

static void set_target(DwarfType *type, const DataType *target) {
    if (((const DwarfType *)target)->chain >= MAX_TYPE_CHAIN) target = &void_type.type;
    type->type.target = target;
    type->chain = ((const DwarfType *)target)->chain + 1;
}

/* An array of several dimensions becomes an array of arrays. */
static void read_dimensions(DwarfDeclarations *reader, DwarfType *array) {
    uint64_t lengths[MAX_DIMENSIONS] = {0};
    size_t count = 0;
    for (TreeWalk walk = tree_walk_from(array->place.unit, array->place.offset, reader->parser);
         count < MAX_DIMENSIONS && tree_walk_next(&walk);) {
        if (walk.depth != 1 || walk.abbrev->tag != DW_TAG_subrange_type) continue;
        DwarfEntry range;
        tree_walk_read(&walk, &range);
        lengths[count++] = subrange_length(&range);
    }
    while (count > 1) {
        DwarfType *row = arena_new(&reader->base.arena, DwarfType, 1);
        if (!row) return;
        row->type.kind = TYPE_ARRAY;
        set_target(row, array->type.target);
        set_length(&row->type, lengths[--count]);
        set_target(array, &row->type);
    }
    set_length(&array->type, lengths[0]);
}

static void describe(DwarfDeclarations *reader, DwarfType *described, const DwarfEntry *entry,
                     int depth) {
    DwarfUnit *unit = described->place.unit;
    DataType *type = &described->type;
    type->name = entry_plain_name(unit, entry, reader->parser);
    type->kind = kind_of(unit, entry, type->name);
    type->size = entry_number(entry, AT_BYTE_SIZE);
    type->is_declaration = type_has_members(type) && entry_number(entry, AT_DECLARATION);
    type->is_bare = !unit_is_c(unit);
    if (type->kind == TYPE_QUALIFIED) type->name = qualifier_of(entry->tag);
    if (type->kind == TYPE_FUNCTION) type->name = NULL;
    /* A type that is not read must not be spelled as `void`. */
    if (type->kind == TYPE_VOID && !type->name)
        type->name = entry->tag == DW_TAG_array_type ? "array" : "?";
    if (type->kind >= TYPE_POINTER && !type_has_members(type))
        set_target(described, read_target(reader, unit, entry, depth));
    if (type->kind == TYPE_ARRAY) read_dimensions(reader, described);

    /* Compilers may leave out a pointer's size. One to a member function is two words. */
    bool is_to_member = entry->tag == DW_TAG_ptr_to_member_type;
    if (!type->size && (is_to_member || type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE))
        type->size = unit->encoding.address_size;
    if (is_to_member) {
        type->name = "pointer to member";
        described->qualified_name = type->name;
        if (read_target(reader, unit, entry, depth)->kind == TYPE_FUNCTION)
            type->size = 2 * unit->encoding.address_size;
    }
}

static const DataType *read_type(DwarfDeclarations *reader, EntryPlace place, DwarfEntry *entry,
                                 int depth) {
    if (!place.unit || depth == MAX_TYPE_CHAIN) return &void_type.type;
    /* A stub stands for what a type unit defines. */
    if (entry_has(entry, AT_SIGNATURE)) {
        DwarfEntry whole;
        EntryPlace defined =
            declarations_follow(reader, place.unit, entry->values[AT_SIGNATURE], &whole);
        if (defined.unit) return read_type(reader, defined, &whole, depth + 1);
    }
    uint64_t key = (uintptr_t)(place.unit->start + place.offset);
    MapValue *slot = map_find(&reader->types, key);
    if (slot) return slot->pointer;

    /* It enters the map only once it is whole, so no chain of targets can be a cycle. */
    DwarfType *type = arena_new(&reader->base.arena, DwarfType, 1);
    if (!type) return &void_type.type;
    type->place = place;
    describe(reader, type, entry, depth + 1);
    slot = map_insert(&reader->types, key, NULL);
    if (declarations_check(reader, slot)) slot->pointer = type;
    return &type->type;
}

const DataType *dwarf_type_at(DwarfDeclarations *reader, EntryPlace place) {
    DwarfEntry entry;
    if (!place.unit || !unit_read_entry(place.unit, place.offset, reader->parser, &entry))
        return &void_type.type;
    return read_type(reader, place, &entry, 0);
}

const DataType *dwarf_type_of(DwarfDeclarations *reader, DwarfUnit *unit, const DwarfEntry *entry) {
    return read_target(reader, unit, entry, 0);
}
