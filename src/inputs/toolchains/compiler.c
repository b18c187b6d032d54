#include "inputs/toolchains/compiler.h"

static const CacheKind description_kind = {"compiler", 1};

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

static bool ask(Compiler *compiler, const TranslationUnit *unit, const BuildRequest *request,
                Arena *arena, Error *error) {
    /* rustc's answer is never cached: rustup's proxy stays the same file when the compiler behind
     * it changes. */
    bool is_rust = compiler->kind == COMPILER_RUSTC;
    const Cache *cache = &request->session->cache;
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
    compiler->kind = unit->language == LANGUAGE_RUST ? COMPILER_RUSTC : COMPILER_GCC;
    return ask(compiler, unit, request, arena, error) && (!arena->failed || FAIL_NO_MEMORY(error));
}
