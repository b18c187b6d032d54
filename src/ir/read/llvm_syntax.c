#include "ir/read/llvm_syntax.h"

#define BINARY(name) {name, YIELDS_FIRST_TYPE, LLVM_STATES_ONE_TYPE}
#define CAST(name) {name, YIELDS_CAST_TYPE, 0}
#define TERMINATOR(name) {name, YIELDS_NOTHING, LLVM_ENDS_BLOCK}

/* Sorted by name. */
static const LlvmOpcode opcodes[] = {
    BINARY("add"),
    CAST("addrspacecast"),
    {"alloca", YIELDS_ADDRESS, 0},
    BINARY("and"),
    BINARY("ashr"),
    {"atomicrmw", YIELDS_SECOND_TYPE, 0},
    CAST("bitcast"),
    TERMINATOR("br"),
    {"call", YIELDS_RETURN_TYPE, 0},
    {"callbr", YIELDS_RETURN_TYPE, LLVM_ENDS_BLOCK},
    {"catchpad", YIELDS_UNSTATED, 0},
    TERMINATOR("catchret"),
    {"catchswitch", YIELDS_UNSTATED, LLVM_ENDS_BLOCK},
    {"cleanuppad", YIELDS_UNSTATED, 0},
    TERMINATOR("cleanupret"),
    {"cmpxchg", YIELDS_UNSTATED, 0},
    {"extractelement", YIELDS_UNSTATED, 0},
    {"extractvalue", YIELDS_UNSTATED, 0},
    BINARY("fadd"),
    {"fcmp", YIELDS_TRUTH, LLVM_STATES_ONE_TYPE},
    BINARY("fdiv"),
    {"fence", YIELDS_NOTHING, 0},
    BINARY("fmul"),
    {"fneg", YIELDS_FIRST_TYPE, 0},
    CAST("fpext"),
    CAST("fptosi"),
    CAST("fptoui"),
    CAST("fptrunc"),
    {"freeze", YIELDS_FIRST_TYPE, 0},
    BINARY("frem"),
    BINARY("fsub"),
    {"getelementptr", YIELDS_ADDRESS, 0},
    {"icmp", YIELDS_TRUTH, LLVM_STATES_ONE_TYPE},
    TERMINATOR("indirectbr"),
    {"insertelement", YIELDS_FIRST_TYPE, 0},
    {"insertvalue", YIELDS_FIRST_TYPE, 0},
    CAST("inttoptr"),
    {"invoke", YIELDS_RETURN_TYPE, LLVM_ENDS_BLOCK},
    {"landingpad", YIELDS_FIRST_TYPE, 0},
    {"load", YIELDS_FIRST_TYPE, 0},
    BINARY("lshr"),
    BINARY("mul"),
    BINARY("or"),
    {"phi", YIELDS_FIRST_TYPE, LLVM_STATES_ONE_TYPE},
    CAST("ptrtoaddr"),
    CAST("ptrtoint"),
    TERMINATOR("resume"),
    TERMINATOR("ret"),
    BINARY("sdiv"),
    {"select", YIELDS_SECOND_TYPE, 0},
    CAST("sext"),
    BINARY("shl"),
    {"shufflevector", YIELDS_UNSTATED, 0},
    CAST("sitofp"),
    BINARY("srem"),
    {"store", YIELDS_NOTHING, 0},
    BINARY("sub"),
    TERMINATOR("switch"),
    CAST("trunc"),
    BINARY("udiv"),
    CAST("uitofp"),
    TERMINATOR("unreachable"),
    BINARY("urem"),
    {"uselistorder", YIELDS_NOTHING, 0},
    {"va_arg", YIELDS_SECOND_TYPE, 0},
    BINARY("xor"),
    CAST("zext"),
};

static int compare_to_opcode(const void *name, const void *opcode) {
    return str_compare(*(const Str *)name, str_of(((const LlvmOpcode *)opcode)->name));
}

const LlvmOpcode *llvm_find_opcode(Str name) {
    return bsearch(&name, opcodes, COUNT_OF(opcodes), sizeof *opcodes, compare_to_opcode);
}

uint32_t llvm_past_name(const IrReader *reader, uint32_t at) {
    if (char_at(reader, ++at) != '"') return past_name(reader, at);
    return at + (uint32_t)ir_string_size(text_from(reader, at), STRATA_IR_LLVM);
}

static bool is_type_word(Str word) {
    if (word.size > 1 && word.data[0] == 'i' && is_digit(word.data[1])) return true;
    return word_matches(word, "ptr void float double half bfloat x86_fp80 fp128 ppc_fp128 token "
                              "x86_mmx x86_amx target");
}

/* Whether a value or a label, and no type, may follow a keyword. */
static bool precedes_value(const IrReader *reader, Str word, const LlvmOpcode *opcode,
                           const IrBrackets *brackets) {
    if (is_type_word(word) || word_matches(word, "label within from")) return true;
    /* The only other keywords that precede a value are an argument's attributes, within
     * parentheses. All the rest precede a type. */
    if (innermost_bracket(reader, brackets) != '(' || str_is(word, "metadata")) return false;
    return !opcode || !llvm_find_opcode(word);
}

