/* The shape of machine code. A label in the code stands for the instruction after it, and a label
 * of data for the data's content. */
#include "base/hash.h"
#include "listing/decode.h"
#include "names/address_names.h"
#include "names/names.h"
#include "reports/diff/shape/relaxation.h"
#include "reports/diff/shape/shape.h"
#include "reports/diff/shape/shared_constants.h"

/* What a key has in place of a token that is not fixed text. */
enum { MARK_PLACE = 1, MARK_DATA, MARK_NAME, MARK_ADDRESS, MARK_NUMBER, MARK_REGISTER };

/* A constant, a string or a table: some labels, and the data up to the next. */
typedef struct {
    uint32_t first_line, end_line;
    uint64_t content;
    bool has_places; /* it has labels or addresses, so its content does not identify it */
    bool is_queued;
} ShapedData;

typedef struct {
    Shape *shape;
    const Listing *listing;
    Convention *convention;
    uint32_t first_data_line;
    ARRAY(ShapedData) objects;
    ARRAY(uint32_t) queue; /* objects, in the order of their first use */
    Map contents;          /* of those in the queue */
    Buffer stem;
    /* For each line of the part: */
    struct LineFacts {
        uint32_t object;    /* if it is data */
        uint32_t item;      /* its own, or the next */
        bool is_padding;    /* or data that is not read */
        uint8_t words_read; /* from a label of data: see line_words_read */
    } *facts;
} AssemblyShaper;

static struct LineFacts *facts_of(const AssemblyShaper *shaper, uint32_t line) {
    return &shaper->facts[line - shaper->shape->part.first_line];
}

/* Assemblers and disassemblers differ in the case of words and the base of numbers. */
static uint64_t hash_word(uint64_t key, Str word) {
    uint64_t letters = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (i && i % sizeof letters == 0) key = hash_combine(key, letters);
        letters = letters << 8 | (uint8_t)to_lower(word.data[i]);
    }
    return hash_combine(key, letters);
}

static uint64_t hash_number(uint64_t key, Str text) {
    while (text.size && strchr("$#-", text.data[0])) {
        key = hash_word(key, str_take(text, 1));
        text = str_skip(text, 1);
    }
    Str rest = text;
    uint64_t value;
    bool is_integer = str_consume(&rest, "0x") ? str_consume_hex(&rest, &value)
                                               : (rest.size == 1 || !str_starts_with(rest, "0")) &&
                                                     str_consume_decimal(&rest, &value);
    if (!is_integer || rest.size) return hash_combine(key, hash_str(text));
    return hash_combine(hash_combine(key, MARK_NUMBER), value);
}

/* The keys of one line as they are being worked out. */
typedef struct {
    uint64_t text, data, mnemonic;
    bool has_places;
    bool adds_uses; /* false while objects are only being measured */
} LineKeys;

/* A Rust symbol has a hash of its crate's version and features, which says nothing of the code. So
 * it counts as a numbered name, whose stem is what a person reads. */
static bool find_rust_stem(AssemblyShaper *shaper, Str name, Str *stem) {
    Str symbol = name_original(name);
    bool is_legacy =
        str_starts_with(str_skip(symbol, symbol.size - strlen("17h0123456789abcdefE")), "17h");
    if (!str_starts_with(symbol, is_legacy ? "_ZN" : "_R")) return false;
    shaper->stem.size = 0;
    bool is_readable = name_append_readable(&shaper->stem, symbol);
    shaper->shape->failed |= shaper->stem.failed;
    if (is_readable) *stem = buffer_view(&shaper->stem);
    return is_readable;
}

static void read_name(AssemblyShaper *shaper, LineKeys *keys, Str name, bool is_local) {
    uint64_t address;
    bool is_address = address_name_parse(name, &address);
    Str stem = is_local || is_address ? (Str){0} : name_without_number(name);
    bool is_rust = name_is_mangled(stem) && find_rust_stem(shaper, name, &stem);
    keys->text = hash_combine(keys->text, hash_str(stem));
    if (!is_rust && stem.size == name.size) return;
    keys->text = hash_combine(keys->text, is_address ? MARK_ADDRESS : MARK_NAME);
    keys->has_places |= is_address;
    if (keys->adds_uses)
        shape_add_use(shaper->shape, is_address ? USE_ADDRESS : USE_NAME,
                      is_address ? address : hash_str(name), ACCESS_NONE);
}

