#include "reports/part.h"

#include "base/text/path.h"

Part part_at(const Listing *listing, uint32_t section) {
    uint32_t end = (uint32_t)listing_next_function(listing, section);
    /* In a whole file of IR, what stands between two functions goes with the first, as in its
     * excerpt. */
    end += listing->ir_excerpts.entries.count && end < listing->sections.count &&
           listing->sections.items[end].kind == STRATA_SECTION_TEXT;
    const Section *first = &listing->sections.items[section];
    const Section *last = &listing->sections.items[end - 1];
    return (Part){listing, section, end, first->first_line, last->first_line + last->line_count};
}

bool positions_share_line(const Position *a, const Position *b) {
    return a && b && a->line == b->line &&
           str_equal(path_name(str_of(a->file)), path_name(str_of(b->file)));
}
