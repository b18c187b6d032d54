/* Runs the passes over each function that has an origin. */
#include "analysis/variables/annotate.h"

#include "analysis/variables/facts.h"
#include "base/text/path.h"

/* Compiled code takes about ten steps for each instruction. */
#define WORK_PER_OPERATION 2000

static void function_clear(NamedFunction *function) {
    function->operations.count = function->block_starts.count = function->runs.count = 0;
    function->stack_variables.count = function->slots.count = function->phi_inputs.count = 0;
    function->bindings.count = function->held.count = function->stack_pointees.count = 0;
    function->changed_at_entry = (RegisterSet){0};
    map_deinit(&function->phi_pointers);
    map_deinit(&function->counters);
    map_deinit(&function->counter_starts);
    map_deinit(&function->stored);
    dominators_deinit(&function->dominators);
    function->dominators = (Dominators){0};
    arena_deinit(&function->arena);
}

static void function_deinit(NamedFunction *function) {
    function_clear(function);
    function_variables_deinit(&function->declared);
    array_deinit(&function->block_starts);
    array_deinit(&function->runs);
    array_deinit(&function->stack_variables);
    array_deinit(&function->stack_pointees);
    array_deinit(&function->slots);
    array_deinit(&function->phi_inputs);
    array_deinit(&function->bindings);
    array_deinit(&function->held);
    array_deinit(&function->living);
    array_deinit(&function->stays);
    array_deinit(&function->uses);
    array_deinit(&function->struct_uses);
    buffer_deinit(&function->scratch);
    buffer_deinit(&function->text);
    str_map_deinit(&function->texts);
}

/* False if the function is too large for the bounds on work, or if memory ran out. */
static bool annotate_function(NamedFunction *function, const CodeOrigin *origins, size_t count) {
    if (!function_variables_read(&function->declared, function->reader, origins->address) ||
        function->declared.is_cut_short)
        return !function->declared.is_cut_short;
    if (!find_operations(function, origins, count)) return function->operations.count == 0;
    function->is_reassigned = arena_new(&function->arena, bool, function->declared.variables.count);
    function->life_numbers =
        arena_new(&function->arena, uint32_t, function->declared.variables.count);
    function->is_library = arena_new(&function->arena, bool, function->declared.variables.count);
    for (size_t i = 0; function->is_library && i < function->declared.variables.count; i++) {
        const LocalVariable *variable = &function->declared.variables.items[i];
        function->is_library[i] = path_is_system_source(str_of(variable->file)) ||
                                  str_starts_with(str_of(variable->name), "__");
    }
    function->accesses = arena_new(&function->arena, KnownAccess, 2 * function->operations.count);
    function->work_left = WORK_PER_OPERATION * function->operations.count;
    if (function->arena.failed ||
        !function_check(function, dominators_init(&function->dominators, function->graph)) ||
        !find_frame(function) || !number_values(function))
        return false;
    accesses_find_stores(function);
    for (uint32_t i = 0; i < function->operations.count && function->work_left; i++)
        add_facts(function, i);
    add_lives(function);
    return function->work_left > 0;
}

static bool has_failed(const NamedFunction *function) {
    return function->arena.failed || function->scratch.failed || function->text.failed ||
           (function->module && module_declarations_failed(function->module));
}

/* False when memory runs out. */
static bool use_module(NamedFunction *function, Module *module) {
    if (function->module && module_declarations_are_of(function->module, module)) return true;
    module_declarations_destroy(function->module);
    function->module = module_declarations_create(module);
    function->reader = function->module ? module_declarations_reader(function->module) : NULL;
    return function->module != NULL;
}

static bool annotate_functions(NamedFunction *function) {
    Listing *listing = function->listing;
    const CodeOrigin *origin = listing->origins.items, *all_end = origin + listing->origins.count;
    bool has_pdb = false;
    for (size_t i = 0; i < listing->sections.count; i = listing_next_function(listing, i)) {
        FunctionExtent extent = listing_function_extent(listing, i);
        while (origin < all_end && origin->line < extent.first_line) origin++;
        const CodeOrigin *end = origin;
        while (end < all_end && end->line < extent.code_end) end++;
        function->graph = function_graph(listing, &extent);
        if (origin == end || graph_size(function->graph) == 0) continue;
        if (!use_module(function, origin->module)) return false;
        bool is_whole =
            !function->reader || annotate_function(function, origin, (size_t)(end - origin));
        if (has_failed(function)) return false;
        if (!is_whole)
            listing_add_late_note(listing, STRATA_NONE, NULL,
                                  "%s is too large or complex for all its variables to be named",
                                  listing->sections.items[i].name ?: "a function");
        function_clear(function);
        has_pdb |= !function->reader && module_has_debug_info(origin->module);
    }
    if (has_pdb)
        listing_add_late_note(listing, STRATA_NONE, NULL, "variables are not read from a PDB");
    return true;
}

bool listing_annotate_reusing(Listing *listing, ModuleDeclarations **kept, Error *error) {
    bool has_memory = true;
    if (listing->origins.count && syntax_has_registers(listing->syntax)) {
        Convention convention;
        NamedFunction function = {.listing = listing, .convention = &convention, .module = *kept};
        if (*kept) function.reader = module_declarations_reader(*kept);
        has_memory = convention_init(&convention, listing->syntax, listing->platform);
        /* With no word size, not even the frame of a function can be found. */
        if (has_memory && convention.platform->word_size)
            has_memory = annotate_functions(&function) && name_loop_spills(listing);
        if (has_memory) keep_lives(&function);
        *kept = function.module;
        function_deinit(&function);
        convention_deinit(&convention);
    }
    return (has_memory && !listing->arena.failed) || FAIL_NO_MEMORY(error);
}

bool listing_annotate(Listing *listing, Error *error) {
    ModuleDeclarations *declarations = NULL;
    bool done = listing_annotate_reusing(listing, &declarations, error);
    module_declarations_destroy(declarations);
    listing_release_origins(listing);
    return done;
}
