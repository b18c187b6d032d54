/* Holds an input to its rules: finds the functions that each names, and gets their listings. */
#include "analysis/analysis.h"
#include "base/hash.h"
#include "names/names.h"
#include "names/nearest.h"
#include "reports/check/judge.h"
#include "reports/inventory.h"
#include "reports/loop_target.h"

typedef struct {
    strata_input *input;
    ViewOptions given;   /* for `contains` and `lacks` */
    ViewOptions machine; /* for the rules about machine code, whatever view was given */
    ViewOptions encoded; /* for `bytes` */
    const Task *task;
    strata_function_list *functions;
    VerdictList *list;
    ARRAY(const Function *) matches; /* of the current rule */
    Map examined; /* the functions that some rule was held against, by their place in memory */
    Buffer scratch;

    /* Each of these is got when it is first needed. */
    strata_function_list *inlined; /* those that a large binary's `functions` lacks */
    Listing *remarks;
    const char *remarks_of;
    Inventory inventory;
    CallIndex calls;
    pthread_mutex_t calls_lock;
} RuleChecker;

static const ViewOptions *options_for(const RuleChecker *checker, const Rule *rule) {
    if (rule->expression) return &checker->given;
    return rule->kind == RULE_BYTES ? &checker->encoded : &checker->machine;
}

/* Remarks only explain a failure, so being unable to get them is no failure of its own. */
static const Listing *fetch_remarks(void *context, const char *identity) {
    RuleChecker *checker = context;
    if (checker->remarks_of && str_is(str_of(identity), checker->remarks_of))
        return checker->remarks;
    strata_listing_destroy(checker->remarks);
    ViewOptions options = checker->machine;
    options.view = STRATA_VIEW_REMARKS;
    checker->remarks_of = arena_text(&checker->list->arena, str_of(identity));
    return checker->remarks = strata_input_view_identity(checker->input, identity, NULL, &options,
                                                         checker->task, NULL);
}

static bool find_matches(RuleChecker *checker, const Rule *rule,
                         const strata_function_list *functions) {
    NameMatch best = NAME_UNQUALIFIED;
    checker->matches.count = 0;
    const Function *function;
    for (size_t i = 0; (function = strata_function_list_at(functions, i)); i++) {
        NameMatch match = name_pattern_match(rule->name, function, &checker->scratch);
        if (match < best ||
            (rule->file.size && !file_answers_to(str_of(function->file), rule->file)))
            continue;
        if (match > best) checker->matches.count = 0;
        best = match;
        if (!array_push(&checker->matches, function)) return false;
    }
    return !checker->scratch.failed;
}

/* Whether a rule could fail for a function that was inlined away, and yet pass for all that it has
 * matched. Not so for a limit on `*`, since every host of that function is held to it. */
static bool may_miss_failure(const Rule *rule) {
    bool wants_something = rule->kind == RULE_VECTORIZED || rule->kind == RULE_VECTOR_WIDTH ||
                           rule->kind == RULE_CONTAINS;
    bool is_for_all = rule->name.size == 1 && rule->file.size == 0;
    return name_pattern_has_wildcard(rule->name) && (wants_something || !is_for_all);
}

/* A large binary is slow to search for functions that were inlined away, so that is done only for
 * a name that matches nothing else. */
static bool match_inlined(RuleChecker *checker, const Rule *rule, Error *error) {
    if (checker->matches.count) {
        if (rule->kind != RULE_INLINED && may_miss_failure(rule))
            task_warn(checker->task,
                      "%s: has over 4 MiB of code, so '%s' leaves out functions that were always "
                      "inlined; name them in full",
                      checker->input->path, rule->pattern);
        return true;
    }
    if (!checker->inlined)
        checker->inlined =
            input_list(checker->input, NULL, LIST_INLINED, &checker->given, checker->task, error);
    return checker->inlined &&
           (find_matches(checker, rule, checker->inlined) || FAIL_NO_MEMORY(error));
}

static Str symbol_at(const void *functions, size_t index) {
    return str_of(strata_function_list_at(functions, index)->linkage_name);
}

static void fail_unmatched(RuleChecker *checker, const Rule *rule) {
    Names names = {.symbol = symbol_at, .context = checker->functions};
    while (strata_function_list_at(checker->functions, names.count)) names.count++;
    checker->scratch.size = 0;
    nearest_names(str_take(rule->name, str_find_char(rule->name, '\0')), &names, &checker->scratch);
    verdict_begin(checker->list, rule, NULL);
    for (Str rest = buffer_view(&checker->scratch), name; str_next_line(&rest, &name);)
        verdict_add(checker->list, STRATA_EVIDENCE_NOTE, NULL, "a near name: %.*s",
                    STR_ARG(str_trim(name)));
    verdict_conclude(checker->list, false, "matches no function");
}

