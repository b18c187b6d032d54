/* What the text of sources says about which units are worth compiling. It reads no macros, so it
 * can be wrong either way. For one thread. */
#pragma once

#include "inputs/project/project.h"
#include "inputs/project/scan/includes.h"

/* How likely a unit is to have a function, least first. */
typedef enum {
    LIKELY_NOT,
    LIKELY_HEADER_MENTIONS,
    LIKELY_MENTIONS,
    LIKELY_HEADER_DEFINES,
    LIKELY_HEADER_DEFINES_AND_USES,
    LIKELY_INCLUDED_SOURCE_DEFINES, /* as in a unity build */
    LIKELY_SOURCE_DEFINES,
} Likelihood;

typedef struct {
    Watch *watch;
    Str word, scope; /* the function's own identifier, and the one before it */
    Str file;        /* as the user typed it, or empty */
    bool seeks_type; /* in place of a function; set it after prescan_init */
    StrMap files;
    unsigned visit;
    Buffer text, path;
    Arena arena;
} Prescan;

/* `name` is the function's readable name, and may be empty. It and `file` must outlive the
 * prescan. */
void prescan_init(Prescan *prescan, Str name, Str file, Watch *watch);
/* Whether memory has run out. */
bool prescan_has_failed(const Prescan *prescan);
/* False if it has. */
bool prescan_deinit(Prescan *prescan);

/* Whether the unit's own source seems to define the function. It reads no headers. */
bool prescan_source_defines(Prescan *prescan, const TranslationUnit *unit);
/* Rates a unit from its source and the project's files that it includes. `has_file` says whether
 * the file that the user typed is one of those. */
Likelihood prescan_rate_unit(Prescan *prescan, const TranslationUnit *unit, bool *has_file);
/* Adds the paths of a unit's source, and of the project's files that it includes. They last as long
 * as the prescan. False if a macro names one, which it can't follow. */
bool prescan_add_files(Prescan *prescan, const TranslationUnit *unit, Words *paths);
/* What one file asks for. It lasts as long as the prescan. */
SourceIncludes prescan_includes(Prescan *prescan, const char *path);
/* Whether a unit includes a file that seems to define the name, and that no unit which this was
 * asked of before includes. */
bool prescan_has_new_definition(Prescan *prescan, const TranslationUnit *unit);
