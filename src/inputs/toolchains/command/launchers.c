#include "inputs/toolchains/command/launchers.h"

#include "base/system/process.h"
#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"

/* From a launcher to its compiler. */
#define MAX_LAUNCHER_WORDS 256

/* Each of these is a list for word_matches. */

static const char compilers[] =
    "cc c++ gcc g++ xgcc xg++ clang clang++ cl icc icpc icx icpx mpicc mpicxx mpic++ mpiCC mpiicc "
    "mpiicx mpiicpc mpiicpx emcc em++ amdclang amdclang++ armclang armclang++ hipcc nvcc";
/* These take no argument of their own, and so may precede a compiler of any name. */
static const char plain_launchers[] =
    "ccache sccache distcc icecc icerun buildcache pump gomacc exec command time nohup if ! {";
/* These leave the code alone too, but may take arguments. */
static const char other_launchers[] =
    "nice ionice taskset timeout stdbuf setsid flock rewrapper cmake ctest sh bash depcomp";
/* The compiler after one of these is not the one of that name on this machine. */
static const char hosts[] = "zig ssh docker podman chroot schroot singularity apptainer";

bool word_is_assignment(const char *word) {
    const char *end = word;
    while (is_letter(*end) || *end == '_' || (end > word && is_digit(*end))) end++;
    return end > word && *end == '=';
}

bool program_is_compiler(const char *path) {
    Str name = path_name(str_of(path));
    if (str_ends_with(name, ".exe")) name.size -= strlen(".exe");
    for (size_t dash; (dash = str_find_last_char(name, '-')) != STR_NONE;) {
        Str last = str_skip(name, dash + 1);
        if (last.size && !is_digit(last.data[0]) && !word_matches(last, "posix win32"))
            return word_matches(last, compilers);
        name.size = dash;
    }
    return word_matches(name, compilers);
}

static void obstruct(LaunchContext *context, const char *word) {
    if (!context->obstacle) context->obstacle = word;
}

void launch_set(LaunchContext *context, const ShellToken *variable) {
    /* Automake keeps the names of its files in variables, which are in lower case. */
    if (!variable->expands) words_add(&context->environment, variable->text);
    else if (variable->text[0] < 'a') obstruct(context, variable->text);
}

void launch_enter(LaunchContext *context, const ShellToken *folder, Arena *arena) {
    if (folder->expands) obstruct(context, folder->text);
    char *path = path_join(arena, str_of(context->folder), str_of(folder->text));
    if (path) context->folder = path;
}

static Str word_at(SimpleCommand command, size_t index) {
    return str_of(index < command.count ? command.words[index].text : NULL);
}

static const ShellToken *take(SimpleCommand *command, size_t count) {
    const ShellToken *first = command->words;
    count = MIN(count, command->count);
    *command = (SimpleCommand){first + count, command->count - count};
    return first;
}

/* Takes `-u NAME`, `-uNAME`, `--unset NAME` or `--unset=NAME`, and the like. */
static bool take_option(SimpleCommand *command, const char *brief, const char *full,
                        ShellToken *value) {
    Str word = word_at(*command, 0);
    if (!str_consume(&word, brief) && !str_consume(&word, full)) return false;
    *value = *take(command, 1);
    if (!word.size && command->count) *value = *take(command, 1);
    else value->text = word.data + str_starts_with(word, "=");
    return true;
}

/* Takes the options of `env` or of `cmake -E env`. */
static void take_env_options(SimpleCommand *command, LaunchContext *context, Arena *arena) {
    while (str_starts_with(word_at(*command, 0), "-")) {
        ShellToken value;
        if (take_option(command, "-u", "--unset", &value)) {
            launch_set(context, &value);
        } else if (take_option(command, "-C", "--chdir", &value)) {
            launch_enter(context, &value, arena);
        } else {
            const char *option = take(command, 1)->text;
            if (word_matches(str_of(option), "- -i --ignore-environment"))
                words_add(&context->environment, EVERY_VARIABLE);
            else if (strcmp(option, "--") != 0) obstruct(context, option);
        }
    }
}

/* Takes one step that changes the folder or the variables, if the command starts with one. */
static bool take_setting(SimpleCommand *command, LaunchContext *context, Arena *arena) {
    Str name = path_name(word_at(*command, 0));
    bool is_cmake = str_starts_with(name, "cmake") && str_is(word_at(*command, 1), "-E");
    if (word_is_assignment(command->words->text)) {
        launch_set(context, take(command, 1));
    } else if (str_is(name, "env") || (is_cmake && str_is(word_at(*command, 2), "env"))) {
        take(command, is_cmake ? 3 : 1);
        take_env_options(command, context, arena);
    } else if (is_cmake && str_is(word_at(*command, 2), "chdir") && command->count > 3) {
        launch_enter(context, take(command, 4) + 3, arena);
    } else {
        return false;
    }
    return true;
}

const ShellToken *command_script(SimpleCommand command) {
    if (!word_matches(path_name(word_at(command, 0)), "sh bash dash")) return NULL;
    for (size_t i = 1; i + 1 < command.count && str_starts_with(word_at(command, i), "-"); i++)
        if (str_ends_with(word_at(command, i), "c") && !str_starts_with(word_at(command, i), "--"))
            return &command.words[i + 1];
    return NULL;
}

/* Whether a compiler follows the first word. What follows a source is the compiler's own, and so is
 * the `c++` of `-x c++`. */
static bool has_later_compiler(SimpleCommand command) {
    for (size_t i = 1; i < command.count; i++) {
        const char *word = command.words[i].text;
        if (*word == '-') i += flag_takes_value(word);
        else if (word_is_assignment(word)) continue;
        else if (program_is_compiler(word)) return true;
        else if (flag_is_input_file(word)) break;
    }
    return false;
}

const char *launchers_take(SimpleCommand *command, LaunchContext *context, Arena *arena) {
    const char *unknown_launcher = NULL;
    for (bool at_program = true; command->count && !command_script(*command);) {
        if (take_setting(command, context, arena)) continue;
        const char *word = command->words->text;
        Str name = path_name(str_of(word));
        if (word_matches(name, plain_launchers)) {
            take(command, 1);
            continue;
        }
        /* A launcher may be named like a compiler, but then the real one comes next. */
        bool is_compiler = program_is_compiler(word);
        SimpleCommand ahead = {command->words,
                               MIN(command->count, is_compiler ? 2 : MAX_LAUNCHER_WORDS)};
        if (!has_later_compiler(ahead)) break;
        if (word_matches(name, hosts)) context->host = word;
        if (at_program && !unknown_launcher && *word != '-' && !word_matches(name, other_launchers))
            unknown_launcher = word;
        at_program = word_matches(name, "sh bash");
        take(command, *word == '-' && flag_takes_value(word) ? 2 : 1);
    }
    return unknown_launcher;
}
