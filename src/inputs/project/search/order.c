/* The order in which to compile units when looking for a function: those whose sources seem to
 * define it come first, and the search stops as soon as it can. */
#include "inputs/project/search/search.h"

#include "base/system/parallel.h"
#include "inputs/project/scan/crates.h"

/* Every unit whose source seems to define the name is compiled, since two of them make it
 * ambiguous. In the lower tiers, the first to have its code settles it. */
static bool search_tier(ProjectSearch *search, const UnitNumbers *units, Likelihood tier,
                        Error *error) {
    search_choose_objects(search, tier == LIKELY_NOT);
    size_t batch = tier >= LIKELY_INCLUDED_SOURCE_DEFINES ? units->count : 1;
    for (size_t done = 0; done < units->count;
         done += batch, batch = MIN(2 * batch, 4 * (size_t)parallel_core_count())) {
        batch = MIN(batch, units->count - done);
        if (!unit_pool_run(&search->pool, units->items + done, batch, error)) return false;
        bool is_used_here = tier == LIKELY_HEADER_DEFINES_AND_USES;
        if (search->best >= MATCH_UNQUALIFIED && (search->best_has_code || !is_used_here)) break;
    }
    return true;
}

/* Whether the units of the tiers below this one can be left alone. */
static bool is_settled(const ProjectSearch *search, Likelihood tier) {
    if (search->best >= MATCH_UNQUALIFIED) return true;
    if (tier >= LIKELY_INCLUDED_SOURCE_DEFINES) return search->pool.failed > 0;
    return tier == LIKELY_MENTIONS && (search->best > MATCH_NONE || search->is_defined);
}

/* Sorts the units into tiers. If any of them has the file that the target names, those that don't
 * are left out. */
static bool rate_units(Prescan *prescan, const TranslationUnits *units, UnitNumbers *tiers) {
    bool any_has_file = false;
    for (size_t i = 0; i < units->count; i++) {
        bool has_file;
        Likelihood tier = prescan_rate_unit(prescan, &units->items[i], &has_file);
        if (has_file && !any_has_file)
            for (Likelihood other = LIKELY_NOT; other <= LIKELY_SOURCE_DEFINES; other++)
                tiers[other].count = 0;
        any_has_file |= has_file;
        if (has_file == any_has_file && !array_push(&tiers[tier], i)) return false;
    }
    return true;
}

/* Finds the units whose own source seems to define the name. It follows no includes: that takes
 * time, and most functions are found without it. */
static bool find_defining_sources(Prescan *prescan, const TranslationUnits *units,
                                  UnitNumbers *top) {
    for (size_t i = 0; i < units->count; i++)
        if (prescan_source_defines(prescan, &units->items[i]) && !array_push(top, i)) return false;
    return true;
}

static bool search_units(ProjectSearch *search, Str name, Prescan *prescan, UnitNumbers *tiers,
                         Error *error) {
    const TranslationUnits *units = &search->project->units;
    bool has_crates = project_has_crates(search->project);
    bool is_rated = has_crates || prescan->file.size > 0;
    if (!(has_crates
              ? crates_rate_units(search->project, (CrateQuery){name, .file = prescan->file}, tiers)
          : is_rated ? rate_units(prescan, units, tiers)
                     : find_defining_sources(prescan, units, &tiers[LIKELY_SOURCE_DEFINES])))
        return FAIL_NO_MEMORY(error);
    for (int tier = LIKELY_SOURCE_DEFINES; tier >= LIKELY_NOT; tier--) {
        search->is_defined |= tier >= LIKELY_HEADER_DEFINES && tiers[tier].count;
        if (!search_tier(search, &tiers[tier], (Likelihood)tier, error)) return false;
        if (is_settled(search, (Likelihood)tier)) break;
        if (!is_rated && !rate_units(prescan, units, tiers)) return FAIL_NO_MEMORY(error);
        is_rated = true;
    }
    return !search->arena.failed || FAIL_NO_MEMORY(error);
}

bool search_likeliest_units(ProjectSearch *search, Str name, Str file, Error *error) {
    Prescan prescan;
    prescan_init(&prescan, name, file, search->project->session.watch);
    UnitNumbers tiers[LIKELY_SOURCE_DEFINES + 1] = {0};
    bool searched = search_units(search, name, &prescan, tiers, error);
    for (size_t i = 0; i < COUNT_OF(tiers); i++) array_deinit(&tiers[i]);
    return (prescan_deinit(&prescan) || FAIL_NO_MEMORY(error)) && searched;
}
