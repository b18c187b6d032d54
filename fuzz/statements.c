/* The reader of loop statements. An input's first line is the source file's name. */
#include "target.h"

#include "analysis/loops/statements.h"
#include "base/arena.h"

static void check_statements(Run *run, const LoopStatements *statements) {
    for (uint32_t i = 0; i < statements->count; i++) {
        const LoopStatement *statement = &statements->items[i];
        REQUIRE(statement->parent == STRATA_NONE || statement->parent < i);
        REQUIRE(i == 0 || statement[-1].start <= statement->start);
        uint32_t found = loop_statement_at(statements, source_place_line(statement->start), 0);
        REQUIRE(found == STRATA_NONE || found < statements->count);
        digest_add_number(&run->output, statement->last);
    }
}

void feed_statements(Run *run) {
    Arena arena = {0};
    Str text = run->input, path = str_cut(&text, '\n');
    text = arena_str(&arena, text);
    LoopStatements statements = {0};
    StatementsResult result =
        arena.failed ? STATEMENTS_NO_MEMORY : loop_statements_parse(&statements, path, text);
    if (result == STATEMENTS_READ) check_statements(run, &statements);
    run->out_of_memory = result == STATEMENTS_NO_MEMORY;
    array_deinit(&statements);
    arena_deinit(&arena);
}
