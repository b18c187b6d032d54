/* Sizes by inlined function. Each byte goes to the innermost call that it was inlined by, so that
 * nested calls share their bytes out and do not count them twice. */
#include "base/hash.h"
#include "base/system/parallel.h"
#include "names/names.h"
#include "reports/size/sizes.h"

#define NO_COPY UINT32_MAX

/* One inlined call. */
typedef struct {
    SizeRow *row;
    uint32_t caller; /* the copy that it lies in, which comes before it; or NO_COPY */
    uint64_t bytes;
} InlinedCopy;

/* What one thread has added up. */
typedef struct {
    _Alignas(64) SizeTable table;
    Map names; /* readable ones, by the symbolizer's pointer to a name */
    uint64_t inlined_bytes, own_bytes;
    Buffer scratch;

    /* The rest is of the unit being walked. */
    ARRAY(InlinedCopy) copies;
    Map copies_by_scope;
    Map rows; /* by a hash of a scope's pointers to its name and file, and its line */
    const Scope *last_scope;
    uint32_t last_copy;
    uint64_t scopeless_bytes;
} InlinedTally;

static const char *readable_name(InlinedTally *tally, const char *symbol) {
    if (!name_is_mangled(str_of(symbol))) return symbol;
    MapValue *slot = map_insert(&tally->names, (uintptr_t)symbol, NULL);
    if (slot && !slot->text) {
        tally->scratch.size = 0;
        name_append_readable(&tally->scratch, name_original(str_of(symbol)));
        slot->text = arena_text(&tally->table.arena, buffer_view(&tally->scratch));
    }
    return slot ? slot->text : NULL;
}

/* A C++ name is one function everywhere, unless it is local. A plain name may be a static function
 * of any file, and gcc gives each lambda only the name `operator()`. */
static unsigned distinction_of(const Scope *scope) {
    Str symbol = str_of(scope->name);
    if (scope->name_quality == NAME_IS_UNQUALIFIED) return APART_BY_FILE | APART_BY_LINE;
    bool is_local = str_starts_with(symbol, "_ZL") || str_contains(symbol, "_GLOBAL__N_");
    return is_local || !name_is_mangled(symbol) ? APART_BY_FILE : 0;
}

static SizeRow *find_row(InlinedTally *tally, const Scope *scope) {
    if (!scope->name)
        return size_table_add(&tally->table, &(SizeRow){"[no name]", .is_remainder = true}, 0);
    SizeRow row = {readable_name(tally, scope->name), scope->name, .line = scope->declaration_line};
    row.file = size_normal_path(&tally->scratch, scope->declaration_file);
    return row.name ? size_table_add(&tally->table, &row, distinction_of(scope)) : NULL;
}

static SizeRow *row_of(InlinedTally *tally, const Scope *scope) {
    uint64_t key = hash_combine((uintptr_t)scope->name, (uintptr_t)scope->declaration_file);
    MapValue *slot = map_insert(&tally->rows, hash_combine(key, scope->declaration_line), NULL);
    if (slot && !slot->pointer) slot->pointer = find_row(tally, scope);
    return slot ? slot->pointer : NULL;
}

/* NO_COPY for a function that is not inlined, and when memory runs out. The debug information's
 * reader bounds how deep scopes nest. */
static uint32_t copy_of(InlinedTally *tally, const Scope *scope) {
    if (!scope->caller) return NO_COPY;
    const MapValue *known = map_find(&tally->copies_by_scope, (uintptr_t)scope);
    if (known) return (uint32_t)known->number;
    InlinedCopy copy = {.caller = copy_of(tally, scope->caller)};
    copy.row = row_of(tally, scope);
    MapValue *slot = copy.row && array_push(&tally->copies, copy)
                         ? map_insert(&tally->copies_by_scope, (uintptr_t)scope, NULL)
                         : NULL;
    tally->table.arena.failed |= !slot;
    if (slot) slot->number = tally->copies.count - 1;
    return slot ? (uint32_t)slot->number : NO_COPY;
}

static void add_code(void *context, unsigned worker, uint64_t start, uint64_t end,
                     const Place *place) {
    InlinedTally *tally = (InlinedTally *)context + worker;
    if (!place->scope) {
        if (place->line) tally->scopeless_bytes += end - start;
        return;
    }
    if (place->scope != tally->last_scope) {
        tally->last_scope = place->scope;
        tally->last_copy = copy_of(tally, place->scope);
    }
    if (tally->last_copy == NO_COPY) tally->own_bytes += end - start;
    else tally->copies.items[tally->last_copy].bytes += end - start;
}

static bool lies_in_itself(const InlinedTally *tally, const InlinedCopy *copy) {
    for (uint32_t at = copy->caller; at != NO_COPY; at = tally->copies.items[at].caller)
        if (tally->copies.items[at].row == copy->row) return true;
    return false;
}

static void end_unit(void *context, unsigned worker, bool is_whole) {
    InlinedTally *tally = (InlinedTally *)context + worker;
    InlinedCopy *copies = tally->copies.items;
    for (size_t i = 0; i < tally->copies.count; i++) {
        copies[i].row->bytes += (int64_t)copies[i].bytes;
        copies[i].row->count++;
        tally->inlined_bytes += copies[i].bytes;
    }
    /* Backwards, so that a copy has been given its callees' bytes by the time it is reached. */
    for (size_t i = tally->copies.count; i-- > 0;) {
        if (copies[i].caller != NO_COPY) copies[copies[i].caller].bytes += copies[i].bytes;
        if (!lies_in_itself(tally, &copies[i]))
            copies[i].row->inclusive_bytes += (int64_t)copies[i].bytes;
    }
    /* With -g1, clang describes a function only if something was inlined into it. But a unit that
     * lacks its .dwo file has lines and no scopes too, and of that nothing is known. */
    if (is_whole) tally->own_bytes += tally->scopeless_bytes;
    tally->scopeless_bytes = tally->copies.count = 0;
    tally->last_scope = NULL;
    map_clear(&tally->copies_by_scope);
    map_clear(&tally->rows);
}

static void tally_deinit(InlinedTally *tally) {
    size_table_deinit(&tally->table);
    map_deinit(&tally->names);
    buffer_deinit(&tally->scratch);
    array_deinit(&tally->copies);
    map_deinit(&tally->copies_by_scope);
    map_deinit(&tally->rows);
}

bool size_by_inlined(const SizedObject *object, Error *error) {
    Module *module = binary_module(object->binary);
    SizeTable *table = &object->sizes->table;
    InlinedTally tallies[MAX_WORKERS] = {0};
    bool walked =
        !module_has_debug_info(module) ||
        module_walk(module, &(ModuleWalker){tallies, add_code, end_unit}, object->task, error);
    uint64_t rest = object->code_bytes;
    for (InlinedTally *tally = tallies; tally < tallies + MAX_WORKERS; tally++) {
        table->arena.failed |= tally->scratch.failed;
        size_table_merge(table, &tally->table);
        size_table_add_remainder(table, "[not inlined]", tally->own_bytes);
        rest -= tally->inlined_bytes + tally->own_bytes;
        tally_deinit(tally);
    }
    size_table_add_remainder(table, NO_DEBUG_INFO_ROW, rest);
    return walked;
}
