#include "inputs/cargo/absence.h"

#include "base/text/path.h"
#include "inputs/toolchains/build/dependencies.h"
#include "names/parts.h"

#include <fts.h>

static bool file_defines(const char *path, Str identifier, Buffer *text) {
    text->size = 0;
    return read_source(path, text) && rust_find_function(buffer_view(text), identifier);
}

/* A library's modules lie beside its root, or below. */
static bool folder_defines(Str folder, Str identifier, Buffer *text) {
    char path[PATH_MAX] = "";
    memcpy(path, folder.data, MIN(folder.size, sizeof path - 1));
    FTS *tree = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    text->failed |= !tree;
    bool defines = false;
    for (FTSENT *item; tree && !defines && (item = fts_read(tree));) {
        Str name = str_of(item->fts_name);
        if (word_matches(name, "target .*")) fts_set(tree, item, FTS_SKIP);
        else if (str_ends_with(name, ".rs"))
            defines = file_defines(item->fts_path, identifier, text);
    }
    if (tree) fts_close(tree);
    return defines;
}

/* A target's root is the surer evidence, so all of those are tried first. */
static const CargoTarget *find_definer(const CargoWorkspace *workspace, Str identifier,
                                       Buffer *text) {
    const CargoTarget *first = workspace->targets.items, *end = first + workspace->targets.count;
    for (const CargoTarget *target = first; target < end; target++)
        if (file_defines(target->source, identifier, text)) return target;
    for (const CargoTarget *target = first; target < end; target++)
        if (word_matches(path_name(str_of(target->source)), "lib.rs main.rs") &&
            folder_defines(path_folder(str_of(target->source)), identifier, text))
            return target;
    return NULL;
}

static void explain_unbuilt(const CargoWorkspace *workspace, Str name, Error *error) {
    Buffer text = {0};
    const CargoTarget *target = find_definer(workspace, name_own_identifier(name), &text);
    if (text.failed) error_set_no_memory(error);
    else if (target && strcmp(target->kind, "custom-build") == 0)
        error_set(error, STRATA_NOT_FOUND,
                  "%s: '%.*s' is in the build script of %s, which is not part of what is built",
                  workspace->name, STR_ARG(name), target->package);
    else if (target && word_matches(str_of(target->kind), "example test bench bin"))
        error_set(error, STRATA_NOT_FOUND,
                  "%s: '%.*s' is in the %s %s, which was not built; add --package %s "
                  "--cargo-flag=--%s=%s",
                  workspace->name, STR_ARG(name), target->kind, target->name, target->package,
                  target->kind, target->name);
    else if (target)
        error_set(error, STRATA_NOT_FOUND,
                  "%s: '%.*s' is in a part of %s that was not built; add --package %s, or the "
                  "--features that it needs",
                  workspace->name, STR_ARG(name), target->package, target->package);
    buffer_deinit(&text);
}

void cargo_explain_absence(const CargoWorkspace *workspace, Str name, RustDefinition definition,
                           Error *error) {
    if (definition == RUST_DEFINED_GENERIC && str_ends_with(name, ">"))
        error_set(error, STRATA_NOT_FOUND,
                  "%s: no instance '%.*s' has code of its own; leave out the types to see those "
                  "that have",
                  workspace->name, STR_ARG(name));
    else if (definition == RUST_DEFINED_GENERIC)
        error_set(
            error, STRATA_NOT_FOUND,
            "%s: '%.*s' is generic, and no instance of it has code in what was built; add the "
            "program that uses it, as with --cargo-flag=--all-targets, or call it from a `pub "
            "fn` with the types that you want",
            workspace->name, STR_ARG(name));
    else if (definition != RUST_UNDEFINED)
        error_set(
            error, STRATA_NOT_FOUND,
            "%s: '%.*s' has no code: a `cfg` seems to switch it off; it may need --features, or "
            "--cargo-flag=--tests",
            workspace->name, STR_ARG(name));
    else if (!str_contains(name, "::")) explain_unbuilt(workspace, name, error);
}
