/* Questions about indexed assembly text. */
#include "base/text/path.h"
#include "inputs/assembly/index.h"
#include "names/names.h"

#include <stdio.h>

Syntax assembly_syntax(const Assembly *assembly) {
    return tokenizer_syntax(assembly->tokenizer);
}

size_t assembly_function_count(const Assembly *assembly) {
    return assembly->functions.count;
}

const AssemblyFunction *assembly_function(const Assembly *assembly, size_t index) {
    return &assembly->functions.items[index].about;
}

Str assembly_function_text(const Assembly *assembly, size_t index) {
    return assembly->functions.items[index].text;
}

uint32_t assembly_find_symbol(const Assembly *assembly, Str symbol) {
    const MapValue *index = str_map_find(&assembly->function_indexes, symbol);
    return index ? (uint32_t)index->number : STRATA_NONE;
}

static Str symbol_at(const void *context, size_t index) {
    return assembly_function(context, index)->symbol;
}

static void place_at(const void *context, size_t index, Buffer *out) {
    const AssemblyFunction *function = assembly_function(context, index);
    if (function->file) buffer_printf(out, "%s:%u", function->file, function->line);
}

void assembly_append_identity(const Assembly *assembly, size_t index, Buffer *out) {
    const IndexedFunction *function = &assembly->functions.items[index];
    Identity identity = {.symbol = function->about.symbol};
    if (function->about.merged_into == STRATA_NONE)
        identity.file.path = str_of(function->about.file);
    char serial[sizeof "4294967295"];
    if (function->ordinal) {
        snprintf(serial, sizeof serial, "%u", function->ordinal);
        identity.serial = str_of(serial);
    }
    identity_append(out, &identity);
}

static void identity_at(const void *context, size_t index, Buffer *out) {
    assembly_append_identity(context, index, out);
}

bool assembly_describe_merge(const Assembly *assembly, size_t index, Buffer *out) {
    const AssemblyFunction *function = assembly_function(assembly, index);
    if (function->merged_into == STRATA_NONE) return false;
    size_t start = out->size;
    name_append_readable(out, function->symbol);
    size_t middle = out->size;
    buffer_puts(out, " was merged into ");
    size_t last = out->size;
    name_append_readable(out, assembly_function(assembly, function->merged_into)->symbol);
    Str text = buffer_view(out);
    return !str_equal(str_skip(str_take(text, middle), start), str_skip(text, last));
}

static const char *identity_text(const Assembly *assembly, size_t index, Buffer *text,
                                 Arena *arena) {
    text->size = 0;
    assembly_append_identity(assembly, index, text);
    return arena_text(arena, buffer_view(text));
}

/* The readable name of a symbol that has the object format's prefix, such as Mach-O's `_`. NULL if
 * it has no prefix, since the symbol itself then gives the name. */
static const char *name_text(const Assembly *assembly, Str symbol, Buffer *text, Arena *arena) {
    Str name = declared_name_of(&assembly->declarations, symbol);
    if (name.size == symbol.size) return NULL;
    text->size = 0;
    name_append_readable(text, name);
    return arena_text(arena, buffer_view(text));
}

void assembly_list(const Assembly *assembly, const FunctionSink *sink) {
    Arena arena = {0};
    Buffer text = {0};
    for (size_t i = 0; i < assembly->functions.count; i++) {
        const AssemblyFunction *about = assembly_function(assembly, i);
        bool is_merged = about->merged_into != STRATA_NONE;
        text.size = 0;
        if (about->symbol.size == 0 || (is_merged && !assembly_describe_merge(assembly, i, &text)))
            continue;
        Function function = {.name = name_text(assembly, about->symbol, &text, &arena),
                             .linkage_name = arena_text(&arena, about->symbol),
                             .file = is_merged ? NULL : about->file,
                             .line = is_merged ? 0 : about->line,
                             .instructions = about->instructions};
        if (assembly->functions.items[i].ordinal)
            function.identity = identity_text(assembly, i, &text, &arena);
        FunctionHost host;
        if (is_merged) {
            host = (FunctionHost){arena_text(&arena, symbol_at(assembly, about->merged_into)),
                                  identity_text(assembly, about->merged_into, &text, &arena)};
            function.absence_kind = STRATA_ABSENCE_MERGED;
            function.hosts = &host;
            function.host_count = 1;
        }
        if (!arena.failed && !text.failed) sink->add(sink->context, &function);
    }
    if (arena.failed || text.failed) sink->add(sink->context, NULL);
    buffer_deinit(&text);
    arena_deinit(&arena);
}

