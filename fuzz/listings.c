#include "listings.h"

#include "analysis/analysis.h"

#include <strata/compare.h>

static void require_no_controls(Str text) {
    for (size_t i = 0; i < text.size; i++)
        REQUIRE(((uint8_t)text.data[i] >= ' ' && text.data[i] != 0x7f) || text.data[i] == '\n');
}

static bool write_without_controls(void *context, const char *data, size_t size, Error *error) {
    require_no_controls((Str){data, size});
    return run_write(context, data, size, error);
}

static bool is_none_or_below(uint32_t index, size_t count) {
    return index == STRATA_NONE || index < count;
}

static void check_lines(const Listing *listing) {
    for (size_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        require_no_controls(listing_text(listing, line));
        REQUIRE(is_none_or_below(line->position, listing->positions.count));
        REQUIRE(is_none_or_below(line->target, listing->lines.count));
        Token token = {0};
        for (uint32_t index = 0; listing_next_token(listing, line, &index, &token);)
            REQUIRE(token.size);
        REQUIRE(token.offset + token.size == line->size);
    }
    for (size_t i = 0; i < listing->links.count; i++) {
        const Link *link = &listing->links.items[i];
        REQUIRE(link->line < listing->lines.count && (i == 0 || link[-1].line <= link->line));
        REQUIRE(is_none_or_below(link->definition_line, listing->lines.count));
    }
}

static void check_structure(const Listing *listing) {
    uint32_t end = 0;
    for (size_t i = 0; i < listing->sections.count; i++) {
        REQUIRE(listing->sections.items[i].first_line == end);
        end += listing->sections.items[i].line_count;
    }
    REQUIRE(end == listing->lines.count);
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        const Loop *loop = strata_listing_loop(listing, block->loop);
        for (uint32_t e = 0; e < block->successor_count; e++)
            REQUIRE(block->successors[e].block < listing->blocks.count);
        REQUIRE(block->line_count && block->first_line + block->line_count <= end);
        REQUIRE(!loop ||
                (loop->first_line <= block->first_line && block->first_line <= loop->last_line));
    }
    for (size_t i = 0; i < listing->loops.count; i++) {
        const Loop *loop = &listing->loops.items[i];
        REQUIRE(loop->first_line <= loop->header && loop->header <= loop->last_line);
        REQUIRE(is_none_or_below(loop->parent, i));
    }
    for (size_t i = 0; i < listing->notes.count; i++)
        REQUIRE(is_none_or_below(listing->notes.items[i].line, end));
}

Listing *run_begin_listing(Run *run, const ViewOptions *options) {
    Listing *listing = listing_create(options, &run->error);
    run_check(run, listing);
    return listing;
}

Listing *run_finish_listing(Run *run, Listing *listing, bool filled) {
    if (!run_check(run, filled && listing_finish(listing, &run->error) &&
                            listing_analyze(listing, &run->error))) {
        strata_listing_destroy(listing);
        return NULL;
    }
    check_lines(listing);
    check_structure(listing);
    return listing;
}

void run_render(Run *run, const Listing *listing, strata_render_options options) {
    options.size = sizeof options;
    strata_writer *write = options.color ? run_write : write_without_controls;
    if (listing) run_check(run, strata_listing_render(listing, &options, write, run, &run->error));
}

/* Each line is in one row. */
static void check_rows(const strata_diff *diff, const Listing *before, const Listing *after) {
    size_t counts[2] = {0};
    const strata_diff_row *row;
    for (uint32_t i = 0; (row = strata_diff_row_at(diff, i)); i++) {
        counts[0] += row->before != STRATA_NONE;
        counts[1] += row->after != STRATA_NONE;
    }
    REQUIRE(counts[0] == before->lines.count && counts[1] == after->lines.count);
}

void run_diff(Run *run, const Listing *before, const Listing *after, bool ignore_registers) {
    if (!before || !after) return;
    strata_diff_options options = {sizeof options, .ignore_registers = ignore_registers};
    strata_diff *diff = strata_diff_create(before, after, &options, &run->task, &run->error);
    if (!run_check(run, diff)) return;
    check_rows(diff, before, after);
    REQUIRE(before != after || strata_diff_is_same(diff));
    for (unsigned form = 0; before != after && form < 3; form++) {
        strata_diff_render_options render = {sizeof render, .json = form == 2, .width = form * 80};
        run_check(run, strata_diff_render(diff, &render, write_without_controls, run, &run->error));
    }
    strata_diff_render_options colored = {sizeof colored, .color = true, .width = 50};
    if (before != after)
        run_check(run, strata_diff_render(diff, &colored, run_write, run, &run->error));
    strata_diff_destroy(diff);
}
