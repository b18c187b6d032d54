/* Prints IR into a listing, with its source positions, its links and its flow of control. */
#include "inputs/ir/lister.h"

#include "base/text/path.h"
#include "inputs/function.h"
#include "inputs/ir/control_flow.h"

/* The keywords before a global's `constant` fit in this. */
#define LONGEST_LINKAGE 96

bool ir_lister_deinit(IrLister *lister, Error *error) {
    bool failed = lister->failed || lister->sink.text.failed || lister->layout.failed ||
                  lister->path.failed || lister->function.failed || lister->callees.path.failed;
    ir_callees_deinit(&lister->callees);
    buffer_deinit(&lister->sink.text);
    ir_layout_deinit(&lister->layout);
    map_deinit(&lister->positions);
    map_deinit(&lister->definitions);
    buffer_deinit(&lister->path);
    buffer_deinit(&lister->function);
    return !failed || FAIL_NO_MEMORY(error);
}

void ir_append_path(const IrSourcePosition *place, Buffer *out) {
    size_t start = out->size;
    if (place->folder.size && !path_is_absolute(place->file)) {
        ir_append_unescaped(place->folder, out);
        buffer_char(out, '/');
    }
    ir_append_unescaped(place->file, out);
    buffer_text(out);
    if (out->failed || out->size == start) return;
    path_normalize(out->data + start);
    out->size = start + strlen(out->data + start);
}

static uint32_t position_of(IrLister *lister, IrLocation location, unsigned depth) {
    if (!location.end || depth == STRATA_MAX_FRAMES) return STRATA_NONE;
    const MapValue *known = map_find(&lister->positions, location.start);
    if (known) return (uint32_t)known->number;

    IrSourcePosition place;
    uint32_t position = STRATA_NONE;
    /* Line 0 is the compiler's way to say that code is from no one line. */
    if (ir_read_position(lister->program, location, &place) && (place.line || depth)) {
        uint32_t caller = position_of(lister, place.caller, depth + 1);
        lister->path.size = lister->function.size = 0;
        ir_append_path(&place, &lister->path);
        ir_append_unescaped(place.function, &lister->function);
        position = listing_position(lister->listing, buffer_view(&lister->path), place.line,
                                    place.column, buffer_view(&lister->function), caller);
    }
    MapValue *entry = map_insert(&lister->positions, location.start, NULL);
    if (entry) entry->number = position;
    lister->failed |= !entry;
    return position;
}

static uint32_t position_of_op(IrLister *lister, IrId op) {
    return position_of(lister, ir_location(lister->program, op), 0);
}

/* The key in `definitions` that a definition shares with its uses. It includes the kind, since the
 * targets of different kinds of mark are indexes into different arrays. */
static uint64_t definition_key(IrMarkKind kind, IrId target) {
    if (kind == IR_MARK_USE) kind = IR_MARK_DEFINE;
    if (kind == IR_MARK_SUCCESSOR) kind = IR_MARK_LABEL;
    return (uint64_t)kind << 32 | target;
}

static void define(IrLister *lister, uint64_t key, uint32_t line, uint32_t column) {
    bool added;
    MapValue *entry = map_insert(&lister->definitions, key, &added);
    if (entry && added) entry->number = (uint64_t)line << 32 | column;
    lister->failed |= !entry;
}

/* How many values or blocks a mark defines. */
static uint32_t count_defined(const IrProgram *program, const IrMark *mark) {
    if (mark->kind == IR_MARK_DEFINE) return MAX((uint32_t)mark->detail, 1);
    if (mark->kind == IR_MARK_LABEL)
        return ir_block(program, mark->target)->name.start == mark->offset;
    return 0;
}

/* `first` is the listing's number for the first line that was printed. */
static void find_definitions(IrLister *lister, uint32_t first) {
    for (size_t i = 0; i < lister->layout.marks.count; i++) {
        const IrPrintedMark *printed = &lister->layout.marks.items[i];
        const IrMark *mark = ir_mark(lister->program, printed->mark);
        for (uint32_t member = count_defined(lister->program, mark); member--;)
            define(lister, definition_key(mark->kind, mark->target + member), first + printed->line,
                   printed->column);
    }
    for (uint32_t i = 0; i < lister->layout.lines.count; i++) {
        IrId op = lister->layout.lines.items[i];
        const IrOp *line = ir_op(lister->program, op);
        if (line->flags & (IR_DATA | IR_FUNCTION) || (line->block == IR_ROOT && line->symbol.end))
            define(lister, definition_key(IR_MARK_ALIAS, op), first + i, 0);
    }
}

