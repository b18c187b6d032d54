/* gcc's remarks: the table that they are stored in, and its optimisation record. */
#include "base/arena_text.h"
#include "inputs/toolchains/views/remarks.h"

#include <jansson.h>

/* The record is [metadata, [pass...], [remark...]]. */
#define ELEMENT_DEPTH 3

/* How the messages that are only bookkeeping start. */
static const char *const bookkeeping[] = {
    "splitting region",           "statement clobbers memory", "Assembler symbol names",
    "not vectorized: no vectype", "not consecutive access",
};

/* A row is each field of a CompilerRemark, and a NUL after each. */
void gcc_remarks_add_row(Buffer *table, const CompilerRemark *remark) {
    buffer_printf(table, "%d%c%u%c%u%c%d%c", (int)remark->kind, 0, remark->at.line, 0,
                  remark->at.column, 0, remark->has_callers | remark->is_detail << 1, 0);
    Str texts[] = {remark->pass, remark->function, remark->at.file, remark->text, remark->callers};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_str(table, str_take(texts[i], str_find_char(texts[i], '\0')));
        buffer_char(table, '\0');
    }
}

static uint32_t take_number(Str *table) {
    uint64_t number = 0;
    return str_to_decimal(str_cut(table, '\0'), &number) ? (uint32_t)number : 0;
}

/* A clone such as f.constprop.0 also has the remarks that were made before it was cloned. */
static bool is_about(Str function, Str symbol) {
    return str_equal(function, str_take(symbol, function.size)) &&
           (symbol.size == function.size || symbol.data[function.size] == '.');
}

static CompilerRemark take_row(Str *table) {
    CompilerRemark remark = {.kind = (strata_note_kind)take_number(table)};
    remark.at.line = take_number(table);
    remark.at.column = take_number(table);
    uint32_t flags = take_number(table);
    remark.has_callers = flags & 1;
    remark.is_detail = flags & 2;
    Str *texts[] = {&remark.pass, &remark.function, &remark.at.file, &remark.text, &remark.callers};
    for (size_t i = 0; i < COUNT_OF(texts); i++) *texts[i] = str_cut(table, '\0');
    return remark;
}

Str gcc_remarks_cut(Str *table, Str *symbol) {
    Str row = *table;
    *symbol = take_row(table).function;
    return str_take(row, row.size - table->size);
}

bool gcc_remarks_read(Str stored, Str symbol, RemarkVisitor *visit, void *context) {
    while (stored.size) {
        CompilerRemark remark = take_row(&stored);
        if (remark.function.size && is_about(remark.function, symbol)) visit(context, &remark);
    }
    return true;
}

Str gcc_dump_heading(Str line) {
    if (!str_starts_with(line, ";; Function ")) return (Str){0};
    line = str_take(line, str_find(line, STR(", funcdef_no=")));
    line = str_skip(line, str_find_last_char(line, '('));
    str_consume(&line, "(");
    str_consume(&line, "*"); /* marks a name given with asm("...") */
    return line;
}

static Str text_at(const json_t *object, const char *key) {
    return str_of(json_string_value(json_object_get(object, key)));
}

static void define(GccRecord *record, StrMap *map, Str key, Str value) {
    if (!key.size || !value.size || str_map_find(map, key)) return;
    const char *copy = arena_text(&record->arena, value);
    key = arena_str(&record->arena, key);
    MapValue *slot = record->arena.failed ? NULL : str_map_insert(map, key, NULL);
    if (slot) slot->text = copy;
    else record->arena.failed = true;
}

static Str look_up(const StrMap *map, Str key) {
    const MapValue *slot = str_map_find(map, key);
    return slot ? str_of(slot->text) : key;
}

static void read_pass(GccRecord *record, const json_t *pass) {
    define(record, &record->passes, text_at(pass, "id"), text_at(pass, "name"));
    const json_t *children = json_object_get(pass, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        read_pass(record, json_array_get(children, i));
}

/* A function in a message is "NAME/NUMBER". */
static Str node_name(const json_t *piece) {
    Str name = text_at(piece, "symtab_node");
    return str_take(name, str_find_last_char(name, '/'));
}

/* Joins the first line of a message. An inliner's remark has no "function": its caller is the one
 * after "into", or else the first that it names. */
static Str read_message(const json_t *pieces, Buffer *text) {
    Str caller = {0};
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        const json_t *piece = json_array_get(pieces, i);
        Str name = node_name(piece);
        if (name.size && (!caller.size || str_ends_with(buffer_view(text), " into ")))
            caller = name;
        Str forms[] = {name, str_of(json_string_value(piece)), text_at(piece, "expr"),
                       text_at(piece, "stmt")};
        for (size_t j = 0; j < COUNT_OF(forms); j++) buffer_str(text, forms[j]);
        size_t end = str_find_char(buffer_view(text), '\n');
        if (end == STR_NONE) continue;
        text->size = end;
        break;
    }
    return caller;
}

