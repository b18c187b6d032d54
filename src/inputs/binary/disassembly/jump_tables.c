/* Reads the jump tables that the tracer comes upon, and works out where each ends. */
#include "inputs/binary/disassembly/value.h"

bool jump_table_target(const Image *image, const JumpTable *table, uint32_t index,
                       uint64_t *target) {
    uint64_t entry;
    if (!image_read(image, table->address + (uint64_t)index * table->entry_size, table->entry_size,
                    &entry))
        return false;
    if (table->is_signed) entry = (uint64_t)sign_extend(entry, table->entry_size);
    *target = image_code_address(image,
                                 image_wrap(image, table->origin + (entry << (table->shift & 63))));
    return true;
}

/* Whether a table's entry leads to one of the function's instructions, or to its very end, as a
 * case that can't happen may. */
static bool is_case(const Disassembly *disassembly, uint64_t target) {
    const CodeItem *item = disassembly_item_at(disassembly, target),
                   *last = array_last(&disassembly->items);
    return item ? item->kind == CODE_ITEM_INSTRUCTION : target == last->address + last->size;
}

/* A table ends at its bound, or else at the first entry that does not lead into the function. One
 * that lies among the code ends before the code resumes. */
static uint32_t count_entries(const Disassembly *disassembly, const JumpTable *table,
                              uint32_t limit) {
    uint32_t count = 0;
    for (uint64_t target; count < (limit ? limit : MAX_LIMIT + 1); count++) {
        const CodeItem *holder =
            disassembly_item_at(disassembly, table->address + (uint64_t)count * table->entry_size);
        if ((holder && holder->kind != CODE_ITEM_DATA) ||
            !jump_table_target(disassembly->image, table, count, &target) ||
            !is_case(disassembly, target))
            break;
    }
    return count;
}

void disassembly_add_table(Disassembly *disassembly, CodeItem *jump, JumpTable table,
                           uint32_t limit) {
    if (!disassembly_table_at(disassembly, table.address)) {
        uint32_t count = count_entries(disassembly, &table, limit);
        table.count = MIN(count, MAX_LIMIT);
        table.is_cut = count > MAX_LIMIT;
        table.first_jump = disassembly_item_number(disassembly, jump);
        if (table.count == 0) return;
        MapValue *number = array_push(&disassembly->tables, table)
                               ? map_insert(&disassembly->table_numbers, table.address, NULL)
                               : NULL;
        disassembly->arena.failed |= !number;
        if (!number) return;
        number->number = disassembly->tables.count - 1;
    }
    jump->table = 1 + (uint32_t)map_find(&disassembly->table_numbers, table.address)->number;
}

/* Cuts each table short at the next address that the function refers to, since a table with no
 * known bound may have run on into whatever lies next. */
static void trim_tables(Disassembly *disassembly) {
    Addresses all = {0};
    disassembly_gather_addresses(disassembly, false, &all);
    for (size_t i = 0; i < disassembly->tables.count; i++) {
        JumpTable *table = &disassembly->tables.items[i];
        size_t next =
            count_at_or_below(all.items, all.count, table->address + table->entry_size - 1);
        if (next == all.count) continue;
        uint64_t entries = (all.items[next] - table->address) / table->entry_size;
        table->is_cut &= entries > table->count;
        table->count = (uint32_t)MIN(entries, table->count);
    }
    array_deinit(&all);
}

/* `seen` has, for each item, the last table that led to it. */
static void list_cases(Disassembly *disassembly, JumpTable *table, const JumpTable **seen) {
    uint32_t *cases = arena_new(&disassembly->arena, uint32_t, table->count);
    table->cases = cases;
    for (uint32_t i = 0; cases && i < table->count; i++) {
        uint64_t target;
        const CodeItem *item = jump_table_target(disassembly->image, table, i, &target)
                                   ? disassembly_item_at(disassembly, target)
                                   : NULL;
        if (!item || seen[disassembly_item_number(disassembly, item)] == table) continue;
        seen[disassembly_item_number(disassembly, item)] = table;
        cases[table->case_count++] = disassembly_item_number(disassembly, item);
    }
}

void disassembly_finish_tables(Disassembly *disassembly) {
    if (disassembly->tables.count == 0) return;
    trim_tables(disassembly);
    const JumpTable **seen =
        arena_new(&disassembly->arena, const JumpTable *, disassembly->items.count);
    for (size_t i = 0; seen && i < disassembly->tables.count; i++)
        list_cases(disassembly, &disassembly->tables.items[i], seen);
}
