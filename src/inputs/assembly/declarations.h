/* What the directives of assembly text say about its symbols, and so which labels are functions and
 * which are the compiler's own. Each object format says it differently. */
#pragma once

#include "inputs/assembly/statement.h"

typedef enum {
    SYMBOL_UNDECLARED,
    SYMBOL_GLOBAL, /* and of no stated type */
    SYMBOL_FUNCTION,
    SYMBOL_OBJECT,
} DeclaredType;

/* A zeroed one is empty. */
typedef struct {
    StrMap types; /* by a symbol as the text spells it */
    StrMap weak;  /* those that the linker may replace with another file's */
    /* What the format puts before a function's name: `_` in Mach-O and 32-bit COFF, and `.` in
     * AIX's XCOFF. NUL if nothing. */
    char prefix;
    bool is_macho;
    bool has_unprefixed_function; /* in COFF, this shows that there is no prefix */
    Str coff_symbol;              /* of the `.def` that is being read */
    bool failed;                  /* memory ran out */
} SymbolDeclarations;

void declarations_deinit(SymbolDeclarations *declarations);

/* Records what a directive says about symbols or the object format. Other directives are
 * ignored. */
void declarations_read(SymbolDeclarations *declarations, const AsmStatement *directive);

/* SYMBOL_UNDECLARED for any local label. */
DeclaredType declared_type(const SymbolDeclarations *declarations, Str label);
/* Whether a label is the compiler's own. Unlike label_is_local, it uses the file's declarations:
 * `L2` may be a local label or a function. */
bool declared_local(const SymbolDeclarations *declarations, Str label);
/* A function's symbol, less the format's prefix. */
Str declared_name_of(const SymbolDeclarations *declarations, Str symbol);
