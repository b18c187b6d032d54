#include "reports/why/remedies.h"

#include "base/system/installed.h"
#include "base/text/word_set.h"
#include "reports/why/evidence.h"

#define FLOAT_FLAGS                                                            \
    (REMEDY_BIT(NO_ERRNO) | REMEDY_BIT(NO_TRAPS) | REMEDY_BIT(COMPLEX_RANGE) | \
     REMEDY_BIT(FINITE) | REMEDY_BIT(REORDER))
#define ALL_COMPILERS(text) {text, text}
/* The first gcc and clang that know x86-64's levels by name. */
#define X86_LEVELS_VERSION 12

typedef struct {
    /* Flags, or a pragma, for gcc, clang and rustc; NULL where there is no such thing. */
    const char *texts[COMPILER_MCS + 1];
    strata_safety safety;
    const char *risk;
    RemedySet parts;
} Remedy;

static const Remedy remedies[REMEDY_COUNT] = {
    [REMEDY_LEVEL_2] = {.texts = {"-O2", "-O2", "-Copt-level=2"}},
    [REMEDY_DYNAMIC_COST] = {.texts = {"-fvect-cost-model=dynamic"}, .risk = "The code grows."},
    [REMEDY_LEVEL_3] = {.texts = {"-O3", "-O3", "-Copt-level=3"},
                        .risk = "The code grows.",
                        REMEDY_BIT(LEVEL_2) | REMEDY_BIT(DYNAMIC_COST)},
    [REMEDY_ENABLE] = {.texts = {"-ftree-vectorize -ftree-loop-vectorize", "-fvectorize"}},
    [REMEDY_NEWER_CPU] = {.safety = STRATA_SAFETY_NEWER_CPU},
    [REMEDY_WIDER_CPU] = {.safety = STRATA_SAFETY_NEWER_CPU, .parts = REMEDY_BIT(NEWER_CPU)},
    [REMEDY_WIDEST_CPU] = {.safety = STRATA_SAFETY_NEWER_CPU, .parts = REMEDY_BIT(WIDER_CPU)},
    [REMEDY_NO_ERRNO] = {.texts = ALL_COMPILERS("-fno-math-errno"),
                         STRATA_SAFETY_OTHER_MATH,
                         "Mathematical functions no longer set `errno`."},
    [REMEDY_NO_TRAPS] = {.texts = {"-fno-trapping-math"},
                         STRATA_SAFETY_OTHER_MATH,
                         "Floating-point exceptions may be raised that were not, or be lost."},
    [REMEDY_COMPLEX_RANGE] =
        {.texts = {"-fcx-limited-range"},
         STRATA_SAFETY_OTHER_MATH,
         "Complex arithmetic may overflow sooner, and give NaN for infinities."},
    [REMEDY_FINITE] =
        {.texts = ALL_COMPILERS("-ffinite-math-only -fno-signed-zeros"),
         STRATA_SAFETY_OTHER_MATH,
         "Nothing in the file may meet a NaN or an infinity, and tests for them, such "
         "as `isnan`, are removed."},
    [REMEDY_REORDER] =
        {.texts = {"-fassociative-math -fno-signed-zeros -fno-trapping-math",
                   "-fassociative-math -fno-signed-zeros"},
         STRATA_SAFETY_OTHER_MATH,
         "Any floating-point sum or product in the file may round differently, which "
         "breaks methods such as Kahan summation."},
    [REMEDY_VECTOR_LIBRARY] = {.texts = {NULL, "-fveclib=libmvec"},
                               STRATA_SAFETY_OTHER_MATH,
                               "The program needs glibc's libmvec, whose results are less exact."},
    [REMEDY_FAST_MATH] =
        {.texts = ALL_COMPILERS("-ffast-math"),
         STRATA_SAFETY_OTHER_MATH,
         "All of the file's floating-point results may change, NaNs and infinities "
         "no longer work, and `errno` is not set. Linking with it turns off "
         "subnormal numbers.",
         FLOAT_FLAGS},
    [REMEDY_IGNORE_COST] = {.texts = {"-fvect-cost-model=unlimited"},
                            .risk =
                                "Every loop of the file is vectorised, even where that is slower.",
                            REMEDY_BIT(DYNAMIC_COST)},
    [REMEDY_FORCE] = {.texts = {NULL, "#pragma clang loop vectorize(enable)"}},
    [REMEDY_RESTRICT] = {.texts = ALL_COMPILERS("__restrict"), STRATA_SAFETY_PROMISE},
    [REMEDY_INDEPENDENT] = {.texts = {"#pragma GCC ivdep",
                                      "#pragma clang loop vectorize(assume_safety)"},
                            STRATA_SAFETY_PROMISE,
                            .parts = REMEDY_BIT(FORCE)},
    [REMEDY_SIMD] = {.texts = {"#pragma omp simd"}, STRATA_SAFETY_PROMISE},
};

