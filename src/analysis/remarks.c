/* Gives each of the compiler's remarks its line. A remark goes to each loop that came from its
 * source line, else to the first instruction that did, else above the listing. */
#include "listing/remarks.h"
#include "analysis/passes.h"
#include "analysis/summary.h"
#include "base/hash.h"
#include "base/map.h"

/* A place in the listing that has code from some source line. */
typedef struct {
    uint32_t line, loop;
    uint32_t next; /* another of the same key */
} RemarkSite;

/* The keys are of a source line in one function, and in any (STRATA_NONE). */
typedef struct {
    Listing *listing;
    Map placed; /* hashes of a remark with the loop that has it */
    bool failed;
    ARRAY(RemarkSite) sites;
    Map first_lines, loops; /* to an index in `sites` */
} RemarkSites;

static void add_site(RemarkSites *index, uint64_t key, uint32_t line, uint32_t loop) {
    bool added;
    MapValue *head =
        map_insert(loop == STRATA_NONE ? &index->first_lines : &index->loops, key, &added);
    index->failed |= !head;
    if (!head || (!added && loop == STRATA_NONE)) return;
    RemarkSite site = {line, loop, added ? STRATA_NONE : (uint32_t)head->number};
    if (array_push(&index->sites, site)) head->number = index->sites.count - 1;
    else index->failed = true;
}

/* A loop is known by the source lines of its own branches. */
static void index_block(RemarkSites *index, const Block *block, uint32_t section) {
    const Listing *listing = index->listing;
    for (uint32_t i = block->first_line; i < block->first_line + block->line_count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        for (uint32_t at = line->position; at != STRATA_NONE && !index->failed;
             at = listing->positions.items[at].caller) {
            uint64_t source = listing_source_line_key(listing, at);
            uint64_t keys[] = {hash_combine(source, section), hash_combine(source, STRATA_NONE)};
            for (size_t k = 0; k < COUNT_OF(keys); k++) {
                add_site(index, keys[k], i, STRATA_NONE);
                if (block->loop != STRATA_NONE && line->target != STRATA_NONE && !index->failed)
                    add_site(index, keys[k], listing->loops.items[block->loop].header, block->loop);
            }
        }
    }
}

static bool has_packed_code(const Listing *listing, uint32_t loop) {
    const Summary *summary = listing->loops.items[loop].summary;
    return summary && summary_uses_vectors(summary);
}

/* Gives a remark to each loop from its source line. A remark of success goes only to the loops that
 * use vectors, if any do, since vectorising also leaves a scalar loop for the remainder. */
static void place_at_loops(RemarkSites *index, Note note, uint32_t first) {
    Listing *listing = index->listing;
    const RemarkSite *sites = index->sites.items;
    bool only_packed = false;
    for (uint32_t i = first; i != STRATA_NONE; i = sites[i].next)
        only_packed |= note.kind == STRATA_NOTE_PASSED && has_packed_code(listing, sites[i].loop);
    for (uint32_t i = first; i != STRATA_NONE; i = sites[i].next) {
        if (only_packed && !has_packed_code(listing, sites[i].loop)) continue;
        note.line = sites[i].line;
        note.loop = sites[i].loop;
        uint64_t key = hash_combine(hash_combine(1, (uintptr_t)note.text), note.loop);
        bool is_new = false;
        index->failed |= !map_insert(&index->placed, key, &is_new);
        if (is_new) index->failed |= !array_push(&listing->notes, note);
    }
}

static void place_remark(RemarkSites *index, const Remark *remark) {
    Listing *listing = index->listing;
    Note note = remark->note;
    uint64_t source = listing_source_line_key(listing, note.position);
    uint64_t key = hash_combine(source, remark->section);
    if (!map_find(&index->first_lines, key)) key = hash_combine(source, STRATA_NONE);
    const MapValue *first = index->sites.items ? map_find(&index->first_lines, key) : NULL;
    const MapValue *loops = first ? map_find(&index->loops, key) : NULL;
    if (loops) {
        place_at_loops(index, note, (uint32_t)loops->number);
        return;
    }
    if (first) note.line = index->sites.items[first->number].line;
    index->failed |= !array_push(&listing->notes, note);
}

bool place_remarks(Listing *listing) {
    if (listing->remarks.count == 0) return true;
    RemarkSites index = {.listing = listing};
    size_t section = 0, next = listing_next_function(listing, 0);
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        while (next < listing->sections.count &&
               listing->sections.items[next].first_line <= block->first_line) {
            section = next;
            next = listing_next_function(listing, next);
        }
        index_block(&index, block, (uint32_t)section);
    }
    for (size_t i = 0; i < listing->remarks.count && !index.failed; i++)
        place_remark(&index, &listing->remarks.items[i]);
    array_deinit(&index.sites);
    map_deinit(&index.first_lines);
    map_deinit(&index.loops);
    map_deinit(&index.placed);
    array_deinit(&listing->remarks);
    return !index.failed;
}
