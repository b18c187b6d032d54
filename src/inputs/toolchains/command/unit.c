#include "inputs/toolchains/command/unit.h"

#include "base/system/file.h"
#include "base/system/process.h"
#include "base/text/encoding.h"
#include "base/text/path.h"
#include "inputs/toolchains/command/cc1.h"
#include "inputs/toolchains/command/cl.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/command/outputs.h"
#include "inputs/toolchains/command/spellings.h"

#define MAX_RESPONSE_FILE_SIZE (16 * MIB)
/* For one command. The limit also ends a cycle of files that name each other. */
#define MAX_RESPONSE_FILES 64

Language language_of_file(Str path) {
    static const char *const extensions[] = {
        [LANGUAGE_C] = ".c .h .i .m",
        [LANGUAGE_CXX] = ".cc .cpp .cxx .c++ .cp .C .CPP .ii .mm .hh .hpp .hxx .h++ .H",
        [LANGUAGE_RUST] = ".rs",
        [LANGUAGE_CSHARP] = ".cs",
    };
    if (word_matches(path_extension(path), MODULE_EXTENSIONS)) return LANGUAGE_CXX;
    for (Language language = LANGUAGE_C; language < COUNT_OF(extensions); language++)
        if (word_matches(path_extension(path), extensions[language])) return language;
    return LANGUAGE_NONE;
}

bool file_is_header(Str path) {
    return word_matches(path_extension(path), ".h .hh .hpp .hxx .h++ .H");
}

typedef struct {
    const TranslationUnit *unit;
    Words *out;
    Arena *arena;
    Watch *watch;
    unsigned files_read;
} FlagExpansion;

static bool expand(FlagExpansion *expansion, const char *const *words, Error *error);

static bool expand_file(FlagExpansion *expansion, Str name, Error *error) {
    const char *path = path_join(expansion->arena, str_of(expansion->unit->folder), name);
    if (!path) return FAIL_NO_MEMORY(error);
    /* CMake names one for each C++20 file, but writes it only during a build. */
    if (str_ends_with(name, ".modmap") && !file_is_regular(path)) return true;
    if (++expansion->files_read > MAX_RESPONSE_FILES)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: a command may read at most %d response files",
                    path, MAX_RESPONSE_FILES);
    watch_file(expansion->watch, path);
    Buffer text = {0};
    Words words = {0};
    bool done = text_read_file(path, MAX_RESPONSE_FILE_SIZE, &text, error) &&
                (words_split(&words, expansion->arena, str_skip_bom(buffer_view(&text))) ||
                 FAIL(error, STRATA_BAD_INPUT, "%s: a quote is not closed", path)) &&
                (!words.failed || FAIL_NO_MEMORY(error)) &&
                expand(expansion, words_of(&words), error);
    words_deinit(&words);
    buffer_deinit(&text);
    return done;
}

static bool expand(FlagExpansion *expansion, const char *const *words, Error *error) {
    for (; words && *words; words++) {
        Str word = str_of(*words);
        if (!str_consume(&word, "@")) words_add(expansion->out, *words);
        else if (!expand_file(expansion, word, error)) return false;
    }
    return !expansion->out->failed || FAIL_NO_MEMORY(error);
}

bool unit_expand_flags(const TranslationUnit *unit, const char *const *flags, Words *out,
                       Arena *arena, Watch *watch, Error *error) {
    Words given = {0};
    bool expanded = expand(&(FlagExpansion){unit, &given, arena, watch, 0}, flags, error);
    flags_respell(words_of(&given), out, arena);
    words_deinit(&given);
    return expanded && (!out->failed || FAIL_NO_MEMORY(error));
}

/* A command that sets $PATH finds its compiler there. */
static const char *find_compiler(const TranslationUnit *unit, Arena *arena) {
    const char *name = unit->command[0], *folders = process_variable(unit->environment, "PATH");
    if (strchr(name, '/') || folders == getenv("PATH")) return name;
    Buffer path = {0};
    for (Str rest = str_of(folders); rest.size && !path.size;) {
        const char *folder = path_join(arena, str_of(unit->folder), str_cut(&rest, ':'));
        if (folder) process_find_program_on(folder, name, &path);
    }
    arena->failed |= path.failed;
    if (path.size) name = arena_text(arena, buffer_view(&path));
    buffer_deinit(&path);
    return name;
}

static bool read_flags(const TranslationUnit *unit, UnitCommand *command, Arena *arena,
                       Watch *watch, Error *error) {
    const char *const *rest = unit->command + 1;
    Words given = {0}, translated = {0};
    bool expanded = expand(&(FlagExpansion){unit, &given, arena, watch, 0}, rest, error);
    const char *mode = words_find_last(&given, "--driver-mode=*");
    if (given.list.count && strcmp(given.list.items[0], "-cc1") == 0) {
        command->syntax = COMMAND_CC1;
        cc1_flags_read(words_of(&given), &translated);
    } else if (mode ? strcmp(mode, "--driver-mode=cl") == 0 : program_is_cl(unit->command[0])) {
        command->syntax = COMMAND_CL;
        cl_flags_read(words_of(&given), &translated, arena);
    }
    flags_respell(words_of(command->syntax == COMMAND_GNU ? &given : &translated), &command->flags,
                  arena);
    arena->failed |= translated.failed || command->flags.failed;
    words_deinit(&given);
    words_deinit(&translated);
    return expanded;
}

static bool names_source(const TranslationUnit *unit, const char *word, Arena *arena) {
    const char *path = path_join(arena, str_of(unit->folder), str_of(word));
    return path && file_is_same(path, unit->file);
}

/* One command may compile several files, and link them with others. */
static void remove_inputs(const TranslationUnit *unit, UnitCommand *command, Arena *arena) {
    for (size_t i = 0; i < command->flags.list.count;) {
        const char *const *word = &command->flags.list.items[i];
        bool is_operand = **word != '-';
        bool is_source = is_operand && names_source(unit, *word, arena);
        bool is_other = is_operand && !is_source && flag_is_input_file(*word);
        if (is_source) command->source = *word;
        command->has_other_inputs |= is_other;
        if (is_source || is_other) words_remove(&command->flags, i);
        else i += flag_size(word);
    }
}

bool unit_read_command(const TranslationUnit *unit, UnitCommand *command, Arena *arena,
                       Watch *watch, Error *error) {
    *command = (UnitCommand){.source = unit->command ? unit->file : unit->name};
    if (unit->refusal) return FAIL(error, STRATA_BAD_INPUT, "%s", unit->refusal);
    if (!unit->command) return true;
    command->compiler = find_compiler(unit, arena);
    if (!read_flags(unit, command, arena, watch, error)) return false;
    remove_inputs(unit, command, arena);
    Outputs outputs = outputs_of(command, arena);
    Str folder = str_of(unit->folder);
    if (outputs.object) command->object = path_join(arena, folder, str_of(outputs.object));
    if (outputs.dependency_file)
        command->dependency_file = path_join(arena, folder, str_of(outputs.dependency_file));
    return !arena->failed || FAIL_NO_MEMORY(error);
}