static void enqueue(AssemblyShaper *shaper, uint32_t index) {
    ShapedData *object = &shaper->objects.items[index];
    if (object->is_queued) return;
    /* A linker merges equal constants, and one compiler does where another does not. */
    bool is_new = true;
    if (!object->has_places)
        shaper->shape->failed |= !map_insert(&shaper->contents, object->content, &is_new);
    object->is_queued = is_new;
    if (is_new) shaper->shape->failed |= !array_push(&shaper->queue, index);
}

static void read_reference(AssemblyShaper *shaper, LineKeys *keys, uint32_t definition) {
    bool is_data = definition >= shaper->first_data_line, is_place = !is_data;
    keys->has_places = true;
    keys->text = hash_combine(keys->text, is_data ? MARK_DATA : MARK_PLACE);
    if (!keys->adds_uses) return;
    if (is_data) {
        uint32_t index = facts_of(shaper, definition)->object;
        is_place = shaper->objects.items[index].has_places;
        /* A table is compared entry by entry, and each of its entries may name it. */
        keys->data = hash_combine(keys->data, is_place ? 0 : shaper->objects.items[index].content);
        enqueue(shaper, index);
    }
    shape_add_use(shaper->shape, USE_PLACE, is_place ? definition : STRATA_NONE, ACCESS_NONE);
}

static void read_link(AssemblyShaper *shaper, LineKeys *keys, const Link *link, Str text) {
    /* In AT&T's syntax, the address rather than what is there. */
    if (text.data[0] == '$') keys->text = hash_word(keys->text, STR("$"));
    const Part *part = &shaper->shape->part;
    if (link->definition_line >= part->first_line && link->definition_line < part->end_line)
        read_reference(shaper, keys, link->definition_line);
    else read_name(shaper, keys, link->symbol ? str_of(link->symbol) : text, !link->symbol);
}

static void read_token(AssemblyShaper *shaper, LineKeys *keys, Token token, Str text) {
    if (kind_is_mnemonic(token.kind) || kind_is_directive(token.kind) || !keys->mnemonic)
        keys->mnemonic = hash_word(0, text);
    if (kind_is_label(token.kind)) read_name(shaper, keys, text, label_is_local(text));
    else if (token.kind == STRATA_TOKEN_NUMBER) keys->text = hash_number(keys->text, text);
    else if (token.kind == STRATA_TOKEN_STRING || token.kind == STRATA_TOKEN_IDENTIFIER)
        keys->text = hash_combine(keys->text, hash_str(text));
    else if (token.family && shaper->convention && keys->adds_uses)
        keys->text = hash_combine(keys->text, convention_width(shaper->convention, token, text));
    else keys->text = hash_word(keys->text, text);
}

/* An instruction that is not known may read any register, under its own name. */
static void add_registers(Shape *shape, const Convention *convention,
                          const DecodedInstruction *decoded) {
    for (size_t i = 0; i < decoded->use_count; i++) {
        const RegisterUse *use = &decoded->uses[i];
        if (convention_may_rename(convention, use->family)) shape_add_register(shape, use);
    }
    for (Register family = 0; !decoded->is_known && family < FAMILY_LIMIT; family++)
        if (convention_may_rename(convention, family))
            shape_add_use(shape, USE_REGISTER, family, ACCESS_READ);
}

static void read_registers(AssemblyShaper *shaper, LineKeys *keys, const Line *line,
                           bool loses_base) {
    Shape *shape = shaper->shape;
    size_t first = shape->uses.count;
    DecodedInstruction decoded;
    listing_decode(shaper->listing, line, shaper->convention, &decoded);
    add_registers(shape, shaper->convention, &decoded);
    if (loses_base) shape->uses.count = MIN(shape->uses.count, first + 1);
    for (size_t i = first; i < shape->uses.count; i++)
        keys->text = hash_combine(keys->text, MARK_REGISTER + shape->uses.items[i].access);
}

