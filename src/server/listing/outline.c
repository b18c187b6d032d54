/* What the page needs to know of a whole listing at once. The large tables are flat arrays of
 * numbers, several to an entry. */
#include "base/text/json.h"
#include "render/folds.h"
#include "render/render.h"
#include "server/listing/served_listing.h"

static void emit_index(Buffer *out, const char *key, uint32_t index) {
    json_put_key(out, key);
    if (index == STRATA_NONE) buffer_puts(out, "-1");
    else buffer_decimal(out, index);
}

static uint32_t row_of(const ServedListing *served, uint32_t line) {
    return served->lines[line].own;
}

/* Gives each distinct string a number. A listing keeps one copy of each, so addresses will do. */
typedef struct {
    Map numbers;
    Buffer list;
} StringTable;

static uint32_t number_of(StringTable *table, const char *key, const char *text) {
    bool added;
    MapValue *entry = key ? map_insert(&table->numbers, (uintptr_t)key, &added) : NULL;
    table->list.failed |= key && !entry;
    if (!entry) return STRATA_NONE;
    if (added) {
        entry->number = table->numbers.count - 1;
        json_put_text(&table->list, NULL, text);
    }
    return (uint32_t)entry->number;
}

static void emit_strings(StringTable *table, const char *key, Buffer *out) {
    json_open(out, key, '[');
    buffer_str(out, buffer_view(&table->list));
    buffer_char(out, ']');
    out->failed |= table->list.failed;
    map_deinit(&table->numbers);
    buffer_deinit(&table->list);
}

static void emit_positions(ServedListing *served, Buffer *out) {
    StringTable files = {0}, names = {0};
    const strata_position *position;
    json_open(out, "positions", '[');
    for (uint32_t i = 0; (position = strata_listing_position(served->listing, i)); i++) {
        const char *symbol = position->function;
        emit_index(out, NULL, number_of(&files, position->file, position->file));
        json_put_number(out, NULL, position->line);
        emit_index(
            out, NULL,
            number_of(&names, symbol, symbol ? spans_short_name(&served->spans, symbol) : NULL));
        emit_index(out, NULL, position->caller);
    }
    buffer_char(out, ']');
    emit_strings(&files, "files", out);
    emit_strings(&names, "names", out);
}

static void emit_edited_files(const Listing *listing, Buffer *out) {
    StringTable files = {0};
    for (size_t i = 0; i < listing->positions.count; i++) {
        const Position *position = &listing->positions.items[i];
        if (position->source_state == STRATA_SOURCE_CHANGED)
            number_of(&files, position->file, position->file);
    }
    emit_strings(&files, "edited_files", out);
}

static void emit_runs(const ServedListing *served, Buffer *out) {
    uint32_t last = STRATA_NONE;
    json_open(out, "runs", '[');
    for (size_t row = 0; row < served->rows.count; row++) {
        uint32_t position = row_position(served->listing, served->rows.items[row]);
        if (position == last) continue;
        json_put_number(out, NULL, row);
        emit_index(out, NULL, last = position);
    }
    buffer_char(out, ']');
}

static void emit_asides(const ServedListing *served, Buffer *out) {
    json_open(out, "asides", '[');
    for (size_t row = 0; row < served->rows.count; row++)
        if (served->rows.items[row].kind != ROW_LINE) json_put_number(out, NULL, row);
    buffer_char(out, ']');
}

static void emit_arrows(ServedListing *served, Buffer *out) {
    const ServedListing *owner = served_listing_owner(served);
    json_open(out, "branches", '[');
    for (size_t i = 0; i < owner->branches.count; i++) {
        json_put_number(out, NULL, row_of(served, owner->branches.items[i].from));
        json_put_number(out, NULL, row_of(served, owner->branches.items[i].to));
    }
    buffer_char(out, ']');
    json_open(out, "arrows", '[');
    for (size_t i = 0; i < owner->arrows.count; i++) {
        const Arrow *arrow = &owner->arrows.items[i];
        json_put_number(out, NULL, row_of(served, arrow->target));
        json_put_number(out, NULL, row_of(served, arrow->top));
        json_put_number(out, NULL, row_of(served, arrow->bottom));
        emit_index(out, NULL, arrow->lane == NO_LANE ? STRATA_NONE : arrow->lane);
        json_put_number(out, NULL, arrow->repeats_loop);
    }
    buffer_char(out, ']');
}

