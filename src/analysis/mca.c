#include "analysis/mca.h"

#include "base/system/file.h"
#include "base/system/installed.h"
#include "base/system/process.h"
#include "base/system/temporary.h"
#include "base/text/path.h"

#include <jansson.h>
#include <stdio.h>

#define TIME_LIMIT_MS 120000
#define PASS_NAME "llvm-mca"

typedef struct {
    Syntax syntax;
    const char *preamble;
    const char *triples[2]; /* a listing does not say which mode its code is for */
    const char *usual_cpu;
} McaTarget;

#if defined(__x86_64__)
#define USUAL_X86_CPU "native"
#else
#define USUAL_X86_CPU "icelake-server"
#endif

static const McaTarget machines[] = {
    {STRATA_SYNTAX_INTEL, ".intel_syntax noprefix\n", {"x86_64", "i686"}, USUAL_X86_CPU},
    {STRATA_SYNTAX_ATT, "", {"x86_64", "i686"}, USUAL_X86_CPU},
    {STRATA_SYNTAX_AARCH64, "", {"aarch64"}, "neoverse-v2"},
    {STRATA_SYNTAX_ARM, ".syntax unified\n", {"armv8a", "thumbv8a"}, "cortex-a57"},
    {STRATA_SYNTAX_RISCV, "", {"riscv64"}, "sifive-p670"},
};

/* A preset names a set of instructions. llvm-mca needs a processor that has them. */
static const struct {
    const char *preset, *cpu;
} stand_ins[] = {
    {"x86-sse2", "sandybridge"},  {"x86-sse4", "sandybridge"},    {"sse2", "sandybridge"},
    {"sse4", "sandybridge"},      {"avx", "sandybridge"},         {"avx2", "haswell"},
    {"avx512", "skylake-avx512"}, {"armv7a-neon", "cortex-a57"},  {"thumb2-neon", "cortex-a57"},
    {"armv8a", "cortex-a57"},     {"armv8a-fp16", "neoverse-n1"}, {"armv9a", "neoverse-v2"},
    {"riscv64", "sifive-p670"},
};

typedef struct {
    const Listing *listing;
    Listing *annotated; /* the same listing, if it is to get the results */
    LoopTiming *timing; /* or else where the one result goes */
    const McaTarget *machine;
    const char *program, *cpu, *path;
    const Task *task;
    Arena arena;
} McaRun;

/* Writes an instruction for llvm-mca, with `name` in place of every symbol and label. They don't
 * affect the timing, and may have been demangled. */
static void put_instruction(Buffer *out, const Listing *listing, uint32_t index) {
    const Line *line = &listing->lines.items[index];
    size_t link = listing_first_link_from(listing, 0, index);
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);) {
        Str text = token_text(listing_text(listing, line), token);
        const Link *name = strata_listing_link(listing, (uint32_t)link);
        if (name && name->line == index && name->offset == token.offset) {
            text = str_starts_with(text, "$") ? STR("$name") : STR("name");
            link++;
        }
        if (token.kind != STRATA_TOKEN_COMMENT) buffer_str(out, text);
    }
    buffer_char(out, '\n');
}

static bool write_loops(const McaRun *run, const uint32_t *loops, size_t count, Error *error) {
    const Listing *listing = run->listing;
    Buffer text = {0};
    buffer_puts(&text, run->machine->preamble);
    for (size_t i = 0; i < count; i++) {
        const Loop *loop = &listing->loops.items[loops[i]];
        buffer_puts(&text, "# LLVM-MCA-BEGIN\n");
        for (uint32_t at = loop->first_line; at <= loop->last_line; at++)
            if (listing->lines.items[at].flags & LINE_MACHINE &&
                listing_loop_at(listing, at) == loops[i])
                put_instruction(&text, listing, at);
        buffer_puts(&text, "# LLVM-MCA-END\n");
    }
    bool written =
        text.failed ? FAIL_NO_MEMORY(error) : file_write(run->path, buffer_view(&text), error);
    buffer_deinit(&text);
    return written;
}

