/* A layout as one JSON object, with a member on each line. */
#include "base/text/json.h"
#include "reports/hot/accesses.h"
#include "reports/layout/layout.h"

static void put_member(Buffer *out, const strata_member *member) {
    json_put_text(out, "kind", strata_member_kind_name(member->kind));
    json_put_text(out, "name", member->name);
    json_put_text(out, "type", member->type);
    json_put_number(out, "depth", member->depth);
    if (member->kind != STRATA_MEMBER_VIRTUAL_BASE) json_put_number(out, "offset", member->offset);
    if (member->bit_size) {
        json_put_number(out, "bit_offset", member->bit_offset);
        json_put_number(out, "bit_size", member->bit_size);
    } else if (!member->has_unknown_size) {
        json_put_number(out, "size", member->size);
    }
    json_put_flag(out, "flexible", member->is_flexible);
    json_put_measure(out, "share", member->share);
}

void layout_write_json(const strata_layout *layout, Renderer *renderer) {
    const strata_struct *whole = &layout->whole;
    Buffer *out = &renderer->out;
    buffer_char(out, '{');
    short_names_add(&renderer->names, str_of(whole->name));
    render_json_names(out, &renderer->names, whole->name);
    json_put_text(out, "keyword", whole->keyword);
    json_put_text(out, "file", whole->file);
    json_put_count(out, "line", whole->line);
    json_put_number(out, "size", whole->size);
    json_put_number(out, "cache_line_size", whole->cache_line_size);
    json_put_number(out, "cache_lines", whole->cache_lines);
    json_put_number(out, "holes", whole->holes);
    json_put_number(out, "hole_bits", whole->hole_bits);
    json_put_number(out, "padding_bits", whole->padding_bits);
    if (whole->coverage) {
        json_put_real(out, "share", whole->share);
        member_coverage_write_json(whole->coverage, out);
    }
    json_open(out, "members", '[');
    const strata_member *member;
    for (uint32_t i = 0; (member = strata_layout_member(layout, i)) && renderer_continue(renderer);
         i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        put_member(out, member);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}
