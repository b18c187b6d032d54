/* LLVM's demangler for C++, for the names that libiberty can't read: constrained templates above
 * all, and MSVC's. It is C++ itself, so this header is for both languages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *mangled;
    size_t size;
    bool is_name_only;   /* with no return type or parameters */
    size_t output_limit; /* it gives up on a longer result */
    /* All its memory comes from here, aligned as malloc's, and none is given back. It gives up if
     * this returns NULL. */
    void *(*allocate)(void *context, size_t size);
    void *context;
} LlvmDemangling;

#ifdef __cplusplus
extern "C" {
#endif

/* These give the readable name, with no NUL after it; or NULL. */
const char *llvm_demangle(const LlvmDemangling *demangling, size_t *size);
/* For MSVC's names, as llvm-symbolizer prints them: with parameters, and no return type. */
const char *llvm_demangle_microsoft(const LlvmDemangling *demangling, size_t *size);

#ifdef __cplusplus
}
#endif
