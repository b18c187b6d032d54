/* Whether two identities, perhaps of different builds, are those of one function. */
#include "base/text/path.h"
#include "names/identity.h"
#include "names/names.h"
#include "names/parts.h"

/* How two symbols are related, weakest first. */
typedef enum {
    KIN_NONE,
    KIN_BARE,      /* one is the other's bare identifier */
    KIN_READABLE,  /* they read alike, as a constructor's variants do */
    KIN_SIBLINGS,  /* clones of one function */
    KIN_CLONE,     /* one is a clone of the other */
    KIN_COLD_PART, /* one is the rest of the other */
    KIN_SAME,
    KIN_COUNT,
} SymbolKinship;

#define MAX_COMPONENTS 63U

static unsigned count_common_components(Str a, Str b) {
    unsigned count = 0;
    for (; a.size && b.size && count < MAX_COMPONENTS; count++) {
        Str name = path_name(a);
        if (!str_equal(name, path_name(b))) break;
        a.size -= MIN(a.size, name.size + 1);
        b.size -= MIN(b.size, name.size + 1);
    }
    return count;
}

unsigned identity_path_fit(IdentityPath a, IdentityPath b) {
    if (str_equal(a.path, b.path)) return a.path.size ? MAX_COMPONENTS : 0;
    unsigned common = count_common_components(a.path, b.path);
    return common >= MAX(a.significant, b.significant) ? common : 0;
}

static IdentityPath best_known_path(const Identity *identity) {
    return identity->file.path.size ? identity->file : identity->unit;
}

/* The fit of two places when neither the files nor the units are known on both sides. */
static unsigned fit_with_little_evidence(const Identity *a, const Identity *b) {
    IdentityPath first = best_known_path(a), second = best_known_path(b);
    if (first.path.size && second.path.size) return identity_path_fit(first, second) ? 1 : 0;
    return identity_has_namesakes(a) || identity_has_namesakes(b) ? 0 : 1;
}

/* rustc cuts a crate into codegen units, and a binary names the one that a function was put in:
 * "src/lib.rs/@/name.hash-cgu.3". That can't be held against the source that a project compiles. */
static bool is_codegen_unit(IdentityPath unit) {
    return str_contains(unit.path, "/@/");
}

unsigned identity_place_fit(const Identity *a, const Identity *b) {
    if (a->serial.size || b->serial.size) return str_equal(a->serial, b->serial);
    bool have_files = a->file.path.size && b->file.path.size;
    bool have_units = a->unit.path.size && b->unit.path.size &&
                      is_codegen_unit(a->unit) == is_codegen_unit(b->unit);
    if (!have_files && !have_units) return fit_with_little_evidence(a, b);

    unsigned files = identity_path_fit(a->file, b->file);
    unsigned units = identity_path_fit(a->unit, b->unit);
    /* The linker knows an external function by its symbol, whichever file it has moved to. */
    bool may_move =
        !a->is_local && !b->is_local && !identity_has_namesakes(a) && !identity_has_namesakes(b);
    if (have_files && !files && !may_move) return 0;
    /* The only copy of a header's function is that function, in whichever unit. */
    if (have_units && !units && (!have_files || a->unit.significant || b->unit.significant))
        return 0;
    return 1 + files * (MAX_COMPONENTS + 1) + units;
}

bool symbols_are_variants(Str a, Str b) {
    if (a.size != b.size) return false;
    size_t at = 1;
    while (at < a.size && a.data[at] == b.data[at]) at++;
    return at < a.size && (a.data[at - 1] == 'C' || a.data[at - 1] == 'D') &&
           is_digit(a.data[at]) && is_digit(b.data[at]) &&
           str_equal(str_skip(a, at + 1), str_skip(b, at + 1));
}

static Str without_cold_suffix(Str symbol) {
    return str_take(symbol, str_find(symbol, STR(".cold")));
}

/* gcc gives a C++ function with internal linkage no linkage name where it is inlined. Such a symbol
 * has an `L` before its name, an anonymous namespace, or a function around it. */
static bool is_bare_name_of(Str bare, Str symbol, Buffer *scratch) {
    if (name_is_mangled(bare) || !str_starts_with(symbol, "_Z")) return false;
    size_t at = str_find(symbol, bare);
    if (at == STR_NONE) return false;
    while (at && is_digit(symbol.data[at - 1])) at--;
    if (!str_ends_with(str_take(symbol, at), "L") && !str_starts_with(symbol, "_ZZ") &&
        !str_contains(symbol, "_GLOBAL__N_"))
        return false;
    scratch->size = 0;
    name_append_bare(scratch, symbol);
    return str_equal(name_own_identifier(buffer_view(scratch)), bare);
}

/* A constructor's variants differ in one digit, and two builds' Rust symbols in their hashes. The
 * destructor that also frees its object, D0, is other code than the rest. */
static bool read_alike(Str a, Str b, Buffer *scratch) {
    if (a.size != b.size || !name_is_mangled(a) || !name_is_mangled(b) ||
        str_ends_with(a, "D0Ev") != str_ends_with(b, "D0Ev"))
        return false;
    scratch->size = 0;
    name_append_readable(scratch, a);
    size_t middle = scratch->size;
    name_append_readable(scratch, b);
    return str_equal(str_take(buffer_view(scratch), middle),
                     str_skip(buffer_view(scratch), middle));
}

