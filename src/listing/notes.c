/* Collects notes and compilers' remarks, and writes the remarks view. */
#include "base/hash.h"
#include "base/text/path.h"
#include "base/text/source.h"
#include "listing/internal.h"
#include "listing/remarks.h"

uint64_t listing_source_line_key(const Listing *listing, uint32_t index) {
    const Position *position = strata_listing_position(listing, index);
    return position ? hash_combine(hash_str(path_name(str_of(position->file))), position->line) : 0;
}

static bool is_new_note(ListingBuilder *builder, uint64_t key) {
    bool added = false;
    builder_check(builder, map_insert(&builder->notes_seen, key, &added));
    return added;
}

void listing_add_note(Listing *listing, uint32_t line, const char *format, ...) {
    ListingBuilder *builder = listing->builder;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    InternedText *interned = builder_intern(builder, buffer_view(&text));
    builder->failed |= text.failed;
    buffer_deinit(&text);
    if (!interned || !is_new_note(builder, hash_combine(line, (uintptr_t)interned))) return;
    builder_push(builder, &listing->notes,
                 (Note){STRATA_NOTE_PLAIN, interned->text, NULL, line, STRATA_NONE, STRATA_NONE});
}

static bool is_wanted(const Listing *listing, strata_note_kind kind, Str pass) {
    const ListingBuilder *builder = listing->builder;
    if (listing->plain && listing->view != STRATA_VIEW_REMARKS) return false;
    return builder->remark_kinds & 1U << kind &&
           (builder->remark_pass.size == 0 ||
            str_find_ignoring_case(pass, builder->remark_pass) != STR_NONE);
}

void listing_add_remark(Listing *listing, strata_note_kind kind, Str pass, Str text,
                        uint32_t position) {
    ListingBuilder *builder = listing->builder;
    if (!is_wanted(listing, kind, pass)) return;
    InternedText *message = builder_intern(builder, str_trim(text)),
                 *name = builder_intern(builder, pass);
    if (!message || !name) return;
    uint64_t key = hash_combine(listing_source_line_key(listing, position), (uintptr_t)message);
    key = hash_combine(hash_combine(key, kind), builder->first_section);
    if (!is_new_note(builder, key)) return;
    Note note = {kind, message->text, name->text, STRATA_NONE, position, STRATA_NONE};
    builder_push(builder, &listing->remarks, (Remark){note, .section = builder->first_section});
}

void listing_add_verdict(Listing *listing, strata_note_kind kind, Str pass, Str text,
                         uint32_t position, VerdictFacts facts) {
    ListingBuilder *builder = listing->builder;
    InternedText *message = builder_intern(builder, str_trim(text)),
                 *name = builder_intern(builder, pass);
    if (!message || !name) return;
    const char *shown = is_wanted(listing, kind, pass) ? message->text : NULL;
    Note note = {kind, shown, name->text, STRATA_NONE, position, STRATA_NONE};
    builder_push(builder, &listing->remarks, (Remark){note, builder->first_section, facts});
}

uint64_t remark_wording_key(Str text) {
    uint64_t key = 0;
    bool is_in_number = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_in_number || !is_digit(c)) key = hash_combine(key, (unsigned char)c);
        is_in_number = c == '_' || c == '.' || (is_in_number && is_digit(c));
    }
    return key;
}

/* Orders items by a number, and keeps equal ones as they came. */
typedef struct {
    uint64_t rank;
    size_t index;
} RankedIndex;

typedef ARRAY(RankedIndex) Ranking;

static int compare_ranked(const void *left, const void *right) {
    const RankedIndex *a = left, *b = right;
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
    ListingBuilder *builder = listing->builder;
    size_t first = builder->first_section_remark, count = listing->remarks.count - first;
    if (listing->sections.count == 0)
        listing_begin_section(listing, STRATA_SECTION_TEXT, (Str){0}, STRATA_NONE);
    if (builder->failed) return count;
    listing_set_syntax(listing, STRATA_SYNTAX_GENERIC);

    Ranking order = {0};
    for (size_t i = first; i < first + count; i++)
        builder_push(
            builder, &order,
            (RankedIndex){source_rank(listing, listing->remarks.items[i].note.position), i});
    array_sort(&order, compare_ranked);
    uint32_t line = STRATA_NONE;
    for (size_t i = 0; i < order.count; i++) {
        Note note = listing->remarks.items[order.items[i].index].note;
        if (i == 0 || order.items[i].rank != order.items[i - 1].rank)
            line = add_source_line(listing, &builder->sources,
                                   order.items[i].rank == UINT64_MAX ? STRATA_NONE : note.position);
        note.line = line;
        builder_push(builder, &listing->notes, note);
    }
    listing->remarks.count = builder->first_section_remark = first;
    builder->failed |= builder->sources.arena.failed;
    array_deinit(&order);
    return count;
}

void listing_sort_notes(Listing *listing) {
    size_t count = listing->notes.count;
    if (count < 2) return;
    Ranking order = {0};
    const Note *notes = arena_copy(&listing->arena, listing->notes.items, count);
    for (size_t i = 0; notes && i < count; i++)
        listing->arena.failed |= !array_push(&order, (RankedIndex){notes[i].line, i});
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
