#include "inputs/assembly/handlers.h"

#include "base/text/word_set.h"
#include "inputs/exceptions.h"

/* DW_EH_PE_omit, in place of a field's encoding. */
#define OMITTED 0xff

/* Lines of the listing. */
typedef struct {
    uint32_t first, end, landing_pad;
    uint64_t action;
} TextCallSite;

typedef struct {
    TextHandlerFinder *finder;
    const Assembly *assembly;
    StatementReader reader;
    Str directive; /* of the last field */
    ARRAY(TextCallSite) sites;
    Buffer actions;
    ARRAY(Str) types; /* in the order of the text, so the last has the number 1 */
    bool is_unreadable;
} TextTable;

void text_handler_finder_deinit(TextHandlerFinder *finder) {
    array_deinit(&finder->ranges);
    str_map_deinit(&finder->label_lines);
}

void text_handlers_follow(TextHandlerFinder *finder, const AsmStatement *statement, uint32_t line) {
    UnwoundRange *range = finder->ranges.count ? array_last(&finder->ranges) : NULL;
    if (str_is(statement->head, ".cfi_startproc")) {
        finder->failed |= !array_push(&finder->ranges, (UnwoundRange){.first_line = line});
    } else if (range && str_is(statement->head, ".cfi_lsda")) {
        Str rest = statement->rest;
        statement_take_operand(&rest);
        range->table = statement_take_operand(&rest);
    } else if (range && range->table.size && kind_is_label(statement->kind)) {
        MapValue *value = str_map_insert(&finder->label_lines, statement->head, NULL);
        if (value) value->number = line;
        finder->failed |= !value;
    }
}

/* The operand of the next data directive. Empty at the label `end`, or if there is none. */
static Str next_field(TextTable *table, Str end) {
    for (AsmStatement statement;
         !table->is_unreadable && statement_next(&table->reader, &statement);) {
        if (kind_is_label(statement.kind) && str_equal(statement.head, end)) return (Str){0};
        if (statement.kind == STRATA_TOKEN_INSTRUCTION) break;
        if (statement.kind != STRATA_TOKEN_DATA_DIRECTIVE || str_contains(statement.head, "align"))
            continue;
        table->directive = statement.head;
        return statement_take_operand(&statement.rest);
    }
    table->is_unreadable = true;
    return (Str){0};
}

static uint64_t number_in(TextTable *table, Str field) {
    uint64_t number = 0;
    bool is_number = str_consume(&field, "0x") ? str_consume_hex(&field, &number)
                                               : str_consume_decimal(&field, &number);
    table->is_unreadable |= !is_number || field.size;
    return number;
}

static uint64_t next_number(TextTable *table) {
    return number_in(table, next_field(table, (Str){0}));
}

/* The END of a field `END-START`. */
static Str end_label(Str field) {
    return str_cut(&field, '-');
}

static uint32_t line_of(const TextTable *table, Str field, uint32_t otherwise) {
    const MapValue *line = str_map_find(&table->finder->label_lines, end_label(field));
    return line ? (uint32_t)line->number : otherwise;
}

static void read_sites(TextTable *table, uint32_t first_line) {
    Str end = end_label(next_field(table, (Str){0}));
    for (Str start; (start = next_field(table, end)).size;) {
        /* A row may start at the function's own label, which comes before `.cfi_lsda`. */
        TextCallSite site = {.first = line_of(table, start, first_line)};
        site.end = line_of(table, next_field(table, (Str){0}), STRATA_NONE);
        site.landing_pad = line_of(table, next_field(table, (Str){0}), STRATA_NONE);
        site.action = next_number(table);
        table->is_unreadable |= site.end == STRATA_NONE;
        table->finder->failed |= !array_push(&table->sites, site);
    }
}

/* table: ENCODING ENCODING [END-START] ENCODING END-START site* action* type* */
static void read_table(TextTable *table, uint32_t first_line) {
    table->is_unreadable |= next_number(table) != OMITTED; /* where the pads count from */
    bool has_types = next_number(table) != OMITTED;
    Str types_end = has_types ? end_label(next_field(table, (Str){0})) : (Str){0};
    next_number(table);
    read_sites(table, first_line);
    for (Str field; has_types && (field = next_field(table, types_end)).size;) {
        if (str_is(table->directive, ".byte"))
            buffer_char(&table->actions, (char)number_in(table, field));
        else if (word_matches(table->directive, ".asci*")) table->is_unreadable = true;
        else table->finder->failed |= !array_push(&table->types, field);
    }
}

