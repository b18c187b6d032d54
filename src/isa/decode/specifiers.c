/* What each assembler's words around a symbol make of it. */
#include "base/text/word_set.h"
#include "isa/decode/computation.h"

SymbolUse operand_symbol_use(const Operand *operand) {
    static const struct {
        const char *words;
        SymbolUse use;
    } rows[] = {
        {"tpoff ntpoff upper16", SYMBOL_WHOLE},
        {"hi pcrel_hi page", SYMBOL_HIGH},
        {"lo lo12 pageoff tprel_lo tprel_lo12 tprel_lo12_nc", SYMBOL_LOW},
        {"pcrel_lo", SYMBOL_PAIRED_LOW},
        {"got gotpcrel got_lo12 got_pcrel_hi gotpageoff", SYMBOL_SLOT},
        {"gotoff", SYMBOL_FROM_BASE},
    };
    char word[16];
    size_t size = 0;
    for (size_t i = 0; i < operand->specifier.size; i++) {
        char c = operand->specifier.data[i];
        if (size == sizeof word) return SYMBOL_NOT_FOLLOWED;
        if (is_letter(c) || is_digit(c) || c == '_') word[size++] = to_lower(c);
    }
    for (size_t i = 0; size && i < COUNT_OF(rows); i++)
        if (word_matches((Str){word, size}, rows[i].words)) return rows[i].use;
    return size ? SYMBOL_NOT_FOLLOWED : SYMBOL_WHOLE;
}
