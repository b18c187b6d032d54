/* Which line of a function's source in one build is which in another, after an edit may have moved
 * them. Where both texts can be read, they are compared. Otherwise the evidence is the code itself:
 * the lines and columns that instructions came from make a pattern, which moves with the text. */
#pragma once

#include "base/text/source.h"
#include "reports/diff/alignment.h"

/* The alignments of pairs of files, which many functions may share. A zeroed one is empty. */
typedef struct {
    SourceFiles sources;
    Map by_paths;
    Arena arena; /* `failed` says that memory ran out */
} TextAlignments;

void text_alignments_deinit(TextAlignments *texts);

typedef struct {
    TextAlignments *texts;
    const Listing *listings[SIDE_COUNT];
    Map columns[SIDE_COUNT];       /* by file and line: a bit for each column that has code */
    const char *homes[SIDE_COUNT]; /* the file of the function itself, which may be renamed */
} LineMap;

/* False when memory runs out. Deinit it either way. */
bool line_map_init(LineMap *map, TextAlignments *texts, const Listing *const listings[SIDE_COUNT],
                   const uint32_t sections[SIDE_COUNT]);
void line_map_deinit(LineMap *map);

/* How sure it is that two positions are on the same line of the source: 0 if they are not, or if
 * nothing says so, and more for more evidence. */
unsigned line_map_fit(LineMap *map, const Position *before, const Position *after);
