/* LLVM has this in its core, which a disassembler does not otherwise need. */
#include <llvm/Config/llvm-config.h>

void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch) {
    if (major) *major = LLVM_VERSION_MAJOR;
    if (minor) *minor = LLVM_VERSION_MINOR;
    if (patch) *patch = LLVM_VERSION_PATCH;
}
