/* A table either follows its jump directly, or is found by data flow: whatever is computed from a
 * table's address, or loaded through it, belongs to that table. So the address may be hoisted out
 * of a loop, or spilled, and a jump through a function pointer is given no table. */
#include "analysis/jump_tables.h"

#include "analysis/dataflow.h"
#include "listing/decode.h"

/* The edges grow as the number of jumps times the number of entries, so they have a limit. */
#define MAX_TABLE_EDGES ((size_t)1 << 22)
/* How many labels and directives may lie between a table's label, or the jump through it, and its
 * entries. */
#define MAX_LINES_BEFORE_TABLE 64

/* Each round finds the switches that are nested one deeper. */
#define MAX_ROUNDS 8
#define MAX_SPILLS 8
/* The most registers that are tracked as read, or as written, by one instruction. Only a list of
 * registers has more. */
#define MOST_REGISTERS 16

/* A table is known by the line of its first entry, which is never 0. */
enum { NO_TABLE = 0 };
#define SEVERAL_TABLES UINT32_MAX

typedef struct {
    int64_t offset;
    uint32_t table; /* NO_TABLE if this is free */
    Register base;
} SpilledTable;

typedef struct {
    uint32_t registers[FAMILY_LIMIT];
    SpilledTable spills[MAX_SPILLS];
} TableState;

/* What matters here of an instruction, which is decoded once and run many times. */
typedef struct {
    uint32_t named_table;
    Register reads[MOST_REGISTERS], writes[MOST_REGISTERS]; /* NO_REGISTER after the last */
    Register stack_base;                                    /* or NO_REGISTER */
    uint8_t stack_access;
    bool is_decoded;
    int64_t stack_offset;
} TableStep;

typedef struct {
    GraphBuilder *builder;
    const Listing *listing;
    const FunctionExtent *function;
    const Convention *convention;
    Graph graph;
    TableStep *steps; /* for each line of code */
    bool adds_cases;
} TableFinder;

/* The first line from `line` on that is data or an instruction, if that is near. */
static uint32_t skip_to_content(const Listing *listing, const FunctionExtent *function,
                                uint32_t line) {
    const Line *lines = listing->lines.items;
    uint32_t end = MIN(line + MAX_LINES_BEFORE_TABLE, function->end_line);
    while (line < end && lines[line].kind != STRATA_LINE_DATA && !line_is_counted(&lines[line]))
        line++;
    return line;
}

/* The code that a line of a jump table leads to; STRATA_NONE for any other line. */
static uint32_t entry_target(const Listing *listing, const FunctionExtent *function,
                             uint32_t line) {
    if (line >= function->end_line) return STRATA_NONE;
    const Line *entry = &listing->lines.items[line];
    if (entry->kind != STRATA_LINE_DATA) return STRATA_NONE;
    const Link *link =
        strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, line));
    if (!link || link->line != line || !extent_has_code_at(function, link->definition_line))
        return STRATA_NONE;
    /* In `.L5-.L4`, the second is only what the entry is measured from. */
    bool is_origin = str_contains(str_take(listing_text(listing, entry), link->offset), "-");
    return is_origin ? STRATA_NONE : link->definition_line;
}

/* The first entry of the table that starts at or just after a line, or NO_TABLE. */
static uint32_t table_at(const Listing *listing, const FunctionExtent *function, uint32_t line) {
    if (line >= function->end_line) return NO_TABLE;
    line = skip_to_content(listing, function, line);
    return entry_target(listing, function, line) == STRATA_NONE ? NO_TABLE : line;
}

/* ARM loads a table's address from a literal pool: `ldr r4, .L9+4` reads the second word there. */
static uint32_t table_in_pool(const Listing *listing, const FunctionExtent *function,
                              const Link *use) {
    if (listing->syntax != STRATA_SYNTAX_ARM || !extent_has_code_at(function, use->definition_line))
        return NO_TABLE;
    Str operand = str_skip(listing_text(listing, &listing->lines.items[use->line]), use->offset);
    operand = str_cut(&operand, ' ');
    str_cut(&operand, '+');
    uint64_t offset = 0;
    if (operand.size && !str_to_decimal(operand, &offset)) return NO_TABLE;
    uint64_t word = skip_to_content(listing, function, use->definition_line) + offset / 4;
    if (word >= function->code_end || listing->lines.items[word].kind != STRATA_LINE_DATA)
        return NO_TABLE;
    const Link *link =
        strata_listing_link(listing, (uint32_t)listing_first_link_from(listing, 0, (uint32_t)word));
    return link && link->line == word && link->definition_line >= function->code_end
               ? table_at(listing, function, link->definition_line)
               : NO_TABLE;
}

