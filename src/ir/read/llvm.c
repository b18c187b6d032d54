/* LLVM IR, as clang 14 to 22 and rustc print it. Statements are found by their layout and brackets,
 * and within one only names and metadata are marked, so a new keyword needs no change here. */
#include "base/hash.h"
#include "ir/read/llvm_scan.h"
#include "ir/read/scope.h"

/* A global's linkage, visibility and so on fit in this many bytes. */
#define LONGEST_KEYWORDS 160

typedef struct {
    IrReader *reader;
    IrId function;    /* whose body is open, or 0 */
    uint64_t unnamed; /* the number that the next value or block takes if the text gives none */
    bool needs_block; /* no instruction can come next without starting a block */
    bool has_instruction, has_module_item;
    LlvmBlockAddresses block_addresses;
} LlvmParser;

static const LlvmOpcode unknown_opcode = {"", YIELDS_UNSTATED, 0};
static const LlvmOpcode debug_record = {"", YIELDS_NOTHING, 0};

static void count_unnamed(LlvmParser *parser, Str key) {
    uint64_t number;
    if (key.size && is_digit(key.data[0]) && str_to_decimal(key, &number))
        parser->unnamed = number + 1;
}

static Str take_unnamed(LlvmParser *parser) {
    IrProgram *program = parser->reader->program;
    const char *name = arena_printf(&program->arena, "%llu", (unsigned long long)parser->unnamed++);
    if (!name) ir_fail_no_memory(program);
    return str_of(name);
}

/* ---- Functions ---- */

static void close_function(LlvmParser *parser, bool has_brace) {
    IrReader *reader = parser->reader;
    if (!parser->function) return;
    reader_close_region(reader, parser->function, has_brace);
    reader_end(reader, parser->function);
    parser->function = 0;
}

static bool open_function(LlvmParser *parser, IrId op) {
    if (!reader_open_region(parser->reader, op)) return false;
    parser->function = op;
    parser->unnamed = 0;
    parser->needs_block = true;
    parser->has_instruction = false;
    return true;
}

/* Opens a stand-in function if none is open. A loop's dump, or a piece that someone cut out, has
 * blocks but no `define`. */
static void ensure_function(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    if (parser->function) return;
    IrId op = reader_begin(reader, IR_OPERATION);
    reader_name(reader, op, STR("define"));
    ir_op(reader->program, op)->flags |= IR_FRAGMENT;
    open_function(parser, op);
    parser->unnamed = UINT32_MAX; /* the number of its first block is not known */
}

/* Where the parameter that starts at `at` ends. */
static uint32_t past_parameter(const IrReader *reader, uint32_t at, uint32_t end) {
    for (int depth = 0; at < end;) {
        char c = reader->text[at];
        if (depth == 0 && (c == ',' || c == ')')) break;
        depth += (strchr("([{<", c) != NULL) - (strchr(")]}>", c) != NULL);
        at +=
            c == '"' ? MAX((uint32_t)ir_string_size(text_from(reader, at), STRATA_IR_LLVM), 1) : 1;
    }
    return at;
}

/* parameters: "(" [type {attribute} [name] {"," ...}] ")" */
static void define_parameters(LlvmParser *parser, IrId op) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    uint32_t mark = ir_op(program, op)->first_mark, marks_end = (uint32_t)program->marks.count;
    uint32_t at = ir_op(program, op)->symbol.end;
    at = past_blanks(reader, at + (char_at(reader, at) == '"'));
    while (char_at(reader, at) == '(' || char_at(reader, at) == ',') {
        uint32_t start = past_spaces(reader, at + 1);
        at = past_parameter(reader, start, reader->at);
        Str type = llvm_first_type(reader, start, at);
        while (mark < marks_end && (ir_mark(program, mark)->kind != IR_MARK_DEFINE ||
                                    ir_mark(program, mark)->offset < start))
            mark++;
        IrMark *name =
            mark < marks_end && ir_mark(program, mark)->offset < at ? ir_mark(program, mark) : NULL;
        if (!name && !type.size) continue;
        IrSpan span = name ? (IrSpan){name->offset, name->offset + name->size} : (IrSpan){0, 0};
        Str key = name ? llvm_key(reader, span.start + 1, span.end) : take_unnamed(parser);
        count_unnamed(parser, key);
        IrId value = scope_define(reader, IR_ARGUMENT, reader->block, key, span, 1);
        ir_value(program, value)->type = ir_read_type(program, type);
        if (name) name->target = value;
    }
}

