#include "render/own_source.h"

#include "base/text/path.h"

OwnSource own_source_find(const Listing *listing, uint32_t position) {
    const Position *positions = listing->positions.items;
    OwnSource source = {position, STRATA_NONE, STRATA_NONE};
    if (position == STRATA_NONE) return source;
    while (positions[source.outermost].caller != STRATA_NONE)
        source.outermost = positions[source.outermost].caller;
    const char *home = positions[source.outermost].file, *library = NULL;
    uint32_t callee = STRATA_NONE;
    for (uint32_t at = position; at != STRATA_NONE; at = positions[at].caller) {
        const Position *step = &positions[at];
        if (step->file != home &&
            (step->file == library || path_is_system_source(str_of(step->file)))) {
            library = step->file;
            callee = at;
        } else if (step->line) {
            return (OwnSource){source.outermost, at, callee};
        }
    }
    return source;
}
