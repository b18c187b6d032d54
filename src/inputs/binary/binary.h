/* A binary's functions, found by name, address or source line, and disassembled into listings.
 * Once created, a Binary may be used from many threads at once, and the text that it hands out
 * lasts as long as it does. */
#pragma once

#include "inputs/assembly/assembly.h"
#include "object/object.h"
#include "symbolize/module.h"

typedef struct Binary Binary;

/* `name` stands for `path` in messages. `watch` gets the debug files. It and `options` may
 * be NULL. */
Binary *binary_create(const char *path, const char *name, const strata_input_options *options,
                      Watch *watch, Error *error);
void binary_destroy(Binary *binary);

const char *binary_name(const Binary *binary);
const ObjectFile *binary_file(const Binary *binary);
Module *binary_module(const Binary *binary);

/* Lists the functions that have code, with their positions and sizes. */
bool binary_list(Binary *binary, const FunctionSink *sink, const Task *task, Error *error);
/* Whether its list as an input lacks the functions that were inlined away, for being too large. */
bool binary_omits_inlined(const Binary *binary);
/* Lists those that were inlined somewhere, whether or not they also have code. */
bool binary_list_inlined(Binary *binary, const FunctionSink *sink, const Task *task, Error *error);

/* Adds a function by its linkage name, with its cold parts and the data that it refers to. */
bool binary_add_function(Binary *binary, const char *symbol, const ViewOptions *options,
                         Listing *listing, const Task *task, Error *error);
/* Adds each function whose linkage name is `original`, or that and a clone's suffix. There may be
 * none. */
bool binary_add_copies(Binary *binary, Str original, const ViewOptions *options, Listing *listing,
                       Error *error);
/* Adds whatever a target means. */
bool binary_view(Binary *binary, const Target *target, const ViewOptions *options, Listing *listing,
                 const Task *task, Error *error);
bool binary_view_identity(Binary *binary, const Identity *wanted, const ViewOptions *options,
                          Listing *listing, const Task *task, Error *error);
/* Adds functions that binary_list gave, one for each. */
bool binary_view_listed(Binary *binary, const Function *const *functions, size_t count,
                        const ViewOptions *options, Listing *listing, const Task *task,
                        Error *error);

/* Linkage names of functions, each once. A cold part counts as its function. */
typedef ARRAY(const char *) Hosts;

/* These append the functions that hold the code of an inlined function (told by its linkage name,
 * and by its file and line unless those are unknown), or of a source line, calls inlined there
 * included. */
bool binary_find_inlined(Binary *binary, const Function *inlined, Hosts *hosts, const Task *task,
                         Error *error);
bool binary_find_line(Binary *binary, Str file, uint32_t line, Hosts *hosts, const Task *task,
                      Error *error);
/* The same for the inlined copies of a function that has code of its own too. */
bool binary_find_copies(Binary *binary, const char *symbol, Hosts *hosts, const Task *task,
                        Error *error);

/* Takes a variable or a constant, with a checksum of its initial value. `name` is its symbol, less
 * what varies between builds. Returns false if memory runs out. */
typedef bool VariableVisitor(void *context, Str symbol, Str name, uint64_t checksum);
/* A linked file has none to visit, since its pointers can't always be told from its numbers. */
bool binary_visit_variables(Binary *binary, VariableVisitor *visit, void *context, Error *error);

/* The size of a function's code, with its cold parts; 0 if that is not known. */
uint64_t binary_function_bytes(Binary *binary, const char *symbol);
/* What the debug information calls a function, with no scopes or parameters; or NULL. */
const char *binary_function_plain_name(Binary *binary, const char *symbol);

/* NULL for a processor that is not known. */
const Platform *binary_platform(const Binary *binary);

/* Answers questions about the labels of assembly text. `binary` must be that text, assembled with
 * its local labels kept. */
InlineSource binary_inline_source(Binary *binary);
/* The index that it answers from, as bytes to be saved. They are empty if memory ran out. */
Str binary_label_index(Binary *binary);
/* Gives a new binary the index that was saved of the same object. The bytes must outlive it. */
void binary_use_label_index(Binary *binary, Str index);
/* The functions above fail when memory runs out, but an InlineSource can't: ask this after it. */
bool binary_ran_out_of_memory(const Binary *binary);

/* Ends a request, and passes on the symbolizer's warnings. If that ran out of memory, the request
 * fails for that cause, whatever it seemed to find. */
bool binary_conclude(Binary *binary, bool succeeded, const Task *task, Error *error);

/* Warns if the two have the very same code, but other data. */
void binary_warn_of_changed_data(Binary *before, Binary *after, const Task *task);

extern const InputKind binary_input;
