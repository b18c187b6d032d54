/* The encodings are those of Intel's manual (volume 2), the Arm Architecture Reference Manual, and
 * the RISC-V unprivileged specification. */
#include "inputs/binary/functions/skim.h"

static Skimmed of_kind(SkimKind kind) {
    return (Skimmed){.kind = kind};
}

static Skimmed leading_to(SkimKind kind, uint64_t target) {
    return (Skimmed){target, kind, .has_target = true};
}

static uint32_t bits(uint32_t word, unsigned low, unsigned count) {
    return word >> low & ((1U << count) - 1);
}

static uint64_t extend(uint32_t value, unsigned width) {
    return (uint64_t)((int32_t)(value << (32 - width)) >> (32 - width));
}

static uint32_t read_word(Str code, size_t offset, bool big_endian) {
    Cursor cursor = cursor_over(code.data, code.size, big_endian);
    cursor_skip(&cursor, offset);
    return cursor_u32(&cursor);
}

/* i386's assemblers pad with `lea esi, [esi + 0]` and its like. */
static bool is_idle_lea(Str operands) {
    if (!str_consume(&operands, "\x76") && !str_consume(&operands, "\x74\x26") &&
        !str_consume(&operands, "\xb6") && !str_consume(&operands, "\xb4\x26") &&
        !str_consume(&operands, "\xbc\x27"))
        return false;
    while (operands.size && operands.data[0] == 0) operands = str_skip(operands, 1);
    return operands.size == 0;
}

/* `code` is exactly one instruction, which ends at `end`. */
static Skimmed skim_x86(const ObjectFile *file, uint64_t end, Str code) {
    const uint8_t *at = (const uint8_t *)code.data, *last = at + code.size - 1;
    while (at < last &&
           (*at == 0x66 || *at == 0x67 || *at == 0x2e || *at == 0x3e || *at == 0xf2 || *at == 0xf3))
        at++;
    bool has_rex = file->is_64_bit && at < last && *at >> 4 == 4;
    at += has_rex;
    size_t left = (size_t)(last - at);
    uint8_t next = left ? at[1] : 0;
    uint64_t near = end + extend(*last, 8);
    uint64_t number = left >= 4 ? extend(read_word(code, code.size - 4, false), 32) : 0;
    switch (*at) {
    case 0x00: return of_kind(next == 0 ? SKIM_FILLER : SKIM_OTHER);
    case 0xcc: return of_kind(SKIM_FILLER);
    case 0x90: return of_kind(has_rex || code.data[0] == '\xf3' ? SKIM_OTHER : SKIM_NOP);
    case 0xf4: return of_kind(SKIM_TRAP);
    case 0xc2:
    case 0xc3: return of_kind(SKIM_RETURN);
    case 0xe8: return left == 4 ? leading_to(SKIM_CALL, end + number) : of_kind(SKIM_CALL);
    case 0xe9: return left == 4 ? leading_to(SKIM_JUMP, end + number) : of_kind(SKIM_JUMP);
    case 0xeb: return leading_to(SKIM_JUMP, near);
    case 0xff:
        if (bits(next, 4, 2) == 1) return of_kind(SKIM_CALL);
        if (bits(next, 4, 2) != 2) return of_kind(SKIM_OTHER);
        return (Skimmed){.kind = SKIM_JUMP, .is_tail_call = next >> 6 != 3 && (next & 7) != 4};
    case 0x8d:
        if (!file->is_64_bit)
            return of_kind(is_idle_lea(str_skip(code, code.size - left)) ? SKIM_NOP : SKIM_OTHER);
        return (next & 0xc7) == 5 ? leading_to(SKIM_ADDRESS, end + number) : of_kind(SKIM_OTHER);
    case 0x0f:
        if (next >> 4 == 8 && left == 5) return leading_to(SKIM_BRANCH, end + number);
        if (next == 0x0b || next == 0xb9) return of_kind(SKIM_TRAP);
        return of_kind(next == 0x1f ? SKIM_NOP : SKIM_OTHER);
    default:
        if (*at >> 4 == 7 || *at >> 2 == 0xe0 >> 2) return leading_to(SKIM_BRANCH, near);
        if (*at >> 3 == 0xb8 >> 3 && left == 4 && file->has_fixed_address)
            return leading_to(SKIM_ADDRESS, (uint32_t)number);
        return of_kind(SKIM_OTHER);
    }
}

