/* A layout for a terminal: a row for each member and gap, and a rule where a cache line starts. */
#include "base/text/path.h"
#include "base/text/wording.h"
#include "render/terminal.h"
#include "reports/hot/accesses.h"
#include "reports/layout/layout.h"

#include <inttypes.h>

#define INDENT 2
/* A longer name pushes its type along. */
#define MAX_NAME_WIDTH 40

typedef struct {
    const strata_struct *whole;
    Terminal terminal;
    size_t name_width;
    bool has_bits;
} LayoutTable;

static void put_count(Buffer *out, uint64_t count, const char *noun) {
    buffer_printf(out, "%" PRIu64 " %s%s", count, noun, plural(count));
}

static void put_bits(Buffer *out, uint64_t bits) {
    if (bits >= 8) put_count(out, bits / 8, "byte");
    if (bits >= 8 && bits % 8) buffer_puts(out, " and ");
    if (bits % 8) put_count(out, bits % 8, "bit");
}

static void put_type(Terminal *terminal, const char *color, const char *type) {
    Buffer name = {0};
    if (terminal->renderer->options.details & STRATA_DETAIL_FULL_NAMES) buffer_puts(&name, type);
    else short_name_append_unfolded(&name, str_of(type));
    terminal_put_escaped(terminal, color, buffer_view(&name));
    terminal->out->failed |= name.failed;
    buffer_deinit(&name);
}

static void put_title(Terminal *terminal, const strata_struct *whole) {
    buffer_printf(terminal->out, "%s ", whole->keyword);
    put_type(terminal, COLOR_HEADING, whole->name);
    if (whole->file) {
        const char *folder = renderer_folder(terminal->renderer);
        buffer_puts(terminal->out, "  ");
        terminal_put_escaped(terminal, COLOR_PLACE,
                             path_from_folder(str_of(whole->file), str_of(folder)));
        terminal_set_color(terminal, COLOR_PLACE);
        if (whole->line) buffer_printf(terminal->out, ":%u", whole->line);
        terminal_set_color(terminal, COLOR_RESET);
    }
    terminal_end_row(terminal);
}

static void put_totals(Terminal *terminal, const strata_struct *whole) {
    Buffer *out = terminal->out;
    put_count(out, whole->size, "byte");
    buffer_puts(out, " in ");
    put_count(out, whole->cache_lines, "cache line");
    if (whole->holes) {
        buffer_puts(out, "; ");
        put_bits(out, whole->hole_bits);
        buffer_puts(out, " in ");
        put_count(out, whole->holes, "hole");
    }
    if (whole->padding_bits) {
        buffer_puts(out, "; ");
        put_bits(out, whole->padding_bits);
        buffer_puts(out, " of padding");
    }
    if (whole->coverage) {
        buffer_puts(out, "; touched by ");
        terminal_put_share(terminal, whole->share);
        buffer_puts(out, " of the samples");
    }
    terminal_end_row(terminal);
}

static const char *label_of(const strata_member *member) {
    static const char *const labels[] = {
        [STRATA_MEMBER_FIELD] = "(anonymous)",
        [STRATA_MEMBER_BASE] = "(base)",
        [STRATA_MEMBER_VIRTUAL_BASE] = "(virtual base)",
        [STRATA_MEMBER_VPTR] = "(vptr)",
        [STRATA_MEMBER_DISCRIMINANT] = "(discriminant)",
        [STRATA_MEMBER_VARIANT] = "(variant)",
        [STRATA_MEMBER_HOLE] = "(hole)",
        [STRATA_MEMBER_PADDING] = "(padding)",
        [STRATA_MEMBER_UNKNOWN] = "(not described)",
    };
    bool is_sources = member->kind == STRATA_MEMBER_FIELD || member->kind == STRATA_MEMBER_VARIANT;
    return is_sources && member->name ? member->name : labels[member->kind];
}

static size_t label_width(const strata_member *member) {
    return INDENT * (size_t)member->depth + text_width(str_of(label_of(member)));
}

