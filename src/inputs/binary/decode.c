/* From bytes to steps. */
#include "inputs/binary/body.h"

#define MAX_STUB_INSTRUCTIONS 8
#define MAX_INLINE_TABLE 4096

static bool create_disassemblers(Disassembler *disassembler, bool att_syntax, Error *error) {
    const Image *image = disassembler->image;
    Mode last = image->file->machine == EM_ARM ? MODE_THUMB : MODE_USUAL;
    for (Mode mode = MODE_USUAL; mode <= last; mode++) {
        Processor processor = image->architecture->processor(
            image->file, mode, disassembler->llvm->version, &disassembler->scratch);
        if (disassembler->scratch.failed) return FAIL_NO_MEMORY(error);
        disassembler->by_mode[mode] =
            llvm_create_disassembler(disassembler->llvm, &processor, error);
        if (!disassembler->by_mode[mode]) return false;
        if (!att_syntax || !processor.is_intel) continue;
        processor.is_intel = false;
        disassembler->att = llvm_create_disassembler(disassembler->llvm, &processor, error);
        if (!disassembler->att) return false;
    }
    return true;
}

bool disassembler_init(Disassembler *disassembler, const Image *image, const Llvm *llvm,
                       bool att_syntax, Error *error) {
    const Architecture *architecture = image->architecture;
    Tokenizer *tokenizer = strata_tokenizer_create(architecture->syntax, error);
    *disassembler = (Disassembler){image, llvm, .tokenizer = tokenizer};
    if (!tokenizer) return false;
    Str names = str_of(architecture->results);
    for (size_t i = 0; names.size && i < COUNT_OF(disassembler->results); i++)
        disassembler->results[i] = register_named(tokenizer, str_cut(&names, ' '));
    if (architecture->base_register)
        disassembler->base_register =
            register_named(tokenizer, str_of(architecture->base_register));
    return create_disassemblers(disassembler, att_syntax, error);
}

void disassembler_deinit(Disassembler *disassembler) {
    void *all[] = {disassembler->by_mode[MODE_USUAL], disassembler->by_mode[MODE_THUMB],
                   disassembler->att};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]) disassembler->llvm->dispose(all[i]);
    strata_tokenizer_destroy(disassembler->tokenizer);
    array_deinit(&disassembler->tokens);
    buffer_deinit(&disassembler->scratch);
}

void body_deinit(Body *body) {
    array_deinit(&body->steps);
    map_deinit(&body->step_numbers);
    array_deinit(&body->tables);
    map_deinit(&body->table_numbers);
    arena_deinit(&body->arena);
}

/* Appends a piece of LLVM's text, less its comment, with one blank wherever it has several. */
static void append_tidied(Buffer *out, Str text, const char *comment) {
    text = str_trim(str_take(text, str_find(text, str_of(comment))));
    bool is_after_blank = true;
    buffer_char(out, '\t');
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!is_space(c) || !is_after_blank) buffer_char(out, c == '\n' ? '\t' : c);
        is_after_blank = is_space(c);
    }
}

/* LLVM gives some of x86's prefixes, such as `lock`, as instructions of their own. They are joined
 * here. Empty if the step's bytes are not one instruction. */
static Str decode_text(Body *body, void *disassembler, const Step *step) {
    Buffer *out = &body->disassembler->scratch;
    out->size = 0;
    for (size_t done = 0, size; done < step->size; done += size) {
        char text[MAX_INSTRUCTION_TEXT];
        size = body->disassembler->llvm->decode(disassembler, step->bytes + done, step->size - done,
                                                step->address + done, text, sizeof text);
        if (size == 0) return (Str){0};
        append_tidied(out, str_of(text), body->image->architecture->comment);
    }
    body->arena.failed |= out->failed;
    return arena_str(&body->arena, str_take(buffer_view(out), MAX_INSTRUCTION_TEXT));
}

static void understand(Body *body, Step *step) {
    Disassembler *disassembler = body->disassembler;
    const Architecture *architecture = body->image->architecture;
    Buffer *spelled = &disassembler->scratch;
    spelled->size = 0;
    if (architecture->spell_out) architecture->spell_out(step->text, step->size, spelled);
    body->arena.failed |= spelled->failed;
    step->named_text = spelled->size ? arena_str(&body->arena, buffer_view(spelled)) : step->text;

    Parsed parsed = {disassembler->tokenizer, step->named_text, .address = step->address,
                     .size = step->size, .is_thumb = step->mode == MODE_THUMB};
    body->arena.failed |= !parse_instruction(&parsed, &disassembler->tokens);
    step->facts = parsed.facts;
    step->effect.pc = step->address;
    if (architecture->understand)
        architecture->understand(body->image->file, &parsed, &step->effect);
    if (!disassembler->att) return;
    step->text = step->named_text = decode_text(body, disassembler->att, step);
    find_att_slots(step->text, &step->effect);
}

