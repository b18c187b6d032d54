/* Entries are decoded and not counted, since their order and size differ between linkers and with
 * their options, and not every relocation in .rela.plt has one. */
#include "object/elf/plt.h"

static uint64_t sign_extend(uint64_t value, unsigned bits) {
    return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

/* Steps over the next instruction word if its bits under `mask` are `bits`. `word` may be NULL. */
static bool take_word(Cursor *code, uint32_t mask, uint32_t bits, uint32_t *word) {
    Cursor after = *code;
    uint32_t found = cursor_u32(&after);
    if (after.failed || (found & mask) != bits) return false;
    if (word) *word = found;
    *code = after;
    return true;
}

static bool take_exact(Cursor *code, uint32_t word) {
    return take_word(code, UINT32_MAX, word, NULL);
}

static bool take_bytes(Cursor *code, Str bytes) {
    bool is_there = cursor_left(code) >= bytes.size && !memcmp(code->at, bytes.data, bytes.size);
    if (is_there) cursor_skip(code, bytes.size);
    return is_there;
}

static bool take_endbr(Cursor *code) {
    return take_bytes(code, STR("\xf3\x0f\x1e\xfa")) || take_bytes(code, STR("\xf3\x0f\x1e\xfb"));
}

/* An entry being read. */
typedef struct {
    Cursor code;
    const uint8_t *start;
    uint64_t address;
} PltReader;

static size_t size_read(const PltReader *reader) {
    return (size_t)(reader->code.at - reader->start);
}

static uint64_t next_address(const PltReader *reader) {
    return reader->address + size_read(reader);
}

static PltEntry finish(const PltReader *reader, uint64_t slot, size_t room) {
    if (reader->code.failed) return (PltEntry){0};
    return (PltEntry){slot, size_read(reader), MAX(room, size_read(reader))};
}

/*  [endbr64]  [mov $index, %r11d (mold)]  [bnd] jmp *slot(%rip)
 *  mov slot(%rip), %r11 (lld's retpolines) */
static PltEntry decode_x86_64(PltReader *reader) {
    Cursor *code = &reader->code;
    take_endbr(code);
    if (take_bytes(code, STR("\x41\xbb"))) cursor_skip(code, 4);
    take_bytes(code, STR("\xf2"));
    bool is_retpoline = take_bytes(code, STR("\x4c\x8b\x1d"));
    if (!is_retpoline && !take_bytes(code, STR("\xff\x25"))) return (PltEntry){0};
    uint64_t distance = sign_extend(cursor_u32(code), 32);
    return finish(reader, next_address(reader) + distance, is_retpoline ? 32 : 16);
}

/*  [endbr32]  [mov $offset, %ecx (mold)]  jmp *slot, or jmp *offset(%ebx)
 *  push %eax;  mov slot, %eax, or mov offset(%ebx), %eax (lld's retpolines) */
static PltEntry decode_i386(PltReader *reader, uint64_t got) {
    Cursor *code = &reader->code;
    take_endbr(code);
    if (take_bytes(code, STR("\xb9"))) cursor_skip(code, 4);
    if (take_bytes(code, STR("\xff\x25"))) return finish(reader, cursor_u32(code), 16);
    if (take_bytes(code, STR("\xff\xa3"))) return finish(reader, got + cursor_u32(code), 16);
    if (take_bytes(code, STR("\x50\xa1"))) return finish(reader, cursor_u32(code), 32);
    if (take_bytes(code, STR("\x50\x8b\x83"))) return finish(reader, got + cursor_u32(code), 32);
    return (PltEntry){0};
}

/*  [bti c]  adrp x16, slot;  ldr x17, [x16, :lo12:slot];  [add x16, ...]  [autia1716]  br x17 */
static PltEntry decode_aarch64(PltReader *reader) {
    Cursor *code = &reader->code;
    take_exact(code, 0xd503245f);
    uint64_t page = next_address(reader) & ~0xfffULL;
    uint32_t adrp, load;
    if (!take_word(code, 0x9f00001f, 0x90000010, &adrp) ||
        !take_word(code, 0xffc003ff, 0xf9400211, &load))
        return (PltEntry){0};
    take_word(code, 0xffc003ff, 0x91000210, NULL);
    take_exact(code, 0xd503219f);
    if (!take_exact(code, 0xd61f0220)) return (PltEntry){0};
    page += sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21) << 12;
    return finish(reader, page + (load >> 10 & 0xfff) * 8ULL, size_read(reader) > 16 ? 24 : 16);
}

static uint32_t arm_immediate(uint32_t word) {
    uint32_t value = word & 0xff, rotation = 2 * (word >> 8 & 0xf);
    return value >> rotation | value << (-rotation & 31);
}

/* Thumb's `movw ip, #value` or `movt ip, #value`. */
static bool take_thumb_move(Cursor *code, uint16_t opcode, uint32_t *value) {
    uint32_t first = cursor_u16(code), second = cursor_u16(code);
    *value = (first & 0xf) << 12 | (first & 0x400) << 1 | (second & 0x7000) >> 4 | (second & 0xff);
    return (first & 0xfbf0) == opcode && (second & 0x8f00) == 0x0c00;
}

