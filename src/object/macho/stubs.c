/* Import stubs. The table of indirect symbols names each, and its code says which slot it uses. */
#include "object/macho/file.h"

#define ARM64_PAGE_SIZE 4096
#define ARM64_NOP 0xd503201f

/* jmp [rip + distance] */
static uint64_t find_x86_64_slot(uint64_t address, Cursor code) {
    if (cursor_u16(&code) != 0x25ff) return 0;
    return address + 6 + (uint64_t)(int32_t)cursor_u32(&code);
}

/* adrp x16, page; ldr x16, [x16, offset]. To sign with the slot's address, arm64e adds the offset.
 */
static uint64_t find_arm64_slot(uint64_t address, Cursor code) {
    uint32_t adrp = cursor_u32(&code), next = cursor_u32(&code);
    /* Where the slot is near, Apple's older linker leaves a nop and `ldr x16, slot`. */
    if (adrp == ARM64_NOP && next >> 24 == 0x58)
        return address + 4 + (uint64_t)((int32_t)(next << 8) >> 13) * 4;
    if ((adrp & 0x9f000000) != 0x90000000) return 0;
    int64_t pages = (int32_t)((adrp & 0x00ffffe0) << 8 | (adrp >> 29 & 3) << 11) >> 11;
    uint64_t page = (address / ARM64_PAGE_SIZE + (uint64_t)pages) * ARM64_PAGE_SIZE;
    uint64_t offset = next >> 10 & 0xfff;
    if ((next & 0xffc00000) == 0xf9400000) return page + offset * 8;
    return (next & 0xffc00000) == 0x91000000 ? page + offset : 0;
}

static bool add_section(const MachoFile *macho, size_t index, ImportStubs *stubs) {
    const ObjectSection *section = &macho->object.sections[index];
    const MachoSection *own = &macho->sections[index];
    for (size_t i = 0; own->stub_size && i < section->bytes.size / own->stub_size; i++) {
        ImportStub stub = {section->address + i * own->stub_size, .size = own->stub_size};
        Cursor code = macho_cursor(section->bytes, i * own->stub_size);
        stub.slot = macho->object.machine == MACHINE_X86_64 ? find_x86_64_slot(stub.address, code)
                                                            : find_arm64_slot(stub.address, code);
        const char *name =
            object_symbol(&macho->targets, macho_indirect_target(macho, own, i)).name;
        stub.name = *name ? name : NULL;
        if (stub.slot && !array_push(stubs, stub)) return false;
    }
    return true;
}

bool macho_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    const MachoFile *macho = macho_of(file);
    for (size_t i = 0; file->machine != MACHINE_UNKNOWN && i < macho->header_count; i++)
        if ((macho->sections[i].flags & SECTION_TYPE) == S_SYMBOL_STUBS &&
            !add_section(macho, i, stubs))
            return false;
    return true;
}