/* The flags of the three remedies that choose a CPU, and what each then needs. */
static const struct CpuLadder {
    const char *architectures;
    bool is_rust;
    bool only_adds; /* to whatever CPU the flags name, which -march would replace */
    const char *flags[CPU_REMEDY_COUNT], *needs[CPU_REMEDY_COUNT];
} ladders[] = {
#define X86_NEEDS {"SSE4.2", "AVX2 and FMA", "AVX-512"}
    {"x86_64",
     false,
     false,
     {"-march=x86-64-v2", "-march=x86-64-v3", "-march=x86-64-v4"},
     X86_NEEDS},
    {"x86_64 i386",
     false,
     true,
     {"-msse4.2", "-mavx2 -mfma", "-mavx512f -mavx512vl -mavx512bw -mavx512dq"},
     X86_NEEDS},
    {"x86_64",
     true,
     false,
     {"-Ctarget-cpu=x86-64-v2", "-Ctarget-cpu=x86-64-v3", "-Ctarget-cpu=x86-64-v4"},
     X86_NEEDS},
    {"x86_64 i386",
     true,
     true,
     {"-Ctarget-feature=+sse4.2", "-Ctarget-feature=+avx2,+fma",
      "-Ctarget-feature=+avx512f,+avx512vl,+avx512bw,+avx512dq"},
     X86_NEEDS},
    {"aarch64", false, true, {[2] = "-march=armv9-a"}, {[2] = "SVE2"}},
    {"aarch64", true, true, {[2] = "-Ctarget-feature=+sve2"}, {[2] = "SVE2"}},
    {"arm", false, true, {[2] = "-mfpu=neon"}, {[2] = "Neon"}},
    {"riscv64", false, true, {[2] = "-march=rv64gcv"}, {[2] = "the V extension"}},
    {"riscv64", true, true, {[2] = "-Ctarget-feature=+v"}, {[2] = "the V extension"}},
#undef X86_NEEDS
};

RemedySet remedy_parts(RemedyKind kind) {
    return remedies[kind].parts;
}

static void choose_cpus(const Listing *listing, const char *cpu, RemedyChoice *choice) {
    const CompilerUsed *compiler = listing->compiler;
    bool is_rust = compiler->kind == COMPILER_RUSTC;
    bool must_add = (cpu && !str_starts_with(str_of(cpu), "x86-64")) ||
                    (!is_rust && compiler->major_version < X86_LEVELS_VERSION);
    for (const struct CpuLadder *ladder = ladders; ladder < ladders + COUNT_OF(ladders); ladder++) {
        if (!word_matches(str_of(strata_listing_architecture(listing)), ladder->architectures) ||
            ladder->is_rust != is_rust || (must_add && !ladder->only_adds))
            continue;
        for (size_t i = CPU_REMEDY_COUNT; i-- > 0;) {
            if (!ladder->flags[i] || (cpu && str_ends_with(str_of(ladder->flags[i]), cpu))) break;
            choice->cpu_flags[i] = ladder->flags[i];
            choice->cpu_needs[i] = ladder->needs[i];
            choice->available |= REMEDY_BIT(NEWER_CPU) << i;
        }
        return;
    }
}

static const char *find_other_compiler(const CompilerUsed *compiler, Arena *arena) {
    if (compiler->kind == COMPILER_GCC)
        return program_find(compiler->is_cxx ? "clang++" : "clang", arena);
    return compiler->kind == COMPILER_CLANG ? program_find(compiler->is_cxx ? "g++" : "gcc", arena)
                                            : NULL;
}

/* Those that would change nothing, or that the loop has no place for. */
static RemedySet find_useless(const ExplainedLoop *loop, const CompilerSettings *settings) {
    const LoopTraits *traits = &loop->traits;
    const struct {
        bool holds;
        RemedySet remedies;
    } rules[] = {
        {settings->level == '3', REMEDY_BIT(LEVEL_3) | REMEDY_BIT(LEVEL_2)},
        {settings->level == '3' && !settings->has_cheap_costs, REMEDY_BIT(DYNAMIC_COST)},
        {settings->level == '2', REMEDY_BIT(LEVEL_2)},
        {!settings->disabling_flag, REMEDY_BIT(ENABLE)},
        {!traits->has_floats, FLOAT_FLAGS | REMEDY_BIT(FAST_MATH)},
        {settings->ignores_errno, REMEDY_BIT(NO_ERRNO)},
        {settings->ignores_nans, REMEDY_BIT(FINITE)},
        {settings->reorders_floats, REMEDY_BIT(REORDER)},
        {settings->reorders_floats && settings->ignores_nans, REMEDY_BIT(FAST_MATH)},
        {true, (REMEDY_BIT(VECTOR_LIBRARY) | REMEDY_BIT(COMPLEX_RANGE)) & ~traits->suggested},
        {!loop->choice.pragma.column, REMEDIES_IN_SOURCE & ~REMEDY_BIT(RESTRICT)},
        {!loop->choice.restrict_count || !traits->stores, REMEDY_BIT(RESTRICT)},
        {!traits->stores, REMEDY_BIT(INDEPENDENT)},
        {traits->has_dependence, REMEDIES_THAT_DENY_DEPENDENCES},
        {!traits->reductions, REMEDY_BIT(SIMD)},
    };
    RemedySet useless = 0;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].holds) useless |= rules[i].remedies;
    return useless;
}

