/* Architectures, and the presets of --cpu. */
#pragma once

#include "base/str.h"

typedef enum {
    FAMILY_OTHER,
    FAMILY_X86,
    FAMILY_ARM,
    FAMILY_AARCH64,
    FAMILY_RISCV,
    FAMILY_WASM,
} CpuFamily;

CpuFamily family_of_triple(Str triple);

typedef struct {
    CpuFamily family;
    const char *triple; /* for clang; it also starts the name of a cross gcc */
    const char *rust_triple;
    const char *mode_flag; /* switches a gcc of the same family to it, like -m32; or NULL */
    const char *headers;   /* where Debian's cross packages put the C library's, or NULL */
    const char *c_package, *cxx_package; /* Debian's, for those headers */
} CompileTarget;

typedef struct {
    const char *name;
    const CompileTarget *architecture; /* NULL for this machine's */
    const char *description;
    const char *flags, *rust_flags; /* separated by spaces */
} CpuPreset;

/* NULL for an unknown name. */
const CpuPreset *cpu_preset_find(const char *name);
/* FAMILY_OTHER for NULL, for an unknown name, and for this machine's preset. */
CpuFamily family_of_preset(const char *name);

/* The architecture that a compiler's name for a CPU implies, such as AArch64 for "neoverse-n1".
 * NULL if it tells nothing. */
const CompileTarget *architecture_of_cpu(const char *name);
const CompileTarget *architecture_of_host(void);
/* "-march=" or "-mcpu=", whichever takes this name. */
const char *cpu_flag_prefix(CpuFamily family, const char *name);
