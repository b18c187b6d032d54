/* Gives a function's lines the text that is shown, and ties each name in them to its label. */
#include "base/hash.h"
#include "base/source.h"
#include "listing/draft.h"
#include "names/names.h"

#define INDENT 4
#define LEAST_MNEMONIC_WIDTH 7
#define MOST_MNEMONIC_WIDTH 20
#define COMMENT_COLUMN 48

typedef struct {
    Draft *draft;
    Listing *listing;
    const Extent *extent;
    bool links;  /* whether names are looked up */
    bool aligns; /* and demangled */
    size_t operand_column;
    Map labels;      /* the hash of a name, to its line */
    Map occurrences; /* how many times each numeric label has been defined so far */
    /* WebAssembly names no labels: a branch counts the blocks that are open around it. */
    ARRAY(uint32_t) open_blocks;
    Map block_ends;
    size_t column;
} Layout;

static const RawLine *raw_line(const Layout *layout, uint32_t index) {
    return &layout->draft->waiting.items[index - layout->extent->first_line];
}

static const Token *raw_token(const Layout *layout, const RawLine *raw, uint32_t index) {
    return &layout->draft->raw_tokens.items[raw->first_token + index];
}

static Str raw_text(const Layout *layout, const RawLine *raw, uint32_t index) {
    Str line = {layout->draft->raw_text.data + raw->offset, raw->size};
    return token_text(line, *raw_token(layout, raw, index));
}

/* A numeric label may be defined many times; `1b` means the last and `1f` the next. */
static uint64_t label_key(Layout *layout, Str name, bool defines) {
    Str rest = name;
    uint64_t number;
    if (!syntax_is_assembly(layout->listing->syntax) || !str_consume_decimal(&rest, &number))
        return hash_str(name);
    MapValue *count = map_insert(&layout->occurrences, number, NULL);
    if (!draft_check(layout->draft, count)) return 0;
    count->number += defines;
    return hash_combine(hash_combine(0, number), count->number + str_is(rest, "f"));
}

static void remember(Layout *layout, Map *map, uint64_t key, uint32_t line) {
    MapValue *value = map_insert(map, key, NULL);
    if (draft_check(layout->draft, value)) value->number = line;
}

static void follow_wasm_blocks(Layout *layout, uint32_t line) {
    static const char *const openers[] = {"block", "loop", "if", "try", "try_table"};
    const RawLine *raw = raw_line(layout, line);
    if (layout->listing->syntax != STRATA_SYNTAX_WASM || raw->mnemonic == NO_TOKEN) return;
    Str mnemonic = raw_text(layout, raw, raw->mnemonic);
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        if (str_is(mnemonic, openers[i])) draft_push(layout->draft, &layout->open_blocks, line);
    bool closes = str_starts_with(mnemonic, "end") || str_is(mnemonic, "delegate");
    if (!closes || layout->open_blocks.count == 0) return;
    uint32_t opener = layout->open_blocks.items[--layout->open_blocks.count];
    const RawLine *opening = raw_line(layout, opener);
    bool is_loop = str_is(raw_text(layout, opening, opening->mnemonic), "loop");
    remember(layout, &layout->block_ends, opener, is_loop ? opener : line);
}

/* The token after which operands start, or NO_TOKEN. */
static uint32_t aligned_token(const Line *line, const RawLine *raw) {
    if (line->kind == STRATA_LINE_INSTRUCTION) return raw->mnemonic;
    return line->kind == STRATA_LINE_DATA ? raw->head : NO_TOKEN;
}

static void survey(Layout *layout) {
    size_t width = LEAST_MNEMONIC_WIDTH;
    for (uint32_t i = layout->extent->first_line; i < layout->extent->end_line; i++) {
        const RawLine *raw = raw_line(layout, i);
        if (raw->defines_label)
            remember(layout, &layout->labels,
                     label_key(layout, raw_text(layout, raw, raw->head), true), i);
        follow_wasm_blocks(layout, i);
        uint32_t last = aligned_token(&layout->listing->lines.items[i], raw);
        if (last == NO_TOKEN || last + 1 == raw->token_count) continue;
        const Token *token = raw_token(layout, raw, last);
        size_t size = token->offset + token->size - raw_token(layout, raw, raw->head)->offset;
        if (size <= MOST_MNEMONIC_WIDTH) width = MAX(width, size);
    }
    layout->operand_column = INDENT + width + 1;
    map_clear(&layout->occurrences);
    layout->open_blocks.count = 0;
}

