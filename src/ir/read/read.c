/* Checks and cleans a text, and hands it to the reader of its form. */
#include "ir/read/read.h"

#include "base/text/encoding.h"
#include "ir/read/clean.h"
#include "ir/read/link.h"
#include "ir/read/recognize.h"
#include "ir/read/scope.h"
#include "ir/read/sniff.h"

#include <unistd.h>

static bool check_is_text(Str text, const char *name, Error *error) {
    if (text.size > IR_MAX_TEXT_SIZE)
        return FAIL(error, STRATA_OVER_LIMIT, "%s: is larger than the limit of 4 GiB", name);
    if (str_trim(text).size == 0) return FAIL(error, STRATA_BAD_INPUT, "%s: is empty", name);
    if (!ir_check_not_bytecode(text, name, error) || !text_check_encoding(text, name, error))
        return false;
    size_t nul = str_find_char(text, '\0');
    if (nul == STR_NONE) return true;
    return FAIL(error, STRATA_BAD_INPUT, "%s: is not text: byte %zu is NUL", name, nul);
}

static bool has_glog_prefix(Str text) {
    for (Str line; str_next_line(&text, &line);)
        if (ir_strip_prefix(line, STR("")).size != line.size) return true;
    return false;
}

/* The text itself, or a copy if it has decoration or its lines end in CR alone. Its data is NULL
 * when memory runs out. */
static Str as_plain_text(Str text, Arena *arena) {
    bool ends_lines_in_cr =
        str_find_char(text, '\n') == STR_NONE && str_find_char(text, '\r') != STR_NONE;
    if (!ends_lines_in_cr && !ir_may_have_decoration(text)) return text;
    char *copy = arena_text(arena, text);
    if (!copy) return (Str){0};
    for (char *end = copy; ends_lines_in_cr && (end = strchr(end, '\r'));) *end = '\n';
    return ir_remove_decoration(copy, text.size);
}

/* Finds the form, and makes a copy without carriage returns and prefixes if the text has any. */
static bool prepare_text(IrProgram *program, Str text, const Task *task, Error *error) {
    text = str_skip_bom(text);
    if (!check_is_text(text, program->name, error)) return false;
    program->text = program->original = text = as_plain_text(text, &program->arena);
    if (!text.data) return FAIL_NO_MEMORY(error);
    Str prefix;
    program->form = ir_recognize(text, &prefix);
    if (program->form == STRATA_IR_OWN_FORM)
        return FAIL(error, STRATA_BAD_INPUT, "%s: is not LLVM IR, MLIR or Paddle's IR",
                    program->name);

    bool has_prefix = prefix.size || (ir_is_paddle(program->form) && has_glog_prefix(text));
    if (has_prefix)
        task_warn(task, "%s: a logger's prefix is left out of each line that has one",
                  program->name);
    if (!has_prefix && str_find_char(text, '\r') == STR_NONE) return true;
    for (Str line; str_next_line(&text, &line);) {
        buffer_str(&program->cleaned, has_prefix ? ir_strip_prefix(line, prefix) : line);
        buffer_char(&program->cleaned, '\n');
    }
    program->text = buffer_view(&program->cleaned);
    return !program->cleaned.failed || FAIL_NO_MEMORY(error);
}

static bool parse(IrProgram *program, IrWarnings *warnings, bool in_log, Error *error) {
    static void (*const readers[])(IrReader *) = {
        [STRATA_IR_PIR_2023] = ir_read_paddle, [STRATA_IR_PIR] = ir_read_paddle,
        [STRATA_IR_MLIR] = ir_read_mlir,       [STRATA_IR_LLVM] = ir_read_llvm,
        [STRATA_IR_MACHINE] = ir_read_machine,
    };
    IrReader reader = {
        .program = program,
        .text = program->text.data,
        .size = (uint32_t)program->text.size,
        .block = IR_ROOT,
        .line = 1,
        .warnings = warnings,
        .in_log = in_log,
        .task = warnings->task,
    };
    scope_open(&reader);
    readers[program->form](&reader);
    if (program->status == STRATA_OK) scope_close_last(&reader);
    if (program->status == STRATA_OK) ir_link(program);
    scopes_deinit(&reader.scopes);
    if (program->status != STRATA_OVER_LIMIT) return ir_check(program, error);
    return FAIL(error, program->status, "%s:%llu: %s", program->name,
                (unsigned long long)(program->first_line + reader.line), program->failure);
}

static IrProgram *create_named(const char *name, Error *error) {
    IrProgram *program = ir_program_create(error);
    if (!program || (program->name = arena_text(&program->arena, str_of(name)))) return program;
    strata_ir_program_destroy(program);
    error_set_no_memory(error);
    return NULL;
}

/* Takes over the program. `has_text` is false if getting the text has failed. */
static IrProgram *finish_reading(IrProgram *program, bool has_text, Str text, const Task *task,
                                 Error *error) {
    IrWarnings warnings = {.task = task};
    if (!has_text || !prepare_text(program, text, task, error) ||
        !parse(program, &warnings, false, error)) {
        strata_ir_program_destroy(program);
        return NULL;
    }
    if (task_wants_warnings(task)) ir_verify(program, &warnings);
    ir_warnings_finish(&warnings, program->name);
    return program;
}

IrProgram *ir_read_text(Str text, const char *name, const Task *task, Error *error) {
    IrProgram *program = create_named(name, error);
    return program ? finish_reading(program, true, text, task, error) : NULL;
}

strata_ir_program *strata_ir_read(const char *name, const char *text, size_t size,
                                  const strata_task *task, strata_error *error) {
    IrProgram *program = create_named(name ? name : "the text", error);
    if (!program) return NULL;
    buffer_bytes(&program->input, text, size);
    bool copied = !program->input.failed || FAIL_NO_MEMORY(error);
    return finish_reading(program, copied, buffer_view(&program->input), task, error);
}

IrProgram *ir_read_file(const char *path, bool copy, const Task *task, Error *error) {
    bool is_input = strcmp(path, "-") == 0;
    IrProgram *program = create_named(is_input ? "standard input" : path, error);
    if (!program) return NULL;
    if (!is_input && (file_is_regular(path) || file_is_folder(path))) {
        bool mapped = mapped_file_init(&program->file, path, copy, error);
        return finish_reading(program, mapped, mapped_file_view(&program->file), task, error);
    }
    Buffer *input = &program->input;
    bool got =
        is_input ? file_read_descriptor(STDIN_FILENO, program->name, IR_MAX_TEXT_SIZE, input, error)
                 : file_read(path, IR_MAX_TEXT_SIZE, input, error);
    return finish_reading(program, got, buffer_view(input), task, error);
}

strata_ir_program *strata_ir_read_file(const char *path, const strata_task *task,
                                       strata_error *error) {
    return ir_read_file(path, false, task, error);
}

IrProgram *ir_read_dump(Buffer *text, IrForm form, const char *name, uint64_t first_line,
                        IrWarnings *warnings, Error *error) {
    IrProgram *program = ir_program_create(error);
    if (!program) {
        buffer_deinit(text);
        return NULL;
    }
    program->input = *text;
    *text = (Buffer){0};
    program->text = program->original = buffer_view(&program->input);
    program->name = name;
    program->form = form;
    program->first_line = first_line;
    if ((!program->input.failed || FAIL_NO_MEMORY(error)) &&
        check_is_text(program->text, name, error) && parse(program, warnings, true, error))
        return program;
    strata_ir_program_destroy(program);
    return NULL;
}
