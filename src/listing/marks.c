/* Marks the instructions that a target asked for: those of a source line or an inlined function. */
#include "listing/builder.h"
#include "names/target.h"

void listing_mark_line(Listing *listing, uint32_t line) {
    listing_flag_line(listing, line, LINE_MARKED);
}

typedef bool PositionTest(const Position *position, Str name, uint32_t line);

static size_t mark_lines(Listing *listing, uint32_t first, PositionTest *test, Str name,
                         uint32_t source_line) {
    size_t count = 0;
    for (size_t i = first; i < listing->lines.count; i++) {
        Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        const Position *position = strata_listing_position(listing, line->position);
        while (position && !test(position, name, source_line))
            position = strata_listing_position(listing, position->caller);
        if (!position) continue;
        line->flags |= LINE_MARKED;
        count++;
    }
    return count;
}

static bool is_at_line(const Position *position, Str file, uint32_t line) {
    return position->line == line && file_answers_to(str_of(position->file), file);
}

static bool is_inlined_from(const Position *position, Str function, uint32_t line) {
    (void)line;
    return position->caller != STRATA_NONE && str_is(function, position->function);
}

size_t listing_mark_source_line(Listing *listing, uint32_t first, Str file, uint32_t line) {
    return mark_lines(listing, first, is_at_line, file, line);
}

size_t listing_mark_inlined(Listing *listing, uint32_t first, Str linkage_name) {
    return mark_lines(listing, first, is_inlined_from, linkage_name, 0);
}
