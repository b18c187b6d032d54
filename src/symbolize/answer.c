#include "symbolize/answer.h"

Origin origin_of(Module *module, const strata_request *request) {
    Origin origin = {.module = module};
    if (!module) return origin;
    strata_symbolizer *symbolizer = module->symbolizer;
    if (!module_open(module)) {
        warnings_add(&symbolizer->warnings, "%s", module->failure.message);
        return origin;
    }
    Error error = {0};
    origin.is_placed = module_place_request(module, request, &origin.bias, &error);
    if (!origin.is_placed &&
        (error.status != STRATA_NOT_FOUND || !symbolizer->options.quiet_misses))
        warnings_add(&symbolizer->warnings, "%s", error.message);
    return origin;
}

void answer_begin(Answer *answer, const Origin *origin) {
    Module *module = origin->module;
    uint64_t placed = answer->address + origin->bias;
    answer->state = ANSWER_NONE;
    if (!origin->is_placed) return;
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

void answer_from_unit(Answer *answer, const Origin *origin, Unit *unit, Workspace *workspace) {
    uint64_t placed = answer->address + origin->bias;
    answer->state = ANSWER_FROM_DWARF;
    if (!module_find(origin->module, unit, placed, workspace, NULL, &answer->finding))
        module_warn_of_miss(origin->module, answer->address, true);
}

size_t answer_frames(const Answer *answer, const Origin *origin, strata_frame *frames,
                     size_t capacity) {
    Module *module = origin->module;
    Scope scopes[STRATA_MAX_FRAMES];
    Place place = {0};
    if (answer->state == ANSWER_FROM_DWARF) place = module_place(module, &answer->finding);
    else if (answer->state == ANSWER_FROM_INDEX)
        saved_index_place(&module->index, &answer->row, scopes, &place);
    size_t depth = module_frames(module, &place, answer->address, frames, capacity);
    if (origin->bias && depth <= capacity) {
        /* Like the request, it is an offset; a function that starts in another section has none. */
        uint64_t *start = &frames[depth - 1].function_address;
        *start = *start - origin->bias <= answer->address ? *start - origin->bias : 0;
    }
    return depth;
}

size_t strata_symbolize(strata_symbolizer *symbolizer, const char *library, uint64_t address,
                        strata_frame *frames, size_t capacity) {
    Module *module = library ? symbolizer_intern_module(symbolizer, library) : NULL;
    if (library && !module) warnings_add(&symbolizer->warnings, "%s: out of memory", library);
    Origin origin = origin_of(module, &(strata_request){library, address, NULL});
    Answer answer = {.address = address};
    answer_begin(&answer, &origin);
    if (module && answer.state == ANSWER_PENDING) {
        Workspace *workspace = symbolizer_borrow_workspace(symbolizer);
        Unit *unit = module_unit_at(module, address + origin.bias, workspace);
        answer_from_unit(&answer, &origin, unit, workspace);
        symbolizer_return_workspace(symbolizer, workspace);
    }
    return answer_frames(&answer, &origin, frames, capacity);
}
