#include "inputs/toolchains/cpus.h"

#include "base/sized.h"
#include "inputs/toolchains/command/words.h"

#include <strata/inspect.h>

static const CompileTarget x86_64 = {
    FAMILY_X86,
    "x86_64-linux-gnu",
    "x86_64-unknown-linux-gnu",
    "-m64",
    "/usr/x86_64-linux-gnu/include",
    "libc6-dev-amd64-cross",
    "g++-x86-64-linux-gnu",
};
static const CompileTarget x86 = {
    FAMILY_X86,
    "i686-linux-gnu",
    "i686-unknown-linux-gnu",
    "-m32",
    "/usr/i686-linux-gnu/include",
    "libc6-dev-i386",
    "g++-multilib",
};
static const CompileTarget arm = {
    FAMILY_ARM,
    "arm-linux-gnueabihf",
    "armv7-unknown-linux-gnueabihf",
    NULL,
    "/usr/arm-linux-gnueabihf/include",
    "libc6-dev-armhf-cross",
    "g++-arm-linux-gnueabihf",
};
static const CompileTarget aarch64 = {
    FAMILY_AARCH64,
    "aarch64-linux-gnu",
    "aarch64-unknown-linux-gnu",
    NULL,
    "/usr/aarch64-linux-gnu/include",
    "libc6-dev-arm64-cross",
    "g++-aarch64-linux-gnu",
};
static const CompileTarget riscv64 = {
    FAMILY_RISCV,
    "riscv64-linux-gnu",
    "riscv64gc-unknown-linux-gnu",
    NULL,
    "/usr/riscv64-linux-gnu/include",
    "libc6-dev-riscv64-cross",
    "g++-riscv64-linux-gnu",
};
static const CompileTarget wasm32 = {
    FAMILY_WASM, "wasm32-wasi", "wasm32-unknown-unknown", NULL,
    NULL,        "wasi-libc",   "libc++-dev-wasm32",
};
/* There is no 64-bit C library yet, but the 32-bit one's headers take their sizes from clang. */
static const CompileTarget wasm64 = {
    FAMILY_WASM, "wasm64-wasi",       "wasm64-unknown-unknown", NULL, "/usr/include/wasm32-wasi",
    "wasi-libc", "libc++-dev-wasm32",
};

static const CpuPreset presets[] = {
    {"native", NULL, "this machine's processor", "", "-Ctarget-cpu=native"},
    {"x86-sse2", &x86, "32-bit x86 with SSE2", "-march=pentium4 -mtune=generic -mfpmath=sse",
     "-Ctarget-cpu=pentium4"},
    {"x86-sse4", &x86, "32-bit x86 with SSE4.2", "-march=nehalem -mtune=generic -mfpmath=sse",
     "-Ctarget-cpu=nehalem"},
    {"sse2", &x86_64, "x86-64 with SSE2, the baseline", "-march=x86-64", "-Ctarget-cpu=x86-64"},
    {"sse4", &x86_64, "x86-64 with SSE4.2 (level 2)", "-march=x86-64-v2", "-Ctarget-cpu=x86-64-v2"},
    {"avx", &x86_64, "x86-64 with AVX", "-march=x86-64-v2 -mavx",
     "-Ctarget-cpu=x86-64-v2 -Ctarget-feature=+avx"},
    {"avx2", &x86_64, "x86-64 with AVX2 and FMA (level 3)", "-march=x86-64-v3",
     "-Ctarget-cpu=x86-64-v3"},
    {"avx512", &x86_64, "x86-64 with AVX-512 (level 4), at its full width",
     "-march=x86-64-v4 -mprefer-vector-width=512",
     "-Ctarget-cpu=x86-64-v4 -Ctarget-feature=-prefer-256-bit"},
    {"armv7a-neon", &arm, "32-bit ARMv7-A with NEON", "-march=armv7-a -mfpu=neon -marm",
     "-Ctarget-feature=+neon"},
    {"thumb2-neon", &arm, "ARMv7-A in Thumb-2, with NEON", "-march=armv7-a -mfpu=neon -mthumb",
     "-Ctarget-feature=+neon,+thumb-mode"},
    {"armv8a", &aarch64, "AArch64 with NEON, the baseline", "-march=armv8-a", ""},
    {"armv8a-fp16", &aarch64, "AArch64 with half-precision arithmetic", "-march=armv8.2-a+fp16",
     "-Ctarget-feature=+fp16"},
    {"armv9a", &aarch64, "AArch64 with SVE2", "-march=armv9-a", "-Ctarget-feature=+sve2"},
    {"riscv64", &riscv64, "64-bit RISC-V with vectors", "-march=rv64gcv", "-Ctarget-feature=+v"},
    {"wasm32", &wasm32, "WebAssembly with SIMD", "-msimd128", "-Ctarget-feature=+simd128"},
    {"wasm64", &wasm64, "WebAssembly with SIMD and 64-bit addresses", "-msimd128",
     "-Ctarget-feature=+simd128"},
};

const CpuPreset *cpu_preset_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        if (strcmp(presets[i].name, name) == 0) return &presets[i];
    return NULL;
}

CpuFamily family_of_preset(const char *name) {
    const CpuPreset *preset = name ? cpu_preset_find(name) : NULL;
    return preset && preset->architecture ? preset->architecture->family : FAMILY_OTHER;
}

bool strata_cpu_at(size_t index, strata_cpu *cpu) {
    if (index >= COUNT_OF(presets)) return false;
    const CpuPreset *preset = &presets[index];
    const CompileTarget *architecture = preset->architecture;
    strata_cpu whole = {
        .name = preset->name,
        .description = preset->description,
        .triple = architecture ? architecture->triple : NULL,
        .flags = architecture ? preset->flags : "-march=native",
    };
    fill_sized_struct(cpu, &whole, sizeof whole);
    return true;
}

CpuFamily family_of_triple(Str triple) {
    static const char *const processors[] = {
        [FAMILY_X86] = "x86_64* i386 i486 i586 i686",
        [FAMILY_ARM] = "arm armeb armv* thumb*",
        [FAMILY_AARCH64] = "aarch64* arm64*",
        [FAMILY_RISCV] = "riscv*",
        [FAMILY_WASM] = "wasm*",
    };
    Str processor = str_cut(&triple, '-');
    for (CpuFamily family = FAMILY_X86; family < COUNT_OF(processors); family++)
        if (word_matches(processor, processors[family])) return family;
    return FAMILY_OTHER;
}

const CompileTarget *architecture_of_cpu(const char *name) {
    static const struct {
        const char *names;
        const CompileTarget *architecture;
    } rows[] = {
        {"cortex-m* cortex-r* cortex-a5 cortex-a7 cortex-a8 cortex-a9 cortex-a15 cortex-a17 armv7*",
         &arm},
        {"cortex-* neoverse-* apple-* ampere* thunderx* a64fx grace armv8* armv9*", &aarch64},
        {"rv64* rva2* sifive-* spacemit-*", &riscv64},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (word_matches(str_of(name), rows[i].names)) return rows[i].architecture;
    return NULL;
}

const CompileTarget *architecture_of_host(void) {
#if defined __x86_64__
    return &x86_64;
#elif defined __aarch64__
    return &aarch64;
#else
    return NULL;
#endif
}

const char *cpu_flag_prefix(CpuFamily family, const char *name) {
    return family == FAMILY_X86 || word_matches(str_of(name), "armv* rv*") ? "-march=" : "-mcpu=";
}
