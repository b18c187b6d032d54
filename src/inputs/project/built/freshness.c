#include "inputs/project/built/freshness.h"

#include "base/text/path.h"
#include "inputs/project/built/cmake.h"
#include "inputs/project/built/evidence.h"
#include "inputs/project/built/kbuild.h"
#include "inputs/toolchains/command/flags.h"

#include <limits.h>
#include <unistd.h>

/* Flags under which debug information is as full as ours, and those that leave it so. */
#define FULL_DEBUG_INFO \
    "-g -g2 -g3 -ggdb -ggdb2 -ggdb3 -gdwarf -gdwarf-2 -gdwarf-3 -gdwarf-4 -gdwarf-5"
#define HARMLESS_DEBUG_FLAGS "-gz* -grecord-* -gno-record-* -gno-split-dwarf -gcc-toolchain -ggnu-*"
#define RENAMES_FILES \
    "-fdebug-prefix-map=* -ffile-prefix-map=* -fdebug-compilation-dir* -ffile-compilation-dir=*"

void freshness_checker_init(FreshnessChecker *checker, Project *project) {
    *checker = (FreshnessChecker){.project = project,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .prescan_lock = PTHREAD_MUTEX_INITIALIZER};
    prescan_init(&checker->prescan, (Str){0}, (Str){0}, project->session.watch);
}

void freshness_checker_deinit(FreshnessChecker *checker) {
    prescan_deinit(&checker->prescan);
    str_map_deinit(&checker->identities);
    arena_deinit(&checker->arena);
}

const char *path_as_typed(const char *path, Arena *arena) {
    char here[PATH_MAX], *normal = arena_text(arena, str_of(path));
    if (!normal) return NULL;
    path_normalize(normal);
    return getcwd(here, sizeof here) ? path_from_folder(str_of(normal), str_of(here)).data : normal;
}

static const ObjectSection *first_code_section(const ObjectFile *file) {
    for (size_t i = 0; i < file->section_count; i++)
        if (file->sections[i].is_code && file->sections[i].size) return &file->sections[i];
    return NULL;
}

const Provenance *evidence_provenance(ObjectEvidence *evidence) {
    Binary *binary = evidence->object->binary;
    const ObjectSection *code = binary ? first_code_section(binary_file(binary)) : NULL;
    if (code && !evidence->has_provenance)
        evidence->arena->failed |=
            !module_provenance(binary_module(binary), code->address, &evidence->provenance);
    evidence->has_provenance = true;
    return &evidence->provenance;
}

static bool asks_for_full_debug_info(const Words *flags) {
    for (const char *const *flag = words_of(flags); *flag; flag += flag_size(flag)) {
        Str text = str_of(*flag);
        if (str_starts_with(text, "-g") &&
            !word_matches(text, FULL_DEBUG_INFO " " HARMLESS_DEBUG_FLAGS))
            return false;
    }
    return words_find_last(flags, FULL_DEBUG_INFO) && !words_find_last(flags, RENAMES_FILES);
}

/* The first symbol of an object names its source, with or without debug information. */
static const char *find_other_source(const ObjectEvidence *evidence, const ObjectFile *file) {
    ObjectSymbol first = object_symbol(&file->symbols, 1);
    Str name = path_name(str_of(first.name));
    if (first.type != SYMBOL_SOURCE_FILE || language_of_file(name) == LANGUAGE_NONE ||
        str_equal(name, path_name(str_of(evidence->command.source))))
        return NULL;
    return arena_printf(evidence->arena, "it was compiled from %s", first.name);
}

/* Under LTO, clang writes bitcode, and gcc an object with no code. */
static const char *open_object(ObjectEvidence *evidence) {
    BuiltObject *object = evidence->object;
    const Project *project = evidence->checker->project;
    Error problem = {0};
    Binary *binary = binary_create(object->path, object->name, project->options, NULL, &problem);
    evidence->arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    if (!binary) return object->is_for_lto ? NULL : "it can't be read as an object";
    const ObjectFile *file = binary_file(binary);
    object->is_program = !file->is_relocatable;
    const char *cause = !file_identity_equal(file->mapping.identity, object->identity)
                            ? "it is being written"
                        : object->is_program ? NULL
                                             : find_other_source(evidence, file);
    bool lacks_code = !first_code_section(file) && object_section_named(file, ".gnu.lto_.opts");
    if (lacks_code && !object->is_for_lto) cause = "it was compiled with -flto";
    if (lacks_code || object->is_program) {
        binary_destroy(binary);
        return cause;
    }
    object->binary = binary;
    object->has_code = true;
    object->has_debug_info = module_has_debug_info(binary_module(binary)) &&
                             asks_for_full_debug_info(&evidence->command.flags);
    return cause;
}

