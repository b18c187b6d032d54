#include "object/slices.h"

#include "base/text/word_set.h"
#include "object/format.h"

#include <stdio.h>
#include <unistd.h>

static bool is_architecture(Str word) {
    return word_matches(word, "x86_64 x86_64h i386 amd64 aarch64 arm64* armv* ppc ppc64");
}

static bool find_in_folder(ObjectPlace *place) {
    for (const ObjectFormat *const *format = object_formats; *format; format++)
        if ((*format)->find_in_folder && (*format)->find_in_folder(place->file)) return true;
    return false;
}

bool object_place_find(ObjectPlace *place, const char *path) {
    const char *colon = strrchr(path, ':');
    bool has_suffix = colon && is_architecture(str_of(colon + 1)) && access(path, F_OK) != 0;
    Str file = has_suffix ? str_between(path, colon) : str_of(path);
    if (file.size >= sizeof place->file) return false;
    snprintf(place->file, sizeof place->file, "%.*s", STR_ARG(file));
    place->architecture = has_suffix ? colon + 1 : NULL;
    return find_in_folder(place) || (has_suffix && file_is_regular(place->file));
}

static bool list_slices(Str image, ObjectSlices *slices, Error *error) {
    const ObjectFormat *format = object_format_of(image);
    slices->count = 0;
    return !format || !format->list_slices || format->list_slices(image, slices, error);
}

static const ObjectSlice *slice_named(const ObjectSlices *slices, const char *name) {
    if (strcmp(name, "aarch64") == 0) name = "arm64";
    if (strcmp(name, "amd64") == 0) name = "x86_64";
    for (size_t i = 0; i < slices->count; i++)
        if (strcmp(slices->items[i].architecture, name) == 0) return &slices->items[i];
    return NULL;
}

static const ObjectSlice *slice_of_build(const ObjectSlices *slices, Str build_id) {
    for (size_t i = 0; i < slices->count; i++)
        if (str_equal(slices->items[i].build_id, build_id)) return &slices->items[i];
    return slices->items;
}

static bool refuse(const ObjectSlices *slices, const char *wanted, Error *error) {
    char names[MAX_SLICES * sizeof " and arm64_32"] = "";
    for (size_t i = 0, used = 0; i < slices->count; i++, used = strlen(names))
        snprintf(names + used, sizeof names - used, "%s%s",
                 i == 0                  ? ""
                 : i + 1 < slices->count ? ", "
                                         : " and ",
                 slices->items[i].architecture);
    if (wanted)
        return FAIL(error, STRATA_BAD_INPUT, "has no code for %s, only for %s", wanted, names);
    return FAIL(error, STRATA_BAD_INPUT,
                "is a universal file, with code for %s; choose one by adding :%s to its name",
                names, slices->items[slices->count - 1].architecture);
}

bool object_choose_slice(Str image, const char *named, SliceChoice choice, ObjectSlice *slice,
                         Error *error) {
    ObjectSlices slices;
    *slice = (ObjectSlice){.bytes = image};
    if (!list_slices(image, &slices, error)) return false;
    if (slices.count == 0) return true;
    bool is_universal = slices.items[0].bytes.data != image.data;
    const char *wanted = named ? named : is_universal ? choice.architecture : NULL;
    const ObjectSlice *found = slices.count == 1 ? slices.items : NULL;
    if (wanted) found = slice_named(&slices, wanted);
    else if (choice.build_id.size) found = slice_of_build(&slices, choice.build_id);
    if (!found) return refuse(&slices, wanted, error);
    if (is_universal) *slice = *found;
    return true;
}

const char **object_slice_paths(const char *path, Arena *arena) {
    ObjectPlace place;
    bool is_elsewhere = object_place_find(&place, path);
    ObjectSlices slices = {0};
    MappedFile file;
    if (!(is_elsewhere && place.architecture) &&
        mapped_file_init(&file, is_elsewhere ? place.file : path, false, NULL)) {
        if (!list_slices(mapped_file_view(&file), &slices, NULL)) slices.count = 0;
        mapped_file_deinit(&file);
    }
    if (slices.count < 2) return arena_text_list(arena, (const char *[]){path, NULL});
    const char **paths = arena_new(arena, const char *, slices.count + 1);
    for (size_t i = 0; paths && i < slices.count; i++)
        paths[i] = arena_printf(arena, "%s:%s", path, slices.items[i].architecture);
    return arena->failed ? NULL : paths;
}
