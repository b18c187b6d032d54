/* The decoder's first half: from tokens to operands, with no regard to the mnemonic. */
#pragma once

#include "isa/syntax/scanner.h"

/* A token that is neither blank nor a comment. */
typedef struct {
    Str text;
    TokenKind kind;
} Lexeme;

/* Fills in the operands, in the order of the text. False if there are more of them, or more
 * registers in lists, than `decoded` has room for. */
bool decode_operands(DecodedInstruction *decoded, const Lexeme *first, const Lexeme *end);
