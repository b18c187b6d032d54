/* Puts together the `strata why` command that is the next step after a profile. */
#include "base/arena_text.h"
#include "base/system/file.h"
#include "base/system/installed.h"
#include "base/text/escape.h"
#include "base/text/path.h"
#include "base/text/word_set.h"
#include "reports/hot/loops.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

/* A loop with less is not worth the compiles. */
#define LEAST_SHARE 1

/* Those of a build's flags that bear on its loops. No other is put in a command, since they come
 * from a file that anyone may have made. */
static const char loop_flags[] =
    "-std=* -march=* -mcpu=* -mtune=* -mfpu=* -m32 -msse* -mssse3 -mavx* -mfma -mno-avx -mno-avx2 "
    "-mno-avx512f -mno-fma -mprefer-vector-width=* -ffast-math -fno-fast-math -fno-math-errno "
    "-fno-trapping-math -fno-signed-zeros -fassociative-math -ffinite-math-only -freciprocal-math "
    "-funsafe-math-optimizations -ffp-contract=* -ftree-* -fno-tree-* -fvect-cost-model=* "
    "-funroll-loops -fno-strict-aliasing -fwrapv -fopenmp -fopenmp-simd -fno-inline* -fno-builtin "
    "-fno-exceptions -fPIC -fpic";
/* What gcc records for x86-64 when it is told nothing. */
static const char default_flags[] = "-march=x86-64 -mtune=generic";

/* A remainder is scalar by design, and `why` speaks only of innermost loops, as compilers do. */
static bool is_worth_asking(const HotLoop *hot) {
    const strata_hot_loop *loop = &hot->public;
    return hot->is_innermost && loop->kind == STRATA_LOOP_SCALAR &&
           loop->role != STRATA_ROLE_REMAINDER && loop->own_share >= LEAST_SHARE && loop->file &&
           loop->source_state != STRATA_SOURCE_CHANGED && file_is_regular(loop->file) &&
           hot_function_may_be_in_project(loop->function);
}

static bool is_in_project_folder(void) {
    return file_is_regular("compile_commands.json") ||
           file_is_regular("build/compile_commands.json") || file_is_regular("Cargo.toml");
}

/* The file that was compiled to make the loop, or NULL if Strata can't compile it. */
static const char *find_source_file(ProfiledCode *code, const strata_hot_loop *loop, Arena *arena) {
    const char *path = profiled_code_unit_path(code, loop->function, arena);
    Error failure = {0};
    strata_input *input = path ? strata_input_create(path, NULL, NULL, &failure) : NULL;
    bool is_source = input && input_is(input, "source");
    arena->failed |= failure.status == STRATA_NO_MEMORY;
    strata_error_clear(&failure);
    strata_input_destroy(input);
    return is_source ? path : NULL;
}

static void put_word(Buffer *out, Str word) {
    buffer_char(out, ' ');
    escape_shell(out, word);
}

/* From the current folder if it is in there, unless it would then look like an option. */
static Str shorten(const char *path) {
    char folder[PATH_MAX];
    Str relative = path_from_folder(str_of(path), str_of(getcwd(folder, sizeof folder)));
    return str_starts_with(relative, "-") ? str_of(path) : relative;
}

static void put_option(Buffer *out, const char *name, const char *value) {
    if (!value) return;
    buffer_printf(out, " --%s", name);
    put_word(out, str_of(value));
}

static void put_build_options(Buffer *out, const strata_view_options *given) {
    ViewOptions build = view_options_complete(given);
    put_option(out, "cpu", build.cpu);
    put_option(out, "compiler", build.compiler);
    put_option(out, "opt", build.optimization);
    if (build.safety_checks) buffer_puts(out, " --safety-checks");
    if (build.flags && build.flags[0]) buffer_puts(out, " --");
    for (const char *const *flag = build.flags; flag && *flag; flag++) put_word(out, str_of(*flag));
}

/* "clang-22" for "Debian clang version 22.1.0", if that is installed. */
static const char *name_clang(Str version, Arena *arena) {
    uint64_t major = 0;
    str_consume_decimal(&version, &major);
    const char *name = arena_printf(arena, "clang-%" PRIu64, major);
    return name && program_find(name, arena) ? name : "clang";
}

/* gcc records its flags: "GNU C17 12.2.0 -march=haswell -g -O3". clang records only its version. */
static void put_recorded_options(Buffer *out, Str producer, Arena *arena) {
    Str version = str_skip(producer, str_find(producer, STR("clang version ")));
    if (str_consume(&version, "clang version "))
        put_option(out, "compiler", name_clang(version, arena));
    if (!str_starts_with(producer, "GNU C") || !str_contains(producer, " -")) return;
    Str level = STR("0");
    for (Str rest = producer; rest.size;) {
        Str flag = str_cut(&rest, ' ');
        if (str_consume(&flag, "-O")) level = flag.size ? flag : STR("1");
    }
    if (!str_is(level, "2")) put_option(out, "opt", arena_text(arena, level));
    const char *separator = " --";
    for (Str rest = producer; rest.size;) {
        Str flag = str_cut(&rest, ' ');
        if (!word_matches(flag, loop_flags) || word_matches(flag, default_flags)) continue;
        buffer_puts(out, separator);
        separator = "";
        put_word(out, flag);
    }
}

bool hot_loops_add_why_command(strata_hot_loops *loops, ProfiledCode *code,
                               const strata_hot_loop_options *options) {
    Arena *arena = &loops->arena;
    for (size_t i = 0; i < loops->all.count && !loops->why_command && !arena->failed; i++) {
        const strata_hot_loop *loop = &loops->all.items[i].public;
        if (!is_worth_asking(&loops->all.items[i])) continue;
        const char *project = options->project         ? options->project->path
                              : is_in_project_folder() ? "."
                                                       : NULL;
        const char *input = project ? project : find_source_file(code, loop, arena);
        if (!input) continue;
        Buffer command = {0};
        buffer_puts(&command, "strata why");
        put_word(&command, shorten(input));
        put_word(&command,
                 str_of(arena_printf(arena, "%.*s:%u", STR_ARG(shorten(loop->file)), loop->line)));
        size_t bare_size = command.size;
        put_build_options(&command, options->build);
        loops->why_may_lack_flags = !project && command.size == bare_size;
        if (loops->why_may_lack_flags)
            put_recorded_options(
                &command, str_of(profiled_code_producer(code, loop->function, arena)), arena);
        loops->why_command = arena_take_text(arena, &command);
    }
    return !arena->failed;
}
