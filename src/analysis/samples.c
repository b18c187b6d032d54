#include "analysis/samples.h"

#include "base/hash.h"
#include "base/range_map.h"
#include "base/text/path.h"

/* A map holds whole numbers, so shares are added up in these parts of a percent. */
#define SHARE_UNITS 1e12

static bool add_share(Map *shares, uint64_t key, double share) {
    MapValue *sum = map_insert(shares, key, NULL);
    if (sum) sum->number += (uint64_t)(share * SHARE_UNITS);
    return sum != NULL;
}

static double share_in(const Map *shares, uint64_t key) {
    const MapValue *sum = map_find(shares, key);
    return sum ? (double)sum->number / SHARE_UNITS : 0;
}

/* ---- Giving each position to one function ---- */

/* Namesakes, such as each unit's copy of a header's static function, share positions. A position
 * has one share, so the later functions get copies. */
typedef struct {
    Listing *listing;
    ARRAY(uint32_t) owners;
    Map copies; /* a section and a position, to that function's copy of it */
    bool failed;
} PositionSplitter;

/* The function's own position for one step of a chain. Its caller is still that of the original. */
static uint32_t claim_step(PositionSplitter *splitter, uint32_t section, uint32_t position,
                           bool *is_new) {
    uint32_t owner = splitter->owners.items[position];
    *is_new = owner == STRATA_NONE;
    if (*is_new) splitter->owners.items[position] = section;
    if (*is_new || owner == section) return position;
    Listing *listing = splitter->listing;
    MapValue *copy = map_insert(&splitter->copies, (uint64_t)section << 32 | position, is_new);
    if (copy && !*is_new) return (uint32_t)copy->number;
    Position original = listing->positions.items[position];
    if (!copy || !array_push(&splitter->owners, section) ||
        !array_push(&listing->positions, original)) {
        splitter->failed = true;
        return position;
    }
    copy->number = listing->positions.count - 1;
    return (uint32_t)copy->number;
}

static void claim(PositionSplitter *splitter, uint32_t section, uint32_t *position) {
    if (*position >= splitter->owners.count || splitter->failed) return;
    bool is_new;
    *position = claim_step(splitter, section, *position, &is_new);
    for (uint32_t at = *position; is_new && !splitter->failed;) {
        uint32_t caller = splitter->listing->positions.items[at].caller;
        if (caller == STRATA_NONE) break;
        caller = claim_step(splitter, section, caller, &is_new);
        splitter->listing->positions.items[at].caller = caller;
        at = caller;
    }
}

static bool split_positions(SampleTally *tally) {
    Listing *listing = tally->listing;
    PositionSplitter splitter = {.listing = listing};
    for (size_t i = 0; i < listing->positions.count && !splitter.failed; i++)
        splitter.failed = !array_push(&splitter.owners, STRATA_NONE);
    size_t next_loop = 0;
    for (uint32_t i = 0; i < listing->sections.count;) {
        FunctionExtent function = listing_function_extent(listing, i);
        claim(&splitter, i, &listing->sections.items[i].position);
        for (uint32_t line = function.first_line; line < function.end_line; line++)
            claim(&splitter, i, &listing->lines.items[line].position);
        for (; next_loop < listing->loops.count &&
               listing->loops.items[next_loop].first_line < function.end_line;
             next_loop++) {
            claim(&splitter, i, &listing->loops.items[next_loop].position);
            claim(&splitter, i, &listing->loops.items[next_loop].statement);
        }
        i = function.end_section;
    }
    tally->owners = arena_copy(&tally->arena, splitter.owners.items, splitter.owners.count);
    array_deinit(&splitter.owners);
    map_deinit(&splitter.copies);
    return !splitter.failed;
}

bool tally_init(SampleTally *tally, Listing *listing, const Profile *profile, Error *error) {
    *tally = (SampleTally){.listing = listing, .profile = profile};
    tally->is_by_instruction = arena_new(&tally->arena, bool, listing->sections.count);
    bool whole = split_positions(tally);
    for (strata_part part = 0; part < COUNT_OF(listing->shares); part++)
        listing->shares[part] =
            arena_new(&listing->arena, double, listing_part_count(listing, part));
    if (whole && !tally->arena.failed && !listing->arena.failed) return true;
    arena_deinit(&tally->arena);
    return FAIL_NO_MEMORY(error);
}

