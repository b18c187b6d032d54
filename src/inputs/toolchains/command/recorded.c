#include "inputs/toolchains/command/recorded.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"
#include "inputs/toolchains/command/launchers.h"

/* Of subshells and `sh -c`, one within another. */
#define MAX_NESTING 16
/* Each may cost a copy of the variables before it. */
#define MAX_SIMPLE_COMMANDS 256

/* These may name a source, or a compiler, but compile nothing. */
static const char housekeeping[] =
    ": true false echo printf test [ set exit trap umask mkdir rm mv cp ln touch cat sed fi }";
/* These may be launchers, but what they do alone is to check a source or to make another of it. */
static const char tools[] =
    "cmake python* perl awk m4 clang-tidy* clang-format* cppcheck moc protoc install";
/* These change the shell's state in ways that we can't follow. */
static const char opaque[] = ". source eval module pushd popd for while case";

/* A script is read from its start, and `unit` is set by the likeliest command so far. */
typedef struct {
    TranslationUnit *unit;
    const char *source; /* its file, normalized */
    Arena *arena;
    const ShellToken *at, *end;
    unsigned nesting, commands_read;
    bool is_cut; /* by one of the limits */
    int best_score;
} ScriptReader;

static LaunchContext copy_context(const LaunchContext *context) {
    LaunchContext copy = *context;
    copy.environment = (Words){.failed = context->environment.failed};
    words_add_all(&copy.environment, words_of(&context->environment));
    return copy;
}

/* Whether a word ends in the source's name, after a folder or something that a shell expands. */
static bool names_source(const TranslationUnit *unit, const char *word) {
    if (*word == '-') return false;
    Str text = str_of(word), name = path_name(str_of(unit->file));
    if (!str_ends_with(text, name.data)) return false;
    return text.size == name.size || strchr("/`)}", word[text.size - name.size - 1]);
}

static bool leads_to_source(const ScriptReader *reader, const char *folder, const char *word) {
    char *path = path_join(reader->arena, str_of(folder), str_of(word));
    if (path) path_normalize(path);
    return path && strcmp(path, reader->source) == 0;
}

/* How likely a command is to be the one that compiles the unit. Each sign outweighs those after it.
 */
static int score_of(const ScriptReader *reader, SimpleCommand command, const char *folder) {
    bool has_path = false, has_name = false, compiles = true;
    for (size_t i = 0; i < command.count; i++) {
        const char *word = command.words[i].text;
        if (*word == '-' && (word[1] == 'E' || word[1] == 'M'))
            compiles &= !word_matches(str_of(word), "-E -M -MM");
        if (!names_source(reader->unit, word)) continue;
        has_name = true;
        has_path |= leads_to_source(reader, folder, word);
    }
    bool is_compiler = command.count && program_is_compiler(command.words->text);
    return 1 + (has_path << 3 | has_name << 2 | is_compiler << 1 | compiles);
}

/* Adds the command's words. One that a shell would expand does no harm in a flag that we drop. In a
 * macro it is passed as it is, since a database need not quote a `$`. */
static void add_words(ScriptReader *reader, SimpleCommand command, LaunchContext *context,
                      Words *words, Words *notes) {
    /* `distcc -c a.c` names no compiler, and means cc. */
    if (!command.count || command.words->text[0] == '-') words_add(words, "cc");
    const char *option = NULL; /* that the next word is the value of */
    for (const ShellToken *word = command.words; word < command.words + command.count; word++) {
        const char *flag = option ? option : word->text, *text = word->text;
        option = !option && flag_takes_value(text) ? text : NULL;
        if (flag[0] == '-' && !flag[1]) context->obstacle = "the pipe that feeds it its source";
        if (word->expands && !flag_is_unwanted(flag)) {
            if (word_matches(str_of(flag), "-D*"))
                words_add(notes, arena_printf(reader->arena,
                                              "compiled with %s as it is written, since no shell "
                                              "is run to expand it",
                                              text));
            else if (names_source(reader->unit, flag)) text = reader->unit->file;
            else if (!context->obstacle) context->obstacle = text;
        }
        words_add(words, text);
    }
}

