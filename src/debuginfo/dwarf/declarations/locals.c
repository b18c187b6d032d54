/* A function's scopes and local variables, and where each variable is (sections 2.6 and 4.1). */
#include "debuginfo/dwarf/declarations/reader.h"
#include "debuginfo/dwarf/describe.h"
#include "debuginfo/dwarf/ranges.h"
#include "debuginfo/dwarf/split.h"
#include "debuginfo/dwarf/variables/expression.h"
#include "debuginfo/dwarf/variables/locations.h"

/* Damage could make the locations that are tried the product of a function's variables, their
 * lists' entries, its scopes' ranges and its frame bases. */
#define MAX_STEPS ((size_t)1 << 22)

typedef struct {
    uint64_t start, end;
    int base;
    int64_t offset;
} FrameBase;

typedef struct {
    uint32_t index;
    uint32_t function;             /* the entry of the innermost function or inlined call */
    size_t depth;                  /* in the tree */
    size_t first_range, end_range; /* in the reader's `ranges` */
    uint32_t inline_depth;
} OpenScope;

typedef struct {
    DwarfDeclarations *reader;
    FunctionVariables *function;
    DwarfUnit *unit;
    ARRAY(FrameBase) frame_bases;
    ARRAY(OpenScope) open;
    size_t steps;
} LocalReader;

static bool take_step(LocalReader *locals) {
    locals->function->is_cut_short |= ++locals->steps > MAX_STEPS;
    return !locals->function->is_cut_short;
}

static void read_frame_bases(LocalReader *locals, const DwarfEntry *function) {
    LocationList list = location_list_open(locals->unit, entry_value(function, AT_FRAME_BASE),
                                           locals->reader->parser);
    while (location_list_next(&list)) {
        LocationPiece piece = {0};
        if (!expression_next_piece(locals->unit, &list.expression, &piece)) continue;
        if (piece.kind != STORAGE_REGISTER && piece.kind != STORAGE_MEMORY) continue;
        FrameBase base = {list.start, list.end, piece.base, piece.offset};
        declarations_check(locals->reader, array_push(&locals->frame_bases, base));
    }
}

static void add_location(LocalReader *locals, VariableLocation location, int base) {
    if (base >= 0) location.base = locals->reader->base.register_name((unsigned)base);
    if ((base >= 0 && !location.base) || base == BASE_FRAME || location.start >= location.end)
        return;
    declarations_check(locals->reader, array_push(&locals->function->locations, location));
}

static void add_piece(LocalReader *locals, const LocationPiece *piece, Range range, bool is_home) {
    VariableLocation location = {range.start,
                                 range.end,
                                 (uint32_t)locals->function->variables.count,
                                 piece->kind,
                                 NULL,
                                 piece->offset,
                                 piece->piece_offset,
                                 piece->piece_size,
                                 is_home};
    add_location(locals, location, piece->base);
    for (size_t i = 0;
         piece->base == BASE_FRAME && i < locals->frame_bases.count && take_step(locals); i++) {
        const FrameBase *frame = &locals->frame_bases.items[i];
        location.start = MAX(range.start, frame->start);
        location.end = MIN(range.end, frame->end);
        location.offset = (int64_t)((uint64_t)piece->offset + (uint64_t)frame->offset);
        add_location(locals, location, frame->base);
    }
}

static void add_throughout_scope(LocalReader *locals, const LocationPiece *piece) {
    const OpenScope *scope = array_last(&locals->open);
    for (size_t i = scope->first_range; i < scope->end_range && take_step(locals); i++)
        add_piece(locals, piece, locals->reader->ranges.ranges.items[i], true);
}

/* `this` is declared nowhere, and goes with its method. */
static DwarfDeclaration declaration_of_variable(LocalReader *locals, DwarfEntry entry) {
    DwarfParser *parser = locals->reader->parser;
    DwarfDeclaration found = declaration_of(locals->unit, &entry, parser);
    if (!found.file &&
        unit_read_entry(locals->unit, array_last(&locals->open)->function, parser, &entry))
        found = declaration_of(locals->unit, &entry, parser);
    return found;
}

