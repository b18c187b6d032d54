/* Finds the struct that a typed name means. Each unit describes its own copy of a header's struct,
 * so copies are told from distinct types by their fingerprints. */
#include "base/text/path.h"
#include "base/text/wording.h"
#include "debuginfo/declarations/fingerprint.h"
#include "names/nearest.h"
#include "reports/layout/layout.h"
#include "symbolize/declarations.h"

#include <inttypes.h>

#define MOST_LISTED 20

typedef struct {
    const char *input;
    Target target;
    bool skips_typedefs; /* `struct` was typed, as C may use one name for both */
    uint64_t ordinal;    /* the N of NAME#N, or 0 */
    const Task *task;

    NameMatcher matcher;
    DeclarationReader *reader; /* of the module in hand */
    Error failure;
    bool has_debug_info, has_types;
    StrMap ranks;     /* of every name that was seen */
    ARRAY(Str) names; /* the same, for suggestions */
    MatchRank best;   /* the candidates' rank */
    ARRAY(strata_layout *) candidates;
    bool are_variants; /* they are all variants of Rust's enums */
    /* The last type that was seen and is in no other. Its name is `outer_name`. */
    NamedType outer;
    Buffer outer_name;
    /* What the best of the typedefs that match, but give no layout, stands for. */
    MatchRank alias_rank;
    const char *alias;
    bool is_alias_opaque; /* that is a struct, and its unit only declares it */
    uint64_t enum_size;   /* of an enum with no fields that matches, or 0 */
    Arena arena;
} TypeSearch;

static void drop_candidates(TypeSearch *search) {
    for (size_t i = 0; i < search->candidates.count; i++)
        strata_layout_destroy(search->candidates.items[i]);
    search->candidates.count = 0;
}

static void search_deinit(TypeSearch *search) {
    drop_candidates(search);
    array_deinit(&search->candidates);
    array_deinit(&search->names);
    buffer_deinit(&search->outer_name);
    str_map_deinit(&search->ranks);
    arena_deinit(&search->arena);
}

static MatchRank rank_of(TypeSearch *search, Str name) {
    const MapValue *known = str_map_find(&search->ranks, name);
    if (known) return (MatchRank)known->number;
    Str copy = arena_str(&search->arena, name);
    MapValue *slot = copy.data ? str_map_insert(&search->ranks, copy, NULL) : NULL;
    search->arena.failed |= !slot || !array_push(&search->names, copy);
    MatchRank rank = name_matcher_rank(&search->matcher, name);
    if (slot) slot->number = rank;
    return rank;
}

static void note_alias(TypeSearch *search, const DataType *type, MatchRank rank) {
    if (rank <= search->alias_rank) return;
    Buffer name = {0};
    type_append_name(search->reader, type_strip(type), &name);
    search->alias = arena_text(&search->arena, buffer_view(&name));
    search->alias_rank = rank;
    search->is_alias_opaque = type_has_members(type_strip(type));
    search->arena.failed |= name.failed;
    buffer_deinit(&name);
}

static bool is_in_typed_file(const TypeSearch *search, const DataType *type) {
    Str file = search->target.file;
    return !file.size || file_answers_to(str_of(type_source(search->reader, type).file), file);
}

/* Whether a type is inside the outer one. If not, it becomes that. */
static bool track_nesting(TypeSearch *search, const NamedType *named) {
    Str rest = named->name, outer = buffer_view(&search->outer_name);
    if (named->unit == search->outer.unit && str_equal(str_take(rest, outer.size), outer) &&
        str_starts_with(str_skip(rest, outer.size), "::"))
        return true;
    search->outer = (NamedType){.unit = named->unit, .offset = named->offset};
    search->outer_name.size = 0;
    buffer_str(&search->outer_name, named->name);
    search->arena.failed |= search->outer_name.failed;
    return false;
}

static bool is_outer_an_enum(const TypeSearch *search) {
    const DataType *outer = declarations_read_type(search->reader, &search->outer);
    outer = type_complete(search->reader, outer);
    for (uint32_t i = 0; type_has_members(outer) && i < outer->member_count; i++)
        if (outer->members[i].kind == MEMBER_VARIANT) return true;
    return false;
}

/* rustc describes each variant as a struct inside its enum, and `Token::Word(Word)` is common. So a
 * variant gives way to a type that matches as well. */
static bool add_candidate(TypeSearch *search, const DataType *type, MatchRank rank,
                          bool is_variant) {
    bool has_rivals = rank == search->best && search->candidates.count;
    if (has_rivals && is_variant && !search->are_variants) return true;
    if (!has_rivals || is_variant != search->are_variants) drop_candidates(search);
    search->best = rank;
    search->are_variants = is_variant;
    uint64_t fingerprint = type_fingerprint(search->reader, type);
    for (size_t i = 0; i < search->candidates.count; i++)
        if (search->candidates.items[i]->fingerprint == fingerprint) return true;
    if (!array_reserve(&search->candidates, 1)) return FAIL_NO_MEMORY(&search->failure);
    strata_layout *layout = layout_of_type(search->reader, type, &search->failure);
    if (layout) search->candidates.items[search->candidates.count++] = layout;
    return layout != NULL;
}