/* ---- Source lines ---- */

/* A key for a source line, however a compiler, a binary or a profile spells its folder. */
static uint64_t named_line_key(const char *file, uint32_t line) {
    return hash_combine(hash_str(path_name(str_of(file))), line);
}

/* A profile knows a copy by the lines of the calls that lead to it, innermost first. Saved assembly
 * tells of no calls, so a line alone stands for all its copies in the function. */
void tally_credit_frames(SampleTally *tally, uint32_t section, const ProfileLocation *location,
                         uint32_t depth) {
    const LocationFrame *frames = location->frames;
    double share = profile_share(tally->profile, location->weight);
    bool whole = true;
    for (uint32_t i = 0; i < depth; i++) {
        if (!frames[i].file) continue;
        uint32_t first = 0;
        while (frames[first].file != frames[i].file || frames[first].line != frames[i].line)
            first++;
        uint64_t key = hash_combine(section, named_line_key(frames[i].file, frames[i].line));
        if (first == i) whole &= add_share(&tally->copies, key, share);
        for (uint32_t call = i + 1; call < depth; call++)
            key = hash_combine(key, named_line_key(frames[call].file, frames[call].line));
        if (i + 1 < depth) whole &= add_share(&tally->copies, key, share);
    }
    tally->arena.failed |= !whole;
}

static uint64_t line_key(const Position *position) {
    return hash_combine((uintptr_t)position->file, position->line);
}

/* The key in `copies` of a position that has an owner. */
static uint64_t copy_key(const SampleTally *tally, uint32_t index) {
    const Listing *listing = tally->listing;
    const Position *position = &listing->positions.items[index];
    uint64_t key = tally->owners[index];
    if (tally->is_by_instruction[key])
        return hash_combine(line_key(position), key << 32 | position->caller);
    for (; position; position = strata_listing_position(listing, position->caller))
        key = hash_combine(key, named_line_key(position->file, position->line));
    return key;
}

/* Adds up a function's instructions by source line, with the calls that were inlined there. */
static void credit_instructions(SampleTally *tally, size_t section) {
    const Listing *listing = tally->listing;
    FunctionExtent function = listing_function_extent(listing, section);
    tally->is_by_instruction[section] = true;
    for (uint32_t i = function.first_line; i < function.code_end; i++) {
        double share = listing->shares[STRATA_PART_LINE][i];
        for (uint32_t at = listing->lines.items[i].position; share > 0 && at != STRATA_NONE;
             at = listing->positions.items[at].caller)
            tally->arena.failed |= !add_share(&tally->copies, copy_key(tally, at), share);
    }
}

/* In a recursion, a line's outermost copy has the share of those inside it. */
static bool is_inside_itself(const Listing *listing, const Position *position) {
    for (const Position *at = position; (at = strata_listing_position(listing, at->caller));)
        if (at->file == position->file && at->line == position->line) return true;
    return false;
}

static void total_source_lines(SampleTally *tally) {
    Listing *listing = tally->listing;
    double *copies = listing->shares[STRATA_PART_POSITION];
    Map counted = {0}, lines = {0};
    for (uint32_t i = 0; i < listing->positions.count; i++) {
        if (tally->owners[i] == STRATA_NONE) continue;
        const Position *position = &listing->positions.items[i];
        uint64_t key = copy_key(tally, i);
        copies[i] = share_in(&tally->copies, key);
        bool is_new;
        if (copies[i] > 0 && !is_inside_itself(listing, position))
            tally->arena.failed |= !map_insert(&counted, key, &is_new) ||
                                   (is_new && !add_share(&lines, line_key(position), copies[i]));
    }
    for (size_t i = 0; i < listing->positions.count; i++)
        listing->shares[STRATA_PART_SOURCE_LINE][i] =
            share_in(&lines, line_key(&listing->positions.items[i]));
    for (size_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind == STRATA_LINE_SOURCE && line->position != STRATA_NONE)
            listing->shares[STRATA_PART_LINE][i] = copies[line->position];
    }
    map_deinit(&counted);
    map_deinit(&lines);
}

