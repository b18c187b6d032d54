#include "inputs/binary/writer.h"

bool writer_init(Writer *writer, Binary *binary, const ViewOptions *options, Listing *listing,
                 Error *error) {
    *writer =
        (Writer){binary, &binary->image, .listing = listing, .omits_source = options->omit_source};
    if (!binary_load_disassembler(binary, error) ||
        !disassembler_init(&writer->disassembler, writer->image, &binary->llvm, options->att_syntax,
                           error))
        return false;
    listing_set_syntax(listing, writer->disassembler.att ? STRATA_SYNTAX_ATT
                                                         : writer->image->architecture->syntax);
    writer->frames = malloc(STRATA_MAX_FRAMES * sizeof *writer->frames);
    return writer->frames || FAIL_NO_MEMORY(error);
}

void writer_deinit(Writer *writer) {
    disassembler_deinit(&writer->disassembler);
    free(writer->frames);
    map_deinit(&writer->stub_slots);
    buffer_deinit(&writer->line);
    array_deinit(&writer->data);
}

uint32_t writer_end_line(Writer *writer, uint32_t position) {
    uint32_t line = listing_add_line(writer->listing, buffer_view(&writer->line), position);
    writer->line.size = 0;
    return line;
}

static void want_label(const Body *body, uint64_t address) {
    Step *step = body_step_at(body, address);
    if (step) step->label = true;
}

/* A call to the function's own start goes by its name. */
static void number_labels(Writer *writer) {
    const Body *body = &writer->body;
    for (size_t i = 0; i < body->steps.count; i++) {
        const Step *step = &body->steps.items[i];
        const Reference *references[] = {&step->reference, &step->immediate};
        bool jumps = step->facts.flow == FLOW_BRANCH || step->facts.flow == FLOW_JUMP;
        for (size_t r = 0; r < COUNT_OF(references); r++) {
            uint64_t address = references[r]->address;
            if (references[r]->has_address && (jumps || address != writer->routine->address))
                want_label(body, address);
        }
    }
    for (size_t t = 0; t < body->tables.count; t++) {
        const JumpTable *table = &body->tables.items[t];
        uint64_t target;
        want_label(body, table->address);
        want_label(body, image_code_address(body->image, table->origin));
        for (uint32_t i = 0; i < table->count; i++)
            if (jump_table_target(body->image, table, i, &target)) want_label(body, target);
    }
    uint32_t count = 0;
    for (size_t i = 0; i < body->steps.count; i++)
        if (body->steps.items[i].label) body->steps.items[i].label = ++count;
}

/* Appends the text from `*done` up to a slot, and a name in the slot's place if there is one. */
static void fill_slot(Writer *writer, const Step *step, Slot slot, const Reference *reference,
                      size_t *done) {
    if (!slot.lead || slot.start < *done || !reference_is_set(reference)) return;
    size_t before = writer->line.size;
    buffer_str(&writer->line, str_skip(str_take(step->named_text, slot.start), *done));
    buffer_puts(&writer->line, slot.lead);
    if (writer_put_reference(writer, reference, step)) *done = slot.end;
    else writer->line.size = before;
}

static uint32_t add_instruction(Writer *writer, const Step *step, uint32_t position) {
    const Effect *effect = &step->effect;
    size_t done = 0;
    bool is_immediate_first = effect->immediate_slot.start < effect->slot.start;
    if (is_immediate_first)
        fill_slot(writer, step, effect->immediate_slot, &step->immediate, &done);
    fill_slot(writer, step, effect->slot, &step->reference, &done);
    if (!is_immediate_first)
        fill_slot(writer, step, effect->immediate_slot, &step->immediate, &done);
    buffer_str(&writer->line, done ? str_skip(step->named_text, done) : step->text);
    if (!effect->slot.lead && step->reference.is_relocated) {
        buffer_printf(&writer->line, " %s ", writer->image->architecture->comment);
        writer_put_reference(writer, &step->reference, step);
    } else if (step->anchor) {
        writer_put_neighbour(writer, step);
    }
    return writer_end_line(writer, position);
}

