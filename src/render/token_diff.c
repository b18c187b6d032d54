#include "render/token_diff.h"

#include "base/hash.h"
#include "base/sequence.h"

typedef struct TokenDiffSide TokenDiffSide;

void token_diff_init(TokenDiff *diff, const Listing *before, const Listing *after) {
    *diff = (TokenDiff){.sides = {{.listing = before}, {.listing = after}}};
    for (TokenDiffSide *side = diff->sides; side < diff->sides + 2; side++) {
        size_t count = side->listing->lines.count;
        side->partners = malloc((count + 1) * sizeof *side->partners);
        diff->failed |= !side->partners;
        for (size_t i = 0; side->partners && i < count; i++) side->partners[i] = STRATA_NONE;
    }
}

void token_diff_deinit(TokenDiff *diff) {
    for (TokenDiffSide *side = diff->sides; side < diff->sides + 2; side++) {
        free(side->partners);
        array_deinit(&side->changed);
        array_deinit(&side->keys);
    }
    array_deinit(&diff->matches);
}

void token_diff_add_row(TokenDiff *diff, uint32_t before, uint32_t after) {
    if (diff->failed || before == STRATA_NONE || after == STRATA_NONE) return;
    diff->sides[0].partners[before] = after;
    diff->sides[1].partners[after] = before;
}

/* Which of the names that its line defines a link points to, as for a function's parameters. */
static size_t definition_rank(const Listing *listing, const Link *link) {
    size_t first = listing_first_link_from(listing, 0, link->definition_line), rank = 0;
    for (size_t i = first; i < listing->links.count; i++) {
        const Link *other = &listing->links.items[i];
        if (other->line != link->definition_line || other->offset >= link->definition_offset) break;
        rank += other->definition_line == other->line && other->definition_offset == other->offset;
    }
    return rank;
}

/* A name whose definition has a row on both sides is known by that row. */
static uint64_t key_of(const TokenDiff *diff, size_t side, const Link *link, Str text) {
    uint32_t definition = link ? link->definition_line : STRATA_NONE;
    uint32_t partner =
        definition == STRATA_NONE ? STRATA_NONE : diff->sides[side].partners[definition];
    if (partner == STRATA_NONE) return hash_str(text);
    return hash_combine(side ? partner : definition,
                        definition_rank(diff->sides[side].listing, link));
}

/* Starts with all the line's tokens as changed. */
static void read_line(TokenDiff *diff, size_t which, uint32_t index) {
    TokenDiffSide *side = &diff->sides[which];
    const Listing *listing = side->listing;
    const Line *line = &listing->lines.items[index];
    uint32_t next_link = (uint32_t)listing_first_link_from(listing, 0, index), next_token = 0;
    for (Token token = {0}; listing_next_token(listing, line, &next_token, &token);) {
        Str text = str_trim(token_text(listing_text(listing, line), token));
        const Link *link;
        while ((link = strata_listing_link(listing, next_link)) && link->line == index &&
               link->offset < token.offset)
            next_link++;
        if (link && (link->line != index || link->offset != token.offset)) link = NULL;
        if (text.size)
            diff->failed |= !array_push(&side->changed, token) ||
                            !array_push(&side->keys, key_of(diff, which, link, text));
    }
}

static void drop_matched_tokens(TokenDiff *diff) {
    Tokens *before = &diff->sides[0].changed, *after = &diff->sides[1].changed;
    size_t before_kept = 0, after_kept = 0, next = 0;
    for (size_t i = 0; i <= before->count; i++) {
        size_t match = i < before->count ? diff->matches.items[i] : after->count;
        if (match == SEQUENCE_UNMATCHED) {
            before->items[before_kept++] = before->items[i];
            continue;
        }
        while (next < match) after->items[after_kept++] = after->items[next++];
        next++;
    }
    before->count = before_kept;
    after->count = after_kept;
}

static bool match_tokens(TokenDiff *diff) {
    const TokenDiffSide *before = &diff->sides[0], *after = &diff->sides[1];
    return array_reserve(&diff->matches, before->keys.count + 1) &&
           sequence_match((Sequence){before->keys.items, (uint32_t)before->keys.count},
                          (Sequence){after->keys.items, (uint32_t)after->keys.count},
                          diff->matches.items);
}

const Tokens *token_diff_find(TokenDiff *diff, size_t side, uint32_t line) {
    for (size_t i = 0; i < 2; i++) diff->sides[i].changed.count = diff->sides[i].keys.count = 0;
    if (!diff->failed && diff->sides[side].partners[line] != STRATA_NONE) {
        read_line(diff, side, line);
        read_line(diff, !side, diff->sides[side].partners[line]);
        diff->failed = diff->failed || !match_tokens(diff);
        if (!diff->failed) drop_matched_tokens(diff);
    }
    return &diff->sides[side].changed;
}
