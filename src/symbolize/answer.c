#include "symbolize/answer.h"

RequestPlacement place_request(Module *module, const strata_request *request) {
    RequestPlacement placement = {.module = module};
    if (!module) return placement;
    strata_symbolizer *symbolizer = module->symbolizer;
    if (!module_open(module)) {
        warnings_add_error(&symbolizer->warnings, module->failure.status, module->failure.message);
        return placement;
    }
    Error error = {0};
    placement.is_placed = module_place_request(module, request, &placement.bias, &error);
    if (!placement.is_placed &&
        (error.status != STRATA_NOT_FOUND || !symbolizer->options.quiet_misses))
        warnings_add(&symbolizer->warnings, "%s", error.message);
    return placement;
}

void answer_begin(Answer *answer, const RequestPlacement *placement) {
    Module *module = placement->module;
    uint64_t placed = answer->address + placement->bias;
    answer->state = ANSWER_NONE;
    if (!placement->is_placed) return;
    if (!module_is_code(module, placed)) {
        module_warn_of_miss(module, answer->address, false);
        return;
    }
    SavedIndex *index = module_saved_index(module);
    bool is_named = false;
    bool is_indexed = index && saved_index_find(index, placed, &answer->row, &is_named);
    answer->state = is_indexed ? ANSWER_FROM_INDEX : ANSWER_PENDING;
    if (is_indexed && !is_named) module_warn_of_miss(module, answer->address, true);
}

void answer_from_unit(Answer *answer, const RequestPlacement *placement, DebugUnit *unit,
                      DebugParser *parser) {
    uint64_t placed = answer->address + placement->bias;
    answer->state = ANSWER_FROM_DEBUG_INFO;
    if (!module_locate(placement->module, unit, placed, parser, NULL, &answer->compact))
        module_warn_of_miss(placement->module, answer->address, true);
}

size_t answer_frames(const Answer *answer, const RequestPlacement *placement, strata_frame *frames,
                     size_t capacity) {
    Module *module = placement->module;
    Scope scopes[STRATA_MAX_FRAMES];
    Place place = {0};
    if (answer->state == ANSWER_FROM_DEBUG_INFO) place = module_place(module, &answer->compact);
    else if (answer->state == ANSWER_FROM_INDEX)
        saved_index_place(&module->index, &answer->row, scopes, &place);
    size_t depth = module_frames(module, &place, answer->address, frames, capacity);
    if (placement->bias && depth <= capacity) {
        /* Like the request, it is an offset; a function that starts in another section has none. */
        uint64_t *start = &frames[depth - 1].function_address;
        *start = *start - placement->bias <= answer->address ? *start - placement->bias : 0;
    }
    return depth;
}

size_t strata_symbolize(strata_symbolizer *symbolizer, const char *library, uint64_t address,
                        strata_frame *frames, size_t capacity) {
    Module *module = library ? symbolizer_intern_module(symbolizer, library) : NULL;
    if (library && !module) warnings_add_no_memory(&symbolizer->warnings, library);
    RequestPlacement placement = place_request(module, &(strata_request){library, address, NULL});
    Answer answer = {.address = address};
    answer_begin(&answer, &placement);
    if (module && answer.state == ANSWER_PENDING) {
        DebugParser *parser = symbolizer_borrow_parser(symbolizer);
        DebugUnit *unit = module_unit_at(module, address + placement.bias, parser);
        answer_from_unit(&answer, &placement, unit, parser);
        symbolizer_return_parser(symbolizer, parser);
    }
    return answer_frames(&answer, &placement, frames, capacity);
}
