#include "object/content.h"

#include "base/system/pages.h"
#include "codec/limit.h"
#include "object/format.h"

static bool is_piece(const ObjectSection *section, const char *name) {
    return section->bytes.size && strcmp(section->name, name) == 0;
}

/* A Windows image's section may be larger than its bytes, since the loader adds zeroes. */
static uint64_t piece_size(const ObjectSection *section) {
    return section->compression ? section->size : section->bytes.size;
}

static Inflater *open_inflater(const ObjectFile *file, const ObjectSection *section,
                               bool keep_passed, Error *error) {
    InflaterInput input = {section->compression, section->bytes, section->size,
                           .is_mapped = file->mapping.data && !file->mapping.is_copy,
                           .keep_passed = keep_passed};
    return inflater_create(&input, error);
}

static bool inflate_whole(const ObjectFile *file, const ObjectSection *section, void *out,
                          Error *error) {
    Inflater *inflater = open_inflater(file, section, true, error);
    if (!inflater) return false;
    bool whole = inflater_fetch(inflater, 0, section->size);
    if (whole) memcpy(out, inflater_content(inflater), section->size);
    inflater_destroy(inflater);
    return whole || FAIL(error, STRATA_BAD_INPUT, "its compressed data is damaged");
}

bool object_inflate_section(ObjectFile *file, const ObjectSection *section, Str *bytes,
                            Error *error) {
    if (!check_inflated_size(section->bytes.size, section->size, error)) return false;
    char *out = arena_allocate(&file->arena, section->size, 1, 1);
    if (!out) return FAIL_NO_MEMORY(error);
    *bytes = (Str){out, section->size};
    return inflate_whole(file, section, out, error);
}

static bool copy_piece(const ObjectFile *file, const ObjectSection *section, uint8_t *out,
                       Error *error) {
    if (!section->compression) memcpy(out, section->bytes.data, section->bytes.size);
    else if (!inflate_whole(file, section, out, error)) return false;
    return !section->relocations || file->format->relocate(file, section, out, error);
}

static bool join_pieces(SectionContent *content, const ObjectFile *file, const char *name,
                        Error *error) {
    content->data = content->copy = pages_create(content->size);
    if (!content->copy) return FAIL_NO_MEMORY(error);
    uint8_t *next = content->copy;
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (!is_piece(section, name)) continue;
        if (!copy_piece(file, section, next, error)) return false;
        next += piece_size(section);
    }
    return true;
}

static bool load(SectionContent *content, const ObjectFile *file, const char *name,
                 bool keep_passed, Error *error) {
    const ObjectSection *last = NULL;
    size_t pieces = 0;
    uint64_t stored = 0;
    for (size_t i = 0; i < file->section_count; i++) {
        if (!is_piece(&file->sections[i], name)) continue;
        last = &file->sections[i];
        stored += last->bytes.size;
        if (__builtin_add_overflow(content->size, piece_size(last), &content->size))
            content->size = UINT64_MAX;
        pieces++;
    }
    if (!last) return true;
    if (!check_inflated_size(stored, content->size, error)) return false;
    if (stored > file->image.size) return FAIL(error, STRATA_BAD_INPUT, "its pieces overlap");
    if (pieces > 1 || last->relocations) return join_pieces(content, file, name, error);

    content->data = (const uint8_t *)last->bytes.data;
    if (!last->compression) return true;
    content->inflater = open_inflater(file, last, keep_passed, error);
    if (content->inflater) content->data = inflater_content(content->inflater);
    return content->inflater != NULL;
}

bool section_content_init(SectionContent *content, const ObjectFile *file, const char *name,
                          bool keep_passed, Error *error) {
    *content = (SectionContent){0};
    if (load(content, file, name, keep_passed, error)) return true;
    section_content_deinit(content);
    error_prefix(error, "%s: %s", file->path, name);
    return false;
}

void section_content_deinit(SectionContent *content) {
    inflater_destroy(content->inflater);
    pages_destroy(content->copy, content->size);
    *content = (SectionContent){0};
}
