/* Whether a unit's object is up to date with its source, its headers and its command. When in doubt
 * it is not. Nothing here runs a program, or writes outside the cache. */
#pragma once

#include "inputs/binary/binary.h"
#include "inputs/project/scan/prescan.h"

typedef enum {
    OBJECT_MISSING,
    OBJECT_STALE,
    /* It is newer than its sources and its command, but nothing says which command made it. That is
     * enough for a user who asks for what was built, and no more. */
    OBJECT_PRESUMED,
    OBJECT_FRESH,
} ObjectState;

typedef struct {
    ObjectState state;
    const char *path;  /* normal and absolute; NULL if the command writes no object */
    const char *name;  /* the path as the user would type it */
    const char *cause; /* why it is stale: "src/a.h has changed" */
    FileIdentity identity;
    bool is_for_lto;
    bool has_code;       /* gcc puts none in an object for LTO, unless told to */
    bool is_program;     /* the command compiled and linked at once */
    bool has_debug_info; /* that says all that ours would, and names the same files */
    Binary *binary;      /* unless it is stale, a program, or left without code by LTO */
} BuiltObject;

static inline void built_object_deinit(BuiltObject *object) {
    binary_destroy(object->binary);
}

/* Looks at each file once, however many units read it. It does not see later changes, so it lasts
 * for one request. Safe on any thread. */
typedef struct {
    Project *project;
    pthread_mutex_t lock;
    StrMap identities;
    Arena arena;
    pthread_mutex_t prescan_lock;
    Prescan prescan;
} FreshnessChecker;

void freshness_checker_init(FreshnessChecker *checker, Project *project);
void freshness_checker_deinit(FreshnessChecker *checker);

/* Fills in `object`, with its text in the arena. Running out of memory marks the arena. */
void freshness_check(FreshnessChecker *checker, const TranslationUnit *unit, BuiltObject *object,
                     Arena *arena);

/* Fails with the reason why `object` can't stand for the unit's code. The status is STRATA_SYSTEM
 * unless it is stale. */
bool built_object_refuse(const BuiltObject *object, const TranslationUnit *unit, Error *error);
/* The same for any built file. */
bool fail_out_of_date(const char *name, const char *cause, Error *error);

/* A path as the user would type it. NULL when memory runs out. */
const char *path_as_typed(const char *path, Arena *arena);
