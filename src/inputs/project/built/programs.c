#include "inputs/project/built/programs.h"

#include "inputs/project/built/cmake.h"
#include "inputs/project/built/link_guess.h"

/* Objects go into archives, and seldom any deeper. This also ends a cycle. */
#define MAX_LINK_DEPTH 4

typedef struct LinkStep {
    const char *output, *recipe_file;
    const struct LinkStep *next;
} LinkStep;

typedef struct {
    LinkedPrograms *programs;
    Project *project;
    Arena *arena;
    BuiltObject *objects; /* of each unit, without their binaries */
    StrMap steps;         /* by the path of their input */
    StrMap folders_read;
    StrMap indexes; /* by path, of `programs->all`; SIZE_MAX for a file that is no program */
} ProgramFinder;

Binary *linked_program_open(const LinkedProgram *program, Project *project, Error *error) {
    pthread_mutex_lock(&project->programs_lock);
    Binary *binary = NULL;
    for (size_t i = 0; i < project->programs.count && !binary; i++)
        if (file_identity_equal(binary_file(project->programs.items[i])->mapping.identity,
                                program->identity))
            binary = project->programs.items[i];
    if (!binary && (array_reserve(&project->programs, 1) || FAIL_NO_MEMORY(error))) {
        binary = binary_create(program->path, program->name, project->options,
                               project->session.watch, error);
        if (binary) project->programs.items[project->programs.count++] = binary;
    }
    pthread_mutex_unlock(&project->programs_lock);
    return binary;
}

static bool has_code_only_linked(const BuiltObject *object) {
    return object->state != OBJECT_MISSING &&
           (object->is_program || (object->is_for_lto && !object->has_code));
}

static void add_step(void *context, const char *input, const char *output,
                     const char *recipe_file) {
    ProgramFinder *finder = context;
    Arena *arena = finder->arena;
    LinkStep step = {arena_text(arena, str_of(output)), .recipe_file = recipe_file};
    LinkStep *kept = arena_copy(arena, &step, 1);
    Str key = arena_str(arena, str_of(input));
    MapValue *first = arena->failed ? NULL : str_map_insert(&finder->steps, key, NULL);
    if (!first) {
        arena->failed = true;
        return;
    }
    kept->next = first->pointer;
    first->pointer = kept;
}

/* Whether a build system says what the unit's object goes into. */
static bool read_steps(ProgramFinder *finder, const TranslationUnit *unit, const char *object) {
    if (str_map_find(&finder->steps, str_of(object))) return true;
    bool is_new = false;
    MapValue *known = str_map_insert(&finder->folders_read, str_of(unit->folder), &is_new);
    finder->arena->failed |= !known;
    if (known && is_new)
        known->number = ninja_visit_links(&finder->project->ninja, unit->folder, add_step, finder,
                                          finder->arena) ||
                        cmake_visit_links(unit->folder, add_step, finder, finder->arena);
    return known && known->number;
}

static const char *find_ninja_doubt(ProgramFinder *finder, size_t unit,
                                    const LinkedProgram *program) {
    OutputRecord record = {0};
    ninja_describe(&finder->project->ninja, finder->project->units.items[unit].folder,
                   program->path, program->identity, &record, finder->arena);
    if (record.doubt) watch_file(finder->project->session.watch, record.log);
    words_deinit(&record.inputs);
    return record.doubt;
}

/* NULL if the file is no program. */
static LinkedProgram *program_at(ProgramFinder *finder, const char *path, size_t unit) {
    LinkedPrograms *programs = finder->programs;
    bool is_new = false;
    MapValue *index = str_map_insert(&finder->indexes, str_of(path), &is_new);
    finder->arena->failed |= !index;
    if (index && is_new) {
        index->number = SIZE_MAX;
        LinkedProgram program = {path, .name = path_as_typed(path, finder->arena)};
        if (!file_is_linked(path, finder->arena) || !file_identify(path, &program.identity))
            return NULL;
        program.cause = find_ninja_doubt(finder, unit, &program);
        if (array_push(&programs->all, program)) index->number = programs->all.count - 1;
        else finder->arena->failed = true;
    }
    return index && index->number != SIZE_MAX ? &programs->all.items[index->number] : NULL;
}

static void add_unit(ProgramFinder *finder, const char *path, size_t unit, const char *cause) {
    LinkedProgram *program = program_at(finder, path, unit);
    if (!program) return;
    finder->arena->failed |= !array_push(&program->units, unit);
    if (!program->cause) program->cause = cause;
    if (has_code_only_linked(&finder->objects[unit]))
        program->is_needed = finder->programs->is_linked[unit] = true;
}

/* NULL, or why `output` is behind `input`, which may be NULL. */
static const char *find_newer(ProgramFinder *finder, const char *input, const char *output) {
    FileIdentity made, taken;
    watch_file(finder->project->session.watch, output);
    if (!input || !file_identify(output, &made)) return NULL;
    bool is_gone = !file_identify(input, &taken);
    if (!is_gone && taken.modified_ns <= made.modified_ns) return NULL;
    const char *name = path_as_typed(input, finder->arena);
    return name ? arena_printf(finder->arena, "%s %s", name, is_gone ? "is gone" : "has changed")
                : NULL;
}

