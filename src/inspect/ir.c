/* The calls of <strata/ir.h> that take a function's name, which may need demangling to be found. */
#include "base/task.h"
#include "inputs/ir/names.h"
#include "ir/diff/comparison.h"
#include "ir/passes/passes.h"
#include "ir/print/print.h"

#include <fcntl.h>
#include <unistd.h>

bool strata_ir_print(const strata_ir_program *program, const strata_ir_print_options *options,
                     strata_writer *write, void *context, strata_error *error) {
    strata_ir_print_options asked;
    copy_sized_struct(&asked, sizeof asked, options);
    if (!ir_check(program, error)) return false;
    if (asked.operation >= program->ops.count)
        return FAIL(error, STRATA_BAD_INPUT, "%s: has no such operation", program->name);
    IrForm form = asked.form ? asked.form : strata_ir_program_form(program);
    IrSink sink = {.write = write, .context = context, .error = error};
    if (program->form == STRATA_IR_OWN_FORM) {
        if (asked.function || asked.slice)
            return FAIL(error, STRATA_UNSUPPORTED, "a built program has no names to select by");
        return ir_print_built(program, asked.operation, form, &sink);
    }
    if (form != program->form)
        return FAIL(error, STRATA_UNSUPPORTED, "%s: was read as %s, and prints only as that",
                    program->name, strata_ir_form_name(program->form));
    if (asked.function && !ir_find_function(program, asked.function, &asked.operation, error))
        return false;
    return ir_print_read(program, asked.operation, asked.slice, asked.renumber, &sink);
}

static bool check_comparable(const IrProgram *before, const IrProgram *after, Error *error) {
    if (before->form == STRATA_IR_OWN_FORM || after->form == STRATA_IR_OWN_FORM)
        return FAIL(error, STRATA_UNSUPPORTED,
                    "to compare a built program, print it and read that");
    if (before->form == after->form || (ir_is_paddle(before->form) && ir_is_paddle(after->form)))
        return true;
    return FAIL(error, STRATA_BAD_INPUT, "%s is %s and %s is %s, so they can't be compared",
                before->name, strata_ir_form_name(before->form), after->name,
                strata_ir_form_name(after->form));
}

/* A diff that is being put together from comparisons. */
typedef struct {
    strata_ir_diff *diff; /* NULL before the first */
    unsigned context;
    const Task *task;
} DiffRequest;

static bool add_comparison(DiffRequest *request, IrPart before, IrPart after, Error *error) {
    IrComparison comparison;
    bool added =
        ir_comparison_init(&comparison, before, after, (IrCompareOptions){0}, request->task,
                           error) &&
        (request->diff
             ? ir_diff_add(request->diff, &comparison, request->context, error)
             : (request->diff = ir_diff_create(&comparison, request->context, error)) != NULL);
    ir_comparison_deinit(&comparison);
    return added;
}

/* The functions that a name means in one program. */
typedef struct {
    IrFunctions functions;
    Matches matches;
} NamedFunctions;

static const IrFunction *named_at(const NamedFunctions *named, size_t index) {
    return &named->functions.list.items[named->matches.indexes.items[index]];
}

/* The function of that path, or `nothing`. */
static IrPart part_at_path(const NamedFunctions *named, Str path, IrPart nothing) {
    for (size_t i = 0; i < named->matches.indexes.count; i++)
        if (str_equal(named_at(named, i)->path, path))
            return (IrPart){named->functions.program, named_at(named, i)->op};
    return nothing;
}

/* Each is compared with the one that has its path, and is otherwise removed or added. */
static bool add_namesakes(DiffRequest *request, const NamedFunctions *before,
                          const NamedFunctions *after, Error *error) {
    IrProgram *empty = ir_program_create(error);
    IrPart nothing = {empty, 0};
    bool added = empty != NULL;
    for (size_t i = 0; added && i < before->matches.indexes.count; i++) {
        const IrFunction *old = named_at(before, i);
        added = add_comparison(request, (IrPart){before->functions.program, old->op},
                               part_at_path(after, old->path, nothing), error);
    }
    for (size_t i = 0; added && i < after->matches.indexes.count; i++) {
        const IrFunction *new = named_at(after, i);
        if (!part_at_path(before, new->path, nothing).op)
            added = add_comparison(request, nothing, (IrPart){after->functions.program, new->op},
                                   error);
    }
    strata_ir_program_destroy(empty);
    return added;
}

static bool add_functions(DiffRequest *request, const IrProgram *before, const IrProgram *after,
                          const char *name, Error *error) {
    NamedFunctions old = {0}, new = {0};
    bool added = ir_functions_init(&old.functions, before, error) &&
                 ir_find_functions(&old.functions, name, &old.matches, error) &&
                 ir_functions_init(&new.functions, after, error) &&
                 ir_find_functions(&new.functions, name, &new.matches, error);
    if (added && old.matches.indexes.count == 1 && new.matches.indexes.count == 1)
        added = add_comparison(request, (IrPart){before, named_at(&old, 0)->op},
                               (IrPart){after, named_at(&new, 0)->op}, error);
    else added = added && add_namesakes(request, &old, &new, error);
    array_deinit(&old.matches.indexes);
    array_deinit(&new.matches.indexes);
    ir_functions_deinit(&old.functions);
    ir_functions_deinit(&new.functions);
    return added;
}

strata_ir_diff *strata_ir_diff_create(const strata_ir_program *before,
                                      const strata_ir_program *after,
                                      const strata_ir_diff_options *options,
                                      const strata_task *task, strata_error *error) {
    strata_ir_diff_options asked;
    copy_sized_struct(&asked, sizeof asked, options);
    if (!check_comparable(before, after, error)) return NULL;
    ir_warn_of_missing_blobs(before, task);
    ir_warn_of_missing_blobs(after, task);
    DiffRequest request = {NULL, asked.context ? *asked.context : IR_DEFAULT_CONTEXT, task};
    if (asked.function ? add_functions(&request, before, after, asked.function, error)
                       : add_comparison(&request, (IrPart){before, 0}, (IrPart){after, 0}, error))
        return request.diff;
    strata_ir_diff_destroy(request.diff);
    return NULL;
}

/* A log is read only once, so a part of a name, which a later function might match better, won't
 * do. */
static bool answers_to_name(void *matcher, Str symbol) {
    return name_matcher_rank(matcher, symbol) >= MATCH_UNQUALIFIED;
}

bool strata_ir_read_log(const char *path, const strata_ir_log_options *options,
                        strata_ir_log_summary *summary, const strata_task *task,
                        strata_error *error) {
    IrLogQuery query = {0};
    copy_sized_struct(&query.options, sizeof query.options, options);
    if (query.options.blame && str_trim(str_of(query.options.blame)).size == 0)
        return FAIL(error, STRATA_BAD_INPUT, "the text to blame is empty");
    bool is_input = strcmp(path, "-") == 0;
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return FAIL_ERRNO(error, path);
    IrLog log = {.name = is_input ? "standard input" : path, .descriptor = descriptor};
    FileIdentity identity;
    if (!is_input && file_identify(path, &identity)) log.size = identity.size;

    Str name = str_trim(str_of(query.options.function));
    str_consume(&name, "@");
    NameMatcher matcher;
    name_matcher_init(&matcher, name);
    query.wants = query.options.function ? answers_to_name : NULL;
    query.wants_context = &matcher;
    bool followed = ir_follow_passes(&log, &query, summary, task, error);
    ir_log_deinit(&log);
    if (!is_input) close(descriptor);
    return (name_matcher_deinit(&matcher) || FAIL_NO_MEMORY(error)) && followed;
}