/* Where an operand has no room for a name, the disassembler puts the name in a comment. */
static Str commented_name(const Listing *listing, const Line *line) {
    if (line->encoding == STRATA_NONE || line->kind != STRATA_LINE_INSTRUCTION) return (Str){0};
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        if (token.kind != STRATA_TOKEN_COMMENT) continue;
        Str name = token_text(listing_text(listing, line), token);
        str_cut(&name, ' ');
        return name;
    }
    return (Str){0};
}

/* On these processors a comment may name what an instruction reaches from a neighbouring variable.
 * Its number is then only the distance between the two. */
static bool has_anchors(Syntax syntax) {
    return syntax == STRATA_SYNTAX_AARCH64 || syntax == STRATA_SYNTAX_ARM ||
           syntax == STRATA_SYNTAX_RISCV;
}

static RelaxedLine relaxed_form(const AssemblyShaper *shaper, uint32_t number) {
    return shaper->listing->lines.items[number].kind == STRATA_LINE_INSTRUCTION
               ? relax_line(shaper->listing, number, shaper->shape->part.first_line,
                            shaper->first_data_line, shaper->convention)
               : (RelaxedLine){0};
}

static LineKeys read_line(AssemblyShaper *shaper, uint32_t number, const RelaxedLine *relaxed,
                          bool adds_uses) {
    const Listing *listing = shaper->listing;
    const Line *line = &listing->lines.items[number];
    Str text = listing_text(listing, line);
    LineKeys keys = {.adds_uses = adds_uses};
    if (!text.data) return keys;
    size_t next_link = listing_first_link_from(listing, 0, number);
    Str name = commented_name(listing, line);
    if (name.size) read_name(shaper, &keys, name, label_is_local(name));
    bool skips_numbers = name.size && has_anchors(listing->syntax);
    uint32_t index = 0, skipped = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);) {
        if (token.blank || token.kind == STRATA_TOKEN_COMMENT || token.offset < skipped) continue;
        if (relaxed_line_skips(relaxed, text.data + token.offset)) continue;
        const Link *link = strata_listing_link(listing, (uint32_t)next_link);
        uint32_t end = token.offset + token.size;
        if (link && link->line == number && link->offset <= token.offset) {
            read_link(shaper, &keys, link, token_text(text, token));
            next_link++;
        } else if (kind_is_label(token.kind) && line->kind != STRATA_LINE_LABEL &&
                   str_starts_with(str_skip(text, end), ":")) {
            skipped = end + 1; /* the plain style keeps `1: dec eax` on one line */
        } else if (!skips_numbers || token.kind != STRATA_TOKEN_NUMBER) {
            read_token(shaper, &keys, token,
                       relaxed->mnemonic && kind_is_mnemonic(token.kind) ? str_of(relaxed->mnemonic)
                                                                         : token_text(text, token));
        }
    }
    if (shaper->convention && adds_uses && line->kind == STRATA_LINE_INSTRUCTION)
        read_registers(shaper, &keys, line, relaxed->loses_base);
    return keys;
}

static bool is_significant(const AssemblyShaper *shaper, uint32_t number) {
    const Line *line = &shaper->listing->lines.items[number];
    Str text = str_trim_left(listing_text(shaper->listing, line));
    switch (line->kind) {
    case STRATA_LINE_DATA:
    case STRATA_LINE_INSTRUCTION: return !facts_of(shaper, number)->is_padding;
    case STRATA_LINE_LABEL: return number >= shaper->first_data_line && !label_is_local(text);
    case STRATA_LINE_DIRECTIVE:
        return directive_is_code(shaper->listing->syntax, str_cut(&text, ' '));
    default: return false;
    }
}

