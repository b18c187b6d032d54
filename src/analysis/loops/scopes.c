/* Scopes are told apart by the names of files and not by their paths or their functions, since a
 * compiler's remarks spell those differently from its debug information. */
#include "analysis/loops/scopes.h"

#include "base/hash.h"
#include "base/text/path.h"

/* What is known of one source file. */
typedef struct {
    uint64_t name_hash;
    bool was_read;
    LoopStatements statements; /* in the arena */
} ScopeFile;

static const ScopeFile *file_of(ScopeTree *tree, const Position *position) {
    static const ScopeFile unknown = {0};
    bool is_changed = position->source_state == STRATA_SOURCE_CHANGED;
    MapValue *slot = map_insert(&tree->files, 2 * (uintptr_t)position->file + is_changed, NULL);
    if (slot && slot->pointer) return slot->pointer;
    ScopeFile *file = slot ? arena_new(&tree->arena, ScopeFile, 1) : NULL;
    tree->arena.failed |= !file;
    if (!file) return &unknown;

    LoopStatements read = {0};
    StatementsResult result =
        is_changed ? STATEMENTS_UNKNOWN : loop_statements_read(&read, position->file);
    tree->arena.failed |= result == STATEMENTS_NO_MEMORY;
    file->name_hash = hash_str(path_name(str_of(position->file)));
    file->statements.items = arena_copy(&tree->arena, read.items, read.count);
    file->was_read = result == STATEMENTS_READ && !tree->arena.failed;
    file->statements.count = file->was_read ? read.count : 0;
    array_deinit(&read);
    return slot->pointer = file;
}

static void forget_function(ScopeTree *tree) {
    tree->all.count = 0;
    map_deinit(&tree->by_key);
    map_deinit(&tree->by_position);
}

bool scope_tree_begin(ScopeTree *tree, const Listing *listing) {
    forget_function(tree);
    tree->listing = listing;
    return array_push(&tree->all, (SourceScope){SCOPE_FUNCTION, STRATA_NONE, .sample = STRATA_NONE,
                                                .position = STRATA_NONE, .voter = STRATA_NONE});
}

void scope_tree_deinit(ScopeTree *tree) {
    forget_function(tree);
    array_deinit(&tree->all);
    map_deinit(&tree->files);
    array_deinit(&tree->chain);
    arena_deinit(&tree->arena);
}

/* Finds or adds the child of `scope.parent` that `key` stands for. */
static uint32_t child(ScopeTree *tree, SourceScope scope, uint64_t key) {
    bool added;
    key = hash_combine(hash_combine(key, scope.kind), scope.parent);
    MapValue *index = map_insert(&tree->by_key, key, &added);
    if (index && !added) return (uint32_t)index->number;
    scope.depth = tree->all.items[scope.parent].depth + 1;
    scope.position = scope.voter = STRATA_NONE;
    if (index && array_push(&tree->all, scope)) index->number = tree->all.count - 1;
    else tree->arena.failed = true;
    return index ? (uint32_t)index->number : ROOT_SCOPE;
}

/* The parser bounds how deep this goes. */
static uint32_t statement_scope(ScopeTree *tree, const ScopeFile *file, uint32_t index,
                                uint32_t function, uint32_t position) {
    if (index == STRATA_NONE) return function;
    const LoopStatement *statement = &file->statements.items[index];
    uint32_t parent = statement_scope(tree, file, statement->parent, function, position);
    return child(tree, (SourceScope){SCOPE_STATEMENT, parent, .statement = statement, position},
                 hash_combine(hash_combine(file->name_hash, statement->start), index));
}

