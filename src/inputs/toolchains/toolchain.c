#include "inputs/toolchains/toolchain.h"

const Toolchain *toolchain_of(CompilerKind kind) {
    static const Toolchain *const toolchains[] = {
        [COMPILER_GCC] = &gcc_toolchain,
        [COMPILER_CLANG] = &clang_toolchain,
        [COMPILER_RUSTC] = &rustc_toolchain,
        [COMPILER_MCS] = &mono_toolchain,
    };
    return toolchains[kind];
}

const char *toolchain_lacks_view(const Toolchain *toolchain, CpuFamily family, strata_view view) {
    if (family == FAMILY_WASM && view == STRATA_VIEW_MACHINE)
        return "there is no machine view of WebAssembly; use --view asm, or another --cpu";
    return toolchain->views[view] ? NULL : toolchain->lacks;
}
