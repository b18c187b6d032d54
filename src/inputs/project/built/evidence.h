/* What is known of one unit's object, as the files that judge it share it. Each `find` gives a
 * cause for the object to be stale, or NULL. Running out of memory marks the arena. */
#pragma once

#include "inputs/project/built/freshness.h"
#include "inputs/project/built/record.h"
#include "symbolize/provenance.h"

typedef struct {
    FreshnessChecker *checker;
    const TranslationUnit *unit;
    BuiltObject *object;
    Arena *arena;
    UnitCommand command;
    Words flags;         /* those of the command that shape the code */
    OutputRecord record; /* with no recipe unless a build system knows the object */
    bool has_provenance;
    Provenance provenance;
} ObjectEvidence;

/* What the object's debug information says. It is read on first use, and may be empty. */
const Provenance *evidence_provenance(ObjectEvidence *evidence);

/* command_check.c. Lowers the object's state to OBJECT_PRESUMED if the evidence is thin. */
const char *find_other_command(ObjectEvidence *evidence);
/* input_check.c */
const char *find_changed_input(ObjectEvidence *evidence);
