/* Tokenizes operands, and notes what classifying their instruction takes. */
#include "isa/syntax/operands.h"

#include "base/text/word_set.h"

typedef struct {
    Scanner *scanner;
    const Dialect *dialect;
    ScannedInstruction *scanned;
    ScannedOperand *operand;
    unsigned depth, braces;
    unsigned address_registers, address_size; /* as in BareWord */
    bool operand_is_due;
    bool only_symbols;   /* no bare name is a register or a qualifier */
    bool symbol_is_next; /* the next name is a symbol: it follows a relocation's name, or rip */
} OperandScanner;

static void begin_operand(OperandScanner *reader) {
    ScannedInstruction *scanned = reader->scanned;
    reader->operand_is_due = false;
    if (scanned->count == MOST_OPERANDS) return;
    reader->operand = &scanned->operands[scanned->count++];
    *reader->operand = (ScannedOperand){
        .first = scanner_count(reader->scanner), .symbol = NO_TOKEN, .number = NO_TOKEN};
}

static void emit_symbol(OperandScanner *reader, TokenKind kind, const char *end) {
    reader->operand->symbol = MIN(reader->operand->symbol, scanner_count(reader->scanner));
    reader->symbol_is_next = false;
    scanner_emit(reader->scanner, kind, end);
}

/* x87's st(1) is one register. */
static const Word *extend_register(const Scanner *scanner, const Word *word, Str *name) {
    if (scanner->end - str_end(*name) < 3 || *str_end(*name) != '(') return word;
    Str longer = {name->data, name->size + 3};
    const Word *indexed = scanner_find(scanner, PLACE_OPERAND, longer);
    if (indexed) *name = longer;
    return indexed ? indexed : word;
}

static void emit_register(OperandScanner *reader, const Word *word, Str name) {
    word = extend_register(reader->scanner, word, &name);
    ScannedOperand *operand = reader->operand;
    if (!operand->roles) operand->register_text = name;
    operand->roles |= word->roles;
    if (reader->depth && reader->address_registers++ == 0) reader->address_size = word->bytes;
    reader->symbol_is_next = word->roles & ROLE_PC;
    reader->scanned->roles |= word->roles;
    if (word->roles & ROLE_VECTOR)
        reader->scanned->widest = MAX(reader->scanned->widest, (uint16_t)(8 * word->bytes));
    scanner_emit(reader->scanner, STRATA_TOKEN_REGISTER, str_end(name))->family = word->family;
}

static bool is_symbol_here(const OperandScanner *reader, const Word *word, Str name) {
    const Scanner *scanner = reader->scanner;
    if (!reader->dialect->is_symbol || reader->braces) return false;
    /* A fast path: most registers are an operand by themselves or an address's base, and need no
     * call to the dialect. */
    char next = scanner_peek(scanner, str_end(name));
    bool is_alone =
        (next == ',' || next == '\0') && scanner_count(scanner) == reader->operand->first;
    bool is_base = reader->depth && name.data[-1] == '[' && word->bytes == 8 &&
                   word->roles & ROLES_INTEGER && next != '[' && next != '@';
    if (word->family && (is_alone || is_base)) return false;
    return reader->dialect->is_symbol(
        &(BareWord){word, name, reader->scanned->name, str_between(scanner->line, name.data),
                    str_between(str_end(name), scanner->end), reader->depth,
                    reader->address_registers, reader->address_size});
}

static const Word *find_bare_word(const OperandScanner *reader, Str name) {
    if (reader->only_symbols || reader->symbol_is_next) return NULL;
    const Word *word = scanner_find(reader->scanner, PLACE_OPERAND, name);
    if (!word && reader->dialect->suffixed_registers) {
        word = scanner_find(reader->scanner, PLACE_OPERAND, str_cut(&name, '.'));
        return word && word->roles & (ROLE_VECTOR | ROLE_MASK) ? word : NULL;
    }
    if (!word || (word->braced && !reader->braces)) return NULL;
    if (word->family && reader->dialect->marked_registers) return NULL;
    return is_symbol_here(reader, word, name) ? NULL : word;
}

static void scan_name(OperandScanner *reader) {
    Str name = scanner_symbol(reader->scanner, reader->scanner->at);
    const Word *word = name.data[0] == '.' ? NULL : find_bare_word(reader, name);
    if (!word) emit_symbol(reader, local_label_kind(name, STRATA_TOKEN_IDENTIFIER), str_end(name));
    else if (word->family) emit_register(reader, word, name);
    else scanner_emit(reader->scanner, STRATA_TOKEN_QUALIFIER, str_end(name));
}

/* 1b and 1f: the nearest `1:` backwards and forwards. */
static bool is_label_reference(Str text) {
    uint64_t number;
    return str_consume_decimal(&text, &number) && (str_is(text, "b") || str_is(text, "f"));
}

static bool scan_number(OperandScanner *reader, const char *digits) {
    Scanner *scanner = reader->scanner;
    const char *end = scanner_number_end(scanner, digits);
    if (!end) return false;
    Str text = str_between(digits, end);
    if (is_label_reference(text)) {
        if (digits > scanner->at) scanner_emit(scanner, STRATA_TOKEN_MISC, digits);
        emit_symbol(reader, STRATA_TOKEN_LABEL, end);
    } else if (reader->braces && scanner_find(scanner, PLACE_OPERAND, text)) {
        scanner_emit(scanner, STRATA_TOKEN_QUALIFIER, end); /* {1to16} */
    } else {
        reader->operand->number = MIN(reader->operand->number, scanner_count(scanner));
        scanner_emit(scanner, STRATA_TOKEN_NUMBER, end);
    }
    return true;
}

