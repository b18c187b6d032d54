/* Makes one of the library's allocations fail. The linker's --wrap sends our calls here, and not
 * those that other libraries make; CMakeLists.txt lists the tests that are linked so. */
#pragma once

#include "base/common.h"

/* Does the work once. `failure` is the number of the allocation that will fail, or 0. */
typedef void Attempt(void *context, size_t failure);

/* Makes an attempt in which nothing fails, and then one for each of some allocations: up to `most`
 * of those that come by a chain of calls that has not failed yet. With $STRATA_EVERY_FAILURE set it
 * is every allocation.
 *
 * Taking from an arena counts as an allocation, since any such call may need a new block. An
 * attempt must close the files and mappings that it opens; a sanitizer sees to the heap. */
void fail_allocations_in_turn(Attempt *attempt, void *context, size_t most);

/* While paused, allocations are neither counted nor failed. */
void allocator_pause(bool paused);
/* Prints the calls that led to the allocation that failed. */
void allocator_print_failure(void);
