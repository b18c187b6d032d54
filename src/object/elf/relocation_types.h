/* What ELF's relocation numbers mean. */
#pragma once

#include "object/relocation_type.h"

#include <elf.h>

/* NULL for a number that is not known. `machine` is an EM_ value. */
const RelocationType *elf_relocation_type(uint16_t machine, uint32_t number);
