/* Gives a function's lines the text that is shown, and ties each name in them to its label. */
#include "base/hash.h"
#include "base/text/source.h"
#include "listing/internal.h"
#include "listing/wasm_labels.h"
#include "names/names.h"

#define INDENT 4
#define LEAST_MNEMONIC_WIDTH 7
#define MOST_MNEMONIC_WIDTH 20
#define COMMENT_COLUMN 48

typedef struct {
    ListingBuilder *builder;
    Listing *listing;
    uint32_t first_line, end_line; /* those that are pending */
    bool links;                    /* whether names are looked up */
    bool aligns;                   /* whether operands are aligned and names demangled */
    size_t operand_column;
    Map labels;      /* the hash of a name, to its line */
    Map occurrences; /* how many times each numeric label has been defined so far */
    WasmLabels wasm;
    size_t column;
} LineFormatter;

static const PendingLine *raw_line(const LineFormatter *formatter, uint32_t index) {
    return &formatter->builder->pending.items[index - formatter->first_line];
}

static const Token *raw_token(const LineFormatter *formatter, const PendingLine *raw,
                              uint32_t index) {
    return &formatter->builder->raw_tokens.items[raw->first_token + index];
}

static Str raw_text(const LineFormatter *formatter, const PendingLine *raw, uint32_t index) {
    Str line = {formatter->builder->raw_text.data + raw->offset, raw->size};
    return token_text(line, *raw_token(formatter, raw, index));
}

static Str mnemonic_of(const LineFormatter *formatter, const PendingLine *raw) {
    return raw->mnemonic == NO_TOKEN ? (Str){0} : raw_text(formatter, raw, raw->mnemonic);
}

/* A numeric label may be defined many times; `1b` means the last and `1f` the next. */
static uint64_t label_key(LineFormatter *formatter, Str name, bool defines) {
    Str rest = name;
    uint64_t number;
    if (!syntax_is_assembly(formatter->listing->syntax) || !str_consume_decimal(&rest, &number))
        return hash_str(name);
    MapValue *count = map_insert(&formatter->occurrences, number, NULL);
    if (!builder_check(formatter->builder, count)) return 0;
    count->number += defines;
    return hash_combine(number, count->number + str_is(rest, "f"));
}

static void remember(LineFormatter *formatter, Map *map, uint64_t key, uint32_t line) {
    MapValue *value = map_insert(map, key, NULL);
    if (builder_check(formatter->builder, value)) value->number = line;
}

/* The token after which operands start, or NO_TOKEN. */
static uint32_t aligned_token(const Line *line, const PendingLine *raw) {
    if (line->kind == STRATA_LINE_INSTRUCTION) return raw->mnemonic;
    return line->kind == STRATA_LINE_DATA ? raw->head : NO_TOKEN;
}

static void find_labels_and_width(LineFormatter *formatter) {
    size_t width = LEAST_MNEMONIC_WIDTH;
    bool is_wasm = formatter->listing->syntax == STRATA_SYNTAX_WASM;
    for (uint32_t i = formatter->first_line; i < formatter->end_line; i++) {
        const PendingLine *raw = raw_line(formatter, i);
        if (raw->defines_label)
            remember(formatter, &formatter->labels,
                     label_key(formatter, raw_text(formatter, raw, raw->head), true), i);
        if (is_wasm) wasm_labels_gather(&formatter->wasm, mnemonic_of(formatter, raw), i);
        uint32_t last = aligned_token(&formatter->listing->lines.items[i], raw);
        if (last == NO_TOKEN || last + 1 == raw->token_count) continue;
        const Token *token = raw_token(formatter, raw, last);
        size_t size = token->offset + token->size - raw_token(formatter, raw, raw->head)->offset;
        if (size <= MOST_MNEMONIC_WIDTH) width = MAX(width, size);
    }
    formatter->operand_column = INDENT + width + 1;
    map_clear(&formatter->occurrences);
}

/* Makes the text from `start` on a token like `model`. */
static void end_token(LineFormatter *formatter, size_t start, const Token *model) {
    Listing *listing = formatter->listing;
    PackedToken packed = {.family = model->family, .blank = model->blank};
    packed.kind = model->kind & 0x1fU;
    packed.simd = model->simd & 3U;
    while (start < listing->text.size) {
        size_t size = MIN(listing->text.size - start, UINT16_MAX);
        while (start + size < listing->text.size &&
               (listing->text.data[start + size] & 0xc0) == 0x80)
            size--;
        packed.size = (uint16_t)size;
        builder_push(formatter->builder, &listing->tokens, packed);
        start += size;
    }
}