/* With no `scratch` nothing is demangled, and so the two weakest kinds are not seen. */
static SymbolKinship kinship_of(Str a, Str b, Buffer *scratch) {
    if (!scratch && a.size && b.size && a.data[0] != b.data[0]) return KIN_NONE;
    if (str_equal(a, b)) return KIN_SAME;
    Str first = name_original(a), second = name_original(b);
    if (str_equal(first, second)) {
        /* Two versions of a library's function are two functions. */
        if (str_contains(a, "@") && str_contains(b, "@")) return KIN_NONE;
        a = without_cold_suffix(a);
        b = without_cold_suffix(b);
        if (str_equal(a, b)) return KIN_COLD_PART;
        return first.size == a.size || second.size == b.size ? KIN_CLONE : KIN_SIBLINGS;
    }
    if (!scratch) return KIN_NONE;
    if (read_alike(first, second, scratch)) return KIN_READABLE;
    return is_bare_name_of(first, second, scratch) || is_bare_name_of(second, first, scratch)
               ? KIN_BARE
               : KIN_NONE;
}

/* One score for two functions' places and symbols. The place counts first: a clone in the right
 * file is better than a namesake in a similar one. */
static unsigned combine(const Identity *a, const Identity *b, SymbolKinship kinship) {
    if (kinship == KIN_NONE || (kinship == KIN_BARE && !(a->file.path.size && b->file.path.size)))
        return 0;
    unsigned place = identity_place_fit(a, b);
    return place ? place * KIN_COUNT + kinship : 0;
}

typedef struct {
    const Identity *wanted;
    const IdentityCandidates *candidates;
    IdentityMatches *matches;
    Buffer wanted_text, text, scratch;
    Arena arena;
    Identity first; /* of those that fit best */
    unsigned best;
    bool is_ambiguous;
} IdentitySearch;

/* Whether two candidates that fit equally well are copies or clones of one function, and so no
 * ambiguity. A wanted identity that names no unit means the copies in every unit. */
static bool are_one_function(const Identity *wanted, const Identity *a, const Identity *b) {
    bool means_any_unit = !wanted->unit.path.size && a->file.path.size;
    Str first = name_original(a->symbol), second = name_original(b->symbol);
    return (str_equal(first, second) || symbols_are_variants(first, second)) &&
           str_equal(a->file.path, b->file.path) &&
           (means_any_unit || str_equal(a->unit.path, b->unit.path));
}

static void weigh(IdentitySearch *search, size_t index, SymbolKinship kinship) {
    IdentityMatches *matches = search->matches;
    Str text = arena_str(&search->arena, buffer_view(&search->text));
    Identity candidate = identity_parse(text, &search->arena);
    bool is_exact = str_equal(text, buffer_view(&search->wanted_text));
    unsigned fit = is_exact ? UINT32_MAX : combine(search->wanted, &candidate, kinship);
    if (fit == 0 || fit < search->best) return;
    if (fit > search->best) {
        search->best = fit;
        search->first = candidate;
        search->is_ambiguous = false;
        matches->indexes.count = 0;
        matches->is_exact = is_exact;
    }
    search->is_ambiguous |= !are_one_function(search->wanted, &search->first, &candidate);
    search->arena.failed |= !array_push(&matches->indexes, index);
}

static void weigh_some(IdentitySearch *search, size_t first, size_t end, Buffer *scratch) {
    const IdentityCandidates *candidates = search->candidates;
    for (size_t i = first; i < end; i++) {
        Str symbol = candidates->symbol(candidates->context, i);
        SymbolKinship kinship =
            symbol.size ? kinship_of(search->wanted->symbol, symbol, scratch) : KIN_NONE;
        if (kinship == KIN_NONE) continue;
        search->text.size = 0;
        candidates->identify(candidates->context, i, &search->text);
        weigh(search, i, kinship);
    }
}

bool identity_find(const Identity *wanted, const IdentityCandidates *candidates,
                   IdentityMatches *matches) {
    *matches = (IdentityMatches){0};
    IdentitySearch search = {wanted, candidates, .matches = matches};
    identity_append(&search.wanted_text, wanted);
    if (candidates->likeliest < candidates->count)
        weigh_some(&search, candidates->likeliest, candidates->likeliest + 1, NULL);
    if (!matches->is_exact) {
        search.best = 0;
        weigh_some(&search, 0, candidates->count, NULL);
    }
    if (!search.best) weigh_some(&search, 0, candidates->count, &search.scratch);
    if (search.is_ambiguous) matches->indexes.count = 0;
    bool whole = !search.arena.failed && !search.wanted_text.failed && !search.text.failed &&
                 !search.scratch.failed;
    buffer_deinit(&search.wanted_text);
    buffer_deinit(&search.text);
    buffer_deinit(&search.scratch);
    arena_deinit(&search.arena);
    return whole;
}

bool identity_require(const Identity *wanted, const IdentityCandidates *candidates,
                      const char *input, IdentityMatches *matches, Error *error) {
    if (!identity_find(wanted, candidates, matches)) return FAIL_NO_MEMORY(error);
    return matches->indexes.count || identity_fail_not_found(wanted, input, error);
}

bool identity_fail_not_found(const Identity *wanted, const char *input, Error *error) {
    Buffer name = {0};
    name_append_readable(&name, wanted->symbol);
    IdentityPath place = wanted->unit.path.size ? wanted->unit : wanted->file;
    const char *text = buffer_text(&name);
    if (name.failed) error_set_no_memory(error);
    else if (wanted->serial.size)
        error_set(error, STRATA_NOT_FOUND,
                  "%s: nothing tells which function is '%s' of another build", input, text);
    else
        error_set(error, STRATA_NOT_FOUND, "%s: no function named '%s'%s%.*s", input, text,
                  place.path.size ? " from " : "", STR_ARG(place.path));
    buffer_deinit(&name);
    return false;
}
