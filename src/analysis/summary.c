/* Counts what a function and each of its loops consist of. */
#include "analysis/summary.h"

#include "analysis/passes.h"

void summary_add_line(Summary *summary, const Listing *listing, const Line *line,
                      bool has_frame_pointer) {
    if (line->flags & LINE_MACHINE && line->encoding != STRATA_NONE)
        summary->bytes += listing->encodings.items[line->encoding].size;
    if (!line_is_counted(line)) return;
    summary->instructions++;
    summary->packed += line->simd == STRATA_SIMD_PACKED;
    summary->scalar += line->simd == STRATA_SIMD_SCALAR;
    summary->infrastructure += line->simd == STRATA_SIMD_INFRASTRUCTURE;
    summary->vector_bits = MAX(summary->vector_bits, line->vector_bits);
    summary->scalable |= (line->traits & TRAIT_SCALABLE) != 0;
    summary->calls += (line->flags & LINE_CALLS) != 0;
    summary->stack_loads +=
        (line->traits & (TRAIT_STACK_LOAD | has_frame_pointer * TRAIT_FRAME_LOAD)) != 0;
    summary->stack_stores +=
        (line->traits & (TRAIT_STACK_STORE | has_frame_pointer * TRAIT_FRAME_STORE)) != 0;
}

static void add_summary(Summary *total, const Summary *part) {
    total->instructions += part->instructions;
    total->packed += part->packed;
    total->scalar += part->scalar;
    total->infrastructure += part->infrastructure;
    total->vector_bits = MAX(total->vector_bits, part->vector_bits);
    total->scalable |= part->scalable;
    total->calls += part->calls;
    total->stack_loads += part->stack_loads;
    total->stack_stores += part->stack_stores;
    total->bytes += part->bytes;
}

bool function_has_frame_pointer(const Listing *listing, const FunctionExtent *function) {
    for (size_t i = function->first_line; i < function->code_end; i++)
        if (listing->lines.items[i].traits & TRAIT_SETS_FRAME) return true;
    return false;
}

void summarize_function(Listing *listing, const FunctionExtent *function, Graph graph,
                        size_t first_loop) {
    if (!syntax_is_assembly(listing->syntax)) return;
    /* The function's, and then each loop's. */
    Summary *summaries = arena_new(&listing->arena, Summary, 1 + listing->loops.count - first_loop);
    if (!summaries) return;
    bool has_frame_pointer = function_has_frame_pointer(listing, function);
    for (const Block *block = graph.blocks + graph.first; block < graph.blocks + graph.end;
         block++) {
        Summary *summary =
            &summaries[block->loop == STRATA_NONE ? 0 : 1 + block->loop - first_loop];
        for (uint32_t i = 0; i < block->line_count; i++)
            summary_add_line(summary, listing, &listing->lines.items[block->first_line + i],
                             has_frame_pointer);
    }
    for (size_t i = listing->loops.count; i-- > first_loop;) {
        Loop *loop = &listing->loops.items[i];
        loop->summary = &summaries[1 + i - first_loop];
        add_summary(&summaries[loop->parent == STRATA_NONE ? 0 : 1 + loop->parent - first_loop],
                    loop->summary);
    }
    listing->sections.items[function->section].summary = summaries;
}

static void append_count(Buffer *out, const char *before, uint32_t count, const char *noun) {
    buffer_puts(out, before);
    buffer_decimal(out, count);
    buffer_puts(out, noun);
    if (count != 1) buffer_char(out, 's');
}

bool summary_uses_vectors(const Summary *summary) {
    bool only_moves_scalars = summary->scalar && !summary->packed && summary->vector_bits <= 128;
    return summary->vector_bits && !only_moves_scalars;
}

void summary_describe(const Summary *summary, Buffer *out) {
    append_count(out, "", summary->instructions, " instruction");
    if (summary->bytes) append_count(out, " in ", summary->bytes, " byte");
    if (summary->packed || summary->scalar)
        buffer_printf(out, ", %u packed, %u scalar", summary->packed, summary->scalar);
    if (summary->scalable) buffer_puts(out, ", scalable vectors");
    else if (summary_uses_vectors(summary))
        buffer_printf(out, ", %u-bit vectors", summary->vector_bits);
    if (summary->calls) append_count(out, ", ", summary->calls, " call");
    if (summary->stack_loads) append_count(out, ", ", summary->stack_loads, " stack load");
    if (summary->stack_stores) append_count(out, ", ", summary->stack_stores, " stack store");
}
