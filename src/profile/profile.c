/* A profile's life, and the choice of its event. */
#include "profile/profile.h"

/* `cycles` answers to cycles:u, cycles/freq=99/ and cpu_core/cycles/. */
static bool event_answers_to(Str event, Str name) {
    for (;;) {
        Str after = str_skip(event, name.size);
        if (str_equal(str_take(event, name.size), name) &&
            (after.size == 0 || strchr(":/,", after.data[0])))
            return true;
        str_cut(&event, '/');
        if (event.size == 0) return false;
    }
}

static bool refuse_event(const Profile *profile, const Recording *recording, const char *name,
                         size_t matches, Error *error) {
    Buffer list = {0};
    for (size_t i = 0; i < recording->events.count; i++)
        if (recording->events.items[i].totals.samples)
            buffer_printf(&list, "%s%s", list.size ? ", " : "",
                          recording->events.items[i].totals.name);
    error_set(error, matches ? STRATA_AMBIGUOUS : STRATA_NOT_FOUND, "%s: %s '%s'; it has %s",
              profile->name, matches ? "several events answer to" : "has no samples of", name,
              buffer_text(&list));
    if (list.failed) error_set_no_memory(error);
    buffer_deinit(&list);
    return false;
}

static bool choose_event(const Profile *profile, const Recording *recording, const char *name,
                         uint32_t *chosen, Error *error) {
    size_t matches = 0;
    for (uint32_t i = 0; i < recording->events.count; i++) {
        const strata_event *event = &recording->events.items[i].totals;
        if (!event->samples || (name && !event_answers_to(str_of(event->name), str_of(name))))
            continue;
        *chosen = i;
        if (!name || strcmp(event->name, name) == 0) return true;
        matches++;
    }
    return matches == 1 || refuse_event(profile, recording, name, matches, error);
}

static bool add_event(Profile *profile, strata_event event) {
    event.name = arena_text(&profile->arena, str_of(event.name));
    return event.name && array_push(&profile->events, event);
}

static bool add_events(Profile *profile, const Recording *recording, uint32_t chosen,
                       Error *error) {
    const RecordedEvent *events = recording->events.items;
    profile->period = events[chosen].period;
    profile->typical_period =
        events[chosen].squared_periods / (double)MAX(events[chosen].totals.weight, 1);
    profile->has_chains = events[chosen].has_chains;
    bool whole = add_event(profile, events[chosen].totals);
    for (size_t i = 0; i < recording->events.count && whole; i++)
        if (i != chosen && events[i].totals.samples) whole = add_event(profile, events[i].totals);
    return whole || FAIL_NO_MEMORY(error);
}

static bool load(Profile *profile, const char *path, const strata_profile_options *options,
                 const Task *task, Error *error) {
    profile->name =
        arena_text(&profile->arena, str_of(strcmp(path, "-") ? path : "standard input"));
    profile->debug_folders = arena_text_list(&profile->arena, options->debug_folders);
    profile->copy_files = options->copy_files;
    if (profile->arena.failed) return FAIL_NO_MEMORY(error);
    Recording recording = {0};
    uint32_t event = 0;
    bool loaded = recording_read(&recording, path, profile->name, task, error) &&
                  choose_event(profile, &recording, options->event, &event, error) &&
                  add_events(profile, &recording, event, error) &&
                  profile_resolve(profile, &recording, event, path, task, error) &&
                  profile_build_flame(profile, &recording, event, error) &&
                  profile_add_totals(profile, error);
    recording_deinit(&recording);
    return loaded;
}

strata_profile *strata_profile_create(const char *path, const strata_profile_options *options,
                                      const strata_task *task, strata_error *error) {
    strata_profile_options whole;
    copy_sized_struct(&whole, sizeof whole, options);
    Profile *profile = calloc(1, sizeof *profile);
    if (!profile) error_set_no_memory(error);
    else if (load(profile, path, &whole, task, error)) return profile;
    strata_profile_destroy(profile);
    return NULL;
}

void strata_profile_destroy(strata_profile *profile) {
    if (!profile) return;
    array_deinit(&profile->events);
    array_deinit(&profile->modules);
    array_deinit(&profile->functions);
    array_deinit(&profile->inlined);
    array_deinit(&profile->lines);
    array_deinit(&profile->locations);
    array_deinit(&profile->boxes);
    arena_deinit(&profile->arena);
    free(profile);
}

const strata_event *strata_profile_event(const strata_profile *profile, uint32_t index) {
    return index < profile->events.count ? &profile->events.items[index] : NULL;
}

const strata_hot_module *strata_profile_module(const strata_profile *profile, uint32_t index) {
    return index < profile->modules.count ? &profile->modules.items[index]->public : NULL;
}

const strata_hot_function *strata_profile_function(const strata_profile *profile, uint32_t index) {
    return index < profile->functions.count ? &profile->functions.items[index]->public : NULL;
}

const strata_hot_function *strata_profile_inlined(const strata_profile *profile, uint32_t index) {
    return index < profile->inlined.count ? &profile->inlined.items[index]->public : NULL;
}

const strata_hot_line *strata_profile_line(const strata_profile *profile, uint32_t index) {
    return index < profile->lines.count ? &profile->lines.items[index].public : NULL;
}

const strata_flame_box *strata_profile_box(const strata_profile *profile, uint32_t index) {
    return index < profile->boxes.count ? &profile->boxes.items[index] : NULL;
}

bool profile_module_is_file(const HotModule *module, const ObjectFile *file) {
    if (module->build_id.size) return str_equal(module->build_id, file->build_id);
    return module->public.path && file_identity_equal(module->identity, file->mapping.identity);
}

const strata_hot_module *profile_module_of_file(const Profile *profile, const ObjectFile *file) {
    for (size_t i = 0; i < profile->modules.count; i++)
        if (profile_module_is_file(profile->modules.items[i], file))
            return &profile->modules.items[i]->public;
    return NULL;
}

const strata_hot_module *strata_profile_find_module(const strata_profile *profile, const char *path,
                                                    strata_error *error) {
    ObjectFile *file = object_file_create(path, profile->copy_files, error);
    const strata_hot_module *module = file ? profile_module_of_file(profile, file) : NULL;
    if (file && !module)
        error_set(error, STRATA_NOT_FOUND, "%s: did not run in %s", path, profile->name);
    object_file_destroy(file);
    return module;
}
