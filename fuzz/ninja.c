/* The readers of ninja's files. An input is read as a manifest, and as each of its two logs. */
#include "target.h"

#include "inputs/project/built/ninja_hash.h"
#include "inputs/project/built/ninja_logs.h"
#include "inputs/project/built/ninja_manifest.h"

#define MAX_EDGES 64

static void finish_words(Run *run, Words *words) {
    if (words->failed) run->out_of_memory = true;
    for (const char *const *word = words_of(words); *word; word++)
        digest_add_str(&run->output, str_of(*word));
    words_deinit(words);
}

static void read_manifest(Run *run, Arena *arena) {
    char path[256];
    run_save(run, "build.ninja", path);
    NinjaManifest manifest;
    ninja_manifest_init(&manifest, run->folder);
    for (size_t i = 0; i < MIN(manifest.edges.count, MAX_EDGES); i++) {
        Words paths = {0};
        Buffer command = {0};
        ninja_edge_paths(&manifest.edges.items[i], NINJA_OUTPUTS | NINJA_IMPLICIT_INPUTS, &paths,
                         arena);
        finish_words(run, &paths);
        ninja_edge_append(&manifest.edges.items[i], "command", &command);
        digest_add_number(&run->output, ninja_hash(buffer_view(&command), 5 + i % 3));
        arena->failed |= command.failed;
        buffer_deinit(&command);
    }
    arena->failed |= manifest.arena.failed;
    ninja_manifest_deinit(&manifest);
}

static void read_logs(Run *run, Arena *arena) {
    NinjaLogs logs = {0};
    buffer_str(&logs.log, run->input);
    buffer_str(&logs.deps, run->input);
    arena->failed |= logs.log.failed || logs.deps.failed || !ninja_logs_index(&logs);
    NinjaRun last;
    if (ninja_logs_find_run(&logs, STR("a.o"), &last))
        digest_add_number(&run->output, last.command_hash);
    for (size_t i = 0; i < MIN(logs.paths.count, MAX_EDGES); i++) {
        Words headers = {0};
        ninja_logs_add_headers(&logs, logs.paths.items[i], "/", &headers, &(uint64_t){0}, arena);
        finish_words(run, &headers);
    }
    ninja_logs_deinit(&logs);
}

void feed_ninja(Run *run) {
    Arena arena = {0};
    /* An included file could be any on the machine. */
    if (!str_contains(run->input, "include") && !str_contains(run->input, "subninja"))
        read_manifest(run, &arena);
    read_logs(run, &arena);
    if (arena.failed) run->out_of_memory = true;
    arena_deinit(&arena);
}