static const char *refusal_of(const LaunchContext *context, Arena *arena) {
    if (context->host)
        return arena_printf(arena, "its compiler is one that only %s can run", context->host);
    if (context->obstacle)
        return arena_printf(arena, "its command can't be run without a shell, because of %s",
                            context->obstacle);
    return NULL;
}

static void adopt(ScriptReader *reader, SimpleCommand command, LaunchContext *context,
                  const char *unknown_launcher) {
    TranslationUnit *unit = reader->unit;
    Arena *arena = reader->arena;
    Words words = {0}, notes = {0};
    add_words(reader, command, context, &words, &notes);
    if (unknown_launcher)
        words_add(&notes,
                  arena_printf(arena, "compiled without the launcher %s", unknown_launcher));
    unit->folder = context->folder;
    unit->command = words_keep(&words, arena);
    unit->environment = words_keep(&context->environment, arena);
    unit->notes = words_keep(&notes, arena);
    unit->refusal = refusal_of(context, arena);
    words_deinit(&words);
    words_deinit(&notes);
}

/* Acts on a command that the shell runs by itself. False if it is not one. */
static bool run_builtin(SimpleCommand command, LaunchContext *context, Arena *arena) {
    while (command.count > 1 && word_matches(str_of(command.words->text), "{ then else if"))
        command = (SimpleCommand){command.words + 1, command.count - 1};
    Str name = str_of(command.words->text);
    const ShellToken *last = &command.words[command.count - 1];
    if (str_is(name, "cd")) {
        launch_enter(context, last, arena);
    } else if (word_matches(name, "export unset")) {
        for (const ShellToken *word = command.words + 1; word <= last; word++)
            if (word_is_assignment(word->text) == str_is(name, "export")) launch_set(context, word);
    } else if (word_is_assignment(name.data) && word_is_assignment(last->text)) {
        for (const ShellToken *word = command.words; word <= last; word++)
            if (!word_is_assignment(word->text)) return false;
        for (const ShellToken *word = command.words; word <= last; word++)
            launch_set(context, word);
    } else if (word_matches(name, opaque)) {
        if (!context->obstacle) context->obstacle = name.data;
    } else {
        return word_matches(path_name(name), housekeeping);
    }
    return true;
}

static void read_list(ScriptReader *reader, const LaunchContext *outer);

static void read_inner_script(ScriptReader *reader, const ShellToken *script,
                              LaunchContext *context) {
    const ShellToken *at = reader->at, *end = reader->end;
    ShellTokens tokens = {0};
    if (!shell_split(&tokens, reader->arena, str_of(script->text)))
        context->obstacle = script->text;
    if (tokens.count) {
        reader->at = tokens.items;
        reader->end = tokens.items + tokens.count;
        read_list(reader, context);
    }
    array_deinit(&tokens);
    reader->at = at;
    reader->end = end;
}

static bool is_tool(SimpleCommand command) {
    Str name = path_name(str_of(command.count ? command.words->text : NULL));
    return word_matches(name, tools) || word_matches(name, housekeeping);
}

static void consider(ScriptReader *reader, SimpleCommand command, const LaunchContext *shell) {
    LaunchContext context = copy_context(shell);
    const char *unknown_launcher = launchers_take(&command, &context, reader->arena);
    const ShellToken *script = command_script(command);
    int score = score_of(reader, command, context.folder);
    if (script) {
        read_inner_script(reader, script, &context);
    } else if (score > reader->best_score && !is_tool(command)) {
        reader->best_score = score;
        adopt(reader, command, &context, unknown_launcher);
    }
    words_deinit(&context.environment);
}

/* simple-command: (WORD | REDIRECTION WORD)*
 * A compiler that reads `-` gets the file that is its standard input. */
static void read_simple_command(ScriptReader *reader, ShellTokens *words) {
    const ShellToken *input = NULL;
    for (; reader->at < reader->end; reader->at++) {
        ShellTokenKind kind = reader->at->kind;
        if (kind == SHELL_WORD) {
            if (!array_push(words, *reader->at)) reader->arena->failed = true;
        } else if (kind != SHELL_INPUT && kind != SHELL_OUTPUT) {
            break;
        } else if (reader->at + 1 < reader->end && reader->at[1].kind == SHELL_WORD) {
            reader->at++;
            if (kind == SHELL_INPUT) input = reader->at;
        }
    }
    for (size_t i = words->count; input && i-- > 0;)
        if (strcmp(words->items[i].text, "-") == 0) words->items[i] = *input;
}