/* Takes a block as comments if its label was seen before. A loop's dump repeats an exit block for
 * each edge that leads to it. */
static bool skip_repeated_block(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    if (!reader->in_log || !(ir_op(reader->program, parser->function)->flags & IR_FRAGMENT) ||
        !scope_sees(reader, llvm_key(reader, reader->at, llvm_past_label_name(reader, reader->at))))
        return false;
    do reader_take_line(reader, IR_COMMENT);
    while (reader_next_statement(reader) && !llvm_starts_label(reader, reader->at));
    return true;
}

/* label: NAME ":" [";" "preds" "=" names] */
static void read_label(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    ensure_function(parser);
    IrId op = reader_begin_label(reader);
    IrSpan name = {reader->at, llvm_past_label_name(reader, reader->at)};
    ir_block(reader->program, reader->block)->name = name;
    reader_mark(reader, IR_MARK_LABEL, name.start, name.end, reader->block);
    Str key = llvm_key(reader, name.start, name.end);
    count_unnamed(parser, key);
    scope_bind_block(reader, key, reader->block);
    parser->needs_block = false;
    ir_op(reader->program, op)->body = reader->at = name.end + 1;

    uint32_t at = past_blanks(reader, reader->at);
    if (char_at(reader, at) == ';') {
        reader_mark(reader, IR_MARK_COMMENT, reader->at, at, 0);
        reader->at = past_line(reader, at);
        for (; at < reader->at; at++) {
            if (reader->text[at] != '%') continue;
            uint32_t end = llvm_past_name(reader, at);
            scope_use(
                reader, llvm_key(reader, at + 1, end),
                (IrMention){.mark = reader_mark(reader, IR_MARK_LABEL, at, end, 0), .op = op});
            at = end - 1;
        }
    }
    reader_end(reader, op);
}

static void start_unlabelled_block(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    if (parser->has_instruction) reader_end(reader, reader_begin_label(reader));
    scope_bind_block(reader, take_unnamed(parser), reader->block);
    parser->needs_block = false;
}

static void type_instruction(LlvmParser *parser, const LlvmStatement *statement,
                             uint32_t operands) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    const LlvmOpcode *opcode = statement->opcode;
    if (opcode->yield == YIELDS_NOTHING) return;
    Str text = llvm_result_type(reader, opcode, operands, reader->at);
    IrId result = ir_op(program, statement->op)->results.first;
    if (!result && str_is(text, "void")) return;
    if (!result)
        result =
            scope_define(reader, IR_RESULT, statement->op, take_unnamed(parser), (IrSpan){0}, 1);
    IrId type = ir_value(program, result)->type = ir_read_type(program, text);
    if (opcode->yield != YIELDS_FIRST_TYPE || !(opcode->traits & LLVM_STATES_ONE_TYPE)) return;
    for (size_t i = ir_op(program, statement->op)->first_mark; i < program->marks.count; i++)
        if (program->marks.items[i].kind == IR_MARK_USE)
            program->marks.items[i].detail = type & IR_MAX_DETAIL;
}

/* instruction: [name "="] ["tail"] OPCODE operands | "#dbg_" KIND "(" operands ")" */
static void read_instruction(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    ensure_function(parser);
    bool is_record = peek(reader) == '#';
    if (parser->needs_block && !str_is(word_at(reader, reader->at), "uselistorder"))
        start_unlabelled_block(parser);
    parser->has_instruction = true;
    LlvmStatement statement;
    IrId op = statement.op = reader_begin(reader, is_record ? IR_DEBUG : IR_OPERATION);
    statement.is_define = false;
    if (peek(reader) == '%') {
        IrSpan name = {reader->at, llvm_past_name(reader, reader->at)};
        Str key = llvm_key(reader, name.start + 1, name.end);
        count_unnamed(parser, key);
        reader_mark(reader, IR_MARK_DEFINE, name.start, name.end,
                    scope_define(reader, IR_RESULT, op, key, name, 1));
        reader->at = past_blanks(reader, past_blanks(reader, name.end) + 1);
        ir_op(program, op)->body = reader->at;
    }
    IrSpan name = llvm_find_opcode_name(reader, reader->at + is_record);
    reader_name(reader, op, ir_span(program, name));
    statement.opcode = is_record ? &debug_record : llvm_find_opcode(ir_span(program, name));
    if (!statement.opcode) {
        reader_warn(reader, name.start, "expected an instruction; the rest is kept as text");
        statement.opcode = &unknown_opcode;
    }
    if (str_starts_with(text_from(reader, name.start), "call void @llvm.dbg."))
        ir_op(program, op)->kind = IR_DEBUG;
    reader->at = name.end;
    statement.block_addresses = &parser->block_addresses;
    llvm_scan(reader, &statement);
    type_instruction(parser, &statement, name.end);
    if (statement.opcode->traits & LLVM_ENDS_BLOCK) parser->needs_block = true;
    reader_end(reader, op);
}

