/* Passes each call of debug_info.h and details.h on to the format that implements it. */
#include "debuginfo/format.h"

static const DebugFormat *const formats[] = {
#define DEBUG_FORMAT(name) &name##_format,
#include "debuginfo/formats.def"
#undef DEBUG_FORMAT
};

/* Parsers are aligned to this, so that those of two threads share no cache line. */
#define CACHE_LINE 64

/* A thread may meet modules of any format, so it has a parser for each. They follow this struct. */
struct DebugParser {
    void *by_format[COUNT_OF(formats)];
};

const DebugFormat *debug_format_of(const void *file,
                                   bool (*has_section)(const void *file, const char *name)) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (has_section(file, formats[i]->main_section)) return formats[i];
    return NULL;
}

DebugParser *debug_parser_create(ArenaPool *pool) {
    size_t offsets[COUNT_OF(formats)], size = align_up(sizeof(DebugParser), CACHE_LINE);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        offsets[i] = size;
        size += align_up(formats[i]->parser_size, CACHE_LINE);
    }
    DebugParser *parser = aligned_alloc(CACHE_LINE, size);
    if (!parser) return NULL;
    memset(parser, 0, size);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        parser->by_format[i] = (char *)parser + offsets[i];
        formats[i]->parser_init(parser->by_format[i], pool);
    }
    return parser;
}

void debug_parser_destroy(DebugParser *parser) {
    for (size_t i = 0; parser && i < COUNT_OF(formats); i++)
        formats[i]->parser_deinit(parser->by_format[i]);
    free(parser);
}

static void *parser_for(const DebugFormat *format, const DebugParser *parser) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(formats) && formats[i] != format) i++;
    return parser->by_format[i];
}

DebugInfo *debug_info_open(const DebugFormat *format, const DebugHost *host, DebugFile *file,
                           DebugParser *parser) {
    return format->open(host, file, parser_for(format, parser));
}

size_t debug_info_read_units(DebugInfo *info, UnitSet set, size_t lookups, DebugParser *parser) {
    return info->format->read_units(info, set, lookups, parser_for(info->format, parser));
}

UnitId debug_info_find_unit(const DebugInfo *info, UnitSet set, uint64_t address, size_t *hint,
                            uint64_t *until) {
    return info->format->find_unit(info, set, address, hint, until);
}

DebugUnit *debug_info_unit(DebugInfo *info, UnitId id, DebugParser *parser) {
    return id == NO_UNIT ? NULL : info->format->unit(info, id, parser_for(info->format, parser));
}

DebugUnit *debug_info_unit_at(DebugInfo *info, uint64_t address, DebugParser *parser) {
    UnitId id = NO_UNIT;
    for (UnitSet set = UNITS_LISTED; id == NO_UNIT && set <= UNITS_UNLISTED; set++) {
        debug_info_read_units(info, set, 1, parser);
        id = debug_info_find_unit(info, set, address, &(size_t){0}, NULL);
    }
    return debug_info_unit(info, id, parser);
}

DebugLocation debug_unit_locate(DebugUnit *unit, uint64_t address, DebugParser *parser,
                                uint64_t *until) {
    const DebugFormat *format = unit->info->format;
    return format->locate(unit, address, parser_for(format, parser), until);
}

SectionRange debug_info_unit_range(const DebugInfo *info, UnitId id) {
    if (id == NO_UNIT || !info->format->unit_range) return (SectionRange){0};
    return info->format->unit_range(info, id);
}

size_t debug_info_needed_ranges(const DebugInfo *info, uint64_t reach,
                                SectionRange ranges[MAX_NEEDED_RANGES]) {
    return info->format->needed_ranges ? info->format->needed_ranges(info, reach, ranges) : 0;
}

UnitSource debug_unit_source(DebugUnit *unit, uint64_t address, DebugParser *parser) {
    const DebugFormat *format = unit->info->format;
    return format->source ? format->source(unit, address, parser_for(format, parser))
                          : (UnitSource){0};
}

bool debug_unit_file(DebugUnit *unit, size_t index, DebugParser *parser, UnitFile *file) {
    const DebugFormat *format = unit->info->format;
    return format->file && format->file(unit, index, parser_for(format, parser), file);
}

const uint8_t *debug_unit_file_md5(DebugUnit *unit, const char *path, DebugParser *parser) {
    const DebugFormat *format = unit->info->format;
    return format->file_md5 ? format->file_md5(unit, path, parser_for(format, parser)) : NULL;
}

void debug_unit_visit_places(DebugUnit *unit, const char *path, DebugParser *parser,
                             SourcePlaceVisitor *visit, void *context) {
    const DebugFormat *format = unit->info->format;
    if (format->visit_places)
        format->visit_places(unit, path, parser_for(format, parser), visit, context);
}

bool debug_unit_declares_noreturn(DebugUnit *unit, uint64_t address, Str callee,
                                  DebugParser *parser) {
    const DebugFormat *format = unit->info->format;
    return format->declares_noreturn &&
           format->declares_noreturn(unit, address, callee, parser_for(format, parser));
}

void debug_unit_frame_details(DebugUnit *unit, uint64_t address, DebugParser *parser,
                              FrameDetail *details, size_t count) {
    const DebugFormat *format = unit->info->format;
    if (format->frame_details)
        format->frame_details(unit, address, parser_for(format, parser), details, count);
}

bool debug_unit_add_locals(DebugUnit *unit, uint64_t address, DebugParser *parser,
                           Variables *locals) {
    const DebugFormat *format = unit->info->format;
    return !format->add_locals ||
           format->add_locals(unit, address, parser_for(format, parser), locals);
}

bool debug_info_find_static(DebugInfo *info, uint64_t least, uint64_t address, DebugParser *parser,
                            Variable *variable) {
    const DebugFormat *format = info->format;
    return format->find_static &&
           format->find_static(info, least, address, parser_for(format, parser), variable);
}

DeclarationReader *declaration_reader_create(DebugInfo *info, DebugParser *parser,
                                             RegisterNamer *register_name) {
    const DebugFormat *format = info->format;
    if (!format->create_declarations) return NULL;
    DeclarationReader *reader = format->create_declarations(parser_for(format, parser));
    if (reader) *reader = (DeclarationReader){reader->format, info, parser, register_name, {0}};
    else info->host->warn(info->host->context, STRATA_NO_MEMORY, "out of memory");
    return reader;
}
