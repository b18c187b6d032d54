/* What each row says. One pass writes both its text and its spans, so the two always agree. */
#include "base/json.h"
#include "base/path.h"
#include "server/served_listing.h"

#include <stdio.h>

#define MAX_SOURCE_WIDTH 240
/* Of a longer chain of inlined calls, a row gives the outermost and innermost steps. */
#define MAX_CHAIN_STEPS 3

typedef struct {
    ServedListing *served;
    Buffer *text;
    Buffer *spans; /* NULL when only the text is wanted */
    /* Spans count UTF-16 units, as JavaScript does. `column` is that of text->data[counted]. */
    size_t counted, column;
    ARRAY(strata_token) tokens;
    uint32_t next_link;
} Pen;

static size_t pen_column(Pen *pen) {
    for (; pen->counted < pen->text->size; pen->counted++) {
        uint8_t byte = (uint8_t)pen->text->data[pen->counted];
        pen->column += (size_t)((byte & 0xc0) != 0x80) + (byte >= 0xf0);
    }
    return pen->column;
}

/* Writes text. If that makes a span, it is left open for more members, and the result is true. */
static bool begin_span(Pen *pen, const char *kind, Str text) {
    size_t from = pen->spans ? pen_column(pen) : 0;
    source_append_shown(pen->text, text, 0);
    if (!pen->spans || text.size == 0) return false;
    json_open(pen->spans, NULL, '{');
    json_put_number(pen->spans, "from", from);
    json_put_number(pen->spans, "to", pen_column(pen));
    json_put_text(pen->spans, "kind", kind);
    return true;
}

static void put(Pen *pen, const char *kind, Str text) {
    if (begin_span(pen, kind, text)) buffer_char(pen->spans, '}');
}

/* Text that leads to a place in the source. */
static void put_place_link(Pen *pen, const char *kind, Str text, uint32_t position) {
    if (!begin_span(pen, kind, text)) return;
    json_put_number(pen->spans, "position", position);
    buffer_char(pen->spans, '}');
}

static void put_place(Pen *pen, uint32_t index) {
    const strata_position *position = strata_listing_position(pen->served->listing, index);
    if (!position) return;
    char place[320];
    snprintf(place, sizeof place, "%.*s:%u", STR_ARG(path_name(str_of(position->file))),
             position->line);
    put_place_link(pen, "place", str_of(place), index);
    buffer_puts(pen->text, "  ");
}

/* Lines */

static uint64_t definition_key(uint32_t line, uint32_t offset) {
    return (uint64_t)line << 32 | offset;
}

static void find_definitions(ServedListing *served) {
    const strata_link *link;
    for (uint32_t i = 0; (link = strata_listing_link(served->listing, i)); i++) {
        if (link->definition_line == STRATA_NONE) continue;
        uint64_t key = definition_key(link->definition_line, link->definition_offset);
        served->arena.failed |= !map_insert(&served->definitions, key, NULL);
    }
}

static bool link_precedes(const strata_link *link, uint32_t line, uint32_t offset) {
    return link && definition_key(link->line, link->offset) < definition_key(line, offset);
}

/* Tokens are asked about in order, so this gallops on from the last answer. */
static const strata_link *link_at(Pen *pen, uint32_t line, uint32_t offset) {
    const strata_listing *listing = pen->served->listing;
    const strata_link *link;
    while (link_precedes(link = strata_listing_link(listing, pen->next_link), line, offset)) {
        uint32_t step = 1;
        while (link_precedes(strata_listing_link(listing, pen->next_link + 2 * step), line, offset))
            step *= 2;
        pen->next_link += step;
    }
    return link && link->line == line && link->offset == offset ? link : NULL;
}

static void emit_group(Buffer *out, uint32_t line, uint32_t offset) {
    char group[24];
    snprintf(group, sizeof group, "%u:%u", line, offset);
    json_put_text(out, "group", group);
}

/* A token's group is what lights up with it: a register's family, or a definition and its uses. */
static void emit_references(Pen *pen, uint32_t line, strata_token token) {
    const ServedListing *served = pen->served;
    const strata_link *link = link_at(pen, line, token.offset);
    if (map_find(&served->definitions, definition_key(line, token.offset))) {
        emit_group(pen->spans, line, token.offset);
        json_put_flag(pen->spans, "defines", true);
    } else if (link && link->definition_line != STRATA_NONE) {
        emit_group(pen->spans, link->definition_line, link->definition_offset);
        json_put_number(pen->spans, "row", served_listing_row_of(served, link->definition_line));
    } else {
        json_put_text(pen->spans, "group", strata_family_name(served->tokenizer, token.family));
    }
    if (link) json_put_text(pen->spans, "symbol", link->symbol);
}

