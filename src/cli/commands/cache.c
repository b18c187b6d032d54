/* `strata cache`: shows what the cache folder holds, or clears it. */
#include "cache/cache.h"
#include "base/text/escape.h"
#include "base/text/json.h"
#include "cli/output.h"
#include "cli/report.h"

#include <inttypes.h>

static void print_size(Buffer *out, uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < COUNT_OF(units); unit++) size /= 1024;
    buffer_printf(out, "%.*f %s", unit > 0, size, units[unit]);
}

static void print_row(Buffer *out, const char *label, const CacheUsage *usage) {
    buffer_printf(out, "%-9s %" PRIu64 " %s, ", label, usage->entries,
                  usage->entries == 1 ? "entry" : "entries");
    print_size(out, usage->bytes);
    buffer_char(out, '\n');
}

static CacheUsage total_of(const CacheUsages *usages) {
    CacheUsage total = {0};
    for (size_t i = 0; i < usages->count; i++) {
        total.entries += usages->items[i].entries;
        total.bytes += usages->items[i].bytes;
    }
    return total;
}

static void print_text(Buffer *out, const Cache *cache, const CacheUsages *usages, bool cleared) {
    buffer_puts(out, "folder    ");
    escape_terminal(out, str_of(cache->folder[0] ? cache->folder : "none; set STRATA_CACHE"));
    buffer_puts(out, "\nlimit     ");
    print_size(out, cache->limit);
    buffer_char(out, '\n');
    for (size_t i = 0; i < usages->count; i++)
        print_row(out, usages->items[i].kind, &usages->items[i]);
    CacheUsage total = total_of(usages);
    print_row(out, cleared ? "removed" : "total", &total);
}

static void print_json_usage(Buffer *out, const CacheUsage *usage) {
    json_put_number(out, "entries", usage->entries);
    json_put_number(out, "bytes", usage->bytes);
}

static void print_json(Buffer *out, const Cache *cache, const CacheUsages *usages, bool cleared) {
    CacheUsage total = total_of(usages);
    buffer_char(out, '{');
    json_put_text_or_null(out, "folder", cache->folder[0] ? cache->folder : NULL);
    json_put_number(out, "limit", cache->limit);
    json_put_bool(out, "cleared", cleared);
    print_json_usage(out, &total);
    json_open(out, "kinds", '[');
    for (size_t i = 0; i < usages->count; i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "kind", usages->items[i].kind);
        print_json_usage(out, &usages->items[i]);
        buffer_char(out, '}');
    }
    buffer_puts(out, "]}\n");
}

static int run(const Arguments *arguments) {
    Cache cache;
    cache_init(&cache);
    if (cache.limit_is_malformed)
        report_warning("STRATA_CACHE_LIMIT is not a size such as 500M or 2G, and is ignored");
    bool clear = arguments_has(arguments, "clear");
    CacheUsages usages = {0};
    Error error = {0};
    Buffer out = {0};
    bool done = cache_measure(&cache, &usages, &error) && (!clear || cache_clear(&cache, &error));
    if (done)
        (arguments_has(arguments, "json") ? print_json : print_text)(&out, &cache, &usages, clear);
    array_deinit(&usages);
    return done ? output_finish(&out, EXIT_OK) : report_failure(&error);
}

static const Option options[] = {
    {"clear", NULL, "remove every entry; other files in the folder are left alone"},
    {0},
};

const Command cache_command = {
    .name = "cache",
    .usage = "",
    .summary = "Show or clear the cache of compiled units and saved indexes",
    .description =
        "The folder is $STRATA_CACHE, else $XDG_CACHE_HOME/strata, else ~/.cache/strata.\n"
        "$STRATA_CACHE_LIMIT sets its size, such as 500M; the default is 4G.",
    .example = "strata cache --clear",
    .options = {options},
    .run = run,
};
