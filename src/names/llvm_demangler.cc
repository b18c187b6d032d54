/* LLVM's demangler is a header of templates, built here rather than taken from its library. The
 * library's copy needs the C++ runtime, aborts when memory runs out, and has no limit on its depth,
 * its work or its output. This one gives up instead, by a jump that leaks nothing, since all of its
 * memory is the caller's. */
#include "names/llvm_demangler.h"

/* Virtual destructors refer to this, though nothing is ever deleted. Under a name of its own, it
 * does not take the place of a C++ program's. */
void operator delete(void *) noexcept __asm__("llvm_demangler_delete");
extern "C" void llvm_demangler_delete(void *) noexcept {
}

#include <csetjmp>
#include <cstddef>
#include <cstring>

namespace {

/* Real names nest some tens deep. A level takes a few hundred bytes of stack. */
constexpr unsigned max_depth = 512;
/* For each byte of output that is allowed. An empty pack is printed and then taken back, so the
 * output's size is no limit on the work. */
constexpr size_t steps_per_byte = 4;

struct Attempt {
    const LlvmDemangling *demangling;
    size_t steps_left;
    unsigned depth;
    std::jmp_buf give_up;
};

/* LLVM's containers pass their allocator no context. This is set only during llvm_demangle. */
thread_local Attempt *attempt;

[[noreturn]] void give_up() {
    std::longjmp(attempt->give_up, 1);
}

void spend(size_t steps) {
    if (steps > attempt->steps_left) give_up();
    attempt->steps_left -= steps;
}

void *allocate(size_t size) {
    spend(size / sizeof(max_align_t));
    void *memory = attempt->demangling->allocate(attempt->demangling->context, size);
    if (!memory) give_up();
    return memory;
}

/* One level of recursion. */
struct Step {
    Step() {
        spend(1);
        if (++attempt->depth > max_depth) give_up();
    }
    ~Step() {
        attempt->depth--;
    }
};

namespace itanium {

/* LLVM's code, which is put in this namespace, finds these before the C library's. */
namespace std {
using namespace ::std;

void *malloc(size_t size) {
    auto *block = static_cast<max_align_t *>(allocate(sizeof(max_align_t) + size));
    memcpy(block, &size, sizeof size);
    return block + 1;
}

void *realloc(void *old, size_t size) {
    size_t old_size = 0;
    if (old) memcpy(&old_size, static_cast<max_align_t *>(old) - 1, sizeof old_size);
    return old_size ? memcpy(malloc(size), old, old_size < size ? old_size : size) : malloc(size);
}

void free(void *) {
}
} // namespace std

} // namespace itanium
} // namespace

#define DEMANGLE_ASSERT(condition, message) ((condition) ? (void)0 : give_up())
#include <llvm/Demangle/DemangleConfig.h>
#undef DEMANGLE_NAMESPACE_BEGIN
#define DEMANGLE_NAMESPACE_BEGIN \
    namespace {                  \
    namespace itanium {
#include <llvm/Demangle/ItaniumDemangle.h>

namespace {
namespace itanium {

/* The header declares this and leaves it to its user. Itanium C++ ABI 5.1.7:
 *
 *     discriminator = "_" digit | "__" number "_"
 *
 * Some compilers end a name with a bare number instead. */
const char *parse_discriminator(const char *first, const char *last) {
    const char *digits = first;
    while (digits < last && digits - first < 2 && *digits == '_') digits++;
    const char *end = digits;
    while (end < last && *end >= '0' && *end <= '9') end++;
    if (digits == first) return end == last ? end : first;
    if (digits == first + 1) return end > digits ? digits + 1 : first;
    return end < last && *end == '_' ? end + 1 : first;
}

struct Allocator {
    void reset() {
    }

    template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments) {
        return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
    }

    void *allocateNodeArray(size_t count) {
        return allocate(count * sizeof(Node *));
    }
};

/* Each cycle of the grammar passes through one of the rules below. The one for a template's
 * parameter calls itself directly, but the limit on a name's size keeps that shallow. */
struct Parser : AbstractManglingParser<Parser, Allocator> {
    using Base = AbstractManglingParser<Parser, Allocator>;
    using Base::Base;

    Node *parseType() {
        return Step(), Base::parseType();
    }
    Node *parseQualifiedType() {
        return Step(), Base::parseQualifiedType();
    }
    Node *parseExpr() {
        return Step(), Base::parseExpr();
    }
    Node *parseBracedExpr() {
        return Step(), Base::parseBracedExpr();
    }
    Node *parseTemplateArg() {
        return Step(), Base::parseTemplateArg();
    }
    Node *parseTemplateParamDecl(TemplateParamList *parameters) {
        return Step(), Base::parseTemplateParamDecl(parameters);
    }
    Node *parseName(NameState *state = nullptr) {
        return Step(), Base::parseName(state);
    }

    /* In a name alone, the function around a local name has no return type or constraint, as in
     * libiberty's. */
    Node *parseEncoding(bool has_parameters = true) {
        Node *node = (Step(), Base::parseEncoding(has_parameters));
        if (!node || node->getKind() != Node::KFunctionEncoding ||
            !attempt->demangling->is_name_only)
            return node;
        const auto *function = static_cast<FunctionEncoding *>(node);
        return make<FunctionEncoding>(nullptr, function->getName(), function->getParams(), nullptr,
                                      nullptr, function->getCVQuals(), function->getRefQual());
    }
};

struct Printer : OutputBuffer {
    void printLeft(const Node &node) override {
        if (getCurrentPosition() > attempt->demangling->output_limit) give_up();
        Step(), OutputBuffer::printLeft(node);
    }
    void printRight(const Node &node) override {
        Step(), OutputBuffer::printRight(node);
    }
};

const char *run(const LlvmDemangling &demangling, size_t *size) {
    Parser parser(demangling.mangled, demangling.mangled + demangling.size);
    const Node *root = parser.parse();
    if (!root) return nullptr;
    if (demangling.is_name_only && root->getKind() == Node::KFunctionEncoding)
        root = static_cast<const FunctionEncoding *>(root)->getName();
    Printer printer;
    root->print(printer);
    *size = printer.getCurrentPosition();
    return *size <= demangling.output_limit ? printer.getBuffer() : nullptr;
}

} // namespace itanium
} // namespace

const char *llvm_demangle(const LlvmDemangling *demangling, size_t *size) {
    Attempt state = {demangling, steps_per_byte * demangling->output_limit, 0, {}};
    attempt = &state;
    const char *volatile readable = nullptr;
    if (setjmp(state.give_up) == 0) readable = itanium::run(*demangling, size);
    attempt = nullptr;
    return readable;
}
