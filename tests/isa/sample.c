#include "isa/sample.h"

static Tokens tokenize(Syntax syntax, const char *line, Instruction *instruction) {
    Tokenizer *tokenizer = strata_tokenizer_create(syntax, NULL);
    Tokens tokens = {0};
    assert_non_null(tokenizer);
    assert_true(tokenize_line(tokenizer, str_of(line), &tokens, instruction));
    strata_tokenizer_destroy(tokenizer);
    return tokens;
}

const char *sample_tokens(Syntax syntax, const char *line) {
    Tokens tokens = tokenize(syntax, line, NULL);
    const char *result = "";
    for (size_t i = 0; i < tokens.count; i++) {
        Token token = tokens.items[i];
        if (token.blank) continue;
        const char *kind =
            token.simd ? strata_simd_name(token.simd) : strata_token_kind_name(token.kind);
        result = format("%s%s%s%.*s", result, *result ? " " : "",
                        token.kind == STRATA_TOKEN_MISC ? "" : format("%s:", kind),
                        STR_ARG(token_text(str_of(line), token)));
    }
    array_deinit(&tokens);
    return result;
}

const char *sample_facts(Syntax syntax, const char *line) {
    static const char *const flows[] = {"plain", "call", "branch", "jump", "return", "trap"};
    static const char *const traits[] = {"indirect",   "conditional", "padding",
                                         "scalable",   "stack-load",  "stack-store",
                                         "frame-load", "frame-store", "sets-frame"};
    Instruction instruction;
    Tokens tokens = tokenize(syntax, line, &instruction);
    const char *result =
        instruction.simd ? strata_simd_name(instruction.simd) : flows[instruction.flow];
    if (instruction.mnemonic == NO_TOKEN) result = "none";
    else if (!kind_is_mnemonic(tokens.items[instruction.mnemonic].kind)) result = "unknown";
    if (instruction.vector_bits) result = format("%s %u", result, instruction.vector_bits);
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (instruction.traits >> i & 1) result = format("%s %s", result, traits[i]);
    if (instruction.target != NO_TOKEN)
        result = format("%s >%.*s", result,
                        STR_ARG(token_text(str_of(line), tokens.items[instruction.target])));
    array_deinit(&tokens);
    return result;
}

Syntax recognized(Str text) {
    Syntax syntax = STRATA_SYNTAX_GENERIC;
    assert_true(strata_syntax_recognize(text.data, text.size, &syntax, NULL));
    return syntax;
}
