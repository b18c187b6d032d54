#include "inputs/cargo/invocation.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/toolchains/build/dependencies.h"
#include "inputs/toolchains/command/rustc_flags.h"

#include <unistd.h>

#define RUNNING "     Running `"
#define MAX_SAVED_SIZE GIB

void invocations_deinit(Invocations *invocations) {
    array_deinit(&invocations->list);
    arena_deinit(&invocations->arena);
}

const char *invocation_variable(const Invocation *invocation, const char *name) {
    for (const char *const *setting = invocation->environment; *setting; setting++) {
        Str value = str_of(*setting);
        if (str_consume(&value, name) && str_consume(&value, "=")) return value.data;
    }
    return NULL;
}

static const char *const *keep_words(Words *words, Arena *arena) {
    arena->failed |= words->failed;
    const char *const *kept = arena_copy(arena, words_of(words), words->list.count + 1);
    words_deinit(words);
    return kept;
}

static bool parse_environment(Invocation *invocation, Arena *arena) {
    Words settings = {0};
    bool is_valid = words_split(&settings, arena, invocation->printed_environment);
    for (const char *const *setting = words_of(&settings); *setting; setting++)
        is_valid &= strchr(*setting, '=') != NULL;
    invocation->environment = keep_words(&settings, arena);
    return is_valid && !arena->failed;
}

/* command = [ workspace-wrapper ] rustc "--crate-name" name { flag } source { flag } */
static bool parse_command(Invocation *invocation, Arena *arena) {
    Words words = {0}, flags = {0};
    words_split(&words, arena, invocation->printed_command);
    const char *const *rest = words_of(&words);
    while (*rest && strcmp(*rest, "--crate-name") != 0) invocation->rustc = *rest++;
    Words spelt = {0};
    rustc_flags_respell(rest, &spelt, arena);
    for (const char *const *flag = words_of(&spelt); *flag; flag++)
        if (**flag != '-' && !invocation->source) invocation->source = *flag;
        else words_add(&flags, *flag);
    invocation->crate_name = rustc_flag_value(&flags, "--crate-name");
    invocation->output_folder = rustc_flag_value(&flags, "--out-dir");
    invocation->stem = arena_printf(arena, "%.*s%.*s", STR_ARG(str_of(invocation->crate_name)),
                                    STR_ARG(str_of(rustc_flag_value(&flags, "-Cextra-filename"))));
    invocation->is_local = !rustc_flag_value(&flags, "--cap-lints");
    invocation->flags = keep_words(&flags, arena);
    arena->failed |= words.failed || spelt.failed;
    words_deinit(&words);
    words_deinit(&spelt);
    return invocation->rustc && invocation->source && invocation->crate_name &&
           invocation->output_folder && !arena->failed;
}

static bool add(Invocations *invocations, Str environment, Str command) {
    Arena *arena = &invocations->arena;
    Invocation added = {arena_str(arena, environment),
                        .printed_command = arena_str(arena, command)};
    if (!parse_environment(&added, arena) || !parse_command(&added, arena)) return false;
    added.package_folder = invocation_variable(&added, "CARGO_MANIFEST_DIR");
    if (!added.package_folder) return false;
    for (size_t i = 0; i < invocations->list.count; i++) {
        Invocation *older = &invocations->list.items[i];
        if (strcmp(older->stem, added.stem) != 0 ||
            strcmp(older->output_folder, added.output_folder) != 0)
            continue;
        *older = added;
        return true;
    }
    arena->failed |= !array_push(&invocations->list, added);
    return true;
}

/* Takes words that are quoted as for a shell, up to and with `end`. False, with `text` unchanged,
 * if a backtick outside quotes comes first. */
static bool take_words(Str *text, const char *end, Str *words) {
    bool is_quoted = false;
    for (size_t at = 0; at < text->size; at++) {
        Str rest = str_skip(*text, at);
        char c = rest.data[0];
        if (!is_quoted && c == *end && str_consume(&rest, end)) {
            *words = str_take(*text, at);
            *text = rest;
            return true;
        }
        if (!is_quoted && c == '`') break;
        if (!is_quoted && c == '\\') at++;
        if (c == '\'') is_quoted = !is_quoted;
    }
    return false;
}

