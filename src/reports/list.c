/* A list of functions as a table, and as JSON. */
#include "base/sized.h"
#include "base/text/json.h"
#include "base/text/path.h"
#include "inputs/function.h"
#include "inspect/input.h"
#include "render/palette.h"
#include "render/place.h"
#include "render/render.h"

/* A few long names would push every other row's columns off the screen. */
#define MAX_NAME_COLUMN 56
/* In a table with such names, a longer path loses its first folders. */
#define MAX_PATH_WIDTH 24
/* There, too, a row names fewer of a function's hosts rather than pass this. */
#define MAX_ROW_WIDTH 160

/* The parts of the table, in order. */
typedef enum { GROUP_OWN, GROUP_OTHER, GROUP_SUMMED_UP, GROUP_COUNT } FunctionGroup;

typedef struct {
    Renderer renderer;
    ARRAY(size_t) groups[GROUP_COUNT]; /* of indexes in the list */
    strata_function_order order;
    bool full_names;
    bool has_library; /* if so, a function with no file is as likely the library's as the user's */
    /* With names too long for a column, the numbers go before them. */
    bool numbers_lead;
    size_t name_width, size_width, unit_width, address_digits;
    const char *folder;
    Map system_files; /* whether each is one, by the list's one copy of its path */
    Buffer scratch;
} FunctionColumns;

static bool is_systems(FunctionColumns *table, const char *file) {
    bool is_new;
    MapValue *known = map_insert(&table->system_files, (uintptr_t)file, &is_new);
    table->scratch.failed |= !known;
    if (known && is_new) known->number = path_is_system_source(str_of(file));
    return known && known->number;
}

/* The user's own functions come first only in a list by name. */
static FunctionGroup group_of(FunctionColumns *table, const strata_function *function) {
    FunctionGroup other = table->order == STRATA_ORDER_NAME ? GROUP_OTHER : GROUP_OWN;
    if (!function->file) return table->has_library ? other : GROUP_OWN;
    if (!is_systems(table, function->file)) return GROUP_OWN;
    bool is_inlined = function->absence_kind == STRATA_ABSENCE_INLINED;
    return is_inlined && !table->renderer.options.whole ? GROUP_SUMMED_UP : other;
}

static bool is_in_bytes(const FunctionColumns *table, const strata_function *function) {
    if (table->order == STRATA_ORDER_SIZE && function->bytes) return true;
    return function->instructions == 0 && (function->bytes || function->address);
}

static uint64_t size_of(const FunctionColumns *table, const strata_function *function) {
    return is_in_bytes(table, function) ? function->bytes : function->instructions;
}

static size_t count_digits(uint64_t number) {
    size_t count = 1;
    for (; number >= 10; number /= 10) count++;
    return count;
}

static const char *unit_of(const FunctionColumns *table, const strata_function *function) {
    return is_in_bytes(table, function) ? "byte" : "instruction";
}

static Str name_of(const FunctionColumns *table, const strata_function *function) {
    return short_names_get(&table->renderer.names, str_of(function->name));
}

/* Sorts the functions into groups, and finds the columns. False when memory runs out. */
static bool measure(FunctionColumns *table, const strata_function_list *list) {
    const strata_function *function;
    uint64_t largest = 0, highest = 0;
    for (size_t i = 0; !table->has_library && (function = strata_function_list_at(list, i)); i++)
        table->has_library = is_systems(table, function->file);
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++) {
        FunctionGroup group = group_of(table, function);
        if (!array_push(&table->groups[group], i)) return false;
        if (group == GROUP_SUMMED_UP) continue;
        size_t width = table->numbers_lead ? 0 : text_width(name_of(table, function));
        table->numbers_lead |= width > MAX_NAME_COLUMN && !table->full_names;
        table->name_width = MAX(table->name_width, MIN(width, MAX_NAME_COLUMN));
        if (!function->absence)
            table->unit_width = MAX(table->unit_width, strlen(unit_of(table, function)));
        largest = MAX(largest, size_of(table, function));
        highest = MAX(highest, function->address);
    }
    table->size_width = count_digits(largest);
    for (; highest; highest >>= 4) table->address_digits++;
    table->folder = renderer_folder(&table->renderer);
    return true;
}

static void set_color(Buffer *out, const FunctionColumns *table, const char *color) {
    if (table->renderer.options.color) buffer_puts(out, color);
}

