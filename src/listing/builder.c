#include "base/hash.h"
#include "listing/draft.h"
#include "names/names.h"
#include "names/target.h"

/* Offsets and indexes have 32 bits. */
#define MAX_TEXT_SIZE (3 * GIB)
#define MAX_LINES ((size_t)1 << 28)

Listing *listing_create(const ViewOptions *options, Error *error) {
    Listing *listing = calloc(1, sizeof *listing);
    Draft *draft = listing ? calloc(1, sizeof *draft) : NULL;
    if (!draft) {
        free(listing);
        error_set_no_memory(error);
        return NULL;
    }
    listing->view = options->view;
    listing->plain = options->plain;
    listing->full_debug_info = options->full_debug_info;
    listing->draft = draft;
    draft->listing = listing;
    draft->remark_kinds = options->remark_kinds ? options->remark_kinds : ~0U;
    draft->remark_pass = arena_str(&listing->arena, str_of(options->remark_pass));
    return listing;
}

static void draft_destroy(Draft *draft) {
    if (!draft) return;
    strata_tokenizer_destroy(draft->tokenizer);
    array_deinit(&draft->waiting);
    buffer_deinit(&draft->raw_text);
    array_deinit(&draft->raw_tokens);
    str_map_deinit(&draft->strings);
    map_deinit(&draft->positions);
    map_deinit(&draft->notes_seen);
    array_deinit(&draft->remarks);
    source_files_deinit(&draft->sources);
    buffer_deinit(&draft->scratch);
    free(draft);
}

void strata_listing_destroy(strata_listing *listing) {
    if (!listing) return;
    draft_destroy(listing->draft);
    buffer_deinit(&listing->text);
    array_deinit(&listing->lines);
    array_deinit(&listing->tokens);
    array_deinit(&listing->encodings);
    array_deinit(&listing->positions);
    array_deinit(&listing->files);
    array_deinit(&listing->callees);
    array_deinit(&listing->links);
    array_deinit(&listing->sections);
    array_deinit(&listing->blocks);
    array_deinit(&listing->loops);
    array_deinit(&listing->notes);
    arena_deinit(&listing->arena);
    free(listing);
}

void listing_fail(Listing *listing) {
    listing->draft->failed = true;
}

static bool is_too_large(const Listing *listing) {
    return listing->text.size + listing->draft->raw_text.size > MAX_TEXT_SIZE ||
           listing->lines.count >= MAX_LINES;
}

static bool has_failed(const Listing *listing) {
    const Draft *draft = listing->draft;
    return draft->failed || draft->raw_text.failed || draft->scratch.failed ||
           listing->text.failed || listing->arena.failed || is_too_large(listing);
}

Interned *draft_intern(Draft *draft, Str text) {
    MapValue *value = str_map_find(&draft->strings, text);
    if (value) return value->pointer;
    Interned *interned = arena_new(&draft->listing->arena, Interned, 1);
    Str copy = arena_str(&draft->listing->arena, text);
    if (interned && copy.data) value = str_map_insert(&draft->strings, copy, NULL);
    if (!value) {
        draft->failed = true;
        return NULL;
    }
    interned->text = copy.data;
    return value->pointer = interned;
}

const char *draft_readable(Draft *draft, Interned *symbol) {
    if (symbol->readable) return symbol->readable;
    draft->scratch.size = 0;
    const char *readable = NULL;
    if (name_append_readable(&draft->scratch, str_of(symbol->text)))
        readable = arena_text(&draft->listing->arena, buffer_view(&draft->scratch));
    return symbol->readable = readable ? readable : symbol->text;
}

