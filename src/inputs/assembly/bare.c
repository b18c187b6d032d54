/* Tells a compiler's listing that has lost its directives from code that was written by hand. */
#include "base/text/word_set.h"
#include "inputs/assembly/index.h"

typedef struct {
    const Assembly *assembly;
    StrMap labels;   /* those with names */
    StrMap branches; /* the names that conditional branches go to */
    Str last_label;
    bool falls_through; /* the last instruction is known to run into the next */
    Tokens tokens;
    bool is_ruled_out, failed;
} BareListingTest;

static bool has_name(const BareListingTest *test, Str label) {
    return !declared_local(&test->assembly->declarations, label) && !label_is_cold_part(label) &&
           !label_has_parameters(label);
}

static void read_label(BareListingTest *test, Str label) {
    if (!has_name(test, label)) return;
    test->last_label = label;
    test->failed |= !str_map_insert(&test->labels, label, NULL);
    test->is_ruled_out |= test->falls_through || str_map_find(&test->branches, label);
}

/* A compiler loops and branches by local labels. It branches to a name only in a tail call. */
static void read_instruction(BareListingTest *test, Str text) {
    Instruction instruction;
    test->tokens.count = 0;
    test->failed |= !tokenize_line(test->assembly->tokenizer, text, &test->tokens, &instruction);
    if (test->failed) return;
    /* A function may end with a call that never returns, and padding or a trap after it. */
    bool is_known = instruction.mnemonic != NO_TOKEN &&
                    kind_is_mnemonic(test->tokens.items[instruction.mnemonic].kind);
    test->falls_through = is_known && instruction.flow == FLOW_NEXT && !str_contains(text, "nop");
    if (instruction.target == NO_TOKEN || str_contains(text, "TAILCALL")) return;
    Str target = token_text(text, test->tokens.items[instruction.target]);
    if (!has_name(test, target)) return;
    if (instruction.flow == FLOW_JUMP) test->is_ruled_out |= str_equal(target, test->last_label);
    if (instruction.flow != FLOW_BRANCH) return;
    test->failed |= !str_map_insert(&test->branches, target, NULL);
    test->is_ruled_out |= str_map_find(&test->labels, target) != NULL;
}

bool recognize_bare_listing(const Assembly *assembly, bool *is_bare) {
    BareListingTest test = {.assembly = assembly};
    StatementReader reader;
    statement_reader_init(&reader, assembly->tokenizer, &assembly->code_sections, assembly->text);
    for (AsmStatement statement; !test.is_ruled_out && statement_next(&reader, &statement);) {
        if (kind_is_label(statement.kind)) read_label(&test, statement.head);
        else if (statement.kind == STRATA_TOKEN_INSTRUCTION)
            read_instruction(&test, statement.text);
        else if (statement.kind == STRATA_TOKEN_DATA_DIRECTIVE) test.falls_through = false;
        else if (statement.kind == STRATA_TOKEN_DIRECTIVE)
            test.is_ruled_out |=
                word_matches(statement.head, ".globl .global .type .def .cfi_* .version");
    }
    *is_bare = !test.is_ruled_out;
    bool whole = !test.failed && !reader.failed;
    statement_reader_deinit(&reader);
    str_map_deinit(&test.labels);
    str_map_deinit(&test.branches);
    array_deinit(&test.tokens);
    return whole;
}
