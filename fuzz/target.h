/* A fuzz target feeds one input to one of our parsers, and on through all that uses the result.
 * libFuzzer runs the targets, and so do the tests: on seeds, on past findings, and with allocations
 * failing. */
#pragma once

#include "base/hash.h"
#include "base/task.h"

#include <stdatomic.h>
#include <strata/symbolize.h>

typedef struct {
    Str input;
    const char *folder; /* for files */
    Task task;
    Error error;
    Digest output;
    atomic_bool out_of_memory; /* as an error or a warning said */
} Run;

typedef struct {
    const char *name;
    void (*feed)(Run *run);
} FuzzTarget;

/* Ends with an empty one. */
extern const FuzzTarget fuzz_targets[];

/* Returns a digest of all the output, and whether the library said that memory ran out. */
Digest fuzz_run(const FuzzTarget *target, Str input, const char *folder, bool *out_of_memory);

/* What must hold for any input. Unlike an assertion, it is checked in every build. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_abort(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_abort(const char *file, int line, const char *condition);

/* Takes note of a call's error, and clears it. Returns `succeeded`. */
bool run_check(Run *run, bool succeeded);
void run_hear(Run *run, const char *warning);
/* A strata_writer whose context is the run. */
bool run_write(void *context, const char *data, size_t size, Error *error);
/* Writes the input to a file of that name in the folder. */
const char *run_save(const Run *run, const char *name, char path[static 256]);
/* May be NULL. Its debug folder is that of the seeds for `binary`. Ending it hears its warnings. */
strata_symbolizer *run_begin_symbolizing(Run *run);
void run_end_symbolizing(Run *run, strata_symbolizer *symbolizer);

void feed_binary(Run *run);
void feed_declarations(Run *run);
void feed_names(Run *run);
void feed_statements(Run *run);
void feed_image(Run *run);
void feed_index(Run *run);
void feed_trace(Run *run);
void feed_markup(Run *run);
void feed_profile(Run *run);
void feed_tokens(Run *run);
void feed_assembly(Run *run);
void feed_ir(Run *run);
void feed_passes(Run *run);
void feed_dumps(Run *run);
void feed_commands(Run *run);
void feed_ninja(Run *run);
void feed_rules(Run *run);
void feed_comparison(Run *run);
void feed_sizes(Run *run);
