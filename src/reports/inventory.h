/* Listings of many of an input's functions, for the work that looks at them all. A listing is
 * costly to set up, so each holds a batch of functions. */
#pragma once

#include "inspect/input.h"

#define BATCH_SIZE 128

/* Once made, it may be used from many threads at once. */
typedef struct {
    strata_input *input;
    ViewOptions options;
    strata_function_list *list;
    ARRAY(const Function *) functions; /* with code, in each build; a binary's are by address */
    /* A source file is compiled as a whole, so one listing of its machine code serves all. */
    Listing *whole;
    StrMap sections; /* of `whole`, by linkage name */
} Inventory;

/* Deinit it either way. */
bool inventory_init(Inventory *inventory, strata_input *input, const strata_view_options *options,
                    const Task *task, Error *error);
void inventory_deinit(Inventory *inventory);

typedef struct {
    const Listing *listing;
    Listing *owned;
    uint32_t sections[BATCH_SIZE]; /* STRATA_NONE for a function that the view lacks */
} ListingBatch;

/* `indexes` are in `functions`, or STRATA_NONE. Deinit it either way. */
bool batch_init(ListingBatch *batch, const Inventory *inventory, const uint32_t *indexes,
                size_t count, const Task *task, Error *error);
/* As batch_init, for `count` functions in a row from `first` on. */
bool batch_init_range(ListingBatch *batch, const Inventory *inventory, size_t first, size_t count,
                      const Task *task, Error *error);
/* Finds the blocks, loops and summaries, which a batch does not start with. */
bool batch_analyze(ListingBatch *batch, Error *error);
void batch_deinit(ListingBatch *batch);

/* Works on `count` things, from `first` on. */
typedef bool BatchJob(void *context, size_t first, size_t count, Error *error);

/* Splits `total` things into batches, spreads those over the cores, and stops at a failure. */
bool for_each_batch(size_t total, BatchJob *job, void *context, const char *activity,
                    const Task *task, Error *error);

/* As strata_input_list, but a unit that does not compile is a failure. */
strata_function_list *input_list_all(strata_input *input, const ViewOptions *options,
                                     const Task *task, Error *error);
/* Adds one listed function, and no namesake of it, to a listing that is not finished. */
bool input_add_function(strata_input *input, const Function *function, const ViewOptions *options,
                        Listing *listing, const Task *task, Error *error);
