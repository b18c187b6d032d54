/* What x86's table can't say of an instruction's effects. */
#include "isa/x86/x86.h"

#include "base/text/word_set.h"

static bool is_vex(const DecodedInstruction *decoded) {
    return to_lower(decoded->mnemonic.data[0]) == 'v';
}

/* The letter that AT&T added to the mnemonic, or NUL. */
static char size_suffix(const DecodedInstruction *decoded) {
    return (char)(decoded->stem.size < decoded->mnemonic.size
                      ? to_lower(decoded->mnemonic.data[decoded->stem.size])
                      : '\0');
}

/* `letters` stand for 1, 2, 4 and 8 bytes. */
static uint16_t size_by_letter(char letter, const char letters[4]) {
    const char *found = memchr(letters, letter, 4);
    return found ? (uint16_t)(1 << (found - letters)) : 0;
}

static uint16_t widest_register(const DecodedInstruction *decoded) {
    uint16_t size = 0;
    for (size_t i = 0; i < decoded->operand_count; i++)
        if (decoded->operands[i].kind == OPERAND_REGISTER)
            size = MAX(size, decoded->operands[i].size);
    return size;
}

static uint16_t x87_size(const DecodedInstruction *decoded) {
    char suffix = size_suffix(decoded);
    if (to_lower(decoded->stem.data[1]) != 'i')
        return suffix == 't' ? 10 : size_by_letter(suffix, "..sl");
    return decoded->mnemonic.size == decoded->stem.size + 2 ? 8 : size_by_letter(suffix, ".slq");
}

/* The bytes in one element, from the type at the end of the mnemonic. For a conversion it is the
 * source's type, which stands before the 2. */
static uint16_t element_size(const DecodedInstruction *decoded) {
    Str name = decoded->stem;
    if (str_contains(name, "cvt")) name = str_take(name, str_find_char(name, '2'));
    char last = name.data[name.size - 1], before = name.data[name.size - 2];
    if (last == 'i') return size_by_letter(size_suffix(decoded), "bwlq");
    if (str_ends_with(name, "bf16")) return 2;
    if (str_ends_with(name, "csh")) return 4; /* a complex number */
    if (str_is(name, "vmovw")) return 0;      /* it has an encoding that stores 4 bytes */
    return size_by_letter(last, before == 's' || before == 'p' ? ".hsd" : "bwdq");
}

static uint16_t integer_size(const DecodedInstruction *decoded) {
    Str stem = decoded->stem;
    if ((decoded->is_branch || decoded->row->flags & (PUSHES | POPS)) && !size_suffix(decoded))
        return decoded->word_size;
    if (word_matches(stem, "set*")) return 1;
    if (stem.size == 6 && word_matches(stem, "movz* movsb* movsw* movsl*"))
        return size_by_letter(stem.data[4], "bwlq");
    if (word_matches(stem, "cmpxchg8b cmpxchg16b")) return stem.size == 9 ? 8 : 16;
    if (word_matches(stem, "lar lsl lgdt lidt sgdt sidt movzx movsx*") ||
        decoded->operands[0].roles & ROLE_OTHER ||
        decoded->operands[decoded->operand_count - 1].roles & ROLE_OTHER)
        return 0;
    if (size_suffix(decoded)) return size_by_letter(size_suffix(decoded), "bwlq");
    if (decoded->row->flags & STRING)
        return str_ends_with(stem, "d") ? 4 : size_by_letter(stem.data[stem.size - 1], "bwlq");
    return word_matches(stem, "sh* sa* ro* rc* crc32") ? 0 : widest_register(decoded);
}

/* AT&T does not spell out how much memory is accessed. Where the mnemonic and the registers do not
 * plainly tell, the answer is 0. */
static uint16_t implied_size(const DecodedInstruction *decoded) {
    const MnemonicRow *row = decoded->row;
    if (row->flags & (NO_ACCESS | NARROW_MEMORY) || decoded->broadcasts) return 0;
    if (row->operation == OP_SCALAR || row->operation == OP_COMPUTE || row->flags & ONE_ELEMENT ||
        to_lower(decoded->stem.data[0]) == 'k')
        return element_size(decoded);
    if (row->operation == OP_PACKED || row->operation == OP_INFRASTRUCTURE) {
        uint16_t size = widest_register(decoded);
        return size >= 16 ? size : 0;
    }
    return to_lower(decoded->stem.data[0]) == 'f' ? x87_size(decoded) : integer_size(decoded);
}

/* Sets the destination's access for the form letters that only x86 has (see mnemonics.c), and for a
 * write under a mask. */
static void refine_destination(DecodedInstruction *decoded) {
    Operand *to = &decoded->operands[0];
    bool is_memory = to->kind == OPERAND_MEMORY;
    /* `movss xmm0, [rax]` clears the rest, and `movss xmm0, xmm1` does not. */
    bool loads_element = decoded->row->flags & ONE_ELEMENT && decoded_memory(decoded);
    if (to->letter == 'z' || (to->letter == 'm' && (is_memory || loads_element)) ||
        (is_vex(decoded) && strchr("dmp", to->letter))) {
        to->access = ACCESS_WRITE;
        to->is_partial = false;
    }
    bool keeps_unmasked =
        to->mask && !decoded->zeroes && to->roles & ROLE_VECTOR && to->letter != 'z';
    if (keeps_unmasked && !is_memory && to->access & ACCESS_WRITE) to->access = ACCESS_UPDATE;
}

