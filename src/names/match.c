/* How well one symbol answers to a name. */
#include "names/demangle.h"
#include "names/names.h"
#include "names/target.h"

/* What a demangler writes that need not be spelled out in the symbol. */
static const char implied_words[] =
    "std allocator basic_string char_traits basic_istream basic_ostream basic_iostream operator "
    "delete new const volatile unsigned signed short long int __int128 double float __float128 "
    "_Float16 bool void wchar_t char8_t char16_t char32_t decltype nullptr auto anonymous "
    "namespace "
    "lambda unnamed type clone abi non virtual covariant return thunk to for guard variable TLS "
    "init wrapper function global constructors destructors keyed true false noexcept closure shim "
    "vtable impl as dyn mut str fn usize isize u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64";

static bool is_word_character(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || (uint8_t)c >= 0x80;
}

static void consider_word(NameMatcher *matcher, Str word) {
    if (is_digit(word.data[0]) || str_find_ignoring_case(str_of(implied_words), word) != STR_NONE)
        return;
    /* Rust encodes a name that is not ASCII. */
    for (size_t i = 0; i < word.size; i++)
        if ((uint8_t)word.data[i] >= 0x80) return;
    size_t at = MIN(matcher->word_count, MATCHER_MAX_WORDS - 1);
    if (at < matcher->word_count && matcher->words[at].size >= word.size) return;
    matcher->word_count = at + 1;
    for (; at > 0 && matcher->words[at - 1].size < word.size; at--)
        matcher->words[at] = matcher->words[at - 1];
    matcher->words[at] = word;
}

/* People don't space a signature as the demangler does. */
static void remove_spaces(Buffer *text) {
    size_t size = 0;
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] != ' ') text->data[size++] = text->data[i];
    text->size = size;
}

void name_matcher_init(NameMatcher *matcher, Str name) {
    *matcher = (NameMatcher){.name = name};
    for (Str rest = name; rest.size;) {
        size_t size = 0;
        while (size < rest.size && is_word_character(rest.data[size])) size++;
        if (size) consider_word(matcher, str_take(rest, size));
        rest = str_skip(rest, size + 1);
    }
    str_consume(&name, "::");
    buffer_str(&matcher->wanted, name);
    remove_spaces(&matcher->wanted);
}

bool name_matcher_deinit(NameMatcher *matcher) {
    bool whole = !matcher->readable.failed && !matcher->wanted.failed && !matcher->scratch.failed;
    buffer_deinit(&matcher->readable);
    buffer_deinit(&matcher->wanted);
    buffer_deinit(&matcher->scratch);
    return whole;
}

static bool has_words(const NameMatcher *matcher, Str symbol) {
    for (size_t i = 0; i < matcher->word_count; i++)
        if (str_find_ignoring_case(symbol, matcher->words[i]) == STR_NONE) return false;
    return true;
}

/* Whether `name` is `wanted`, or ends with it after a scope or a result type. */
static MatchRank rank_ending(Str name, Str wanted) {
    if (name.size < wanted.size || !str_equal(str_skip(name, name.size - wanted.size), wanted))
        return MATCH_NONE;
    Str before = str_take(name, name.size - wanted.size);
    if (before.size == 0) return MATCH_QUALIFIED;
    bool is_scoped = str_ends_with(before, "::") || str_ends_with(before, ".");
    return is_scoped ? MATCH_UNQUALIFIED : MATCH_NONE;
}

/* Ranks the demangled name, with and without its template arguments. */
static MatchRank rank_form(NameMatcher *matcher, Str symbol, DemangleDetail detail) {
    Str wanted = buffer_view(&matcher->wanted);
    matcher->readable.size = matcher->scratch.size = 0;
    demangle(&matcher->readable, symbol, detail);
    name_append_without_arguments(&matcher->scratch, buffer_view(&matcher->readable));
    remove_spaces(&matcher->readable);
    remove_spaces(&matcher->scratch);
    Str readable = buffer_view(&matcher->readable), bare = buffer_view(&matcher->scratch);

    if (detail == DEMANGLE_FULL && str_equal(readable, wanted)) return MATCH_EXACT;
    MatchRank rank = MAX(rank_ending(readable, wanted), rank_ending(bare, wanted));
    if (rank != MATCH_NONE) return rank;
    if (str_find(readable, wanted) != STR_NONE || str_find(bare, wanted) != STR_NONE)
        return MATCH_PART;
    return str_find_ignoring_case(readable, wanted) != STR_NONE ? MATCH_PART_ANY_CASE : MATCH_NONE;
}

MatchRank name_matcher_rank(NameMatcher *matcher, Str symbol) {
    if (!has_words(matcher, symbol) || matcher->wanted.size == 0) return MATCH_NONE;
    if (str_equal(symbol, matcher->name)) return MATCH_EXACT;
    Str original = name_original(symbol);
    bool is_clone = original.size < symbol.size;

    /* Parameters count only when some are asked for: `Point` is not every function that
     * takes one. */
    MatchRank rank = rank_form(matcher, original, DEMANGLE_NAME_ONLY);
    if (rank < MATCH_UNQUALIFIED && str_contains(matcher->name, "(")) {
        rank = rank_form(matcher, str_contains(matcher->name, "[clone") ? symbol : original,
                         DEMANGLE_FULL);
        if (str_contains(matcher->name, "[clone")) return rank;
    }
    if (is_clone && (rank > MATCH_CLONE || str_equal(original, matcher->name))) return MATCH_CLONE;
    bool is_raw_part = (is_clone || str_starts_with(matcher->name, "_")) &&
                       str_find(symbol, matcher->name) != STR_NONE;
    return is_raw_part ? MAX(rank, MATCH_PART) : rank;
}
