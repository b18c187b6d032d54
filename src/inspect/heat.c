/* Puts a profile's samples on a listing.
 *
 * In a binary that was profiled, they go by address. Anything else was compiled anew, so they go by
 * function and source line, and reach its instructions only if those are the ones that ran. */
#include "base/hash.h"
#include "base/path.h"
#include "base/range_map.h"
#include "binary/binary.h"
#include "inspect/measure.h"
#include "listing/names.h"

#include <inttypes.h>
#include <stdio.h>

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

static double share_of_lines(const Listing *listing, uint32_t first, uint32_t count) {
    double share = 0;
    for (uint32_t i = first; i < first + count; i++) share += listing->shares[STRATA_PART_LINE][i];
    return share;
}

static void total_blocks_and_loops(Listing *listing) {
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        double share = share_of_lines(listing, block->first_line, block->line_count);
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
            share_of_lines(listing, section->first_line, section->line_count);
    }
}

static bool add_by_address(Listing *listing, const Profile *profile,
                           const strata_hot_module *module, Error *error) {
    Heat heat;
    if (!heat_init(&heat, listing, profile)) return FAIL_NO_MEMORY(error);
    credit_addresses(&heat, module);
    return heat_finish(&heat, true, error);
}

void hot_code_deinit(HotCode *code) {
    for (size_t i = 0; code->inputs && i < code->profile->modules.count; i++)
        strata_input_destroy(code->inputs[i]);
    free((void *)code->inputs);
}

/* NULL for an input that is no binary. */
static const ElfFile *file_of(const strata_input *input) {
    return input->kind == &binary_input ? binary_file(input->state) : NULL;
}

/* The file may have been linked again since the profile was read. */
static bool check_build(const strata_input *input, const HotModule *module, Error *error) {
    const ElfFile *file = file_of(input);
    return (file && profile_module_is_file(module, file)) ||
           FAIL(error, STRATA_BAD_INPUT, "%s: is no longer the build that ran", input->path);
}

Listing *hot_code_view(HotCode *code, const strata_hot_function *function, const Task *task,
                       Error *error) {
    const Profile *profile = code->profile;
    if (!code->inputs)
        code->inputs = (strata_input **)calloc(profile->modules.count, sizeof(void *));
    if (!code->inputs) {
        error_set_no_memory(error);
        return NULL;
    }
    const HotModule *module = (const HotModule *)function->module;
    strata_input **input = &code->inputs[module->index];
    strata_input_options options = {sizeof options, .debug_folders = profile->debug_folders,
                                    .copy_files = profile->copy_files};
    if (!*input) *input = strata_input_create(function->module->path, &options, task, error);
    if (!*input || !check_build(*input, module, error)) return NULL;
    char target[sizeof "0x0123456789abcdef"];
    snprintf(target, sizeof target, "0x%" PRIx64, function->address);
    Listing *listing = strata_input_view(*input, target, NULL, task, error);
    if (listing && add_by_address(listing, profile, function->module, error)) return listing;
    strata_listing_destroy(listing);
    return NULL;
}

/* The next instruction at or after `index` that does something, or `end`. */
static uint32_t next_instruction(const Listing *listing, uint32_t index, uint32_t end) {
    for (; index < end; index++) {
        const Line *line = &listing->lines.items[index];
        if (line->flags & LINE_MACHINE && !(line->traits & TRAIT_PADDING)) break;
    }
    return index;
}

static uint32_t function_end(const Listing *listing, size_t section) {
    const Section *last = &listing->sections.items[listing_next_function(listing, section) - 1];
    return last->first_line + last->line_count;
}

/* What of an instruction's text is the same in every syntax. */
typedef struct {
    uint64_t registers; /* a bit for each family */
    bool is_avx;
} Outline;

static Outline outline_of(const Listing *listing, const Line *line) {
    Outline outline = {0};
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);) {
        if (token.family) outline.registers |= 1ULL << token.family % 64;
        if (kind_is_mnemonic(token.kind))
            outline.is_avx |= str_starts_with(token_text(listing_text(listing, line), token), "v");
    }
    return outline;
}

/* A compiler and a disassembler spell one instruction differently, so these go by what it does. */
static bool is_same_instruction(const Listing *ours, const Line *a, const Listing *ran,
                                const Line *b) {
    Outline left = outline_of(ours, a), right = outline_of(ran, b);
    /* One may spell out a register that the other implies. */
    uint64_t common = left.registers & right.registers;
    return (common == left.registers || common == right.registers) && left.is_avx == right.is_avx &&
           a->flow == b->flow && a->simd == b->simd && a->vector_bits == b->vector_bits;
}

/* Copies the shares of `ran`, which is one function, if the function at `section` is the same. */
static bool copy_instruction_shares(Listing *ours, size_t section, const Listing *ran) {
    uint32_t first = ours->sections.items[section].first_line, end = function_end(ours, section);
    uint32_t at = next_instruction(ours, first, end), ran_at = 0,
             ran_end = (uint32_t)ran->lines.count;
    double *shares = ours->shares[STRATA_PART_LINE];
    for (; at < end; at = next_instruction(ours, at + 1, end)) {
        uint32_t match = next_instruction(ran, ran_at, ran_end);
        if (match == ran_end ||
            !is_same_instruction(ours, &ours->lines.items[at], ran, &ran->lines.items[match]))
            break;
        shares[at] = share_of_lines(ran, ran_at, match + 1 - ran_at);
        ran_at = match + 1;
    }
    if (at == end && next_instruction(ran, ran_at, ran_end) == ran_end) return true;
    memset(shares + first, 0, (end - first) * sizeof *shares);
    return false;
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
        if (!ran || !copy_instruction_shares(listing, i, ran))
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
    const ElfFile *file = file_of(input);
    const strata_hot_module *module = file ? profile_module_of_file(profile, file) : NULL;
    if (module) return add_by_address(listing, profile, module, error);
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
