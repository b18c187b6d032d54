/* LLVM's demangler for MSVC's names. It comes only as a library, which needs the C++ runtime,
 * aborts when memory runs out, and has no limit on its output. So this file stands in for all of
 * the runtime that it calls. The build links the two into one object, and makes every name in it
 * local but llvm_demangle_microsoft. As in llvm_demangler.cc, all memory is the caller's, and the
 * demangler gives up by a jump. */
#include "names/llvm_demangler.h"

#include <csetjmp>
#include <cstddef>
#include <cstring>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/Utility.h>

namespace {

/* Each template's name is printed once on its own, into a buffer of 1 KiB or more. */
constexpr size_t memory_per_output_byte = 16, least_memory = 64 * 1024;

struct Attempt {
    const LlvmDemangling *demangling;
    size_t memory_left;
    std::jmp_buf give_up;
};

thread_local Attempt *attempt;

[[noreturn]] void give_up() {
    std::longjmp(attempt->give_up, 1);
}

/* A block starts with its size. */
void *allocate(size_t size) {
    if (size > attempt->memory_left) give_up();
    attempt->memory_left -= size;
    auto *block = static_cast<max_align_t *>(
        attempt->demangling->allocate(attempt->demangling->context, sizeof(max_align_t) + size));
    if (!block) give_up();
    memcpy(block, &size, sizeof size);
    return block + 1;
}

} // namespace

#define STANDS_FOR(symbol) __asm__(symbol)

namespace runtime {

void *malloc(size_t size) STANDS_FOR("malloc");
void *realloc(void *old, size_t size) STANDS_FOR("realloc");
void free(void *) STANDS_FOR("free");
void abort() STANDS_FOR("abort");
void throw_out_of_range() STANDS_FOR("_ZSt24__throw_out_of_range_fmtPKcz");
void *create_string(void *, size_t &capacity, size_t)
    STANDS_FOR("_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE9_M_createERmm");
/* Nothing asks for a type at run time, so these are never read. */
char class_type_info[1] STANDS_FOR("_ZTVN10__cxxabiv117__class_type_infoE");
char derived_type_info[1] STANDS_FOR("_ZTVN10__cxxabiv120__si_class_type_infoE");

void *malloc(size_t size) {
    return allocate(size);
}

void *realloc(void *old, size_t size) {
    size_t old_size = 0;
    if (old) memcpy(&old_size, static_cast<max_align_t *>(old) - 1, sizeof old_size);
    void *grown = allocate(size);
    return old_size ? memcpy(grown, old, old_size < size ? old_size : size) : grown;
}

void free(void *) {
}

void abort() {
    give_up();
}

void throw_out_of_range() {
    give_up();
}

void *create_string(void *, size_t &capacity, size_t) {
    return allocate(capacity + 1);
}

} // namespace runtime

void *operator new(size_t size) {
    return allocate(size);
}
void *operator new[](size_t size) {
    return allocate(size);
}
void operator delete(void *) noexcept {
}
void operator delete[](void *) noexcept {
}
void operator delete(void *, size_t) noexcept {
}
void operator delete[](void *, size_t) noexcept {
}

/* Only the other demangler calls these. They are defined so that it is not linked in. */
void llvm::itanium_demangle::OutputBuffer::printLeft(const Node &) {
}
void llvm::itanium_demangle::OutputBuffer::printRight(const Node &) {
}

const char *llvm_demangle_microsoft(const LlvmDemangling *demangling, size_t *size) {
    constexpr auto flags = llvm::MSDemangleFlags(
        llvm::MSDF_NoAccessSpecifier | llvm::MSDF_NoCallingConvention | llvm::MSDF_NoMemberType |
        llvm::MSDF_NoReturnType | llvm::MSDF_NoVariableType);
    Attempt state = {
        demangling, least_memory + memory_per_output_byte * demangling->output_limit, {}};
    attempt = &state;
    const char *volatile readable = nullptr;
    size_t used = 0;
    if (setjmp(state.give_up) == 0)
        readable =
            llvm::microsoftDemangle({demangling->mangled, demangling->size}, &used, nullptr, flags);
    attempt = nullptr;
    if (!readable || used != demangling->size) return nullptr;
    *size = strlen(readable);
    return *size <= demangling->output_limit ? readable : nullptr;
}
