/* Reads the operands of every instruction set. They are built from the same few pieces:
 *
 *     Intel     qword ptr fs:[rax + 4*rcx - 8]     DWORD PTR table[0+rdi*4]     zmm0 {k1} {z}
 *     AT&T      %fs:-8(%rax,%rcx,4)                $table+8                     *%rax
 *     ARM       [x1, w0, uxtw #2]     [r0, #-4]!     [x0], #8     {r4-r7, lr}     v0.s[1]
 *     RISC-V    -8(a0)                %lo(table+4)(a5)
 */
#include "isa/decode/operands.h"

#include "base/text/word_set.h"

typedef struct {
    DecodedInstruction *decoded;
    const Dialect *dialect;
    const Lexeme *at, *end; /* the mnemonic comes before the first, so at[-1] can be read */
    Operand *operand;
    unsigned depth;  /* of brackets and parentheses */
    unsigned commas; /* within them */
    bool is_negative;
    bool is_shifting; /* the next number or register says by how much */
    bool is_scaled;   /* the next register is an index */
    bool is_marked;   /* as an immediate */
    bool has_word;
    bool overflows;
} OperandReader;

static char mark_at(const OperandReader *reader, const Lexeme *lexeme) {
    return (char)(lexeme < reader->end && lexeme->kind == STRATA_TOKEN_MISC ? lexeme->text.data[0]
                                                                            : '\0');
}

/* The size of the elements that a suffix such as `.s` or `.4s` names. */
static uint16_t element_size(Str name) {
    static const char letters[] = "bhsdq";
    const char *letter = memchr(letters, to_lower(name.data[name.size - 1]), sizeof letters - 1);
    return letter ? (uint16_t)(1 << (letter - letters)) : 0;
}

static uint16_t register_size(const OperandReader *reader, const Word *word, Str name) {
    if (word->roles & (ROLE_SCALABLE | ROLE_MASK) && reader->dialect->suffixed_registers) return 0;
    if (!word->bytes) return word->roles & ROLES_INTEGER ? reader->decoded->word_size : 0;
    Str suffix = name;
    if (!reader->dialect->suffixed_registers || str_cut(&suffix, '.').size == name.size)
        return word->bytes;
    uint64_t count;
    if (!str_consume_decimal(&suffix, &count) || count > 16) count = 1;
    return (uint16_t)(count * element_size(name));
}

static Register family_of(const Word *word) {
    return word->roles & ROLE_PC ? REGISTER_PC : word->family;
}

static const Word *register_at(const OperandReader *reader) {
    return find_register(reader->decoded->tokenizer, reader->at->text);
}

static void take_register(OperandReader *reader, const Word *word) {
    Operand *operand = reader->operand;
    operand->base = family_of(word);
    operand->roles = word->roles;
    operand->name = reader->at->text;
    if (operand->kind != OPERAND_MEMORY) operand->size = register_size(reader, word, operand->name);
}

static void read_register(OperandReader *reader) {
    Operand *operand = reader->operand;
    const Word *word = register_at(reader);
    char next = mark_at(reader, reader->at + 1);
    if (!word) return;
    if (next == ':' && reader->dialect->bare_addresses) {
        operand->kind = OPERAND_MEMORY;
        if (word->roles & ROLE_SEGMENT) operand->segment = word->family;
        return;
    }
    if (reader->depth) operand->kind = OPERAND_MEMORY;
    else if (operand->kind == OPERAND_WORD) operand->kind = OPERAND_REGISTER;
    if (reader->is_negative || reader->is_shifting) operand->modifier = MODIFIER_OTHER;
    if (operand->base || reader->is_scaled || reader->commas || next == '*') {
        reader->overflows |= operand->index != NO_REGISTER;
        operand->index = family_of(word);
    } else {
        take_register(reader, word);
    }
    reader->is_scaled = false;
}

