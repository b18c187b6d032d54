/* Tells the listing what a binary shows of the flow of control, and its instructions don't say:
 * where each jump through a table goes, which calls never return, and which nops are padding. */
#include "inputs/binary/functions/padding.h"
#include "inputs/binary/printer/printer.h"
#include "names/names.h"
#include "symbolize/details.h"

/* Each case has a label, on the line before it. */
static void add_table_cases(AsmPrinter *printer, const CodeItem *jump) {
    const Disassembly *disassembly = &printer->disassembly;
    const JumpTable *table = &disassembly->tables.items[jump->table - 1];
    for (uint32_t i = 0; i < table->case_count; i++)
        if (!listing_add_table_case(printer->listing, jump->line,
                                    disassembly->items.items[table->cases[i]].line - 1))
            break;
    if (!table->is_cut) return;
    listing_flag_line(printer->listing, jump->line, LINE_UNKNOWN_TARGETS);
    listing_add_note(printer->listing, jump->line,
                     "only the first %u entries of its table are read", table->count);
}

static bool call_never_returns(AsmPrinter *printer, const CodeItem *call) {
    Reference callee = asm_printer_find_callee(printer, call);
    const BinaryFunction *function = NULL;
    if (callee.has_address) {
        uint64_t address = image_code_address(printer->image, callee.address);
        /* A weak function is only a default, unless it is one of C++'s inline ones. */
        bool may_be_replaced = callee.is_weak && !name_is_mangled(str_of(callee.symbol));
        if (!may_be_replaced && code_never_returns(&printer->noreturn, address)) return true;
        function = function_table_at(&printer->binary->functions, address);
        if (function && function->address != address) function = NULL;
    }
    if (printer->omits_source) return false;
    Module *module = printer->binary->module;
    if (!function)
        return callee.symbol &&
               module_declares_noreturn(module, call->address, str_of(callee.symbol));
    for (; function; function = function->next_alias)
        if (module_declares_noreturn(module, call->address, str_of(function->name))) return true;
    return false;
}

static void flag_padding(AsmPrinter *printer) {
    Disassembly *disassembly = &printer->disassembly;
    Addresses padding = {0};
    for (const BinaryFunction *part = printer->function->first_alias; part; part = part->next_part)
        disassembly->arena.failed |=
            !count_instructions(printer->image, part, &(uint32_t){0}, &padding);
    for (size_t i = 0; i < padding.count; i++) {
        const CodeItem *item = disassembly_item_at(disassembly, padding.items[i]);
        if (item && item->kind == CODE_ITEM_INSTRUCTION)
            listing_flag_line(printer->listing, item->line, LINE_PADDING);
    }
    array_deinit(&padding);
}

void asm_printer_add_control_flow(AsmPrinter *printer) {
    Disassembly *disassembly = &printer->disassembly;
    bool has_nops = false;
    for (size_t i = 0; i < disassembly->items.count; i++) {
        const CodeItem *item = &disassembly->items.items[i];
        has_nops |= (item->facts.traits & TRAIT_PADDING) != 0;
        if (item->table) add_table_cases(printer, item);
        if (item->facts.flow == FLOW_CALL && call_never_returns(printer, item))
            listing_flag_line(printer->listing, item->line, LINE_NEVER_RETURNS);
    }
    if (has_nops) flag_padding(printer);
    disassembly->arena.failed |= printer->noreturn.failed;
}
