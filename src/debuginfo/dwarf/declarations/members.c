/* The members of a struct, union or class (section 5.7), and the parameters of a function. */
#include "debuginfo/dwarf/declarations/reader.h"

typedef struct {
    DwarfDeclarations *reader;
    DwarfUnit *unit;
    ARRAY(TypeMember) members;
    ARRAY(VirtualMethod) methods;
    const DataType *argument; /* a template's first, if `wants_argument` */
    bool wants_argument;
} MemberList;

/* A constant, or an expression of one operation that yields one. */
static bool read_constant(const DwarfUnit *unit, DwarfValue value, uint8_t operation,
                          uint64_t *number) {
    *number = value.kind == VALUE_NUMBER ? value.number : 0;
    if (value.kind != VALUE_BLOCK) return true;
    Cursor cursor = cursor_over(value.bytes, value.extra, unit->dwarf->image.big_endian);
    if (cursor_u8(&cursor) != operation) return false;
    *number = cursor_uleb(&cursor);
    return !cursor.failed && cursor_left(&cursor) == 0;
}

/* Before DWARF 4, a bit-field's place counts from the most significant bit of a word. */
static void place_bit_field(const MemberList *list, const DwarfEntry *entry, TypeMember *member) {
    uint64_t size = entry_number(entry, AT_BIT_SIZE);
    uint64_t bit = 8 * member->offset + entry_number(entry, AT_DATA_BIT_OFFSET);
    if (entry_has(entry, AT_BIT_OFFSET)) {
        uint64_t from_top = entry_number(entry, AT_BIT_OFFSET);
        uint64_t word = entry_has(entry, AT_BYTE_SIZE) ? entry_number(entry, AT_BYTE_SIZE)
                                                       : type_strip(member->type)->size;
        bit += list->unit->dwarf->image.big_endian ? from_top : 8 * word - from_top - size;
    }
    member->offset = bit / 8;
    member->bit_offset = (uint32_t)(bit % 8);
    member->bit_size = (uint32_t)size;
}

static void add_member(MemberList *list, const DwarfEntry *entry, MemberKind kind) {
    /* Before DWARF 5, a static member is a member that is only declared. */
    if (entry_number(entry, AT_DECLARATION)) return;
    DwarfDeclarations *reader = list->reader;
    TypeMember member = {kind,
                         entry_plain_name(list->unit, entry, reader->parser),
                         dwarf_type_of(reader, list->unit, entry),
                         0,
                         0,
                         0};
    if (!read_constant(list->unit, entry_value(entry, AT_MEMBER_LOCATION), DW_OP_plus_uconst,
                       &member.offset)) {
        if (kind != MEMBER_BASE) return;
        member.kind = MEMBER_VIRTUAL_BASE;
    }
    place_bit_field(list, entry, &member);
    Str name = str_of(member.name);
    if (str_starts_with(name, "_vptr") && entry_number(entry, AT_ARTIFICIAL))
        member = (TypeMember){MEMBER_VTABLE, "vptr", member.type, member.offset, 0, 0};
    if (kind == MEMBER_DISCRIMINANT && !name.size) member.name = "discriminant";
    /* rustc calls a tuple's fields __0, __1 and so on. */
    if (list->unit->language == DW_LANG_Rust && name.size > 2 && str_starts_with(name, "__") &&
        is_digit(name.data[2]))
        member.name += 2;
    declarations_check(reader, array_push(&list->members, member));
}

static void add_method(MemberList *list, const DwarfEntry *entry) {
    uint64_t slot;
    const char *name = NULL;
    if (entry_has(entry, AT_VTABLE_SLOT) &&
        read_constant(list->unit, entry->values[AT_VTABLE_SLOT], DW_OP_constu, &slot))
        name = entry_plain_name(list->unit, entry, list->reader->parser);
    /* A destructor has two slots, and clang gives 0 for both. */
    if (!name || *name == '~') return;
    declarations_check(list->reader,
                       array_push(&list->methods, (VirtualMethod){name, (uint32_t)slot}));
}

static void add_argument(MemberList *list, const DwarfEntry *entry) {
    if (list->wants_argument && !list->argument)
        list->argument = dwarf_type_of(list->reader, list->unit, entry);
}

/* libstdc++ keeps the value of a list's, a map's or a set's node in raw bytes of its size. */
static bool is_raw_storage(const DataType *type) {
    Str name = str_of(type->name);
    return str_starts_with(name, "__aligned_membuf<") || str_starts_with(name, "__aligned_buffer<");
}

/* A Rust enum has a variant part. Its members are the discriminant, and one for each variant. */
static void read_children(MemberList *list, uint32_t offset) {
    bool is_in_variants = false;
    for (TreeWalk walk = tree_walk_from(list->unit, offset, list->reader->parser);
         tree_walk_next(&walk);) {
        uint16_t tag = walk.abbrev->tag;
        if (walk.depth == 1) is_in_variants = tag == DW_TAG_variant_part;
        if (walk.depth == 0 || (walk.depth > 1 && !is_in_variants)) continue;
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (tag == DW_TAG_subprogram) add_method(list, &entry);
        else if (tag == DW_TAG_template_type_parameter) add_argument(list, &entry);
        else if (tag == DW_TAG_inheritance) add_member(list, &entry, MEMBER_BASE);
        else if (tag != DW_TAG_member && tag != DW_TAG_formal_parameter) continue;
        else if (walk.depth == 1) add_member(list, &entry, MEMBER_FIELD);
        else add_member(list, &entry, walk.depth == 2 ? MEMBER_DISCRIMINANT : MEMBER_VARIANT);
    }
}

static void read_members(DwarfDeclarations *reader, DwarfType *described) {
    MemberList list = {.reader = reader,
                       .unit = described->place.unit,
                       .wants_argument = is_raw_storage(&described->type)};
    read_children(&list, described->place.offset);
    DataType *type = &described->type;
    if (list.argument && list.members.count == 1 && type_strip(list.argument)->size == type->size)
        list.members.items[0].type = list.argument;
    type->members = arena_copy(&reader->base.arena, list.members.items, list.members.count);
    type->methods = arena_copy(&reader->base.arena, list.methods.items, list.methods.count);
    type->member_count = type->members ? (uint32_t)list.members.count : 0;
    type->method_count = type->methods ? (uint32_t)list.methods.count : 0;
    array_deinit(&list.members);
    array_deinit(&list.methods);
}

const DataType *dwarf_complete_type(DeclarationReader *base, const DataType *type) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    DwarfType *described = (DwarfType *)type;
    if (described->completed) return described->completed;
    described->completed = type;
    if (!type->is_declaration) {
        read_members(reader, described);
        return type;
    }
    const DataType *defined = dwarf_type_at(reader, dwarf_find_definition(reader, described));
    if (type_has_members(defined) && !defined->is_declaration)
        described->completed = dwarf_complete_type(base, defined);
    return described->completed;
}