/* Corrects the implied registers of a one-operand multiplication or division. With bytes, the
 * result fits in ax. With 16-bit words, most of rdx stays as it was, so it is read too. */
static void refine_wide_arithmetic(DecodedInstruction *decoded) {
    if (decoded->operand_count != 1 || !decoded->writes ||
        !word_matches(decoded->stem, "mul imul div idiv"))
        return;
    if (decoded->operands[0].size == 1) decoded->reads = decoded->writes = "rax";
    else if (decoded->operands[0].size < 4) decoded->reads = "rax rdx";
}

/* `or eax, -1`, and vpternlog's truth tables 0 and 255, ignore their inputs. */
static bool ignores_inputs(const DecodedInstruction *decoded) {
    const Operand *last = &decoded->operands[decoded->operand_count - 1];
    if (last->kind != OPERAND_IMMEDIATE || !last->has_number || last->symbol.size ||
        decoded->operands[0].mask)
        return false;
    if (decoded->operand_count == 2) return last->number == -1 && str_is(decoded->stem, "or");
    return (last->number == 0 || (uint8_t)last->number == UINT8_MAX) &&
           str_starts_with(decoded->stem, "vpternlog");
}

/* Scalar instructions use the lowest element of a vector register. SSE's leave the rest of their
 * destination, and AVX's copy it from their first source. */
static void narrow_to_element(DecodedInstruction *decoded) {
    Operand *to = &decoded->operands[0], *last = to + MIN(decoded->operand_count, 3) - 1;
    bool is_scalar = decoded->row->operation == OP_SCALAR || decoded->row->operation == OP_COMPUTE;
    bool is_moved_out =
        decoded->row->flags & ONE_ELEMENT && decoded->row->computes && !(to->roles & ROLE_VECTOR);
    if (!is_scalar && !is_moved_out) return;
    uint16_t size = element_size(decoded);
    for (Operand *source = to + 1; source <= last; source++)
        if (size && source->size == 16 && (!is_vex(decoded) || source == last))
            source->size = is_moved_out ? MAX(size, to->size) : size;
    if (to->size != 16 || (is_vex(decoded) && to->access != ACCESS_READ)) return;
    to->size = str_contains(decoded->stem, "cvt")
                   ? size_by_letter(decoded->stem.data[decoded->stem.size - 1], ".hsd")
                   : size;
    to->is_partial = to->access & ACCESS_WRITE;
}

void x86_refine_decoded(DecodedInstruction *decoded) {
    if (decoded->repeats && decoded->row->flags & STRING) decoded->updates = "rcx";
    if (decoded->operand_count == 0) return;
    decoded->clears_mask = decoded->row->flags & CLEARS_MASK;
    refine_destination(decoded);
    bool is_constant = ignores_inputs(decoded);
    for (Operand *operand = decoded->operands; operand < decoded->operands + decoded->operand_count;
         operand++) {
        if (operand->kind == OPERAND_MEMORY && !operand->size)
            operand->size = implied_size(decoded);
        if (operand->kind == OPERAND_MEMORY && decoded->clears_mask)
            operand->size = 0; /* scattered */
        if (operand->kind != OPERAND_REGISTER) continue;
        if (is_constant) operand->access &= ACCESS_WRITE;
        operand->is_partial |=
            operand->roles & ROLES_INTEGER && operand->size < 4 && operand->access & ACCESS_WRITE;
    }
    narrow_to_element(decoded);
    refine_wide_arithmetic(decoded);
}

void x86_refine_computation(const DecodedInstruction *decoded, Computation *computation) {
    static const char *const conditions[] = {"ja jnbe", "jae jnb jnc", "jbe jna", "jb jnae jc"};
    if (decoded->row->operation == OP_BRANCH)
        computation->condition = condition_named(decoded->stem, conditions);
    if (str_is(decoded->stem, "cdqe") || str_is(decoded->stem, "cltq")) {
        computation->action = ACTION_COPY;
        computation->to = computation->base = decoded->uses[0].family;
        computation->size = 4;
        computation->is_signed = true;
    }
    const Operand *last = &decoded->operands[1];
    if (computation->action == ACTION_ACCESS && decoded->operand_count == 2 &&
        last->kind == OPERAND_IMMEDIATE && !last->symbol.size && computation->size &&
        computation->size <= 8 && word_matches(decoded->stem, "test or xor and")) {
        uint64_t bits =
            str_is(decoded->stem, "and") ? ~(uint64_t)last->number : (uint64_t)last->number;
        computation->bits = bits & UINT64_MAX >> (64 - 8 * computation->size);
    }
    /* ah is not the low byte of rax. */
    for (size_t i = 0; i < decoded->operand_count; i++) {
        if (!(decoded->operands[i].roles & ROLE_HIGH_BYTE)) continue;
        computation->action = decoded_memory(decoded) ? ACTION_ACCESS : ACTION_NONE;
        computation->to = computation->plus = computation->stored = NO_REGISTER;
    }
    if (computation->action != ACTION_COPY || !(decoded->row->flags & ONE_ELEMENT)) return;
    uint16_t element = element_size(decoded);
    if (element) computation->size = MIN(computation->size, element);
}
