/* The decoder's second half: finds an instruction's row in its table, and applies the row to the
 * operands. */
#include "base/text/patterns.h"
#include "isa/decode/operands.h"

enum { MOST_LEXEMES = 96 }; /* a list of all 32 registers has 65 */

const Operand *decoded_memory(const DecodedInstruction *decoded) {
    for (size_t i = 0; i < decoded->operand_count; i++)
        if (decoded->operands[i].kind == OPERAND_MEMORY) return &decoded->operands[i];
    return NULL;
}

static bool has_vector(const DecodedInstruction *decoded) {
    for (size_t i = 0; i < decoded->operand_count; i++)
        if (decoded->operands[i].kind == OPERAND_REGISTER &&
            decoded->operands[i].roles & ROLE_VECTOR)
            return true;
    return false;
}

/* Sets the row to the first that has a form for these operands, and returns that form. */
static const char *find_form(DecodedInstruction *decoded, const Word *word) {
    const Tokenizer *tokenizer = decoded->tokenizer;
    for (;; word = &tokenizer->vocabulary.words.items[word->next - 1]) {
        const MnemonicRow *row = &tokenizer->dialect->mnemonics[word->row];
        const char *form = row_form(row, decoded->operand_count);
        if (form && (!(row->flags & NEEDS_VECTOR) || has_vector(decoded))) {
            decoded->row = row;
            return form;
        }
        if (!word->next) return NULL;
    }
}

/* A load or a store may name its memory by a label, or by its distance from the instruction. */
static void find_literal(DecodedInstruction *decoded) {
    if (!(decoded->row->flags & (LOADS | STORES)) || decoded->operand_count < 2 ||
        decoded_memory(decoded))
        return;
    for (Operand *operand = decoded->operands + 1;
         operand < decoded->operands + decoded->operand_count; operand++) {
        if (operand->kind != OPERAND_IMMEDIATE || operand->text.data[0] == '=') continue;
        operand->kind = OPERAND_MEMORY;
        if (!operand->symbol.size) operand->base = REGISTER_PC;
        return;
    }
}

static Access access_of(const DecodedInstruction *decoded, const Operand *operand) {
    unsigned flags = decoded->row->flags;
    if (operand->kind == OPERAND_MEMORY && flags & (LOADS | STORES | NO_ACCESS))
        return (flags & LOADS ? ACCESS_READ : 0) | (flags & STORES ? ACCESS_WRITE : 0);
    if (operand->kind == OPERAND_WORD || operand->kind == OPERAND_IMMEDIATE) return ACCESS_NONE;
    switch (operand->letter) {
    case '-': return ACCESS_NONE;
    case 'r': return ACCESS_READ;
    case 'w':
    case 'p': return operand->has_lane ? ACCESS_UPDATE : ACCESS_WRITE;
    default: return ACCESS_UPDATE;
    }
}

/* `xor eax, eax` and `vpxor xmm0, xmm1, xmm1` do not depend on what their sources hold. */
static void cancel_sources(DecodedInstruction *decoded) {
    if (!(decoded->row->flags & CANCELS) || decoded->operand_count < 2 || decoded->is_conditional)
        return;
    Operand *last = &decoded->operands[decoded->operand_count - 1], *before = last - 1;
    if (last->kind != OPERAND_REGISTER || before->kind != OPERAND_REGISTER || last->shift ||
        last->modifier || before->mask || !str_equal(last->name, before->name))
        return;
    last->access = ACCESS_NONE;
    before->access &= ACCESS_WRITE;
    decoded->cancels = true;
}

static void add_use(DecodedInstruction *decoded, RegisterUse use) {
    const Dialect *dialect = decoded->tokenizer->dialect;
    if (!use.family || use.family == REGISTER_PC || use.family == dialect->zero_register) return;
    if (decoded->is_conditional && use.access & ACCESS_WRITE) use.access = ACCESS_UPDATE;
    if (decoded->use_count < MOST_USES) decoded->uses[decoded->use_count++] = use;
    else decoded->is_known = false;
}

static void add_named_uses(DecodedInstruction *decoded, uint8_t number) {
    const Operand *operand = &decoded->operands[number];
    uint8_t doubt = decoded->is_known ? ACCESS_NONE : ACCESS_UPDATE;
    RegisterUse use = {operand->base, (uint8_t)operand->access, number, (uint8_t)operand->size,
                       operand->is_partial};
    if (operand->kind == OPERAND_MEMORY)
        use =
            (RegisterUse){operand->base, operand->write_back ? ACCESS_UPDATE : ACCESS_READ | doubt,
                          .operand = number};
    if (operand->kind != OPERAND_LIST) add_use(decoded, use);
    for (size_t i = 0; i < operand->count; i++) {
        use.family = decoded->listed[operand->first_listed + i];
        add_use(decoded, use);
    }
    if (!operand->index && !operand->mask) return;
    add_use(decoded, (RegisterUse){operand->index, ACCESS_READ | doubt, .operand = number});
    add_use(decoded,
            (RegisterUse){operand->mask, decoded->clears_mask ? ACCESS_UPDATE : ACCESS_READ | doubt,
                          .operand = number});
}

