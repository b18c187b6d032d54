/* gcc writes 1.5f as `.long 1069547520`. The instruction that reads it tells what it stands for. */
#include "base/real.h"
#include "listing/draft.h"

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

/* With the fewest digits that give it back. False for what is more likely an integer or a mask. */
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

static void explain(Draft *draft, uint32_t label, size_t size) {
    uint32_t words[MAX_CONSTANT_SIZE / sizeof(uint32_t)];
    size_t count = read_words(draft->listing, label, words), step = size / sizeof *words;
    if (count == 0 || count % step) return;
    Buffer text = {0};
    bool plausible = true;
    for (size_t i = 0; plausible && i < count; i += step) {
        buffer_puts(&text, i ? ", " : size == sizeof(float) ? "float " : "double ");
        plausible = append_number(&text, words + i, size);
    }
    if (plausible) listing_add_note(draft->listing, label, "%s", buffer_text(&text));
    draft->failed |= text.failed;
    buffer_deinit(&text);
}

void draft_explain_constants(Draft *draft, const Extent *extent) {
    const Listing *listing = draft->listing;
    if (!syntax_is_x86(listing->syntax) || listing->plain) return;
    for (size_t i = extent->first_link; i < listing->links.count; i++) {
        const Link *link = &listing->links.items[i];
        if (link->definition_line == STRATA_NONE) continue;
        size_t size = element_size(listing, &listing->lines.items[link->line]);
        if (size) explain(draft, link->definition_line, size);
    }
}
