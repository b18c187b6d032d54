#include "base/text/source.h"

#include "base/system/file.h"
#include "base/text/encoding.h"
#include "base/text/escape.h"

/* A source file's text, indexed by line. A file that could not be read has no lines. */
typedef struct {
    const char *text;
    uint32_t *starts; /* of each line, and then the end of the text */
    size_t line_count;
} SourceFile;

void source_files_deinit(SourceFiles *sources) {
    str_map_deinit(&sources->files);
    arena_deinit(&sources->arena);
}

/* Counts the lines, and writes where each ends if `ends` is not NULL. */
static size_t find_line_ends(Str text, uint32_t *ends) {
    size_t count = 0;
    bool has_returns = str_find_char(text, '\r') != STR_NONE;
    for (size_t at = 0; at < text.size; count++) {
        Str line = str_skip(text, at);
        if (has_returns) {
            size_t size = 0;
            while (size < line.size && line.data[size] != '\n' && line.data[size] != '\r') size++;
            at += size + str_starts_with(str_skip(line, size), "\r\n");
        } else {
            at += str_cut(&line, '\n').size;
        }
        at = MIN(at + 1, text.size);
        if (ends) ends[count] = (uint32_t)at;
    }
    return count;
}

/* It is copied, not mapped: an editor may cut the file short at any time. */
static void read_source(Arena *arena, const char *path, SourceFile *file) {
    FileIdentity identity;
    if (!file_is_regular(path) || !file_identify(path, &identity)) return;
    if (identity.size == 0 || identity.size > SOURCE_MAX_SIZE) return;
    Buffer content = {0};
    if (text_read_file(path, SOURCE_MAX_SIZE, &content, NULL)) {
        Str text = arena_str(arena, str_skip_bom(buffer_view(&content)));
        file->text = text.data;
        file->starts = arena_new(arena, uint32_t, find_line_ends(text, NULL) + 1);
        if (file->starts) file->line_count = find_line_ends(text, file->starts + 1);
    }
    arena->failed |= content.failed;
    buffer_deinit(&content);
}

static const SourceFile *find_source(SourceFiles *sources, const char *path) {
    MapValue *value = str_map_find(&sources->files, str_of(path));
    if (value) return value->pointer;
    SourceFile *file = arena_new(&sources->arena, SourceFile, 1);
    Str key = arena_str(&sources->arena, str_of(path));
    if (!file || !key.data || !(value = str_map_insert(&sources->files, key, NULL))) {
        sources->arena.failed = true;
        return NULL;
    }
    value->pointer = file;
    read_source(&sources->arena, path, file);
    return file;
}

bool source_line(SourceFiles *sources, const char *path, uint32_t number, Str *line) {
    const SourceFile *file = find_source(sources, path);
    if (!file || number == 0 || number > file->line_count) return false;
    *line = str_between(file->text + file->starts[number - 1], file->text + file->starts[number]);
    line->size -= str_ends_with(*line, "\n");
    line->size -= str_ends_with(*line, "\r");
    return true;
}

size_t text_width(Str text) {
    size_t width = 0;
    for (size_t i = 0; i < text.size; i++) width += (text.data[i] & 0xc0) != 0x80;
    return width;
}

size_t source_append_shown(Buffer *out, Str text, size_t column) {
    size_t plain = 0;
    while (plain < text.size && text.data[plain] >= ' ' && text.data[plain] <= '~') plain++;
    buffer_bytes(out, text.data, plain);
    column += plain;
    for (text = str_skip(text, plain); text.size;) {
        size_t start = out->size, tab = str_find_char(text, '\t');
        escape_terminal(out, str_take(text, tab));
        column += text_width(str_skip(buffer_view(out), start));
        if (tab == STR_NONE) break;
        size_t spaces = TAB_WIDTH - column % TAB_WIDTH;
        buffer_repeat(out, ' ', spaces);
        column += spaces;
        text = str_skip(text, tab + 1);
    }
    return column;
}
