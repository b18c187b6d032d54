/* One pass over assembly text, to find its functions, its data and its source files. */
#include "inputs/assembly/index.h"

#include "base/file.h"
#include "base/path.h"
#include "names/names.h"

#include <limits.h>

#define MAX_ALIAS_CHAIN 16

typedef enum { UNDECLARED, DECLARED, DECLARED_FUNCTION, DECLARED_OBJECT } Declaration;

typedef struct {
    Str name, value;
} Alias;

typedef struct {
    Assembly *assembly;
    StatementReader reader;
    bool failed;
    StrMap declarations;
    ARRAY(Alias) aliases;
    /* The last function is open while code may still be added to it. Once its size is given, only
     * a cold part reopens it. */
    bool function_is_open, function_is_typed, unwinding_ended;
    const char *loose_start;  /* of labels and `.loc`s that no function has taken */
    size_t first_open_object; /* those from here on take the data that follows */
    size_t anchor;            /* an object that takes the rest of its section, or SIZE_MAX */
    Buffer scratch;
} Indexer;

static bool check(Indexer *indexer, bool succeeded) {
    indexer->failed |= !succeeded;
    return succeeded;
}

static void set_number(Indexer *indexer, StrMap *map, Str key, uint64_t number) {
    MapValue *value = str_map_insert(map, key, NULL);
    if (check(indexer, value)) value->number = number;
}

static Str unquoted(Indexer *indexer, Str name) {
    if (!str_starts_with(name, "\"")) return name;
    indexer->scratch.size = 0;
    name_append_unquoted(&indexer->scratch, name);
    return arena_str(&indexer->assembly->arena, buffer_view(&indexer->scratch));
}

/* Makes `text` reach the end of the line just read. */
static void extend(const Indexer *indexer, Str *text) {
    *text = str_between(text->data, indexer->reader.line.data + indexer->reader.line.size);
}

const char *assembly_resolve_path(Arena *arena, const char *folder, Str path) {
    char *joined = path_join(arena, str_of(folder), path);
    char *tidy = joined ? arena_text(arena, str_of(joined)) : NULL;
    if (!tidy) return NULL;
    path_normalize(tidy);
    /* After a symbolic link, `..` does not undo the name before it. */
    bool is_safe =
        !str_contains(str_of(joined), "..") || file_is_regular(tidy) || !file_is_regular(joined);
    return is_safe ? tidy : joined;
}

/* .file NUMBER ["FOLDER"] "NAME" ...; the folder of number 0 is the compiler's.
 * .cv_file NUMBER "NAME" "CHECKSUM" ... */
static void read_file_directive(Indexer *indexer, const Statement *statement) {
    Str rest = statement->rest;
    Assembly *assembly = indexer->assembly;
    uint64_t number;
    if (!str_to_decimal(statement_take_operand(&rest), &number)) return;
    Str first = statement_take_operand(&rest), second = statement_take_operand(&rest);
    if (str_is(statement->head, ".cv_file")) second = (Str){0};
    bool has_folder = str_starts_with(second, "\"") && first.size > strlen("\"\"");
    Str name = unquoted(indexer, str_starts_with(second, "\"") ? second : first);
    Str folder = has_folder ? unquoted(indexer, first) : (Str){0};
    const char *path = path_join(&assembly->arena, folder, name);
    if (!path || strlen(path) >= PATH_MAX) return;
    if (number == 0 && path_is_absolute(folder)) {
        const char *own = arena_text(&assembly->arena, folder);
        if (own && file_is_folder(own)) assembly->folder = own;
    }
    MapValue *value = map_insert(&assembly->files, number, NULL);
    if (check(indexer, value))
        value->text = assembly_resolve_path(&assembly->arena, assembly->folder, str_of(path));
}

