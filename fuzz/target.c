#include "target.h"

#include "base/system/file.h"

#include <stdio.h>
#include <stdlib.h>

const FuzzTarget fuzz_targets[] = {
    {"binary", feed_binary},
    {"declarations", feed_declarations},
    {"names", feed_names},
    {"statements", feed_statements},
    {"index", feed_index},
    {"trace", feed_trace},
    {"markup", feed_markup},
    {"profile", feed_profile},
    {"tokens", feed_tokens},
    {"assembly", feed_assembly},
    {"ir", feed_ir},
    {"passes", feed_passes},
    {"dumps", feed_dumps},
    {"rules", feed_rules},
    {"comparison", feed_comparison},
    {"commands", feed_commands},
    {"ninja", feed_ninja},
    {"sizes", feed_sizes},
    {"pe", feed_image},
    {"macho", feed_image},
    {"pdb", feed_binary},
    {0},
};

void run_hear(Run *run, const char *warning) {
    if (strstr(warning, "memory")) run->out_of_memory = true;
}

static void on_warning(void *context, const char *message) {
    run_hear(context, message);
}

Digest fuzz_run(const FuzzTarget *target, Str input, const char *folder, bool *out_of_memory) {
    Run run = {input, folder, .task = {sizeof(Task), .warn = on_warning, .context = &run}};
    target->feed(&run);
    *out_of_memory = run.out_of_memory;
    return run.output;
}

void fuzz_abort(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: it must hold that %s\n", file, line, condition);
    abort();
}

bool run_check(Run *run, bool succeeded) {
    REQUIRE(succeeded || (run->error.status != STRATA_OK && *run->error.message));
    if (!succeeded && run->error.status == STRATA_NO_MEMORY) run->out_of_memory = true;
    digest_add_number(&run->output, succeeded);
    strata_error_clear(&run->error);
    return succeeded;
}

bool run_write(void *context, const char *data, size_t size, Error *error) {
    (void)error;
    /* Byte by byte, since where the pieces end is no part of the answer. */
    Digest *output = &((Run *)context)->output;
    for (size_t i = 0; i < size; i++) output->low = hash_combine(output->low, (uint8_t)data[i]);
    return true;
}

const char *run_save(const Run *run, const char *name, char path[static 256]) {
    snprintf(path, 256, "%s/%s", run->folder, name);
    REQUIRE(file_write(path, run->input, NULL));
    return path;
}

strata_symbolizer *run_begin_symbolizing(Run *run) {
    const char *debug_folders[] = {getenv("STRATA_FUZZ_ROOT"), NULL};
    strata_symbolizer_options options = {sizeof options, .demangle = true,
                                         .debug_folders = debug_folders, .ignore_index = true,
                                         .quiet_misses = true};
    strata_symbolizer *symbolizer = strata_symbolizer_create(&options, &run->error);
    run_check(run, symbolizer);
    return symbolizer;
}

void run_end_symbolizing(Run *run, strata_symbolizer *symbolizer) {
    const char *warning;
    for (size_t i = 0; symbolizer && (warning = strata_symbolizer_warning(symbolizer, i)); i++)
        run_hear(run, warning);
    strata_symbolizer_destroy(symbolizer);
}