static bool has_several_blocks(const Listing *listing, uint32_t loop) {
    size_t count = 0;
    for (size_t i = 0; i < listing->blocks.count; i++)
        count += listing->blocks.items[i].loop == loop;
    return count > 1;
}

static void add_cycles(const McaRun *run, uint32_t loop, double cycles, const char *cpu) {
    Listing *listing = run->annotated;
    if (!listing) {
        run->timing->cycles = cycles;
        snprintf(run->timing->cpu, sizeof run->timing->cpu, "%s", cpu);
        return;
    }
    listing->cycles[loop] = cycles;
    Buffer text = {0};
    buffer_fixed(&text, cycles, 1);
    buffer_printf(&text, " cycles for each iteration on %s", cpu);
    if (has_several_blocks(listing, loop)) buffer_puts(&text, ", if all its blocks run");
    if (listing->loops.items[loop].summary->calls)
        buffer_puts(&text, ", with a guess for each call");
    listing->arena.failed |= text.failed;
    listing_add_late_note(listing, loop, PASS_NAME, "%s", buffer_text(&text));
    buffer_deinit(&text);
}

static double summary_number(const json_t *region, const char *key) {
    return json_number_value(json_object_get(json_object_get(region, "SummaryView"), key));
}

static bool read_report(const McaRun *run, Str text, const uint32_t *loops, size_t count) {
    json_t *report = json_loadb(text.data ? text.data : "", text.size, JSON_ALLOW_NUL, NULL);
    const json_t *regions = json_object_get(report, "CodeRegions");
    const char *cpu =
        json_string_value(json_object_get(json_object_get(report, "TargetInfo"), "CPUName"));
    bool is_whole = cpu && json_array_size(regions) == count;
    for (size_t i = 0; is_whole && i < count; i++) {
        const json_t *region = json_array_get(regions, i);
        add_cycles(run, loops[i],
                   summary_number(region, "TotalCycles") /
                       MAX(summary_number(region, "Iterations"), 1),
                   cpu);
    }
    json_decref(report);
    return is_whole;
}

/* What follows "error: " in llvm-mca's complaint, less its advice on options that we don't have. */
static Str complaint(Str text) {
    Str line;
    size_t start = str_find(text, STR("error: "));
    text = start == STR_NONE ? text : str_skip(text, start + strlen("error: "));
    text = str_take(text, str_find(text, STR(", use -")));
    return str_next_line(&text, &line) ? line : STR("it gave no reason");
}

/* Sets `refusal` to why the loops could not be timed, or to NULL. */
static bool run_mca(McaRun *run, const char *triple, const uint32_t *loops, size_t count,
                    const char **refusal, Error *error) {
    const char *arguments[] = {run->program,
                               "--json",
                               "--instruction-info=false",
                               "--resource-pressure=false",
                               "--mtriple",
                               triple,
                               "--mcpu",
                               run->cpu,
                               run->path,
                               NULL};
    ProcessResult result;
    bool ran = process_run(&(Process){arguments, .time_limit_ms = TIME_LIMIT_MS}, &result,
                           run->task, error);
    Str said = buffer_view(&result.err);
    if (ran && (str_contains(said, "is not a recognized processor") ||
                str_contains(said, "unable to find instruction-level scheduling")))
        ran = FAIL(error, STRATA_UNSUPPORTED, "llvm-mca has no model of a CPU called '%s' for %s",
                   run->cpu, triple);
    /* It goes on without an instruction that it can't parse. */
    bool is_timed = ran && result.status == 0 && !str_contains(said, "error: ") &&
                    read_report(run, buffer_view(&result.out), loops, count);
    *refusal = is_timed ? NULL
                        : arena_printf(&run->arena, "can't be timed on %s: %.*s", run->cpu,
                                       STR_ARG(complaint(said)));
    process_result_deinit(&result);
    return ran && (!run->arena.failed || FAIL_NO_MEMORY(error));
}

