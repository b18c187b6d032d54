/* One pass over assembly text, to find its functions, its data and its source files. */
#include "inputs/assembly/index.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "base/text/word_set.h"
#include "names/names.h"

#include <limits.h>

#define MAX_ALIAS_CHAIN 16
#define SYNTAX_SAMPLE_SIZE (16 * KIB)

typedef struct {
    Str name, value;
} AsmAlias;

typedef struct {
    Assembly *assembly;
    StatementReader reader;
    bool failed;
    ARRAY(AsmAlias) aliases;
    /* The last function is open while code may still be added to it. Once its size is given, only
     * a cold part reopens it. */
    bool function_is_open, function_is_typed, unwinding_ended;
    /* With no directives to say so, each name's label starts a function or data. */
    bool splits_at_names;
    Str descriptor;           /* the symbol of a function whose code comes next */
    const char *unclaimed;    /* where the labels start that no function has taken, or NULL */
    size_t first_open_object; /* those from here on take the data that follows */
    size_t anchor;            /* an object that takes the rest of its section, or SIZE_MAX */
    Buffer scratch;
} AsmIndexer;

static bool check(AsmIndexer *indexer, bool succeeded) {
    indexer->failed |= !succeeded;
    return succeeded;
}

static void set_number(AsmIndexer *indexer, StrMap *map, Str key, uint64_t number) {
    MapValue *value = str_map_insert(map, key, NULL);
    if (check(indexer, value)) value->number = number;
}

static Str unquoted(AsmIndexer *indexer, Str name) {
    if (!str_starts_with(name, "\"")) return name;
    indexer->scratch.size = 0;
    name_append_unquoted(&indexer->scratch, name);
    return arena_str(&indexer->assembly->arena, buffer_view(&indexer->scratch));
}

