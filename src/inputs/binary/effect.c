/* Takes LLVM's text apart. Its operands are much alike on every architecture: `[rax + 4*rcx - 8]`,
 * `[x1, w0, uxtw #2]`, `-8(a0)`. */
#include "inputs/binary/effect.h"

typedef struct {
    Parsed *parsed;
    Term *term;
    const char *separator; /* what stands between a register and a number in brackets */
    unsigned depth;
    uint32_t register_end;
    bool is_listing, is_negative, is_shifting, is_scaled;
    size_t listed_count;
} TermReader;

static void read_register(TermReader *reader, Token token, Str text) {
    Term *term = reader->term;
    Register found = word_matches(text, "pc rip eip") ? REGISTER_PC : token.family;
    if (reader->is_listing) {
        if (reader->listed_count < MAX_WRITTEN)
            reader->parsed->listed[reader->listed_count++] = found;
    } else if (str_starts_with(str_skip(reader->parsed->text, token.offset + token.size), ":")) {
        term->has_segment = word_matches(text, "fs gs");
        return;
    } else if (term->base || reader->is_scaled) {
        term->index = found;
    } else {
        term->base = found;
    }
    if (!term->name.size) term->name = text;
    reader->register_end = token.offset + token.size;
}

static void read_number(TermReader *reader, Token token, Str text) {
    Term *term = reader->term;
    uint32_t end = token.offset + token.size;
    uint64_t value;
    str_consume(&text, "#");
    bool is_negative = str_consume(&text, "-") || reader->is_negative;
    if (str_consume(&text, "0x") ? !str_consume_hex(&text, &value)
                                 : !str_consume_decimal(&text, &value))
        return;
    if (str_starts_with(str_skip(reader->parsed->text, end), "*")) {
        term->shift = (uint8_t)__builtin_ctzll(value | 8);
        reader->is_scaled = true;
    } else if (reader->is_shifting) {
        term->shift = value & 63;
    } else {
        bool follows = reader->depth && reader->register_end;
        uint32_t start = follows ? reader->register_end : token.offset;
        /* A sign may be a token of its own. */
        if (!follows && reader->is_negative) start--;
        term->has_number = true;
        term->number = (int64_t)(is_negative ? -value : value);
        term->slot = (Slot){(uint8_t)start, (uint8_t)end, follows ? reader->separator : ""};
    }
}

static void read_mark(TermReader *reader, char mark, uint32_t offset) {
    Term *term = reader->term;
    if (mark == '[' || mark == '(') {
        /* After a register, brackets hold a lane. */
        term->is_memory |= !term->name.size;
        reader->depth++;
    } else if (mark == '{') {
        reader->is_listing = true;
        reader->depth++;
    } else if (reader->depth && (mark == ']' || mark == ')' || mark == '}')) {
        if (mark == ']' && term->is_memory && !term->has_number)
            term->slot = (Slot){(uint8_t)offset, (uint8_t)offset, reader->separator};
        reader->is_listing = false;
        reader->depth--;
    }
    reader->is_negative |= mark == '-';
    term->writes_back |= mark == '!';
}

static void read_token(TermReader *reader, Token token) {
    Parsed *parsed = reader->parsed;
    Str text = token_text(parsed->text, token);
    if (reader->depth == 0 && str_is(text, ",")) {
        reader->term = NULL;
        return;
    }
    if (!reader->term) {
        if (parsed->count == MAX_TERMS) return;
        *reader = (TermReader){parsed, &parsed->terms[parsed->count++], reader->separator,
                               .listed_count = reader->listed_count};
        reader->term->text = text;
    }
    Term *term = reader->term;
    term->text = str_between(term->text.data, text.data + text.size);
    if (token.kind == STRATA_TOKEN_REGISTER) {
        read_register(reader, token, text);
    } else if (token.kind == STRATA_TOKEN_NUMBER) {
        read_number(reader, token, text);
    } else if (token.kind == STRATA_TOKEN_MISC) {
        for (uint32_t i = 0; i < token.size; i++) read_mark(reader, text.data[i], token.offset + i);
    } else {
        if (!term->qualifier.size) term->qualifier = text;
        reader->is_shifting |= word_matches(text, "lsl lsr asr ror sxt* uxt*");
    }
}

bool parse_instruction(Parsed *parsed, Tokens *scratch) {
    const Tokenizer *tokenizer = parsed->tokenizer;
    scratch->count = 0;
    if (!tokenize_line(tokenizer, parsed->text, scratch, &parsed->facts)) return false;
    Syntax syntax = tokenizer_syntax(tokenizer);
    size_t first = parsed->facts.mnemonic;
    if (syntax == STRATA_SYNTAX_GENERIC) first = scratch->count && scratch->items[0].blank;
    if (first >= scratch->count) return true;
    parsed->mnemonic = token_text(parsed->text, scratch->items[first]);
    TermReader reader = {parsed, .separator = syntax == STRATA_SYNTAX_INTEL ? " + " : ", "};
    for (size_t i = first + 1; i < scratch->count; i++) {
        Token token = scratch->items[i];
        if (!token.blank && token.kind != STRATA_TOKEN_COMMENT) read_token(&reader, token);
    }
    return true;
}

const Term *parsed_memory(const Parsed *parsed) {
    for (size_t i = 0; i < parsed->count; i++)
        if (parsed->terms[i].is_memory) return &parsed->terms[i];
    return NULL;
}

const Term *parsed_last(const Parsed *parsed) {
    return &parsed->terms[parsed->count ? parsed->count - 1 : 0];
}

void effect_take(Effect *effect, Action action, Register to, const Term *term) {
    effect->action = action;
    effect->to = to;
    effect->base = term->base;
    effect->index = term->index;
    effect->shift = term->shift;
    effect->offset = term->number;
    effect->slot = term->slot;
}

void effect_take_relative(Effect *effect, Action action, Register to, const Term *term) {
    effect_take(effect, action, to, term);
    effect->base = REGISTER_PC;
}

void effect_write(Effect *effect, Register written) {
    for (size_t i = 0; i < MAX_WRITTEN; i++) {
        if (effect->written[i]) continue;
        effect->written[i] = written;
        return;
    }
}
