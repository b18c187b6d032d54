/* Chooses the lines of assembly text that go into a listing, and gives them source positions. */
#include "base/hash.h"
#include "base/text/word_set.h"
#include "inputs/assembly/handlers.h"
#include "inputs/assembly/noreturn.h"
#include "names/names.h"

/* How many pointers in a row are followed to a named constant. */
#define MAX_POINTERS 3

/* A name that the code has for another label's data, by gcc's `.set .LC0,.LC2`. */
typedef struct {
    const DataObject *object;
    Str name;
} ConstantAlias;

typedef struct {
    const Assembly *assembly;
    const InlineSource *inlines;
    Listing *listing;
    bool keeps_directives;
    bool is_whole_text; /* so data stays where it is */
    bool failed;

    Map used_names;          /* hashes of those that the function refers to */
    Map objects_seen;        /* indexes */
    ARRAY(uint32_t) objects; /* those that are to follow the function */
    ARRAY(ConstantAlias) aliases;

    Buffer part; /* the symbol of the function or cold part */
    Str label;   /* the last one, if `inlines` has not been asked about it */
    strata_frame *frames;
    const char *function; /* the innermost, as `inlines` has it */
    uint32_t caller;
    SourceLocation location;
    bool has_moved; /* to another label or `.loc`, since `position` was found */
    uint32_t position;
    Map commented_callers; /* the hash of a SourceLocation's `callers`, to a position */
    StrMap paths;          /* as such comments have them, to their resolved form */
    Arena arena;
    Tokens tokens;

    TextHandlerFinder handlers;
    TextNoreturnFinder noreturn;
    Map noreturn_calls; /* the function's statements that are such calls, by where their text is */
} AsmLister;

static void lister_init(AsmLister *lister, const Assembly *assembly, const InlineSource *inlines,
                        Listing *listing) {
    *lister = (AsmLister){.assembly = assembly,
                          .inlines = inlines,
                          .noreturn.assembly = assembly,
                          .listing = listing,
                          .keeps_directives = listing->plain || listing->full_debug_info};
    if (inlines)
        lister->frames = arena_allocate(&lister->arena, STRATA_MAX_FRAMES, sizeof *lister->frames,
                                        _Alignof(strata_frame));
    listing_set_syntax(listing, assembly_syntax(assembly));
    listing_set_platform(listing, assembly->platform);
}

static void lister_deinit(AsmLister *lister) {
    if (lister->failed || lister->handlers.failed || lister->noreturn.failed ||
        lister->part.failed || lister->arena.failed)
        listing_fail(lister->listing);
    map_deinit(&lister->used_names);
    map_deinit(&lister->objects_seen);
    array_deinit(&lister->objects);
    array_deinit(&lister->aliases);
    buffer_deinit(&lister->part);
    map_deinit(&lister->commented_callers);
    str_map_deinit(&lister->paths);
    arena_deinit(&lister->arena);
    array_deinit(&lister->tokens);
    text_handler_finder_deinit(&lister->handlers);
    text_noreturn_finder_deinit(&lister->noreturn);
    map_deinit(&lister->noreturn_calls);
}

static void begin_reading(const AsmLister *lister, StatementReader *reader, Str text) {
    statement_reader_init(reader, lister->assembly->tokenizer, &lister->assembly->code_sections,
                          text);
}

static void end_reading(AsmLister *lister, StatementReader *reader) {
    lister->failed |= reader->failed;
    statement_reader_deinit(reader);
}

static bool is_new(AsmLister *lister, Map *set, uint64_t key) {
    bool added = false;
    lister->failed |= !map_insert(set, key, &added);
    return added;
}

static bool has_label(const DataObject *object, Str name) {
    for (Str rest = object->text, line; str_next_line(&rest, &line);)
        if (str_equal(str_trim(str_cut(&line, ':')), name)) return true;
    return false;
}

/* Whether data is shown with code that reaches it through so many `pointers` in other data. Named
 * variables never are. A class's typeinfo is left out when only other data refers to it, as every
 * table of virtual functions does. */
static bool is_shown_data(const AsmLister *lister, const DataObject *object, Str name,
                          unsigned pointers) {
    if (!object->has_data) return false;
    if (object->is_local) return true;
    bool is_of_class = word_matches(name, "_ZT* __ZT*") || str_contains(name, " for ");
    unsigned most = lister->listing->plain || is_of_class ? 0 : MAX_POINTERS;
    return object->is_constant && pointers <= most;
}