/* Makes `text` reach the end of the line just read. */
static void extend(const AsmIndexer *indexer, Str *text) {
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
static void read_file_directive(AsmIndexer *indexer, const AsmStatement *statement) {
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

static void begin_function(AsmIndexer *indexer, Str label, const char *start, bool is_typed) {
    Assembly *assembly = indexer->assembly;
    IndexedFunction function = {
        .about = {.symbol = unquoted(indexer, label), .merged_into = STRATA_NONE},
        .text = {start, 0},
        .namesake = STRATA_NONE};
    extend(indexer, &function.text);
    if (indexer->function_is_open && !indexer->unwinding_ended) {
        /* Two labels with nothing between them. */
        IndexedFunction *last = array_last(&assembly->functions);
        if (last->about.instructions == 0) {
            check(indexer, array_push(&indexer->aliases, (AsmAlias){last->about.symbol, label}));
            assembly->functions.count--;
        }
    }
    indexer->function_is_open = check(indexer, array_push(&assembly->functions, function));
    indexer->function_is_typed = is_typed;
    indexer->unwinding_ended = false;
    indexer->unclaimed = NULL;
    indexer->descriptor = (Str){0};
}

static void begin_object(AsmIndexer *indexer, Str label) {
    Assembly *assembly = indexer->assembly;
    DataObject object = {.text = indexer->reader.line,
                         .is_local = declared_local(&assembly->declarations, label),
                         .is_constant = indexer->reader.content != HOLDS_VARIABLES,
                         .is_in_code_section = indexer->reader.content == HOLDS_CODE};
    if (!check(indexer, array_push(&assembly->objects, object))) return;
    if (label.size && !is_digit(label.data[0]))
        set_number(indexer, &assembly->object_indexes, label, assembly->objects.count - 1);
}

/* Labels with no data between them share what follows. */
static void read_data_label(AsmIndexer *indexer, Str label) {
    const Assembly *assembly = indexer->assembly;
    size_t count = assembly->objects.count;
    if (count > indexer->first_open_object &&
        (count - indexer->first_open_object > MAX_ALIAS_CHAIN ||
         array_last(&assembly->objects)->has_data))
        indexer->first_open_object = count;
    begin_object(indexer, label);
}

static bool starts_bare_data(const AsmIndexer *indexer) {
    return indexer->splits_at_names && statement_data_follows(&indexer->reader);
}

static bool starts_function(const AsmIndexer *indexer, Str label, DeclaredType type) {
    bool is_inside = indexer->function_is_open && !indexer->unwinding_ended;
    switch (type) {
    case SYMBOL_FUNCTION: return true;
    case SYMBOL_OBJECT: return false;
    /* A global label inside a declared function is another entry point, not a new function. */
    case SYMBOL_GLOBAL: return !is_inside || !indexer->function_is_typed;
    default:
        return (!is_inside || indexer->splits_at_names || label_has_parameters(label)) &&
               !declared_local(&indexer->assembly->declarations, label) &&
               !starts_bare_data(indexer);
    }
}

static void read_code_label(AsmIndexer *indexer, Str label) {
    const SymbolDeclarations *declarations = &indexer->assembly->declarations;
    DeclaredType type = declared_type(declarations, label);
    bool is_inside = indexer->function_is_open && !indexer->unwinding_ended;
    if (indexer->descriptor.size) {
        begin_function(indexer, indexer->descriptor, indexer->reader.line.data, true);
    } else if (indexer->assembly->functions.count && label_is_cold_part(label)) {
        indexer->function_is_open = true;
        indexer->unwinding_ended = false;
    } else if (starts_function(indexer, label, type)) {
        begin_function(indexer, label, indexer->reader.line.data, type == SYMBOL_FUNCTION);
    } else if (!is_inside || type == SYMBOL_OBJECT || starts_bare_data(indexer)) {
        if (!indexer->unclaimed) indexer->unclaimed = indexer->reader.line.data;
        read_data_label(indexer, label);
    }
}

static void read_instruction(AsmIndexer *indexer) {
    if (!indexer->function_is_open)
        begin_function(indexer, (Str){0},
                       indexer->unclaimed ? indexer->unclaimed : indexer->reader.line.data, false);
    if (!indexer->function_is_open) return;
    IndexedFunction *function = array_last(&indexer->assembly->functions);
    function->about.instructions++;
    extend(indexer, &function->text);
    indexer->first_open_object = indexer->assembly->objects.count;
}

static void read_data(AsmIndexer *indexer) {
    Assembly *assembly = indexer->assembly;
    for (size_t i = indexer->first_open_object; i < assembly->objects.count; i++) {
        extend(indexer, &assembly->objects.items[i].text);
        assembly->objects.items[i].has_data = true;
    }
    if (indexer->anchor < assembly->objects.count)
        extend(indexer, &assembly->objects.items[indexer->anchor].text);
    bool is_pool = indexer->reader.content == HOLDS_CODE && indexer->function_is_open &&
                   indexer->first_open_object == assembly->objects.count;
    if (is_pool) extend(indexer, &array_last(&assembly->functions)->text);
}

/* A function is placed at its first `.loc`, or at the call that this was inlined from. */
static void read_location(AsmIndexer *indexer, const AsmStatement *statement) {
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
static void read_assignment(AsmIndexer *indexer, Str rest, bool has_sign) {
    Str name = has_sign ? str_trim(str_cut(&rest, '=')) : statement_take_operand(&rest);
    Str value = statement_take_operand(&rest);
    if (name.size == 0) return;
    /* gcc reaches a section's variables from one anchor: `.set .LANCHOR0,. + 0`. */
    if (str_is(value, ".") && indexer->reader.content != HOLDS_CODE) {
        indexer->anchor = indexer->assembly->objects.count;
        begin_object(indexer, name);
    } else {
        if (!str_starts_with(value, "\"")) value = str_cut(&value, '+');
        check(indexer, array_push(&indexer->aliases, (AsmAlias){name, value}));
    }
}

/* Reads a directive that closes a function: its `.size`, or the end of its unwind information. Both
 * are part of the function's text, in whichever order they come. */
static void read_ending(AsmIndexer *indexer, const AsmStatement *statement, bool is_size) {
    Assembly *assembly = indexer->assembly;
    if (assembly->functions.count == 0 || indexer->reader.content != HOLDS_CODE) return;
    IndexedFunction *function = array_last(&assembly->functions);
    if (is_size) {
        Str rest = statement->rest, name = unquoted(indexer, statement_take_operand(&rest));
        if (!str_equal(name, function->about.symbol) && !label_is_cold_part(name)) return;
        indexer->function_is_open = false;
    }
    indexer->unwinding_ended = true;
    indexer->unclaimed = NULL;
    extend(indexer, &function->text);
}

static void read_section_change(AsmIndexer *indexer, const AsmStatement *statement) {
    indexer->first_open_object = indexer->assembly->objects.count;
    indexer->anchor = SIZE_MAX;
    indexer->unclaimed = NULL;
    /* In XCOFF, code refers to constants by the name of their section. */
    if (str_is(statement->head, ".csect") && indexer->reader.content == HOLDS_CONSTANTS) {
        Str rest = statement->rest, name = statement_take_operand(&rest);
        indexer->anchor = indexer->assembly->objects.count;
        begin_object(indexer, str_cut(&name, '['));
    }
    Str code = statement_code_section(statement);
    if (code.size && !str_starts_with(code, ".text"))
        set_number(indexer, &indexer->assembly->code_sections, code, true);
}

/* XCOFF goes back to a function's section after each jump table. */
static void read_function_directive(AsmIndexer *indexer, Str name) {
    const Assembly *assembly = indexer->assembly;
    if (!indexer->function_is_open ||
        !str_equal(array_last(&assembly->functions)->about.symbol, name))
        begin_function(indexer, name, indexer->reader.line.data, true);
}

static void read_directive(AsmIndexer *indexer, const AsmStatement *statement) {
    Str name = statement->head;
    if (str_is(name, ".cfi_endproc") || str_is(name, ".seh_endproc") || str_is(name, ".fnend")) {
        read_ending(indexer, statement, false);
    } else if (str_starts_with(name, ".cfi_") || str_is(name, ".p2align")) {
        return; /* most directives are these */
    } else if (str_is(name, ".size")) {
        read_ending(indexer, statement, true);
    } else if (str_is(name, ".set") || str_is(name, ".thumb_set") || str_is(name, "=")) {
        read_assignment(indexer, statement->rest, name.size == 1);
    } else {
        declarations_read(&indexer->assembly->declarations, statement);
        if (statement->changes_section) read_section_change(indexer, statement);
        Str function = statement_function_name(statement);
        if (function.size) read_function_directive(indexer, function);
    }
}

static void read_statement(AsmIndexer *indexer, const AsmStatement *statement) {
    AsmSectionKind content = indexer->reader.content;
    if (statement->kind == STRATA_TOKEN_DIRECTIVE) read_directive(indexer, statement);
    else if (statement->kind == STRATA_TOKEN_SOURCE_FILE) read_file_directive(indexer, statement);
    else if (content >= HOLDS_METADATA) return;
    else if (statement->kind == STRATA_TOKEN_SOURCE_LOCATION) read_location(indexer, statement);
    else if (statement->kind == STRATA_TOKEN_DATA_DIRECTIVE) read_data(indexer);
    else if (kind_is_label(statement->kind) && content == HOLDS_CODE)
        read_code_label(indexer, statement->head);
    else if (kind_is_label(statement->kind) && content == HOLDS_DESCRIPTORS)
        indexer->descriptor = statement->head;
    else if (kind_is_label(statement->kind)) read_data_label(indexer, statement->head);
    else if (statement->kind == STRATA_TOKEN_INSTRUCTION && content == HOLDS_CODE)
        read_instruction(indexer);
    else if (str_is(statement->head, "}") && content == HOLDS_CODE && indexer->function_is_open)
        extend(indexer, &array_last(&indexer->assembly->functions)->text);
}

/* Records an alias as another name for its function or object. False if its value is not known yet,
 * as it may be an alias that is resolved later. */
static bool resolve_alias(AsmIndexer *indexer, const AsmAlias *alias) {
    Assembly *assembly = indexer->assembly;
    const MapValue *object = str_map_find(&assembly->object_indexes, alias->value);
    uint32_t index = assembly_find_symbol(assembly, unquoted(indexer, alias->value));
    if (index == STRATA_NONE && !object) return false;
    if (index == STRATA_NONE) {
        set_number(indexer, &assembly->object_indexes, alias->name, object->number);
        return true;
    }
    if (declared_local(&assembly->declarations, alias->name) ||
        str_contains(alias->name, ".localalias") || str_equal(alias->name, alias->value))
        return true;
    IndexedFunction function = {.about = assembly->functions.items[index].about,
                                .namesake = STRATA_NONE};
    function.about.symbol = unquoted(indexer, alias->name);
    function.about.instructions = 0;
    if (function.about.merged_into == STRATA_NONE) function.about.merged_into = index;
    if (assembly_find_symbol(assembly, function.about.symbol) == STRATA_NONE &&
        check(indexer, array_push(&assembly->functions, function)))
        set_number(indexer, &assembly->function_indexes, function.about.symbol,
                   assembly->functions.count - 1);
    return true;
}

static void index_symbols(AsmIndexer *indexer) {
    Assembly *assembly = indexer->assembly;
    for (size_t i = assembly->functions.count; i-- > 0;) {
        IndexedFunction *function = &assembly->functions.items[i];
        if (function->about.symbol.size == 0) continue;
        function->namesake = assembly_find_symbol(assembly, function->about.symbol);
        set_number(indexer, &assembly->function_indexes, function->about.symbol, i);
    }
    for (size_t i = 0; i < assembly->functions.count; i++) {
        IndexedFunction *function = &assembly->functions.items[i];
        if (function->namesake == STRATA_NONE) continue;
        function->ordinal = MAX(function->ordinal, 1);
        assembly->functions.items[function->namesake].ordinal = function->ordinal + 1;
    }
}

static void resolve_aliases(AsmIndexer *indexer) {
    for (size_t round = 0; round < MAX_ALIAS_CHAIN; round++) {
        size_t left = 0;
        for (size_t i = 0; i < indexer->aliases.count; i++)
            if (!resolve_alias(indexer, &indexer->aliases.items[i]))
                indexer->aliases.items[left++] = indexer->aliases.items[i];
        if (left == indexer->aliases.count) break;
        indexer->aliases.count = left;
    }
}

static bool build_index(Assembly *assembly, bool splits_at_names) {
    AsmIndexer indexer = {
        .assembly = assembly, .splits_at_names = splits_at_names, .anchor = SIZE_MAX};
    statement_reader_init(&indexer.reader, assembly->tokenizer, &assembly->code_sections,
                          assembly->text);
    for (AsmStatement statement; !indexer.failed && statement_next(&indexer.reader, &statement);) {
        read_statement(&indexer, &statement);
        if (indexer.reader.content >= HOLDS_METADATA) statement_skip_section(&indexer.reader);
    }
    index_symbols(&indexer);
    resolve_aliases(&indexer);
    bool whole = !indexer.failed && !indexer.reader.failed && !indexer.scratch.failed;
    statement_reader_deinit(&indexer.reader);
    array_deinit(&indexer.aliases);
    buffer_deinit(&indexer.scratch);
    return whole && !assembly->arena.failed && !assembly->declarations.failed;
}

/* Whether an operand is written `#4,`, as Hexagon, m68k, MSP430 and SuperH write theirs. */
static bool has_hash_immediates(Str text) {
    text = str_take(text, SYNTAX_SAMPLE_SIZE);
    for (Str line; str_next_line(&text, &line);) {
        Str before = str_trim(str_cut(&line, '#'));
        uint64_t number;
        str_consume(&line, "-");
        if (before.size && is_letter(before.data[0]) && str_consume_decimal(&line, &number) &&
            word_matches(line, ",* )*"))
            return true;
    }
    return false;
}

/* Picks the tokenizer for the text. An instruction set with no dialect of its own borrows one that
 * does not take its operands for comments, as x86's would all that follows a `#`. */
static bool choose_tokenizer(Assembly *assembly) {
    Syntax syntax;
    if (!strata_syntax_recognize(assembly->text.data, assembly->text.size, &syntax, NULL))
        return false;
    Syntax recognized = syntax;
    if (!syntax_is_assembly(syntax)) syntax = STRATA_SYNTAX_ATT;
    if ((syntax == STRATA_SYNTAX_ATT || syntax == STRATA_SYNTAX_INTEL) &&
        has_hash_immediates(assembly->text))
        syntax = STRATA_SYNTAX_AARCH64;
    assembly->tokenizer = strata_tokenizer_create(syntax, NULL);
    if (assembly->tokenizer && syntax == recognized)
        assembly->platform = platform_of_text(assembly->text, assembly->tokenizer);
    return assembly->tokenizer;
}

static Assembly *create(Str text, const char *name, const char *folder, bool is_saved,
                        Error *error) {
    Assembly *assembly = calloc(1, sizeof *assembly);
    if (assembly) {
        text = str_skip_bom(text);
        assembly->text = is_saved ? quote_demangled_names(&assembly->quoted, text) : text;
        assembly->name = arena_text(&assembly->arena, str_of(name));
        assembly->folder = arena_text(&assembly->arena, str_of(folder));
        bool is_bare = false;
        if (!assembly->quoted.text.failed && choose_tokenizer(assembly) &&
            (!is_saved || recognize_bare_listing(assembly, &is_bare)) &&
            build_index(assembly, is_bare))
            return assembly;
    }
    assembly_destroy(assembly);
    error_set_no_memory(error);
    return NULL;
}

Assembly *assembly_create(Str text, const char *name, const char *folder, Error *error) {
    return create(text, name, folder, false, error);
}

Assembly *assembly_create_saved(Str text, const char *name, const char *folder, Error *error) {
    return create(text, name, folder, true, error);
}

void assembly_destroy(Assembly *assembly) {
    if (!assembly) return;
    strata_tokenizer_destroy(assembly->tokenizer);
    array_deinit(&assembly->functions);
    array_deinit(&assembly->objects);
    str_map_deinit(&assembly->function_indexes);
    str_map_deinit(&assembly->object_indexes);
    str_map_deinit(&assembly->code_sections);
    declarations_deinit(&assembly->declarations);
    quoted_text_deinit(&assembly->quoted);
    map_deinit(&assembly->files);
    arena_deinit(&assembly->arena);
    free(assembly);
}