typedef struct {
    DecodedInstruction *decoded;
    Access access;
} ImpliedUses;

static void add_implied_use(void *context, Str name) {
    const ImpliedUses *implied = context;
    add_use(implied->decoded, (RegisterUse){register_named(implied->decoded->tokenizer, name),
                                            (uint8_t)implied->access, .operand = IMPLIED});
}

static void add_implied_uses(DecodedInstruction *decoded, const char *names, Access access) {
    if (names) pattern_expand(names, add_implied_use, &(ImpliedUses){decoded, access});
}

static void apply_row(DecodedInstruction *decoded, const char *form) {
    decoded->reads = decoded->row->reads;
    decoded->writes = decoded->row->writes;
    find_literal(decoded);
    for (size_t i = 0; i < decoded->operand_count; i++) {
        Operand *operand = &decoded->operands[i];
        operand->letter = form_letter(form, i);
        operand->access = access_of(decoded, operand);
        operand->is_partial = operand->letter == 'p';
    }
    decoded->tokenizer->dialect->refine_decoded(decoded);
    cancel_sources(decoded);
}

static void list_uses(DecodedInstruction *decoded) {
    for (uint8_t i = 0; i < decoded->operand_count; i++) {
        if (!decoded->is_known) decoded->operands[i].access = ACCESS_UPDATE;
        add_named_uses(decoded, i);
    }
    if (!decoded->is_known) return;
    add_implied_uses(decoded, decoded->reads, ACCESS_READ);
    add_implied_uses(decoded, decoded->writes, ACCESS_WRITE);
    add_implied_uses(decoded, decoded->updates, ACCESS_UPDATE);
    if (decoded->row->flags & (PUSHES | POPS))
        add_use(decoded, (RegisterUse){decoded->tokenizer->dialect->stack_pointer, ACCESS_UPDATE,
                                       .operand = IMPLIED});
}

static void reverse_operands(DecodedInstruction *decoded) {
    for (size_t i = 0, j = decoded->operand_count; i + 1 < j; i++, j--) {
        Operand first = decoded->operands[i];
        decoded->operands[i] = decoded->operands[j - 1];
        decoded->operands[j - 1] = first;
    }
}

/* Passes over labels and prefixes. Returns the mnemonic, or a prefix that stands alone, or NULL;
 * `word` is NULL if the tables lack it. */
static const Lexeme *find_head(DecodedInstruction *decoded, const Lexeme *at, const Lexeme *end,
                               const Word **word) {
    const Lexeme *head = NULL;
    for (; at < end && !kind_is_directive(at->kind); at++) {
        if (!kind_is_mnemonic(at->kind) && at->kind != STRATA_TOKEN_IDENTIFIER) continue;
        decoded->repeats |=
            head && to_lower(head->text.data[0]) == 'r' && to_lower(head->text.data[2]) == 'p';
        head = at;
        *word = find_mnemonic(decoded->tokenizer, at->text, &decoded->stem);
        if (!*word || decoded->tokenizer->dialect->mnemonics[(*word)->row].operation != OP_PREFIX)
            break;
    }
    return head;
}

static bool is_separator(const Lexeme *lexeme) {
    return lexeme->kind == STRATA_TOKEN_MISC && lexeme->text.data[0] == ';';
}

static void decode_lexemes(DecodedInstruction *decoded, const Lexeme *first, const Lexeme *end,
                           bool is_whole) {
    const Dialect *dialect = decoded->tokenizer->dialect;
    const Word *word = NULL;
    while (end > first && is_separator(end - 1)) end--;
    const Lexeme *head = find_head(decoded, first, end, &word);
    if (!head) return;
    decoded->mnemonic = head->text;
    const Lexeme *stop = head + 1;
    while (stop < end && !is_separator(stop)) stop++;

    unsigned operation = word ? dialect->mnemonics[word->row].operation : OP_PLAIN;
    decoded->is_branch = operation >= OP_CALL && operation <= OP_JUMP;
    is_whole &= decode_operands(decoded, head + 1, stop) && stop == end;
    if (dialect->destination_last) reverse_operands(decoded);
    const char *form = word && is_whole ? find_form(decoded, word) : NULL;
    decoded->is_known = form != NULL;
    if (form) apply_row(decoded, form);
    list_uses(decoded);
}

void instruction_decode(const Tokenizer *tokenizer, unsigned word_size, Str line,
                        const Token *tokens, size_t token_count, DecodedInstruction *decoded) {
    /* The arrays are large, and only their used parts are read. */
    memset(decoded, 0, offsetof(DecodedInstruction, listed));
    decoded->tokenizer = tokenizer;
    decoded->word_size = (uint8_t)word_size;
    if (!tokenizer->dialect->registers) return;
    Lexeme lexemes[MOST_LEXEMES];
    size_t count = 0, i = 0;
    for (; i < token_count && count < MOST_LEXEMES; i++)
        if (!tokens[i].blank && tokens[i].kind != STRATA_TOKEN_COMMENT)
            lexemes[count++] = (Lexeme){token_text(line, tokens[i]), tokens[i].kind};
    decode_lexemes(decoded, lexemes, lexemes + count, i == token_count);
}
