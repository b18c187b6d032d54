/* Steps that the parsers of several object formats share. */
#pragma once

#include "object/object.h"

/* Says that `image` ends before `what` does. Returns false. */
static inline bool fail_cut_short(Str image, const char *what, Error *error) {
    return FAIL(error, STRATA_BAD_INPUT, "is cut short: it has %zu bytes, too few to hold %s",
                image.size, what);
}

/* Fails unless the file holds `size` bytes at `offset`. An empty part may have any offset. */
static inline bool object_check_extent(const ObjectFile *file, uint64_t offset, uint64_t size,
                                       const char *what, Error *error) {
    return !size || fits_within(offset, size, file->image.size) ||
           fail_cut_short(file->image, what, error);
}

/* The stored bytes from an address to the end of its section. */
static inline Str object_bytes_at(const ObjectFile *file, uint64_t address) {
    const ObjectSection *section = object_section_at(file, address);
    return section ? str_skip(section->bytes, address - section->address) : (Str){0};
}

/* Cuts a table of strings after its last NUL, so that each string in it is known to end. */
static inline Str whole_strings(Str table) {
    return str_take(table, str_find_last_char(table, '\0') + 1);
}

/* Reads GNU's older header of a compressed section, which Go's linker still writes: "ZLIB", and the
 * size once inflated. False, with the section unchanged, if it has none. */
static inline bool section_read_zlib_header(ObjectSection *section) {
    Str rest = section->bytes;
    if (!str_consume(&rest, "ZLIB")) return false;
    Cursor size = cursor_over(rest.data, rest.size, true);
    section->size = cursor_u64(&size);
    section->bytes = str_skip(rest, sizeof(uint64_t));
    section->compression = COMPRESSION_ZLIB;
    return true;
}
