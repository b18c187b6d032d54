/* The sections of an ELF file that say where its functions are. */
#include "object/elf/file.h"

static uint32_t add_31_bits(uint32_t place, uint32_t word) {
    return place + (uint32_t)((int32_t)(word << 1) >> 1);
}

/* An entry of .ARM.extab that names a personality routine has the unwinding instructions next, the
 * first byte of which counts their further words, and then the call sites. */
static uint32_t find_arm_exception_table(const ObjectFile *file, uint32_t entry) {
    Cursor words = object_cursor(file, object_bytes_at(file, entry));
    return cursor_u32(&words) >> 31 || words.failed ? 0
                                                    : entry + 8 + 4 * (cursor_u32(&words) >> 24);
}

/* "Exception Handling ABI for the Arm Architecture": each entry of the index is a function's
 * distance, then a word about its frame. A linker drops an entry that says the same as the one
 * before, so the next entry is not where a function ends. It also adds entries that say "can't
 * unwind" where some code ends, which need not be where a function starts. */
static bool add_unwind_index(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions) {
    enum { CANT_UNWIND = 1 };
    uint32_t place = (uint32_t)section->address;
    for (Cursor index = object_cursor(file, section->bytes); cursor_left(&index) >= 8; place += 8) {
        DeclaredFunction function = {.address = add_31_bits(place, cursor_u32(&index)) & ~1U};
        uint32_t frame = cursor_u32(&index);
        if (frame == CANT_UNWIND) continue;
        if (frame >> 31 == 0)
            function.exception_table =
                find_arm_exception_table(file, add_31_bits(place + 4, frame));
        if (!array_push(functions, function)) return false;
    }
    return true;
}

bool elf_find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    const ObjectSection *frames = object_section_named(file, ".eh_frame");
    const ObjectSection *go = object_section_named(file, ".gopclntab");
    if (!go) go = object_section_named(file, ".data.rel.ro.gopclntab");
    const ObjectSection *index =
        file->machine == MACHINE_ARM ? elf_section_of_type(file, SHT_ARM_EXIDX) : NULL;
    return (!index || add_unwind_index(file, index, functions)) &&
           (!go || go_find_functions(file, go, object_section_named(file, ".text"), functions)) &&
           (!frames || eh_frame_find_functions(file, frames, functions));
}

/* Takes an array's pointers from the addends of its relocations. lld leaves the words themselves 0
 * when the loader has addends for them. */
static bool add_relocated_pointers(const ObjectFile *file, const ObjectSection *array,
                                   Addresses *addresses) {
    for (size_t i = 0; i < file->relocation_table_count; i++) {
        RelocationIterator entries = {.table = &file->relocation_tables[i]};
        for (const ObjectRelocation *entry; (entry = relocation_next(&entries));)
            if (entry->address - array->address < array->size && !entry->symbol &&
                !array_push(addresses, (uint64_t)entry->addend))
                return false;
    }
    return true;
}

static bool add_pointers(const ObjectFile *file, const ObjectSection *array, Addresses *addresses) {
    for (Cursor words = object_cursor(file, array->bytes); cursor_left(&words);) {
        uint64_t word = object_word(file, &words);
        if (!word) return add_relocated_pointers(file, array, addresses);
        if (!array_push(addresses, word)) return false;
    }
    return true;
}

static bool add_dynamic_entries(const ObjectFile *file, const ObjectSection *section,
                                Addresses *addresses) {
    for (Cursor tags = object_cursor(file, section->bytes); cursor_left(&tags);) {
        uint64_t tag = object_word(file, &tags), value = object_word(file, &tags);
        if ((tag == DT_INIT || tag == DT_FINI) && !array_push(addresses, value)) return false;
    }
    return true;
}

bool elf_find_entry_points(const ObjectFile *file, Addresses *addresses) {
    bool whole = array_push(addresses, file->entry);
    for (size_t i = 0; whole && i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        uint32_t type = elf_section(file, section)->type;
        if (type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY || type == SHT_PREINIT_ARRAY)
            whole = add_pointers(file, section, addresses);
        else if (type == SHT_DYNAMIC) whole = add_dynamic_entries(file, section, addresses);
    }
    return whole;
}
