/* Walks the two functions in step. Only where the fresh code makes an address may the linker have
 * put other instructions, or fewer. */
#include "analysis/same_code.h"

#include "listing/decode.h"
#include "names/address_names.h"
#include "names/names.h"

/* The longest run of instructions that a linker rewrites as one: AArch64's TLS descriptor call,
 * several times over. */
#define MAX_REWRITTEN 16

typedef struct {
    const Listing *listing;
    FunctionExtent extent;
} ComparedCode;

typedef struct {
    ComparedCode fresh, built;
    Convention convention;
    bool is_decoded; /* both sides were disassembled, for a processor that has a decoder */
    CodeMatch *match;
    Buffer names;
} CodeMatcher;

static const Line *line_at(const ComparedCode *code, uint32_t line) {
    return &code->listing->lines.items[line];
}

/* The first instruction at or after `line` that does something, or the end of the code. */
static uint32_t instruction_from(const ComparedCode *code, uint32_t line) {
    for (; line < code->extent.code_end; line++)
        if (line_at(code, line)->flags & LINE_MACHINE &&
            !(line_at(code, line)->traits & TRAIT_PADDING))
            return line;
    return code->extent.code_end;
}

static const Link *link_of(const ComparedCode *code, uint32_t line) {
    const Link *link = strata_listing_link(
        code->listing, (uint32_t)listing_first_link_from(code->listing, 0, line));
    return link && link->line == line ? link : NULL;
}

/* ---- One instruction ---- */

/* What of an instruction's text is the same however it is spelled. */
typedef struct {
    uint64_t registers; /* a bit for each family */
    bool is_avx;
} InstructionTraits;

static InstructionTraits traits_of(const Listing *listing, const Line *line) {
    InstructionTraits traits = {0};
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);) {
        if (token.family) traits.registers |= 1ULL << token.family % 64;
        if (kind_is_mnemonic(token.kind))
            traits.is_avx |= str_starts_with(token_text(listing_text(listing, line), token), "v");
    }
    return traits;
}

static bool do_alike(const CodeMatcher *matcher, const Line *a, const Line *b) {
    InstructionTraits left = traits_of(matcher->fresh.listing, a);
    InstructionTraits right = traits_of(matcher->built.listing, b);
    /* One may spell out a register that the other implies. */
    uint64_t common = left.registers & right.registers;
    return (common == left.registers || common == right.registers) && left.is_avx == right.is_avx &&
           a->flow == b->flow && a->simd == b->simd && a->vector_bits == b->vector_bits;
}

static bool are_same_operand(const Operand *a, const Operand *b, bool is_target) {
    if (a->kind != b->kind || a->base != b->base || a->index != b->index || a->size != b->size ||
        a->segment != b->segment || a->mask != b->mask || a->shift != b->shift)
        return false;
    if (!a->symbol.size && !b->symbol.size)
        return (is_target && a->kind == OPERAND_IMMEDIATE) || str_equal(a->text, b->text);
    /* Else a number is part of an address, which only means the same beside the same name. */
    return !str_equal(a->symbol, b->symbol) || label_is_local(a->symbol) || a->specifier.size ||
           b->specifier.size || a->number == b->number;
}

static bool are_same_instruction(const CodeMatcher *matcher, uint32_t fresh, uint32_t built) {
    bool is_fresh_over = fresh == matcher->fresh.extent.code_end;
    bool is_built_over = built == matcher->built.extent.code_end;
    if (is_fresh_over || is_built_over) return is_fresh_over && is_built_over;
    const Line *left = line_at(&matcher->fresh, fresh), *right = line_at(&matcher->built, built);
    if (!matcher->is_decoded) return do_alike(matcher, left, right);
    /* ARM's linker makes `bl` into `blx`. Callees are compared later. */
    if (left->callee != STRATA_NONE && right->callee != STRATA_NONE && left->flow == FLOW_CALL)
        return right->flow == FLOW_CALL;

    DecodedInstruction a, b;
    listing_decode(matcher->fresh.listing, left, &matcher->convention, &a);
    listing_decode(matcher->built.listing, right, &matcher->convention, &b);
    if (!str_equal(a.mnemonic, b.mnemonic) || a.operand_count != b.operand_count) return false;
    for (size_t i = 0; i < a.operand_count; i++)
        if (!are_same_operand(&a.operands[i], &b.operands[i], left->target != STRATA_NONE))
            return false;
    return true;
}

