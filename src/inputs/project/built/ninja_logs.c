#include "inputs/project/built/ninja_logs.h"

#include "base/text/path.h"

#define OLDEST_LOG_VERSION 5
#define NEWEST_LOG_VERSION 7
#define DEPS_SIGNATURE "# ninjadeps\n"
#define DEPS_VERSION 4
/* In the word that starts a record of .ninja_deps; the other bits are its size. */
#define IS_LIST_OF_HEADERS 0x80000000U

/* START_MS \t END_MS \t TIME_NS \t OUTPUT \t HASH */
static bool read_run(Str line, Str *output, NinjaRun *run) {
    uint64_t start_ms, end_ms;
    if (!str_to_decimal(str_cut(&line, '\t'), &start_ms) ||
        !str_to_decimal(str_cut(&line, '\t'), &end_ms) ||
        !str_to_decimal(str_cut(&line, '\t'), &run->time_ns) || end_ms < start_ms)
        return false;
    run->duration_ns = (end_ms - start_ms) * 1000000;
    *output = str_cut(&line, '\t');
    return output->size && str_consume_hex(&line, &run->command_hash);
}

static bool index_runs(NinjaLogs *logs) {
    Str rest = buffer_view(&logs->log), line;
    uint64_t version;
    if (!str_next_line(&rest, &line) || !str_consume(&line, "# ninja log v") ||
        !str_to_decimal(line, &version) || version < OLDEST_LOG_VERSION ||
        version > NEWEST_LOG_VERSION)
        return true;
    logs->version = (unsigned)version;
    for (Str output; str_next_line(&rest, &line);) {
        if (!read_run(line, &output, &(NinjaRun){0})) continue;
        MapValue *slot = str_map_insert(&logs->runs, output, NULL);
        if (!slot) return false;
        slot->number = (size_t)(line.data - logs->log.data);
    }
    return true;
}

static Cursor deps_from(const NinjaLogs *logs, size_t offset) {
    Str rest = str_skip(buffer_view(&logs->deps), offset);
    return cursor_over(rest.data, rest.size, HOST_IS_BIG_ENDIAN);
}

/* A path, padded with NULs to a whole word, and then the complement of its ID. Empty if that is not
 * the next ID, as when two ninjas wrote at once. */
static Str read_path(Cursor record, size_t next_id) {
    Cursor text = cursor_take(&record, cursor_left(&record) - sizeof(uint32_t));
    Str path = {(const char *)text.at, cursor_left(&text)};
    return (uint32_t)~cursor_u32(&record) == next_id ? str_cut(&path, '\0') : (Str){0};
}

static bool index_headers(NinjaLogs *logs) {
    Cursor cursor = deps_from(logs, strlen(DEPS_SIGNATURE));
    if (!str_starts_with(buffer_view(&logs->deps), DEPS_SIGNATURE) ||
        cursor_u32(&cursor) != DEPS_VERSION)
        return true;
    while (cursor_left(&cursor)) {
        size_t offset = logs->deps.size - cursor_left(&cursor);
        uint32_t head = cursor_u32(&cursor);
        Cursor record = cursor_take(&cursor, head & ~IS_LIST_OF_HEADERS);
        if (record.failed) break;
        if (head & IS_LIST_OF_HEADERS) {
            MapValue *slot = map_insert(&logs->headers, cursor_u32(&record), NULL);
            if (!slot) return false;
            slot->number = offset;
            continue;
        }
        Str path = read_path(record, logs->paths.count);
        if (!path.size) break;
        MapValue *id = str_map_insert(&logs->path_ids, path, NULL);
        if (!id || !array_push(&logs->paths, path)) return false;
        id->number = logs->paths.count - 1;
    }
    return true;
}

bool ninja_logs_index(NinjaLogs *logs) {
    return index_runs(logs) && index_headers(logs);
}

void ninja_logs_deinit(NinjaLogs *logs) {
    buffer_deinit(&logs->log);
    buffer_deinit(&logs->deps);
    str_map_deinit(&logs->runs);
    str_map_deinit(&logs->path_ids);
    array_deinit(&logs->paths);
    map_deinit(&logs->headers);
}

bool ninja_logs_find_run(const NinjaLogs *logs, Str output, NinjaRun *run) {
    const MapValue *offset = str_map_find(&logs->runs, output);
    return offset && read_run(str_skip(buffer_view(&logs->log), offset->number), &output, run);
}

/* OUTPUT_ID, TIME_LOW, TIME_HIGH, HEADER_ID... */
bool ninja_logs_add_headers(const NinjaLogs *logs, Str output, const char *folder, Words *headers,
                            uint64_t *output_ns, Arena *arena) {
    const MapValue *id = str_map_find(&logs->path_ids, output);
    const MapValue *offset = id ? map_find(&logs->headers, id->number) : NULL;
    if (!offset) return false;
    Cursor cursor = deps_from(logs, offset->number);
    Cursor record = cursor_take(&cursor, cursor_u32(&cursor) & ~IS_LIST_OF_HEADERS);
    cursor_u32(&record);
    *output_ns = cursor_u32(&record);
    *output_ns |= (uint64_t)cursor_u32(&record) << 32;
    while (cursor_left(&record)) {
        uint32_t header = cursor_u32(&record);
        if (header >= logs->paths.count) return false;
        words_add(headers, path_join(arena, str_of(folder), logs->paths.items[header]));
    }
    return !record.failed;
}
