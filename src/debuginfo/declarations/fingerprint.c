#include "debuginfo/declarations/fingerprint.h"

#include "debuginfo/declarations/reader.h"

/* Damage can make a struct a member of itself. */
#define MOST_ANONYMOUS_STRUCTS 256

/* Compilers spell the names of types differently, so only the kinds of members' types count. */
static uint64_t hash_members(DeclarationReader *reader, const DataType *type, unsigned *budget) {
    type = type_complete(reader, type);
    uint64_t hash = hash_combine(type->kind, type->size);
    for (uint32_t i = 0; i < type->member_count; i++) {
        const TypeMember *member = &type->members[i];
        const DataType *stripped = type_strip(member->type);
        hash = hash_combine(hash, hash_str(str_of(member->name)));
        hash = hash_combine(hash, 8 * member->offset + member->bit_offset);
        hash = hash_combine(hash, (uint64_t)member->bit_size << 8 | stripped->kind);
        if (!type_has_members(member->type) || member->type->name || !*budget) continue;
        --*budget;
        hash = hash_combine(hash, hash_members(reader, stripped, budget));
    }
    return hash;
}

uint64_t type_fingerprint(DeclarationReader *reader, const DataType *type) {
    Buffer name = {0};
    type_append_name(reader, type, &name);
    uint64_t hash = hash_str(buffer_view(&name));
    reader->arena.failed |= name.failed;
    buffer_deinit(&name);
    return hash_combine(hash, hash_members(reader, type, &(unsigned){MOST_ANONYMOUS_STRUCTS}));
}