/* Where an operand has no room for a relocation's symbol, the disassembler puts it in a comment. */
static bool has_comment(const Listing *listing, const Line *line) {
    uint32_t number = 0;
    for (Token token = {0}; listing_next_token(listing, line, &number, &token);)
        if (token.kind == STRATA_TOKEN_COMMENT) return true;
    return false;
}

/* Whether a linker may rewrite or drop a fresh instruction: it makes or uses an address through
 * the GOT, in thread-local storage, or in several steps. */
static bool may_be_rewritten(const CodeMatcher *matcher, uint32_t line) {
    if (line == matcher->fresh.extent.code_end || !matcher->convention.tokenizer) return false;
    DecodedInstruction decoded;
    listing_decode(matcher->fresh.listing, line_at(&matcher->fresh, line), &matcher->convention,
                   &decoded);
    for (const Operand *operand = decoded.operands;
         operand < decoded.operands + decoded.operand_count; operand++)
        if ((operand->specifier.size && !str_is(operand->specifier, "@PLT")) ||
            str_contains(operand->symbol, "__tls_get_addr"))
            return true;
    return str_is(decoded.mnemonic, "adrp") ||
           (matcher->is_decoded && !syntax_is_x86(matcher->fresh.listing->syntax) &&
            has_comment(matcher->fresh.listing, line_at(&matcher->fresh, line)));
}

/* ---- In step ---- */

static void add_pair(CodeMatcher *matcher, uint32_t fresh, uint32_t built) {
    matcher->match->failed |= !array_push(&matcher->match->pairs, (InstructionPair){fresh, built});
}

/* Steps over a run of fresh instructions that may have been rewritten, and over as many built ones
 * as bring the two into step again. */
static bool skip_rewritten(CodeMatcher *matcher, uint32_t *fresh, uint32_t *built) {
    uint32_t run[MAX_REWRITTEN + 1] = {*fresh}, others[MAX_REWRITTEN + 1] = {*built};
    size_t count = 0;
    for (; count < MAX_REWRITTEN && may_be_rewritten(matcher, run[count]); count++) {
        run[count + 1] = instruction_from(&matcher->fresh, run[count] + 1);
        others[count + 1] = instruction_from(&matcher->built, others[count] + 1);
    }
    for (size_t kept = count + 1; count && kept-- > 0;) {
        if (!are_same_instruction(matcher, run[count], others[kept])) continue;
        for (size_t i = 0; i < count; i++) add_pair(matcher, run[i], others[MIN(i, kept)]);
        *fresh = run[count];
        *built = others[kept];
        return true;
    }
    return false;
}

static bool pair_instructions(CodeMatcher *matcher) {
    uint32_t fresh = instruction_from(&matcher->fresh, matcher->fresh.extent.first_line);
    uint32_t built = instruction_from(&matcher->built, matcher->built.extent.first_line);
    while (fresh < matcher->fresh.extent.code_end && !matcher->match->failed) {
        if (!are_same_instruction(matcher, fresh, built)) {
            if (!skip_rewritten(matcher, &fresh, &built)) return false;
            continue;
        }
        add_pair(matcher, fresh, built);
        fresh = instruction_from(&matcher->fresh, fresh + 1);
        built = instruction_from(&matcher->built, built + 1);
    }
    return built == matcher->built.extent.code_end && !matcher->match->failed;
}

/* ---- What instructions refer to ---- */

static uint32_t built_line_of(const CodeMatcher *matcher, uint32_t fresh_line) {
    const InstructionPair *pairs = matcher->match->pairs.items;
    size_t low = 0, high = matcher->match->pairs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (pairs[middle].fresh < fresh_line) low = middle + 1;
        else high = middle;
    }
    return low < matcher->match->pairs.count ? pairs[low].built : matcher->built.extent.code_end;
}

/* Hashes, numbers and variants of constructors differ between builds, and none is in a bare name.
 * A stripped file has made-up names, which say nothing. */
