/* A served listing's rows as the page fetches them: as plain text, and as the spans in that text.
 */
#include "base/text/json.h"
#include "server/exchange.h"
#include "server/listing/served_listing.h"
#include "server/listing/span_facts.h"

#include <stdio.h>

/* Rows that stand between lines start where the bytes do, since the pane is narrow. */
static void write_row(ServedListing *served, ListingRow row) {
    EncodingColumns columns = served->columns;
    if (row.kind != ROW_LINE) columns.most_bytes = 0;
    if (row_has_gutter(served->listing, row)) spans_write_encoding(&served->spans, columns, row);
    spans_write_row(&served->spans, row);
}

/* Text */

static void put_text(void *out, const RowSpan *span) {
    buffer_str(out, span->text);
}

void served_listing_write_text(ServedListing *served, size_t first, size_t count, Buffer *out) {
    pthread_mutex_lock(&served->lock);
    served->spans.output = (SpanOutput){put_text, out, .wants_tokens = false};
    for (size_t i = first; i < served->rows.count && i - first < count; i++) {
        write_row(served, served->rows.items[i]);
        row_end_text(out);
    }
    out->failed |= span_writer_failed(&served->spans);
    pthread_mutex_unlock(&served->lock);
}

typedef struct {
    size_t column, remark_column;
} RemarkFinder;

static void find_remark(void *context, const RowSpan *span) {
    RemarkFinder *finder = context;
    if (span->style == SPAN_REMARK) finder->remark_column = finder->column;
    finder->column += utf16_length(span->text);
}

size_t served_listing_remark_column(ServedListing *served, ListingRow row) {
    RemarkFinder finder = {0};
    served->spans.output = (SpanOutput){find_remark, &finder, .wants_tokens = false};
    write_row(served, row);
    served->spans.output = (SpanOutput){0};
    return finder.remark_column;
}

/* Spans */

typedef struct {
    ServedListing *served;
    Buffer *out;
    ListingRow row;
    uint32_t line;                      /* the row's, if it is one */
    size_t column;                      /* in UTF-16 units, as JavaScript counts */
    size_t next_link;                   /* the first that may be of a token still to come */
    const Token *changed, *changed_end; /* those still to come that differ from the other side */
} SpanEncoder;

static uint64_t place_key(uint32_t line, uint32_t offset) {
    return (uint64_t)line << 32 | offset;
}

static void find_definitions(ServedListing *served) {
    for (size_t i = 0; i < served->listing->links.count; i++) {
        const Link *link = &served->listing->links.items[i];
        if (link->definition_line == STRATA_NONE) continue;
        uint64_t key = place_key(link->definition_line, link->definition_offset);
        served->arena.failed |= !map_insert(&served->definitions, key, NULL);
    }
}

static const Link *link_of_token(SpanEncoder *encoder, Token token) {
    const Link *link;
    uint64_t key = place_key(encoder->line, token.offset);
    while ((link = strata_listing_link(encoder->served->listing, (uint32_t)encoder->next_link)) &&
           place_key(link->line, link->offset) < key)
        encoder->next_link++;
    return link && place_key(link->line, link->offset) == key ? link : NULL;
}

static void emit_group(Buffer *out, uint32_t line, uint32_t offset) {
    char group[24];
    snprintf(group, sizeof group, "%u:%u", line, offset);
    json_put_text(out, "group", group);
}

/* A token's group is what lights up with it: a register's family, or a definition and its uses. */
static void emit_token(SpanEncoder *encoder, Token token, Str text) {
    const ServedListing *served = encoder->served;
    Buffer *out = encoder->out;
    json_put_text(out, "kind",
                  token.simd ? strata_simd_name(token.simd) : strata_token_kind_name(token.kind));
    const Link *link = link_of_token(encoder, token);
    if (map_find(&served->definitions, place_key(encoder->line, token.offset))) {
        emit_group(out, encoder->line, token.offset);
        json_put_flag(out, "defines", true);
    } else if (link && link->definition_line != STRATA_NONE) {
        emit_group(out, link->definition_line, link->definition_offset);
        json_put_number(out, "row", served->lines[link->definition_line].own);
    } else {
        json_put_text(out, "group", strata_family_name(served->tokenizer, token.family));
    }
    while (encoder->changed < encoder->changed_end && encoder->changed->offset < token.offset)
        encoder->changed++;
    json_put_flag(out, "changed",
                  encoder->changed < encoder->changed_end &&
                      encoder->changed->offset == token.offset);
    if (link) json_put_text(out, "symbol", link->symbol);
    if (kind_is_mnemonic(token.kind))
        json_put_text(out, "about",
                      strata_describe_instruction(served->listing->syntax, text.data, text.size));
}

