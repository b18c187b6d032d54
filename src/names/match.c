/* How well one symbol answers to a name. */
#include "names/demangle.h"
#include "names/names.h"
#include "names/parts.h"
#include "names/short.h"
#include "names/target.h"

/* What a demangler writes that need not be spelled out in the symbol. */
static const char implied_words[] =
    "std allocator basic_string char_traits basic_istream basic_ostream basic_iostream operator "
    "delete new const volatile unsigned signed short long int __int128 double float __float128 "
    "_Float16 bool void wchar_t char8_t char16_t char32_t decltype nullptr auto anonymous "
    "namespace lambda unnamed type clone abi non virtual covariant return thunk to for guard "
    "variable TLS init wrapper function global constructors destructors keyed true false noexcept "
    "closure shim requires typename template sizeof nullptr_t friend this enable_if wstring_view "
    "wios wstreambuf wistream wostream wiostream wstringbuf wistringstream wostringstream "
    "wstringstream wfilebuf wifstream wofstream wfstream vftable vbtable scalar vector deleting "
    "dtor ctor dynamic atexit destructor initializer vtable impl as dyn mut str fn usize isize u8 "
    "u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64 unsafe extern transaction";

static bool is_implied(Str word) {
    /* LLVM numbers lambdas and their parameters: 'lambda0'($T1). */
    if (is_digit(word.data[0]) || word.data[0] == '$') return true;
    if (str_starts_with(word, "lambda") || str_starts_with(word, "unnamed"))
        while (is_digit(word.data[word.size - 1])) word.size--;
    return str_find_ignoring_case(str_of(implied_words), word) != STR_NONE;
}

