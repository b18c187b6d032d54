#include "inspect/trace.h"

#include "inputs/binary/binary.h"
#include "inspect/input.h"
#include "stacktrace/tracer.h"
#include "symbolize/identity.h"

static Module *module_of(const strata_input *input) {
    return input->kind == &binary_input ? binary_module(input->state) : NULL;
}

size_t input_symbolize(strata_input *input, uint64_t address, strata_frame *frames,
                       size_t capacity) {
    const Module *module = module_of(input);
    return module
               ? strata_symbolize(module_symbolizer(module), input->path, address, frames, capacity)
               : 0;
}

strata_tracer *input_create_tracer(strata_input *input, strata_symbolizer *others, Error *error) {
    strata_tracer *tracer = strata_tracer_create(others, NULL, error);
    Module *module = module_of(input);
    if (!tracer || !module || tracer_add_binary(tracer, module, error)) return tracer;
    strata_tracer_destroy(tracer);
    return NULL;
}

void input_append_frame_identity(strata_input *input, strata_symbolizer *others,
                                 const strata_frame *frame, Buffer *out) {
    Module *module = module_of(input);
    if (!module || strcmp(frame->library, input->path) != 0)
        module = others ? symbolizer_module(others, frame->library, NULL) : NULL;
    if (module) module_append_identity_at(module, frame->address, out);
}
