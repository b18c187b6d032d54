/* Reads a saved index in place, checking each page the first time that it is used. */
#include "symbolize/index/index.h"

/* The most bytes that LEB128 takes for 64 bits, and for 32. */
#define WIDE_NUMBER 10
#define NUMBER 5
#define MAX_RECORD_SIZE (6 * NUMBER + WIDE_NUMBER)
#define MAX_BLOCK_SIZE (1 + INDEX_ROWS_PER_BLOCK * (WIDE_NUMBER + FIELD_COUNT * NUMBER))

static bool split_into_parts(SavedIndex *index, Digest key) {
    IndexHeader header;
    Str content = index->entry.content;
    if (content.size < sizeof header) return false;
    memcpy(&header, content.data, sizeof header);
    if (header.checksum != index_header_checksum(&header) || !digest_equal(header.key, key))
        return false;

    Str rest = str_skip(content, sizeof header);
    index->body = str_take(rest, header.part_ends[PART_COUNT - 1]);
    index->checksums = index->body.data + index->body.size;
    for (size_t i = 0, start = 0; i < PART_COUNT; start = header.part_ends[i++])
        index->parts[i] = str_skip(str_take(index->body, header.part_ends[i]), start);
    size_t page_count = align_up(index->body.size, INDEX_PAGE_SIZE) / INDEX_PAGE_SIZE;
    return rest.size - index->body.size == page_count * sizeof(uint64_t) &&
           index->parts[PART_STARTS].size == 2 * index->parts[PART_BLOCKS].size &&
           (index->page_is_sound = calloc(page_count + 1, sizeof *index->page_is_sound));
}

bool saved_index_init(SavedIndex *index, Digest key) {
    *index = (SavedIndex){0};
    Cache cache;
    cache_init(&cache);
    if (!cache_entry_init(&index->entry, &cache, &INDEX_CACHE_KIND, key)) return false;
    if (split_into_parts(index, key)) return true;
    saved_index_deinit(index);
    return false;
}

void saved_index_deinit(SavedIndex *index) {
    cache_entry_deinit(&index->entry);
    free((void *)index->page_is_sound);
    *index = (SavedIndex){0};
}

/* Like a cursor, a reader remembers that something failed. */
typedef struct {
    SavedIndex *index;
    bool failed;
} IndexReader;

static bool check_page(SavedIndex *index, size_t page) {
    uint64_t expected;
    memcpy(&expected, index->checksums + page * sizeof expected, sizeof expected);
    Str bytes = str_take(str_skip(index->body, page * INDEX_PAGE_SIZE), INDEX_PAGE_SIZE);
    if (hash_str(bytes) != expected) return false;
    atomic_store_explicit(&index->page_is_sound[page], true, memory_order_relaxed);
    return true;
}

/* Up to `size` bytes from `offset` in a part, checked. Empty if there are none. */
static Str read_bytes(IndexReader *reader, IndexPart part, uint64_t offset, size_t size) {
    SavedIndex *index = reader->index;
    Str bytes = str_take(str_skip(index->parts[part], offset), size);
    reader->failed |= bytes.size == 0;
    if (reader->failed) return (Str){0};
    size_t start = (size_t)(bytes.data - index->body.data);
    for (size_t page = start / INDEX_PAGE_SIZE; page * INDEX_PAGE_SIZE < start + bytes.size; page++)
        reader->failed |= !index->page_is_sound[page] && !check_page(index, page);
    return reader->failed ? (Str){0} : bytes;
}

ALWAYS_INLINE void read_item(IndexReader *reader, IndexPart part, uint64_t number, void *item,
                             size_t size) {
    Str bytes = read_bytes(reader, part, number * size, size);
    reader->failed |= bytes.size != size;
    if (reader->failed) memset(item, 0, size);
    else memcpy(item, bytes.data, size);
}

static const char *read_text(IndexReader *reader, uint32_t offset) {
    for (size_t size = 256; offset && !reader->failed; size *= 8) {
        Str bytes = read_bytes(reader, PART_TEXTS, offset, size);
        if (str_find_char(bytes, '\0') != STR_NONE) return bytes.data;
        reader->failed |= bytes.size < size;
    }
    return NULL;
}

static const char *read_file(IndexReader *reader, uint64_t number) {
    uint32_t text = 0;
    if (number) read_item(reader, PART_FILES, number, &text, sizeof text);
    return read_text(reader, text);
}

static Cursor read_record(IndexReader *reader, uint32_t offset, size_t most) {
    Str bytes = read_bytes(reader, PART_RECORDS, offset, most);
    return cursor_over(bytes.data, bytes.size, false);
}

