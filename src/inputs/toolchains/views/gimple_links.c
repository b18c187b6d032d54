#include "inputs/toolchains/views/gimple_links.h"

#include "base/hash.h"
#include "base/text/word_set.h"

/* In `definitions`, a name that only looks like an SSA name, as it is set more than once. */
#define SET_AGAIN UINT64_MAX

static const GimplePlace nowhere = {STRATA_NONE, 0};

/* Labels have names of their own. */
static uint64_t key_of(Str name, bool is_label) {
    return hash_combine(hash_str(name), is_label);
}

/* Of `sum_13`, that is `sum`. Any other name is given back whole. */
static Str without_version(Str name) {
    size_t mark = str_find_last_char(name, '_');
    uint64_t version;
    return mark != STR_NONE && str_to_decimal(str_skip(name, mark + 1), &version)
               ? str_take(name, mark)
               : name;
}

/* ---- Variables ---- */

static void set_visible(GimpleLinks *links, uint64_t name, uint64_t number) {
    MapValue *entry = map_insert(&links->visible, name, NULL);
    if (entry) entry->number = number;
    links->failed |= !entry;
}

static void declare(GimpleLinks *links, Str name, GimplePlace place, size_t indent) {
    const MapValue *known = map_find(&links->visible, key_of(name, false));
    GimpleVariable variable = {key_of(name, false), place, indent, known ? known->number : 0};
    /* After inlining, one scope may have namesakes, and the dump does not tell them apart. */
    if (variable.shadowed && links->variables.items[variable.shadowed - 1].indent == indent)
        variable.place = nowhere;
    if (array_push(&links->variables, variable))
        set_visible(links, variable.name, links->variables.count);
    else links->failed = true;
}

static void close_scope(GimpleLinks *links, size_t indent) {
    for (; links->variables.count && array_last(&links->variables)->indent > indent;
         links->variables.count--)
        set_visible(links, array_last(&links->variables)->name,
                    array_last(&links->variables)->shadowed);
}

static GimplePlace find_variable(const GimpleLinks *links, Str name) {
    const MapValue *entry = map_find(&links->visible, key_of(name, false));
    return entry && entry->number ? links->variables.items[entry->number - 1].place : nowhere;
}

/* ---- Statements ---- */

/* declaration = type " " name { "[" size "]" } ";" */
static Str declared_name(Str statement) {
    size_t space = str_find_last_char(statement, ' ');
    Str rest = statement, name = str_skip(statement, space + 1);
    if (space == STR_NONE || !str_ends_with(statement, ";") || str_contains(statement, "=") ||
        str_contains(statement, "(") || word_matches(str_cut(&rest, ' '), "return goto resx"))
        return (Str){0};
    name.size--;
    return str_cut(&name, '[');
}

/* definition = [ "# " ] SSA name " =" … | label [ " " count ] ":" */
static bool is_defined_by(Str statement, Str name, bool is_label) {
    str_consume(&statement, "# ");
    if (!str_equal(str_take(statement, name.size), name)) return false;
    if (is_label) return str_ends_with(statement, ":");
    return str_starts_with(str_skip(statement, name.size), " =") &&
           without_version(name).size < name.size;
}

static void define(GimpleLinks *links, uint64_t name, GimplePlace place) {
    bool added;
    MapValue *entry = map_insert(&links->definitions, name, &added);
    links->failed |= !entry;
    if (!entry || (!added && entry->number >> 32 == place.line)) return;
    entry->number = added ? (uint64_t)place.line << 32 | place.offset : SET_AGAIN;
}

static bool is_member_or_tag(Str before) {
    return str_ends_with(before, "->") || str_ends_with(before, "struct ") ||
           str_ends_with(before, "union ") || str_ends_with(before, "enum ");
}

static void add_name(GimpleLinks *links, Str shown, Str bare, Token token, uint32_t line) {
    Str name = token_text(shown, token), after = str_skip(shown, token.offset + token.size);
    Str statement = str_trim_left(bare);
    GimplePlace place = {line, token.offset};
    bool is_label = kind_is_label(token.kind);
    if (is_member_or_tag(str_take(shown, token.offset))) return;
    if (!links->is_past_signature) {
        if (str_starts_with(after, ",") || str_starts_with(after, ")"))
            declare(links, name, place, 0);
    } else if (is_defined_by(statement, name, is_label)) {
        define(links, key_of(name, is_label), place);
    } else if (!str_contains(after, " ") && str_equal(declared_name(statement), name)) {
        declare(links, name, place, bare.size - statement.size);
    }
    /* `count_9(D)` is the value that `count` has on entry. */
    Str variable = str_starts_with(after, "(D)") ? without_version(name) : name;
    GimpleUse use = {key_of(name, is_label), place,
                     is_label ? nowhere : find_variable(links, variable)};
    links->failed |= !array_push(&links->uses, use);
}

void gimple_links_add_line(GimpleLinks *links, Str shown, Str bare, uint32_t line) {
    if (!links->tokenizer) links->tokenizer = strata_tokenizer_create(STRATA_SYNTAX_GENERIC, NULL);
    Instruction instruction;
    links->tokens.count = 0;
    links->failed |=
        !links->tokenizer || !tokenize_line(links->tokenizer, shown, &links->tokens, &instruction);
    if (str_is(str_trim(bare), "}")) close_scope(links, bare.size - str_trim_left(bare).size);
    for (size_t i = 0; i < links->tokens.count && !links->failed; i++) {
        Token token = links->tokens.items[i];
        if (token.kind == STRATA_TOKEN_IDENTIFIER || kind_is_label(token.kind))
            add_name(links, shown, bare, token, line);
    }
    links->is_past_signature = true;
}

void gimple_links_finish(GimpleLinks *links) {
    for (size_t i = 0; i < links->uses.count; i++) {
        GimpleUse use = links->uses.items[i];
        const MapValue *defined = map_find(&links->definitions, use.name);
        GimplePlace to = use.declared;
        if (defined && defined->number != SET_AGAIN)
            to = (GimplePlace){(uint32_t)(defined->number >> 32), (uint32_t)defined->number};
        if (to.line != STRATA_NONE)
            listing_add_link(links->listing, use.place.line, use.place.offset, to.line, to.offset);
    }
    if (links->failed) listing_fail(links->listing);
    strata_tokenizer_destroy(links->tokenizer);
    array_deinit(&links->tokens);
    array_deinit(&links->variables);
    map_deinit(&links->visible);
    map_deinit(&links->definitions);
    array_deinit(&links->uses);
}