bool llvm_names_type(const IrReader *reader, IrSpan name, const LlvmOpcode *opcode,
                     const IrBrackets *brackets) {
    uint32_t after = past_blanks(reader, name.end);
    char next = char_at(reader, after);
    if (next == '*' || next == '%' || next == '@' || (next == '(' && after > name.end)) return true;

    uint32_t before = before_spaces(reader, name.start);
    char previous = char_at(reader, before - 1);
    if (previous == '(' || previous == '{') return true;
    if (previous == '[') return next != ',';
    if (previous == ',') {
        char bracket = innermost_bracket(reader, brackets);
        return !opcode || !(opcode->traits & LLVM_STATES_ONE_TYPE) ||
               (bracket != '\0' && (bracket != '[' || next != ']'));
    }
    if (!is_word_char(previous) || next == '(') return false;
    Str word = word_before(reader, before);
    /* After a named type comes its value. */
    uint32_t start = before - (uint32_t)word.size;
    while (char_at(reader, start - 1) == '-' || is_word_char(char_at(reader, start - 1))) start--;
    return char_at(reader, start - 1) != '%' && !precedes_value(reader, word, opcode, brackets);
}

/* The end of the brackets that open at `at`. */
static uint32_t past_brackets(const IrReader *reader, uint32_t at, uint32_t end) {
    for (int depth = 0; at < end;) {
        char c = reader->text[at];
        at = c == '%' ? llvm_past_name(reader, at) : at + 1;
        if (c == '(' || c == '[' || c == '{' || c == '<') depth++;
        if ((c == ')' || c == ']' || c == '}' || c == '>') && --depth == 0) break;
    }
    return at;
}

/* type: (word | name | brackets) {"*" | "addrspace" "(" N ")" | "(" parameters ")" "*"} */
static uint32_t past_type_suffixes(const IrReader *reader, uint32_t at, uint32_t end) {
    while (at < end) {
        uint32_t next = past_blanks(reader, at);
        if (char_at(reader, next) == '*') {
            at = next + 1;
        } else if (str_starts_with(text_from(reader, next), "addrspace(")) {
            at = past_brackets(reader, next, end);
        } else if (char_at(reader, next) == '(') {
            uint32_t close = past_brackets(reader, next, end);
            if (next > at && char_at(reader, close) != '*') break;
            at = close;
        } else {
            break;
        }
    }
    return at;
}

Str llvm_first_type(const IrReader *reader, uint32_t at, uint32_t end) {
    while ((at = past_blanks(reader, at)) < end) {
        char c = reader->text[at];
        uint32_t next = past_word(reader, at);
        if (c == '%') next = llvm_past_name(reader, at);
        else if (c == '[' || c == '{' || c == '<') next = past_brackets(reader, at, end);
        else if (next == at) break;
        else if (!is_type_word(text_between(reader, at, next))) {
            at = char_at(reader, next) == '(' ? past_brackets(reader, next, end) : next;
            continue;
        }
        return text_between(reader, at, past_type_suffixes(reader, next, end));
    }
    return STR("");
}

Str llvm_stated_type(const IrReader *reader, IrSpan operand) {
    if (char_at(reader, operand.end) == '(') return STR(""); /* what a callee returns */
    uint32_t end = before_spaces(reader, operand.start);
    if (char_at(reader, end - 1) != '>') {
        Str word = word_before(reader, end);
        char previous = char_at(reader, end - (uint32_t)word.size - 1);
        return previous != '%' && previous != '-' && is_type_word(word) ? word : STR("");
    }
    uint32_t start = end - 1;
    while (is_word_char(char_at(reader, start - 1)) || char_at(reader, start - 1) == ' ') start--;
    return char_at(reader, start - 1) == '<' ? text_between(reader, start - 1, end) : STR("");
}

/* The offset after the first `wanted` that is outside brackets and names, or `end`. */
static uint32_t past_outermost(const IrReader *reader, const char *wanted, uint32_t at,
                               uint32_t end) {
    while (at < end) {
        char c = reader->text[at];
        if (c == *wanted && str_starts_with(text_between(reader, at, end), wanted))
            return at + (uint32_t)strlen(wanted);
        if (c == '%' || c == '@') at = llvm_past_name(reader, at);
        else if (c == '(' || c == '[' || c == '{' || c == '<') at = past_brackets(reader, at, end);
        else at++;
    }
    return end;
}

/* The type of an alloca or a getelementptr. It is a plain `ptr` unless the module has typed
 * pointers, or the result is a vector or in another address space; then it is left unknown. */
static Str address_type(const IrReader *reader, Str operands) {
    bool is_plain = str_map_find(&reader->program->type_spellings, STR("ptr")) &&
                    str_find_char(operands, '<') == STR_NONE &&
                    str_find_char(operands, '(') == STR_NONE;
    return is_plain ? STR("ptr") : STR("");
}

Str llvm_result_type(const IrReader *reader, const LlvmOpcode *opcode, uint32_t at, uint32_t end) {
    switch (opcode->yield) {
    case YIELDS_FIRST_TYPE:
    case YIELDS_RETURN_TYPE: return llvm_first_type(reader, at, end);
    case YIELDS_SECOND_TYPE:
        return llvm_first_type(reader, past_outermost(reader, ",", at, end), end);
    case YIELDS_CAST_TYPE:
        return llvm_first_type(reader, past_outermost(reader, " to ", at, end), end);
    case YIELDS_TRUTH:
        return str_starts_with(llvm_first_type(reader, at, end), "<") ? STR("") : STR("i1");
    case YIELDS_ADDRESS: return address_type(reader, text_between(reader, at, end));
    default: return STR("");
    }
}