/* GNU's assembler takes a leading 0 for octal. */
static bool parse_integer(Str text, uint64_t *value) {
    if (str_consume(&text, "0x") || str_consume(&text, "0X"))
        return str_consume_hex(&text, value) && text.size == 0;
    return (text.size == 1 || !str_starts_with(text, "0")) && str_to_decimal(text, value);
}

static bool is_scale(const OperandReader *reader) {
    if (reader->dialect->destination_last) return reader->commas == 2;
    return reader->depth &&
           (mark_at(reader, reader->at + 1) == '*' || mark_at(reader, reader->at - 1) == '*');
}

static void read_number(OperandReader *reader) {
    Operand *operand = reader->operand;
    Str digits = reader->at->text;
    if (digits.data[0] == reader->dialect->immediate_mark) {
        digits = str_skip(digits, 1);
        reader->is_marked = true;
    }
    Str magnitude = digits;
    bool is_negative = str_consume(&magnitude, "-") != reader->is_negative;
    uint64_t value;
    bool is_integer = parse_integer(magnitude, &value);
    if (operand->kind == OPERAND_WORD && !reader->has_word) operand->kind = OPERAND_IMMEDIATE;
    if (!is_integer) {
        operand->modifier = MODIFIER_OTHER;
    } else if (reader->is_shifting) {
        operand->shift = value & 63;
    } else if (is_scale(reader)) {
        operand->shift = (uint8_t)__builtin_ctzll(value | 8);
        reader->is_scaled = !operand->index;
    } else if (!reader->dialect->post_indexes || mark_at(reader, reader->at - 1) != ':') {
        /* What follows a colon in ARM's addresses is an alignment. */
        operand->has_number = true;
        operand->number = (int64_t)((uint64_t)operand->number + (is_negative ? -value : value));
        operand->digits =
            reader->is_negative ? str_between(reader->at[-1].text.data, str_end(digits)) : digits;
    }
}

static void read_symbol(OperandReader *reader) {
    Operand *operand = reader->operand;
    if (operand->kind == OPERAND_WORD) operand->kind = OPERAND_IMMEDIATE;
    if (operand->symbol.size || reader->is_negative) operand->modifier = MODIFIER_OTHER;
    if (!operand->symbol.size) operand->symbol = reader->at->text;
}

