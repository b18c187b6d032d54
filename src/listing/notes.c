/* Notes and remarks, and which line each belongs under. */
#include "analysis/summary.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/source.h"
#include "listing/draft.h"

/* A compiler may name one file by different paths in its remarks and in its code. */
static uint64_t source_line_key(const Listing *listing, uint32_t index) {
    const Position *position = strata_listing_position(listing, index);
    return position ? hash_combine(hash_str(path_name(str_of(position->file))), position->line) : 0;
}

static bool is_first_sight(Draft *draft, uint64_t key) {
    bool added = false;
    draft_check(draft, map_insert(&draft->notes_seen, key, &added));
    return added;
}

void listing_add_note(Listing *listing, uint32_t line, const char *format, ...) {
    Draft *draft = listing->draft;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    Interned *interned = draft_intern(draft, buffer_view(&text));
    draft->failed |= text.failed;
    buffer_deinit(&text);
    if (!interned ||
        !is_first_sight(draft, hash_combine(hash_combine(0, line), (uintptr_t)interned)))
        return;
    draft_push(draft, &listing->notes,
               (Note){STRATA_NOTE_PLAIN, interned->text, NULL, line, STRATA_NONE, STRATA_NONE});
}

static bool is_wanted(const Listing *listing, strata_note_kind kind, Str pass) {
    const Draft *draft = listing->draft;
    if (listing->plain && listing->view != STRATA_VIEW_REMARKS) return false;
    return draft->remark_kinds & 1U << kind &&
           (draft->remark_pass.size == 0 ||
            str_find_ignoring_case(pass, draft->remark_pass) != STR_NONE);
}

void listing_add_remark(Listing *listing, strata_note_kind kind, Str pass, Str text,
                        uint32_t position) {
    Draft *draft = listing->draft;
    if (!is_wanted(listing, kind, pass)) return;
    Interned *message = draft_intern(draft, str_trim(text)), *name = draft_intern(draft, pass);
    if (!message || !name) return;
    uint64_t key = hash_combine(source_line_key(listing, position), (uintptr_t)message);
    key = hash_combine(hash_combine(key, kind), draft->first_section);
    if (!is_first_sight(draft, key)) return;
    Note note = {kind, message->text, name->text, STRATA_NONE, position, STRATA_NONE};
    draft_push(draft, &draft->remarks, (Remark){note, draft->first_section});
}

/* Orders items by a number, and keeps equal ones as they came. */
typedef struct {
    uint64_t rank;
    size_t index;
} Ranked;

typedef ARRAY(Ranked) Ranking;

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left, *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->index, b->index);
}

/* By file and line, with the function's own file first and remarks about no place last. */
static uint64_t source_rank(const Listing *listing, uint32_t index) {
    const Position *position = strata_listing_position(listing, index);
    if (!position || position->line == 0) return UINT64_MAX;
    const Position *home =
        strata_listing_position(listing, array_last(&listing->sections)->position);
    if (home && home->file == position->file) return position->line;
    uint64_t file = 0;
    while (file < listing->files.count && listing->files.items[file] != position->file) file++;
    return (file + 1) << 32 | position->line;
}

static uint32_t add_source_line(Listing *listing, SourceFiles *sources, uint32_t index) {
    const Position *position = strata_listing_position(listing, index);
    Str text = {0};
    if (position) source_line(sources, position->file, position->line, &text);
    uint32_t line = listing_add_line(listing, str_trim(text), index);
    if (line != STRATA_NONE) listing->lines.items[line].kind = STRATA_LINE_SOURCE;
    return line;
}

size_t listing_add_remarked_source(Listing *listing) {
    Draft *draft = listing->draft;
    size_t first = draft->first_section_remark, count = draft->remarks.count - first;
    if (listing->sections.count == 0)
        listing_begin_section(listing, STRATA_SECTION_TEXT, (Str){0}, STRATA_NONE);
    if (draft->failed) return count;
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);

    Ranking order = {0};
    for (size_t i = first; i < first + count; i++)
        draft_push(draft, &order,
                   (Ranked){source_rank(listing, draft->remarks.items[i].note.position), i});
    array_sort(&order, compare_ranked);
    uint32_t line = STRATA_NONE;
    for (size_t i = 0; i < order.count; i++) {
        Note note = draft->remarks.items[order.items[i].index].note;
        if (i == 0 || order.items[i].rank != order.items[i - 1].rank)
            line = add_source_line(listing, &draft->sources,
                                   order.items[i].rank == UINT64_MAX ? STRATA_NONE : note.position);
        note.line = line;
        draft_push(draft, &listing->notes, note);
    }
    draft->remarks.count = draft->first_section_remark = first;
    draft->failed |= draft->sources.arena.failed;
    array_deinit(&order);
    return count;
}

/* Where the code of each source line is: in each function, and in any (STRATA_NONE). */
typedef struct {
    uint32_t line, loop;
    uint32_t next; /* another of the same key */
} Site;

typedef struct {
    Draft *draft;
    ARRAY(Site) sites;
    Map first_lines, loops; /* to an index in `sites` */
} SiteIndex;