static Skimmed skim_aarch64(uint64_t address, Str code) {
    uint32_t word = read_word(code, 0, false), next = read_word(code, 4, false);
    if (word == 0xd503201f) return of_kind(SKIM_NOP);
    if (word == 0 || word == 0xd4d4d4d4) return of_kind(SKIM_FILLER);
    if (word >> 16 == 0 || word >> 21 == 0x6a1) return of_kind(SKIM_TRAP); /* udf, brk */
    if (bits(word, 26, 5) == 5)
        return leading_to(word >> 31 ? SKIM_CALL : SKIM_JUMP, address + (extend(word, 26) << 2));
    if (word >> 24 == 0x54 || bits(word, 25, 6) == 0x1a) /* b.cond, cbz */
        return leading_to(SKIM_BRANCH, address + (extend(word >> 5, 19) << 2));
    if (bits(word, 25, 6) == 0x1b) /* tbz */
        return leading_to(SKIM_BRANCH, address + (extend(word >> 5, 14) << 2));
    if (word >> 25 == 0x6b) { /* br, blr and ret, with or without authentication */
        uint32_t operation = bits(word, 21, 3);
        if (operation) return of_kind(operation == 1 ? SKIM_CALL : SKIM_RETURN);
        return (Skimmed){.kind = SKIM_JUMP, .is_tail_call = bits(word, 6, 4) == 8}; /* x16, x17 */
    }
    if ((word & 0xffc0001f) == 0x5500001f) return of_kind(SKIM_RETURN); /* retaasppc */
    if (bits(word, 24, 5) != 0x10) return of_kind(SKIM_OTHER);
    uint64_t distance = extend(bits(word, 5, 19) << 2 | bits(word, 29, 2), 21);
    if (word >> 31 == 0) return leading_to(SKIM_ADDRESS, address + distance);
    if (next >> 22 != 0x244 || bits(next, 5, 5) != bits(word, 0, 5)) return of_kind(SKIM_OTHER);
    uint64_t page = (address & ~0xfffULL) + (distance << 12); /* adrp, then add */
    return (Skimmed){page + bits(next, 10, 12), SKIM_ADDRESS, .size = 8, .has_target = true};
}

/* jal and jalr call if they keep the return address. Outlined code returns through t0. */
static SkimKind riscv_transfer(uint32_t link, uint32_t base) {
    return link ? SKIM_CALL : base == 1 || base == 5 ? SKIM_RETURN : SKIM_JUMP;
}

static Skimmed skim_compressed_riscv(const ObjectFile *file, uint64_t address, uint32_t half) {
    uint32_t operation = bits(half, 13, 3), sign = bits(half, 12, 1);
    if (half <= 1) return of_kind(half ? SKIM_NOP : SKIM_FILLER);
    if (half == 0x9002) return of_kind(SKIM_TRAP);
    if ((half & 0xe07f) == 0x8002) return of_kind(riscv_transfer(sign, bits(half, 7, 5)));
    /* cm.popret and cm.popretz, which without their extension are c.fsdsp. */
    if ((half & 0xfd03) == 0xbc02 && str_contains(file->variant.riscv_extensions, "_zcmp"))
        return of_kind(SKIM_RETURN);
    if ((half & 3) != 1) return of_kind(SKIM_OTHER);
    if (operation >= 6) {
        uint32_t distance = sign << 8 | bits(half, 5, 2) << 6 | bits(half, 2, 1) << 5 |
                            bits(half, 10, 2) << 3 | bits(half, 3, 2) << 1;
        return leading_to(SKIM_BRANCH, address + extend(distance, 9));
    }
    if (operation != 5 && (operation != 1 || file->is_64_bit)) return of_kind(SKIM_OTHER);
    uint32_t distance = sign << 11 | bits(half, 8, 1) << 10 | bits(half, 9, 2) << 8 |
                        bits(half, 6, 1) << 7 | bits(half, 7, 1) << 6 | bits(half, 2, 1) << 5 |
                        bits(half, 11, 1) << 4 | bits(half, 3, 3) << 1;
    return leading_to(operation == 5 ? SKIM_JUMP : SKIM_CALL, address + extend(distance, 12));
}

