#include "ir/read/sniff.h"

#include "ir/model/lexical.h"
#include "ir/read/recognize.h"

/* A line is judged by its start. */
#define LONGEST_LINE 4096

static const struct {
    const char *magic, *name, *command;
} bytecodes[] = {
    {"BC\xc0\xde", "LLVM bitcode", "llvm-dis"},
    {"\xde\xc0\x17\x0b", "LLVM bitcode", "llvm-dis"}, /* in the wrapper that Apple's targets use */
    {"ML\xefR", "MLIR bytecode", "mlir-opt"},
};

bool ir_check_not_bytecode(Str head, const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(bytecodes); i++)
        if (str_starts_with(head, bytecodes[i].magic))
            return FAIL(error, STRATA_BAD_INPUT, "%s: is %s; %s makes text of it", name,
                        bytecodes[i].name, bytecodes[i].command);
    return true;
}

/* One of MLIR's aliases, `#name = …` or `!name = …`, could as well be a comment of another
 * language. */
static bool starts_alias(Str line) {
    if (!str_consume(&line, "#") && !str_consume(&line, "!")) return false;
    return str_cut(&line, ' ').size && str_starts_with(line, "= ");
}

/* Whether a line is surely a statement of IR. A start that prose or another language could have
 * too, such as `define`, needs more evidence from the rest of the line. */
static bool starts_statement(Str line) {
    Str prefix, rest = line, word = take_while(&rest, is_word_char);
    /* A word with a dot may name an operation of any dialect, but that is sure enough only if the
     * line defines a symbol. */
    if (str_contains(word, ".") && !str_is(word, "builtin.module"))
        return is_letter(word.data[0]) && str_starts_with(rest, " ") && str_contains(rest, " @") &&
               (str_ends_with(rest, "{") || str_contains(rest, " : ") ||
                (str_starts_with(rest, " @") && str_contains(rest, "(")) ||
                str_ends_with(word, ".func"));
    if (!ir_recognize(line, &prefix) || prefix.size) return false;
    if (line.data[0] == '@') return str_contains(line, " = ");
    return !word_matches(word, "define declare") ||
           str_contains(str_skip(line, str_find(line, STR(" @"))), "(");
}

static bool is_banner(Str line) {
    return str_contains(line, "*** IR Dump ") || str_starts_with(line, "// -----// IR Dump ") ||
           str_starts_with(line, "IRPrinting on ");
}

IrSniffed ir_sniff(Str head) {
    if (!ir_check_not_bytecode(head, "", NULL)) return IR_SNIFFED_BYTECODE;
    head = str_skip_bom(head);
    bool is_title = false, is_in_braces = false; /* Paddle's program may have both before it */
    for (Str line; str_next_line(&head, &line);) {
        if ((line = str_trim(line)).size == 0) continue;
        line = str_take(line, LONGEST_LINE);
        if (is_banner(line)) return IR_SNIFFED_PASS_LOG;
        if (str_starts_with(line, "; ModuleID = ")) return IR_SNIFFED_TEXT;
        bool is_rule = str_starts_with(line, "===---");
        is_title ^= is_rule;
        bool is_brace = str_is(line, "{") || str_starts_with(line, "{ //");
        is_in_braces |= is_brace;
        /* With pretty locations, an alias may go on with " at CALLER". */
        if (is_rule || is_title || is_brace || line.data[0] == ';' || str_starts_with(line, "//") ||
            starts_alias(line) || str_starts_with(line, "at "))
            continue;
        bool is_ir = is_in_braces ? str_starts_with(line, "^kw:") ||
                                        (line.data[0] == '(' && starts_statement(line))
                                  : starts_statement(line);
        return is_ir ? IR_SNIFFED_TEXT : IR_SNIFFED_OTHER;
    }
    return IR_SNIFFED_NOTHING;
}