/* ---- The module ---- */

/* node: "!" NUMBER "=" content. Most of a module's text is these, so they are read on demand. */
static bool read_metadata_node(IrReader *reader) {
    IrProgram *program = reader->program;
    uint32_t start = reader->at++;
    uint32_t number = llvm_read_number(reader);
    uint32_t body = past_blanks(reader, past_blanks(reader, reader->at) + 1);
    reader->at = start;
    if (number >= reader->size + MIB || ir_metadata(program, number)) return false;
    IrId op = reader_take_line(reader, IR_DEFINITION);
    ir_op(program, op)->body = MIN(body, ir_op(program, op)->end);
    while (program->metadata.count <= number && program->status == STRATA_OK)
        IR_ADD(program, metadata, 0);
    if (program->status == STRATA_OK) program->metadata.items[number] = op;
    Str text = text_between(reader, body, ir_op(program, op)->end);
    if (!str_ends_with(text, ")") && !str_ends_with(text, "}") && !str_contains(text, ";"))
        reader_warn(reader, ir_op(program, op)->end, "this metadata node is cut short");
    return true;
}

static Str name_module_item(const IrReader *reader) {
    switch (peek(reader)) {
    case '@': return STR("global");
    case '%': return STR("type");
    case '$': return STR("comdat");
    case '!': return STR("metadata");
    case '^': return STR("summary");
    default: return word_at(reader, reader->at);
    }
}

static void define_global(IrReader *reader, IrId id) {
    IrOp *op = ir_op(reader->program, id);
    uint32_t name_end = llvm_past_name(reader, op->start);
    reader_define_alias(reader, text_between(reader, op->start, name_end), id);
    /* Its keywords end where its type starts, or within it. */
    Str keywords = str_take(text_between(reader, name_end, reader->at), LONGEST_KEYWORDS);
    bool is_variable = str_find(keywords, STR(" global ")) < str_find(keywords, STR(" constant "));
    op->flags |= is_variable ? IR_DATA | IR_VARIABLE : IR_DATA;
    if (!str_starts_with(str_trim_left(keywords), "= private unnamed_addr constant ")) return;
    op->flags |= IR_ANONYMOUS;
    /* A constant that refers to other globals could be part of a cycle, so it is no IR_LITERAL. */
    for (uint32_t i = op->first_mark; i < reader->program->marks.count; i++) {
        const IrMark *mark = ir_mark(reader->program, i);
        bool is_type = mark->kind == IR_MARK_ALIAS && mark->detail == IR_REFERS_TO_TYPE;
        if (mark->kind != IR_MARK_LOCATION && !is_type) return;
    }
    op->flags |= IR_LITERAL;
    op->body = name_end;
}

static void read_module_item(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    if (peek(reader) == '!' && is_digit(char_at(reader, reader->at + 1)) &&
        read_metadata_node(reader))
        return;
    Str name = name_module_item(reader);
    LlvmStatement statement;
    IrId op = statement.op = reader_begin(reader, IR_OPERATION);
    statement.opcode = NULL;
    statement.is_define = str_is(name, "define");
    reader_name(reader, op, name);
    if (word_matches(name, "type comdat metadata")) {
        ir_op(program, op)->symbol = (IrSpan){reader->at, llvm_past_name(reader, reader->at)};
        reader->at = ir_op(program, op)->symbol.end;
        if (!str_is(name, "metadata")) ir_op(program, op)->flags |= IR_DATA;
        if (str_is(name, "type")) reader_define_alias(reader, ir_symbol(program, op), op);
    } else if (str_is(name, "attributes")) {
        uint32_t start = past_blanks(reader, reader->at + (uint32_t)name.size);
        reader->at = MIN(past_digits(reader, start + 1), reader->size);
        ir_op(program, op)->kind = IR_DEFINITION;
        ir_op(program, op)->body = reader->at;
        reader_define_alias(reader, text_between(reader, start, reader->at), op);
    }
    statement.block_addresses = &parser->block_addresses;
    llvm_scan(reader, &statement);

    if (str_is(name, "global")) define_global(reader, op);
    Str symbol = ir_symbol(program, op);
    if (str_is(name, "source_filename") || str_is(symbol, "!llvm.dbg.cu") ||
        (str_starts_with(symbol, "llvm.dbg.") && !statement.is_define))
        ir_op(program, op)->kind = IR_DEBUG;
    if (statement.is_define && peek(reader) == '{') {
        reader->at++;
        ir_op(program, op)->flags |= IR_FUNCTION;
        if (open_function(parser, op)) define_parameters(parser, op);
        return;
    }
    if (statement.is_define) reader_warn(reader, reader->at, "expected the '{' of a body");
    reader_end(reader, op);
}