static bool consider(void *context, const NamedType *named) {
    TypeSearch *search = context;
    MatchRank rank = rank_of(search, named->name);
    bool is_nested = track_nesting(search, named);
    if (!task_continue(search->task, &search->failure)) return false;
    if (rank < MATCH_UNQUALIFIED || rank < search->best) return true;
    const DataType *type = declarations_read_type(search->reader, named);
    if (type->kind == TYPE_TYPEDEF && search->skips_typedefs) return true;
    const DataType *defined = type_complete(search->reader, type);
    if (!is_in_typed_file(search, defined) && !is_in_typed_file(search, type)) return true;
    if (type_has_members(defined) && !defined->is_declaration)
        return add_candidate(search, type, rank, is_nested && is_outer_an_enum(search));
    if (type->kind == TYPE_INTEGER) search->enum_size = type->size;
    else note_alias(search, type, rank);
    return true;
}

static bool search_module(void *context, Module *module, bool *is_found, Error *error) {
    TypeSearch *search = context;
    ModuleDeclarations *declarations = module_declarations_create(module);
    if (!declarations) return FAIL_NO_MEMORY(error);
    search->reader = module_declarations_reader(declarations);
    search->outer = (NamedType){0};
    search->has_debug_info |= module_has_debug_info(module);
    search->has_types |= search->reader != NULL;
    if (search->reader)
        declarations_visit_types(search->reader, TYPES_OUTSIDE_FUNCTIONS, consider, search);
    if (search->reader && !search->candidates.count && !search->alias && !search->failure.status)
        declarations_visit_types(search->reader, TYPES_INSIDE_FUNCTIONS, consider, search);
    if (search->arena.failed || module_declarations_failed(declarations))
        error_set_no_memory(&search->failure);
    module_declarations_destroy(declarations);
    *is_found = search->candidates.count || search->alias;
    bool searched = search->failure.status == STRATA_OK;
    error_move(searched ? NULL : error, &search->failure);
    return searched;
}

static bool search_input(TypeSearch *search, strata_input *input, const ViewOptions *options,
                         Error *error) {
    name_matcher_init(&search->matcher, search->target.name);
    TypeSeeker seeker = {search->target.name, search->target.file, search_module, search};
    bool searched = input->kind->seek_type(input->state, &seeker, options, search->task, error);
    return name_matcher_deinit(&search->matcher) ? searched : searched && FAIL_NO_MEMORY(error);
}

static Str name_at(const void *context, size_t index) {
    return ((const TypeSearch *)context)->names.items[index];
}

/* Attaches `detail` to an error that has been set, and frees it. */
static bool fail_with_detail(Buffer *detail, Error *error) {
    if (detail->failed) error_set_no_memory(error);
    else if (detail->size) error_set_detail(error, buffer_view(detail));
    buffer_deinit(detail);
    return false;
}

static bool refuse_unknown(const TypeSearch *search, Error *error) {
    if (!search->has_debug_info)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: has no debug information, and so no types; build it with -g",
                    search->input);
    if (!search->has_types)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "%s: types are not read from a PDB; clang's -gdwarf gives them", search->input);
    if (search->enum_size)
        return FAIL(error, STRATA_NOT_FOUND,
                    "%s: '%.*s' is an enum with no fields, and is stored as an integer of %" PRIu64
                    " byte%s",
                    search->input, STR_ARG(search->target.text), search->enum_size,
                    plural(search->enum_size));
    if (search->alias)
        return FAIL(error, STRATA_NOT_FOUND, "%s: '%.*s' is %s, which %s", search->input,
                    STR_ARG(search->target.text), search->alias,
                    search->is_alias_opaque ? "is only declared" : "is no struct");
    Buffer nearest = {0};
    nearest_names(search->target.name,
                  &(Names){search->input, search->names.count, name_at, NULL, search}, &nearest);
    error_set(error, STRATA_NOT_FOUND, "%s: defines no struct named '%.*s'%s", search->input,
              STR_ARG(search->target.text),
              nearest.size          ? "; the nearest names are:"
              : search->names.count ? ""
                                    : ", nor any other; -g1 leaves types out");
    return fail_with_detail(&nearest, error);
}

static int compare_candidates(const void *left, const void *right) {
    const strata_layout *a = *(strata_layout *const *)left, *b = *(strata_layout *const *)right;
    int order = strcmp(a->whole.name, b->whole.name);
    if (!order) order = str_compare(str_of(a->whole.file), str_of(b->whole.file));
    if (!order) order = (a->whole.line > b->whole.line) - (a->whole.line < b->whole.line);
    if (!order) order = (a->whole.size > b->whole.size) - (a->whole.size < b->whole.size);
    return order ? order : (a->fingerprint > b->fingerprint) - (a->fingerprint < b->fingerprint);
}

