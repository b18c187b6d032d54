/* Collects a producer's sections, lines, positions and links. */
#include "base/hash.h"
#include "base/system/pages.h"
#include "listing/internal.h"
#include "listing/remarks.h"
#include "names/names.h"

/* Offsets and indexes have 32 bits. */
#define MAX_TEXT_SIZE (3 * GIB)
#define MAX_LINES ((size_t)1 << 28)

Listing *listing_create(const ViewOptions *options, Error *error) {
    Listing *listing = calloc(1, sizeof *listing);
    ListingBuilder *builder = listing ? calloc(1, sizeof *builder) : NULL;
    if (!builder) {
        free(listing);
        error_set_no_memory(error);
        return NULL;
    }
    listing->view = options->view;
    listing->plain = options->plain;
    listing->wants_origins =
        !options->plain && !options->omit_source && !(options->omissions & STRATA_OMIT_VARIABLES);
    listing->full_debug_info = options->full_debug_info;
    listing->builder = builder;
    builder->listing = listing;
    builder->remark_kinds = options->remark_kinds ? options->remark_kinds : ~0U;
    builder->remark_pass = arena_str(&listing->arena, str_of(options->remark_pass));
    return listing;
}

static void builder_destroy(ListingBuilder *builder) {
    if (!builder) return;
    strata_tokenizer_destroy(builder->tokenizer);
    array_deinit(&builder->pending);
    buffer_deinit(&builder->raw_text);
    array_deinit(&builder->raw_tokens);
    str_map_deinit(&builder->strings);
    map_deinit(&builder->positions);
    map_deinit(&builder->notes_seen);
    source_files_deinit(&builder->sources);
    buffer_deinit(&builder->scratch);
    free(builder);
}

void strata_listing_destroy(strata_listing *listing) {
    if (!listing) return;
    builder_destroy(listing->builder);
    buffer_deinit(&listing->text);
    array_deinit(&listing->lines);
    array_deinit(&listing->tokens);
    array_deinit(&listing->encodings);
    array_deinit(&listing->positions);
    array_deinit(&listing->files);
    array_deinit(&listing->callees);
    array_deinit(&listing->links);
    array_deinit(&listing->sections);
    array_deinit(&listing->branches);
    array_deinit(&listing->table_cases);
    array_deinit(&listing->handlers);
    array_deinit(&listing->remarks);
    array_deinit(&listing->blocks);
    array_deinit(&listing->loops);
    array_deinit(&listing->notes);
    listing_release_origins(listing);
    array_deinit(&listing->accesses);
    array_deinit(&listing->variables);
    array_deinit(&listing->member_accesses);
    ir_excerpt_set_deinit(&listing->ir_excerpts);
    array_deinit(&listing->pass_lines);
    arena_deinit(&listing->arena);
    free(listing);
}

void listing_fail(Listing *listing) {
    listing->builder->failed = true;
}

static bool is_too_large(const Listing *listing) {
    return listing->text.size + listing->builder->raw_text.size > MAX_TEXT_SIZE ||
           listing->lines.count >= MAX_LINES;
}

static bool has_failed(const Listing *listing) {
    const ListingBuilder *builder = listing->builder;
    return builder->failed || builder->raw_text.failed || builder->scratch.failed ||
           listing->text.failed || listing->arena.failed || is_too_large(listing);
}

InternedText *builder_intern(ListingBuilder *builder, Str text) {
    MapValue *value = str_map_find(&builder->strings, text);
    if (value) return value->pointer;
    InternedText *interned = arena_new(&builder->listing->arena, InternedText, 1);
    Str copy = arena_str(&builder->listing->arena, text);
    if (interned && copy.data) value = str_map_insert(&builder->strings, copy, NULL);
    if (!value) {
        builder->failed = true;
        return NULL;
    }
    interned->text = copy.data;
    return value->pointer = interned;
}

const char *builder_readable(ListingBuilder *builder, InternedText *symbol) {
    if (symbol->readable) return symbol->readable;
    builder->scratch.size = 0;
    const char *readable = NULL;
    if (name_append_readable(&builder->scratch, str_of(symbol->text)))
        readable = arena_text(&builder->listing->arena, buffer_view(&builder->scratch));
    return symbol->readable = readable ? readable : symbol->text;
}

