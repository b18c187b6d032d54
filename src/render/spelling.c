#include "render/spelling.h"

#include "base/text/word_set.h"

/* Below this, a mask reads as well in decimal. */
#define LEAST_MASK 16
/* `and rsp, -32` rounds down, and is known by that form. */
#define LARGEST_ALIGNMENT 4096
/* A number this large with a pattern in its bits is hardly a count, so it is shown in hexadecimal.
 */
#define LEAST_PATTERN 0xffff
/* A program's fixed addresses start here, so a number this large needs no pattern. */
#define LEAST_ADDRESS 0x400000

/* What is known of a number from the tokens before it. */
typedef struct {
    Str mnemonic;
    unsigned open_brackets; /* of a memory operand */
    bool follows_shift;     /* as in ARM's `lsr #33` */
} NumberContext;

static bool is_logical(Str mnemonic) {
    /* Most numbers are moved, compared or added, so this spares them the list. */
    if (!strchr("aoxetb", mnemonic.data[0]) || str_starts_with(mnemonic, "add")) return false;
    return word_matches(mnemonic, "and andb andw andl andq ands andi and.w ands.w "
                                  "or orb orw orl orq ori orr orrs orr.w orn "
                                  "xor xorb xorw xorl xorq xori eor eors eor.w "
                                  "test testb testw testl testq tst tst.w teq bic bics bic.w");
}

/* Whether at least half of the hexadecimal digits are 0 or f. */
static bool has_bit_pattern(uint64_t value) {
    int balance = 0;
    for (; value; value >>= 4) balance += (value & 0xf) == 0 || (value & 0xf) == 0xf ? 1 : -1;
    return balance >= 0;
}

/* Whether a number that is no mask still reads better in hexadecimal. 1000000007 does not. */
static bool is_pattern_or_address(Str digits, uint64_t value, Str mnemonic, bool is_offset) {
    if (value < LEAST_PATTERN || str_ends_with(digits, "000") || str_contains(digits, "00000") ||
        str_contains(digits, "9999"))
        return false;
    if (value >= LEAST_ADDRESS) return true;
    return !is_offset && !word_matches(mnemonic, "add* sub*") && has_bit_pattern(value);
}

/* Appends the hexadecimal for a decimal number, if that is better. A negative mask is written as
 * the bits that it lacks, which is right at any width: ~0x100 for -257. */
static bool append_number(Buffer *out, Str text, const NumberContext *context, bool is_offset) {
    Str mark = str_take(text, text.data[0] == '$' || text.data[0] == '#');
    Str digits = str_skip(text, mark.size);
    bool is_negative = str_consume(&digits, "-");
    uint64_t value;
    if (context->follows_shift || !str_to_decimal(digits, &value) || digits.data[0] == '0' ||
        value < LEAST_MASK)
        return false;
    bool is_mask = !is_offset && is_logical(context->mnemonic);
    bool is_wide = value > (uint64_t)INT32_MAX + 1, is_inverted = is_negative && !is_wide;
    bool is_alignment = value <= LARGEST_ALIGNMENT && (value & (value - 1)) == 0;
    if (is_inverted
            ? !is_mask || is_alignment
            : !is_mask && !is_pattern_or_address(digits, value, context->mnemonic, is_offset))
        return false;
    buffer_str(out, mark);
    buffer_puts(out, is_inverted ? "~0x" : "0x");
    buffer_hex(out, is_inverted ? value - 1 : is_negative ? -value : value, 1);
    return true;
}

static void follow_token(NumberContext *context, Token token, Str text) {
    if (token.blank) return;
    context->follows_shift = token.kind == STRATA_TOKEN_QUALIFIER && text.size == strlen("lsl") &&
                             word_matches(text, "lsl lsr asr ror");
    if (kind_is_mnemonic(token.kind)) context->mnemonic = text;
    for (size_t i = 0; token.kind == STRATA_TOKEN_MISC && i < text.size; i++) {
        char c = text.data[i];
        if (c == '[' || c == '(') context->open_brackets++;
        else if ((c == ']' || c == ')') && context->open_brackets) context->open_brackets--;
    }
}

