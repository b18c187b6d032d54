/* Moves a PDB's symbols from where the linker put them to where they are in a rearranged image. A
 * function keeps the piece that starts at its entry, and each other piece becomes a cold part. */
#include "object/pdb/file.h"
#include "pdb/omap.h"

typedef struct {
    const Pdb *pdb;
    const PdbSymbols *symbols;
    RangeMap owners;     /* the function at each of the linker's addresses */
    ARRAY(Range) pieces; /* in the image, in order; each `value` is a symbol */
} PieceFinder;

static bool map_owners(PieceFinder *finder, Arena *scratch) {
    RangeMapBuilder ranges = {0};
    for (uint32_t i = 0; i < finder->symbols->count; i++) {
        const ObjectSymbol *symbol = &finder->symbols->items[i];
        if (symbol->type == SYMBOL_FUNCTION)
            range_builder_add(&ranges,
                              (Range){symbol->address, symbol->address + symbol->size, .value = i});
    }
    bool built = range_builder_finish(&ranges, scratch, &finder->owners);
    range_builder_deinit(&ranges);
    return built;
}

static bool is_entry(const PieceFinder *finder, Range piece) {
    return piece.start == pdb_to_image(finder->pdb, finder->symbols->items[piece.value].address);
}

/* What the tool added between two stretches of one function, such as a jump, is the function's. */
static bool find_pieces(PieceFinder *finder) {
    uint64_t end = finder->pdb->image_base + UINT32_MAX;
    bool is_open = false;
    for (Range next = {.end = finder->pdb->image_base}; next.end < end;) {
        next = (Range){.start = next.end, .end = end};
        PdbStretch linked = pdb_to_linked(finder->pdb, next.start);
        uint64_t linked_end = UINT64_MAX;
        range_map_limit(&finder->owners, linked.address, &linked_end);
        pdb_limit(next.start, linked, linked_end, &next.end);
        if (linked.address == PDB_NO_ADDRESS) continue;

        next.value = range_map_find(&finder->owners, linked.address);
        if (is_open && array_last(&finder->pieces)->value == next.value && !is_entry(finder, next))
            array_last(&finder->pieces)->end = next.end;
        else if (next.value != RANGE_NONE && !array_push(&finder->pieces, next)) return false;
        is_open = next.value != RANGE_NONE;
        /* Functions that were copied many times over could make a small file a great deal of work.
         */
        if (finder->pieces.count > finder->pdb->to_linked.size + finder->symbols->count) break;
    }
    return true;
}

static int compare_with_piece(const void *key, const void *item) {
    return COMPARE(*(const uint64_t *)key, ((const Range *)item)->start);
}

static void move(const PieceFinder *finder, ObjectSymbol *symbol) {
    if (symbol->type == SYMBOL_SOURCE_FILE) return;
    symbol->address = pdb_to_image(finder->pdb, symbol->address);
    if (symbol->type != SYMBOL_FUNCTION) return;
    const Range *entry = finder->pieces.count
                             ? bsearch(&symbol->address, finder->pieces.items, finder->pieces.count,
                                       sizeof *entry, compare_with_piece)
                             : NULL;
    if (entry) symbol->size = entry->end - entry->start;
    else symbol->address = PDB_NO_ADDRESS;
}

bool pdb_rearrange_symbols(const Pdb *pdb, PdbSymbols *symbols, Arena *arena) {
    Arena scratch = {0};
    PieceFinder finder = {pdb, .symbols = symbols};
    size_t count = symbols->count;
    bool whole = map_owners(&finder, &scratch) && find_pieces(&finder);
    for (size_t i = 0; whole && i < finder.pieces.count; i++) {
        Range piece = finder.pieces.items[i];
        if (is_entry(&finder, piece)) continue;
        ObjectSymbol part = symbols->items[piece.value];
        if (!str_ends_with(str_of(part.name), ".cold"))
            part.name = arena_printf(arena, "%s.cold", part.name);
        part.address = piece.start;
        part.size = piece.end - piece.start;
        part.is_local = true;
        whole = part.name && array_push(symbols, part);
    }
    for (size_t i = 0; whole && i < count; i++) move(&finder, &symbols->items[i]);
    array_deinit(&finder.pieces);
    arena_deinit(&scratch);
    return whole;
}
