/* Runs an entry's instructions (DWARF 5 section 6.4.2), as far as they bear on the CFA. */
#include "object/frames/call_frames.h"

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

#define NO_BASE UINT32_MAX
#define MAX_REMEMBERED 16
/* To show one function, picking out the entries near it is cheaper than sorting them all. */
#define SCANS_BEFORE_INDEXING 3
#define NEARBY (128 * KIB)

typedef struct {
    CallFrames *frames;
    const CommonEntry *common;
    FrameRow row, remembered[MAX_REMEMBERED];
    size_t depth;
} FrameMachine;

static void advance(FrameMachine *machine, uint64_t address) {
    machine->frames->arena.failed |= !array_push(&machine->frames->rows, machine->row);
    machine->row.address = address;
}

/* Steps over an instruction about some other register: numbers (n), and a block (b). */
static void skip(Cursor *code, uint8_t operation) {
    static const char *const operands[] = {
        [0x00] = "",   [0x05] = "nn", [0x06] = "n",  [0x07] = "n",  [0x08] = "n",
        [0x09] = "nn", [0x10] = "nb", [0x11] = "nn", [0x14] = "nn", [0x15] = "nn",
        [0x16] = "nb", [0x2c] = "",   [0x2d] = "",   [0x2e] = "n",  [0x2f] = "nn"};
    const char *operand = operation < COUNT_OF(operands) ? operands[operation] : NULL;
    if (!operand) cursor_fail(code);
    for (; operand && *operand; operand++) {
        uint64_t number = cursor_uleb(code);
        if (*operand == 'b') cursor_skip(code, number);
    }
}

static int64_t read_factored(const FrameMachine *machine, Cursor *code) {
    return (int64_t)((uint64_t)cursor_sleb(code) * (uint64_t)machine->common->data_alignment);
}

static void execute(FrameMachine *machine, Cursor *code) {
    FrameRow *row = &machine->row;
    uint64_t unit = machine->common->code_alignment;
    uint8_t operation = cursor_u8(code);
    switch (operation < CFA_ADVANCE_LOC ? operation : operation & 0xc0) {
    case CFA_ADVANCE_LOC: advance(machine, row->address + (operation & 0x3fU) * unit); break;
    case CFA_ADVANCE_LOC1: advance(machine, row->address + cursor_u8(code) * unit); break;
    case CFA_ADVANCE_LOC2: advance(machine, row->address + cursor_u16(code) * unit); break;
    case CFA_ADVANCE_LOC4: advance(machine, row->address + cursor_u32(code) * unit); break;
    case CFA_SET_LOC:
        advance(machine, frame_read_address(&machine->frames->section, code,
                                            machine->common->function_encoding));
        break;
    case CFA_OFFSET: cursor_uleb(code); break;
    case CFA_RESTORE: break;
    case CFA_REMEMBER_STATE:
        if (machine->depth == MAX_REMEMBERED) cursor_fail(code);
        else machine->remembered[machine->depth++] = *row;
        break;
    case CFA_RESTORE_STATE:
        if (machine->depth == 0) {
            cursor_fail(code);
            break;
        }
        machine->remembered[--machine->depth].address = row->address;
        *row = machine->remembered[machine->depth];
        break;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
        row->base = (uint32_t)cursor_uleb(code);
        if (operation == CFA_DEF_CFA) row->offset = (int64_t)cursor_uleb(code);
        if (operation == CFA_DEF_CFA_SF) row->offset = read_factored(machine, code);
        break;
    case CFA_DEF_CFA_OFFSET: row->offset = (int64_t)cursor_uleb(code); break;
    case CFA_DEF_CFA_OFFSET_SF: row->offset = read_factored(machine, code); break;
    case CFA_DEF_CFA_EXPRESSION:
        cursor_skip(code, cursor_uleb(code));
        row->base = NO_BASE;
        break;
    default: skip(code, operation);
    }
}

static void read_rows(CallFrames *frames, uint32_t offset) {
    FrameEntry entry = {.section = &frames->section, .next_offset = offset};
    frames->rows.count = 0;
    frames->current = offset;
    if (!frame_entry_next(&entry)) return;
    FrameMachine machine = {frames, &entry.common, .row = {entry.address, 0, NO_BASE}};
    Cursor parts[] = {entry.common.instructions, entry.instructions};
    for (size_t i = 0; i < COUNT_OF(parts) && !parts[0].failed; i++)
        while (cursor_left(&parts[i])) execute(&machine, &parts[i]);
    if (parts[0].failed || parts[1].failed) machine.row.base = NO_BASE;
    advance(&machine, 0);
}

void call_frames_init(CallFrames *frames, const ObjectFile *file, bool is_debug_frame) {
    *frames = (CallFrames){.current = RANGE_NONE};
    const char *name = is_debug_frame ? ".debug_frame" : ".eh_frame";
    const ObjectSection *section = object_section_named(file, name);
    Error error = {0};
    SectionContent *content = &frames->content;
    bool is_loaded = section && section_content_init(content, file, name, true, &error) &&
                     content->size < RANGE_NONE &&
                     (!content->inflater || inflater_fetch(content->inflater, 0, content->size));
    frames->arena.failed = error.status == STRATA_NO_MEMORY;
    strata_error_clear(&error);
    if (!is_loaded) return;

    frames->section = (FrameSection){
        file, {(const char *)content->data, content->size}, section->address, is_debug_frame};
}

static void index_entries_near(CallFrames *frames, uint64_t address) {
    uint64_t reach = frames->scans++ < SCANS_BEFORE_INDEXING ? NEARBY : UINT64_MAX;
    frames->first = address - MIN(reach, address);
    frames->last = address + MIN(reach, UINT64_MAX - address);
    frames->entries = (RangeMap){0};
    RangeMapBuilder builder = {0};
    for (FrameEntry entry = {.section = &frames->section}; frame_entry_next(&entry);) {
        Range range = {entry.address, entry.address + entry.size, (uint32_t)entry.offset, 0};
        if (range.start <= frames->last && range.end > frames->first)
            range_builder_add(&builder, range);
    }
    frames->arena.failed |= !range_builder_finish(&builder, &frames->arena, &frames->entries);
    range_builder_deinit(&builder);
}

void call_frames_deinit(CallFrames *frames) {
    section_content_deinit(&frames->content);
    array_deinit(&frames->rows);
    arena_deinit(&frames->arena);
}

const FrameRow *call_frames_find(CallFrames *frames, uint64_t address) {
    if (!frames->section.bytes.size) return NULL;
    if (!frames->scans || address < frames->first || address > frames->last)
        index_entries_near(frames, address);
    uint32_t offset = range_map_find(&frames->entries, address);
    if (offset == RANGE_NONE) return NULL;
    if (offset != frames->current) read_rows(frames, offset);
    size_t low = 0;
    for (size_t high = frames->rows.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (frames->rows.items[middle].address <= address) low = middle + 1;
        else high = middle;
    }
    return low ? &frames->rows.items[low - 1] : NULL;
}