static Skimmed skim_riscv(uint64_t address, Str code) {
    enum { ADDI = 0x13, AUIPC = 0x17, BRANCH = 0x63, JALR = 0x67, JAL = 0x6f };
    uint32_t word = read_word(code, 0, false), next = read_word(code, 4, false);
    uint32_t written = bits(word, 7, 5), sign = word >> 31;
    if (word == ADDI) return of_kind(SKIM_NOP);
    if (word == 0x00100073 || word == 0xc0001073) return of_kind(SKIM_TRAP); /* ebreak, unimp */
    switch (word & 0x7f) {
    case JALR: return of_kind(riscv_transfer(written, bits(word, 15, 5)));
    case JAL: {
        uint32_t distance = sign << 20 | bits(word, 12, 8) << 12 | bits(word, 20, 1) << 11 |
                            bits(word, 21, 10) << 1;
        return leading_to(written ? SKIM_CALL : SKIM_JUMP, address + extend(distance, 21));
    }
    case BRANCH: {
        uint32_t distance =
            sign << 12 | bits(word, 7, 1) << 11 | bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1;
        return leading_to(SKIM_BRANCH, address + extend(distance, 13));
    }
    case AUIPC: {
        uint32_t second = next & 0x707f;
        if (bits(next, 15, 5) != written || (second != JALR && second != ADDI)) break;
        SkimKind kind = second == ADDI ? SKIM_ADDRESS : bits(next, 7, 5) ? SKIM_CALL : SKIM_JUMP;
        return (Skimmed){address + extend(word & ~0xfffU, 32) + extend(next >> 20, 12), kind,
                         .size = 8, .has_target = true};
    }
    default: break;
    }
    return of_kind(SKIM_OTHER);
}

/* Bit 23 says whether the distance is added. */
static Skimmed arm_literal(uint64_t pc, uint32_t word, uint32_t distance, uint8_t size) {
    uint64_t target = bits(word, 23, 1) ? pc + distance : pc - distance;
    return (Skimmed){target, SKIM_LITERAL, .count = size, .has_target = true};
}

/* These have the same bits in both instruction sets: vldr and ldr. */
static Skimmed skim_arm_load(uint64_t pc, uint32_t word, bool is_ldr) {
    if ((word & 0x0f3f0e00) == 0x0d1f0a00)
        return arm_literal(pc, word, bits(word, 0, 8) * 4, bits(word, 8, 1) ? 8 : 4);
    return is_ldr ? arm_literal(pc, word, bits(word, 0, 12), 4) : of_kind(SKIM_OTHER);
}

static Skimmed skim_arm(uint64_t address, uint32_t word) {
    enum { ALWAYS = 14, NO_CONDITION };
    uint64_t pc = address + 8, target = pc + (extend(word, 24) << 2);
    uint32_t condition = word >> 28, rest = bits(word, 0, 28);
    if (word == 0xe320f000 || word == 0xe1a00000) return of_kind(SKIM_NOP);
    if (word == 0 || word == 0xd4d4d4d4) return of_kind(SKIM_FILLER);
    if ((word & 0xfff000f0) == 0xe7f000f0) return of_kind(SKIM_TRAP);
    if (rest >> 25 == 5 && condition == NO_CONDITION)
        return (Skimmed){target + 2 * bits(word, 24, 1), SKIM_CALL, .has_target = true,
                         .changes_mode = true};
    if (condition == NO_CONDITION) return of_kind(SKIM_OTHER);
    if (rest >> 24 == 11) return leading_to(SKIM_CALL, target);
    if (rest >> 24 == 10) return leading_to(condition == ALWAYS ? SKIM_JUMP : SKIM_BRANCH, target);
    if (rest >> 4 == 0x12fff3) return of_kind(SKIM_CALL);
    bool is_return = rest == 0x12fff1e || rest == 0x1a0f00e || rest == 0x49df004 ||
                     (rest & 0xe108000) == 0x8108000; /* bx lr; mov pc, lr; pop; ldm */
    bool is_jump = rest >> 4 == 0x12fff1 || (rest & 0xc50f000) == 0x410f000 ||
                   (rest & 0xdf0f000) == 0x080f000; /* bx; ldr pc; add pc */
    if ((is_return || is_jump) && condition != ALWAYS) return (Skimmed){.may_leave = true};
    if (is_return || is_jump) return of_kind(is_return ? SKIM_RETURN : SKIM_JUMP);
    return skim_arm_load(pc, word, (rest & 0xf7f0000) == 0x51f0000);
}