static void write_token(LineFormatter *formatter, Str text, const Token *model) {
    size_t start = formatter->listing->text.size;
    formatter->column = source_append_shown(&formatter->listing->text, text, formatter->column);
    end_token(formatter, start, model);
}

/* At least one space. */
static void pad_to(LineFormatter *formatter, size_t column) {
    size_t start = formatter->listing->text.size;
    size_t count = column > formatter->column ? column - formatter->column : 1;
    buffer_repeat(&formatter->listing->text, ' ', count);
    formatter->column += count;
    end_token(formatter, start, &(Token){.kind = STRATA_TOKEN_MISC, .blank = true});
}

/* The name that a token uses, less its sigil; empty if it is not a use of one. */
static Str used_name(const LineFormatter *formatter, const PendingLine *raw, uint32_t index) {
    TokenKind kind = raw_token(formatter, raw, index)->kind;
    Str name = raw_text(formatter, raw, index);
    Syntax syntax = formatter->listing->syntax;
    if (syntax == STRATA_SYNTAX_LLVM) {
        bool is_label = index >= 2 && str_is(raw_text(formatter, raw, index - 2), "label");
        return str_consume(&name, is_label ? "%" : "@") ? name : (Str){0};
    }
    bool is_symbol = kind == STRATA_TOKEN_IDENTIFIER && index != raw->mnemonic;
    if (!syntax_is_assembly(syntax)) return kind_is_label(kind) ? name : (Str){0};
    /* MIPS and PTX are read as AT&T, where the `$` of their labels is a token. */
    if (index && str_is(raw_text(formatter, raw, index - 1), "$")) {
        Str label = {name.data - 1, name.size + 1};
        if (map_find(&formatter->labels, hash_str(label))) name = label;
    }
    return kind_is_label(kind) || is_symbol ? name : (Str){0};
}

/* NULL for a name that the linker never sees. */
static InternedText *symbol_of(LineFormatter *formatter, Str name) {
    /* clang's way to call a function directly, where its symbol could be interposed. */
    if (str_ends_with(name, "$local") && str_consume(&name, ".L"))
        return builder_intern(formatter->builder, str_take(name, name.size - strlen("$local")));
    if (label_is_local(name) || str_is(name, ".")) return NULL;
    if (name.data[0] != '"') return builder_intern(formatter->builder, name);
    formatter->builder->scratch.size = 0;
    name_append_unquoted(&formatter->builder->scratch, name);
    return builder_intern(formatter->builder, buffer_view(&formatter->builder->scratch));
}

static uint32_t line_in(const Map *map, uint64_t key) {
    const MapValue *value = map_find(map, key);
    return value ? (uint32_t)value->number : STRATA_NONE;
}

static void set_callee(LineFormatter *formatter, Line *line, InternedText *symbol) {
    Listing *listing = formatter->listing;
    if (!builder_push(formatter->builder, &listing->callees, symbol->text)) return;
    line->callee = (uint32_t)listing->callees.count - 1;
    line->flags |= LINE_CALLS;
}

/* A machine's indirect jump names only its table, but the bytecodes list each case in the
 * instruction itself. */
static void add_branch(LineFormatter *formatter, uint32_t index, uint32_t token, uint32_t to) {
    Listing *listing = formatter->listing;
    Line *line = &listing->lines.items[index];
    if (listing->syntax == STRATA_SYNTAX_LLVM) return; /* its producer adds them */
    if (listing->syntax == STRATA_SYNTAX_CIL && token == raw_line(formatter, index)->head) {
        /* A case of a `switch`, on a line of its own, is no instruction. */
        line->kind = STRATA_LINE_TEXT;
        listing_add_branch(listing, index, to, STRATA_EDGE_CASE);
    }
    if (line->flow != FLOW_BRANCH && line->flow != FLOW_JUMP) return;
    if (!(line->traits & TRAIT_INDIRECT)) {
        if (token == raw_line(formatter, index)->target)
            listing_add_branch(listing, index, to, STRATA_EDGE_TAKEN);
    } else if (listing->syntax == STRATA_SYNTAX_WASM || listing->syntax == STRATA_SYNTAX_CIL) {
        listing_add_branch(listing, index, to, STRATA_EDGE_CASE);
    }
}

