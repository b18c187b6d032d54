/* Groups machine loops by the statement that they were made of. */
#include "analysis/loops/loops.h"

#include "base/map.h"
#include "names/target.h"

/* Gives each machine loop its source loop, and counts the members of each. */
static bool group(SourceLoops *loops) {
    const Listing *listing = loops->listing;
    Map by_statement = {0};
    size_t section = 0, next = listing_next_function(listing, 0);
    bool whole = true;
    for (uint32_t i = 0; whole && i < listing->loops.count; i++) {
        const Loop *loop = &listing->loops.items[i];
        while (next < listing->sections.count &&
               listing->sections.items[next].first_line <= loop->first_line) {
            section = next;
            next = listing_next_function(listing, next);
        }
        uint64_t key = loop->statement == STRATA_NONE ? (uint64_t)STRATA_NONE << 32 | i
                                                      : (uint64_t)section << 32 | loop->statement;
        bool added;
        MapValue *index = map_insert(&by_statement, key, &added);
        SourceLoop first = {loop->statement, (uint32_t)section, .main = i, .is_innermost = true};
        whole = index && (!added || array_push(&loops->all, first));
        if (!whole) break;
        if (added) index->number = loops->all.count - 1;
        loops->of_loop[i] = (uint32_t)index->number;
        loops->all.items[index->number].loop_count++;
    }
    map_deinit(&by_statement);
    return whole;
}

/* Of a statement's machine loops, the one that ranks highest does most of the work. */
static uint64_t rank_as_main(const Loop *loop) {
    uint64_t by_role = loop->role == STRATA_ROLE_VECTOR_BODY ? 2 : loop->role == STRATA_ROLE_PLAIN;
    return by_role << 32 | (loop->summary ? loop->summary->instructions : 0);
}

static void add_member(SourceLoops *loops, uint32_t index) {
    const Loop *all = loops->listing->loops.items, *loop = &all[index];
    SourceLoop *source = &loops->all.items[loops->of_loop[index]];
    source->has_vector_body |= loop_is_vector(loop) || loop->role == STRATA_ROLE_SCALAR_VERSION;
    if (rank_as_main(loop) > rank_as_main(&all[source->main])) source->main = index;
    if (loop->parent != STRATA_NONE && loops->of_loop[loop->parent] != loops->of_loop[index])
        loops->all.items[loops->of_loop[loop->parent]].is_innermost = false;
}

bool source_loops_init(SourceLoops *loops, const Listing *listing) {
    *loops = (SourceLoops){.listing = listing};
    size_t count = listing->loops.count;
    if (count == 0) return true;
    loops->of_loop = arena_new(&loops->arena, uint32_t, count);
    uint32_t *members = arena_new(&loops->arena, uint32_t, count);
    if (!loops->of_loop || !members || !group(loops)) return false;

    /* Each source loop's run of `members` is filled from its end. */
    uint32_t *end = members;
    for (size_t i = 0; i < loops->all.count; i++)
        loops->all.items[i].loops = end += loops->all.items[i].loop_count;
    for (uint32_t i = (uint32_t)count; i-- > 0;)
        members[--loops->all.items[loops->of_loop[i]].loops - members] = i;
    for (uint32_t i = 0; i < count; i++) add_member(loops, i);
    return true;
}

void source_loops_deinit(SourceLoops *loops) {
    array_deinit(&loops->all);
    arena_deinit(&loops->arena);
}

static bool is_at(const Position *position, Str file, uint32_t line) {
    return position && position->line == line && file_answers_to(str_of(position->file), file);
}

/* Whether a block has code from a line of the function that a statement is in. */
static bool has_code_from(const Listing *listing, const Block *block, const Position *statement,
                          Str file, uint32_t line) {
    for (uint32_t i = block->first_line; i < block->first_line + block->line_count; i++) {
        const Line *instruction = &listing->lines.items[i];
        if (instruction->kind != STRATA_LINE_INSTRUCTION) continue;
        const Position *at = strata_listing_position(listing, instruction->position);
        while (at && at->caller != statement->caller)
            at = strata_listing_position(listing, at->caller);
        if (is_at(at, file, line)) return true;
    }
    return false;
}

/* Finds the last statement above a line, among the loops that have code from it. Code that was
 * moved out of an inner loop leaves its line in the outer one too. */
static const Position *find_enclosing(const SourceLoops *loops, Str file, uint32_t line) {
    const Listing *listing = loops->listing;
    const Position *best = NULL;
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        if (block->loop == STRATA_NONE) continue;
        const Position *statement =
            strata_listing_position(listing, listing->loops.items[block->loop].statement);
        if (statement && statement->line < line && (!best || statement->line > best->line) &&
            has_code_from(listing, block, statement, file, line))
            best = statement;
    }
    return best;
}

static bool add_those_at(const SourceLoops *loops, Str file, uint32_t line, SourceLoopList *found) {
    for (size_t i = 0; i < loops->all.count; i++) {
        const SourceLoop *loop = &loops->all.items[i];
        if (is_at(strata_listing_position(loops->listing, loop->statement), file, line) &&
            !array_push(found, loop))
            return false;
    }
    return true;
}

static bool is_inlined_at(const Listing *listing, uint32_t statement, Str file, uint32_t line) {
    const Position *at = strata_listing_position(listing, statement);
    while (at && (at = strata_listing_position(listing, at->caller)))
        if (is_at(at, file, line)) return true;
    return false;
}

/* A line such as `a.iter().sum()` or `std::fill(...)` has loops, but their statements are in the
 * library. */
static bool add_those_inlined_at(const SourceLoops *loops, Str file, uint32_t line,
                                 SourceLoopList *found) {
    for (size_t i = 0; i < loops->all.count; i++) {
        const SourceLoop *loop = &loops->all.items[i];
        if (loop->is_innermost && is_inlined_at(loops->listing, loop->statement, file, line) &&
            !array_push(found, loop))
            return false;
    }
    return true;
}

bool source_loops_find(const SourceLoops *loops, Str file, uint32_t line, SourceLoopList *found) {
    size_t count = found->count;
    if (!add_those_at(loops, file, line, found)) return false;
    if (found->count == count && !add_those_inlined_at(loops, file, line, found)) return false;
    const Position *enclosing = found->count == count ? find_enclosing(loops, file, line) : NULL;
    return !enclosing || add_those_at(loops, file, enclosing->line, found);
}

const Note *loop_next_remark(const Listing *listing, uint32_t loop, const Note *previous) {
    uint32_t header = listing->loops.items[loop].header;
    size_t i = previous ? (size_t)(previous - listing->notes.items) + 1
                        : listing_first_note_from(listing, header);
    for (; i < listing->notes.count && listing->notes.items[i].line == header; i++) {
        const Note *note = &listing->notes.items[i];
        if (note->loop == loop && note->kind != STRATA_NOTE_PLAIN) return note;
    }
    return NULL;
}