/*  movw ip, #low;  movt ip, #high;  add ip, pc;  ldr.w pc, [ip] */
static PltEntry decode_thumb(PltReader reader) {
    Cursor *code = &reader.code;
    uint32_t low, high;
    if (!take_thumb_move(code, 0xf240, &low) || !take_thumb_move(code, 0xf2c0, &high) ||
        cursor_u16(code) != 0x44fc || cursor_u16(code) != 0xf8dc || cursor_u16(code) != 0xf000)
        return (PltEntry){0};
    return finish(&reader, reader.address + 12 + (high << 16 | low), 16);
}

/*  add ip, pc, #a;  add ip, ip, #b...;  ldr pc, [ip, #c]!
 *  ldr ip, 1f;  add ip, ip, pc;  ldr pc, [ip];  1: .word distance
 * Either may follow Thumb's `bx pc; nop`. */
static PltEntry decode_arm(PltReader *reader, bool big_endian_data) {
    PltEntry thumb = decode_thumb(*reader);
    if (thumb.size) return thumb;
    Cursor *code = &reader->code;
    take_word(code, code->big_endian ? 0xffff0000 : 0xffff, code->big_endian ? 0x47780000 : 0x4778,
              NULL);
    uint64_t slot = next_address(reader) + 8;
    uint32_t word;
    if (take_word(code, 0xfffff000, 0xe28fc000, &word)) {
        slot += arm_immediate(word);
        for (int i = 0; i < 2 && take_word(code, 0xfffff000, 0xe28cc000, &word); i++)
            slot += arm_immediate(word);
        if (!take_word(code, 0xfffff000, 0xe5bcf000, &word)) return (PltEntry){0};
        return finish(reader, slot + (word & 0xfff), 16);
    }
    if (!take_exact(code, 0xe59fc004) || !take_exact(code, 0xe08cc00f) ||
        !take_exact(code, 0xe59cf000))
        return (PltEntry){0};
    code->big_endian = big_endian_data;
    return finish(reader, slot + 4 + cursor_u32(code), 16);
}

/*  auipc t3, %pcrel_hi(slot);  ld or lw t3, %pcrel_lo(slot)(t3);  jalr t1, t3 */
static PltEntry decode_riscv(PltReader *reader) {
    Cursor *code = &reader->code;
    uint32_t high, load;
    if (!take_word(code, 0xfff, 0xe17, &high) || !take_word(code, 0xfefff, 0xe2e03, &load) ||
        !take_exact(code, 0xe0367))
        return (PltEntry){0};
    uint64_t distance = sign_extend(high & 0xfffff000, 32) + sign_extend(load >> 20, 12);
    return finish(reader, reader->address + distance, 16);
}

/*  pcaddu12i $t3, high;  ld.d or ld.w $t3, $t3, low;  jirl $t1, $t3, 0 */
static PltEntry decode_loongarch(PltReader *reader) {
    Cursor *code = &reader->code;
    uint32_t high, load;
    if (!take_word(code, 0xfe00001f, 0x1c00000f, &high) ||
        !take_word(code, 0xff8003ff, 0x288001ef, &load) || !take_exact(code, 0x4c0001ed))
        return (PltEntry){0};
    uint64_t distance = (sign_extend(high >> 5, 20) << 12) + sign_extend(load >> 10, 12);
    return finish(reader, reader->address + distance, 16);
}

/*  larl %r1, slot;  lg %r1, 0(%r1) */
static PltEntry decode_s390x(PltReader *reader) {
    Cursor *code = &reader->code;
    if (!take_bytes(code, STR("\xc0\x10"))) return (PltEntry){0};
    uint64_t slot = reader->address + 2 * sign_extend(cursor_u32(code), 32);
    return take_bytes(code, STR("\xe3\x10\x10\0\0\x04")) ? finish(reader, slot, 32) : (PltEntry){0};
}

static PltEntry decode(const ObjectFile *file, PltReader *reader) {
    switch (file->machine) {
    case MACHINE_X86_64: return decode_x86_64(reader);
    case MACHINE_I386: return decode_i386(reader, file->got_address);
    case MACHINE_AARCH64: return decode_aarch64(reader);
    case MACHINE_ARM: return decode_arm(reader, file->big_endian);
    case MACHINE_RISCV: return decode_riscv(reader);
    case MACHINE_LOONGARCH: return decode_loongarch(reader);
    case MACHINE_S390: return decode_s390x(reader);
    default: return (PltEntry){0};
    }
}

PltEntry plt_decode(const ObjectFile *file, uint64_t address, Str code) {
    Cursor cursor = cursor_over(code.data, code.size, file->variant.big_endian_code);
    PltEntry entry = decode(file, &(PltReader){cursor, cursor.at, address});
    if (!file->is_64_bit) entry.slot = (uint32_t)entry.slot;
    return entry;
}

/*  endbr;  push $index */
bool plt_is_lazy_part(const ObjectFile *file, Str code) {
    Cursor cursor = object_cursor(file, code);
    return (file->machine == MACHINE_X86_64 || file->machine == MACHINE_I386) &&
           take_endbr(&cursor) && take_bytes(&cursor, STR("\x68"));
}
