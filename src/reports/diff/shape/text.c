/* The shape of the languages that are only text to Strata: GIMPLE, MIR, .NET IL, clang's AST, pass
 * logs and remarks. The names that a compiler makes by counting are uses, and the rest is text. */
#include "base/hash.h"
#include "base/map.h"
#include "base/text/path.h"
#include "reports/diff/shape/shape.h"

typedef struct {
    Shape *shape;
    StrMap words; /* every one in the function */
    uint64_t key, first_word;
} TextShaper;

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || (uint8_t)c >= 0x80;
}

static size_t quoted_size(Str text) {
    size_t size = 1;
    while (size < text.size && text.data[size] != '"') size += text.data[size] == '\\' ? 2 : 1;
    return size + 1;
}

/* GIMPLE's ivtmp.12_3 is one word, but MIR's _1.0 is a field of _1. */
static size_t word_size(Str text) {
    bool takes_dots = is_letter(text.data[0]) || str_starts_with(text, "__");
    size_t size = 0;
    while (size < text.size &&
           (is_in_word(text.data[size]) || (takes_dots && text.data[size] == '.' &&
                                            size + 1 < text.size && is_digit(text.data[size + 1]))))
        size++;
    return size;
}

/* Takes a word, a string or one other character. */
static Str take_piece(Str *text) {
    size_t size = text->data[0] == '"' ? quoted_size(*text) : word_size(*text);
    Str piece = str_take(*text, MAX(size, 1));
    *text = str_trim_left(str_skip(*text, piece.size));
    return piece;
}

static bool is_number(Str text) {
    uint64_t value;
    return str_to_decimal(text, &value);
}

/* What is left of a counted name without its number; any other word is left whole. */
static Str stem_of(const TextShaper *shaper, Str previous, Str word) {
    if (is_number(word)) return str_is(previous, "bb") || str_is(previous, "%") ? (Str){0} : word;
    if (str_starts_with(word, "bb") && is_number(str_skip(word, 2))) return STR("bb");
    if (str_starts_with(word, "IL_")) return STR("IL");
    if (word.data[0] == '"' || str_is(previous, ".")) return word;
    if (str_is(previous, "<") && word.data[0] == 'L' && is_number(str_skip(word, 1)))
        return STR("L");
    /* x_12 is a version of x only if there is an x; else it is a name of the user's. */
    size_t mark = str_find_last_char(word, '_');
    if (mark != STR_NONE && is_number(str_skip(word, mark + 1))) {
        Str base = str_take(word, mark);
        if (base.size == 0 || str_contains(base, ".") || str_map_find(&shaper->words, base))
            word = base;
    }
    return name_without_number(word);
}

/* Drops one of the AST's addresses or source positions: 0x55d0c8, col:7, line:3:5, src/a.c:3:5. */
static bool skip_whereabouts(Str *text) {
    size_t size = 0;
    while (size < text->size && !strchr(" <>,'\"", text->data[size])) size++;
    Str word = str_take(*text, size), numbers = str_skip(word, path_find_line_colon(word));
    bool is_position = numbers.size > 0;
    for (uint64_t number; is_position && numbers.size;)
        is_position = str_consume(&numbers, ":") && str_consume_decimal(&numbers, &number);
    if (!is_position && !(str_starts_with(word, "0x") && size >= strlen("0x10000000")))
        return false;
    *text = str_trim_left(str_skip(*text, size));
    return true;
}

/* A pass log numbers the module's metadata, attributes and strings afresh in each dump, and does
 * not say what they hold. The function's own names don't depend on the module. */
static Str stem_in_log(Str previous, Str word) {
    if (is_number(word) && (str_is(previous, "!") || str_is(previous, "#"))) return (Str){0};
    return str_is(previous, ".") && str_is(name_without_number(word), "str") ? (Str){0} : word;
}

static void read_text(TextShaper *shaper, Str text, bool is_tree) {
    bool is_log = shaper->shape->part.listing->view == STRATA_VIEW_PASSES;
    text = str_trim(text);
    for (Str previous = {0}, piece = {0}; text.size; previous = piece) {
        if (is_tree && skip_whereabouts(&text)) continue;
        piece = take_piece(&text);
        Str stem = is_log ? stem_in_log(previous, piece) : stem_of(shaper, previous, piece);
        bool is_counted = !is_log && stem.size < piece.size;
        shaper->key = hash_combine(hash_combine(shaper->key, hash_str(stem)), is_counted);
        if (!shaper->first_word && is_in_word(piece.data[0])) shaper->first_word = shaper->key;
        if (is_counted)
            shape_add_use(shaper->shape, USE_NAME,
                          hash_combine(hash_str(piece), is_number(piece) ? hash_str(previous) : 0),
                          ACCESS_NONE);
    }
}

static void gather_words(TextShaper *shaper) {
    const Part *part = &shaper->shape->part;
    for (uint32_t i = part->first_line; i < part->end_line; i++) {
        Str text = str_trim(listing_text(part->listing, &part->listing->lines.items[i]));
        while (text.size)
            shaper->shape->failed |= !str_map_insert(&shaper->words, take_piece(&text), NULL);
    }
}

/* clang draws its tree with these, and no other language starts a line so. */
static bool is_tree(const Part *part) {
    for (uint32_t i = part->first_line; i < part->end_line; i++)
        if (str_starts_with(listing_text(part->listing, &part->listing->lines.items[i]), "`-"))
            return true;
    return false;
}

static bool is_comment(const Listing *listing, Str text) {
    text = str_trim(text);
    if (text.size == 0) return true;
    return listing->view != STRATA_VIEW_PASSES &&
           (str_starts_with(text, "//") || str_starts_with(text, "# DEBUG"));
}

/* In the remarks view, what is said about a line counts as much as the line. */
static uint64_t hash_remarks(const Listing *listing, uint32_t line) {
    uint64_t sum = 0;
    const Note *notes = listing->notes.items;
    for (size_t i = listing_first_note_from(listing, line);
         i < listing->notes.count && notes[i].line == line; i++)
        sum += hash_combine(hash_str(str_of(notes[i].text)), notes[i].kind);
    return sum;
}

void shape_read_text(Shape *shape) {
    const Listing *listing = shape->part.listing;
    TextShaper shaper = {.shape = shape};
    gather_words(&shaper);
    bool in_tree = is_tree(&shape->part);
    for (uint32_t i = shape->part.first_line; i < shape->part.end_line && !shape->failed; i++) {
        const Line *line = &listing->lines.items[i];
        Str text = listing_text(listing, line);
        shape_add_line(shape, i);
        shaper.key = shaper.first_word = 0;
        uint64_t remarks = 0;
        if (line->kind == STRATA_LINE_SOURCE) {
            shaper.key = shaper.first_word = hash_str(text);
            remarks = hash_remarks(listing, i);
        } else if (is_comment(listing, text)) {
            continue;
        } else {
            /* Depth in a tree is meaning; elsewhere it is layout. */
            if (in_tree) shaper.key = text.size - str_trim_left(text).size;
            read_text(&shaper, text, in_tree);
        }
        shape_add_item(
            shape, (uint64_t[]){hash_combine(shaper.key, remarks), shaper.key, shaper.first_word});
    }
    shape->code_count = (uint32_t)shape->items.count;
    str_map_deinit(&shaper.words);
}
