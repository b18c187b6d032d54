/* Most of a unit is types, and DW_AT_sibling lets a first pass jump over them, and over the bodies
 * of functions. That misses the few functions defined inside either, such as lambdas, so an address
 * that the first pass has no function for brings on a second, which visits every entry. */
#include "debuginfo/dwarf/functions.h"

#include "debuginfo/dwarf/ranges.h"

enum { QUICK_PASS, THOROUGH_PASS };

/* How many bytes ahead the first pass prefetches. Its jumps hide from the processor that it only
 * goes forwards. */
#define LOOK_AHEAD 2048

static void fail_at(DwarfUnit *unit, const uint8_t *entry, const char *message) {
    unit_fail(unit, DEBUG_INFO, unit->offset + (uint64_t)(entry - unit->start), message);
}

/* Whether the first pass has found this function already. `table` is that pass's, and is NULL while
 * it runs. */
static bool is_known(const DwarfFunctionTable *table, const DwarfFunction *function) {
    uint32_t index = table ? range_map_find(&table->by_address, function->address) : RANGE_NONE;
    return index != RANGE_NONE && table->functions[index].offset == function->offset;
}

static Cursor add_function(DwarfUnit *unit, Cursor cursor, const Abbrev *abbrev,
                           const uint8_t *start, DwarfParser *parser) {
    DwarfEntry entry;
    cursor = entry_read(cursor, abbrev, unit->encoding, &entry);
    RangeMapBuilder *builder = &parser->ranges;
    size_t added = ranges_add_live(unit, &entry, (uint32_t)parser->functions.count, builder);
    if (added == 0) return cursor;
    DwarfFunction function = {builder->ranges.items[builder->ranges.count - added].start,
                              .offset = (uint32_t)(start - unit->start)};
    if (is_known(unit->functions[QUICK_PASS].table, &function)) builder->ranges.count -= added;
    else builder->failed |= !array_push(&parser->functions, function);
    return cursor;
}

static bool holds_declarations(uint16_t tag) {
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_compile_unit;
}

/* Returns whether every entry was visited. */
ALWAYS_INLINE bool find_functions(DwarfUnit *unit, AbbrevTable abbrevs, bool may_jump,
                                  DwarfParser *parser) {
    bool jumped = false;
    Cursor cursor = unit->entries;
    const uint8_t *start = cursor.at;
    while (cursor_left(&cursor)) {
        start = cursor.at;
        if (may_jump && cursor_left(&cursor) > LOOK_AHEAD + 64) {
            __builtin_prefetch(start + LOOK_AHEAD);
            __builtin_prefetch(start + LOOK_AHEAD + 64);
        }
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0) continue;
        const Abbrev *abbrev = abbrev_find(abbrevs, code);
        if (UNLIKELY(!abbrev)) {
            cursor_fail(&cursor);
            break;
        }
        if (UNLIKELY(abbrev->has_code & (abbrev->tag == DW_TAG_subprogram)))
            cursor = add_function(unit, cursor, abbrev, start, parser);
        else entry_skip(&cursor, abbrev, unit->encoding);
        if (may_jump && abbrev->sibling_from_end && !holds_declarations(abbrev->tag))
            jumped |= entry_jump_to_sibling(&cursor, abbrev, unit->start);
    }
    if (cursor.failed) fail_at(unit, start, "the entry is damaged");
    return !jumped;
}

static DwarfFunctionTable *build_table(DwarfUnit *unit, int pass, DwarfParser *parser) {
    const AbbrevTable *abbrevs = unit_abbrevs(unit, parser);
    if (!abbrevs) return NULL;
    parser->functions.count = 0;
    DwarfFunctionTable table;
    table.is_complete = pass == QUICK_PASS ? find_functions(unit, *abbrevs, true, parser)
                                           : find_functions(unit, *abbrevs, false, parser);
    Arena *arena = &parser->arena;
    table.functions = arena_copy(arena, parser->functions.items, parser->functions.count);
    bool built = range_builder_finish(&parser->ranges, arena, &table.by_address);
    DwarfFunctionTable *kept = built && table.functions ? arena_copy(arena, &table, 1) : NULL;
    if (!kept) unit_fail_no_memory(unit);
    return kept;
}

