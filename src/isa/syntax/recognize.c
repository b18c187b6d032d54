/* Which syntax a text is in. A line that only one of them has settles it. Otherwise each tokenizes
 * a sample of the lines, and the one that makes the most sense of them wins. */
#include "base/error.h"
#include "isa/syntax/dialect.h"

enum {
    SAMPLE_LINES = 200,
    SAMPLE_LINE_SIZE = 200,
    SEARCHED_SIZE = 4 * MIB, /* past this, a short sample will do */
};

static Syntax find_sign(Str line) {
    for (Syntax syntax = 0; dialect_of(syntax); syntax++) {
        for (const SyntaxSign *sign = dialect_of(syntax)->signs; sign && sign->start; sign++) {
            Str rest = line;
            if (str_consume(&rest, sign->start) && (!sign->part || str_contains(rest, sign->part)))
                return syntax;
        }
    }
    return STRATA_SYNTAX_GENERIC;
}

/* Not a directive, a comment, a lone label, or one of the assignments in Mach-O's debug sections.
 */
static bool may_be_instruction(Str line) {
    if (line.size == 0 || strchr("#@/;", line.data[0])) return false;
    if (str_starts_with(line, "Lset") && str_contains(line, " = ")) return false;
    Str rest = line, first = str_cut(&rest, ':');
    bool labelled = first.size < line.size && str_find_char(first, ' ') == STR_NONE &&
                    str_find_char(first, '\t') == STR_NONE;
    if (labelled) line = str_trim_left(rest);
    return line.size && (is_letter(line.data[0]) || line.data[0] == '%');
}

typedef struct {
    size_t known, registers;
    long score;
} SampleScore;

static void weigh_token(SampleScore *sample, Syntax syntax, Str text, TokenKind kind) {
    if (kind == STRATA_TOKEN_REGISTER) {
        if (text.data[0] == '%' && syntax != STRATA_SYNTAX_ATT) return;
        sample->registers++;
        sample->score += 3;
    } else if (kind == STRATA_TOKEN_QUALIFIER) {
        sample->score += 1;
    } else if (kind == STRATA_TOKEN_IDENTIFIER && is_letter(text.data[0])) {
        sample->score -= 1;
    } else if (kind == STRATA_TOKEN_COMMENT && text.size > 1 && is_digit(text.data[1])) {
        sample->score -= 2; /* ARM's #8 */
    }
}

/* Scores how well a syntax reads the sample. 0 unless it knows most of the mnemonics, and finds
 * enough registers beside them; -1 if memory runs out. */
static long weigh_sample(const Tokenizer *tokenizer, const Str *lines, size_t count) {
    Syntax syntax = tokenizer_syntax(tokenizer);
    SampleScore sample = {0};
    Tokens tokens = {0};
    bool tokenized = true;
    for (size_t i = 0; tokenized && i < count; i++) {
        Instruction instruction;
        tokens.count = 0;
        tokenized = tokenize_line(tokenizer, lines[i], &tokens, &instruction);
        if (!tokenized || instruction.mnemonic == NO_TOKEN ||
            !kind_is_mnemonic(tokens.items[instruction.mnemonic].kind))
            continue;
        sample.known++;
        sample.score += 4;
        for (size_t j = instruction.mnemonic + 1; j < tokens.count; j++)
            if (j != instruction.target)
                weigh_token(&sample, syntax, token_text(lines[i], tokens.items[j]),
                            tokens.items[j].kind);
    }
    array_deinit(&tokens);
    if (!tokenized) return -1;
    bool lacks_registers =
        dialect_of(syntax)->registers && sample.known > 8 && sample.registers < sample.known / 4;
    return sample.known * 3 < count * 2 || lacks_registers ? 0 : MAX(sample.score, 0);
}

static bool find_best_reader(const Str *lines, size_t count, Syntax *best, Error *error) {
    *best = STRATA_SYNTAX_GENERIC;
    long best_score = 0;
    for (Syntax candidate = STRATA_SYNTAX_GENERIC + 1; count && dialect_of(candidate);
         candidate++) {
        Tokenizer *tokenizer = strata_tokenizer_create(candidate, error);
        if (!tokenizer) return false;
        long score = weigh_sample(tokenizer, lines, count);
        strata_tokenizer_destroy(tokenizer);
        if (score < 0) return FAIL_NO_MEMORY(error);
        bool wins_tie = score && score == best_score && dialect_of(*best)->yields_to == candidate;
        if (score <= best_score && !wins_tie) continue;
        *best = candidate;
        best_score = score;
    }
    return true;
}

bool strata_syntax_recognize(const char *text, size_t size, strata_syntax *syntax,
                             strata_error *error) {
    Str lines[SAMPLE_LINES], line, rest = str_skip_bom((Str){text, size});
    size_t count = 0;
    while (count < SAMPLE_LINES && str_next_line(&rest, &line)) {
        line = str_take(str_trim(line), SAMPLE_LINE_SIZE);
        Syntax signed_as = *syntax = find_sign(line);
        /* Inline assembly may switch x86's notation for a few lines. */
        bool passing =
            count && (signed_as == STRATA_SYNTAX_INTEL || signed_as == STRATA_SYNTAX_ATT);
        if (signed_as != STRATA_SYNTAX_GENERIC && !passing) return true;
        if (may_be_instruction(line)) lines[count++] = line;
        if (count && size - rest.size > SEARCHED_SIZE) break;
    }
    return find_best_reader(lines, count, syntax, error);
}
