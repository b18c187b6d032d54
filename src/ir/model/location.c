#include "ir/model/location.h"

#include "base/text/path.h"

#include "ir/model/lexical.h"

/* A damaged text's scopes and aliases may form a cycle. */
#define LONGEST_CHAIN 1024

IrLocation ir_location(const IrProgram *program, IrId op) {
    IrLocation found = {0};
    IR_EACH_MARK (index, program, op) {
        const IrMark *mark = ir_mark(program, index);
        /* In MLIR the last location is the operation's own; any earlier ones belong to its
         * arguments. */
        if (mark->kind == IR_MARK_LOCATION && program->form == STRATA_IR_MLIR)
            found = (IrLocation){mark->offset, mark->offset + mark->size};
        else if (mark->kind == IR_MARK_LOCATION ||
                 (mark->kind == IR_MARK_METADATA &&
                  program->text.data[ir_op(program, op)->start] == '#'))
            found = ir_body(program, ir_metadata(program, mark->target));
    }
    return found;
}

/* The value of `name: ` in a node such as `!DIFile(filename: "a.c", directory: "/")`, and all that
 * follows it. */
static Str field(Str node, const char *name) {
    while (node.size) {
        char c = node.data[0];
        node = str_skip(node, c == '"' ? MAX(ir_string_size(node, STRATA_IR_LLVM), 1) : 1);
        if ((c == '(' || c == ' ') && node.size && node.data[0] == *name &&
            str_consume(&node, name) && str_consume(&node, ": "))
            break;
    }
    return node;
}

static uint32_t take_number(Str *text) {
    uint64_t number = 0;
    str_consume_decimal(text, &number);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static uint32_t number_field(Str node, const char *name) {
    Str value = field(node, name);
    return take_number(&value);
}

static Str string_field(Str node, const char *name) {
    Str value = field(node, name);
    return str_consume(&value, "\"") ? str_cut(&value, '"') : STR("");
}

static IrLocation node_field(const IrProgram *program, Str node, const char *name) {
    Str value = field(node, name);
    bool is_reference = str_consume(&value, "!") && value.size && is_digit(value.data[0]);
    return is_reference ? ir_body(program, ir_metadata(program, take_number(&value)))
                        : (IrLocation){0};
}

static bool is_subprogram(Str node) {
    str_consume(&node, "distinct ");
    return str_starts_with(node, "!DISubprogram(");
}

static void read_llvm_position(const IrProgram *program, Str node, IrSourcePosition *place) {
    place->line = number_field(node, "line");
    if (!is_subprogram(node)) {
        place->column = number_field(node, "column");
        place->caller = node_field(program, node, "inlinedAt");
        node = ir_span(program, node_field(program, node, "scope"));
    }
    Str file = ir_span(program, node_field(program, node, "file"));
    place->file = string_field(file, "filename");
    place->folder = string_field(file, "directory");
    for (int step = 0; node.size && !is_subprogram(node) && step < LONGEST_CHAIN; step++)
        node = ir_span(program, node_field(program, node, "scope"));
    place->function = string_field(node, "linkageName");
    if (!place->function.size) place->function = string_field(node, "name");
}

/* The part of `callsite(CALLEE at CALLER)` after its own `at`. */
static IrLocation find_caller(const IrProgram *program, Str call) {
    for (int depth = 0; call.size && depth >= 0;) {
        char c = call.data[0];
        if (depth == 0 && str_consume(&call, " at ")) {
            uint32_t start = (uint32_t)(call.data - program->text.data);
            return (IrLocation){start, start + (uint32_t)call.size};
        }
        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        call = str_skip(call, c == '"' ? MAX(ir_string_size(call, STRATA_IR_MLIR), 1) : 1);
    }
    return (IrLocation){0};
}

/* The location that `#name` at the start of the text stands for, or else what follows the name. */
static Str follow_alias(const IrProgram *program, Str text) {
    size_t size = 1;
    while (size < text.size && is_word_char(text.data[size])) size++;
    IrId definition =
        ir_find_alias(program, str_take(text, size), (uint32_t)(text.data - program->text.data));
    if (ir_op(program, definition)->kind != IR_DEBUG) return str_skip(text, size);
    return ir_span(program, ir_body(program, definition));
}

/* Takes the first `"file":LINE:COLUMN`, through any names, fusions and aliases. */
static void read_mlir_position(const IrProgram *program, Str text, IrSourcePosition *place) {
    for (int aliases = 0; text.size && aliases < LONGEST_CHAIN;) {
        if (str_consume(&text, "callsite(")) {
            if (!place->caller.end) place->caller = find_caller(program, text);
        } else if (text.data[0] == '"') {
            size_t size = MAX(ir_string_size(text, STRATA_IR_MLIR), 1);
            Str file = str_skip(str_take(text, size - 1), 1);
            text = str_skip(text, size);
            if (!str_consume(&text, ":")) continue;
            place->file = file;
            place->line = take_number(&text);
            if (str_consume(&text, ":")) place->column = take_number(&text);
            return;
        } else if (text.data[0] == '#') {
            text = follow_alias(program, text);
            aliases++;
        } else {
            text = str_skip(text, 1);
        }
    }
}

/* Reads the first FILE:LINE:COLUMN of a location as --mlir-pretty-debuginfo prints it: with no
 * quotes around the file, and no `callsite(…)` around `CALLEE at CALLER`. */
static void read_pretty_position(const IrProgram *program, Str text, IrSourcePosition *place) {
    for (int aliases = 0; (text = str_trim_left(text)).size && aliases < LONGEST_CHAIN;) {
        if (!place->caller.end) place->caller = find_caller(program, text);
        size_t metadata_end = str_find(text, STR(">["));
        if (text.data[0] == '#') {
            text = follow_alias(program, text);
            aliases++;
        } else if (text.data[0] == '"') {
            text = str_skip(text, MAX(ir_string_size(text, STRATA_IR_MLIR), 1));
        } else if (text.data[0] == '<' && metadata_end != STR_NONE) {
            text = str_skip(text, metadata_end + 1);
        } else if (strchr("([,)]", text.data[0])) {
            if (!str_consume(&text, "[unknown]")) text = str_skip(text, 1);
        } else if (!str_consume(&text, "at ")) {
            size_t colon = path_find_line_colon(text);
            if (colon == STR_NONE) return;
            place->file = str_take(text, colon);
            text = str_skip(text, colon + 1);
            place->line = take_number(&text);
            if (str_consume(&text, ":")) place->column = take_number(&text);
            return;
        }
    }
}

bool ir_read_position(const IrProgram *program, IrLocation location, IrSourcePosition *place) {
    *place = (IrSourcePosition){0};
    Str text = ir_span(program, location);
    if (program->form != STRATA_IR_MLIR) read_llvm_position(program, text, place);
    else if (program->has_pretty_locations) read_pretty_position(program, text, place);
    else read_mlir_position(program, text, place);
    return place->file.size != 0;
}