/* A type's field may name a slot that points to it. Most slots are named after the type, as in
 * `DW.ref._ZTIi-.` and `.L_ZTIi.DW.stub-.Ltmp7`, but gcc numbers those of local types. */
static void name_type(const void *context, uint64_t number, Buffer *out) {
    const TextTable *table = context;
    if (number > table->types.count) return;
    Str field = end_label(table->types.items[table->types.count - number]);
    const MapValue *slot = str_map_find(&table->assembly->object_indexes, field);
    Str text =
        slot && label_is_local(field) ? table->assembly->objects.items[slot->number].text : field;
    Str symbol = str_skip(text, str_find(text, STR("_ZTI")));
    size_t size = 0;
    while (size < symbol.size && !strchr(".@: \t\r\n", symbol.data[size])) size++;
    if (!str_is(field, "0")) name_append_unquoted(out, size ? str_take(symbol, size) : field);
}

static void add_unknown(Listing *listing, uint32_t first, uint32_t end) {
    for (uint32_t line = first; line < end; line++)
        if (listing->lines.items[line].flow == FLOW_CALL)
            listing_add_handler(listing, line, STRATA_NONE, (Str){0});
}

static void add_calls(const TextTable *table, Listing *listing, uint32_t first, uint32_t end) {
    ExceptionActions actions = {buffer_view(&table->actions), name_type, table};
    const TextCallSite *sites = table->sites.items;
    Buffer text = {0};
    for (uint32_t line = first, i = 0; line < end; line++) {
        if (listing->lines.items[line].flow != FLOW_CALL) continue;
        while (i < table->sites.count && sites[i].end <= line) i++;
        if (i == table->sites.count || line < sites[i].first) {
            listing_add_handler(listing, line, STRATA_NONE, STR(EXCEPTION_TERMINATES));
        } else if (sites[i].landing_pad != STRATA_NONE) {
            text.size = 0;
            exception_actions_describe(&actions, sites[i].action, &text);
            listing_add_handler(listing, line, sites[i].landing_pad, buffer_view(&text));
        }
    }
    table->finder->failed |= text.failed;
    buffer_deinit(&text);
}

/* Moves `text` on to where a label is defined, or to its end. */
static void seek_label(Str *text, Str label) {
    for (Str rest = *text, line; str_next_line(&rest, &line); *text = rest)
        if (str_equal(str_trim_left(str_cut(&line, ':')), label)) return;
}

/* A function's tables lie in order, in its text or straight after it. */
static Str text_of_tables(const Assembly *assembly, const IndexedFunction *function) {
    const IndexedFunction *next = function + 1;
    bool has_next = next < assembly->functions.items + assembly->functions.count &&
                    next->text.size && next->text.data > function->text.data;
    return str_between(function->text.data,
                       has_next ? next->text.data : assembly->text.data + assembly->text.size);
}

static void add_range(TextHandlerFinder *finder, const Assembly *assembly, Str text,
                      Listing *listing, uint32_t first, uint32_t end) {
    TextTable table = {finder, .assembly = assembly};
    statement_reader_init(&table.reader, assembly->tokenizer, &assembly->code_sections, text);
    read_table(&table, first);
    if (table.is_unreadable) add_unknown(listing, first, end);
    else add_calls(&table, listing, first, end);
    finder->failed |= table.reader.failed || table.actions.failed;
    statement_reader_deinit(&table.reader);
    array_deinit(&table.sites);
    buffer_deinit(&table.actions);
    array_deinit(&table.types);
}

void text_handlers_add(TextHandlerFinder *finder, const Assembly *assembly,
                       const IndexedFunction *function, Listing *listing, uint32_t first_line) {
    uint32_t end_line = (uint32_t)listing->lines.count;
    const UnwoundRange *ranges = finder->ranges.items;
    size_t count = finder->ranges.count;
    if (count == 0) add_unknown(listing, first_line, end_line);
    Str text = text_of_tables(assembly, function);
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].table.size == 0) continue;
        seek_label(&text, ranges[i].table);
        add_range(finder, assembly, text, listing, ranges[i].first_line,
                  i + 1 < count ? ranges[i + 1].first_line : end_line);
        str_cut(&text, '\n');
    }
    finder->ranges.count = 0;
    str_map_deinit(&finder->label_lines);
}
