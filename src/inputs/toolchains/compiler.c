#include "inputs/toolchains/compiler.h"

#include "inputs/toolchains/command/cc1.h"
#include "inputs/toolchains/command/cl.h"
#include "inputs/toolchains/crate.h"

#include <unistd.h>

static const CacheKind description_kind = {"compiler", 2};

/* These differ from one terminal, or one command, to the next. Another such variable would cost one
 * more question to the compiler, but no compile. */
static const char of_the_session[] =
    "_ PWD OLDPWD SHLVL TERM* COLORTERM COLUMNS LINES NO_COLOR LS_COLORS PAGER DISPLAY WINDOWID "
    "WAYLAND_* XDG_* DBUS_* SSH_* GPG_TTY TMUX* STY WINDOW GNOME_* KONSOLE_* KITTY_* VSCODE_* "
    "LANG* LC_* TMPDIR STRATA_* MAKEFLAGS MAKELEVEL MFLAGS";

const char *compiler_default(Language language, Arena *arena) {
    if (language == LANGUAGE_RUST) return "rustc";
    if (language == LANGUAGE_CSHARP) return "mcs";
    bool is_c = language == LANGUAGE_C;
    const char *chosen = getenv(is_c ? "CC" : "CXX"), *gnu = is_c ? "gcc" : "g++";
    const char *found = chosen && *chosen ? program_find(chosen, arena) : NULL;
    if (!found) found = program_find(gnu, arena);
    if (!found) found = program_find(is_c ? "clang" : "clang++", arena);
    return found ? found : gnu;
}

/* What follows `label` on its line. */
static Str field_of(Str text, const char *label) {
    Str rest = str_skip(text, str_find(text, str_of(label)));
    str_consume(&rest, label);
    return str_trim(str_cut(&rest, '\n'));
}

/* The line that shows the driver running cc1 or cc1plus, or empty. */
static Str find_front_end(Str text) {
    for (Str line; str_next_line(&text, &line);)
        if (str_starts_with(line, " ") &&
            (str_contains(line, "/cc1") || str_contains(line, " -cc1 ")))
            return str_trim(line);
    return (Str){0};
}

static void digest_version_of(Digest *digest, const char *path) {
    FileIdentity identity = {0};
    if (path && *path) file_identify(path, &identity);
    digest_add(digest, &identity, sizeof identity);
}

/* Digests a description, less the folder that it was made in. The files that it names count too,
 * since they may change while the driver, or a wrapper, stays as it is. */
static void digest_description(Digest *digest, Str text, Arena *arena) {
    Words front_end = {0};
    words_split(&front_end, arena, find_front_end(text));
    digest_version_of(digest, words_of(&front_end)[0]);
    arena->failed |= front_end.failed;
    words_deinit(&front_end);
    for (Str rest = text, line; str_next_line(&rest, &line);)
        if (str_consume(&line, "Configuration file: ") || str_consume(&line, "Reading specs from "))
            digest_version_of(digest, arena_text(arena, line));
    for (size_t at; (at = str_find(text, STR("-compilation-dir="))) != STR_NONE;) {
        digest_add_str(digest, str_take(text, at));
        text = str_skip(text, at + 1);
        text = str_skip(text, MIN(str_find(text, STR(" -")), str_find(text, STR(" \"-"))));
    }
    digest_add_str(digest, text);
}

/* `key` is that of the description, and stands for the environment. */
static void read_description(Compiler *compiler, Str text, Digest key, Arena *arena) {
    Str clang_version = field_of(text, "clang version ");
    if (!clang_version.size) clang_version = field_of(text, "clang -cc1 version ");
    if (clang_version.size) compiler->kind = COMPILER_CLANG;
    Str version = clang_version.size ? clang_version : field_of(text, "gcc version ");
    if (compiler->kind == COMPILER_RUSTC) version = field_of(text, "release: 1.");
    uint64_t major = 0;
    str_consume_decimal(&version, &major);
    compiler->major_version = (unsigned)major;
    compiler->triple =
        arena_text(arena, field_of(text, compiler->kind == COMPILER_RUSTC ? "host: " : "Target: "));
    digest_description(&compiler->identity, text, arena);
    /* A wrapper that does not show what it runs may go by any variable. */
    if (compiler->kind != COMPILER_RUSTC && !find_front_end(text).size)
        digest_add(&compiler->identity, &key, sizeof key);
}

static Digest key_of_description(const Compiler *compiler, const TranslationUnit *unit) {
    Digest key = compiler->identity;
    digest_add_number(&key, unit->language);
    if (unit->crate) digest_add_str(&key, str_of(crate_find_flag(unit->crate, "-Cmetadata=*")));
    const char *const *lists[] = {(const char *const *)environ, unit->environment};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *variable = lists[i]; variable && *variable; variable++)
            if (!word_matches((Str){*variable, strcspn(*variable, "=")}, of_the_session))
                digest_add_str(&key, str_of(*variable));
    return key;
}

