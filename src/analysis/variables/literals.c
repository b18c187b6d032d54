/* 32-bit ARM has no room for an address in an instruction. It loads one from a pool of words after
 * the code, and if that is relative, adds the program counter to it. Both steps are rewritten here
 * as the sums that other processors have. */
#include "analysis/variables/function.h"

#define WORD_SIZE 4

/* The line of the word that is `offset` bytes after the label that an instruction names. */
static const Line *find_word(const Listing *listing, uint32_t line, int64_t offset) {
    const Link *link =
        strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, line));
    if (!link || link->line != line || link->definition_line == STRATA_NONE || offset < 0)
        return NULL;
    for (size_t i = link->definition_line; i < listing->lines.count; i++) {
        const Line *word = &listing->lines.items[i];
        Str rest, directive = listing_split_line(listing, word, &rest);
        if (word->kind == STRATA_LINE_LABEL) continue;
        if (!str_is(directive, ".word") && !str_is(directive, ".long")) break;
        if (offset == 0) return word;
        offset -= WORD_SIZE;
    }
    return NULL;
}

/* word = symbol [ "(GOT)" | "(GOT_PREL)" | "+" number ] [ "-" ( "pc" | "(" ... ")" ) ] */
static void read_word(const Listing *listing, const Line *word, MachineOperation *operation) {
    Computation *computation = &operation->computation;
    Str rest;
    listing_split_line(listing, word, &rest);
    rest = str_trim(rest);
    size_t size = 0;
    while (size < rest.size && !strchr("+-( ", rest.data[size])) size++;
    Str symbol = str_take(rest, size);
    rest = str_skip(rest, size);
    uint64_t offset = 0;
    bool is_table_entry = str_consume(&rest, "(GOT)") || str_consume(&rest, "(GOT_PREL)");
    if (is_table_entry) rest.size = 0;
    if (str_consume(&rest, "+") && !str_consume_decimal(&rest, &offset)) return;
    if (size == 0 || is_digit(symbol.data[0]) ||
        (rest.size && !str_is(rest, "-pc") && !str_starts_with(rest, "-(")))
        return;
    operation->symbol_use = is_table_entry ? SYMBOL_SLOT : SYMBOL_WHOLE;
    *computation = (Computation){
        ACTION_SUM, .to = computation->to, .operand = NO_OPERAND, .offset = (int64_t)offset,
        .symbol = symbol_as_linked(listing, (uint32_t)(word - listing->lines.items), symbol)};
}

void rewrite_literal(const Listing *listing, MachineOperation *operation) {
    Computation *computation = &operation->computation;
    if (computation->is_conditional || computation->to == REGISTER_PC || computation->shift) return;
    if (computation->index == REGISTER_PC) {
        computation->index = NO_REGISTER;
    } else if (computation->base == REGISTER_PC && computation->index) {
        computation->base = computation->index;
        computation->index = NO_REGISTER;
    } else if (computation->action == ACTION_LOAD && computation->symbol.size &&
               computation->size == WORD_SIZE) {
        const Line *word = find_word(listing, operation->line, computation->offset);
        if (word) read_word(listing, word, operation);
    }
}
