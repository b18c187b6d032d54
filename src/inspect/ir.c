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

strata_ir_diff *strata_ir_diff_create(const strata_ir_program *before,
                                      const strata_ir_program *after,
                                      const strata_ir_diff_options *options,
                                      const strata_task *task, strata_error *error) {
    strata_ir_diff_options asked;
    copy_sized_struct(&asked, sizeof asked, options);
    IrPart old = {before, 0}, new = {after, 0};
    if (!check_comparable(before, after, error) ||
        (asked.function && (!ir_find_function(before, asked.function, &old.op, error) ||
                            !ir_find_function(after, asked.function, &new.op, error))))
        return NULL;
    ir_warn_of_missing_blobs(before, task);
    ir_warn_of_missing_blobs(after, task);
    IrComparison comparison;
    strata_ir_diff *diff = NULL;
    if (ir_comparison_init(&comparison, old, new, (IrCompareOptions){0}, task, error))
        diff =
            ir_diff_create(&comparison, asked.context ? *asked.context : IR_DEFAULT_CONTEXT, error);
    ir_comparison_deinit(&comparison);
    return diff;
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
