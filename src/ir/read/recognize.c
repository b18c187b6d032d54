#include "ir/read/recognize.h"

#include "ir/read/llvm_syntax.h"

#define LONGEST_PREFIX 200
/* A line is judged by its start. */
#define LONGEST_SIGN 4096

static bool is_in_result_list(char c) {
    return is_word_char(c) || strchr("%,:- ", c);
}

/* `%x = …` is LLVM's if one of its opcodes follows, and MLIR's if a dialect's name does. */
static IrForm form_of_definition(Str text) {
    take_while(&text, is_in_result_list);
    if (!str_consume(&text, "=")) return STRATA_IR_OWN_FORM;
    text = str_trim_left(text);
    if (str_starts_with(text, "\"") || str_starts_with(text, "call @")) return STRATA_IR_MLIR;
    Str word = take_while(&text, is_word_char);
    if (llvm_find_opcode(word) || word_matches(word, "type tail")) return STRATA_IR_LLVM;
    return str_contains(word, ".") ? STRATA_IR_MLIR : STRATA_IR_OWN_FORM;
}

static IrForm form_of_paddle(Str text) {
    take_while(&text, is_in_result_list);
    if (!str_consume(&text, ")") || !str_starts_with(str_trim_left(text), "= "))
        return STRATA_IR_OWN_FORM;
    return str_contains(text, "{ ATTRIBUTE }") ? STRATA_IR_PIR_2023 : STRATA_IR_PIR;
}

static const struct {
    const char *start, *later;
    IrForm form;
} signs[] = {
    {"; ModuleID = ", "", STRATA_IR_LLVM},
    {"source_filename = ", "", STRATA_IR_LLVM},
    {"target datalayout = ", "", STRATA_IR_LLVM},
    {"target triple = ", "", STRATA_IR_LLVM},
    {"define ", " @", STRATA_IR_LLVM},
    {"declare ", " @", STRATA_IR_LLVM},
    {"@", " global ", STRATA_IR_LLVM},
    {"@", " constant ", STRATA_IR_LLVM},
    {"# Machine code for function ", "", STRATA_IR_MACHINE},
    {"module {", "", STRATA_IR_MLIR},
    {"module @", "{", STRATA_IR_MLIR},
    {"module attributes", "{", STRATA_IR_MLIR},
    {"builtin.module ", "{", STRATA_IR_MLIR},
    {"\"builtin.module\"(", "", STRATA_IR_MLIR},
    {"func.func ", "@", STRATA_IR_MLIR},
    {"llvm.func ", "@", STRATA_IR_MLIR},
};

/* The form that surely starts with `text`, if one does. */
static IrForm form_starting(Str text) {
    if (text.data[0] == '%') return form_of_definition(text);
    if (text.data[0] == '(') return form_of_paddle(str_skip(text, 1));
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (str_starts_with(text, signs[i].start) &&
            (!*signs[i].later || str_contains(text, signs[i].later)))
            return signs[i].form;
    return STRATA_IR_OWN_FORM;
}

/* For a text that has no sure sign: a comment, or something like an operation of MLIR's. */
static IrForm form_suggested(Str line) {
    if (str_starts_with(line, ";")) return STRATA_IR_LLVM;
    if (str_starts_with(line, "//")) return STRATA_IR_MLIR;
    if (str_is(line, "{")) return STRATA_IR_PIR;
    bool is_quoted = str_consume(&line, "\"");
    Str word = take_while(&line, is_word_char);
    if (!word.size || !is_letter(word.data[0]) || !str_contains(word, "."))
        return STRATA_IR_OWN_FORM;
    bool fits = is_quoted ? str_starts_with(line, "\"(") || str_starts_with(line, "\" (")
                          : str_starts_with(line, "{") || (line.size > 1 && line.data[0] == ' ' &&
                                                           strchr("@%{", line.data[1]));
    return fits ? STRATA_IR_MLIR : STRATA_IR_OWN_FORM;
}

static IrForm form_of_line(Str line, Str *prefix) {
    for (size_t at = 0; at < MIN(line.size, LONGEST_PREFIX); at++) {
        if (at == 0 || strchr(" \t]:|>", line.data[at - 1])) {
            IrForm form = form_starting(str_skip(line, at));
            *prefix = str_trim_right(str_take(line, at));
            if (form) return form;
        }
        /* No prefix has these, so what follows is the inside of some other statement. */
        if (strchr("%^\"{;", line.data[at]) || str_starts_with(str_skip(line, at), "//")) break;
    }
    *prefix = STR("");
    return STRATA_IR_OWN_FORM;
}

IrForm ir_recognize(Str text, Str *prefix) {
    IrForm suggested = STRATA_IR_OWN_FORM;
    bool has_only_comments = true, has_only_braces = true;
    *prefix = STR("");
    for (Str line; str_next_line(&text, &line);) {
        line = str_take(str_trim(line), LONGEST_SIGN);
        if (line.size == 0) continue;
        IrForm form = form_of_line(line, prefix);
        if (form) return form;
        form = form_suggested(line);
        bool is_comment = form && (line.data[0] == ';' || line.data[0] == '/');
        if (form == STRATA_IR_MLIR && !is_comment) {
            /* An operation starts the line, so the text has no logger's prefix to look for. */
            return form;
        }
        has_only_comments &= is_comment;
        has_only_braces &= is_comment || str_is(line, "{") || str_is(line, "}");
        if (form) suggested = form;
    }
    return has_only_comments || has_only_braces ? suggested : STRATA_IR_OWN_FORM;
}