static const char *find_cause(ObjectEvidence *evidence) {
    BuiltObject *object = evidence->object;
    Project *project = evidence->checker->project;
    OutputRecord *record = &evidence->record;
    if (!ninja_describe(&project->ninja, evidence->unit->folder, object->path, object->identity,
                        record, evidence->arena) &&
        !cmake_describe(object->path, record, evidence->arena))
        kbuild_describe(evidence->unit->folder, object->path, object->identity, record,
                        evidence->arena);
    if (evidence->arena->failed) return NULL;
    /* ninja may be about to note an object that it has just made. */
    if (record->doubt) watch_file(project->session.watch, record->log);
    const char *cause = open_object(evidence);
    if (!cause) cause = record->doubt;
    if (!cause) cause = find_changed_input(evidence);
    return cause ? cause : find_other_command(evidence);
}

/* Reads the unit's command, and is false unless that has left an object. */
static bool find_object(ObjectEvidence *evidence) {
    const TranslationUnit *unit = evidence->unit;
    BuiltObject *object = evidence->object;
    Arena *arena = evidence->arena;
    Watch *watch = evidence->checker->project->session.watch;
    /* A command that can't be read is reported when the unit is compiled. */
    Error problem = {0};
    bool is_read = unit_read_command(unit, &evidence->command, arena, watch, &problem);
    arena->failed |= problem.status == STRATA_NO_MEMORY;
    strata_error_clear(&problem);
    if (!is_read || !evidence->command.object || unit->is_unbuilt) return false;
    char *path = arena_text(arena, str_of(evidence->command.object));
    if (!path) return false;
    path_normalize(path);
    object->path = path;
    object->name = path_as_typed(path, arena);
    FlagFilter filter = {.folder = unit->folder, .for_clang = true};
    flags_filter(&filter, words_of(&evidence->command.flags), &evidence->flags, arena);
    object->is_for_lto = filter.dropped_lto;
    watch_file(watch, path);
    return object->name && file_is_regular(path) && file_identify(path, &object->identity);
}

void freshness_check(FreshnessChecker *checker, const TranslationUnit *unit, BuiltObject *object,
                     Arena *arena) {
    *object = (BuiltObject){.state = OBJECT_MISSING};
    ObjectEvidence evidence = {checker, unit, object, .arena = arena};
    if (find_object(&evidence)) {
        object->state = OBJECT_FRESH;
        object->cause = find_cause(&evidence);
    }
    arena->failed |= evidence.flags.failed || evidence.record.inputs.failed;
    if (object->cause) object->state = OBJECT_STALE;
    if (arena->failed) object->state = OBJECT_MISSING;
    if (object->state < OBJECT_PRESUMED) {
        binary_destroy(object->binary);
        object->binary = NULL;
    }
    words_deinit(&evidence.command.flags);
    words_deinit(&evidence.flags);
    words_deinit(&evidence.record.inputs);
    array_deinit(&evidence.provenance.files);
}

bool fail_out_of_date(const char *name, const char *cause, Error *error) {
    return FAIL(error, STRATA_BAD_INPUT,
                "%s: is out of date, since %s; build it again, or leave out --built", name, cause);
}

bool built_object_refuse(const BuiltObject *object, const TranslationUnit *unit, Error *error) {
    if (!object->path)
        return FAIL(error, STRATA_SYSTEM,
                    "%s: its command writes no object; give the program that it went into",
                    unit->name);
    if (object->state == OBJECT_MISSING)
        return FAIL(error, STRATA_SYSTEM, "%s: has not been built; build it, or leave out --built",
                    object->name);
    if (object->state == OBJECT_STALE) return fail_out_of_date(object->name, object->cause, error);
    return FAIL(error, STRATA_SYSTEM, "%s: %s", object->name,
                object->is_program
                    ? "is a whole program; give it in place of the project"
                    : "has no code, because of -flto; give the program that it went into");
}