/* list: (simple-command | "(" list ")" | SEPARATOR | PIPE)*
 * Every command counts, whatever joins it to the last, since the build is taken to have worked. */
static void read_list(ScriptReader *reader, const LaunchContext *outer) {
    LaunchContext context = copy_context(outer);
    ShellTokens words = {0};
    reader->nesting++;
    while (reader->at < reader->end && reader->nesting <= MAX_NESTING &&
           reader->commands_read++ < MAX_SIMPLE_COMMANDS) {
        words.count = 0;
        read_simple_command(reader, &words);
        SimpleCommand command = {words.items, words.count};
        if (command.count && !run_builtin(command, &context, reader->arena))
            consider(reader, command, &context);
        ShellTokenKind next = reader->at < reader->end ? reader->at++->kind : SHELL_SEPARATOR;
        if (next == SHELL_CLOSE) break;
        if (next == SHELL_OPEN) read_list(reader, &context);
    }
    reader->is_cut |= reader->nesting > MAX_NESTING || reader->commands_read > MAX_SIMPLE_COMMANDS;
    reader->nesting--;
    array_deinit(&words);
    words_deinit(&context.environment);
}

/* `-x` outranks the extension. A header here is being precompiled, and has no code. */
static Language language_of_unit(const TranslationUnit *unit) {
    Str named = {0}, file = str_of(unit->file);
    for (const char *const *word = unit->command; word && *word; word++) {
        if (!**word || !strchr("Tx-", (*word)[1])) continue;
        Str rest = str_of(*word);
        if (word_matches(rest, "/TP /Tp* -TP -Tp*")) named = STR("c++");
        else if (word_matches(rest, "/TC /Tc* -TC -Tc*")) named = STR("c");
        else if (str_consume(&rest, "-x") || str_consume(&rest, "--language=") ||
                 str_consume(&rest, "--language"))
            named = rest.size ? rest : str_of(word[1]);
    }
    if (str_ends_with(named, "-header")) return LANGUAGE_NONE;
    if (str_is(named, "c")) return LANGUAGE_C;
    if (word_matches(named, "c++ c++-module")) return LANGUAGE_CXX;
    Language language = file_is_header(file) ? LANGUAGE_NONE : language_of_file(file);
    return language == LANGUAGE_C || language == LANGUAGE_CXX ? language : LANGUAGE_NONE;
}

/* The compiler may be in the part that was not read, so the unit stays, and says so when used. */
static void refuse_long_script(TranslationUnit *unit, Arena *arena) {
    static const char *const unknown_command[] = {"cc", NULL};
    unit->command = unknown_command;
    unit->refusal = arena_printf(arena, "its command is past the limit of %d steps, nested %d deep",
                                 MAX_SIMPLE_COMMANDS, MAX_NESTING);
}

void unit_set_command(TranslationUnit *unit, const ShellTokens *tokens, Arena *arena) {
    const char *folder = unit->folder;
    char *source = folder && unit->file ? arena_text(arena, str_of(unit->file)) : NULL;
    if (!source || !tokens->count) return;
    path_normalize(source);
    ScriptReader reader = {unit, source, arena, .at = tokens->items,
                           .end = tokens->items + tokens->count};
    read_list(&reader, &(LaunchContext){.folder = folder});
    if (!unit->command && reader.is_cut) refuse_long_script(unit, arena);
    if (!unit->command) return;
    unit->language = language_of_unit(unit);
    /* Some tools give the file from the folder that the command moves to. */
    if (unit->folder == folder || file_is_regular(unit->file)) return;
    const char *moved = path_join(arena, str_of(unit->folder),
                                  path_from_folder(str_of(unit->file), str_of(folder)));
    if (moved && file_is_regular(moved)) unit->file = moved;
}
