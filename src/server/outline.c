/* What the page needs to know of a whole listing at once. The large tables are flat arrays of
 * numbers, several to an entry. */
#include "base/json.h"
#include "server/served_listing.h"

static void emit_index(Buffer *out, const char *key, uint32_t index) {
    json_put_key(out, key);
    if (index == STRATA_NONE) buffer_puts(out, "-1");
    else buffer_decimal(out, index);
}

/* Gives each distinct string a number. A listing keeps one copy of each, so addresses will do. */
typedef struct {
    Map numbers;
    Buffer list;
} Numbering;

static uint32_t number_of(Numbering *numbering, const char *key, const char *text) {
    bool added;
    MapValue *entry = key ? map_insert(&numbering->numbers, (uintptr_t)key, &added) : NULL;
    numbering->list.failed |= key && !entry;
    if (!entry) return STRATA_NONE;
    if (added) {
        entry->number = numbering->numbers.count - 1;
        json_put_text(&numbering->list, NULL, text);
    }
    return (uint32_t)entry->number;
}

static void finish_numbering(Numbering *numbering, const char *key, Buffer *out) {
    json_open(out, key, '[');
    buffer_str(out, buffer_view(&numbering->list));
    buffer_char(out, ']');
    out->failed |= numbering->list.failed;
    map_deinit(&numbering->numbers);
    buffer_deinit(&numbering->list);
}

static void emit_positions(ServedListing *served, Buffer *out) {
    Numbering files = {0}, names = {0};
    const strata_position *position;
    json_open(out, "positions", '[');
    for (uint32_t i = 0; (position = strata_listing_position(served->listing, i)); i++) {
        const char *symbol = position->function;
        emit_index(out, NULL, number_of(&files, position->file, position->file));
        json_put_number(out, NULL, position->line);
        emit_index(
            out, NULL,
            number_of(&names, symbol, symbol ? served_listing_short_name(served, symbol) : NULL));
        emit_index(out, NULL, position->caller);
    }
    buffer_char(out, ']');
    finish_numbering(&files, "files", out);
    finish_numbering(&names, "names", out);
}

static void emit_runs(const ServedListing *served, Buffer *out) {
    uint32_t last = STRATA_NONE;
    json_open(out, "runs", '[');
    for (size_t row = 0; row < served->rows.count; row++) {
        uint32_t position = served_listing_position_of(served, served->rows.items[row]);
        if (position == last) continue;
        json_put_number(out, NULL, row);
        emit_index(out, NULL, last = position);
    }
    buffer_char(out, ']');
}

static void emit_branches(const ServedListing *served, Buffer *out) {
    strata_line line = {.size = sizeof line};
    json_open(out, "branches", '[');
    for (uint32_t i = 0; !served->plain && strata_listing_line(served->listing, i, &line); i++) {
        if (line.target == STRATA_NONE) continue;
        json_put_number(out, NULL, served_listing_row_of(served, i));
        json_put_number(out, NULL, served_listing_row_of(served, line.target));
    }
    buffer_char(out, ']');
}

static void emit_marked(const ServedListing *served, Buffer *out) {
    strata_line line = {.size = sizeof line};
    json_open(out, "marked", '[');
    for (uint32_t i = 0; strata_listing_line(served->listing, i, &line); i++)
        if (line.marked) json_put_number(out, NULL, served_listing_row_of(served, i));
    buffer_char(out, ']');
}

static void emit_loops(const ServedListing *served, Buffer *out) {
    const strata_loop *loop;
    json_open(out, "loops", '[');
    for (uint32_t i = 0; !served->plain && (loop = strata_listing_loop(served->listing, i)); i++) {
        json_put_number(out, NULL, served->lines[loop->first_line].first);
        json_put_number(out, NULL, served_listing_row_of(served, loop->last_line));
        json_put_number(out, NULL, loop->depth);
        json_put_real(out, NULL, strata_listing_share(served->listing, STRATA_PART_LOOP, i));
    }
    buffer_char(out, ']');
}

