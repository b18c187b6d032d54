#include "inputs/binary/disassembly/landing_pads.h"

#include "object/frames/call_frames.h"

void exception_tables_deinit(ExceptionTables *tables) {
    map_deinit(&tables->by_function);
}

/* An object has addresses for its functions only once its .eh_frame is relocated. */
static bool find_functions(const ObjectFile *file, DeclaredFunctions *functions) {
    if (!file->is_relocatable) return object_find_functions(file, functions);
    CallFrames frames;
    call_frames_init(&frames, file, false);
    ObjectSection relocated = {.address = frames.section.address, .bytes = frames.section.bytes};
    bool whole = !frames.arena.failed && eh_frame_find_functions(file, &relocated, functions);
    call_frames_deinit(&frames);
    return whole;
}

static bool has_tables(const ObjectFile *file) {
    for (size_t i = 0; i < file->section_count; i++)
        if (str_contains(str_of(file->sections[i].name), "gcc_except_tab")) return true;
    return false;
}

static bool index_tables(ExceptionTables *tables, const ObjectFile *file) {
    DeclaredFunctions functions = {0};
    bool whole = !has_tables(file) || find_functions(file, &functions);
    for (size_t i = 0; whole && i < functions.count; i++) {
        if (!functions.items[i].exception_table) continue;
        MapValue *table = map_insert(&tables->by_function, functions.items[i].address, NULL);
        if (table) table->number = functions.items[i].exception_table;
        whole = table != NULL;
    }
    array_deinit(&functions);
    return whole;
}

bool exception_tables_read(ExceptionTables *tables, const ObjectFile *file, uint64_t address,
                           ExceptionTable *table, bool *failed) {
    if (once_begin(&tables->once)) {
        tables->failed = !index_tables(tables, file);
        once_end(&tables->once);
    }
    *failed |= tables->failed;
    const MapValue *found = map_find(&tables->by_function, address);
    if (!found) return false;
    DeclaredFunction function = {address, .exception_table = found->number};
    *failed |= !object_read_exception_table(file, &function, table);
    /* These linkers shorten code, so only they fill in a table's distances. */
    table->is_unreadable |= file->is_relocatable &&
                            (file->machine == MACHINE_RISCV || file->machine == MACHINE_LOONGARCH);
    return true;
}

static void mark_call(Disassembly *disassembly, CallSite site) {
    const CodeItem *last = array_last(&disassembly->items);
    for (CodeItem *item = disassembly_item_at(disassembly, site.start);
         item && item <= last && item->address < site.end; item++) {
        if (item->facts.flow != FLOW_CALL) continue;
        item->landing_pad = disassembly_item_at(disassembly, site.landing_pad);
        return;
    }
}

void disassembly_find_landing_pads(Disassembly *disassembly, const BinaryFunction *part,
                                   ExceptionTables *tables) {
    const ObjectFile *file = disassembly->image->file;
    /* x86-64 needs no landing pads: each instruction has a whole address, so none depends on the
     * path to it. Nor does an object, whose relocations name each part of an address. */
    if (file->machine == MACHINE_X86_64 || file->is_relocatable || disassembly->items.count == 0)
        return;
    ExceptionTable table = {0};
    exception_tables_read(tables, file, part->address, &table, &disassembly->arena.failed);
    for (size_t i = 0; i < table.sites.count; i++)
        if (table.sites.items[i].landing_pad) mark_call(disassembly, table.sites.items[i]);
    array_deinit(&table.sites);
}