static bool is_bookkeeping(Str pass, Str text) {
    for (size_t i = 0; i < COUNT_OF(bookkeeping); i++)
        if (str_starts_with(text, bookkeeping[i])) return true;
    return !text.size || str_is(pass, "vect");
}

static PrintedLocation location_of(const json_t *place) {
    return (PrintedLocation){text_at(place, "file"),
                             (uint32_t)json_integer_value(json_object_get(place, "line")),
                             (uint32_t)json_integer_value(json_object_get(place, "column"))};
}

/* The chain starts with the function that the remark is in. Each later step has the site of a call,
 * and the function that makes it. */
static Str read_callers(const json_t *chain, Arena *arena) {
    Buffer text = {0};
    for (size_t i = json_array_size(chain); i-- > 1;) {
        PrintedLocation call = location_of(json_object_get(json_array_get(chain, i), "site"));
        if (call.line)
            buffer_printf(&text, "%.*s:%u:%u\n", STR_ARG(call.file), call.line, call.column);
    }
    return arena_take_str(arena, &text);
}

static void read_remark(GccRecord *record, const json_t *entry) {
    Str function = text_at(entry, "function"), kind = text_at(entry, "kind");
    const json_t *chain = json_object_get(entry, "inlining_chain");
    define(record, &record->symbols,
           text_at(json_array_get(chain, json_array_size(chain) - 1), "fndecl"), function);
    const json_t *place = json_object_get(entry, "location");
    if (!place || !word_matches(kind, "success failure")) return;

    Buffer text = {0};
    Str caller = read_message(json_object_get(entry, "message"), &text);
    Str pass = look_up(&record->passes, text_at(entry, "pass"));
    Str message = str_trim(buffer_view(&text));
    Arena *arena = &record->arena;
    bool is_verdict = str_is(pass, "vect") && gcc_is_verdict(message);
    if (is_verdict || !is_bookkeeping(pass, message)) {
        CompilerRemark remark = {
            .kind = str_is(kind, "success") ? STRATA_NOTE_PASSED : STRATA_NOTE_MISSED,
            .pass = arena_str(arena, pass),
            .function = arena_str(arena, function.size ? function : caller),
            .at = location_of(place),
            .has_callers = json_array_size(chain) > 0,
            .callers = read_callers(chain, arena),
            .text = arena_str(arena, str_take(message, str_find(message, STR(" which now has")))),
        };
        remark.at.file = arena_str(arena, remark.at.file);
        if (is_verdict) arena->failed |= !array_push(&record->verdicts, remark);
        else arena->failed |= !array_push(&record->remarks, remark);
    }
    arena->failed |= text.failed;
    buffer_deinit(&text);
}

static void read_element(GccRecord *record) {
    Str text = buffer_view(&record->element);
    record->element.size = 0;
    /* Nine tenths of the record are scopes, which hold the inner workings of a pass. */
    if (str_starts_with(text, "{\"kind\": \"scope\"")) return;
    json_error_t problem;
    json_t *element = json_loadb(text.data, text.size, 0, &problem);
    record->arena.failed |= !element && json_error_code(&problem) == json_error_out_of_memory;
    if (json_object_get(element, "id")) read_pass(record, element);
    else read_remark(record, element);
    json_decref(element);
}

bool gcc_record_feed(void *context, Str bytes, Error *error) {
    GccRecord *record = context;
    size_t start = 0;
    for (size_t at = 0; at < bytes.size; at++) {
        char c = bytes.data[at];
        if (record->in_string) {
            record->in_string = record->escaped || c != '"';
            record->escaped = !record->escaped && c == '\\';
        } else if (c == '"') {
            record->in_string = true;
        } else if (c == '[' || c == '{') {
            if (++record->depth == ELEMENT_DEPTH) start = at;
        } else if ((c == ']' || c == '}') && record->depth-- == ELEMENT_DEPTH) {
            buffer_bytes(&record->element, bytes.data + start, at + 1 - start);
            read_element(record);
        }
    }
    if (record->depth >= ELEMENT_DEPTH) buffer_str(&record->element, str_skip(bytes, start));
    return (!record->element.failed && !record->arena.failed) || FAIL_NO_MEMORY(error);
}

void gcc_record_tabulate(const GccRecord *record, Buffer *table) {
    for (size_t i = 0; i < record->remarks.count; i++) {
        CompilerRemark remark = record->remarks.items[i];
        remark.function = look_up(&record->symbols, remark.function);
        gcc_remarks_add_row(table, &remark);
    }
}

void gcc_record_deinit(GccRecord *record) {
    buffer_deinit(&record->element);
    str_map_deinit(&record->passes);
    str_map_deinit(&record->symbols);
    array_deinit(&record->remarks);
    array_deinit(&record->verdicts);
    arena_deinit(&record->arena);
}
