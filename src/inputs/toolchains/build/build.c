#include "inputs/toolchains/build/build.h"

#include "base/system/parallel.h"
#include "base/text/encoding.h"
#include "base/text/path.h"
#include "inputs/toolchains/build/mirrored.h"
#include "inputs/toolchains/crate.h"
#include "inputs/toolchains/insertions.h"

#include <unistd.h>

static const char *choose_compiler(Build *build, const UnitCommand *command) {
    const char *chosen = build->options->compiler;
    if (!chosen)
        return command->compiler ? command->compiler
                                 : compiler_default(build->unit->language, &build->arena);
    /* The user's path starts here, and the compiler runs in the unit's folder. */
    char here[PATH_MAX];
    if (strchr(chosen, '/') && getcwd(here, sizeof here))
        return path_join(&build->arena, str_of(here), str_of(chosen));
    const char *found = program_find(chosen, &build->arena);
    return found ? found : chosen;
}

static const Toolchain *choose_toolchain(const Build *build) {
    return unit_is_shipped_crate(build->unit) ? &crate_toolchain
                                              : toolchain_of(build->compiler.kind);
}

static bool configure(Build *build, const UnitCommand *command, Error *error) {
    const char *name = choose_compiler(build, command);
    if (build->arena.failed) return FAIL_NO_MEMORY(error);
    if (!compiler_identify(&build->compiler, name, build->unit, build->request, &build->arena,
                           error))
        return false;
    build->source = command->source;
    build->family = family_of_triple(str_of(build->compiler.triple));
    if (!choose_toolchain(build)->configure(build, command, error)) return false;
    build_enter_mirror(build);
    /* Configuring may have chosen another compiler. */
    build->toolchain = choose_toolchain(build);
    const char *lack = toolchain_lacks_view(build->toolchain, build->family, build->options->view);
    return lack ? FAIL(error, STRATA_UNSUPPORTED, "%s", lack) : insertions_check(build, error);
}

static void digest_words(Digest *key, const char *const *words) {
    for (; words && *words; words++) digest_add_str(key, str_of(*words));
    digest_add_number(key, 0);
}

static Digest digest_build(const Build *build) {
    static const char *const variables[] = {"CPATH",
                                            "C_INCLUDE_PATH",
                                            "CPLUS_INCLUDE_PATH",
                                            "COMPILER_PATH",
                                            "GCC_EXEC_PREFIX",
                                            "SOURCE_DATE_EPOCH",
                                            "INCLUDE",
                                            "CL",
                                            "_CL_"};
    Digest key = build->compiler.identity;
    digest_add_str(&key, STR(STRATA_VERSION));
    digest_add_str(&key, str_of(build->unit->folder));
    digest_add_str(&key, str_of(build->source));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        digest_add_str(&key, str_of(getenv(variables[i])));
    /* What "native" means depends on the machine, and machines may share a home folder. */
    char host[HOST_NAME_MAX + 1] = "";
    if (words_find_last(&build->flags,
                        "-march=native -mcpu=native -mtune=native -Ctarget-cpu=native"))
        gethostname(host, sizeof host - 1);
    digest_add_str(&key, str_of(host));
    digest_add_number(&key, build->compiler.syntax);
    digest_words(&key, words_of(&build->flags));
    digest_words(&key, words_of(&build->naming_flags));
    digest_words(&key, build->unit->environment);
    insertions_digest(build->options, &key);
    return key;
}

static Build *create(BuildRequest *request, const ViewOptions *options, const TranslationUnit *unit,
                     Error *error) {
    Build *build = calloc(1, sizeof *build);
    if (!build) {
        error_set_no_memory(error);
        return NULL;
    }
    build->request = request;
    build->options = options;
    build->unit = unit;
    watch_file(request->session->watch, unit->file);
    UnitCommand command = {0};
    bool configured =
        text_check_file(unit->file, error) &&
        unit_read_command(unit, &command, &build->arena, request->session->watch, error) &&
        configure(build, &command, error);
    words_deinit(&command.flags);
    if (command.object)
        build->object_name = path_from_folder(str_of(command.object), str_of(unit->folder)).data;
    if (configured) build->key = digest_build(build);
    configured = configured && (!request->prepare || request->prepare(build, error));
    if (build_conclude(build, configured, error)) return build;
    build_destroy(build);
    return NULL;
}

Build *build_create(BuildRequest *request, const TranslationUnit *unit, Error *error) {
    return create(request, request->options, unit, error);
}

Build *build_twin(Build *build, Twin twin, const ViewOptions *options, Error *error) {
    if (build->twins[twin]) return build->twins[twin];
    options = arena_copy(&build->arena, options, 1);
    if (!options) error_set_no_memory(error);
    return build->twins[twin] =
               options ? create(build->request, options, build->unit, error) : NULL;
}

void build_destroy(Build *build) {
    if (!build) return;
    for (Twin twin = 0; twin < TWIN_COUNT; twin++) build_destroy(build->twins[twin]);
    if (build->ir) ir_module_destroy(build->ir);
    if (build->assembly) assembly_destroy(build->assembly);
    if (build->pasted_assembly) assembly_destroy(build->pasted_assembly);
    memory_object_deinit(&build->labelled_object);
    memory_object_deinit(&build->object);
    for (size_t i = 0; i < PRODUCT_COUNT; i++) {
        artifact_deinit(&build->artifacts[i]);
        str_map_deinit(&build->records[i]);
    }
    binary_destroy(build->built);
    buffer_deinit(&build->object_table);
    map_deinit(&build->hosts_of_lines);
    words_deinit(&build->flags);
    words_deinit(&build->borrowed_flags);
    words_deinit(&build->naming_flags);
    words_deinit(&build->search_folders);
    words_deinit(&build->notes);
    str_map_deinit(&build->source_paths);
    str_map_deinit(&build->function_rows);
    arena_deinit(&build->arena);
    free(build);
}

