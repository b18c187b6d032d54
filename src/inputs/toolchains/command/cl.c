#include "inputs/toolchains/command/cl.h"

#include "base/text/path.h"
#include "inputs/toolchains/command/flags.h"

/* These lists are from `clang-cl /?`. They leave out the slash or dash that an option starts with.
 */

/* After a dash, anything else is one of clang's own flags. */
static const char cl_options[] =
    "A* B* C D* E* F* G* H* I* J L* M* O* P Q* RTC* T* U* V* W* X Y* Z* analyze* arch:* await* "
    "bigobj c cgthreads* clang:* constexpr:* d1* d2* diagnostics:* diasdkdir* errorReport* "
    "execution-charset:* experimental:* external:* favor* fp:* guard:* hotpatch "
    "imsvc* kernel* link nologo o openmp* permissive* sdl* showFilenames* showIncludes* "
    "source-charset:* sourceDependencies* std:* tune:* u utf-8 validate-charset* vctools* vd* vm* "
    "volatile:* w* winsdk* winsysroot*";
static const char clang_options[] = "Qunused-arguments Qn Qy";
static const char takes_value[] =
    "diasdkdir external:I imsvc sourceDependencies vctoolsdir vctoolsversion winsdkdir "
    "winsdkversion winsysroot";
static const char unwanted[] =
    "E EP P Zs FA* Fa* Fd* Fe* Fi* Fm* Fp* FR* Fr* FS MP* W* w w0* w1* w2* w3* w4* wd* we* wo* Y* "
    "Z7 ZI Zi Zd analyze* diagnostics:* external:W* nologo showFilenames* showIncludes* "
    "sourceDependencies* d1reportAllClassLayout";

/* The options with a value that have a usual spelling. An empty one makes the value an operand. */
static const struct {
    const char *option, *usual;
} equivalents[] = {
    {"clang:", ""}, {"Tc", ""},    {"Tp", ""},         {"D", "-D"},  {"U", "-U"},
    {"I", "-I"},    {"Fo:", "-o"}, {"FI", "-include"}, {"Fo", "-o"},
};

bool program_is_cl(const char *path) {
    Str name = path_name(str_of(path));
    return word_matches(name, "cl cl.exe") || str_contains(name, "clang-cl");
}

/* Adds the option at `flags[0]`, and returns how many words it took up. */
static size_t read_option(const char *const *flags, Words *out, Arena *arena) {
    Str option = str_of(flags[0] + 1);
    if (word_matches(option, "TC Tc*")) words_add(out, "-xc");
    if (word_matches(option, "TP Tp*")) words_add(out, "-xc++");
    if (str_is(option, "GL")) words_add(out, "-flto");
    if (str_is(option, "c")) words_add(out, "-c");
    if (word_matches(option, "TC TP GL c")) return 1;
    if (str_is(option, "o")) option = STR("Fo");
    for (size_t i = 0; i < COUNT_OF(equivalents); i++) {
        if (!str_consume(&option, equivalents[i].option)) continue;
        char *value = arena_text(arena, option.size ? option : str_of(flags[1]));
        /* `/DNAME#VALUE` is `/DNAME=VALUE`. */
        char *sign = value && flags[0][1] == 'D' ? strpbrk(value, "=#") : NULL;
        if (sign) *sign = '=';
        if (*equivalents[i].usual) words_add(out, equivalents[i].usual);
        words_add(out, value);
        return option.size || !flags[1] ? 1 : 2;
    }
    bool is_split = flags[1] && word_matches(option, takes_value);
    if (!word_matches(option, unwanted))
        words_add(out, arena_printf(arena, "/%s%s", option.data, is_split ? flags[1] : ""));
    return is_split ? 2 : 1;
}

static bool is_cl_option(const char *word) {
    Str option = str_skip(str_of(word), 1);
    if (*word == '-')
        return word_matches(option, cl_options) && !word_matches(option, clang_options);
    /* A source may have an absolute path, though clang-cl itself misreads one under /Users. */
    return *word == '/' && (word_matches(option, "D* F* T* clang:*") || !flag_is_input_file(word));
}

void cl_flags_read(const char *const *flags, Words *out, Arena *arena) {
    while (*flags && !word_matches(str_of(*flags), "-- /link -link")) {
        if (is_cl_option(*flags)) flags += read_option(flags, out, arena);
        else if (strcmp(*flags, "--driver-mode=cl") == 0) flags++;
        else
            for (size_t size = flag_size(flags); size; size--) words_add(out, *flags++);
    }
    if (*flags && strcmp(*flags, "--") == 0) words_add_all(out, flags + 1);
}

void cl_flags_spell(const char *const *flags, Words *out, Arena *arena) {
    words_add(out, "--driver-mode=cl");
    while (*flags) {
        Str flag = str_of(*flags);
        if (flag_is_input_file(*flags) && **flags != '-' && !flags[1]) {
            words_add_all(out, WORDS("--", *flags++));
        } else if (word_matches(flag, "-xc -xc++")) {
            words_add(out, str_is(flag, "-xc") ? "/TC" : "/TP");
            flags++;
        } else if (**flags != '-') {
            words_add(out, *flags++);
        } else {
            for (size_t size = flag_size(flags); size; size--)
                words_add(out, arena_printf(arena, "/clang:%s", *flags++));
        }
    }
}
