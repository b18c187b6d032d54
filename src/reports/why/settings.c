#include "reports/why/settings.h"

#include "base/text/word_set.h"

/* The first gcc that vectorises at -O2. */
#define CHEAP_VECTORIZER_VERSION 12

static void switch_by(bool *setting, Str flag, const char *on, const char *off) {
    if (word_matches(flag, on)) *setting = true;
    if (word_matches(flag, off)) *setting = false;
}

static void read_level(CompilerSettings *settings, Str flag, bool is_rust) {
    if (!str_consume(&flag, "-O") && !str_consume(&flag, "-Copt-level=")) return;
    if (!flag.size) settings->level = is_rust ? '3' : '1';
    else if (word_matches(flag, "0 1 2 s z g")) settings->level = flag.data[0];
    else settings->level = '3';
}

/* -Ofast stands for -ffast-math only if no other level follows it. */
static Str math_flag_at(const char *const *word) {
    if (strcmp(*word, "-Ofast") != 0) return str_of(*word);
    while (*++word)
        if (str_starts_with(str_of(*word), "-O")) return (Str){0};
    return STR("-ffast-math");
}

#define UNSAFE_MATH "-ffast-math -funsafe-math-optimizations"
#define SAFE_MATH "-fno-fast-math -fno-unsafe-math-optimizations"

/* A permission counts only with those that it depends on: no compiler reorders a sum while the sign
 * of zero matters, nor gcc while traps do. */
static void read_math_flags(CompilerSettings *settings, const CompilerUsed *compiler) {
    bool associates = false, is_finite = false, ignores_signs = false, ignores_traps = false;
    settings->ignores_errno = compiler->kind == COMPILER_RUSTC;
    for (const char *const *word = compiler->flags; *word; word++) {
        Str flag = math_flag_at(word);
        switch_by(&associates, flag, UNSAFE_MATH " -fassociative-math",
                  SAFE_MATH " -fno-associative-math");
        switch_by(&ignores_signs, flag, UNSAFE_MATH " -fno-signed-zeros",
                  SAFE_MATH " -fsigned-zeros");
        switch_by(&ignores_traps, flag, UNSAFE_MATH " -fno-trapping-math",
                  SAFE_MATH " -ftrapping-math");
        switch_by(&is_finite, flag, "-ffast-math -ffinite-math-only",
                  "-fno-fast-math -fno-finite-math-only");
        switch_by(&settings->ignores_errno, flag, "-ffast-math -fno-math-errno",
                  "-fno-fast-math -fmath-errno");
    }
    settings->reorders_floats =
        associates && ignores_signs && (ignores_traps || compiler->kind != COMPILER_GCC);
    settings->ignores_nans = is_finite && ignores_signs;
}

CompilerSettings read_settings(const CompilerUsed *compiler) {
    CompilerSettings settings = {0};
    if (!compiler) return settings;
    settings.level = '0';
    read_math_flags(&settings, compiler);
    for (const char *const *word = compiler->flags; *word; word++) {
        Str flag = str_of(*word);
        read_level(&settings, flag, compiler->kind == COMPILER_RUSTC);
        if (word_matches(flag, "-fvect-cost-model*"))
            settings.has_cheap_costs = str_ends_with(flag, "cheap");
        if (word_matches(flag, "-fno-tree-vectorize -fno-tree-loop-vectorize -fno-vectorize "
                               "-Cno-vectorize-loops"))
            settings.disabling_flag = *word;
        if (word_matches(flag, "-ftree-vectorize -ftree-loop-vectorize -fvectorize")) {
            settings.disabling_flag = NULL;
            settings.has_enabling_flag = true;
        }
        if (str_consume(&flag, "-march=") || str_consume(&flag, "-mcpu=") ||
            str_consume(&flag, "-Ctarget-cpu="))
            settings.cpu = flag.data;
    }
    return settings;
}

bool level_vectorizes(const CompilerUsed *compiler, const CompilerSettings *settings) {
    char level = settings->level;
    if (settings->has_enabling_flag && (level == '1' || level == '2')) return true;
    if (compiler->kind != COMPILER_GCC) return level == '2' || level == '3' || level == 's';
    return level == '3' || (level == '2' && compiler->major_version >= CHEAP_VECTORIZER_VERSION);
}
