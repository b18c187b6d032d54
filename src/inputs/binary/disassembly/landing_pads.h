/* Where a function goes on after a call that throws. No branch leads there, so the address tracer
 * would otherwise know nothing of the registers in that code. */
#pragma once

#include "base/system/once.h"
#include "inputs/binary/disassembly/disassembly.h"
#include "object/functions.h"

/* A zeroed one is ready, and reads the unwind tables on first use. For any number of threads. */
typedef struct {
    Once once;
    Map by_function; /* the address of each one's table */
    bool failed;     /* memory ran out */
} ExceptionTables;

void exception_tables_deinit(ExceptionTables *tables);
/* Fills in a zeroed table for the function or cold part at an address. False if it has none.
 * Running out of memory sets `failed`. */
bool exception_tables_read(ExceptionTables *tables, const ObjectFile *file, uint64_t address,
                           ExceptionTable *table, bool *failed);

/* Sets `landing_pad` on the first call in each call site of the part's exception table. */
void disassembly_find_landing_pads(Disassembly *disassembly, const BinaryFunction *part,
                                   ExceptionTables *tables);