static bool is_block(uint16_t tag) {
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block ||
           tag == DW_TAG_with_stmt;
}

static Cursor add_inlined_call(DwarfUnit *unit, Cursor cursor, const Abbrev *abbrev,
                               ScopeEntry call, DwarfParser *parser) {
    DwarfEntry entry;
    cursor = entry_read(cursor, abbrev, unit->encoding, &entry);
    /* Children come after their parents, so the highest index is the innermost. */
    uint32_t index = (uint32_t)parser->scopes.count;
    ranges_add(unit, &entry, index, index, &parser->ranges);
    parser->ranges.failed |= !array_push(&parser->scopes, call);
    return cursor;
}

/* Walks the function's subtree. The function's own entry is scope 0. */
static void find_inlined_calls(DwarfUnit *unit, const DwarfFunction *function,
                               DwarfParser *parser) {
    enum { FOREIGN = RANGE_NONE }; /* under a nested function or a type, not the function's code */
    uint32_t scope_at_depth[MAX_SCOPE_DEPTH];
    size_t depth = 0;
    AbbrevTable abbrevs = *unit->abbrevs.table;
    Cursor cursor = unit_cursor(unit, function->offset);
    do {
        const uint8_t *start = cursor.at;
        uint64_t code = cursor_uleb(&cursor);
        if (code == 0 && depth) {
            depth--;
            continue;
        }
        const Abbrev *abbrev = abbrev_find(abbrevs, code);
        if (UNLIKELY(!abbrev || depth == MAX_SCOPE_DEPTH)) {
            fail_at(unit, start, abbrev ? "entries nest over 1024 deep" : "the entry is damaged");
            return;
        }
        uint32_t scope = depth ? scope_at_depth[depth - 1] : 0;
        if (abbrev->tag == DW_TAG_inlined_subroutine && scope != FOREIGN) {
            ScopeEntry call = {(uint32_t)(start - unit->start), .caller = scope};
            scope = (uint32_t)parser->scopes.count;
            cursor = add_inlined_call(unit, cursor, abbrev, call, parser);
        } else {
            entry_skip(&cursor, abbrev, unit->encoding);
            if (abbrev->has_children && depth && !is_block(abbrev->tag)) {
                if (entry_jump_to_sibling(&cursor, abbrev, unit->start)) continue;
                scope = FOREIGN;
            }
        }
        if (abbrev->has_children) scope_at_depth[depth++] = scope;
    } while (depth);
}

static void read_scopes(DwarfUnit *unit, DwarfFunction *function, DwarfParser *parser) {
    parser->scopes.count = 0;
    if (array_push(&parser->scopes, (ScopeEntry){.offset = function->offset})) {
        find_inlined_calls(unit, function, parser);
        if (range_builder_finish(&parser->ranges, &parser->arena, &function->inlined))
            function->scopes =
                arena_copy(&parser->arena, parser->scopes.items, parser->scopes.count);
    }
    if (!function->scopes) unit_fail_no_memory(unit);
}

DwarfFunction *function_at(DwarfUnit *unit, uint64_t address, DwarfParser *parser,
                           uint64_t *until) {
    for (int pass = QUICK_PASS; pass <= THOROUGH_PASS; pass++) {
        if (once_begin(&unit->functions[pass].once)) {
            unit->functions[pass].table = build_table(unit, pass, parser);
            once_end(&unit->functions[pass].once);
        }
        const DwarfFunctionTable *table = unit->functions[pass].table;
        if (!table) break;
        uint32_t index = range_map_find_near(&table->by_address, address, &parser->function_hint);
        if (until) range_map_limit_near(&table->by_address, parser->function_hint, until);
        if (index == RANGE_NONE && table->is_complete) break;
        if (index == RANGE_NONE) continue;

        DwarfFunction *function = &table->functions[index];
        if (once_begin(&function->once)) {
            read_scopes(unit, function, parser);
            once_end(&function->once);
        }
        return function->scopes ? function : NULL;
    }
    return NULL;
}
