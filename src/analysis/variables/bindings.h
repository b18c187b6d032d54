/* Which variables a value is, and what calls say of its type. */
#pragma once

#include "analysis/variables/values.h"

/* Values are numbered in one walk over the operations, which finds the bindings on its way. */
typedef struct {
    NamedFunction *function;
    size_t next_run;
    ARRAY(struct ActiveRun) active;
} BindingWalk;

/* `values` has what is in each location before the operation. */
void bindings_visit(BindingWalk *walk, uint32_t operation, const ValueId *values);
void bindings_finish(BindingWalk *walk);

/* The bindings of a value that is no sum with a constant: from the result up to `*end`. */
const Binding *bindings_of(const NamedFunction *function, ValueId value, const Binding **end);

static inline bool binding_holds(const Binding *binding, uint32_t operation) {
    return operation >= binding->first && operation < binding->end;
}

/* Whether the variable's name means the binding's value at an operation. It does where the binding
 * holds, and anywhere if the variable never has another value. */
bool binding_names(const NamedFunction *function, const Binding *binding, uint32_t operation);

/* Which part of its variable a location has. */
void piece_find_path(const NamedFunction *function, const VariableLocation *location,
                     MemberPath *path);

/* calls.c */

void bind_arguments(NamedFunction *function, uint32_t operation, const ValueId *values);
/* The type of a value that a call returned, or NULL. */
const DataType *type_of_result(const NamedFunction *function, ValueId value);
