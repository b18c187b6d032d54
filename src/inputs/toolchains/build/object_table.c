#include "inputs/toolchains/build/object_table.h"

#include "inputs/toolchains/build/functions.h"

/* An entry is a digest of the table, and then the table. */
static const CacheKind table_kind = {"functions", 1};

/* A project's own object goes by the version of its file, so that a hit reads none of it. */
static Digest key_of(const Build *build, const ObjectFile *object) {
    Digest key = {0};
    digest_add_str(&key, STR(STRATA_VERSION));
    digest_add_number(&key, FUNCTION_TABLE_VERSION);
    digest_add_str(&key, str_of(build->unit->folder));
    if (build->built) digest_add(&key, &object->mapping.identity, sizeof(FileIdentity));
    else digest_add_str(&key, object->image);
    return key;
}

static Digest digest_of(Str table) {
    Digest digest = {0};
    digest_add_str(&digest, table);
    return digest;
}

static bool read_cached(const Cache *cache, Digest key, Buffer *table) {
    CacheEntry entry;
    if (!cache_entry_init(&entry, cache, &table_kind, key)) return false;
    Str content = str_skip(entry.content, sizeof(Digest));
    Digest digest = digest_of(content);
    bool is_whole = str_equal(str_take(entry.content, sizeof digest),
                              (Str){(const char *)&digest, sizeof digest});
    if (is_whole) buffer_str(table, content);
    cache_entry_deinit(&entry);
    return is_whole;
}

static void write_cached(const Cache *cache, Digest key, Str table) {
    Digest digest = digest_of(table);
    Str pieces[] = {{(const char *)&digest, sizeof digest}, table};
    cache_write(cache, &table_kind, key, pieces, COUNT_OF(pieces), NULL);
}

bool object_table_load(Build *build, Error *error) {
    if (build->has_object_table) return true;
    Binary *object = build_require_object(build, error);
    if (!object) return false;
    const Cache *cache = &build->request->session->cache;
    Digest key = key_of(build, binary_file(object));
    Buffer *table = &build->object_table;
    table->size = 0;
    bool is_cached = read_cached(cache, key, table);
    if (!is_cached && !tabulate_functions(build, NULL, object, table, error)) return false;
    if (table->failed || build->arena.failed) return FAIL_NO_MEMORY(error);
    if (!is_cached) write_cached(cache, key, buffer_view(table));
    build->has_object_table = true;
    return true;
}
