/* What LLVM IR's tables share. */
#pragma once

#include "isa/syntax/dialect.h"

extern const Description llvm_descriptions[];
