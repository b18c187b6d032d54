/* Tells symbols from the registers and keywords that they are named like, in Intel's syntax.
 *
 *     gcc      DWORD PTR k1[0+rdi*4]        OFFSET FLAT:es       fs:st@tpoff      call dx
 *     clang    dword ptr [4*rdi + k1]       offset es            [rip + byte]
 *
 * Where the text is valid either way, as `call r8` and `[rdi + rax]` are, the name is a register,
 * as it is to an assembler. */
#include "isa/syntax/scanner.h"
#include "isa/x86/x86.h"

#include "base/text/patterns.h"
#include "base/text/word_set.h"

static char first_of(Str text) {
    return (char)(text.size ? text.data[0] : '\0');
}

static bool ends_with_word(Str text, Str lower) {
    if (text.size <= lower.size || !is_space(text.data[text.size - lower.size - 1])) return false;
    return str_find_ignoring_case(str_skip(text, text.size - lower.size), lower) == 0;
}

/* Whether the word follows `ptr`, `offset`, `bcst` or a colon. Only a symbol or a segment's name
 * can. */
static bool follows_introduction(const BareWord *bare) {
    Str before = str_trim_right(bare->before);
    switch (before.size ? to_lower(before.data[before.size - 1]) : '\0') {
    case ':': return true;
    case 'r': return ends_with_word(before, STR("ptr"));
    case 't': return ends_with_word(before, STR("offset")) || ends_with_word(before, STR("bcst"));
    default: return false;
    }
}

static bool can_be_in_address(const BareWord *bare) {
    const Word *word = bare->word;
    if (bare->register_count >= 2) return false;
    if (word->roles & ROLE_VECTOR)
        return str_find_ignoring_case(bare->mnemonic, STR("gather")) != STR_NONE ||
               str_find_ignoring_case(bare->mnemonic, STR("scatter")) != STR_NONE;
    if (!(word->roles & ROLES_INTEGER) ||
        (bare->register_count && word->bytes != bare->register_size && bare->register_size <= 8))
        return false;
    /* Of the narrower registers, only bx, bp, si and di can be in an address, in 16-bit code. */
    return word->bytes >= 4 || word_matches(bare->name, "bx bp si di BX BP SI DI");
}

static bool register_is_symbol(const BareWord *bare, char next) {
    if (next == '[') return true;
    return bare->depth ? !can_be_in_address(bare) : next == '+' || next == '-';
}

/* Whether a word that is spelled like a keyword is a symbol, as it is when nothing follows for it
 * to qualify. Only NASM lets a size keyword touch its bracket. */
static bool keyword_is_symbol(const BareWord *bare, char next) {
    if (next == '[' && word_matches(bare->mnemonic, "lea prefetch*")) return true;
    if (next == '[') return str_starts_with(bare->after, "[rip");
    next = next == '-' ? '+' : first_of(str_trim_left(bare->after));
    return next == '\0' || strchr(",]+#;", next);
}

bool intel_is_symbol(const BareWord *bare) {
    char next = first_of(bare->after);
    if (next == ':') return false;
    if (next == '@' || follows_introduction(bare)) return true;
    return bare->word->family ? register_is_symbol(bare, next) : keyword_is_symbol(bare, next);
}

/* The operand of a call, jump or branch, if it is a symbol that is spelled like a register. Only a
 * whole general register can hold where a call or a jump goes. */
ScannedOperand *intel_symbol_operand(ScannedInstruction *scanned) {
    if (scanned->operation < OP_CALL || scanned->operation > OP_JUMP || scanned->count != 1)
        return NULL;
    ScannedOperand *target = &scanned->operands[0];
    Str name = target->register_text;
    if (!name.size) return NULL;
    bool is_whole = target->roles & ROLES_INTEGER && !(target->roles & (ROLE_PC | ROLE_ZERO)) &&
                    strchr("re", to_lower(name.data[0])) &&
                    !(is_digit(name.data[1]) && !is_digit(name.data[name.size - 1]));
    return is_whole && scanned->operation != OP_BRANCH ? NULL : target;
}

static bool names_address_register(Str name) {
    char lower[4];
    if (name.size > sizeof lower) return false;
    for (size_t i = 0; i < name.size; i++) lower[i] = to_lower(name.data[i]);
    return pattern_matches("{r,e}{ax,bx,cx,dx,si,di,bp,sp,ip} r{8..31}{,d} bx bp si di",
                           (Str){lower, name.size});
}

bool intel_text_is_ambiguous(Str text, bool is_from_llvm) {
    Str directive = STR("\n\t.type\t");
    for (size_t at; (at = str_find(text, directive)) != STR_NONE;) {
        text = str_skip(text, at + directive.size);
        Str type = str_take(text, 32), name = str_cut(&type, ',');
        bool is_function = str_starts_with(str_trim_left(type), "@function");
        if ((is_function || is_from_llvm) && names_address_register(name)) return true;
    }
    return false;
}
