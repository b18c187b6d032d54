/* The jumps that a linker writes among the code: to an import through its slot, and in an
 * incremental link to each of the image's own functions, so that it can move them. Nothing lists
 * either kind, so they are known by their shape. */
#include "object/pe/file.h"

enum { X86_THUNK_SIZE = 6, X86_JUMP_SIZE = 5, ARM64_THUNK_SIZE = 12 };
/* `add x16, x16, #0` and `ldr x16, [x16]` */
#define ARM64_ADD 0x91000210
#define ARM64_LOAD 0xf9400210

/* The address that `adrp x16; SECOND; br x16` puts together, or 0 if the code is not that. */
static uint64_t decode_arm64(uint64_t address, Str code, uint32_t second) {
    uint32_t page = pe_u32_at(code, 0), low = pe_u32_at(code, 4);
    if ((page & 0x9f00001f) != 0x90000010 || (low & 0xffc003ff) != second ||
        pe_u32_at(code, 8) != 0xd61f0200)
        return 0;
    int64_t pages = (int32_t)((page >> 5 << 13) | (page >> 29 & 3) << 11) >> 11;
    return (address & ~0xfffULL) + ((uint64_t)pages << 12) +
           ((low >> 10 & 0xfff) << (second == ARM64_LOAD ? 3 : 0));
}

static uint64_t add_distance(uint64_t address, uint32_t distance) {
    return address + (uint64_t)(int64_t)(int32_t)distance;
}

/* ---- Incremental links ---- */

static size_t jump_size(const ObjectFile *file) {
    return file->machine == MACHINE_AARCH64 ? ARM64_THUNK_SIZE : X86_JUMP_SIZE;
}

/* Where a direct jump leads, or 0. */
static uint64_t decode_jump(const ObjectFile *file, uint64_t address) {
    Str code = object_bytes_at(file, address);
    if (file->machine == MACHINE_AARCH64) return decode_arm64(address, code, ARM64_ADD);
    if (code.size < X86_JUMP_SIZE || code.data[0] != '\xe9') return 0;
    return add_distance(address + X86_JUMP_SIZE, pe_u32_at(code, 1));
}

/* They start .text, after an entry that is left empty. */
void pe_find_incremental_thunks(PeFile *pe) {
    const ObjectFile *file = &pe->object;
    const ObjectSection *text = file->is_relocatable ? NULL : object_section_named(file, ".text");
    if (!text || !text->is_code) return;
    bool starts_empty = file->machine == MACHINE_AARCH64
                            ? !pe_u32_at(text->bytes, 0)
                            : str_starts_with(text->bytes, "\xcc\xcc\xcc\xcc\xcc");
    if (!starts_empty) return;
    pe->first_thunk = pe->end_of_thunks = text->address + jump_size(file);
    for (uint64_t to; (to = decode_jump(file, pe->end_of_thunks)) && object_section_at(file, to);)
        pe->end_of_thunks += jump_size(file);
}

uint64_t pe_follow_thunk(const ObjectFile *file, uint64_t address) {
    const PeFile *pe = pe_of(file);
    bool is_thunk = address >= pe->first_thunk && address < pe->end_of_thunks &&
                    (address - pe->first_thunk) % jump_size(file) == 0;
    return is_thunk ? decode_jump(file, address) : address;
}

/* ---- Imports ---- */

static int compare_with_slot(const void *key, const void *item) {
    return COMPARE(*(const uint64_t *)key, ((const ObjectRelocation *)item)->address);
}

/* The jump through an import's slot that `code` starts with. Its name is NULL if there is none. */
static ImportStub decode_import_jump(const ObjectFile *file, uint64_t address, Str code) {
    ImportStub stub = {address, .size = X86_THUNK_SIZE};
    if (file->machine == MACHINE_AARCH64) {
        stub.size = ARM64_THUNK_SIZE;
        stub.slot = decode_arm64(address, code, ARM64_LOAD);
    } else if (code.size >= X86_THUNK_SIZE && str_starts_with(code, "\xff\x25")) {
        stub.slot = file->is_64_bit ? add_distance(address + stub.size, pe_u32_at(code, 2))
                                    : pe_u32_at(code, 2);
    }
    const PeFile *pe = pe_of(file);
    const ObjectRelocation *slot =
        stub.slot ? bsearch(&stub.slot, pe->import_slots->unpacked, pe->import_slots->count,
                            sizeof *slot, compare_with_slot)
                  : NULL;
    if (slot) stub.name = pe->import_symbols[slot->symbol].name;
    return stub;
}

/* Whether code ends with padding, a return or a jump. If not, it runs on into the jump that follows
 * it, which is then a function's tail call. */
static bool stops(const ObjectFile *file, Str before) {
    if (before.size < X86_JUMP_SIZE) return before.size == 0;
    const uint8_t *end = (const uint8_t *)before.data + before.size;
    if (file->machine != MACHINE_AARCH64)
        return end[-1] == 0xcc || end[-1] == 0x90 || end[-1] == 0xc3 ||
               (end[-3] == 0xc2 && !end[-1]) || end[-5] == 0xe9;
    uint32_t last = pe_u32_at(before, before.size - 4);
    return !last || last >> 26 == 5 || last >> 24 == 0xd4 || (last & 0xffbffc1f) == 0xd61f0000;
}

/* GNU's tools end each thunk with two nops. */
static bool continues_thunks(const ObjectFile *file, uint64_t address, Str code) {
    if (str_consume(&code, "\x90\x90")) address += 2;
    return decode_import_jump(file, address, code).name != NULL;
}

static bool add_import_thunks(const ObjectFile *file, const ObjectSection *section,
                              ImportStubs *stubs) {
    /* A rare byte of the thunk, and its offset there: that of `jmp`, or of `br x16`. */
    bool is_arm64 = file->machine == MACHINE_AARCH64;
    const char mark = is_arm64 ? '\xd6' : '\x25';
    size_t lead = is_arm64 ? ARM64_THUNK_SIZE - 1 : 1, end_of_last = 0;
    Str code = section->bytes;
    for (size_t at = 0, found; (found = str_find_char(str_skip(code, at + lead), mark)) != STR_NONE;
         at++) {
        at += found;
        ImportStub stub = decode_import_jump(file, section->address + at, str_skip(code, at));
        if (!stub.name || at < end_of_last || pe_has_unwind_entry(file, stub.address, stub.address))
            continue;
        if (at != end_of_last && !stops(file, str_take(code, at)) &&
            !continues_thunks(file, stub.address + stub.size, str_skip(code, at + stub.size)))
            continue;
        if (!array_push(stubs, stub)) return false;
        end_of_last = at + stub.size;
    }
    return true;
}

bool pe_find_stubs(const ObjectFile *file, ImportStubs *stubs) {
    const PeFile *pe = pe_of(file);
    if (!object_load_relocations(file)) return false;
    for (uint64_t at = pe->first_thunk; at < pe->end_of_thunks; at += jump_size(file))
        if (!array_push(stubs, (ImportStub){at, jump_size(file), .target = decode_jump(file, at)}))
            return false;
    for (size_t i = 0; pe->import_slots && i < file->section_count; i++)
        if (file->sections[i].is_code && !add_import_thunks(file, &file->sections[i], stubs))
            return false;
    return true;
}