static void put_size(Buffer *out, const FunctionColumns *table, size_t width,
                     const strata_function *function) {
    uint64_t size = size_of(table, function);
    buffer_repeat(out, ' ', width - MIN(count_digits(size), width));
    buffer_decimal(out, size);
    buffer_char(out, ' ');
    buffer_puts(out, unit_of(table, function));
    buffer_char(out, size == 1 ? ' ' : 's');
}

static void put_place(Buffer *out, const FunctionColumns *table, const strata_function *function) {
    if (!function->file) return;
    buffer_puts(out, "  ");
    place_append(out, function->file, function->line, table->folder,
                 table->numbers_lead ? MAX_PATH_WIDTH : SIZE_MAX);
}

/* Why a function has no code. Of the functions that have it, `limit` are named. */
static void put_reason(Buffer *out, FunctionColumns *table, const strata_function *function,
                       size_t limit) {
    Str reason = str_of(function->absence);
    if (!table->full_names && function->host_count) {
        table->scratch.size = 0;
        function_append_short_absence(&table->scratch, function, limit);
        reason = buffer_view(&table->scratch);
    }
    source_append_shown(out, reason, 0);
}

/* Where a function that has code of its own was inlined too. */
static void put_inlined_copies(Buffer *out, FunctionColumns *table, const strata_function *function,
                               size_t limit) {
    if (function->inlined_into_count == 0) return;
    strata_function copies = {.absence_kind = STRATA_ABSENCE_INLINED,
                              .host_count = function->inlined_into_count,
                              .hosts = function->inlined_into};
    table->scratch.size = 0;
    if (table->full_names) function_append_absence(&table->scratch, &copies);
    else function_append_short_absence(&table->scratch, &copies, limit);
    buffer_puts(out, "  also ");
    source_append_shown(out, buffer_view(&table->scratch), 0);
}

/* NAME  SIZE  ADDRESS  PLACE */
static void put_name_first(Buffer *out, FunctionColumns *table, const strata_function *function) {
    size_t width = source_append_shown(out, name_of(table, function), 0);
    buffer_repeat(out, ' ', 2 + table->name_width - MIN(width, table->name_width));
    if (function->absence) put_reason(out, table, function, MAX_HOSTS_NAMED);
    else put_size(out, table, width > table->name_width ? 0 : table->size_width, function);
    set_color(out, table, COLOR_FAINT);
    if (function->address) {
        buffer_puts(out, "  0x");
        buffer_hex(out, function->address, 1);
    }
    put_place(out, table, function);
    put_inlined_copies(out, table, function, MAX_HOSTS_NAMED);
}

/* SIZE  ADDRESS  NAME  PLACE */
static void put_numbers_first(Buffer *out, FunctionColumns *table,
                              const strata_function *function) {
    size_t start = out->size, column = table->size_width + table->unit_width + strlen(" s  ");
    if (!function->absence) put_size(out, table, table->size_width, function);
    buffer_repeat(out, ' ', column - MIN(out->size - start, column));
    if (function->address) {
        buffer_puts(out, "0x");
        buffer_hex(out, function->address, (unsigned)table->address_digits);
        buffer_puts(out, "  ");
    } else if (table->address_digits) {
        buffer_repeat(out, ' ', table->address_digits + strlen("0x  "));
    }
    source_append_shown(out, name_of(table, function), 0);
    size_t name_end = out->size;
    size_t host_count = MAX(function->host_count, function->inlined_into_count);
    for (size_t hosts = MIN(host_count, MAX_HOSTS_NAMED);; hosts = hosts > 1) {
        out->size = name_end;
        if (function->absence) buffer_puts(out, "  ");
        put_reason(out, table, function, hosts);
        set_color(out, table, COLOR_FAINT);
        put_place(out, table, function);
        put_inlined_copies(out, table, function, hosts);
        if (hosts == 0) break;
        size_t width = text_width(str_skip(buffer_view(out), start));
        if (width - (table->renderer.options.color ? strlen(COLOR_FAINT) : 0) <= MAX_ROW_WIDTH)
            break;
    }
}

/* The row is dimmed if the function has no code of its own. */
static void put_row(Buffer *out, FunctionColumns *table, const strata_function *function) {
    if (function->absence) set_color(out, table, COLOR_FAINT);
    (table->numbers_lead ? put_numbers_first : put_name_first)(out, table, function);
    set_color(out, table, COLOR_RESET);
    buffer_char(out, '\n');
}

