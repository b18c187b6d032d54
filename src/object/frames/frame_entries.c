#include "object/frames/frame_entries.h"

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
};

uint64_t frame_read_number(const ObjectFile *file, Cursor *cursor, uint8_t encoding) {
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

uint64_t frame_read_address(const FrameSection *section, Cursor *cursor, uint8_t encoding) {
    uint64_t place = section->address + (uint64_t)((const char *)cursor->at - section->bytes.data);
    uint64_t address = frame_read_number(section->file, cursor, encoding);
    if (encoding & ~(FORM_MASK | ENCODING_FROM_PLACE)) return 0;
    if (address && encoding & ENCODING_FROM_PLACE) address += place;
    return section->file->is_64_bit ? address : (uint32_t)address;
}

/* Takes an entry from the cursor. `common` gets the offset of its CIE, or UINT64_MAX if it is one.
 * In .eh_frame that is given as a distance back, and in .debug_frame as an offset. */
static Cursor take_entry(const FrameSection *section, Cursor *entries, uint64_t *common) {
    uint64_t size = cursor_u32(entries);
    bool is_wide = size == UINT32_MAX;
    Cursor entry = cursor_take(entries, is_wide ? cursor_u64(entries) : size);
    uint64_t place = (uint64_t)((const char *)entry.at - section->bytes.data);
    uint64_t id = is_wide && section->is_debug_frame ? cursor_u64(&entry) : cursor_u32(&entry);
    if (section->is_debug_frame) *common = id == UINT32_MAX || entry.failed ? UINT64_MAX : id;
    else *common = id == 0 || id > place ? UINT64_MAX : place - id;
    return entry;
}

static bool read_augmentation(const ObjectFile *file, const char *letters, Cursor data,
                              CommonEntry *common) {
    for (; *letters; letters++) {
        if (*letters == 'R') common->function_encoding = cursor_u8(&data);
        else if (*letters == 'L') common->table_encoding = cursor_u8(&data);
        else if (*letters == 'P') frame_read_number(file, &data, cursor_u8(&data));
        /* Any other letter is refused. That includes 'S', for a signal's frame, whose entry is made
         * to start a byte before its function. */
        else if (*letters != 'B' && *letters != 'G') return false;
    }
    return !data.failed;
}

static CommonEntry read_common(const FrameSection *section, uint64_t offset) {
    CommonEntry common = {FORM_POINTER, .table_encoding = ENCODING_NONE};
    uint64_t parent;
    Cursor entries = object_cursor(section->file, str_skip(section->bytes, offset));
    Cursor cie = take_entry(section, &entries, &parent);
    uint8_t version = cursor_u8(&cie);
    const char *letters = cursor_text(&cie);
    if (version >= 4) cursor_u16(&cie); /* the sizes of an address and of a segment */
    common.code_alignment = cursor_uleb(&cie);
    common.data_alignment = cursor_sleb(&cie);
    if (version == 1) cursor_u8(&cie); /* the register that has the return address */
    else cursor_uleb(&cie);
    common.has_augmentation = letters && *letters == 'z';
    bool is_known = common.has_augmentation
                        ? read_augmentation(section->file, letters + 1,
                                            cursor_take(&cie, cursor_uleb(&cie)), &common)
                        : letters && !*letters;
    if (!is_known || parent != UINT64_MAX || cie.failed) common.function_encoding = ENCODING_NONE;
    common.instructions = cie;
    return common;
}

bool frame_entry_next(FrameEntry *entry) {
    const FrameSection *section = entry->section;
    Cursor entries = object_cursor(section->file, str_skip(section->bytes, entry->next_offset));
    while (cursor_left(&entries)) {
        uint64_t common;
        entry->offset = section->bytes.size - cursor_left(&entries);
        Cursor fde = take_entry(section, &entries, &common);
        entry->next_offset = section->bytes.size - cursor_left(&entries);
        if (common == UINT64_MAX) continue;
        if (common + 1 != entry->common_offset) entry->common = read_common(section, common);
        entry->common_offset = common + 1;
        entry->address = frame_read_address(section, &fde, entry->common.function_encoding);
        entry->size = frame_read_number(section->file, &fde, entry->common.function_encoding);
        Cursor data = cursor_take(&fde, entry->common.has_augmentation ? cursor_uleb(&fde) : 0);
        bool has_table = entry->common.table_encoding != ENCODING_NONE && cursor_left(&data);
        entry->exception_table =
            has_table ? frame_read_address(section, &data, entry->common.table_encoding) : 0;
        entry->instructions = fde;
        if (entry->address && entry->size) return true;
    }
    return false;
}
