#include "inputs/toolchains/command/spellings.h"

#include "inputs/toolchains/command/flags.h"

typedef enum {
    VALUE_NONE,
    VALUE_SEPARATE, /* `--long V` and `--long=V` are `-short V` */
    VALUE_JOINED,   /* `--long V` and `--long=V` are `-shortV` */
    VALUE_OPTIONAL, /* `--long=V` is `-shortV`, and `--long` is `-short` */
    VALUE_SUFFIX,   /* `--longV` is `-shortV` */
} SpelledValue;

/* The aliases of gcc's common.opt and c.opt, and the option_map of its opts-common.cc. clang has
 * most of them. The first row that fits counts. */
static const struct {
    const char *alias, *usual;
    SpelledValue value;
} spellings[] = {
    {"--assemble", "-S", VALUE_NONE},
    {"--assert", "-A", VALUE_SEPARATE},
    {"--compile", "-c", VALUE_NONE},
    {"--debug", "-g", VALUE_OPTIONAL},
    {"--define-macro", "-D", VALUE_JOINED},
    {"--dependencies", "-M", VALUE_NONE},
    {"--dump", "-d", VALUE_JOINED},
    {"--dumpbase", "-dumpbase", VALUE_SEPARATE},
    {"--dumpbase-ext", "-dumpbase-ext", VALUE_SEPARATE},
    {"--dumpdir", "-dumpdir", VALUE_SEPARATE},
    {"--entry", "-e", VALUE_SEPARATE},
    {"--for-assembler", "-Xassembler", VALUE_SEPARATE},
    {"--for-linker", "-Xlinker", VALUE_SEPARATE},
    {"--force-link", "-u", VALUE_SEPARATE},
    {"--imacros", "-imacros", VALUE_SEPARATE},
    {"--include", "-include", VALUE_SEPARATE},
    {"--include-barrier", "-I-", VALUE_NONE},
    {"--include-directory", "-I", VALUE_SEPARATE},
    {"--include-directory-after", "-idirafter", VALUE_SEPARATE},
    {"--include-prefix", "-iprefix", VALUE_SEPARATE},
    {"--include-with-prefix", "-iwithprefix", VALUE_SEPARATE},
    {"--include-with-prefix-after", "-iwithprefix", VALUE_SEPARATE},
    {"--include-with-prefix-before", "-iwithprefixbefore", VALUE_SEPARATE},
    {"--language", "-x", VALUE_SEPARATE},
    {"--library-directory", "-L", VALUE_SEPARATE},
    {"--lto", "-flto", VALUE_SUFFIX},
    {"--machine", "-m", VALUE_JOINED},
    {"--machine-", "-m", VALUE_SUFFIX},
    {"--optimize", "-O", VALUE_OPTIONAL},
    {"--output", "-o", VALUE_SEPARATE},
    {"--pedantic-errors", "-pedantic-errors", VALUE_NONE},
    {"--pipe", "-pipe", VALUE_NONE},
    {"--prefix", "-B", VALUE_SEPARATE},
    {"--preprocess", "-E", VALUE_NONE},
    {"--print-missing-file-dependencies", "-MG", VALUE_NONE},
    {"--profile-", "-fprofile-", VALUE_SUFFIX},
    {"--save-stats", "-save-stats", VALUE_SUFFIX},
    {"--save-temps", "-save-temps", VALUE_SUFFIX},
    {"--specs", "-specs=", VALUE_JOINED},
    {"--std", "-std=", VALUE_JOINED},
    {"--stdlib", "-stdlib=", VALUE_JOINED},
    {"--syntax-only", "-fsyntax-only", VALUE_NONE},
    {"--time", "-time", VALUE_NONE},
    {"--trace-includes", "-H", VALUE_NONE},
    {"--undefine-macro", "-U", VALUE_JOINED},
    {"--user-dependencies", "-MM", VALUE_NONE},
    {"--verbose", "-v", VALUE_NONE},
    {"--warn-", "-W", VALUE_SUFFIX},
    {"--write-dependencies", "-MD", VALUE_NONE},
    {"--write-user-dependencies", "-MMD", VALUE_NONE},
};

/* Adds the flag at `flags[0]` if it is an alias. Returns how many words it took up, or 0. */
static size_t respell_long(const char *const *flags, Words *out, Arena *arena) {
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Str rest = str_of(flags[0]);
        SpelledValue kind = spellings[i].value;
        if (!str_consume(&rest, spellings[i].alias)) continue;
        bool is_split = !rest.size && (kind == VALUE_SEPARATE || kind == VALUE_JOINED);
        if (kind != VALUE_SUFFIX && rest.size && (kind == VALUE_NONE || !str_consume(&rest, "=")))
            continue;
        const char *value = is_split ? flags[1] : rest.data;
        if (!value) return 0;
        if (kind == VALUE_SEPARATE) words_add_all(out, WORDS(spellings[i].usual, value));
        else words_add(out, arena_printf(arena, "%s%s", spellings[i].usual, value));
        return is_split ? 2 : 1;
    }
    return 0;
}

void flags_respell(const char *const *flags, Words *out, Arena *arena) {
    while (*flags) {
        Str rest = str_of(*flags);
        size_t size = str_starts_with(rest, "--") ? respell_long(flags, out, arena) : 0;
        if (size) {
            flags += size;
        } else if (str_consume(&rest, "-include") && rest.size && rest.data[0] != '-') {
            words_add_all(out, WORDS("-include", rest.data));
            flags++;
        } else {
            for (size = flag_size(flags); size; size--) words_add(out, *flags++);
        }
    }
}
