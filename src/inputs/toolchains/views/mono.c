/* C#'s views. monodis's text names the methods and has their IL; the shared object has
 * their code. */
#include "inputs/toolchains/views/views.h"

#include "base/arena_text.h"
#include "inputs/toolchains/views/mdb.h"
#include "names/parts.h"

#define MAX_NESTING 64

typedef struct {
    const char *name; /* Geo.Shape::Area(int32) */
    Str type, own_name;
    Str text; /* from .method to its closing brace */
    uint32_t number;
} Method;

/* Steps through monodis's text. */
typedef struct {
    Arena *arena;
    Str rest;
    const char *scopes[MAX_NESTING]; /* the namespace, then the classes, each with all before it */
    size_t depth;
} Methods;

static Str unquoted(Str name) {
    return str_consume(&name, "'") ? str_cut(&name, '\'') : str_cut(&name, '<');
}

/* .class FLAGS NAME<PARAMETERS> */
static void enter_class(Methods *methods, Str line) {
    size_t quote = str_find_char(line, '\''), open = str_find_char(line, '<');
    Str name = str_take(line, open);
    name = quote < open ? unquoted(str_skip(line, quote))
                        : str_skip(name, str_find_last_char(name, ' ') + 1);
    const char *outer = methods->scopes[MIN(methods->depth, MAX_NESTING - 1)];
    if (++methods->depth < MAX_NESTING)
        methods->scopes[methods->depth] = arena_printf(
            methods->arena, "%s%s%.*s", outer ? outer : "", outer ? "." : "", STR_ARG(name));
}

/* Appends the types of "(int32 x, class A<B,C> y)". */
static void append_parameters(Buffer *out, Str signature) {
    Str rest = str_take(signature, str_find_last_char(signature, ')'));
    rest = str_skip(rest, str_find(rest, STR(" (")));
    str_consume(&rest, " (");
    for (Str parameter; name_next_item(&rest, &parameter);) {
        if (!str_consume(&parameter, "class ")) str_consume(&parameter, "valuetype ");
        if (str_starts_with(parameter, "[")) str_cut(&parameter, ']');
        buffer_str(out, str_trim(str_take(parameter, str_find_last_char(parameter, ' '))));
        if (rest.size) buffer_puts(out, ", ");
    }
}

static void read_method(Methods *methods, Method *method) {
    size_t end = str_find(methods->rest, STR("} // end of method "));
    Str after = str_skip(methods->rest, end), lines = methods->rest, closing = {0}, signature = {0};
    str_next_line(&after, &closing);
    method->text = str_trim_right(str_take(methods->rest, methods->rest.size - after.size));
    methods->rest = after;
    str_next_line(&lines, &signature);
    str_next_line(&lines, &signature);
    method->type = str_of(methods->scopes[MIN(methods->depth, MAX_NESTING - 1)]);
    method->own_name = str_skip(closing, str_find(closing, STR("::")));
    str_consume(&method->own_name, "::");

    Buffer name = {0};
    buffer_printf(&name, "%.*s::%.*s(", STR_ARG(method->type), STR_ARG(method->own_name));
    append_parameters(&name, signature);
    buffer_char(&name, ')');
    method->name = arena_take_text(methods->arena, &name);
}

static bool next_method(Methods *methods, Method *method) {
    for (Str line; !methods->arena->failed && str_next_line(&methods->rest, &line);) {
        line = str_trim(line);
        uint64_t number;
        if (str_consume(&line, ".namespace "))
            methods->scopes[0] = arena_text(methods->arena, line);
        else if (str_is(line, "}") && !methods->depth) methods->scopes[0] = NULL;
        else if (str_starts_with(line, ".class ") && !str_starts_with(line, ".class extern"))
            enter_class(methods, line);
        else if (str_starts_with(line, "} // end of class") && methods->depth) methods->depth--;
        else if (str_consume(&line, "// method line ") && str_to_decimal(line, &number)) {
            method->number = (uint32_t)number;
            read_method(methods, method);
            return !methods->arena->failed;
        }
    }
    return false;
}

/* Takes the letters and digits of `name` from the front of a symbol, past any underscores. */
static bool consume_spelling(Str *symbol, Str name) {
    Str rest = *symbol;
    for (size_t i = 0; i < name.size; i++) {
        if (!is_letter(name.data[i]) && !is_digit(name.data[i])) continue;
        while (str_consume(&rest, "_")) continue;
        if (!rest.size || rest.data[0] != name.data[i]) return false;
        rest = str_skip(rest, 1);
    }
    *symbol = rest;
    return true;
}

/* Mono spells `T.List`1<A>:Add (A)` as T_List_1_A_Add_A. */
static bool is_symbol_of(const Method *method, Str symbol) {
    if (!consume_spelling(&symbol, method->type)) return false;
    for (; symbol.size; symbol = str_skip(symbol, str_find_char(str_skip(symbol, 1), '_') + 1)) {
        Str rest = symbol;
        if (symbol.data[0] != '_') return false;
        if (consume_spelling(&rest, method->own_name) && (!rest.size || rest.data[0] == '_'))
            return true;
        if (str_find_char(str_skip(symbol, 1), '_') == STR_NONE) break;
    }
    return false;
}

static bool list_symbols(Build *build, const FunctionSink *sink, Error *error) {
    Binary *object;
    return build_object(build, PRODUCT_OBJECT, &object, error) &&
           (!object || binary_list(object, sink, build->request->task, error));
}

static int by_address(const void *a, const void *b) {
    return COMPARE(((const Function *)a)->address, ((const Function *)b)->address);
}

