/* What the targets do with a listing, whoever made it. */
#pragma once

#include "target.h"

#include "listing/builder.h"

/* NULL, with the failure noted, if memory runs out. */
Listing *run_begin_listing(Run *run, const ViewOptions *options);
/* Finishes a listing if it was `filled`, and checks what <strata/listing.h> promises of it. On
 * failure it destroys the listing, and returns NULL. */
Listing *run_finish_listing(Run *run, Listing *listing, bool filled);

/* These do nothing if a listing is NULL. */
void run_render(Run *run, const Listing *listing, strata_render_options options);
void run_diff(Run *run, const Listing *before, const Listing *after, bool ignore_registers);
