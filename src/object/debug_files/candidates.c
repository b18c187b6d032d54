#include "object/debug_files/candidates.h"

#include "base/text/path.h"
#include "object/debug_files/debuginfod.h"
#include "object/slices.h"

#include <limits.h>

void candidates_add(CandidatePaths *candidates, const char *path) {
    if (path && !array_push(&candidates->paths, path)) candidates->arena.failed = true;
}

void candidates_add_inside(CandidatePaths *candidates, Str folder, Str path) {
    candidates_add(candidates, path_join(&candidates->arena, folder, path));
}

void candidates_add_under_debug_folders(CandidatePaths *candidates, const char *path) {
    for (const char *const *folder = candidates->search->folders; path && *folder; folder++)
        candidates_add(candidates,
                       arena_printf(&candidates->arena, "%s/%s", *folder, path + (*path == '/')));
}

void candidates_add_by_build_id(CandidatePaths *candidates, Str id) {
    if (id.size < 2) return;
    Buffer path = {0};
    buffer_puts(&path, ".build-id/");
    for (size_t i = 0; i < id.size; i++) {
        buffer_hex(&path, (uint8_t)id.data[i], 2);
        if (i == 0) buffer_char(&path, '/');
    }
    buffer_puts(&path, ".debug");
    candidates_add_under_debug_folders(candidates, buffer_text(&path));
    candidates->arena.failed |= path.failed;
    buffer_deinit(&path);
}

Str candidates_real_path(CandidatePaths *candidates, const ObjectFile *file) {
    char resolved[PATH_MAX];
    return arena_str(&candidates->arena,
                     str_of(realpath(file->path, resolved) ? resolved : file->path));
}

static ObjectFile *open_slice(const char *path, Str build_id, const DebugSearch *search) {
    Error error = {0};
    ObjectFile *file = object_file_create_slice(path, (SliceChoice){.build_id = build_id},
                                                search->copy_files, false, &error);
    if (!file) debug_search_warn(search, error.status, "%s", error.message);
    strata_error_clear(&error);
    return file;
}

ObjectFile *debug_file_open(const char *path, const DebugSearch *search) {
    return open_slice(path, (Str){0}, search);
}

static bool offer_path(const CandidatePaths *candidates, const char *path, CandidateTaker *take,
                       void *context) {
    ObjectFile *file = open_slice(path, candidates->build_id, candidates->search);
    return file && take(context, file);
}

bool candidates_offer(CandidatePaths *candidates, CandidateTaker *take, void *context) {
    const DebugSearch *search = candidates->search;
    bool accepted = false;
    ARRAY(FileIdentity) tried = {0};
    for (size_t i = 0; !accepted && i < candidates->paths.count; i++) {
        const char *path = candidates->paths.items[i];
        if (search->on_path) search->on_path(search->path_context, path);
        FileIdentity identity;
        bool skip = !file_is_regular(path) || !file_identify(path, &identity);
        for (size_t j = 0; !skip && j < tried.count; j++)
            skip = file_identity_equal(tried.items[j], identity);
        if (skip) continue;
        if (!array_push(&tried, identity)) candidates->arena.failed = true;
        accepted = offer_path(candidates, path, take, context);
    }
    if (!accepted && candidates->arena.failed)
        debug_search_warn(search, STRATA_NO_MEMORY, "looking for a debug file: out of memory");
    array_deinit(&tried);
    array_deinit(&candidates->paths);
    arena_deinit(&candidates->arena);
    return accepted;
}

typedef struct {
    CandidateCheck *check;
    void *context;
    ObjectFile *found;
} CandidateChoice;

static bool keep_if_it_checks(void *context, ObjectFile *candidate) {
    CandidateChoice *choice = context;
    if (choice->check(choice->context, candidate)) choice->found = candidate;
    else object_file_destroy(candidate);
    return choice->found != NULL;
}

ObjectFile *candidates_choose(CandidatePaths *candidates, Str build_id, CandidateCheck *check,
                              void *context) {
    CandidateChoice choice = {check, context, NULL};
    candidates->build_id = build_id;
    if (candidates_offer(candidates, keep_if_it_checks, &choice)) return choice.found;
    char *download = debuginfod_fetch(build_id, candidates->search);
    if (download) offer_path(candidates, download, keep_if_it_checks, &choice);
    free(download);
    return choice.found;
}
