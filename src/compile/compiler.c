#include "compile/compiler.h"

#include "base/path.h"

/* Debian installs versions side by side as clang-14, clang-22 and so on. */
#define NEWEST_VERSION 40
#define OLDEST_VERSION 10
#define MAX_OUTPUT_SIZE (2 * GIB)

static const CacheKind description_kind = {"compiler", 1};

static bool is_installed(const char *name) {
    Buffer path = {0};
    bool found = name && process_find_program(name, &path);
    buffer_deinit(&path);
    return found;
}

const char *program_find_newest(const char *name, Arena *arena) {
    for (int version = NEWEST_VERSION; name && version >= OLDEST_VERSION; version--) {
        const char *versioned = arena_printf(arena, "%s-%d", name, version);
        if (is_installed(versioned)) return versioned;
    }
    return NULL;
}

const char *program_find(const char *name, Arena *arena) {
    return is_installed(name) ? name : program_find_newest(name, arena);
}

const char *compiler_default(Language language, Arena *arena) {
    if (language == LANGUAGE_RUST) return "rustc";
    if (language == LANGUAGE_CSHARP) return "mcs";
    bool is_c = language == LANGUAGE_C;
    const char *chosen = getenv(is_c ? "CC" : "CXX"), *gnu = is_c ? "gcc" : "g++";
    if (is_installed(chosen)) return chosen;
    const char *found = program_find(gnu, arena);
    if (!found) found = program_find(is_c ? "clang" : "clang++", arena);
    return found ? found : gnu;
}

bool program_digest(const char *name, const char *folder, Digest *digest) {
    Buffer path = {0};
    if (strchr(name, '/') && name[0] != '/') buffer_printf(&path, "%s/%s", folder, name);
    else process_find_program(name, &path);
    FileIdentity identity = {0};
    bool found = file_identify(buffer_text(&path), &identity);
    digest_add_str(digest, buffer_view(&path));
    digest_add(digest, &identity, sizeof identity);
    buffer_deinit(&path);
    return found;
}

/* Debian has aarch64-linux-gnu-g++-12 in g++-12-aarch64-linux-gnu, and clang++-22 in clang-22. */
static void name_package(Str program, Buffer *package) {
    static const struct {
        const char *programs, *package;
    } rows[] = {
        {"cc", "gcc"},       {"c++", "g++"},           {"rustc", "rustc"},
        {"mcs", "mono-mcs"}, {"mono", "mono-runtime"}, {"monodis", "mono-utils"},
        {"gzip", "gzip"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (word_matches(program, rows[i].programs)) buffer_puts(package, rows[i].package);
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
    if (package.size)
        error_set(error, STRATA_SYSTEM, "%s is not installed; install the package %s", name,
                  buffer_text(&package));
    else
        error_set(error, STRATA_SYSTEM, "%s is not installed; choose a compiler with --compiler",
                  name);
    buffer_deinit(&package);
    return false;
}

bool program_run(Process process, ProcessResult *result, const Request *request, Error *error) {
    process.time_limit_ms = (uint64_t)request->project->timeout_seconds * 1000;
    process.output_limit = MAX_OUTPUT_SIZE;
    Error problem = {0};
    if (process_run_checked(&process, result, request->task, &problem)) return true;
    if (problem.status == STRATA_NOT_FOUND) refuse_missing(process.arguments[0], &problem);
    if (problem.status == STRATA_OVER_LIMIT && str_contains(str_of(problem.message), "time limit"))
        error_set_detail(&problem, STR("--timeout SECONDS sets the limit."));
    error_move(error, &problem);
    return false;
}

/* What follows `label` on its line. */
static Str field_of(Str text, const char *label) {
    Str rest = str_skip(text, str_find(text, str_of(label)));
    str_consume(&rest, label);
    return str_trim(str_cut(&rest, '\n'));
}

static void read_description(Compiler *compiler, Str text, Arena *arena) {
    Str clang_version = field_of(text, "clang version ");
    if (clang_version.size) compiler->kind = COMPILER_CLANG;
    Str version = clang_version.size ? clang_version : field_of(text, "gcc version ");
    uint64_t major = 0;
    str_consume_decimal(&version, &major);
    compiler->major_version = (unsigned)major;
    compiler->triple =
        arena_text(arena, field_of(text, compiler->kind == COMPILER_RUSTC ? "host: " : "Target: "));
    digest_add_str(&compiler->identity, text);
}

static bool ask(Compiler *compiler, const Unit *unit, const Request *request, Arena *arena,
                Error *error) {
    /* rustup's stand-in stays the same file when the compiler behind it changes. */
    bool is_rust = compiler->kind == COMPILER_RUSTC;
    const Cache *cache = &request->project->cache;
    CacheEntry entry;
    if (!is_rust && cache_entry_init(&entry, cache, &description_kind, compiler->identity)) {
        read_description(compiler, entry.content, arena);
        cache_entry_deinit(&entry);
        return true;
    }
    Process process = {.arguments = WORDS(compiler->name, is_rust ? "-vV" : "-v"),
                       .folder = unit->folder,
                       .environment = WORDS("LC_ALL=C", "CCACHE_DISABLE=1")};
    ProcessResult result;
    bool answered = program_run(process, &result, request, error);
    if (answered) {
        Str text = buffer_view(is_rust ? &result.out : &result.err);
        if (!is_rust) cache_write(cache, &description_kind, compiler->identity, &text, 1, NULL);
        read_description(compiler, text, arena);
    }
    process_result_deinit(&result);
    return answered;
}

bool compiler_identify(Compiler *compiler, const char *name, const Unit *unit,
                       const Request *request, Arena *arena, Error *error) {
    *compiler = (Compiler){.name = name, .triple = ""};
    if (!program_digest(name, unit->folder, &compiler->identity))
        return refuse_missing(name, error);
    if (unit->language == LANGUAGE_CSHARP) {
        compiler->kind = COMPILER_MCS;
        program_digest("mono", unit->folder, &compiler->identity);
        return true;
    }
    compiler->kind = unit->language == LANGUAGE_RUST ? COMPILER_RUSTC : COMPILER_GCC;
    return ask(compiler, unit, request, arena, error) && (!arena->failed || FAIL_NO_MEMORY(error));
}