/* Notes that a name is used, and queues its data to be shown after the function. */
static void use_name(AsmLister *lister, Str name, unsigned pointers) {
    if (!is_new(lister, &lister->used_names, hash_str(name))) return;
    const MapValue *index = str_map_find(&lister->assembly->object_indexes, name);
    if (!index) return;
    const DataObject *object = &lister->assembly->objects.items[index->number];
    bool is_shown = is_shown_data(lister, object, name, pointers);
    if (is_shown && str_starts_with(name, ".LC") && !has_label(object, name))
        lister->failed |= !array_push(&lister->aliases, (ConstantAlias){object, name});
    if (is_shown && is_new(lister, &lister->objects_seen, index->number))
        lister->failed |= !array_push(&lister->objects, (uint32_t)index->number);
}

static void note_call(AsmLister *lister, Str text, Token target) {
    const InlineSource *inlines = lister->inlines;
    Str callee = token_text(text, target);
    if (text_never_returns(&lister->noreturn, callee) ||
        (inlines &&
         inlines->declares_noreturn(inlines->context, buffer_view(&lister->part), callee)))
        lister->failed |= !map_insert(&lister->noreturn_calls, (uintptr_t)text.data, NULL);
}

static void use_names_in(AsmLister *lister, Str text, unsigned pointers) {
    StatementReader reader;
    begin_reading(lister, &reader, text);
    for (AsmStatement statement; statement_next(&reader, &statement);) {
        bool is_data = statement.kind == STRATA_TOKEN_DATA_DIRECTIVE;
        if (reader.content != HOLDS_CODE ||
            (!is_data && statement.kind != STRATA_TOKEN_INSTRUCTION))
            continue;
        lister->tokens.count = 0;
        Instruction instruction;
        if (!tokenize_line(lister->assembly->tokenizer, statement.text, &lister->tokens,
                           &instruction))
            lister->failed = true;
        else if (instruction.flow == FLOW_CALL && instruction.target != NO_TOKEN)
            note_call(lister, statement.text, lister->tokens.items[instruction.target]);
        for (size_t i = 0; i < lister->tokens.count; i++) {
            Token token = lister->tokens.items[i];
            Str name = token_text(statement.text, token);
            if (!kind_is_label(token.kind) && token.kind != STRATA_TOKEN_IDENTIFIER) continue;
            use_name(lister, name, pointers);
            /* MIPS and PTX are read as AT&T, where the `$` of their labels is a token. */
            if (token.offset && name.data[-1] == '$')
                use_name(lister, (Str){name.data - 1, name.size + 1}, pointers);
        }
    }
    end_reading(lister, &reader);
}

static void find_uses(AsmLister *lister, Str function) {
    map_deinit(&lister->used_names);
    map_deinit(&lister->noreturn_calls);
    lister->objects.count = lister->aliases.count = 0;
    use_names_in(lister, function, 0);
    size_t done = 0;
    for (unsigned pointers = 1; done < lister->objects.count; pointers++)
        for (size_t end = lister->objects.count; done < end; done++)
            use_names_in(lister, lister->assembly->objects.items[lister->objects.items[done]].text,
                         pointers);
}

static size_t ask_for_frames(AsmLister *lister, Str label) {
    if (!lister->frames || label.size == 0) return 0;
    size_t depth = lister->inlines->frames_at(lister->inlines->context, label, lister->frames,
                                              STRATA_MAX_FRAMES);
    return MIN(depth, STRATA_MAX_FRAMES);
}

static Str resolved_path(AsmLister *lister, Str path) {
    bool added;
    MapValue *value = str_map_insert(&lister->paths, path, &added);
    lister->failed |= !value;
    if (value && added)
        value->text = assembly_resolve_path(&lister->arena, lister->assembly->folder, path);
    return value ? str_of(value->text) : path;
}

/* The chain of calls that LLVM wrote in a comment. It has no names of functions. */
static uint32_t commented_caller(AsmLister *lister, Str callers) {
    if (callers.size == 0) return STRATA_NONE;
    bool added;
    MapValue *known = map_insert(&lister->commented_callers, hash_str(callers), &added);
    lister->failed |= !known;
    if (!known) return STRATA_NONE;
    if (!added) return (uint32_t)known->number;
    uint32_t caller = STRATA_NONE, line, column;
    Str file;
    for (size_t depth = 1;
         depth < STRATA_MAX_FRAMES && source_location_take_caller(&callers, &file, &line, &column);
         depth++)
        caller = listing_position(lister->listing, resolved_path(lister, file), line, column,
                                  (Str){0}, caller);
    known->number = caller;
    return caller;
}

