/* The extent of each function that .eh_frame describes, and the table of call sites in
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

bool object_read_call_sites(const ObjectFile *file, const DeclaredFunction *function,
                            CallSites *sites) {
    const ObjectSection *section = object_section_at(file, function->exception_table);
    if (!section || section->is_omitted) return true;
    FrameSection tables = {file, section->bytes, section->address, false};
    Cursor table =
        object_cursor(file, str_skip(section->bytes, function->exception_table - section->address));
    uint8_t encoding = cursor_u8(&table);
    uint64_t first_pad = encoding == ENCODING_NONE ? function->address
                                                   : frame_read_address(&tables, &table, encoding);
    if (cursor_u8(&table) != ENCODING_NONE) cursor_uleb(&table); /* where the types are */
    encoding = cursor_u8(&table);
    for (Cursor entries = cursor_take(&table, cursor_uleb(&table)); cursor_left(&entries);) {
        uint64_t start = function->address + frame_read_number(file, &entries, encoding);
        uint64_t size = frame_read_number(file, &entries, encoding);
        uint64_t pad = frame_read_number(file, &entries, encoding);
        cursor_uleb(&entries); /* what it catches */
        if (pad && !array_push(sites, (CallSite){start, start + size, first_pad + pad}))
            return false;
    }
    return true;
}
