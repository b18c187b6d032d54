#include "inputs/toolchains/command/rustc_flags.h"

#include "base/text/encoding.h"
#include "base/text/path.h"

#define MAX_RESPONSE_FILE_SIZE (16 * MIB)

/* From `rustc --help -v`. */
static const char long_with_value[] =
    "--cfg --check-cfg --crate-type --crate-name --edition --emit --print --out-dir --explain "
    "--target --allow --warn --force-warn --deny --forbid --cap-lints --codegen --extern --sysroot "
    "--error-format --json --color --diagnostic-width --remap-path-prefix --remap-path-scope";
static const char short_with_value[] = "CZLloAWDF";

/* rustc's response files have an argument on each line, with no quoting, and don't nest. */
static bool add_lines(const char *path, Words *out, Arena *arena, Error *error) {
    Buffer text = {0};
    bool is_read = text_read_file(path, MAX_RESPONSE_FILE_SIZE, &text, error);
    for (Str rest = str_skip_bom(buffer_view(&text)), line; str_next_line(&rest, &line);)
        if (line.size) words_add(out, arena_text(arena, line));
    buffer_deinit(&text);
    return is_read;
}

/* In the name of a -C or -Z option, `_` is as good as `-`. */
static const char *short_option(char letter, const char *value, Arena *arena) {
    char *word = arena_printf(arena, "-%c%s", letter, value);
    if (word && strchr("CZ", letter))
        for (char *c = word; *c && *c != '='; c++)
            if (*c == '_') *c = '-';
    return word;
}

/* Each of these two adds the option at `words[0]`, and returns how many words it took up. */

static size_t add_long(const char *const *words, Words *out, Arena *arena) {
    bool is_split = words[1] && word_matches(str_of(words[0]), long_with_value);
    const char *word = is_split ? arena_printf(arena, "%s=%s", words[0], words[1]) : words[0];
    Str value = str_of(word);
    words_add(out, str_consume(&value, "--codegen=") ? short_option('C', value.data, arena) : word);
    return is_split ? 2 : 1;
}

/* Letters may share a dash, as in `-gO`. */
static size_t add_short(const char *const *words, Words *out, Arena *arena) {
    for (const char *letter = words[0] + 1; *letter; letter++) {
        bool has_value = strchr(short_with_value, *letter) != NULL;
        bool is_split = has_value && !letter[1] && words[1];
        const char *value = is_split ? words[1] : has_value ? letter + 1 : "";
        words_add(out, short_option(*letter, value, arena));
        if (has_value) return is_split ? 2 : 1;
    }
    return 1;
}

void rustc_flags_respell(const char *const *flags, Words *out, Arena *arena) {
    while (*flags) {
        if (str_starts_with(str_of(*flags), "--")) flags += add_long(flags, out, arena);
        else if (**flags == '-' && (*flags)[1]) flags += add_short(flags, out, arena);
        else words_add(out, *flags++);
    }
}

bool rustc_flags_read(const char *const *flags, const char *folder, Words *out, Arena *arena,
                      Watch *watch, Error *error) {
    Words given = {0};
    bool is_read = true;
    for (; is_read && flags && *flags; flags++) {
        if (**flags != '@') {
            words_add(&given, *flags);
            continue;
        }
        const char *path = path_join(arena, str_of(folder), str_of(*flags + 1));
        if (path) watch_file(watch, path);
        is_read = path ? add_lines(path, &given, arena, error) : FAIL_NO_MEMORY(error);
    }
    rustc_flags_respell(words_of(&given), out, arena);
    out->failed |= given.failed;
    words_deinit(&given);
    return is_read && (!out->failed || FAIL_NO_MEMORY(error));
}

const char *rustc_flag_value(const Words *flags, const char *option) {
    for (size_t i = flags->list.count; i-- > 0;) {
        Str rest = str_of(flags->list.items[i]);
        if (str_consume(&rest, option) && str_consume(&rest, "=")) return rest.data;
    }
    return NULL;
}

bool rustc_flag_is_unwanted(const char *flag) {
    return word_matches(str_of(flag),
                        "-o* --emit=* --out-dir=* -Cincremental=* -Csave-temps* -Cextra-filename=* "
                        "-Clto* -Clinker-plugin-lto* -g -Csplit-debuginfo=* -Cstrip=* "
                        "--remap-path-* --print=* --error-format=* --json=* --color=*");
}
