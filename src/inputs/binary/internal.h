/* A Binary's insides, for the files of this folder. */
#pragma once

#include "base/system/once.h"
#include "inputs/binary/binary.h"
#include "inputs/binary/disassembly/landing_pads.h"
#include "inputs/binary/functions/functions.h"
#include "inputs/binary/functions/inference.h"
#include "symbolize/identity.h"
#include "symbolize/source_check.h"

#include <pthread.h>

/* An inlined function, and one function that has its code. */
typedef struct {
    const char *name, *file;
    uint32_t line;
    const BinaryFunction *host;
    const char *host_name; /* as the debug information has it, which tells among folded functions */
    /* For the identity: IdentityPath.significant, and 0 or a hash of the lines of all the functions
     * that have this name and this file. */
    unsigned significant;
    uint32_t siblings;
} Inlining;

/* Sorted, so that the hosts of one function stand together. */
typedef ARRAY(Inlining) Inlinings;
/* First aliases of whole functions. */
typedef ARRAY(const BinaryFunction *) BinaryFunctions;

struct Binary {
    const char *name, *path;
    strata_symbolizer *symbolizer;
    Module *module;
    atomic_size_t warnings_told;
    /* The last type of relocation that was met and not known, and the last that was warned of. */
    atomic_uint unknown_relocation, unknown_relocation_told;
    atomic_bool has_gaps; /* memory ran out while one of the tables below was being made */

    /* Each of these is made on first use. */
    Once tables_once;
    bool has_tables;
    FunctionTable functions;
    Image image;

    Once inferred_once;
    InferredFunctions inferred;

    ExceptionTables exception_tables;
    SourceChecker source_checker;

    pthread_mutex_t checksums_lock;
    Map checksums; /* see checksum.c */

    Once llvm_once;
    Llvm llvm;
    Error llvm_failure;

    Once names_once;
    StrMap functions_by_name;

    Once labels_once;
    Str labels;       /* the address of each symbol in code: see labels.c */
    char *own_labels; /* their storage, unless they were saved earlier */

    pthread_mutex_t inlinings_lock;
    bool has_inlinings;
    Inlinings inlinings;

    Arena arena;
};

/* Makes `functions` and `image` ready. */
bool binary_load_tables(Binary *binary, Error *error);
/* As binary_load_tables, and loads LLVM in parallel. Fails if the file's code can't be
 * disassembled. */
bool binary_load_disassembler(Binary *binary, Error *error);
/* The first function of a name, or NULL. The tables must be loaded. */
const BinaryFunction *binary_function_named(Binary *binary, const char *name);

/* The functions that the file does not declare, and the code in no function. The first call may
 * read all the code. The tables must be loaded. */
const InferredFunctions *binary_inferred_functions(Binary *binary);
/* As function_table_at, but an address in code that no declared function holds is looked up among
 * the inferred ones. */
const BinaryFunction *binary_function_at(Binary *binary, uint64_t address);
/* The inferred function or unidentified code with a made-up name such as `sub_1a2b`, or NULL. */
const BinaryFunction *binary_inferred_function_named(Binary *binary, Str name);

/* The first appends each function that the file declares once, by its first alias. The second
 * appends the rest, and the code in no function. */
bool binary_gather_declared(const Binary *binary, BinaryFunctions *functions);
bool binary_gather_inferred(Binary *binary, BinaryFunctions *functions);

/* Appends a function's identity. `frame` is the outermost at its address, or NULL to look it up. */
void binary_append_identity(Binary *binary, const BinaryFunction *function,
                            const strata_frame *frame, Buffer *out);

/* Every inlined function, by reading all the debug information once. NULL on failure. */
const Inlinings *binary_inlinings(Binary *binary, const Task *task, Error *error);
/* How many entries from `first` on are about the same function. */
size_t inlinings_run(const Inlinings *inlinings, size_t first);
/* The first entry about the function whose own code starts at `address`, or SIZE_MAX. Its code and
 * its copies refer to one entry of the debug information, whatever its symbol. */
size_t inlinings_find(const Inlinings *inlinings, Module *module, uint64_t address,
                      Buffer *scratch);
/* gcc splits a function in two, and may inline one half back into the other. That is no copy. */
bool inlining_is_into_itself(const Inlining *inlining, const char *symbol);
void inlining_append_identity(const Inlining *inlining, Buffer *out);
/* The function that an inlining is in, under its best alias; and the name to show for that
 * function. */
const BinaryFunction *inlining_host(const Inlining *inlining);
const char *inlining_host_name(const Inlining *inlining);

/* These append to a list, and leave it sorted by address and without repeats. */
bool binary_hosts_of_line(Binary *binary, Str file, uint32_t line, BinaryFunctions *hosts,
                          const Task *task, Error *error);
void binary_functions_sort(BinaryFunctions *list);

/* Whether it has so little code that reading all its debug information is quick. */
bool binary_is_small(const Binary *binary);
/* As binary_list, and if the file is small, the functions that have no code but what was inlined.
 */
bool binary_list_all(Binary *binary, const FunctionSink *sink, const Task *task, Error *error);
/* Fills `names` with those of the functions that have code, less any suffix of a clone. */
bool binary_collect_names(const Binary *binary, StrMap *names);

/* Says that the debug information describes a line at `address`. */
void binary_add_origin(Binary *binary, Listing *listing, uint32_t line, uint64_t address);