/* Makes the text from `start` on a token like `model`. */
static void end_token(Layout *layout, size_t start, const Token *model) {
    Listing *listing = layout->listing;
    PackedToken packed = {.family = model->family, .blank = model->blank};
    packed.kind = model->kind & 0x1fU;
    packed.simd = model->simd & 3U;
    while (start < listing->text.size) {
        size_t size = MIN(listing->text.size - start, UINT16_MAX);
        while (start + size < listing->text.size &&
               (listing->text.data[start + size] & 0xc0) == 0x80)
            size--;
        packed.size = (uint16_t)size;
        draft_push(layout->draft, &listing->tokens, packed);
        start += size;
    }
}

static void write_token(Layout *layout, Str text, const Token *model) {
    size_t start = layout->listing->text.size;
    layout->column = source_append_shown(&layout->listing->text, text, layout->column);
    end_token(layout, start, model);
}

/* At least one space. */
static void pad_to(Layout *layout, size_t column) {
    size_t start = layout->listing->text.size;
    size_t count = column > layout->column ? column - layout->column : 1;
    buffer_repeat(&layout->listing->text, ' ', count);
    layout->column += count;
    end_token(layout, start, &(Token){.kind = STRATA_TOKEN_MISC, .blank = true});
}

/* The name that a token uses, less its sigil; empty if it is not a use of one. */
static Str used_name(const Layout *layout, const RawLine *raw, uint32_t index) {
    TokenKind kind = raw_token(layout, raw, index)->kind;
    Str name = raw_text(layout, raw, index);
    Syntax syntax = layout->listing->syntax;
    if (syntax == STRATA_SYNTAX_LLVM) {
        bool is_label = index >= 2 && str_is(raw_text(layout, raw, index - 2), "label");
        return str_consume(&name, is_label ? "%" : "@") ? name : (Str){0};
    }
    bool is_symbol = kind == STRATA_TOKEN_IDENTIFIER && index != raw->mnemonic;
    if (!syntax_is_assembly(syntax)) return kind_is_label(kind) ? name : (Str){0};
    if (syntax == STRATA_SYNTAX_ATT) str_consume(&name, "$");
    return kind_is_label(kind) || is_symbol ? name : (Str){0};
}

/* NULL for a name that the linker never sees. */
static Interned *symbol_of(Layout *layout, Str name) {
    /* clang's way to call a function directly, where its symbol could be interposed. */
    if (str_ends_with(name, "$local") && str_consume(&name, ".L"))
        return draft_intern(layout->draft, str_take(name, name.size - strlen("$local")));
    if (label_is_local(name) || str_is(name, ".")) return NULL;
    if (name.data[0] != '"') return draft_intern(layout->draft, name);
    layout->draft->scratch.size = 0;
    name_append_unquoted(&layout->draft->scratch, name);
    return draft_intern(layout->draft, buffer_view(&layout->draft->scratch));
}

static uint32_t line_in(const Map *map, uint64_t key) {
    const MapValue *value = map_find(map, key);
    return value ? (uint32_t)value->number : STRATA_NONE;
}

static uint32_t wasm_destination(const Layout *layout, Str depth_text) {
    uint64_t depth;
    if (!str_to_decimal(depth_text, &depth) || depth >= layout->open_blocks.count)
        return STRATA_NONE;
    return line_in(&layout->block_ends,
                   layout->open_blocks.items[layout->open_blocks.count - 1 - depth]);
}

static void set_callee(Layout *layout, Line *line, Interned *symbol) {
    Listing *listing = layout->listing;
    if (!draft_push(layout->draft, &listing->callees, symbol->text)) return;
    if (!symbol->is_callee) symbol->never_returns = name_never_returns(str_of(symbol->text));
    symbol->is_callee = true;
    line->callee = (uint32_t)listing->callees.count - 1;
    line->flags |= LINE_CALLS;
    if (line->flow == FLOW_CALL && symbol->never_returns) line->flags |= LINE_NEVER_RETURNS;
}

