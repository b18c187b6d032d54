/* The line program's header (section 6.2.4), and the paths of its files. */
#include "debuginfo/dwarf/line/line.h"

#include "base/text/path.h"

bool line_read_old_file(Cursor *cursor, LineFile *file) {
    const char *name = cursor_text(cursor);
    if (!name || !*name) return false;
    *file = (LineFile){{.kind = VALUE_TEXT, .text = name}, .folder = cursor_uleb(cursor)};
    cursor_uleb(cursor); /* its time */
    cursor_uleb(cursor); /* its size */
    return true;
}

static bool read_old_folder(Cursor *cursor, LineFile *folder) {
    const char *name = cursor_text(cursor);
    *folder = (LineFile){.name = {.kind = VALUE_TEXT, .text = name}};
    return name && *name;
}

/* Both kinds of list give NULL when memory runs out, and fail the cursor when damaged. */
static LineFile *read_old_list(Cursor *cursor, bool (*read_item)(Cursor *, LineFile *),
                               DwarfParser *parser, size_t *count) {
    parser->files.count = 0;
    LineFile item = {0};
    do {
        if (!array_push(&parser->files, item)) return NULL;
    } while (read_item(cursor, &item));
    *count = parser->files.count;
    return arena_copy(&parser->arena, parser->files.items, *count);
}

static LineFile *read_list(Cursor *cursor, DwarfEncoding encoding, DwarfParser *parser,
                           size_t *count) {
    struct {
        uint64_t meaning, form;
    } fields[UINT8_MAX];
    uint8_t field_count = cursor_u8(cursor);
    for (size_t i = 0; i < field_count; i++) {
        fields[i].meaning = cursor_uleb(cursor);
        fields[i].form = cursor_uleb(cursor);
    }
    uint64_t claimed = cursor_uleb(cursor);
    if (claimed > cursor_left(cursor)) cursor_fail(cursor);
    *count = cursor->failed ? 0 : claimed;

    LineFile *items = arena_new(&parser->arena, LineFile, *count);
    for (size_t i = 0; items && i < *count; i++) {
        for (size_t j = 0; j < field_count; j++) {
            DwarfValue value = form_read(cursor, fields[j].form, encoding);
            if (fields[j].meaning == DW_LNCT_path) items[i].name = value;
            if (fields[j].meaning == DW_LNCT_directory_index) items[i].folder = value.number;
            if (fields[j].meaning == DW_LNCT_MD5 && fields[j].form == DW_FORM_data16)
                items[i].md5 = value.bytes;
        }
    }
    return items;
}

static void read_parameters(Cursor *cursor, LineHeader *header) {
    header->instruction_size = cursor_u8(cursor);
    uint8_t operations = header->encoding.version >= 4 ? cursor_u8(cursor) : 1;
    header->operations_per_instruction = MAX(operations, 1);
    cursor_u8(cursor); /* whether a row starts a statement, which no answer depends on */
    header->line_base = (int8_t)cursor_u8(cursor);
    header->line_range = cursor_u8(cursor);
    header->opcode_base = cursor_u8(cursor);
    header->operand_counts = cursor_take(cursor, header->opcode_base - 1U).at;
    if (header->line_range == 0) cursor_fail(cursor);
}

static bool read_header(DwarfUnit *unit, DwarfParser *parser, LineHeader *header) {
    const DwarfImage *image = &unit->dwarf->image;
    DwarfExtent extent;
    if (!section_extent(image, DEBUG_LINE, unit->line_offset, &extent))
        return unit_fail(unit, DEBUG_LINE, unit->line_offset, "the line program is cut short");
    Cursor whole = section_content(image, DEBUG_LINE, extent);
    uint16_t version = cursor_u16(&whole);
    header->encoding =
        (DwarfEncoding){(uint8_t)version, unit->encoding.address_size, extent.offset_size};
    if (version < 2 || version > 5) cursor_fail(&whole);
    if (version >= 5) cursor_skip(&whole, 2); /* address sizes, which each address also states */
    Cursor cursor = cursor_take(&whole, cursor_unsigned(&whole, extent.offset_size));
    header->program = whole;

    read_parameters(&cursor, header);
    if (version >= 5) {
        header->folders = read_list(&cursor, header->encoding, parser, &header->folder_count);
        header->files = read_list(&cursor, header->encoding, parser, &header->file_count);
    } else {
        header->folders = read_old_list(&cursor, read_old_folder, parser, &header->folder_count);
        header->files = read_old_list(&cursor, line_read_old_file, parser, &header->file_count);
    }
    if (!header->folders || !header->files) return unit_fail_no_memory(unit);
    return !cursor.failed ||
           unit_fail(unit, DEBUG_LINE, unit->line_offset, "the line program's header is damaged");
}

