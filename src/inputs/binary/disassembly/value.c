/* One instruction's arithmetic on addresses. When the last part of an address is added, every
 * instruction that had a share in it learns what it was for. */
#include "inputs/binary/disassembly/value.h"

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

static void refer(CodeItem *item, uint64_t address, Form form, bool is_guess) {
    if (item)
        item->reference = (Reference){
            .has_address = true, .is_guess = is_guess, .form = form, .address = address};
}

static Value address_from(CodeItem *source, uint64_t address) {
    return (Value){VALUE_ADDRESS, .number = address, .source = source};
}

static Value read_register(const CodeItem *item, const State *state, Register from) {
    return from == REGISTER_PC ? address_from(NULL, item->addressing.pc) : state_get(state, from);
}

/* A table's entry that is used as an index is as good as unknown. */
static Value as_operand(Value value) {
    if (value.kind == VALUE_LOADED && value.number)
        return (Value){VALUE_ADDRESS, .is_indexed = true, .number = value.number};
    return value.kind == VALUE_LOADED || value.kind == VALUE_NUMBER ? (Value){0} : value;
}

/* ARM loads a distance, from a literal pool or in two halves, then adds what it counts from. */
static Value add_distance(const Image *image, Value distance, Value origin, bool is_from_pc) {
    /* Code may also take the address of the literal itself, and count from there. */
    is_from_pc |= distance.source && distance.source->address == origin.number;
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

static Value add_low_part(const Image *image, CodeItem *item, Value part) {
    uint64_t address = image_wrap(image, part.number + (uint64_t)item->computation.offset);
    if (part.form == FORM_FROM_PC) { /* i386 goes from its own address to the GOT */
        if (address != image->base) return (Value){0};
        refer(item, address, FORM_WHOLE, false);
        item->reference.is_base = true;
        return (Value){VALUE_PART, FORM_FROM_BASE, .number = address};
    }
    if (part.form == FORM_FROM_BASE && item->computation.offset == 0) return part;
    bool is_guess = part.form == FORM_HIGH;
    if (is_guess && !could_be_address(image, address)) return (Value){0};
    refer(item, address, part.form == FORM_FROM_BASE ? part.form : part.form + 1, is_guess);
    if (part.source && !part.source->reference.has_address)
        refer(part.source, address, part.form, is_guess);
    return address_from(item, address);
}

/* `base` is what the instruction's own number is added to. */
static Value add_offset(const Image *image, CodeItem *item, Value base) {
    const Computation *computation = &item->computation;
    uint64_t address = image_wrap(image, base.number + (uint64_t)computation->offset);

    if (item->reference.is_relocated)
        return item->reference.has_address ? address_from(item, item->reference.address)
                                           : (Value){0};
    if (computation->base == REGISTER_PC) {
        if (item->addressing.slot.lead && computation->action != ACTION_PART)
            refer(item, address, FORM_WHOLE, false);
        /* MSVC reaches arrays and jump tables from the start of the image. */
        if (address == image->base && image->file->image_base)
            return (Value){VALUE_PART, FORM_FROM_BASE, .number = address};
        return address_from(item, address);
    }
    if (base.kind == VALUE_PART && item->addressing.slot.lead)
        return add_low_part(image, item, base);
    address = image_wrap(image, (uint64_t)computation->offset);
    if (item->addressing.may_be_absolute && could_be_address(image, address)) {
        refer(item, address, FORM_WHOLE, true);
        return address_from(item, address);
    }
    if (!is_located(base)) return (Value){0};
    if (computation->offset && !computation->index && !base.is_indexed) item->anchor = base.number;
    /* What is read through a neighbour's address belongs to the neighbour, not to the anchor. */
    if (item->anchor && image->architecture->has_anchors && computation->action == ACTION_SUM)
        base.source = item;
    base.number = image_wrap(image, base.number + (uint64_t)computation->offset);
    if (computation->offset) base.kind = VALUE_ADDRESS;
    return base;
}

static Value evaluate_sum(const Image *image, CodeItem *item, const State *state) {
    const Computation *computation = &item->computation;
    Value base = as_operand(read_register(item, state, computation->base));
    Value index = as_operand(read_register(item, state, computation->index));
    if (is_located(base) && is_located(index) && !computation->shift &&
        !item->addressing.slot.lead) {
        bool is_from_pc = computation->base == REGISTER_PC || computation->index == REGISTER_PC;
        return index.kind == VALUE_PART ? add_distance(image, index, base, is_from_pc)
                                        : add_distance(image, base, index, is_from_pc);
    }
    if (!is_located(base) && is_located(index) && !computation->shift) {
        Value swapped = base;
        base = index;
        index = swapped;
    }
    Value sum = add_offset(image, item, base);
    if (sum.kind == VALUE_UNKNOWN) /* A scaled index has as many values as it had. */
        return (Value){.limit = computation->base || computation->offset ? 0 : index.limit};
    sum.is_indexed =
        computation->index || base.is_indexed || (computation->base && !is_located(base));
    sum.limit = computation->index ? index.limit : base.limit;
    if (sum.source == item)
        item->reference.is_indexed = sum.is_indexed && computation->base != REGISTER_PC;
    return sum;
}

Value value_add_origin(Value entry, uint8_t shift, Value origin) {
    if (!is_entry(entry) || !is_located(origin) || origin.is_indexed) return (Value){0};
    entry.shift += shift;
    entry.number += origin.number;
    return entry;
}

static Value evaluate_copy(const CodeItem *item, const State *state) {
    Value value = read_register(item, state, item->computation.base);
    value.is_signed |= item->computation.is_signed && item->computation.size == value.size;
    return value;
}

static Value evaluate_addition(const Image *image, CodeItem *item, const State *state) {
    const Computation *computation = &item->computation;
    Value base = read_register(item, state, computation->base);
    Value index = read_register(item, state, computation->index);
    if (!computation->index && !item->addressing.slot.lead && !computation->offset) return base;
    if (computation->offset == 0 && (is_entry(base) || is_entry(index))) {
        index.is_signed |= computation->is_signed;
        Value sum = is_entry(index)
                        ? value_add_origin(index, computation->shift, base)
                        : value_add_origin(base, 0, computation->shift ? (Value){0} : index);
        if (sum.kind) return sum;
    }
    return evaluate_sum(image, item, state);
}

/* The address that an item has put together, or reached from an anchor; else 0. */
static uint64_t address_made_by(const CodeItem *item) {
    if (item->reference.has_address) return item->reference.address;
    return item->anchor ? item->anchor + (uint64_t)item->computation.offset : 0;
}

static void note_access(CodeItem *item, Value address) {
    if (!address.source || !address_made_by(address.source)) return;
    Reference *reference = &address.source->reference;
    uint64_t count = address.is_indexed ? address.limit : 1;
    uint64_t reach =
        address.number - address_made_by(address.source) + count * item->computation.size;
    reference->is_indexed |= address.is_indexed;
    if (address.source == item && !address.is_indexed) reference->size = item->computation.size;
    else if (count && reach < MAX_LIMIT) reference->reach = MAX(reference->reach, (uint32_t)reach);
}

BlockCopy find_block_copy(const Disassembly *disassembly, const CodeItem *item,
                          const State *state) {
    const Convention *convention = &disassembly->disassembler->convention;
    const Register *arguments = convention->integer_arguments;
    Value from = {0}, count = {0};
    uint64_t unit = 1;
    Str text = str_trim_left(item->text);
    if (item->facts.flow == FLOW_CALL && convention->integer_argument_count >= 3) {
        from = state_get(state, arguments[1]);
        count = state_get(state, arguments[2]);
    } else if (str_consume(&text, "rep") && str_contains(text, "movs")) {
        from = state_get(state, register_named(convention->tokenizer, STR("rsi")));
        count = state_get(state, register_named(convention->tokenizer, STR("rcx")));
        unit = str_contains(text, "movsq") ? 8 : str_contains(text, "movsd") ? 4 : 1;
    }
    if (from.kind != VALUE_ADDRESS || from.is_indexed || !from.source ||
        !address_made_by(from.source) || count.kind != VALUE_NUMBER)
        return (BlockCopy){0};
    uint64_t reach = from.number - address_made_by(from.source) + count.number * unit;
    return reach <= INT32_MAX ? (BlockCopy){item, from.source, (uint32_t)reach} : (BlockCopy){0};
}

void follow_block_copy(const Disassembly *disassembly, BlockCopy copy, State *state) {
    if (copy.copier->facts.flow != FLOW_CALL)
        state_set(state, register_named(disassembly->disassembler->tokenizer, STR("rsi")),
                  address_from(copy.source, address_made_by(copy.source) + copy.reach));
}

/* A word of an ARM function's literal pool: a constant, an address or a distance to one. */
static Value load_literal(Disassembly *disassembly, uint64_t address) {
    CodeItem *literal = disassembly_item_at(disassembly, address);
    uint64_t word;
    if (!image_read(disassembly->image, address, 4, &word)) return (Value){0};
    if (literal && !reference_is_set(&literal->reference) &&
        could_be_address(disassembly->image, word))
        refer(literal, word, FORM_WHOLE, true);
    return (Value){VALUE_PART, FORM_WHOLE, .number = word, .source = literal};
}

static Value evaluate_load(Disassembly *disassembly, CodeItem *item, const State *state) {
    const Computation *computation = &item->computation;
    Value address = evaluate_sum(disassembly->image, item, state);
    if (!is_located(address)) return (Value){0};
    note_access(item, address);
    if (computation->action != ACTION_LOAD || computation->second || computation->size == 0 ||
        computation->size > 8)
        return (Value){0};
    if (disassembly->image->file->machine == MACHINE_ARM && computation->base == REGISTER_PC &&
        !computation->index && computation->size == 4 && computation->to != REGISTER_PC)
        return load_literal(disassembly, address.number);
    Value loaded = {VALUE_LOADED,
                    .is_indexed = address.is_indexed,
                    .is_signed = computation->is_signed || computation->size == 4,
                    .size = (uint8_t)computation->size,
                    .limit = address.limit,
                    .table = address.number};
    if (!computation->plus) return loaded;
    return value_add_origin(loaded, computation->plus_shift,
                            read_register(item, state, computation->plus));
}

static Value evaluate_upper_half(const Image *image, CodeItem *item, const State *state) {
    Value value = state_get(state, item->computation.to);
    if (value.kind != VALUE_PART) return (Value){0};
    value.number = (uint16_t)value.number | (uint64_t)item->computation.offset << 16;
    value.upper_source = item;
    if (could_be_address(image, value.number)) {
        refer(value.source, value.number, FORM_LOW, true);
        refer(item, value.number, FORM_HIGH, true);
    }
    return value;
}

Value evaluate_item(Disassembly *disassembly, CodeItem *item, const State *state) {
    const Image *image = disassembly->image;
    const Computation *computation = &item->computation;
    uint64_t number = (uint64_t)computation->offset,
             immediate = image_wrap(image, (uint64_t)item->addressing.immediate);
    if (item->addressing.immediate_slot.lead && item->addressing.immediate_may_be_absolute &&
        could_be_address(image, immediate))
        item->immediate = (Reference){.has_address = true, .is_guess = true, .address = immediate};
    if (item->reference.is_relocated && item->reference.is_base)
        return (Value){VALUE_PART, FORM_FROM_BASE, .number = image->base};
    if (item->reference.is_relocated &&
        (computation->action == ACTION_PART || computation->action == ACTION_UPPER_HALF))
        return add_offset(image, item, (Value){0});

    /* Against erratum 843419 of the Cortex-A53, linkers turn an `adrp` that ends a page into `adr`.
     */
    if (image->file->machine == MACHINE_AARCH64 && computation->action == ACTION_SUM &&
        computation->base == REGISTER_PC && computation->to != REGISTER_PC &&
        item->address % 0x1000 >= 0xff8 && (number + item->addressing.pc) % 0x1000 == 0)
        return (Value){VALUE_PART, FORM_PC_HIGH, .number = number + item->addressing.pc,
                       .source = item};

    switch (computation->action) {
    case ACTION_COPY: return evaluate_copy(item, state);
    case ACTION_SUM: return evaluate_addition(image, item, state);
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_ACCESS: return evaluate_load(disassembly, item, state);
    case ACTION_PART:
        return (Value){VALUE_PART, computation->form,
                       .number = number + (computation->base ? item->addressing.pc : 0),
                       .source = item};
    case ACTION_UPPER_HALF: return evaluate_upper_half(image, item, state);
    case ACTION_NUMBER: return (Value){VALUE_NUMBER, .number = number};
    case ACTION_SCALE:
        return (Value){.limit = as_operand(state_get(state, computation->base)).limit};
    case ACTION_MASK: return (Value){.limit = number < MAX_LIMIT ? (uint32_t)number + 1 : 0};
    default: return (Value){0};
    }
}