static bool are_same_name(CodeMatcher *matcher, Str a, Str b) {
    uint64_t address;
    if (str_equal(a, b) || address_name_parse(a, &address) || address_name_parse(b, &address))
        return true;
    Buffer *names = &matcher->names;
    names->size = 0;
    name_append_bare(names, name_original(a));
    size_t split = names->size;
    name_append_bare(names, name_original(b));
    return str_equal(str_take(buffer_view(names), split), str_skip(buffer_view(names), split));
}

static bool is_data_at(const ComparedCode *code, uint32_t line) {
    return line >= code->extent.code_end && line < code->extent.end_line &&
           line_at(code, line)->kind == STRATA_LINE_DATA;
}

static bool lead_to_same_place(const CodeMatcher *matcher, const Link *a, const Link *b) {
    return !extent_has_code_at(&matcher->fresh.extent, a->definition_line) ||
           !extent_has_code_at(&matcher->built.extent, b->definition_line) ||
           built_line_of(matcher, a->definition_line) ==
               instruction_from(&matcher->built, b->definition_line);
}

/* Compares the data under two labels. A disassembler guesses where data ends and how to write it,
 * so this goes only as far as both sides are written alike. */
static bool are_same_data(const CodeMatcher *matcher, uint32_t fresh, uint32_t built) {
    while (is_data_at(&matcher->fresh, ++fresh) && is_data_at(&matcher->built, ++built)) {
        Str left, right;
        Str directive =
            listing_split_line(matcher->fresh.listing, line_at(&matcher->fresh, fresh), &left);
        if (!str_equal(directive, listing_split_line(matcher->built.listing,
                                                     line_at(&matcher->built, built), &right)))
            break;
        const Link *a = link_of(&matcher->fresh, fresh), *b = link_of(&matcher->built, built);
        if (a && b && !lead_to_same_place(matcher, a, b)) return false;
        if (a || b) continue;
        /* Text with no NUL at its end, as Rust's is, runs on into whatever was linked after it. */
        if (str_is(directive, ".ascii")) {
            size_t common = MIN(left.size, right.size) - 1;
            return str_equal(str_take(left, common), str_take(right, common));
        }
        if (!str_equal(left, right)) return false;
    }
    return true;
}

static bool refer_to_same(CodeMatcher *matcher, InstructionPair pair) {
    const Link *a = link_of(&matcher->fresh, pair.fresh), *b = link_of(&matcher->built, pair.built);
    if (!a || !b || may_be_rewritten(matcher, pair.fresh)) return true;
    bool is_one_source = matcher->match->is_one_source;
    if (a->definition_line != STRATA_NONE && b->definition_line != STRATA_NONE)
        return lead_to_same_place(matcher, a, b) &&
               (is_one_source || are_same_data(matcher, a->definition_line, b->definition_line));
    if (is_one_source) return true;
    /* The end of one variable is the start of the next, so only a callee's name is sure. */
    return !(line_at(&matcher->fresh, pair.fresh)->flags & LINE_CALLS) || !a->symbol ||
           !b->symbol || are_same_name(matcher, str_of(a->symbol), str_of(b->symbol));
}

bool same_code(FunctionCode fresh, FunctionCode built, CodeMatch *match) {
    CodeMatcher matcher = {{fresh.listing, listing_function_extent(fresh.listing, fresh.section)},
                           {built.listing, listing_function_extent(built.listing, built.section)},
                           .match = match};
    Syntax syntax = fresh.listing->syntax;
    match->pairs.count = 0;
    if (syntax_has_registers(syntax)) {
        match->failed |= !convention_init(&matcher.convention, syntax, fresh.listing->platform);
        matcher.is_decoded = fresh.listing->encodings.count && syntax == built.listing->syntax;
    }
    bool is_same = !match->failed && pair_instructions(&matcher);
    for (size_t i = 0; is_same && matcher.is_decoded && i < match->pairs.count; i++)
        is_same = refer_to_same(&matcher, match->pairs.items[i]);
    match->failed |= matcher.names.failed;
    buffer_deinit(&matcher.names);
    convention_deinit(&matcher.convention);
    return is_same && !match->failed;
}

uint32_t code_match_fresh_line(const CodeMatch *match, uint32_t built_line) {
    for (size_t i = 0; i < match->pairs.count; i++)
        if (match->pairs.items[i].built >= built_line) return match->pairs.items[i].fresh;
    return STRATA_NONE;
}
