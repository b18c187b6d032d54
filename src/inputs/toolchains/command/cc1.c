#include "inputs/toolchains/command/cc1.h"

#include "inputs/toolchains/command/flags.h"

/* What the driver passes for the flags that flags.c drops. */
static const char unwanted[] =
    "-cc1 -debug-info-* -dwarf-* -debugger-tuning=* -discard-value-names -sys-header-deps "
    "-module-file-deps -split-dwarf-file -object-file-name=* -coverage-notes-file* -emit-llvm-* "
    "-flto-unit --compress-debug-sections*";

/* What the driver makes of the flags that we add. A `*` at the end stands for a value. */
static const struct {
    const char *driver, *front_end;
} translations[] = {
    {"-c", "-emit-obj"},
    {"-g", "-debug-info-kind=constructor -dwarf-version=5"},
    {"-g0", ""},
    {"-fstandalone-debug", "-debug-info-kind=standalone"},
    {"-fno-eliminate-unused-debug-types", "-debug-info-kind=unused-types"},
    {"-MD", "-sys-header-deps"},
    {"-MF", "-dependency-file"},
    {"-foptimization-record-file=*", "-opt-record-file"},
    {"-foptimization-record-passes=*", "-opt-record-passes"},
    {"-fno-discard-value-names", ""},
    {"-fno-crash-diagnostics", ""},
    {"-Qunused-arguments", ""},
    {"-Xclang", ""},
    {"-xc", "-x c"},
    {"-xc++", "-x c++"},
    {"-march=*", "-target-cpu"},
    {"-mcpu=*", "-target-cpu"},
    {"-mtune=*", "-tune-cpu"},
};

void cc1_flags_read(const char *const *flags, Words *out) {
    for (size_t size; *flags; flags += size) {
        Str flag = str_of(*flags);
        size = flag_size(flags);
        if (word_matches(flag, "-emit-obj -emit-llvm-bc")) words_add(out, "-c");
        else if (str_is(flag, "-dependency-file") && size == 2)
            words_add_all(out, WORDS("-MD", "-MF", flags[1]));
        else if (!word_matches(flag, unwanted))
            for (size_t i = 0; i < size; i++) words_add(out, flags[i]);
    }
}

static bool translate(const char *flag, Words *out, Arena *arena) {
    for (size_t i = 0; i < COUNT_OF(translations); i++) {
        Str driver = str_of(translations[i].driver);
        if (!word_matches(str_of(flag), driver.data)) continue;
        words_split(out, arena, str_of(translations[i].front_end));
        if (str_ends_with(driver, "*")) words_add(out, flag + driver.size - 1);
        return true;
    }
    return false;
}

void cc1_flags_spell(const char *const *flags, Words *out, Arena *arena) {
    words_add(out, "-cc1");
    for (; *flags; flags++) {
        /* To the front end these are two actions, and it takes only one. */
        if (strcmp(*flags, "-S") == 0 && str_is(str_of(flags[1]), "-emit-llvm")) continue;
        if (strcmp(*flags, "-fsyntax-only") == 0) continue;
        if (!translate(*flags, out, arena)) words_add(out, *flags);
    }
}
