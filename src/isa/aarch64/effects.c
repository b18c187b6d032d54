/* What AArch64's table can't say of an instruction's effects. */
#include "isa/aarch64/aarch64.h"

#include "base/text/word_set.h"

/* The size that ends a mnemonic such as ldrb, ldaddh, ldrsw or sxtw; 0 if none does. */
static uint16_t size_in_mnemonic(Str stem) {
    switch (to_lower(stem.data[stem.size - 1])) {
    case 'b': return str_is(stem, "ldrab") ? 0 : 1;
    case 'h': return 2;
    case 'w': return 4;
    default: return 0;
    }
}

/* `ld1r {v0.4s}` reads one element. */
static uint16_t list_size(const DecodedInstruction *decoded, const Operand *list) {
    static const char letters[] = "bhsd";
    const char *letter = memchr(letters, list->name.data[list->name.size - 1], sizeof letters - 1);
    if (!letter || list->roles & ROLE_SCALABLE) return 0;
    bool replicates = str_ends_with(decoded->stem, "r");
    return (uint16_t)(list->count * (replicates ? 1 << (letter - letters) : list->size));
}

static uint16_t memory_size(const DecodedInstruction *decoded, const Operand *memory) {
    if (memory == decoded->operands || decoded->row->flags & NO_ACCESS) return 0;
    if (!decoded->row->computes && word_matches(decoded->stem, "cpy* ldg* stg stgm stz* st2g"))
        return 0;
    const Operand *data = memory - 1;
    if (data->kind == OPERAND_LIST) return data->count ? list_size(decoded, data) : 0;
    if (data->roles & (ROLE_SCALABLE | ROLE_MASK)) return 0;
    uint16_t size = size_in_mnemonic(decoded->stem);
    bool is_pair = data > decoded->operands && data[-1].letter == data->letter;
    return (uint16_t)((size ? size : data->size) << is_pair);
}

void aarch64_refine_decoded(DecodedInstruction *decoded) {
    if (decoded->operand_count == 0) return;
    Operand *to = &decoded->operands[0];
    if (decoded->merges && to->access & ACCESS_WRITE) to->access = ACCESS_UPDATE;
    /* Apple's notation has the arrangement on the mnemonic. */
    bool is_half = has_half_arrangement(decoded->mnemonic);
    for (Operand *operand = to; operand < to + decoded->operand_count; operand++) {
        if (operand->kind == OPERAND_MEMORY) operand->size = memory_size(decoded, operand);
        else if (is_half && operand->size == 16) operand->size = 8;
    }
    if (decoded->row->computes && decoded->operand_count == 2 && decoded->stem.size == 4 &&
        to_lower(decoded->stem.data[1]) == 'x')
        to[1].size = size_in_mnemonic(decoded->stem);
}

void aarch64_refine_computation(const DecodedInstruction *decoded, Computation *computation) {
    static const char *const conditions[] = {"b.hi bhi", "b.hs b.cs bhs bcs", "b.ls bls",
                                             "b.lo b.cc blo bcc"};
    if (decoded->row->operation == OP_BRANCH) {
        computation->condition = condition_named(decoded->stem, conditions);
    } else if (decoded->row->operation != OP_PLAIN || decoded->row->computes) {
        return;
    } else if (str_is(decoded->stem, "adrp")) {
        computation_take_relative(computation, decoded, ACTION_PART, decoded->operands[0].base,
                                  &decoded->operands[1]);
        computation->form = FORM_PC_HIGH;
    } else if (word_matches(decoded->stem, "sbfiz ubfiz") && decoded->operand_count == 4 &&
               decoded->operands[3].number == 32) {
        computation_take(computation, decoded, ACTION_SCALE, decoded->operands[0].base,
                         &decoded->operands[1]);
        computation->shift = decoded->operands[2].number & 63;
    } else if (str_is(decoded->stem, "movk") && decoded->operand_count == 2) {
        computation->operand = 1; /* which may be a part of an address */
    }
}
