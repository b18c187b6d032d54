#include "memory/playback.h"

#include "inputs/toolchains/command/program.h"
#include "memory/allocator.h"
#include "support/test.h"

#include <dirent.h>

#define MOST_FILES 8

typedef struct {
    const char *names[MOST_FILES];
    Str contents[MOST_FILES];
    size_t count;
} Files;

typedef struct {
    Digest key;
    bool succeeded;
    const char *out, *err;
    Error error;
    Files files;
} Take;

static ARRAY(Take) takes;

void playback_forget(void) {
    for (size_t i = 0; i < takes.count; i++) strata_error_clear(&takes.items[i].error);
    array_deinit(&takes);
}

/* The folder that the command writes in, with its last slash; empty if it has none. */
static Str work_folder_of(const Process *process) {
    for (const char *const *change = process->environment; change && *change; change++) {
        Str folder = str_of(*change);
        if (str_consume(&folder, "TMPDIR=")) return folder;
    }
    return (Str){0};
}

static Files read_files(Str folder) {
    Files files = {0};
    DIR *stream = folder.size ? opendir(folder.data) : NULL;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        if (entry->d_name[0] == '.') continue;
        assert_true(files.count < MOST_FILES);
        files.names[files.count] = format("%s", entry->d_name);
        files.contents[files.count++] = read_file(format("%s%s", folder.data, entry->d_name));
    }
    if (stream) closedir(stream);
    return files;
}

/* The folder has a new name each time. An assembler's command is told by the text that it reads. */
static Digest key_of(const Process *process, Str folder) {
    Digest key = {0};
    for (const char *const *word = process->arguments; *word; word++) {
        Str text = str_of(*word);
        size_t at = folder.size ? str_find(text, folder) : STR_NONE;
        digest_add_str(&key, str_take(text, at));
        Buffer content = {0};
        if (at == 0 && str_ends_with(text, ".s")) read_source(*word, &content);
        digest_add_str(&key, buffer_view(&content));
        buffer_deinit(&content);
    }
    return key;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
bool __real_program_run(Process process, ProcessResult *result, const BuildRequest *request,
                        Error *error);

static const Take *find_or_record(Process process, Str folder, const BuildRequest *request) {
    Take take = {.key = key_of(&process, folder)};
    for (size_t i = 0; i < takes.count; i++)
        if (digest_equal(takes.items[i].key, take.key)) return &takes.items[i];
    ProcessResult result;
    take.succeeded = __real_program_run(process, &result, request, &take.error);
    take.out = format("%s", buffer_text(&result.out));
    take.err = format("%s", buffer_text(&result.err));
    take.files = read_files(folder);
    process_result_deinit(&result);
    assert_true(array_push(&takes, take));
    return array_last(&takes);
}

bool __wrap_program_run(Process process, ProcessResult *result, const BuildRequest *request,
                        Error *error) {
    /* A crate's compile leaves more than plain files. */
    if (process.on_output || process_variable(process.environment, "CARGO_CRATE_NAME"))
        return __real_program_run(process, result, request, error);
    allocator_pause(true);
    Str folder = work_folder_of(&process);
    const Take *take = find_or_record(process, folder, request);
    for (size_t i = 0; i < take->files.count; i++)
        assert_true(file_write(format("%s%s", folder.data, take->files.names[i]),
                               take->files.contents[i], NULL));
    allocator_pause(false);

    *result = (ProcessResult){0};
    buffer_puts(&result->out, take->out);
    buffer_puts(&result->err, take->err);
    if (result->out.failed || result->err.failed) return FAIL_NO_MEMORY(error);
    if (take->succeeded) return true;
    error_set(error, take->error.status, "%s", take->error.message);
    error_set_detail(error, str_of(take->error.detail));
    return false;
}
// NOLINTEND(bugprone-reserved-identifier)
