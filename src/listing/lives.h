/* Each variable of a listing as one thing: where it is declared, kept and used. The listing's other
 * facts have only names, which two variables may share. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One inlined copy's. Its scope in the source runs from `line` to `last_line`. */
typedef struct {
    const char *name;
    const char *file; /* NULL if that is not known, and then the lines are 0 */
    uint32_t line, last_line;
} LivingVariable;

/* Lines before each of which a variable, or a piece of it, is in one place. */
typedef struct {
    uint32_t variable, first_line, last_line;
    const char *register_name; /* NULL for the stack */
} VariableStay;

/* An instruction that names a variable's register, or its place on the stack. */
typedef struct {
    uint32_t variable, line;
    const char *register_name; /* as the instruction spells it; NULL for the stack */
} VariableUse;

/* An instruction that touches a member. The file tells its struct from others of that name. */
typedef struct {
    uint32_t line;
    const char *file; /* where the struct is defined */
} StructUse;

typedef struct VariableLives {
    const LivingVariable *variables;
    const VariableStay *stays;    /* by first line */
    const VariableUse *uses;      /* by line */
    const StructUse *struct_uses; /* by line */
    size_t variable_count, stay_count, use_count, struct_use_count;
} VariableLives;