static void begin_function(Indexer *indexer, Str label, const char *start, bool is_typed) {
    Assembly *assembly = indexer->assembly;
    IndexedFunction function = {{.symbol = unquoted(indexer, label), .merged_into = STRATA_NONE},
                                {start, 0}};
    extend(indexer, &function.text);
    if (indexer->function_is_open && !indexer->unwinding_ended) {
        /* Two labels with nothing between them. */
        IndexedFunction *last = array_last(&assembly->functions);
        if (last->about.instructions == 0) {
            check(indexer, array_push(&indexer->aliases, (Alias){last->about.symbol, label}));
            assembly->functions.count--;
        }
    }
    indexer->function_is_open = check(indexer, array_push(&assembly->functions, function));
    indexer->function_is_typed = is_typed;
    indexer->unwinding_ended = false;
    indexer->loose_start = NULL;
}

static void begin_object(Indexer *indexer, Str label) {
    Assembly *assembly = indexer->assembly;
    DataObject object = {indexer->reader.line, label_is_local(label),
                         indexer->reader.area != AREA_VARIABLES, false};
    if (!check(indexer, array_push(&assembly->objects, object))) return;
    if (!is_digit(label.data[0]))
        set_number(indexer, &assembly->object_indexes, label, assembly->objects.count - 1);
}

/* Labels with no data between them share what follows. */
static void read_data_label(Indexer *indexer, Str label) {
    const Assembly *assembly = indexer->assembly;
    size_t count = assembly->objects.count;
    if (count > indexer->first_open_object &&
        (count - indexer->first_open_object > MAX_ALIAS_CHAIN ||
         array_last(&assembly->objects)->has_data))
        indexer->first_open_object = count;
    begin_object(indexer, label);
}

static void read_code_label(Indexer *indexer, Str label) {
    const MapValue *found =
        label_is_local(label) ? NULL : str_map_find(&indexer->declarations, label);
    Declaration declaration = found ? (Declaration)found->number : UNDECLARED;
    bool is_inside = indexer->function_is_open && !indexer->unwinding_ended;
    if (indexer->assembly->functions.count && label_is_cold_part(label)) {
        indexer->function_is_open = true;
        indexer->unwinding_ended = false;
    } else if (declaration == DECLARED_FUNCTION ||
               (declaration == DECLARED && !(is_inside && indexer->function_is_typed)) ||
               (declaration == UNDECLARED && !is_inside && !label_is_local(label))) {
        begin_function(indexer, label, indexer->reader.line.data, declaration == DECLARED_FUNCTION);
    } else if (!is_inside || declaration == DECLARED_OBJECT) {
        if (!indexer->loose_start) indexer->loose_start = indexer->reader.line.data;
        read_data_label(indexer, label);
    }
}

static void read_instruction(Indexer *indexer) {
    if (!indexer->function_is_open)
        begin_function(indexer, (Str){0},
                       indexer->loose_start ? indexer->loose_start : indexer->reader.line.data,
                       false);
    if (!indexer->function_is_open) return;
    IndexedFunction *function = array_last(&indexer->assembly->functions);
    function->about.instructions++;
    extend(indexer, &function->text);
    indexer->first_open_object = indexer->assembly->objects.count;
}

static void read_data(Indexer *indexer) {
    Assembly *assembly = indexer->assembly;
    for (size_t i = indexer->first_open_object; i < assembly->objects.count; i++) {
        extend(indexer, &assembly->objects.items[i].text);
        assembly->objects.items[i].has_data = true;
    }
    if (indexer->anchor < assembly->objects.count)
        extend(indexer, &assembly->objects.items[indexer->anchor].text);
    bool is_pool = indexer->reader.area == AREA_CODE && indexer->function_is_open &&
                   indexer->first_open_object == assembly->objects.count;
    if (is_pool) extend(indexer, &array_last(&assembly->functions)->text);
}

/* A function is placed at its first `.loc`, or at the call that this was inlined from. */
static void read_location(Indexer *indexer, const Statement *statement) {
    Assembly *assembly = indexer->assembly;
    if (!indexer->function_is_open) return;
    AssemblyFunction *function = &array_last(&assembly->functions)->about;
    SourceLocation location;
    if (function->line || !statement_source_location(statement, &location)) return;
    Str file;
    uint32_t column;
    if (source_location_take_caller(&location.callers, &file, &function->line, &column)) {
        function->file = assembly_resolve_path(&assembly->arena, assembly->folder, file);
    } else {
        function->file = assembly_file(assembly, location.file);
        function->line = location.line;
    }
}

