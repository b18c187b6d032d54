#include "reports/diff/shape/relaxation.h"

typedef struct {
    Str mnemonic, operands;
} SplitLine;

static SplitLine split(const Listing *listing, uint32_t line) {
    SplitLine parts;
    parts.mnemonic = listing_split_line(listing, &listing->lines.items[line], &parts.operands);
    return parts;
}

/* Of `adrp x0, name` and `add x0, x0, :lo12:name`, the text that `adr x0, name` has no place for.
 * Empty if the two are anything else. */
static Str outside_adr(SplitLine high, SplitLine low) {
    if (!str_is(high.mnemonic, "adrp") || !str_is(low.mnemonic, "add")) return (Str){0};
    Str holder = str_cut(&high.operands, ','), rest = low.operands;
    if (!str_equal(str_trim(str_cut(&rest, ',')), holder)) return (Str){0};
    const char *start = rest.data;
    if (!str_equal(str_trim(str_cut(&rest, ',')), holder)) return (Str){0};
    rest = str_trim(rest);
    return str_consume(&rest, ":lo12:") && str_equal(rest, str_trim(high.operands))
               ? str_between(start, rest.data)
               : (Str){0};
}

/* `adrp; add` becomes `nop; adr`. An `adrp` alone may become `adr` of the same page. */
static RelaxedLine relax_aarch64(const Listing *listing, uint32_t line, uint32_t first,
                                 uint32_t end) {
    SplitLine own = split(listing, line);
    if (str_is(own.mnemonic, "add") && line > first) {
        Str outside = outside_adr(split(listing, line - 1), own);
        if (outside.size)
            return (RelaxedLine){.loses_base = true, .mnemonic = "adr", .skipped = {outside}};
    }
    bool is_high = str_is(own.mnemonic, "adrp"), is_nop = str_is(own.mnemonic, "nop");
    if (!is_high && !is_nop) return (RelaxedLine){0};
    SplitLine next = line + 1 < end ? split(listing, line + 1) : (SplitLine){0};
    if (is_nop) return (RelaxedLine){.is_dropped = str_is(next.mnemonic, "adr")};
    bool is_linked = listing->lines.items[line].encoding != STRATA_NONE;
    return (RelaxedLine){.is_dropped = outside_adr(own, next).size,
                         .mnemonic = is_linked ? "adr" : NULL};
}

/* The linker drops `auipc` or `lui` where the address can be reached from gp, and turns a far call
 * into a near one. This is only for disassembled code, as nothing else names the symbol in both
 * halves. */
static RelaxedLine relax_riscv(const Listing *listing, uint32_t line) {
    SplitLine own = split(listing, line);
    size_t percent = str_find_char(own.operands, '%');
    Str name = str_skip(own.operands, percent), before = str_take(own.operands, percent);
    const char *start = name.data;
    if (str_consume(&name, "%pcrel_hi(") || str_consume(&name, "%hi("))
        return (RelaxedLine){.is_dropped = true};
    if (!str_consume(&name, "%pcrel_lo(") && !str_consume(&name, "%lo(") &&
        !str_consume(&name, "%gprel("))
        return (RelaxedLine){0};
    RelaxedLine relaxed = {0};
    size_t name_size = name.size - 1;
    if (str_is(own.mnemonic, "addi")) {
        str_cut(&before, ',');
        start = before.data;
    } else {
        name_size = str_find_last_char(name, '(') - 1;
        relaxed.mnemonic = str_is(own.mnemonic, "jalr") ? "jal"
                           : str_is(own.mnemonic, "jr") ? "j"
                                                        : NULL;
    }
    relaxed.skipped[0] = str_between(start, name.data);
    relaxed.skipped[1] = str_skip(name, name_size);
    return relaxed;
}

RelaxedLine relax_line(const Listing *listing, uint32_t line, uint32_t first, uint32_t end,
                       bool follows_registers) {
    if (listing->syntax == STRATA_SYNTAX_AARCH64) return relax_aarch64(listing, line, first, end);
    if (listing->syntax == STRATA_SYNTAX_RISCV && !follows_registers &&
        listing->lines.items[line].encoding != STRATA_NONE)
        return relax_riscv(listing, line);
    return (RelaxedLine){0};
}
