/* The extent of each function that .eh_frame describes. The section is a list of frame description
 * entries (FDEs), each of which points back to a common entry (CIE) that says how its addresses are
 * encoded. See the Linux Standard Base, "Exception Frames". */
#include "object/functions.h"

/* The DW_EH_PE_ values: a form in the low four bits, and what it counts from in the high four. */
enum {
    FORM_POINTER,
    FORM_ULEB,
    FORM_U16,
    FORM_U32,
    FORM_U64,
    FORM_SLEB = 9,
    FORM_S16,
    FORM_S32,
    FORM_S64,
    FORM_MASK = 0x0f,
    FROM_PLACE = 0x10,
    ENCODING_UNKNOWN = 0xff,
};

static uint64_t read_encoded(const ObjectFile *file, Cursor *cursor, uint8_t encoding) {
    switch (encoding & FORM_MASK) {
    case FORM_POINTER: return object_word(file, cursor);
    case FORM_ULEB: return cursor_uleb(cursor);
    case FORM_SLEB: return (uint64_t)cursor_sleb(cursor);
    case FORM_U16: return cursor_u16(cursor);
    case FORM_S16: return (uint64_t)(int16_t)cursor_u16(cursor);
    case FORM_U32: return cursor_u32(cursor);
    case FORM_S32: return (uint64_t)(int32_t)cursor_u32(cursor);
    case FORM_U64:
    case FORM_S64: return cursor_u64(cursor);
    default: cursor_fail(cursor); return 0;
    }
}

static Cursor take_entry(Cursor *entries) {
    uint64_t size = cursor_u32(entries);
    return cursor_take(entries, size == UINT32_MAX ? cursor_u64(entries) : size);
}

/* How the FDEs of the CIE that starts `bytes` encode their addresses. */
static uint8_t read_encoding(const ObjectFile *file, Str bytes) {
    Cursor entries = object_cursor(file, bytes), cie = take_entry(&entries);
    bool is_cie = cursor_u32(&cie) == 0;
    uint8_t version = cursor_u8(&cie);
    const char *augmentation = cursor_text(&cie);
    if (!is_cie || !augmentation) return ENCODING_UNKNOWN;
    if (*augmentation != 'z') return *augmentation ? ENCODING_UNKNOWN : FORM_POINTER;
    cursor_uleb(&cie);                 /* the code's alignment */
    cursor_sleb(&cie);                 /* the data's */
    if (version == 1) cursor_u8(&cie); /* the register that has the return address */
    else cursor_uleb(&cie);
    cursor_uleb(&cie); /* the size of what follows */
    for (const char *letter = augmentation + 1; *letter && !cie.failed; letter++) {
        /* A signal frame starts a byte before its function, and is no compiler's work. */
        if (*letter == 'R') return strchr(augmentation, 'S') ? ENCODING_UNKNOWN : cursor_u8(&cie);
        if (*letter == 'P') read_encoded(file, &cie, cursor_u8(&cie));
        else if (*letter == 'L') cursor_u8(&cie);
        else if (!strchr("SBG", *letter)) return ENCODING_UNKNOWN;
    }
    return cie.failed ? ENCODING_UNKNOWN : FORM_POINTER;
}

bool eh_frame_find_functions(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions) {
    const uint8_t *start = (const uint8_t *)section->bytes.data;
    uint64_t last_cie = UINT64_MAX;
    uint8_t encoding = ENCODING_UNKNOWN;
    for (Cursor entries = object_cursor(file, section->bytes); cursor_left(&entries);) {
        Cursor fde = take_entry(&entries);
        uint64_t offset = (uint64_t)(fde.at - start), distance = cursor_u32(&fde);
        if (distance == 0 || distance > offset) continue;
        if (offset - distance != last_cie) {
            last_cie = offset - distance;
            encoding = read_encoding(file, str_skip(section->bytes, last_cie));
        }
        if (encoding & ~(FORM_MASK | FROM_PLACE)) continue;
        uint64_t address = read_encoded(file, &fde, encoding);
        if (encoding & FROM_PLACE) address += section->address + offset + sizeof(uint32_t);
        DeclaredFunction function = {file->is_64_bit ? address : (uint32_t)address,
                                     .size = read_encoded(file, &fde, encoding)};
        if (function.size && !array_push(functions, function)) return false;
    }
    return true;
}