/* Keeps the longest words, longest first. */
static void consider_word(NameMatcher *matcher, Str word) {
    if (is_implied(word)) return;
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
    *matcher = (NameMatcher){.name = name,
                             .may_be_short = str_contains(name, "::") || str_contains(name, "<") ||
                                             str_contains(name, "(")};
    for (Str rest = name; rest.size;) {
        Str word = leading_identifier(rest);
        if (word.size) consider_word(matcher, word);
        rest = str_skip(rest, word.size);
        /* What follows is a short name's hash, or a lambda's number. */
        bool is_number = str_starts_with(rest, "#");
        rest = str_skip(rest, 1);
        if (is_number) rest = str_skip(rest, leading_identifier(rest).size);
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

bool name_matcher_has_words(const NameMatcher *matcher, Str symbol) {
    for (size_t i = 0; i < matcher->word_count; i++)
        if (str_find_ignoring_case(symbol, matcher->words[i]) == STR_NONE) return false;
    return true;
}

/* Where `text` starts to be `wanted`, spaces aside; or NULL if it does not end so. */
static const char *find_ending(Str text, Str wanted) {
    while (wanted.size) {
        if (text.size == 0) return NULL;
        char c = text.data[--text.size];
        if (c != ' ' && c != wanted.data[--wanted.size]) return NULL;
    }
    return text.data + text.size;
}

/* Whether `wanted` is a readable name from its path on, or from one of the path's segments on. Its
 * constraint may be left off. */
static MatchRank rank_ending(Str name, Str wanted) {
    const char *start = find_ending(name, wanted);
    if (start == name.data) return MATCH_QUALIFIED;
    if (!start && str_find_char(name, '(') == STR_NONE) return MATCH_NONE;
    NameParts parts = name_parse(name);
    if (!start && !parts.clone.size) start = find_ending(parts.path, wanted);
    if (!start) return MATCH_NONE;
    if (start == parts.path.data && !parts.prefix.size) return MATCH_QUALIFIED;
    Str scopes = parts.scopes;
    for (NameSegment scope; name_next_segment(&scopes, &scope);)
        if (start == (scopes.size ? scopes.data : parts.own.text.data)) return MATCH_UNQUALIFIED;
    return MATCH_NONE;
}

/* A demangler writes `f@m()` for a function of the C++ module m, and the source has `f()`. */
static void remove_modules(Buffer *text) {
    size_t size = 0;
    for (Str rest = buffer_view(text); rest.size;) {
        bool is_module = rest.data[0] == '@';
        if (!is_module) text->data[size++] = rest.data[0];
        rest = str_skip(rest, is_module ? name_module_size(rest) : 1);
    }
    text->size = size;
}

/* Ranks the name that is in `readable`, with and without its template arguments. */
static MatchRank rank_readable(NameMatcher *matcher, bool is_full) {
    Str wanted = buffer_view(&matcher->wanted), readable = buffer_view(&matcher->readable);
    if (readable.size == 0) return MATCH_NONE;
    if (is_full && name_equal(readable, wanted)) return MATCH_EXACT;
    matcher->scratch.size = 0;
    name_append_without_arguments(&matcher->scratch, readable);
    MatchRank rank = rank_ending(readable, wanted);
    if (rank < MATCH_QUALIFIED && matcher->scratch.size) {
        MatchRank bare = rank_ending(buffer_view(&matcher->scratch), wanted);
        rank = MAX(rank, bare);
    }
    if (rank != MATCH_NONE) return rank;

    remove_spaces(&matcher->readable);
    remove_spaces(&matcher->scratch);
    readable = buffer_view(&matcher->readable);
    if (str_find(readable, wanted) != STR_NONE ||
        str_find(buffer_view(&matcher->scratch), wanted) != STR_NONE)
        return MATCH_PART;
    return str_find_ignoring_case(readable, wanted) != STR_NONE ? MATCH_PART_ANY_CASE : MATCH_NONE;
}

static MatchRank rank_form(NameMatcher *matcher, Str symbol, DemangleDetail detail) {
    matcher->readable.size = 0;
    if (detail == DEMANGLE_FULL) name_append_readable(&matcher->readable, symbol);
    else name_append_qualified(&matcher->readable, symbol);
    if (str_starts_with(symbol, "_Z") && !str_contains(symbol, "@") &&
        !str_contains(matcher->name, "@"))
        remove_modules(&matcher->readable);
    return rank_readable(matcher, detail == DEMANGLE_FULL);
}

/* Ranks a symbol as the demangler spells it. */
static MatchRank rank_full_name(NameMatcher *matcher, Str symbol) {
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

static bool is_short_name_of(NameMatcher *matcher, Str symbol) {
    matcher->scratch.size = matcher->readable.size = 0;
    name_append_readable(&matcher->scratch, symbol);
    short_name_append(&matcher->readable, buffer_view(&matcher->scratch));
    return name_equal(buffer_view(&matcher->readable), buffer_view(&matcher->wanted));
}

/* Ranks it as Strata prints it, and as people write it: `std::string::size`. */
static MatchRank rank_short_name(NameMatcher *matcher, Str symbol) {
    if (is_short_name_of(matcher, symbol)) return MATCH_SHORT;
    Str original = name_original(symbol);
    bool is_clone = original.size < symbol.size;
    if (is_clone && is_short_name_of(matcher, original)) return MATCH_CLONE;
    matcher->readable.size = 0;
    short_name_append_unfolded(&matcher->readable, buffer_view(&matcher->scratch));
    if (!str_contains(matcher->name, "(") && !matcher->readable.failed) {
        NameParts parts = name_parse(buffer_view(&matcher->readable));
        Str path = name_without_signature(&parts);
        if (parts.own.parameters.size)
            matcher->readable.size = (size_t)(path.data + path.size - matcher->readable.data);
    }
    MatchRank rank = rank_readable(matcher, false);
    return is_clone ? MIN(rank, MATCH_CLONE) : rank;
}

MatchRank name_matcher_rank(NameMatcher *matcher, Str symbol) {
    if (!name_matcher_has_words(matcher, symbol) || matcher->wanted.size == 0) return MATCH_NONE;
    if (str_equal(symbol, matcher->name)) return MATCH_EXACT;
    MatchRank rank = rank_full_name(matcher, symbol);
    if (rank == MATCH_EXACT || !matcher->may_be_short) return rank;
    MatchRank short_rank = rank_short_name(matcher, symbol);
    return MAX(rank, short_rank);
}