static void total_blocks(Listing *listing) {
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        double share = samples_of_lines(listing, block->first_line, block->line_count);
        listing->shares[STRATA_PART_BLOCK][i] = share;
        for (uint32_t at = block->loop; at != STRATA_NONE; at = listing->loops.items[at].parent)
            listing->shares[STRATA_PART_LOOP][at] += share;
    }
}

bool tally_finish(SampleTally *tally, Error *error) {
    total_source_lines(tally);
    total_blocks(tally->listing);
    bool whole = !tally->arena.failed && !tally->listing->arena.failed &&
                 samples_mark_hot_blocks(tally->listing);
    map_deinit(&tally->copies);
    arena_deinit(&tally->arena);
    return whole || FAIL_NO_MEMORY(error);
}

/* ---- Instructions ---- */

/* An instruction also takes the samples of any padding before it. */
void tally_credit_same_code(SampleTally *tally, size_t section, const Listing *ran,
                            const CodeMatch *match) {
    uint32_t from = 0;
    for (const InstructionPair *pair = match->pairs.items;
         pair < match->pairs.items + match->pairs.count && pair->built < ran->lines.count; pair++) {
        tally->listing->shares[STRATA_PART_LINE][pair->fresh] =
            samples_of_lines(ran, from, pair->built + 1 - from);
        from = pair->built + 1;
    }
    credit_instructions(tally, section);
}

/* An instruction reaches to the next, so that it takes the samples of any padding left out. */
static void map_instructions(const Listing *listing, const Section *section,
                             RangeMapBuilder *builder) {
    Range range = {0};
    for (uint32_t i = section->first_line; i < section->first_line + section->line_count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION || line->encoding == STRATA_NONE) continue;
        const Encoding *encoding = &listing->encodings.items[line->encoding];
        if (range.end) range.end = encoding->address;
        range_builder_add(builder, range);
        range = (Range){encoding->address, encoding->address + MAX(encoding->size, 1), .value = i};
    }
    range_builder_add(builder, range);
}

static void credit_addresses(SampleTally *tally, const strata_hot_module *module) {
    Listing *listing = tally->listing;
    RangeMapBuilder builder = {0};
    RangeMap lines = {0};
    for (size_t i = 0; i < listing->sections.count; i++)
        map_instructions(listing, &listing->sections.items[i], &builder);
    tally->arena.failed |= !range_builder_finish(&builder, &tally->arena, &lines);
    range_builder_deinit(&builder);

    /* Most of a profile's addresses are outside any one listing. */
    uint64_t lowest = lines.count ? lines.starts[0] : 0;
    uint64_t extent = lines.count ? lines.starts[lines.count - 1] - lowest : 0;
    for (size_t i = 0; i < tally->profile->locations.count && !tally->arena.failed; i++) {
        const ProfileLocation *location = &tally->profile->locations.items[i];
        if (location->address - lowest >= extent || !location->weight) continue;
        uint32_t line = range_map_find(&lines, location->address);
        if (line == RANGE_NONE || location_host(location)->public.module != module) continue;
        listing->shares[STRATA_PART_LINE][line] += profile_share(tally->profile, location->weight);
    }
    for (size_t i = 0; i < listing->sections.count; i++) {
        const Section *section = &listing->sections.items[i];
        listing->shares[STRATA_PART_SECTION][i] =
            samples_of_lines(listing, section->first_line, section->line_count);
    }
}

bool samples_add_by_address(Listing *listing, const Profile *profile,
                            const strata_hot_module *module, Error *error) {
    SampleTally tally;
    if (!tally_init(&tally, listing, profile, error)) return false;
    credit_addresses(&tally, module);
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i))
        credit_instructions(&tally, i);
    return tally_finish(&tally, error);
}
