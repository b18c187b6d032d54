#include "inputs/binary/functions/sweep.h"

/* A constant whose address is taken is there to be loaded as a pair of words, at least. */
#define LEAST_ADDRESSED_LITERAL 8

CodeSweep sweep_over(const Image *image, uint64_t address, Str code, Map *literals) {
    Mode mode = image_mode(image, address, &(uint64_t){UINT64_MAX});
    return (CodeSweep){image, address, code, mode == MODE_DATA ? MODE_USUAL : mode,
                       .literals = literals};
}

static void advance(CodeSweep *sweep, uint64_t size) {
    size = MIN(size, sweep->code.size);
    sweep->address += size;
    sweep->code = str_skip(sweep->code, size);
}

static void note_literal(CodeSweep *sweep, uint64_t address, uint64_t size) {
    MapValue *end = map_insert(sweep->literals, address, NULL);
    if (end) end->number = MAX(end->number, address + size);
    else sweep->failed = true;
}

/* A table of distances to the cases ends where the nearest case starts. */
static void skip_table(CodeSweep *sweep, size_t entry_size) {
    Cursor entries = object_cursor(sweep->image->file, sweep->code);
    uint64_t size = 0, nearest = sweep->code.size, farthest = 0;
    while (size < nearest) {
        uint64_t distance = 2 * cursor_unsigned(&entries, entry_size);
        if (distance <= size) break;
        size += entry_size;
        nearest = MIN(nearest, distance);
        farthest = MAX(farthest, distance);
    }
    sweep->table_reach = sweep->address + farthest;
    advance(sweep, align_up(size, 2));
}

static void follow_arm(CodeSweep *sweep, Skimmed *instruction) {
    if (sweep->conditional_count) {
        sweep->conditional_count--;
        if (instruction->kind == SKIM_JUMP && instruction->has_target)
            instruction->kind = SKIM_BRANCH;
        else if (!skimmed_falls_through(*instruction)) instruction->kind = SKIM_OTHER;
    }
    if (!skimmed_is_padding(*instruction))
        sweep->is_in_flow = skimmed_falls_through(*instruction) && instruction->kind != SKIM_CALL;
    if (instruction->kind == SKIM_IF_THEN) sweep->conditional_count = instruction->count;
    else if (instruction->kind == SKIM_TABLE) skip_table(sweep, instruction->count);
    else if (instruction->kind == SKIM_LITERAL)
        note_literal(sweep, instruction->target, instruction->count);
    else if (instruction->kind == SKIM_ADDRESS && instruction->target % 4 == 0)
        note_literal(sweep, instruction->target, LEAST_ADDRESSED_LITERAL);
}

Skimmed sweep_next(CodeSweep *sweep) {
    Skimmed instruction = skim_instruction(sweep->image, sweep->address, sweep->code, sweep->mode);
    advance(sweep, instruction.size);
    if (sweep->image->file->machine == MACHINE_ARM) follow_arm(sweep, &instruction);
    return instruction;
}

bool sweep_skip_data(CodeSweep *sweep) {
    if (sweep->is_in_flow) return false;
    uint64_t start = sweep->address;
    for (const MapValue *end; sweep->literals->count && sweep->code.size &&
                              (end = map_find(sweep->literals, sweep->address));)
        advance(sweep, end->number - sweep->address);
    return sweep->address != start;
}

/* GNU as starts long padding with a jump to its end. */
static bool jumps_over_padding(const CodeSweep *sweep, Skimmed instruction) {
    uint64_t size = instruction.target - sweep->address;
    if (instruction.kind != SKIM_JUMP || !instruction.has_target || size <= instruction.size ||
        size != sweep->code.size)
        return false;
    for (uint64_t done = instruction.size; done < size; done += instruction.size) {
        instruction = skim_instruction(sweep->image, sweep->address + done,
                                       str_skip(sweep->code, done), sweep->mode);
        if (instruction.kind != SKIM_NOP) return false;
    }
    return true;
}

bool sweep_skip_padding(CodeSweep *sweep) {
    bool traps = false;
    while (sweep->code.size && (sweep->is_in_flow || !map_find(sweep->literals, sweep->address))) {
        Skimmed instruction =
            skim_instruction(sweep->image, sweep->address, sweep->code, sweep->mode);
        if (!skimmed_is_padding(instruction) && !jumps_over_padding(sweep, instruction)) break;
        traps |= instruction.kind == SKIM_FILLER;
        advance(sweep, instruction.size);
    }
    return traps;
}

void sweep_skip_to_code(CodeSweep *sweep) {
    do sweep_skip_padding(sweep);
    while (sweep_skip_data(sweep));
}

/* Most ARM instructions start with the condition "always", and few pairs of Thumb's do. */
void sweep_guess_mode(CodeSweep *sweep) {
    enum { ALWAYS = 14, WORDS = 6, LEAST_FOR_ARM = 4 };
    const ObjectFile *file = sweep->image->file;
    if (file->machine != MACHINE_ARM) return;
    Cursor words = cursor_over(sweep->code.data, sweep->code.size, file->variant.big_endian_code);
    bool may_be_arm = sweep->address % 4 == 0 && !file->variant.is_arm_m_profile;
    unsigned count = 0, first = 0;
    for (unsigned i = 0; may_be_arm && i < WORDS; i++) {
        count += cursor_u32(&words) >> 28 == ALWAYS;
        if (i == 0) first = count;
    }
    if (count == 0) sweep->mode = MODE_THUMB;
    else if (first && count >= LEAST_FOR_ARM) sweep->mode = MODE_USUAL;
}
