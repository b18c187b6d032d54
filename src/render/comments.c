#include "render/comments.h"

#define MAX_SPILLS_NAMED 6

static void append_access(const MemoryAccess *access, Buffer *out) {
    bool is_transfer = access->variable && access->kind <= STRATA_ACCESS_ADDRESS;
    if (!is_transfer) buffer_puts(out, access->text);
    else if (access->kind == STRATA_ACCESS_WRITE)
        buffer_printf(out, "%s = %s", access->text, access->variable);
    else buffer_printf(out, "%s = %s", access->variable, access->text);
}

/* An access has named the registers of its address, and the one that it loads or stores. */
static bool is_shown(const RegisterVariable *variable, const MemoryAccess *access) {
    if (!variable->is_preferred) return false;
    if (!access) return true;
    return !variable->is_in_address && !access->variable && variable->name != access->text;
}

void comment_append(const Listing *listing, uint32_t line, Buffer *out) {
    const MemoryAccess *access = strata_listing_access(listing, line);
    if (access) append_access(access, out);
    const RegisterVariable *variable, *last = NULL;
    for (uint32_t i = 0; (variable = strata_listing_variable(listing, line, i)); i++) {
        if (!is_shown(variable, access)) continue;
        bool is_same_register = last && last->register_name == variable->register_name;
        if (is_same_register) buffer_puts(out, " → ");
        else
            buffer_printf(out, "%s%s: ", last ? ", " : access ? "; " : "", variable->register_name);
        buffer_puts(out, variable->name);
        last = variable;
    }
}

static void append_names(const char *verb, const char *const *names, Buffer *out) {
    if (!names) return;
    size_t count = 0;
    for (; names[count]; count++)
        if (count < MAX_SPILLS_NAMED) buffer_printf(out, "%s%s", count ? ", " : verb, names[count]);
    if (count > MAX_SPILLS_NAMED) buffer_printf(out, " and %zu more", count - MAX_SPILLS_NAMED);
}

void comment_append_spills(const Loop *loop, Buffer *out) {
    append_names("; spills ", loop->spills, out);
    append_names("; reloads ", loop->reloads, out);
}
