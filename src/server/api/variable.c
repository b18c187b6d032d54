/* /api/listing/variable: where one variable of a listing is declared, kept and used. */
#include "listing/lives.h"
#include "server/api/api.h"

static void emit_stays(const ServedListing *served, uint32_t variable, Buffer *out) {
    const VariableLives *lives = served->listing->lives;
    json_open(out, "stays", '[');
    for (size_t i = 0; i < lives->stay_count; i++) {
        const VariableStay *stay = &lives->stays[i];
        if (stay->variable != variable) continue;
        json_open(out, NULL, '{');
        json_put_number(out, "first", served->lines[stay->first_line].own);
        json_put_number(out, "last", served->lines[stay->last_line].own);
        json_put_text(out, "register", stay->register_name);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void emit_uses(const ServedListing *served, uint32_t variable, Buffer *out) {
    const VariableLives *lives = served->listing->lives;
    json_open(out, "uses", '[');
    for (size_t i = 0; i < lives->use_count; i++) {
        const VariableUse *use = &lives->uses[i];
        if (use->variable != variable) continue;
        json_open(out, NULL, '{');
        json_put_number(out, "row", served->lines[use->line].own);
        json_put_text(out, "register", use->register_name);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

/* The lines of its scope in which its name means another variable. */
static void emit_shadows(const VariableLives *lives, const LivingVariable *variable, Buffer *out) {
    json_open(out, "shadows", '[');
    for (size_t i = 0; i < lives->variable_count; i++) {
        const LivingVariable *other = &lives->variables[i];
        if (other->name != variable->name || other->file != variable->file ||
            other->line <= variable->line || other->line > variable->last_line)
            continue;
        json_put_number(out, NULL, other->line);
        json_put_number(out, NULL, other->last_line);
    }
    buffer_char(out, ']');
}

static void emit_variable(const ServedListing *served, uint32_t number, Buffer *out) {
    const LivingVariable *variable = &served->listing->lives->variables[number];
    json_open(out, NULL, '{');
    json_put_text(out, "name", variable->name);
    json_put_text(out, "file", variable->file);
    json_put_number(out, "line", variable->line);
    json_put_number(out, "last_line", variable->last_line);
    emit_shadows(served->listing->lives, variable, out);
    emit_stays(served, number, out);
    emit_uses(served, number, out);
    buffer_char(out, '}');
}

bool api_listing_variable(const ApiRequest *request, Error *error) {
    uint64_t number;
    if (!exchange_number(request->exchange, "variable", &number, error)) return false;
    ServedListing *served = api_find_listing(request, "id", error);
    if (!served) return false;
    bool exists = served->listing->lives && number < served->listing->lives->variable_count;
    Buffer out = {0};
    if (exists) emit_variable(served, (uint32_t)number, &out);
    served_listing_release(served);
    return exists ? exchange_reply_json(request->exchange, &out, error)
                  : FAIL(error, STRATA_BAD_INPUT, "the listing has no such variable");
}