/* Whether a line has a register operand. A nop that has one is padding, since only an assembler
 * writes those. */
static bool has_operands(const Listing *listing, const Line *line) {
    uint32_t index = 0;
    for (Token token = {0}; listing_next_token(listing, line, &index, &token);)
        if (token.kind == STRATA_TOKEN_REGISTER) return true;
    return false;
}

/* A nop between two instructions was asked for. One that lies before a label, after a jump or at
 * the end is there for alignment, and comes and goes as the function moves. */
static void find_padding(AssemblyShaper *shaper) {
    const Line *lines = shaper->listing->lines.items;
    uint32_t first = shaper->shape->part.first_line;
    bool is_gap = true;
    for (uint32_t i = shaper->first_data_line; i-- > first;) {
        if (lines[i].kind == STRATA_LINE_LABEL || lines[i].kind == STRATA_LINE_DATA) is_gap = true;
        if (lines[i].kind != STRATA_LINE_INSTRUCTION) continue;
        is_gap =
            lines[i].traits & TRAIT_PADDING && (is_gap || has_operands(shaper->listing, &lines[i]));
        facts_of(shaper, i)->is_padding = is_gap;
    }
    is_gap = false;
    for (uint32_t i = first; i < shaper->first_data_line; i++) {
        if (lines[i].kind == STRATA_LINE_LABEL) is_gap = false;
        if (lines[i].kind != STRATA_LINE_INSTRUCTION) continue;
        if (lines[i].traits & TRAIT_PADDING) facts_of(shaper, i)->is_padding |= is_gap;
        else is_gap = !line_falls_through(&lines[i]);
    }
}

static void find_unread_words(AssemblyShaper *shaper) {
    const Listing *listing = shaper->listing;
    const Part *part = &shaper->shape->part;
    if (shaper->first_data_line == part->end_line) return;
    for (size_t i = listing_first_link_from(listing, 0, part->first_line);
         i < listing->links.count && listing->links.items[i].line < part->end_line; i++) {
        const Link *link = &listing->links.items[i];
        if (link->definition_line < shaper->first_data_line ||
            link->definition_line >= part->end_line || link->definition_line == link->line)
            continue;
        uint8_t words = link->symbol ? READS_ANY_WORDS
                                     : line_words_read(listing, &listing->lines.items[link->line]);
        uint8_t *most = &facts_of(shaper, link->definition_line)->words_read;
        *most = MAX(*most, words);
    }
    for (uint32_t i = shaper->first_data_line, wanted = 0, seen = 0; i < part->end_line; i++) {
        const Line *line = &listing->lines.items[i];
        Str operands;
        if (line->kind == STRATA_LINE_LABEL) {
            if (seen) wanted = seen = 0;
            wanted = MAX(wanted, facts_of(shaper, i)->words_read);
        } else if (line->kind == STRATA_LINE_DATA) {
            if (!str_is(listing_split_line(listing, line, &operands), ".long")) wanted = 0;
            facts_of(shaper, i)->is_padding =
                seen++ >= wanted && wanted && wanted != READS_ANY_WORDS;
        }
    }
}

static void find_objects(AssemblyShaper *shaper) {
    const Line *lines = shaper->listing->lines.items;
    bool has_data = false;
    for (uint32_t i = shaper->first_data_line; i < shaper->shape->part.end_line; i++) {
        if (shaper->objects.count == 0 || (has_data && lines[i].kind == STRATA_LINE_LABEL)) {
            shaper->shape->failed |= !array_push(&shaper->objects, (ShapedData){.first_line = i});
            has_data = false;
        }
        if (shaper->shape->failed) return;
        has_data |= lines[i].kind == STRATA_LINE_DATA;
        facts_of(shaper, i)->object = (uint32_t)shaper->objects.count - 1;
        ShapedData *object = array_last(&shaper->objects);
        object->end_line = i + 1;
        if (!is_significant(shaper, i)) continue;
        LineKeys keys = read_line(shaper, i, &(RelaxedLine){0}, false);
        object->content = hash_combine(object->content, keys.text);
        object->has_places |= keys.has_places;
    }
}