static uint32_t find_position(AsmLister *lister) {
    size_t depth = ask_for_frames(lister, lister->label);
    lister->label = (Str){0};
    if (depth) {
        const char *name = lister->frames[0].linkage_name;
        lister->function = strcmp(name, STRATA_UNKNOWN) == 0 ? NULL : name;
        lister->caller = listing_position_of_frames(lister->listing, lister->frames + 1, depth - 1);
    }
    const SourceLocation *location = &lister->location;
    uint32_t caller =
        lister->function ? lister->caller : commented_caller(lister, location->callers);
    return listing_position(lister->listing,
                            str_of(assembly_file(lister->assembly, location->file)), location->line,
                            location->column, str_of(lister->function), caller);
}

static uint32_t current_position(AsmLister *lister) {
    if (lister->has_moved) lister->position = find_position(lister);
    lister->has_moved = false;
    return lister->position;
}

static bool is_used(const AsmLister *lister, Str label) {
    return is_digit(label.data[0]) || map_find(&lister->used_names, hash_str(label));
}

/* Whether a label is there for debug information: gcc's marks for variables and scopes, and LLVM's
 * `.Ltmp`. A listing of the whole text keeps `.Ltmp` labels, since its exception tables use
 * them. */
static bool is_debug_label(const AsmLister *lister, Str label) {
    if (str_starts_with(label, ".Ltmp")) return !lister->is_whole_text;
    uint64_t number;
    return (str_consume(&label, ".LVL") || str_consume(&label, ".LBB") ||
            str_consume(&label, ".LBE") || str_consume(&label, ".LBI")) &&
           str_to_decimal(label, &number);
}

static bool is_debug_information(const AsmLister *lister, const AsmStatement *statement,
                                 AsmSectionKind content) {
    switch (statement->kind) {
    case STRATA_TOKEN_SOURCE_FILE:
    case STRATA_TOKEN_SOURCE_LOCATION: return true;
    case STRATA_TOKEN_COMMENT:
        return content == HOLDS_DEBUG || str_contains(str_take(statement->head, 10), "DEBUG_");
    default: break;
    }
    return content == HOLDS_DEBUG || str_starts_with(statement->head, ".cv_") ||
           (kind_is_label(statement->kind) && is_debug_label(lister, statement->head) &&
            !is_used(lister, statement->head));
}

static bool is_essential(const AsmLister *lister, const AsmStatement *statement) {
    if (kind_is_label(statement->kind))
        return !declared_local(&lister->assembly->declarations, statement->head) ||
               is_used(lister, statement->head);
    if (statement->kind == STRATA_TOKEN_DIRECTIVE)
        return directive_is_code(assembly_syntax(lister->assembly), statement->head);
    /* Hexagon's braces say which instructions run together. */
    if (statement->kind == STRATA_TOKEN_MISC) return word_matches(statement->head, "{ }");
    return statement->kind == STRATA_TOKEN_INSTRUCTION ||
           statement->kind == STRATA_TOKEN_DATA_DIRECTIVE;
}

static bool is_shown(const AsmLister *lister, const AsmStatement *statement,
                     AsmSectionKind content) {
    const Listing *listing = lister->listing;
    if (listing->plain)
        return statement->starts_line &&
               (listing->full_debug_info || !is_debug_information(lister, statement, content));
    if (listing->full_debug_info) return statement->kind != STRATA_TOKEN_NEWLINE;
    return content == HOLDS_CODE && is_essential(lister, statement);
}

static void add_statement(AsmLister *lister, const AsmStatement *statement, uint32_t position) {
    Str text = lister->listing->plain
                   ? quoted_original_line(&lister->assembly->quoted, statement->line)
                   : statement->text;
    uint32_t line = listing_add_line(lister->listing, text, position);
    /* The tokenizer does not see BPF's `r0 = r1` as an instruction, but diff and check need it to
     * be one. */
    if (statement->kind == STRATA_TOKEN_INSTRUCTION && line != STRATA_NONE)
        lister->listing->lines.items[line].kind = STRATA_LINE_INSTRUCTION;
    if (map_find(&lister->noreturn_calls, (uintptr_t)statement->text.data))
        listing_flag_line(lister->listing, line, LINE_NEVER_RETURNS);
}

static void begin_part(AsmLister *lister, strata_section_kind kind, uint32_t position) {
    listing_begin_section(lister->listing, kind, buffer_view(&lister->part), position);
}

