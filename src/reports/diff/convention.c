#include "base/hash.h"
#include "base/word_list.h"
#include "reports/diff/machines.h"

#define MAX_NAMED_REGISTERS 24

bool syntax_has_registers(Syntax syntax) {
    return machine_for(syntax) != NULL;
}

typedef struct {
    const Convention *convention;
    Access access;
    RegisterVisitor *visit;
    void *context;
} ListVisit;

static void visit_name(void *context, Str name) {
    const ListVisit *list = context;
    for (uint8_t family = 1; family < FAMILY_LIMIT; family++)
        if (str_is(name, list->convention->names[family]))
            list->visit(list->context, family, list->access);
}

static void visit_list(const char *names, ListVisit list) {
    if (names) pattern_expand(names, visit_name, &list);
}

typedef struct {
    uint8_t *duties;
    uint8_t duty;
} Assignment;

static void assign_duty(void *context, uint8_t family, Access access) {
    (void)access;
    const Assignment *assignment = context;
    assignment->duties[family] |= assignment->duty;
}

bool convention_init(Convention *convention, Syntax syntax) {
    const Machine *machine = machine_for(syntax);
    *convention = (Convention){machine, syntax, .tokenizer = strata_tokenizer_create(syntax, NULL)};
    if (!convention->tokenizer) return false;
    for (unsigned i = 0; i < FAMILY_LIMIT; i++)
        convention->names[i] = strata_family_name(convention->tokenizer, i);
    const char *lists[] = {machine->scratch, machine->preserved, machine->arguments,
                           machine->early_arguments, machine->results};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        visit_list(lists[i], (ListVisit){convention, ACCESS_NONE, assign_duty,
                                         &(Assignment){convention->duties, (uint8_t)(1U << i)}});
    return true;
}

void convention_deinit(Convention *convention) {
    strata_tokenizer_destroy(convention->tokenizer);
    map_deinit(&convention->effects);
}

static bool is_allocatable(const Convention *convention, Token token) {
    return token.family < FAMILY_LIMIT && convention->duties[token.family];
}

uint64_t convention_width(const Convention *convention, Token token, Str name) {
    return is_allocatable(convention, token) ? convention->machine->width(name) : hash_str(name);
}

typedef struct {
    uint8_t family;
    int operand;
    bool is_inner; /* in an address or a mask, so only read */
} Mention;

/* An instruction, as far as its registers go. */
typedef struct {
    Str mnemonic;
    int operand_count;
    Mention mentions[MAX_NAMED_REGISTERS];
    size_t count;
    uint32_t partial_operands; /* bits of those with a lane or a mask */
    bool has_memory;
    bool merges; /* under an SVE predicate: p0/m */
} Operands;

typedef struct {
    int brackets, braces;
    bool follows_register;
} Nesting;

static void read_punctuation(Operands *operands, Nesting *nesting, char c, Syntax syntax) {
    bool narrows = c == '[' ? nesting->follows_register && !syntax_is_x86(syntax)
                            : c == '{' && nesting->follows_register && syntax_is_x86(syntax);
    if (narrows) operands->partial_operands |= 1U << MIN(operands->operand_count - 1, 31);
    else operands->has_memory |= c == '[' || c == '(';
    nesting->brackets += (c == '[' || c == '(') - (c == ']' || c == ')');
    nesting->braces += (c == '{') - (c == '}');
    if (c != ',' || nesting->brackets || nesting->braces) return;
    operands->operand_count++;
    nesting->follows_register = false;
}