static void add_lines(AssemblyShaper *shaper, uint32_t first, uint32_t end, bool are_compared) {
    Shape *shape = shaper->shape;
    for (uint32_t i = first; i < end && !shape->failed; i++) {
        shape_add_line(shape, i);
        facts_of(shaper, i)->item = (uint32_t)shape->items.count;
        if (!are_compared || !is_significant(shaper, i)) continue;
        RelaxedLine relaxed = relaxed_form(shaper, i);
        if (relaxed.is_dropped) continue;
        LineKeys keys = read_line(shaper, i, &relaxed, true);
        shape_add_item(shape,
                       (uint64_t[]){hash_combine(keys.text, keys.data), keys.text, keys.mnemonic});
    }
}

/* Adds the data, in the order of its first use. An object that nothing names is added too, since it
 * may be reached by an offset from the one before it. */
static void add_data(AssemblyShaper *shaper) {
    size_t done = 0;
    for (uint32_t unnamed = 0; done < shaper->queue.count || unnamed < shaper->objects.count;) {
        if (done == shaper->queue.count) {
            enqueue(shaper, unnamed++);
            continue;
        }
        const ShapedData *object = &shaper->objects.items[shaper->queue.items[done++]];
        add_lines(shaper, object->first_line, object->end_line, true);
    }
    for (size_t i = 0; i < shaper->objects.count; i++) {
        const ShapedData *repeat = &shaper->objects.items[i];
        if (!repeat->is_queued) add_lines(shaper, repeat->first_line, repeat->end_line, false);
    }
}

static bool is_in_code(const AssemblyShaper *shaper, uint32_t line) {
    return line >= shaper->shape->part.first_line && line < shaper->first_data_line;
}

static void add_handlers(AssemblyShaper *shaper) {
    const Listing *listing = shaper->listing;
    Shape *shape = shaper->shape;
    for (size_t i = listing_first_handler_from(listing, shape->part.first_line);
         i < listing->handlers.count && is_in_code(shaper, listing->handlers.items[i].line); i++) {
        const CallHandler *handler = &listing->handlers.items[i];
        uint32_t call = facts_of(shaper, handler->line)->item;
        if (call == shape->code_count) continue;
        shape->items.items[call].handler = handler;
        if (is_in_code(shaper, handler->landing_pad))
            shape->items.items[call].landing_pad = facts_of(shaper, handler->landing_pad)->item;
    }
}

static void read_part(AssemblyShaper *shaper) {
    Shape *shape = shaper->shape;
    find_padding(shaper);
    find_unread_words(shaper);
    find_objects(shaper);
    add_lines(shaper, shape->part.first_line, shaper->first_data_line, true);
    shape->code_count = (uint32_t)shape->items.count;
    if (!shape->failed) add_handlers(shaper);
    if (!shape->failed) add_data(shaper);
    for (size_t i = 0; i < shape->uses.count && !shape->failed; i++) {
        ShapeUse *use = &shape->uses.items[i];
        if (use->kind == USE_PLACE && use->value != STRATA_NONE)
            use->value = facts_of(shaper, (uint32_t)use->value)->item;
    }
}

void shape_read_assembly(Shape *shape, Convention *convention) {
    const Part *part = &shape->part;
    AssemblyShaper shaper = {shape, part->listing, convention, .first_data_line = part->end_line};
    const Section *sections = part->listing->sections.items;
    for (uint32_t i = part->end_section - 1;
         i > part->section && sections[i].kind == STRATA_SECTION_DATA; i--)
        shaper.first_data_line = sections[i].first_line;
    shaper.facts = calloc(part->end_line - part->first_line, sizeof *shaper.facts);
    if (shaper.facts) read_part(&shaper);
    else shape->failed = true;
    free(shaper.facts);
    array_deinit(&shaper.objects);
    array_deinit(&shaper.queue);
    map_deinit(&shaper.contents);
    buffer_deinit(&shaper.stem);
}
