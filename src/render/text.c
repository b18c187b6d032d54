/* Paints a listing's rows for a terminal. Each is a gutter (mark, samples, address, bytes, arrows)
 * and then its spans. */
#include "render/arrow_gutter.h"
#include "render/spans.h"

#define HOT_PERCENT 5

typedef struct {
    Terminal terminal;
    const Listing *listing;
    SpanWriter spans;
    bool has_marks;
    const char *row_color; /* if not NULL, that of all the row's spans */
    /* For the function that is being written: */
    EncodingColumns columns;
    ArrowGutter arrows;
} TextPainter;

static void put_plain_span(void *context, const RowSpan *span) {
    TextPainter *painter = context;
    buffer_str(painter->terminal.out, span->text);
}

static void put_colored_span(void *context, const RowSpan *span) {
    TextPainter *painter = context;
    paint(painter->terminal.out, painter->row_color ? painter->row_color : palette_span(span),
          span->text);
}

/* Totals are in parentheses, so that the other figures add up. */
static void put_share(Terminal *terminal, RowShare share) {
    if (share.percent <= 0) {
        buffer_repeat(terminal->out, ' ', strlen("(100.00%) "));
        return;
    }
    buffer_repeat(terminal->out, ' ', (size_t)(share.percent < 99.995) + (share.percent < 9.995));
    bool is_hot = share.percent >= HOT_PERCENT;
    terminal_set_color(terminal, share.is_total ? COLOR_FAINT : is_hot ? COLOR_HOT : COLOR_RESET);
    buffer_char(terminal->out, share.is_total ? '(' : ' ');
    terminal_put_share(terminal, share.percent);
    buffer_puts(terminal->out, share.is_total ? ") " : "  ");
    terminal_set_color(terminal, COLOR_RESET);
}

static void put_gutter(TextPainter *painter, ListingRow row) {
    const Listing *listing = painter->listing;
    Terminal *terminal = &painter->terminal;
    bool is_line = row.kind == ROW_LINE;
    if (painter->has_marks && is_line && listing->lines.items[row.index].flags & LINE_MARKED)
        terminal_paint(terminal, COLOR_MARK, STR("● "));
    else if (painter->has_marks) buffer_puts(terminal->out, "  ");
    if (listing->shares[STRATA_PART_LINE]) put_share(terminal, row_share(listing, row));
    spans_write_encoding(&painter->spans, painter->columns, row);
    arrow_gutter_draw(&painter->arrows, is_line ? row.index : STRATA_NONE, terminal);
}

static bool put_row(void *context, ListingRow row) {
    TextPainter *painter = context;
    if (row_has_gutter(painter->listing, row)) put_gutter(painter, row);
    /* What a pass added or removed has one colour from end to end. */
    painter->row_color = palette_change(row_change(painter->listing, row));
    painter->spans.output.wants_tokens = painter->terminal.color && !painter->row_color;
    spans_write_row(&painter->spans, row);
    painter->row_color = NULL;
    terminal_end_row(&painter->terminal);
    painter->terminal.out->failed |= span_writer_failed(&painter->spans);
    return renderer_continue(painter->terminal.renderer);
}

static bool begin_function(void *context, const FunctionLines *lines, const ArrowLayout *arrows) {
    TextPainter *painter = context;
    painter->columns = encoding_columns_measure(lines->listing, lines->first, lines->count);
    painter->terminal.out->failed |= !arrow_gutter_begin(&painter->arrows, lines, arrows);
    return renderer_continue(painter->terminal.renderer);
}

static bool has_marks(const Listing *listing) {
    for (size_t i = 0; i < listing->lines.count; i++)
        if (listing->lines.items[i].flags & LINE_MARKED) return true;
    return false;
}

void render_text(Renderer *renderer) {
    const Listing *listing = renderer->listing;
    const char *folder = renderer_folder(renderer);
    RowOptions options = {.whole = renderer->options.whole,
                          .hot_only = renderer->options.hot,
                          .full_names = renderer->options.details & STRATA_DETAIL_FULL_NAMES,
                          .folder = folder};
    bool color = renderer->options.color;
    TextPainter painter = {
        .terminal = {renderer, &renderer->out, color},
        .listing = listing,
        .spans = {listing, &options, &renderer->sources,
                  .output = {color ? put_colored_span : put_plain_span, .context = &painter}},
        .has_marks = !listing->plain && has_marks(listing),
    };
    renderer->out.failed |=
        !rows_lay_out(listing, &options, &(RowSink){begin_function, put_row, &painter});
    span_writer_deinit(&painter.spans);
    arrow_gutter_deinit(&painter.arrows);
}