static void put_token(Pen *pen, uint32_t index, const strata_line *line, strata_token token) {
    Str text = {line->text + token.offset, token.size};
    if (token.kind == STRATA_TOKEN_MISC) {
        buffer_str(pen->text, text);
        return;
    }
    const char *kind =
        token.simd ? strata_simd_name(token.simd) : strata_token_kind_name(token.kind);
    if (!begin_span(pen, kind, text)) return;
    emit_references(pen, index, token);
    if (token.kind >= STRATA_TOKEN_INSTRUCTION && token.kind <= STRATA_TOKEN_SIMD) {
        strata_syntax syntax = strata_listing_syntax(pen->served->listing);
        json_put_text(pen->spans, "about",
                      strata_describe_instruction(syntax, text.data, text.size));
    }
    buffer_char(pen->spans, '}');
}

static void put_tokens(Pen *pen, uint32_t index, const strata_line *line) {
    const strata_listing *listing = pen->served->listing;
    size_t count = strata_listing_tokens(listing, index, NULL, 0);
    pen->text->failed |= !array_reserve(&pen->tokens, count);
    if (pen->text->failed) return;
    strata_listing_tokens(listing, index, pen->tokens.items, count);
    for (size_t i = 0; i < count; i++) put_token(pen, index, line, pen->tokens.items[i]);
}

/* The columns of the address and bytes, which are blank if the line has none. */
static void put_encoding(Pen *pen, const strata_line *line) {
    const ServedListing *served = pen->served;
    if (served->address_digits == 0) return;
    size_t end = pen->text->size + served->address_digits + 1 + (size_t)served->most_bytes * 3;
    if (line->has_address) {
        char digits[24];
        snprintf(digits, sizeof digits, "%0*llx", (int)MIN(served->address_digits, 16),
                 (unsigned long long)line->address);
        put(pen, "address", str_of(digits));
        for (size_t i = 0; i < line->byte_count && i < served->most_bytes; i++) {
            snprintf(digits, sizeof digits, i ? " %02x" : "  %02x", line->bytes[i]);
            put(pen, "bytes", str_of(digits));
        }
    }
    buffer_repeat(pen->text, ' ', end - MIN(end, pen->text->size) + 1);
}

static void put_line(Pen *pen, Row row) {
    strata_line line = served_listing_line(pen->served, row.index);
    Str text = {line.text, line.text_size};
    if (line.kind == STRATA_LINE_SOURCE) {
        put_place(pen, line.position);
        put(pen, "quote", text);
        return;
    }
    if (line.kind == STRATA_LINE_LABEL && pen->served->view == STRATA_VIEW_PASSES) {
        str_consume(&text, "; ");
        size_t colon = MIN(str_find_last_char(text, ':'), text.size);
        put(pen, "pass", str_take(text, colon));
        put(pen, "aside", str_skip(text, colon));
        return;
    }
    put_encoding(pen, &line);
    if (pen->spans) put_tokens(pen, row.index, &line);
    else buffer_str(pen->text, text);
}

/* Asides */

static void begin_aside(Pen *pen) {
    unsigned digits = pen->served->address_digits;
    buffer_repeat(pen->text, ' ', digits ? digits + 2 : 0);
    put(pen, "aside", STR("  ; "));
}

static void put_summary(Pen *pen, const char *kind, const strata_summary *summary) {
    char text[256];
    strata_summary_describe(summary, text, sizeof text);
    put(pen, kind, str_of(text));
}

static void put_share(Pen *pen, strata_part part, uint32_t index) {
    double share = strata_listing_share(pen->served->listing, part, index);
    if (share <= 0) return;
    char text[32];
    snprintf(text, sizeof text, "%.1f%% of samples", share);
    put(pen, "share", str_of(text));
    buffer_char(pen->text, ' ');
}

static void put_heading(Pen *pen, Row row) {
    const strata_section *section = strata_listing_section(pen->served->listing, row.index);
    put(pen, "heading", str_of(section->name));
    buffer_puts(pen->text, "  ");
    if (section->kind == STRATA_SECTION_COLD) put(pen, "aside", STR("cold part"));
    else put_place(pen, section->position);
}

static void put_section_summary(Pen *pen, Row row) {
    put_share(pen, STRATA_PART_SECTION, row.index);
    put_summary(pen, "summary", strata_listing_section(pen->served->listing, row.index)->summary);
}

static void put_loop(Pen *pen, Row row) {
    const strata_loop *loop = strata_listing_loop(pen->served->listing, row.index);
    char title[32] = "loop";
    if (loop->depth > 1) snprintf(title, sizeof title, "loop at depth %u", loop->depth);
    begin_aside(pen);
    put(pen, "loop", str_of(title));
    buffer_char(pen->text, ' ');
    put_share(pen, STRATA_PART_LOOP, row.index);
    if (loop->summary) put_summary(pen, "loop_summary", loop->summary);
}

/* The status bar has room for whole names; a row has not. */
static Str without_scopes(Str name) {
    size_t colon = str_find_last_char(name, ':');
    return colon == STR_NONE ? name : str_skip(name, colon + 1);
}

