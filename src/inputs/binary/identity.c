/* The identities of a binary's functions, and of those that were inlined into them. */
#include "inputs/binary/internal.h"

void binary_append_identity(Binary *binary, const BinaryFunction *function,
                            const strata_frame *frame, Buffer *out) {
    /* The table starts with one function for each symbol. */
    const FunctionTable *table = &binary->functions;
    size_t index = ((uintptr_t)function - (uintptr_t)table->all.items) / sizeof *function;
    if (index < table->symbols->count)
        module_append_identity(binary->module, &table->symbols->symbols[index], frame, out);
    else module_append_nameless_identity(binary->module, function->name, function->address, out);
}

void inlining_append_identity(const Inlining *inlining, Buffer *out) {
    Buffer serial = {0};
    if (inlining->siblings)
        buffer_printf(&serial, "line%u-%08x", inlining->line, inlining->siblings);
    identity_append(out, &(Identity){str_of(inlining->name),
                                     {str_of(inlining->file), inlining->significant},
                                     .is_local = true,
                                     .serial = buffer_view(&serial)});
    out->failed |= serial.failed;
    buffer_deinit(&serial);
}

const BinaryFunction *inlining_host(const Inlining *inlining) {
    return binary_function_best_alias(inlining->host, inlining->host_name);
}

const char *inlining_host_name(const Inlining *inlining) {
    const char *symbol = inlining_host(inlining)->name, *described = inlining->host_name;
    return !described || symbol_is_described_as(symbol, described) ? symbol : described;
}
