/* From a target to the units and functions that answer to it, and from those to a listing. */
#pragma once

#include "inputs/project/request.h"
#include "inputs/project/unit_pool.h"

/* Builds hold mappings and descriptors, so only this many stay open between the search and the
 * listing. The others are read from the cache again. */
#define MAX_KEPT_BUILDS 8

/* A function of one unit. */
typedef struct {
    Function function; /* with strings of its own */
    Str key;           /* what is matched: a name, or the text of an identity */
    size_t unit, sequence;
    bool is_inlined_away, is_chosen;
} SearchHit;

typedef struct {
    const Project *project;
    BuildRequest *request;
    Target target;
    UnitPool pool;
    bool is_defined;         /* the text of some source seems to define the function */
    bool may_choose_objects; /* for the search alone, though the view can't come from them */

    pthread_mutex_t lock; /* over all that follows, while a pool runs */
    ARRAY(SearchHit) hits;
    StrMap seen; /* the keys of the hits that don't match, which serve only as suggestions */
    MatchRank best;
    bool best_has_code;
    ObjectUse objects_used; /* the widest under which an object gave a hit */
    Build *builds[MAX_KEPT_BUILDS];
    size_t build_count;
    Arena arena;
} ProjectSearch;

void search_init(ProjectSearch *search, const Project *project, BuildRequest *request,
                 const Target *target);
void search_deinit(ProjectSearch *search);

/* Whether a view has the very functions that an object has. */
static inline bool view_lists_as_object(strata_view view) {
    return view == STRATA_VIEW_ASM || view == STRATA_VIEW_MACHINE || view == STRATA_VIEW_REMARKS;
}

/* Says which of the project's objects are to be searched in place of a compile from now on.
 * `is_unlikely` says that the units' text has no sign of what is sought. */
void search_choose_objects(ProjectSearch *search, bool is_unlikely);

/* Each leaves in `hits` what to show, in order: at least one. */
bool search_for_name(ProjectSearch *search, Error *error);
bool search_for_line(ProjectSearch *search, Error *error);

bool search_for_identity(ProjectSearch *search, const Identity *wanted, Error *error);

/* Needs no ProjectSearch: the seeker keeps what it finds. */
bool search_for_type(const Project *project, BuildRequest *request, const TypeSeeker *seeker,
                     Error *error);

/* Adds the hits to a listing. */
bool search_show(ProjectSearch *search, Listing *listing, Error *error);
/* Adds the whole of a project that has one unit. */
bool show_only_unit(const Project *project, BuildRequest *request, Listing *listing, Error *error);

/* Runs the pool's job on the units that are likeliest to have a function, until it is found. `name`
 * is readable. `file` is as a person would type it, or empty. */
bool search_likeliest_units(ProjectSearch *search, Str name, Str file, Error *error);
/* Takes `f.constprop.0` to `f`, and a mangled name to its readable form. */
Str search_readable_name(Str symbol, Arena *arena);

/* Records a hit, with a copy of its strings. A pool's job may call it on any thread. */
void search_add(ProjectSearch *search, SearchHit hit, MatchRank rank);
/* Takes the build if there is room. Fails if memory ran out in it. */
bool search_keep_build(ProjectSearch *search, Build **build, Error *error);
/* Puts the hits in the order of their units, whichever thread came first. */
void search_sort(ProjectSearch *search);
