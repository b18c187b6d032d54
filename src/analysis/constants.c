/* Notes the floating-point numbers that a function's data stands for. gcc writes 1.5f as
 * `.long 1069547520`, and only the instruction that reads it tells its type. */
#include "analysis/passes.h"
#include "base/map.h"
#include "base/text/real.h"

#include <math.h>

#define MAX_CONSTANT_SIZE 64

/* The size of the floating-point numbers that an x86 instruction reads, or 0. */
static size_t element_size(const Listing *listing, const Line *line) {
    Str operands, mnemonic = listing_split_line(listing, line, &operands);
    str_consume(&mnemonic, "v");
    if (line->simd == STRATA_SIMD_NONE || str_starts_with(mnemonic, "p") ||
        str_starts_with(mnemonic, "cvt"))
        return 0;
    /* Compilers move and mask integers with these as well. */
    static const char *const untyped[] = {"mova", "movu", "movl", "movh", "and", "or", "xor"};
    for (size_t i = 0; i < COUNT_OF(untyped); i++)
        if (str_starts_with(mnemonic, untyped[i])) return 0;
    if (str_ends_with(mnemonic, "ss") || str_ends_with(mnemonic, "ps")) return sizeof(float);
    return str_ends_with(mnemonic, "sd") || str_ends_with(mnemonic, "pd") ? sizeof(double) : 0;
}

/* Reads the `.long` lines after a label. 0 if there is anything else, such as a comment. */
static size_t read_words(const Listing *listing, uint32_t label, uint32_t *words) {
    size_t count = 0;
    for (size_t i = label + 1; i < listing->lines.count; i++) {
        if (listing->lines.items[i].kind != STRATA_LINE_DATA) break;
        Str number;
        uint64_t value;
        if (!str_is(listing_split_line(listing, &listing->lines.items[i], &number), ".long"))
            return 0;
        bool is_negative = str_consume(&number, "-");
        if (count == MAX_CONSTANT_SIZE / sizeof *words || !str_to_decimal(number, &value)) return 0;
        words[count++] = (uint32_t)(is_negative ? -value : value);
    }
    return count;
}

/* Appends a float or a double, with the fewest digits that read back as the same value. False for
 * bits that are more likely an integer or a mask. */
static bool append_number(Buffer *out, const uint32_t *words, size_t size) {
    float single;
    double value;
    if (size == sizeof single) {
        memcpy(&single, words, sizeof single);
        if (single != 0 && !isnormal(single)) return false;
        value = single;
    } else {
        uint64_t bits = (uint64_t)words[1] << 32 | words[0];
        memcpy(&value, &bits, sizeof value);
        if (value != 0 && !isnormal(value)) return false;
    }
    buffer_real(out, value, size == sizeof single);
    return true;
}

static bool explain(Listing *listing, uint32_t label, size_t size) {
    uint32_t words[MAX_CONSTANT_SIZE / sizeof(uint32_t)];
    size_t count = read_words(listing, label, words), step = size / sizeof *words;
    if (count == 0 || count % step) return true;
    Buffer text = {0};
    bool plausible = true;
    for (size_t i = 0; plausible && i < count; i += step) {
        buffer_puts(&text, i ? ", " : size == sizeof(float) ? "float " : "double ");
        plausible = append_number(&text, words + i, size);
    }
    Note note = {STRATA_NOTE_PLAIN, NULL, NULL, label, STRATA_NONE, STRATA_NONE};
    if (plausible) note.text = arena_text(&listing->arena, buffer_view(&text));
    bool has_memory =
        !text.failed && (!plausible || (note.text && array_push(&listing->notes, note)));
    buffer_deinit(&text);
    return has_memory;
}

bool explain_constants(Listing *listing, const FunctionExtent *function) {
    if (!syntax_is_x86(listing->syntax) || listing->plain) return true;
    Map explained = {0};
    bool has_memory = true;
    for (size_t i = listing_first_link_from(listing, 0, function->first_line);
         has_memory && i < listing->links.count &&
         listing->links.items[i].line < function->end_line;
         i++) {
        const Link *link = &listing->links.items[i];
        if (link->definition_line == STRATA_NONE) continue;
        size_t size = element_size(listing, &listing->lines.items[link->line]);
        bool is_new = false;
        if (size)
            has_memory =
                map_insert(&explained, link->definition_line | (uint64_t)size << 32, &is_new);
        if (is_new) has_memory = explain(listing, link->definition_line, size);
    }
    map_deinit(&explained);
    return has_memory;
}
