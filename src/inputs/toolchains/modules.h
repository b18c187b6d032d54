/* C++ modules, whose compiled interfaces a compile must read from the build but never write there.
 */
#pragma once

#include "inputs/toolchains/build/compilation.h"

/* Adds the flags that send what the compiler writes of modules to the compilation's folder. */
bool modules_add_flags(Compilation *compilation, Words *flags, Error *error);
