#include "base/system/process.h"

#include "base/array.h"
#include "base/system/clock.h"
#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_SIZE (64 * KIB)
/* How soon a cancel is noticed. */
#define POLL_MS 25
#define TICK_MS 250
#define SIGNAL_STATUS_BASE 128

enum { OUT, ERR, STREAM_COUNT };

typedef struct {
    const Process *process;
    pid_t id;
    struct pollfd streams[STREAM_COUNT]; /* a closed one is -1, which poll skips */
    Buffer *texts[STREAM_COUNT];
    int lifeline[2];
} Child;

typedef ARRAY(const char *) Environment;

static bool is_changed(const char *variable, const char *const *changes) {
    size_t size = strcspn(variable, "=");
    for (; changes && *changes; changes++)
        if (strcmp(*changes, EVERY_VARIABLE) == 0 ||
            (strcspn(*changes, "=") == size && memcmp(*changes, variable, size) == 0))
            return true;
    return false;
}

const char *process_variable(const char *const *changes, const char *name) {
    if (!is_changed(name, changes)) return getenv(name);
    while (is_changed(name, changes + 1)) changes++;
    const char *sign = strchr(*changes, '=');
    return sign ? sign + 1 : NULL;
}

static bool make_environment(Environment *variables, const char *const *changes) {
    for (char **ours = environ; ours && *ours; ours++)
        if (!is_changed(*ours, changes) && !array_push(variables, *ours)) return false;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_changed(*changes, changes + 1) &&
            !array_push(variables, *changes))
            return false;
    return array_push(variables, NULL);
}