static void add_cases(const TableFinder *finder, uint32_t jump, uint32_t table) {
    if (table == NO_TABLE || table == SEVERAL_TABLES) return;
    /* It has a table all the same, so it must not pass for a tail call. */
    if (finder->builder->branches.count > MAX_TABLE_EDGES) {
        graph_mark(finder->builder, jump, GRAPH_HAS_BRANCH | GRAPH_UNKNOWN_TARGETS);
        return;
    }
    for (uint32_t target;
         (target = entry_target(finder->listing, finder->function, table)) != STRATA_NONE; table++)
        graph_add_branch(finder->builder, (Branch){jump, target, STRATA_EDGE_CASE});
}

/* Whether a line is an indirect jump whose table is yet to be found. Disassembled code never
 * counts: the disassembler has looked for its tables already, and may show only a part of other
 * data. */
static bool lacks_table(const TableFinder *finder, uint32_t index) {
    const Line *line = &finder->listing->lines.items[index];
    return (line->flow == FLOW_JUMP || line->flow == FLOW_BRANCH) &&
           line->traits & TRAIT_INDIRECT && line->callee == STRATA_NONE &&
           line->encoding == STRATA_NONE &&
           !graph_has_mark(finder->builder, index, GRAPH_HAS_BRANCH);
}

static uint32_t either(uint32_t a, uint32_t b) {
    return a == NO_TABLE || a == b ? b : b == NO_TABLE ? a : SEVERAL_TABLES;
}

/* The slot for a place on the stack, else a free one, else NULL. */
static SpilledTable *find_spill(TableState *state, Register base, int64_t offset) {
    SpilledTable *unused = NULL;
    for (SpilledTable *spill = state->spills; spill < state->spills + MAX_SPILLS; spill++) {
        if (spill->table == NO_TABLE) unused = spill;
        else if (spill->base == base && spill->offset == offset) return spill;
    }
    if (unused) *unused = (SpilledTable){offset, NO_TABLE, base};
    return unused;
}

/* Whether a write is only that of a push or a pop to the stack pointer. */
static bool moves_pointer(const DecodedInstruction *decoded, const RegisterUse *use,
                          const Line *line) {
    return line->traits & (TRAIT_STACK_LOAD | TRAIT_STACK_STORE) &&
           (use->operand == IMPLIED || decoded->operands[use->operand].kind == OPERAND_MEMORY);
}

static void decode_step(const TableFinder *finder, uint32_t index) {
    enum { ON_STACK = TRAIT_STACK_LOAD | TRAIT_STACK_STORE | TRAIT_FRAME_LOAD | TRAIT_FRAME_STORE };
    const Line *line = &finder->listing->lines.items[index];
    TableStep *step = &finder->steps[index - finder->function->first_line];
    step->is_decoded = true;
    DecodedInstruction decoded;
    listing_decode(finder->listing, line, finder->convention, &decoded);
    const Operand *memory = decoded_memory(&decoded);
    if (memory && !memory->index && line->traits & ON_STACK) {
        step->stack_base = memory->base;
        step->stack_access = (uint8_t)memory->access;
        step->stack_offset = memory->number;
    }
    size_t reads = 0, writes = 0;
    for (const RegisterUse *use = decoded.uses; use < decoded.uses + decoded.use_count; use++) {
        if (use->family >= FAMILY_LIMIT) continue;
        if (use->access & ACCESS_READ && reads < MOST_REGISTERS) step->reads[reads++] = use->family;
        if (use->access & ACCESS_WRITE && writes < MOST_REGISTERS &&
            !moves_pointer(&decoded, use, line))
            step->writes[writes++] = use->family;
    }
}

/* Returns the table that the instruction's inputs belong to. */
static uint32_t run_line(const TableFinder *finder, uint32_t index, TableState *state) {
    const TableStep *step = &finder->steps[index - finder->function->first_line];
    if (!step->is_decoded) decode_step(finder, index);
    SpilledTable *spill =
        step->stack_base ? find_spill(state, step->stack_base, step->stack_offset) : NULL;
    uint32_t table = spill && step->stack_access & ACCESS_READ ? spill->table : NO_TABLE;
    for (size_t i = 0; i < MOST_REGISTERS && step->reads[i]; i++)
        table = either(table, state->registers[step->reads[i]]);
    if (step->named_table != NO_TABLE) table = step->named_table;

    if (spill && step->stack_access & ACCESS_WRITE) spill->table = table;
    for (size_t i = 0; i < MOST_REGISTERS && step->writes[i]; i++)
        state->registers[step->writes[i]] = table;
    if (finder->listing->lines.items[index].flow == FLOW_CALL)
        for (size_t family = 0; family < FAMILY_LIMIT; family++)
            if (finder->convention->duties[family] & DUTY_RESULT)
                state->registers[family] = NO_TABLE;
    return table;
}

static void start_with_none(void *context, uint32_t block, void *state) {
    (void)context, (void)block, (void)state;
}

static bool holds_any_table(const TableState *state) {
    static const uint32_t none[FAMILY_LIMIT];
    for (size_t i = 0; i < MAX_SPILLS; i++)
        if (state->spills[i].table != NO_TABLE) return true;
    return memcmp(state->registers, none, sizeof none) != 0;
}

