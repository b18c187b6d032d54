#include "inputs/binary/printer/printer.h"

#include "base/system/parallel.h"

bool asm_printer_init(AsmPrinter *printer, Binary *binary, const ViewOptions *options,
                      Listing *listing, Error *error) {
    *printer = (AsmPrinter){binary, &binary->image, .listing = listing,
                            .omits_source = options->omit_source};
    if (!binary_load_disassembler(binary, error) ||
        !disassembler_init(&printer->disassembler, printer->image, &binary->llvm,
                           options->att_syntax, error))
        return false;
    listing_set_syntax(listing, printer->disassembler.att ? STRATA_SYNTAX_ATT
                                                          : printer->image->architecture->syntax);
    listing_set_platform(listing, binary_platform(binary));
    printer->noreturn = (NoreturnFinder){printer->image, .functions = &binary->functions};
    printer->frames = malloc(STRATA_MAX_FRAMES * sizeof *printer->frames);
    return printer->frames || FAIL_NO_MEMORY(error);
}

void asm_printer_deinit(AsmPrinter *printer) {
    disassembler_deinit(&printer->disassembler);
    free(printer->frames);
    noreturn_finder_deinit(&printer->noreturn);
    buffer_deinit(&printer->line);
    array_deinit(&printer->positions);
    array_deinit(&printer->data);
}

uint32_t asm_printer_end_line(AsmPrinter *printer, uint32_t position) {
    uint32_t line = listing_add_line(printer->listing, buffer_view(&printer->line), position);
    printer->line.size = 0;
    return line;
}

static void want_label(const Disassembly *disassembly, uint64_t address) {
    CodeItem *item = disassembly_item_at(disassembly, address);
    if (item) item->label = true;
}

/* Gives a label to each place that is referred to. The function's start gets one only if something
 * jumps there: a call uses its name. */
static void number_labels(AsmPrinter *printer) {
    const Disassembly *disassembly = &printer->disassembly;
    for (size_t i = 0; i < disassembly->referring.count; i++) {
        const CodeItem *item = disassembly->referring.items[i];
        const Reference *references[] = {&item->reference, &item->immediate};
        bool jumps = item->facts.flow == FLOW_BRANCH || item->facts.flow == FLOW_JUMP;
        for (size_t r = 0; r < COUNT_OF(references); r++) {
            uint64_t address = references[r]->address;
            if (references[r]->has_address && (jumps || address != printer->function->address))
                want_label(disassembly, address);
        }
    }
    for (size_t t = 0; t < disassembly->tables.count; t++) {
        const JumpTable *table = &disassembly->tables.items[t];
        uint64_t target;
        want_label(disassembly, table->address);
        want_label(disassembly, image_code_address(disassembly->image, table->origin));
        for (uint32_t i = 0; i < table->count; i++)
            if (jump_table_target(disassembly->image, table, i, &target))
                want_label(disassembly, target);
    }
    uint32_t count = 0;
    for (size_t i = 0; i < disassembly->items.count; i++)
        if (disassembly->items.items[i].label) disassembly->items.items[i].label = ++count;
}

/* Appends the text from `*done` up to a slot, and a name in the slot's place if there is one. */
static void fill_slot(AsmPrinter *printer, const CodeItem *item, Slot slot,
                      const Reference *reference, size_t *done) {
    if (!slot.lead || slot.start < *done || !reference_is_set(reference)) return;
    size_t before = printer->line.size;
    buffer_str(&printer->line, str_skip(str_take(item->named_text, slot.start), *done));
    buffer_puts(&printer->line, slot.lead);
    if (asm_printer_put_reference(printer, reference, item)) *done = slot.end;
    else printer->line.size = before;
}

static uint32_t add_instruction(AsmPrinter *printer, const CodeItem *item, uint32_t position) {
    size_t done = 0;
    bool is_immediate_first = item->addressing.immediate_slot.start < item->addressing.slot.start;
    if (is_immediate_first)
        fill_slot(printer, item, item->addressing.immediate_slot, &item->immediate, &done);
    fill_slot(printer, item, item->addressing.slot, &item->reference, &done);
    if (!is_immediate_first)
        fill_slot(printer, item, item->addressing.immediate_slot, &item->immediate, &done);
    buffer_str(&printer->line, done ? str_skip(item->named_text, done) : item->text);
    if (!item->addressing.slot.lead && item->reference.is_relocated) {
        buffer_printf(&printer->line, " %s ", printer->image->architecture->comment);
        asm_printer_put_reference(printer, &item->reference, item);
    } else if (item->anchor) {
        asm_printer_put_neighbour(printer, item);
    }
    return asm_printer_end_line(printer, position);
}

static bool is_same_place(const Place *a, const Place *b) {
    return a->scope == b->scope && a->file == b->file && a->line == b->line &&
           a->column == b->column && a->symbol == b->symbol;
}

static uint32_t position_of(AsmPrinter *printer, const Place *place, uint64_t address) {
    /* The symbol table's file, with no line, is not worth a heading. */
    if (!place->scope && !place->line) return STRATA_NONE;
    size_t depth =
        module_frames(printer->binary->module, place, address, printer->frames, STRATA_MAX_FRAMES);
    return listing_position_of_frames(printer->listing, printer->frames,
                                      MIN(depth, STRATA_MAX_FRAMES));
}

