/* A profile as the library sees it: locations (addresses with their frames and samples, as in
 * pprof), and the totals that they add up to. resolve.c, flame.c and totals.c build it, in that
 * order. */
#pragma once

#include "object/object.h"
#include "profile/recording.h"

typedef struct strata_profile Profile;
typedef strata_flame_box FlameBox;

/* Each of these begins with its public part, so that one pointer stands for both. */

typedef struct {
    strata_hot_module public;
    Str build_id; /* these two are of `public.path` */
    FileIdentity identity;
    bool is_doubtful; /* that file may be another build than ran, and no build ID can tell */
    uint32_t index;
    uint64_t weight;
} HotModule;

typedef struct {
    strata_hot_function public;
    uint32_t number; /* in order of creation */
    bool is_inlined;
    bool has_foreign_source; /* the debug information gives its code to another function */
    uint64_t weight, own_weight, total_weight;
    uint64_t hottest_weight; /* at `public.address` */
} HotFunction;

typedef struct {
    HotFunction *function;
    const char *file; /* NULL if unknown; equal paths are one pointer */
    uint32_t line;
    strata_source_state source_state;
} LocationFrame;

typedef struct {
    strata_hot_line public;
    uint64_t weight;
    uint64_t hottest_weight; /* of the location that `public.function` is from */
    /* That location's innermost frame, if it is a library's that was inlined here; else NULL. */
    const LocationFrame *library;
} HotLine;

typedef ARRAY(HotLine) HotLines;

typedef struct {
    uint64_t address;            /* in the module's file */
    uint64_t samples, weight;    /* none if it is only a call in a chain */
    const LocationFrame *frames; /* innermost first; there is at least one */
    uint32_t depth;
    uint32_t recorded; /* its index in the recording's addresses */
} ProfileLocation;

static inline HotFunction *location_host(const ProfileLocation *location) {
    return location->frames[location->depth - 1].function;
}

struct strata_profile {
    const char *name;           /* for messages */
    const char **debug_folders; /* ends in NULL */
    bool copy_files;
    ARRAY(strata_event) events;
    uint64_t period;       /* of every sample, or 0 if they differ */
    double typical_period; /* the mean, with each period weighed by itself */
    bool has_chains;
    ARRAY(HotModule *) modules;
    ARRAY(HotFunction *) functions, inlined;
    HotLines lines; /* the innermost */
    ARRAY(ProfileLocation) locations;
    ARRAY(FlameBox) boxes;
    Arena arena;
};

/* The percentage of the profile that a weight is. */
static inline double profile_share(const Profile *profile, uint64_t weight) {
    return 100 * (double)weight / (double)MAX(profile->events.items[0].weight, 1);
}

/* Adds the locations, functions and modules of one of a recording's events. */
bool profile_resolve(Profile *profile, const Recording *recording, uint32_t event, const char *path,
                     const Task *task, Error *error);
/* Adds the boxes, and each function's `total_weight`. */
bool profile_build_flame(Profile *profile, const Recording *recording, uint32_t event,
                         Error *error);
/* Adds up the locations, adds the lines, and sorts everything. */
bool profile_add_totals(Profile *profile, Error *error);

/* Which line the samples in an inlined call go to. */
typedef enum {
    LINES_INNERMOST,
    LINES_OWN, /* those in a library's function go to the user's line that called it */
} LineChoice;

/* Adds up the locations by source line, into an empty array, hottest first. False when memory runs
 * out. */
bool profile_add_up_lines(const Profile *profile, LineChoice choice, HotLines *lines);

/* Whether a file is the build that ran as a module, and the module that it is, or NULL. */
bool profile_module_is_file(const HotModule *module, const ObjectFile *file);
const strata_hot_module *profile_module_of_file(const Profile *profile, const ObjectFile *file);

/* Appends the line that flame-graph tools take for the stack that ends in a box, if it has any
 * samples of its own. */
void profile_fold_box(const Profile *profile, uint32_t box, Buffer *out);