static void emit_marked(const ServedListing *served, Buffer *out) {
    json_open(out, "marked", '[');
    for (uint32_t i = 0; i < served->listing->lines.count; i++)
        if (served->listing->lines.items[i].flags & LINE_MARKED)
            json_put_number(out, NULL, row_of(served, i));
    buffer_char(out, ']');
}

static void emit_loops(const ServedListing *served, Buffer *out) {
    const strata_loop *loop;
    json_open(out, "loops", '[');
    for (uint32_t i = 0;
         !served->listing->plain && (loop = strata_listing_loop(served->listing, i)); i++) {
        json_put_number(out, NULL, served->lines[loop->first_line].first);
        json_put_number(out, NULL, row_of(served, loop->last_line));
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
        json_put_text(out, "identity", section->identity);
        emit_index(out, "position", section->position);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

typedef struct {
    const ServedListing *served;
    Buffer *out;
} FoldOutput;

static void emit_fold(void *context, LineFold fold) {
    const FoldOutput *output = context;
    uint32_t first = row_of(output->served, fold.first), last = row_of(output->served, fold.last);
    if (first == last) return;
    json_put_number(output->out, NULL, first);
    json_put_number(output->out, NULL, last);
    json_put_number(output->out, NULL, fold.starts_folded);
}

/* The sides of a diff do not fold, so that they stay level. */
static void emit_folds(const ServedListing *served, Buffer *out) {
    json_open(out, "folds", '[');
    if (!served->compared[0]) folds_visit(served->listing, emit_fold, &(FoldOutput){served, out});
    buffer_char(out, ']');
}

static void emit_wraps(ServedListing *served, Buffer *out) {
    json_open(out, "wraps", '[');
    for (size_t i = 0; i < served->rows.count; i++) {
        ListingRow row = served->rows.items[i];
        if (row.kind != ROW_NOTE || row.detail == 0) continue;
        json_put_number(out, NULL, i);
        json_put_number(out, NULL, served_listing_remark_column(served, row));
    }
    buffer_char(out, ']');
}

static void emit_ir_form(const Listing *listing, Buffer *out) {
    if (listing->ir_excerpts.entries.count == 0) return;
    const strata_ir_program *program = ir_excerpt_entry_program(listing->ir_excerpts.entries.items);
    json_put_text(out, "ir_form", strata_ir_form_name(strata_ir_program_form(program)));
}

static void emit_share(Buffer *out, uint32_t index, double share) {
    if (share <= 0) return;
    json_put_number(out, NULL, index);
    json_put_real(out, NULL, share);
}

static void emit_row_shares(const ServedListing *served, const char *key, bool of_lines,
                            Buffer *out) {
    json_open(out, key, '[');
    for (uint32_t i = 0; served->listing->shares[STRATA_PART_LINE] && i < served->rows.count; i++) {
        ListingRow row = served->rows.items[i];
        if ((row.kind == ROW_LINE) == of_lines)
            emit_share(out, i, row_share(served->listing, row).percent);
    }
    buffer_char(out, ']');
}

static void emit_shares(const ServedListing *served, Buffer *out) {
    const Listing *listing = served->listing;
    emit_row_shares(served, "row_shares", true, out);
    emit_row_shares(served, "row_totals", false, out);
    json_open(out, "position_shares", '[');
    /* They stand beside the file as it is now. */
    for (uint32_t i = 0; i < listing->positions.count; i++)
        if (listing->positions.items[i].source_state != STRATA_SOURCE_CHANGED)
            emit_share(out, i, strata_listing_share(listing, STRATA_PART_SOURCE_LINE, i));
    buffer_char(out, ']');
}

static void emit_changes(const ServedListing *served, Buffer *out) {
    json_open(out, "changes", '[');
    for (size_t i = 0; i < served->changes.count; i++) {
        const RowChange *change = &served->changes.items[i];
        json_open(out, NULL, '{');
        json_put_number(out, "row", change->row);
        json_put_text(out, "kind", row_kind_name(change->kind));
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
    emit_ir_form(served->listing, out);
    json_put_flag(out, "has_names",
                  served->listing->accesses.count || served->listing->variables.count);
    emit_sections(served, out);
    emit_positions(served, out);
    emit_edited_files(served->listing, out);
    emit_runs(served, out);
    emit_asides(served, out);
    emit_arrows(served, out);
    emit_loops(served, out);
    emit_folds(served, out);
    emit_wraps(served, out);
    emit_marked(served, out);
    emit_shares(served, out);
    emit_changes(served, out);
    out->failed |= span_writer_failed(&served->spans);
    pthread_mutex_unlock(&served->lock);
}
