#include "stacktrace/locate/load_bias.h"

#include "stacktrace/locate/calls.h"

/* A bias is tried for each page, from each of this many addresses. */
#define MAX_ANCHORS 16
/* The odds against a fit by chance, as a power of 2. A log that names the file needs less. */
#define MARGIN_BITS 10
#define NAMED_MARGIN_BITS 4

typedef struct {
    unsigned inside; /* addresses in the file's code */
    unsigned calls;  /* those of them that follow a call */
    unsigned misses; /* addresses that should be among those, and are not */
} BiasScore;

static bool is_call_site(const LoggedAddress *entry) {
    return entry->kind == FRAME_RETURN || entry->kind == FRAME_IN_CALL;
}

static uint64_t return_address(const LoggedAddress *entry) {
    return entry->address + (entry->kind == FRAME_IN_CALL);
}

static BiasScore score_bias(const BiasEvidence *evidence, uint64_t bias) {
    BiasScore score = {0};
    for (size_t i = 0; i < evidence->stack->count; i++) {
        const LoggedAddress *entry = &evidence->stack->items[i];
        if (entry->module != evidence->module) continue;
        uint64_t address = return_address(entry) - bias;
        const ObjectSection *section =
            object_section_at(evidence->file, address - is_call_site(entry));
        if (!section || !section->is_code) {
            score.misses += section || evidence->module;
            continue;
        }
        score.inside++;
        CallEvidence call =
            is_call_site(entry) ? call_before(evidence->file, address) : CALL_UNKNOWN;
        score.calls += call == CALL_PRESENT;
        score.misses += call == CALL_ABSENT;
    }
    return score;
}

/* A signal puts an address among the return addresses that follows no call. */
static bool has_few_misses(BiasScore score) {
    return score.misses <= 1 + score.calls / 8;
}

bool load_bias_fits(const BiasEvidence *evidence, uint64_t bias) {
    BiasScore score = score_bias(evidence, bias);
    return score.inside && has_few_misses(score);
}

typedef struct {
    uint64_t bias;
    unsigned calls;
    bool has_rival;
    uint64_t pages; /* that the file's code takes */
} BiasSearch;

static void try_anchor(const BiasEvidence *evidence, uint64_t anchor, BiasSearch *search) {
    const ObjectFile *file = evidence->file;
    search->pages = 0;
    for (const ObjectSection *section = file->sections;
         section < file->sections + file->section_count; section++) {
        if (!section->is_code) continue;
        uint64_t first = (anchor - section->address - 1) % (PAGE_OFFSET_MASK + 1) + 1;
        for (uint64_t at = first; at <= section->bytes.size; at += PAGE_OFFSET_MASK + 1) {
            search->pages++;
            uint64_t bias = anchor - (section->address + at);
            if ((search->calls && bias == search->bias) ||
                call_before(file, section->address + at) != CALL_PRESENT)
                continue;
            BiasScore score = score_bias(evidence, bias);
            if (!has_few_misses(score) || score.calls < search->calls) continue;
            *search = (BiasSearch){bias, score.calls, score.calls == search->calls, search->pages};
        }
    }
}

bool infer_load_bias(const BiasEvidence *evidence, uint64_t *bias) {
    BiasSearch search = {0};
    uint64_t pages = 1;
    for (size_t i = 0, anchors = 0; i < evidence->stack->count && anchors < MAX_ANCHORS; i++) {
        const LoggedAddress *entry = &evidence->stack->items[i];
        if (entry->module != evidence->module || !is_call_site(entry)) continue;
        try_anchor(evidence, return_address(entry), &search);
        pages = MAX(pages, search.pages);
        anchors++;
    }
    unsigned needed = evidence->module ? NAMED_MARGIN_BITS : MARGIN_BITS;
    for (; pages > 1; pages /= 2) needed++;
    *bias = search.bias;
    return !search.has_rival && search.calls * call_evidence_bits(evidence->file) >= needed;
}