static void add_variable(LocalReader *locals, const DwarfEntry *entry) {
    DwarfDeclarations *reader = locals->reader;
    FunctionVariables *function = locals->function;
    size_t first = function->locations.count;
    LocationList list =
        location_list_open(locals->unit, entry_value(entry, AT_LOCATION), reader->parser);
    bool is_computed = false;
    while (take_step(locals) && location_list_next(&list)) {
        bool is_read = false;
        for (LocationPiece piece = {0};
             take_step(locals) && expression_next_piece(locals->unit, &list.expression, &piece);
             is_read = true) {
            if (list.is_single) add_throughout_scope(locals, &piece);
            else add_piece(locals, &piece, (Range){.start = list.start, .end = list.end}, false);
        }
        is_computed |= !is_read;
    }
    if (entry_value(entry, AT_CONST_VALUE).kind == VALUE_NUMBER)
        add_throughout_scope(
            locals, &(LocationPiece){STORAGE_CONSTANT, BASE_NONE,
                                     .offset = (int64_t)entry_number(entry, AT_CONST_VALUE)});
    if (function->locations.count == first) return;

    DwarfDeclaration declared = declaration_of_variable(locals, *entry);
    LocalVariable variable = {entry_plain_name(locals->unit, entry, reader->parser),
                              declared.file,
                              dwarf_type_of(reader, locals->unit, entry),
                              array_last(&locals->open)->index,
                              is_computed,
                              declared.line};
    if (!declarations_check(reader, array_push(&function->variables, variable)))
        function->locations.count = first;
}

/* A block with no addresses of its own has those of the scope around it. */
static bool open_scope(LocalReader *locals, const DwarfEntry *entry, uint32_t offset,
                       size_t depth) {
    FunctionVariables *function = locals->function;
    RangeMapBuilder *ranges = &locals->reader->ranges;
    bool is_nested = locals->open.count > 0;
    OpenScope outer = is_nested ? *array_last(&locals->open) : (OpenScope){0};
    bool is_block = is_nested && entry->tag != DW_TAG_inlined_subroutine;
    OpenScope open = {.index = (uint32_t)function->scopes.count,
                      .function = is_block ? outer.function : offset,
                      .depth = depth,
                      .first_range = ranges->ranges.count,
                      .inline_depth = is_nested ? outer.inline_depth + !is_block : 0};
    ranges_add(locals->unit, entry, open.index, (uint32_t)depth, ranges);
    open.end_range = ranges->ranges.count;
    if (is_nested && !entry_has(entry, AT_LOW_PC) && !entry_has(entry, AT_RANGES)) {
        open.first_range = outer.first_range;
        open.end_range = outer.end_range;
    }
    VariableScope scope = {UINT32_MAX, open.inline_depth};
    return declarations_check(locals->reader, array_push(&function->scopes, scope) &&
                                                  array_push(&locals->open, open));
}

static void close_scopes(LocalReader *locals, size_t depth) {
    VariableScope *scopes = locals->function->scopes.items;
    for (; locals->open.count && array_last(&locals->open)->depth >= depth; locals->open.count--)
        scopes[array_last(&locals->open)->index].end = (uint32_t)locals->function->scopes.count;
}

static bool is_code_scope(uint16_t tag) {
    return tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* Nested functions and local types are not entered. A pack's parameters are their scope's. */
static void read_scopes(LocalReader *locals, uint32_t offset) {
    size_t skipped_depth = SIZE_MAX;
    for (TreeWalk walk = tree_walk_from(locals->unit, offset, locals->reader->parser);
         tree_walk_next(&walk);) {
        if (walk.depth > skipped_depth) continue;
        skipped_depth = SIZE_MAX;
        close_scopes(locals, walk.depth);
        uint16_t tag = walk.abbrev->tag;
        bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
        if (walk.depth && !is_variable && !is_code_scope(tag)) {
            if (tag != DW_TAG_GNU_formal_parameter_pack) skipped_depth = walk.depth;
            continue;
        }
        DwarfEntry entry;
        tree_walk_read(&walk, &entry);
        if (walk.depth == 0) read_frame_bases(locals, &entry);
        if (locals->open.count && is_variable) add_variable(locals, &entry);
        else if (!open_scope(locals, &entry, walk.offset, walk.depth)) break;
    }
    close_scopes(locals, 0);
}

bool dwarf_read_function(FunctionVariables *function, DeclarationReader *base, uint64_t address) {
    DwarfDeclarations *reader = (DwarfDeclarations *)base;
    DwarfUnit *unit = (DwarfUnit *)debug_info_unit_at(base->info, address, base->parser);
    if (unit) unit = split_unit_or_self(unit, reader->parser);
    const DwarfFunction *found = unit ? function_at(unit, address, reader->parser, NULL) : NULL;
    if (!found) return false;
    /* After link-time optimisation, the declarations are in the unit of the function's origin. */
    function->units[0] = unit;
    function->units[1] = entry_origin_unit(unit, found->offset, reader->parser);
    function->has_temporaries = !unit_is_c(unit);

    LocalReader locals = {.reader = reader, .function = function, .unit = unit};
    read_scopes(&locals, found->offset);
    array_deinit(&locals.frame_bases);
    array_deinit(&locals.open);
    return declarations_check(
        reader, range_builder_finish(&reader->ranges, &function->arena, &function->scope_at));
}
