/* The hash under which .ninja_log keeps a command. */
#pragma once

#include "base/str.h"

/* Versions 5 and 6 of the log have MurmurHash64A. Version 7, from ninja 1.13, has rapidhash 1. */
uint64_t ninja_hash(Str command, unsigned log_version);
