#include "inspect/heat.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/range_map.h"
#include "inspect/hot_code.h"
#include "names/names.h"

typedef struct {
    Listing *listing;
    const Profile *profile;
    Map source_weights; /* by source_line_identity */
    Arena arena;
} Heat;

uint64_t source_line_identity(const char *file, uint32_t line) {
    return hash_combine(hash_str(path_name(str_of(file))), line);
}

static bool heat_init(Heat *heat, Listing *listing, const Profile *profile) {
    *heat = (Heat){.listing = listing, .profile = profile};
    for (strata_part part = 0; part < COUNT_OF(listing->shares); part++)
        listing->shares[part] =
            arena_new(&listing->arena, double, listing_part_count(listing, part));
    return !listing->arena.failed;
}

/* Credits the source lines of a site's innermost `depth` frames, each once. */
static void credit_source(Heat *heat, const Site *site, uint32_t depth) {
    for (const SiteFrame *frame = site->frames; frame < site->frames + depth; frame++) {
        const SiteFrame *first = site->frames;
        while (first->file != frame->file || first->line != frame->line) first++;
        if (first != frame || !frame->file) continue;
        MapValue *weight =
            map_insert(&heat->source_weights, source_line_identity(frame->file, frame->line), NULL);
        if (weight) weight->number += site->weight;
        else heat->arena.failed = true;
    }
}

static void total_source_lines(const Heat *heat) {
    Listing *listing = heat->listing;
    double *positions = listing->shares[STRATA_PART_POSITION];
    for (size_t i = 0; i < listing->positions.count; i++) {
        const Position *position = &listing->positions.items[i];
        const MapValue *weight =
            map_find(&heat->source_weights, source_line_identity(position->file, position->line));
        if (weight) positions[i] = profile_share(heat->profile, weight->number);
    }
    for (size_t i = 0; i < listing->lines.count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind == STRATA_LINE_SOURCE && line->position != STRATA_NONE)
            listing->shares[STRATA_PART_LINE][i] = positions[line->position];
    }
}

double heat_of_lines(const Listing *listing, uint32_t first, uint32_t count) {
    double share = 0;
    for (uint32_t i = first; i < first + count; i++) share += listing->shares[STRATA_PART_LINE][i];
    return share;
}

static void total_blocks_and_loops(Listing *listing) {
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        double share = heat_of_lines(listing, block->first_line, block->line_count);
        listing->shares[STRATA_PART_BLOCK][i] = share;
        for (uint32_t at = block->loop; at != STRATA_NONE; at = listing->loops.items[at].parent)
            listing->shares[STRATA_PART_LOOP][at] += share;
    }
}

