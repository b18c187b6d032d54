/* One worker's share of an index: the records and blocks of the units that it walks. Records refer
 * to each other by distance, so the shares need only be joined. */
#pragma once

#include "symbolize/index/tables.h"
#include "symbolize/module.h"

typedef struct {
    _Alignas(64) IndexTables *tables;
    Buffer records;
    ARRAY(Range) blocks; /* `value` is where the block is in `records` */
    bool failed;

    /* For the unit being walked. The maps are by address in memory. */
    size_t unit_first_block;
    Map scope_offsets, symbol_offsets, file_numbers, function_numbers;
    Place previous;
    IndexRow row;

    /* The block being filled. */
    uint64_t addresses[INDEX_ROWS_PER_BLOCK], end;
    IndexRow rows[INDEX_ROWS_PER_BLOCK];
    size_t row_count;
} IndexEncoder;

void index_encoder_deinit(IndexEncoder *encoder);

void index_encoder_add(IndexEncoder *encoder, uint64_t start, uint64_t end, const Place *place);
void index_encoder_end_unit(IndexEncoder *encoder, bool is_whole);