/* Bits follow a colon, so that the bytes of all rows line up. */
static void put_numbers(const LayoutTable *table, const strata_member *member) {
    Buffer *out = table->terminal.out;
    if (member->kind == STRATA_MEMBER_VIRTUAL_BASE) buffer_puts(out, "     ?");
    else buffer_printf(out, "%6" PRIu64, member->offset);
    if (member->bit_size) {
        buffer_printf(out, ":%u %6s:%-2u", member->bit_offset, "", member->bit_size);
        return;
    }
    buffer_puts(out, table->has_bits ? "   " : " ");
    if (member->has_unknown_size) buffer_puts(out, "     ?");
    else buffer_printf(out, "%6" PRIu64, member->size);
    if (table->has_bits) buffer_puts(out, "   ");
}

static void put_share(Terminal *terminal, double share) {
    buffer_repeat(terminal->out, ' ', 2 + (size_t)(share < 99.995) + (share < 9.995));
    if (share > 0) terminal_put_share(terminal, share);
    else buffer_repeat(terminal->out, ' ', strlen("0.00%"));
}

/* Only of a field that could have fitted in one. */
static bool straddles_cache_lines(const strata_member *member, uint32_t line_size) {
    return member->kind == STRATA_MEMBER_FIELD && member->name && member->size <= line_size &&
           member->offset % line_size + member->size > line_size;
}

static void put_member(LayoutTable *table, const strata_member *member) {
    Terminal *terminal = &table->terminal;
    put_numbers(table, member);
    if (table->whole->coverage) put_share(terminal, member->share);
    buffer_repeat(terminal->out, ' ', 2 + INDENT * (size_t)member->depth);
    terminal_put_escaped(terminal, member_is_gap(member) ? COLOR_MARK : COLOR_RESET,
                         str_of(label_of(member)));
    if (member->type) {
        buffer_repeat(terminal->out, ' ',
                      2 + table->name_width - MIN(table->name_width, label_width(member)));
        put_type(terminal, COLOR_FAINT, member->type);
    }
    if (straddles_cache_lines(member, table->whole->cache_line_size))
        terminal_paint(terminal, COLOR_LOOP, STR("  (in two cache lines)"));
    terminal_end_row(terminal);
}

static void put_cache_line(LayoutTable *table, uint64_t line) {
    terminal_set_color(&table->terminal, COLOR_LOOP);
    buffer_printf(table->terminal.out, "────── cache line %" PRIu64 ", from byte %" PRIu64, line,
                  line * table->whole->cache_line_size);
    terminal_set_color(&table->terminal, COLOR_RESET);
    terminal_end_row(&table->terminal);
}

static void put_members(LayoutTable *table, const strata_layout *layout) {
    Terminal *terminal = &table->terminal;
    terminal_set_color(terminal, COLOR_FAINT);
    buffer_puts(terminal->out, table->has_bits ? "offset     size   " : "offset   size");
    buffer_puts(terminal->out, table->whole->coverage ? "    share  member" : "  member");
    terminal_set_color(terminal, COLOR_RESET);
    terminal_end_row(terminal);
    uint64_t last_line = 0;
    for (size_t i = 0; i < layout->members.count && renderer_continue(terminal->renderer); i++) {
        const strata_member *member = &layout->members.items[i].public;
        uint64_t line = member->offset / table->whole->cache_line_size;
        if (line > last_line) put_cache_line(table, line);
        if (member->kind != STRATA_MEMBER_VIRTUAL_BASE) last_line = line;
        put_member(table, member);
    }
}

void layout_write_text(const strata_layout *layout, Renderer *renderer) {
    LayoutTable table = {&layout->whole,
                         .terminal = {renderer, &renderer->out, renderer->options.color}};
    for (size_t i = 0; i < layout->members.count; i++) {
        const strata_member *member = &layout->members.items[i].public;
        table.has_bits |= member->bit_size != 0;
        if (member->type)
            table.name_width = MAX(table.name_width, MIN(label_width(member), MAX_NAME_WIDTH));
    }
    put_title(&table.terminal, table.whole);
    put_totals(&table.terminal, table.whole);
    terminal_end_row(&table.terminal);
    put_members(&table, layout);
    if (!table.whole->coverage) return;
    terminal_end_row(&table.terminal);
    member_coverage_write_text(table.whole->coverage, &table.terminal);
}