static bool index_batch(void *context, size_t first, size_t count, Error *error) {
    RuleChecker *checker = context;
    ListingBatch batch;
    bool listed = batch_init_range(&batch, &checker->inventory, first, count, checker->task, error);
    pthread_mutex_lock(&checker->calls_lock);
    if (listed) call_index_add(&checker->calls, batch.listing);
    pthread_mutex_unlock(&checker->calls_lock);
    batch_deinit(&batch);
    return listed;
}

static bool index_calls(RuleChecker *checker, Error *error) {
    Inventory *inventory = &checker->inventory;
    if (inventory->input) return true;
    if (!inventory_init(inventory, checker->input, &checker->machine, checker->task, error))
        return false;
    if (inventory->whole) call_index_add(&checker->calls, inventory->whole);
    else if (!for_each_batch(inventory->functions.count, index_batch, checker, "finding calls",
                             checker->task, error))
        return false;
    return !checker->calls.arena.failed || FAIL_NO_MEMORY(error);
}

static bool are_one_function(const Function *a, const Function *b) {
    return str_equal(name_original(str_of(a->name)), name_original(str_of(b->name))) &&
           (!a->file || !b->file || strcmp(a->file, b->file) == 0);
}

/* One verdict serves a function and its clones, which are neighbours in the list. If the program
 * has no code of it, nothing can call it; but a lone file may call what another defines. */
static bool check_inlined(RuleChecker *checker, const Rule *rule, Error *error) {
    const Function **matches = checker->matches.items;
    for (size_t first = 0, end; first < checker->matches.count; first = end) {
        bool may_be_called = input_is(checker->input, "source");
        for (end = first;
             end < checker->matches.count && are_one_function(matches[first], matches[end]); end++)
            may_be_called |= !function_is_inlined_away(matches[end]);
        if (may_be_called && !index_calls(checker, error)) return false;
        judge_inlined(checker->list, rule, matches[first], checker->functions,
                      may_be_called ? &checker->calls : &(CallIndex){0},
                      (RemarkSource){fetch_remarks, checker});
    }
    return true;
}

/* A function that was folded into its callers may leave no trace in the code, but the compiler's
 * first IR has it. Returns whether that gave the rule a verdict. */
static bool pass_as_folded(RuleChecker *checker, const Rule *rule) {
    ViewOptions options = checker->machine;
    options.view = STRATA_VIEW_IR;
    Listing *listing =
        strata_input_view(checker->input, rule->pattern, &options, checker->task, NULL);
    const Section *section = listing ? strata_listing_section(listing, 0) : NULL;
    Function function = {.name = section ? section->name : NULL,
                         .linkage_name = section ? section->linkage_name : NULL,
                         .identity = section ? section->identity : NULL};
    bool is_folded = function.name && name_pattern_match(rule->name, &function, &checker->scratch);
    const Function *listed;
    for (size_t i = 0; is_folded && (listed = strata_function_list_at(checker->functions, i)); i++)
        is_folded = !are_one_function(&function, listed);
    if (is_folded) {
        verdict_begin(checker->list, rule, &function);
        verdict_conclude(checker->list, true, "has left no code of its own");
    }
    strata_listing_destroy(listing);
    return is_folded;
}

/* A function that was inlined away has code in each of its hosts, so it gets a listing to itself.
 */
static size_t count_batch(const RuleChecker *checker, size_t first) {
    const Function **matches = checker->matches.items;
    if (!input_is(checker->input, "binary") || function_is_inlined_away(matches[first])) return 1;
    size_t count = 1;
    while (count < BATCH_SIZE && first + count < checker->matches.count &&
           !function_is_inlined_away(matches[first + count]))
        count++;
    return count;
}

static bool check_batch(RuleChecker *checker, const Rule *rule, const Function *const *functions,
                        size_t count, Error *error) {
    strata_input *input = checker->input;
    const ViewOptions *options = options_for(checker, rule);
    Listing *listing = listing_create(options, error);
    bool listed = listing &&
                  (count == 1 ? input_add_function(input, functions[0], options, listing,
                                                   checker->task, error)
                              : input->kind->view_listed(input->state, functions, count, options,
                                                         listing, checker->task, error)) &&
                  listing_finish(listing, error) && listing_analyze(listing, error);
    for (uint32_t i = 0, first = 0, end; listed && i < count; i++, first = end) {
        end = (uint32_t)(i + 1 < count ? listing_next_function(listing, first)
                                       : listing->sections.count);
        judge_sections(checker->list, rule, functions[i], listing, first, end,
                       (RemarkSource){fetch_remarks, checker});
    }
    strata_listing_destroy(listing);
    return listed && task_continue(checker->task, error);
}

