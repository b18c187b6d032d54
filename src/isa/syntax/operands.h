/* The operands of assembly's instructions and directives. Both scans stop at a semicolon. */
#pragma once

#include "isa/syntax/scanner.h"

/* Also fills in the statement's operands and what sums them up. */
void scan_operands(Scanner *scanner, ScannedInstruction *scanned);
/* `name` is the directive, which decides whether its arguments may be registers. */
void scan_arguments(Scanner *scanner, Str name);
