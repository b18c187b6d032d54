/* Finds platforms among the rows of every instruction set. */
#include "base/text/word_set.h"
#include "isa/syntax/dialect.h"

/* Architectures whose registers are not described. */
static const Platform other_platforms[] = {
    {"s390x", .cpus = "s390x systemz", .word_size = 8},
    {"powerpc64", .cpus = "powerpc64* ppc64*", .word_size = 8},
    {"powerpc", .cpus = "powerpc* ppc*", .word_size = 4},
    {"mips64", .cpus = "mips64* mipsisa64*", .word_size = 8},
    {"mips", .cpus = "mips*", .word_size = 4},
    {"loongarch64", .cpus = "loongarch64", .word_size = 8},
    {"loongarch32", .cpus = "loongarch32", .word_size = 4},
    {"sparc64", .cpus = "sparc64 sparcv9", .word_size = 8},
    {"sparc", .cpus = "sparc*", .word_size = 4},
    {"bpf", .cpus = "bpf*", .word_size = 8},
    {"wasm32", .cpus = "wasm32", .word_size = 4},
    {"wasm64", .cpus = "wasm64", .word_size = 8},
    {0},
};

typedef bool PlatformTest(const Platform *platform, Str first, Str second);

static const Platform *find_in(const Platform *row, PlatformTest *test, Str first, Str second) {
    for (; row && (row->architecture || row->integer_results); row++)
        if (row->architecture && test(row, first, second)) return row;
    return NULL;
}

static const Platform *find(PlatformTest *test, Str first, Str second) {
    for (Syntax syntax = 0; dialect_of(syntax); syntax++) {
        const Platform *found = find_in(dialect_of(syntax)->platforms, test, first, second);
        if (found) return found;
    }
    return find_in(other_platforms, test, first, second);
}

static bool has_names(const Platform *platform, Str architecture, Str abi) {
    return str_is(architecture, platform->architecture) && str_is(abi, platform->abi);
}

const Platform *platform_find(const char *architecture, const char *abi) {
    const Platform *exact = find(has_names, str_of(architecture), str_of(abi));
    return exact ? exact : find(has_names, str_of(architecture), (Str){0});
}

static bool serves_target(const Platform *platform, Str cpu, Str rest) {
    if (!platform->cpus || !word_matches(cpu, platform->cpus)) return false;
    while (platform->systems && rest.size)
        if (word_matches(str_cut(&rest, '-'), platform->systems)) return true;
    return !platform->systems;
}

const Platform *platform_of_triple(Str triple) {
    Str cpu = str_cut(&triple, '-');
    return find(serves_target, cpu, triple);
}

const Platform *platform_of_syntax(Syntax syntax) {
    const Dialect *dialect = dialect_of(syntax);
    return dialect ? dialect->platforms : NULL;
}

bool platform_has_syntax(const Platform *platform, Syntax syntax) {
    for (const Platform *row = platform_of_syntax(syntax); row && row->integer_results; row++)
        if (row == platform) return true;
    return false;
}

const Platform *platform_in_common(const Platform *a, const Platform *b) {
    if (a == b) return a;
    bool share_architecture = a && b && str_is(str_of(a->architecture), b->architecture);
    return share_architecture ? platform_find(a->architecture, NULL) : NULL;
}
