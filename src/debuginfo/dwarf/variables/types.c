#include "debuginfo/dwarf/variables/types.h"

#include "debuginfo/dwarf/tree.h"

/* The most typedefs, qualifiers and arrays that are followed to reach a type's size. This stops a
 * cycle. */
#define MAX_TYPE_CHAIN 64

static bool is_number(const DwarfEntry *entry, AttributeId id) {
    return entry_value(entry, id).kind == VALUE_NUMBER;
}

static uint64_t element_count(DwarfUnit *unit, uint64_t array_offset, DwarfParser *parser) {
    uint64_t count = 1;
    for (TreeWalk walk = tree_walk_from(unit, array_offset, parser); tree_walk_next(&walk);) {
        if (walk.depth != 1 || walk.abbrev->tag != DW_TAG_subrange_type) continue;
        DwarfEntry range;
        tree_walk_read(&walk, &range);
        if (is_number(&range, AT_ELEMENT_COUNT)) count *= entry_number(&range, AT_ELEMENT_COUNT);
        else if (is_number(&range, AT_UPPER_BOUND))
            count *=
                entry_number(&range, AT_UPPER_BOUND) - entry_number(&range, AT_LOWER_BOUND) + 1;
    }
    return count;
}

/* Compilers may leave out a pointer's size. One to a member function is two words. */
static uint64_t words_in_pointer(DwarfUnit *unit, const DwarfEntry *type, DwarfParser *parser) {
    DwarfEntry member;
    switch (type->tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: return 1;
    case DW_TAG_ptr_to_member_type:
        return 1U + (unit_follow(unit, entry_value(type, AT_TYPE), parser, &member) &&
                     member.tag == DW_TAG_subroutine_type);
    default: return 0;
    }
}

bool variable_size(DwarfUnit *unit, const DwarfEntry *variable, DwarfParser *parser,
                   uint64_t *size) {
    DwarfValue reference;
    unit = entry_inherit(unit, variable, AT_TYPE, parser, &reference);
    uint64_t count = 1;
    for (int links = 0; unit; links++) {
        if (links == MAX_TYPE_CHAIN)
            return unit_fail(unit, DEBUG_INFO, unit->offset, "types form a cycle");
        DwarfEntry type;
        if (!(unit = unit_follow(unit, reference, parser, &type))) break;
        uint64_t words = words_in_pointer(unit, &type, parser);
        if (is_number(&type, AT_BYTE_SIZE) || words) {
            *size = count * (is_number(&type, AT_BYTE_SIZE) ? entry_number(&type, AT_BYTE_SIZE)
                                                            : words * unit->encoding.address_size);
            return true;
        }
        uint64_t base = reference.kind == VALUE_UNIT_REFERENCE ? 0 : unit->offset;
        if (type.tag == DW_TAG_array_type)
            count *= element_count(unit, reference.number - base, parser);
        reference = entry_value(&type, AT_TYPE);
    }
    return false;
}