static void link_to(IrLister *lister, uint32_t line, uint32_t column, uint64_t key) {
    const MapValue *entry = map_find(&lister->definitions, key);
    if (entry)
        listing_add_link(lister->listing, line, column, (uint32_t)(entry->number >> 32),
                         (uint32_t)entry->number);
}

/* The builder links LLVM's calls itself, since there a name means one thing in all the file. */
static void add_link(IrLister *lister, uint32_t line, IrId op, const IrPrintedMark *printed) {
    const IrMark *mark = ir_mark(lister->program, printed->mark);
    lister->callees.functions = lister->functions;
    const IrFunction *callee = lister->functions && lister->program->form == STRATA_IR_MLIR
                                   ? ir_callees_find(&lister->callees, op, mark)
                                   : NULL;
    if (!callee) {
        link_to(lister, line, printed->column, definition_key(mark->kind, mark->target));
        return;
    }
    uint32_t column =
        printed->column + (uint32_t)str_find_last_char(ir_mark_text(lister->program, mark), '@');
    link_to(lister, line, column, definition_key(IR_MARK_ALIAS, callee->op));
    listing_add_symbol_link(lister->listing, line, column, callee->symbol);
}

void ir_append_identity(const IrProgram *program, const IrFunction *function, Buffer *out) {
    Buffer file = {0};
    IrSourcePosition place;
    if (ir_read_position(program, ir_location(program, function->op), &place))
        ir_append_path(&place, &file);
    function_append_plain_identity(out, function->path, buffer_text(&file));
    out->failed |= file.failed;
    buffer_deinit(&file);
}

static int compare_with_function(const void *op, const void *function) {
    return COMPARE(*(const IrId *)op, ((const IrFunction *)function)->op);
}

static void identify_section(IrLister *lister, IrId op) {
    const IrFunctions *all = lister->functions;
    const IrFunction *function = all && all->list.count
                                     ? bsearch(&op, all->list.items, all->list.count,
                                               sizeof *function, compare_with_function)
                                     : NULL;
    if (!function) return;
    lister->function.size = 0;
    ir_append_identity(lister->program, function, &lister->function);
    listing_identify_function(lister->listing, lister->listing->sections.count - 1,
                              buffer_view(&lister->function));
    const char *path =
        function->has_namesake ? arena_text(&lister->listing->arena, function->path) : NULL;
    if (path && lister->listing->sections.count)
        array_last(&lister->listing->sections)->name = path;
}

static void begin_section(IrLister *lister, IrId function, strata_section_kind other) {
    uint32_t position = function ? position_of_op(lister, function) : STRATA_NONE;
    lister->function.size = 0;
    ir_append_symbol(lister->program, function, &lister->function);
    listing_begin_section(lister->listing, function ? STRATA_SECTION_FUNCTION : other,
                          buffer_view(&lister->function), position);
    if (function) identify_section(lister, function);
}

static void add_control_flow(IrLister *lister, size_t first_section, uint32_t first_line) {
    Listing *listing = lister->listing;
    for (size_t i = first_section; i < listing->sections.count; i++) {
        const Section *section = &listing->sections.items[i];
        uint32_t start = section->first_line - first_line;
        if (section->kind == STRATA_SECTION_FUNCTION && section->line_count &&
            ir_op(lister->program, lister->layout.lines.items[start])->flags & IR_FUNCTION)
            ir_list_control_flow(lister->program, &lister->layout, start, listing, first_line);
    }
}

/* The end of a region goes with the lines above it, even if it has no text. */
static bool piece_precedes(const IrPrintedPiece *piece, uint32_t line) {
    return piece->line < line || (piece->line == line && piece->region && !piece->has_text);
}

/* Keeps the structure of each function, with what follows it up to the next. */
static void add_excerpts(IrLister *lister, size_t section, uint32_t first_line, bool is_whole) {
    Listing *listing = lister->listing;
    const Section *sections = listing->sections.items;
    size_t piece_count = lister->layout.pieces.count, section_count = listing->sections.count;
    IrPrintedPart part = {lister->program, lister->program->text, lister->layout.pieces.items,
                          .hides_debug = !lister->full_debug_info};
    if (is_whole)
        lister->failed |=
            !ir_excerpt_set_share(&listing->ir_excerpts, lister->program, &lister->layout);
    for (; section < section_count && !lister->failed; part.first = part.end) {
        uint32_t line = sections[section].first_line;
        do section++;
        while (section < section_count && sections[section].kind != STRATA_SECTION_FUNCTION);
        uint32_t end =
            section < section_count ? sections[section].first_line - first_line : UINT32_MAX;
        while (part.end < piece_count && piece_precedes(&part.pieces[part.end], end)) part.end++;
        part.first_line = line - first_line;
        lister->failed = !ir_excerpt_set_add(&listing->ir_excerpts, line, part);
    }
}