const LineHeader *line_header(DwarfUnit *unit, DwarfParser *parser) {
    if (once_begin(&unit->line_header.once)) {
        LineHeader header = {0};
        if (unit->has_lines && read_header(unit, parser, &header) &&
            !(unit->line_header.table = arena_copy(&parser->arena, &header, 1)))
            unit_fail_no_memory(unit);
        once_end(&unit->line_header.once);
    }
    return unit->line_header.table;
}

static const char *join(Arena *arena, const Str *parts, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += parts[i].size + 1;
    char *path = arena_allocate(arena, size, 1, 1);
    if (!path) return NULL;
    char *end = path;
    for (size_t i = 0; i < count; i++) {
        if (parts[i].size == 0) continue;
        if (end > path && end[-1] != '/') *end++ = '/';
        end = mempcpy(end, parts[i].data, parts[i].size);
    }
    *end = '\0';
    return path;
}

/* The file may be from either kind of system: /a, C:/a, C:\a or \\host\a. */
static bool is_absolute(Str path) {
    return path_is_absolute(path) || (path_is_of_windows(path) && !str_starts_with(path, "."));
}

/* A split type unit does not say where the compiler ran, but its skeleton does. A package's type
 * units belong to no one skeleton. */
static Str compile_folder_of(DwarfUnit *unit, DwarfParser *parser) {
    if (!unit->dwarf->image.sections[DEBUG_TU_INDEX].data) unit = unit_skeleton(unit);
    return str_of(unit_text(unit, unit->compile_folder, parser));
}

/* A name is relative to its folder, and a folder to folder 0, where the compiler ran. */
static const char *make_path(DwarfUnit *unit, const LineHeader *header, const LineFile *file,
                             DwarfParser *parser) {
    Str name = str_of(unit_text(unit, file->name, parser));
    if (name.size == 0) return NULL;
    if (is_absolute(name)) return name.data;

    Str folder = {0};
    Str root = {0};
    if (file->folder < header->folder_count)
        folder = str_of(unit_text(unit, header->folders[file->folder].name, parser));
    if (!is_absolute(folder) && (file->folder != 0 || folder.size == 0)) {
        root = compile_folder_of(unit, parser);
        if (root.size == 0 && header->folder_count)
            root = str_of(unit_text(unit, header->folders[0].name, parser));
    }
    const char *path = join(&parser->arena, (Str[]){root, folder, name}, 3);
    if (!path) unit_fail_no_memory(unit);
    return path;
}

const char *line_file_path(DwarfUnit *unit, uint64_t file, DwarfParser *parser) {
    /* Of split units, only those of types have a table of files of their own. */
    if (unit->dwarf->skeleton && !unit->type_offset) unit = unit->dwarf->skeleton;
    const LineHeader *header = line_header(unit, parser);
    if (!header) return NULL;
    LineFile *entry;
    if (file < header->file_count) {
        entry = &header->files[file];
    } else {
        const LineTable *table = line_table(unit, parser);
        if (file - header->file_count >= table->defined_count) return NULL;
        entry = &table->defined_files[file - header->file_count];
    }

    const char *known = entry->path;
    if (known) return known;
    /* Two threads may both make it; the first to finish wins. */
    const char *path = make_path(unit, header, entry, parser);
    return atomic_compare_exchange_strong(&entry->path, &known, path) ? path : known;
}