static void follow_label(AsmLister *lister, Str label) {
    if (label_is_cold_part(label) && strata_listing_line_count(lister->listing) >
                                         array_last(&lister->listing->sections)->first_line) {
        lister->part.size = 0;
        name_append_unquoted(&lister->part, label);
        begin_part(lister, STRATA_SECTION_COLD, STRATA_NONE);
    }
    if (is_digit(label.data[0]) || !lister->inlines) return;
    lister->label = label;
    lister->has_moved = true;
}

static void add_code(AsmLister *lister, StatementReader *reader) {
    for (AsmStatement statement; statement_next(reader, &statement);) {
        bool in_code = reader->content == HOLDS_CODE;
        if (statement.kind == STRATA_TOKEN_SOURCE_LOCATION)
            lister->has_moved |= statement_source_location(&statement, &lister->location);
        if (kind_is_label(statement.kind) && in_code) follow_label(lister, statement.head);
        if (in_code && statement.kind != STRATA_TOKEN_INSTRUCTION)
            text_handlers_follow(&lister->handlers, &statement,
                                 strata_listing_line_count(lister->listing));
        if (!is_shown(lister, &statement, reader->content)) continue;
        bool is_code = in_code && statement.kind == STRATA_TOKEN_INSTRUCTION;
        Str label = lister->label;
        uint32_t line = strata_listing_line_count(lister->listing);
        add_statement(lister, &statement, is_code ? current_position(lister) : STRATA_NONE);
        if (is_code && label.size && lister->listing->wants_origins)
            lister->inlines->add_origin(lister->inlines->context, label, lister->listing, line);
    }
}

static void add_label(AsmLister *lister, Str name) {
    const char *label = arena_printf(&lister->arena, "%.*s:", STR_ARG(name));
    listing_add_line(lister->listing, str_of(label), STRATA_NONE);
}

static void add_object(AsmLister *lister, const DataObject *object) {
    for (size_t i = 0; i < lister->aliases.count && !lister->listing->plain; i++)
        if (lister->aliases.items[i].object == object)
            add_label(lister, lister->aliases.items[i].name);
    StatementReader reader;
    begin_reading(lister, &reader, object->text);
    for (AsmStatement statement; statement_next(&reader, &statement);) {
        bool is_anchor =
            statement.line.data == object->text.data && statement.kind == STRATA_TOKEN_DIRECTIVE;
        if (is_anchor && !lister->listing->plain) {
            add_label(lister, statement_take_operand(&statement.rest));
        } else if (lister->listing->plain ? statement.starts_line
                                          : kind_is_label(statement.kind) ||
                                                statement.kind == STRATA_TOKEN_DATA_DIRECTIVE) {
            add_statement(lister, &statement, STRATA_NONE);
        }
    }
    end_reading(lister, &reader);
}

static bool lies_within(Str inner, Str outer) {
    return outer.size && inner.data >= outer.data &&
           inner.data + inner.size <= outer.data + outer.size;
}

