#include "reports/why/settings.h"

#include "base/patterns.h"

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

CompilerSettings read_settings(const CompilerUsed *compiler) {
    CompilerSettings settings = {0};
    if (!compiler) return settings;
    settings.level = '0';
    settings.ignores_errno = compiler->kind == COMPILER_RUSTC;
    for (const char *const *word = compiler->flags; *word; word++) {
        Str flag = str_of(*word);
        read_level(&settings, flag, compiler->kind == COMPILER_RUSTC);
        switch_by(&settings.reorders_floats, flag,
                  "-Ofast -ffast-math -funsafe-math-optimizations -fassociative-math",
                  "-fno-fast-math -fno-unsafe-math-optimizations -fno-associative-math");
        switch_by(&settings.ignores_nans, flag, "-Ofast -ffast-math -ffinite-math-only",
                  "-fno-fast-math -fno-finite-math-only");
        switch_by(&settings.ignores_errno, flag, "-Ofast -ffast-math -fno-math-errno",
                  "-fno-fast-math -fmath-errno");
        if (word_matches(flag, "-fvect-cost-model*"))
            settings.has_cheap_costs = str_ends_with(flag, "cheap");
        if (word_matches(flag, "-fno-tree-vectorize -fno-tree-loop-vectorize -fno-vectorize "
                               "-Cno-vectorize-loops"))
            settings.disabling_flag = *word;
        if (word_matches(flag, "-ftree-vectorize -ftree-loop-vectorize -fvectorize"))
            settings.disabling_flag = NULL;
        if (str_consume(&flag, "-march=") || str_consume(&flag, "-mcpu=") ||
            str_consume(&flag, "-Ctarget-cpu="))
            settings.cpu = flag.data;
    }
    return settings;
}

bool level_vectorizes(const CompilerUsed *compiler, char level) {
    if (compiler->kind != COMPILER_GCC) return level == '2' || level == '3' || level == 's';
    return level == '3' || (level == '2' && compiler->major_version >= CHEAP_VECTORIZER_VERSION);
}
