#include "analysis/samples.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/range_map.h"

#include "names/identity.h"
#include "names/names.h"

typedef struct {
    Listing *listing;
    const Profile *profile;
    Map source_weights; /* by source_line_key */
    Arena arena;
} SampleTally;

uint64_t source_line_key(const char *file, uint32_t line) {
    return hash_combine(hash_str(path_name(str_of(file))), line);
}

static bool tally_init(SampleTally *tally, Listing *listing, const Profile *profile) {
    *tally = (SampleTally){.listing = listing, .profile = profile};
    for (strata_part part = 0; part < COUNT_OF(listing->shares); part++)
        listing->shares[part] =
            arena_new(&listing->arena, double, listing_part_count(listing, part));
    return !listing->arena.failed;
}

/* Credits the source lines of a location's innermost `depth` frames, each once. */
static void credit_source(SampleTally *tally, const ProfileLocation *location, uint32_t depth) {
    for (const LocationFrame *frame = location->frames; frame < location->frames + depth; frame++) {
        const LocationFrame *first = location->frames;
        while (first->file != frame->file || first->line != frame->line) first++;
        if (first != frame || !frame->file) continue;
        MapValue *weight =
            map_insert(&tally->source_weights, source_line_key(frame->file, frame->line), NULL);
        if (weight) weight->number += location->weight;
        else tally->arena.failed = true;
    }
}

static void total_source_lines(const SampleTally *tally) {
    Listing *listing = tally->listing;
    double *positions = listing->shares[STRATA_PART_POSITION];
    for (size_t i = 0; i < listing->positions.count; i++) {
        const Position *position = &listing->positions.items[i];
        const MapValue *weight =
            map_find(&tally->source_weights, source_line_key(position->file, position->line));
        if (weight) positions[i] = profile_share(tally->profile, weight->number);
    }
    for (size_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind == STRATA_LINE_SOURCE && line->position != STRATA_NONE)
            listing->shares[STRATA_PART_LINE][i] = positions[line->position];
    }
}

double samples_of_lines(const Listing *listing, uint32_t first, uint32_t count) {
    double share = 0;
    for (uint32_t i = first; i < first + count; i++) share += listing->shares[STRATA_PART_LINE][i];
    return share;
}

void samples_total_blocks(Listing *listing) {
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        double share = samples_of_lines(listing, block->first_line, block->line_count);
        listing->shares[STRATA_PART_BLOCK][i] = share;
        for (uint32_t at = block->loop; at != STRATA_NONE; at = listing->loops.items[at].parent)
            listing->shares[STRATA_PART_LOOP][at] += share;
    }
}

