/* A loop over an array runs until its pointer is the array's end. That address is also the start of
 * whatever the linker put next, which has nothing to do with the function. */
#include "binary/writer.h"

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

static Reference *reference_at(const Body *body, size_t index) {
    Step *step = &body->steps.items[index / 2];
    return index % 2 ? &step->immediate : &step->reference;
}

/* The array that ends at an address, if the function takes the address of anything in it. */
static const Symbol *array_before(const Writer *writer, uint64_t end) {
    const SymbolMap *symbols = module_symbols(writer->binary->module, SYMBOLS_OF_DATA);
    const Symbol *nearest = NULL;
    for (size_t i = 0; i < 2 * writer->body.steps.count; i++) {
        const Reference *other = reference_at(&writer->body, i);
        if (!other->has_address || other->address >= end || other->size) continue;
        const Symbol *symbol = symbol_map_find(symbols, other->address);
        if (symbol && symbol->size >= LEAST_ARRAY_SIZE &&
            end - symbol->address < symbol->size + MIN(symbol->size / 2, MAX_OVERSHOOT) &&
            (!nearest || symbol->address > nearest->address))
            nearest = symbol;
    }
    return nearest;
}

void writer_name_ends(Writer *writer) {
    const Body *body = &writer->body;
    for (size_t i = 0; i < 2 * body->steps.count; i++) {
        const Step *step = &body->steps.items[i / 2];
        const Reference *reference = reference_at(body, i);
        if (!reference->has_address || reference->symbol || step->facts.flow != FLOW_NEXT ||
            !is_only_compared(writer, step, reference))
            continue;
        uint64_t end = reference->address;
        const Symbol *array = array_before(writer, end);
        /* The address may be put together in several steps. */
        for (size_t k = 0; array && k < 2 * body->steps.count; k++) {
            Reference *part = reference_at(body, k);
            bool is_high = part->form == FORM_HIGH || part->form == FORM_PC_HIGH;
            if (k != i && !(is_high && body->steps.items[k / 2].effect.to == step->effect.base))
                continue;
            if (!part->has_address || part->address != end) continue;
            part->symbol = array->name;
            part->addend = (int64_t)(end - array->address);
        }
    }
}
