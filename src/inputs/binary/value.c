/* One instruction's arithmetic on addresses. When the last part of an address is added, every
 * instruction that had a share in it learns what it was for. */
#include "inputs/binary/value.h"

static bool is_located(Value value) {
    return value.kind == VALUE_PART || value.kind == VALUE_ADDRESS;
}

static bool is_entry(Value value) {
    return value.kind == VALUE_LOADED && value.is_indexed;
}

/* Only in a program with a fixed place in memory can a plain number be an address. */
static bool could_be_address(const Image *image, uint64_t number) {
    return image->file->has_fixed_address && number >= 0x10000 &&
           (object_section_at(image->file, number) || object_section_at(image->file, number - 1));
}

static void refer(CodeUnit *unit, uint64_t address, Form form, bool is_guess) {
    if (unit)
        unit->reference = (Reference){
            .has_address = true, .is_guess = is_guess, .form = form, .address = address};
}

static Value address_from(CodeUnit *source, uint64_t address) {
    return (Value){VALUE_ADDRESS, .number = address, .source = source};
}

static Value read_register(const CodeUnit *unit, const State *state, Register from) {
    return from == REGISTER_PC ? address_from(NULL, unit->effect.pc) : state_get(state, from);
}

/* A table's entry that is used as an index is as good as unknown. */
static Value as_operand(Value value) {
    if (value.kind == VALUE_LOADED && value.number)
        return (Value){VALUE_ADDRESS, .is_indexed = true, .number = value.number};
    return value.kind == VALUE_LOADED || value.kind == VALUE_NUMBER ? (Value){0} : value;
}

/* ARM loads a distance, from a literal pool or in two halves, then adds what it counts from. */
static Value add_distance(const Image *image, Value distance, Value origin, bool is_from_pc) {
    if (distance.kind != VALUE_PART || !(is_from_pc || origin.number == image->base))
        return (Value){0};
    uint64_t address = image_wrap(image, distance.number + origin.number);
    if (!is_from_pc && origin.source) origin.source->reference.is_base = true;
    if (distance.form == FORM_WHOLE) {
        refer(distance.source, address, is_from_pc ? FORM_FROM_PC : FORM_FROM_BASE, false);
    } else if (is_from_pc) {
        refer(distance.source, address, FORM_PC_LOW, false);
        refer(distance.upper_source, address, FORM_PC_HIGH, false);
    }
    return address_from(distance.source, address);
}

static Value add_low_part(const Image *image, CodeUnit *unit, Value part) {
    uint64_t address = image_wrap(image, part.number + (uint64_t)unit->effect.offset);
    if (part.form == FORM_FROM_PC) { /* i386 goes from its own address to the GOT */
        if (address != image->base) return (Value){0};
        refer(unit, address, FORM_WHOLE, false);
        unit->reference.is_base = true;
        return (Value){VALUE_PART, FORM_FROM_BASE, .number = address};
    }
    if (part.form == FORM_FROM_BASE && unit->effect.offset == 0) return part;
    bool is_guess = part.form == FORM_HIGH;
    if (is_guess && !could_be_address(image, address)) return (Value){0};
    refer(unit, address, part.form == FORM_FROM_BASE ? part.form : part.form + 1, is_guess);
    if (part.source && !part.source->reference.has_address)
        refer(part.source, address, part.form, is_guess);
    return address_from(unit, address);
}

/* `base` is what the instruction's own number is added to. */
static Value add_offset(const Image *image, CodeUnit *unit, Value base) {
    const Effect *effect = &unit->effect;
    uint64_t address = image_wrap(image, base.number + (uint64_t)effect->offset);

    if (unit->reference.is_relocated)
        return unit->reference.has_address ? address_from(unit, unit->reference.address)
                                           : (Value){0};
    if (effect->base == REGISTER_PC) {
        if (effect->slot.lead && effect->action != ACTION_PART)
            refer(unit, address, FORM_WHOLE, false);
        return address_from(unit, address);
    }
    if (base.kind == VALUE_PART && effect->slot.lead) return add_low_part(image, unit, base);
    address = image_wrap(image, (uint64_t)effect->offset);
    if (effect->may_be_absolute && could_be_address(image, address)) {
        refer(unit, address, FORM_WHOLE, true);
        return address_from(unit, address);
    }
    if (!is_located(base)) return (Value){0};
    if (effect->offset && !effect->index && !base.is_indexed) unit->anchor = base.number;
    base.number = image_wrap(image, base.number + (uint64_t)effect->offset);
    if (effect->offset) base.kind = VALUE_ADDRESS;
    return base;
}

static Value evaluate_sum(const Image *image, CodeUnit *unit, const State *state) {
    const Effect *effect = &unit->effect;
    Value base = as_operand(read_register(unit, state, effect->base));
    Value index = as_operand(read_register(unit, state, effect->index));
    if (is_located(base) && is_located(index) && !effect->shift && !effect->slot.lead) {
        bool is_from_pc = effect->base == REGISTER_PC || effect->index == REGISTER_PC;
        return index.kind == VALUE_PART ? add_distance(image, index, base, is_from_pc)
                                        : add_distance(image, base, index, is_from_pc);
    }
    if (!is_located(base) && is_located(index) && !effect->shift) {
        Value swapped = base;
        base = index;
        index = swapped;
    }
    Value sum = add_offset(image, unit, base);
    if (sum.kind == VALUE_UNKNOWN) /* A scaled index has as many values as it had. */
        return (Value){.limit = effect->base || effect->offset ? 0 : index.limit};
    sum.is_indexed = effect->index || base.is_indexed || (effect->base && !is_located(base));
    sum.limit = effect->index ? index.limit : base.limit;
    if (sum.source == unit)
        unit->reference.is_indexed = sum.is_indexed && effect->base != REGISTER_PC;
    return sum;
}