static uint32_t declaration_of(AsmPrinter *printer, const BinaryFunction *function) {
    strata_frame frame = module_function_frame(printer->binary->module, function->address);
    if (!frame.function_line) return STRATA_NONE;
    return listing_position(printer->listing, str_of(frame.function_file), frame.function_line, 0,
                            str_of(frame.linkage_name), STRATA_NONE);
}

/* Fills in `declaration` and `positions`. Of the items it reads only what decoding set, so it can
 * run beside the tracer. */
static void find_positions(AsmPrinter *printer) {
    const Disassembly *disassembly = &printer->disassembly;
    if (!printer->function->first_alias->owner)
        printer->declaration = declaration_of(printer, printer->function);
    if (!array_reserve(&printer->positions, disassembly->items.count)) {
        listing_fail(printer->listing);
        return;
    }
    Place last_place = {0};
    uint32_t position = STRATA_NONE;
    for (size_t i = 0; i < disassembly->items.count; i++) {
        const CodeItem *item = &disassembly->items.items[i];
        if (item->kind != CODE_ITEM_DATA) {
            Place place = module_find_place(printer->binary->module, item->address);
            if (!is_same_place(&place, &last_place))
                position = position_of(printer, &place, item->address);
            last_place = place;
        }
        printer->positions.items[printer->positions.count++] =
            item->kind == CODE_ITEM_DATA ? STRATA_NONE : position;
    }
}

static void add_items(AsmPrinter *printer, CodeItem *item, const CodeItem *end) {
    for (uint64_t table_end = 0; item < end; item++) {
        if (item->address < table_end) continue;
        if (item->label) {
            asm_printer_put_label(printer, item);
            buffer_char(&printer->line, ':');
            asm_printer_end_line(printer, STRATA_NONE);
        }
        const JumpTable *table =
            item->label ? disassembly_table_at(&printer->disassembly, item->address) : NULL;
        if (table) {
            table_end = asm_printer_add_entries(printer, table);
            continue;
        }
        uint32_t number = disassembly_item_number(&printer->disassembly, item);
        uint32_t position =
            printer->positions.count ? printer->positions.items[number] : STRATA_NONE;
        uint32_t line = item->kind == CODE_ITEM_INSTRUCTION
                            ? add_instruction(printer, item, position)
                            : asm_printer_add_data_item(printer, item, position);
        item->line = line;
        if (item->kind == CODE_ITEM_INSTRUCTION)
            binary_add_origin(printer->binary, printer->listing, line, item->address);
        listing_set_encoding(printer->listing, line,
                             image_shown_address(printer->image, item->address), item->bytes,
                             item->size);
        if (printer->marks_address && printer->marked_address - item->address < item->size)
            listing_mark_line(printer->listing, line);
    }
}

static void add_part(AsmPrinter *printer, const BinaryFunction *part, CodeItem *first) {
    bool is_cold = part->first_alias->owner;
    listing_begin_section(printer->listing, is_cold ? STRATA_SECTION_COLD : STRATA_SECTION_FUNCTION,
                          str_of(part->name), is_cold ? STRATA_NONE : printer->declaration);
    asm_printer_put_symbol(printer, part->name);
    buffer_char(&printer->line, ':');
    asm_printer_end_line(printer, STRATA_NONE);

    const CodeItem *end = first,
                   *last = printer->disassembly.items.items + printer->disassembly.items.count;
    while (end && end < last && end->address - part->address < part->first_alias->size) end++;
    add_items(printer, first, end);
}

static void decode_parts(AsmPrinter *printer, const BinaryFunction *first) {
    disassembly_decode(&printer->disassembly, first);
    for (const BinaryFunction *part = first; part; part = part->next_part)
        disassembly_find_landing_pads(&printer->disassembly, part,
                                      &printer->binary->exception_tables);
}

/* The two halves of the work before any line can be written. One changes only the disassembly, and
 * the other only the listing. */
static void prepare_half(void *context, size_t half, unsigned worker) {
    (void)worker;
    AsmPrinter *printer = context;
    size_t item_count = printer->disassembly.items.count;
    if (half == 0) {
        disassembly_trace(&printer->disassembly);
        asm_printer_measure_copies(printer);
        asm_printer_drop_guesses(printer);
        asm_printer_name_ends(printer);
        number_labels(printer);
    } else {
        if (!printer->omits_source) find_positions(printer);
        if (item_count >= MANY_ITEMS) listing_expect_instructions(printer->listing, item_count);
    }
}

void asm_printer_add_function(AsmPrinter *printer, const BinaryFunction *function) {
    Disassembly *disassembly = &printer->disassembly;
    *disassembly = (Disassembly){&printer->disassembler, .image = printer->image};
    printer->function = function;
    printer->data.count = printer->positions.count = printer->constant_count = 0;
    printer->declaration = STRATA_NONE;
    decode_parts(printer, function->first_alias);
    disassembly_apply_relocations(disassembly);
    bool is_large = disassembly->items.count >= MANY_ITEMS;
    parallel_for(2, is_large ? parallel_core_count() : 1, prepare_half, printer);

    add_part(printer, function, disassembly_item_at(disassembly, function->address));
    for (const BinaryFunction *part = function->first_alias->next_part; part;
         part = part->next_part)
        add_part(printer, part, disassembly_item_at(disassembly, part->address));
    asm_printer_add_control_flow(printer);
    asm_printer_add_handlers(printer);
    asm_printer_add_data_section(printer);
    if (disassembly->arena.failed || printer->line.failed) listing_fail(printer->listing);
    disassembly_deinit(disassembly);
    map_deinit(&printer->data_by_address);
}
