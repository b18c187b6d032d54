/* A loop over an array runs until its pointer is the array's end. That address is also the start of
 * whatever the linker put next, which has nothing to do with the function. */
#include "inputs/binary/writer.h"

#include "base/hash.h"

/* Anything smaller is more likely a variable whose neighbour really is meant. */
#define LEAST_ARRAY_SIZE 8
/* A pointer to a member of each element ends past the array, by less than an element. */
#define MAX_OVERSHOOT 64
#define MAX_STEPS_TO_COMPARISON 256

static bool compares(const Step *step) {
    Str text = str_trim_left(step->named_text.size ? step->named_text : step->text);
    return str_starts_with(text, "cmp") || step->effect.compared[0];
}

static bool mentions(Writer *writer, const Step *step, Register wanted) {
    Tokens *tokens = &writer->disassembler.tokens;
    tokens->count = 0;
    writer->body.arena.failed |=
        !tokenize_line(writer->disassembler.tokenizer, step->named_text, tokens, NULL);
    for (size_t i = 0; i < tokens->count; i++)
        if (tokens->items[i].family == wanted) return true;
    return false;
}

/* Whether the next thing that is done with the address is to compare it. */
static bool is_only_compared(Writer *writer, const Step *step, const Reference *reference) {
    if (reference == &step->immediate && compares(step)) return true;
    Register holder = step->effect.to;
    if (reference->size || reference->reach || reference->is_indexed || !holder ||
        holder >= REGISTER_PUSHED)
        return false;
    const Step *last = array_last(&writer->body.steps);
    for (int count = 0; step++ < last && count < MAX_STEPS_TO_COMPARISON; count++)
        if (step->kind == STEP_INSTRUCTION && mentions(writer, step, holder)) return compares(step);
    return false;
}

/* The array that ends at an address, if the function takes the address of anything in it. */
static const Symbol *array_before(const Writer *writer, const Addresses *taken, uint64_t end) {
    const SymbolMap *symbols = module_symbols(writer->binary->module, SYMBOLS_OF_DATA);
    for (uint64_t address = end; address && end - address <= MAX_OVERSHOOT;) {
        size_t below = count_at_or_below(taken->items, taken->count, address - 1);
        if (below == 0) break;
        address = taken->items[below - 1];
        const Symbol *symbol = symbol_map_find(symbols, address);
        if (symbol && symbol->size >= LEAST_ARRAY_SIZE &&
            end - symbol->address < symbol->size + MIN(symbol->size / 2, MAX_OVERSHOOT))
            return symbol;
    }
    return NULL;
}

static void name_after(Reference *reference, const Symbol *array) {
    reference->symbol = array->name;
    reference->addend = (int64_t)(reference->address - array->address);
}

static uint64_t key_of(uint64_t address, Register holder) {
    return hash_combine(hash_combine(0, address), holder);
}

/* An address may be put together in several steps. */
static void name_high_parts(const Body *body, const Map *arrays) {
    for (size_t i = 0; arrays->count && i < body->steps.count; i++) {
        Step *step = &body->steps.items[i];
        Reference *part = &step->reference;
        if (!part->has_address || (part->form != FORM_HIGH && part->form != FORM_PC_HIGH)) continue;
        const MapValue *array = map_find(arrays, key_of(part->address, step->effect.to));
        if (array) name_after(part, array->pointer);
    }
}

void writer_name_ends(Writer *writer) {
    Body *body = &writer->body;
    Addresses taken = {0};
    Map arrays = {0};
    body_gather_addresses(body, true, &taken);
    for (size_t i = 0; i < 2 * body->steps.count; i++) {
        const Step *step = &body->steps.items[i / 2];
        Reference *reference = body_reference(body, i);
        if (!reference->has_address || reference->symbol || step->facts.flow != FLOW_NEXT) continue;
        const Symbol *array = array_before(writer, &taken, reference->address);
        if (!array || !is_only_compared(writer, step, reference)) continue;
        name_after(reference, array);
        MapValue *slot = map_insert(&arrays, key_of(reference->address, step->effect.base), NULL);
        if (slot) slot->pointer = (void *)array;
        else body->arena.failed = true;
    }
    name_high_parts(body, &arrays);
    map_deinit(&arrays);
    array_deinit(&taken);
}