/* One loop that llvm-mca can't take spoils the run, so halves are tried until it stands alone. */
static bool time_loops(McaRun *run, const uint32_t *loops, size_t count, Error *error) {
    const char *const *triples = run->machine->triples;
    const char *refusal, *second_refusal;
    if (!write_loops(run, loops, count, error) ||
        !run_mca(run, triples[0], loops, count, &refusal, error))
        return false;
    if (!refusal) return true;
    if (triples[1] && !run_mca(run, triples[1], loops, count, &second_refusal, error)) return false;
    if (triples[1] && !second_refusal) return true;
    if (count > 1)
        return time_loops(run, loops, count / 2, error) &&
               time_loops(run, loops + count / 2, count - count / 2, error);
    if (run->annotated) listing_add_late_note(run->annotated, loops[0], PASS_NAME, "%s", refusal);
    return true;
}

static bool time_in_folder(McaRun *run, const uint32_t *loops, size_t count, Error *error) {
    TemporaryFolder folder;
    if (!temporary_folder_init(&folder, error)) return false;
    run->path = path_join(&run->arena, str_of(folder.path), STR("loops.s"));
    bool done = run->path ? time_loops(run, loops, count, error) : FAIL_NO_MEMORY(error);
    temporary_folder_deinit(&folder);
    return done;
}

static bool time_innermost_loops(McaRun *run, Error *error) {
    Listing *listing = run->annotated;
    listing->cycles = arena_new(&listing->arena, double, listing->loops.count);
    uint32_t *loops = arena_new(&run->arena, uint32_t, listing->loops.count);
    if (!loops || !listing->cycles) return FAIL_NO_MEMORY(error);
    size_t count = 0;
    for (uint32_t i = 0; i < listing->loops.count; i++)
        if (listing->loops.items[i].innermost && listing->loops.items[i].summary)
            loops[count++] = i;
    if (count == 0)
        listing_add_late_note(listing, STRATA_NONE, PASS_NAME, "there is no loop to time");
    return count == 0 || time_in_folder(run, loops, count, error);
}

/* Finds the program, and the model that stands for `cpu`. */
static bool prepare(McaRun *run, const char *cpu, Error *error) {
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (machines[i].syntax == run->listing->syntax) run->machine = &machines[i];
    if (!run->machine)
        return FAIL(
            error, STRATA_UNSUPPORTED,
            "llvm-mca times the asm and machine views of x86, ARM, AArch64 and RISC-V code");
    run->cpu = cpu ? cpu : run->machine->usual_cpu;
    for (size_t i = 0; cpu && i < COUNT_OF(stand_ins); i++)
        if (strcmp(cpu, stand_ins[i].preset) == 0) run->cpu = stand_ins[i].cpu;

    /* The plain name is the distribution's default, which knows fewer CPUs. */
    run->program = program_find_newest("llvm-mca", &run->arena);
    if (!run->program) run->program = program_find("llvm-mca", &run->arena);
    return run->program || FAIL(error, STRATA_UNSUPPORTED,
                                "llvm-mca is not installed (Debian's package is llvm-22)");
}

static bool conclude(McaRun *run, bool done, Error *error) {
    if (run->arena.failed || run->listing->arena.failed) done = FAIL_NO_MEMORY(error);
    arena_deinit(&run->arena);
    return done;
}

bool mca_add(Listing *listing, const char *cpu, const Task *task, Error *error) {
    McaRun run = {listing, listing, .task = task};
    return conclude(&run, prepare(&run, cpu, error) && time_innermost_loops(&run, error), error);
}

bool mca_time_loop(const Listing *listing, uint32_t loop, const char *cpu, LoopTiming *timing,
                   const Task *task, Error *error) {
    *timing = (LoopTiming){0};
    McaRun run = {listing, .timing = timing, .task = task};
    return conclude(&run, prepare(&run, cpu, error) && time_in_folder(&run, &loop, 1, error),
                    error);
}
