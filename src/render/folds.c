#include "render/folds.h"

/* Regions that lie deeper fold only with one around them. */
#define MAX_FOLD_DEPTH 64

/* What holds no code starts folded, and so does each pass, to make a list of them. */
static bool starts_folded(const Listing *listing, uint32_t first, uint32_t end) {
    if (listing->view == STRATA_VIEW_PASSES) return true;
    bool has_data = false;
    for (uint32_t i = first; i < end; i++) {
        strata_line_kind kind = listing->lines.items[i].kind;
        if (kind == STRATA_LINE_INSTRUCTION || kind == STRATA_LINE_SOURCE) return false;
        has_data |= kind == STRATA_LINE_DATA || kind == STRATA_LINE_DIRECTIVE;
    }
    return has_data;
}

typedef struct {
    const Listing *listing;
    void (*visit)(void *context, LineFold fold);
    void *context;
    uint32_t next_block;
} FoldVisitor;

/* `first` may be STRATA_NONE. */
static void add_fold(const FoldVisitor *visitor, uint32_t first, uint32_t end) {
    if (first == STRATA_NONE || end <= first + 1) return;
    visitor->visit(visitor->context,
                   (LineFold){first, end - 1, starts_folded(visitor->listing, first, end)});
}

/* Lines must be asked about in order. */
static bool starts_block(FoldVisitor *visitor, uint32_t line) {
    const Block *block;
    while ((block = strata_listing_block(visitor->listing, visitor->next_block)) &&
           block->first_line < line)
        visitor->next_block++;
    return block && block->first_line == line;
}

static void fold_blocks(FoldVisitor *visitor, const Section *section) {
    const Listing *listing = visitor->listing;
    bool by_labels = section->kind == STRATA_SECTION_DATA || listing->view == STRATA_VIEW_PASSES;
    uint32_t first = section->first_line, end = first + section->line_count;
    for (uint32_t line = first; line < end; line++) {
        if (!starts_block(visitor, line) &&
            !(by_labels && listing->lines.items[line].kind == STRATA_LINE_LABEL))
            continue;
        add_fold(visitor, first, line);
        first = line;
    }
    add_fold(visitor, first, end);
}

/* Regions */

/* What a line does to the nesting. Braces that pair up within it don't count. */
typedef struct {
    uint32_t closes, opens;
    bool is_labelled;
} LineNesting;

static LineNesting nesting_of(const Listing *listing, const Line *line) {
    LineNesting nesting = {0};
    Str text = listing_text(listing, line);
    Token token = {0};
    for (uint32_t i = 0, words = 0; listing_next_token(listing, line, &i, &token);) {
        if (token.blank) continue;
        if (words++ == 0) nesting.is_labelled = kind_is_label(token.kind);
        if (token.kind != STRATA_TOKEN_MISC) continue;
        if (text.data[token.offset] == '{') nesting.opens++;
        else if (text.data[token.offset] == '}' && nesting.opens) nesting.opens--;
        else if (text.data[token.offset] == '}') nesting.closes++;
    }
    return nesting;
}

/* The first lines of an open region, and of its current block if that has a label. */
typedef struct {
    uint32_t region, block;
} OpenRegion;

/* A region's fold leaves its closing line in sight, which may open the next: `} else {`. False if
 * the section has no region. */
static bool fold_regions(const FoldVisitor *visitor, const Section *section) {
    OpenRegion open[MAX_FOLD_DEPTH];
    size_t depth = 0;
    bool found = false;
    for (uint32_t line = section->first_line; line < section->first_line + section->line_count;
         line++) {
        LineNesting nesting = nesting_of(visitor->listing, &visitor->listing->lines.items[line]);
        for (; nesting.closes && depth; nesting.closes--) {
            if (--depth >= MAX_FOLD_DEPTH) continue;
            add_fold(visitor, open[depth].block, line);
            add_fold(visitor, open[depth].region, line);
            found = true;
        }
        if (nesting.is_labelled && !nesting.opens && depth && depth <= MAX_FOLD_DEPTH) {
            add_fold(visitor, open[depth - 1].block, line);
            open[depth - 1].block = line;
        }
        for (uint32_t i = 0; i < nesting.opens; i++, depth++)
            if (depth < MAX_FOLD_DEPTH)
                open[depth] =
                    (OpenRegion){i + 1 == nesting.opens ? line : STRATA_NONE, STRATA_NONE};
    }
    return found;
}

void folds_visit(const Listing *listing, void (*visit)(void *context, LineFold fold),
                 void *context) {
    FoldVisitor visitor = {listing, visit, context, 0};
    bool has_braces =
        listing->syntax == STRATA_SYNTAX_GENERIC && listing->view != STRATA_VIEW_PASSES;
    for (size_t i = 0; i < listing->sections.count; i++)
        if (!has_braces || !fold_regions(&visitor, &listing->sections.items[i]))
            fold_blocks(&visitor, &listing->sections.items[i]);
}