/* Finds a method's symbol, and marks it as taken. Overloads differ only in types, which monodis and
 * Mono spell differently. But Mono emits methods in the order of their numbers, so each takes the
 * first free symbol with its name. */
static Function claim_symbol(ListedFunctions *symbols, const Method *method) {
    for (size_t i = 0; i < symbols->functions.count; i++) {
        Function found = symbols->functions.items[i];
        if (!found.linkage_name || !is_symbol_of(method, str_of(found.linkage_name))) continue;
        symbols->functions.items[i].linkage_name = NULL;
        return (Function){.linkage_name = found.linkage_name, .instructions = found.instructions};
    }
    return (Function){.linkage_name = method->name, .absence_kind = STRATA_ABSENCE_NOT_COMPILED};
}

static bool list_methods(Build *build, const FunctionSink *sink, Error *error) {
    ListedFunctions symbols = {0};
    bool listed = listed_functions_fill(&symbols, build, list_symbols, error);
    array_sort(&symbols.functions, by_address);
    const Str *parts = build->artifacts[PRODUCT_OBJECT].parts;
    Methods methods = {.arena = &build->arena, .rest = parts[PART_TEXT]};
    MdbRows rows = {0};
    for (Method method; listed && next_method(&methods, &method); rows.count = 0) {
        Function function = claim_symbol(&symbols, &method);
        build->arena.failed |= !mdb_read_rows(parts[PART_LINES], method.number, &rows);
        function.name = method.name;
        function.line = rows.count ? rows.items[0].line : 0;
        function.file = rows.count ? build_source_path(build, str_of(build->unit->file)) : NULL;
        sink->add(sink->context, &function);
    }
    array_deinit(&rows);
    array_deinit(&symbols.functions);
    return listed && (!build->arena.failed || FAIL_NO_MEMORY(error));
}

static bool add_code(Build *build, const Function *function, Listing *listing, Error *error) {
    if (function->absence_kind) {
        Buffer why = {0};
        function_append_absence(&why, function);
        listing_add_note(listing, STRATA_NONE, "%s is %s; --view il shows it", function->name,
                         buffer_text(&why));
        if (why.failed) listing_fail(listing);
        buffer_deinit(&why);
        return true;
    }
    Binary *object;
    size_t first_section = listing->sections.count, first_line = listing->lines.count;
    if (!build_object(build, PRODUCT_OBJECT, &object, error) ||
        !binary_add_function(object, function->linkage_name, build->options, listing,
                             build->request->task, error))
        return false;
    const char *name = arena_text(&listing->arena, str_of(function->name));
    if (name && first_section < listing->sections.count)
        listing->sections.items[first_section].name = name;
    /* Mono gives every prologue to the file's first line. */
    for (size_t i = first_line; i < listing->lines.count; i++) {
        const Position *position =
            strata_listing_position(listing, listing->lines.items[i].position);
        if (position && position->line == 1 && function->line != 1)
            listing->lines.items[i].position = STRATA_NONE;
    }
    return true;
}

const View mono_code_view = {.precedes_inlining = true, .list = list_methods, .add = add_code};

/* The source line of `IL_0012:  add`, or 0. */
static uint32_t line_of_instruction(Str text, const MdbRows *rows) {
    uint64_t offset;
    uint32_t line = 0;
    if (!str_consume(&text, "IL_") || !str_consume_hex(&text, &offset)) return 0;
    for (size_t i = 0; i < rows->count && rows->items[i].offset <= offset; i++)
        line = rows->items[i].line;
    return line;
}

/* monodis indents with a mixture of tabs and spaces; the enhanced style indents by braces. */
static void add_method(Build *build, const Method *method, const MdbRows *rows, Str file,
                       Listing *listing) {
    Buffer indented = {0};
    size_t depth = 0;
    listing_set_syntax(listing, STRATA_SYNTAX_CIL);
    for (Str rest = method->text, line; str_next_line(&rest, &line);) {
        Str text = str_trim(line);
        if (!build->options->plain) {
            if (!text.size || str_starts_with(text, "//")) continue;
            depth -= depth && str_starts_with(text, "}");
            indented.size = 0;
            buffer_repeat(&indented, ' ', 2 * depth);
            buffer_str(&indented, text);
            line = buffer_view(&indented);
            depth += str_ends_with(text, "{");
        }
        uint32_t number = line_of_instruction(text, rows);
        listing_add_line(
            listing, line,
            listing_position(listing, number ? file : (Str){0}, number, 0, (Str){0}, STRATA_NONE));
    }
    if (indented.failed) listing_fail(listing);
    buffer_deinit(&indented);
}

static bool add_il(Build *build, const Function *function, Listing *listing, Error *error) {
    const Artifact *artifact = build_artifact(build, PRODUCT_OBJECT, error);
    if (!artifact) return false;
    Methods methods = {.arena = &build->arena, .rest = artifact->parts[PART_TEXT]};
    for (Method method; next_method(&methods, &method);) {
        if (strcmp(method.name, function->name) != 0) continue;
        MdbRows rows = {0};
        build->arena.failed |= !mdb_read_rows(artifact->parts[PART_LINES], method.number, &rows);
        begin_function(listing, &(Function){.linkage_name = method.name,
                                            .file = function->file,
                                            .line = function->line});
        add_method(build, &method, &rows, str_of(function->file), listing);
        array_deinit(&rows);
    }
    return !build->arena.failed || FAIL_NO_MEMORY(error);
}

const View cil_view = {.precedes_inlining = true, .list = list_methods, .add = add_il};
