#include "inputs/binary/disassembly/landing_pads.h"

#include "object/functions.h"

void exception_tables_deinit(ExceptionTables *tables) {
    map_deinit(&tables->by_function);
}

static bool index_tables(ExceptionTables *tables, const ObjectFile *file) {
    DeclaredFunctions functions = {0};
    bool whole = object_find_functions(file, &functions);
    for (size_t i = 0; whole && i < functions.count; i++) {
        if (!functions.items[i].exception_table) continue;
        MapValue *table = map_insert(&tables->by_function, functions.items[i].address, NULL);
        if (table) table->number = functions.items[i].exception_table;
        whole = table != NULL;
    }
    array_deinit(&functions);
    return whole;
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
     * path to it. */
    if (file->machine == MACHINE_X86_64 || disassembly->items.count == 0) return;
    if (once_begin(&tables->once)) {
        tables->failed = !index_tables(tables, file);
        once_end(&tables->once);
    }
    disassembly->arena.failed |= tables->failed;
    const MapValue *table = map_find(&tables->by_function, part->address);
    if (!table) return;
    CallSites sites = {0};
    DeclaredFunction function = {part->address, .exception_table = table->number};
    disassembly->arena.failed |= !object_read_call_sites(file, &function, &sites);
    for (size_t i = 0; i < sites.count; i++) mark_call(disassembly, sites.items[i]);
    array_deinit(&sites);
}
