/* x86-64 and i386. Instructions are analysed in Intel's syntax, whichever is shown. */
#include "inputs/binary/architectures/architecture.h"

#include "base/text/word_set.h"

static const char immediate_lead[] = "offset ";

static Processor processor(const ObjectFile *file, Mode mode, unsigned llvm_version,
                           Buffer *features) {
    (void)mode, (void)llvm_version, (void)features;
    return (Processor){file->machine == MACHINE_I386 ? "i686" : "x86_64", .is_intel = true};
}

/* The register that a function such as __x86.get_pc_thunk.bx sets, or NULL. */
static const char *thunk_register(const ObjectFile *file, uint64_t address) {
    static const char *const names[] = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"};
    const ObjectSection *section = object_section_at(file, address);
    Str code = section ? str_skip(section->bytes, address - section->address) : (Str){0};
    /* mov REGISTER, [esp]; ret */
    bool is_thunk = str_consume(&code, "\x8b") && str_starts_with(str_skip(code, 1), "\x24\xc3");
    return is_thunk ? names[code.data[0] >> 3 & 7] : NULL;
}

/* i386 has no way to read its program counter but to make a call, to a thunk or to a `pop`. */
static void find_pc_idiom(const ObjectFile *file, const BinaryInstruction *instruction,
                          Computation *computation, Addressing *addressing) {
    if (computation->action == ACTION_LOAD && str_is(instruction->decoded.mnemonic, "pop")) {
        computation->action = ACTION_COPY;
        computation->base = REGISTER_PUSHED;
        addressing_add_written(addressing, REGISTER_PUSHED);
        computation->size = 0;
    }
    if (instruction->flow != FLOW_CALL || computation->action != ACTION_SUM) return;
    const char *name =
        thunk_register(file, (uint32_t)(addressing->pc + (uint64_t)computation->offset));
    if (computation->offset == 0) addressing->gets_pc = REGISTER_PUSHED;
    else if (name)
        addressing->gets_pc = register_named(instruction->decoded.tokenizer, str_of(name));
}

/* A branch's destination is no immediate. */
static const Operand *immediate_of(const DecodedInstruction *decoded) {
    const Operand *last = &decoded->operands[MAX(decoded->operand_count, 1) - 1];
    return decoded->operand_count && !decoded->is_branch && last->kind == OPERAND_IMMEDIATE &&
                   last->has_number
               ? last
               : NULL;
}

static void refine(const ObjectFile *file, const BinaryInstruction *instruction,
                   Computation *computation, Addressing *addressing) {
    const DecodedInstruction *decoded = &instruction->decoded;
    const Operand *memory = decoded_memory(decoded), *immediate = immediate_of(decoded);
    addressing->pc = instruction->address + instruction->size;
    addressing->may_be_absolute = memory && !memory->segment;
    if (file->machine == MACHINE_I386) find_pc_idiom(file, instruction, computation, addressing);
    if (!immediate) return;
    Slot slot = slot_of_text(instruction->text, immediate->digits, immediate_lead);
    /* What is added to a register is followed further, as a displacement is. */
    if (!memory && str_is(decoded->mnemonic, "add")) {
        addressing->slot = slot;
        addressing->may_be_absolute = true;
        return;
    }
    if (!memory) addressing->slot = (Slot){0};
    addressing->immediate_slot = slot;
    addressing->immediate = immediate->number;
    addressing->immediate_may_be_absolute =
        file->has_fixed_address && word_matches(decoded->mnemonic, "mov movabs push cmp add sub");
}

void move_slots_to_att(Addressing *addressing, Str text, const DecodedInstruction *decoded) {
    const Operand *immediate = immediate_of(decoded), *other = decoded_memory(decoded);
    if (!other && decoded->operand_count) other = decoded->operands;
    Slot immediate_slot =
        immediate ? slot_of_operand(text, immediate, STRATA_SYNTAX_ATT) : (Slot){0};
    if (addressing->immediate_slot.lead) addressing->immediate_slot = immediate_slot;
    if (addressing->slot.lead == immediate_lead) addressing->slot = immediate_slot;
    else if (addressing->slot.lead)
        addressing->slot = other ? slot_of_operand(text, other, STRATA_SYNTAX_ATT) : (Slot){0};
}

const Architecture x86_64_architecture = {
    .backend = "X86",
    .syntax = STRATA_SYNTAX_INTEL,
    .comment = "#",
    .processor = processor,
    .measure = measure_x86_64,
    .refine = refine,
    .decodes_alike_anywhere = true,
    .direct = {[FORM_FROM_BASE] = {"", "@IMGREL"}},
    .through_slot = {[FORM_WHOLE] = {"", "@GOTPCREL"}},
    .through_thread_slot = {[FORM_WHOLE] = {"", "@GOTTPOFF"}},
    .stub = {"", "@PLT"},
};

const Architecture i386_architecture = {
    .backend = "X86",
    .syntax = STRATA_SYNTAX_INTEL,
    .comment = "#",
    .processor = processor,
    .measure = measure_i386,
    .refine = refine,
    .decodes_alike_anywhere = true,
    .base_register = "ebx",
    .direct = {[FORM_FROM_BASE] = {"", "@GOTOFF"}},
    .through_slot = {[FORM_WHOLE] = {"", "@GOT"}, [FORM_FROM_BASE] = {"", "@GOT"}},
    .through_thread_slot = {[FORM_WHOLE] = {"", "@INDNTPOFF"},
                            [FORM_FROM_BASE] = {"", "@GOTNTPOFF"}},
    .stub = {"", "@PLT"},
};
