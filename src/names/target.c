/* Reading a target, and choosing among the names that answer to it. */
#include "names/target.h"

#include "base/system/file.h"
#include "base/text/path.h"
#include "names/names.h"
#include "names/nearest.h"
#include "names/parts.h"
#include "names/short.h"

#include <limits.h>
#include <unistd.h>

#define MAX_CANDIDATES_SHOWN 20

/* Takes `:NUMBER` from the end of a text, unless the colon is half of `::`. */
static bool take_last_number(Str *text, Str *number) {
    size_t colon = str_find_last_char(*text, ':');
    Str digits = str_trim(str_skip(*text, colon + 1));
    if (colon == STR_NONE || colon == 0 || text->data[colon - 1] == ':' || digits.size == 0)
        return false;
    for (size_t i = 0; i < digits.size; i++)
        if (!is_digit(digits.data[i])) return false;
    *number = digits;
    text->size = colon;
    return true;
}

/* FILE:LINE, or FILE:LINE:COLUMN with perhaps a colon after it, as a compiler's message has. It is
 * read from the end, since the path may have colons too. */
static bool split_line(Str text, Str *file, Str *line) {
    text.size -= str_ends_with(text, ":");
    if (!take_last_number(&text, line)) return false;
    take_last_number(&text, line);
    *file = str_trim(text);
    return true;
}

static bool has_extension(Str path) {
    Str extension = str_skip(path_extension(path), 1);
    while (str_ends_with(extension, "+")) extension.size--; /* .c++ */
    return extension.size && leading_identifier(extension).size == extension.size;
}

/* The colon of FILE:NAME is the last that follows an extension and is not half of `::`. Any before
 * it are the path's, and any after it the name's, as in `[abi:cxx11]`. */
static size_t find_file_colon(Str text) {
    for (size_t colon = text.size;
         (colon = str_find_last_char(str_take(text, colon), ':')) != STR_NONE;) {
        Str after = str_skip(text, colon + 1);
        if (after.size && after.data[0] != ':' && has_extension(str_trim(str_take(text, colon))))
            return colon;
    }
    return STR_NONE;
}

static bool read_line_number(Target *target, Str text, Error *error) {
    uint64_t line;
    if (!str_to_decimal(text, &line) || line == 0 || line > UINT32_MAX)
        return FAIL(error, STRATA_BAD_INPUT, "'%.*s': lines are numbered from 1",
                    STR_ARG(target->text));
    target->kind = TARGET_LINE;
    target->name = (Str){0};
    target->line = (uint32_t)line;
    return true;
}

bool target_parse(Target *target, const char *text, Error *error) {
    Str whole = str_trim(str_of(text));
    *target = (Target){.kind = text ? TARGET_NAME : TARGET_ALL, .text = whole, .name = whole};
    if (!text) return true;
    if (whole.size == 0) return FAIL(error, STRATA_BAD_INPUT, "the function's name is empty");
    if ((str_starts_with(whole, "0x") || str_starts_with(whole, "0X")) &&
        !str_contains(whole, ":")) {
        target->kind = TARGET_ADDRESS;
        return str_to_address(whole, &target->address) ||
               FAIL(error, STRATA_BAD_INPUT, "'%.*s' is not an address", STR_ARG(whole));
    }
    Str line;
    if (split_line(whole, &target->file, &line)) return read_line_number(target, line, error);
    size_t colon = find_file_colon(whole);
    if (colon == STR_NONE) return true;
    target->file = str_trim(str_take(whole, colon));
    target->name = str_trim(str_skip(whole, colon + 1));
    /* No name starts with a digit. */
    return !is_digit(target->name.data[0]) || read_line_number(target, target->name, error);
}

static bool identify(Str path, FileIdentity *identity) {
    char text[PATH_MAX];
    if (path.size == 0 || path.size >= sizeof text) return false;
    memcpy(text, path.data, path.size);
    text[path.size] = '\0';
    return file_identify(text, identity);
}

bool file_answers_to(Str path, Str typed) {
    Str end = typed;
    while (str_consume(&end, "./")) continue;
    if (path_ends_with(path, end)) return true;
    if (typed.size == 0 || !str_equal(path_name(path), path_name(typed))) return false;
    FileIdentity a, b;
    return identify(path, &a) && identify(typed, &b) && a.device == b.device && a.inode == b.inode;
}

static Str place_of(const Names *names, size_t index, Buffer *scratch) {
    scratch->size = 0;
    if (names->place) names->place(names->context, index, scratch);
    return buffer_view(scratch);
}

/* The FILE of FILE:LINE. A place that is only an address has none. */
static Str file_of(Str place) {
    size_t colon = str_find_last_char(place, ':');
    return colon == STR_NONE ? (Str){0} : str_take(place, colon);
}

static bool is_in_file(const Names *names, size_t index, Str file, Buffer *scratch) {
    return file_answers_to(file_of(place_of(names, index, scratch)), file);
}

/* False when memory runs out. */
static bool collect_best(const Target *target, const Names *names, Matches *matches) {
    *matches = (Matches){0};
    NameMatcher matcher;
    name_matcher_init(&matcher, target->name);
    Buffer scratch = {0};
    bool whole = true;
    for (size_t i = 0; i < names->count && whole; i++) {
        Str symbol = names->symbol(names->context, i);
        MatchRank rank = symbol.size ? name_matcher_rank(&matcher, symbol) : MATCH_NONE;
        if (rank == MATCH_NONE || rank < matches->rank) continue;
        if (target->file.size && !is_in_file(names, i, target->file, &scratch)) continue;
        if (rank > matches->rank) matches->indexes.count = 0;
        matches->rank = rank;
        whole = array_push(&matches->indexes, i);
    }
    whole = name_matcher_deinit(&matcher) && whole && !scratch.failed;
    buffer_deinit(&scratch);
    return whole;
}

