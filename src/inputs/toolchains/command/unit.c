#include "inputs/toolchains/command/unit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/command/outputs.h"

#define MAX_RESPONSE_FILE_SIZE (16 * MIB)
/* For one command. The limit also ends a cycle of files that name each other. */
#define MAX_RESPONSE_FILES 64

#define LAUNCHERS "ccache sccache distcc icecc icerun buildcache pump env"

Language language_of_file(Str path) {
    static const char *const extensions[] = {
        [LANGUAGE_C] = ".c .h .i .m",
        [LANGUAGE_CXX] = ".cc .cpp .cxx .c++ .cp .C .CPP .ii .mm .hh .hpp .hxx .h++ .H",
        [LANGUAGE_RUST] = ".rs",
        [LANGUAGE_CSHARP] = ".cs",
    };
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
    return expand(&(FlagExpansion){unit, out, arena, watch, 0}, flags, error);
}

/* Steps over launchers and NAME=VALUE. `distcc -c a.c` names no compiler, and means cc. */
static const char *take_compiler(const char *const **command) {
    const char *const *at = *command;
    while (*at && **at != '-' &&
           (word_matches(path_name(str_of(*at)), LAUNCHERS) || (*at)[strcspn(*at, "=/")] == '='))
        at++;
    bool is_named = *at && **at != '-';
    *command = at + is_named;
    return is_named ? *at : "cc";
}

static bool names_source(const TranslationUnit *unit, const char *word, Arena *arena) {
    const char *path = path_join(arena, str_of(unit->folder), str_of(word));
    return path && file_is_same(path, unit->file);
}

bool unit_read_command(const TranslationUnit *unit, UnitCommand *command, Arena *arena,
                       Watch *watch, Error *error) {
    *command = (UnitCommand){.source = unit->command ? unit->file : unit->name};
    if (!unit->command) return true;
    const char *const *rest = unit->command;
    command->compiler = take_compiler(&rest);
    if (!unit_expand_flags(unit, rest, &command->flags, arena, watch, error)) return false;

    /* One command may compile several files, and link them with others. */
    for (size_t i = 0; i < command->flags.list.count;) {
        const char *const *word = &command->flags.list.items[i];
        bool is_operand = **word != '-';
        bool is_source = is_operand && names_source(unit, *word, arena);
        if (is_source) command->source = *word;
        if (is_source || (is_operand && flag_is_input_file(*word)))
            words_remove(&command->flags, i);
        else i += flag_size(word);
    }
    Outputs outputs = outputs_of(words_of(&command->flags), command->source, arena);
    Str folder = str_of(unit->folder);
    if (outputs.object) command->object = path_join(arena, folder, str_of(outputs.object));
    if (outputs.dependency_file)
        command->dependency_file = path_join(arena, folder, str_of(outputs.dependency_file));
    return !arena->failed || FAIL_NO_MEMORY(error);
}
