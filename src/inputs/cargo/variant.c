#include "inputs/cargo/variant.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/rustc_flags.h"
#include "inputs/toolchains/rustc.h"

#include <unistd.h>

#define WAIT_MICROSECONDS 10000

static void variant_destroy(CargoVariant *variant) {
    for (CrateSet set = 0; set < CRATE_SET_COUNT; set++)
        if (variant->projects[set]) project_input.close(variant->projects[set]);
    crate_graph_deinit(&variant->graph);
    cargo_build_deinit(&variant->build);
    watch_deinit(&variant->watch);
    free(variant);
}

static CargoVariant *variant_create(const CargoWorkspace *workspace, const CargoChanges *changes,
                                    const Task *task, Error *error) {
    CargoVariant *variant = calloc(1, sizeof *variant);
    if (!variant) {
        error_set_no_memory(error);
        return NULL;
    }
    variant->key = cargo_changes_digest(changes);
    watch_init(&variant->watch);
    CargoBuild *build = &variant->build;
    bool is_made = cargo_build_init(build, workspace, changes, &variant->watch, task, error) &&
                   crate_graph_init(&variant->graph, build, error);
    /* A build script may run every time, and then what cargo writes would call for another run. */
    if (build->has_area) watch_ignore_folder(workspace->watch, build->area.path);
    watch_add_all(workspace->watch, &variant->watch);
    for (CrateSet set = 0; is_made && set < CRATE_SET_COUNT; set++) {
        variant->projects[set] = crate_graph_create_project(&variant->graph, set, error);
        is_made = variant->projects[set] != NULL;
    }
    if (!is_made) {
        variant_destroy(variant);
        return NULL;
    }
    /* Another process may build in the same area. */
    for (size_t i = 0; i < build->artifacts.count; i++)
        watch_file(&variant->watch, build->artifacts.items[i].output);
    return variant;
}

void cargo_variants_init(CargoVariants *variants, const CargoWorkspace *workspace) {
    *variants = (CargoVariants){workspace, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void cargo_variants_deinit(CargoVariants *variants) {
    for (CargoVariant *variant; (variant = variants->current);) {
        variants->current = variant->next;
        variant_destroy(variant);
    }
}

/* The list counts as one of a variant's users. Call with the lock held. */
static CargoVariant *find_current(CargoVariants *variants, Digest key) {
    CargoVariant **link = &variants->current;
    while (*link && !digest_equal((*link)->key, key)) link = &(*link)->next;
    CargoVariant *variant = *link;
    if (!variant || !watch_changed(&variant->watch)) return variant;
    *link = variant->next;
    if (--variant->users == 0) variant_destroy(variant);
    return NULL;
}

static CargoVariant *build_variant(CargoVariants *variants, const CargoChanges *changes,
                                   const Task *task, Error *error) {
    CargoVariant *variant = variant_create(variants->workspace, changes, task, error);
    pthread_mutex_lock(&variants->lock);
    if (variant) {
        variant->users = 2;
        variant->next = variants->current;
        variants->current = variant;
    }
    variants->is_building = false;
    pthread_mutex_unlock(&variants->lock);
    return variant;
}

/* One thread builds at a time, and the others wait in a way that can be cancelled. */
static CargoVariant *acquire(CargoVariants *variants, const CargoChanges *changes, const Task *task,
                             Error *error) {
    Digest key = cargo_changes_digest(changes);
    for (; task_continue(task, error); usleep(WAIT_MICROSECONDS)) {
        pthread_mutex_lock(&variants->lock);
        CargoVariant *variant = find_current(variants, key);
        bool is_our_turn = !variant && !variants->is_building;
        if (variant) variant->users++;
        variants->is_building |= is_our_turn;
        pthread_mutex_unlock(&variants->lock);
        if (variant) return variant;
        if (is_our_turn) return build_variant(variants, changes, task, error);
    }
    return NULL;
}

void cargo_variant_release(CargoVariants *variants, CargoVariant *variant) {
    pthread_mutex_lock(&variants->lock);
    if (variant && --variant->users == 0) variant_destroy(variant);
    pthread_mutex_unlock(&variants->lock);
}

/* The processor and the compiler are changed for every crate: a dependency may choose its code by
 * the one, and only the other can read its library. The remaining options are left in `rest`. */
static bool read_changes(const CargoWorkspace *workspace, const ViewOptions *options,
                         CargoChanges *changes, Words *rest, Arena *arena, Error *error) {
    const CompileTarget *architecture = rustc_add_cpu(options->cpu, &changes->flags, arena);
    if (!rustc_add_options(options, workspace->folder, rest, arena, workspace->watch, error))
        return false;
    changes->triple = architecture ? architecture->rust_triple : rustc_flag_value(rest, "--target");
    changes->rustc = options->compiler;
    char here[PATH_MAX];
    if (changes->rustc && strchr(changes->rustc, '/') && getcwd(here, sizeof here))
        changes->rustc = path_join(arena, str_of(here), str_of(changes->rustc));
    return !(arena->failed || changes->flags.failed || rest->failed) || FAIL_NO_MEMORY(error);
}

CargoVariant *cargo_variant_acquire(CargoVariants *variants, const ViewOptions *options,
                                    const Task *task, Error *error) {
    Arena arena = {0};
    CargoChanges changes = {0};
    if (options->built) return acquire(variants, &changes, task, error);
    Words rest = {0};
    CargoVariant *variant =
        read_changes(variants->workspace, options, &changes, &rest, &arena, error)
            ? acquire(variants, &changes, task, error)
            : NULL;
    /* Other flags go only to the crate that is shown. But with link-time optimisation, that crate's
     * code is made from the others' bitcode, so they need the flags too. */
    if (variant && variant->graph.has_lto && rest.list.count) {
        cargo_variant_release(variants, variant);
        for (const char *const *flag = words_of(&rest); *flag; flag++)
            if (!str_starts_with(str_of(*flag), "--target=")) words_add(&changes.flags, *flag);
        variant = changes.flags.failed ? NULL : acquire(variants, &changes, task, error);
        if (changes.flags.failed) error_set_no_memory(error);
    }
    words_deinit(&changes.flags);
    words_deinit(&rest);
    arena_deinit(&arena);
    return variant;
}
