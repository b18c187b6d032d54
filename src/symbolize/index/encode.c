#include "symbolize/index/encode.h"

static void forget_unit(IndexEncoder *encoder) {
    map_deinit(&encoder->scope_offsets);
    map_deinit(&encoder->symbol_offsets);
    map_deinit(&encoder->file_numbers);
    map_deinit(&encoder->function_numbers);
}

void index_encoder_deinit(IndexEncoder *encoder) {
    forget_unit(encoder);
    buffer_deinit(&encoder->records);
    array_deinit(&encoder->blocks);
}

static void put_number(IndexEncoder *encoder, uint64_t number) {
    for (; number >= 0x80; number >>= 7) buffer_char(&encoder->records, (char)(number | 0x80));
    buffer_char(&encoder->records, (char)number);
}

/* Offset 0 means none, so no record may have it. */
static uint32_t begin_record(IndexEncoder *encoder) {
    if (encoder->records.size == 0) put_number(encoder, 0);
    return (uint32_t)encoder->records.size;
}

static uint32_t recall(const Map *map, uint64_t key) {
    const MapValue *known = map_find(map, key);
    return known ? (uint32_t)known->number : 0;
}

static uint32_t remember(IndexEncoder *encoder, Map *map, uint64_t key, uint32_t number) {
    MapValue *slot = map_insert(map, key, NULL);
    if (slot) slot->number = number;
    else encoder->failed = true;
    return number;
}

static uint32_t file_number(IndexEncoder *encoder, const char *path) {
    uint32_t known = recall(&encoder->file_numbers, (uintptr_t)path);
    if (known || !path) return known;
    return remember(encoder, &encoder->file_numbers, (uintptr_t)path,
                    index_tables_file(encoder->tables, path));
}

/* A unit inlines one function many times over; this spares asking the shared tables each time. */
static uint32_t function_number(IndexEncoder *encoder, const Scope *scope) {
    uint32_t file = file_number(encoder, scope->declaration_file);
    struct {
        const char *name;
        uint32_t file, line;
    } identity = {scope->name, file, scope->declaration_line};
    uint64_t key = hash_bytes(&identity, sizeof identity);
    uint32_t known = recall(&encoder->function_numbers, key);
    if (known) return known;
    return remember(encoder, &encoder->function_numbers, key,
                    index_tables_function(encoder->tables, scope, file));
}

/* Recursion is bounded by STRATA_MAX_FRAMES. */
static uint32_t scope_offset(IndexEncoder *encoder, const Scope *scope) {
    if (!scope) return 0;
    uint32_t known = recall(&encoder->scope_offsets, (uintptr_t)scope);
    if (known) return known;

    uint32_t caller = scope_offset(encoder, scope->caller);
    uint32_t offset = begin_record(encoder);
    put_number(encoder, caller ? offset - caller : 0);
    put_number(encoder, function_number(encoder, scope));
    if (caller) {
        put_number(encoder, file_number(encoder, scope->call_file));
        put_number(encoder, scope->call_line);
        put_number(encoder, scope->call_column);
        put_number(encoder, scope->call_discriminator);
    } else {
        put_number(encoder, scope->address);
    }
    return remember(encoder, &encoder->scope_offsets, (uintptr_t)scope, offset);
}

static uint32_t symbol_offset(IndexEncoder *encoder, const Place *place) {
    if (!place->symbol) return 0;
    uint32_t known = recall(&encoder->symbol_offsets, place->symbol_address);
    if (known) return known;
    uint32_t offset = begin_record(encoder);
    put_number(encoder, index_tables_text(encoder->tables, place->symbol));
    put_number(encoder, place->symbol_address);
    return remember(encoder, &encoder->symbol_offsets, place->symbol_address, offset);
}

static void put_row(IndexEncoder *encoder, uint64_t step, const IndexRow *row,
                    const IndexRow *previous) {
    uint64_t changed = 0;
    for (unsigned field = 0; field < FIELD_COUNT; field++)
        changed |= (uint64_t)(row->fields[field] != previous->fields[field]) << field;
    put_number(encoder, step << FIELD_COUNT | changed);
    for (; changed; changed &= changed - 1) {
        int field = __builtin_ctzll(changed);
        put_number(encoder, zigzag(row->fields[field] - previous->fields[field]));
    }
}

static void flush_block(IndexEncoder *encoder) {
    if (encoder->row_count == 0) return;
    uint32_t offset = begin_record(encoder);
    encoder->failed |=
        !array_push(&encoder->blocks, (Range){.start = encoder->addresses[0], .value = offset});
    put_number(encoder, encoder->row_count);
    IndexRow previous = {0};
    for (size_t i = 0; i < encoder->row_count; i++) {
        IndexRow row = encoder->rows[i];
        if (row.fields[FIELD_SCOPE]) row.fields[FIELD_SCOPE] = offset - row.fields[FIELD_SCOPE];
        if (row.fields[FIELD_SYMBOL]) row.fields[FIELD_SYMBOL] = offset - row.fields[FIELD_SYMBOL];
        put_row(encoder, i ? encoder->addresses[i] - encoder->addresses[i - 1] : 0, &row,
                &previous);
        previous = row;
    }
    encoder->row_count = 0;
}

/* Neighbours mostly share their scope and file, which then need no look-up. */
static void update_row(IndexEncoder *encoder, const Place *place) {
    uint32_t *fields = encoder->row.fields;
    const Place *previous = &encoder->previous;
    if (place->scope != previous->scope) fields[FIELD_SCOPE] = scope_offset(encoder, place->scope);
    if (place->file != previous->file) fields[FIELD_FILE] = file_number(encoder, place->file);
    if (place->symbol != previous->symbol || place->symbol_address != previous->symbol_address)
        fields[FIELD_SYMBOL] = symbol_offset(encoder, place);
    fields[FIELD_LINE] = place->line;
    fields[FIELD_COLUMN] = place->column;
    fields[FIELD_DISCRIMINATOR] = place->discriminator;
    encoder->previous = *place;
}

void index_encoder_add(IndexEncoder *encoder, uint64_t start, uint64_t end, const Place *place) {
    update_row(encoder, place);
    const IndexRow *last = encoder->row_count ? &encoder->rows[encoder->row_count - 1] : NULL;
    /* A gap in the addresses ends the block: the code in it is another unit's, and has a block of
     * its own. */
    bool adjoins = last && start == encoder->end &&
                   start - encoder->addresses[encoder->row_count - 1] <= UINT32_MAX;
    encoder->end = end;
    if (adjoins && memcmp(last, &encoder->row, sizeof *last) == 0) return;
    if (!adjoins || encoder->row_count == INDEX_ROWS_PER_BLOCK) flush_block(encoder);
    encoder->addresses[encoder->row_count] = start;
    encoder->rows[encoder->row_count++] = encoder->row;
}

void index_encoder_end_unit(IndexEncoder *encoder, bool is_whole) {
    flush_block(encoder);
    for (size_t i = encoder->unit_first_block; !is_whole && i < encoder->blocks.count; i++)
        encoder->blocks.items[i].value = INDEX_DEFERRED;
    encoder->unit_first_block = encoder->blocks.count;
    forget_unit(encoder);
}