uint32_t listing_position(Listing *listing, Str file, uint32_t line, uint32_t column, Str function,
                          uint32_t caller) {
    ListingBuilder *builder = listing->builder;
    InternedText *path = file.size ? builder_intern(builder, file) : NULL;
    if (!path) return STRATA_NONE;
    if (!path->is_file) path->is_file = builder_push(builder, &listing->files, path->text);
    InternedText *name = function.size ? builder_intern(builder, function) : NULL;

    uint64_t hash = hash_combine((uintptr_t)path, (uintptr_t)name);
    hash = hash_combine(hash_combine(hash, (uint64_t)line << 32 | column), caller);
    bool added;
    MapValue *index = map_insert(&builder->positions, hash, &added);
    if (!builder_check(builder, index)) return STRATA_NONE;
    if (added) {
        Position position = {path->text, name ? name->text : NULL, line, column,
                             caller,     STRATA_SOURCE_AS_BUILT};
        bool kept = builder_push(builder, &listing->positions, position);
        index->number = kept ? listing->positions.count - 1 : STRATA_NONE;
    }
    return (uint32_t)index->number;
}

static Str known_text(const char *text) {
    return str_is(str_of(text), STRATA_UNKNOWN) ? (Str){0} : str_of(text);
}

uint32_t listing_position_of_frames(Listing *listing, const strata_frame *frames, size_t depth) {
    uint32_t position = STRATA_NONE;
    while (depth-- > 0) {
        const strata_frame *frame = &frames[depth];
        /* A frame with no file is still a step in a chain of inlined calls. */
        bool is_alone = depth == 0 && position == STRATA_NONE;
        Str file = is_alone ? known_text(frame->file) : str_of(frame->file);
        position = listing_position(listing, file, frame->line, frame->column,
                                    known_text(frame->linkage_name), position);
    }
    return position;
}

static void flush_pending_lines(Listing *listing) {
    ListingBuilder *builder = listing->builder;
    if (builder->pending.count == 0 || has_failed(listing)) return;
    builder_lay_out(builder);
    builder->pending.count = builder->raw_tokens.count = builder->raw_text.size = 0;
}

void listing_set_syntax(Listing *listing, Syntax syntax) {
    if (syntax == listing->syntax) return;
    flush_pending_lines(listing);
    listing->syntax = syntax;
    strata_tokenizer_destroy(listing->builder->tokenizer);
    listing->builder->tokenizer = NULL;
}

void listing_set_platform(Listing *listing, const Platform *platform) {
    if (platform) listing->platform = platform;
}

void listing_begin_section(Listing *listing, strata_section_kind kind, Str symbol,
                           uint32_t position) {
    ListingBuilder *builder = listing->builder;
    if (!section_continues_function(kind)) {
        flush_pending_lines(listing);
        builder->first_section = (uint32_t)listing->sections.count;
    }
    builder->first_section_remark = listing->remarks.count;
    Section section = {
        .kind = kind, .position = position, .first_line = (uint32_t)listing->lines.count};
    InternedText *name = symbol.size ? builder_intern(builder, symbol) : NULL;
    if (name) {
        section.linkage_name = name->text;
        section.name = builder_readable(builder, name);
    }
    builder_push(builder, &listing->sections, section);
}

static strata_line_kind classify_line(const Listing *listing, PendingLine *raw, Str text) {
    const Token *tokens = listing->builder->raw_tokens.items + raw->first_token;
    uint32_t head = raw->token_count && tokens[0].blank;
    if (head >= raw->token_count) return STRATA_LINE_TEXT;
    raw->head = head;
    TokenKind kind = tokens[head].kind;
    raw->defines_label = kind_is_label(kind) && head + 1 < raw->token_count &&
                         text.data[tokens[head + 1].offset] == ':';
    if (raw->mnemonic != NO_TOKEN) return STRATA_LINE_INSTRUCTION;
    if (raw->defines_label) return STRATA_LINE_LABEL;
    if (kind == STRATA_TOKEN_DATA_DIRECTIVE) return STRATA_LINE_DATA;
    if (kind_is_directive(kind)) return STRATA_LINE_DIRECTIVE;
    bool is_operation = listing->syntax == STRATA_SYNTAX_GENERIC && kind != STRATA_TOKEN_COMMENT;
    return is_operation ? STRATA_LINE_INSTRUCTION : STRATA_LINE_TEXT;
}

