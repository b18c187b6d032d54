/* Tells whether two units' copies of a function compiled alike. */
#pragma once

#include "inputs/toolchains/toolchain.h"

/* Digests a function's instructions. Zero if the build's view has none. */
Digest build_digest_code(Build *build, const char *symbol);
