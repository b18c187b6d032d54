#include "inputs/assembly/declarations.h"

#include "base/text/word_set.h"
#include "names/names.h"

/* PE/COFF's IMAGE_SYM_DTYPE_FUNCTION, in the high bits of a symbol's type. */
#define COFF_FUNCTION "32"

void declarations_deinit(SymbolDeclarations *declarations) {
    str_map_deinit(&declarations->types);
    str_map_deinit(&declarations->weak);
}

static void declare(SymbolDeclarations *declarations, Str symbol, DeclaredType type) {
    MapValue *value = str_map_insert(&declarations->types, symbol, NULL);
    declarations->failed |= !value;
    if (value && (type != SYMBOL_GLOBAL || value->number == SYMBOL_UNDECLARED))
        value->number = type;
}

/* Declares a COFF function, and works out whether the file's names have a `_` prefix. Only 32-bit
 * x86 has it, and there the names of other calling conventions start with `@` or `?`. */
static void declare_coff_function(SymbolDeclarations *declarations, Str symbol) {
    declare(declarations, symbol, SYMBOL_FUNCTION);
    str_consume(&symbol, "\"");
    declarations->has_unprefixed_function |= !word_matches(symbol, "_* @* ?*") ||
                                             str_starts_with(symbol, "_Z") ||
                                             str_starts_with(symbol, "_RN");
    declarations->prefix = declarations->has_unprefixed_function ? '\0' : '_';
}

/* ELF:  .type NAME, @function
 * COFF: .def NAME; .scl CLASS; .type 32; .endef */
static void read_type(SymbolDeclarations *declarations, Str rest) {
    Str first = statement_take_operand(&rest), type = statement_take_operand(&rest);
    if (declarations->coff_symbol.size) {
        if (str_is(first, COFF_FUNCTION))
            declare_coff_function(declarations, declarations->coff_symbol);
        return;
    }
    bool is_function = str_contains(type, "function") || str_contains(type, "FUNC");
    declare(declarations, first, is_function ? SYMBOL_FUNCTION : SYMBOL_OBJECT);
}

/* XCOFF gives a function's code the function's name after a dot. */
static void read_global(SymbolDeclarations *declarations, Str rest) {
    Str symbol = statement_take_operand(&rest);
    bool is_code = declarations->prefix == '.' && str_starts_with(symbol, ".");
    declare(declarations, symbol, is_code ? SYMBOL_FUNCTION : SYMBOL_GLOBAL);
}

void declarations_read(SymbolDeclarations *declarations, const AsmStatement *directive) {
    Str name = directive->head, rest = directive->rest;
    if (str_is(name, ".weak") || str_is(name, ".weak_definition")) {
        Str operands = rest;
        declarations->failed |=
            !str_map_insert(&declarations->weak, statement_take_operand(&operands), NULL);
    }
    if (str_is(name, ".type")) {
        read_type(declarations, rest);
    } else if (str_is(name, ".globl") || str_is(name, ".global") || str_is(name, ".weak") ||
               str_is(name, ".lglobl")) {
        read_global(declarations, rest);
    } else if (str_is(name, ".def") || str_is(name, ".endef")) {
        declarations->coff_symbol = str_is(name, ".def") ? statement_take_operand(&rest) : (Str){0};
    } else if (str_is(name, ".seh_proc")) {
        declarations->has_unprefixed_function = true;
        declarations->prefix = '\0';
    } else if (str_is(name, ".csect")) {
        declarations->prefix = '.';
    } else if (str_is(name, ".build_version") ||
               (str_is(name, ".section") && str_starts_with(str_trim_left(rest), "__TEXT"))) {
        declarations->is_macho = true;
        declarations->prefix = '_';
    }
}

static DeclaredType find_type(const SymbolDeclarations *declarations, Str label) {
    const MapValue *found = str_map_find(&declarations->types, label);
    return found ? (DeclaredType)found->number : SYMBOL_UNDECLARED;
}

/* gcc's labels where a name can't start with `.L`: L2, LFB0, Ltext0, $LC1, and Alpha's $f..ng. */
static bool looks_generated(Str label) {
    if (str_consume(&label, "$"))
        return str_starts_with(label, "L") || str_ends_with(label, "..ng");
    if (!str_consume(&label, "L")) return false;
    if (word_matches(label, "text0 etext0 text_cold0 etext_cold0")) return true;
    while (label.size && label.data[0] >= 'A' && label.data[0] <= 'Z') label = str_skip(label, 1);
    uint64_t number;
    return str_to_decimal(label, &number);
}

bool declared_local(const SymbolDeclarations *declarations, Str label) {
    /* In XCOFF, .Lookup is the code of Lookup. */
    if (declarations->prefix == '.' && str_starts_with(label, "."))
        return find_type(declarations, label) == SYMBOL_UNDECLARED;
    if (label_is_local(label)) return true;
    bool may_be_local = looks_generated(label) ||
                        (declarations->prefix == '_' && word_matches(label, "L* l_* ltmp*"));
    return may_be_local && find_type(declarations, label) == SYMBOL_UNDECLARED;
}

DeclaredType declared_type(const SymbolDeclarations *declarations, Str label) {
    if (declared_local(declarations, label)) return SYMBOL_UNDECLARED;
    /* Mach-O states no types. The linker takes any symbol to start something new. */
    if (declarations->is_macho && str_starts_with(label, "_")) return SYMBOL_FUNCTION;
    return find_type(declarations, label);
}

Str declared_name_of(const SymbolDeclarations *declarations, Str symbol) {
    bool has_prefix = declarations->prefix && symbol.size > 1 &&
                      (symbol.data[0] == declarations->prefix || symbol.data[0] == '@');
    return str_skip(symbol, has_prefix);
}