static bool check_loop(RuleChecker *checker, const Rule *rule, Error *error) {
    Error problem = {0};
    Listing *listing = input_view_loop(checker->input, rule->file, rule->loop_line,
                                       options_for(checker, rule), checker->task, &problem);
    bool is_missing = problem.status == STRATA_NOT_FOUND;
    if (listing) judge_loop(checker->list, rule, listing, (RemarkSource){fetch_remarks, checker});
    if (is_missing) {
        verdict_begin(checker->list, rule, NULL);
        verdict_add(checker->list, STRATA_EVIDENCE_NOTE, NULL, "%s", problem.message);
        verdict_conclude(checker->list, false, "matches no loop");
    }
    error_move(listing || is_missing ? NULL : error, &problem);
    strata_listing_destroy(listing);
    return listing || is_missing;
}

/* A key for a function's code, from its address and size, so that its aliases have the same key. */
static uint64_t place_of(const Function *function) {
    return hash_combine(function->address, function->bytes);
}

static void count_unexamined(RuleChecker *checker) {
    strata_coverage *coverage = &checker->list->coverage;
    *coverage = *strata_function_list_coverage(checker->functions);
    const Function *function;
    /* Nothing is unexamined if an `inlined` rule has searched all the code for calls. */
    for (size_t i = 0;
         !checker->inventory.input && (function = strata_function_list_at(checker->functions, i));
         i++)
        if (!function->absence && !map_find(&checker->examined, place_of(function)))
            coverage->unexamined_bytes += function->bytes;
}

static bool check_rule(RuleChecker *checker, const Rule *rule, Error *error) {
    const char *reason = rule->expression
                             ? NULL
                             : strata_input_lacks_view(checker->input, options_for(checker, rule));
    if (reason)
        return FAIL(error, STRATA_UNSUPPORTED, "%s: '%s' is about machine code: %s",
                    checker->input->path, rule->text, reason);
    if (rule->loop_line) return check_loop(checker, rule, error);
    if (!checker->functions && !(checker->functions = input_list_all(
                                     checker->input, &checker->given, checker->task, error)))
        return false;
    if (!find_matches(checker, rule, checker->functions)) return FAIL_NO_MEMORY(error);
    if (input_omits_inlined(checker->input) && !match_inlined(checker, rule, error)) return false;
    if (checker->matches.count == 0 &&
        !(rule->kind == RULE_INLINED && pass_as_folded(checker, rule)))
        fail_unmatched(checker, rule);
    if (rule->kind == RULE_INLINED) return check_inlined(checker, rule, error);
    for (size_t i = 0; i < checker->matches.count; i++)
        if (!map_insert(&checker->examined, place_of(checker->matches.items[i]), NULL))
            return FAIL_NO_MEMORY(error);
    for (size_t first = 0, count; first < checker->matches.count; first += count) {
        count = count_batch(checker, first);
        if (!check_batch(checker, rule, checker->matches.items + first, count, error)) return false;
    }
    return true;
}

static bool check_rules(RuleChecker *checker, const strata_rules *rules,
                        const strata_view_options *options, Error *error) {
    if (!input_accept_options(checker->input, options, &checker->given, NULL, error)) return false;
    checker->given.omissions |= STRATA_OMIT_VARIABLES;
    checker->machine = checker->given;
    checker->machine.plain = checker->machine.full_debug_info = false;
    if (checker->given.view != STRATA_VIEW_MACHINE) checker->machine.view = STRATA_VIEW_ASM;
    checker->encoded = checker->machine;
    checker->encoded.view = STRATA_VIEW_MACHINE;
    /* A binary's coverage comes from its list. A project need not compile all for a loop's sake. */
    if ((input_is(checker->input, "binary") || rules->rules.count == 0) &&
        !(checker->functions =
              input_list_all(checker->input, &checker->given, checker->task, error)))
        return false;
    for (size_t i = 0; i < rules->rules.count; i++) {
        task_progress(checker->task, "checking", i, rules->rules.count);
        if (!check_rule(checker, &rules->rules.items[i], error)) return false;
    }
    if (checker->functions) count_unexamined(checker);
    return (!checker->list->arena.failed && !checker->scratch.failed) || FAIL_NO_MEMORY(error);
}

strata_verdict_list *strata_input_check(strata_input *input, const strata_rules *rules,
                                        const strata_view_options *options, const strata_task *task,
                                        strata_error *error) {
    RuleChecker checker = {.input = input,
                           .task = task,
                           .list = calloc(1, sizeof *checker.list),
                           .calls_lock = PTHREAD_MUTEX_INITIALIZER};
    bool checked =
        checker.list ? check_rules(&checker, rules, options, error) : FAIL_NO_MEMORY(error);
    strata_function_list_destroy(checker.functions);
    strata_function_list_destroy(checker.inlined);
    array_deinit(&checker.matches);
    map_deinit(&checker.examined);
    buffer_deinit(&checker.scratch);
    strata_listing_destroy(checker.remarks);
    inventory_deinit(&checker.inventory);
    call_index_deinit(&checker.calls);
    pthread_mutex_destroy(&checker.calls_lock);
    if (!checked) strata_verdict_list_destroy(checker.list);
    return checked ? checker.list : NULL;
}