/* %rax; or a qualifier: @PLT, %function, %pcrel_hi and :lo12:. */
static bool scan_marked_name(OperandScanner *reader) {
    Scanner *scanner = reader->scanner;
    char mark = *scanner->at;
    if (!is_letter(scanner_peek(scanner, scanner->at + 1))) return false;
    Str name = scanner_name(scanner, scanner->at + 1);
    const char *end = str_end(name);
    const Word *word = mark == '%' ? scanner_find(scanner, PLACE_OPERAND, name) : NULL;
    if (word && word->family) {
        emit_register(reader, word, name);
        return true;
    }
    if (mark == ':' && scanner_peek(scanner, end++) != ':') return false;
    reader->symbol_is_next = mark != '@';
    scanner_emit(scanner, STRATA_TOKEN_QUALIFIER, end);
    return true;
}

/* Scans a quoted 'name', in a dialect that has those. Otherwise scans a character, 'a' or '\n',
 * whose closing quote is optional. */
static void scan_single_quote(OperandScanner *reader) {
    Scanner *scanner = reader->scanner;
    if (reader->dialect->quoted_names) {
        emit_symbol(reader, STRATA_TOKEN_IDENTIFIER,
                    scanner_quoted_end(scanner, scanner->at, true));
        return;
    }
    const char *end = scanner->at + 1;
    if (scanner_peek(scanner, end) == '\\') end++;
    end += utf8_sequence_size(str_between(end, scanner->end));
    if (scanner_peek(scanner, end) == '\'') end++;
    scanner_emit(scanner, STRATA_TOKEN_NUMBER, end);
}

static void note_bracket(OperandScanner *reader, char bracket) {
    ScannedOperand *operand = reader->operand;
    if (bracket == '[' && !operand->memory && operand->roles & (ROLE_VECTOR | ROLE_MASK))
        operand->lane = true;
    else if (bracket == reader->dialect->memory_mark) operand->memory = true;
}

static void scan_punctuation(OperandScanner *reader) {
    char c = *reader->scanner->at;
    scanner_emit(reader->scanner, STRATA_TOKEN_MISC, reader->scanner->at + 1);
    switch (c) {
    case '{': reader->braces++; break;
    case '=': reader->symbol_is_next = !reader->braces; break; /* ARM's `ldr r0, =name` */
    case '}': reader->braces -= reader->braces > 0; break;
    case '(':
    case '[':
        reader->depth++;
        reader->address_registers = 0;
        note_bracket(reader, c);
        break;
    case ')':
    case ']':
        reader->depth -= reader->depth > 0;
        reader->symbol_is_next = false;
        break;
    case ',':
        reader->symbol_is_next = false;
        reader->operand_is_due = !reader->depth && !reader->braces;
        break;
    default: break;
    }
}

static void scan_piece(OperandScanner *reader, TokenKind quoted) {
    Scanner *scanner = reader->scanner;
    const char *at = scanner->at;
    char c = *at;
    if (c && c == reader->dialect->immediate_mark) {
        if (!scan_number(reader, at + 1)) scan_punctuation(reader);
    } else if (is_digit(c) || c == '-') {
        if (!scan_number(reader, at)) scan_punctuation(reader);
    } else if (scanner_is(scanner, at, CLASS_NAME) ||
               (c == '@' && scanner_symbol(scanner, at).size)) {
        scan_name(reader);
    } else if (c == '"') {
        emit_symbol(reader, quoted, scanner_quoted_end(scanner, at, true));
    } else if (c == '\'') {
        scan_single_quote(reader);
    } else if ((c != '%' && c != '@' && c != ':') || !scan_marked_name(reader)) {
        scan_punctuation(reader);
    }
}

static void scan_pieces(Scanner *scanner, ScannedInstruction *scanned, bool only_symbols,
                        TokenKind quoted) {
    OperandScanner reader = {.scanner = scanner,
                             .dialect = scanner->tokenizer->dialect,
                             .scanned = scanned,
                             .only_symbols = only_symbols};
    scanned->count = scanned->roles = scanned->widest = 0;
    while (scan_space(scanner) && *scanner->at != ';') {
        if (!reader.operand || reader.operand_is_due) begin_operand(&reader);
        scan_piece(&reader, quoted);
    }
}

void scan_operands(Scanner *scanner, ScannedInstruction *scanned) {
    bool has_strings = scanner->tokenizer->dialect->quoted_names;
    scan_pieces(scanner, scanned, false,
                has_strings ? STRATA_TOKEN_STRING : STRATA_TOKEN_IDENTIFIER);
}

/* Whether a directive's arguments may be registers, as those of unwinding directives are. In any
 * other, such as `.globl si`, the name is a symbol. */
static bool takes_registers(Str name) {
    static const char *const starts[] = {".cfi_", ".seh_", ".save", ".vsave", ".setfp", ".movsp"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (str_starts_with(name, starts[i])) return true;
    return false;
}

/* Whether a directive may hold addresses. What it has in quotes is then a symbol, not a string. */
static bool holds_addresses(Str name) {
    return word_matches(name, ".quad .long .word .xword .dword .4byte .8byte .int32 .int64 .rva");
}

void scan_arguments(Scanner *scanner, Str name) {
    ScannedInstruction unused;
    unused.name = name;
    bool has_registers = scanner->tokenizer->dialect->registers;
    bool quotes_symbols =
        memchr(scanner->at, '"', (size_t)(scanner->end - scanner->at)) && holds_addresses(name);
    scan_pieces(scanner, &unused, has_registers && !takes_registers(name),
                quotes_symbols ? STRATA_TOKEN_IDENTIFIER : STRATA_TOKEN_STRING);
}
