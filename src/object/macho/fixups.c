#include "object/macho/fixups.h"

/* A lazy pointer may be listed as an indirect symbol, a bind, a weak bind and a rebase. */
#define MOST_FIXUPS_PER_POINTER 4

uint32_t fixups_add_import(Fixups *fixups, const char *name) {
    fixups->failed |= !array_push(&fixups->imports, name ? name : "");
    return macho_import_target(fixups->macho, fixups->imports.count - 1);
}

bool fixups_read_pointer(const Fixups *fixups, size_t segment, uint64_t offset, uint64_t *stored) {
    const MachoFile *macho = fixups->macho;
    if (segment >= macho->numbered_segment_count) return false;
    const ObjectSegment *mapping = &macho->numbered_segments[segment];
    Cursor pointer = macho_cursor(
        str_take(str_skip(macho->object.image, mapping->offset), mapping->file_size), offset);
    *stored = cursor_u64(&pointer);
    return !pointer.failed;
}

static bool add_at(Fixups *fixups, uint64_t address, uint32_t target, uint64_t addend) {
    if (fixups->room == 0 || fixups->failed) return false;
    fixups->room--;
    /* arm64 ignores an address's top byte, and C++ keeps a flag there in a pointer to a type's
     * name. */
    if (!target) addend &= UINT64_MAX >> 8;
    ObjectRelocation fixup = {address, target ? MACHO_BIND : MACHO_REBASE, target, (int64_t)addend};
    fixups->failed = !array_push(&fixups->all, fixup);
    return !fixups->failed;
}

bool fixups_add(Fixups *fixups, size_t segment, uint64_t offset, uint32_t target, uint64_t addend) {
    return add_at(fixups, fixups->macho->numbered_segments[segment].address + offset, target,
                  addend);
}

/* The table of indirect symbols names each slot, in files of any age. */
static void add_slots(Fixups *fixups) {
    const MachoFile *macho = fixups->macho;
    for (size_t i = 0; i < macho->header_count; i++) {
        const ObjectSection *section = &macho->object.sections[i];
        size_t count = section->role == SECTION_SLOTS ? section->bytes.size / POINTER_SIZE : 0;
        for (size_t slot = 0; slot < count; slot++) {
            uint32_t target = macho_indirect_target(macho, &macho->sections[i], slot);
            if (target && !add_at(fixups, section->address + slot * POINTER_SIZE, target, 0))
                return;
        }
    }
}

/* Of those for one place, the first counts. So names come before rebases, which for a lazy pointer
 * only lead to the code that binds it. */
bool macho_load_fixups(ObjectFile *file) {
    if (file->is_relocatable || !file->is_64_bit) return true;
    MachoFile *macho = (MachoFile *)file;
    Fixups fixups = {macho, .room = file->image.size / POINTER_SIZE * MOST_FIXUPS_PER_POINTER};
    add_slots(&fixups);
    fixups_run_opcodes(&fixups);
    fixups_follow_chains(&fixups);
    RelocationTable table = {.symbols = &macho->targets,
                             fixups.all.count,
                             .has_addends = true,
                             .unpacked =
                                 arena_copy(&file->arena, fixups.all.items, fixups.all.count)};
    macho->imports = arena_copy(&file->arena, fixups.imports.items, fixups.imports.count);
    file->relocation_tables = arena_copy(&file->arena, &table, 1);
    bool whole = !fixups.failed && !file->arena.failed;
    if (whole) macho->targets.count += fixups.imports.count;
    file->relocation_table_count = whole;
    array_deinit(&fixups.all);
    array_deinit(&fixups.imports);
    return whole;
}
