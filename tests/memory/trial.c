#include "memory/trial.h"

#include "memory/allocator.h"

#include <stdio.h>

typedef struct {
    Trial trial;
    Scenario *scenario;
} Series;

static void ignore_warning(void *context, const char *message) {
    (void)context, (void)message;
}

static void attempt_scenario(void *context, size_t failure) {
    Series *series = context;
    series->trial.failure = failure;
    series->scenario(&series->trial);
}

void try_failures(Scenario *scenario, const void *subject, size_t most) {
    Series series = {{subject, .task = {sizeof(strata_task), .warn = ignore_warning}}, scenario};
    fail_allocations_in_turn(attempt_scenario, &series, most);
    size_t answer_count = series.trial.right_answers.count;
    map_deinit(&series.trial.right_answers);
    assert_int_not_equal(answer_count, 0);
    assert_int_equal(series.trial.wrong_count, 0);
}

void trial_note(Trial *trial, const char *text) {
    digest_add_str(&trial->answer, str_of(text));
}

/* Byte by byte, since where the pieces end is no part of the answer. */
bool trial_write(void *context, const char *data, size_t size, Error *error) {
    (void)error;
    Digest *answer = &((Trial *)context)->answer;
    for (size_t i = 0; i < size; i++) answer->low = hash_combine(answer->low, (uint8_t)data[i]);
    return true;
}

bool trial_judge(Trial *trial, bool succeeded) {
    allocator_pause(true);
    const Error *error = &trial->error;
    trial->ran_out = !succeeded && error->status == STRATA_NO_MEMORY;
    if (!succeeded) trial->answer = (Digest){error->status, 0};
    if (!succeeded) trial_note(trial, error->message);
    if (!succeeded) trial_note(trial, error->detail);
    if (!trial->failure && !succeeded && !trial->may_be_refused) fail_msg("%s", error->message);
    if (!trial->failure)
        assert_non_null(map_insert(&trial->right_answers, trial->answer.low, NULL));
    if (!trial->ran_out && !map_find(&trial->right_answers, trial->answer.low)) {
        fprintf(stderr, "%s, when ", succeeded ? "the answer changed" : error->message);
        allocator_print_failure();
        trial->wrong_count++;
    }
    trial->answer = (Digest){0};
    strata_error_clear(&trial->error);
    allocator_pause(false);
    return succeeded;
}

strata_input *trial_input(Trial *trial, strata_input *input) {
    if (input) trial_note(trial, strata_input_kind(input));
    trial_judge(trial, input);
    return input;
}

void trial_listing(Trial *trial, strata_listing *listing) {
    allocator_pause(true);
    strata_render_options json = {sizeof json, .json = true};
    if (listing) assert_true(strata_listing_render(listing, &json, trial_write, trial, NULL));
    trial_judge(trial, listing);
    strata_listing_destroy(listing);
}

void trial_functions(Trial *trial, strata_function_list *list) {
    const strata_function *function;
    for (size_t i = 0; list && (function = strata_function_list_at(list, i)); i++) {
        trial_note(trial, function->name);
        trial_note(trial, function->linkage_name);
        trial_note(trial, function->file);
        trial_note(trial, function->absence);
        trial_note(trial, function->identity);
        for (size_t k = 0; k < function->host_count; k++)
            trial_note(trial, function->hosts[k].identity);
        digest_add_number(&trial->answer, function->line);
        digest_add_number(&trial->answer, function->instructions);
    }
    trial_judge(trial, list);
    strata_function_list_destroy(list);
}
