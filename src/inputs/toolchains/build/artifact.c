#include "inputs/toolchains/build/artifact.h"

#include "inputs/toolchains/build/compilation.h"

#include <unistd.h>

#define WAIT_MICROSECONDS 10000

/* Raise the version when a toolchain's commands change: the key has only the build's own flags. */
static const CacheKind artifact_kind = {"compiled", 12};

/* An entry is this, and then the parts. */
typedef struct {
    Digest dependencies;
    Digest content;
    uint64_t sizes[PART_COUNT];
} ArtifactHeader;

static Digest key_of(const Build *build, Product product, const char *subject) {
    Digest key = build->key;
    digest_add_number(&key, product);
    digest_add_str(&key, str_of(subject));
    if (product == PRODUCT_ASSEMBLY) {
        digest_add_str(&key, str_of(build->syntax_flag));
        digest_add_number(&key, build->options->full_debug_info);
    }
    return key;
}

static Digest digest_parts(const Str *parts) {
    Digest digest = {0};
    for (ArtifactPart part = 0; part < PART_COUNT; part++) digest_add_str(&digest, parts[part]);
    return digest;
}

static bool is_current(Artifact *artifact, Build *build) {
    ArtifactHeader header;
    Str rest = artifact->entry.content;
    if (rest.size < sizeof header) return false;
    memcpy(&header, rest.data, sizeof header);
    rest = str_skip(rest, sizeof header);
    for (ArtifactPart part = 0; part < PART_COUNT; part++) {
        artifact->parts[part] = str_take(rest, header.sizes[part]);
        rest = str_skip(rest, header.sizes[part]);
    }
    Fingerprints *fingerprints = &build->request->fingerprints;
    Digest dependencies;
    return digest_equal(digest_parts(artifact->parts), header.content) &&
           manifest_digest(artifact->parts[PART_MANIFEST], &build->search_folders, fingerprints,
                           fingerprints, &dependencies) &&
           digest_equal(dependencies, header.dependencies);
}

bool artifact_load(Artifact *artifact, Build *build, Product product, const char *subject) {
    *artifact = (Artifact){0};
    artifact->is_ready = cache_entry_init(&artifact->entry, &build->request->session->cache,
                                          &artifact_kind, key_of(build, product, subject)) &&
                         is_current(artifact, build);
    if (!artifact->is_ready) artifact_deinit(artifact);
    return artifact->is_ready;
}

/* Writes a fresh artifact to the cache. Its dependencies are read anew, since the request may have
 * seen them before an edit that the compiler saw. The request's listings of folders are reused: a
 * name missing from one only makes the entry look out of date. */
static void store(const Artifact *artifact, Build *build, Digest key, struct timespec started) {
    BuildSession *session = build->request->session;
    ArtifactHeader header = {.content = digest_parts(artifact->parts)};
    Str pieces[1 + PART_COUNT] = {{(const char *)&header, sizeof header}};
    for (ArtifactPart part = 0; part < PART_COUNT; part++) {
        pieces[1 + part] = artifact->parts[part];
        header.sizes[part] = artifact->parts[part].size;
    }
    Str manifest = artifact->parts[PART_MANIFEST];
    Fingerprints fingerprints;
    fingerprints_init(&fingerprints, session->watch);
    if (manifest_digest(manifest, &build->search_folders, &fingerprints,
                        &build->request->fingerprints, &header.dependencies) &&
        manifest_is_reliable(manifest, started))
        cache_write(&session->cache, &artifact_kind, key, pieces, COUNT_OF(pieces), NULL);
    fingerprints_deinit(&fingerprints);
}

static bool make(Artifact *artifact, Build *build, Product product, const char *subject, Digest key,
                 Error *error) {
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    if (!compilation_make(build, product, subject, artifact->fresh, error)) return false;
    for (ArtifactPart part = 0; part < PART_COUNT; part++)
        artifact->parts[part] = buffer_view(&artifact->fresh[part]);
    store(artifact, build, key, started);
    return true;
}

/* Sets whether an artifact is being made, and returns whether it was. */
static bool set_running(BuildSession *session, Digest key, bool running) {
    pthread_mutex_lock(&session->lock);
    MapValue *slot = map_find(&session->running, key.low);
    if (!slot && running) slot = map_insert(&session->running, key.low, NULL);
    bool was_running = slot && slot->number;
    if (slot) slot->number = running;
    pthread_mutex_unlock(&session->lock);
    return was_running;
}

bool artifact_init(Artifact *artifact, Build *build, Product product, const char *subject,
                   Error *error) {
    *artifact = (Artifact){0};
    BuildSession *session = build->request->session;
    Digest key = key_of(build, product, subject);
    /* If another thread is making the same thing, its result will be in the cache. */
    while (set_running(session, key, true)) {
        if (!task_continue(build->request->task, error)) return false;
        usleep(WAIT_MICROSECONDS);
    }
    artifact->is_ready = artifact_load(artifact, build, product, subject) ||
                         make(artifact, build, product, subject, key, error);
    set_running(session, key, false);
    if (!artifact->is_ready) artifact_deinit(artifact);
    return artifact->is_ready;
}

void artifact_deinit(Artifact *artifact) {
    cache_entry_deinit(&artifact->entry);
    for (ArtifactPart part = 0; part < PART_COUNT; part++) buffer_deinit(&artifact->fresh[part]);
    *artifact = (Artifact){0};
}
