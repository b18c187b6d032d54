/* Passes each call of reader.h on to the format that implements it. */
#include "debuginfo/declarations/reader.h"

void declaration_reader_destroy(DeclarationReader *reader) {
    if (reader) reader->format->destroy(reader);
}

bool function_variables_read(FunctionVariables *function, DeclarationReader *reader,
                             uint64_t address) {
    function->scopes.count = function->variables.count = function->locations.count = 0;
    arena_deinit(&function->arena);
    function->scope_at = (RangeMap){0};
    function->is_cut_short = false;
    return reader->format->read_function(function, reader, address);
}

void function_variables_deinit(FunctionVariables *function) {
    array_deinit(&function->scopes);
    array_deinit(&function->variables);
    array_deinit(&function->locations);
    arena_deinit(&function->arena);
}

GlobalDeclaration declaration_of_symbol(DeclarationReader *reader,
                                        const FunctionVariables *function, Str symbol) {
    return reader->format->of_symbol(reader, function, symbol);
}

GlobalDeclaration declaration_at(DeclarationReader *reader, const FunctionVariables *function,
                                 uint64_t address) {
    return reader->format->at(reader, function, address);
}

void declarations_visit_types(DeclarationReader *reader, TypeScope scope, NamedTypeVisitor *visit,
                              void *context) {
    reader->format->visit_types(reader, scope, visit, context);
}

const DataType *declarations_read_type(DeclarationReader *reader, const NamedType *type) {
    return reader->format->read_type(reader, type);
}

TypeSource type_source(DeclarationReader *reader, const DataType *type) {
    return reader->format->source(reader, type);
}
