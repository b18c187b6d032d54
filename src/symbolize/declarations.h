/* A module's types and variables, with what it takes to find them in code: its call frames and the
 * symbols of its data. For one thread. The symbolizer must have been told to expect locals. */
#pragma once

#include "debuginfo/declarations/reader.h"
#include "symbolize/module.h"

typedef struct ModuleDeclarations ModuleDeclarations;

/* NULL when memory runs out. */
ModuleDeclarations *module_declarations_create(Module *module);
void module_declarations_destroy(ModuleDeclarations *declarations);
/* Whether memory has run out, so that answers may have had gaps. */
bool module_declarations_failed(const ModuleDeclarations *declarations);
bool module_declarations_are_of(const ModuleDeclarations *declarations, const Module *module);

/* NULL if the module has no debug information. */
DeclarationReader *module_declarations_reader(const ModuleDeclarations *declarations);

/* The canonical frame address is the register `base` plus `offset`. */
typedef struct {
    const char *base;
    int64_t offset;
} FrameRule;

/* False if the module does not say, or says it in a more complex way. */
bool module_frame_rule(ModuleDeclarations *declarations, uint64_t address, FrameRule *rule);

/* The variable of `function`'s source file that is at `symbol` plus `*offset`; `*offset` becomes
 * the offset within it. `is_indexed` says that the code adds an index too, so a negative offset may
 * still mean the array at `symbol`. */
GlobalDeclaration module_find_global(ModuleDeclarations *declarations,
                                     const FunctionVariables *function, Str symbol, int64_t *offset,
                                     bool is_indexed);
