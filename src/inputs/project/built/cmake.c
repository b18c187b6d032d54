#include "inputs/project/built/cmake.h"

#include "base/text/path.h"
#include "inputs/toolchains/build/dependencies.h"

/* The innermost CMakeFiles/NAME.dir that holds `path`, or empty. */
static Str target_folder_of(Str path) {
    for (Str folder = path_folder(path); folder.size > 1; folder = path_folder(folder))
        if (str_ends_with(folder, ".dir") && str_is(path_name(path_folder(folder)), "CMakeFiles"))
            return folder;
    return (Str){0};
}

/* Where a target's commands run. */
static Str work_folder_of(Str target_folder) {
    return path_folder(path_folder(target_folder));
}

/* Returns the file's path, or NULL if it can't be read. */
static const char *read_in(Str folder, const char *name, Buffer *content, Arena *arena) {
    const char *path = path_join(arena, folder, str_of(name));
    content->size = 0;
    bool is_read = path && read_source(path, content);
    arena->failed |= content->failed;
    return is_read ? path : NULL;
}

/* The line of a recipe that has `-o OBJECT`, where the name may be in quotes. */
static Str find_recipe(Str makefile, Str object) {
    for (Str line; str_next_line(&makefile, &line);) {
        size_t at = str_starts_with(line, "\t") ? str_find(line, STR(" -o ")) : STR_NONE;
        if (at == STR_NONE) continue;
        Str output = str_skip(line, at + strlen(" -o "));
        char end = str_consume(&output, "\"") ? '"' : ' ';
        if (str_equal(str_cut(&output, end), object)) return str_skip(line, 1);
    }
    return (Str){0};
}

static Str find_variable(Str makefile, Str name) {
    for (Str line; str_next_line(&makefile, &line);)
        if (str_equal(str_cut(&line, ' '), name) && str_consume(&line, "=")) return line;
    return (Str){0};
}

/* Appends text as Make hands it to the shell. `variables` has those that it may name. */
static void expand(Buffer *out, Str text, Str variables, bool is_value) {
    while (text.size) {
        if (str_consume(&text, "$(CMAKE_COMMAND)")) {
            buffer_puts(out, "cmake");
        } else if (!is_value && str_consume(&text, "$(")) {
            expand(out, find_variable(variables, str_cut(&text, ')')), variables, true);
        } else {
            if (str_starts_with(text, "$$") || (is_value && str_starts_with(text, "\\#")))
                text = str_skip(text, 1);
            buffer_char(out, text.data[0]);
            text = str_skip(text, 1);
        }
    }
}

bool cmake_describe(const char *object, OutputRecord *record, Arena *arena) {
    Str target = target_folder_of(str_of(object));
    if (!target.size) return false;
    Buffer recipes = {0}, flags = {0}, command = {0};
    const char *flags_path = read_in(target, "flags.make", &flags, arena);
    const char *recipes_path = flags_path ? read_in(target, "build.make", &recipes, arena) : NULL;
    Str recipe = find_recipe(buffer_view(&recipes),
                             path_from_folder(str_of(object), work_folder_of(target)));
    if (recipe.size) {
        expand(&command, recipe, buffer_view(&flags), false);
        record->recipe_file = recipes_path;
        record->recipe = arena_text(arena, buffer_view(&command));
        record->folder = arena_text(arena, work_folder_of(target));
        words_add(&record->inputs, flags_path);
    }
    arena->failed |= command.failed;
    buffer_deinit(&recipes);
    buffer_deinit(&flags);
    buffer_deinit(&command);
    return recipe.size > 0;
}

typedef struct {
    LinkVisitor *visit;
    void *context;
    Arena *arena;
    const char *file;
} LinkReader;

static const char *normal_path(Str folder, const char *path, Arena *arena) {
    char *whole = path_join(arena, folder, str_of(path));
    if (whole) path_normalize(whole);
    return whole;
}

/* CMake moves a long list of objects to a response file. */
static void add_response_files(Words *words, Str folder, Arena *arena) {
    Buffer text = {0};
    for (size_t i = 0, count = words->list.count; i < count; i++) {
        const char *word = words->list.items[i];
        if (word[0] == '@' && read_in(folder, word + 1, &text, arena))
            words_split(words, arena, buffer_view(&text));
    }
    buffer_deinit(&text);
}

/* LINKER ... -o OUTPUT ..., or ARCHIVER OPERATION OUTPUT INPUT... */
static void visit_command(const LinkReader *reader, Str line, Str folder) {
    Arena *arena = reader->arena;
    Words words = {0};
    words_split(&words, arena, line);
    add_response_files(&words, folder, arena);
    const char *const *all = words_of(&words), *named = words.list.count > 2 ? all[2] : NULL;
    for (const char *const *word = all; *word; word++)
        if (strcmp(*word, "-o") == 0) named = word[1];
    const char *output = named ? normal_path(folder, named, arena) : NULL;
    for (const char *const *word = all; output && *word; word++) {
        if (*word == named || !is_link_input(str_of(*word))) continue;
        const char *input = normal_path(folder, *word, arena);
        if (input) reader->visit(reader->context, input, output, reader->file);
    }
    arena->failed |= words.failed;
    words_deinit(&words);
}

bool cmake_visit_links(const char *folder, LinkVisitor *visit, void *context, Arena *arena) {
    Buffer targets = {0}, commands = {0};
    Str top = str_of(folder);
    while (top.size > 1 && !read_in(top, "CMakeFiles/TargetDirectories.txt", &targets, arena))
        top = path_folder(top);
    LinkReader reader = {visit, context, .arena = arena};
    bool has_links = false;
    for (Str rest = buffer_view(&targets), target; str_next_line(&rest, &target);) {
        if (!(reader.file = read_in(target, "link.txt", &commands, arena))) continue;
        has_links = true;
        for (Str lines = buffer_view(&commands), line; str_next_line(&lines, &line);)
            visit_command(&reader, line, work_folder_of(target));
    }
    buffer_deinit(&targets);
    buffer_deinit(&commands);
    return has_links;
}
