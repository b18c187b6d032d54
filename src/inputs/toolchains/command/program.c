#include "inputs/toolchains/command/program.h"

#include "base/text/path.h"

#define MAX_OUTPUT_SIZE (2 * GIB)

/* The locale keeps messages in English, since some are read. The rest would have files written. */
void program_environment(const TranslationUnit *unit, Words *changes) {
    words_add_all(changes, unit->environment);
    words_add_all(changes, WORDS("LC_ALL=C.UTF-8", "LANGUAGE", "CCACHE_DISABLE=1", "RUSTC_ICE=0",
                                 "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_HEADERS",
                                 "CC_PRINT_OPTIONS", "CC_PRINT_PROC_STAT", "CC_LOG_DIAGNOSTICS"));
}

/* Debian has aarch64-linux-gnu-g++-12 in g++-12-aarch64-linux-gnu, and clang++-22 in clang-22. */
static void name_package(Str program, Buffer *package) {
    static const struct {
        const char *program, *package;
    } rows[] = {
        {"cc", "gcc"},       {"c++", "g++"},           {"rustc", "rustc"},
        {"mcs", "mono-mcs"}, {"mono", "mono-runtime"}, {"monodis", "mono-utils"},
        {"gzip", "gzip"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (str_is(program, rows[i].program)) buffer_puts(package, rows[i].package);
    size_t clang = str_find(program, STR("clang"));
    size_t gnu = MIN(str_find(program, STR("gcc")), str_find(program, STR("g++")));
    if (clang != STR_NONE) {
        Str version = str_skip(program, clang + strlen("clang"));
        str_consume(&version, "++");
        buffer_printf(package, "clang%.*s", STR_ARG(version));
    } else if (gnu != STR_NONE) {
        buffer_str(package, str_skip(program, gnu));
        if (gnu) buffer_char(package, '-');
        for (size_t i = 0; i + 1 < gnu; i++)
            buffer_char(package, program.data[i] == '_' ? (char)'-' : program.data[i]);
    }
}

static bool refuse_missing(const char *name, Error *error) {
    Buffer package = {0};
    name_package(path_name(str_of(name)), &package);
    if (package.failed) error_set_no_memory(error);
    else if (package.size)
        error_set(error, STRATA_SYSTEM, "%s is not installed; install the package %s", name,
                  buffer_text(&package));
    else
        error_set(error, STRATA_SYSTEM, "%s is not installed; choose a compiler with --compiler",
                  name);
    buffer_deinit(&package);
    return false;
}

bool program_digest(const char *name, const char *folder, Digest *digest, Error *error) {
    Buffer path = {0};
    if (strchr(name, '/') && name[0] != '/') buffer_printf(&path, "%s/%s", folder, name);
    else process_find_program(name, &path);
    FileIdentity identity = {0};
    bool found = path.failed
                     ? FAIL_NO_MEMORY(error)
                     : file_identify(buffer_text(&path), &identity) || refuse_missing(name, error);
    digest_add_str(digest, buffer_view(&path));
    digest_add(digest, &identity, sizeof identity);
    buffer_deinit(&path);
    return found;
}

bool program_run(Process process, ProcessResult *result, const BuildRequest *request,
                 Error *error) {
    process.time_limit_ms = (uint64_t)request->session->timeout_seconds * 1000;
    process.output_limit = MAX_OUTPUT_SIZE;
    Error problem = {0};
    if (process_run_checked(&process, result, request->task, &problem)) return true;
    if (problem.status == STRATA_NOT_FOUND) refuse_missing(process.arguments[0], &problem);
    if (problem.status == STRATA_OVER_LIMIT && str_contains(str_of(problem.message), "time limit"))
        error_set_detail(&problem, STR("--timeout SECONDS sets the limit."));
    error_move(error, &problem);
    return false;
}