static void emit_sections(const ServedListing *served, Buffer *out) {
    const strata_section *section;
    json_open(out, "sections", '[');
    for (uint32_t i = 0; (section = strata_listing_section(served->listing, i)); i++) {
        if (section->kind != STRATA_SECTION_FUNCTION || section->line_count == 0) continue;
        json_open(out, NULL, '{');
        json_put_number(out, "row", served->lines[section->first_line].first);
        json_put_text(out, "name", section->name);
        json_put_text(out, "symbol", section->linkage_name);
        emit_index(out, "position", section->position);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

/* The lines from `first` to `end` fold under the row of the first. They start folded if they hold
 * no code, and so does each pass, to make a list of them. */
static void emit_fold(const ServedListing *served, uint32_t first, uint32_t end, Buffer *out) {
    if (end <= first + 1) return;
    bool has_code = false, has_other = false;
    for (uint32_t i = first; i < end && !has_code; i++) {
        strata_line_kind kind = served_listing_line(served, i).kind;
        has_code = kind == STRATA_LINE_INSTRUCTION || kind == STRATA_LINE_SOURCE;
        has_other |= kind == STRATA_LINE_DATA || kind == STRATA_LINE_DIRECTIVE;
    }
    json_put_number(out, NULL, served_listing_row_of(served, first));
    json_put_number(out, NULL, served_listing_row_of(served, end - 1));
    json_put_number(out, NULL, served->view == STRATA_VIEW_PASSES || (has_other && !has_code));
}

/* A function folds by its blocks, its data and its passes by labels, and other text as a whole. */
static void emit_folds(const ServedListing *served, Buffer *out) {
    const strata_section *section;
    uint32_t next_block = 0;
    json_open(out, "folds", '[');
    for (uint32_t i = 0;
         !served->original && (section = strata_listing_section(served->listing, i)); i++) {
        uint32_t first = section->first_line, end = first + section->line_count;
        bool by_labels = section->kind == STRATA_SECTION_DATA || served->view == STRATA_VIEW_PASSES;
        for (uint32_t line = first; line < end; line++) {
            const strata_block *block = strata_listing_block(served->listing, next_block);
            bool starts_block = block && block->first_line == line;
            next_block += starts_block;
            if (!starts_block &&
                (!by_labels || served_listing_line(served, line).kind != STRATA_LINE_LABEL))
                continue;
            emit_fold(served, first, line, out);
            first = line;
        }
        emit_fold(served, first, end, out);
    }
    buffer_char(out, ']');
}

static void emit_share(Buffer *out, uint32_t index, double share) {
    if (share <= 0) return;
    json_put_number(out, NULL, index);
    json_put_real(out, NULL, share);
}

static void emit_shares(const ServedListing *served, Buffer *out) {
    const strata_listing *listing = served->listing;
    json_open(out, "row_shares", '[');
    for (uint32_t i = 0, count = strata_listing_line_count(listing); i < count; i++)
        emit_share(out, served_listing_row_of(served, i),
                   strata_listing_share(listing, STRATA_PART_LINE, i));
    buffer_char(out, ']');
    json_open(out, "position_shares", '[');
    for (uint32_t i = 0; strata_listing_position(listing, i); i++)
        emit_share(out, i, strata_listing_share(listing, STRATA_PART_POSITION, i));
    buffer_char(out, ']');
}

static void emit_changes(const ServedListing *served, Buffer *out) {
    static const char *const kinds[] = {"same", "changed", "removed", "added"};
    json_open(out, "changes", '[');
    for (size_t i = 0; i < served->changes.count; i++) {
        const RowChange *change = &served->changes.items[i];
        json_open(out, NULL, '{');
        json_put_number(out, "row", change->row);
        json_put_text(out, "kind", kinds[change->kind]);
        json_put_text(out, "reason", change->reason);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void served_listing_write_outline(ServedListing *served, Buffer *out) {
    pthread_mutex_lock(&served->lock);
    json_put_number(out, "id", served->id);
    json_put_number(out, "rows", served->rows.count);
    json_put_text(out, "syntax", strata_syntax_name(strata_listing_syntax(served->listing)));
    emit_sections(served, out);
    emit_positions(served, out);
    emit_runs(served, out);
    emit_branches(served, out);
    emit_loops(served, out);
    emit_folds(served, out);
    emit_marked(served, out);
    emit_shares(served, out);
    emit_changes(served, out);
    pthread_mutex_unlock(&served->lock);
}
