/* The size of an x86 instruction, from the opcode maps of Intel's manual, volume 2, appendix A. */
#include "inputs/binary/architectures/architecture.h"
#include "inputs/binary/architectures/x86_fields.h"

#define MAX_SIZE 15

/* What follows each opcode:
 *   .  nothing           m  ModRM                  p  (it is a prefix)
 *   b  1 byte            B  ModRM and 1 byte       w  2 bytes         e  3 bytes
 *   z  2 or 4 bytes      Z  ModRM and those        v  2, 4 or 8       j  a branch's 4
 *   a  an address        f  a far pointer          t, T  as B and Z for `test`, else as m
 *   x  another map       W  ModRM and 2 bytes      V  a VEX, EVEX or XOP prefix, or else as m */
static const char first_map[] = "mmmmbz..mmmmbz.x"
                                "mmmmbz..mmmmbz.."
                                "mmmmbzp.mmmmbzp."
                                "mmmmbzp.mmmmbzp."
                                "................"
                                "................"
                                "..VmppppzZbB...."
                                "bbbbbbbbbbbbbbbb"
                                "BZBBmmmmmmmmmmmV"
                                "..........f....."
                                "aaaa....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "BBw.VVBZe.w..b.."
                                "mmmmbb..mmmmmmmm"
                                "bbbbbbbbjjfb...."
                                "p.pp..tT......mm";

/* After 0F. */
static const char second_map[] = "mmmm.........m.B"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmm....mmmmmmmm"
                                 "........x.x....."
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "BBBBmmm.mm..mmmm"
                                 "jjjjjjjjjjjjjjjj"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mBmmm...mBmmm"
                                 "mmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

typedef struct {
    Cursor bytes;
    bool is_64_bit, narrows_operand, narrows_address, widens_operand, repeats;
} Reader;

static uint8_t peek(const Reader *reader) {
    return cursor_left(&reader->bytes) ? *reader->bytes.at : 0;
}

static uint8_t skip_prefixes(Reader *reader) {
    for (;;) {
        uint8_t byte = cursor_u8(&reader->bytes);
        bool is_rex = reader->is_64_bit && byte >> 4 == 4;
        if (!is_rex && first_map[byte] != 'p') return byte;
        reader->widens_operand = is_rex && byte & 8;
        reader->narrows_operand |= byte == 0x66;
        reader->repeats |= byte == 0xf2;
        reader->narrows_address |= byte == 0x67;
    }
}

static char read_second_map(Reader *reader) {
    uint8_t opcode = cursor_u8(&reader->bytes);
    /* AMD's extrq and insertq, which without a prefix are vmread. */
    if (opcode == 0x78 && (reader->narrows_operand || reader->repeats)) return 'W';
    if (second_map[opcode] != 'x') return second_map[opcode];
    cursor_u8(&reader->bytes);
    return opcode == 0x3a ? 'B' : 'm';
}

static char read_vector_prefix(Reader *reader, uint8_t prefix) {
    uint8_t next = peek(reader);
    bool is_prefix = prefix == 0x8f ? (next & 0x1f) >= 8 : reader->is_64_bit || next >= 0xc0;
    if (!is_prefix) return 'm';
    unsigned map = prefix == 0xc5 ? 1 : next & (prefix == 0x62 ? 7U : 0x1fU);
    if (prefix == 0x62 && map == 4) {
        /* APX's forms of the first map's instructions keep their immediates. */
        cursor_u8(&reader->bytes);
        reader->narrows_operand = (cursor_u8(&reader->bytes) & 0x83) == 1;
        cursor_u8(&reader->bytes);
        uint8_t opcode = cursor_u8(&reader->bytes);
        if (opcode == 0x24 || opcode == 0x2c) return 'B';
        return strchr("BZtT", first_map[opcode]) ? first_map[opcode] : (char)'m';
    }
    cursor_skip(&reader->bytes, prefix == 0xc5 ? 1 : prefix == 0x62 ? 3 : 2);
    uint8_t opcode = cursor_u8(&reader->bytes);
    if (map == 1 && (opcode == 0x77 || second_map[opcode] == 'B')) return second_map[opcode];
    if (map == 3 || map == 8) return 'B';
    return map == 10 ? 'Z' : 'm';
}

static char read_opcode(Reader *reader) {
    uint8_t opcode = skip_prefixes(reader);
    if (opcode == 0xd5 && reader->is_64_bit) { /* APX's REX2 */
        uint8_t payload = cursor_u8(&reader->bytes);
        reader->widens_operand = payload & 8;
        if (payload & 0x80) return read_second_map(reader);
        opcode = cursor_u8(&reader->bytes);
    }
    if (first_map[opcode] == 'x') return read_second_map(reader);
    if (first_map[opcode] == 'V') return read_vector_prefix(reader, opcode);
    return first_map[opcode];
}

/* The form of what follows the opcode, with `test` told from its neighbours. */
static char read_form(Reader *reader) {
    char form = read_opcode(reader);
    bool is_test = (peek(reader) & 0x30) == 0;
    if (form == 't') return is_test ? 'B' : 'm';
    if (form == 'T') return is_test ? 'Z' : 'm';
    return form;
}

static bool has_modrm(char form) {
    return form == 'm' || form == 'B' || form == 'W' || form == 'Z';
}

static void skip_modrm(Reader *reader) {
    uint8_t modrm = cursor_u8(&reader->bytes);
    unsigned mod = modrm >> 6, base = modrm & 7;
    if (mod == 3) return;
    bool is_16_bit = reader->narrows_address && !reader->is_64_bit;
    if (base == 4 && !is_16_bit) base = cursor_u8(&reader->bytes) & 7;
    if (mod == 1) cursor_skip(&reader->bytes, 1);
    else if (mod == 2 || base == (is_16_bit ? 6 : 5))
        cursor_skip(&reader->bytes, is_16_bit ? 2 : 4);
}