/* The scope of one step of a chain, given that of its caller. */
static uint32_t step_scope(ScopeTree *tree, uint32_t position, uint32_t caller_scope) {
    const Position *positions = tree->listing->positions.items, *step = &positions[position];
    uint32_t function = ROOT_SCOPE;
    if (step->caller != STRATA_NONE) {
        const Position *call = &positions[step->caller];
        function = child(
            tree, (SourceScope){SCOPE_FUNCTION, caller_scope, .sample = position},
            hash_combine(file_of(tree, call)->name_hash, source_place(call->line, call->column)));
    }
    if (step->line == 0) return function;
    const ScopeFile *file = file_of(tree, step);
    if (!file->was_read)
        return child(tree, (SourceScope){SCOPE_UNREAD, function, .sample = position},
                     file->name_hash);
    uint32_t index = loop_statement_at(&file->statements, step->line, step->column);
    return statement_scope(tree, file, index, function, position);
}

uint32_t scope_of_position(ScopeTree *tree, uint32_t position) {
    uint32_t scope = ROOT_SCOPE;
    tree->chain.count = 0;
    for (; position != STRATA_NONE; position = tree->listing->positions.items[position].caller) {
        const MapValue *known = map_find(&tree->by_position, position);
        if (known) {
            scope = (uint32_t)known->number;
            break;
        }
        tree->arena.failed |= !array_push(&tree->chain, position);
    }
    while (tree->chain.count) {
        position = tree->chain.items[--tree->chain.count];
        scope = step_scope(tree, position, scope);
        MapValue *slot = map_insert(&tree->by_position, position, NULL);
        if (slot) slot->number = scope;
        else tree->arena.failed = true;
    }
    return scope;
}

uint32_t scope_add_unwritten(ScopeTree *tree, uint32_t parent, uint32_t position) {
    return child(tree, (SourceScope){SCOPE_UNWRITTEN, parent, .sample = position},
                 listing_source_line_key(tree->listing, position));
}

const LoopStatement *scope_loop_statement_at(ScopeTree *tree, const Position *position) {
    const LoopStatements *statements = &file_of(tree, position)->statements;
    uint32_t index = loop_statement_at(statements, position->line, position->column);
    while (index < statements->count && !statement_is_loop(&statements->items[index]))
        index = statements->items[index].parent;
    return index < statements->count ? &statements->items[index] : NULL;
}

const LoopStatement *scope_call_at(ScopeTree *tree, const Position *position) {
    const LoopStatements *statements = &file_of(tree, position)->statements;
    uint32_t index = loop_statement_at(statements, position->line, position->column);
    const LoopStatement *call = index == STRATA_NONE ? NULL : &statements->items[index];
    bool is_at_name = call && call->start == source_place(position->line, position->column);
    return is_at_name && !statement_is_loop(call) ? call : NULL;
}

bool scope_is_of(ScopeTree *tree, uint32_t scope, const LoopStatement *statement,
                 const Position *position) {
    const SourceScope *at = &tree->all.items[scope];
    return at->statement && at->statement->start == statement->start &&
           file_of(tree, &tree->listing->positions.items[at->sample])->name_hash ==
               file_of(tree, position)->name_hash;
}

bool scope_holds(const ScopeTree *tree, uint32_t outer, uint32_t inner) {
    const SourceScope *all = tree->all.items;
    while (all[inner].depth > all[outer].depth) inner = all[inner].parent;
    return inner == outer;
}

uint32_t scope_around_both(const ScopeTree *tree, uint32_t a, uint32_t b) {
    const SourceScope *all = tree->all.items;
    while (a != b)
        if (all[a].depth > all[b].depth) a = all[a].parent;
        else b = all[b].parent;
    return a;
}

uint32_t scope_enclosing_loop(const ScopeTree *tree, uint32_t scope) {
    while (scope != STRATA_NONE && !scope_is_loop_statement(&tree->all.items[scope]))
        scope = tree->all.items[scope].parent;
    return scope;
}

uint32_t line_known_position(const Listing *listing, const Line *line) {
    if (line->kind != STRATA_LINE_INSTRUCTION || line->flags & LINE_PADDING) return STRATA_NONE;
    uint32_t at = line->position;
    while (at != STRATA_NONE && listing->positions.items[at].line == 0)
        at = listing->positions.items[at].caller;
    return at;
}
