/* Where a recording's text comes from: perf itself, a file or a pipe. */
#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/encoding.h"
#include "base/text/path.h"
#include "profile/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIELDS "pid,tid,period,event,ip,dso"
#define HOW_TO_SAVE                                                    \
    "Give the recording itself, or save it with:\n"                    \
    "  (perf buildid-list; perf script -F " FIELDS " --no-inline \\\n" \
    "      --show-mmap-events --show-task-events) > profile.txt"

#define MAX_LINE_SIZE MIB
#define PIECE_SIZE (64 * KIB)

typedef struct {
    Recording *recording;
    const char *name;
    const Task *task;
    Buffer partial; /* the start of a line whose end is in the next piece */
    uint64_t line, skipped_lines, first_skipped_line;
} RecordingReader;

static void read_line(RecordingReader *reader, Str text) {
    if (reader->line++ == 0) text = str_skip_bom(text);
    if (!recording_add_line(reader->recording, text) && reader->skipped_lines++ == 0)
        reader->first_skipped_line = reader->line;
}

static bool read_piece(void *context, Str piece, Error *error) {
    RecordingReader *reader = context;
    Buffer *partial = &reader->partial;
    for (size_t end; (end = str_find_char(piece, '\n')) != STR_NONE;) {
        Str text = str_take(piece, end);
        if (partial->size) buffer_str(partial, text);
        read_line(reader, partial->size ? buffer_view(partial) : text);
        partial->size = 0;
        piece = str_skip(piece, end + 1);
    }
    buffer_str(partial, piece);
    if (partial->failed || reader->recording->arena.failed) return FAIL_NO_MEMORY(error);
    if (partial->size > MAX_LINE_SIZE)
        return FAIL(error, STRATA_OVER_LIMIT, "%s:%" PRIu64 ": the line is longer than 1 MiB",
                    reader->name, reader->line + 1);
    return task_continue(reader->task, error);
}

static bool run_perf(RecordingReader *reader, const char *const *arguments, Error *error) {
    /* perf would fetch debug files for symbols that it is not asked to print. */
    Process process = {arguments, .environment = (const char *[]){"DEBUGINFOD_URLS=", NULL},
                       .on_output = read_piece, .context = reader};
    ProcessResult result;
    Error failure = {0};
    bool ran = process_run_checked(&process, &result, reader->task, &failure);
    process_result_deinit(&result);
    if (ran) return true;
    if (failure.status == STRATA_NOT_FOUND)
        error_set(&failure, STRATA_UNSUPPORTED,
                  "reading it takes perf, which is not installed (Debian's package is linux-perf)");
    if (failure.status != STRATA_NO_MEMORY && failure.status != STRATA_CANCELLED)
        error_prefix(&failure, "%s", reader->name);
    error_move(error, &failure);
    return false;
}

static bool read_through_perf(RecordingReader *reader, const char *path, Error *error) {
    const char *script[] = {"perf",
                            "script",
                            "--input",
                            path,
                            "--fields",
                            FIELDS,
                            "--header",
                            "--no-inline",
                            "--no-demangle",
                            "--show-mmap-events",
                            "--show-task-events",
                            "--show-lost-events",
                            NULL};
    const char *build_ids[] = {"perf", "buildid-list", "--input", path, NULL};
    return run_perf(reader, script, error) && run_perf(reader, build_ids, error);
}

static bool is_recording(Str head) {
    return str_starts_with(head, "PERFILE2") || str_starts_with(head, "2ELIFREP");
}

static bool is_regular(int descriptor) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

static bool read_descriptor(RecordingReader *reader, int descriptor, const char *path,
                            Error *error) {
    char piece[PIECE_SIZE];
    for (bool is_first = true;; is_first = false) {
        ssize_t size;
        while ((size = read(descriptor, piece, sizeof piece)) < 0 && errno == EINTR)
            if (!task_continue(reader->task, error)) return false;
        if (size == 0)
            return !is_first || FAIL(error, STRATA_BAD_INPUT, "%s: is empty", reader->name);
        if (size < 0) return FAIL_ERRNO(error, reader->name);
        Str text = {piece, (size_t)size};
        if (is_first && is_recording(text)) {
            if (path && is_regular(descriptor)) return read_through_perf(reader, path, error);
            return FAIL(error, STRATA_UNSUPPORTED,
                        "%s: a recording can't be read from a pipe; give its file", reader->name);
        }
        if (is_first && !text_check_encoding(text, reader->name, error)) return false;
        if (str_find_char(text, '\0') != STR_NONE)
            return FAIL(error, STRATA_BAD_INPUT,
                        "%s: is neither a recording of perf's nor text from perf script",
                        reader->name);
        if (!read_piece(reader, text, error)) return false;
    }
}

/* `perf record --threads` writes a folder. */
static bool read_folder(RecordingReader *reader, const char *path, Error *error) {
    const char *data = path_join(&reader->recording->arena, str_of(path), STR("data"));
    if (!data) return FAIL_NO_MEMORY(error);
    if (file_is_regular(data)) return read_through_perf(reader, path, error);
    return FAIL(error, STRATA_BAD_INPUT, "%s: is a folder, not a recording", path);
}

static bool read_path(RecordingReader *reader, const char *path, Error *error) {
    if (strcmp(path, "-") == 0) return read_descriptor(reader, STDIN_FILENO, NULL, error);
    if (file_is_folder(path)) return read_folder(reader, path, error);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    bool done = read_descriptor(reader, descriptor, path, error);
    close(descriptor);
    return done;
}

static bool refuse_text(const RecordingReader *reader, const char *cause, Error *error) {
    error_set(error, STRATA_BAD_INPUT, "%s: %s", reader->name, cause);
    error_set_detail(error, STR(HOW_TO_SAVE));
    return false;
}

static bool check_recording(const RecordingReader *reader, Error *error) {
    const Recording *recording = reader->recording;
    if (recording->stacks.count == 0 && !recording->has_mappings)
        return refuse_text(reader, "has no samples as perf script prints them", error);
    if (recording->stacks.count == 0)
        return FAIL(error, STRATA_BAD_INPUT, "%s: has no samples", reader->name);
    if (!recording->has_mappings)
        return refuse_text(reader, "does not say where programs and libraries were mapped", error);
    if (recording->overflows)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: its periods add up to 2^64 or more",
                    reader->name);

    if (reader->skipped_lines)
        task_warn(reader->task,
                  "%s:%" PRIu64 ": skipped a line that is not one of perf script's (%" PRIu64
                  " in all)",
                  reader->name, reader->first_skipped_line, reader->skipped_lines);
    if (recording->unmapped)
        task_warn(reader->task, "%s: lacks the mappings for %" PRIu64 " of its samples",
                  reader->name, recording->unmapped);
    if (recording->has_cut_chains)
        task_warn(reader->task,
                  "%s: call chains are cut at %d frames, so the shares of their outermost callers "
                  "are too low",
                  reader->name, MAX_CHAIN_DEPTH);
    if (recording->lost)
        task_warn(reader->task,
                  "%s: perf lost %" PRIu64 " events while recording, so shares may be off",
                  reader->name, recording->lost);
    return true;
}

bool recording_read(Recording *recording, const char *path, const char *name, const Task *task,
                    Error *error) {
    RecordingReader reader = {recording, name, .task = task};
    bool done = read_path(&reader, path, error) && read_piece(&reader, STR("\n"), error) &&
                recording_finish(recording, error) && check_recording(&reader, error);
    buffer_deinit(&reader.partial);
    return done;
}
