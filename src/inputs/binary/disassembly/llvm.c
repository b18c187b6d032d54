/* Loading LLVM takes longer than most commands do, so it is not linked. */
#include "inputs/binary/disassembly/llvm.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define OLDEST_VERSION 14
#define NEWEST_VERSION 34
#define OPTION_OTHER_SYNTAX 4 /* LLVMDisassembler_Option_AsmPrinterVariant */

/* Strata's only global state. It guards LLVM's list of backends, which is shared by the whole
 * process and has no lock of its own. */
static pthread_mutex_t backends_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_backends(void) {
    pthread_mutex_lock(&backends_lock);
}

static void unlock_backends(void) {
    pthread_mutex_unlock(&backends_lock);
}

/* A child that was forked while another thread held the lock could never disassemble. */
static void guard_forks(void) {
    pthread_atfork(lock_backends, unlock_backends, unlock_backends);
}

/* libLLVM is never unloaded, since its list of backends would be left dangling. */
static void *open_library(const char *name) {
    // NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): users may name their own library
    return dlopen(name, RTLD_LAZY | RTLD_NODELETE);
}

/* Strata's own library for one backend loads far more quickly: see packaging/disassembler. */
static void *open_default(const char *backend) {
    char name[64];
    snprintf(name, sizeof name, "libstrata-llvm-%s.so", backend);
    void *library = open_library(name);
    for (int version = NEWEST_VERSION; !library && version >= OLDEST_VERSION; version--) {
        snprintf(name, sizeof name, version >= 18 ? "libLLVM.so.%d.1" : "libLLVM-%d.so.1", version);
        library = open_library(name);
    }
    return library;
}

static bool register_backend(void *library, const char *backend) {
    static const char *const parts[] = {"TargetInfo", "TargetMC", "Disassembler"};
    size_t done = 0;
    lock_backends();
    for (; done < COUNT_OF(parts); done++) {
        char name[64];
        snprintf(name, sizeof name, "LLVMInitialize%s%s", backend, parts[done]);
        void (*initialize)(void) = dlsym(library, name);
        if (!initialize) break;
        initialize();
    }
    unlock_backends();
    return done == COUNT_OF(parts);
}

static unsigned version_of(void *library) {
    /* It came with LLVM 16. */
    void (*get_version)(unsigned *, unsigned *, unsigned *) = dlsym(library, "LLVMGetVersion");
    unsigned major = OLDEST_VERSION;
    if (get_version) get_version(&major, NULL, NULL);
    return major;
}

bool llvm_init(Llvm *llvm, const char *backend, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    const char *chosen = getenv("STRATA_LLVM");
    bool is_chosen = chosen && *chosen;
    void *library = is_chosen ? open_library(chosen) : open_default(backend);
    *llvm = (Llvm){.library = library};
    if (!library)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "disassembling needs LLVM's library, and %s can't be loaded: install libllvm22",
                    is_chosen ? chosen : "libLLVM");
    llvm->version = version_of(library);
    llvm->create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
    llvm->set_options = dlsym(library, "LLVMSetDisasmOptions");
    llvm->decode = dlsym(library, "LLVMDisasmInstruction");
    llvm->dispose = dlsym(library, "LLVMDisasmDispose");
    return (llvm->create && llvm->set_options && llvm->decode && llvm->dispose &&
            register_backend(library, backend)) ||
           FAIL(error, STRATA_UNSUPPORTED, "%s has no disassembler for %s: install libllvm22",
                is_chosen ? chosen : "the installed LLVM", backend);
}

void llvm_deinit(Llvm *llvm) {
    if (llvm->library) dlclose(llvm->library);
}

void *llvm_create_disassembler(const Llvm *llvm, const Processor *processor, Error *error) {
    lock_backends();
    void *disassembler =
        llvm->create(processor->triple, processor->cpu ? processor->cpu : "",
                     processor->features ? processor->features : "", NULL, 0, NULL, NULL);
    unlock_backends();
    if (!disassembler)
        error_set(error, STRATA_UNSUPPORTED, "LLVM %u can't disassemble %s", llvm->version,
                  processor->triple);
    else if (processor->is_intel) llvm->set_options(disassembler, OPTION_OTHER_SYNTAX);
    return disassembler;
}