static size_t immediate_size(const Reader *reader, char form) {
    size_t operand = reader->narrows_operand && !reader->widens_operand ? 2 : 4;
    switch (to_lower(form)) {
    case 'b': return 1;
    case 'w': return 2;
    case 'e': return 3;
    case 'z': return operand;
    case 'v': return reader->widens_operand ? 8 : operand;
    case 'j': return reader->is_64_bit ? 4 : operand;
    case 'a': return (reader->is_64_bit ? 8U : 4U) >> reader->narrows_address;
    case 'f': return reader->is_64_bit ? 0 : operand + 2;
    default: return 0;
    }
}

static size_t measure(Str code, bool is_64_bit) {
    Reader reader = {cursor_over(code.data, MIN(code.size, MAX_SIZE), false),
                     .is_64_bit = is_64_bit};
    char form = read_form(&reader);
    if (has_modrm(form)) skip_modrm(&reader);
    cursor_skip(&reader.bytes, immediate_size(&reader, form));
    return (size_t)((const char *)reader.bytes.at - code.data);
}

/* Nearly every instruction has no prefix but REX, and one of these forms. Listing a program
 * measures them all, so this has no branch that depends on which. It gives 0 for any other
 * instruction. */
static size_t measure_usual(const uint8_t bytes[static MAX_SIZE]) {
    static const struct {
        bool is_usual, has_modrm;
        uint8_t immediate_sizes[2]; /* without and with REX.W */
    } forms[128] = {
        ['.'] = {true, false, {0, 0}}, ['m'] = {true, true, {0, 0}},  ['b'] = {true, false, {1, 1}},
        ['B'] = {true, true, {1, 1}},  ['z'] = {true, false, {4, 4}}, ['Z'] = {true, true, {4, 4}},
        ['v'] = {true, false, {4, 8}}, ['j'] = {true, false, {4, 4}},
    };
    static const char *const maps[] = {first_map, second_map};
    static const uint8_t displacement_sizes[] = {0, 1, 4, 0};
    unsigned has_rex = bytes[0] >> 4 == 4, is_wide = has_rex & bytes[0] >> 3;
    unsigned first = bytes[has_rex], is_escaped = first == 0x0f, at = has_rex + is_escaped;
    uint8_t form = (uint8_t)maps[is_escaped][bytes[at]];
    if (UNLIKELY(!forms[form].is_usual || first >> 4 == 4 || first == 0xd5)) return 0;

    unsigned mod = bytes[at + 1] >> 6, base = bytes[at + 1] & 7;
    unsigned has_sib = (mod != 3) & (base == 4);
    unsigned has_no_base = (mod == 0) & ((bytes[at + 1 + has_sib] & 7) == 5);
    unsigned modrm_size = 1 + has_sib + displacement_sizes[mod] + 4 * has_no_base;
    return at + 1 + forms[form].has_modrm * modrm_size + forms[form].immediate_sizes[is_wide];
}

size_t measure_x86_64(Str code, Mode mode) {
    (void)mode;
    size_t size = code.size >= MAX_SIZE ? measure_usual((const uint8_t *)code.data) : 0;
    return size ? size : measure(code, true);
}

/* The most that an instruction may access, by its first byte after the prefixes. */
static uint8_t most_accessed(uint8_t opcode, const Reader *reader, uint8_t prefix) {
    if (opcode == 0x8d) return 0; /* lea */
    if (opcode == 0x62) return 64;
    if (opcode == 0xc4 || opcode == 0xc5 || opcode == 0x8f) return 32;
    if (opcode != 0x0f) return opcode >> 3 == 0xd8 >> 3 ? 16 : 8; /* x87 has 10 */
    /* SSE's scalar arithmetic. With these prefixes, other opcodes take a whole vector. */
    uint8_t second = reader->bytes.at[-1];
    bool is_scalar = second == 0x10 || (second >= 0x51 && second <= 0x5f && second != 0x5b);
    return is_scalar && prefix == 0xf2 ? 8 : is_scalar && prefix == 0xf3 ? 4 : 16;
}

bool x86_64_find_fields(Str code, X86Fields *fields) {
    const uint8_t *start = (const uint8_t *)code.data;
    Reader reader = {cursor_over(start, MIN(code.size, MAX_SIZE), false), .is_64_bit = true};
    Reader prefixes = reader;
    uint8_t opcode = skip_prefixes(&prefixes);
    char form = read_form(&reader);
    *fields = (X86Fields){.immediate_size = (uint8_t)immediate_size(&reader, form)};
    fields->is_branch =
        form == 'j' ||
        (form == 'b' && (opcode >> 4 == 7 || opcode >> 2 == 0xe0 >> 2 || opcode == 0xeb));
    if (has_modrm(form)) {
        const Reader before = reader;
        uint8_t modrm = peek(&reader);
        skip_modrm(&reader);
        if (reader.bytes.at - before.bytes.at > 4) {
            fields->displacement = (uint8_t)(reader.bytes.at - 4 - start);
            fields->is_from_pc = (modrm & 0xc7) == 5;
            /* A SIB byte of 0x25 names no register. */
            bool is_direct =
                fields->is_from_pc || ((modrm & 0xc7) == 4 && before.bytes.at[1] == 0x25);
            if (is_direct) fields->access_size = most_accessed(opcode, &before, start[0]);
        }
    }
    cursor_skip(&reader.bytes, fields->immediate_size);
    fields->size = (uint8_t)(reader.bytes.at - start);
    return !reader.bytes.failed;
}

size_t measure_i386(Str code, Mode mode) {
    (void)mode;
    return measure(code, false);
}