static bool may_be_name(Token token, const ShortNames *names) {
    return names->by_name.count && token.size >= strlen("void f<T>") && !token.blank;
}

/* Appends a token's new spelling, if it has one. `after` is the rest of its line. */
static bool append_respelled(Buffer *out, Token token, Str text, Str after,
                             const NumberContext *context, const ShortNames *names) {
    if (token.kind == STRATA_TOKEN_NUMBER) {
        bool is_offset =
            context->open_brackets || str_starts_with(after, "(") || str_starts_with(after, "[");
        return context->mnemonic.size && append_number(out, text, context, is_offset);
    }
    Str name = may_be_name(token, names) ? short_names_get(names, text) : text;
    if (name.data != text.data) buffer_str(out, name);
    return name.data != text.data;
}

/* Most lines have no number of two digits and no long name, and need no closer look. */
static bool may_respell(const Listing *listing, const Line *line, const ShortNames *names) {
    if (listing->plain || !syntax_is_assembly(listing->syntax)) return false;
    Token token = {0};
    for (uint32_t i = 0; listing_next_token(listing, line, &i, &token);)
        if (token.kind == STRATA_TOKEN_NUMBER ? token.size > 1 : may_be_name(token, names))
            return true;
    return false;
}

void line_spelling_find(LineSpelling *spelling, const Listing *listing, const Line *line,
                        const ShortNames *names) {
    Str whole = spelling->text = listing_text(listing, line);
    spelling->changes.count = 0;
    bool moves_operands = spelling->new_operand_column > spelling->operand_column &&
                          (line->kind == STRATA_LINE_INSTRUCTION || line->kind == STRATA_LINE_DATA);
    if (!moves_operands && !may_respell(listing, line, names)) return;
    Buffer *out = &spelling->buffer;
    out->size = 0;
    NumberContext context = {0};
    Token token = {0};
    for (uint32_t i = 0; listing_next_token(listing, line, &i, &token);) {
        Str text = token_text(whole, token);
        uint32_t end = token.offset + token.size;
        bool is_gap = moves_operands && token.blank && end == spelling->operand_column;
        if (is_gap) buffer_repeat(out, ' ', spelling->new_operand_column - token.offset);
        if (!is_gap && !append_respelled(out, token, text, str_skip(whole, end), &context, names))
            buffer_str(out, text);
        else out->failed |= !array_push(&spelling->changes, (Respelling){end, (uint32_t)out->size});
        if (line->kind == STRATA_LINE_INSTRUCTION) follow_token(&context, token, text);
    }
    if (out->failed) spelling->changes.count = 0;
    else spelling->text = buffer_view(out);
}

static uint32_t new_offset(const LineSpelling *spelling, uint32_t offset) {
    for (size_t i = spelling->changes.count; i-- > 0;) {
        const Respelling *change = &spelling->changes.items[i];
        if (change->old_end <= offset) return offset - change->old_end + change->new_end;
    }
    return offset;
}

Token line_spelling_place(const LineSpelling *spelling, Token token) {
    uint32_t end = new_offset(spelling, token.offset + token.size);
    token.offset = new_offset(spelling, token.offset);
    token.size = end - token.offset;
    return token;
}

void line_spelling_deinit(LineSpelling *spelling) {
    array_deinit(&spelling->changes);
    buffer_deinit(&spelling->buffer);
}

void spelling_add_names(ShortNames *names, const Listing *listing) {
    for (size_t i = 0; i < listing->sections.count; i++)
        short_names_add(names, str_of(listing->sections.items[i].name));
    for (size_t i = 0; i < listing->links.count && syntax_is_assembly(listing->syntax); i++) {
        const Link *link = &listing->links.items[i];
        if (!link->symbol) continue;
        const Line *line = &listing->lines.items[link->line];
        Token token = {0};
        for (uint32_t k = 0; listing_next_token(listing, line, &k, &token);)
            if (token.offset == link->offset)
                short_names_add(names, token_text(listing_text(listing, line), token));
    }
}
