/* 32-bit ARM and Thumb. */
#include "inputs/binary/architectures/architecture.h"

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)llvm_version, (void)features;
    static const char *const triples[2][2] = {{"armv8.2a", "thumbv8.2a"},
                                              {"armebv8.2a", "thumbebv8.2a"}};
    if (mode == MODE_THUMB && file->variant.is_arm_m_profile)
        return (Processor){"thumbv8.1m.main", .features = "+mve.fp,+fp-armv8d16,+dsp,+8msecext"};
    return (Processor){triples[file->variant.big_endian_code][mode == MODE_THUMB],
                       .features = "+neon,+crypto,+fullfp16,+dotprod,+i8mm,+bf16"};
}

static size_t measure(Str code, Mode mode) {
    if (mode != MODE_THUMB) return 4;
    return code.size > 1 && (uint8_t)code.data[1] >= 0xe8 ? 4 : 2;
}

/* Of ARM's numbers, only a distance from the instruction or half of an address can have a name. */
static void refine(const ObjectFile *file, const BinaryInstruction *instruction,
                   Computation *computation, Addressing *addressing) {
    (void)file;
    const DecodedInstruction *decoded = &instruction->decoded;
    const Operand *memory = decoded_memory(decoded);
    bool is_relative = computation->base == REGISTER_PC && !computation->index &&
                       computation->action != ACTION_COPY;
    bool is_half = computation->action == ACTION_PART || computation->action == ACTION_UPPER_HALF;
    addressing->pc = instruction->address + (instruction->is_thumb ? 4 : 8);
    addressing->changes_mode = is_relative && str_is(decoded->stem, "blx");
    if (str_is(decoded->stem, "orr") && decoded->operand_count == 3 && !decoded->is_conditional &&
        decoded->operands[0].base == decoded->operands[1].base &&
        decoded->operands[2].kind == OPERAND_IMMEDIATE && decoded->operands[2].number == 1)
        addressing->made_odd = decoded->operands[0].base;
    if (is_relative && (!decoded->is_branch || addressing->changes_mode)) addressing->pc &= ~3ULL;
    if (is_relative && memory) addressing->slot = slot_of_text(instruction->text, memory->text, "");
    else if (!is_half && !(is_relative && (decoded->is_branch || str_is(decoded->stem, "adr"))))
        addressing->slot = (Slot){0};
}

const Architecture arm_architecture = {
    .backend = "ARM",
    .syntax = STRATA_SYNTAX_ARM,
    .comment = "@",
    .processor = processor,
    .measure = measure,
    .refine = refine,
    .has_mapping_symbols = true,
    .has_anchors = true,
    .direct = {[FORM_HIGH] = {":upper16:", ""},
               [FORM_LOW] = {":lower16:", ""},
               [FORM_PC_HIGH] = {":upper16:", "-pc"},
               [FORM_PC_LOW] = {":lower16:", "-pc"},
               [FORM_FROM_PC] = {"", "-pc"},
               [FORM_FROM_BASE] = {"", "(GOTOFF)"}},
    .through_slot = {[FORM_WHOLE] = {"", "(GOT)"},
                     [FORM_PC_HIGH] = {":upper16:", "(GOT)-pc"},
                     [FORM_PC_LOW] = {":lower16:", "(GOT)-pc"},
                     [FORM_FROM_PC] = {"", "(GOT)-pc"},
                     [FORM_FROM_BASE] = {"", "(GOT)"}},
    .through_thread_slot = {[FORM_FROM_PC] = {"", "(GOTTPOFF)-pc"}},
};