static void put_summed_up(Buffer *out, const FunctionColumns *table, size_t count) {
    set_color(out, table, COLOR_FAINT);
    buffer_printf(out, "%zu function%s inlined from system headers (--all lists them)", count,
                  count == 1 ? " was" : "s were");
    set_color(out, table, COLOR_RESET);
    buffer_char(out, '\n');
}

static void put_hosts(Buffer *out, const char *key, const strata_host *hosts, size_t count) {
    json_open(out, key, '[');
    for (size_t i = 0; i < count; i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "linkage_name", hosts[i].linkage_name);
        json_put_text(out, "identity", hosts[i].identity);
        buffer_char(out, '}');
    }
    buffer_char(out, ']');
}

static void put_absence(Buffer *out, const strata_function *function) {
    json_put_text(out, "absence", function->absence);
    json_put_text(out, "absence_kind", strata_absence_name(function->absence_kind));
    put_hosts(out, "hosts", function->hosts, function->host_count);
}

static void put_json(Buffer *out, const ShortNames *names, const strata_function *function,
                     bool is_binary, bool is_first) {
    buffer_puts(out, is_first ? "\n{" : ",\n{");
    render_json_names(out, names, function->name);
    json_put_text(out, "linkage_name", function->linkage_name);
    json_put_text(out, "file", function->file);
    json_put_count(out, "line", function->line);
    json_put_count(out, "instructions", function->instructions);
    if (function->address || function->bytes) {
        if (function->address || is_binary) json_put_address(out, "address", function->address);
        json_put_number(out, "bytes", function->bytes);
    }
    json_put_text(out, "identity", function->identity);
    if (function->absence_kind) put_absence(out, function);
    if (function->inlined_into_count)
        put_hosts(out, "inlined_into", function->inlined_into, function->inlined_into_count);
    if (function->is_unidentified) json_put_bool(out, "unidentified", true);
    buffer_char(out, '}');
}

static void put_json_list(Renderer *renderer, const strata_function_list *list) {
    buffer_char(&renderer->out, '[');
    bool is_binary = strata_function_list_coverage(list)->code_bytes > 0;
    const strata_function *function;
    for (size_t i = 0; (function = strata_function_list_at(list, i)) && renderer_continue(renderer);
         i++)
        put_json(&renderer->out, &renderer->names, function, is_binary, i == 0);
    buffer_puts(&renderer->out, "\n]\n");
}

static void put_table(FunctionColumns *table, const strata_function_list *list) {
    Renderer *renderer = &table->renderer;
    if (!measure(table, list)) {
        renderer->out.failed = true;
        return;
    }
    for (FunctionGroup group = GROUP_OWN; group < GROUP_SUMMED_UP; group++)
        for (size_t i = 0; i < table->groups[group].count && renderer_continue(renderer); i++)
            put_row(&renderer->out, table,
                    strata_function_list_at(list, table->groups[group].items[i]));
    size_t summed_up = table->groups[GROUP_SUMMED_UP].count;
    if (summed_up) put_summed_up(&renderer->out, table, summed_up);
}

static void shorten_names(ShortNames *names, const strata_function_list *list) {
    ARRAY(Str) all = {0};
    const strata_function *function;
    for (size_t i = 0; (function = strata_function_list_at(list, i)); i++)
        names->arena.failed |= !array_push(&all, str_of(function->name));
    short_names_add_all(names, all.items, all.count);
    array_deinit(&all);
}

bool strata_function_list_render(const strata_function_list *list,
                                 const strata_render_options *options, strata_writer *write,
                                 void *context, strata_error *error) {
    FunctionColumns table = {.renderer = {.write = write, .context = context, .error = error}};
    Renderer *renderer = &table.renderer;
    copy_sized_struct(&renderer->options, sizeof renderer->options, options);
    table.order = function_list_order(list);
    bool is_json = renderer->options.json;
    table.full_names = !is_json && renderer->options.details & STRATA_DETAIL_FULL_NAMES;
    if (!table.full_names) shorten_names(&renderer->names, list);
    if (is_json) put_json_list(renderer, list);
    else put_table(&table, list);
    renderer->out.failed |= table.scratch.failed;
    buffer_deinit(&table.scratch);
    map_deinit(&table.system_files);
    for (size_t i = 0; i < GROUP_COUNT; i++) array_deinit(&table.groups[i]);
    return renderer_finish(renderer);
}