static uint16_t size_named(Str word) {
    static const struct {
        Str name;
        uint16_t size;
    } sizes[] = {{STR_INIT("qword"), 8},    {STR_INIT("dword"), 4},  {STR_INIT("byte"), 1},
                 {STR_INIT("xmmword"), 16}, {STR_INIT("word"), 2},   {STR_INIT("ymmword"), 32},
                 {STR_INIT("zmmword"), 64}, {STR_INIT("tbyte"), 10}, {STR_INIT("xword"), 10},
                 {STR_INIT("tword"), 10},   {STR_INIT("oword"), 16}, {STR_INIT("mmword"), 8},
                 {STR_INIT("fword"), 6}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (word.size == sizes[i].name.size && to_lower(word.data[0]) == sizes[i].name.data[0] &&
            to_lower(word.data[1]) == sizes[i].name.data[1])
            return sizes[i].size;
    return 0;
}

static bool is_word(Str text, const char *lower) {
    Str wanted = str_of(lower);
    return text.size == wanted.size && str_find_ignoring_case(text, wanted) == 0;
}

static void read_x86_word(OperandReader *reader, Str word) {
    uint16_t size = size_named(word);
    if (size) {
        reader->operand->kind = OPERAND_MEMORY;
        reader->operand->size = size;
    } else if (word.size > 3) {
        reader->is_marked |= is_word(word, "offset");
        reader->decoded->broadcasts |= is_word(word, "bcst");
    }
}

static bool is_modifier(const OperandReader *reader, const Lexeme *lexeme) {
    return reader->dialect->post_indexes && lexeme < reader->end &&
           lexeme->kind == STRATA_TOKEN_QUALIFIER && is_letter(lexeme->text.data[0]) &&
           word_matches(lexeme->text, "lsl uxt* sxt* lsr asr asl ror rrx msl mul");
}

static void read_qualifier(OperandReader *reader) {
    Operand *operand = reader->operand;
    Str word = reader->at->text;
    bool is_marked = !is_letter(word.data[0]) && !is_digit(word.data[0]);
    /* ARM writes puts(PLT). */
    if (is_marked || (operand->symbol.size && mark_at(reader, reader->at - 1) == '(')) {
        operand->specifier = word;
    } else if (reader->dialect->bare_addresses) {
        read_x86_word(reader, word);
    } else if (mark_at(reader, reader->at - 1) == '/') {
        reader->decoded->merges |= to_lower(word.data[0]) == 'm';
    } else if (is_modifier(reader, reader->at)) {
        reader->is_shifting = true;
        if (operand->modifier || word_matches(word, "lsl asl")) return;
        operand->modifier = word.data[1] != 'x'   ? MODIFIER_OTHER
                            : word.data[0] == 's' ? MODIFIER_SIGN_EXTEND
                                                  : MODIFIER_ZERO_EXTEND;
    } else {
        reader->has_word = true;
    }
}

/* lane = "[" [ register "," ] [ number ] "]"; ARM's `d0[]` is every lane. */
static void read_lane(OperandReader *reader) {
    for (reader->at++; reader->at < reader->end && mark_at(reader, reader->at) != ']';
         reader->at++) {
        const Word *word = reader->at->kind == STRATA_TOKEN_REGISTER ? register_at(reader) : NULL;
        if (word) reader->operand->index = word->family;
        reader->operand->has_lane = true;
    }
}

static void add_listed(OperandReader *reader, Register family) {
    DecodedInstruction *decoded = reader->decoded;
    reader->operand->count++;
    if (decoded->listed_count < MOST_LISTED) decoded->listed[decoded->listed_count++] = family;
    else reader->overflows = true;
}

static uint64_t number_in(Str name) {
    uint64_t number = 0;
    name = str_skip(name, 1);
    str_consume_decimal(&name, &number);
    return number;
}

/* Adds what lies between two registers of a list. Several of ARM's may have one family. */
static void add_range(OperandReader *reader, Str from_name, const Word *from, const Word *to) {
    bool is_vector = from->roles & (ROLE_VECTOR | ROLE_ELEMENT);
    uint64_t first = is_vector ? number_in(from_name) : from->family,
             last = is_vector ? number_in(reader->at->text) : to->family;
    unsigned sharing = from->roles & ROLE_GROUPED && from->bytes ? 16U / MIN(from->bytes, 16) : 1;
    reader->overflows |= last < first || last - first >= MOST_LISTED;
    for (uint64_t i = first + 1; i < last && !reader->overflows; i++)
        add_listed(reader, (Register)(from->family + i / sharing - first / sharing));
}

/* list = "{" register [ lane ] { ( "," | "-" ) register [ lane ] } "}" */
static void read_list(OperandReader *reader) {
    Operand *operand = reader->operand;
    operand->kind = OPERAND_LIST;
    operand->first_listed = reader->decoded->listed_count;
    const Word *previous = NULL;
    Str previous_name = {0};
    for (reader->at++; reader->at < reader->end && mark_at(reader, reader->at) != '}';
         reader->at++) {
        if (mark_at(reader, reader->at) == '[') read_lane(reader);
        if (reader->at == reader->end) break;
        const Word *word = reader->at->kind == STRATA_TOKEN_REGISTER ? register_at(reader) : NULL;
        if (!word) continue;
        if (!previous) take_register(reader, word);
        else if (mark_at(reader, reader->at - 1) == '-')
            add_range(reader, previous_name, previous, word);
        add_listed(reader, family_of(word));
        previous = word;
        previous_name = reader->at->text;
    }
}

/* AVX-512's {k1}, {z}, {1to16} and {rn-sae}, and APX's {dfv=of}. */
static void read_decoration(OperandReader *reader) {
    for (reader->at++; reader->at < reader->end && mark_at(reader, reader->at) != '}';
         reader->at++) {
        const Word *word = reader->at->kind == STRATA_TOKEN_REGISTER ? register_at(reader) : NULL;
        if (word) reader->operand->mask = word->family;
        reader->decoded->zeroes |= str_is(reader->at->text, "z");
        reader->decoded->broadcasts |= str_starts_with(reader->at->text, "1to");
    }
}

static void read_mark(OperandReader *reader, char mark) {
    Operand *operand = reader->operand;
    bool holds_registers = operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_LIST;
    switch (mark) {
    case '[':
        if (holds_registers) {
            read_lane(reader);
            break;
        }
        operand->kind = OPERAND_MEMORY;
        /* fall through */
    case '(': reader->depth++; break;
    case ']':
    case ')':
        reader->depth -= reader->depth > 0;
        reader->commas = 0;
        break;
    case '{':
        if (reader->dialect->braces_decorate) read_decoration(reader);
        else read_list(reader);
        break;
    case ',':
        reader->commas += reader->depth > 0;
        if (!reader->depth && operand->kind == OPERAND_MEMORY)
            operand->write_back = WRITE_BACK_AFTER;
        break;
    case '!': operand->write_back = WRITE_BACK_BEFORE; break;
    case '*':
        /* Outside an address, this is AT&T's mark of an indirect branch, or else a product. */
        if (!reader->depth && operand->kind != OPERAND_WORD) operand->modifier = MODIFIER_OTHER;
        break;
    case '$':
    case '#':
    case '=': reader->is_marked = true; break;
    case '+':
    case '-':
    case ':': break;
    case '/':
        if (holds_registers) break;
        /* fall through */
    default: operand->modifier = MODIFIER_OTHER; break;
    }
}

static bool is_at_separator(const OperandReader *reader) {
    if (reader->depth || mark_at(reader, reader->at) != ',') return false;
    const Operand *operand = reader->operand;
    bool is_post_index =
        reader->dialect->post_indexes && operand->kind == OPERAND_MEMORY && !operand->write_back;
    return !is_post_index && !is_modifier(reader, reader->at + 1);
}

/* False if there was only a decoration. */
static bool read_operand(OperandReader *reader) {
    const Lexeme *first = reader->at;
    for (; reader->at < reader->end && !is_at_separator(reader); reader->at++) {
        char mark = mark_at(reader, reader->at);
        switch (reader->at->kind) {
        case STRATA_TOKEN_MISC: read_mark(reader, mark); break;
        case STRATA_TOKEN_REGISTER: read_register(reader); break;
        case STRATA_TOKEN_NUMBER: read_number(reader); break;
        case STRATA_TOKEN_QUALIFIER: read_qualifier(reader); break;
        default: read_symbol(reader); break;
        }
        reader->is_negative = mark == '-';
        if (reader->at == reader->end) break; /* a bracket was left open */
    }
    Operand *operand = reader->operand;
    if (reader->at == first) return false;
    operand->text = str_between(first->text.data, str_end(reader->at[-1].text));
    bool is_bare = reader->dialect->bare_addresses && operand->kind == OPERAND_IMMEDIATE &&
                   !reader->is_marked && (operand->symbol.size || reader->dialect->immediate_mark);
    if (is_bare && (!reader->decoded->is_branch || mark_at(reader, first) == '*'))
        operand->kind = OPERAND_MEMORY;
    return operand->kind != OPERAND_WORD || !reader->dialect->braces_decorate;
}

bool decode_operands(DecodedInstruction *decoded, const Lexeme *first, const Lexeme *end) {
    for (const Lexeme *at = first; at < end;) {
        if (decoded->operand_count == MOST_OPERANDS) return false;
        OperandReader reader = {decoded, decoded->tokenizer->dialect, .at = at, .end = end,
                                .operand = &decoded->operands[decoded->operand_count]};
        *reader.operand = (Operand){0};
        decoded->operand_count += read_operand(&reader);
        if (reader.overflows) return false;
        at = reader.at + (reader.at < end);
    }
    return true;
}
