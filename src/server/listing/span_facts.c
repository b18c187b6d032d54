#include "server/listing/span_facts.h"

#include "analysis/loops/loops.h"
#include "base/text/json.h"
#include "listing/lives.h"

static size_t first_use_from(const VariableLives *lives, uint32_t line) {
    size_t low = 0;
    for (size_t high = lives->use_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lives->uses[middle].line < line) low = middle + 1;
        else high = middle;
    }
    return low;
}

static int compare_line_to_use(const void *line, const void *use) {
    return COMPARE(*(const uint32_t *)line, ((const StructUse *)use)->line);
}

static const char *struct_file_at(const VariableLives *lives, uint32_t line) {
    if (!lives || lives->struct_use_count == 0) return NULL;
    const StructUse *use = bsearch(&line, lives->struct_uses, lives->struct_use_count, sizeof *use,
                                   compare_line_to_use);
    return use ? use->file : NULL;
}

void emit_comment_facts(const Listing *listing, uint32_t line, Buffer *out) {
    const MemoryAccess *access = strata_listing_access(listing, line);
    if (access && access->member) {
        json_put_text(out, "type", access->type);
        json_put_text(out, "type_file", struct_file_at(listing->lives, line));
        json_put_text(out, "member", access->member);
    }
    const VariableLives *lives = listing->lives;
    if (!lives) return;
    json_open(out, "variables", '[');
    for (size_t i = first_use_from(lives, line);
         i < lives->use_count && lives->uses[i].line == line; i++) {
        json_open(out, NULL, '{');
        json_put_number(out, "number", lives->uses[i].variable);
        json_put_text(out, "name", lives->variables[lives->uses[i].variable].name);
        json_put_text(out, "register", lives->uses[i].register_name);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

void emit_loop_facts(const Listing *listing, uint32_t index, Buffer *out) {
    const Loop *loop = &listing->loops.items[index];
    if (loop->summary && loop->innermost && !loop_is_vector(loop) &&
        loop->role == STRATA_ROLE_PLAIN)
        json_put_number(out, "scalar_loop", index);
}
