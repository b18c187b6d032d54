/* Chained fixups, from dyld's <mach-o/fixup-chains.h>. Each pointer holds, in place of an address,
 * what it is to get and how far on the next one is. A table gives the first of each page. */
#include "object/macho/fixups.h"

enum {
    DYLD_CHAINED_PTR_ARM64E = 1,
    DYLD_CHAINED_PTR_64 = 2,
    DYLD_CHAINED_PTR_64_OFFSET = 6,
    DYLD_CHAINED_PTR_ARM64E_KERNEL = 7,
    DYLD_CHAINED_PTR_ARM64E_USERLAND = 9,
    DYLD_CHAINED_PTR_ARM64E_USERLAND24 = 12,
};
enum { DYLD_CHAINED_IMPORT = 1, DYLD_CHAINED_IMPORT_ADDEND, DYLD_CHAINED_IMPORT_ADDEND64 };
#define DYLD_CHAINED_PTR_START_NONE 0xffff

typedef struct {
    Fixups *fixups;
    uint32_t first_target;
    ARRAY(uint64_t) addends; /* of each import */
} FixupChains;

typedef struct {
    bool is_bind;
    uint64_t import, addend; /* a rebase's addend is its address */
    uint64_t distance;       /* to the next, or 0 */
} ChainLink;

static uint64_t bits(uint64_t word, unsigned first, unsigned count) {
    return word >> first & (((uint64_t)1 << count) - 1);
}

static ChainLink decode_plain(uint64_t word, uint16_t format, uint64_t base) {
    ChainLink link = {word >> 63, bits(word, 0, 24), bits(word, 24, 8), bits(word, 51, 12) * 4};
    if (!link.is_bind) link.addend = bits(word, 0, 36) + (format == DYLD_CHAINED_PTR_64 ? 0 : base);
    return link;
}

/* A pointer that is to be signed has its key where another has an addend. */
static ChainLink decode_arm64e(uint64_t word, uint16_t format, uint64_t base) {
    bool is_signed = word >> 63;
    ChainLink link = {
        bits(word, 62, 1), bits(word, 0, format == DYLD_CHAINED_PTR_ARM64E_USERLAND24 ? 24 : 16),
        .distance = bits(word, 51, 11) * (format == DYLD_CHAINED_PTR_ARM64E_KERNEL ? 4 : 8)};
    if (link.is_bind) link.addend = is_signed ? 0 : (uint64_t)((int64_t)(word << 13) >> 45);
    else if (is_signed) link.addend = bits(word, 0, 32) + base;
    else link.addend = bits(word, 0, 43) + (format == DYLD_CHAINED_PTR_ARM64E ? 0 : base);
    return link;
}

static bool decode(uint64_t word, uint16_t format, uint64_t base, ChainLink *link) {
    switch (format) {
    case DYLD_CHAINED_PTR_64:
    case DYLD_CHAINED_PTR_64_OFFSET: *link = decode_plain(word, format, base); return true;
    case DYLD_CHAINED_PTR_ARM64E:
    case DYLD_CHAINED_PTR_ARM64E_KERNEL:
    case DYLD_CHAINED_PTR_ARM64E_USERLAND:
    case DYLD_CHAINED_PTR_ARM64E_USERLAND24: *link = decode_arm64e(word, format, base); return true;
    default: return false;
    }
}

/* False if the chain is damaged. */
static bool follow(FixupChains *chains, size_t segment, uint64_t offset, uint16_t format) {
    Fixups *fixups = chains->fixups;
    for (ChainLink link = {.distance = 1}; link.distance; offset += link.distance) {
        uint64_t word;
        if (!fixups_read_pointer(fixups, segment, offset, &word) ||
            !decode(word, format, fixups->macho->base, &link) ||
            (link.is_bind && link.import >= chains->addends.count))
            return false;
        uint32_t target = link.is_bind ? chains->first_target + (uint32_t)link.import : 0;
        if (link.is_bind) link.addend += chains->addends.items[link.import];
        if (!fixups_add(fixups, segment, offset, target, link.addend)) return false;
    }
    return true;
}

/* `starts` is at a dyld_chained_starts_in_segment. */
static void follow_pages(FixupChains *chains, size_t segment, Cursor starts) {
    cursor_u32(&starts); /* its size */
    uint64_t page_size = cursor_u16(&starts);
    uint16_t format = cursor_u16(&starts);
    cursor_skip(&starts, 12); /* the segment's address, and a limit for 32-bit pointers */
    for (size_t page = 0, count = cursor_u16(&starts); page < count; page++) {
        uint16_t first = cursor_u16(&starts);
        if (first == DYLD_CHAINED_PTR_START_NONE) continue;
        if (starts.failed || !follow(chains, segment, page * page_size + first, format)) return;
    }
}

static void read_imports(FixupChains *chains, Cursor entries, uint32_t count, uint32_t format,
                         Str names) {
    for (; count && cursor_left(&entries); count--) {
        bool is_wide = format == DYLD_CHAINED_IMPORT_ADDEND64;
        uint64_t name = is_wide ? cursor_u64(&entries) >> 32 : cursor_u32(&entries) >> 9;
        uint64_t addend = is_wide ? cursor_u64(&entries) : 0;
        if (format == DYLD_CHAINED_IMPORT_ADDEND) addend = (uint64_t)(int32_t)cursor_u32(&entries);
        fixups_add_import(chains->fixups, name < names.size ? names.data + name : NULL);
        chains->fixups->failed |= !array_push(&chains->addends, addend);
    }
}

void fixups_follow_chains(Fixups *fixups) {
    const MachoFile *macho = fixups->macho;
    Str table = macho->linkedit[LINKEDIT_CHAINED_FIXUPS];
    Cursor header = macho_cursor(table, 0);
    uint32_t version = cursor_u32(&header);
    Str starts = str_skip(table, cursor_u32(&header));
    Cursor imports = macho_cursor(table, cursor_u32(&header));
    Str names = whole_strings(str_skip(table, cursor_u32(&header)));
    uint32_t count = cursor_u32(&header), format = cursor_u32(&header);
    bool is_compressed = cursor_u32(&header); /* which dyld refuses too */
    if (header.failed || version != 0 || is_compressed) return;

    FixupChains chains = {fixups,
                          .first_target = macho_import_target(macho, fixups->imports.count)};
    read_imports(&chains, imports, count, format, names);
    Cursor segments = macho_cursor(starts, 0);
    size_t segment_count = cursor_u32(&segments);
    for (size_t i = 0; i < MIN(segment_count, macho->numbered_segment_count); i++) {
        uint32_t offset = cursor_u32(&segments);
        if (offset) follow_pages(&chains, i, macho_cursor(starts, offset));
    }
    array_deinit(&chains.addends);
}