static uint64_t address_key(Str function, Str block) {
    return hash_combine(hash_str(function), hash_str(block));
}

static void resolve_block_addresses(LlvmParser *parser) {
    IrReader *reader = parser->reader;
    IrProgram *program = reader->program;
    Map blocks = {0};
    for (IrId id = IR_ROOT + 1; id < program->blocks.count; id++) {
        const IrBlock *block = ir_block(program, id);
        Str function = ir_symbol(program, ir_region(program, block->region)->op);
        Str name = llvm_key(reader, block->name.start, block->name.end);
        MapValue *entry = map_insert(&blocks, address_key(function, name), NULL);
        if (entry) entry->number = id;
        else ir_fail_no_memory(program);
    }
    for (size_t i = 0; i < parser->block_addresses.count; i++) {
        const LlvmBlockAddress *address = &parser->block_addresses.items[i];
        IrMark *mark = ir_mark(program, address->mark);
        Str name = llvm_key(reader, mark->offset + 1, mark->offset + mark->size);
        const MapValue *entry = map_find(&blocks, address_key(address->function, name));
        mark->target = entry ? (IrId)entry->number : 0;
    }
    map_deinit(&blocks);
}

/* A dump of a loop has nothing to close it, so it ends where no block follows a terminator. */
static bool ends_loop_dump(const LlvmParser *parser) {
    const IrReader *reader = parser->reader;
    if (!parser->needs_block || !parser->has_instruction ||
        !(ir_op(reader->program, parser->function)->flags & IR_FRAGMENT) ||
        str_starts_with(text_from(reader, reader->at), "Printing <null> block"))
        return false;
    if (!llvm_starts_label(reader, reader->at) || !llvm_label_ends_line(reader, reader->at))
        return true;
    return !llvm_starts_instruction(reader, past_spaces(reader, past_line(reader, reader->at)));
}

/* Skips a line of a tool's message between dumps, which may look like an instruction. If the next
 * line has a caret under it, that is a quotation, and is skipped too. */
static void skip_message(IrReader *reader) {
    reader_skip_line(reader);
    uint32_t caret = past_spaces(reader, past_line(reader, reader->at + 1));
    if (char_at(reader, caret) == '^' && strchr("~\n", char_at(reader, caret + 1)) &&
        reader_next_statement(reader))
        reader_skip_line(reader);
}

void ir_read_llvm(IrReader *reader) {
    LlvmParser parser = {.reader = reader};
    while (reader_next_statement(reader)) {
        uint32_t at = reader->at;
        if (peek(reader) == ';') {
            reader_take_line(reader, IR_COMMENT);
        } else if (reader->in_log && ends_loop_dump(&parser)) {
            reader_end_dump(reader);
        } else if (llvm_starts_module_item(reader, at)) {
            close_function(&parser, false);
            read_module_item(&parser);
            parser.has_module_item = true;
        } else if (reader->in_log && parser.has_module_item && !parser.function) {
            skip_message(reader);
        } else if (llvm_starts_label(reader, at) &&
                   (parser.function || llvm_label_ends_line(reader, at))) {
            if (!skip_repeated_block(&parser)) read_label(&parser);
        } else if (llvm_starts_instruction(reader, at)) {
            read_instruction(&parser);
        } else if (peek(reader) == '}' && parser.function) {
            close_function(&parser, true);
        } else {
            reader_skip_line(reader);
        }
    }
    close_function(&parser, false);
    if (parser.block_addresses.count && reader->program->status == STRATA_OK)
        resolve_block_addresses(&parser);
    array_deinit(&parser.block_addresses);
}