static bool is_same_place(const Place *a, const Place *b) {
    return a->scope == b->scope && a->file == b->file && a->line == b->line &&
           a->column == b->column && a->symbol == b->symbol;
}

static uint32_t position_of(Writer *writer, const Place *place, uint64_t address) {
    /* The symbol table's file, with no line, is not worth a heading. */
    if (!place->scope && !place->line) return STRATA_NONE;
    size_t depth =
        module_frames(writer->binary->module, place, address, writer->frames, STRATA_MAX_FRAMES);
    return listing_position_of_frames(writer->listing, writer->frames,
                                      MIN(depth, STRATA_MAX_FRAMES));
}

static void add_steps(Writer *writer, const Step *step, const Step *end) {
    Place last_place = {0};
    uint32_t position = STRATA_NONE;
    for (uint64_t table_end = 0; step < end; step++) {
        if (step->address < table_end) continue;
        if (step->label) {
            writer_put_label(writer, step);
            buffer_char(&writer->line, ':');
            writer_end_line(writer, STRATA_NONE);
        }
        const JumpTable *table = step->label ? body_table_at(&writer->body, step->address) : NULL;
        if (table) {
            table_end = writer_add_entries(writer, table);
            continue;
        }
        if (step->kind != STEP_DATA && !writer->omits_source) {
            Place place = module_find_place(writer->binary->module, step->address);
            if (!is_same_place(&place, &last_place))
                position = position_of(writer, &place, step->address);
            last_place = place;
        }
        uint32_t line = step->kind == STEP_INSTRUCTION
                            ? add_instruction(writer, step, position)
                            : writer_add_data_step(
                                  writer, step, step->kind == STEP_DATA ? STRATA_NONE : position);
        listing_set_encoding(writer->listing, line,
                             image_shown_address(writer->image, step->address), step->bytes,
                             step->size);
        if (writer->marks_address && writer->marked_address - step->address < step->size)
            listing_mark_line(writer->listing, line);
    }
}

static void add_part(Writer *writer, const Routine *part, const Step *first) {
    bool is_cold = part->first_alias->owner;
    uint32_t position = STRATA_NONE;
    if (!is_cold && !writer->omits_source) {
        strata_frame frame = binary_function_frame(writer->binary, part->address);
        if (frame.function_line)
            position =
                listing_position(writer->listing, str_of(frame.function_file), frame.function_line,
                                 0, str_of(frame.linkage_name), STRATA_NONE);
    }
    listing_begin_section(writer->listing, is_cold ? STRATA_SECTION_COLD : STRATA_SECTION_FUNCTION,
                          str_of(part->name), position);
    writer_put_symbol(writer, part->name);
    buffer_char(&writer->line, ':');
    writer_end_line(writer, STRATA_NONE);

    const Step *end = first, *last = writer->body.steps.items + writer->body.steps.count;
    while (end && end < last && end->address - part->address < part->first_alias->size) end++;
    add_steps(writer, first, end);
}

void writer_add_function(Writer *writer, const Routine *routine) {
    Body *body = &writer->body;
    *body = (Body){&writer->disassembler, .image = writer->image};
    writer->routine = routine;
    writer->data.count = writer->constant_count = 0;
    for (const Routine *part = routine->first_alias; part; part = part->next_part)
        body_decode(body, part->address, part->size);
    body_apply_relocations(body);
    body_trace(body, false);
    writer_name_ends(writer);
    number_labels(writer);

    add_part(writer, routine, body_step_at(body, routine->address));
    for (const Routine *part = routine->first_alias->next_part; part; part = part->next_part)
        add_part(writer, part, body_step_at(body, part->address));
    writer_add_data_section(writer);
    if (body->arena.failed || writer->line.failed) listing_fail(writer->listing);
    body_deinit(body);
    map_deinit(&writer->data_by_address);
}