static void set_destination(Layout *layout, Line *line, uint32_t definition, Interned *symbol) {
    bool is_local_jump = line->flow != FLOW_CALL && definition != STRATA_NONE;
    if (is_local_jump && !(line->traits & TRAIT_INDIRECT)) line->target = definition;
    else if (!is_local_jump && symbol) set_callee(layout, line, symbol);
}

/* Links a token that is about to be written, if it names something. Returns its symbol, if any. */
static Interned *link_token(Layout *layout, uint32_t index, uint32_t token) {
    Listing *listing = layout->listing;
    Line *line = &listing->lines.items[index];
    const RawLine *raw = raw_line(layout, index);
    bool is_assembly = syntax_is_assembly(listing->syntax);
    Link link = {index, (uint32_t)listing->text.size - line->offset, STRATA_NONE, 0, NULL};
    Interned *symbol = NULL;
    Str name = used_name(layout, raw, token);

    if (raw->defines_label && token == raw->head) {
        label_key(layout, raw_text(layout, raw, token), true);
        return is_assembly && name.size && !str_starts_with(name, ".L") ? symbol_of(layout, name)
                                                                        : NULL;
    }
    if (name.size) {
        bool is_global = !is_assembly && raw_text(layout, raw, token).data[0] == '@';
        if (!is_global)
            link.definition_line = line_in(&layout->labels, label_key(layout, name, false));
        if (is_assembly || is_global) symbol = symbol_of(layout, name);
    } else if (line->flow == FLOW_BRANCH || line->flow == FLOW_JUMP) {
        link.definition_line = wasm_destination(layout, raw_text(layout, raw, token));
    }
    if (!symbol && link.definition_line == STRATA_NONE) return NULL;

    link.symbol = symbol ? symbol->text : NULL;
    if (token == raw->target) set_destination(layout, line, link.definition_line, symbol);
    draft_push(layout->draft, &listing->links, link);
    return symbol;
}

static void write_aligned_blank(Layout *layout, const Line *line, const RawLine *raw,
                                uint32_t index) {
    if (index == 0) return;
    bool before_comment = index + 1 < raw->token_count &&
                          raw_token(layout, raw, index + 1)->kind == STRATA_TOKEN_COMMENT;
    if (before_comment) pad_to(layout, COMMENT_COLUMN);
    else pad_to(layout, index - 1 == aligned_token(line, raw) ? layout->operand_column : 0);
}

static void write_line(Layout *layout, uint32_t index) {
    Listing *listing = layout->listing;
    Line *line = &listing->lines.items[index];
    const RawLine *raw = raw_line(layout, index);
    line->offset = (uint32_t)listing->text.size;
    line->first_token = (uint32_t)listing->tokens.count;
    if (line->flow == FLOW_CALL) line->flags |= LINE_CALLS;
    layout->column = 0;
    if (layout->aligns && raw->head != NO_TOKEN && !raw->defines_label) pad_to(layout, INDENT);

    bool has_names = (layout->links || layout->aligns) && line->kind != STRATA_LINE_DIRECTIVE;
    for (uint32_t i = 0; i < raw->token_count; i++) {
        const Token *token = raw_token(layout, raw, i);
        Str text = raw_text(layout, raw, i);
        if (token->blank && layout->aligns) {
            write_aligned_blank(layout, line, raw, i);
            continue;
        }
        Interned *symbol = has_names && !token->blank ? link_token(layout, index, i) : NULL;
        if (symbol && layout->aligns && text.data[0] != '$')
            text = str_of(draft_readable(layout->draft, symbol));
        write_token(layout, text, token);
    }
    line->size = (uint32_t)listing->text.size - line->offset;
    if (layout->links) follow_wasm_blocks(layout, index);
}

void draft_lay_out(Draft *draft, const Extent *extent, bool is_function) {
    Listing *listing = draft->listing;
    Layout layout = {
        .draft = draft,
        .listing = listing,
        .extent = extent,
        .links = is_function && listing->syntax != STRATA_SYNTAX_GENERIC,
        .aligns = !listing->plain && syntax_is_assembly(listing->syntax),
        .operand_column = INDENT + LEAST_MNEMONIC_WIDTH + 1,
    };
    if (layout.links) survey(&layout);
    for (uint32_t i = extent->first_line; i < extent->end_line; i++) write_line(&layout, i);
    map_deinit(&layout.labels);
    map_deinit(&layout.occurrences);
    array_deinit(&layout.open_blocks);
    map_deinit(&layout.block_ends);
}