static Skimmed skim_narrow_thumb(uint64_t pc, uint32_t half) {
    if (half == 0xbf00 || half == 0x46c0) return of_kind(SKIM_NOP);
    if (half == 0 || half == 0xd4d4) return of_kind(SKIM_FILLER);
    if (half >> 8 == 0xbf && half & 15)
        return (Skimmed){.kind = SKIM_IF_THEN, .count = (uint8_t)(4 - __builtin_ctz(half))};
    if (half >> 8 == 0xde) return of_kind(SKIM_TRAP);
    if (half == 0x4770 || half == 0x46f7 || half >> 8 == 0xbd) return of_kind(SKIM_RETURN);
    if (half >> 8 == 0x47) return of_kind(half & 0x80 ? SKIM_CALL : SKIM_JUMP);
    if ((half & 0xfd87) == 0x4487) return of_kind(SKIM_JUMP); /* add pc, mov pc */
    if (half >> 11 == 0x1c) return leading_to(SKIM_JUMP, pc + (extend(half, 11) << 1));
    if (half >> 12 == 0xd && half >> 8 != 0xdf)
        return leading_to(SKIM_BRANCH, pc + (extend(half, 8) << 1));
    if ((half & 0xf500) == 0xb100) /* cbz */
        return leading_to(SKIM_BRANCH, pc + (bits(half, 9, 1) << 6 | bits(half, 3, 5) << 1));
    uint64_t place = (pc & ~3ULL) + 4ULL * bits(half, 0, 8);
    if (half >> 11 == 9) return (Skimmed){place, SKIM_LITERAL, .count = 4, .has_target = true};
    return half >> 11 == 0x14 ? leading_to(SKIM_ADDRESS, place) : of_kind(SKIM_OTHER);
}

static Skimmed skim_thumb_branch(uint64_t pc, uint32_t word) {
    uint32_t sign = bits(word, 26, 1), first = bits(word, 13, 1), second = bits(word, 11, 1);
    uint32_t low = bits(word, 0, 11) << 1;
    if ((word & 0x5000) == 0) {
        if (bits(word, 23, 3) == 7) return of_kind(word >> 20 == 0xf7f ? SKIM_TRAP : SKIM_OTHER);
        uint32_t distance = sign << 20 | second << 19 | first << 18 | bits(word, 16, 6) << 12 | low;
        return leading_to(SKIM_BRANCH, pc + extend(distance, 21));
    }
    uint64_t distance = extend(sign << 24 | (first ^ sign ^ 1) << 23 | (second ^ sign ^ 1) << 22 |
                                   bits(word, 16, 10) << 12 | low,
                               25);
    if (word & 0x1000) return leading_to(word & 0x4000 ? SKIM_CALL : SKIM_JUMP, pc + distance);
    return (Skimmed){(pc & ~3ULL) + distance, SKIM_CALL, .has_target = true, .changes_mode = true};
}

static Skimmed skim_wide_thumb(uint64_t pc, uint32_t word) {
    if (word == 0xf3af8000) return of_kind(SKIM_NOP);
    if ((word & 0xf8008000) == 0xf0008000) return skim_thumb_branch(pc, word);
    if (word >> 5 == 0xe8dff000 >> 5)
        return (Skimmed){.kind = SKIM_TABLE, .count = word & 0x10 ? 2 : 1};
    if (word >> 15 == 0xe8bd8000 >> 15 || word == 0xf85dfb04) return of_kind(SKIM_RETURN);
    if ((word & 0xff70f000) == 0xf850f000) return of_kind(SKIM_JUMP); /* ldr pc */
    if ((word & 0xff7f0000) == 0xe95f0000)                            /* ldrd */
        return arm_literal(pc & ~3ULL, word, bits(word, 0, 8) * 4, 8);
    if ((word & 0xfbff8000) == 0xf20f0000) /* adr.w */
        return leading_to(SKIM_ADDRESS, (pc & ~3ULL) + (bits(word, 26, 1) << 11 |
                                                        bits(word, 12, 3) << 8 | bits(word, 0, 8)));
    return skim_arm_load(pc & ~3ULL, word, (word & 0xff7f0000) == 0xf85f0000);
}

