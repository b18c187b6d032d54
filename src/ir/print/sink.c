/* Hands printed text to a strata_writer in pieces, for both printers. */
#include "ir/print/print.h"

#define DRAIN_SIZE (128 * KIB)

static void hand_on(IrSink *sink) {
    if (!sink->stopped && sink->text.failed) sink->stopped = !FAIL_NO_MEMORY(sink->error);
    if (!sink->stopped && sink->text.size)
        sink->stopped = !sink->write(sink->context, sink->text.data, sink->text.size, sink->error);
    sink->text.size = 0;
}

void ir_sink_drain(IrSink *sink) {
    if (sink->write && sink->text.size >= DRAIN_SIZE) hand_on(sink);
}

bool ir_sink_finish(IrSink *sink) {
    hand_on(sink);
    buffer_deinit(&sink->text);
    return !sink->stopped;
}
