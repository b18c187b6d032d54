/* What a unit's debug information says of the compile that made it: the compiler, and the files. */
#pragma once

#include "debuginfo/details.h"
#include "symbolize/module.h"

/* Its text lasts as long as the module. */
typedef struct {
    const char *producer; /* or NULL */
    /* Those that gave code or declarations. A header that has only macros is not among them. */
    ARRAY(UnitFile) files;
} Provenance;

/* Fills in a zeroed one for the unit that holds `address`. False when memory runs out. */
bool module_provenance(Module *module, uint64_t address, Provenance *provenance);

/* Whether a file's content has that MD5. Sets `*failed` if memory ran out. */
bool file_has_md5(const char *path, const uint8_t *md5, bool *failed);
