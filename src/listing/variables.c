/* What a listing knows of its instructions' variables: where debug information describes the code,
 * and the names that analysis/variables finds from that. */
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

/* The first of some items, each of which starts with its line, that is on or after `line`. */
static size_t first_from(const void *items, size_t count, size_t item_size, uint32_t line) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) < line) low = middle + 1;
        else high = middle;
    }
    return low;
}

const strata_access *strata_listing_access(const strata_listing *listing, uint32_t line) {
    const MemoryAccess *all = listing->accesses.items;
    size_t index = first_from(all, listing->accesses.count, sizeof *all, line);
    return index < listing->accesses.count && all[index].line == line ? &all[index] : NULL;
}

const strata_variable *strata_listing_variable(const strata_listing *listing, uint32_t line,
                                               uint32_t index) {
    const RegisterVariable *all = listing->variables.items;
    size_t at = first_from(all, listing->variables.count, sizeof *all, line) + index;
    return at < listing->variables.count && all[at].line == line ? &all[at] : NULL;
}