static bool location_is_at(const Assembly *assembly, SourceLocation location, Str file,
                           uint32_t line) {
    if (location.line == line &&
        file_answers_to(str_of(assembly_file(assembly, location.file)), file))
        return true;
    /* A caller's path may be relative, so only its name is compared. */
    Str path;
    uint32_t column;
    while (source_location_take_caller(&location.callers, &path, &location.line, &column))
        if (location.line == line &&
            (path_is_absolute(path) ? file_answers_to(path, file)
                                    : str_equal(path_name(path), path_name(file))))
            return true;
    return false;
}

bool assembly_function_has_line(const Assembly *assembly, size_t index, Str file, uint32_t line) {
    StatementReader reader;
    statement_reader_init(&reader, assembly->tokenizer, &assembly->code_sections,
                          assembly_function_text(assembly, index));
    bool is_at_line = false, found = false;
    SourceLocation location;
    for (AsmStatement statement; !found && statement_next(&reader, &statement);) {
        if (statement.kind == STRATA_TOKEN_SOURCE_LOCATION &&
            statement_source_location(&statement, &location))
            is_at_line = location_is_at(assembly, location, file, line);
        found = is_at_line && statement.kind == STRATA_TOKEN_INSTRUCTION;
    }
    statement_reader_deinit(&reader);
    return found;
}

static uint32_t holder_of(const Assembly *assembly, size_t index) {
    uint32_t holder = assembly_function(assembly, index)->merged_into;
    return holder == STRATA_NONE ? (uint32_t)index : holder;
}

static Str unprefixed_symbol_at(const void *context, size_t index) {
    const Assembly *assembly = context;
    return declared_name_of(&assembly->declarations, symbol_at(assembly, index));
}

static bool view_name(const Assembly *assembly, const Target *target, const InlineSource *inlines,
                      Listing *listing, Error *error) {
    /* Look for the exact symbol first, which is fast: a diff of two whole files asks for each
     * symbol in turn. */
    uint32_t exact = target->file.size ? STRATA_NONE : assembly_find_symbol(assembly, target->name);
    for (uint32_t i = exact; i != STRATA_NONE; i = assembly->functions.items[i].namesake)
        assembly_add_function(assembly, i, inlines, listing);
    if (exact != STRATA_NONE) return true;
    Names names = {assembly->name, assembly->functions.count, unprefixed_symbol_at, place_at,
                   assembly};
    Matches matches;
    if (!target_find(target, &names, &matches, error)) return false;
    Map holders = {0};
    for (size_t i = 0; i < matches.indexes.count; i++) {
        bool is_new = false;
        size_t index = matches.indexes.items[i];
        if (!map_insert(&holders, holder_of(assembly, index), &is_new)) listing_fail(listing);
        if (is_new) assembly_add_function(assembly, index, inlines, listing);
    }
    map_deinit(&holders);
    array_deinit(&matches.indexes);
    return true;
}

bool assembly_view_identity(const Assembly *assembly, const Identity *wanted, Listing *listing,
                            Error *error) {
    IdentityCandidates candidates = {assembly->functions.count, symbol_at, identity_at, assembly,
                                     .likeliest = assembly_find_symbol(assembly, wanted->symbol)};
    IdentityMatches matches;
    bool found = identity_require(wanted, &candidates, assembly->name, &matches, error);
    for (size_t i = 0; found && i < matches.indexes.count; i++)
        assembly_add_function(assembly, matches.indexes.items[i], NULL, listing);
    array_deinit(&matches.indexes);
    return found;
}

static bool view_line(const Assembly *assembly, const Target *target, const InlineSource *inlines,
                      Listing *listing, Error *error) {
    uint32_t first = strata_listing_line_count(listing);
    size_t count = 0;
    for (size_t i = 0; i < assembly->functions.count; i++) {
        if (!assembly_function_has_line(assembly, i, target->file, target->line)) continue;
        assembly_add_function(assembly, i, inlines, listing);
        count++;
    }
    listing_mark_source_line(listing, first, target->file, target->line);
    return count ||
           FAIL(error, STRATA_NOT_FOUND, "%s: no code came from %.*s%s", assembly->name,
                STR_ARG(target->text), assembly->files.count ? "" : "; it was compiled without -g");
}

bool assembly_view(const Assembly *assembly, const Target *target, const InlineSource *inlines,
                   Listing *listing, Error *error) {
    switch (target->kind) {
    case TARGET_ALL: assembly_add_all(assembly, inlines, listing); return true;
    case TARGET_NAME: return view_name(assembly, target, inlines, listing, error);
    case TARGET_LINE: return view_line(assembly, target, inlines, listing, error);
    default:
        return FAIL(error, STRATA_BAD_INPUT,
                    "%s: assembly text has no addresses; give a name or FILE:LINE", assembly->name);
    }
}
