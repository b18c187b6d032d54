#include "pdb/msf.h"

enum { MAGIC_SIZE = 32, LEAST_PAGE_SIZE = 512, MOST_PAGE_SIZE = 65536 };
#define DELETED_STREAM UINT32_MAX

/* The bytes from an offset to the end of its page or of the stream. Empty if there are none. */
static Str rest_of_page(const MsfStream *stream, uint64_t offset) {
    if (!stream->pages || offset >= stream->size) return (Str){0};
    uint64_t at = stream->start + offset, page_size = (uint64_t)1 << stream->page_bits;
    Cursor number = cursor_over(stream->pages + 4 * (at >> stream->page_bits), 4, false);
    Str page = str_take(str_skip(stream->image, cursor_u32(&number) * page_size), page_size);
    return str_take(str_skip(page, at & (page_size - 1)), stream->size - offset);
}

static bool gather(const MsfStream *stream, uint64_t offset, char *out, size_t size) {
    for (Str piece; size; offset += piece.size, out += piece.size, size -= piece.size) {
        piece = str_take(rest_of_page(stream, offset), size);
        if (!piece.size) return false;
        memcpy(out, piece.data, piece.size);
    }
    return true;
}

static uint32_t number_at(const MsfStream *stream, uint64_t offset, size_t size) {
    char gathered[4];
    Str bytes = rest_of_page(stream, offset);
    if (UNLIKELY(bytes.size < size)) {
        if (!gather(stream, offset, gathered, size)) return 0;
        bytes.data = gathered;
    }
    Cursor cursor = cursor_over(bytes.data, size, false);
    return size == 2 ? cursor_u16(&cursor) : cursor_u32(&cursor);
}

uint16_t msf_u16(const MsfStream *stream, uint64_t offset) {
    return (uint16_t)number_at(stream, offset, 2);
}

uint32_t msf_u32(const MsfStream *stream, uint64_t offset) {
    return number_at(stream, offset, 4);
}

MsfStream msf_part(const MsfStream *stream, uint64_t offset, uint64_t size) {
    MsfStream part = *stream;
    offset = MIN(offset, stream->size);
    part.start += (uint32_t)offset;
    part.size = (uint32_t)MIN(size, stream->size - offset);
    return part;
}

Cursor msf_read(const MsfStream *stream, uint64_t offset, uint64_t size, Arena *arena) {
    if (!fits_within(offset, size, stream->size)) return (Cursor){.failed = true};
    Str run = rest_of_page(stream, offset);
    while (run.size && run.size < size) {
        Str next = rest_of_page(stream, offset + run.size);
        if (!next.size || next.data != run.data + run.size) break;
        run.size += next.size;
    }
    if (run.size >= size) return cursor_over(run.data, size, false);
    char *copy = arena_allocate(arena, size, 1, 1);
    if (!copy || !gather(stream, offset, copy, size)) return (Cursor){.failed = true};
    return cursor_over(copy, size, false);
}

const char *msf_text(const MsfStream *stream, uint64_t offset, Arena *arena) {
    Str piece;
    for (uint64_t size = 0; (piece = rest_of_page(stream, offset + size)).size;
         size += piece.size) {
        size_t nul = str_find_char(piece, '\0');
        if (nul != STR_NONE)
            return (const char *)msf_read(stream, offset, size + nul + 1, arena).at;
    }
    return NULL;
}

static uint64_t pages_for(uint64_t size, uint8_t page_bits) {
    return (size + ((uint64_t)1 << page_bits) - 1) >> page_bits;
}

/* Takes the numbers of the pages of a stream of `size` bytes from `list`. */
static MsfStream take_stream(Str image, uint8_t page_bits, Cursor *list, uint32_t size) {
    Cursor pages = cursor_take(list, 4 * pages_for(size, page_bits));
    return (MsfStream){image, pages.at, .size = pages.failed ? 0 : size, page_bits};
}

/* directory = count size... page... */
static bool read_directory(Msf *msf, Cursor directory, Str image, uint8_t page_bits, Arena *arena) {
    uint32_t count = cursor_u32(&directory);
    Cursor sizes = cursor_take(&directory, 4 * (uint64_t)count);
    if (sizes.failed || !(msf->streams = arena_new(arena, MsfStream, count))) return false;
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = cursor_u32(&sizes);
        if (size == DELETED_STREAM) continue;
        msf->streams[i] = take_stream(image, page_bits, &directory, size);
        total += size;
    }
    msf->stream_count = count;
    /* Streams that share pages could make a small file a great deal of work. */
    return !directory.failed && total <= image.size;
}

/* header = magic page_size free_map page_count directory_size reserved page...
 * Those last pages hold the numbers of the directory's own. */
bool msf_init(Msf *msf, Str image, Arena *arena, Error *error) {
    *msf = (Msf){0};
    Cursor header = cursor_over(image.data, image.size, false);
    cursor_skip(&header, MAGIC_SIZE);
    uint32_t page_size = cursor_u32(&header);
    cursor_skip(&header, 4);
    uint32_t page_count = cursor_u32(&header), directory_size = cursor_u32(&header);
    cursor_skip(&header, 4);
    if (header.failed || (uint64_t)page_count * page_size > image.size)
        return FAIL(error, STRATA_BAD_INPUT, "is cut short");
    if (page_size < LEAST_PAGE_SIZE || page_size > MOST_PAGE_SIZE || page_size & (page_size - 1))
        return FAIL(error, STRATA_BAD_INPUT, "has pages of %u bytes, which no PDB has", page_size);

    uint8_t bits = (uint8_t)__builtin_ctz(page_size);
    if (directory_size <= image.size) {
        MsfStream map =
            take_stream(image, bits, &header, 4 * (uint32_t)pages_for(directory_size, bits));
        Cursor list = msf_read(&map, 0, map.size, arena);
        MsfStream directory = take_stream(image, bits, &list, directory_size);
        if (read_directory(msf, msf_read(&directory, 0, directory.size, arena), image, bits, arena))
            return true;
    }
    if (arena->failed) return FAIL_NO_MEMORY(error);
    return FAIL(error, STRATA_BAD_INPUT, "its directory of streams is damaged");
}