static void emit_span(void *context, const RowSpan *span) {
    static const char *const kinds[SPAN_STYLE_COUNT] = {
        [SPAN_ADDRESS] = "address",
        [SPAN_BYTES] = "bytes",
        [SPAN_HEADING] = "heading",
        [SPAN_SUMMARY] = "summary",
        [SPAN_SHARE] = "share",
        [SPAN_ASIDE] = "aside",
        [SPAN_VARIABLES] = "variables",
        [SPAN_PLACE] = "place",
        [SPAN_QUOTE] = "quote",
        [SPAN_SOURCE] = "aside",
        [SPAN_INLINED_SOURCE] = "aside",
        [SPAN_INLINED] = "inlined",
        [SPAN_LOOP] = "loop",
        [SPAN_LOOP_SUMMARY] = "loop_summary",
        [SPAN_PASS] = "pass",
        [SPAN_REMARK] = "remark",
        [SPAN_NOTE] = "note",
        [SPAN_PASSED] = "passed",
        [SPAN_MISSED] = "missed",
        [SPAN_ANALYSIS] = "analysis",
    };
    SpanEncoder *encoder = context;
    Buffer *out = encoder->out;
    size_t from = encoder->column;
    encoder->column += utf16_length(span->text);
    bool is_token = span->style == SPAN_TOKEN;
    if (is_token ? span->token.kind == STRATA_TOKEN_MISC : !kinds[span->style]) return;
    json_open(out, NULL, '{');
    json_put_number(out, "from", from);
    json_put_number(out, "to", encoder->column);
    if (is_token) emit_token(encoder, span->token, span->text);
    else json_put_text(out, "kind", kinds[span->style]);
    const Listing *listing = encoder->served->listing;
    if (span->style == SPAN_VARIABLES) emit_comment_facts(listing, encoder->row.index, out);
    if (span->style == SPAN_LOOP && !encoder->served->compared[0])
        emit_loop_facts(listing, encoder->row.index, out);
    if (span->position != STRATA_NONE) json_put_number(out, "position", span->position);
    buffer_char(out, '}');
}

static void begin_line(SpanEncoder *encoder, ListingRow row) {
    ServedListing *served = encoder->served;
    encoder->line = row.index;
    encoder->next_link = listing_first_link_from(served->listing, 0, row.index);
    encoder->changed = encoder->changed_end = NULL;
    if (row.detail != STRATA_ROW_CHANGED) return;
    const Tokens *changed = token_diff_find(&served->token_diff, served->is_after, row.index);
    encoder->changed = changed->items;
    encoder->changed_end = changed->count ? changed->items + changed->count : changed->items;
}

void served_listing_write_spans(ServedListing *served, size_t first, size_t count, Buffer *out) {
    SpanEncoder encoder = {.served = served, .out = out};
    pthread_mutex_lock(&served->lock);
    served->spans.output = (SpanOutput){emit_span, &encoder, .wants_tokens = true};
    if (served->definitions.count == 0) find_definitions(served);
    json_open(out, NULL, '[');
    for (size_t i = first; i < served->rows.count && i - first < count; i++) {
        ListingRow row = served->rows.items[i];
        encoder.column = 0;
        encoder.row = row;
        if (row.kind == ROW_LINE) begin_line(&encoder, row);
        json_open(out, NULL, '[');
        write_row(served, row);
        buffer_char(out, ']');
    }
    buffer_char(out, ']');
    out->failed |=
        span_writer_failed(&served->spans) || served->arena.failed || served->token_diff.failed;
    served->spans.output = (SpanOutput){0};
    pthread_mutex_unlock(&served->lock);
}