/* Makes a step of the first bytes of `code`. NULL when memory runs out. */
static const Step *add_step(Body *body, uint64_t address, Str code, Mode mode) {
    Step step = {address, (const uint8_t *)code.data, .kind = STEP_DATA, .mode = mode};
    if (mode == MODE_DATA) {
        step.size = address % 4 == 0 && code.size >= 4 ? 4 : 1;
    } else {
        size_t size = body->image->architecture->measure(code, mode);
        step.size = (uint8_t)MIN(size, code.size);
        step.text = decode_text(body, body->disassembler->by_mode[mode], &step);
        step.kind = step.text.size ? STEP_INSTRUCTION : STEP_UNDECODED;
        if (step.text.size) understand(body, &step);
    }
    MapValue *number = NULL;
    if (array_reserve(&body->steps, 1)) number = map_insert(&body->step_numbers, address, NULL);
    if (!number) {
        body->arena.failed = true;
        return NULL;
    }
    number->number = body->steps.count++;
    body->steps.items[number->number] = step;
    return array_last(&body->steps);
}

/* Stripping takes ARM's mapping symbols away. What the code so far reads is data all the same. */
typedef struct {
    Map ends; /* of the data that starts at each address */
    int64_t compared;
    Register pointer; /* the last to be set by `adr`, to... */
    uint64_t pointed_to;
} Pools;

static void note_pool(Body *body, const Step *step, Pools *pools) {
    const Effect *effect = &step->effect;
    if (effect->action == ACTION_COMPARE) pools->compared = effect->offset;
    uint64_t start = (effect->base == REGISTER_PC ? effect->pc : pools->pointed_to) +
                     (uint64_t)effect->offset,
             size = effect->size;
    bool is_pool =
        size && effect->base && (effect->base == REGISTER_PC || effect->base == pools->pointer);
    if (effect->written[0] == pools->pointer) pools->pointer = NO_REGISTER;
    if (effect->action == ACTION_SUM && effect->base == REGISTER_PC && !effect->index &&
        effect->to != REGISTER_PC) {
        pools->pointer = effect->to;
        pools->pointed_to = start;
    }
    if (!is_pool) return;
    if (effect->index) {
        bool is_table = effect->to == REGISTER_PC || effect->base != REGISTER_PC;
        if (!is_table || (uint64_t)pools->compared >= MAX_INLINE_TABLE) return;
        size = align_up(size * (uint64_t)(pools->compared + 1), 2);
    }
    MapValue *end = map_insert(&pools->ends, start, NULL);
    if (end) end->number = MAX(end->number, start + size);
    else body->arena.failed = true;
}

void body_decode(Body *body, uint64_t address, uint64_t size) {
    Str code = str_take(image_bytes(body->image, address), size);
    Pools pools = {0};
    uint64_t pool_end = 0;
    while (code.size) {
        uint64_t until = address + code.size;
        Mode mode = image_mode(body->image, address, &until);
        const MapValue *end = map_find(&pools.ends, address);
        if (end) pool_end = MAX(pool_end, end->number);
        if (address < pool_end) {
            mode = MODE_DATA;
            until = MIN(until, pool_end);
        }
        const Step *step = add_step(body, address, str_take(code, until - address), mode);
        if (!step) break;
        if (body->image->lacks_mapping_symbols) note_pool(body, step, &pools);
        address += step->size;
        code = str_skip(code, step->size);
    }
    map_deinit(&pools.ends);
}

void body_decode_stub(Body *body, uint64_t address, Mode mode) {
    Str code = image_bytes(body->image, address);
    /* Thumb code gets to an ARM entry through `bx pc; nop`. */
    if (mode == MODE_THUMB && str_starts_with(code, "\x78\x47")) {
        mode = MODE_USUAL;
        address += 4;
        code = str_skip(code, 4);
    }
    for (size_t i = 0; i < MAX_STUB_INSTRUCTIONS && code.size; i++) {
        const Step *step = add_step(body, address, code, mode);
        if (!step || step->effect.to == REGISTER_PC) break;
        address += step->size;
        code = str_skip(code, step->size);
    }
}