uint32_t listing_add_line(Listing *listing, Str text, uint32_t position) {
    ListingBuilder *builder = listing->builder;
    if (listing->sections.count == 0)
        listing_begin_section(listing, STRATA_SECTION_TEXT, (Str){0}, STRATA_NONE);
    if (!builder->tokenizer) builder->tokenizer = strata_tokenizer_create(listing->syntax, NULL);
    if (!builder_check(builder, builder->tokenizer) || has_failed(listing)) return STRATA_NONE;

    text = str_trim_right(text);
    PendingLine raw = {.offset = builder->raw_text.size,
                       .size = text.size,
                       .first_token = builder->raw_tokens.count,
                       .head = NO_TOKEN};
    Instruction instruction;
    if (!builder_check(builder,
                       tokenize_line(builder->tokenizer, text, &builder->raw_tokens, &instruction)))
        return STRATA_NONE;
    buffer_str(&builder->raw_text, text);
    raw.token_count = (uint32_t)(builder->raw_tokens.count - raw.first_token);
    raw.mnemonic = instruction.mnemonic;
    raw.target = instruction.target;

    Line line = {.position = position,
                 .target = STRATA_NONE,
                 .callee = STRATA_NONE,
                 .encoding = STRATA_NONE,
                 .traits = instruction.traits,
                 .vector_bits = instruction.vector_bits,
                 .flow = instruction.flow,
                 .simd = instruction.simd,
                 .kind = (uint8_t)classify_line(listing, &raw, text)};
    if (line.kind == STRATA_LINE_INSTRUCTION && syntax_is_assembly(listing->syntax))
        line.flags |= LINE_MACHINE;
    if (!builder_push(builder, &builder->pending, raw) ||
        !builder_push(builder, &listing->lines, line))
        return STRATA_NONE;
    array_last(&listing->sections)->line_count++;
    /* Text outside any function may be most of a file. It has no labels to resolve, so it is laid
     * out at once. */
    if (array_last(&listing->sections)->kind == STRATA_SECTION_TEXT) flush_pending_lines(listing);
    return (uint32_t)listing->lines.count - 1;
}

/* Makes room in an array, and has the kernel supply all its pages at once. */
#define reserve_now(array, extra)   \
    (array_reserve(array, extra) && \
     (pages_populate((array)->items + (array)->count, (extra) * sizeof *(array)->items), true))

void listing_expect_instructions(Listing *listing, size_t count) {
    /* These are a little over what x86 code has, with its labels. */
    size_t lines = count + count / 4, tokens = 11 * count, bytes = 36 * count;
    ListingBuilder *builder = listing->builder;
    builder_check(builder, reserve_now(&builder->pending, lines) &&
                               reserve_now(&listing->lines, lines) &&
                               reserve_now(&builder->raw_tokens, tokens) &&
                               reserve_now(&listing->tokens, tokens) &&
                               reserve_now(&listing->encodings, count));
    Buffer *texts[] = {&builder->raw_text, &listing->text};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (buffer_reserve(texts[i], bytes)) pages_populate(texts[i]->data + texts[i]->size, bytes);
}

void listing_set_encoding(Listing *listing, uint32_t line, uint64_t address, const uint8_t *bytes,
                          size_t size) {
    if (line >= listing->lines.count) return;
    Encoding encoding = {.address = address};
    if (size && (encoding.bytes = arena_copy(&listing->arena, bytes, size)))
        encoding.size = (uint32_t)size;
    if (builder_push(listing->builder, &listing->encodings, encoding))
        listing->lines.items[line].encoding = (uint32_t)listing->encodings.count - 1;
}

void listing_add_link(Listing *listing, uint32_t line, uint32_t offset, uint32_t definition_line,
                      uint32_t definition_offset) {
    if (line >= listing->lines.count) return;
    listing->builder->has_producer_links = true;
    builder_push(listing->builder, &listing->links,
                 (Link){line, offset, definition_line, definition_offset, NULL});
}

void listing_add_symbol_link(Listing *listing, uint32_t line, uint32_t offset, Str symbol) {
    const InternedText *name = builder_intern(listing->builder, symbol);
    if (!name || line >= listing->lines.count) return;
    listing->builder->has_producer_links = true;
    builder_push(listing->builder, &listing->links,
                 (Link){line, offset, STRATA_NONE, 0, name->text});
}

static int compare_links(const void *left, const void *right) {
    const Link *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->offset, b->offset);
}

/* Sorts the links, and merges those of one token: a producer may have linked a token that layout.c
 * linked too. */
static void merge_links(Listing *listing) {
    array_sort(&listing->links, compare_links);
    size_t count = 0;
    for (size_t i = 0; i < listing->links.count; i++) {
        Link link = listing->links.items[i];
        Link *last = count ? &listing->links.items[count - 1] : NULL;
        if (!last || compare_links(last, &link) != 0) {
            listing->links.items[count++] = link;
            continue;
        }
        const char *symbol = link.symbol ? link.symbol : last->symbol;
        if (link.definition_line != STRATA_NONE) *last = link;
        last->symbol = symbol;
    }
    listing->links.count = count;
}

bool listing_finish(Listing *listing, Error *error) {
    flush_pending_lines(listing);
    listing_sort_notes(listing);
    if (is_too_large(listing))
        return FAIL(error, STRATA_OVER_LIMIT,
                    "the listing is past the limit of %zu GiB or %zu lines", MAX_TEXT_SIZE / GIB,
                    MAX_LINES);
    if (has_failed(listing)) return FAIL_NO_MEMORY(error);
    if (listing->builder->has_producer_links) merge_links(listing);
    builder_finish_branches(listing->builder);
    builder_destroy(listing->builder);
    listing->builder = NULL;
    return true;
}