static bool object_ran_out_of_memory(const MemoryObject *object) {
    return object->binary && binary_ran_out_of_memory(object->binary);
}

bool build_conclude(const Build *build, bool succeeded, Error *error) {
    bool ran_out = build->arena.failed || build->flags.failed || build->borrowed_flags.failed ||
                   build->naming_flags.failed || build->search_folders.failed ||
                   build->notes.failed || object_ran_out_of_memory(&build->labelled_object);
    return ran_out ? FAIL_NO_MEMORY(error) : succeeded;
}

/* The assembly of a build, and its view's second product. */
typedef struct {
    Build *build;
    Product second;
    Error *error;
} ArtifactPair;

static void make_half(void *context, size_t index, unsigned worker) {
    (void)worker;
    const ArtifactPair *pair = context;
    Build *build = pair->build;
    if (index == 0) {
        artifact_init(&build->artifacts[PRODUCT_ASSEMBLY], build, PRODUCT_ASSEMBLY, NULL,
                      pair->error);
        return;
    }
    /* A build is for one thread. A failure here comes again when the product is asked for. */
    Build *twin = build_create(build->request, build->unit, NULL);
    if (twin) artifact_init(&build->artifacts[pair->second], twin, pair->second, NULL, NULL);
    build_destroy(twin);
}

/* Makes the assembly. The view's second product takes another run of the compiler, so when there is
 * a core to spare it is made at the same time. */
static bool make_assembly_artifact(Build *build, Error *error) {
    Artifact *artifact = &build->artifacts[PRODUCT_ASSEMBLY];
    Product second = build->request->units_wanted == 1 ? build_view(build)->second_product : 0;
    if (!second || build->artifacts[second].is_ready || parallel_core_count() == 1)
        return artifact_init(artifact, build, PRODUCT_ASSEMBLY, NULL, error);
    if (!artifact_load(artifact, build, PRODUCT_ASSEMBLY, NULL))
        parallel_for(2, 2, make_half, &(ArtifactPair){build, second, error});
    return artifact->is_ready;
}

static void add_notes(Build *build, const Artifact *artifact) {
    for (Str rest = artifact->parts[PART_NOTES], note; str_next_line(&rest, &note);)
        words_add(&build->notes, arena_text(&build->arena, note));
}

bool build_load_cached(Build *build, Product product) {
    Artifact *artifact = &build->artifacts[product];
    if (!artifact->is_ready && artifact_load(artifact, build, product, NULL))
        add_notes(build, artifact);
    return artifact->is_ready;
}

const Artifact *build_artifact(Build *build, Product product, Error *error) {
    Artifact *artifact = &build->artifacts[product];
    if (artifact->is_ready) return artifact;
    if (product == PRODUCT_ASSEMBLY ? !make_assembly_artifact(build, error)
                                    : !artifact_init(artifact, build, product, NULL, error))
        return NULL;
    add_notes(build, artifact);
    return artifact;
}

const Assembly *build_assembly(Build *build, Product product, Error *error) {
    Assembly **assembly = product == PRODUCT_ASSEMBLY ? &build->assembly : &build->pasted_assembly;
    const Artifact *artifact = build_artifact(build, product, error);
    if (artifact && !*assembly)
        *assembly = assembly_create(artifact->parts[PART_TEXT], build->unit->name,
                                    build->unit->folder, error);
    return *assembly;
}

bool build_object(Build *build, Product product, Binary **object, Error *error) {
    if (build->built) {
        *object = build->built;
        return true;
    }
    MemoryObject *kept = product == PRODUCT_ASSEMBLY ? &build->labelled_object : &build->object;
    const Artifact *artifact = build_artifact(build, product, error);
    if (!artifact) return false;
    Str bytes = artifact->parts[PART_OBJECT];
    if (bytes.size && !kept->binary) {
        if (!memory_object_init(kept, bytes, build->unit->name, error)) return false;
        binary_use_label_index(kept->binary, artifact->parts[PART_LABELS]);
    }
    *object = kept->binary;
    return true;
}

Binary *build_require_object(Build *build, Error *error) {
    Binary *object;
    if (!build_object(build, PRODUCT_OBJECT, &object, error)) return NULL;
    if (!object)
        error_set(error, STRATA_TOOL_FAILED, "%s wrote an empty object", build->compiler.name);
    return object;
}

/* Finds a source file by trying its path from the unit's folder and each folder above. clang spells
 * a path relative to the part that it shares with the working folder, and its remarks do not say
 * which part that is. */
static char *find_source(Build *build, Str spelled) {
    for (Str folder = str_of(build->unit->folder); folder.size > 1; folder = path_folder(folder)) {
        char *path = path_join(&build->arena, folder, spelled);
        if (!path || path_is_absolute(spelled) || file_is_regular(path)) return path;
    }
    return path_join(&build->arena, str_of(build->unit->folder), spelled);
}

const char *build_source_path(Build *build, Str spelled) {
    if (!spelled.size || spelled.data[0] == '<') return NULL;
    const MapValue *known = str_map_find(&build->source_paths, spelled);
    if (known) return known->text;
    char *path = find_source(build, spelled);
    Str key = arena_str(&build->arena, spelled);
    if (!path || !key.size) return NULL;
    path_normalize(path);
    MapValue *slot = str_map_insert(&build->source_paths, key, NULL);
    if (slot) slot->text = path;
    return path;
}

uint32_t build_position(Build *build, PrintedLocation location, Listing *listing) {
    Str file = str_of(location.line ? build_source_path(build, location.file) : NULL);
    return listing_position(listing, file, location.line, location.column, (Str){0}, STRATA_NONE);
}
