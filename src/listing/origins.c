/* Where debug information describes a listing's code. The listing keeps those modules open until
 * analysis/variables has named the variables from them. */
#include "listing/internal.h"

void listing_add_origin(Listing *listing, CodeOrigin origin, OriginHold *hold,
                        OriginHold *release) {
    if (!listing->wants_origins || origin.line >= listing->lines.count) return;
    if (!array_reserve(&listing->origins, 1)) {
        listing_fail(listing);
        return;
    }
    if (listing->origins.count == 0 || array_last(&listing->origins)->module != origin.module)
        hold(origin.module);
    listing->release_origin = release;
    listing->origins.items[listing->origins.count++] = origin;
}

void listing_release_origins(Listing *listing) {
    const CodeOrigin *origins = listing->origins.items;
    for (size_t i = 0; i < listing->origins.count; i++)
        if (i == 0 || origins[i].module != origins[i - 1].module)
            listing->release_origin(origins[i].module);
    array_deinit(&listing->origins);
}
