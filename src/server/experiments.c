#include "server/experiments.h"

void experiments_deinit(KeptExperiments *kept) {
    array_deinit(&kept->all);
    arena_deinit(&kept->arena);
    pthread_mutex_destroy(&kept->lock);
}

static const char *copy(Arena *arena, const char *text) {
    return text ? arena_text(arena, str_of(text)) : NULL;
}

static const strata_view_options *copy_build(Arena *arena, const strata_view_options *from) {
    strata_insertion *insertions = arena_new(arena, strata_insertion, from->insertion_count + 1);
    for (size_t i = 0; insertions && i < from->insertion_count; i++) {
        insertions[i] = from->insertions[i];
        insertions[i].file = copy(arena, insertions[i].file);
        insertions[i].text = copy(arena, insertions[i].text);
    }
    strata_view_options options = {sizeof options,
                                   .safety_checks = from->safety_checks,
                                   .cpu = copy(arena, from->cpu),
                                   .compiler = copy(arena, from->compiler),
                                   .optimization = copy(arena, from->optimization),
                                   .flags = arena_text_list(arena, from->flags),
                                   .insertions = from->insertion_count ? insertions : NULL,
                                   .insertion_count = from->insertion_count};
    return arena_copy(arena, &options, 1);
}

bool experiments_keep(KeptExperiments *kept, const strata_why *why, uint64_t generation,
                      size_t *first, Error *error) {
    pthread_mutex_lock(&kept->lock);
    *first = kept->all.count;
    bool has_memory = true;
    const strata_experiment *tried;
    for (uint32_t loop = 0; strata_why_loop_at(why, loop); loop++) {
        for (uint32_t i = 0; has_memory && (tried = strata_why_experiment(why, loop, i)); i++) {
            KeptExperiment added = {copy(&kept->arena, tried->change),
                                    copy_build(&kept->arena, tried->options), generation};
            has_memory = !kept->arena.failed && array_push(&kept->all, added);
        }
    }
    pthread_mutex_unlock(&kept->lock);
    return has_memory || FAIL_NO_MEMORY(error);
}

bool experiments_find(KeptExperiments *kept, HttpExchange *exchange, KeptExperiment *found,
                      Error *error) {
    uint64_t number;
    if (!exchange_number(exchange, "experiment", &number, error)) return false;
    pthread_mutex_lock(&kept->lock);
    bool exists = number < kept->all.count;
    if (exists) *found = kept->all.items[number];
    pthread_mutex_unlock(&kept->lock);
    return exists || FAIL(error, STRATA_BAD_INPUT, "no experiment has that number");
}

bool experiments_apply(KeptExperiments *kept, HttpExchange *exchange, uint64_t generation,
                       strata_view_options *options, Error *error) {
    if (!exchange_parameter(exchange, "experiment")) return true;
    KeptExperiment found;
    if (!experiments_find(kept, exchange, &found, error)) return false;
    const strata_view_options *build = found.options;
    if (build->insertion_count && found.generation != generation)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "the source has changed, so `%s` may no longer go where it went; run the "
                    "experiments again",
                    found.change);
    options->safety_checks = build->safety_checks;
    options->cpu = build->cpu;
    options->compiler = build->compiler;
    options->optimization = build->optimization;
    options->flags = build->flags;
    options->insertions = build->insertions;
    options->insertion_count = build->insertion_count;
    return true;
}
