/* The extent of each function that .eh_frame describes, and the exception table in
 * .gcc_except_table that its entry may lead on to. */
#include "object/frames/frame_entries.h"
#include "object/functions.h"

bool eh_frame_find_functions(const ObjectFile *file, const ObjectSection *section,
                             DeclaredFunctions *functions) {
    FrameSection frames = {file, section->bytes, section->address, false};
    for (FrameEntry entry = {.section = &frames}; frame_entry_next(&entry);) {
        DeclaredFunction function = {
            .address = entry.address, .size = entry.size, .exception_table = entry.exception_table};
        if (!array_push(functions, function)) return false;
    }
    return true;
}

static void read_types(const FrameSection *tables, Cursor *header, ExceptionTable *table) {
    uint8_t encoding = cursor_u8(header);
    if (encoding == ENCODING_NONE) return;
    uint64_t distance = cursor_uleb(header);
    table->types_end = tables->address + tables->bytes.size - cursor_left(header) + distance;
    /* The low bits give a pointer's size, or 2, 4 or 8 bytes. */
    unsigned form = encoding & 7;
    table->type_size = tables->file->is_64_bit ? 8 : 4;
    if (form >= 2 && form <= 4) table->type_size = (uint8_t)(1U << (form - 1));
    table->types_are_distances = encoding & ENCODING_FROM_PLACE;
    table->types_are_indirect = encoding & ENCODING_INDIRECT;
}

bool object_read_exception_table(const ObjectFile *file, const DeclaredFunction *function,
                                 ExceptionTable *table) {
    const ObjectSection *section = object_section_at(file, function->exception_table);
    table->is_unreadable = !section || section->is_omitted;
    if (table->is_unreadable) return true;
    FrameSection tables = {file, section->bytes, section->address, false};
    Cursor header =
        object_cursor(file, str_skip(section->bytes, function->exception_table - section->address));
    uint8_t encoding = cursor_u8(&header);
    uint64_t first_pad = encoding == ENCODING_NONE ? function->address
                                                   : frame_read_address(&tables, &header, encoding);
    read_types(&tables, &header, table);
    encoding = cursor_u8(&header);
    Cursor entries = cursor_take(&header, cursor_uleb(&header));
    table->actions = str_skip(section->bytes, section->bytes.size - cursor_left(&header));
    while (cursor_left(&entries)) {
        uint64_t start = function->address + frame_read_number(file, &entries, encoding);
        uint64_t size = frame_read_number(file, &entries, encoding);
        uint64_t pad = frame_read_number(file, &entries, encoding);
        CallSite site = {start, start + size, pad ? first_pad + pad : 0, cursor_uleb(&entries)};
        if (!array_push(&table->sites, site)) return false;
    }
    table->is_unreadable = header.failed || entries.failed;
    return true;
}
