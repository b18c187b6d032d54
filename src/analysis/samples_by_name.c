/* Finds a profile's functions in code that was compiled anew, where no address means anything. */
#include "analysis/samples.h"

#include "base/hash.h"
#include "base/system/file.h"
#include "base/text/source.h"
#include "names/identity.h"
#include "names/names.h"

/* Finds the section that each of a profile's functions is. */
typedef struct {
    const Listing *listing;
    Map by_symbol;     /* a hash of an original's symbol, to 1 + the last section that has it */
    uint32_t *links;   /* for each section, 1 + the previous one with its symbol, or 0 */
    Map known;         /* a function's number, to its section */
    Map is_other_text; /* by a function's number */
    Arena *arena;
} SectionFinder;

/* Such a symbol has a hash of its crate, and so means one function wherever it lies. */
static bool is_rust_symbol(Str symbol) {
    static const size_t hash_size = sizeof "17h0123456789abcdefE" - 1;
    symbol = name_original(symbol);
    return str_starts_with(symbol, "_R") ||
           (str_starts_with(symbol, "_ZN") && symbol.size > hash_size &&
            str_starts_with(str_skip(symbol, symbol.size - hash_size), "17h"));
}

/* ThinLTO renames a local function by a hash of its module, but that makes no clone of it. */
static Str without_module_hash(Str symbol) {
    return str_take(symbol, str_find(symbol, STR(".llvm.")));
}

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

static uint32_t function_of(const Listing *listing, uint32_t section) {
    while (section && section_continues_function(listing->sections.items[section].kind)) section--;
    return section;
}

/* A cold part has the identity of its function. */
static Identity section_identity(const SectionFinder *finder, uint32_t index) {
    const Listing *listing = finder->listing;
    const Section *function = &listing->sections.items[function_of(listing, index)];
    return identity_parse(str_of(function->identity), finder->arena);
}

/* How well a profile's function fits a section by its place; 0 for not at all. If the binary that
 * ran is gone, or has no debug information, there is only a name to go by, so it fits. */