/* The functions that were inlined on the way to a position, outermost first. */
static void put_chain(Pen *pen, uint32_t index) {
    const strata_listing *listing = pen->served->listing;
    uint32_t steps[MAX_CHAIN_STEPS]; /* innermost first */
    size_t depth = 0;
    for (const strata_position *at;
         (at = strata_listing_position(listing, index))->caller != STRATA_NONE;
         index = at->caller) {
        steps[MIN(depth, MAX_CHAIN_STEPS - 1)] = index;
        depth++;
    }
    for (size_t i = MIN(depth, MAX_CHAIN_STEPS); i-- > 0;) {
        const char *symbol = strata_listing_position(listing, steps[i])->function;
        if (!symbol && i) continue; /* saved assembly names no inlined function */
        bool skips = symbol && depth > MAX_CHAIN_STEPS && i == MAX_CHAIN_STEPS - 2;
        put(pen, "aside", skips ? STR("› … › ") : STR("› "));
        Str name = str_of(symbol ? served_listing_short_name(pen->served, symbol) : "inlined");
        put_place_link(pen, "inlined", without_scopes(name), steps[i]);
        buffer_char(pen->text, ' ');
    }
}

static void put_source(Pen *pen, Row row) {
    const strata_position *position = strata_listing_position(pen->served->listing, row.index);
    begin_aside(pen);
    put_chain(pen, row.index);
    put_place(pen, row.index);
    Str text;
    if (!source_line(&pen->served->sources, position->file, position->line, &text)) return;
    text = str_trim(text);
    size_t size = MIN(text.size, MAX_SOURCE_WIDTH);
    while (size && size < text.size && (text.data[size] & 0xc0) == 0x80) size--;
    put(pen, "aside", str_take(text, size));
    if (size < text.size) put(pen, "aside", STR("…"));
}

static void put_note(Pen *pen, Row row) {
    static const char *const kinds[] = {"note", "passed", "missed", "analysis"};
    const strata_note *note = strata_listing_note(pen->served->listing, row.index);
    Str rest = str_of(note->text), text = {0};
    for (size_t i = 0; i <= row.part; i++) note_next_row(&rest, &text);

    if (note->line == STRATA_NONE && row.part == 0) put_place(pen, note->position);
    else if (note->line == STRATA_NONE || pen->served->view == STRATA_VIEW_REMARKS)
        buffer_puts(pen->text, "    ");
    else begin_aside(pen);
    if (row.part == 0 && (note->kind != STRATA_NOTE_PLAIN || note->line == STRATA_NONE)) {
        put(pen, kinds[note->kind], str_of(kinds[note->kind]));
        buffer_char(pen->text, ' ');
    }
    if (row.part) buffer_puts(pen->text, "  ");
    put(pen, "remark", text);
    if (rest.size || !note->pass || !note->pass[0]) return;
    put(pen, "aside", STR(" ["));
    put(pen, "aside", str_of(note->pass));
    put(pen, "aside", STR("]"));
}

static void put_row(Pen *pen, Row row) {
    static void (*const writers[])(Pen *pen, Row row) = {
        [ROW_LINE] = put_line, [ROW_HEADING] = put_heading, [ROW_SUMMARY] = put_section_summary,
        [ROW_LOOP] = put_loop, [ROW_SOURCE] = put_source,   [ROW_NOTE] = put_note,
    };
    Buffer *text = pen->text;
    size_t start = pen->counted = text->size;
    pen->column = 0;
    if (writers[row.kind]) writers[row.kind](pen, row);
    if (row.kind == ROW_LINE) return;
    while (text->size > start && text->data[text->size - 1] == ' ') text->size--;
}

void served_listing_write_text(ServedListing *served, size_t first, size_t count, Buffer *out) {
    Pen pen = {.served = served, .text = out};
    pthread_mutex_lock(&served->lock);
    for (size_t i = first; i < served->rows.count && i - first < count; i++) {
        put_row(&pen, served->rows.items[i]);
        buffer_char(out, '\n');
    }
    pthread_mutex_unlock(&served->lock);
}

void served_listing_write_spans(ServedListing *served, size_t first, size_t count, Buffer *out) {
    Buffer text = {0};
    Pen pen = {.served = served, .text = &text, .spans = out};
    pthread_mutex_lock(&served->lock);
    if (served->definitions.count == 0) find_definitions(served);
    json_open(out, NULL, '[');
    for (size_t i = first; i < served->rows.count && i - first < count; i++) {
        text.size = 0;
        json_open(out, NULL, '[');
        put_row(&pen, served->rows.items[i]);
        buffer_char(out, ']');
    }
    buffer_char(out, ']');
    out->failed |= text.failed || served->arena.failed;
    pthread_mutex_unlock(&served->lock);
    array_deinit(&pen.tokens);
    buffer_deinit(&text);
}
