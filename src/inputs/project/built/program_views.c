#include "inputs/project/built/program_views.h"

#include "inputs/project/search/search.h"

/* A note names this many of the other programs that have a function's source. */
#define MAX_OTHERS_NAMED 3

static Binary *open_fresh(ProjectRequest *request, const LinkedProgram *program, Error *error) {
    if (!program->cause) return linked_program_open(program, request->project, error);
    fail_out_of_date(program->name, program->cause, error);
    return NULL;
}

typedef struct {
    const FunctionSink *sink;
    pthread_mutex_t lock;
    Map first_programs; /* by the hash of an identity */
    size_t program;
} ProgramLister;

static void add_unless_listed(void *context, const Function *function) {
    ProgramLister *lister = context;
    bool is_new = false, is_first = false;
    pthread_mutex_lock(&lister->lock);
    MapValue *first = function ? map_insert(&lister->first_programs,
                                            hash_str(str_of(function->identity)), &is_new)
                               : NULL;
    if (first && is_new) first->number = lister->program;
    if (first) is_first = first->number == lister->program;
    pthread_mutex_unlock(&lister->lock);
    if (!first || is_first) lister->sink->add(lister->sink->context, first ? function : NULL);
}

bool programs_list(ProjectRequest *request, const FunctionSink *sink, Error *error) {
    ProgramLister lister = {sink, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool listed = true;
    for (; listed && lister.program < request->programs.all.count; lister.program++) {
        Binary *binary = open_fresh(request, &request->programs.all.items[lister.program], error);
        listed = binary && binary_input.list(binary, &request->options,
                                             &(FunctionSink){add_unless_listed, &lister},
                                             request->builds.task, error);
    }
    map_deinit(&lister.first_programs);
    return listed;
}

static bool has_function(Binary *binary, const Function *function) {
    const Symbol *symbol =
        symbol_map_find(module_symbols(binary_module(binary), SYMBOLS_OF_CODE), function->address);
    return symbol && symbol->address == function->address &&
           (symbol->has_aliases || strcmp(symbol->name, function->linkage_name) == 0);
}

/* One with no symbol can be told only where there is a single program. */
bool programs_show_listed(ProjectRequest *request, const Function *function, Listing *listing,
                          Error *error) {
    const LinkedPrograms *programs = &request->programs;
    for (size_t i = 0; i < programs->all.count; i++) {
        Binary *binary = open_fresh(request, &programs->all.items[i], error);
        if (!binary) return false;
        if (programs->all.count == 1 || has_function(binary, function))
            return binary_view_listed(binary, &function, 1, &request->options, listing,
                                      request->builds.task, error);
    }
    Arena arena = {0};
    Identity identity = identity_parse(str_of(function->identity), &arena);
    bool shown = (!arena.failed || FAIL_NO_MEMORY(error)) &&
                 programs_show(request, (ProjectSubject){.identity = &identity}, listing, error);
    arena_deinit(&arena);
    return shown;
}

/* Marks the units whose own source seems to have what is asked for, and says how many they are. */
static bool mark_likely_units(ProjectRequest *request, ProjectSubject subject, bool *is_likely,
                              size_t *count) {
    const Project *project = request->project;
    Arena arena = {0};
    Str name = subject.identity ? subject.identity->symbol : subject.target->name;
    Str file = subject.identity ? identity_source_name(subject.identity) : subject.target->file;
    Prescan prescan;
    prescan_init(&prescan, search_readable_name(name, &arena), (Str){0}, project->session.watch);
    for (size_t i = 0; i < project->units.count; i++) {
        const TranslationUnit *unit = &project->units.items[i];
        is_likely[i] = file.size ? file_answers_to(unit->identity.path, file)
                                 : prescan_source_defines(&prescan, unit);
        *count += is_likely[i];
    }
    bool whole = prescan_deinit(&prescan) && !arena.failed;
    arena_deinit(&arena);
    return whole;
}

typedef ARRAY(const LinkedProgram *) ProgramChoice;

/* The programs of the likely units, or all if no unit is likely. False when memory runs out. */
static bool choose_programs(ProjectRequest *request, ProjectSubject subject, ProgramChoice *choice,
                            bool *is_narrowed) {
    const LinkedPrograms *programs = &request->programs;
    bool *is_likely = calloc(request->project->units.count, sizeof *is_likely);
    size_t likely_count = 0;
    bool whole = is_likely && mark_likely_units(request, subject, is_likely, &likely_count);
    for (size_t i = 0; whole && i < programs->all.count; i++) {
        const LinkedProgram *program = &programs->all.items[i];
        bool is_chosen = likely_count == 0;
        for (size_t j = 0; j < program->units.count; j++)
            is_chosen |=
                is_likely[program->units.items[j]] && programs->is_linked[program->units.items[j]];
        if (is_chosen) whole = array_push(choice, program);
    }
    *is_narrowed = likely_count > 0;
    free(is_likely);
    return whole;
}

static bool has_symbol_named(Binary *binary, NameMatcher *matcher) {
    const SymbolMap *map = module_symbols(binary_module(binary), SYMBOLS_OF_CODE);
    for (size_t i = 0; i < map->count; i++)
        if (name_matcher_rank(matcher, str_of(map->symbols[i].name)) >= MATCH_UNQUALIFIED)
            return true;
    return false;
}

/* A linker drops what a program does not use, so the others may have only a function of a like
 * name, or inlined copies. Moves to the front the first that has the function itself. */
static bool prefer_program_with(ProjectRequest *request, Str name, ProgramChoice *choice,
                                Error *error) {
    NameMatcher matcher;
    name_matcher_init(&matcher, name);
    bool opened = true, has_it = false;
    for (size_t i = 0; opened && !has_it && i < choice->count; i++) {
        const LinkedProgram *program = choice->items[i];
        Binary *binary = linked_program_open(program, request->project, error);
        opened = binary != NULL;
        if (!(has_it = opened && has_symbol_named(binary, &matcher))) continue;
        choice->items[i] = choice->items[0];
        choice->items[0] = program;
        /* If it is stale, another's like name is no answer. */
        if (program->cause) choice->count = 1;
    }
    return (name_matcher_deinit(&matcher) || FAIL_NO_MEMORY(error)) && opened;
}

static void note_program(const ProjectRequest *request, const LinkedProgram *shown,
                         const ProgramChoice *others, Listing *listing) {
    Buffer note = {0};
    buffer_printf(&note, "read from %s, since the objects have no code of it", shown->name);
    for (size_t i = 0, named = 0; i < others->count && named <= MAX_OTHERS_NAMED; i++) {
        if (others->items[i] == shown) continue;
        buffer_puts(&note, named++ ? ", " : "; its source is also in ");
        buffer_puts(&note, named > MAX_OTHERS_NAMED ? "and more" : others->items[i]->name);
    }
    if (note.failed) listing_fail(listing);
    else request_note(&request->builds, listing, buffer_text(&note));
    buffer_deinit(&note);
}

static bool show_in(ProjectRequest *request, const LinkedProgram *program, ProjectSubject subject,
                    Listing *listing, Error *error) {
    Binary *binary = open_fresh(request, program, error);
    const Task *task = request->builds.task;
    if (!binary) return false;
    return subject.identity
               ? binary_view_identity(binary, subject.identity, &request->options, listing, task,
                                      error)
               : binary_view(binary, subject.target, &request->options, listing, task, error);
}

/* A stale program may be the one that has it, so that is the failure to report if there is one. */
static const LinkedProgram *show_in_any(ProjectRequest *request, const ProgramChoice *choice,
                                        ProjectSubject subject, Listing *listing, Error *error) {
    Error failure = {0};
    for (size_t i = 0; i < choice->count; i++) {
        const LinkedProgram *program = choice->items[i];
        Error problem = {0};
        if (show_in(request, program, subject, listing, &problem)) {
            strata_error_clear(&failure);
            return program;
        }
        bool is_final = !program->cause && problem.status != STRATA_NOT_FOUND;
        if (is_final || !failure.status || (program->cause && failure.status == STRATA_NOT_FOUND)) {
            strata_error_clear(&failure);
            error_move(&failure, &problem);
        }
        strata_error_clear(&problem);
        if (is_final) break;
    }
    error_move(error, &failure);
    return NULL;
}

bool programs_show(ProjectRequest *request, ProjectSubject subject, Listing *listing,
                   Error *error) {
    ProgramChoice choice = {0};
    bool is_narrowed;
    bool has_any =
        (choose_programs(request, subject, &choice, &is_narrowed) || FAIL_NO_MEMORY(error)) &&
        (choice.count ||
         FAIL(error, STRATA_NOT_FOUND, "%s: no program has it", request->project->name));
    if (has_any && choice.count > 1 && subject.target && subject.target->kind == TARGET_NAME)
        has_any = prefer_program_with(request, subject.target->name, &choice, error);
    const LinkedProgram *shown =
        has_any ? show_in_any(request, &choice, subject, listing, error) : NULL;
    if (shown) note_program(request, shown, is_narrowed ? &choice : &(ProgramChoice){0}, listing);
    array_deinit(&choice);
    return shown != NULL;
}
