#include "stacktrace/locate/maps.h"

#include "base/text/fields.h"
#include "stacktrace/formats/scan.h"
#include "stacktrace/locate/load_bias.h"

/* START-END PERMISSIONS OFFSET DEVICE INODE [PATH] */
static bool read_mapping(Str line, Mapping *mapping, Str *path) {
    Str range = next_field(&line);
    if (!str_consume_hex(&range, &mapping->start) || !str_consume(&range, "-") ||
        !str_to_address(range, &mapping->end))
        return false;
    Str permissions = next_field(&line);
    uint64_t inode;
    if (permissions.size != 4 || !str_to_address(next_field(&line), &mapping->offset) ||
        !str_contains(next_field(&line), ":") || !str_to_decimal(next_field(&line), &inode))
        return false;
    mapping->is_code = permissions.data[2] == 'x';
    LoggedModule module = module_at_path(str_trim(line));
    *path = module.path;
    mapping->is_deleted = module.is_deleted;
    return true;
}

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const Mapping *)a)->start, ((const Mapping *)b)->start);
}

bool mappings_read(Mappings *mappings, Str text, Arena *arena) {
    text = str_skip_bom(text);
    for (Str line; str_next_line(&text, &line);) {
        Mapping mapping;
        Str path = {0};
        while (line.size && !read_mapping(line, &mapping, &path)) next_field(&line);
        if (line.size == 0) continue;
        const Mapping *last = mappings->count ? array_last(mappings) : NULL;
        bool continues = last && str_is(path, last->path);
        mapping.path = continues ? last->path : arena_text(arena, path);
        mapping.load_start = continues ? last->load_start : mapping.start - mapping.offset;
        if (!mapping.path || !array_push(mappings, mapping)) return false;
    }
    array_sort(mappings, compare_starts);
    return true;
}

static int compare_address(const void *key, const void *element) {
    uint64_t address = *(const uint64_t *)key;
    const Mapping *mapping = element;
    return address < mapping->start ? -1 : address >= mapping->end;
}

const Mapping *mappings_find(const Mappings *mappings, uint64_t address) {
    if (mappings->count == 0) return NULL;
    const Mapping *found =
        bsearch(&address, mappings->items, mappings->count, sizeof *found, compare_address);
    return found && found->is_code ? found : NULL;
}

uint64_t file_load_start(const ObjectFile *file) {
    return file->segment_count ? file->segments[0].address & ~(uint64_t)PAGE_OFFSET_MASK : 0;
}

uint64_t mapping_file_address(const Mapping *mapping, const ObjectFile *file, uint64_t address) {
    uint64_t found;
    if (object_code_address(file, address - mapping->start + mapping->offset, &found)) return found;
    /* A separate debug file keeps the segments' addresses, but not their offsets. */
    return address - mapping->load_start + file_load_start(file);
}
