/* Recognises a signal's frames. A handler returns to a trampoline that nothing called, and the
 * frame after that is the instruction that was interrupted. Neither address follows a call, so
 * neither is stepped back. */
#pragma once

#include "symbolize/module.h"

/* The code that the kernel maps into every process, which has the trampoline on most CPUs. */
bool is_vdso(Str module);
bool is_trampoline_name(Str symbol);
bool is_trampoline_at(Module *module, uint64_t address);
/* The like of a trampoline in Linux itself, on arm64. */
bool is_kernel_exception_entry(Str symbol);