/* .set NAME, VALUE
 * NAME = VALUE */
static void read_assignment(Indexer *indexer, Str rest, bool has_sign) {
    Str name = has_sign ? str_trim(str_cut(&rest, '=')) : statement_take_operand(&rest);
    Str value = statement_take_operand(&rest);
    if (name.size == 0) return;
    /* gcc reaches a section's variables from one anchor: `.set .LANCHOR0,. + 0`. */
    if (str_is(value, ".") && indexer->reader.area != AREA_CODE) {
        indexer->anchor = indexer->assembly->objects.count;
        begin_object(indexer, name);
    } else {
        if (!str_starts_with(value, "\"")) value = str_cut(&value, '+');
        check(indexer, array_push(&indexer->aliases, (Alias){name, value}));
    }
}

static void read_declaration(Indexer *indexer, Str rest, bool has_type) {
    MapValue *value = str_map_insert(&indexer->declarations, statement_take_operand(&rest), NULL);
    if (!check(indexer, value)) return;
    Str type = statement_take_operand(&rest);
    bool is_function = str_contains(type, "function") || str_contains(type, "FUNC");
    if (has_type) value->number = is_function ? DECLARED_FUNCTION : DECLARED_OBJECT;
    else if (value->number == UNDECLARED) value->number = DECLARED;
}

/* What closes a function is part of its text, in whichever order it comes. */
static void read_ending(Indexer *indexer, const Statement *statement, bool is_size) {
    Assembly *assembly = indexer->assembly;
    if (assembly->functions.count == 0 || indexer->reader.area != AREA_CODE) return;
    IndexedFunction *function = array_last(&assembly->functions);
    if (is_size) {
        Str rest = statement->rest, name = unquoted(indexer, statement_take_operand(&rest));
        if (!str_equal(name, function->about.symbol) && !label_is_cold_part(name)) return;
        indexer->function_is_open = false;
    }
    indexer->unwinding_ended = true;
    indexer->loose_start = NULL;
    extend(indexer, &function->text);
}

static void read_directive(Indexer *indexer, const Statement *statement) {
    Str name = statement->head;
    if (statement->changes_section) {
        indexer->first_open_object = indexer->assembly->objects.count;
        indexer->anchor = SIZE_MAX;
        indexer->loose_start = NULL;
        Str code = statement_code_section(statement);
        if (code.size && !str_starts_with(code, ".text"))
            set_number(indexer, &indexer->assembly->code_sections, code, true);
    } else if (str_is(name, ".cfi_endproc") || str_is(name, ".seh_endproc") ||
               str_is(name, ".fnend")) {
        read_ending(indexer, statement, false);
    } else if (str_is(name, ".size")) {
        read_ending(indexer, statement, true);
    } else if (str_is(name, ".type")) {
        read_declaration(indexer, statement->rest, true);
    } else if (str_is(name, ".globl") || str_is(name, ".global") || str_is(name, ".weak")) {
        read_declaration(indexer, statement->rest, false);
    } else if (str_is(name, ".set") || str_is(name, ".thumb_set") || str_is(name, "=")) {
        read_assignment(indexer, statement->rest, name.size == 1);
    }
}

static void read_statement(Indexer *indexer, const Statement *statement) {
    Area area = indexer->reader.area;
    if (statement->kind == STRATA_TOKEN_DIRECTIVE) read_directive(indexer, statement);
    else if (statement->kind == STRATA_TOKEN_SOURCE_FILE) read_file_directive(indexer, statement);
    else if (area >= AREA_METADATA) return;
    else if (statement->kind == STRATA_TOKEN_SOURCE_LOCATION) read_location(indexer, statement);
    else if (statement->kind == STRATA_TOKEN_DATA_DIRECTIVE) read_data(indexer);
    else if (kind_is_label(statement->kind) && area == AREA_CODE)
        read_code_label(indexer, statement->head);
    else if (kind_is_label(statement->kind)) read_data_label(indexer, statement->head);
    else if (statement->kind == STRATA_TOKEN_INSTRUCTION && area == AREA_CODE)
        read_instruction(indexer);
}