/* Adds up the totals if all has gone well, and frees the rest. */
static bool heat_finish(Heat *heat, bool succeeded, Error *error) {
    if (succeeded && (heat->arena.failed || heat->listing->arena.failed))
        succeeded = FAIL_NO_MEMORY(error);
    if (succeeded) {
        total_blocks_and_loops(heat->listing);
        total_source_lines(heat);
    }
    map_deinit(&heat->source_weights);
    arena_deinit(&heat->arena);
    return succeeded;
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

static void credit_addresses(Heat *heat, const strata_hot_module *module) {
    Listing *listing = heat->listing;
    RangeMapBuilder builder = {0};
    RangeMap lines = {0};
    for (size_t i = 0; i < listing->sections.count; i++)
        map_instructions(listing, &listing->sections.items[i], &builder);
    heat->arena.failed |= !range_builder_finish(&builder, &heat->arena, &lines);
    range_builder_deinit(&builder);

    for (size_t i = 0; i < heat->profile->sites.count && !heat->arena.failed; i++) {
        const Site *site = &heat->profile->sites.items[i];
        uint32_t line = site->weight ? range_map_find(&lines, site->address) : RANGE_NONE;
        if (line == RANGE_NONE || site_host(site)->public.module != module) continue;
        listing->shares[STRATA_PART_LINE][line] += profile_share(heat->profile, site->weight);
        credit_source(heat, site, site->depth);
    }
    for (size_t i = 0; i < listing->sections.count; i++) {
        const Section *section = &listing->sections.items[i];
        listing->shares[STRATA_PART_SECTION][i] =
            heat_of_lines(listing, section->first_line, section->line_count);
    }
}

bool heat_add_by_address(Listing *listing, const Profile *profile, const strata_hot_module *module,
                         Error *error) {
    Heat heat;
    if (!heat_init(&heat, listing, profile)) return FAIL_NO_MEMORY(error);
    credit_addresses(&heat, module);
    return heat_finish(&heat, true, error);
}

static bool credit_instructions(Heat *heat, const HotFunction *const *hottest, const Task *task,
                                Error *error) {
    Listing *listing = heat->listing;
    HotCode code = {.profile = heat->profile};
    Error failure = {0};
    for (size_t i = 0; i < listing->sections.count && failure_is_local(&failure);
         i = listing_next_function(listing, i)) {
        if (!hottest[i]) continue;
        strata_error_clear(&failure);
        Listing *ran = hottest[i]->public.module->path
                           ? hot_code_view(&code, &hottest[i]->public, task, &failure)
                           : NULL;
        if (!ran || !hot_code_copy_shares(listing, i, ran))
            listing_add_late_note(
                listing, STRATA_NONE, NULL,
                "this %s is not the code that ran in %s, so only its source lines have shares",
                listing->sections.items[i].name, hottest[i]->public.module->name);
        strata_listing_destroy(ran);
    }
    hot_code_deinit(&code);
    bool done = failure_is_local(&failure);
    error_move(done ? NULL : error, &failure);
    return done;
}

/* Code that is not yet machine code also stands for its clones, and for its inlined copies. */
static uint32_t section_of(const Listing *listing, const StrMap *sections,
                           const HotFunction *function) {
    bool is_machine_code = syntax_is_assembly(listing->syntax);
    Str symbol = str_of(function->public.linkage_name);
    if (!symbol.size || (function->is_inlined && is_machine_code)) return STRATA_NONE;
    const MapValue *found = str_map_find(sections, symbol);
    if (!found && !is_machine_code) found = str_map_find(sections, name_original(symbol));
    if (!found) return STRATA_NONE;
    const Position *home =
        strata_listing_position(listing, listing->sections.items[found->number].position);
    bool is_namesake =
        home && function->public.file &&
        source_line_identity(home->file, 0) != source_line_identity(function->public.file, 0);
    return is_namesake ? STRATA_NONE : (uint32_t)found->number;
}

/* `hottest` gets the hottest function that each section stands for. */
static void credit_names(Heat *heat, const HotFunction **hottest) {
    Listing *listing = heat->listing;
    StrMap sections = {0};
    for (size_t i = listing->sections.count; i-- > 0;) {
        const char *symbol = listing->sections.items[i].linkage_name;
        MapValue *slot = symbol ? str_map_insert(&sections, str_of(symbol), NULL) : NULL;
        if (slot) slot->number = i;
        else if (symbol) heat->arena.failed = true;
    }
    for (size_t i = 0; i < heat->profile->sites.count; i++) {
        const Site *site = &heat->profile->sites.items[i];
        for (uint32_t depth = site->weight ? site->depth : 0; depth > 0; depth--) {
            const HotFunction *function = site->frames[depth - 1].function;
            uint32_t section = section_of(listing, &sections, function);
            if (section == STRATA_NONE) continue;
            listing->shares[STRATA_PART_SECTION][section] +=
                profile_share(heat->profile, site->weight);
            if (!hottest[section] || function->weight > hottest[section]->weight)
                hottest[section] = function;
            credit_source(heat, site, depth);
            break;
        }
    }
    str_map_deinit(&sections);
}

static bool add_by_name(Listing *listing, const Profile *profile, const Task *task, Error *error) {
    Heat heat;
    if (!heat_init(&heat, listing, profile)) return FAIL_NO_MEMORY(error);
    const HotFunction **hottest =
        arena_new(&heat.arena, const HotFunction *, listing->sections.count);
    if (hottest) credit_names(&heat, hottest);
    bool done = !hottest || !syntax_is_assembly(listing->syntax) ||
                credit_instructions(&heat, hottest, task, error);
    return heat_finish(&heat, done, error);
}

static bool shows_symbol(const Listing *listing, Str symbol) {
    for (size_t i = 0; i < listing->sections.count; i++)
        if (str_is(symbol, listing->sections.items[i].linkage_name)) return true;
    return false;
}

/* One function's listing would look cold if the time went to a clone or an inlined copy of it. */
static void mention_copies(Listing *listing, HotFunction *const *functions, size_t count) {
    Str shown = str_of(listing->sections.items[0].linkage_name);
    for (size_t i = 0; shown.size && i < count && functions[i]->weight; i++) {
        const strata_hot_function *copy = &functions[i]->public;
        Str symbol = str_of(copy->linkage_name);
        if (!str_equal(name_original(symbol), shown) ||
            (!copy->host && shows_symbol(listing, symbol)))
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

static void warn_of_absence(const char *path, const Profile *profile, const Task *task) {
    bool is_rebuilt = false;
    for (size_t i = 0; i < profile->modules.count; i++)
        is_rebuilt |= str_equal(path_name(str_of(profile->modules.items[i]->public.name)),
                                path_name(str_of(path)));
    task_warn(task, "%s: %s %s, so no samples are shown", path,
              is_rebuilt ? "has another build ID than the one in" : "did not run in",
              profile->name);
}

static bool add_shares(Listing *listing, const strata_input *input, const Profile *profile,
                       const Task *task, Error *error) {
    const ElfFile *file = input_elf_file(input);
    const strata_hot_module *module = file ? profile_module_of_file(profile, file) : NULL;
    if (module) return heat_add_by_address(listing, profile, module, error);
    /* An object has yet to be linked, so only its names can be matched. */
    if (!file || file->type == ET_REL) return add_by_name(listing, profile, task, error);
    warn_of_absence(input->path, profile, task);
    return true;
}

bool heat_add(Listing *listing, const strata_input *input, const Profile *profile, const Task *task,
              Error *error) {
    if (!add_shares(listing, input, profile, task, error)) return false;
    bool is_one_function =
        listing->sections.count && listing_next_function(listing, 0) == listing->sections.count;
    if (is_one_function && listing->shares[STRATA_PART_LINE] &&
        syntax_is_assembly(listing->syntax)) {
        mention_copies(listing, profile->functions.items, profile->functions.count);
        mention_copies(listing, profile->inlined.items, profile->inlined.count);
    }
    return !listing->arena.failed || FAIL_NO_MEMORY(error);
}