static unsigned fit_of(const SectionFinder *finder, const HotFunction *function, uint32_t section) {
    Identity ran = identity_parse(str_of(function->public.identity), finder->arena);
    Identity shown = section_identity(finder, section);
    if (!ran.file.path.size && (!ran.is_local || is_rust_symbol(ran.symbol))) return 1;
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
        bool is_same_symbol =
            str_equal(without_module_hash(symbol), without_module_hash(str_of(shown)));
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

static bool have_same_content(const char *first, const char *second, Arena *arena) {
    Buffer a = {0}, b = {0};
    bool is_same = file_read(first, SOURCE_MAX_SIZE, &a, NULL) &&
                   file_read(second, SOURCE_MAX_SIZE, &b, NULL) &&
                   str_equal(buffer_view(&a), buffer_view(&b));
    arena->failed |= a.failed || b.failed;
    buffer_deinit(&a);
    buffer_deinit(&b);
    return is_same;
}

/* Whether a function is shown from another version of its file, as in a second checkout. If the
 * file that ran is gone, all there is to go by is the line that declares the function. */
static bool find_is_other_text(const SectionFinder *finder, const strata_hot_function *function,
                               uint32_t section) {
    const Listing *listing = finder->listing;
    const Position *shown =
        strata_listing_position(listing, listing->sections.items[section].position);
    if (!shown || !function->file || !file_is_regular(shown->file) ||
        file_is_same(shown->file, function->file))
        return false;
    return file_is_regular(function->file)
               ? !have_same_content(shown->file, function->file, finder->arena)
               : shown->line != function->line;
}

/* The file whose lines are no longer where a location's innermost `depth` frames say, or NULL. */
static const char *find_moved_file(SectionFinder *finder, const ProfileLocation *location,
                                   uint32_t depth, uint32_t section) {
    for (const LocationFrame *frame = location->frames; frame < location->frames + depth; frame++)
        if (frame->source_state == STRATA_SOURCE_CHANGED) return frame->file;
    const HotFunction *function = location->frames[depth - 1].function;
    bool is_new;
    MapValue *is_other = map_insert(&finder->is_other_text, function->number, &is_new);
    finder->arena->failed |= !is_other;
    if (is_other && is_new)
        is_other->number = find_is_other_text(finder, &function->public, section);
    return is_other && is_other->number ? function->public.file : NULL;
}

/* A location counts for the outermost of its frames that the listing has. */
static void credit_location(SampleTally *tally, SectionFinder *finder,
                            const ProfileLocation *location, SectionSamples *sections) {
    for (uint32_t depth = location->depth; depth > 0; depth--) {
        const HotFunction *function = location->frames[depth - 1].function;
        uint32_t section = section_of(finder, function);
        if (section == STRATA_NONE) continue;
        tally->listing->shares[STRATA_PART_SECTION][section] +=
            profile_share(tally->profile, location->weight);
        section = function_of(tally->listing, section);
        SectionSamples *samples = &sections[section];
        if (!samples->hottest || function->weight > samples->hottest->weight)
            samples->hottest = function;
        const char *moved = find_moved_file(finder, location, depth, section);
        if (moved) samples->moved_file = moved;
        else tally_credit_frames(tally, section, location, depth);
        return;
    }
}

static uint64_t hash_readable(Str symbol, Buffer *scratch) {
    scratch->size = 0;
    name_append_readable(scratch, name_original(symbol));
    return hash_str(buffer_view(scratch));
}

/* The hash in a Rust symbol changes with the settings of the build. A function that seems not to
 * have run may have done so under another, which can't be told from another instance of it. */
static void note_other_hashes(SampleTally *tally, SectionFinder *finder,
                              const SectionSamples *sections) {
    Listing *listing = tally->listing;
    Map cold = {0};
    Buffer name = {0};
    for (size_t i = 0; i < listing->sections.count; i++) {
        Str symbol = str_of(listing->sections.items[i].linkage_name);
        if (!sections[i].hottest && is_rust_symbol(symbol))
            name.failed |= !map_insert(&cold, hash_readable(symbol, &name), NULL);
    }
    for (size_t i = 0; cold.count && i < tally->profile->functions.count; i++) {
        const HotFunction *function = tally->profile->functions.items[i];
        Str symbol = str_of(function->public.linkage_name);
        if (!function->weight || !is_rust_symbol(symbol)) continue;
        MapValue *is_noted = map_find(&cold, hash_readable(symbol, &name));
        if (!is_noted || is_noted->number || section_of(finder, function) != STRATA_NONE) continue;
        is_noted->number = true;
        listing_add_late_note(listing, STRATA_NONE, NULL,
                              "the profile has samples in another %s: a different instance, or "
                              "this one as built with other settings",
                              function->public.name);
    }
    tally->arena.failed |= name.failed;
    map_deinit(&cold);
    buffer_deinit(&name);
}

void tally_credit_by_name(SampleTally *tally, SectionSamples *sections) {
    const Profile *profile = tally->profile;
    SectionFinder finder;
    finder_init(&finder, tally->listing, &tally->arena);
    for (size_t i = 0; i < profile->locations.count && !tally->arena.failed; i++)
        if (profile->locations.items[i].weight)
            credit_location(tally, &finder, &profile->locations.items[i], sections);
    note_other_hashes(tally, &finder, sections);
    map_deinit(&finder.by_symbol);
    map_deinit(&finder.known);
    map_deinit(&finder.is_other_text);
}

static bool shows_symbol(const Listing *listing, Str symbol) {
    for (size_t i = 0; i < listing->sections.count; i++)
        if (str_equal(without_module_hash(symbol),
                      without_module_hash(str_of(listing->sections.items[i].linkage_name))))
            return true;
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
        /* A function that is inlined only into itself has all those samples in this listing. */
        if (copy->host_count == 1 && shows_symbol(listing, str_of(copy->host->linkage_name)))
            continue;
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