MatchRank target_best_rank(const Target *target, const Names *names) {
    Matches matches;
    collect_best(target, names, &matches);
    array_deinit(&matches.indexes);
    return matches.rank;
}

typedef struct {
    Str symbol, name; /* the name is the original's, if this is a clone */
    Str place;
} NameCandidate;

static int compare_candidates(const void *left, const void *right) {
    const NameCandidate *a = left, *b = right;
    int order = str_compare(a->name, b->name);
    return order ? order : str_compare(a->place, b->place);
}

/* Static functions of one name in two files are two functions. Clones, a constructor's variants
 * and a header's function in many units are one. */
static bool is_same_function(const NameCandidate *a, const NameCandidate *b) {
    Str first = file_of(a->place), second = file_of(b->place);
    return str_equal(a->name, b->name) && (!first.size || !second.size || str_equal(first, second));
}

static void describe_candidates(const NameCandidate *candidates, size_t count, size_t distinct,
                                Buffer *out) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) folder[0] = '\0';
    ShortNames names = {0};
    for (size_t i = 0; i < count; i++) short_names_add(&names, candidates[i].name);
    for (size_t i = 0, shown = 0; i < count && shown < MAX_CANDIDATES_SHOWN; i++) {
        if (i && is_same_function(&candidates[i - 1], &candidates[i])) continue;
        Str place = path_from_folder(candidates[i].place, str_of(folder));
        Str name = short_names_get(&names, candidates[i].name);
        buffer_printf(out, "  %.*s%s%.*s\n", STR_ARG(name), place.size ? "  " : "", STR_ARG(place));
        shown++;
    }
    out->failed |= names.arena.failed;
    short_names_deinit(&names);
    if (distinct > MAX_CANDIDATES_SHOWN)
        buffer_printf(out, "  and %zu more, which `strata list` shows\n",
                      distinct - MAX_CANDIDATES_SHOWN);
}

/* Fills in each match's name and place. A place may be slow to find, so below MATCH_CLONE, where
 * the names tend to differ anyway, only the first few get one. */
static void fill_candidates(const Names *names, const Matches *matches, NameCandidate *candidates,
                            Arena *arena) {
    Buffer scratch = {0};
    for (size_t i = 0; i < matches->indexes.count; i++) {
        NameCandidate *candidate = &candidates[i];
        candidate->symbol = names->symbol(names->context, matches->indexes.items[i]);
        scratch.size = 0;
        name_append_readable(&scratch, name_original(candidate->symbol));
        candidate->name = arena_str(arena, buffer_view(&scratch));
        if (i < MAX_CANDIDATES_SHOWN || matches->rank >= MATCH_CLONE)
            candidate->place =
                arena_str(arena, place_of(names, matches->indexes.items[i], &scratch));
    }
    arena->failed |= scratch.failed;
    buffer_deinit(&scratch);
}

static bool check_unambiguous(const Target *target, const Names *names, const Matches *matches,
                              Error *error) {
    size_t count = matches->indexes.count, distinct = 1;
    Arena arena = {0};
    NameCandidate *candidates = arena_new(&arena, NameCandidate, count);
    if (candidates) {
        fill_candidates(names, matches, candidates, &arena);
        qsort(candidates, count, sizeof *candidates, compare_candidates);
        for (size_t i = 1; i < count; i++)
            distinct += !is_same_function(&candidates[i - 1], &candidates[i]);
    }
    bool is_one = arena.failed ? FAIL_NO_MEMORY(error) : distinct == 1;
    if (!arena.failed && !is_one) {
        error_set(error, STRATA_AMBIGUOUS,
                  "%s: '%.*s' could be any of %zu functions:", names->input, STR_ARG(target->text),
                  distinct);
        Buffer detail = {0};
        describe_candidates(candidates, count, distinct, &detail);
        error_set_detail(error, buffer_view(&detail));
        if (detail.failed) error_set_no_memory(error);
        buffer_deinit(&detail);
    }
    arena_deinit(&arena);
    return is_one;
}

static bool fail_not_found(const Target *target, const Names *names, Error *error) {
    Buffer nearest = {0};
    nearest_names(target->name, names, &nearest);
    error_set(error, STRATA_NOT_FOUND, "%s: no function named '%.*s'%s", names->input,
              STR_ARG(target->text), nearest.size ? "; the nearest names are:" : "");
    if (nearest.size) error_set_detail(error, buffer_view(&nearest));
    if (nearest.failed) error_set_no_memory(error);
    buffer_deinit(&nearest);
    return false;
}

bool target_find(const Target *target, const Names *names, Matches *matches, Error *error) {
    bool found;
    if (!collect_best(target, names, matches)) found = FAIL_NO_MEMORY(error);
    else if (matches->indexes.count == 0) found = fail_not_found(target, names, error);
    else found = matches->indexes.count == 1 || check_unambiguous(target, names, matches, error);
    if (!found) array_deinit(&matches->indexes);
    return found;
}
