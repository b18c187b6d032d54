/* clang can be told to read one file in place of another. gcc can't, so it first joins the unit's
 * files into one text, with macros and columns left as they are, and the insertions go into that.
 */
#include "inputs/toolchains/insertions.h"

#include "base/system/file.h"

/* Copies a text a line at a time, and knows which line of which file comes next. */
typedef struct {
    const ViewOptions *options;
    const char *file; /* as an insertion spells it; NULL if it has none */
    uint32_t line;
    Buffer out;
} Inserter;

bool insertions_check(const Build *build, Error *error) {
    const ViewOptions *options = build->options;
    CompilerKind kind = build->compiler.kind;
    if (options->insertion_count && kind != COMPILER_GCC && kind != COMPILER_CLANG)
        return FAIL(error, STRATA_UNSUPPORTED, "only gcc and clang can be given insertions");
    for (size_t i = 0; i < options->insertion_count; i++) {
        const strata_insertion *insertion = &options->insertions[i];
        if (!insertion->file || !insertion->text || !insertion->line || !insertion->column)
            return FAIL(error, STRATA_BAD_INPUT,
                        "an insertion needs a file, a line, a column and a text");
    }
    return true;
}

void insertions_digest(const ViewOptions *options, Digest *key) {
    for (size_t i = 0; i < options->insertion_count; i++) {
        const strata_insertion *insertion = &options->insertions[i];
        digest_add_str(key, str_of(insertion->file));
        digest_add_number(key, (uint64_t)insertion->line << 32 | insertion->column);
        digest_add_str(key, str_of(insertion->text));
    }
}

static void resume_at(Inserter *inserter, size_t offset) {
    buffer_printf(&inserter->out, "\n#line %u\n", inserter->line);
    buffer_repeat(&inserter->out, ' ', offset);
}

static void copy_line(Inserter *inserter, Str line) {
    size_t copied = 0;
    for (size_t i = 0; inserter->file && i < inserter->options->insertion_count; i++) {
        const strata_insertion *insertion = &inserter->options->insertions[i];
        if (insertion->line != inserter->line || strcmp(insertion->file, inserter->file) != 0)
            continue;
        size_t at = MAX(copied, MIN(insertion->column - 1, line.size));
        buffer_str(&inserter->out, str_skip(str_take(line, at), copied));
        /* The text is given that place too, since gcc puts an OpenMP loop where its pragma is. */
        resume_at(inserter, at);
        buffer_puts(&inserter->out, insertion->text);
        resume_at(inserter, at);
        copied = at;
    }
    buffer_str(&inserter->out, str_skip(line, copied));
    buffer_char(&inserter->out, '\n');
    inserter->line++;
}

static bool write_copy(Inserter *inserter, const char *path, Error *error) {
    bool written = inserter->out.failed ? FAIL_NO_MEMORY(error)
                                        : file_write(path, buffer_view(&inserter->out), error);
    buffer_deinit(&inserter->out);
    return written;
}

static bool remap_file(Compilation *compilation, size_t index, Words *words, Error *error) {
    Build *build = compilation->build;
    Inserter inserter = {build->options, build->options->insertions[index].file, .line = 1};
    const char *name = arena_printf(&build->arena, "copy%zu", index);
    if (!name) return FAIL_NO_MEMORY(error);
    const char *copy = compilation_path(compilation, name);
    Buffer text = {0};
    bool is_read = file_read(inserter.file, GIB, &text, error);
    for (Str rest = buffer_view(&text), line; is_read && str_next_line(&rest, &line);)
        copy_line(&inserter, line);
    buffer_deinit(&text);
    words_add_all(words, WORDS("-Xclang", "-remap-file", "-Xclang"));
    words_add(words, arena_printf(&build->arena, "%s;%s", inserter.file, copy));
    return is_read && write_copy(&inserter, copy, error);
}

static bool add_for_clang(Compilation *compilation, Words *words, Error *error) {
    const ViewOptions *options = compilation->build->options;
    for (size_t i = 0; i < options->insertion_count; i++) {
        size_t first = 0;
        while (strcmp(options->insertions[first].file, options->insertions[i].file) != 0) first++;
        if (first == i && !remap_file(compilation, i, words, error)) return false;
    }
    words_add(words, compilation->build->source);
    return true;
}

/* Follows a line marker: `# 12 "dir/a.h" 1`. */
static bool follow_marker(Inserter *inserter, Build *build, Str text) {
    uint64_t line;
    if (!str_consume(&text, "# ") || !str_consume_decimal(&text, &line) ||
        !str_consume(&text, " \""))
        return false;
    Buffer name = {0};
    for (; text.size && text.data[0] != '"'; text = str_skip(text, 1)) {
        if (text.size > 1) str_consume(&text, "\\");
        buffer_char(&name, text.data[0]);
    }
    const char *path = build_source_path(build, buffer_view(&name));
    inserter->line = (uint32_t)line;
    inserter->file = NULL;
    for (size_t i = 0; path && i < inserter->options->insertion_count; i++)
        if (file_is_same(path, inserter->options->insertions[i].file))
            inserter->file = inserter->options->insertions[i].file;
    inserter->out.failed |= name.failed;
    buffer_deinit(&name);
    return true;
}

static bool add_for_gcc(Compilation *compilation, Words *words, Error *error) {
    Build *build = compilation->build;
    const char *joined = compilation_path(
        compilation, build->unit->language == LANGUAGE_CXX ? "joined.ii" : "joined.i");
    if (!compilation_run_compiler(compilation,
                                  WORDS("-E", "-fdirectives-only", "-MD", "-MT", "unit", "-MF",
                                        compilation_path(compilation, DEPENDENCY_FILE),
                                        build->source),
                                  error))
        return false;
    Inserter inserter = {.options = build->options};
    for (Str rest = buffer_view(&compilation->printed), line; str_next_line(&rest, &line);)
        if (follow_marker(&inserter, build, line))
            buffer_printf(&inserter.out, "%.*s\n", STR_ARG(line));
        else copy_line(&inserter, line);
    /* The last -MF counts, and this run's dependency would be only the copy. */
    words_add_all(words, WORDS("-MF", compilation_path(compilation, "joined.d"), "-fpreprocessed",
                               "-fdirectives-only", joined));
    return write_copy(&inserter, joined, error);
}

bool insertions_add_source(Compilation *compilation, Words *words, Error *error) {
    bool is_clang = compilation->build->compiler.kind == COMPILER_CLANG;
    return (is_clang ? add_for_clang : add_for_gcc)(compilation, words, error);
}