/* Appends what to type for a candidate: its own name if that tells it from the others, or else with
 * its file, or else the typed text with its number. */
static void append_choice(const TypeSearch *search, size_t index, Buffer *out) {
    const strata_struct *whole = &search->candidates.items[index]->whole;
    Str file = path_name(str_of(whole->file));
    bool shares_name = str_is(search->target.name, whole->name), shares_file = !file.size;
    for (size_t i = 0; i < search->candidates.count; i++) {
        const strata_struct *other = &search->candidates.items[i]->whole;
        shares_name |= i != index && strcmp(other->name, whole->name) == 0;
        shares_file |= i != index && str_equal(path_name(str_of(other->file)), file);
    }
    if (!shares_name) buffer_puts(out, whole->name);
    else if (!shares_file) buffer_printf(out, "%.*s:%s", STR_ARG(file), whole->name);
    else buffer_printf(out, "%.*s#%zu", STR_ARG(search->target.text), index + 1);
}

static bool refuse_ambiguous(const TypeSearch *search, Error *error) {
    Buffer list = {0};
    size_t count = search->candidates.count;
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        const strata_struct *whole = &search->candidates.items[i]->whole;
        buffer_puts(&list, "  ");
        append_choice(search, i, &list);
        buffer_printf(&list, "  (%" PRIu64 " byte%s", whole->size, plural(whole->size));
        if (whole->file) buffer_printf(&list, ", %s:%u", whole->file, whole->line);
        buffer_puts(&list, ")\n");
    }
    if (count > MOST_LISTED) buffer_printf(&list, "  and %zu more\n", count - MOST_LISTED);
    error_set(error, search->ordinal ? STRATA_NOT_FOUND : STRATA_AMBIGUOUS,
              "%s: '%.*s' names %s%zu type%s:", search->input, STR_ARG(search->target.text),
              search->ordinal ? "only " : "", count, plural(count));
    return fail_with_detail(&list, error);
}

static strata_layout *choose(TypeSearch *search, Error *error) {
    size_t count = search->candidates.count;
    array_sort(&search->candidates, compare_candidates);
    bool is_settled = search->ordinal ? search->ordinal <= count : count == 1;
    if (!is_settled) {
        (count ? refuse_ambiguous : refuse_unknown)(search, error);
        return NULL;
    }
    strata_layout **slot = &search->candidates.items[search->ordinal ? search->ordinal - 1 : 0];
    strata_layout *chosen = *slot;
    *slot = NULL;
    return chosen;
}

/* [FILE:][struct ]NAME[#N] */
static bool parse(TypeSearch *search, Str typed, Error *error) {
    size_t mark = str_find_last_char(typed, '#');
    Str number = mark == STR_NONE ? (Str){0} : str_skip(typed, mark + 1);
    if (str_consume_decimal(&number, &search->ordinal) && !number.size) typed.size = mark;
    else search->ordinal = 0;
    if (!str_trim(typed).size) return FAIL(error, STRATA_BAD_INPUT, "the type's name is empty");
    const char *text = arena_text(&search->arena, typed);
    if (!text) return FAIL_NO_MEMORY(error);
    Target *target = &search->target;
    if (!target_parse(target, text, error)) return false;
    if (target->kind != TARGET_NAME)
        return FAIL(error, STRATA_BAD_INPUT, "'%s' is not the name of a type", text);
    search->skips_typedefs =
        str_consume(&target->name, "struct ") || str_consume(&target->name, "class ") ||
        str_consume(&target->name, "union ") || str_consume(&target->name, "enum ");
    target->name = str_trim(target->name);
    return true;
}

/* The unit that has a handle's typedef may not be one of those that define its struct. */
static bool follow_opaque_alias(TypeSearch *search, strata_input *input, const ViewOptions *options,
                                Error *error) {
    if (!search->is_alias_opaque || search->alias_rank <= search->best) return true;
    drop_candidates(search);
    TypeSearch inner = {search->input,
                        {.name = str_of(search->alias)},
                        true,
                        .task = search->task,
                        .best = MATCH_EXACT};
    bool searched = search_input(&inner, input, options, error);
    array_deinit(&search->candidates);
    search->candidates = inner.candidates;
    inner.candidates = (__typeof__(inner.candidates)){0};
    search_deinit(&inner);
    return searched;
}

strata_layout *layout_find(strata_input *input, const char *typed, const ViewOptions *options,
                           const Task *task, Error *error) {
    if (!input->kind->seek_type) {
        error_set(error, STRATA_UNSUPPORTED,
                  "%s: types are not read from a compiler's saved output; give its source file or "
                  "its object",
                  input->path);
        return NULL;
    }
    TypeSearch search = {input->path, .task = task};
    bool searched = parse(&search, str_of(typed), error) &&
                    search_input(&search, input, options, error) &&
                    follow_opaque_alias(&search, input, options, error);
    strata_layout *layout = searched ? choose(&search, error) : NULL;
    search_deinit(&search);
    return layout;
}
