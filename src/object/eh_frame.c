/* The extent of each function that .eh_frame describes. The section is a list of frame description
 * entries (FDEs), each of which points back to a common entry (CIE) that says how its addresses are
 * encoded. See the Linux Standard Base, "Exception Frames". An FDE may lead on to a table of call
 * sites in .gcc_except_table, which uses the same encodings. */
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
    ENCODING_NONE = 0xff,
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

/* The same, for an address. The cursor is in `section`. 0 if it counts from what is not known. */
static uint64_t read_address(const ObjectFile *file, const ObjectSection *section, Cursor *cursor,
                             uint8_t encoding) {
    uint64_t place = section->address + (uint64_t)((const char *)cursor->at - section->bytes.data);
    uint64_t address = read_encoded(file, cursor, encoding);
    if (encoding & ~(FORM_MASK | FROM_PLACE)) return 0;
    if (address && encoding & FROM_PLACE) address += place;
    return file->is_64_bit ? address : (uint32_t)address;
}

/* How the FDEs of one CIE encode their addresses. */
typedef struct {
    uint8_t function, exception_table;
} FdeEncodings;

/* `bytes` start with the CIE. */
static FdeEncodings read_encodings(const ObjectFile *file, Str bytes) {
    const FdeEncodings unknown = {ENCODING_NONE, ENCODING_NONE};
    FdeEncodings encodings = {FORM_POINTER, ENCODING_NONE};
    Cursor entries = object_cursor(file, bytes), cie = take_entry(&entries);
    bool is_cie = cursor_u32(&cie) == 0;
    uint8_t version = cursor_u8(&cie);
    const char *augmentation = cursor_text(&cie);
    if (!is_cie || !augmentation) return unknown;
    if (*augmentation != 'z') return *augmentation ? unknown : encodings;
    cursor_uleb(&cie);                 /* the code's alignment */
    cursor_sleb(&cie);                 /* the data's */
    if (version == 1) cursor_u8(&cie); /* the register that has the return address */
    else cursor_uleb(&cie);
    cursor_uleb(&cie); /* the size of what follows */
    for (const char *letter = augmentation + 1; *letter && !cie.failed; letter++) {
        if (*letter == 'R') encodings.function = cursor_u8(&cie);
        else if (*letter == 'L') encodings.exception_table = cursor_u8(&cie);
        else if (*letter == 'P') read_encoded(file, &cie, cursor_u8(&cie));
        /* 'S' is for a signal's frame, which is made to start a byte before its function. */
        else if (*letter != 'B' && *letter != 'G') return unknown;
    }
    return cie.failed ? unknown : encodings;
}

bool eh_frame_find_functions(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions) {
    const uint8_t *start = (const uint8_t *)section->bytes.data;
    uint64_t last_cie = UINT64_MAX;
    FdeEncodings encodings = {0};
    for (Cursor entries = object_cursor(file, section->bytes); cursor_left(&entries);) {
        Cursor fde = take_entry(&entries);
        uint64_t offset = (uint64_t)(fde.at - start), distance = cursor_u32(&fde);
        if (distance == 0 || distance > offset) continue;
        if (offset - distance != last_cie) {
            last_cie = offset - distance;
            encodings = read_encodings(file, str_skip(section->bytes, last_cie));
        }
        DeclaredFunction function = {.address =
                                         read_address(file, section, &fde, encodings.function)};
        function.size = read_encoded(file, &fde, encodings.function);
        if (encodings.exception_table != ENCODING_NONE && cursor_uleb(&fde))
            function.exception_table = read_address(file, section, &fde, encodings.exception_table);
        if (function.address && function.size && !array_push(functions, function)) return false;
    }
    return true;
}

bool object_read_call_sites(const ObjectFile *file, const DeclaredFunction *function,
                            CallSites *sites) {
    const ObjectSection *section = object_section_at(file, function->exception_table);
    if (!section || section->is_omitted) return true;
    Cursor table =
        object_cursor(file, str_skip(section->bytes, function->exception_table - section->address));
    uint8_t encoding = cursor_u8(&table);
    uint64_t first_pad = encoding == ENCODING_NONE ? function->address
                                                   : read_address(file, section, &table, encoding);
    if (cursor_u8(&table) != ENCODING_NONE) cursor_uleb(&table); /* where the types are */
    encoding = cursor_u8(&table);
    for (Cursor entries = cursor_take(&table, cursor_uleb(&table)); cursor_left(&entries);) {
        uint64_t start = function->address + read_encoded(file, &entries, encoding);
        uint64_t size = read_encoded(file, &entries, encoding);
        uint64_t pad = read_encoded(file, &entries, encoding);
        cursor_uleb(&entries); /* what it catches */
        if (pad && !array_push(sites, (CallSite){start, start + size, first_pad + pad}))
            return false;
    }
    return true;
}