/* A wrapper such as mpicc chooses its compiler and flags by variables that we can't know. So a C
 * compiler is asked to check an empty file, and to show what it runs and where it looks for
 * headers. The answer is what its builds are keyed by, and other variables leave that alone. */
static bool run_question(const Compiler *compiler, const TranslationUnit *unit,
                         const BuildRequest *request, ProcessResult *result, Error *error) {
    Words command = {0}, environment = {0};
    words_add(&command, compiler->name);
    if (compiler->kind == COMPILER_RUSTC) words_add(&command, "-vV");
    else
        words_add_all(&command,
                      WORDS("-v", "-fsyntax-only", "-MD", "-MF", "/dev/null",
                            unit->language == LANGUAGE_CXX ? "-xc++" : "-xc", "/dev/null"));
    program_environment(unit, &environment);
    Process process = {words_of(&command), unit->folder, .environment = words_of(&environment)};
    Error problem = {0};
    bool answered = command.failed || environment.failed
                        ? FAIL_NO_MEMORY(&problem)
                        : program_run(process, result, request, &problem);
    /* One that fails at that has still said what it is. */
    answered |= problem.status == STRATA_TOOL_FAILED &&
                str_contains(buffer_view(&result->err), "\nTarget: ");
    error_move(answered ? NULL : error, &problem);
    words_deinit(&command);
    words_deinit(&environment);
    return answered;
}

static bool ask(Compiler *compiler, const TranslationUnit *unit, const BuildRequest *request,
                Arena *arena, Error *error) {
    /* rustup's proxy stays the same file when the compiler behind it changes. So rustc's answer is
     * cached only for a crate, whose flags have a hash of the compiler's version. */
    bool is_rust = compiler->kind == COMPILER_RUSTC;
    bool is_cached = !is_rust || unit->crate;
    const Cache *cache = &request->session->cache;
    Digest key = key_of_description(compiler, unit);
    CacheEntry entry;
    if (is_cached && cache_entry_init(&entry, cache, &description_kind, key)) {
        read_description(compiler, entry.content, key, arena);
        cache_entry_deinit(&entry);
        return true;
    }
    ProcessResult result = {0};
    bool answered = run_question(compiler, unit, request, &result, error);
    if (answered) {
        Str text = buffer_view(is_rust ? &result.out : &result.err);
        if (is_cached) cache_write(cache, &description_kind, key, &text, 1, NULL);
        read_description(compiler, text, key, arena);
    }
    process_result_deinit(&result);
    return answered;
}

static bool find_compiler(Compiler *compiler, const char *folder, BuildRequest *request,
                          Error *error) {
    size_t size = strlen(compiler->name);
    if (size == 0 || size >= sizeof request->found_name || strchr(compiler->name, '/'))
        return program_digest(compiler->name, folder, &compiler->identity, error);
    pthread_mutex_lock(&request->session->lock);
    bool is_found = strcmp(compiler->name, request->found_name) == 0;
    if (is_found) {
        compiler->identity = request->found_identity;
    } else if ((is_found = program_digest(compiler->name, folder, &compiler->identity, error))) {
        memcpy(request->found_name, compiler->name, size + 1);
        request->found_identity = compiler->identity;
    }
    pthread_mutex_unlock(&request->session->lock);
    return is_found;
}

bool compiler_identify(Compiler *compiler, const char *name, const TranslationUnit *unit,
                       BuildRequest *request, Arena *arena, Error *error) {
    *compiler = (Compiler){.name = name, .triple = ""};
    if (!find_compiler(compiler, unit->folder, request, error)) return false;
    if (unit->language == LANGUAGE_CSHARP) {
        compiler->kind = COMPILER_MCS;
        return program_digest("mono", unit->folder, &compiler->identity, error);
    }
    if (program_is_cl(name)) compiler->syntax = COMMAND_CL;
    compiler->kind = unit->language == LANGUAGE_RUST ? COMPILER_RUSTC : COMPILER_GCC;
    return ask(compiler, unit, request, arena, error) && (!arena->failed || FAIL_NO_MEMORY(error));
}

void compiler_command(const Compiler *compiler, const char *const *flags, Words *command,
                      Arena *arena) {
    words_add(command, compiler->name);
    switch (compiler->syntax) {
    case COMMAND_GNU: words_add_all(command, flags); break;
    case COMMAND_CL: cl_flags_spell(flags, command, arena); break;
    case COMMAND_CC1: cc1_flags_spell(flags, command, arena); break;
    }
}
