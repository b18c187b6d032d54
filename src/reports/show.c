/* Writes a view of an input. A binary's functions do not depend on each other, so the text of a
 * whole one is written a batch at a time: it starts at once, and takes little memory. */
#include "analysis/variables/annotate.h"
#include "base/sized.h"
#include "reports/inventory.h"

typedef struct {
    strata_render_options options;
    strata_writer *write;
    void *context;
} ViewOutput;

static bool render_at_once(strata_input *input, const char *target, const ViewOptions *options,
                           const ViewOutput *output, const Task *task, Error *error) {
    Listing *listing = strata_input_view(input, target, options, task, error);
    bool written = listing && strata_listing_render(listing, &output->options, output->write,
                                                    output->context, error);
    strata_listing_destroy(listing);
    return written;
}

static bool render_batches(const Inventory *inventory, const ViewOutput *output, const Task *task,
                           Error *error) {
    bool written = true;
    for (size_t next = 0, total = inventory->functions.count; written && next < total;) {
        bool follows_another = next > 0 && !inventory->options.plain;
        uint32_t indexes[BATCH_SIZE];
        size_t count = 0;
        for (; next < total && count < BATCH_SIZE; next++)
            if (!function_is_alias(inventory->functions.items[next]))
                indexes[count++] = (uint32_t)next;
        if (count == 0) break;
        ListingBatch batch;
        written = batch_init(&batch, inventory, indexes, count, task, error) &&
                  batch_analyze(&batch, error) && listing_annotate(batch.owned, error) &&
                  (!follows_another || output->write(output->context, "\n", 1, error)) &&
                  strata_listing_render(batch.listing, &output->options, output->write,
                                        output->context, error);
        batch_deinit(&batch);
    }
    return written;
}

bool strata_input_render(strata_input *input, const char *target,
                         const strata_view_options *view_options,
                         const strata_render_options *render_options, strata_writer *write,
                         void *context, const strata_task *task, strata_error *error) {
    ViewOutput output = {.write = write, .context = context};
    copy_sized_struct(&output.options, sizeof output.options, render_options);
    ViewOptions options = view_options_complete(view_options);
    /* JSON numbers the lines of the whole, and samples are shares of it. */
    if (target || !input_is(input, "binary") || output.options.json || options.profile ||
        options.mca)
        return render_at_once(input, target, &options, &output, task, error);

    Inventory inventory;
    if (!input_accept_options(input, &options, &options, task, error)) return false;
    bool written = inventory_init(&inventory, input, &options, task, error);
    inventory.options = options;
    written = written && (inventory.functions.count > BATCH_SIZE
                              ? render_batches(&inventory, &output, task, error)
                              : render_at_once(input, NULL, &options, &output, task, error));
    inventory_deinit(&inventory);
    return written;
}
