#include "reports/why/evidence.h"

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
            listing_loop_at(listing, line) == evidence->loop)
            return line;
    return STRATA_NONE;
}

/* Leaves out a piece's bytes, and the private members of the C++ library. */
static Str name_as_in_source(Str name) {
    static const char *const endings[] = {" (bytes", "._M_", "->_M_", ".__", "->__"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        name = str_take(name, str_find(name, str_of(endings[i])));
    return name;
}

void name_set_add(NameSet *names, Str name) {
    name = name_as_in_source(name);
    if (!name.size) return;
    for (size_t i = 0; i < names->count; i++)
        if (str_equal(names->items[i], name)) return;
    if (names->count < MAX_NAMES) names->items[names->count++] = name;
    else names->has_more = true;
}

const char *name_set_text(const NameSet *names, const char *conjunction, const char *otherwise,
                          Arena *arena) {
    Buffer text = {0};
    for (size_t i = 0; i < names->count; i++) {
        if (i && i + 1 == names->count && !names->has_more)
            buffer_printf(&text, " %s ", conjunction);
        else if (i) buffer_puts(&text, ", ");
        buffer_printf(&text, "`%.*s`", STR_ARG(names->items[i]));
    }
    if (names->has_more) buffer_printf(&text, " %s others", conjunction);
    const char *kept = text.size ? arena_text(arena, buffer_view(&text)) : NULL;
    arena->failed |= text.failed;
    buffer_deinit(&text);
    return kept ? kept : otherwise;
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
    if (str_contains(text, " *)")) return (Str){0}; /* it is named only by its type */
    if (str_contains(text, "[")) return str_take(text, str_find_char(text, '['));
    if (access_variation(evidence, access) == VARIES_NEVER) return text;
    return str_consume(&text, "*") ? text : str_take(text, str_find(text, STR("->")));
}

const char *evidence_quote(const LoopEvidence *evidence, Str name, const char *otherwise) {
    NameSet names = {0};
    name_set_add(&names, name);
    return name_set_text(&names, "", otherwise, evidence->arena);
}