/* Moves what has been printed to the listing. Each function is a section, and what lies between
 * them is in sections of the kind `other`. */
static void add_printed_lines(IrLister *lister, strata_section_kind other) {
    const IrProgram *program = lister->program;
    const IrLayout *layout = &lister->layout;
    if (layout->failed || lister->sink.text.failed) return;
    listing_set_syntax(lister->listing, program->form == STRATA_IR_LLVM ? STRATA_SYNTAX_LLVM
                                                                        : STRATA_SYNTAX_GENERIC);
    uint32_t first = (uint32_t)lister->listing->lines.count;
    size_t first_section = lister->listing->sections.count;
    find_definitions(lister, first);

    Str rest = buffer_view(&lister->sink.text), text;
    size_t mark = 0;
    IrId section = UINT32_MAX;
    for (uint32_t i = 0; i < layout->lines.count && str_next_line(&rest, &text); i++) {
        IrId op = layout->lines.items[i];
        if (op && ir_enclosing_function(program, op) != section)
            begin_section(lister, section = ir_enclosing_function(program, op), other);
        /* The section has a function's position, and a closing brace is no one's code. */
        bool is_code = !(ir_op(program, op)->flags & (IR_FUNCTION | IR_MODULE)) &&
                       !str_starts_with(str_trim_left(text), "}");
        listing_add_line(lister->listing, text, is_code ? position_of_op(lister, op) : STRATA_NONE);
        for (; mark < layout->marks.count && layout->marks.items[mark].line == i; mark++)
            add_link(lister, first + i, op, &layout->marks.items[mark]);
    }
    add_control_flow(lister, first_section, first);
    /* Free these before the excerpts are made, to lower the peak of memory for a large file. */
    buffer_deinit(&lister->sink.text);
    array_deinit(&lister->layout.marks);
    map_deinit(&lister->definitions);
    add_excerpts(lister, first_section, first, other == STRATA_SECTION_TEXT);
    lister->layout.lines.count = lister->layout.pieces.count = 0;
}

static void print(IrLister *lister, IrId op) {
    IrPrinter printer = {.program = lister->program,
                         .sink = &lister->sink,
                         .hides_debug = !lister->full_debug_info,
                         .layout = &lister->layout};
    ir_print_op(&printer, op, 0);
}

static int compare_ids(const void *a, const void *b) {
    return COMPARE(*(const IrId *)a, *(const IrId *)b);
}

static IrId definition_of(const IrLister *lister, const IrMark *mark) {
    bool is_mlir = lister->program->form == STRATA_IR_MLIR;
    if (mark->kind == IR_MARK_ALIAS) {
        const IrOp *op = ir_op(lister->program, mark->target);
        if (op->kind == IR_DEFINITION) return is_mlir || lister->full_debug_info ? mark->target : 0;
        if (is_mlir) return op->flags & IR_DATA && !op->first_region ? mark->target : 0;
        Str head = str_take(ir_text(lister->program, op->symbol.end, op->end), LONGEST_LINKAGE);
        return str_contains(head, " constant ") && !str_contains(head, " external ") ? mark->target
                                                                                     : 0;
    }
    bool names_node = mark->kind >= IR_MARK_METADATA && mark->kind <= IR_MARK_DEBUG;
    return names_node && lister->full_debug_info ? ir_metadata(lister->program, mark->target) : 0;
}

static void add_definitions_of(IrLister *lister, IrId id, IrOps *definitions) {
    const IrOp *op = ir_op(lister->program, id);
    for (uint32_t index = op->first_mark; index < op->end_mark; index++) {
        IrId definition = definition_of(lister, ir_mark(lister->program, index));
        if (definition) lister->failed |= !array_push(definitions, definition);
    }
}

static void print_definitions(IrLister *lister, IrId function) {
    IrOps definitions = {0};
    add_definitions_of(lister, function, &definitions);
    /* One of MLIR's globals may have its data in a resource. */
    for (size_t i = definitions.count; lister->program->has_blobs && i--;)
        add_definitions_of(lister, definitions.items[i], &definitions);
    array_sort(&definitions, compare_ids);
    for (size_t i = 0; i < definitions.count; i++)
        if (i == 0 || definitions.items[i] != definitions.items[i - 1])
            print(lister, definitions.items[i]);
    array_deinit(&definitions);
}

void ir_list_function(IrLister *lister, IrId function) {
    print(lister, function);
    print_definitions(lister, function);
    add_printed_lines(lister, function ? STRATA_SECTION_DATA : STRATA_SECTION_TEXT);
}
