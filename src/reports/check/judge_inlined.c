/* Judges the rule `inlined`, by looking for the calls that are left. Whether the function still has
 * code says nothing: an exported function keeps a body of its own however often it is inlined, and
 * so does one that nothing calls. */
#include "base/hash.h"
#include "base/text/wording.h"
#include "names/names.h"
#include "reports/check/judge.h"

typedef struct {
    const char *host, *host_identity, *text;
    Position position; /* with no file if there is none */
} RemainingCall;

typedef struct {
    RemainingCall *calls[MAX_OFFENDING_LINES]; /* the first few */
    uint32_t call_count;
    bool is_inlined;
} CalleeRecord;

void call_index_deinit(CallIndex *index) {
    str_map_deinit(&index->callees);
    map_deinit(&index->places);
    buffer_deinit(&index->scratch);
    arena_deinit(&index->arena);
}

/* Finds or adds a callee's record. It goes by the readable name, which a constructor's several
 * symbols share. NULL when memory runs out. */
static CalleeRecord *callee_for(CallIndex *index, const char *symbol) {
    index->scratch.size = 0;
    name_append_readable(&index->scratch, name_original(str_of(symbol)));
    const MapValue *known = str_map_find(&index->callees, buffer_view(&index->scratch));
    if (known) return known->pointer;
    CalleeRecord *callee = arena_new(&index->arena, CalleeRecord, 1);
    Str name = arena_str(&index->arena, buffer_view(&index->scratch));
    MapValue *added = callee && name.data ? str_map_insert(&index->callees, name, NULL) : NULL;
    index->arena.failed |= !added;
    return added ? (added->pointer = callee) : NULL;
}

/* Whether a call is more than another build of its host has made from the same place. `own_places`
 * counts this build's. */
static bool is_new_call(CallIndex *index, Map *own_places, const CalleeRecord *callee,
                        const Section *host, const Position *position) {
    uint64_t key = hash_combine(hash_str(str_of(host->identity)), (uintptr_t)callee);
    key = hash_combine(key, position ? position->line : 0);
    MapValue *own = map_insert(own_places, key, NULL),
             *most = map_insert(&index->places, key, NULL);
    index->arena.failed |= !own || !most;
    if (!own || !most || ++own->number <= most->number) return false;
    most->number++;
    return true;
}

static void add_call(CallIndex *index, Map *own_places, const Listing *listing, const Section *host,
                     const Line *line) {
    Arena *arena = &index->arena;
    CalleeRecord *callee = callee_for(index, listing->callees.items[line->callee]);
    const Position *position = strata_listing_position(listing, line->position);
    if (!callee || !is_new_call(index, own_places, callee, host, position) ||
        callee->call_count++ >= MAX_OFFENDING_LINES)
        return;
    index->scratch.size = 0;
    append_line_for_rules(&index->scratch, listing, line);
    RemainingCall call = {arena_text(arena, str_of(host->name)),
                          arena_text(arena, str_of(host->identity)),
                          .text = arena_text(arena, buffer_view(&index->scratch))};
    if (position)
        call.position =
            (Position){arena_text(arena, str_of(position->file)), .line = position->line};
    callee->calls[callee->call_count - 1] = arena_copy(arena, &call, 1);
}

void call_index_add(CallIndex *index, const Listing *listing) {
    for (uint32_t section = 0; section < listing->sections.count;) {
        Part part = part_at(listing, section);
        Map own_places = {0};
        for (uint32_t i = part.first_line; i < part.end_line; i++)
            if (listing->lines.items[i].callee != STRATA_NONE)
                add_call(index, &own_places, listing, &listing->sections.items[section],
                         &listing->lines.items[i]);
        map_deinit(&own_places);
        section = part.end_section;
    }
    for (size_t i = 0; i < listing->positions.count; i++) {
        const Position *position = &listing->positions.items[i];
        index->has_positions |= position->function != NULL;
        if (position->caller == STRATA_NONE || !position->function) continue;
        CalleeRecord *callee = callee_for(index, position->function);
        if (callee) callee->is_inlined = true;
    }
    index->arena.failed |= index->scratch.failed;
}

static void add_calls(VerdictList *list, const CalleeRecord *callee, RemarkSource remarks) {
    for (uint32_t i = 0; i < MIN(callee->call_count, MAX_OFFENDING_LINES); i++) {
        const RemainingCall *call = callee->calls[i];
        const Position *position = call->position.file ? &call->position : NULL;
        verdict_add(list, STRATA_EVIDENCE_CODE, position, "%s (in %s)", call->text, call->host);
        add_inlining_remarks(list, remarks, call->host_identity, position);
    }
    if (callee->call_count > MAX_OFFENDING_LINES)
        verdict_add(list, STRATA_EVIDENCE_NOTE, NULL, "and %u more",
                    callee->call_count - MAX_OFFENDING_LINES);
}

static const CalleeRecord *find_callee(const CallIndex *index, const Function *function) {
    static const CalleeRecord none = {0};
    const MapValue *found = str_map_find(&index->callees, name_original(str_of(function->name)));
    return found ? found->pointer : &none;
}

static const char *code_identity(const Function *function) {
    return function_is_alias(function) ? function->hosts[0].identity : function->identity;
}

/* Another function that shares this one's code and is still called, or NULL. A call to shared code
 * may go by the name of any of its functions. */
static const Function *find_called_sharer(const strata_function_list *functions,
                                          const Function *function, const CallIndex *index) {
    const Function *other;
    for (size_t i = 0; (other = strata_function_list_at(functions, i)); i++)
        if ((function_is_alias(other) || function_is_alias(function)) && other != function &&
            strcmp(code_identity(other), code_identity(function)) == 0 &&
            find_callee(index, other)->call_count)
            return other;
    return NULL;
}

void judge_inlined(VerdictList *list, const Rule *rule, const strata_function *function,
                   const strata_function_list *functions, const CallIndex *index,
                   RemarkSource remarks) {
    const CalleeRecord *callee = find_callee(index, function);
    const Function *sharer = callee->call_count || function_is_inlined_away(function)
                                 ? NULL
                                 : find_called_sharer(functions, function, index);
    verdict_begin(list, rule, function);
    if (callee->call_count) {
        add_calls(list, callee, remarks);
        verdict_conclude(list, false, "is still called in %u place%s", callee->call_count,
                         plural(callee->call_count));
    } else if (sharer) {
        verdict_conclude(list, false, "shares its code with %s, and that code is still called",
                         sharer->name);
    } else if (function_is_inlined_away(function)) {
        verdict_conclude(list, true, "was %s", function->absence);
    } else if (callee->is_inlined) {
        verdict_conclude(list, true, "was inlined, and nothing calls its own copy");
    } else {
        verdict_conclude(list, false, "%s",
                         index->has_positions
                             ? "has code of its own, and was inlined nowhere"
                             : "has code of its own, and no debug information says that it was "
                               "inlined anywhere");
    }
}
