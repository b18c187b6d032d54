/* The start of a file: a Mach-O header and its load commands, or a universal file's slices. */
#include "object/archive.h"
#include "object/macho/file.h"

/* A Java class has a universal file's magic, and then a version that is at least this. */
#define FIRST_JAVA_VERSION 45
#define ANY_SUBTYPE UINT32_MAX

bool macho_read_header(Str image, MachoHeader *header) {
    Cursor cursor = macho_cursor(image, 0);
    cursor.big_endian = str_starts_with(image, "\xfe");
    uint32_t magic = cursor_u32(&cursor);
    if (magic != MH_MAGIC && magic != MH_MAGIC_64) return false;
    *header = (MachoHeader){magic == MH_MAGIC_64, .big_endian = cursor.big_endian};
    header->cpu = cursor_u32(&cursor);
    header->cpu_subtype = cursor_u32(&cursor) & ~CPU_SUBTYPE_MASK;
    header->type = cursor_u32(&cursor);
    header->commands_left = cursor_u32(&cursor);
    uint32_t size = cursor_u32(&cursor);
    header->flags = cursor_u32(&cursor);
    cursor_skip(&cursor, header->is_64_bit ? 4 : 0);
    header->commands = cursor_take(&cursor, size);
    return true;
}

bool macho_next_command(MachoHeader *header, uint32_t *number, Cursor *command) {
    if (header->commands_left == 0) return false;
    header->commands_left--;
    *number = cursor_u32(&header->commands) & ~LC_REQ_DYLD;
    *command = cursor_take(&header->commands, (uint64_t)cursor_u32(&header->commands) - 8);
    return !header->commands.failed;
}

static const char *architecture_name(uint32_t cpu, uint32_t subtype) {
    static const struct {
        uint32_t cpu, subtype;
        const char *name;
    } names[] = {
        {CPU_TYPE_X86_64, 8, "x86_64h"},
        {CPU_TYPE_X86_64, ANY_SUBTYPE, "x86_64"},
        {CPU_TYPE_ARM64, 2, "arm64e"},
        {CPU_TYPE_ARM64, ANY_SUBTYPE, "arm64"},
        {CPU_TYPE_ARM64_32, ANY_SUBTYPE, "arm64_32"},
        {CPU_TYPE_X86, ANY_SUBTYPE, "i386"},
        {CPU_TYPE_ARM, 6, "armv6"},
        {CPU_TYPE_ARM, 11, "armv7s"},
        {CPU_TYPE_ARM, 12, "armv7k"},
        {CPU_TYPE_ARM, ANY_SUBTYPE, "armv7"},
        {CPU_TYPE_POWERPC, ANY_SUBTYPE, "ppc"},
        {CPU_TYPE_POWERPC64, ANY_SUBTYPE, "ppc64"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].cpu == cpu && (names[i].subtype == subtype || names[i].subtype == ANY_SUBTYPE))
            return names[i].name;
    return "unknown";
}

static Str find_uuid(Str image) {
    MachoHeader header;
    if (!macho_read_header(image, &header)) return (Str){0};
    Cursor command;
    for (uint32_t number; macho_next_command(&header, &number, &command);)
        if (number == LC_UUID && cursor_left(&command) >= UUID_SIZE)
            return (Str){(const char *)command.at, UUID_SIZE};
    return (Str){0};
}

/* How many slices a universal file has, or 0 for any other file. */
static uint32_t read_universal_header(Cursor *cursor, bool *is_wide) {
    uint32_t magic = cursor_u32(cursor), count = cursor_u32(cursor);
    *is_wide = magic == FAT_MAGIC_64;
    return *is_wide || (magic == FAT_MAGIC && count < FIRST_JAVA_VERSION) ? count : 0;
}

bool macho_claims(Str head) {
    Cursor cursor = cursor_over(head.data, head.size, true);
    return macho_read_header(head, &(MachoHeader){0}) || read_universal_header(&cursor, &(bool){0});
}

bool macho_list_slices(Str image, ObjectSlices *slices, Error *error) {
    MachoHeader header;
    if (macho_read_header(image, &header)) {
        slices->items[slices->count++] = (ObjectSlice){
            architecture_name(header.cpu, header.cpu_subtype), image, find_uuid(image)};
        return true;
    }
    Cursor cursor = cursor_over(image.data, image.size, true);
    bool is_wide;
    uint32_t count = read_universal_header(&cursor, &is_wide);
    if (count > MAX_SLICES)
        return FAIL(error, STRATA_OVER_LIMIT, "has %u slices, which is over the limit of %d", count,
                    MAX_SLICES);
    while (slices->count < count) {
        uint32_t cpu = cursor_u32(&cursor), subtype = cursor_u32(&cursor) & ~CPU_SUBTYPE_MASK;
        uint64_t offset = cursor_unsigned(&cursor, is_wide ? 8 : 4);
        uint64_t size = cursor_unsigned(&cursor, is_wide ? 8 : 4);
        cursor_skip(&cursor, is_wide ? 8 : 4); /* its alignment */
        if (cursor.failed || !fits_within(offset, size, image.size))
            return fail_cut_short(image, "its slices", error);
        Str bytes = str_take(str_skip(image, offset), size);
        if (archive_has_magic(bytes))
            return FAIL(error, STRATA_UNSUPPORTED,
                        "is a universal archive; `llvm-lipo -thin` takes one archive out of it");
        if (!macho_read_header(bytes, &header))
            return FAIL(error, STRATA_BAD_INPUT, "is damaged: a slice is not a Mach-O file");
        slices->items[slices->count++] =
            (ObjectSlice){architecture_name(cpu, subtype), bytes, find_uuid(bytes)};
    }
    return true;
}