Value value_add_origin(Value entry, uint8_t shift, Value origin) {
    if (!is_entry(entry) || !is_located(origin) || origin.is_indexed) return (Value){0};
    entry.shift += shift;
    entry.number += origin.number;
    return entry;
}

static Value evaluate_addition(const Image *image, CodeUnit *unit, const State *state) {
    const Effect *effect = &unit->effect;
    Value base = read_register(unit, state, effect->base);
    Value index = read_register(unit, state, effect->index);
    if (!effect->index && !effect->slot.lead && !effect->offset) return base;
    if (effect->offset == 0 && (is_entry(base) || is_entry(index))) {
        index.is_signed |= effect->is_signed;
        Value sum = is_entry(index) ? value_add_origin(index, effect->shift, base)
                                    : value_add_origin(base, 0, effect->shift ? (Value){0} : index);
        if (sum.kind) return sum;
    }
    return evaluate_sum(image, unit, state);
}

static void note_access(CodeUnit *unit, Value address) {
    if (!address.source || !address.source->reference.has_address) return;
    Reference *reference = &address.source->reference;
    uint64_t count = address.is_indexed ? address.limit : 1;
    uint64_t reach = address.number - reference->address + count * unit->effect.size;
    reference->is_indexed |= address.is_indexed;
    if (address.source == unit && !address.is_indexed) reference->size = unit->effect.size;
    else if (count && reach < MAX_LIMIT) reference->reach = MAX(reference->reach, (uint32_t)reach);
}

/* A word of an ARM function's literal pool: a constant, an address or a distance to one. */
static Value load_literal(Disassembly *disassembly, uint64_t address) {
    CodeUnit *literal = disassembly_unit_at(disassembly, address);
    uint64_t word;
    if (!image_read(disassembly->image, address, 4, &word)) return (Value){0};
    if (literal && !reference_is_set(&literal->reference) &&
        could_be_address(disassembly->image, word))
        refer(literal, word, FORM_WHOLE, true);
    return (Value){VALUE_PART, FORM_WHOLE, .number = word, .source = literal};
}

static Value evaluate_load(Disassembly *disassembly, CodeUnit *unit, const State *state) {
    const Effect *effect = &unit->effect;
    Value address = evaluate_sum(disassembly->image, unit, state);
    if (!is_located(address)) return (Value){0};
    note_access(unit, address);
    if (effect->action != ACTION_LOAD || effect->size == 0 || effect->size > 8) return (Value){0};
    if (disassembly->image->file->machine == MACHINE_ARM && effect->base == REGISTER_PC &&
        !effect->index && effect->size == 4 && effect->to != REGISTER_PC)
        return load_literal(disassembly, address.number);
    Value loaded = {VALUE_LOADED,
                    .is_indexed = address.is_indexed,
                    .is_signed = effect->is_signed || effect->size == 4,
                    .size = effect->size,
                    .limit = address.limit,
                    .table = address.number};
    if (!effect->plus) return loaded;
    return value_add_origin(loaded, effect->plus_shift, read_register(unit, state, effect->plus));
}

static Value evaluate_upper_half(const Image *image, CodeUnit *unit, const State *state) {
    Value value = state_get(state, unit->effect.to);
    if (value.kind != VALUE_PART) return (Value){0};
    value.number = (uint16_t)value.number | (uint64_t)unit->effect.offset << 16;
    value.upper_source = unit;
    if (could_be_address(image, value.number)) {
        refer(value.source, value.number, FORM_LOW, true);
        refer(unit, value.number, FORM_HIGH, true);
    }
    return value;
}

Value evaluate_unit(Disassembly *disassembly, CodeUnit *unit, const State *state) {
    const Image *image = disassembly->image;
    const Effect *effect = &unit->effect;
    uint64_t number = (uint64_t)effect->offset,
             immediate = image_wrap(image, (uint64_t)effect->immediate);
    if (effect->immediate_slot.lead && effect->immediate_may_be_absolute &&
        could_be_address(image, immediate))
        unit->immediate = (Reference){.has_address = true, .is_guess = true, .address = immediate};
    if (unit->reference.is_relocated && unit->reference.is_base)
        return (Value){VALUE_PART, FORM_FROM_BASE, .number = image->base};
    if (unit->reference.is_relocated &&
        (effect->action == ACTION_PART || effect->action == ACTION_UPPER_HALF))
        return add_offset(image, unit, (Value){0});

    /* Against erratum 843419 of the Cortex-A53, linkers turn an `adrp` that ends a page into `adr`.
     */
    if (image->file->machine == MACHINE_AARCH64 && effect->action == ACTION_SUM &&
        effect->base == REGISTER_PC && effect->to != REGISTER_PC &&
        unit->address % 0x1000 >= 0xff8 && (number + effect->pc) % 0x1000 == 0)
        return (Value){VALUE_PART, FORM_PC_HIGH, .number = number + effect->pc, .source = unit};

    switch (effect->action) {
    case ACTION_SUM: return evaluate_addition(image, unit, state);
    case ACTION_LOAD:
    case ACTION_ACCESS: return evaluate_load(disassembly, unit, state);
    case ACTION_PART:
        return (Value){VALUE_PART, effect->form, .number = number + (effect->base ? effect->pc : 0),
                       .source = unit};
    case ACTION_UPPER_HALF: return evaluate_upper_half(image, unit, state);
    case ACTION_NUMBER: return (Value){VALUE_NUMBER, .number = number};
    case ACTION_SCALE: return (Value){.limit = as_operand(state_get(state, effect->base)).limit};
    case ACTION_MASK: return (Value){.limit = number < MAX_LIMIT ? (uint32_t)number + 1 : 0};
    default: return (Value){0};
    }
}