static void add_site(SiteIndex *index, uint64_t key, uint32_t line, uint32_t loop) {
    bool added;
    MapValue *head =
        map_insert(loop == STRATA_NONE ? &index->first_lines : &index->loops, key, &added);
    if (!draft_check(index->draft, head) || (!added && loop == STRATA_NONE)) return;
    Site site = {line, loop, added ? STRATA_NONE : (uint32_t)head->number};
    if (draft_push(index->draft, &index->sites, site)) head->number = index->sites.count - 1;
}

/* A loop is known by the source lines of its own branches. */
static void index_block(SiteIndex *index, const Block *block, uint32_t section) {
    const Listing *listing = index->draft->listing;
    for (uint32_t i = block->first_line; i < block->first_line + block->line_count; i++) {
        const Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        for (uint32_t at = line->position; at != STRATA_NONE && !index->draft->failed;
             at = listing->positions.items[at].caller) {
            uint64_t source = source_line_key(listing, at);
            uint64_t keys[] = {hash_combine(source, section), hash_combine(source, STRATA_NONE)};
            for (size_t k = 0; k < COUNT_OF(keys); k++) {
                add_site(index, keys[k], i, STRATA_NONE);
                if (block->loop != STRATA_NONE && line->target != STRATA_NONE &&
                    !index->draft->failed)
                    add_site(index, keys[k], listing->loops.items[block->loop].header, block->loop);
            }
        }
    }
}

static bool has_packed_code(const Listing *listing, uint32_t loop) {
    const Summary *summary = listing->loops.items[loop].summary;
    return summary && summary_uses_vectors(summary);
}

/* A vectorised loop leaves a scalar one for the remainder, which the good news is not about. */
static void place_at_loops(SiteIndex *index, Note note, uint32_t first) {
    Listing *listing = index->draft->listing;
    const Site *sites = index->sites.items;
    bool only_packed = false;
    for (uint32_t i = first; i != STRATA_NONE; i = sites[i].next)
        only_packed |= note.kind == STRATA_NOTE_PASSED && has_packed_code(listing, sites[i].loop);
    for (uint32_t i = first; i != STRATA_NONE; i = sites[i].next) {
        if (only_packed && !has_packed_code(listing, sites[i].loop)) continue;
        note.line = sites[i].line;
        note.loop = sites[i].loop;
        uint64_t key = hash_combine(hash_combine(1, (uintptr_t)note.text), note.loop);
        if (is_first_sight(index->draft, key)) draft_push(index->draft, &listing->notes, note);
    }
}

static void place_remark(SiteIndex *index, const Remark *remark) {
    Listing *listing = index->draft->listing;
    Note note = remark->note;
    uint64_t source = source_line_key(listing, note.position);
    uint64_t key = hash_combine(source, remark->section);
    if (!map_find(&index->first_lines, key)) key = hash_combine(source, STRATA_NONE);
    const MapValue *first = index->sites.items ? map_find(&index->first_lines, key) : NULL;
    const MapValue *loops = first ? map_find(&index->loops, key) : NULL;
    if (loops) {
        place_at_loops(index, note, (uint32_t)loops->number);
        return;
    }
    if (first) note.line = index->sites.items[first->number].line;
    draft_push(index->draft, &listing->notes, note);
}

static void place_remarks(Draft *draft) {
    const Listing *listing = draft->listing;
    SiteIndex index = {.draft = draft};
    size_t section = 0, next = listing_next_function(listing, 0);
    for (size_t i = 0; i < listing->blocks.count; i++) {
        const Block *block = &listing->blocks.items[i];
        while (next < listing->sections.count &&
               listing->sections.items[next].first_line <= block->first_line) {
            section = next;
            next = listing_next_function(listing, next);
        }
        index_block(&index, block, (uint32_t)section);
    }
    for (size_t i = 0; i < draft->remarks.count && !draft->failed; i++)
        place_remark(&index, &draft->remarks.items[i]);
    array_deinit(&index.sites);
    map_deinit(&index.first_lines);
    map_deinit(&index.loops);
}

void draft_place_notes(Draft *draft) {
    Listing *listing = draft->listing;
    if (draft->remarks.count) place_remarks(draft);
    if (listing->notes.count == 0) return;

    Ranking order = {0};
    const Note *notes = arena_copy(&listing->arena, listing->notes.items, listing->notes.count);
    for (size_t i = 0; notes && i < listing->notes.count; i++)
        draft_push(draft, &order, (Ranked){notes[i].line, i});
    array_sort(&order, compare_ranked);
    for (size_t i = 0; i < order.count; i++) listing->notes.items[i] = notes[order.items[i].index];
    array_deinit(&order);
}

void listing_add_late_note(Listing *listing, uint32_t loop, const char *pass, const char *format,
                           ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    Note note = {STRATA_NOTE_PLAIN,
                 text.failed ? NULL : arena_text(&listing->arena, buffer_view(&text)),
                 pass,
                 loop == STRATA_NONE ? STRATA_NONE : listing->loops.items[loop].header,
                 STRATA_NONE,
                 loop};
    buffer_deinit(&text);
    if (!note.text || !array_push(&listing->notes, note)) {
        listing->arena.failed = true;
        return;
    }
    Note *at = array_last(&listing->notes);
    for (; at > listing->notes.items && at[-1].line > note.line; at--) at[0] = at[-1];
    *at = note;
}
