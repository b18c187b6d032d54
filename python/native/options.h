/* Reads a call's options. One that is absent, None or bad gives NULL, false or 0, and text lasts as
 * long as the call. */
#pragma once

#include "native/call.h"

#include <strata/inspect.h>

/* A borrowed reference. */
PyObject *option_object(Call *call, const char *name);
/* A string or a path. */
const char *option_text(Call *call, const char *name);
/* The same for one that must be given. */
const char *option_needed_text(Call *call, const char *name);
/* Any number of those, in a list that ends in NULL. */
const char *const *option_list(Call *call, const char *name);
/* The content of a `bytes`. */
Str option_bytes(Call *call, const char *name);
bool option_flag(Call *call, const char *name);
uint32_t option_number(Call *call, const char *name, uint32_t most);
/* An index of `choices`, which ends in NULL. */
int option_choice(Call *call, const char *name, const char *const *choices);
/* A handle's object. A call takes at most two. */
void *option_handle(Call *call, const char *name, const HandleKind *kind);
void *option_handle_or_none(Call *call, const char *name, const HandleKind *kind);

/* Whether it is there, and is not None. It is still to be read. */
bool option_is_given(const Call *call, const char *name);

/* The groups that several calls take: how to get the code; that, and which layer to show. */
strata_view_options options_of_build(Call *call);
strata_view_options options_of_view(Call *call);
/* The same, from the dictionary in one option. */
strata_view_options options_of_view_in(Call *call, const char *name);
/* `names`, as bits of strata_detail. */
uint64_t options_of_names(Call *call);
