#include "inputs/cargo/lock_file.h"

#include "base/hash.h"
#include "base/system/file.h"
#include "base/text/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#define MAX_LOCK_FILE_SIZE (64 * MIB)

/* Cargo insists on the file's name. Its folder is named for the original, so that a change to that
 * starts a new copy. */
static const char *copy_lock_file(Str content, const char *parent, Arena *arena, Error *error) {
    const char *folder = arena_printf(arena, "%s/lock-%016" PRIx64, parent, hash_str(content));
    const char *path = folder ? arena_printf(arena, "%s/Cargo.lock", folder) : NULL;
    bool is_ready = (path || FAIL_NO_MEMORY(error)) &&
                    (mkdir(folder, 0700) == 0 || errno == EEXIST || FAIL_ERRNO(error, folder)) &&
                    (!content.size || file_is_regular(path) || file_write(path, content, error));
    return is_ready ? path : NULL;
}

const char *lock_file_prepare(const CargoWorkspace *workspace, const char *folder, Arena *arena,
                              Error *error) {
    const char *original = arena_printf(arena, "%s/Cargo.lock", workspace->root);
    Buffer content = {0};
    bool is_read =
        (original || FAIL_NO_MEMORY(error)) &&
        (!file_is_regular(original) || file_read(original, MAX_LOCK_FILE_SIZE, &content, error));
    const char *path = is_read ? copy_lock_file(buffer_view(&content), folder, arena, error) : NULL;
    buffer_deinit(&content);
    return path;
}

/* A JSON string is a TOML string too. */
static void add_setting(Words *arguments, const char *key, const char *value, Arena *arena) {
    Buffer word = {0};
    buffer_printf(&word, "--config=%s=", key);
    escape_json(&word, str_of(value));
    words_add(arguments, word.failed ? NULL : arena_text(arena, buffer_view(&word)));
    buffer_deinit(&word);
}

void lock_file_add_options(const char *path, LockWay way, Words *arguments, Words *environment,
                           Arena *arena) {
    if (way == LOCK_BY_UNSTABLE_OPTION)
        words_add_all(arguments, WORDS("-Zunstable-options", "--lockfile-path", path));
    else add_setting(arguments, "resolver.lockfile-path", path, arena);
    if (way == LOCK_BY_CONFIGURATION) return;
    if (way == LOCK_BY_UNSTABLE_CONFIGURATION) words_add(arguments, "-Zlockfile-path");
    /* This opens unstable options to cargo. It is kept from rustc and from build scripts, which
     * would choose other code. */
    words_add(environment, "RUSTC_BOOTSTRAP=1");
    add_setting(arguments, "env.RUSTC_BOOTSTRAP.value", getenv("RUSTC_BOOTSTRAP"), arena);
    words_add(arguments, "--config=env.RUSTC_BOOTSTRAP.force=true");
}

bool lock_file_was_refused(Str complaints, const char *path) {
    return str_contains(complaints, "--locked was passed") &&
           (!path || str_contains(complaints, path));
}

bool lock_file_way_is_unknown(Str complaints) {
    return lock_file_was_refused(complaints, NULL) || str_contains(complaints, "lockfile-path");
}