/* Links a token that is about to be written, if it names something. Returns its symbol, if any. */
static InternedText *link_token(LineFormatter *formatter, uint32_t index, uint32_t token) {
    Listing *listing = formatter->listing;
    Line *line = &listing->lines.items[index];
    const PendingLine *raw = raw_line(formatter, index);
    bool is_assembly = syntax_is_assembly(listing->syntax);
    Link link = {index, (uint32_t)listing->text.size - line->offset, STRATA_NONE, 0, NULL};
    InternedText *symbol = NULL;
    Str name = used_name(formatter, raw, token);

    if (raw->defines_label && token == raw->head) {
        label_key(formatter, raw_text(formatter, raw, token), true);
        return is_assembly && name.size && !str_starts_with(name, ".L") ? symbol_of(formatter, name)
                                                                        : NULL;
    }
    if (name.size) {
        bool is_global = !is_assembly && raw_text(formatter, raw, token).data[0] == '@';
        if (!is_global)
            link.definition_line = line_in(&formatter->labels, label_key(formatter, name, false));
        if (is_assembly || is_global) symbol = symbol_of(formatter, name);
    } else if (line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP) {
        link.definition_line =
            wasm_labels_resolve(&formatter->wasm, raw_text(formatter, raw, token));
    }
    if (!symbol && link.definition_line == STRATA_NONE) return NULL;

    link.symbol = symbol ? symbol->text : NULL;
    bool is_local_jump = line->flow != FLOW_CALL && link.definition_line != STRATA_NONE;
    if (is_local_jump) add_branch(formatter, index, token, link.definition_line);
    else if (symbol && token == raw->target) set_callee(formatter, line, symbol);
    builder_push(formatter->builder, &listing->links, link);
    return symbol;
}

static void write_aligned_blank(LineFormatter *formatter, const Line *line, const PendingLine *raw,
                                uint32_t index) {
    if (index == 0) return;
    bool before_comment = index + 1 < raw->token_count &&
                          raw_token(formatter, raw, index + 1)->kind == STRATA_TOKEN_COMMENT;
    if (before_comment) pad_to(formatter, COMMENT_COLUMN);
    else pad_to(formatter, index - 1 == aligned_token(line, raw) ? formatter->operand_column : 0);
}

static void write_line(LineFormatter *formatter, uint32_t index) {
    Listing *listing = formatter->listing;
    Line *line = &listing->lines.items[index];
    const PendingLine *raw = raw_line(formatter, index);
    line->offset = (uint32_t)listing->text.size;
    line->first_token = (uint32_t)listing->tokens.count;
    if (line->flow == FLOW_CALL) line->flags |= LINE_CALLS;
    formatter->column = 0;
    if (formatter->aligns && raw->head != NO_TOKEN && !raw->defines_label)
        pad_to(formatter, INDENT);

    bool has_names = (formatter->links || formatter->aligns) && line->kind != STRATA_LINE_DIRECTIVE;
    for (uint32_t i = 0; i < raw->token_count; i++) {
        const Token *token = raw_token(formatter, raw, i);
        Str text = raw_text(formatter, raw, i);
        if (token->blank && formatter->aligns) {
            write_aligned_blank(formatter, line, raw, i);
            continue;
        }
        InternedText *symbol = has_names && !token->blank ? link_token(formatter, index, i) : NULL;
        if (symbol && formatter->aligns && text.data[0] != '$')
            text = str_of(builder_readable(formatter->builder, symbol));
        write_token(formatter, text, token);
    }
    line->size = (uint32_t)listing->text.size - line->offset;
    if (formatter->links && listing->syntax == STRATA_SYNTAX_WASM)
        wasm_labels_follow(&formatter->wasm, listing, mnemonic_of(formatter, raw), index);
}

void builder_lay_out(ListingBuilder *builder) {
    Listing *listing = builder->listing;
    uint32_t end_line = (uint32_t)listing->lines.count;
    uint32_t first_line = end_line - (uint32_t)builder->pending.count;
    bool is_function = listing->sections.items[builder->first_section].kind != STRATA_SECTION_TEXT;
    LineFormatter formatter = {
        .builder = builder,
        .listing = listing,
        .first_line = first_line,
        .end_line = end_line,
        .links = is_function && listing->syntax != STRATA_SYNTAX_GENERIC,
        .aligns = !listing->plain && syntax_is_assembly(listing->syntax),
        .operand_column = INDENT + LEAST_MNEMONIC_WIDTH + 1,
    };
    if (formatter.links) find_labels_and_width(&formatter);
    for (uint32_t i = first_line; i < end_line; i++) write_line(&formatter, i);
    map_deinit(&formatter.labels);
    map_deinit(&formatter.occurrences);
    builder->failed |= formatter.wasm.failed;
    wasm_labels_deinit(&formatter.wasm);
}
