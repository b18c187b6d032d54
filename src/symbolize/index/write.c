/* Walks a module, joins what the workers encoded, and puts it in the cache. */
#include "base/system/parallel.h"
#include "symbolize/index/encode.h"
#include "symbolize/internal.h"

typedef struct {
    IndexEncoder encoders[MAX_WORKERS];
    IndexTables tables;
    Buffer starts, blocks, checksums;
    ARRAY(Str) pieces; /* of the file, in order */
    IndexHeader header;
} IndexWriter;

static void visit(void *context, unsigned worker, uint64_t start, uint64_t end,
                  const Place *place) {
    index_encoder_add(&((IndexWriter *)context)->encoders[worker], start, end, place);
}

static void end_unit(void *context, unsigned worker, bool is_whole) {
    index_encoder_end_unit(&((IndexWriter *)context)->encoders[worker], is_whole);
}

static bool merge_blocks(IndexWriter *writer) {
    ARRAY(Range) all = {0};
    uint64_t base = 0;
    bool merged = true;
    for (IndexEncoder *encoder = writer->encoders; encoder < writer->encoders + MAX_WORKERS;
         encoder++) {
        merged &= !encoder->failed && !encoder->records.failed;
        for (size_t i = 0; merged && i < encoder->blocks.count; i++) {
            Range block = encoder->blocks.items[i];
            if (block.value != INDEX_DEFERRED) block.value += (uint32_t)base;
            merged = array_push(&all, block);
        }
        base += encoder->records.size;
    }
    merged = merged && array_reserve(&all, all.count);
    if (merged && all.count) ranges_sort(all.items, all.items + all.count, all.count);
    for (size_t i = 0; merged && i < all.count; i++) {
        buffer_bytes(&writer->starts, &all.items[i].start, sizeof all.items[i].start);
        buffer_bytes(&writer->blocks, &all.items[i].value, sizeof all.items[i].value);
    }
    array_deinit(&all);
    return merged;
}

static bool add_piece(IndexWriter *writer, IndexPart part, const Buffer *piece) {
    for (IndexPart later = part; later < PART_COUNT; later++)
        writer->header.part_ends[later] += piece->size;
    return !piece->failed && array_push(&writer->pieces, buffer_view(piece));
}

/* Computes the checksum of each page of the joined pieces. A page may span several pieces. */
static void sum_pages(IndexWriter *writer, const Str *pieces, size_t count) {
    char page[INDEX_PAGE_SIZE];
    size_t filled = 0;
    for (size_t i = 0; i <= count; i++) {
        Str rest = i < count ? pieces[i] : (Str){0};
        while (rest.size || (i == count && filled)) {
            Str part = str_take(rest, sizeof page - filled);
            if (part.size) memcpy(page + filled, part.data, part.size);
            filled += part.size;
            rest = str_skip(rest, part.size);
            if (filled < sizeof page && i < count) break;
            uint64_t checksum = hash_bytes(page, filled);
            buffer_bytes(&writer->checksums, &checksum, sizeof checksum);
            filled = 0;
        }
    }
}

static bool assemble(IndexWriter *writer) {
    const IndexTables *tables = &writer->tables;
    bool whole =
        !tables->failed && merge_blocks(writer) &&
        array_push(&writer->pieces, (Str){(char *)&writer->header, sizeof writer->header}) &&
        add_piece(writer, PART_STARTS, &writer->starts) &&
        add_piece(writer, PART_BLOCKS, &writer->blocks) &&
        add_piece(writer, PART_FILES, &tables->files) &&
        add_piece(writer, PART_FUNCTIONS, &tables->functions) &&
        add_piece(writer, PART_TEXTS, &tables->texts);
    for (size_t i = 0; whole && i < MAX_WORKERS; i++)
        whole = add_piece(writer, PART_RECORDS, &writer->encoders[i].records);
    if (!whole) return false;
    sum_pages(writer, writer->pieces.items + 1, writer->pieces.count - 1);
    writer->header.checksum = index_header_checksum(&writer->header);
    return !writer->checksums.failed &&
           array_push(&writer->pieces, buffer_view(&writer->checksums));
}

static bool write_index(IndexWriter *writer, Module *module, const Task *task,
                        strata_index_info *info, Error *error) {
    ModuleWalker walker = {writer, visit, end_unit};
    if (!module_walk(module, &walker, task, error)) return false;
    writer->header.key = module_index_key(module);
    if (!assemble(writer) || symbolizer_ran_out_of_memory(module->symbolizer))
        return FAIL_NO_MEMORY(error);
    uint64_t body_size = writer->header.part_ends[PART_COUNT - 1];
    if (body_size >= INDEX_DEFERRED)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: its index would be over the limit of 4 GiB",
                    module->path);

    Cache cache;
    cache_init(&cache);
    if (!cache_write(&cache, &INDEX_CACHE_KIND, writer->header.key, writer->pieces.items,
                     writer->pieces.count, error))
        return false;
    if (info) {
        info->bytes = sizeof writer->header + body_size + writer->checksums.size;
        cache_path(&cache, &INDEX_CACHE_KIND, writer->header.key, info->path);
    }
    return true;
}

bool strata_symbolizer_save_index(strata_symbolizer *symbolizer, const char *library,
                                  const strata_task *task, strata_index_info *info,
                                  strata_error *error) {
    Module *module = symbolizer_module(symbolizer, library, error);
    if (!module) return false;
    IndexWriter *writer = aligned_alloc(_Alignof(IndexWriter), sizeof *writer);
    if (!writer) return FAIL_NO_MEMORY(error);
    memset(writer, 0, sizeof *writer);
    index_tables_init(&writer->tables);
    for (size_t i = 0; i < MAX_WORKERS; i++) writer->encoders[i].tables = &writer->tables;

    bool saved = write_index(writer, module, task, info, error);
    if (saved && !module_has_debug_info(module))
        task_warn(task, "%s: no debug information was found; only its symbols are indexed",
                  library);

    for (size_t i = 0; i < MAX_WORKERS; i++) index_encoder_deinit(&writer->encoders[i]);
    index_tables_deinit(&writer->tables);
    buffer_deinit(&writer->starts);
    buffer_deinit(&writer->blocks);
    buffer_deinit(&writer->checksums);
    array_deinit(&writer->pieces);
    free(writer);
    return saved;
}
