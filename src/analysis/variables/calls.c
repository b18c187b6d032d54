/* What a callee's signature says of the values that go into a call, and of the one that comes out.
 */
#include "analysis/variables/bindings.h"

/* NULL unless the callee is known, and is sure to follow the platform's convention. A compiler may
 * drop or split the parameters of a function that only its own file can call. */
static const DataType *signature_of(const NamedFunction *function, const MachineOperation *call,
                                    bool must_be_external) {
    uint32_t callee = function->listing->lines.items[call->line].callee;
    if (callee == STRATA_NONE) return NULL;
    GlobalDeclaration found = declaration_of_symbol(
        function->reader, &function->declared, str_of(function->listing->callees.items[callee]));
    bool is_usable =
        found.type && found.type->kind == TYPE_FUNCTION && (found.is_external || !must_be_external);
    return is_usable ? found.type : NULL;
}

void bind_arguments(NamedFunction *function, uint32_t operation, const ValueId *values) {
    const DataType *signature =
        signature_of(function, &function->operations.items[operation], true);
    /* A struct may be returned through a hidden first argument. */
    if (!signature || type_has_members(type_strip(signature->target))) return;
    signature = type_complete(function->reader, signature);
    const Convention *convention = function->convention;
    for (uint32_t i = 0; i < MIN(signature->member_count, convention->integer_argument_count);
         i++) {
        const DataType *type = type_strip(signature->members[i].type);
        bool is_word = type->size && type->size <= convention->platform->word_size &&
                       (type->kind == TYPE_INTEGER || type_pointee(type));
        /* Where any other type goes depends on more of the ABI than is known here. */
        if (!is_word) return;
        Binding binding = {.value = values[convention->integer_arguments[i]],
                           .first = operation,
                           .end = operation + 1,
                           .type = type};
        if (type_pointee(type)) function_check(function, array_push(&function->bindings, binding));
    }
}

const DataType *type_of_result(const NamedFunction *function, ValueId value) {
    const MachineOperation *call = value_definition(function, value);
    if (!call || !call->is_call || value_location(value) != function->convention->integer_result)
        return NULL;
    const DataType *signature = signature_of(function, call, false);
    return signature ? signature->target : NULL;
}