uint32_t listing_position(Listing *listing, Str file, uint32_t line, uint32_t column, Str function,
                          uint32_t caller) {
    Draft *draft = listing->draft;
    Interned *path = file.size ? draft_intern(draft, file) : NULL;
    if (!path) return STRATA_NONE;
    if (!path->is_file) path->is_file = draft_push(draft, &listing->files, path->text);
    Interned *name = function.size ? draft_intern(draft, function) : NULL;

    uint64_t hash = hash_combine(hash_combine(0, (uintptr_t)path), (uintptr_t)name);
    hash = hash_combine(hash_combine(hash, (uint64_t)line << 32 | column), caller);
    bool added;
    MapValue *index = map_insert(&draft->positions, hash, &added);
    if (!draft_check(draft, index)) return STRATA_NONE;
    if (added) {
        Position position = {path->text, name ? name->text : NULL, line, column, caller};
        bool kept = draft_push(draft, &listing->positions, position);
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

static void analyze_function(Draft *draft, const Extent *extent) {
    FlowGraph graph = {0};
    size_t first_loop = draft->listing->loops.count;
    draft_find_blocks(draft, extent, &graph);
    if (!draft->failed) draft_find_loops(draft, &graph);
    if (!draft->failed) draft_find_borrowed(draft, extent);
    if (!draft->failed) draft_summarize(draft, &graph, first_loop);
    if (!draft->failed) draft_explain_constants(draft, extent);
    array_deinit(&graph.first_edge);
    array_deinit(&graph.edges);
}

static void flush_waiting_lines(Listing *listing) {
    Draft *draft = listing->draft;
    if (draft->waiting.count == 0 || has_failed(listing)) return;
    uint32_t end = (uint32_t)listing->lines.count;
    Extent extent = {end - (uint32_t)draft->waiting.count, end, listing->links.count};
    bool is_function = listing->sections.items[draft->first_section].kind != STRATA_SECTION_TEXT;
    draft_lay_out(draft, &extent, is_function);
    draft->waiting.count = draft->raw_tokens.count = draft->raw_text.size = 0;
    if (is_function && !has_failed(listing)) analyze_function(draft, &extent);
}

void listing_set_syntax(Listing *listing, Syntax syntax) {
    if (syntax == listing->syntax) return;
    flush_waiting_lines(listing);
    listing->syntax = syntax;
    strata_tokenizer_destroy(listing->draft->tokenizer);
    listing->draft->tokenizer = NULL;
}

void listing_begin_section(Listing *listing, strata_section_kind kind, Str symbol,
                           uint32_t position) {
    Draft *draft = listing->draft;
    if (!section_continues_function(kind)) {
        flush_waiting_lines(listing);
        draft->first_section = (uint32_t)listing->sections.count;
    }
    draft->first_section_remark = draft->remarks.count;
    Section section = {
        .kind = kind, .position = position, .first_line = (uint32_t)listing->lines.count};
    Interned *name = symbol.size ? draft_intern(draft, symbol) : NULL;
    if (name) {
        section.linkage_name = name->text;
        section.name = draft_readable(draft, name);
    }
    draft_push(draft, &listing->sections, section);
}

static strata_line_kind classify_line(const Listing *listing, RawLine *raw, Str text) {
    const Token *tokens = listing->draft->raw_tokens.items + raw->first_token;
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
    Draft *draft = listing->draft;
    if (listing->sections.count == 0)
        listing_begin_section(listing, STRATA_SECTION_TEXT, (Str){0}, STRATA_NONE);
    if (!draft->tokenizer) draft->tokenizer = strata_tokenizer_create(listing->syntax, NULL);
    if (!draft_check(draft, draft->tokenizer) || has_failed(listing)) return STRATA_NONE;

    text = str_trim_right(text);
    RawLine raw = {.offset = draft->raw_text.size,
                   .size = text.size,
                   .first_token = draft->raw_tokens.count,
                   .head = NO_TOKEN};
    Instruction instruction;
    if (!draft_check(draft,
                     tokenize_line(draft->tokenizer, text, &draft->raw_tokens, &instruction)))
        return STRATA_NONE;
    buffer_str(&draft->raw_text, text);
    raw.token_count = (uint32_t)(draft->raw_tokens.count - raw.first_token);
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
    if (!draft_push(draft, &draft->waiting, raw) || !draft_push(draft, &listing->lines, line))
        return STRATA_NONE;
    array_last(&listing->sections)->line_count++;
    /* Text outside any function may be most of a file, and has nothing to wait for. */
    if (array_last(&listing->sections)->kind == STRATA_SECTION_TEXT) flush_waiting_lines(listing);
    return (uint32_t)listing->lines.count - 1;
}

void listing_set_encoding(Listing *listing, uint32_t line, uint64_t address, const uint8_t *bytes,
                          size_t size) {
    if (line >= listing->lines.count) return;
    Encoding encoding = {.address = address};
    if (size && (encoding.bytes = arena_copy(&listing->arena, bytes, size)))
        encoding.size = (uint32_t)size;
    if (draft_push(listing->draft, &listing->encodings, encoding))
        listing->lines.items[line].encoding = (uint32_t)listing->encodings.count - 1;
}

void listing_add_link(Listing *listing, uint32_t line, uint32_t offset, uint32_t definition_line,
                      uint32_t definition_offset) {
    if (line >= listing->lines.count) return;
    listing->draft->has_producer_links = true;
    draft_push(listing->draft, &listing->links,
               (Link){line, offset, definition_line, definition_offset, NULL});
}

void listing_mark_line(Listing *listing, uint32_t line) {
    if (line < listing->lines.count) listing->lines.items[line].flags |= LINE_MARKED;
}

typedef bool PositionTest(const Position *position, Str name, uint32_t line);

static size_t mark_lines(Listing *listing, uint32_t first, PositionTest *test, Str name,
                         uint32_t source_line) {
    size_t count = 0;
    for (size_t i = first; i < listing->lines.count; i++) {
        Line *line = &listing->lines.items[i];
        if (line->kind != STRATA_LINE_INSTRUCTION) continue;
        const Position *position = strata_listing_position(listing, line->position);
        while (position && !test(position, name, source_line))
            position = strata_listing_position(listing, position->caller);
        if (!position) continue;
        line->flags |= LINE_MARKED;
        count++;
    }
    return count;
}

static bool is_at_line(const Position *position, Str file, uint32_t line) {
    return position->line == line && file_answers_to(str_of(position->file), file);
}

static bool is_inlined_from(const Position *position, Str function, uint32_t line) {
    (void)line;
    return position->caller != STRATA_NONE && str_is(function, position->function);
}

size_t listing_mark_source_line(Listing *listing, uint32_t first, Str file, uint32_t line) {
    return mark_lines(listing, first, is_at_line, file, line);
}

size_t listing_mark_inlined(Listing *listing, uint32_t first, Str linkage_name) {
    return mark_lines(listing, first, is_inlined_from, linkage_name, 0);
}

static int compare_links(const void *left, const void *right) {
    const Link *a = left, *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->offset, b->offset);
}

/* A producer may have linked a token that the layout did too. */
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
    flush_waiting_lines(listing);
    if (!has_failed(listing)) draft_place_notes(listing->draft);
    if (is_too_large(listing))
        return FAIL(error, STRATA_OVER_LIMIT,
                    "the listing is past the limit of %zu GiB or %zu lines", MAX_TEXT_SIZE / GIB,
                    MAX_LINES);
    if (has_failed(listing)) return FAIL_NO_MEMORY(error);
    if (listing->draft->has_producer_links) merge_links(listing);
    draft_destroy(listing->draft);
    listing->draft = NULL;
    return true;
}
