/* Answers questions about the labels of assembly text, from the object that was made of it.
 *
 * With gcc's -g, a large unit has hundreds of thousands of labels, too many to index for each
 * view. So the index is a flat hash table, which can be saved and used where it lies. */
#include "inputs/binary/internal.h"

#include "base/hash.h"
#include "symbolize/details.h"

typedef struct {
    uint64_t key; /* 0 in an empty slot */
    uint64_t address;
} LabelSlot;

static uint64_t key_of(Str label) {
    return hash_str(label) | 1;
}

/* Reads the slot that has `key`, or else the empty one that it would take, and returns its offset.
 * A saved table may lie at any alignment, and a damaged one may have no empty slot. */
static size_t probe(Str table, uint64_t key, LabelSlot *slot) {
    size_t count = table.size / sizeof *slot, index = key / 2 % count;
    for (size_t left = count; left--; index = (index + 1) % count) {
        memcpy(slot, table.data + index * sizeof *slot, sizeof *slot);
        if (!slot->key || slot->key == key) break;
    }
    return index * sizeof *slot;
}

static void index_labels(Binary *binary) {
    ObjectSymbolTable tables[MODULE_MAX_SYMBOL_TABLES];
    module_symbol_tables(binary->module, tables);
    SymbolIterator symbols = {.table = &tables[0]};
    ARRAY(LabelSlot) labels = {0};
    bool whole = true;
    for (const ObjectSymbol *symbol; whole && (symbol = symbol_next(&symbols));)
        if (symbol->section && symbol->section->is_code)
            whole = array_push(&labels, (LabelSlot){key_of(str_of(symbol->name)), symbol->address});
    size_t count = labels.count + labels.count / 2 + 1;
    binary->own_labels = whole ? calloc(count, sizeof(LabelSlot)) : NULL;
    if (binary->own_labels) binary->labels = (Str){binary->own_labels, count * sizeof(LabelSlot)};
    else binary->has_gaps = true;
    for (size_t i = 0; binary->own_labels && i < labels.count; i++) {
        LabelSlot found;
        size_t offset = probe(binary->labels, labels.items[i].key, &found);
        memcpy(binary->own_labels + offset, &labels.items[i], sizeof found);
    }
    array_deinit(&labels);
}

Str binary_label_index(Binary *binary) {
    if (once_begin(&binary->labels_once)) {
        if (!binary->labels.size) index_labels(binary);
        once_end(&binary->labels_once);
    }
    return binary->labels;
}

void binary_use_label_index(Binary *binary, Str index) {
    binary->labels = index;
}

static bool find_label(Binary *binary, Str label, uint64_t *address) {
    Str index = binary_label_index(binary);
    LabelSlot slot = {0};
    if (index.size >= sizeof slot) probe(index, key_of(label), &slot);
    *address = slot.address;
    return slot.key == key_of(label);
}

static bool declares_noreturn(void *context, Str function, Str callee) {
    Binary *binary = context;
    uint64_t address;
    return find_label(binary, function, &address) &&
           module_declares_noreturn(binary->module, address, callee);
}

static size_t frames_at_label(void *context, Str label, strata_frame *frames, size_t capacity) {
    Binary *binary = context;
    uint64_t address;
    if (!find_label(binary, label, &address)) return 0;
    Place place = module_find_place(binary->module, address);
    if (!place_is_named(&place)) return 0;
    size_t depth = module_frames(binary->module, &place, address, frames, capacity);
    return MIN(depth, capacity);
}

static void add_origin(void *context, Str label, Listing *listing, uint32_t line) {
    uint64_t address;
    if (find_label(context, label, &address)) binary_add_origin(context, listing, line, address);
}

InlineSource binary_inline_source(Binary *binary) {
    return (InlineSource){frames_at_label, declares_noreturn, add_origin, binary};
}