static bool plan_files(posix_spawn_file_actions_t *plan, const char *folder, const int *outputs) {
    return posix_spawn_file_actions_adddup2(plan, outputs[OUT], STDOUT_FILENO) == 0 &&
           posix_spawn_file_actions_adddup2(plan, outputs[ERR], STDERR_FILENO) == 0 &&
           posix_spawn_file_actions_addopen(plan, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
           posix_spawn_file_actions_addclosefrom_np(plan, STDERR_FILENO + 1) == 0 &&
           (!folder || posix_spawn_file_actions_addchdir_np(plan, folder) == 0);
}

/* Returns an error number. The child inherits none of the signals that we block or ignore. */
static int spawn(Child *child, const int *outputs) {
    const Process *process = child->process;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t plan;
    posix_spawn_file_actions_init(&plan);
    Environment variables = {0};
    int problem = ENOMEM;
    if (plan_files(&plan, process->folder, outputs) &&
        make_environment(&variables, process->environment))
        problem = posix_spawnp(&child->id, process->arguments[0], &plan, &attributes,
                               (char *const *)process->arguments, (char *const *)variables.items);
    array_deinit(&variables);
    posix_spawn_file_actions_destroy(&plan);
    posix_spawnattr_destroy(&attributes);
    return problem;
}

/* Has the kernel kill the child's group when we die. PR_SET_PDEATHSIG would reach the driver but
 * not the compiler that it starts. So we hold both ends of a pipe, and each is set to send the
 * group SIGKILL, in place of SIGIO, when the other closes. */
static void tie_lifeline(const Child *child) {
    for (size_t i = 0; i < COUNT_OF(child->lifeline); i++) {
        fcntl(child->lifeline[i], F_SETOWN, -child->id);
        fcntl(child->lifeline[i], F_SETSIG, SIGKILL);
        fcntl(child->lifeline[i], F_SETFL, O_ASYNC);
    }
}

static bool start(Child *child, Error *error) {
    int outputs[STREAM_COUNT] = {-1, -1};
    int problem = pipe2(child->lifeline, O_CLOEXEC) == 0 ? 0 : errno;
    for (int i = 0; i < STREAM_COUNT && !problem; i++) {
        int ends[2] = {-1, -1};
        if (pipe2(ends, O_CLOEXEC) != 0) problem = errno;
        child->streams[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
        outputs[i] = ends[1];
    }
    if (!problem) problem = spawn(child, outputs);
    if (!problem) tie_lifeline(child);
    for (int i = 0; i < STREAM_COUNT; i++)
        if (outputs[i] >= 0) close(outputs[i]);
    if (!problem) return true;

    const char *program = child->process->arguments[0], *folder = child->process->folder;
    if (folder && !file_is_folder(folder))
        return FAIL(error, STRATA_BAD_INPUT, "%s: no such folder to run %s in", folder, program);
    if (problem == ENOENT) return FAIL(error, STRATA_NOT_FOUND, "%s is not installed", program);
    errno = problem;
    return FAIL_ERRNO(error, program);
}

static void close_stream(Child *child, int stream) {
    if (child->streams[stream].fd >= 0) close(child->streams[stream].fd);
    child->streams[stream].fd = -1;
}

static bool read_stream(Child *child, int stream, Error *error) {
    const Process *process = child->process;
    Buffer *text = child->texts[stream];
    if (!buffer_reserve(text, READ_SIZE)) return FAIL_NO_MEMORY(error);
    char *end = text->data + text->size;
    ssize_t got = read(child->streams[stream].fd, end, READ_SIZE);
    if (got < 0) return errno == EINTR || FAIL_ERRNO(error, process->arguments[0]);
    if (got == 0) close_stream(child, stream);
    else if (stream == OUT && process->on_output)
        return process->on_output(process->context, (Str){end, (size_t)got}, error);
    text->size += (size_t)got;
    if (process->output_limit && text->size > process->output_limit)
        return FAIL(error, STRATA_OVER_LIMIT, "%s printed more than the limit of %zu bytes",
                    process->arguments[0], process->output_limit);
    return true;
}

/* Does not reap the child. Until it is reaped its ID can't be reused, so killing its group can't
 * hit another process. */
static bool has_exited(const Child *child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool is_heard(const Child *child) {
    return child->streams[OUT].fd >= 0 || child->streams[ERR].fd >= 0;
}

static bool follow(Child *child, const Task *task, Error *error) {
    const Process *process = child->process;
    uint64_t started = clock_now_ms(), next_tick = started + TICK_MS;
    for (uint64_t now = started; task_continue(task, error); now = clock_now_ms()) {
        if (process->on_tick && now >= next_tick) {
            process->on_tick(process->context);
            next_tick = now + TICK_MS;
        }
        bool exited = has_exited(child);
        int ready = poll(child->streams, STREAM_COUNT, exited ? 0 : is_heard(child) ? POLL_MS : 1);
        if (ready == 0 && exited) return true;
        for (int i = 0; ready > 0 && i < STREAM_COUNT; i++)
            if (child->streams[i].revents && !read_stream(child, i, error)) return false;
        if (process->time_limit_ms && now - started > process->time_limit_ms)
            return FAIL(error, STRATA_OVER_LIMIT, "%s was stopped at the time limit of %g s",
                        process->arguments[0], (double)process->time_limit_ms / 1000);
    }
    return false;
}

/* Kills what is left of the group, and returns the child's status. We can't wait for grandchildren,
 * but their pipes hang up when they are gone, and after that they write no more files. */
static int finish(Child *child) {
    kill(-child->id, SIGKILL);
    for (int i = 0; i < STREAM_COUNT; i++) {
        struct pollfd hang_up = {.fd = child->streams[i].fd};
        if (hang_up.fd >= 0) poll(&hang_up, 1, 20 * POLL_MS);
    }
    int status = 0;
    while (waitpid(child->id, &status, 0) < 0 && errno == EINTR) continue;
    return WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : WEXITSTATUS(status);
}

bool process_run(const Process *process, ProcessResult *result, const Task *task, Error *error) {
    *result = (ProcessResult){0};
    Child child = {process, 0, {{.fd = -1}, {.fd = -1}}, {&result->out, &result->err}, {-1, -1}};
    bool ran = task_continue(task, error) && start(&child, error);
    if (ran) {
        ran = follow(&child, task, error);
        result->status = finish(&child);
    }
    for (int i = 0; i < STREAM_COUNT; i++) close_stream(&child, i);
    for (size_t i = 0; i < COUNT_OF(child.lifeline); i++)
        if (child.lifeline[i] >= 0) close(child.lifeline[i]);
    return ran;
}

bool process_run_checked(const Process *process, ProcessResult *result, const Task *task,
                         Error *error) {
    if (!process_run(process, result, task, error)) return false;
    if (result->status == 0) return true;
    const char *program = process->arguments[0];
    int signal = result->status - SIGNAL_STATUS_BASE;
    if (signal > 0 && signal < NSIG)
        error_set(error, STRATA_TOOL_FAILED, "%s was killed by signal %d", program, signal);
    else error_set(error, STRATA_TOOL_FAILED, "%s failed with status %d", program, result->status);
    error_set_detail(error, buffer_view(result->err.size ? &result->err : &result->out));
    return false;
}

void process_result_deinit(ProcessResult *result) {
    buffer_deinit(&result->out);
    buffer_deinit(&result->err);
}

static bool try_program(Str folder, const char *name, Buffer *path) {
    size_t start = path->size;
    buffer_str(path, folder);
    if (folder.size) buffer_char(path, '/');
    buffer_puts(path, name);
    const char *text = buffer_text(path);
    if (!path->failed && file_is_regular(text + start) && access(text + start, X_OK) == 0)
        return true;
    path->size = start;
    return false;
}

bool process_find_program(const char *name, Buffer *path) {
    return process_find_program_on(getenv("PATH"), name, path);
}

bool process_find_program_on(const char *folders, const char *name, Buffer *path) {
    if (strchr(name, '/')) return try_program(STR(""), name, path);
    for (Str rest = str_of(folders ? folders : "/bin:/usr/bin"); rest.size;)
        if (try_program(str_cut(&rest, ':'), name, path)) return true;
    return false;
}
