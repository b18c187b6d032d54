/* Opens a file with the format that claims it, and answers what is alike for all formats. */
#include "object/object.h"

#include "object/archive.h"
#include "object/format.h"
#include "object/packed_module.h"

#include <stdio.h>

const ObjectFormat *const object_formats[] = {
#define OBJECT_FORMAT(name) &name##_format,
#include "object/formats.def"
#undef OBJECT_FORMAT
    NULL,
};

const ObjectFormat *object_format_of(Str content) {
    const ObjectFormat *const *format = object_formats;
    while (*format && !(*format)->claims(content)) format++;
    return *format;
}

bool object_has_magic(Str content) {
    return object_format_of(content) != NULL;
}

const char *object_format_name(const ObjectFile *file) {
    return file->format->name;
}

static const char *why_unclaimed(Str image) {
    if (image.size == 0) return "is empty";
    if (archive_has_magic(image)) return "is an archive, not an object file; `ar x` unpacks it";
    return "is not an ELF file, nor a binary of another known format";
}

/* A zeroed file of the format that claims `image`. */
static ObjectFile *allocate(const char *path, Str image, Error *error) {
    const ObjectFormat *format = object_format_of(image);
    ObjectFile *file = format ? calloc(1, format->file_size) : NULL;
    if (file) file->format = format;
    else if (format) error_set_no_memory(error);
    else error_set(error, STRATA_BAD_INPUT, "%s: %s", path, why_unclaimed(image));
    return file;
}

/* Takes over `file`, whose image is set. */
static ObjectFile *parse(ObjectFile *file, const char *path, Error *error) {
    file->path = arena_text(&file->arena, str_of(path));
    if (file->arena.failed ? FAIL_NO_MEMORY(error) : file->format->parse(file, error)) return file;
    error_prefix(error, "%s", path);
    object_file_destroy(file);
    return NULL;
}

/* Takes over `mapping`. */
static ObjectFile *create_from_packed(const char *path, MappedFile *mapping, Error *error) {
    Buffer image = {0};
    ObjectFile *file = NULL;
    if (!unpack_file(mapped_file_view(mapping), &image, error)) error_prefix(error, "%s", path);
    else file = object_file_create_from_memory(path, buffer_view(&image), error);
    if (file) file->mapping.identity = mapping->identity;
    buffer_deinit(&image);
    mapped_file_deinit(mapping);
    return file;
}

/* Takes over `mapping`. */
static ObjectFile *create_from_mapping(const char *path, ObjectSlice slice, MappedFile *mapping,
                                       Error *error) {
    if (is_packed_module(path, mapped_file_view(mapping)))
        return create_from_packed(path, mapping, error);
    ObjectFile *file = allocate(path, slice.bytes, error);
    if (!file) {
        mapped_file_deinit(mapping);
        return NULL;
    }
    file->mapping = *mapping;
    file->image = slice.bytes;
    return parse(file, path, error);
}

static void plan_sparse_copy(Str copy, bool *is_skipped) {
    const ObjectFormat *format = object_format_of(copy);
    if (format && format->plan_sparse_copy) format->plan_sparse_copy(copy, is_skipped);
}

ObjectFile *object_file_create_slice(const char *path, SliceChoice choice, bool copy,
                                     bool is_sparse, Error *error) {
    ObjectPlace place;
    bool is_elsewhere = object_place_find(&place, path);
    const char *file = is_elsewhere ? place.file : path;
    const char *named = is_elsewhere ? place.architecture : NULL;
    MappedFile mapping;
    if (!(copy && is_sparse ? mapped_file_init_sparse(&mapping, file, plan_sparse_copy, error)
                            : mapped_file_init(&mapping, file, copy, error)))
        return NULL;
    ObjectSlice slice;
    if (!object_choose_slice(mapped_file_view(&mapping), named, choice, &slice, error)) {
        error_prefix(error, "%s", path);
        mapped_file_deinit(&mapping);
        return NULL;
    }
    char slice_path[PATH_MAX + sizeof ":arm64_32"];
    if (slice.architecture && choice.build_id.size && !named) {
        snprintf(slice_path, sizeof slice_path, "%s:%s", path, slice.architecture);
        path = slice_path;
    }
    return create_from_mapping(path, slice, &mapping, error);
}

ObjectFile *object_file_create(const char *path, bool copy, Error *error) {
    return object_file_create_slice(path, (SliceChoice){0}, copy, false, error);
}

ObjectFile *object_file_create_from_memory(const char *name, Str image, Error *error) {
    ObjectFile *file = allocate(name, image, error);
    if (!file) return NULL;
    file->image = arena_str(&file->arena, image);
    return parse(file, name, error);
}

void object_file_destroy(ObjectFile *file) {
    if (!file) return;
    mapped_file_deinit(&file->mapping);
    arena_deinit(&file->arena);
    free(file);
}

const ObjectSection *object_section_named(const ObjectFile *file, const char *name) {
    for (size_t i = 0; i < file->section_count; i++)
        if (strcmp(file->sections[i].name, name) == 0) return &file->sections[i];
    return NULL;
}

const ObjectSection *object_section_at(const ObjectFile *file, uint64_t address) {
    for (size_t i = 0; i < file->section_count; i++) {
        const ObjectSection *section = &file->sections[i];
        if (address - section->address >= section->size || !section->is_loaded) continue;
        /* Thread-local zeroes take no room, and overlap what follows them. */
        if (!section->is_thread_local || !section->is_omitted) return section;
    }
    return NULL;
}

/* Only the segment can say: lld puts code at another address than its offset. */
bool object_code_address(const ObjectFile *file, uint64_t offset, uint64_t *address) {
    for (size_t i = 0; i < file->segment_count; i++) {
        const ObjectSegment *segment = &file->segments[i];
        if (!segment->is_code || offset - segment->offset >= segment->file_size) continue;
        *address = offset - segment->offset + segment->address;
        return true;
    }
    return false;
}