/* run = "     Running `" { NAME "=" value " " } program " " arguments "`"
 *
 * Cargo quotes all but the program. Where that is not the wrapper, it is a build script. */
size_t invocations_read(Invocations *invocations, Str printed, const char *wrapper) {
    const char *program = arena_printf(&invocations->arena, " %s ", wrapper);
    size_t count = 0;
    for (size_t at; program && (at = str_find(printed, STR(RUNNING))) != STR_NONE;) {
        Str rest = printed = str_skip(printed, at + strlen(RUNNING)), environment, command;
        if (take_words(&rest, program, &environment) && take_words(&rest, "`", &command) &&
            add(invocations, environment, command)) {
            printed = rest;
            count++;
        }
    }
    return count;
}

bool invocations_load(Invocations *invocations, const char *path, Error *error) {
    Buffer saved = {0};
    bool is_read = !file_is_regular(path) || file_read(path, MAX_SAVED_SIZE, &saved, error);
    for (Str rest = buffer_view(&saved); is_read && rest.size;) {
        Str environment = str_cut(&rest, '\0');
        add(invocations, environment, str_cut(&rest, '\0'));
    }
    buffer_deinit(&saved);
    return is_read && (!invocations->arena.failed || FAIL_NO_MEMORY(error));
}

bool invocations_save(const Invocations *invocations, const char *path, Error *error) {
    Buffer saved = {0};
    for (size_t i = 0; i < invocations->list.count; i++) {
        const Invocation *invocation = &invocations->list.items[i];
        buffer_printf(&saved, "%.*s%c%.*s%c", STR_ARG(invocation->printed_environment), '\0',
                      STR_ARG(invocation->printed_command), '\0');
    }
    bool is_saved = saved.failed || invocations->arena.failed
                        ? FAIL_NO_MEMORY(error)
                        : file_write(path, buffer_view(&saved), error);
    buffer_deinit(&saved);
    return is_saved;
}

static const char *output_path(const Invocation *invocation, const char *prefix, Str extension,
                               Arena *arena) {
    const char *path = arena_printf(arena, "%s/%s%s%.*s", invocation->output_folder, prefix,
                                    invocation->stem, STR_ARG(extension));
    return path ? path : "";
}

const char *invocation_find_output(const Invocation *invocation, const char *artifact,
                                   Arena *arena) {
    Str extension = path_extension(str_of(artifact));
    const char *path = output_path(invocation, "lib", extension, arena);
    if (!file_is_same(path, artifact)) path = output_path(invocation, "", extension, arena);
    return file_is_same(path, artifact) ? path : NULL;
}

bool invocation_is_stale(const Invocation *invocation, const char *workspace_root, Arena *arena) {
    FileIdentity list, source;
    if (!file_identify(output_path(invocation, "", STR(".d"), arena), &list)) return false;
    Words sources = {0};
    invocation_list_sources(invocation, workspace_root, &sources, arena);
    bool is_stale = false;
    for (const char *const *path = words_of(&sources); *path && !is_stale; path++)
        is_stale = file_identify(*path, &source) && source.changed_ns > list.changed_ns;
    arena->failed |= sources.failed;
    words_deinit(&sources);
    return is_stale;
}

void invocation_remove_outputs(const Invocation *invocation, Arena *arena) {
    static const char *const extensions[] = {".rlib", ".so", ".a"};
    unlink(output_path(invocation, "", (Str){0}, arena));
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        unlink(output_path(invocation, "lib", str_of(extensions[i]), arena));
}

/* Cargo gives a source within the workspace by its path from there, and any other in full. */
const char *invocation_folder(const Invocation *invocation, const char *workspace_root) {
    return path_is_absolute(str_of(invocation->source)) ? invocation->package_folder
                                                        : workspace_root;
}

void invocation_list_sources(const Invocation *invocation, const char *workspace_root,
                             Words *sources, Arena *arena) {
    make_rule_read_file(output_path(invocation, "", STR(".d"), arena),
                        invocation_folder(invocation, workspace_root), sources, arena);
}
