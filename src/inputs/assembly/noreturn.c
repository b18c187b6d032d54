/* A function never returns if it has no way out: no return, no indirect jump, and no jump to a
 * function that may return. What it calls does not matter, since a call that ends its code can only
 * be one that the compiler knew not to come back. */
#include "inputs/assembly/noreturn.h"

#include "isa/abi/convention.h"

/* How many tail calls in a row are followed. */
#define MAX_DEPTH 8

static bool never_returns(TextNoreturnFinder *finder, Str symbol, unsigned depth);

static bool may_leave(TextNoreturnFinder *finder, Str text, const Instruction *instruction,
                      unsigned depth) {
    if (instruction->flow == FLOW_RETURN) return true;
    if (instruction->flow != FLOW_JUMP && instruction->flow != FLOW_BRANCH) return false;
    if (instruction->traits & TRAIT_INDIRECT || instruction->target == NO_TOKEN) return true;
    Str target = token_text(text, finder->tokens.items[instruction->target]);
    if (label_is_local(target) && !str_ends_with(target, "$local")) return false;
    return depth == MAX_DEPTH || !never_returns(finder, target, depth + 1);
}

/* Whether a function's body may return, or jump to something that may. Running off its end into the
 * next function, as code written by hand may, counts too. */
static bool has_way_out(TextNoreturnFinder *finder, Str body, unsigned depth) {
    const Assembly *assembly = finder->assembly;
    StatementReader reader;
    statement_reader_init(&reader, assembly->tokenizer, &assembly->code_sections, body);
    bool runs_on = true, leaves = false;
    for (AsmStatement statement; !leaves && statement_next(&reader, &statement);) {
        if (reader.content != HOLDS_CODE || statement.kind != STRATA_TOKEN_INSTRUCTION) continue;
        Instruction instruction;
        finder->tokens.count = 0;
        finder->failed |=
            !tokenize_line(assembly->tokenizer, statement.text, &finder->tokens, &instruction);
        leaves = finder->failed || may_leave(finder, statement.text, &instruction, depth);
        if (!leaves && !(instruction.traits & TRAIT_PADDING))
            runs_on = instruction.flow != FLOW_CALL && instruction_falls_through(&instruction);
    }
    finder->failed |= reader.failed;
    statement_reader_deinit(&reader);
    return leaves || runs_on;
}

/* A weak function is a default, such as a handler that only hangs. C++ makes its inline functions
 * weak too, but every copy of one must do the same. */
static bool may_be_replaced(const Assembly *assembly, Str symbol) {
    return str_map_find(&assembly->declarations.weak, symbol) && !name_is_mangled(symbol);
}

static bool never_returns(TextNoreturnFinder *finder, Str symbol, unsigned depth) {
    /* clang's way to name a function directly, where its symbol could be interposed. */
    if (str_ends_with(symbol, "$local") && str_consume(&symbol, ".L"))
        symbol.size -= strlen("$local");
    uint32_t index = assembly_find_symbol(finder->assembly, symbol);
    if (index == STRATA_NONE || may_be_replaced(finder->assembly, symbol)) return false;
    bool is_new;
    /* Until the verdict is in, a function that jumps back to this one may return. */
    MapValue *verdict = map_insert(&finder->verdicts, index, &is_new);
    finder->failed |= !verdict;
    if (!verdict || !is_new) return verdict && verdict->number;
    Str body = assembly_function_text(finder->assembly, index);
    /* Most functions are settled by this search, which is far cheaper than reading them. */
    if (str_contains(body, "\tret") || has_way_out(finder, body, depth)) return false;
    map_find(&finder->verdicts, index)->number = true;
    return true;
}

bool text_never_returns(TextNoreturnFinder *finder, Str symbol) {
    return syntax_has_registers(assembly_syntax(finder->assembly)) &&
           never_returns(finder, symbol, 0);
}

void text_noreturn_finder_deinit(TextNoreturnFinder *finder) {
    map_deinit(&finder->verdicts);
    array_deinit(&finder->tokens);
}
