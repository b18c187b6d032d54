#include "inputs/toolchains/views/records.h"

typedef struct {
    Records first, *last;
} Chain;

static Str key_of(Str symbol) {
    return str_cut(&symbol, '.');
}

static bool add_record(StrMap *index, Str symbol, Str text, Arena *arena) {
    MapValue *slot = str_map_insert(index, key_of(symbol), NULL);
    if (!slot) return false;
    Chain *chain = slot->pointer;
    if (!chain) {
        chain = slot->pointer = arena_new(arena, Chain, 1);
        if (chain) *chain = (Chain){{text, NULL}, &chain->first};
        return chain != NULL;
    }
    Records *last = chain->last;
    if (last->text.data + last->text.size == text.data) {
        last->text.size += text.size;
        return true;
    }
    last->next = arena_copy(arena, (&(Records){text, NULL}), 1);
    if (last->next) chain->last = last->next;
    return last->next != NULL;
}

const Records *records_find(StrMap *index, Str dump, RecordCutter *cut, Str symbol, Arena *arena) {
    for (bool is_new = index->count == 0; is_new && dump.size && !arena->failed;) {
        Str about, text = cut(&dump, &about);
        arena->failed |= !add_record(index, about, text, arena);
    }
    const MapValue *slot = arena->failed ? NULL : str_map_find(index, key_of(symbol));
    return slot ? &((Chain *)slot->pointer)->first : NULL;
}
