/* Decodes a function's instructions once, and finds which of them each location covers. */
#include "analysis/variables/function.h"
#include "base/system/parallel.h"
#include "listing/decode.h"

static void add_named(const NamedFunction *function, MachineOperation *operation,
                      NamedRegister named) {
    if (!named.family || named.family >= FIRST_SLOT || !named.name.size) return;
    for (size_t i = 0; i < operation->named_count; i++) {
        NamedRegister *known = &operation->named[i];
        if (known->family != named.family || known->is_in_address != named.is_in_address) continue;
        if (is_shared_family(function, named.family) && !str_equal(known->name, named.name))
            continue;
        known->access |= named.access;
        return;
    }
    if (operation->named_count < MOST_NAMED) operation->named[operation->named_count++] = named;
}

/* The spelling of a register within an operand, without AT&T's mark. */
static Str spelling_in(const Listing *listing, const Line *line, Str operand, Register family) {
    Str text = listing_text(listing, line);
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        Str word = token_text(text, token);
        if (token.family != family || word.data < operand.data) continue;
        str_consume(&word, "%");
        return str_cut(&word, '.');
    }
    return (Str){0};
}

static void read_uses(const NamedFunction *function, const Line *line,
                      const DecodedInstruction *decoded, MachineOperation *operation) {
    for (size_t i = 0; i < decoded->use_count; i++) {
        RegisterUse use = decoded->uses[i];
        if (use.access & ACCESS_WRITE) register_set_add(&operation->written, use.family);
        if (use.operand == IMPLIED || use.access == ACCESS_NONE) continue;
        const Operand *operand = &decoded->operands[use.operand];
        if (operand->kind == OPERAND_LIST) continue;
        add_named(function, operation,
                  (NamedRegister){spelling_in(function->listing, line, operand->text, use.family),
                                  use.family, use.access, operand->kind == OPERAND_MEMORY});
    }
    if (decoded->is_known && !operation->is_call) return;
    for (unsigned family = 1; family < FAMILY_LIMIT; family++) {
        uint8_t duty = function->convention->duties[family];
        if (duty && !(duty & DUTY_PRESERVED && decoded->is_known))
            register_set_add(&operation->written, family);
    }
}

Str symbol_as_linked(const Listing *listing, uint32_t index, Str spelled) {
    Str text = listing_text(listing, &listing->lines.items[index]);
    if (!text.data || !spelled.data) return spelled;
    uint32_t offset = (uint32_t)(spelled.data - text.data);
    for (size_t i = listing_first_link_from(listing, 0, index);
         i < listing->links.count && listing->links.items[i].line == index; i++) {
        const Link *link = &listing->links.items[i];
        if (link->symbol && link->offset + 1 >= offset && link->offset <= offset)
            return str_of(link->symbol);
    }
    return spelled;
}

static void read_operand(const NamedFunction *function, const DecodedInstruction *decoded,
                         MachineOperation *operation) {
    Computation *computation = &operation->computation;
    const Operand *memory = decoded_memory(decoded);
    if (computation->action == ACTION_LOAD) operation->memory_access = ACCESS_READ;
    if (computation->action == ACTION_STORE) operation->memory_access = ACCESS_WRITE;
    if (computation->action == ACTION_ACCESS)
        operation->memory_access = memory                          ? memory->access
                                   : computation->stack_growth > 0 ? ACCESS_WRITE
                                                                   : ACCESS_READ;
    if (computation->operand == NO_OPERAND) return;
    const Operand *operand = &decoded->operands[computation->operand];
    operation->symbol_use = operand_symbol_use(operand);
    if (computation->symbol.size)
        computation->symbol =
            symbol_as_linked(function->listing, operation->line, computation->symbol);
    else if (operand->segment || computation->base == REGISTER_PC)
        operation->has_unknown_address = true;
    if (computation->base == REGISTER_PC) computation->base = NO_REGISTER;
    operation->has_unknown_address |= operation->symbol_use == SYMBOL_NOT_FOLLOWED;
}

static void add_operation(NamedFunction *function, uint32_t index, uint32_t block,
                          const CodeOrigin *origin) {
    const Line *line = &function->listing->lines.items[index];
    uint32_t number = (uint32_t)function->operations.count++;
    MachineOperation *operation = &function->operations.items[number];
    *operation = (MachineOperation){.line = index,
                                    .block = block,
                                    .address = origin->address,
                                    .has_own_address = true,
                                    .is_call = line->flow == FLOW_CALL};
    if (number == 0) return;
    const MachineOperation *last = operation - 1;
    operation->has_own_address = last->line < origin->line;
    operation->after_call = last->is_call ? number : last->after_call;
}

