/* The text of an SSA program (LLVM IR, MLIR or Paddle's): read once, then listed a function at a
 * time. Once created, it may be used from many threads at once. */
#pragma once

#include "inputs/input.h"

typedef struct IrModule IrModule;

/* `text` must outlive the result. `name` is for messages. The form is recognised from the text, and
 * what is wrong with it goes to the task as warnings. */
IrModule *ir_module_create(Str text, const char *name, const Task *task, Error *error);
/* With `copies`, the file is read rather than mapped. */
IrModule *ir_module_read_file(const char *path, bool copies, const Task *task, Error *error);
void ir_module_destroy(IrModule *module);

/* The index for a linkage name, or STRATA_NONE. */
uint32_t ir_module_find_symbol(const IrModule *module, Str symbol);
bool ir_module_list(const IrModule *module, const FunctionSink *sink, Error *error);

/* Adds a function as a section. Lines get their positions and inlined calls from `!dbg` or `loc`,
 * and each value and label a link to its definition. Debug records and metadata are left out unless
 * `options` asks for full debug information. */
bool ir_module_add_function(const IrModule *module, size_t index, const ViewOptions *options,
                            Listing *listing, Error *error);

/* Adds whatever a target means: everything, a function, the places that a function was inlined
 * into, or the functions that have code from FILE:LINE. */
bool ir_module_view(const IrModule *module, const Target *target, const ViewOptions *options,
                    Listing *listing, Error *error);

bool ir_module_view_identity(const IrModule *module, const Identity *wanted,
                             const ViewOptions *options, Listing *listing, Error *error);

/* A saved file of IR, under any name. */
extern const InputKind ir_input;