/* Returns the caller's offset, or 0. */
static uint32_t read_scope(IndexReader *reader, uint32_t offset, Scope *scope) {
    Cursor cursor = read_record(reader, offset, MAX_RECORD_SIZE);
    uint32_t distance = (uint32_t)cursor_uleb(&cursor);
    IndexFunction function;
    read_item(reader, PART_FUNCTIONS, cursor_uleb(&cursor), &function, sizeof function);
    *scope = (Scope){.name = read_text(reader, function.name),
                     .declaration_file = read_file(reader, function.file),
                     .declaration_line = function.line};
    if (distance) {
        scope->call_file = read_file(reader, cursor_uleb(&cursor));
        scope->call_line = (uint32_t)cursor_uleb(&cursor);
        scope->call_column = (uint32_t)cursor_uleb(&cursor);
        scope->call_discriminator = (uint32_t)cursor_uleb(&cursor);
    } else {
        scope->address = cursor_uleb(&cursor);
    }
    reader->failed |= cursor.failed;
    return distance ? offset - distance : 0;
}

bool saved_index_place(SavedIndex *index, const IndexRow *row, Scope scopes[STRATA_MAX_FRAMES],
                       Place *place) {
    IndexReader reader = {index, false};
    *place = (Place){.file = read_file(&reader, row->fields[FIELD_FILE]),
                     .line = row->fields[FIELD_LINE],
                     .column = row->fields[FIELD_COLUMN],
                     .discriminator = row->fields[FIELD_DISCRIMINATOR]};
    if (row->fields[FIELD_SYMBOL]) {
        Cursor cursor = read_record(&reader, row->fields[FIELD_SYMBOL], MAX_RECORD_SIZE);
        place->symbol = read_text(&reader, (uint32_t)cursor_uleb(&cursor));
        place->symbol_address = cursor_uleb(&cursor);
    }
    const Scope **link = &place->scope;
    uint32_t offset = row->fields[FIELD_SCOPE];
    for (Scope *scope = scopes; offset && scope < scopes + STRATA_MAX_FRAMES; scope++) {
        offset = read_scope(&reader, offset, scope);
        *link = scope;
        link = &scope->caller;
    }
    return !reader.failed && offset == 0;
}

/* Finds the block that covers an address. The binary search skips the checksums; only the two
 * entries that prove its result are checked. */
static uint32_t find_block(IndexReader *reader, uint64_t address, uint64_t *start) {
    Str starts = reader->index->parts[PART_STARTS];
    size_t count = starts.size / sizeof(uint64_t);
    size_t passed = count_at_or_below((const uint64_t *)starts.data, count, address);
    uint64_t next = UINT64_MAX;
    uint32_t block;
    read_item(reader, PART_STARTS, passed - 1, start, sizeof *start);
    if (passed < count) read_item(reader, PART_STARTS, passed, &next, sizeof next);
    read_item(reader, PART_BLOCKS, passed - 1, &block, sizeof block);
    reader->failed |= address < *start || address >= next || block == INDEX_DEFERRED;
    return block;
}

static bool find_row(SavedIndex *index, uint64_t address, IndexRow *row) {
    IndexReader reader = {index, false};
    uint64_t at;
    uint32_t block = find_block(&reader, address, &at);
    Cursor cursor = read_record(&reader, block, MAX_BLOCK_SIZE);
    *row = (IndexRow){0};
    for (uint8_t left = cursor_u8(&cursor); left; left--) {
        uint64_t head = cursor_uleb(&cursor);
        at += head >> FIELD_COUNT;
        if (at > address) break;
        for (unsigned changed = head & ((1U << FIELD_COUNT) - 1); changed; changed &= changed - 1)
            row->fields[__builtin_ctz(changed)] += unzigzag((uint32_t)cursor_uleb(&cursor));
    }
    if (row->fields[FIELD_SCOPE]) row->fields[FIELD_SCOPE] = block - row->fields[FIELD_SCOPE];
    if (row->fields[FIELD_SYMBOL]) row->fields[FIELD_SYMBOL] = block - row->fields[FIELD_SYMBOL];
    return !reader.failed && !cursor.failed;
}

bool saved_index_find(SavedIndex *index, uint64_t address, IndexRow *row, bool *is_named) {
    Scope scopes[STRATA_MAX_FRAMES];
    Place place;
    if (!find_row(index, address, row) || !saved_index_place(index, row, scopes, &place))
        return false;
    *is_named = place_is_named(&place);
    return true;
}
