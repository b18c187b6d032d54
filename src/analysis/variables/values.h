/* Where a value came from, once number_values has run. */
#pragma once

#include "analysis/variables/function.h"

/* The operation that computed a value, or NULL. */
const MachineOperation *value_definition(const NamedFunction *function, ValueId value);
/* Follows the sums with constants that a value came from, and adds those to `*offset`. The result
 * is 0 if the value is a constant. */
ValueId value_less_constant(const NamedFunction *function, ValueId value, int64_t *offset);
/* A phi's inputs: from the result up to `*end`. There are none for any other value. */
const PhiInput *phi_inputs_of(const NamedFunction *function, ValueId value, const PhiInput **end);