/* Adds up the source lines, and frees the rest. */
static bool tally_finish(SampleTally *tally, Error *error) {
    bool whole = !tally->arena.failed && !tally->listing->arena.failed;
    if (whole) total_source_lines(tally);
    map_deinit(&tally->source_weights);
    arena_deinit(&tally->arena);
    return whole || FAIL_NO_MEMORY(error);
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

    for (size_t i = 0; i < tally->profile->locations.count && !tally->arena.failed; i++) {
        const ProfileLocation *location = &tally->profile->locations.items[i];
        uint32_t line = location->weight ? range_map_find(&lines, location->address) : RANGE_NONE;
        if (line == RANGE_NONE || location_host(location)->public.module != module) continue;
        listing->shares[STRATA_PART_LINE][line] += profile_share(tally->profile, location->weight);
        credit_source(tally, location, location->depth);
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
    if (!tally_init(&tally, listing, profile)) return FAIL_NO_MEMORY(error);
    credit_addresses(&tally, module);
    samples_total_blocks(listing);
    return tally_finish(&tally, error);
}

/* Finds the section that each of a profile's functions is. */
typedef struct {
    const Listing *listing;
    Map by_symbol;   /* a hash of an original's symbol, to 1 + the last section that has it */
    uint32_t *links; /* for each section, 1 + the previous one with its symbol, or 0 */
    Map known;       /* a function's number, to its section */
    Arena *arena;
} SectionFinder;

static void finder_init(SectionFinder *finder, const Listing *listing, Arena *arena) {
    *finder = (SectionFinder){listing, .links = arena_new(arena, uint32_t, listing->sections.count),
                              .arena = arena};
    for (uint32_t i = 0; finder->links && i < listing->sections.count; i++) {
        Str symbol = name_original(str_of(listing->sections.items[i].linkage_name));
        MapValue *last =
            symbol.size ? map_insert(&finder->by_symbol, hash_str(symbol), NULL) : NULL;
        arena->failed |= symbol.size && !last;
        if (!last) continue;
        finder->links[i] = (uint32_t)last->number;
        last->number = i + 1;
    }
}

/* A cold part has the identity of its function. */
static Identity section_identity(const SectionFinder *finder, uint32_t index) {
    const Section *sections = finder->listing->sections.items;
    while (index && section_continues_function(sections[index].kind)) index--;
    return identity_parse(str_of(sections[index].identity), finder->arena);
}

/* How well a profile's function fits a section by its place; 0 for not at all. If the binary that
 * ran is gone, or has no debug information, there is only a name to go by, so it fits. */
static unsigned fit_of(const SectionFinder *finder, const HotFunction *function, uint32_t section) {
    Identity ran = identity_parse(str_of(function->public.identity), finder->arena);
    Identity shown = section_identity(finder, section);
    if (!ran.file.path.size && !ran.is_local) return 1;
    /* Treat it as local, so that its file must match: the profile may be of other source, whose
     * global of this name is another function. */
    ran.is_local = true;
    return identity_place_fit(&ran, &shown);
}

/* Code that is not yet machine code also stands for its clones, and for its inlined copies. */
static uint32_t find_section(const SectionFinder *finder, const HotFunction *function) {
    bool is_machine_code = syntax_is_assembly(finder->listing->syntax);
    Str symbol = str_of(function->public.linkage_name);
    if (!symbol.size || (function->is_inlined && is_machine_code)) return STRATA_NONE;
    const MapValue *last = map_find(&finder->by_symbol, hash_str(name_original(symbol)));
    uint32_t best = STRATA_NONE;
    unsigned best_fit = 2;
    for (uint32_t link = last ? (uint32_t)last->number : 0; link; link = finder->links[link - 1]) {
        const char *shown = finder->listing->sections.items[link - 1].linkage_name;
        bool is_same_symbol = str_is(symbol, shown);
        if (!is_same_symbol && (is_machine_code || !str_is(name_original(symbol), shown))) continue;
        unsigned fit = 2 * fit_of(finder, function, link - 1) + is_same_symbol;
        if (fit >= best_fit) best = link - 1, best_fit = fit;
    }
    return best;
}

static uint32_t section_of(SectionFinder *finder, const HotFunction *function) {
    bool is_new;
    MapValue *known = map_insert(&finder->known, function->number, &is_new);
    finder->arena->failed |= !known;
    if (known && is_new) known->number = find_section(finder, function);
    return known ? (uint32_t)known->number : STRATA_NONE;
}

/* `hottest` gets the hottest function that each section stands for. */
static void credit_functions(SampleTally *tally, const HotFunction **hottest) {
    Listing *listing = tally->listing;
    SectionFinder finder;
    finder_init(&finder, listing, &tally->arena);
    for (size_t i = 0; i < tally->profile->locations.count && !tally->arena.failed; i++) {
        const ProfileLocation *location = &tally->profile->locations.items[i];
        for (uint32_t depth = location->weight ? location->depth : 0; depth > 0; depth--) {
            const HotFunction *function = location->frames[depth - 1].function;
            uint32_t section = section_of(&finder, function);
            if (section == STRATA_NONE) continue;
            listing->shares[STRATA_PART_SECTION][section] +=
                profile_share(tally->profile, location->weight);
            if (!hottest[section] || function->weight > hottest[section]->weight)
                hottest[section] = function;
            credit_source(tally, location, depth);
            break;
        }
    }
    map_deinit(&finder.by_symbol);
    map_deinit(&finder.known);
}

bool samples_add_by_function(Listing *listing, const Profile *profile, const HotFunction **hottest,
                             Error *error) {
    SampleTally tally;
    if (!tally_init(&tally, listing, profile)) return FAIL_NO_MEMORY(error);
    credit_functions(&tally, hottest);
    return tally_finish(&tally, error);
}

static bool shows_symbol(const Listing *listing, Str symbol) {
    for (size_t i = 0; i < listing->sections.count; i++)
        if (str_is(symbol, listing->sections.items[i].linkage_name)) return true;
    return false;
}

/* Whether a profile's function only shares the listed function's name. Files are compared but not
 * units, since each unit's copy of a header's function is the same function. */
static bool is_namesake(Listing *listing, const strata_hot_function *function) {
    Identity ran = identity_parse(str_of(function->identity), &listing->arena);
    Identity shown = identity_parse(str_of(listing->sections.items[0].identity), &listing->arena);
    return ran.file.path.size && shown.file.path.size && !identity_path_fit(ran.file, shown.file);
}

/* Notes the shares of the listed function's clones and inlined copies. Without that, it would look
 * cold when the time went to one of those. */
static void mention_copies(Listing *listing, HotFunction *const *functions, size_t count) {
    Str shown = str_of(listing->sections.items[0].linkage_name);

    for (size_t i = 0; shown.size && i < count && functions[i]->weight; i++) {
        const strata_hot_function *copy = &functions[i]->public;
        Str symbol = str_of(copy->linkage_name);
        if (!str_equal(name_original(symbol), shown) ||
            (!copy->host && shows_symbol(listing, symbol)))
            continue;
        if (is_namesake(listing, copy)) continue;
        Buffer text = {0};
        buffer_fixed(&text, copy->share, 2);
        buffer_printf(&text, "%% of the profile is in %s%s",
                      copy->host ? "copies of this function, most in " : "",
                      (copy->host ? copy->host : copy)->name);
        listing_add_late_note(listing, STRATA_NONE, NULL, "%s", buffer_text(&text));
        listing->arena.failed |= text.failed;
        buffer_deinit(&text);
    }
}

void samples_note_copies(Listing *listing, const Profile *profile) {
    bool is_one_function =
        listing->sections.count && listing_next_function(listing, 0) == listing->sections.count;
    if (!is_one_function || !syntax_is_assembly(listing->syntax)) return;
    mention_copies(listing, profile->functions.items, profile->functions.count);
    mention_copies(listing, profile->inlined.items, profile->inlined.count);
}
