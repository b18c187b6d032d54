/* From a target to the units and functions that answer to it, and from those to a listing. */
#pragma once

#include "inputs/project/survey.h"

/* Builds hold mappings and descriptors, so only so many are kept from finding to showing. The cache
 * has the others. */
#define MAX_KEPT_BUILDS 8

/* A function of one unit. */
typedef struct {
    Function function; /* with strings of its own */
    Str key;           /* what the target is matched against */
    size_t unit, sequence;
    bool is_inlined_away, is_chosen;
    Digest code; /* equal for copies that compiled alike */
} Find;

typedef struct {
    Request *request;
    Target target;
    Survey survey;

    pthread_mutex_t lock; /* over all that follows, while a survey runs */
    ARRAY(Find) finds;
    StrMap seen; /* the keys of the finds that don't match, which serve only as suggestions */
    MatchRank best;
    bool best_has_code;
    Build *builds[MAX_KEPT_BUILDS];
    size_t build_count;
    Arena arena;
} Search;

void search_init(Search *search, Request *request, const Target *target);
void search_deinit(Search *search);

/* Each leaves in `finds` what to show, in order: at least one. */
bool search_for_name(Search *search, Error *error);
bool search_for_line(Search *search, Error *error);

/* Adds the finds to a listing. */
bool search_show(Search *search, Listing *listing, Error *error);
/* Adds the whole of a project that has one unit. */
bool show_only_unit(Request *request, Listing *listing, Error *error);

/* For the two kinds of search, on any thread. */
void search_add(Search *search, Find find, MatchRank rank);
/* Takes the build if there is room. Fails if memory ran out in it. */
bool search_keep_build(Search *search, Build **build, Error *error);
/* Puts the finds in the order of their units, whichever thread came first. */
void search_sort(Search *search);

/* For Find.code. Zero if the view has no assembly. */
Digest build_digest_code(Build *build, const char *symbol);
