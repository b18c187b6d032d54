#include "stacktrace/locate/calls.h"

bool is_code_address(const ObjectFile *file, uint64_t address) {
    const ObjectSection *section = object_section_at(file, address);
    return section && section->is_code;
}

static uint32_t last_word(Str code) {
    Cursor cursor = cursor_over(code.data + code.size - 4, 4, false);
    return cursor_u32(&cursor);
}

/* The size of `FF /2`, from its ModRM and SIB bytes. */
static size_t x86_indirect_call_size(uint8_t modrm, uint8_t sib) {
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3) return 2;
    size_t size = base == 4 ? 3 : 2;
    if (base == 4) base = sib & 7;
    return size + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

/* x86 can't be decoded backwards, so this is true of any bytes that read as a call. */
static bool ends_with_x86_call(const ObjectFile *file, Str code, uint64_t end) {
    const uint8_t *after = (const uint8_t *)code.data + code.size;
    if (code.size >= 5 && after[-5] == 0xe8 &&
        is_code_address(file, end + (uint64_t)(int32_t)last_word(code) - file->is_relocatable))
        return true;
    for (size_t size = 2; size <= MIN(code.size, 7); size++) {
        const uint8_t *start = after - size;
        if (start[0] == 0xff && (start[1] & 0x38) == 0x10 &&
            x86_indirect_call_size(start[1], size > 2 ? start[2] : 0) == size)
            return true;
    }
    return false;
}

/* BL, or BLR with or without pointer authentication. */
static bool ends_with_aarch64_call(Str code, uint64_t end) {
    if (end % 4 || code.size < 4) return false;
    uint32_t word = last_word(code);
    return (word & 0xfc000000) == 0x94000000 || (word & 0xfefff000) == 0xd63f0000;
}

unsigned call_evidence_bits(const ObjectFile *file) {
    if (file->machine == MACHINE_X86_64 || file->machine == MACHINE_I386) return 5;
    return file->machine == MACHINE_AARCH64 ? 3 : 0;
}

CallEvidence call_before(const ObjectFile *file, uint64_t address) {
    const ObjectSection *section = object_section_at(file, address - 1);
    if (!section || !section->is_code || section->compression || !call_evidence_bits(file) ||
        section->bytes.size < address - section->address)
        return CALL_UNKNOWN;
    Str code = str_take(section->bytes, address - section->address);
    bool is_call = file->machine == MACHINE_AARCH64 ? ends_with_aarch64_call(code, address)
                                                    : ends_with_x86_call(file, code, address);
    return is_call ? CALL_PRESENT : CALL_ABSENT;
}