static RemedySet remedies_for_causes(unsigned causes) {
    static const RemedySet by_cause[] = {
        [STRATA_CAUSE_UNKNOWN] = REMEDY_BIT(WIDEST_CPU) | REMEDY_BIT(FAST_MATH),
        [STRATA_CAUSE_DISABLED] = REMEDY_BIT(ENABLE) | REMEDY_BIT(FORCE),
        [STRATA_CAUSE_ERRNO] = REMEDY_BIT(NO_ERRNO),
        [STRATA_CAUSE_EARLY_EXIT] = REMEDY_BIT(WIDEST_CPU),
        [STRATA_CAUSE_FLOAT_ORDER] = REMEDY_BIT(FORCE) | REMEDY_BIT(SIMD),
        [STRATA_CAUSE_ALIASING] = REMEDY_BIT(RESTRICT) | REMEDY_BIT(INDEPENDENT),
        [STRATA_CAUSE_BRANCHES] = REMEDY_BIT(WIDEST_CPU) | REMEDY_BIT(NO_TRAPS),
        [STRATA_CAUSE_STRIDE] = REMEDY_BIT(WIDEST_CPU),
        [STRATA_CAUSE_INSTRUCTION] = REMEDY_BIT(WIDEST_CPU) | REMEDY_BIT(NO_TRAPS),
        [STRATA_CAUSE_COST_MODEL] = REMEDY_BIT(WIDEST_CPU) | REMEDY_BIT(FORCE),
    };
    RemedySet set = REMEDY_BIT(LEVEL_3) | REMEDY_BIT(OTHER_COMPILER);
    for (size_t i = 0; i < COUNT_OF(by_cause); i++)
        if (causes & 1U << i) set |= by_cause[i];
    return set;
}

static const char *explain_untried(const ExplainedLoop *loop) {
    const unsigned causes = CAUSE_BIT(ALIASING) | CAUSE_BIT(DEPENDENCE);
    const unsigned beyond_pragmas =
        CAUSE_BIT(CALL) | CAUSE_BIT(EARLY_EXIT) | CAUSE_BIT(UNKNOWN_COUNT);
    if (!(loop->traits.causes & causes) || loop->traits.causes & beyond_pragmas ||
        loop->listing->compiler->kind > COMPILER_CLANG)
        return NULL;
    if (loop->traits.has_dependence)
        return "Forcing it with a pragma. Its iterations depend on each other, or may, so that "
               "could give wrong results.";
    return loop->choice.pragma.column || !(loop->traits.causes & CAUSE_BIT(ALIASING))
               ? NULL
               : "A pragma, since the loop's statement is not in your source.";
}

void choose_remedies(ExplainedLoop *loop, SourceFiles *sources, Arena *arena) {
    const CompilerUsed *compiler = loop->listing->compiler;
    CompilerSettings settings = read_settings(compiler);
    RemedyChoice *choice = &loop->choice;
    find_source_edits(loop, sources);
    choose_cpus(loop->listing, settings.cpu, choice);
    choice->portable = choice->available | REMEDY_BIT(OTHER_COMPILER);
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++) {
        const char *const *texts = remedies[kind].texts;
        if (texts[compiler->kind]) choice->available |= 1U << kind;
        if (texts[COMPILER_GCC] && texts[COMPILER_CLANG]) choice->portable |= 1U << kind;
    }
    choice->other_compiler = find_other_compiler(compiler, arena);
    if (choice->other_compiler) choice->available |= REMEDY_BIT(OTHER_COMPILER);
    choice->available &= ~find_useless(loop, &settings);
    choice->portable &= choice->available & ~REMEDIES_IN_SOURCE;
    choice->first =
        (remedies_for_causes(loop->traits.causes) | loop->traits.suggested) & choice->available;
    if (loop->traits.has_opaque_call) choice->first &= remedies_for_causes(0);
    loop->public.untried = explain_untried(loop);
}

const char *remedy_text(const ExplainedLoop *loop, RemedySet set, RemedyKind kind) {
    CompilerKind compiler = loop->listing->compiler->kind;
    if (set & REMEDY_BIT(OTHER_COMPILER))
        compiler = compiler == COMPILER_GCC ? COMPILER_CLANG : COMPILER_GCC;
    /* The search takes -O3 to bring its cost model, but it does not override one that was named. */
    if (kind == REMEDY_LEVEL_3 && compiler == COMPILER_GCC &&
        read_settings(loop->listing->compiler).has_cheap_costs)
        return "-O3 -fvect-cost-model=dynamic";
    return 1U << kind & REMEDIES_OF_CPU ? loop->choice.cpu_flags[kind - REMEDY_NEWER_CPU]
                                        : remedies[kind].texts[compiler];
}

const char *remedy_risk(RemedyKind kind, strata_safety *safety) {
    *safety = remedies[kind].safety;
    return remedies[kind].risk;
}
