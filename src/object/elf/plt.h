/* The procedure linkage table, whose entries have no symbols. */
#pragma once

#include "object/elf/file.h"

/* The name of the function that the entry at `address` leads to, and where that entry starts. NULL
 * if there is none, or the table is not laid out in the usual way. */
const char *elf_plt_callee(const ElfFile *file, uint64_t address, uint64_t *start);