static void follow(ProgramFinder *finder, const char *input, size_t unit, const char *cause,
                   unsigned depth) {
    const MapValue *first = str_map_find(&finder->steps, str_of(input));
    for (const LinkStep *step = first ? first->pointer : NULL; step; step = step->next) {
        const char *behind = cause ? cause : find_newer(finder, input, step->output);
        if (!behind) behind = find_newer(finder, step->recipe_file, step->output);
        if (!is_link_input(str_of(step->output))) add_unit(finder, step->output, unit, behind);
        else if (depth < MAX_LINK_DEPTH) follow(finder, step->output, unit, behind, depth + 1);
    }
}

static const char *cause_in(ProgramFinder *finder, const BuiltObject *object) {
    if (!object->cause || object->is_program) return object->cause;
    return arena_printf(finder->arena, "%s is too (%s)", object->name, object->cause);
}

/* Adds the units whose programs no build system names. One that can't be placed may be in any, so
 * if it has changed, they all are in doubt. */
static void add_guessed(ProgramFinder *finder, const bool *is_unplaced) {
    const Project *project = finder->project;
    LinkGuess guess;
    link_guess_init(&guess, finder->project, finder->objects, finder->arena);
    for (size_t unit = 0; unit < project->units.count; unit++) {
        const BuiltObject *object = &finder->objects[unit];
        if (!is_unplaced[unit] || object->state == OBJECT_MISSING) continue;
        bool is_in_any = false;
        for (size_t i = 0; i < guess.candidates.count; i++)
            is_in_any |= link_guess_has_unit(&guess, i, &project->units.items[unit]);
        for (size_t i = 0; i < guess.candidates.count; i++) {
            const char *path = guess.candidates.items[i].path, *cause = cause_in(finder, object);
            if (!cause) cause = find_newer(finder, object->path, path);
            if (link_guess_has_unit(&guess, i, &project->units.items[unit]) ||
                (cause && !is_in_any))
                add_unit(finder, path, unit, cause);
        }
    }
    link_guess_deinit(&guess);
}

static void place_units(ProgramFinder *finder) {
    const TranslationUnits *units = &finder->project->units;
    bool *is_unplaced = arena_new(finder->arena, bool, units->count), needs_guess = false;
    for (size_t i = 0; i < units->count && !finder->arena->failed; i++) {
        const BuiltObject *object = &finder->objects[i];
        if (!object->path) continue;
        if (object->is_program) add_unit(finder, object->path, i, object->cause);
        else if (read_steps(finder, &units->items[i], object->path))
            follow(finder, object->path, i, cause_in(finder, object), 0);
        else is_unplaced[i] = true;
        needs_guess |= is_unplaced[i] && has_code_only_linked(object);
    }
    if (needs_guess && !finder->arena->failed) add_guessed(finder, is_unplaced);
}

/* A glance at a command, so that other projects are spared the check of every object. bear records
 * a command that compiles and links as one that compiles into the program. */
static bool may_leave_no_code(const TranslationUnit *unit) {
    for (const char *const *word = unit->command; *word; word++) {
        if (word_matches(str_of(*word), "-flto* @*") && !str_ends_with(str_of(*word), ".modmap"))
            return true;
        if (strcmp(*word, "-o") == 0 && word[1] && !is_link_input(str_of(word[1]))) return true;
    }
    return false;
}

static void keep_needed(LinkedPrograms *programs) {
    size_t count = 0;
    for (size_t i = 0; i < programs->all.count; i++) {
        if (programs->all.items[i].is_needed) programs->all.items[count++] = programs->all.items[i];
        else array_deinit(&programs->all.items[i].units);
    }
    programs->all.count = count;
    if (count == 0) programs->is_linked = NULL;
}

bool linked_programs_find(LinkedPrograms *programs, FreshnessChecker *checker, Error *error) {
    *programs = (LinkedPrograms){0};
    const TranslationUnits *units = &checker->project->units;
    bool is_worth_it = false;
    for (size_t i = 0; i < units->count && !is_worth_it; i++)
        is_worth_it = may_leave_no_code(&units->items[i]);
    if (!is_worth_it) return true;

    Arena *arena = &programs->arena;
    ProgramFinder finder = {programs, checker->project, arena,
                            .objects = arena_new(arena, BuiltObject, units->count)};
    programs->is_linked = arena_new(arena, bool, units->count);
    for (size_t i = 0; i < units->count && !arena->failed; i++) {
        freshness_check(checker, &units->items[i], &finder.objects[i], arena);
        built_object_deinit(&finder.objects[i]);
    }
    place_units(&finder);
    keep_needed(programs);
    str_map_deinit(&finder.steps);
    str_map_deinit(&finder.folders_read);
    str_map_deinit(&finder.indexes);
    return !arena->failed || FAIL_NO_MEMORY(error);
}

void linked_programs_deinit(LinkedPrograms *programs) {
    for (size_t i = 0; i < programs->all.count; i++) array_deinit(&programs->all.items[i].units);
    array_deinit(&programs->all);
    arena_deinit(&programs->arena);
}
