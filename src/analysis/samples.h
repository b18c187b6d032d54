/* Puts a profile's samples on a finished listing, as the shares of its lines, blocks and loops.
 *
 * A source line has a share in each copy of it: in each function, and in each call that was inlined
 * there. So a copy that did not run has none, however hot the others are. */
#pragma once

#include "analysis/same_code.h"
#include "analysis/shares.h"
#include "profile/profile.h"

/* For a listing of a binary that ran as `module`. */
bool samples_add_by_address(Listing *listing, const Profile *profile,
                            const strata_hot_module *module, Error *error);

/* If the listing is of one function, notes the shares of its clones and inlined copies. */
void samples_note_copies(Listing *listing, const Profile *profile);

/* ---- The steps, for code that was compiled anew ---- */

typedef struct {
    Listing *listing;
    const Profile *profile;
    uint32_t *owners; /* for each position, the first section of its function, or STRATA_NONE */
    /* For each section that starts a function: its source lines add up its instructions' shares.
     * Otherwise they have what was credited to them by name. */
    bool *is_by_instruction;
    Map copies;  /* the key of a copy of a source line, to its share in SHARE_UNITS */
    Arena arena; /* `failed` is set when memory runs out */
} SampleTally;

/* If it fails, nothing is left to free. */
bool tally_init(SampleTally *tally, Listing *listing, const Profile *profile, Error *error);
/* Adds up the source lines, blocks and loops, and frees the tally. */
bool tally_finish(SampleTally *tally, Error *error);

/* What a section of fresh code stands for in a profile. */
typedef struct {
    const HotFunction *hottest; /* NULL if it did not run */
    const char *moved_file;     /* if not NULL, some samples got no line since this file differs */
} SectionSamples;

/* samples_by_name.c: gives shares to functions and source lines, but not to instructions.
 * `sections` has a zeroed slot for each. */
void tally_credit_by_name(SampleTally *tally, SectionSamples *sections);
/* Gives the function at `section` the shares of `ran`, whose code `match` found it to be. */
void tally_credit_same_code(SampleTally *tally, size_t section, const Listing *ran,
                            const CodeMatch *match);

/* Credits the source lines of a location's innermost `depth` frames, in the function that starts
 * at `section`. */
void tally_credit_frames(SampleTally *tally, uint32_t section, const ProfileLocation *location,
                         uint32_t depth);
