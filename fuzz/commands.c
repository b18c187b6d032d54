/* The readers of compile commands. An input is a command for a.c as a database records it. It is
 * read both as a line, and as the arguments that spaces separate. */
#include "target.h"

#include "base/text/path.h"
#include "inputs/toolchains/build/hidden_inputs.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/command/recorded.h"
#include "inputs/toolchains/command/rustc_flags.h"
#include "inputs/toolchains/compiler.h"

#define FOLDER "/no/such/folder"

static void hear_words(Run *run, const char *const *words) {
    for (; words && *words; words++) digest_add_str(&run->output, str_of(*words));
}

static void finish_words(Run *run, Words *words) {
    if (words->failed) run->out_of_memory = true;
    hear_words(run, words_of(words));
    words_deinit(words);
}

/* A database may have been written on Windows. */
static bool is_rooted(const char *path) {
    return path_is_absolute(str_of(path)) || path_is_of_windows(str_of(path));
}

/* Filters the flags, and spells the command that we would run. */
static void use_command(Run *run, const TranslationUnit *unit, const UnitCommand *command,
                        Arena *arena) {
    Words kept = {0}, spelled = {0}, folders = {0};
    FlagFilter filter = {FOLDER, .for_clang = true, .new_cpu = run->input.size % 2};
    flags_filter(&filter, words_of(&command->flags), &kept, arena);
    flags_search_folders(words_of(&kept), unit, &folders, arena);
    compiler_command(&(Compiler){.name = "cc", .syntax = command->syntax}, words_of(&kept),
                     &spelled, arena);
    Buffer manifest = {0};
    manifest_add_hidden_inputs(&manifest, words_of(&kept), FOLDER, arena);
    if (manifest.failed) run->out_of_memory = true;
    buffer_deinit(&manifest);
    REQUIRE(!command->object || is_rooted(command->object));
    digest_add_str(&run->output, str_of(command->object));
    digest_add_str(&run->output, str_of(command->dependency_file));
    finish_words(run, &kept);
    finish_words(run, &spelled);
    finish_words(run, &folders);
}

/* A response file could be a device, or standard input. */
static bool names_response_file(const char *const *words) {
    for (; *words; words++)
        if (**words == '@') return true;
    return false;
}

static void read_tokens(Run *run, const ShellTokens *tokens, Arena *arena) {
    TranslationUnit unit = {FOLDER, FOLDER "/a.c", .name = "a.c"};
    if (!arena->failed) unit_set_command(&unit, tokens, arena);
    if (arena->failed || !unit.command) return;
    REQUIRE(unit.command[0] && is_rooted(unit.folder));
    hear_words(run, unit.environment);
    hear_words(run, unit.notes);
    if (names_response_file(unit.command)) return;
    UnitCommand command;
    if (run_check(run, unit_read_command(&unit, &command, arena, NULL, &run->error)))
        use_command(run, &unit, &command, arena);
    words_deinit(&command.flags);
    Words rust = {0};
    run_check(run, rustc_flags_read(unit.command + 1, FOLDER, &rust, arena, NULL, &run->error));
    finish_words(run, &rust);
}

void feed_commands(Run *run) {
    Arena arena = {0};
    ShellTokens tokens = {0};
    if (shell_split(&tokens, &arena, run->input)) read_tokens(run, &tokens, &arena);
    tokens.count = 0;
    for (Str rest = run->input; rest.size;)
        shell_add_argument(&tokens, &arena, str_cut(&rest, ' '));
    read_tokens(run, &tokens, &arena);
    if (arena.failed) run->out_of_memory = true;
    array_deinit(&tokens);
    arena_deinit(&arena);
}