static void read_operands(const Convention *convention, const Listing *listing, const Line *line,
                          Operands *operands) {
    Str text = listing_text(listing, line);
    Nesting nesting = {0};
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        Str piece = token_text(text, token);
        if (token.blank || token.kind == STRATA_TOKEN_COMMENT) continue;
        if (kind_is_mnemonic(token.kind) ||
            (!operands->mnemonic.size && token.kind == STRATA_TOKEN_IDENTIFIER)) {
            operands->mnemonic = piece;
            continue;
        }
        if (!operands->mnemonic.size) continue;
        operands->operand_count = MAX(operands->operand_count, 1);
        if (token.kind == STRATA_TOKEN_MISC)
            read_punctuation(operands, &nesting, piece.data[0], convention->syntax);
        /* AVX-512's {z} clears what its mask leaves out. */
        if (token.kind == STRATA_TOKEN_QUALIFIER && str_is(piece, "z") && nesting.braces)
            operands->partial_operands = 0;
        operands->merges |= token.kind == STRATA_TOKEN_QUALIFIER && str_is(piece, "m");
        nesting.follows_register |= token.family != 0;
        if (!is_allocatable(convention, token) || operands->count == MAX_NAMED_REGISTERS) continue;
        operands->mentions[operands->count++] =
            (Mention){token.family, operands->operand_count - 1,
                      nesting.brackets || (nesting.braces && syntax_is_x86(convention->syntax))};
    }
}

typedef struct {
    Str mnemonic;
    bool found;
} Search;

static void try_mnemonic(void *context, Str word) {
    Search *search = context;
    bool is_prefix = str_ends_with(word, "*");
    word.size -= is_prefix;
    search->found |=
        str_equal(word, is_prefix ? str_take(search->mnemonic, word.size) : search->mnemonic);
}

static bool lists_mnemonic(const char *list, Str mnemonic) {
    Search search = {mnemonic, false};
    pattern_expand(list, try_mnemonic, &search);
    return search.found;
}

static const EffectRow *find_row(Convention *convention, const Operands *operands, bool *is_idiom) {
    const Machine *machine = convention->machine;
    uint64_t key = hash_combine(hash_str(operands->mnemonic), (uint64_t)operands->operand_count);
    bool added;
    MapValue *known = map_insert(&convention->effects, key, &added);
    if (!known) return NULL;
    if (added) {
        const EffectRow *row = machine->rows;
        while ((row->operand_count != ANY_COUNT && row->operand_count != operands->operand_count) ||
               !lists_mnemonic(row->mnemonics, operands->mnemonic))
            row++;
        known->number = (uint64_t)(row - machine->rows) << 1 |
                        lists_mnemonic(machine->idioms, operands->mnemonic);
    }
    *is_idiom = known->number & 1;
    return &machine->rows[known->number >> 1];
}

/* Whether the operands are two or three bare registers, of which the two sources are one. */
static bool repeats_source(const Operands *operands, bool destination_last) {
    size_t count = operands->count;
    if (count < 2 || count > 3 || (int)count != operands->operand_count || operands->has_memory)
        return false;
    const Mention *sources = operands->mentions + (destination_last ? 0 : count - 2);
    return sources[0].family == sources[1].family && !operands->partial_operands;
}

static Access access_of(const Operands *operands, const Mention *mention, Effect effect, int rank) {
    if (mention->is_inner || effect == EFFECT_READS || rank > (effect == EFFECT_WRITES_TWO))
        return ACCESS_READ;
    bool is_partial = operands->partial_operands >> MIN(mention->operand, 31) & 1 ||
                      operands->merges || (effect == EFFECT_MERGES && !operands->has_memory);
    return effect == EFFECT_UPDATES || is_partial ? ACCESS_UPDATE : ACCESS_WRITE;
}

bool convention_visit(Convention *convention, const Listing *listing, const Line *line,
                      RegisterVisitor *visit, void *context) {
    Operands operands = {0};
    read_operands(convention, listing, line, &operands);
    bool is_idiom, destination_last = convention->syntax == STRATA_SYNTAX_ATT;
    const EffectRow *row = find_row(convention, &operands, &is_idiom);
    if (!row) return false;
    is_idiom = is_idiom && repeats_source(&operands, destination_last);
    for (size_t i = 0; i < operands.count; i++) {
        const Mention *mention = &operands.mentions[i];
        int rank =
            destination_last ? operands.operand_count - 1 - mention->operand : mention->operand;
        Access access = access_of(&operands, mention, row->effect, rank);
        visit(context, mention->family, is_idiom ? access & ACCESS_WRITE : access);
    }
    visit_list(row->reads, (ListVisit){convention, ACCESS_READ, visit, context});
    visit_list(row->writes, (ListVisit){convention, ACCESS_WRITE, visit, context});
    return true;
}