static Skimmed skim_thumb(uint64_t address, Cursor instruction) {
    uint32_t first = cursor_u16(&instruction);
    return cursor_left(&instruction)
               ? skim_wide_thumb(address + 4, first << 16 | cursor_u16(&instruction))
               : skim_narrow_thumb(address + 4, first);
}

/* Of the other processors, only what their assemblers and linkers pad with is known. */
static Skimmed skim_padding(const ObjectFile *file, Cursor instruction) {
    static const struct {
        ObjectMachine machine;
        uint32_t bits;
    } paddings[] = {
        {MACHINE_PPC, 0x60000000},       {MACHINE_PPC, 0x7fe00008},
        {MACHINE_PPC64, 0x60000000},     {MACHINE_PPC64, 0x60420000},
        {MACHINE_PPC64, 0x7fe00008},     {MACHINE_S390, 0x0700},
        {MACHINE_S390, 0x0707},          {MACHINE_MIPS, 0x04170001},
        {MACHINE_LOONGARCH, 0x03400000}, {MACHINE_LOONGARCH, 0x002a0000},
        {MACHINE_SPARC, 0x01000000},
    };
    uint64_t word = cursor_unsigned(&instruction, MIN(cursor_left(&instruction), 8));
    for (size_t i = 0; i < COUNT_OF(paddings); i++)
        if (paddings[i].machine == file->machine && paddings[i].bits == word)
            return of_kind(SKIM_NOP);
    return of_kind(word ? SKIM_OTHER : SKIM_NOP);
}

bool skim_knows(const Image *image) {
    ObjectMachine machine = image->file->machine;
    return machine == MACHINE_X86_64 || machine == MACHINE_I386 || machine == MACHINE_AARCH64 ||
           machine == MACHINE_ARM || machine == MACHINE_RISCV;
}

static Skimmed skim(const ObjectFile *file, uint64_t address, Str code, size_t size, Mode mode) {
    bool big_endian = file->variant.big_endian_code;
    switch (file->machine) {
    case MACHINE_X86_64:
    case MACHINE_I386: return skim_x86(file, address + size, str_take(code, size));
    case MACHINE_AARCH64: return skim_aarch64(address, code);
    case MACHINE_ARM:
        return mode == MODE_THUMB ? skim_thumb(address, cursor_over(code.data, size, big_endian))
                                  : skim_arm(address, read_word(code, 0, big_endian));
    case MACHINE_RISCV:
        if (size > 2) return skim_riscv(address, code);
        return skim_compressed_riscv(file, address,
                                     (uint8_t)code.data[0] | (uint32_t)(uint8_t)code.data[1] << 8);
    default: return skim_padding(file, cursor_over(code.data, size, file->big_endian));
    }
}

Skimmed skim_instruction(const Image *image, uint64_t address, Str code, Mode mode) {
    size_t size = image->architecture->measure(code, mode);
    if (size > code.size)
        return (Skimmed){.kind = code.data[0] ? SKIM_OTHER : SKIM_FILLER,
                         .size = code.data[0] ? (uint8_t)code.size : 1};
    Skimmed instruction = skim(image->file, address, code, size, mode);
    if (!instruction.size) instruction.size = (uint8_t)size;
    instruction.target = image_wrap(image, instruction.target);
    return instruction;
}

/* RISC-V has relocations even on the jumps within a section, but gives those their targets. */
bool skimmed_has_placeholder(const Image *image, uint64_t address, Skimmed jump) {
    if (!image->file->is_relocatable) return false;
    if (image->file->machine == MACHINE_RISCV) return jump.target == address;
    for (uint64_t at = address; at < address + jump.size; at++)
        if (image_relocation(image, at, 0, &(Relocation){0})) return true;
    return false;
}