/* Whether the alias is settled, or may name one that comes later. */
static bool resolve_alias(Indexer *indexer, const Alias *alias) {
    Assembly *assembly = indexer->assembly;
    const MapValue *object = str_map_find(&assembly->object_indexes, alias->value);
    uint32_t index = assembly_find_symbol(assembly, unquoted(indexer, alias->value));
    if (index == STRATA_NONE && !object) return false;
    if (index == STRATA_NONE) {
        set_number(indexer, &assembly->object_indexes, alias->name, object->number);
        return true;
    }
    if (label_is_local(alias->name) || str_contains(alias->name, ".localalias")) return true;
    IndexedFunction function = {.about = assembly->functions.items[index].about};
    function.about.symbol = unquoted(indexer, alias->name);
    function.about.instructions = 0;
    if (function.about.merged_into == STRATA_NONE) function.about.merged_into = index;
    if (check(indexer, array_push(&assembly->functions, function)))
        set_number(indexer, &assembly->function_indexes, function.about.symbol,
                   assembly->functions.count - 1);
    return true;
}

static void resolve_names(Indexer *indexer) {
    Assembly *assembly = indexer->assembly;
    for (size_t i = 0; i < assembly->functions.count; i++)
        if (assembly->functions.items[i].about.symbol.size)
            set_number(indexer, &assembly->function_indexes,
                       assembly->functions.items[i].about.symbol, i);
    for (size_t round = 0; round < MAX_ALIAS_CHAIN; round++) {
        size_t left = 0;
        for (size_t i = 0; i < indexer->aliases.count; i++)
            if (!resolve_alias(indexer, &indexer->aliases.items[i]))
                indexer->aliases.items[left++] = indexer->aliases.items[i];
        if (left == indexer->aliases.count) break;
        indexer->aliases.count = left;
    }
}

static bool build_index(Assembly *assembly) {
    Indexer indexer = {.assembly = assembly, .anchor = SIZE_MAX};
    statement_reader_init(&indexer.reader, assembly->tokenizer, &assembly->code_sections,
                          assembly->text);
    for (Statement statement; !indexer.failed && statement_next(&indexer.reader, &statement);) {
        read_statement(&indexer, &statement);
        if (indexer.reader.area >= AREA_METADATA) statement_skip_section(&indexer.reader);
    }
    resolve_names(&indexer);
    bool whole = !indexer.failed && !indexer.reader.failed && !indexer.scratch.failed;
    statement_reader_deinit(&indexer.reader);
    str_map_deinit(&indexer.declarations);
    array_deinit(&indexer.aliases);
    buffer_deinit(&indexer.scratch);
    return whole && !assembly->arena.failed;
}

Assembly *assembly_create(Str text, const char *name, const char *folder, Error *error) {
    Assembly *assembly = calloc(1, sizeof *assembly);
    if (assembly) {
        assembly->text = str_skip_bom(text);
        assembly->name = arena_text(&assembly->arena, str_of(name));
        assembly->folder = arena_text(&assembly->arena, str_of(folder));
        Syntax syntax;
        if (strata_syntax_recognize(assembly->text.data, assembly->text.size, &syntax, NULL))
            assembly->tokenizer = strata_tokenizer_create(
                syntax_is_assembly(syntax) ? syntax : STRATA_SYNTAX_ATT, NULL);
        if (assembly->tokenizer && build_index(assembly)) return assembly;
    }
    assembly_destroy(assembly);
    error_set_no_memory(error);
    return NULL;
}

void assembly_destroy(Assembly *assembly) {
    if (!assembly) return;
    strata_tokenizer_destroy(assembly->tokenizer);
    array_deinit(&assembly->functions);
    array_deinit(&assembly->objects);
    str_map_deinit(&assembly->function_indexes);
    str_map_deinit(&assembly->object_indexes);
    str_map_deinit(&assembly->code_sections);
    map_deinit(&assembly->files);
    arena_deinit(&assembly->arena);
    free(assembly);
}
