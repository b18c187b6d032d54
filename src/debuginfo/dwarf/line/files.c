/* What a unit's line table says of its source files. */
#include "debuginfo/dwarf/format.h"
#include "debuginfo/dwarf/line/line.h"

static bool is_file(DwarfUnit *unit, uint64_t file, const char *path, DwarfParser *parser) {
    const char *own = line_file_path(unit, file, parser);
    return own && strcmp(own, path) == 0;
}

/* An assembler that is given MD5s for some files fills in zeroes for the others. */
static const uint8_t *md5_of(const LineFile *file) {
    static const uint8_t none[MD5_SIZE];
    return file->md5 && memcmp(file->md5, none, MD5_SIZE) != 0 ? file->md5 : NULL;
}

bool dwarf_file(DebugUnit *debug_unit, size_t index, void *parser, UnitFile *file) {
    DwarfUnit *unit = (DwarfUnit *)debug_unit;
    const LineHeader *header = line_header(unit, parser);
    if (!header || index >= header->file_count) return false;
    *file = (UnitFile){line_file_path(unit, index, parser), md5_of(&header->files[index])};
    return true;
}

const uint8_t *dwarf_file_md5(DebugUnit *debug_unit, const char *path, void *parser) {
    DwarfUnit *unit = (DwarfUnit *)debug_unit;
    const LineHeader *header = line_header(unit, parser);
    for (size_t i = 0; header && i < header->file_count; i++) {
        const uint8_t *md5 = md5_of(&header->files[i]);
        if (md5 && is_file(unit, i, path, parser)) return md5;
    }
    return NULL;
}

void dwarf_visit_places(DebugUnit *debug_unit, const char *path, void *parser,
                        SourcePlaceVisitor *visit, void *context) {
    DwarfUnit *unit = (DwarfUnit *)debug_unit;
    const LineTable *table = line_table(unit, parser);
    uint64_t last_file = UINT64_MAX;
    bool is_wanted = false;
    for (size_t i = 0; i < table->sequence_count; i++) {
        const LineSequence *sequence = &table->sequences[i];
        for (const LineRow *row = sequence->rows; row < sequence->rows + sequence->row_count;
             row++) {
            LineDetail detail = line_row_detail(table, row);
            if (detail.file != last_file) is_wanted = is_file(unit, detail.file, path, parser);
            last_file = detail.file;
            if (is_wanted && row->line && !visit(context, row->line, detail.column)) return;
        }
    }
}