static int compare_indexes(const void *left, const void *right) {
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Adds `objects` in the order of the text, less those that have been shown as part of `function` or
 * of one another. */
static void add_objects(AsmLister *lister, strata_section_kind kind, Str function) {
    array_sort(&lister->objects, compare_indexes);
    Str last = {0};
    for (size_t i = 0; i < lister->objects.count; i++) {
        const DataObject *object = &lister->assembly->objects.items[lister->objects.items[i]];
        bool is_shown_in_place = object->is_in_code_section || lister->keeps_directives;
        if ((is_shown_in_place && lies_within(object->text, function)) ||
            lies_within(object->text, last))
            continue;
        if (last.size == 0) listing_begin_section(lister->listing, kind, (Str){0}, STRATA_NONE);
        add_object(lister, object);
        last = object->text;
    }
}

/* The source position for a function's heading: its declaration if DWARF has that, or else where
 * the text says that its code starts. */
static uint32_t definition_of(AsmLister *lister, const AssemblyFunction *function) {
    size_t depth = ask_for_frames(lister, function->symbol);
    const strata_frame *frame = depth ? &lister->frames[depth - 1] : NULL;
    bool is_declared = frame && frame->function_line;
    return listing_position(
        lister->listing, str_of(is_declared ? frame->function_file : function->file),
        is_declared ? frame->function_line : function->line, 0, function->symbol, STRATA_NONE);
}

static void identify_namesake(AsmLister *lister, const IndexedFunction *function) {
    Buffer identity = {0};
    assembly_append_identity(lister->assembly,
                             (size_t)(function - lister->assembly->functions.items), &identity);
    listing_identify_function(lister->listing, lister->listing->sections.count - 1,
                              buffer_view(&identity));
    lister->failed |= identity.failed;
    buffer_deinit(&identity);
}

/* `reader` stands at the function's first line, and is left after its last. */
static void add_function(AsmLister *lister, const IndexedFunction *function,
                         StatementReader *reader) {
    lister->part.size = 0;
    buffer_str(&lister->part, function->about.symbol);
    find_uses(lister, function->text);
    lister->label = (Str){0};
    lister->function = NULL;
    lister->has_moved = true;
    lister->location = (SourceLocation){.file = UINT64_MAX};
    begin_part(lister, STRATA_SECTION_FUNCTION, definition_of(lister, &function->about));
    if (lister->listing->sections.count == 0) return;
    if (function->ordinal) identify_namesake(lister, function);
    uint32_t first_line = strata_listing_line_count(lister->listing);
    add_code(lister, reader);
    text_handlers_add(&lister->handlers, lister->assembly, function, lister->listing, first_line);
    if (!lister->is_whole_text) add_objects(lister, STRATA_SECTION_DATA, function->text);
}

static void add_function_alone(AsmLister *lister, const IndexedFunction *function) {
    StatementReader reader;
    begin_reading(lister, &reader, function->text);
    add_function(lister, function, &reader);
    end_reading(lister, &reader);
}

static void note_merge(AsmLister *lister, size_t index) {
    Buffer text = {0};
    if (assembly_describe_merge(lister->assembly, index, &text))
        listing_add_note(lister->listing, STRATA_NONE, "%s", buffer_text(&text));
    lister->failed |= text.failed;
    buffer_deinit(&text);
}

void assembly_add_function(const Assembly *assembly, size_t index, const InlineSource *inlines,
                           Listing *listing) {
    AsmLister lister;
    lister_init(&lister, assembly, inlines, listing);
    note_merge(&lister, index);
    uint32_t holder = assembly_function(assembly, index)->merged_into;
    add_function_alone(&lister, &assembly->functions.items[holder == STRATA_NONE ? index : holder]);
    lister_deinit(&lister);
}

/* Adds the rest of `reader`'s text, which lies outside any function. */
static void add_text(AsmLister *lister, StatementReader *reader) {
    bool has_section = false;
    for (AsmStatement statement; statement_next(reader, &statement);) {
        if (reader->content == HOLDS_DEBUG && !lister->listing->full_debug_info)
            statement_skip_section(reader);
        if (!is_shown(lister, &statement, reader->content)) continue;
        if (!has_section)
            listing_begin_section(lister->listing, STRATA_SECTION_TEXT, (Str){0}, STRATA_NONE);
        has_section = true;
        add_statement(lister, &statement, STRATA_NONE);
    }
}

static void add_whole_text(AsmLister *lister) {
    const Assembly *assembly = lister->assembly;
    const char *at = assembly->text.data, *end = at + assembly->text.size;
    StatementReader reader;
    begin_reading(lister, &reader, (Str){0});
    lister->is_whole_text = true;
    for (size_t i = 0; i < assembly->functions.count; i++) {
        const IndexedFunction *function = &assembly->functions.items[i];
        if (function->text.size == 0 || function->text.data < at) continue;
        reader.text = str_between(at, function->text.data);
        add_text(lister, &reader);
        reader.text = function->text;
        add_function(lister, function, &reader);
        Str rest = str_between(function->text.data + function->text.size, end);
        str_cut(&rest, '\n');
        at = end - rest.size;
    }
    reader.text = str_between(at, end);
    add_text(lister, &reader);
    end_reading(lister, &reader);
}

/* Data follows the first function that uses it, and the rest comes last. */
static void add_every_function(AsmLister *lister) {
    const Assembly *assembly = lister->assembly;
    for (size_t i = 0; i < assembly->functions.count; i++) {
        const IndexedFunction *function = &assembly->functions.items[i];
        if (function->about.merged_into == STRATA_NONE) add_function_alone(lister, function);
        else note_merge(lister, i);
    }
    lister->objects.count = 0;
    for (uint32_t i = 0; i < assembly->objects.count; i++) {
        if (assembly->objects.items[i].has_data && !map_find(&lister->objects_seen, i))
            lister->failed |= !array_push(&lister->objects, i);
    }
    add_objects(lister, STRATA_SECTION_TEXT, (Str){0});
}

void assembly_add_all(const Assembly *assembly, const InlineSource *inlines, Listing *listing) {
    if (assembly->text.size == 0) return;
    AsmLister lister;
    lister_init(&lister, assembly, inlines, listing);
    if (lister.keeps_directives) add_whole_text(&lister);
    else add_every_function(&lister);
    lister_deinit(&lister);
}
