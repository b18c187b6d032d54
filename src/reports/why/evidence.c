#include "reports/why/evidence.h"

#include "analysis/loops/function.h"

void evidence_say(LoopEvidence *evidence, const char *format, ...) {
    if (evidence->text.size) buffer_char(&evidence->text, ' ');
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&evidence->text, format, arguments);
    va_end(arguments);
}

const char *evidence_access_text(const LoopEvidence *evidence, uint32_t line) {
    const MemoryAccess *access = strata_listing_access(evidence->listing, line);
    return access && access->kind <= STRATA_ACCESS_UPDATE ? access->text : NULL;
}

const char *evidence_place(const LoopEvidence *evidence, uint32_t line) {
    const Listing *listing = evidence->listing;
    const Position *statement =
        strata_listing_position(listing, listing->loops.items[evidence->loop].statement);
    const Position *at = strata_listing_position(listing, listing->lines.items[line].position);
    while (at && statement && at->caller != statement->caller)
        at = strata_listing_position(listing, at->caller);
    if (!at || !statement || at->file != statement->file || at->line < statement->line) return "";
    const char *text = arena_printf(evidence->arena, " at line %u", at->line);
    return text ? text : "";
}

uint32_t evidence_next_line(const LoopEvidence *evidence, uint32_t line) {
    const Listing *listing = evidence->listing;
    const Loop *loop = &listing->loops.items[evidence->loop];
    for (line = line == STRATA_NONE ? loop->first_line : line + 1; line <= loop->last_line; line++)
        if (line_is_counted(&listing->lines.items[line]) &&
            loop_holds(listing, evidence->loop, listing_loop_at(listing, line)))
            return line;
    return STRATA_NONE;
}

const IterationAccess *evidence_next_access(const LoopEvidence *evidence,
                                            const IterationAccess *access) {
    const Iteration *iteration = &evidence->iteration;
    size_t index = access ? (size_t)(access - iteration->accesses.items) + 1 : 0;
    return index < iteration->accesses.count ? &iteration->accesses.items[index] : NULL;
}

bool access_stores(const IterationAccess *access) {
    return access->result != STRATA_NONE && !access->is_on_stack;
}

Variation access_variation(const LoopEvidence *evidence, const IterationAccess *access) {
    return iteration_variation(&evidence->iteration, &access->address, &(int64_t){0});
}

Str access_text(const LoopEvidence *evidence, const IterationAccess *access) {
    return str_of(evidence_access_text(evidence, access->line));
}

Str access_array(const LoopEvidence *evidence, const IterationAccess *access) {
    Str text = access_text(evidence, access);
    /* It is named only by its type, or by where its pointer was loaded from. */
    if (str_contains(text, " *)") || str_starts_with(text, "(*")) return (Str){0};
    if (str_contains(text, "[")) return str_take(text, str_find_char(text, '['));
    if (access_variation(evidence, access) == VARIES_NEVER) return text;
    return str_consume(&text, "*") ? text : str_take(text, str_find(text, STR("->")));
}

const char *evidence_quote(const LoopEvidence *evidence, Str name, const char *otherwise) {
    NameSet names = {0};
    name_set_add(&names, name);
    return name_set_text(&names, "", otherwise, evidence->arena);
}