/* It changes nothing but the operation, so many can be decoded at once. */
static void decode_operation(const NamedFunction *function, MachineOperation *operation) {
    const Line *line = &function->listing->lines.items[operation->line];
    operation->scope = range_map_find(&function->declared.scope_at, operation->address);
    DecodedInstruction decoded;
    listing_decode(function->listing, line, function->convention, &decoded);
    instruction_compute(&decoded, &operation->computation);
    if (!(line->traits & TRAIT_PADDING)) read_uses(function, line, &decoded, operation);
    if (function->listing->syntax == STRATA_SYNTAX_ARM)
        rewrite_literal(function->listing, operation);
    read_operand(function, &decoded, operation);
}

#define OPERATIONS_PER_JOB 2048

static void decode_some(void *context, size_t job, unsigned worker) {
    (void)worker;
    const NamedFunction *function = context;
    size_t end = MIN((job + 1) * OPERATIONS_PER_JOB, function->operations.count);
    for (size_t i = job * OPERATIONS_PER_JOB; i < end; i++)
        decode_operation(function, &function->operations.items[i]);
}

static void decode_operations(NamedFunction *function) {
    size_t jobs = (function->operations.count + OPERATIONS_PER_JOB - 1) / OPERATIONS_PER_JOB;
    parallel_for(jobs, jobs > 1 ? parallel_core_count() : 1, decode_some, function);
}

static uint32_t first_at_or_above(const NamedFunction *function, uint32_t low, uint32_t high,
                                  uint64_t address) {
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (function->operations.items[middle].address < address) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* The operations from `first` up to `end` have rising addresses. */
static void add_runs(NamedFunction *function, uint32_t first, uint32_t end) {
    const char *last_name = NULL;
    Register base = NO_REGISTER;
    for (size_t i = 0; i < function->declared.locations.count; i++) {
        const VariableLocation *location = &function->declared.locations.items[i];
        LocationRun run = {first_at_or_above(function, first, end, location->start),
                           first_at_or_above(function, first, end, location->end), location, 0};
        if (run.first == run.end || !variable_at(function, location)->name) continue;
        if (location->base != last_name)
            base =
                register_named(function->convention->tokenizer, str_of(last_name = location->base));
        run.base = location->base ? base : NO_REGISTER;
        if (!location->base || (base && base < FIRST_SLOT))
            function_check(function, array_push(&function->runs, run));
    }
}

static int compare_runs(const void *left, const void *right) {
    const LocationRun *a = left, *b = right;
    return a->first != b->first ? COMPARE(a->first, b->first) : COMPARE(a->location, b->location);
}

/* A function has a cold part or two. Many more would be damage, and would take quadratic time. */
#define MAX_PARTS 16

static bool find_runs(NamedFunction *function) {
    const MachineOperation *operations = function->operations.items;
    uint32_t count = (uint32_t)function->operations.count, parts = 0;
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && operations[end].address >= operations[end - 1].address) end++;
        if (++parts > MAX_PARTS) return false;
        add_runs(function, first, end);
    }
    array_sort(&function->runs, compare_runs);
    return true;
}

bool find_operations(NamedFunction *function, const CodeOrigin *origins, size_t origin_count) {
    Graph graph = function->graph;
    const CodeOrigin *origin = origins, *last = origins + origin_count - 1;
    size_t most = 0;
    for (uint32_t block = graph.first; block < graph.end; block++)
        most += graph.blocks[block].line_count;
    function->operations.items = arena_allocate(&function->arena, most, sizeof(MachineOperation),
                                                _Alignof(MachineOperation));
    if (!function->operations.items) return false;
    for (uint32_t block = 0; block <= graph_size(graph); block++) {
        uint32_t start = (uint32_t)function->operations.count;
        if (!function_check(function, array_push(&function->block_starts, start))) return false;
        if (block == graph_size(graph)) break;
        const Block *lines = &graph.blocks[graph.first + block];
        for (uint32_t i = lines->first_line; i < block_end(lines); i++) {
            while (origin < last && origin[1].line <= i) origin++;
            if (function->listing->lines.items[i].flags & LINE_MACHINE)
                add_operation(function, i, block, origin);
        }
    }
    decode_operations(function);
    return !function->arena.failed && function->operations.count &&
           MAX(function->operations.count, graph_size(graph)) < MAX_OPERATIONS &&
           find_runs(function);
}
