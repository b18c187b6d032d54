/* A listing as one JSON object, with an array for each of its parts and an item on each line. A
 * member that does not apply is left out. */
#include "base/text/json.h"
#include "analysis/loops/loops.h"
#include "analysis/shares.h"
#include "render/elide.h"
#include "render/render.h"
#include "render/spelling.h"

static void put_index(Buffer *out, const char *key, uint32_t index) {
    if (index != STRATA_NONE) json_put_number(out, key, index);
}

static void put_share(Renderer *renderer, strata_part part, size_t index) {
    json_put_measure(&renderer->out, "share",
                     strata_listing_share(renderer->listing, part, (uint32_t)index));
}

void render_json_names(Buffer *out, const ShortNames *names, const char *name) {
    json_put_text(out, "name", name);
    if (name) json_put_str(out, "short_name", short_names_get(names, str_of(name)));
}

void render_json_summary(Buffer *out, const char *key, const Summary *summary) {
    if (!summary) return;
    json_put_key(out, key);
    buffer_char(out, '{');
    json_put_number(out, "instructions", summary->instructions);
    json_put_number(out, "packed", summary->packed);
    json_put_number(out, "scalar", summary->scalar);
    json_put_number(out, "infrastructure", summary->infrastructure);
    json_put_number(out, "vector_bits", summary->vector_bits);
    json_put_flag(out, "scalable", summary->scalable);
    json_put_number(out, "calls", summary->calls);
    json_put_number(out, "stack_loads", summary->stack_loads);
    json_put_number(out, "stack_stores", summary->stack_stores);
    if (summary->bytes) json_put_number(out, "bytes", summary->bytes);
    buffer_char(out, '}');
}

static void put_section(Renderer *renderer, Buffer *out, size_t index) {
    static const char *const kinds[] = {"function", "cold", "data", "text"};
    const Section *section = &renderer->listing->sections.items[index];
    json_put_text(out, "kind", kinds[section->kind]);
    render_json_names(out, &renderer->names, section->name);
    json_put_text(out, "linkage_name", section->linkage_name);
    json_put_text(out, "identity", section->identity);
    put_index(out, "position", section->position);
    json_put_number(out, "first_line", section->first_line);
    json_put_number(out, "line_count", section->line_count);
    render_json_summary(out, "summary", section->summary);
    put_share(renderer, STRATA_PART_SECTION, index);
}

static void put_encoding(Buffer *out, const Encoding *encoding) {
    json_put_address(out, "address", encoding->address);
    if (encoding->size == 0) return;
    json_put_key(out, "bytes");
    buffer_char(out, '"');
    for (size_t i = 0; i < encoding->size; i++) buffer_hex(out, encoding->bytes[i], 2);
    buffer_char(out, '"');
}

