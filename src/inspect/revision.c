#include "inspect/revision.h"

#include <strata/compare.h>

strata_input *strata_input_create_revision(const char *path, const char *revision,
                                           const strata_input_options *options,
                                           const strata_task *task, strata_error *error) {
    strata_input *input = strata_input_create(path, options, task, error);
    if (!input) return NULL;
    OpenInput old = revision_open(input_opened(input), input->path, revision, &input->options,
                                  &input->watch, task, error);
    input->kind = old.kind;
    input->state = old.state;
    if (old.state) return input;
    strata_input_destroy(input);
    return NULL;
}

const char *strata_input_commit(const strata_input *input) {
    return revision_commit(input_opened(input));
}

void input_part_init(strata_input *part, OpenInput units, const char *name) {
    *part = (strata_input){units.kind, units.state, .path = name};
    watch_init(&part->watch);
}

void input_part_deinit(strata_input *part) {
    watch_deinit(&part->watch);
}