/* Decoding is dear, and an instruction changes nothing while the state has no table. */
static void run_block(void *context, uint32_t index, void *state) {
    const TableFinder *finder = context;
    const Block *block = &finder->graph.blocks[index];
    bool has_table = holds_any_table(state);
    for (uint32_t i = block->first_line; i < block_end(block); i++) {
        has_table |= finder->steps[i - finder->function->first_line].named_table != NO_TABLE;
        if (!has_table || !line_is_counted(&finder->listing->lines.items[i])) continue;
        uint32_t table = run_line(finder, i, state);
        if (finder->adds_cases && lacks_table(finder, i)) add_cases(finder, i, table);
    }
}

static bool join_table(uint32_t *into, uint32_t from) {
    uint32_t old = *into;
    *into = either(old, from);
    return *into != old;
}

static bool join_states(void *context, uint32_t block, void *known, const void *arriving) {
    (void)context, (void)block;
    TableState *into = known;
    const TableState *from = arriving;
    bool changed = false;
    bool differ = memcmp(into->registers, from->registers, sizeof into->registers) != 0;
    for (size_t i = 0; differ && i < FAMILY_LIMIT; i++)
        changed |= join_table(&into->registers[i], from->registers[i]);
    for (const SpilledTable *spill = from->spills; spill < from->spills + MAX_SPILLS; spill++) {
        SpilledTable *same =
            spill->table == NO_TABLE ? NULL : find_spill(into, spill->base, spill->offset);
        if (same) changed |= join_table(&same->table, spill->table);
    }
    return changed;
}

static bool has_open_jump(const TableFinder *finder, uint32_t first, uint32_t end) {
    while (first < end && !lacks_table(finder, first)) first++;
    return first < end;
}

/* Returns whether it found any jump's table. */
static bool run_round(TableFinder *finder) {
    GraphBuilder *builder = finder->builder;
    DataflowProblem problem = {.state_size = sizeof(TableState),
                               .context = finder,
                               .start = start_with_none,
                               .transfer = run_block,
                               .join = join_states};
    DataflowSolution solution = {0};
    BlockArray blocks = {0};
    Arena arena = {0};
    size_t branch_count = builder->branches.count;
    finder->adds_cases = false;
    DataflowStatus status = graph_build(builder, &blocks, &arena, &finder->graph)
                                ? dataflow_solve(finder->graph, &problem, &solution)
                                : DATAFLOW_NO_MEMORY;
    builder->failed |= status == DATAFLOW_NO_MEMORY;
    finder->adds_cases = true;
    for (uint32_t i = 0; status == DATAFLOW_SOLVED && i < blocks.count; i++)
        if (has_open_jump(finder, blocks.items[i].first_line, block_end(&blocks.items[i])))
            run_block(finder, i, dataflow_state(&solution, i));
    dataflow_solution_deinit(&solution);
    array_deinit(&blocks);
    arena_deinit(&arena);
    return builder->branches.count > branch_count;
}

/* Notes the table that each instruction names, and returns whether any does. */
static bool find_named_tables(const TableFinder *finder) {
    const Listing *listing = finder->listing;
    const FunctionExtent *function = finder->function;
    bool found = false;
    for (size_t i = listing_first_link_from(listing, 0, function->first_line);
         i < listing->links.count && listing->links.items[i].line < function->code_end; i++) {
        const Link *link = &listing->links.items[i];
        if (!line_is_counted(&listing->lines.items[link->line])) continue;
        uint32_t table = table_at(listing, function, link->definition_line);
        if (table == NO_TABLE) table = table_in_pool(listing, function, link);
        if (table != NO_TABLE) finder->steps[link->line - function->first_line].named_table = table;
        found |= table != NO_TABLE;
    }
    return found;
}

void add_jump_tables(GraphBuilder *builder, Analyzer *analyzer, const FunctionExtent *function) {
    const Listing *listing = analyzer->listing;
    TableFinder finder = {builder, listing, .function = function};
    uint32_t first = function->first_line, end = function->code_end;
    if (!syntax_has_registers(listing->syntax)) return;
    for (uint32_t i = first; i < end; i++) {
        uint32_t table = lacks_table(&finder, i) ? table_at(listing, function, i + 1) : NO_TABLE;
        if (table < end) add_cases(&finder, i, table);
    }
    if (!has_open_jump(&finder, first, end)) return;
    finder.steps = calloc(end - first, sizeof *finder.steps);
    builder->failed |= !finder.steps;
    if (finder.steps && find_named_tables(&finder)) {
        finder.convention = analyzer_convention(analyzer);
        builder->failed |= !finder.convention;
        for (int round = 0; finder.convention && round < MAX_ROUNDS; round++)
            if (!run_round(&finder) || !has_open_jump(&finder, first, end)) break;
    }
    free(finder.steps);
}