static void put_tokens(Buffer *out, const Listing *listing, const Line *line) {
    json_put_key(out, "tokens");
    buffer_char(out, '[');
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        buffer_puts(out, index > 1 ? ",{" : "{");
        json_put_text(out, "kind", strata_token_kind_name(token.kind));
        json_put_str(out, "text", token_text(listing_text(listing, line), token));
        json_put_text(out, "simd", strata_simd_name(token.simd));
        if (token.family) json_put_number(out, "family", token.family);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_access(Buffer *out, const MemoryAccess *access) {
    static const char *const kinds[] = {"read",  "write",  "update", "address",
                                        "spill", "reload", "method"};
    if (!access) return;
    json_open(out, "access", '{');
    json_put_text(out, "kind", kinds[access->kind]);
    json_put_text(out, "text", access->text);
    json_put_text(out, "type", access->type);
    json_put_text(out, "member", access->member);
    json_put_text(out, "variable", access->variable);
    buffer_char(out, '}');
}

static void put_variables(Buffer *out, const Listing *listing, uint32_t line) {
    uint32_t count = 0;
    for (const RegisterVariable *variable;
         (variable = strata_listing_variable(listing, line, count));) {
        if (count++ == 0) json_open(out, "variables", '[');
        json_open(out, NULL, '{');
        json_put_text(out, "register", variable->register_name);
        json_put_text(out, "name", variable->name);
        json_put_flag(out, "read", variable->is_read);
        json_put_flag(out, "written", variable->is_written);
        buffer_char(out, '}');
    }
    if (count) buffer_char(out, ']');
}

static void put_line(Renderer *renderer, Buffer *out, size_t index) {
    static const char *const kinds[] = {"instruction", "label",  "data",
                                        "directive",   "source", "text"};
    const Listing *listing = renderer->listing;
    const Line *line = &listing->lines.items[index];
    json_put_text(out, "kind", kinds[line->kind]);
    json_put_str(out, "text", listing_text(listing, line));
    put_index(out, "position", line->position);
    if (line->encoding != STRATA_NONE) put_encoding(out, &listing->encodings.items[line->encoding]);
    put_index(out, "target", line->target);
    json_put_text(out, "callee", listing_callee(listing, line));
    json_put_text(out, "simd", strata_simd_name(line->simd));
    json_put_flag(out, "marked", line->flags & LINE_MARKED);
    put_access(out, strata_listing_access(listing, (uint32_t)index));
    put_variables(out, listing, (uint32_t)index);
    put_share(renderer, STRATA_PART_LINE, index);
    put_tokens(out, listing, line);
}

static void put_position(Renderer *renderer, Buffer *out, size_t index) {
    const Position *position = &renderer->listing->positions.items[index];
    json_put_text(out, "file", position->file);
    json_put_number(out, "line", position->line);
    json_put_number(out, "column", position->column);
    json_put_text(out, "function", position->function);
    put_index(out, "caller", position->caller);
    put_share(renderer, STRATA_PART_POSITION, index);
    json_put_text(out, "source_state", source_state_name(position->source_state));
    Str source;
    if (position_source_text(&renderer->sources, position, &source))
        json_put_str(out, "source", source);
}

static void put_link(Renderer *renderer, Buffer *out, size_t index) {
    const Link *link = &renderer->listing->links.items[index];
    json_put_number(out, "line", link->line);
    json_put_number(out, "offset", link->offset);
    put_index(out, "definition_line", link->definition_line);
    if (link->definition_line != STRATA_NONE)
        json_put_number(out, "definition_offset", link->definition_offset);
    json_put_text(out, "symbol", link->symbol);
}

static void put_successors(Buffer *out, const Block *block) {
    static const char *const kinds[] = {"fall_through", "taken", "case", "unwind"};
    json_open(out, "successors", '[');
    for (uint32_t i = 0; i < block->successor_count; i++)
        json_put_number(out, NULL, block->successors[i].block);
    buffer_char(out, ']');
    json_open(out, "successor_kinds", '[');
    for (uint32_t i = 0; i < block->successor_count; i++)
        json_put_text(out, NULL, kinds[block->successors[i].kind]);
    buffer_char(out, ']');
    json_put_flag(out, "has_unknown_successors", block->has_unknown_successors);
}

static void put_block(Renderer *renderer, Buffer *out, size_t index) {
    const Block *block = &renderer->listing->blocks.items[index];
    json_put_number(out, "first_line", block->first_line);
    json_put_number(out, "line_count", block->line_count);
    put_index(out, "loop", block->loop);
    put_successors(out, block);
    put_share(renderer, STRATA_PART_BLOCK, index);
    json_put_flag(out, "hot", block->is_hot);
}

static void put_loop(Renderer *renderer, Buffer *out, size_t index) {
    const Loop *loop = &renderer->listing->loops.items[index];
    json_put_number(out, "header", loop->header);
    json_put_number(out, "first_line", loop->first_line);
    json_put_number(out, "last_line", loop->last_line);
    put_index(out, "parent", loop->parent);
    json_put_number(out, "depth", loop->depth);
    put_index(out, "position", loop->position);
    json_put_flag(out, "innermost", loop->innermost);
    if (loop->summary) json_put_text(out, "kind", loop_kind_name(loop->kind));
    put_index(out, "statement", loop->statement);
    json_put_text(out, "role", loop_role_name(loop->role));
    put_index(out, "remainder_of", loop->remainder_of);
    render_json_summary(out, "summary", loop->summary);
    json_put_texts(out, "spills", loop->spills);
    json_put_texts(out, "reloads", loop->reloads);
    put_share(renderer, STRATA_PART_LOOP, index);
    json_put_measure(out, "cycles", strata_listing_cycles(renderer->listing, (uint32_t)index));
}

static void put_note(Renderer *renderer, Buffer *out, size_t index) {
    const Note *note = &renderer->listing->notes.items[index];
    json_put_text(out, "kind", note_kind_name(note->kind));
    json_put_text(out, "text", note->text);
    json_put_text(out, "pass", note->pass);
    put_index(out, "line", note->line);
    put_index(out, "position", note->position);
    put_index(out, "loop", note->loop);
}

static void put_array(Renderer *renderer, const char *key, size_t count,
                      void (*put_members)(Renderer *renderer, Buffer *out, size_t index)) {
    Buffer *out = &renderer->out;
    buffer_printf(out, ",\n\"%s\":[", key);
    for (size_t i = 0; i < count && renderer_continue(renderer); i++) {
        buffer_puts(out, i ? ",\n{" : "\n{");
        put_members(renderer, out, i);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

/* The runs of lines that the text leaves out. They stay in `lines`, which others refer to. */
static void put_folds(Renderer *renderer) {
    const Listing *listing = renderer->listing;
    Buffer *out = &renderer->out;
    bool *hidden = calloc(listing->lines.count + 1, sizeof *hidden);
    out->failed |= !hidden;
    if (!hidden) return;
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent function = listing_function_extent(listing, i);
        elide_lines(listing, function.first_line, function.end_line - function.first_line, true,
                    hidden + function.first_line);
    }
    json_open(out, "folds", '[');
    for (uint32_t first = 0, end; first < listing->lines.count; first = end + 1) {
        for (end = first; hidden[end];) end++;
        if (end == first) continue;
        json_open(out, NULL, '{');
        json_put_number(out, "first_line", first);
        json_put_number(out, "line_count", end - first);
        json_put_measure(out, "share", samples_of_lines(listing, first, end - first));
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
    free(hidden);
}

void render_json(Renderer *renderer) {
    const Listing *listing = renderer->listing;
    spelling_add_names(&renderer->names, listing);
    buffer_char(&renderer->out, '{');
    json_put_text(&renderer->out, "view", strata_view_name(listing->view));
    json_put_text(&renderer->out, "style", listing->plain ? "plain" : "enhanced");
    json_put_text(&renderer->out, "syntax", strata_syntax_name(listing->syntax));
    json_put_text(&renderer->out, "architecture", strata_listing_architecture(listing));
    json_put_text(&renderer->out, "abi", strata_listing_abi(listing));
    put_array(renderer, "sections", listing->sections.count, put_section);
    put_array(renderer, "lines", listing->lines.count, put_line);
    put_array(renderer, "positions", listing->positions.count, put_position);
    put_array(renderer, "links", listing->links.count, put_link);
    put_array(renderer, "blocks", listing->blocks.count, put_block);
    put_array(renderer, "loops", listing->loops.count, put_loop);
    put_array(renderer, "notes", listing->notes.count, put_note);
    if (renderer->options.hot && listing->shares[STRATA_PART_LINE]) put_folds(renderer);
    buffer_puts(&renderer->out, "}\n");
}
