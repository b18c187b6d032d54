/* The module's functions, by the file that has them. strata/_native.pyi gives their types. */
#pragma once

#include "native/options.h"

#include <strata/profile.h>

extern PyMethodDef symbolizer_functions[], input_functions[], profile_functions[], ir_functions[];

extern const HandleKind input_kind;

/* Which recording a call is to read, from its options. `path` is NULL for none. */
typedef struct {
    const char *path;
    strata_profile_options options;
} ProfileRequest;

ProfileRequest options_of_profile(Call *call);
/* Leaves `profile` NULL if there is none to read. */
bool profile_request_open(Call *call, const ProfileRequest *request, strata_profile **profile);
