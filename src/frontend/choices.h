/* Options that take one of a few words. `option` is the front end's name for one, for messages. */
#pragma once

#include "base/error.h"

/* Finds `value` among `choices`, which ends in NULL. For a NULL value it leaves `choice` alone. */
bool choice_read(const char *option, const char *value, const char *const *choices, int *choice,
                 Error *error);

/* The same for an optimisation level, with or without its `-O`. */
bool choice_read_level(const char *option, const char *value, const char **level, Error *error);

/* Adds the bits for a list of kinds of remark, which has commas between them. */
bool choice_add_remark_kinds(const char *option, Str list, unsigned *kinds, Error *error);
