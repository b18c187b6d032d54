/* Gathers each variable's scope, places and uses, for whoever follows one through the code. */
#include "analysis/variables/facts.h"
#include "base/text/path.h"

static const char *keep_text(NamedFunction *function, const char *text) {
    buffer_str(&function->text, str_of(text));
    return take_text(function);
}

/* Its number in the listing. Only a variable that is somewhere gets one. */
static uint32_t number_of(NamedFunction *function, const VariableLocation *location) {
    uint32_t *number = &function->life_numbers[location->variable];
    const LocalVariable *variable = variable_at(function, location);
    LivingVariable added = {.line = variable->line, .last_line = variable->line};
    if (!*number && function_check(function, array_push(&function->living, added)))
        *number = (uint32_t)function->living.count;
    return *number - 1;
}

void add_use(NamedFunction *function, const VariableLocation *location, uint32_t operation,
             const char *register_name) {
    if (!location || !variable_at(function, location)->name) return;
    VariableUse use = {number_of(function, location), function->operations.items[operation].line,
                       register_name};
    function_check(function, array_push(&function->uses, use));
}

void add_struct_use(NamedFunction *function, const DataType *type, uint32_t operation) {
    const char *file = type_source(function->reader, type).file;
    if (!file) return;
    StructUse use = {function->operations.items[operation].line, keep_text(function, file)};
    function_check(function, array_push(&function->struct_uses, use));
}

static void add_stays(NamedFunction *function) {
    const MachineOperation *operations = function->operations.items;
    for (size_t i = 0; i < function->runs.count; i++) {
        const LocationRun *run = &function->runs.items[i];
        const VariableLocation *location = run->location;
        bool is_in_register = location->kind == STORAGE_REGISTER;
        bool is_on_stack = location->kind == STORAGE_MEMORY && function->run_addresses[i].anchor;
        if (!is_in_register && !is_on_stack) continue;
        VariableStay stay = {number_of(function, location), operations[run->first].line,
                             operations[run->end - 1].line,
                             is_in_register ? keep_text(function, location->base) : NULL};
        function_check(function, array_push(&function->stays, stay));
    }
}

/* The debug information gives a scope's code and not its text, so it is taken to end at the last
 * line that has any of that code. */
typedef struct {
    uint32_t parent;
    const Position *last;
} ScopeEnd;

static void link_scopes(const FunctionVariables *declared, ScopeEnd *ends) {
    for (uint32_t i = 0; i < declared->scopes.count; i++) {
        uint32_t parent = i - 1;
        while (parent != STRATA_NONE && !scope_holds(declared, parent, i))
            parent = ends[parent].parent;
        ends[i].parent = parent;
    }
}

/* An instruction counts for each scope around it: by its own line, or by that of a call. */
static void extend_scopes(const NamedFunction *function, const MachineOperation *operation,
                          ScopeEnd *ends) {
    const Listing *listing = function->listing;
    const VariableScope *scopes = function->declared.scopes.items;
    const Position *at =
        strata_listing_position(listing, listing->lines.items[operation->line].position);
    if (!at || operation->scope >= function->declared.scopes.count) return;
    uint32_t depth = 0;
    for (const Position *step = at; step->caller != STRATA_NONE; depth++)
        step = &listing->positions.items[step->caller];
    if (depth != scopes[operation->scope].inline_depth) return;
    for (uint32_t i = operation->scope; i != STRATA_NONE; i = ends[i].parent) {
        for (; depth > scopes[i].inline_depth; depth--) at = &listing->positions.items[at->caller];
        const Position *last = ends[i].last;
        if (!last || (at->file == last->file && at->line > last->line)) ends[i].last = at;
    }
}

static void describe(NamedFunction *function, const LocalVariable *variable, const Position *last,
                     LivingVariable *living) {
    living->name = keep_text(function, variable->name);
    /* The listing's spelling of the path is the one that its readers know the file by. */
    bool is_there = last && last->source_state != STRATA_SOURCE_CHANGED && variable->line &&
                    str_equal(path_name(str_of(last->file)), path_name(str_of(variable->file)));
    if (!is_there) living->line = living->last_line = 0;
    else {
        living->file = last->file;
        living->last_line = MAX(last->line, variable->line);
    }
}

void add_lives(NamedFunction *function) {
    const FunctionVariables *declared = &function->declared;
    ScopeEnd *ends = arena_new(&function->arena, ScopeEnd, declared->scopes.count);
    if (function->arena.failed) return;
    add_stays(function);
    link_scopes(declared, ends);
    const MachineOperation *operations = function->operations.items;
    for (size_t i = 0; i < function->operations.count; i++)
        extend_scopes(function, &operations[i], ends);
    for (size_t i = 0; i < declared->variables.count; i++) {
        const LocalVariable *variable = &declared->variables.items[i];
        if (function->life_numbers[i])
            describe(function, variable, ends[variable->scope].last,
                     &function->living.items[function->life_numbers[i] - 1]);
    }
}

#define KEPT(arena, array) ((array).count ? arena_copy(arena, (array).items, (array).count) : NULL)

void keep_lives(NamedFunction *function) {
    if (function->living.count == 0 && function->struct_uses.count == 0) return;
    Arena *arena = &function->listing->arena;
    VariableLives lives = {
        KEPT(arena, function->living), KEPT(arena, function->stays),
        KEPT(arena, function->uses),   KEPT(arena, function->struct_uses),
        function->living.count,        function->stays.count,
        function->uses.count,          function->struct_uses.count,
    };
    function->listing->lives = arena_copy(arena, &lives, 1);
}
